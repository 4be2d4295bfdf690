import math
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import ulpscope
from libraries import Place, dtype_named
from ulpscope import _sweep


def between(low, high):
    """Every binary32 number of one sign, ends included."""
    ends = sorted(np.float32([low, high]).view(np.uint32).tolist())
    return np.arange(ends[0], ends[1] + 1, dtype=np.uint32).view(np.float32)


def largest_error(results, exact):
    ulps = 2.0 ** (np.floor(np.log2(np.abs(exact))) - 23)
    return np.max(np.abs(results - exact) / ulps)


def on_host(array):
    return np.asarray(
        array.cpu() if hasattr(array, "cpu") else getattr(array, "get", lambda: array)()
    )


@pytest.mark.parametrize("bounds", [(1, 1.5), (-3, -2.25)])
def test_the_largest_error_is_the_one_that_binary64_finds(place, bounds):
    result = ulpscope.sweep(place.math.exp, against="exp", range=bounds, device=place.device)
    inputs = between(*bounds)
    results = on_host(place.math.exp(place.array(inputs)))
    assert result.target.startswith(place.library)
    assert (result.cases, result.exhaustive) == (len(inputs), True)
    assert int(result.bit_sum, 16) == results.view(np.uint32).sum(dtype=np.uint64)
    assert result.max_ulp_error == pytest.approx(
        largest_error(results, np.exp(inputs.astype(float)))
    )
    assert ("gpu" in result.environment) == (place.device == "cuda")


def test_one_wrong_result_among_millions_is_found(place):
    def planted(x):
        return place.math.where(x == 2.71875, place.math.sqrt(x) * 1.0001, place.math.sqrt(x))

    keywords = {"range": "1:4", "max_ulp": 4, "library": place.library, "device": place.device}
    result = ulpscope.sweep(planted, "sqrt", **keywords)
    assert (result.worst.inputs, result.passed) == (["0x402e0000"], False)
    assert ulpscope.sweep(place.math.sqrt, **keywords).passed


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_narrow_types_are_swept_whole(place, name):
    dtype_named(name)
    result = ulpscope.sweep(
        lambda x: x + x * x,
        "sqrt",
        format=name,
        library=place.library,
        device=place.device,
        range=(1, 1),
    )
    assert (result.cases, result.max_ulp_error) == (1, 1024 if name == "float16" else 128)
    assert ulpscope.sweep(place.math.sqrt, format=name, device=place.device).cases == 65536


def test_two_operands_keep_their_order(place):
    keywords = {"cases": 2000, "library": place.library, "device": place.device, "range": (1, 2)}
    assert ulpscope.sweep(lambda x, y: x - y, "sub", **keywords).max_ulp_error <= 1
    swapped = ulpscope.sweep(lambda x, y: y - x, "sub", **keywords)
    assert swapped.lower_bound
    assert swapped.max_ulp_error > 1e6


def test_binary64_is_searched():
    result = ulpscope.sweep(np.log, format=np.float64, cases=2000)
    assert not result.exhaustive
    assert 0.4 < result.max_ulp_error < 4


def test_a_triton_kernel():
    torch = Place("torch:cuda").module
    from triton_exp import fast_exp

    result = ulpscope.sweep(fast_exp, against="exp", range=(-20, -16))
    inputs = between(-20, -16)
    results = fast_exp(torch.from_numpy(inputs).cuda()).cpu().numpy()
    assert result.target == "torch:cuda"
    assert result.max_ulp_error == pytest.approx(
        largest_error(results, np.exp(inputs.astype(float)))
    )


def test_every_input_on_a_gpu():
    result = ulpscope.sweep(Place("torch:cuda").module.exp, against="exp", max_ulp=2.5)
    assert (result.target, result.cases, result.passed) == ("torch:cuda", 2**32, True)


def test_results_may_be_copied_later_by_the_engine(monkeypatch):
    """The way of a GPU: several calls at once, each answered from its slot's own buffer."""
    from ulpscope import _libraries

    class Late(_libraries.Library):
        def __init__(self, device):
            super().__init__(device)
            self.gpu, self.buffers, self.copies = "a stand-in", {}, []

        def deliver(self, results, call):
            buffer = self.buffers.setdefault(call.slot, np.empty(1 << 19, np.float32))
            self.copies.append((buffer[: len(results)], results))
            return buffer.ctypes.data

        def finish(self):
            while self.copies:
                np.copyto(*self.copies.pop())

    plain = ulpscope.sweep(np.exp, range=(1, 16))
    monkeypatch.setitem(_libraries.LIBRARIES, "numpy", Late)
    late = ulpscope.sweep(lambda x: np.exp(x), "exp", range=(1, 16), threads=16)
    assert late.environment.compilers[0].device == "a stand-in"
    assert (late.bit_sum, late.max_ulp_error) == (plain.bit_sum, plain.max_ulp_error)


def test_a_function_may_reuse_its_buffer_or_change_its_input():
    buffer, threads, seen = np.empty(1 << 19, np.float32), set(), []

    def awkward(x):
        threads.add(threading.get_ident())
        seen.extend([x.min(), x.max()])
        buffer[: len(x)] = np.exp(x, out=x)
        return buffer[: len(x)]

    result = ulpscope.sweep(awkward, "exp", range=(1, 2), threads=4)
    assert result.bit_sum == ulpscope.sweep(np.exp, range=(1, 2)).bit_sum
    assert threads == {threading.get_ident()}
    assert (min(seen), max(seen)) == (1, 2)


