"""Whether a lesson works and marks correctly, found by running its solution and its blank."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

from autograder.assignment.tables import TABLES
from autograder.checks.engine.verdict import FAILING, State
from autograder.checks.kinds.own_data import ON_PRACTICE_DATA
from autograder.common.limits import MB
from autograder.course.folder import Course
from autograder.course.inspecting import faults_in_text
from autograder.course.lesson import Lesson
from autograder.course.modules import Modules
from autograder.course.personalising import solved_on_variant
from autograder.notebooks.cells import Cell, Role
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.repair import Step
from autograder.running.judge import judge_notebook
from autograder.running.marks import AutomaticMark, Run
from autograder.sandbox.launch import Launcher
from autograder.sandbox.outputs import errors_in
from pca_helpers.loading import DATA_FOLDER

_TABLES_TO_TRY = 3


@dataclass
class Trial:
    """What running the solution with every file of its folder showed."""

    faults: list[str] = field(default_factory=list)
    opened: set[str] = field(default_factory=set)  # by what students see, or by a model answer
    written: set[str] = field(default_factory=set)
    opened_by_hidden_tests: set[str] = field(default_factory=set)


def try_lesson(course: Course, lesson: Lesson, launcher: Launcher) -> Trial:
    """Run the solution as a student's Jupyter would, and again with its hidden tests."""
    lesson = _with_a_key(lesson)[0]
    trial = Trial()
    modules = Modules(lesson.other_files)
    offered = lesson.read_files(
        name
        for name, path in lesson.other_files.items()
        if ".ipynb" not in name and path.stat().st_size <= course.limits.file_mb * MB
    )
    offered |= {TABLES: lesson.one_table} if lesson.one_table else {}
    for notebook in lesson.notebooks:
        faults = list(faults_in_text(notebook, modules))
        confined = replace(notebook, is_trusted=False)
        as_seen = replace(confined, master=notebook.visible, hidden=frozenset())
        seen = judge_notebook(
            as_seen,
            solution_steps(notebook),
            offered,
            launcher,
            course.limits,
            with_illustrations=True,
        )
        whole = judge_notebook(confined, solution_steps(notebook), offered, launcher, course.limits)
        faults += [*_stopped_cells(notebook, seen), *_paths_that_lead_out(notebook, [seen, whole])]
        trial.faults += [
            f"{_where(lesson, notebook, at)}: {fault}" for at, fault in sorted(set(faults))
        ]
        trial.opened |= set(seen.files.read)
        trial.written |= set(seen.files.written)
        trial.opened_by_hidden_tests |= set(whole.files.read) - set(seen.files.read)
    return trial


def marking_faults(course: Course, lesson: Lesson, launcher: Launcher) -> list[str]:
    """Return each test that the solution fails, or that the blank notebook passes."""
    keys = _with_a_key(lesson, _TABLES_TO_TRY)
    faults: list[str] = []
    for key in keys:
        faults = faults or _failures(course, key, launcher)
    lesson = keys[0]
    for notebook in lesson.notebooks:
        run = judge_notebook(
            notebook, solution_steps(notebook, solved=False), lesson.files, launcher, course.limits
        )
        faults += [
            f"{_where(lesson, notebook, at)}: the blank notebook passes. Make the test depend on "
            "the answer."
            for at, test in _tests(notebook)
            if run.marks[test.name].score
            or (test.uses_checks and run.marks[test.name].state == State.RIGHT)
        ]
    return faults


def solution_faults(course: Course, lesson: Lesson, launcher: Launcher) -> list[str]:
    """Return each test that the solution fails."""
    return _failures(course, _with_a_key(lesson)[0], launcher)


def _with_a_key(lesson: Lesson, count: int = 1) -> list[Lesson]:
    """Return a lesson as it is, or an assignment as it is solved on its newest few tables."""
    if lesson.is_assignment:
        numbers = sorted(lesson.tables.variants, reverse=True)[:count]
        return [solved_on_variant(lesson, number) for number in numbers]
    return [lesson]


def _failures(course: Course, lesson: Lesson, launcher: Launcher) -> list[str]:
    faults = []
    for notebook in lesson.notebooks:
        run = judge_notebook(
            notebook, solution_steps(notebook), lesson.files, launcher, course.limits
        )
        failed = []
        for at, test in _tests(notebook):
            mark = run.marks[test.name]
            where = _where(lesson, notebook, at)
            if at in run.faulty_tests:
                failed.append(f"{where}: the test itself fails, with {run.faulty_tests[at]}.")
            elif not _is_right_for_a_solution(mark, test):
                advice = f"Correct it, or the test. {mark.message}".strip()
                failed.append(f"{where}: the solution does not pass. {advice}")
        if failed:
            # What went wrong in the cells is usually why a test failed.
            faults += failed + [
                textwrap.indent(text.strip(), "    ") for text in (*run.errors[:3], *run.stops)
            ]
    return faults


def _is_right_for_a_solution(mark: AutomaticMark, test: Cell) -> bool:
    """Whether it has full marks, or lacks them only because a project's table must be one's own."""
    has_full_marks = mark.score == test.points and mark.state not in FAILING
    return has_full_marks or mark.mistake == ON_PRACTICE_DATA


def solution_steps(notebook: Notebook, solved: bool = True) -> list[Step]:
    """Return a step for each cell, so that a step's index is its position."""
    cells = [
        solution if solved and solution.role is Role.ANSWER else released
        for solution, released in zip(notebook.solution, notebook.released, strict=True)
    ]
    return [Step(cell.kind, cell.source, at) for at, cell in enumerate(cells)]


def _tests(notebook: Notebook) -> Iterator[tuple[int, Cell]]:
    return ((at, cell) for at, cell in enumerate(notebook.master) if cell.role is Role.TEST)


def _where(lesson: Lesson, notebook: Notebook, position: int) -> str:
    name = notebook.master[position].name
    return f"{lesson.name}, {notebook.title_of(position)}" + (f" ({name})" if name else "")


def _stopped_cells(notebook: Notebook, run: Run) -> Iterator[tuple[int, str]]:
    errors = run.illustration_errors | {
        at: errors_in(outputs) for at, outputs in run.outputs.items()
    }
    for position, texts in errors.items():
        if texts and "raises-exception" not in notebook.master[position].tags:
            advice = "Correct it or, if that is meant, tag it raises-exception."
            yield (
                position,
                "a cell stops with an error. "
                f"{advice}\n{textwrap.indent(texts[0].strip(), '    ')}",
            )


def _paths_that_lead_out(notebook: Notebook, runs: list[Run]) -> Iterator[tuple[int, str]]:
    """Yield each cell that names a file which students will not have at that path."""
    code = {at: cell.source for at, cell in enumerate(notebook.solution) if cell.kind == "code"}
    for path in {path for run in runs for path in run.files.outside}:
        # Libraries read files of their own, which no cell names.
        name = re.compile(rf"""["'/\\]{re.escape(PureWindowsPath(path).name)}["']""")
        naming = [at for at in code if path in code[at]] or [
            at for at in code if name.search(code[at])
        ]
        for position in () if Path(path).is_relative_to(DATA_FOLDER) else naming:
            yield (
                position,
                f"it reads {path}, which students will not have. Put the file, or a link to it, in "
                "the lesson's folder, and open it by its own name.",
            )
