"""A CPU in the place of a GPU: it adds in another order, and has TF32 when the switches say so."""

import contextlib

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from ulpscope.torch._compare import compare_sides
from ulpscope.torch._sides import Side

aten = torch.ops.aten
_is_standing_in = []


def on_gpu(tensor):
    return tensor.is_cuda or bool(_is_standing_in)


def as_tf32(tensor, switch, old_switch):
    is_on = switch.fp32_precision == "tf32" if switch is not None else old_switch.allow_tf32
    if not is_on or tensor.dtype != torch.float32:
        return tensor
    return ((tensor.contiguous().view(torch.int32) + 0x1000) & ~0x1FFF).view(torch.float32)


class OtherArithmetic(TorchDispatchMode):
    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        cudnn, matmul = torch.backends.cudnn, torch.backends.cuda.matmul
        is_new = hasattr(cudnn, "conv")
        if func is aten.conv2d.default:
            switches = cudnn.conv if is_new else None, cudnn
            args = (*(as_tf32(one, *switches).flip(1) for one in args[:2]), *args[2:])
        elif func is aten.linear.default:
            switches = matmul if is_new else None, matmul
            args = (*(as_tf32(one, *switches).flip(-1) for one in args[:2]), *args[2:])
        elif func is aten.sum.default:
            args = (args[0].flip(0),)
        return func(*args, **(kwargs or {}))


@contextlib.contextmanager
def standing_in():
    _is_standing_in.append(True)
    try:
        with OtherArithmetic():
            yield
    finally:
        _is_standing_in.pop()


def compare(function, *args, **kwargs):
    side = Side(torch.device("cpu"), surroundings=standing_in)
    return compare_sides(function, args, kwargs, side, "a stand-in", [])
