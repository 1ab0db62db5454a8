"""A lesson's marked cells, as the marking page shows them."""

from dataclasses import dataclass, replace

from autograder.common.markdown import lesson_html
from autograder.course.lesson import Lesson
from autograder.course.saved_outputs import SavedCell, saved_cells
from autograder.notebooks.cells import Cell
from autograder.notebooks.guides import Guide, read_guide
from autograder.notebooks.lesson_notebook import Exercise, Notebook


@dataclass(frozen=True)
class Question:
    """One marked cell. `prompt`, `guide` and `model_answer` are HTML."""

    id: str  # of the cell
    answer_id: str  # of the answer's cell, which holds the comment
    title: str
    points: float
    is_written: bool
    is_code: bool
    is_on_own_work: bool  # whether it may describe an analysis of the student's own
    prompt: str
    figures: list[str]
    guide: str
    model_answer: str

    @property
    def notebook(self) -> str:
        return self.id.partition("/")[0]

    @property
    def cell_name(self) -> str:
        return self.id.partition("/")[2]

    @property
    def answer_name(self) -> str:
        return self.answer_id.partition("/")[2]


def questions_of(lesson: Lesson) -> dict[str, Question]:
    """Return the questions that count, by id, with the written ones first."""
    found = []
    for notebook, path in zip(lesson.notebooks, lesson.solutions, strict=True):
        drawn = saved_cells(path)
        found += [
            _question(notebook, exercise, at, drawn)
            for exercise in notebook.exercises
            for at in exercise.marked
            if lesson.worth.get(notebook.cell_id(at))
        ]
    return {q.id: q for q in sorted(found, key=lambda question: not question.is_written)}


def _question(notebook: Notebook, exercise: Exercise, at: int, drawn: list[SavedCell]) -> Question:
    cell = notebook.released[at]
    answer = notebook.solution[exercise.answer]
    guide = read_guide(notebook.solution[at] if cell.is_manual else answer)
    if guide.figures is None and notebook.own_analysis:  # the solution's are not the student's
        guide = replace(guide, figures=())
    return Question(
        id=notebook.cell_id(at),
        answer_id=notebook.cell_id(exercise.answer),
        title=_title(notebook, exercise, at).replace("`", ""),
        points=cell.points or 0,
        is_written=cell.is_manual,
        is_code=answer.kind == "code",
        is_on_own_work=bool(notebook.own_analysis),
        prompt=lesson_html(exercise.prompt),
        figures=_figures(cell, guide, drawn) if cell.is_manual else [],
        guide=lesson_html(guide.advice),
        model_answer=lesson_html(guide.model_answer),
    )


def _title(notebook: Notebook, exercise: Exercise, at: int) -> str:
    """Return the exercise's title, with what tells this marked cell from its others."""
    if len(exercise.marked) == 1:
        return exercise.title
    kind = _kind(notebook, at)
    alike = [each for each in exercise.marked if _kind(notebook, each) == kind]
    which = f" {alike.index(at) + 1} of {len(alike)}" if len(alike) > 1 else ""
    return f"{exercise.title} ({kind}{which})"


def _kind(notebook: Notebook, at: int) -> str:
    if notebook.is_hidden(at):
        return "hidden test"
    return "by hand" if notebook.released[at].is_manual else "check"


def _figures(question: Cell, guide: Guide, drawn: list[SavedCell]) -> list[str]:
    """Return the figures that the guide names, or else the last one before the question."""
    if guide.figures is not None:
        named = {name: each.pictures for each in drawn for name in (each.cell.id, each.cell.name)}
        return [picture for name in guide.figures for picture in named.get(name, [])]
    latest: list[str] = []
    for saved in drawn:
        if saved.cell.name == question.name:
            break
        latest = saved.pictures or latest
    return latest
