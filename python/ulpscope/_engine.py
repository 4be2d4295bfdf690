"""Calls the C interface of python/native. ctypes releases the GIL during each call."""

import ctypes
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any


class Error(ValueError):
    """The job could not be done. This is what gives the command its exit status 2."""

    __module__ = "ulpscope"


class Call(ctypes.Structure):
    """A sweep wants results of the callable. See python/native/calls.h."""

    _fields_ = [
        ("slot", ctypes.c_uint64),
        ("count", ctypes.c_uint64),
        ("first", ctypes.c_uint64),
        ("operands", ctypes.c_void_p),
        ("results", ctypes.c_void_p),
    ]


def _load() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(str(Path(__file__).with_name("libengines.so")))
    except OSError as error:
        raise ImportError(
            f"ulpscope's engines could not be loaded ({error}). Install the package with "
            "'pip install .', or build it and import it from build/python."
        ) from error
    pointer, number = ctypes.c_void_p, ctypes.c_int
    signatures: dict[str, tuple[Any, list[Any]]] = {
        "open": (pointer, []),
        "start": (None, [pointer, ctypes.c_char_p]),
        "wait": (number, [pointer, ctypes.POINTER(Call), number]),
        "answer": (None, [pointer, ctypes.c_uint64, pointer]),
        "ending": (number, [pointer]),
        "text": (ctypes.c_char_p, [pointer]),
        "close": (None, [pointer]),
    }
    for name, (result, parameters) in signatures.items():
        function = getattr(library, "ulpscope_" + name)
        function.restype, function.argtypes = result, parameters
    return library


_library = _load()
_REFUSED, _OUT_OF_MEMORY = 1, 2


class Job:
    """A request that the engines work on in a thread of their own."""

    def __init__(self, handle: int) -> None:
        self._handle = handle

    def wait(self, most: int = 1) -> list[Call] | None:
        """Returns within 50 ms, so that Python can act on Ctrl-C. None once the job has ended."""
        calls = (Call * most)()
        count = _library.ulpscope_wait(self._handle, calls, most)
        return None if count < 0 else calls[:count]

    def answer(self, call: Call, results: int | None) -> None:
        """`results` is their address, or None if they are already where the call wants them."""
        _library.ulpscope_answer(self._handle, call.slot, results)

    def outcome(self) -> str:
        while self.wait() is not None:
            pass
        text: str = _library.ulpscope_text(self._handle).decode(errors="replace")
        ending = _library.ulpscope_ending(self._handle)
        if ending == _OUT_OF_MEMORY:
            raise MemoryError("ulpscope has run out of memory or threads")
        if ending == _REFUSED:
            raise Error(text)
        return text


def ask(request: Mapping[str, Any], serve: Callable[[Job], None] | None = None) -> str:
    """Has the engines answer a request of python/native/requests.h.

    However this ends, they no longer use any memory whose address they were given.
    """
    text = json.dumps(request).encode()
    handle = _library.ulpscope_open()
    if not handle:
        raise MemoryError("ulpscope has run out of memory")
    try:
        _library.ulpscope_start(handle, text)
        job = Job(handle)
        if serve is not None:
            serve(job)
        return job.outcome()
    finally:
        _library.ulpscope_close(handle)


def given(**members: Any) -> dict[str, Any]:
    """A request has no key for what is absent."""
    return {key: value for key, value in members.items() if value is not None}
