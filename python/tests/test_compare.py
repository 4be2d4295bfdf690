import contextlib
import itertools
import json
import math
from types import SimpleNamespace

import numpy as np
import pytest

import ulpscope
from libraries import need_gpu

torch = pytest.importorskip("torch")

from torch import nn  # noqa: E402
from torch.nn import functional  # noqa: E402

import stand_in  # noqa: E402
from stand_in import on_gpu  # noqa: E402
from ulpscope.torch import _tf32  # noqa: E402

backends = torch.backends


class Rig:
    """Where the model is, and what it is compared with."""

    def __init__(self, name):
        if name != "stand-in":
            need_gpu()
        self.device = "cuda" if name == "model on the GPU" else "cpu"
        self.run = stand_in.compare if name == "stand-in" else ulpscope.torch.compare

    def compare(self, function, *inputs):
        if isinstance(function, nn.Module):
            function = function.to(self.device)
        return self.run(function, *(one.to(self.device) for one in inputs))


@pytest.fixture(params=["stand-in", "model on the CPU", "model on the GPU"])
def rig(request):
    return Rig(request.param)


def reset_switches():
    torch.set_float32_matmul_precision("highest")
    backends.cudnn.allow_tf32 = True
    for switch in (backends, backends.cudnn, backends.cuda.matmul, backends.mkldnn.matmul):
        switch.fp32_precision = "none"


@pytest.fixture(autouse=True)
def defaults():
    torch.manual_seed(1)
    yield
    reset_switches()


@torch.library.custom_op("planted::gelu", mutates_args=())
def wrong_on_gpu(x: torch.Tensor) -> torch.Tensor:
    return functional.gelu(x, approximate="tanh" if on_gpu(x) else "none")


class Mlp(nn.Module):
    def __init__(self, fault):
        super().__init__()
        self.up, self.down, self.fault = nn.Linear(64, 256), nn.Linear(256, 64), fault

    def forward(self, x):
        x = self.up(x)
        if self.fault == "operation":
            return self.down(wrong_on_gpu(x))
        is_wrong = self.fault == "branch" and on_gpu(x)
        return self.down(functional.gelu(x, approximate="tanh" if is_wrong else "none"))


class Block(nn.Module):
    def __init__(self, fault):
        super().__init__()
        self.norm, self.attention = nn.LayerNorm(64), nn.MultiheadAttention(64, 4)
        self.mlp = Mlp(fault)

    def forward(self, x):
        mask = torch.full((len(x), len(x)), -math.inf, dtype=x.dtype, device=x.device).triu(1)
        y = self.norm(x)
        x = x + self.attention(y, y, y, attn_mask=mask, need_weights=False)[0]
        return x + self.mlp(self.norm(x))


def transformer(fault=None):
    model = nn.Sequential(nn.Embedding(100, 64), Block(None), Block(fault), Block(None))
    return model.eval(), torch.randint(100, (16, 2))


def convolutional_net():
    model = nn.Sequential(
        *(nn.Conv2d(64, 64, 3, padding=1), nn.BatchNorm2d(64), nn.ReLU(inplace=True)),
        *(nn.Conv2d(64, 128, 3), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(128, 10)),
    )
    return model.eval(), torch.randn(8, 64, 32, 32)


def suspects(result):
    harmless = ("identical", "rounding-sized")
    return [(one.name, one.module) for one in result.operations if one.assessment not in harmless]


def test_tf32_is_shown_in_a_convolutional_net_and_the_remedy_works(rig):
    model, x = convolutional_net()
    result = rig.compare(model, x)
    print(result)
    assert suspects(result) == [("conv2d", "0"), ("conv2d", "3")]
    first = result.first
    assert (first.cause, first.nearer, result.worst.cause) == ("tf32", "cpu", "tf32")
    assert first.gpu_error > 10 * first.gpu_error_without_tf32
    assert "The cause is TF32" in " ".join(str(result).split())
    assert len(str(result).splitlines()) <= 40
    assert not result.passed
    assert backends.cudnn.allow_tf32
    exec(first.remedy[0])
    assert rig.compare(model, x).passed


def test_a_wrong_operation_is_named_with_its_module_and_line(rig):
    result = rig.compare(*transformer("operation"))
    print(result)
    assert suspects(result) == [("planted::gelu", "2.mlp")]
    first = result.first
    assert (first.file, first.code) == (__file__, "return self.down(wrong_on_gpu(x))")
    assert (first.nearer, first.index) == ("cpu", result.worst.index)
    assert "cause" not in first
    assert 1e-4 < result.diff("first").max_absolute_error < 1e-3
    assert "planted::gelu" in result.to_html()
    assert json.loads(result.to_json())["passed"] is False


