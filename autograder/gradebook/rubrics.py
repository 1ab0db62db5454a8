"""Each question's rubric, and the score that its ticks give."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from autograder.course.lesson import Lesson
from autograder.gradebook.database import Records
from autograder.notebooks.guides import RubricItem, read_guide

Rubric = tuple[RubricItem, ...]

# Every question has these two items, besides its rubric's.
FULL_MARKS = "full"
NO_MARKS = "none"


@dataclass(frozen=True)
class PageMark:
    """A manual mark as the marking page holds it.

    The score is that of the ticked `items`, plus `adjust`. With neither, there is no mark.
    """

    items: tuple[str, ...] = ()
    adjust: Annotated[float, Field(allow_inf_nan=False)] | None = None
    comment: str = ""
    unconfirmed: bool = False


def rubrics_of(lesson: Lesson, records: Records) -> dict[str, Rubric]:
    """Return the solution's rubrics by question, or the gradebook's once they have been used."""
    return written_rubrics(lesson) | records.all("rubric", Rubric)


def written_rubrics(lesson: Lesson) -> dict[str, Rubric]:
    return {
        notebook.cell_id(position): read_guide(cell).rubric if cell.is_manual else ()
        for notebook in lesson.notebooks
        for position, cell in enumerate(notebook.solution)
        if cell.points is not None
    }


def ticked_score(items: Collection[str], rubric: Rubric, points: float) -> float:
    """Add the ticked items to full marks or, if "No marks" is among them, to 0."""
    if not items:
        return 0
    start = 0 if NO_MARKS in items else points
    return within(start + sum(item.points for item in rubric if item.id in items), points)


def within(score: float, points: float) -> float:
    return round(max(0, min(points, score)), 4)
