"""Supplied cells run, and verdicts are right, whatever a student has rebound or altered."""

import ast
import builtins
import json

import nbformat
import pytest
from lesson_support import LESSONS, ROOT, lesson, run_all

from autograder.checks.engine.verdict import State
from autograder.common.code_names import names_in_cell
from autograder.common.limits import Limits
from autograder.demo.simulate import attempt
from autograder.notebooks.cells import SLIDE_ONLY_TAG, Role, as_cell, cells_in_file
from autograder.notebooks.repair import repair
from autograder.notebooks.skipping import must_run
from autograder.running.judge import judge_notebook
from autograder.sandbox.outputs import errors_in

QUICK = "04-usarrests"
ASSIGNMENTS = sorted(folder.name for folder in (ROOT / "solutions").glob("h*/"))
COMMON_NAMES = {
    *("X", "ax", "axes", "data", "df", "fig", "fit", "loadings", "m", "model", "name"),
    *("pca", "predicted", "scores", "table", "v", "values", "weights", "x", "y", "z"),
}
# Supplied objects that are not tables, under names that a student would not choose.
CONSTANTS = {"flower_folds", "species_styles"}

REBINDING = """
from sklearn.decomposition import PCA
pca = PCA(n_components=2)
def biplot(score, coeff, labels):
    raise NotImplementedError
load_dataset = pcr = impute = bootstrap = plot_scree = plot_scores = metrics = None
"""
ALTERING = """
from contextlib import suppress
for _supplied in [globals().get(_name) for _name in {names}]:
    _changed = _supplied
    if isinstance(_supplied, ph.PCAResult):
        with suppress(ph.InputError):  # a fit to a matrix has no scores
            _changed = _supplied.scores
    if isinstance(_changed, pd.DataFrame):
        _changed["cluster"] = np.arange(len(_changed)) % 3
    if isinstance(_changed, pd.DataFrame | pd.Series):
        _changed.index = [f"row {{_number}}" for _number in range(len(_changed))]
"""


def quick_or_slow(names):
    slow = pytest.mark.slow
    return pytest.mark.parametrize(
        "name", [name if name == QUICK else pytest.param(name, marks=slow) for name in names]
    )


def solution(name):
    return cells_in_file(ROOT / "solutions" / name / f"{name}.ipynb")


def is_code_answer(cell):
    return cell.role is Role.ANSWER and cell.kind == "code"


def globals_set(source):
    return set(names_in_cell(source).binds)


def globals_used(source):
    """The global names that the code uses, in its functions too, and does not set itself."""
    names = names_in_cell(source)
    return (names.reads | names.reads_later) - names.binds


def tools_defined(source):
    """The functions that a cell defines, and what it imports, other than the bare helpers."""
    names = set()
    for statement in ast.parse(source).body:
        is_bare_helper = getattr(statement, "module", "").startswith("pca_helpers")
        is_tool = isinstance(statement, ast.FunctionDef | ast.Import | ast.ImportFrom)
        if is_tool and not is_bare_helper:
            names |= globals_set(ast.unparse(statement))
    return names


def variables_set(source):
    """The variables that a cell assigns, as against the names that it imports."""
    assignments = [each for each in ast.parse(source).body if isinstance(each, ast.Assign)]
    return globals_set("\n".join(map(ast.unparse, assignments)))


def solved_with_habits(name):
    """The lesson solved, with every habit at the end of every answer."""
    cells = solution(name)
    supplied = set()
    used_by_answers = set()
    for cell in cells:
        if cell.role is Role.GIVEN:
            supplied |= globals_set(cell.source)
        elif is_code_answer(cell):
            used_by_answers |= globals_used(cell.source)
    reused = " = ".join(sorted(COMMON_NAMES - used_by_answers))
    habits = f"\n{reused} = None{REBINDING}{ALTERING.format(names=sorted(supplied))}"
    notebook = attempt(lesson(name).notebooks[0], seed=0, skill=1).notebook
    for cell in notebook["cells"]:
        if is_code_answer(as_cell(cell)):
            cell["source"] += habits
    return notebook


def assert_all_runs_and_is_right(name, notebook, launcher, with_illustrations):
    book = lesson(name).notebooks[0]
    steps = repair([as_cell(cell) for cell in notebook["cells"]], book).steps
    run = judge_notebook(book, steps, lesson(name).files, launcher, Limits(), with_illustrations)
    assert [error for outputs in run.outputs.values() for error in errors_in(outputs)] == []
    assert [error for errors in run.illustration_errors.values() for error in errors] == []
    tests = [cell.name for cell in book.master if cell.role is Role.TEST]
    assert [test for test in tests if run.marks[test].state is not State.RIGHT] == []


def text_of(cell):
    return "".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell.outputs)


@pytest.mark.parametrize("name", LESSONS + ASSIGNMENTS)
def test_a_supplied_cell_uses_no_variable_that_an_answer_could_have_changed(name):
    tools = {*dir(builtins), *CONSTANTS, "student_id"}
    fresh = set()
    for cell in solution(name):
        if is_code_answer(cell):
            fresh = set()
        elif cell.role is Role.GIVEN:
            assert globals_used(cell.source) <= tools | fresh, cell.name
            tools |= tools_defined(cell.source)
            fresh |= variables_set(cell.source)


@pytest.mark.parametrize("name", LESSONS)
def test_a_supplied_cell_overwrites_no_variable_of_the_students(name):
    own = set(COMMON_NAMES)
    for cell in solution(name):
        if is_code_answer(cell):
            own |= globals_set(cell.source)
        elif cell.role is Role.GIVEN and cell.name != "setup":
            assert not globals_set(cell.source) & own, cell.name


@quick_or_slow(LESSONS)
def test_habits_cost_no_mark_in_grading(name, launcher):
    notebook = solved_with_habits(name)
    assert_all_runs_and_is_right(name, notebook, launcher, with_illustrations=name == QUICK)


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_habits_change_nothing_that_the_lesson_shows(name, monkeypatch):
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "1")
    notebook = nbformat.reads(json.dumps(solved_with_habits(name)), 4)
    run_all(notebook, ROOT / "lessons" / name)
    clean = nbformat.read(ROOT / "solutions" / name / f"{name}.ipynb", 4)
    in_the_lesson = [cell for cell in clean.cells if SLIDE_ONLY_TAG not in as_cell(cell).tags]
    for cell, saved in zip(notebook.cells, in_the_lesson, strict=True):
        read = as_cell(cell)
        if read.role is Role.TEST:
            assert {output.data["text/plain"][0] for output in cell.outputs} <= set("✔◇"), read.name
        elif read.role is Role.GIVEN and "nbval-ignore-output" in read.tags:
            assert "Traceback" not in json.dumps(cell.outputs), read.name
        elif read.role is Role.GIVEN and not read.uses_checks:
            assert text_of(cell) == text_of(saved), read.name


@pytest.mark.parametrize("name", LESSONS)
def test_no_answer_makes_the_grader_draw_the_lessons_figures(name):
    cells = [cell for cell in lesson(name).notebooks[0].master if cell.kind == "code"]
    needed = must_run([cell.source for cell in cells], [cell.is_illustration for cell in cells])
    assert [cells[at].name for at in needed if cells[at].source.startswith("# Figure")] == []
