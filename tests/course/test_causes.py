"""A check says why an answer is missing, or that its table has changed, in the notebook and in grading."""

import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.autograding.submission import Grader
from autograder.checks.engine import in_notebook
from autograder.common.limits import Limits
from autograder.values.failures import failure_from_text

SETUP = """import numpy as np
import pca_helpers as ph
from pca_helpers import biplot, load_dataset, pca
from sklearn.decomposition import PCA
states = load_dataset("usarrests")"""
SHARES = 'check.pve("shares", of="usarrests")'
FUNCTION = 'check.pve(check.call("find_shares", check.unseen(seed=1)))'


@pytest.fixture
def shown(capsys, monkeypatch):
    """Run the set-up and these cells in IPython, and return what the last of them shows."""
    monkeypatch.delenv("NBGRADER_EXECUTION", raising=False)
    monkeypatch.setattr(in_notebook, "latest", {})
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}))
    # Colouring a traceback takes far longer than all the rest.
    shell.showtraceback = lambda *_, **__: None
    shell._format_exception_for_storage = lambda *_: {}
    monkeypatch.setattr(in_notebook, "get_ipython", lambda: shell)
    monkeypatch.setattr(in_notebook, "display", print)
    shell.run_cell(SETUP, store_history=True)

    def run(*cells):
        for cell in cells:
            capsys.readouterr()
            imports = "from autograder import check\n" if "check." in cell else ""
            shell.run_cell(imports + cell, store_history=True)
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("cell", "error", "cause"),
    [
        ("shares = states['murder']", "KeyError: 'murder'", "capital letters"),
        ("shares = pca(states.pve", "SyntaxError", "missing bracket"),
        ("shares = pca(state).pve", "name 'state' is not defined", "spelling"),
        ("shares = ...\nshares = np.ones((2, 3)) @ np.ones(2)", "ValueError", "`.shape`"),
        ("fit = ...\nshares = fit.pve", "AttributeError", "still `...`"),
        ("pca = PCA()\nshares = pca.ratio", "AttributeError", "spelling after the dot"),
    ],
)
def test_a_cell_that_stopped_gives_its_error_and_cause(shown, cell, error, cause):
    for _ in ("before any check has run", "after"):
        text = shown(cell, SHARES)
        assert text.startswith("✘ Not yet: `shares`. Your cell stopped")
        assert error in text
        assert cause in text


def test_an_unclosed_bracket_is_a_syntax_error_in_python_3_13_too():
    failure = failure_from_text("_IncompleteInputError: incomplete input (line 1)")
    assert failure.error == "SyntaxError: incomplete input (line 1)"
    assert "missing bracket" in failure.cause


def test_a_blank_is_not_attempted_whatever_its_cell_raised(shown):
    assert shown("shares = 1 / 0", "shares = ...\nshares.round(2)", SHARES).startswith("○")


@pytest.mark.parametrize(
    ("clash", "cells", "check"),
    [
        ("pca = PCA(n_components=2)", ["shares = pca(states).pve"], SHARES),
        ("pca = PCA()", ["def find_shares(table): return pca(table).pve"], FUNCTION),
        ("def biplot(scores, arrows):\n    pass", ["biplot(states)\nshares = 1"], SHARES),
        ("ph = 7.5", ["shares = ph.pca(states).pve"], SHARES),
        ("sum = 3", ["shares = sum([1])"], SHARES),
        ("pca = PCA()", ["check.hidden('a')", "fit = pca(states)", "shares = fit.pve"], SHARES),
    ],
)
def test_a_clash_is_named_with_its_cell(shown, clash, cells, check):
    text = shown(clash, *cells, check)
    assert f"Your line `{clash.splitlines()[0]}`, in cell [2], replaced" in text
    assert "Run the cells above" not in text


def test_a_clash_is_named_under_a_cell_that_has_no_check(shown):
    assert "Two things have the name `pca`" in shown(SHARES, "pca = PCA()", "pca(states)")


@pytest.mark.parametrize("stub", ["", "shares = ..."])
def test_a_right_value_under_another_name_is_pointed_out(shown, stub):
    text = shown(f"{stub}\nmine = pca(states).pve\nwrong = 2 * mine", SHARES)
    assert text.startswith("✘ Not yet: `shares`. Your `mine` holds the right value")


