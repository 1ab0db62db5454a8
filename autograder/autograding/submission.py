"""Grades one student's files: choose the notebook, repair it, run it, judge it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import PurePosixPath

from nbgrader.utils import parse_utc

from autograder.assignment.allocation import PRACTICE_ID
from autograder.assignment.heading import Heading
from autograder.autograding import notes
from autograder.autograding.autograded import autograded_notebook
from autograder.autograding.bases import bases_of, blank_cells
from autograder.autograding.fingerprints import fingerprint, grader_digest
from autograder.autograding.fitting import fitting_table
from autograder.common.errors import MachineFault
from autograder.common.file_names import EXCHANGE_FILES, TIMESTAMP, as_first_named
from autograder.common.files import digests_of
from autograder.common.limits import Limits
from autograder.course.finding_notebook import ChosenNotebook, NotebookChoice, choose, is_notebook
from autograder.course.lesson import Lesson
from autograder.course.personalising import on_variant
from autograder.course.table_choice import table_to_grade_on
from autograder.holds.in_the_work import in_the_blanks, in_the_files, in_the_run
from autograder.notebooks.cells import Cell, Role
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.repair import match_cells, repair
from autograder.notebooks.versions import bring_up_to_date, changed_questions, version_worked_on
from autograder.record.attempt import work_digest
from autograder.record.result import Result, TableUse
from autograder.running.judge import judge_notebook
from autograder.running.known_verdicts import KnownVerdicts
from autograder.running.marks import Run
from autograder.running.opened_table import run_heading, saved_heading
from autograder.running.work import NotebookResult, collect_work
from autograder.sandbox.launch import Launcher

_PRACTICE = "It was done on the practice table, which earns no credit."
_NO_TABLE = (
    "Its sender has no table, and nor has the id in it. Someone who joined late must first be "
    "added to the roster, and be given the new kit."
)


@dataclass
class Graded:
    """All that grading one submission gives."""

    result: Result
    work: dict[str, NotebookResult] = field(default_factory=dict)  # by the notebook's id
    autograded: dict[str, bytes] = field(default_factory=dict)  # for nbgrader, by file name
    run_id: str = ""  # in an assignment, the id that reached `my_table`


@dataclass(frozen=True)
class Grader:
    """Grades submissions of one lesson."""

    lesson: Lesson
    launcher: Launcher
    limits: Limits
    known: KnownVerdicts = field(default_factory=KnownVerdicts)

    def new_result(self, files: Mapping[str, bytes]) -> Result:
        digests = digests_of(files)
        stands_for = fingerprint(self.lesson, digests, self.limits)
        return Result(stands_for, work_digest(digests), graded_with=grader_digest(self.lesson))

    def grade(self, files: Mapping[str, bytes], owned: list[int]) -> Graded:
        """Grade these files. In an assignment, `owned` has their sender's tables."""
        choice = choose(files, self.lesson, self.limits)
        if not self.lesson.is_assignment or not choice.notebooks:
            return self._grade_as(self.lesson, files, choice)
        tables = self.lesson.tables
        use = TableUse("", table_saved_in(self.lesson, choice))
        # A sender with no table of their own may have to be run once just to learn their id.
        first = table_to_grade_on(tables, owned, use.student_id, use.shown) or max(tables.variants)
        graded = self._grade_as(on_variant(self.lesson, first), files, choice)
        if graded.result.cause:
            return graded
        use = replace(use, run_id=graded.run_id)
        number = table_to_grade_on(tables, owned, use.student_id, use.shown)
        use = replace(use, number=number)
        if use.run_id == PRACTICE_ID or number is None:
            cause = _PRACTICE if use.run_id == PRACTICE_ID else _NO_TABLE
            return Graded(replace(self.new_result(files), cause=cause, table=use))
        if number != first:
            graded = self._grade_as(on_variant(self.lesson, number), files, choice)
        fits, fitting = fitting_table(choice.cells, number, tables)
        graded.result.table = replace(use, fits=fits, fitting=fitting)
        return graded

    def _grade_as(
        self, lesson: Lesson, files: Mapping[str, bytes], choice: NotebookChoice
    ) -> Graded:
        graded = Graded(self.new_result(files))
        result = graded.result
        notes.on_choice(result, choice)
        if result.cause:
            return graded
        stated = files.get(TIMESTAMP, b"").decode("utf-8-sig", "replace").strip()
        result.timestamp = _read_time(stated)
        result.holds += in_the_files(choice, bool(stated) and not result.timestamp)
        for notebook in lesson.notebooks:
            chosen = choice.notebooks.get(notebook.id) or ChosenNotebook("", notebook.released)
            self._grade_notebook(graded, lesson, notebook, chosen, _own_files(files, chosen.file))
        result.autograded = digests_of(graded.autograded)
        return graded

    def _grade_notebook(
        self,
        graded: Graded,
        lesson: Lesson,
        notebook: Notebook,
        chosen: ChosenNotebook,
        own_files: Mapping[str, bytes],
    ) -> None:
        cells, changed = _in_current_version(chosen.cells, lesson, notebook)
        repaired = repair(cells, notebook)
        saved = {cell.source: cell.pictures for cell in chosen.cells}
        files = {**own_files, **lesson.files}
        run = judge_notebook(
            notebook,
            repaired.steps,
            files,
            self.launcher,
            self.limits,
            saved=saved,
            known=self.known,
        )
        for obstacle in run.obstacles.values():
            if obstacle.is_machine_fault:
                raise MachineFault(obstacle.cause)
        collected = graded.work[notebook.id] = collect_work(notebook, repaired.steps, run)
        result = graded.result
        brought = own_files.keys() - lesson.files.keys()
        data = digests_of({name: own_files[name] for name in brought.intersection(run.files.read)})
        result.bases |= bases_of(notebook, collected, work_digest(data))
        result.blank += blank_cells(notebook, collected)
        for name, mark in collected.marks.items():
            result.scores[f"{notebook.id}/{name}"] = mark.score
        same, corrected = _passed_when_saved(notebook, chosen.cells, run)
        result.holds += in_the_run(notebook, run, changed, same)
        result.holds += in_the_blanks(notebook, collected, chosen.file, sorted(brought - set(data)))
        notes.on_run(result, notebook, chosen.file, run, corrected)
        result.notes += repaired.notes
        result.was_stopped |= bool(run.stops)
        if run.obstacles:  # the instructor may supply what was missing
            result.graded_with = ""
        if not graded.run_id and (heading := run_heading(notebook, repaired.steps, run)):
            graded.run_id = heading.student_id
        shown = autograded_notebook(notebook, repaired.steps, run, result.notes)
        graded.autograded[f"{notebook.name}.ipynb"] = json.dumps(shown).encode()


