"""Makes the same values in each array library."""

import os
from pathlib import Path

import numpy as np
import pytest

# JAX would otherwise take most of the GPU's memory from the other libraries.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

PLACES = ["numpy:cpu", "torch:cpu", "jax:cpu", "torch:cuda", "jax:cuda", "cupy:cuda"]


def need_gpu():
    if not Path("/dev/nvidiactl").exists():
        pytest.skip("there is no GPU")


def dtype_named(name):
    return np.dtype(getattr(np, name, None) or getattr(pytest.importorskip("ml_dtypes"), name))


class Place:
    def __init__(self, text):
        self.library, self.device = text.split(":")
        if self.device == "cuda":
            need_gpu()
        self.module = pytest.importorskip(self.library)
        self.math = self.module.numpy if self.library == "jax" else self.module

    def array(self, values):
        """With the same bits as the numpy array."""
        if self.library == "torch":
            words = self.module.from_numpy(values.view(f"i{values.itemsize}").copy())
            return words.to(self.device).view(getattr(self.module, values.dtype.name))
        if self.library == "jax":
            return self.module.device_put(values, self.module.devices(self.device)[0])
        if self.library == "cupy" and values.itemsize == 1:
            # CuPy computes nothing in FP8, but an array can hold it.
            return self.module.asarray(values.view(np.uint8)).view(values.dtype)
        return self.module.asarray(values)
