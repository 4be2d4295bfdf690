"""The record of compare, and its report."""

import json
import math
from collections import Counter
from pathlib import Path
from typing import Any

from .._results import DiffResult, Record, Result

_SIDES = {"cpu": "CPU", "gpu": "GPU"}


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _share(value: float | None) -> str:
    if value is None:
        return "unknown"
    return "infinite" if math.isinf(value) else f"{value:.2g}"


def _place(step: Record) -> str:
    return f"{Path(step.file).name}:{step.line}" if step.file else ""


def _title(step: Record) -> str:
    owner = f"module {step.module} ({step.module_type})" if step.module else step.module_type
    return f"the code of {owner}" if step.kind == "module" else f"{step.name} in {owner}"


def _titled(step: Record) -> str:
    return _title(step) + (f", at {_place(step)}" if step.file else "")


def _remark(tone: str, text: str, evidence: list[str] | None = None) -> dict[str, Any]:
    return {"tone": tone, "text": text, "evidence": evidence or []}


def _is_suspect(step: Record) -> bool:
    return step.assessment in ("beyond-rounding", "unclear")


def _evidence(step: Record) -> list[str]:
    lines = [step.code] if step.code else []
    if "cpu_error" in step:
        nearer = f"The {_SIDES[step.nearer]}" if step.nearer in _SIDES else "Neither side"
        lines.append(
            f"{nearer} is nearer to binary64: the error is {_share(step.cpu_error)} on the CPU and "
            f"{_share(step.gpu_error)} on the GPU."
        )
    if step.get("cause") == "tf32":
        error = step.get("gpu_error_without_tf32")
        lines.append(
            "With TF32 switched off, "
            + ("the sides agree." if error is None else f"the GPU's error is {_share(error)}.")
        )
    elif step.kind == "module" and _is_suspect(step):
        lines.append(
            "None of the operations in it explains that. Look for a branch on the device, or a "
            "kernel of its own."
        )
    return lines + ([step.remark] if "remark" in step else [])


class Comparison(Result):
    """The record of compare. docs/python.md describes its keys."""

    passed: bool
    operations: list[Record]
    not_compared: list[Record]
    first: Record | None
    worst: Record | None

    def diff(self, which: str = "worst") -> DiffResult:
        """Compares the values of the "first" or the "worst" step, one by one."""
        return DiffResult(json.dumps(self._members["diffs"][which]))

    def _findings_verdict(self, suspects: list[Record]) -> str:
        steps = _counted(len(self.operations), "step")
        by_tf32 = [step for step in suspects if step.get("cause") == "tf32"]
        others = [step for step in suspects if step.get("cause") != "tf32"]
        is_sure = any(step.assessment == "beyond-rounding" for step in suspects)
        text = (
            f"The CPU and the GPU {'differ' if is_sure else 'may differ'} by more than rounding in "
            f"{len(suspects):,} of {steps}, first in {_titled(suspects[0])}."
        )
        if not others:
            return text + " The cause is TF32: with that switched off, only rounding is left."
        if by_tf32:
            return text + (
                f" TF32 causes {len(by_tf32):,} of them, but not the difference in "
                f"{_titled(others[0])}."
            )
        return text + " TF32 is not the cause."

    def _verdict(self) -> list[dict[str, Any]]:
        suspects = [step for step in self.operations if _is_suspect(step)]
        steps = _counted(len(self.operations), "step")
        verdict = [_remark("bad", text) for text in self.not_done]
        tone = "good" if self.passed else "notable"
        if suspects:
            verdict.append(_remark("bad", self._findings_verdict(suspects)))
        elif self.operations and self.request.device == "cpu":
            measured = [step for step in self.operations if "cpu_error" in step]
            worst = max(measured, key=lambda step: step.cpu_error, default=None)
            text = f"The CPU gave the same results twice, to within rounding, in {steps}."
            if worst is not None:
                text += (
                    f" Against binary64, its largest error is {_share(worst.cpu_error)}, in "
                    f"{_titled(worst)}."
                )
            verdict.append(_remark(tone, text))
        elif self.operations:
            how = "differ only by the size of rounding" if self.worst else "give identical results"
            verdict.append(_remark(tone, f"The CPU and the GPU {how} in the {steps} compared."))
        return verdict

    def _findings(self) -> list[dict[str, Any]]:
        first, worst = self.first, self.worst
        named = {"The first": first, "The worst": worst}
        if first is not None and worst is not None and first.index == worst.index:
            named = {"The first and the worst": first}
        others = (s for s in self.operations if _is_suspect(s) and s.get("cause") != "tf32")
        other = next(others, None)
        if other is not None and all(step and step.index != other.index for step in named.values()):
            named["The first that TF32 does not cause"] = other
        findings = [
            _remark(
                "bad" if _is_suspect(step) else "plain",
                f"{label} is {_titled(step)}. The sides differ by {_share(step.difference)}.",
                _evidence(step),
            )
            for label, step in named.items()
            if step is not None
        ]
        reasons = Counter(step.reason for step in self.not_compared)
        for reason, count in reasons.most_common(3):
            step = next(step for step in self.not_compared if step.reason == reason)
            more = f", and {count - 1:,} more" if count > 1 else ""
            findings.append(_remark("notable", f"Not compared: {_titled(step)}{more}; {reason}."))
        return findings

    def _next_steps(self) -> list[str]:
        lines = dict.fromkeys(line for step in self.operations for line in step.get("remedy", []))
        steps = [f"To turn TF32 off, set {line}" for line in lines]
        if any("draws random" in step.reason for step in self.not_compared):
            steps.append("To turn dropout off, call model.eval() first.")
        if any("from run to run" in step.reason for step in self.not_compared):
            steps.append("Draw any random numbers beforehand, and pass them in as inputs.")
        if self.first is not None:
            steps.append("To see which values differ, print this result's diff('first').")
        return steps

    def _subject(self) -> dict[str, Any]:
        differing = [step for step in self.operations if step.assessment != "identical"]
        differing.sort(key=lambda step: (not _is_suspect(step), -step.difference))
        rows = [
            [
                str(step.index),
                step.name,
                step.module,
                _share(step.difference),
                _SIDES.get(step.nearer, "neither"),
                "TF32" if step.get("cause") == "tf32" else step.assessment,
            ]
            for step in differing
        ]
        is_alone = self.request.device == "cpu"
        second = "both sides are the CPU" if is_alone else f"the GPU is {self.environment.gpu}"
        return {
            "outline": {
                "title": "ulpscope.torch.compare",
                "verdict": self._verdict(),
                "scope": [
                    f"PyTorch {self.environment.torch}; {second}. "
                    "Each step, an operation or a whole module, ran from the same inputs on both "
                    "sides. Differences are shares of the size of the values."
                ],
                "findings": self._findings(),
                "table": "The steps that differ most",
                "alignments": "><<><<",
                "header": ["Step", "Operation", "Module", "Difference", "Nearer", "Assessment"],
                "rows": rows,
                "next_steps": self._next_steps(),
            }
        }
