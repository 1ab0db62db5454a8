"""Cells are read as IPython reads them, and a broken one is not taken for an empty one."""

import random
from contextlib import suppress

import pytest
from IPython.core.inputtransformer2 import TransformerManager

from autograder.common.code_names import names_in_cell
from autograder.common.parsing import QuickTransformer, parse_cell
from autograder.course.check_calls import check_calls


@pytest.mark.parametrize(
    "source",
    [
        "len?\ntotal = size",
        "%matplotlib inline\ntotal = size",
        "listing = !ls\ntotal = size",
        "%%time\ntotal = size",
        "total = (size\n% 2)",
        "total = (size\n!= 2)",
        "    total = size",
    ],
)
def test_ipythons_own_syntax_is_understood(source):
    names = names_in_cell(source)
    assert "total" in names.binds
    assert "size" in names.reads


def test_a_name_in_a_magic_counts_as_read():
    assert "helper" in names_in_cell("%time helper(2)").reads


def test_a_cell_that_does_not_parse_still_shows_its_calls():
    source = "check.number('size', 88)\nif oops"
    assert parse_cell(source) is None
    assert [call.answer for call in check_calls(source)] == ["size"]


def test_a_cell_becomes_the_same_python_as_in_ipython():
    pieces = [*"%!?,;/=()#\\ \n\n'", "x", "x = ", "f a", "%%", "!=", '"""', ">>> ", "if x:\n  "]
    rng = random.Random(0)
    for _ in range(1000):
        source = "".join(rng.choices(pieces, k=rng.randint(1, 7)))
        parse_cell(source)  # which never raises
        with suppress(SyntaxError, IndexError):
            expected = TransformerManager().transform_cell(source)
            assert QuickTransformer().transform_cell(source) == expected, source
