"""Results, whose attributes are the keys of the JSON record."""

import html
import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from ._engine import ask

# JSON has no infinity, so a record writes it as text. These keys hold text that a user chose.
_TEXT_KEYS = {"name", "a", "b", "ref", "noise", "file", "function", "module"}


def _read(key: str, value: Any) -> Any:
    if isinstance(value, dict):
        return Record(value)
    if isinstance(value, list):
        return [_read(key, one) for one in value]
    return math.inf if value == "inf" and key not in _TEXT_KEYS else value


class Record(Mapping[str, Any]):
    """An object of a record. Its keys can also be read as attributes."""

    def __init__(self, members: dict[str, Any]) -> None:
        self._members = members

    def __getitem__(self, key: str) -> Any:
        return _read(key, self._members[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def _holders(self) -> list["Record"]:
        return [self]

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_"):
            raise AttributeError(key)
        for holder in self._holders():
            if key in holder._members:
                return holder[key]
        keys = ", ".join(key for holder in self._holders() for key in holder)
        raise AttributeError(f"there is no '{key}' here; the keys are {keys}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(key for holder in self._holders() for key in holder)]

    def __repr__(self) -> str:
        return repr(self._members)


class Result(Record):
    """A whole record. If it has one entry in `results`, that entry's keys are attributes too."""

    def __init__(self, text: str, **more: Any) -> None:
        super().__init__(json.loads(text) | more)
        self._text = text

    def _holders(self) -> list[Record]:
        results = self._members.get("results", [])
        return [self, Record(results[0])] if len(results) == 1 else [self]

    def _subject(self) -> dict[str, Any]:
        return {"record": self.to_json()}

    def _written(self, form: str, detail: bool) -> str:
        return ask({"report": {"form": form, "detail": detail, **self._subject()}})

    def report(self, detail: bool = False) -> str:
        """The report for people, which is also what printing the result shows."""
        return self._written("text", bool(detail)).replace("--detail", "report(detail=True)")

    def to_markdown(self, detail: bool = False) -> str:
        return self._written("markdown", bool(detail))

    def to_html(self) -> str:
        """A page with pictures, which needs no other file."""
        return self._written("html", False)

    def to_json(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return self.report().rstrip("\n")

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script apart from the notebook's.
        return (
            f'<div><iframe title="ulpscope" sandbox="allow-scripts" '
            f'srcdoc="{html.escape(self.to_html())}" '
            'style="width: 100%; height: 40em; border: 0; resize: vertical"></iframe></div>'
        )

    def __bool__(self) -> bool:
        raise TypeError("a result is neither true nor false; test its attribute 'passed'")


class DiffResult(Result):
    """The record of diff. docs/diff.md describes its keys."""

    passed: bool
    results: list[Record]
    problems: list[Record]


class SweepResult(Result):
    """The record of sweep. docs/sweep.md describes its keys."""

    results: list[Record]
    max_ulp_error: float
    cases: int
    exhaustive: bool
    passed: bool  # Present if max_ulp was given.
