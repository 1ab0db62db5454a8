"""Whether a lesson marks correctly: full marks for its solution, and none for its blank."""

import re
import textwrap
from collections.abc import Iterator

from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.judging.judge import judge_notebook
from autograder.judging.marks import Mark, Run
from autograder.notebooks.cells import Cell, Role
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.repair import repair
from autograder.sandbox.launch import Launcher

_MARKER = re.compile(
    r"^\W*(BEGIN|END)[ _]+(SOLUTION|HIDDEN[ _]+TEST|MARK[ _]+SCHEME)S?\W*$", re.I | re.M
)


def verify(course: Course, lesson: Lesson, launcher: Launcher) -> list[str]:
    faults = solution_faults(course, lesson, launcher)
    for notebook in lesson.notebooks:
        run = _run(course, lesson, notebook, notebook.released, launcher)
        faults += [
            f"{where}: the blank notebook passes."
            for where, _, mark in _tests(lesson, notebook, run)
            if mark.score
        ]
        faults += [
            f"{lesson.name}: the marker {marker[0].strip()!r} is misspelt, so it hides nothing."
            for cell in notebook.released
            if (marker := _MARKER.search(cell.source))
        ]
    return faults


def solution_faults(course: Course, lesson: Lesson, launcher: Launcher) -> list[str]:
    faults = []
    for notebook in lesson.notebooks:
        solved = [
            solution if solution.role is Role.ANSWER else released
            for solution, released in zip(notebook.solution, notebook.released, strict=True)
        ]
        run = _run(course, lesson, notebook, solved, launcher)
        failed = [
            f"{where}: the solution does not pass. {'' if mark.score is None else mark.message}"
            for where, cell, mark in _tests(lesson, notebook, run)
            if mark.score != cell.points
        ]
        if failed:
            faults += failed + _errors(run)
    return faults


def _run(
    course: Course, lesson: Lesson, notebook: Notebook, cells: list[Cell], launcher: Launcher
) -> Run:
    steps = repair(cells, notebook).steps
    return judge_notebook(notebook, steps, lesson.files, launcher, course.limits)


def _tests(lesson: Lesson, notebook: Notebook, run: Run) -> Iterator[tuple[str, Cell, Mark]]:
    for exercise in notebook.exercises:
        for cell in (notebook.master[at] for at in exercise.marked):
            if cell.role is Role.TEST and cell.points:
                yield f"{lesson.name}, {exercise.title} ({cell.name})", cell, run.marks[cell.name]


def _errors(run: Run) -> list[str]:
    """What went wrong in the cells, which is usually why a test failed."""
    return [
        textwrap.indent(text.strip(), "    ")
        for text in (*run.errors[:3], *run.stops, *run.faulty_tests.values())
    ]
