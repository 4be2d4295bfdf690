"""Runs a function once, and has each operation and module of that run judged."""

import contextlib
import dataclasses
import linecache
import sys
import threading
import types
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

from ._factors import is_factorisation, unique_parts
from ._judging import Judgement, Kind, NotComparedError, Outputs, judge_module, judge_operation
from ._sides import Arguments, Change, Side, StayingOn, outputs_in, tensors_in, written_by

_HOST = Side(torch.device("cpu"))
_OUR_FOLDER = f"{Path(__file__).parent.parent}/"
_TORCH_FOLDER = f"{Path(torch.__file__).parent}/"

# These compute nothing: they make room, draw numbers, or ask about a tensor.
_NO_ARITHMETIC = {
    *("empty", "empty_like", "empty_strided", "empty_permuted", "new_empty", "new_empty_strided"),
    *("resize_", "resize_as_", "set_", "record_stream", "type_as", "_to_copy", "_pin_memory"),
    *("rand", "rand_like", "randn", "randn_like", "randint", "randint_like", "randperm"),
    *("uniform_", "normal_", "bernoulli_", "exponential_", "random_"),
    "_cudnn_rnn_flatten_weight",
}


@dataclasses.dataclass
class Step:
    """An operation or a call of a module, and where it was."""

    kind: str  # "operation" or "module".
    name: str
    module: str
    module_type: str
    file: str
    line: int

    @property
    def code(self) -> str:
        return linecache.getline(self.file, self.line).strip()


@dataclasses.dataclass
class _OpenCall:
    """A module, or the function itself, that has not returned yet."""

    path: str
    type: str
    epsilon: float = 0  # Of the narrowest type in it.
    is_settled: bool = False  # Something in it is suspect or was not compared.
    kind: Kind = Kind.USUAL


def _calling_line() -> tuple[str, int]:
    """The innermost line of the user's own code, or else of one of PyTorch's modules."""
    fallback = None
    frame: types.FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_code is not Watcher.run.__code__:
        file = frame.f_code.co_filename
        if not file.startswith((_OUR_FOLDER, _TORCH_FOLDER)):
            return file, frame.f_lineno
        if fallback is None and file.startswith(_TORCH_FOLDER + "nn/modules/"):
            fallback = file, frame.f_lineno
        frame = frame.f_back
    return fallback or ("", 0)


def _first_line_of(function: Any) -> tuple[str, int]:
    code = getattr(getattr(function, "forward", function), "__code__", None)
    return ("", 0) if code is None else (code.co_filename, code.co_firstlineno)


def _is_only_its_operations(module: Any) -> bool:
    """PyTorch's own layers run the same lines on any device."""
    return (
        type(module).__module__.startswith("torch.nn.")
        and next(module.children(), None) is None
        and "forward" not in vars(module)
        and not (module._forward_hooks or module._forward_pre_hooks)
    )


def _random_state(arguments: Arguments) -> list[bytes]:
    given = [*arguments[0], *arguments[1].values()]
    gpus = {tensor.device for tensor in tensors_in(arguments) if tensor.is_cuda}
    states = [torch.get_rng_state(), *map(torch.cuda.get_rng_state, sorted(gpus, key=str))]
    states += [one.get_state() for one in given if isinstance(one, torch.Generator)]
    return [state.numpy().tobytes() for state in states]


