import dataclasses
import html
import json
import math
import pickle
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import ulpscope
from libraries import dtype_named

TYPES = {
    "float32": "f32",
    "float16": "f16",
    "bfloat16": "bf16",
    "float8_e4m3fn": "e4m3",
    "float8_e5m2": "e5m2",
}


def stepped(values, steps=1):
    """That many floating-point numbers further from zero."""
    words = values.view(f"u{values.itemsize}")
    return (words + np.asarray(steps, words.dtype)).view(values.dtype)


def normal(*shape):
    return np.random.default_rng(1).standard_normal(shape, dtype=np.float32)


def failure_of(*args, **keywords):
    with pytest.raises(AssertionError) as caught:
        ulpscope.assert_close(*args, **keywords)
    return str(caught.value)


@pytest.mark.parametrize("name", TYPES)
def test_a_planted_step_is_found_in_every_library_and_type(place, name):
    values = np.linspace(1, 3, 24).reshape(4, 6).astype(dtype_named(name))
    steps = np.zeros((4, 6), int)
    steps[2, 5] = 3
    a, b = place.array(values), place.array(stepped(values, steps))
    result = ulpscope.diff(a, b)
    assert (result.format, result.differing, result.max_ulp_distance) == (TYPES[name], 1, 3)
    assert result.worst.index == [2, 5]
    assert np.array_equal(ulpscope.ulp_distance(a, b), steps)
    ulpscope.assert_close(a, values)
    ulpscope.assert_close(a, b, max_ulp=3)
    assert "[2,5]" in failure_of(a, b, max_ulp=2)


def test_strides_do_not_matter(place):
    values = normal(6, 8)
    other = values.copy()
    other[4, 2] += 1
    a, b = place.array(values), place.array(other)
    assert ulpscope.diff(a.T, b.T).worst.index == [2, 4]
    assert ulpscope.diff(a.T, other.T.copy()).worst.index == [2, 4]
    assert ulpscope.diff(a[::2, 1:], b[::2, 1:]).worst.index == [2, 1]
    assert np.argwhere(ulpscope.ulp_distance(a.T, b.T)).tolist() == [[2, 4]]
    ulpscope.assert_close(place.math.broadcast_to(a[0], (3, 8)), np.stack([values[0]] * 3))


def test_numpy_arrays_of_unusual_kinds():
    values = normal(5, 3)
    ulpscope.assert_close(values[::-1], values[::-1].copy())
    ulpscope.assert_close(values.astype(">f4"), values)
    ulpscope.assert_close(np.frombuffer(b"x" + values.tobytes(), "f4", offset=1), values.ravel())
    one = np.ones(3, np.longdouble)
    assert ulpscope.diff(one, np.nextafter(one, 2)).max_ulp_distance == 1
    assert ulpscope.diff(np.array([1 + 2j]), np.array([1 + 3j])).worst.part == "imag"
    assert not ulpscope.diff(np.int16([1]), np.int16([2]), max_ulp=5).passed
    table = np.zeros(2, [("x", "f4"), ("n", "i8")])
    assert [one.name for one in ulpscope.diff(table, table).results] == ["x", "n"]


def test_tensors_of_unusual_kinds():
    torch = pytest.importorskip("torch")
    values = normal(3, 3)
    tensor = torch.from_numpy(values)
    ulpscope.assert_close(torch.nn.Parameter(tensor) * 2, 2 * values)
    ulpscope.assert_close(tensor.to_sparse(), values)
    ulpscope.assert_close(torch.complex(tensor, tensor).conj(), values - 1j * values)
    ulpscope.assert_close(torch.complex(tensor, tensor).conj().imag, -values)
    ulpscope.assert_close(tensor[1, 1].bfloat16(), tensor[1, 1].bfloat16())
    ulpscope.assert_close(tensor > 0, values > 0)
    with pytest.raises(ulpscope.Error, match="meta"):
        ulpscope.diff(tensor.to("meta"), tensor)
    with pytest.raises(ulpscope.Error, match="float8_e4m3fnuz"):
        ulpscope.diff(tensor.to(torch.float8_e4m3fnuz), tensor)