def table_saved_in(lesson: Lesson, choice: NotebookChoice) -> Heading | None:
    """Return what `my_table` had shown, in the first of the student's notebooks that called it."""
    for notebook in lesson.notebooks:
        chosen = choice.notebooks.get(notebook.id)
        if chosen and (heading := saved_heading(notebook, chosen.cells)):
            return heading
    return None


def _read_time(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        return parse_utc(text) if text else None
    return None


def _in_current_version(
    cells: list[Cell], lesson: Lesson, notebook: Notebook
) -> tuple[list[Cell], set[str]]:
    """Return the cells with today's wording, and the answers whose question has changed."""
    current = lesson.current_versions[notebook.name]
    version = version_worked_on(cells, current, lesson.earlier_versions)
    if version is current:
        return cells, set()
    updated = bring_up_to_date(cells, version.cells, current.cells)
    return updated, changed_questions(version, current)


def _passed_when_saved(
    notebook: Notebook, cells: list[Cell], run: Run
) -> tuple[list[int], list[int]]:
    """Return the tests that had passed and fail here: the unchanged ones, and the corrected."""
    same = []
    corrected = []
    for cell, position in zip(cells, match_cells(cells, notebook.released), strict=True):
        if position is None or not cell.shows_pass:
            continue
        test = notebook.released[position]
        is_explained = position in run.obstacles or position in run.failed_out_of_sight
        if test.role is not Role.TEST or not test.points or is_explained:
            continue
        if run.marks[test.name].score == 0 and cell.test_text == test.test_text:
            same.append(position)
        elif run.marks[test.name].score == 0 and cell.is_as_handed_out:
            corrected.append(position)
    return same, corrected


def _own_files(files: Mapping[str, bytes], notebook_file: str) -> dict[str, bytes]:
    """Return the student's other files, named as the notebook would see them."""
    beside = f"{PurePosixPath(notebook_file).parent}/"
    own = {n: files[n] for n in files if not is_notebook(n) and n not in EXCHANGE_FILES}
    if any(name.startswith(beside) for name in own):
        # What lies elsewhere in their zip goes into a folder, where no name can clash.
        own = {
            name.removeprefix(beside) if name.startswith(beside) else f".elsewhere/{name}": content
            for name, content in own.items()
        }
    # A module is imported by the name that it had before an LMS renamed it.
    modules = {as_first_named(PurePosixPath(n).name): own[n] for n in own if n.endswith(".py")}
    return modules | own