def test_a_branch_on_the_device_is_laid_to_its_module(rig):
    result = rig.compare(*transformer("branch"))
    assert suspects(result) == [("Mlp", "2.mlp")]
    assert result.first.code == "def forward(self, x):"


@pytest.mark.parametrize("fault", ["operation", "branch"])
@pytest.mark.parametrize("switch", ["old", "new"])
def test_tf32_does_not_hide_another_fault(rig, fault, switch):
    if switch == "old":
        torch.set_float32_matmul_precision("high")
    else:
        backends.cuda.matmul.fp32_precision = "tf32"
    result = rig.compare(*transformer(fault))
    others = [one for one in result.operations if "cause" not in one]
    assert [one.module for one in others if one.assessment == "beyond-rounding"] == ["2.mlp"]
    assert result.first.cause == "tf32"
    assert "but not the difference in" in " ".join(str(result).split())
    exec(result.first.remedy[0])
    assert len(suspects(rig.compare(*transformer(fault)))) == 1


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16])
def test_a_sound_transformer_passes(rig, dtype):
    model, tokens = transformer()
    result = rig.compare(model.to(dtype), tokens)
    assert result.passed, result
    assert result.first is None
    assert "scaled_dot_product_attention" in [one.name for one in result.operations]


def test_fused_and_recurrent_layers_are_compared(rig):
    backends.cudnn.allow_tf32 = False
    layer = nn.TransformerEncoderLayer(32, 4, 64, batch_first=True).eval()
    for model in (layer, nn.LSTM(32, 32)):
        result = rig.compare(model, torch.randn(4, 8, 32))
        assert not result.not_compared
        assert 0 < max(one.gpu_error for one in result.operations) < 1e-4


def test_a_sum_that_cancels_is_still_rounding(rig):
    for _ in range(10):
        x = torch.randn(20000)
        result = rig.compare(lambda x: x.sum(), x - x.mean())
        assert result.passed, result


@pytest.mark.parametrize(
    "spoil",
    [
        lambda y: torch.where(y.abs() < 10, y * 1.01, y),  # The huge values must not hide this.
        lambda y: torch.where(y == y.max(), math.nan, y),
        lambda y: y[1:],
    ],
)
def test_faults_among_masked_values(rig, spoil):
    def masked(x):
        y = x.masked_fill(x < 0, -1e30)
        return spoil(y) if on_gpu(x) else y

    result = rig.compare(masked, torch.randn(100))
    assert result.first.assessment == "beyond-rounding"
    assert "masked" in str(result)


@pytest.mark.parametrize("wrap", [float, lambda y: y.cpu().numpy(), lambda y: SimpleNamespace(y=y)])
def test_results_that_are_no_tensors_are_compared_too(rig, wrap):
    def mean(x, fault):
        return wrap(x.sum() / (len(x) - (fault and on_gpu(x))))

    x = torch.rand(100)
    assert rig.compare(lambda x: mean(x, False), x).passed
    assert rig.compare(lambda x: mean(x, True), x).first.assessment == "beyond-rounding"


def test_a_function_may_use_a_model_and_tensors_from_outside(rig):
    model, tokens = transformer("operation")
    model, offset = model.to(rig.device), torch.ones(64, device=rig.device)
    result = rig.compare(lambda x: model(x) + offset, tokens)
    assert suspects(result) == [("planted::gelu", "Sequential.2.mlp")]
    assert rig.compare(lambda x: model[0](x).float() + offset, tokens).passed


def test_the_model_and_its_input_stay_as_they_were(rig):
    model, x = nn.Sequential(nn.ReLU(inplace=True), nn.BatchNorm1d(4)), torch.randn(8, 4)
    call = nn.Module.__call__
    result = rig.compare(model, x)
    assert result.passed, result
    assert (x.min() < 0, model[1].num_batches_tracked, nn.Module.__call__) == (True, 0, call)


def test_what_is_random_is_not_compared_and_does_not_pass(rig):
    result = rig.compare(nn.Sequential(nn.Linear(8, 8), nn.Dropout()), torch.randn(4, 8))
    assert [(one.name, one.module) for one in result.not_compared] == [("dropout", "1")]
    assert not result.passed
    assert "model.eval()" in str(result)


@pytest.mark.parametrize(
    "draw",
    [
        lambda x, random: x + random.random(),
        lambda x, random: x * (1 + 1e-3 * random.random()),
        lambda x, random: (x + 1, torch.tensor(random.integers(10**9))),
        lambda x, random: (x + 1)[: random.integers(1, 100)],
    ],
)
def test_random_numbers_from_outside_pytorch_are_noticed(rig, draw):
    random = np.random.default_rng(1)
    result = rig.compare(lambda x: draw(x, random), torch.randn(100))
    assert ["random" in one.reason for one in result.not_compared] == [True]
    assert (result.passed, result.first) == (False, None)


