"""How each array library makes the inputs of a sweep, and hands back the results."""

import contextlib
import ctypes
import functools
import importlib
import math
import sys
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from ._arrays import TYPE_NAMES, is_instance, on_host, type_name
from ._engine import Call, Error

Words = np.ndarray[Any, Any]  # Encodings, as unsigned integers of their size.


def bytes_at(address: int, count: int) -> Words:
    return np.frombuffer((ctypes.c_ubyte * count).from_address(address), np.uint8)


def numpy_type(format: str) -> np.dtype[Any]:
    name = TYPE_NAMES[format]
    if not hasattr(np, name):
        importlib.import_module("ml_dtypes")  # This tells numpy of the narrow types.
    return np.dtype(name)


class Library:
    """numpy, and what the others have in common with it. One thread at a time may use it."""

    name: ClassVar[str] = "numpy"
    array_class: ClassVar[str] = "ndarray"
    devices: ClassVar[tuple[str, ...]] = ("cpu",)  # The first that works is the default.

    def __init__(self, device: str) -> None:
        self.module: Any = importlib.import_module(self.name)
        self.device = device
        self.gpu = ""
        self.capability = ""
        # Nearly all runs of inputs have one of a few lengths.
        self.offsets = functools.lru_cache(8)(self._offsets)

    def placement(self) -> dict[str, str]:
        return {
            "target": self.name if self.devices == ("cpu",) else f"{self.name}:{self.device}",
            "library": f"{self.name} {self.module.__version__}",
            "gpu": self.gpu,
            "capability": self.capability,
        }

    def owns(self, array: Any) -> bool:
        return is_instance(array, self.name, self.array_class)

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        with np.errstate(all="ignore"):
            yield

    def padded(self, count: int) -> int:
        """Whole vectors and tiles, so that no input goes through other code at a loop's end."""
        return -(-count // 1024) * 1024

    def array_of(self, words: Words, format: str) -> Any:
        return words.view(numpy_type(format))

    def _offsets(self, count: int) -> Any:
        return np.minimum(np.arange(self.padded(count), dtype=np.uint32), np.uint32(count - 1))

    def counting(self, first: int, count: int) -> Any:
        """The binary32 encodings from `first` up, padded with the last."""
        return self.array_of(self.offsets(count) + np.uint32(first), "f32")

    def deliver(self, results: Any, call: Call) -> int | None:
        """Returns where the results will be after `finish`, or None if the call has them."""
        values = np.ascontiguousarray(on_host(results).values)
        ctypes.memmove(call.results, values.ctypes.data, call.count * values.itemsize)
        return None

    def finish(self) -> None:
        pass


def _gpu_number(device: str) -> int | None:
    return int(device.partition(":")[2]) if ":" in device else None


class Torch(Library):
    name, array_class, devices = "torch", "Tensor", ("cuda", "cpu")

    def __init__(self, device: str) -> None:
        super().__init__(device)
        self._pinned: dict[int, Any] = {}
        if device != "cpu":
            cuda = self.module.cuda
            if not cuda.is_available():
                raise Error("PyTorch sees no GPU")
            number = _gpu_number(device)
            self._number = cuda.current_device() if number is None else number
            self.gpu = cuda.get_device_name(self._number)
            if self.module.version.cuda:
                self.capability = "{}.{}".format(*cuda.get_device_capability(self._number))

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        # A Triton kernel runs on the current device, wherever its tensors are.
        on_device = self.module.cuda.device(self._number) if self.gpu else contextlib.nullcontext()
        with super().active(), self.module.no_grad(), on_device:
            yield

    def padded(self, count: int) -> int:
        # On a CPU, PyTorch cuts a tensor into equal parts, at most one for each 32,768 elements.
        threads = 1 if self.gpu else self.module.get_num_threads()
        size = super().padded(count)
        while size % (64 * min(threads, math.ceil(size / 32768))) != 0:
            size += 1024
        return size

    def array_of(self, words: Words, format: str) -> Any:
        signed = self.module.from_numpy(words.view(f"i{words.itemsize}"))
        return signed.to(self.device).view(getattr(self.module, TYPE_NAMES[format]))

    def _offsets(self, count: int) -> Any:
        return self.array_of(super()._offsets(count), "i32")

    def counting(self, first: int, count: int) -> Any:
        # PyTorch cannot add unsigned words. No run of inputs changes sign, so this cannot overflow.
        signed = first - (first >> 31 << 32)
        return (self.offsets(count) + signed).view(self.module.float32)

    def deliver(self, results: Any, call: Call) -> int | None:
        if not (self.gpu and self.owns(results) and results.is_cuda):
            return super().deliver(results, call)
        uint8 = self.module.uint8
        source = results.detach().resolve_neg().contiguous().view(uint8)
        pinned = self._pinned.get(call.slot)
        if pinned is None or len(pinned) < len(source):
            pinned = self.module.empty(len(source), dtype=uint8, device="cpu", pin_memory=True)
            self._pinned[call.slot] = pinned
        # `finish` waits only for our own device.
        pinned[: len(source)].copy_(source, non_blocking=source.get_device() == self._number)
        return int(pinned.data_ptr())

    def finish(self) -> None:
        if self.gpu:
            self.module.cuda.current_stream(self._number).synchronize()


class CuPy(Library):
    name, array_class, devices = "cupy", "ndarray", ("cuda",)

    def __init__(self, device: str) -> None:
        super().__init__(device)
        self._pinned: dict[int, Words] = {}
        self._device = self.module.cuda.Device(_gpu_number(device))
        facts = self.module.cuda.runtime.getDeviceProperties(self._device.id)
        self.gpu = facts["name"].decode()
        self.capability = f"{facts['major']}.{facts['minor']}"

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        with super().active(), self._device:
            yield

    def array_of(self, words: Words, format: str) -> Any:
        return self.module.asarray(words).view(numpy_type(format))

    def _offsets(self, count: int) -> Any:
        return self.module.asarray(super()._offsets(count))

    def counting(self, first: int, count: int) -> Any:
        return (self.offsets(count) + np.uint32(first)).view(np.float32)

    def deliver(self, results: Any, call: Call) -> int | None:
        if not self.owns(results) or results.device.id != self._device.id:
            return super().deliver(results, call)
        source = self.module.ascontiguousarray(results).view(np.uint8)
        pinned = self._pinned.get(call.slot)
        if pinned is None or len(pinned) < len(source):
            pinned = importlib.import_module("cupyx").empty_pinned(len(source), np.uint8)
            self._pinned[call.slot] = pinned
        source.get(out=pinned[: len(source)], blocking=False)
        return int(pinned.ctypes.data)

    def finish(self) -> None:
        self.module.cuda.get_current_stream().synchronize()


class Jax(Library):
    name, array_class, devices = "jax", "Array", ("cuda", "cpu")

    def __init__(self, device: str) -> None:
        super().__init__(device)
        self._device = self.module.devices(device.partition(":")[0])[_gpu_number(device) or 0]
        if device != "cpu":
            self.gpu = self._device.device_kind
            self.capability = str(getattr(self._device, "compute_capability", ""))

    def array_of(self, words: Words, format: str) -> Any:
        array = self.module.device_put(super().array_of(words, format), self._device)
        if type_name(array.dtype) != TYPE_NAMES[format]:
            raise Error(f"JAX has no {TYPE_NAMES[format]} until jax_enable_x64 is set")
        return array


LIBRARIES = {library.name: library for library in (Library, Torch, CuPy, Jax)}


def candidates(name: str | None, device: str | None) -> list[tuple[type[Library], str]]:
    """The libraries and devices that a callable may be meant for, the likeliest first."""
    if name is not None and name not in LIBRARIES:
        raise Error(f"library is one of {', '.join(LIBRARIES)}, not '{name}'")
    kind, colon, number = (device or "cpu").partition(":")
    if device not in (None, "cpu") and (kind != "cuda" or (colon and not number.isdigit())):
        raise Error(f"device is 'cpu', 'cuda' or such as 'cuda:1', not '{device}'")
    found = [
        (library, device or own)
        for library in LIBRARIES.values()
        if library.name == name or (name is None and library.name in sys.modules)
        for own in library.devices
        if device is None or own == kind
    ]
    if not found:
        subject = f"{name} does not run" if name else "no library that is imported runs"
        raise Error(f"{subject} on {device}")
    return found
