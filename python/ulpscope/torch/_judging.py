"""Decides whether the two sides of one step differ by more than rounding."""

import dataclasses
import enum
import math
import warnings
from collections.abc import Callable, Collection
from typing import Any

import torch

from . import _tf32
from ._sides import Change, Side, unchanged

Outputs = list[torch.Tensor]
Replay = Callable[
    [Side, Change], Outputs
]  # Runs the step again, from changed copies of its inputs.

BINARY64 = Side(torch.device("cpu"), in_binary64=True)


class NotComparedError(Exception):
    """Its text completes the sentence "It was not compared, because ..."."""


class Kind(enum.Enum):
    """Of a step, as far as that changes how it is judged."""

    USUAL = enum.auto()
    POINTWISE = enum.auto()
    FACTORISATION = enum.auto()  # Its outputs are those of `unique_parts`.
    USES_FACTORS = enum.auto()  # Binary64 may choose other signs, and so is no yardstick.


@dataclasses.dataclass
class Judgement:
    """Differences and errors are shares of the size of the values, as `_sizes_of` gives it."""

    assessment: str  # "identical", "rounding-sized", "beyond-rounding" or "unclear".
    cpu: Outputs
    gpu: Outputs
    difference: float
    epsilon: float  # Of the narrowest type that took part.
    cpu_error: float | None = None
    gpu_error: float | None = None
    remark: str | None = None
    tf32_kinds: Collection[str] = ()
    gpu_error_without_tf32: float | None = None

    @property
    def is_suspect(self) -> bool:
        return self.assessment in ("beyond-rounding", "unclear")

    @property
    def nearer(self) -> str:
        if self.cpu_error is None or self.gpu_error is None or self.cpu_error == self.gpu_error:
            return "neither"
        return "cpu" if self.cpu_error < self.gpu_error else "gpu"


def is_inexact(tensor: torch.Tensor) -> bool:
    return bool(tensor.is_floating_point() or tensor.is_complex())


def _plain(tensor: torch.Tensor) -> torch.Tensor:
    tensor = tensor.detach()
    if tensor.is_nested:
        tensor = torch.nested.to_padded_tensor(tensor, 0)
    if tensor.is_quantized:
        tensor = tensor.dequantize()
    return (tensor if tensor.layout == torch.strided else tensor.to_dense()).cpu()


def _widened(tensor: torch.Tensor) -> torch.Tensor:
    if tensor.is_complex():
        return torch.view_as_real(tensor.resolve_conj().to(torch.complex128))
    return tensor.double()


