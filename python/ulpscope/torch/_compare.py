"""Collects the judgements of a run into a record."""

import contextlib
import dataclasses
import json
import math
import threading
from typing import Any

import torch

from .._diff import diff
from .._engine import Error, given
from . import _tf32
from ._judging import Judgement, as_arrays
from ._report import Comparison
from ._sides import Side, deep_copy
from ._watching import Step, Watcher

# The switches of TF32 belong to the whole process.
_one_at_a_time = threading.RLock()


def _stored(number: float | None) -> float | str | None:
    return "inf" if number == math.inf else number


class _Collector:
    """Keeps the values of only the first and the worst step."""

    def __init__(self) -> None:
        self.operations: list[dict[str, Any]] = []
        self.not_compared: list[dict[str, Any]] = []
        self.named: dict[str, tuple[dict[str, Any], Judgement]] = {}

    def skip(self, step: Step, reason: str) -> None:
        self.not_compared.append({**dataclasses.asdict(step), "code": step.code, "reason": reason})

    def add(self, step: Step, judgement: Judgement) -> None:
        entry = given(
            index=len(self.operations),
            **dataclasses.asdict(step),
            code=step.code,
            assessment=judgement.assessment,
            difference=_stored(judgement.difference),
            cpu_error=_stored(judgement.cpu_error),
            gpu_error=_stored(judgement.gpu_error),
            nearer=judgement.nearer,
            remark=judgement.remark,
            cause="tf32" if judgement.tf32_kinds else None,
            gpu_error_without_tf32=_stored(judgement.gpu_error_without_tf32),
            remedy=[_tf32.remedy(kind) for kind in judgement.tf32_kinds] or None,
        )
        self.operations.append(entry)
        if judgement.is_suspect:
            self.named.setdefault("first", (entry, judgement))
        # A module's rounding is only that of its operations, piled up.
        may_be_worst = judgement.is_suspect or step.kind == "operation"
        if may_be_worst and judgement.assessment != "identical":
            _, worst = self.named.setdefault("worst", (entry, judgement))
            if (judgement.is_suspect, judgement.difference) > (worst.is_suspect, worst.difference):
                self.named["worst"] = entry, judgement

    def diffs(self) -> dict[str, Any]:
        records = {}
        for which, (_, judgement) in self.named.items():
            with contextlib.suppress(Error):  # It refuses a few types that PyTorch has.
                result = diff(as_arrays(judgement.cpu), as_arrays(judgement.gpu))
                records[which] = json.loads(result.to_json())
                records[which]["request"] = {"a": "the CPU", "b": "the GPU"}
        return records


def compare_sides(
    function: Any,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    gpu: Side,
    device: str,
    not_done: list[str],
) -> Comparison:
    """`device` names the second side in the record."""
    collector = _Collector()
    watcher = Watcher(Side(torch.device("cpu")), gpu, collector.add, collector.skip)
    with contextlib.suppress(Exception):  # What cannot be copied is reported as not compared.
        function, args, kwargs = deep_copy(
            (function, args, kwargs), lambda one: one.detach().clone()
        )
    with _one_at_a_time:
        watcher.run(function, args, kwargs)
    if collector.not_compared:
        count = len(collector.not_compared)
        not_done = [*not_done, f"{count:,} step{' was' if count == 1 else 's were'} not compared."]
    elif not any(step["kind"] == "operation" for step in collector.operations):
        raise Error("nothing was compared: the function ran no operation of PyTorch")
    named = {which: entry for which, (entry, _) in collector.named.items()}
    is_real = gpu.device.type == "cuda"
    record = {
        "command": "torch.compare",
        "environment": {
            "torch": str(torch.__version__),
            "gpu": torch.cuda.get_device_name(gpu.device) if is_real else device,
        },
        "request": {"device": device},
        "passed": not not_done and "first" not in named,
        "first": named.get("first"),
        "worst": named.get("worst"),
        "operations": collector.operations,
        "not_compared": collector.not_compared,
        "not_done": not_done,
        "diffs": collector.diffs(),
    }
    return Comparison(json.dumps(record))


def _is_compiled(function: Any) -> bool:
    parts = function.modules() if isinstance(function, torch.nn.Module) else [function]
    marks = ("_orig_mod", "_torchdynamo_orig_callable", "_compiled_call_impl")
    return any(
        isinstance(part, torch.jit.ScriptModule | torch.jit.ScriptFunction)
        or any(getattr(part, mark, None) is not None for mark in marks)
        for part in parts
    )


def compare(function: Any, /, *inputs: Any, device: Any = None, **keywords: Any) -> Comparison:
    """Finds the operations of a model or function whose results differ between the CPU and the GPU.

    `function(*inputs, **keywords)` runs in inference mode, wherever its tensors are. Each operation
    of that run is repeated on the CPU, on the GPU and in binary64 from the same inputs, so that
    errors do not pile up. So is each module as a whole, and the function itself, which is therefore
    called several times. A model and the inputs are copied first, and stay as they were.

    `device` chooses the GPU, as in "cuda:1". With "cpu", or if there is no GPU, the report has only
    the CPU's errors against binary64.
    """
    if not callable(function):
        raise TypeError(f"compare takes a model or a function, not {type(function).__name__}")
    if _is_compiled(function):
        raise Error("compiled code has no single operations to compare; give the original model")
    not_done = []
    if device is None and not torch.cuda.is_available():
        device, not_done = "cpu", ["PyTorch sees no GPU, so nothing was compared with one."]
    chosen = torch.device("cuda" if device is None else device)
    if chosen.type not in ("cpu", "cuda"):
        raise Error(f"device is 'cpu', 'cuda' or such as 'cuda:1', not '{device}'")
    if chosen.type == "cuda" and not torch.cuda.is_available():
        raise Error("PyTorch sees no GPU")
    # A tensor's own device has a number only on a GPU.
    chosen = torch.empty(0, device=chosen).device
    return compare_sides(function, inputs, keywords, Side(chosen), str(chosen), not_done)