def test_a_misspelt_name_is_pointed_out(shown):
    assert "`Verdict` holds" in shown("Verdict = 2", "check.number('verdict', 2)")
    assert "defined `find_share`" in shown("def find_share(table): return 1", FUNCTION)


@pytest.mark.parametrize(
    ("cells", "check"),
    [
        (["mine = pca(states, scale=False).pve"], SHARES),
        (["supplied = pca(states).pve", "shares = ..."], SHARES),
        (["count_1 = 2\ncount_2 = ..."], "check.number('count_2', 2)"),
        (["mine = 2.5"], "check.require('shares', True, 'No.')"),
        (["mine = 2.5"], "check.form('shares', 'number')"),
        (["mine = 2.5"], "check.hidden('shares')"),
    ],
)
def test_no_other_name_gives_an_answer_away(shown, cells, check):
    assert shown(*cells, check).startswith("○ Not attempted")


PLOT = """from matplotlib.figure import Figure
ax = Figure().subplots()
ax.scatter(fit.scores["PC1"], fit.scores["PC2"])
ax.set(xlabel="PC1", ylabel="PC2")"""


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("states['cluster'] = [0, 1] * 25", "it has gained the column `cluster`."),
        (
            "same = states\ndel same['Rape']",
            "it has lost the column `Rape`.",
        ),
        ("states['Murder'] **= 2", "there are other values in the column `Murder`."),
        ("states = states.iloc[5:]", "it has 45 rows in place of 50."),
    ],
)
def test_a_changed_table_is_named_under_a_figure(shown, change, said):
    check = 'check.scores_plot("ax", of="usarrests")'
    text = shown(change, "fit = pca(states)", PLOT, check)
    assert f"The table `states` has changed since it was loaded: {said}" in text
    remedy = text.partition("To get a fresh one, run `")[2].partition("`")[0]
    assert shown(remedy, "fit = pca(states)", PLOT, check).startswith("✔")


def test_a_changed_index_is_named_even_if_the_cell_stopped(shown):
    text = shown("states = states.reset_index()", "shares = pca(states).pve", SHARES)
    assert "gained the column `State`, and its index (the row labels) is different" in text


@pytest.mark.parametrize(
    "cells",
    [
        ["states['cluster'] = 1", "shares = pca(load_dataset('scor')).pve"],
        ["states = states.astype(float)", "shares = 2 * pca(states).pve"],
        ["cars = ph.load_dataset('mtcars')\ncars['mpg'] *= 2", "shares = pca(cars).pve"],
        ["cars = ph.load_dataset('mtcars').sample(20)", "shares = pca(cars).pve"],
        ["states = pca(load_dataset('scor')).scores", "shares = states.var()"],
    ],
    ids=["not used", "same values", "prepared as it is loaded", "random", "another table"],
)
def test_a_table_is_not_blamed_without_reason(shown, cells):
    text = shown(*cells, SHARES)
    assert text.startswith("✘")
    assert "has changed" not in text


def marks_of(quiz, **answers):
    graded = Grader(quiz.lesson, quiz.launcher, Limits()).grade(
        {"a.ipynb": quiz.file(**answers)}, []
    )
    return graded.work["quiz"].marks


@pytest.mark.slow
def test_grading_gives_the_same_causes(quiz):
    marks = marks_of(
        quiz,
        spectrum="def spectrum(data)\n    return 1",
        size="import math\nload_dataset = 2\nsize = len(load_dataset('scor'))",
    )
    assert {marks[name].state for name in ("visible", "hidden", "counted")} == {"Not yet"}
    for name in ("visible", "hidden"):
        assert "It raised `SyntaxError: expected ':'" in marks[name].message
        assert "missing bracket, comma, colon" in marks[name].message
    assert "Your line `load_dataset = 2`, in the same cell" in marks["counted"].message


def test_another_name_earns_nothing_and_a_hidden_test_never_looks_for_one(quiz):
    marks = marks_of(quiz, spectrum="def spektrum(data): return 1", size="mine = 88.0")
    assert "`mine` holds the right value" in marks["counted"].message
    assert marks["counted"].score == 0
    assert "spektrum" in marks["visible"].message
    assert "spektrum" not in marks["hidden"].message


@pytest.mark.slow
def test_grading_names_a_changed_table(quiz):
    marks = marks_of(quiz, size="scor.drop(index=scor.index[0], inplace=True)\nsize = len(scor)")
    assert "`scor` has changed since it was loaded: it has 87 rows" in marks["counted"].message
