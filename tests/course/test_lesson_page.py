"""Folded checks, the optional part, and a test cell that has both a visible and a hidden part."""

import json

import nbformat
import pytest
from course_support import AUTOMATIC, WRITTEN, cell, quiz_cells, solution, write_solution
from nbformat.v4 import new_markdown_cell, new_notebook
from nbgrader.utils import compute_checksum, determine_grade

from autograder.course.preprocessors import CollapseMachinery
from autograder.notebooks.cells import as_cell
from autograder.running.judge import _nbgraders_score
from autograder.student.self_check import check_notebook

CHECK = "from autograder import check\n"
BOTH = f"""{CHECK}_base = 3
check.number(check.call("double", _base), 6)
check.hidden("double")
### BEGIN HIDDEN TESTS
check.number(check.call("double", _base + 70), 146)
### END HIDDEN TESTS"""


@pytest.fixture
def longer(quiz):
    further = [
        new_markdown_cell(
            "## Going further\n\n### Exercise 3: Twice\n\nWrite `double`.", id="more"
        ),
        cell("double", f"def double(x):\n{solution('return 2 * x', '    ')}", answer=True),
        cell("doubled", BOTH, points=5),
        new_markdown_cell("### Written answer 2\n\nSay more.", id="say"),
        cell("more-words", solution("Nothing more."), answer=True, points=2, markdown=True),
    ]
    write_solution(quiz.root, quiz.name, quiz_cells() + further)
    return quiz


def test_checks_are_folded_under_a_title_and_release_prints_the_time(longer, capsys):
    cells = json.loads(longer.kit()["quiz/quiz.ipynb"])["cells"]
    assert [c["source"][0].strip() for c in cells if c["metadata"].get("jupyter")] == [
        "# Check exercise 1: spectrum",
        "# Check exercise 1: spectrum, on unseen data",
        "# Check exercise 2",
        "# Check exercise 3",
    ]
    # Two exercises of one line, at 4.5 each; 10 to write; and under 65 words.
    assert "worth 10 points, with a core of about 19 minutes" in capsys.readouterr().out


def test_a_check_of_form_names_its_answer_and_says_why_it_is_repeated():
    cells = [new_markdown_cell("### Exercise 1: Gaps"), cell("work", "gaps = ...", answer=True)]
    for number, name in enumerate(["gaps", "gaps", "count"]):
        cells.append(cell(f"test-{number}", f'{CHECK}check.form("{name}", "rows")', points=1))
    released, _ = CollapseMachinery().preprocess(new_notebook(cells=cells), {})
    why = "Its points are given in 2 parts, and each part shows the same check."
    assert [test.source.splitlines()[0] for test in released.cells[2:]] == [
        f"# Check exercise 1: gaps, part 1. {why}",
        f"# Check exercise 1: gaps, part 2. {why}",
        "# Check exercise 1: count",
    ]


def test_check_names_the_part_that_each_verdict_is_on(quiz, tmp_path, capsys):
    ends = f"def ends(x):\n{solution('return min(x), max(x)', '    ')}"
    cells = [new_markdown_cell("### Exercise 3: Ends", id="both"), cell("ends", ends, answer=True)]
    for at, (part, right) in enumerate([("least", 1), ("most", 5)]):
        test = f'# Part: the {part}\n{CHECK}check.number(check.call("ends", [1, 5])[{at}], {right})'
        cells.append(cell(part, test, points=1))
    write_solution(quiz.root, quiz.name, quiz_cells() + cells)
    (path := tmp_path / "mine.ipynb").write_bytes(quiz.file(ends="def ends(x): return 1, 4"))
    assert not check_notebook(path, quiz.launcher)
    printed = capsys.readouterr().out
    assert "  ✔ Right: `ends` (the least).\n  ✘ Not yet: `ends` (the most). " in printed


def test_going_further_is_checked_and_counts_only_if_the_course_says_so(longer, tmp_path, capsys):
    wrong = longer.file(double="def double(x): return x + 2")
    stub = longer.lesson.notebooks[0].released[-4].source
    assert longer.grade({"ann.ipynb": wrong, "bob.ipynb": longer.file(double=stub)}) == {
        "ann": AUTOMATIC,
        "bob": AUTOMATIC,
    }
    longer.mark("ann", WRITTEN)
    assert longer.totals()["ann"] == AUTOMATIC + WRITTEN
    assert "✘ Check: not yet, for practice" in longer.feedback("ann")
    assert "Twice" not in longer.feedback("bob")
    (path := tmp_path / "mine.ipynb").write_bytes(wrong)
    assert check_notebook(path, longer.launcher)
    assert "Exercise 3: Twice (no points)\n  ✘" in capsys.readouterr().out

    longer.configure('c.Course.going_further = ["quiz"]')
    assert longer.grade({"cy.ipynb": longer.file()})["cy"] == AUTOMATIC + 5
    assert longer.export()["ann"]["status"] == "1 to mark"


@pytest.mark.parametrize(
    ("body", "score", "is_held", "shows_numbers"),
    [("2 * x", 5, False, False), ("x + 3", 0, False, False), ("1 / 0", 0, True, True)],
)
def test_only_the_visible_part_of_a_test_explains_itself_or_holds(
    longer, body, score, is_held, shows_numbers
):
    longer.configure('c.Course.going_further = ["quiz"]')
    notebook = longer.worked(double=f"def double(x): return {body}")
    passed = {"output_type": "display_data", "data": {"text/plain": "✔ Right."}, "metadata": {}}
    next(c for c in notebook["cells"] if c["id"] == "doubled")["outputs"] = [passed]
    assert longer.score(notebook) == AUTOMATIC + score
    assert bool(longer.result().holds) == is_held
    assert ("ZeroDivisionError" in longer.work()["quiz"].marks["doubled"].message) == shows_numbers


def test_a_checksum_is_nbgraders(quiz):
    for made in quiz.lesson.notebooks[0].released_file.cells:
        if "checksum" in made.metadata.get("nbgrader", {}):
            assert made.metadata.nbgrader.checksum == compute_checksum(made)
            assert as_cell(made).is_as_handed_out
            assert not as_cell(made | {"source": f"{made.source}é"}).is_as_handed_out


@pytest.mark.parametrize("last", ["1.5", "0", "-1", "nan", "'text'", "[1, 2]", "2"])
@pytest.mark.parametrize("first", [None, "stdout", "stderr", "error"])
def test_a_plain_tests_score_is_nbgraders(first, last):
    outputs = [{"output_type": "error" if first == "error" else "stream", "name": first}] * bool(
        first
    )
    outputs.append({"output_type": "execute_result", "data": {"text/plain": last}})
    node = nbformat.from_dict(cell("test", "", points=2) | {"outputs": outputs})
    assert _nbgraders_score(outputs, 2) == determine_grade(node)[0]


def test_a_blank_optional_answer_holds_nothing_but_prose_that_lands_in_it_does(longer):
    blank = "YOUR ANSWER HERE"
    longer.score(longer.worked(**{"more-words": blank, "size": "# I count the rows of the table"}))
    assert longer.result().holds == []
    notebook = longer.worked(**{"essay": blank, "more-words": blank})
    notebook["cells"].append(new_markdown_cell("My first answer is that PC1 is attainment."))
    longer.score(notebook)
    assert "there is new prose elsewhere" in longer.export()["ann"]["notes"]
