"""PyTorch's switches for TF32, which rounds the operands of a GPU's products to 11 bits.

Since version 2.9 there are two sets of switches. Setting an old one also sets new ones, and reading
an old one raises an error if the new ones contradict it.
"""

import contextlib
from collections.abc import Callable, Collection, Iterator
from typing import Any

import torch

_backends: Any = torch.backends
_HAS_NEW_SWITCHES = hasattr(_backends.cudnn, "conv")


def _read(switch: Callable[[], Any]) -> Any:
    try:
        return switch()
    except RuntimeError:
        return None


def _old_switch(kind: str) -> Any:
    return _backends.cuda.matmul if kind == "matmul" else _backends.cudnn


def _new_switches(kind: str) -> list[Any]:
    if not _HAS_NEW_SWITCHES:
        return []
    return [_old_switch(kind)] if kind == "matmul" else [_backends.cudnn.conv, _backends.cudnn.rnn]


def _is_on_by_old_switch(kind: str) -> bool:
    return bool(_read(lambda: _old_switch(kind).allow_tf32))


def kinds_allowed() -> list[str]:
    """Which of "matmul" and "cudnn" may use TF32 now."""
    return [
        kind
        for kind in ("matmul", "cudnn")
        if _is_on_by_old_switch(kind)
        or any(switch.fp32_precision == "tf32" for switch in _new_switches(kind))
    ]


def remedy(kind: str) -> str:
    """The line that turns it off, in the set of switches that is in use."""
    path = "torch.backends.cuda.matmul" if kind == "matmul" else "torch.backends.cudnn"
    is_inherited = _HAS_NEW_SWITCHES and _backends.cudnn.fp32_precision == "tf32"
    if _is_on_by_old_switch(kind) and not is_inherited:
        return f"{path}.allow_tf32 = False"
    paths = [path] if kind == "matmul" else [f"{path}.conv", f"{path}.rnn"]
    return " = ".join(f"{one}.fp32_precision" for one in paths) + " = 'ieee'"


def _own_values() -> list[tuple[Any, str]]:
    """A new switch that is "none" reads as its parent, so the parents are cleared meanwhile."""
    if not _HAS_NEW_SWITCHES:
        return []
    parents = []
    try:
        for parent in (_backends, _backends.cudnn):
            parents.append((parent, parent.fp32_precision))
            parent.fp32_precision = "none"
        leaves = [*_new_switches("matmul"), *_new_switches("cudnn"), _backends.mkldnn.matmul]
        return [(leaf, leaf.fp32_precision) for leaf in leaves]
    finally:
        for parent, value in parents:
            parent.fp32_precision = value


@contextlib.contextmanager
def switched_off(kinds: Collection[str]) -> Iterator[None]:
    """However the block ends, every switch is as it was before."""
    with contextlib.ExitStack() as undo:  # It works backwards, so the new switches come last.
        for switch, value in _own_values() if kinds else []:
            undo.callback(setattr, switch, "fp32_precision", value)
        for kind in kinds:
            if _is_on_by_old_switch(kind):
                level = _read(torch.get_float32_matmul_precision) if kind == "matmul" else None
                if level is not None:
                    undo.callback(torch.set_float32_matmul_precision, level)
                else:
                    undo.callback(setattr, _old_switch(kind), "allow_tf32", True)
                _old_switch(kind).allow_tf32 = False
            for switch in _new_switches(kind):
                switch.fp32_precision = "ieee"
        yield
