"""Finds the operations of a PyTorch model that differ between the CPU and the GPU."""

from ._compare import compare
from ._report import Comparison

__all__ = ["Comparison", "compare"]