@pytest.mark.parametrize("name", ["float8_e4m3fn", "float8_e5m2", "float6_e2m3fn", "float4_e2m1fn"])
def test_the_distance_of_every_pair_is_that_of_their_ranks(name):
    dtype = dtype_named(name)
    values = np.arange(2 ** int(name[5]), dtype=np.uint8).view(dtype)
    a, b = np.meshgrid(values, values)
    x, y = a.astype(float), b.astype(float)
    ranks = np.unique(x[np.isfinite(x)])
    expected = np.abs(np.searchsorted(ranks, x) - np.searchsorted(ranks, y)).astype(float)
    expected[~(np.isfinite(x) & np.isfinite(y))] = math.inf
    expected[(x == y) | (np.isnan(x) & np.isnan(y))] = 0
    assert np.array_equal(ulpscope.ulp_distance(a, b), expected)


def test_rtol_and_atol_are_numpys():
    expected = normal(5000).astype(float)
    actual = expected * (1 + 0.3 * normal(5000)[::-1])
    result = ulpscope.diff(actual, expected, rtol=0.2, atol=0.01)
    assert result.failing == np.count_nonzero(~np.isclose(actual, expected, rtol=0.2, atol=0.01))
    ulpscope.assert_close(1.0, 2.0, rtol=0.5)
    assert failure_of(2.0, 1.0, rtol=0.5)


def test_ref_factor_holds_actual_to_the_error_of_expected():
    exact = np.ones(4)
    near, far = exact + 1e-6, exact - 3e-6
    ulpscope.assert_close(far, near, ref=exact, ref_factor=4)
    ulpscope.assert_close(near, far, ref=exact, ref_factor=1)
    assert "nearer to expected" in failure_of(far, near, ref=exact, ref_factor=2)
    assert ulpscope.diff(far, near, ref=exact).ref.nearer == "b"
    assert ulpscope.diff(exact, near, noise=far).noise.within


@pytest.mark.parametrize(("name", "fill"), [("bfloat16", -1e4), ("float32", -1e30)])
def test_ref_factor_lets_no_mask_excuse_the_scores(name, fill):
    dtype = dtype_named(name)
    scores = np.random.default_rng(1).standard_normal((32, 32))
    exact = np.where(np.tri(32), scores, fill)
    wrong = np.where(np.tri(32), 0, fill).astype(dtype)
    assert failure_of(wrong, exact.astype(dtype), ref=exact, ref_factor=2)


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_complex_values_are_close_where_numpy_says_so(dtype):
    random = np.random.default_rng(1)
    b = (random.standard_normal(9000) + 1j * random.standard_normal(9000)).astype(dtype)
    radius = (1e-3 + 1e-2 * abs(b)) * random.uniform(0.5, 1.5, 9000)
    a = (b + radius * np.exp(1j * random.uniform(0, 7, 9000))).astype(dtype)
    close = np.isclose(a, b, rtol=1e-2, atol=1e-3)
    ulpscope.assert_close(a[close], b[close], rtol=1e-2, atol=1e-3)
    failing = sum(np.count_nonzero(part(a - b)[~close]) for part in (np.real, np.imag))
    assert ulpscope.diff(a, b, rtol=1e-2, atol=1e-3).failing == failing


def test_a_number_does_not_stand_for_an_empty_array():
    empty, number = {"a": np.float32([]), "b": 1.0}, {"a": 3.0, "b": 1.0}
    assert "different shapes" in failure_of(empty, number)
    assert "different shapes" in failure_of(number, empty)
    with pytest.raises(ulpscope.Error, match="shapes differ"):
        ulpscope.ulp_distance(empty, number)


def test_nested_lists_and_dicts_are_paired_by_their_keys():
    @dataclasses.dataclass
    class Output:
        loss: float
        note: str | None

    x = normal(3)
    a = {"layers": [{"w": x}, {"w": x}], "out": Output(0.5, None)}
    b = {"out": Output(0.5, None), "layers": ({"w": x}, {"w": stepped(x, 2)})}
    result = ulpscope.diff(a, b)
    assert [one.name for one in result.results if not one.passed] == ["layers[1]/w"]
    ulpscope.assert_close(a, b, max_ulp={"layers*": 2})
    ulpscope.assert_close(a, b, skip="layers[1]/w")
    assert failure_of(a, {**a, "out": Output(0.5, "None")})
    assert ulpscope.ulp_distance(a["layers"], b["layers"])[1]["w"].tolist() == [2, 2, 2]


