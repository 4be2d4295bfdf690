"""Measures the error of a Python callable, with the engine of the sweep command."""

import concurrent.futures
import fractions
import functools
import inspect
import math
import operator
import os
import re
import sys
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from ._arrays import TYPE_NAMES, on_host, type_name
from ._diff import format_name
from ._engine import Call, Error, Job, ask, given
from ._libraries import Library, Words, bytes_at, candidates
from ._results import SweepResult

# Such as M_LN2 and FLT_MAX.
_CONSTANT = re.compile(r"pi|(?i:inf|infinity|nan)|[A-Z][A-Z\d]*_[A-Z\d_]+")


class _Caller:
    """Calls the function with the arrays of one library."""

    def __init__(self, function: Callable[..., Any], library: Library, signature: str) -> None:
        self.function = function
        self.library = library
        arity, self.format, size, result = signature.split()
        self.arity = int(arity)
        self.result_type = "bool" if result == "boolean" else TYPE_NAMES[result]
        self.word = np.dtype(f"u{size}")

    def operands(self, words: Words) -> list[Any]:
        """`words` has a row for each operand."""
        padding = (0, self.library.padded(words.shape[1]) - words.shape[1])
        return [self.library.array_of(np.pad(row, padding, "edge"), self.format) for row in words]

    def checked(self, results: Any, operands: list[Any]) -> Any:
        if not hasattr(results, "dtype") or not hasattr(results, "shape"):
            raise Error(f"the function returned {type(results).__name__}, where an array belongs")
        if tuple(results.shape) != tuple(operands[0].shape):
            raise Error(
                f"given {len(operands[0])} values, the function returned an array of shape "
                f"{tuple(results.shape)}; it must return one result for each"
            )
        if type_name(results.dtype) != self.result_type:
            raise Error(
                f"the function returned {type_name(results.dtype)}, where {self.result_type} "
                "belongs; convert its result, or give another format"
            )
        return results

    @property
    def is_ufunc(self) -> bool:
        """Of no other callable is it known that several threads may call it, and with `out`."""
        return isinstance(self.function, np.ufunc) and self.library.name == "numpy"

    def _answer_in_place(self, call: Call) -> None:
        """Saves a copy, which would cost a third of what np.exp does."""
        inputs = self.library.counting(call.first, call.count)
        results = bytes_at(call.results, 4 * call.count).view(np.float32)
        whole = call.count // 1024 * 1024
        self.function(inputs[:whole], out=results[:whole])
        results[whole:] = self.function(inputs[whole:])[: call.count - whole]

    def answer(self, call: Call) -> int | None:
        if self.is_ufunc and not call.operands:
            self._answer_in_place(call)
            return None
        if call.operands:
            words = bytes_at(call.operands, self.arity * call.count * self.word.itemsize)
            operands = self.operands(words.view(self.word).reshape(self.arity, -1))
        else:
            operands = [self.library.counting(call.first, call.count)]
        return self.library.deliver(self.checked(self.function(*operands), operands), call)

    def serve(self, job: Job, stop: threading.Event) -> None:
        # A GPU takes all the calls that wait, and copies one's results while the next is launched.
        # Meanwhile the engine's other threads judge the results that they already have.
        most = 8 if self.library.gpu else 1
        with self.library.active():
            while not stop.is_set() and (calls := job.wait(most)) is not None:
                addresses = [self.answer(call) for call in calls]
                self.library.finish()
                for call, address in zip(calls, addresses, strict=True):
                    job.answer(call, address)

    def sample(self, bounds: tuple[float, float]) -> Words:
        """Ordinary inputs, the first operand's within `bounds`."""
        values = np.random.default_rng(1).uniform(0.25, 1, (self.arity, 1024))
        values[0] = np.clip(values[0], *bounds)
        if self.format in ("f16", "f32", "f64"):
            with np.errstate(all="ignore"):
                return values.astype(TYPE_NAMES[self.format]).view(self.word)
        return (values * 8).astype(self.word)

    def refuse_unless_elementwise(self, words: Words) -> None:
        """A result that depends on its neighbours, or on chance, has no one error."""

        def results(inputs: Words) -> Words:
            operands = self.operands(inputs)
            values = on_host(self.checked(self.function(*operands), operands)).values
            return np.array(values).view(f"u{values.itemsize}")

        order = np.arange(words.shape[1])[::-1] // 2
        if not np.array_equal(results(words)[order], results(words[:, order])):
            raise Error(
                "the function gave two results for one input; each result must depend only on "
                "the input in its own place"
            )


def _caller_for(
    function: Callable[..., Any],
    signature: str,
    bounds: tuple[float, float],
    places: list[tuple[type[Library], str]],
) -> _Caller:
    """Tries the function on each kind of array, and prefers one that it also returns."""
    chosen = None
    failures: dict[str, Exception] = {}
    for library, device in places:
        try:
            caller = _Caller(function, library(device), signature)
            with caller.library.active():
                results = function(*caller.operands(caller.sample(bounds)))
        except Exception as error:
            if len(places) == 1:
                raise
            failures[f"{library.name} on {device}"] = error
            continue
        if caller.library.owns(results):
            chosen = caller
            break
        chosen = chosen or caller
    if chosen is None:
        first = next(iter(failures.values()))
        lines = (f"\n  {place}: {error!r:.200}" for place, error in failures.items())
        raise Error("the function takes none of these arrays:" + "".join(lines)) from first
    with chosen.library.active():
        chosen.refuse_unless_elementwise(chosen.sample(bounds))
    return chosen


