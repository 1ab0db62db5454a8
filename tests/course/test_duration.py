"""The estimate of a lesson's time, and what follows when a part is left out."""

import pytest
from course_support import quiz_cells, write_solution
from nbformat.v4 import new_markdown_cell

from autograder.notebooks.cells import Cell
from autograder.notebooks.duration import core_minutes

ANSWER = {"solution": True}
TWO_LINES = "def f(x):\n    ### BEGIN SOLUTION\n    # a note\n    y = x\n\n    return y\n    ### END SOLUTION"


@pytest.mark.parametrize(
    ("cell", "minutes"),
    [
        (Cell("markdown", "word " * 260), 2),
        (Cell("markdown", "<details>" + "word " * 260 + "$$x$$</details>"), 0),
        (Cell("markdown", "word " * 260, tags=("slide-only",)), 0),
        (Cell("markdown", "$$a = b$$\n\n$$\nc = d\n$$"), 3),
        (Cell("code", "plot()", pictures=("one", "two")), 2),
        (Cell("code", TWO_LINES, nbgrader=ANSWER), 6),
        (Cell("code", "x = 1", nbgrader=ANSWER, pictures=("one",)), 5.5),
        (Cell("markdown", "word " * 260, nbgrader=ANSWER | {"grade": True, "points": 3}), 10),
    ],
)
def test_each_kind_of_cell_takes_the_time_that_the_guide_says(cell, minutes):
    assert core_minutes([cell]) == minutes
    assert core_minutes([Cell("markdown", "## Going further"), cell]) == 0


@pytest.mark.parametrize(
    ("skip", "minutes", "remarks"),
    [
        ("1", 55, ["ABOUT THE COUNT", "ABOUT BOTH"]),
        ("2", 55, ["ABOUT BOTH"]),
        ("1, 2", 50, []),
    ],
)
def test_lead_ins_and_the_stated_time_follow_what_is_left_out(quiz, skip, minutes, remarks):
    cells = quiz_cells()
    cells[0].source = "# Quiz\n\n**Time:** about 60 minutes.\n\n## Variances"
    cells[3:3] = [
        new_markdown_cell("ABOUT THE COUNT", metadata={"tags": ["with:size"]}),
        new_markdown_cell("ABOUT BOTH", metadata={"tags": ["with:size", "with:spectrum"]}),
    ]
    write_solution(quiz.root, quiz.name, cells)
    quiz.configure(f'c.Course.skip = {{"quiz": "{skip}"}}')
    sources = [cell.source for cell in quiz.lesson.notebooks[0].released]
    assert f"about {minutes} minutes" in sources[0]
    assert [source for source in sources if source.startswith("ABOUT")] == remarks