def test_a_name_with_brackets_skips_only_itself():
    a = {"g": [np.ones(3)], "g0": np.ones(3)}
    assert ulpscope.diff(a, {**a, "g": [np.zeros(3)]}, skip="g[0]").passed
    assert not ulpscope.diff(a, {**a, "g0": np.zeros(3)}, skip="g[0]").passed


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ({"x": 1.0}, {"y": 1.0}),
        ({"x": 1.0, "n": 1}, {"X": 1.0, "n": 1}),
        ({"x": np.ones(2)}, np.ones(2)),
        ([np.ones(2)], [np.ones(2), np.ones(2)]),
        ([[1.0], [1.0, 2.0]], [[1.0, 1.0], [2.0]]),
        (np.ones((1, 2)), np.ones(2)),
        (np.ones(2), np.ones(())),
        (np.float32("nan"), np.float32(1)),
        (np.float32("inf"), 1e300),
        (np.int64(2**60), np.int64(2**60 + 1)),
    ],
)
def test_what_does_not_match_fails_under_any_tolerance(a, b):
    assert "FAIL" in failure_of(a, b, max_ulp=1e9)


def test_pythons_own_numbers_take_the_type_of_the_array():
    ulpscope.assert_close(np.float32([0.1, 0.2]), [0.1, 0.2])
    ulpscope.assert_close(np.zeros((2, 2), np.float32), 0)
    assert ulpscope.ulp_distance(stepped(np.float32([0.1])), 0.1).tolist() == [1]
    wide = np.float64([0.1, 0.2])
    assert failure_of(np.float32([0.1, 0.2]), wide, max_ulp=1)
    ulpscope.assert_close(np.float32([0.1, 0.2]), wide, format=np.float32)


@pytest.mark.parametrize(
    ("a", "keywords", "words"),
    [
        (np.ones(0), {}, "nothing was compared"),
        ({}, {}, "nothing was compared"),
        ({"x": np.array([object()])}, {}, "'x' in a: values of type object"),
        (np.ma.masked_equal([1.0, 2.0], 1), {}, "masked"),
        ({1: 1.0, "1": 1.0}, {}, "two arrays"),
        ([2**53 + 1, 0.5], {}, "would be rounded"),
        (1.0, {"max_ulp": -1}, "max_ulp takes"),
        (1.0, {"rtol": math.nan}, "rtol takes"),
        (1.0, {"threads": 0}, "threads takes"),
        (1.0, {"format": "f33"}, "no format 'f33'"),
        (1.0, {"ref_factor": 2}, "ref_factor needs"),
        (1.0, {"ref": [1.0, 2.0]}, "array of ref"),
        ({"x": 1.0}, {"atol": {"y": 1}}, "named 'y'"),
        ({"x": 1.0}, {"only": []}, "only names no array"),
        ("no such file.npy", {}, "no such file.npy: cannot read"),
    ],
)
def test_bad_input_raises_an_error_that_names_it(a, keywords, words):
    with pytest.raises(ulpscope.Error, match=re.escape(words)):
        ulpscope.diff(a, a, **keywords)


def test_other_bad_input():
    for value in (None, object(), {1.0}):
        with pytest.raises(TypeError):
            ulpscope.assert_close(value, value)
    with pytest.raises(ulpscope.Error, match="shapes differ"):
        ulpscope.ulp_distance(np.ones(2), np.ones(3))
    with pytest.raises(ulpscope.Error, match="'y' is only in b"):
        ulpscope.ulp_distance({"x": 1.0}, {"x": 1.0, "y": 1.0})
    with pytest.raises(TypeError, match="passed"):
        bool(ulpscope.diff(1.0, 2.0))


def test_the_record_is_that_of_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a").mkdir()  # The labels of arrays are no paths.
    Path("b").mkdir()
    a = normal(40, 50)
    b = a * np.float32(1.001)
    np.save("a.npy", a)
    np.save("b.npy", b)
    command = Path(ulpscope.__file__).parents[2] / "ulpscope"
    printed = subprocess.run(
        [command, "diff", "a.npy", "b.npy", "--json", "-"], capture_output=True
    )
    for result in (ulpscope.diff(a, b), ulpscope.diff(a, Path("b.npy"))):
        assert json.loads(result.to_json())["results"] == json.loads(printed.stdout)["results"]


