"""Where a step is run again: on the CPU, on the GPU, or in binary64."""

import contextlib
import copy
import dataclasses
import gc
import types
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

Arguments = tuple[tuple[Any, ...], dict[str, Any]]
Change = Callable[[torch.Tensor], torch.Tensor]


def unchanged(tensor: torch.Tensor) -> torch.Tensor:
    return tensor


def tensors_in(value: Any) -> list[torch.Tensor]:
    """In nested lists, dicts and dataclasses, in order."""
    if isinstance(value, torch.Tensor):
        return [value]
    if isinstance(value, Mapping):
        value = list(value.values())
    elif dataclasses.is_dataclass(value):
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    parts = value if isinstance(value, list | tuple) else ()
    return [tensor for part in parts for tensor in tensors_in(part)]


def written_by(operation: Any, arguments: Arguments) -> list[torch.Tensor]:
    """The tensors that an operation changes in place."""
    args, kwargs = arguments
    return [
        tensor
        for place, parameter in enumerate(operation._schema.arguments)
        if parameter.alias_info is not None and parameter.alias_info.is_write
        for tensor in tensors_in(args[place] if place < len(args) else kwargs.get(parameter.name))
    ]


def _reachable_tensors(value: Any) -> list[torch.Tensor]:
    """Those that a deep copy would meet."""
    tensors, seen, waiting = [], set(), [value]
    while waiting:
        one = waiting.pop()
        if id(one) in seen or isinstance(one, type | types.ModuleType | types.FunctionType):
            continue
        seen.add(id(one))
        if isinstance(one, torch.Tensor):
            tensors.append(one)
        else:
            waiting += gc.get_referents(one)
    return tensors


def outputs_in(results: Any) -> list[torch.Tensor]:
    """What a function returns, be it tensors, an object that holds some, or other numbers."""
    numbers = [
        one for one in tree_leaves(results) if isinstance(one, float | np.ndarray | np.floating)
    ]
    tensors = tensors_in(results) or _reachable_tensors(results)
    return tensors + [torch.from_numpy(np.array(one)) for one in numbers]


def deep_copy(value: Any, copy_of: Change) -> Any:
    """Of any object, such as a module. `copy_of` makes the copy of each tensor in it."""
    return copy.deepcopy(value, {id(one): copy_of(one) for one in _reachable_tensors(value)})


@dataclasses.dataclass(frozen=True)
class Side:
    device: torch.device
    in_binary64: bool = False
    # Entered around all that runs here. It lets a CPU stand in for another device.
    surroundings: Callable[[], contextlib.AbstractContextManager[Any]] = contextlib.nullcontext

    def type_for(self, dtype: torch.dtype) -> torch.dtype:
        if self.in_binary64 and dtype.is_complex:
            return torch.complex128
        return torch.float64 if self.in_binary64 and dtype.is_floating_point else dtype

    def copy_of(self, tensor: torch.Tensor) -> torch.Tensor:
        return tensor.detach().to(self.device, self.type_for(tensor.dtype), copy=True)

    def copy_of_all(self, value: Any, change: Change = unchanged) -> Any:
        return deep_copy(value, lambda tensor: change(self.copy_of(tensor)))

    def arguments_from(self, arguments: Arguments, change: Change = unchanged) -> Arguments:
        """An operation's arguments as they would be here. A tensor given twice stays one."""
        copies: dict[int, torch.Tensor] = {}

        def moved(one: Any) -> Any:
            if isinstance(one, torch.Tensor):
                if id(one) not in copies:
                    copies[id(one)] = change(self.copy_of(one))
                return copies[id(one)]
            if isinstance(one, torch.dtype):
                return self.type_for(one)
            return self.device if isinstance(one, torch.device) else one

        result: Arguments = tree_map(moved, arguments)
        return result


class StayingOn(TorchDispatchMode):
    """Keeps a module on one side, although it may use tensors from outside or name types itself."""

    def __init__(self, side: Side) -> None:
        super().__init__()
        self._side = side

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        side, kwargs = self._side, kwargs or {}
        tensors = tensors_in((args, kwargs))
        written = {id(tensor) for tensor in written_by(func, (args, kwargs))}
        # What does not meet our tensors, as after .cpu(), is left where the code put it.
        moves = not func.is_view and any(one.device == side.device for one in tensors)

        def moved(one: Any) -> Any:
            if isinstance(one, torch.dtype) and func is not torch.ops.aten.view.dtype:
                return side.type_for(one)
            if isinstance(one, torch.Tensor) and moves and id(one) not in written:
                return one.to(side.device, side.type_for(one.dtype))
            return one

        args, kwargs = tree_map(moved, (args, kwargs))
        results = func(*args, **kwargs)
        if isinstance(results, torch.Tensor) and not tensors:
            return results.to(side.type_for(results.dtype))
        return results
