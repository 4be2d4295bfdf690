"""Times the Python package beside what people use without it.

PYTHONPATH=build/python python3 tests/bench/python_speed.py [BITS]

The arrays have 2^BITS binary32 values, by default 2^28. Where PyTorch or a GPU is missing, so are
their rows.
"""

import functools
import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import ulpscope

CORES = len(os.sched_getaffinity(0))


def row(label, work, repeats=1, baseline=None):
    """Prints the best of the times, and returns it."""
    times = []
    for _ in range(repeats):
        began, cpu_began = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - began, time.process_time() - cpu_began))
    seconds, cpu = min(times)
    ratio = "" if baseline is None else f"  {seconds / baseline[1]:7.2f} times {baseline[0]}"
    print(f"{label:52}{seconds:8.3f} s{cpu:8.2f} s of CPU{ratio}", flush=True)
    return seconds


def time_diff(count, torch):
    generator = np.random.default_rng(1)
    a = 1 + generator.random(count, np.float32)
    b = (a.view(np.int32) + generator.integers(0, 4, count, np.int8)).view(np.float32)
    print(f"{count:,} values, of which 3 in 4 differ by up to 3 ULPs, on {CORES} cores")
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/a.npy", a)
        np.save(f"{folder}/b.npy", b)
        program = Path(ulpscope.__file__).parents[2] / "ulpscope"
        command = [program, "diff", f"{folder}/a.npy", f"{folder}/b.npy", "--max-ulp", "3"]
        run = functools.partial(subprocess.run, command, check=True, capture_output=True)
        files = "the command", row("the command, on cached files", run, 5)
    close = functools.partial(ulpscope.assert_close, max_ulp=3)
    ours = "ours", row("ulpscope.assert_close, numpy", lambda: close(a, b), 5, files)
    row("numpy's assert_array_max_ulp", lambda: np.testing.assert_array_max_ulp(a, b, 3), 1, ours)
    if torch is None:
        return
    x, y = torch.from_numpy(a), torch.from_numpy(b)
    row("ulpscope.assert_close, PyTorch", lambda: close(x, y), 5, files)
    row("torch.testing.assert_close", lambda: torch.testing.assert_close(x, y), 1, ours)
    if torch.cuda.is_available():
        x, y = x.cuda(), y.cuda()
        row("ulpscope.assert_close, copying from the GPU", lambda: close(x, y), 2)


def call_exp(threads):
    """On every input, in pieces that stay in the cache, and without allocating."""
    piece = 1 << 18

    def share(thread):
        offsets = np.arange(piece, dtype=np.uint32)
        inputs, results = np.empty(piece, np.uint32), np.empty(piece, np.float32)
        with np.errstate(all="ignore"):
            for first in range(thread * piece, 1 << 32, threads * piece):
                np.add(offsets, np.uint32(first), out=inputs)
                np.exp(inputs.view(np.float32), out=results)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(share, range(threads)))


def sweep_all(function, **keywords):
    result = ulpscope.sweep(function, against="exp", **keywords)
    assert result.cases == 1 << 32


def time_sweeps(torch):
    print("Every binary32 input")
    alone = "calling", row("only calling np.exp", lambda: call_exp(1))
    spread = "that", row(f"only calling np.exp, in {CORES} threads", lambda: call_exp(CORES), 2)
    seconds = row("sweep(np.exp)", lambda: sweep_all(np.exp), 2, spread)
    print(f"{'':79}{seconds / alone[1]:7.2f} times calling in one thread")
    row("sweep(lambda x: np.exp(x))", lambda: sweep_all(lambda x: np.exp(x)), 1, alone)
    if torch is not None and torch.cuda.is_available():
        row("sweep(torch.exp) on the GPU", lambda: sweep_all(torch.exp, device="cuda"), 2)


def main():
    torch = importlib.import_module("torch") if importlib.util.find_spec("torch") else None
    time_diff(1 << int(sys.argv[1] if len(sys.argv) > 1 else 28), torch)
    time_sweeps(torch)


main()