@pytest.mark.parametrize("dtype", [torch.float32, torch.complex64])
@pytest.mark.parametrize(
    "factorise",
    [
        torch.linalg.svd,
        torch.svd,
        lambda x: torch.linalg.eigh(x.mH @ x),
        lambda x: torch.linalg.eig(x[..., :8]),
        lambda x: torch.linalg.eigvals(x[..., :8]),
        torch.linalg.qr,
        lambda x: torch.linalg.qr(x, mode="r"),
    ],
)
def test_the_choice_of_factors_is_no_error(factorise, dtype):
    result = ulpscope.torch.compare(factorise, torch.randn(4, 8, 16, dtype=dtype), device="cpu")
    assert result.passed, result
    assert 0 < max(one.get("cpu_error", 0) for one in result.operations) < 1e-5


@pytest.mark.parametrize(("factor", "suspect"), [(-1, "<lambda>"), (1.01, "linalg_eigh")])
def test_other_signs_are_laid_to_their_user_and_a_wrong_factor_to_the_operation(
    monkeypatch, factor, suspect
):
    dispatch = stand_in.OtherArithmetic.__torch_dispatch__

    def changed(self, func, *rest):
        results = dispatch(self, func, *rest)
        is_eigh = func is torch.ops.aten.linalg_eigh.default
        return (results[0], results[1] * factor) if is_eigh else results

    monkeypatch.setattr(stand_in.OtherArithmetic, "__torch_dispatch__", changed)
    x = torch.randn(8, 8)
    result = stand_in.compare(lambda x: torch.linalg.eigh(x)[1], x + x.T)
    assert suspects(result) == [(suspect, "")]
    assert result.first.assessment == ("unclear" if factor == -1 else "beyond-rounding")


def test_without_a_gpu_the_report_says_so(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    result = ulpscope.torch.compare(*transformer())
    assert not result.passed
    assert str(result).startswith("PyTorch sees no GPU")
    assert 0 < max(one.cpu_error for one in result.operations) < 1e-5
    assert ulpscope.torch.compare(*transformer(), device="cpu").passed
    with pytest.raises(ulpscope.Error, match="no GPU"):
        ulpscope.torch.compare(*transformer(), device="cuda")


def test_bad_input_raises():
    call = nn.Module.__call__
    with pytest.raises(RuntimeError, match="shapes"):
        stand_in.compare(nn.Linear(3, 3), torch.ones(4))
    assert nn.Module.__call__ is call
    with pytest.raises(ulpscope.Error, match="nothing was compared"):
        stand_in.compare(lambda x: x, torch.ones(4))
    with pytest.raises(ulpscope.Error, match="compiled"):
        ulpscope.torch.compare(torch.compile(torch.sin, backend="eager"), torch.ones(4))
    with pytest.raises(TypeError):
        ulpscope.torch.compare(torch.ones(4))


SETTINGS = [
    "pass",
    "backends.cuda.matmul.allow_tf32 = True",
    "backends.cudnn.allow_tf32 = False",
    "torch.set_float32_matmul_precision('medium')",
    "backends.fp32_precision = 'tf32'",
    "backends.cudnn.fp32_precision = 'tf32'",
    "backends.cudnn.conv.fp32_precision = 'ieee'",
    "backends.cuda.matmul.fp32_precision = 'tf32'",
    "backends.cuda.matmul.fp32_precision = 'ieee'",
]
GPU_SWITCHES = [backends.cuda.matmul, backends.cudnn.conv, backends.cudnn.rnn]


def all_switches():
    switches = [backends, backends.cudnn, backends.mkldnn.matmul, *GPU_SWITCHES]
    readings = [switch.fp32_precision for switch in switches]
    for old in (
        torch.get_float32_matmul_precision,
        lambda: backends.cuda.matmul.allow_tf32,
        lambda: backends.cudnn.allow_tf32,
    ):
        with contextlib.suppress(RuntimeError):
            readings.append(old())
    return readings


def test_every_mixture_of_switches_is_turned_off_and_restored():
    def readings(settings, is_disturbed):
        reset_switches()
        exec("\n".join(settings))
        with contextlib.suppress(KeyboardInterrupt):
            if is_disturbed:
                with _tf32.switched_off(_tf32.kinds_allowed()):
                    assert "tf32" not in [switch.fp32_precision for switch in GPU_SWITCHES]
                    raise KeyboardInterrupt
        before = all_switches()
        backends.fp32_precision = "ieee"  # Those that followed their parent must still do so.
        return before, all_switches()

    for settings in itertools.product(SETTINGS, repeat=2):
        assert readings(settings, True) == readings(settings, False), settings
