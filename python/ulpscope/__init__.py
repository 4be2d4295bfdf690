"""Compare arrays, and measure the errors of functions. The manual is ulpscope's docs/python.md."""

import importlib
from typing import TYPE_CHECKING

from ._diff import assert_close, diff, ulp_distance
from ._engine import Error, ask
from ._results import DiffResult, Record, Result, SweepResult
from ._sweep import sweep

__all__ = [
    "DiffResult",
    "Error",
    "Record",
    "Result",
    "SweepResult",
    "assert_close",
    "diff",
    "sweep",
    "ulp_distance",
]
__version__ = ask({})
del ask

if TYPE_CHECKING:
    from . import torch as torch
else:

    def __getattr__(name):
        # PyTorch is optional, and slow to import.
        if name == "torch":
            return importlib.import_module(".torch", __name__)
        raise AttributeError(f"module 'ulpscope' has no attribute '{name}'")