def test_the_ends_of_a_range_are_included():
    end = np.float32(0.1)
    assert ulpscope.sweep(np.exp, range=(end, end)).cases == 1
    assert ulpscope.sweep(np.exp, range=(np.finfo(np.float32).max, None)).cases == 2


def test_nothing_is_claimed_that_was_not_measured():
    def faulty(x):
        return np.where(x > 3.5, np.float32(math.nan), np.sqrt(x) * np.float32(1.000001))

    result = ulpscope.sweep(faulty, "sqrt", range=(3, 4))
    assert [(one.kind, one.count) for one in result.deviations] == [("class-change", 2**21)]
    assert "bound" not in result.results[0]
    assert "passed" not in result
    for report in (result.report(detail=True), result.to_markdown(detail=True)):
        for claim in ("document", "IEEE", "ulpscope explain", "--max", "handling"):
            assert claim not in report
    assert "ulpscope explain" not in result.to_html()


def test_flushed_results_count_as_errors_and_the_rest_is_told():
    def flushing(x):
        results = np.exp(x.astype(float)).astype(np.float32)
        return np.where(results < 2.0**-126, np.float32(0), results)

    result = ulpscope.sweep(flushing, "exp", range=(-90, -80), max_ulp=1)
    assert not result.passed
    assert "Among the other results, the largest is 0.50" in " ".join(str(result).split())


@pytest.mark.parametrize(
    ("function", "keywords", "words"),
    [
        (np.exp, {"against": "expp"}, "no operation 'expp'"),
        (np.exp, {"range": (2, 1)}, "low end is above"),
        (np.exp, {"max_ulp": -1}, "max_ulp takes"),
        (np.exp, {"threads": -1}, "threads takes"),
        (np.exp, {"format": "tf32"}, "tf32"),
        (np.exp, {"device": "gpu"}, "device is"),
        (np.exp, {"library": "numpy", "device": "cuda"}, "numpy does not run on cuda"),
        (lambda x: np.exp(x.astype(float)), {}, "returned float64, where float32 belongs"),
        (lambda x: x[1:], {}, "one result for each"),
        (lambda x: 1.0, {}, "returned float"),
        (lambda x: x / x.sum(), {}, "two results for one input"),
        (lambda x: np.random.rand(len(x)).astype("f"), {}, "two results for one input"),
    ],
)
def test_bad_input_raises_an_error_that_names_it(function, keywords, words):
    with pytest.raises(ulpscope.Error, match=words):
        ulpscope.sweep(function, **{"against": "exp", "library": "numpy", **keywords})


def test_what_the_function_raises_reaches_the_caller():
    def failing(x):
        if x[0] > 1.5:
            raise KeyError("too large")
        return np.exp(x)

    with pytest.raises(KeyError, match="too large"):
        ulpscope.sweep(failing, "exp", range=(1, 2))
    assert ulpscope.sweep(np.exp, range=(1, 1)).cases == 1


LONG_JOBS = {
    "ufunc": "ulpscope.sweep(np.log, format='f64', seconds=600)",
    "callable": "ulpscope.sweep(lambda x: time.sleep(0.01) or np.exp(x), 'exp')",
    "diff": "ulpscope.diff(a, a, ref=a, threads=1)",
}


@pytest.mark.parametrize("job", LONG_JOBS)
def test_other_threads_run_meanwhile_and_ctrl_c_stops_the_work(job):
    program = f"""
import signal, threading, time, numpy as np, ulpscope
signal.signal(signal.SIGINT, signal.default_int_handler)
a = np.zeros(1 << 30, np.float16)
threading.Timer(0.3, print, ["running"], {{"flush": True}}).start()
try:
    {LONG_JOBS[job]}
except KeyboardInterrupt:
    print("interrupted", ulpscope.diff(1.0, 1.0).passed)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline() == b"running\n"
            time.sleep(0.1)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=30)[0] == b"interrupted True\n"
        finally:
            child.kill()


def test_ctrl_c_stops_a_sweep_although_it_does_not_wake_the_main_thread():
    program = """
import signal, threading, numpy as np, ulpscope
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1, signal.raise_signal, [signal.SIGINT]).start()
try:
    ulpscope.sweep(np.log, format="f64", seconds=600, threads=2)
except KeyboardInterrupt:
    print("interrupted")
"""
    assert subprocess.check_output([sys.executable, "-c", program], timeout=30) == b"interrupted\n"


@pytest.mark.parametrize(
    ("function", "against", "prefix"),
    [
        (lambda y, x: 0, "atan2(y,x)", "y, x: "),
        (lambda r, a, scale=1: 0, "pi * r / exp (a) + 1e-3f + 0x1.fp2 + M_LN2", "r, a: "),
        (lambda y, x: 0, "x, y: atan2(y, x)", ""),
        (lambda e, m: 0, "m * np.exp(e) / math.pi", "e, m: "),
        (lambda y, x: 0, "a / b", ""),
        (lambda y, x: 0, "x * y + z", ""),
        (lambda y, x: 0, "atan2", ""),
        (max, "a / b", ""),
    ],
)
def test_the_parameters_give_the_order_of_the_variables(monkeypatch, function, against, prefix):
    def stop(request):
        raise LookupError(request["sweep"]["against"])

    monkeypatch.setattr(_sweep, "ask", stop)
    with pytest.raises(LookupError) as caught:
        ulpscope.sweep(function, against)
    assert caught.value.args == (prefix + against,)


def test_operands_follow_the_parameters_whatever_their_names():
    result = ulpscope.sweep(
        lambda y, x: y - 2 * x, against="y - 2*x", range=(1, 2), cases=100_000, library="numpy"
    )
    assert result.max_ulp_error <= 0.5