def _serve(caller: _Caller, threads: int, job: Job) -> None:
    # Once glibc has seen a block this large freed, it keeps smaller ones for use again. Otherwise
    # each call's arrays would be new pages, which cost more than most functions do.
    np.empty(16 << 20, np.uint8)
    stop = threading.Event()
    if threads == 1:
        caller.serve(job, stop)
        return
    with concurrent.futures.ThreadPoolExecutor(threads) as pool:
        try:
            running = {pool.submit(caller.serve, job, stop) for _ in range(threads)}
            while running:
                # Python acts on Ctrl-C only when this thread wakes, and a signal may not wake it.
                ended, running = concurrent.futures.wait(running, timeout=0.05)
                for one in ended:
                    one.result()
        finally:
            stop.set()


def _name_of(function: Any) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    name = str(getattr(function, "__name__", type(function).__name__)).strip("<>")
    name = name.removeprefix("cupy_")  # CuPy's ufuncs name themselves so.
    for module in ("numpy", "torch", "cupy", "jax.numpy"):
        if vars(sys.modules.get(module, sys)).get(name) is function:
            return f"{module}.{name}"
    return name


def _with_variables(function: Any, against: str) -> str:
    """Begins an expression with its variables, if the function's parameters give their order."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # Many compiled functions have no signature.
        return against
    words = set(re.findall(r"(?<![\w.])[A-Za-z_]\w*\b(?!\s*[(.])", against))
    names = [
        one.name
        for one in parameters
        if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)
        and (one.default is one.empty or one.name in words)
    ]
    variables = {word for word in words if word in names or not _CONSTANT.fullmatch(word)}
    has_order = re.match(r"[\w\s,]+:", against)
    if len(names) < 2 or set(names) != variables or has_order:
        return against
    return f"{', '.join(names)}: {against}"


def _end_text(end: Any) -> str:
    if end is None:
        return ""
    number = float(end)
    # The shortest digits may lie on either side of the number, which would move the end.
    text = repr(number).removesuffix(".0")
    is_exact = not math.isfinite(number) or fractions.Fraction(text) == number
    with np.errstate(all="ignore"):
        return text if is_exact or float(np.float32(number)) != number else number.hex()


def _bounds_of(text: str | None) -> tuple[float, float]:
    """The engine has already accepted the text."""

    def end(word: str, otherwise: float) -> float:
        try:
            return float.fromhex(word) if "x" in word.lower() else float(word)
        except ValueError:
            return otherwise

    low, _, high = (text or ":").partition(":")
    return end(low, -math.inf), end(high, math.inf)


def _amount(keyword: str, value: float | None) -> float | None:
    if value is not None and not 0 <= value < math.inf:
        raise Error(f"{keyword} takes a finite number that is not negative, not {value}")
    return None if value is None else float(value)


def _count(keyword: str, value: int | None, least: int, most: int) -> int | None:
    if value is not None and not least <= operator.index(value) <= most:
        raise Error(f"{keyword} takes a whole number from {least} to {most}, not {value}")
    return None if value is None else int(value)


def sweep(
    function: Callable[..., Any],
    against: str | None = None,
    *,
    range: tuple[float | None, float | None] | str | None = None,
    format: Any = "f32",
    max_ulp: float | None = None,
    device: Any = None,
    library: str | None = None,
    seconds: float | None = None,
    cases: int | None = None,
    seed: int = 1,
    threads: int | None = None,
) -> SweepResult:
    """Finds the largest error of a function of arrays, by trying it on every input.

    `against` is what it is meant to compute, such as "exp"; by default, its own name. It may be an
    expression, whose variables go by the names of the function's parameters. `range`
    limits the first operand, ends included. With `max_ulp`, the result's `passed` says whether
    every error is within that. Where there are more than 2^32 inputs, a search runs for `seconds`
    or `cases`, and a larger error than it finds may exist.

    The function is given flat arrays of the first library that it accepts: numpy, torch, cupy or
    jax, on the GPU if there is one. `library` and `device` choose instead. It is called in this
    thread, unless it is one of numpy's ufuncs.
    """
    if not callable(function):
        raise TypeError(f"sweep takes a function, not {type(function).__name__}")
    if range is not None and not isinstance(range, str):
        low, high = range
        range = f"{_end_text(low)}:{_end_text(high)}"
    request = given(
        function=_name_of(function),
        against=_with_variables(function, against)
        if against
        else _name_of(function).rpartition(".")[2],
        format=format_name(format),
        range=range,
        max_ulp=_amount("max_ulp", max_ulp),
        seconds=_amount("seconds", seconds),
        cases=_count("cases", cases, 1, 2**64 - 1),
        seed=_count("seed", seed, 0, 2**64 - 1),
        threads=_count("threads", threads, 1, 1024) or 0,
    )
    signature = ask({"sweep": request})
    for name in signature.split()[1::2]:
        if name not in TYPE_NAMES and name != "boolean":
            raise Error(f"Python's arrays have no type for {name}")
    places = candidates(library, None if device is None else str(device))
    caller = _caller_for(function, signature, _bounds_of(range), places)
    callers = (threads or len(os.sched_getaffinity(0))) if caller.is_ufunc else 1
    serve = functools.partial(_serve, caller, callers)
    record = ask({"sweep": request, "placement": caller.library.placement()}, serve)
    result = SweepResult(record)
    if max_ulp is None:
        return result
    return SweepResult(record, passed="failure" not in result.results[0] and result.tolerance.holds)
