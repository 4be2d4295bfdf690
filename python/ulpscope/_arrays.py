"""Brings the arrays of any library into the CPU's memory, where the engines can read them."""

import dataclasses
import functools
import hashlib
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ._engine import Error

# Our name of each format, and the name that numpy, ml_dtypes and PyTorch have for it.
TYPE_NAMES = {
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "e4m3": "float8_e4m3fn",
    "e5m2": "float8_e5m2",
    "e2m3": "float6_e2m3fn",
    "e3m2": "float6_e3m2fn",
    "e2m1": "float4_e2m1fn",
    "f80" if np.finfo(np.longdouble).nmant == 63 else "f128": "float128",
    **{f"i{bits}": f"int{bits}" for bits in (4, 8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (4, 8, 16, 32, 64)},
}
_FORMATS = {name: format for format, name in TYPE_NAMES.items()} | {"bool": "u8"}
_COMPLEX_PARTS = {f"complex{2 * bits}": f"float{bits}" for bits in (16, 32, 64, 128)}


@dataclasses.dataclass(frozen=True)
class HostArray:
    """Values in the CPU's memory. If numpy lacks their type, `values` has one of its size."""

    values: np.ndarray[Any, Any]
    format: str
    is_complex: bool = False
    holds_strings: bool = False
    is_untyped: bool = False  # Python's own numbers, which say nothing of their precision.

    def holding(self, values: np.ndarray[Any, Any]) -> "HostArray":
        return dataclasses.replace(self, values=values)

    def described(self, name: str) -> dict[str, Any]:
        """For a request. The values must be contiguous, and must outlive it."""
        return {
            "name": name,
            "format": self.format,
            "shape": self.values.shape,
            "address": self.values.ctypes.data,
            "column_major": not self.values.flags.c_contiguous,
            "is_complex": self.is_complex,
            "holds_strings": self.holds_strings,
        }


def is_instance(value: object, module: str, name: str) -> bool:
    """A library that was never imported can have made no array, so this imports none."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


@functools.cache
def type_name(dtype: object) -> str:
    return dtype.name if isinstance(dtype, np.dtype) else str(dtype).removeprefix("torch.")


def _format_of(dtype: object) -> tuple[str, bool]:
    name = type_name(dtype)
    format = _FORMATS.get(_COMPLEX_PARTS.get(name, name))
    if format is None:
        raise Error(f"values of type {name} cannot be compared; convert them to another first")
    return format, name in _COMPLEX_PARTS


def _of_tensor(tensor: Any) -> HostArray:
    torch = sys.modules["torch"]
    if tensor.is_meta or tensor.is_nested:
        raise Error("a meta or nested tensor has no single array of values")
    tensor = tensor.detach()
    if tensor.is_quantized:
        tensor = tensor.dequantize()
    if tensor.layout != torch.strided:
        tensor = tensor.to_dense()
    format, is_complex = _format_of(tensor.dtype)
    tensor = tensor.cpu().resolve_conj().resolve_neg()
    if tensor.element_size() <= 4:  # numpy lacks most of the narrow types.
        tensor = tensor.view(getattr(torch, f"int{8 * tensor.element_size()}"))
    return HostArray(tensor.numpy(), format, is_complex)


def _of_numbers(numbers: Any) -> HostArray:
    values = np.asarray(numbers)
    if values.dtype.kind in "fc" and np.any(np.abs(values) >= 2.0**53):
        exact = np.array(numbers, dtype=object)
        if np.any((values.astype(object) != exact) & ~np.isnan(values)):
            raise Error("a list holds integers that would be rounded; give it as an array")
    is_untyped = all(not isinstance(one, np.generic) for one in _members(numbers))
    return HostArray(values, *_format_of(values.dtype), is_untyped=is_untyped)


def _members(value: Any) -> list[Any]:
    """What nested lists hold, in order."""
    if not isinstance(value, list | tuple):
        return [value]
    if not any(isinstance(one, list | tuple) for one in value):
        return list(value)
    return [member for one in value for member in _members(one)]


def _are_numbers(value: Any) -> bool:
    """Whether it is a number, or nested lists of numbers that make one array."""
    members = _members(value)
    kinds = set(map(type, members))
    if not kinds or not all(issubclass(kind, int | float | complex | np.generic) for kind in kinds):
        return False
    if any(issubclass(kind, np.flexible) for kind in kinds):
        return False
    try:
        np.shape(value)
    except ValueError:  # The lists differ in length.
        return False
    return True


def _is_empty_container(value: Any) -> bool:
    return isinstance(value, list | tuple | Mapping) and len(value) == 0


def on_host(value: Any) -> HostArray:
    """Copies nothing that is in the CPU's memory already."""
    if is_instance(value, "torch", "Tensor"):
        return _of_tensor(value)
    if is_instance(value, "cupy", "ndarray"):
        value = value.get()
    elif is_instance(value, "numpy.ma", "MaskedArray"):
        if np.ma.is_masked(value):
            raise Error("an array has masked values; say what they are, as with .filled(np.nan)")
    elif value is None or isinstance(value, str | bytes):
        word = str(value) if isinstance(value, str) else value
        digest = hashlib.blake2b(repr(word).encode(), digest_size=8).digest()
        return HostArray(np.frombuffer(digest, np.uint64).reshape(()), "u64", holds_strings=True)
    elif _is_empty_container(value):
        return HostArray(np.empty(0), "f64", is_untyped=True)
    elif not hasattr(value, "__array__"):
        if _are_numbers(value):
            return _of_numbers(value)
        if not hasattr(value, "__dlpack__"):
            raise TypeError(f"{type(value).__name__} is no array, number, list or dict")
        value = np.from_dlpack(value)
    values = np.asarray(value)
    if not values.dtype.isnative:
        values = values.astype(values.dtype.newbyteorder("="))
    return HostArray(values, *_format_of(values.dtype))


def _parts_of(value: Any) -> Mapping[Any, Any] | list[Any] | None:
    """None for what counts as one array."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, list | tuple):
        return None if _are_numbers(value) else list(value)
    if isinstance(value, np.ndarray) and value.dtype.names:
        return {name: value[name] for name in value.dtype.names}
    if dataclasses.is_dataclass(value) and not hasattr(value, "__array__"):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return None


def map_arrays(visit: Callable[[str, Any], Any], value: Any, name: str = "") -> Any:
    """Nested lists and dicts like `value`, with `visit(name, array)` in the place of each array."""
    parts = _parts_of(value)
    # An empty list inside another is an array with no values, so that its key is still compared.
    if parts is None or (name and _is_empty_container(value)):
        return visit(name, value)
    if isinstance(parts, list):
        return [map_arrays(visit, part, f"{name}[{index}]") for index, part in enumerate(parts)]
    prefix = name + "/" if name else ""
    return {key: map_arrays(visit, part, f"{prefix}{key}") for key, part in parts.items()}


def arrays_in(value: Any, label: str) -> dict[str, HostArray]:
    """Each array by a name such as "layers[2]/weight". A lone array's name is empty."""
    arrays: dict[str, HostArray] = {}

    def add(name: str, array: Any) -> None:
        place = f"'{name}' in {label}" if name else label
        if name in arrays:
            raise Error(f"two arrays in {label} have the name '{name}'; change one of the keys")
        try:
            arrays[name] = on_host(array)
        except (Error, TypeError) as error:
            raise type(error)(f"{place}: {error}") from None

    map_arrays(add, value)
    return arrays