def test_hdf5_goes_through_h5py(tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["grid/u"] = normal(3)
        ulpscope.assert_close(file, {"grid": {"u": normal(3)}})
    with pytest.raises(ulpscope.Error, match="h5py"):
        ulpscope.diff(tmp_path / "a.h5", normal(3))


def test_a_file_for_a_library_that_is_left_out_raises(tmp_path):
    (tmp_path / "a.mat").write_bytes(b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM" + bytes(65))
    with pytest.raises(ulpscope.Error):
        ulpscope.diff(tmp_path / "a.mat", normal(3))


@pytest.mark.parametrize("order", "CF")
def test_contiguous_arrays_are_not_copied(order):
    a = np.ones((1024, 1024), np.float32, order=order)
    b = stepped(a)
    tracemalloc.start()
    ulpscope.assert_close(a, b, max_ulp=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.nbytes / 8


@pytest.mark.parametrize("sizes", [{"u": 1}, {"u": 1, "v w": 1e6}])
@pytest.mark.parametrize("offset", [0, 100])
def test_the_suggested_tolerance_is_python_and_passes(sizes, offset):
    terms = {name: (offset + normal(16, 500)) * size for name, size in sizes.items()}
    a = {name: values.sum(0) for name, values in terms.items()}
    b = {name: values[::-1].sum(0) for name, values in terms.items()}
    report = " ".join(failure_of(a, b).split())
    assert "--" not in report
    assert "file" not in report
    keywords = re.search(r"with ((?:max_ulp|atol|rtol)=.*?)\.( [A-Z]|$)", report)[1]
    ulpscope.assert_close(a, b, **eval(f"dict({keywords})"))


def test_a_result_shows_itself_and_keeps_names_as_text():
    result = ulpscope.diff({"<b>&": [1.0, 2.0]}, {"<b>&": [1.0, math.inf]})
    assert "FAIL: 1 of 2 values differ" in repr(result)
    assert "<b>&" in html.unescape(result.to_html())
    assert "<b>&" not in result.to_html()
    assert result._repr_html_().count("<") == 4  # The page is all within the frame's attribute.
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    with pytest.raises(AttributeError, match="max_ulp_distance"):
        _ = result.max_ulp


def test_pytest_shows_the_report_at_the_callers_line(tmp_path):
    test = tmp_path / "test_mine.py"
    test.write_text("import ulpscope\ndef test():\n    ulpscope.assert_close([1., 2.], [1., 3.])\n")
    command = [sys.executable, "-m", "pytest", "-q", "--rootdir", tmp_path, test]
    output = subprocess.run(command, capture_output=True, text=True).stdout
    assert re.search(r"^E +.*FAIL: 1 of 2 values differ", output, re.MULTILINE)
    assert "_diff.py" not in output


def test_the_callers_flush_to_zero_does_not_reach_the_engine():
    torch = pytest.importorskip("torch")
    a, b = np.float64([1e-310] * 99), np.float64([3e-310] * 99)
    plain = ulpscope.diff(a, b, rtol=0.1)
    assert torch.set_flush_denormal(True)
    try:
        flushing = ulpscope.diff(a, b, rtol=0.1).to_json()
    finally:
        torch.set_flush_denormal(False)
    assert flushing == plain.to_json()
    assert (plain.failing, plain.max_absolute_error) == (99, b[0] - a[0])


def test_an_empty_list_still_has_its_key():
    ulpscope.assert_close({"a": 1.0, "b": []}, {"a": 1.0, "b": []})
    with pytest.raises(AssertionError, match="b"):
        ulpscope.assert_close({"a": 1.0, "b": []}, {"a": 1.0})


def test_the_copies_of_gmp_and_mpfr_do_not_take_the_usual_names():
    code = (
        "import ulpscope; maps = open('/proc/self/maps').read(); "
        "assert 'libMPFR.so' in maps and 'libmpfr.so' not in maps and 'libgmp.so' not in maps"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