class Watcher(TorchDispatchMode):
    """Under inference mode, this sees operations such as conv2d and scaled_dot_product_attention
    whole, before PyTorch has chosen a routine that only one device has."""

    def __init__(
        self,
        cpu: Side,
        gpu: Side,
        judged: Callable[[Step, Judgement], None],
        not_compared: Callable[[Step, str], None],
    ) -> None:
        super().__init__()
        self._cpu, self._gpu = cpu, gpu
        self._judged, self._not_compared = judged, not_compared
        self._open: list[_OpenCall] = []
        self._paths: dict[int, str] = {}
        self._thread = threading.get_ident()
        self._is_replaying = False

    def run(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        with torch.inference_mode(), warnings.catch_warnings(), self._seeing_modules(), self:
            warnings.filterwarnings("ignore", "RNN module weights")  # Those of a copy lie apart.
            if isinstance(function, torch.nn.Module):
                function(*args, **kwargs)
            else:
                if isinstance(owner := getattr(function, "__self__", None), torch.nn.Module):
                    self._name_modules(owner, "")
                name = getattr(function, "__name__", type(function).__name__)
                self._call(function, lambda: function(*args, **kwargs), (args, kwargs), "", name)

    def _name_modules(self, outermost: Any, prefix: str) -> None:
        for path, module in outermost.named_modules(prefix=prefix):
            self._paths.setdefault(id(module), path)

    @contextlib.contextmanager
    def _seeing_modules(self) -> Iterator[None]:
        # A hook on a module would turn off its fused routines, and a global one gets no keywords.
        original = torch.nn.Module.__call__

        def call(module: Any, /, *args: Any, **kwargs: Any) -> Any:
            def run() -> Any:
                return original(module, *args, **kwargs)

            if self._is_replaying or threading.get_ident() != self._thread:
                return run()
            name = type(module).__name__
            if id(module) not in self._paths:
                self._name_modules(module, name if self._open else "")
            return self._call(module, run, (args, kwargs), self._paths[id(module)], name)

        try:
            torch.nn.Module.__call__ = call
            yield
        finally:
            torch.nn.Module.__call__ = original

    @contextlib.contextmanager
    def _replaying(self) -> Iterator[None]:
        self._is_replaying = True
        try:
            with _disable_current_modes():
                yield
        finally:
            self._is_replaying = False

    def _settle(self, step: Step, judge: Callable[[], Judgement]) -> None:
        try:
            with self._replaying():
                judgement = judge()
        except NotComparedError as reason:
            self._not_compared(step, str(reason))
            is_settled, epsilon = True, 0.0
        else:
            self._judged(step, judgement)
            is_settled = judgement.is_suspect and not judgement.tf32_kinds
            epsilon = judgement.epsilon
        for call in self._open:
            call.is_settled |= is_settled
            call.epsilon = max(call.epsilon, epsilon)

    def _call(
        self, function: Any, run: Callable[[], Any], arguments: Arguments, path: str, name: str
    ) -> Any:
        """Also compares the call as a whole, which finds what no operation shows: a branch on the
        device, or a kernel that is launched without PyTorch."""
        is_judged = not _is_only_its_operations(function)
        before: Any = None
        if is_judged:
            with self._replaying():
                try:
                    before = _HOST.copy_of_all((function, *arguments))
                except Exception as error:
                    before = error
        call = _OpenCall(path, name)
        self._open.append(call)
        try:
            results = run()
        finally:
            self._open.pop()

        def replay(side: Side, change: Change) -> Outputs:
            copy, args, kwargs = side.copy_of_all(before, change)
            with StayingOn(side):
                returned = copy(*args, **kwargs)
            # What returns nothing must be meant to change its arguments.
            return tensors_in((args, kwargs)) if returned is None else outputs_in(returned)

        def judge() -> Judgement:
            if isinstance(before, Exception):
                raise NotComparedError(f"it cannot be copied: {before!s:.120}")
            return judge_module(replay, self._cpu, self._gpu, call.epsilon, call.kind)

        if is_judged and not call.is_settled:
            self._settle(Step("module", name, path, name, *_first_line_of(function)), judge)
        return results

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        name = func.overloadpacket.__name__
        if func.is_view or name in _NO_ARITHMETIC or torch.Tag.inplace_view in func.tags:
            return func(*args, **kwargs)
        arguments = args, kwargs
        written = written_by(func, arguments)
        before = _HOST.arguments_from(arguments) if written else arguments
        may_be_random = torch.Tag.nondeterministic_seeded in func.tags
        state = _random_state(arguments) if may_be_random else None
        results = func(*args, **kwargs)
        is_random = may_be_random and state != _random_state(arguments)
        outputs = tensors_in(results)
        is_passed_on = all(any(one is given for given in tensors_in(arguments)) for one in outputs)
        if not written and is_passed_on:  # As by dropout in evaluation.
            return results
        label = name if func.namespace == "aten" else f"{func.namespace}::{name}"
        kind = Kind.POINTWISE if torch.Tag.pointwise in func.tags else Kind.USUAL
        if is_factorisation(label):
            kind = Kind.FACTORISATION
            for call in self._open:
                call.kind = Kind.USES_FACTORS

        def replay(side: Side, change: Change) -> Outputs:
            moved = side.arguments_from(before, change)
            returned = tensors_in(func(*moved[0], **moved[1]))
            if kind is Kind.FACTORISATION:
                return unique_parts(label, returned)
            changed = written_by(func, moved)
            return returned + [one for one in changed if all(one is not x for x in returned)]

        def judge() -> Judgement:
            if is_random:
                raise NotComparedError("it draws random numbers")
            return judge_operation(replay, self._cpu, self._gpu, kind)

        call = self._open[-1]
        self._settle(Step("operation", label, call.path, call.type, *_calling_line()), judge)
        return results
