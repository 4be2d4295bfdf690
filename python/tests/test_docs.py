"""Runs the manual's `pycon` blocks. In their output, `...` stands for anything."""

import doctest
import re
from pathlib import Path

import pytest

from libraries import need_gpu

ROOT = Path(__file__).parents[2]


def failures_in(text, with_gpu=False):
    blocks = re.findall(r"^```pycon( gpu)?\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    source = "\n".join(block for needs_gpu, block in blocks if with_gpu or not needs_gpu)
    test = doctest.DocTestParser().get_doctest(source, {}, "page", "page", 0)
    assert test.examples
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    return runner.run(test).failed


@pytest.mark.parametrize("page", ["README.md", "docs/guide.md", "docs/python.md"])
def test_the_examples_print_what_is_shown(page):
    assert failures_in((ROOT / page).read_text("utf-8")) == 0


def test_so_does_the_one_for_a_gpu():
    need_gpu()
    assert failures_in((ROOT / "docs/guide.md").read_text("utf-8"), with_gpu=True) == 0


def test_wrong_output_is_noticed():
    assert failures_in("```pycon\n>>> 1 + 1\n3\n```\n") == 1