def _sizes_of(exact: torch.Tensor, may_be_masked: bool) -> torch.Tensor:
    """What each value's error is measured against: the largest value, as in diff.

    A few huge values, such as those of a mask, would then hide every other error. So the size is at
    most 1,000 times the lower quartile, except for the values that are themselves larger.
    """
    magnitudes = exact.abs().nan_to_num(0, 0)
    sample = magnitudes[magnitudes > 0]
    if len(sample) == 0:
        return magnitudes
    largest = float(sample.max())
    sample = sample[:: len(sample) // 65536 | 1]
    quartile = float(sample.kthvalue(len(sample) // 4 + 1).values)
    return magnitudes.clamp(min=min(largest, 1000 * quartile) if may_be_masked else largest)


class _Measure:
    """The largest difference between two sets of outputs, as a share of the size of the values."""

    def __init__(self, exact: Outputs, like: Outputs, may_be_masked: bool) -> None:
        self._sizes = {
            place: _sizes_of(_widened(exact[place]), may_be_masked).clamp(
                min=torch.finfo(one.dtype).tiny
            )
            for place, one in enumerate(like)
            if is_inexact(one) and one.numel() > 0
        }

    def __call__(self, first: Outputs, second: Outputs) -> float:
        largest = 0.0
        for place, sizes in self._sizes.items():
            x, y = _widened(first[place]), _widened(second[place])
            shares = ((x - y).abs() / sizes).nan_to_num(math.inf, math.inf)
            # A result that overflows its type is right to be infinite.
            rounded = _widened(second[place].to(first[place].dtype))
            is_same = (x == y) | (x.isnan() & y.isnan()) | (x.isinf() & (x == rounded))
            largest = max(largest, float(shares.masked_fill(is_same, 0).max()))
        return largest


def _nudge(epsilon: float, seed: int) -> Change:
    """Moves values about as far as a rounding would. Whole numbers are taken to be exact."""
    generator = torch.Generator().manual_seed(seed)

    def nudged(tensor: torch.Tensor) -> torch.Tensor:
        if not is_inexact(tensor) or tensor.is_nested or tensor.layout != torch.strided:
            return tensor
        steps = torch.rand(tensor.shape, generator=generator, dtype=torch.float64, device="cpu")
        if tensor.is_floating_point():
            steps[tensor == tensor.round()] = 0.5
        return tensor.mul_(1 + epsilon * (2 * steps - 1))

    return nudged


def _have_same_shapes(first: Outputs, second: Outputs) -> bool:
    return [one.shape for one in first] == [one.shape for one in second]


def _are_identical(x: torch.Tensor, y: torch.Tensor) -> bool:
    if x.dtype != y.dtype or not is_inexact(x):
        return bool(x.dtype == y.dtype and torch.equal(x, y))
    x, y = _widened(x), _widened(y)
    return bool((((x == y) & (x.signbit() == y.signbit())) | (x.isnan() & y.isnan())).all())


def _outputs_on(replay: Replay, side: Side, change: Change = unchanged) -> Outputs:
    with side.surroundings(), warnings.catch_warnings(action="ignore"):
        return [_plain(one) for one in replay(side, change)]


def _required(replay: Replay, side: Side, label: str) -> Outputs:
    try:
        return _outputs_on(replay, side)
    except Exception as error:
        reason = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise NotComparedError(f"it does not run on the {label}: {reason:.120}") from error


def _in_binary64(replay: Replay, like: Outputs, change: Change = unchanged) -> Outputs | None:
    try:
        exact = _outputs_on(replay, BINARY64, change)
    except Exception:
        return None
    return exact if _have_same_shapes(exact, like) else None


class _Judge:
    """Holds any results of the GPU against the CPU's and those in binary64."""

    def __init__(
        self, replay: Replay, cpu_side: Side, cpu: Outputs, epsilon: float, kind: Kind
    ) -> None:
        self._kind, self._cpu_side = kind, cpu_side
        self._replay, self._cpu, self._epsilon = replay, cpu, epsilon
        self._exact = None if kind is Kind.USES_FACTORS else _in_binary64(replay, cpu)
        self._measure = _Measure(self._exact or cpu, cpu, kind is not Kind.FACTORISATION)
        self._is_repeatable = False
        self._sensitivity: float | None = None

    def _refuse_if_apart(self, first: Outputs, again: Outputs, noise: float) -> None:
        if (
            not _have_same_shapes(first, again)
            or self._measure(again, first) > noise
            or not all(
                is_inexact(x) or _are_identical(x, y) for x, y in zip(first, again, strict=True)
            )
        ):
            raise NotComparedError(
                "its results on the CPU change from run to run, as random ones do"
            )

    def _refuse_if_random(self, noise: float) -> None:
        """Nothing but the results shows that a generator outside PyTorch was used."""
        for _ in range(0 if self._is_repeatable else 4):
            self._refuse_if_apart(self._cpu, _required(self._replay, self._cpu_side, "CPU"), noise)
        self._is_repeatable = True

    def _effect_of_rounding_the_inputs(self, exact: Outputs, epsilon: float, noise: float) -> float:
        """Where terms cancel, a sound computation may be far off. This says how far."""
        if self._sensitivity is None:
            trials = [_in_binary64(self._replay, exact, _nudge(epsilon, seed)) for seed in range(3)]
            self._sensitivity = 0
            for seed, trial in enumerate(trials):
                if (
                    trial is not None
                    and self._sensitivity < (effect := self._measure(trial, exact)) < math.inf
                ):
                    # Chance must not pass for the effect of rounding.
                    again = _in_binary64(self._replay, exact, _nudge(epsilon, seed))
                    self._refuse_if_apart(trial, again or trial, noise)
                    self._sensitivity = effect
        return self._sensitivity

    def __call__(self, gpu: Outputs) -> Judgement:
        cpu, exact = self._cpu, self._exact
        types = {one.dtype for one in cpu + gpu if is_inexact(one)}
        epsilon = max([self._epsilon, *(torch.finfo(dtype).eps for dtype in types)])
        if not _have_same_shapes(cpu, gpu):
            self._refuse_if_random(math.inf)
            remark = "The results have different shapes."
            return Judgement("beyond-rounding", cpu, gpu, math.inf, epsilon, remark=remark)
        result = Judgement("rounding-sized", cpu, gpu, self._measure(gpu, cpu), epsilon)
        if exact is not None:
            result.cpu_error = self._measure(cpu, exact)
            result.gpu_error = self._measure(gpu, exact)
        # Narrow types are summed in binary32, so their results have only a rounding or two.
        factor = 16 if epsilon < 1e-6 else 4
        # Long sums and fast convolutions, such as Winograd's, lose a few more bits.
        allowed = epsilon * (factor if self._kind is Kind.POINTWISE or factor == 4 else 128)
        unequal = [x for x, y in zip(cpu, gpu, strict=True) if not _are_identical(x, y)]
        if not unequal:
            result.assessment = "identical"
        elif result.difference > allowed:
            # Sums on several threads may vary a little, which explains no large difference.
            noise = max(allowed, min(result.difference, 1) / (4 * factor))
            self._refuse_if_random(noise)
            self._weigh(result, factor, noise)
        if not result.is_suspect and not all(map(is_inexact, unequal)):
            self._refuse_if_random(math.inf)
            result.assessment = "unclear"
            result.remark = "Its integer results differ, as indices do where values tie."
        return result

    def _weigh(self, result: Judgement, factor: int, noise: float) -> None:
        if self._kind is Kind.USES_FACTORS:
            result.assessment = "unclear"
            result.remark = (
                "It uses a factorisation, whose signs and order each library may choose."
            )
            return
        if self._exact is None or result.cpu_error is None or result.gpu_error is None:
            result.assessment = "unclear"
            result.remark = "It does not run in binary64, so neither side is known to be right."
            return
        effect = self._effect_of_rounding_the_inputs(self._exact, result.epsilon, noise)
        if result.difference > factor * effect:
            smaller, larger = sorted((result.cpu_error, result.gpu_error))
            result.assessment = "beyond-rounding" if larger > factor * smaller else "unclear"


def judge_operation(replay: Replay, cpu_side: Side, gpu_side: Side, kind: Kind) -> Judgement:
    """TF32 is named as the cause only if the difference goes when it is switched off."""
    cpu = _required(replay, cpu_side, "CPU")
    judge = _Judge(replay, cpu_side, cpu, 0, kind)
    result = judge(_required(replay, gpu_side, "GPU"))
    allowed = _tf32.kinds_allowed() if result.is_suspect else []
    for kinds in [[one] for one in allowed] + [allowed] * (len(allowed) > 1):
        with _tf32.switched_off(kinds):
            control = judge(_required(replay, gpu_side, "GPU"))
        if not control.is_suspect:
            result.assessment, result.remark = "beyond-rounding", None
            result.tf32_kinds, result.gpu_error_without_tf32 = kinds, control.gpu_error
            break
    return result


def judge_module(
    replay: Replay, cpu_side: Side, gpu_side: Side, epsilon: float, kind: Kind
) -> Judgement:
    """Runs without TF32, which its operations have shown and which would hide other faults."""
    cpu = _required(replay, cpu_side, "CPU")
    if not cpu:
        raise NotComparedError("it returns no floating-point result")
    with _tf32.switched_off(_tf32.kinds_allowed()):
        gpu = _required(replay, gpu_side, "GPU")
    return _Judge(replay, cpu_side, cpu, epsilon, kind)(gpu)


def as_arrays(outputs: Outputs) -> Any:
    return outputs[0] if len(outputs) == 1 else outputs
