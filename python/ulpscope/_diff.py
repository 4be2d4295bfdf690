"""assert_close, diff and ulp_distance."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._arrays import HostArray, arrays_in, map_arrays
from ._engine import Error, ask
from ._results import DiffResult

Limit = float | Mapping[str, float] | None
Globs = str | Iterable[str] | None
Arrays = dict[str, HostArray]


def format_name(format: Any) -> str:
    """Of a name, or of a type of numpy, PyTorch or JAX. The engines know the usual spellings."""
    if isinstance(format, str) or type(format).__module__ == "torch":
        return str(format)
    return str(np.dtype(format).name)


def _settings(
    limits: Mapping[str, Limit], format: Any, threads: int | None, **globs: Globs
) -> list[dict[str, str]]:
    pairs = []
    for keyword, limit in limits.items():
        option = "--" + keyword.replace("_", "-")
        if isinstance(limit, Mapping):
            pairs += [(option, f"{name}={float(one)!r}") for name, one in limit.items()]
        elif limit is not None:
            pairs.append((option, repr(float(limit))))
    for keyword, chosen in globs.items():
        names = [chosen] if isinstance(chosen, str) else list(chosen or ())
        if keyword == "only" and chosen is not None and not names:
            raise Error("only names no array, so nothing would be compared")
        pairs += [("--" + keyword, name) for name in names]
    if format is not None:
        pairs.append(("--format", format_name(format)))
    if threads is not None:
        pairs.append(("--threads", str(threads)))
    return [{"option": option, "value": value} for option, value in pairs]


def _line_up(sides: list[Arrays], may_go_by_columns: bool) -> None:
    """Makes the arrays of each name contiguous in one order, copying only those that are not."""
    for name in {name for side in sides for name in side}:
        holders = [side for side in sides if name in side]
        shapes = [side[name].values.shape for side in holders if not side[name].is_untyped]
        for side in holders:
            array = side[name]
            # Spread over an empty array, the number would be gone, and nothing would fail.
            if shapes and 0 not in shapes[0] and array.is_untyped and array.values.ndim == 0:
                side[name] = array.holding(np.broadcast_to(array.values, shapes[0]))
        by_columns = may_go_by_columns and all(
            side[name].values.flags.f_contiguous for side in holders
        )
        for side in holders:
            values = np.asarray(side[name].values, order="F" if by_columns else "C")
            side[name] = side[name].holding(values)


def _implied_format(a: Arrays, b: Arrays) -> str | None:
    """Python's own floats are taken to be of the other side's type, as numbers in text are."""
    floats = [one for side in (a, b) for one in side.values() if one.format[0] not in "iu"]
    typed = {one.format for one in floats if not one.is_untyped}
    is_one_side = any(side and all(one.is_untyped for one in side.values()) for side in (a, b))
    return typed.pop() if is_one_side and len(typed) == 1 else None


def _compare(
    roles: Mapping[str, tuple[str, Any]],
    limits: Mapping[str, Limit],
    format: Any,
    threads: int | None,
    **globs: Globs,
) -> DiffResult:
    """`roles` has a label and a value for a, b, ref and noise."""
    request: dict[str, Any] = {}
    held: dict[str, Arrays] = {}
    for role, (label, value) in roles.items():
        if isinstance(value, str | os.PathLike):
            request[role] = {"name": os.fspath(value)}
        elif value is not None:
            request[role] = {"name": label}
            held[role] = arrays_in(value, label)
        elif role in ("a", "b"):
            raise TypeError(f"{label} is None, where an array belongs")
    _line_up(list(held.values()), may_go_by_columns=True)
    for role, arrays in held.items():
        request[role]["arrays"] = [array.described(name) for name, array in arrays.items()]
    if format is None:
        format = _implied_format(held.get("a", {}), held.get("b", {}))
    request["settings"] = _settings(limits, format, threads, **globs)
    return DiffResult(ask({"diff": request}))


def diff(
    a: Any,
    b: Any,
    *,
    max_ulp: Limit = None,
    atol: Limit = None,
    rtol: Limit = None,
    ref: Any = None,
    ref_factor: Limit = None,
    noise: Any = None,
    only: Globs = None,
    skip: Globs = None,
    format: Any = None,
    threads: int | None = None,
) -> DiffResult:
    """Says how much two results differ, where, and whether that is the size of rounding.

    Each may be an array of numpy, PyTorch, JAX or CuPy, nested lists and dicts of those, or a path.
    A value passes if it is within `max_ulp` steps, or if |a - b| <= atol + rtol |b|. With no limit,
    every difference fails. A limit may be a dict from the names of arrays, or globs, to numbers.

    `ref` is a more precise result, and the report says which side is nearer to it. With
    `ref_factor`, b also passes where it is at most that many times as far from `ref` as a ever is
    in values of like size. `noise` is a second run of a. `only` and `skip` choose arrays by name.
    `format` rounds the wider side to that type, and counts its steps.

    Raises `Error` if something could not be compared, or if nothing was.
    """
    roles = {"a": ("a", a), "b": ("b", b), "ref": ("ref", ref), "noise": ("noise", noise)}
    limits = {"max_ulp": max_ulp, "atol": atol, "rtol": rtol, "ref_factor": ref_factor}
    return _compare(roles, limits, format, threads, only=only, skip=skip)


def assert_close(
    actual: Any,
    expected: Any,
    *,
    max_ulp: Limit = None,
    atol: Limit = None,
    rtol: Limit = None,
    ref: Any = None,
    ref_factor: Limit = None,
    only: Globs = None,
    skip: Globs = None,
    format: Any = None,
    threads: int | None = None,
) -> None:
    """Raises AssertionError with the report of `diff`, unless every value passes.

    `rtol` is relative to `expected`. With `ref_factor`, `actual` may be that many times as far from
    `ref` as `expected` ever is in values of like size. With no limit, every difference fails.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line.
    a, b = ("actual", actual), ("expected", expected)
    if ref_factor is not None:
        if rtol is not None:
            raise Error("give rtol or ref_factor, not both")
        a, b = b, a  # That limit holds B to the standard of A.
    limits = {"max_ulp": max_ulp, "atol": atol, "rtol": rtol, "ref_factor": ref_factor}
    roles = {"a": a, "b": b, "ref": ("ref", ref)}
    result = _compare(roles, limits, format, threads, only=only, skip=skip)
    if not result.passed:
        raise AssertionError(str(result))


