"""Grades the submissions whose results are out of date, and stores what comes of it."""

import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path

from autograder.autograding.fingerprints import fingerprint, grader_digest
from autograder.autograding.pipeline import Job, grade_class
from autograder.autograding.submission import Graded, Grader
from autograder.common.files import digests_of, read_folder, write_file
from autograder.course.table_choice import table_to_grade_on
from autograder.gradebook.lateness import Lateness
from autograder.gradebook.open_lesson import OpenLesson
from autograder.record.choosing import effective_attempt
from autograder.record.result import Result
from autograder.sandbox.launch import Launcher


def current_result(state: OpenLesson, student: str, owned: list[int]) -> Result | None:
    """Return the stored result, if it is for this work, this lesson and the student's table."""
    submission = state.ledger.of(student)
    result = submission.result
    digests = effective_attempt(submission).digests
    if not result or result.fingerprint != fingerprint(state.lesson, digests, state.course.limits):
        return None
    if use := result.table:
        number = table_to_grade_on(state.lesson.tables, owned, use.student_id, use.shown)
        return result if number == use.number else None
    return result


class Regrading:
    """One command's grading of one lesson."""

    def __init__(self, state: OpenLesson) -> None:
        self._state = state
        self._tables = state.tables_by_student()
        self._lateness = Lateness(state.course, state.ledger, state.rows.due_date())
        self.graded: list[str] = []
        self.with_new_work: list[str] = []  # those of them whose other work had been graded
        self.faults: dict[str, str] = {}  # by student: how the machine failed

    def is_up_to_date(self, student: str) -> bool:
        result = current_result(self._state, student, self._tables.get(student, []))
        if not result or result.graded_with != grader_digest(self._state.lesson):
            return False
        wanted = {f"{notebook.name}.ipynb" for notebook in self._state.lesson.notebooks}
        present = digests_of(read_folder(self._folder(student)))
        return bool(result.cause) or (
            result.autograded.keys() == wanted and result.autograded.items() <= present.items()
        )

    def run(self, students: Collection[str], launcher: Launcher) -> None:
        if not students:
            return
        state = self._state
        # The notebooks wait here for the commit, since a large class's would fill the memory.
        self._waiting = tempfile.TemporaryDirectory(prefix="pca-course-")
        state.opened.afterwards.append(self._write_notebooks)
        jobs = [Job(s, state.store.paths(s), self._tables.get(s, [])) for s in students]
        grader = Grader(state.lesson, launcher, state.course.limits)
        self.faults = grade_class(state.course, grader, jobs, self._store)

    def _store(self, student: str, graded: Graded) -> None:
        state = self._state
        submission = state.ledger.of(student)
        earlier = submission.result
        result = graded.result
        main = effective_attempt(submission).main
        result.attempt = main.content if main else ""
        if earlier and earlier.scores:
            result.earlier_total = earlier.earlier_total
            if result.cause:
                result.scores = earlier.scores
                result.bases = earlier.bases
                result.blank = earlier.blank
            elif result.work != earlier.work:
                scores = submission.scores(state.lesson.worth)
                penalty = sum(self._lateness.penalties(student, scores).values())
                total = sum(s.score for s in scores.values()) - penalty
                if submission.given and submission.given.is_for(earlier.work, state.lesson.points):
                    total = submission.given.score
                if submission.adjustment:
                    total = submission.adjustment.applied_to(total)
                result.earlier_total = round(total, 2)
                self.with_new_work.append(student)
        if not result.cause:
            state.replace_work(student, graded.work)
        submission.result = result
        self.graded.append(student)
        for name, content in graded.autograded.items():
            write_file(Path(self._waiting.name, student, name), content)

    def _write_notebooks(self) -> None:
        with self._waiting as waiting:
            for made in Path(waiting).iterdir():
                shutil.rmtree(self._folder(made.name), ignore_errors=True)
                for name, content in read_folder(made).items():
                    write_file(self._folder(made.name) / name, content)

    def _folder(self, student: str) -> Path:
        return self._state.course.students_folder("autograded", student, self._state.lesson.name)
