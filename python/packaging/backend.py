"""Builds the wheel for pip (PEP 517).

The wheel only holds what the CMake build makes anyway. So this needs no package from the network,
and it reuses a checkout's `build` folder, or the one named by `-C build-dir=FOLDER`.
"""

import base64
import hashlib
import io
import os
import re
import shutil
import subprocess
import sysconfig
import tarfile
import tomllib
import zipfile
from pathlib import Path

Settings = dict[str, str] | None

_PROJECT = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
(_VERSION,) = re.findall(r"project\(ulpscope VERSION (\S+)", Path("CMakeLists.txt").read_text())
_NAME = f"ulpscope-{_VERSION}"
_TAG = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())


def _metadata() -> bytes:
    lines = [
        "Metadata-Version: 2.1",
        "Name: ulpscope",
        f"Version: {_VERSION}",
        f"Summary: {_PROJECT['description']}",
        f"License: {_PROJECT['license']}",
        f"Requires-Python: {_PROJECT['requires-python']}",
        *(f"Requires-Dist: {one}" for one in _PROJECT["dependencies"]),
        "Description-Content-Type: text/markdown",
    ]
    return "\n".join([*lines, "", ""]).encode() + Path(_PROJECT["readme"]).read_bytes()


def _build(folder: Path) -> None:
    if shutil.which("cmake") is None:
        raise SystemExit("Building ulpscope needs CMake and more; docs/install.md lists it all.")
    if not (folder / "build.ninja").exists() and not (folder / "Makefile").exists():
        is_new = not (folder / "CMakeCache.txt").exists()
        generator = ["-G", "Ninja"] if is_new and shutil.which("ninja") else []
        subprocess.run(["cmake", "-B", folder, "-DULPSCOPE_TESTS=OFF", *generator], check=True)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    targets = ["--target", "ulpscope_python", "ulpscope_portable"]
    subprocess.run(["cmake", "--build", folder, "--parallel", jobs, *targets], check=True)


def prepare_metadata_for_build_wheel(directory: str, config_settings: Settings = None) -> str:
    """With this, pip learns of a missing dependency before the build and not after it."""
    folder = Path(directory, f"{_NAME}.dist-info")
    folder.mkdir()
    (folder / "METADATA").write_bytes(_metadata())
    return folder.name


def build_wheel(
    directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    build = Path((config_settings or {}).get("build-dir", "build"))
    _build(build)
    sources = [*Path("python/ulpscope").rglob("*.py"), Path("python/ulpscope/py.typed")]
    program, info = f"{_NAME}.data/scripts/ulpscope", f"{_NAME}.dist-info"
    files = {
        **{str(path.relative_to("python")): path.read_bytes() for path in sorted(sources)},
        **{
            f"ulpscope/{path.name}": path.read_bytes()
            for path in sorted(build.glob("python/ulpscope/lib*.so*"))
        },
        program: (build / "portable/ulpscope").read_bytes(),
        **{f"{info}/{name}": Path(name).read_bytes() for name in ("LICENSE", "NOTICE.md")},
        f"{info}/METADATA": _metadata(),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {_TAG}\n".encode(),
    }
    record = ""
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        record += f"{name},sha256={digest},{len(data)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    wheel = Path(directory, f"{_NAME}-{_TAG}.whl")
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name == program else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel.name


def build_sdist(directory: str, config_settings: Settings = None) -> str:
    path = Path(directory, f"{_NAME}.tar.gz")
    names = subprocess.run(["git", "ls-files", "-z"], check=True, capture_output=True).stdout
    with tarfile.open(path, "w:gz") as archive:
        for name in filter(None, os.fsdecode(names).split("\0")):
            archive.add(name, f"{_NAME}/{name}")
        entry = tarfile.TarInfo(f"{_NAME}/PKG-INFO")
        entry.size = len(_metadata())
        archive.addfile(entry, io.BytesIO(_metadata()))
    return path.name