def ulp_distance(a: Any, b: Any, *, format: Any = None, threads: int | None = None) -> Any:
    """How many floating-point steps (ULPs) apart the values of two arrays are, place by place.

    Returns a numpy array of float64, or lists and dicts of them if `a` is nested. The two zeros are
    0 apart, and so are two NaNs. Any other value is infinitely far from a NaN or an infinity. A
    complex element gets the larger distance of its two parts. `format` is as for `diff`.
    """
    first, second = arrays_in(a, "a"), arrays_in(b, "b")
    if unpaired := first.keys() ^ second.keys():
        name = min(unpaired)
        raise Error(f"'{name or 'array'}' is only in {'a' if name in first else 'b'}")
    _line_up([first, second], may_go_by_columns=False)

    def distances(name: str, _: Any) -> Any:
        x, y = first[name], second[name]
        place = f" at '{name}'" if name else ""
        if x.holds_strings or y.holds_strings:
            raise TypeError(f"there is no distance between things that are not numbers{place}")
        if x.values.shape != y.values.shape:
            raise Error(f"the shapes differ{place}: {x.values.shape} and {y.values.shape}")
        if x.is_complex != y.is_complex:
            raise Error(f"only one side is complex{place}")
        result = np.empty(x.values.shape + ((2,) if x.is_complex else ()))
        chosen = _implied_format({name: x}, {name: y}) if format is None else format
        request = {
            "a": x.described(name),
            "b": y.described(name),
            "settings": _settings({}, chosen, threads),
            "distances": result.ctypes.data,
        }
        ask({"distance": request})
        return (result.max(axis=-1) if x.is_complex else result)[()]

    return map_arrays(distances, a)
