"""A lesson with all that the course has recorded about it, open for one command."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from autograder.common.errors import UserError
from autograder.common.files import digests_of, read_folder
from autograder.common.records import as_json
from autograder.course.lesson import Lesson
from autograder.course.releases import RegisteredNotebook
from autograder.gradebook.database import Records
from autograder.gradebook.formgrader import take_in_entries
from autograder.gradebook.lateness import Lateness
from autograder.gradebook.nbgrader_rows import LessonRows
from autograder.intake.attempt_store import AttemptStore
from autograder.intake.submitted import Submitted
from autograder.record.attempt import work_digest
from autograder.record.choosing import effective_attempt
from autograder.record.ledger import Extension, Ledger, SetAside, Submission
from autograder.running.work import NotebookResult

if TYPE_CHECKING:
    from autograder.gradebook.open_course import OpenCourse

StudentsWork = dict[str, NotebookResult]  # by the notebook's id


def read_ledger(records: Records) -> Ledger:
    ledger = records.get("ledger", Ledger) or Ledger()
    ledger.submissions = records.all("submission", Submission)
    return ledger


class OpenLesson:
    """`ledger` and `lesson.record` may be changed freely. `save` stores what differs."""

    def __init__(self, opened: "OpenCourse", lesson: Lesson) -> None:
        self.opened = opened
        self.course = opened.course
        self.class_list = opened.class_list
        self.lesson = lesson
        self.records = Records(opened.db, lesson.record.id)
        self.ledger = read_ledger(self.records)
        self._stored = as_json(self.ledger) if opened.is_writing else {}
        self._is_cells_changed = False
        self.store = AttemptStore(self.course, lesson, self.ledger, opened.is_writing)
        name = opened.names.get(lesson.record.id, lesson.name)
        self.rows = self._rows_called(name)
        self.submitted = Submitted(self.course, name, self.store)
        take_in_entries(self.ledger, self.rows, self._registered_points, self._shows_other_work)
        if opened.is_writing and lesson.record.id not in opened.names:
            opened.names[lesson.record.id] = lesson.name
            opened.records.put("name", lesson.record.id, lesson.name)
            self.rows.create(self.course.layout.course_id or "default_course")

    def _rows_called(self, name: str) -> LessonRows:
        ids = {notebook.name: key for key, notebook in self.lesson.record.notebooks.items()}
        return LessonRows(self.opened.db, name, ids)

    def take_new_name(self) -> None:
        """Use the folder's name in nbgrader's tables and folders, which go by names."""
        self.change_record(
            earlier_names=sorted({*self.lesson.record.earlier_names, self.submitted.name})
        )
        self.rows = self._rows_called(self.lesson.name)
        self.submitted.name = self.lesson.name

    def _shows_other_work(self, student: str) -> bool:
        """Whether nbgrader itself has graded newer work, so that its tools now show that."""
        result = self.ledger.of(student).result
        shown, handed_in = (
            digests_of(read_folder(self.course.students_folder(step, student, self.submitted.name)))
            for step in ("autograded", "submitted")
        )
        if not (result and shown and handed_in):
            return False
        return (
            work_digest(handed_in) != result.work and not result.autograded.items() <= shown.items()
        )

    @property
    def _registered_points(self) -> dict[str, float]:
        points: dict[str, float] = {}
        for key, notebook in self.lesson.record.notebooks.items():
            points |= {f"{key}/{name}": each for name, each in notebook.points.items()}
        return points or self.rows.points

    def change_record(self, **changes: object) -> None:
        self.lesson = self.lesson.with_record(**changes)
        self.records.put("lesson", "", self.lesson.record)

    def register(self) -> None:
        """Make the record's notebooks, cells and points those of the lesson as it now stands."""
        lesson = self.lesson
        self._refuse_to_lose_marks()
        notebooks = {n.id: RegisteredNotebook.of(n.name, n.master) for n in lesson.notebooks}
        self._is_cells_changed = notebooks != lesson.record.notebooks
        self.rows = self.rows.register(lesson)
        lesson.record.remember([*lesson.earlier_versions, *lesson.current_versions.values()])
        self.change_record(notebooks=notebooks)

    def _refuse_to_lose_marks(self) -> None:
        lesson = self.lesson
        before = self._registered_points
        graded = [s for s in self.ledger.submissions.values() if s.result and s.result.scores]
        for key, notebook in lesson.record.notebooks.items():
            if graded and notebook.points and all(key != each.id for each in lesson.notebooks):
                raise UserError(
                    f"{notebook.name}.ipynb has graded work, but is gone from {lesson.folder}. Put "
                    "it back. If you renamed it, give its marked cells their ids again. To take "
                    "its exercises out of the total, see: pca-course drop --help"
                )
        marked = {
            cell
            for submission in self.ledger.submissions.values()
            for cell, mark in submission.manual_marks(before).items()
            if mark.has_score or mark.comment
        }
        has_new_cells = bool(lesson.cell_points.keys() - before.keys())
        gone = {*before, *self.rows.commented} - {*lesson.cell_points, *lesson.exercises}
        for cell in sorted(gone):
            if cell in marked:
                raise UserError(
                    f"The cell {cell} is gone from the solution, but it has manual marks or "
                    "comments. Put it back. To stop it counting, see: pca-course drop --help"
                )
            if cell in lesson.record.dropped and has_new_cells:
                raise UserError(
                    f"The cell {cell}, which you dropped, is gone from the solution, and another "
                    "is new. If they are one, give it its old id. If not, release one change at a "
                    "time."
                )

    def use_groups_of(self, groups: Mapping[str, str] | None) -> None:
        """Record each student's group for this lesson, if a roster has any."""
        if groups:
            self.change_record(groups=dict(groups))

    def work_of(self, student: str) -> StudentsWork:
        """Return a student's cells and outputs, as they were last graded."""
        return self.records.get("work", StudentsWork, student) or {}

    def replace_work(self, student: str, work: StudentsWork | None) -> None:
        """Store other cells, keeping with each manual mark the text that it was given for."""
        submission = self.ledger.of(student)
        if submission.marks and submission.result:
            texts = answer_texts(self.lesson, self.work_of(student))
            submission.marks = [
                replace(each, answer=texts.get(each.cell, ""))
                if not each.answer and each.is_about(submission.result.bases.get(each.cell))
                else each
                for each in submission.marks
            ]
        self.records.put("work", student, work)

    def holder_for(self, student: str) -> str:
        """Return whose submission stands for a student: their own, or else their group's."""
        own = self.ledger.of(student)
        if own.attempts or own.given:
            return student
        groups = (key for key, each in self.ledger.submissions.items() if student in each.members)
        return next(groups, student)

    def evidence_on(self, students: Iterable[str], source: str) -> SetAside:
        """Return a piece of evidence as `ledger.set_aside` would hold it."""
        ids = tuple(sorted(students))
        work = (work_digest(effective_attempt(self.ledger.of(each)).digests) for each in ids)
        return SetAside(ids, source, tuple(work))

    def is_set_aside(self, students: Iterable[str], source: str) -> bool:
        dismissed = self.ledger.set_aside
        return bool(dismissed) and self.evidence_on(students, source) in dismissed

    def tables_by_student(self) -> dict[str, list[int]]:
        """In an assignment, return each student's own table, or each group's members' tables."""
        if not self.lesson.record.tables:
            return {}
        tables: dict[str, list[int]] = {}
        for owner, numbers in self.lesson.tables.owners.items():
            tables.setdefault(self.class_list.current_id(owner), []).extend(numbers)
        for holder, submission in self.ledger.submissions.items():
            for member in set(submission.members) - {holder}:
                tables.setdefault(holder, []).extend(tables.get(member, []))
        return {student: list(dict.fromkeys(numbers)) for student, numbers in tables.items()}

    def save(self, is_marking: bool) -> None:
        """Write what has changed to the record, and to nbgrader's tables."""
        due = self.rows.due_date()
        for submission in self.ledger.submissions.values():
            if due and submission.extension:
                until = submission.extension.until
                submission.extension = Extension(until, max(0, (until - due).total_seconds()))
        now = as_json(self.ledger)
        empty = as_json(Submission())
        submissions = now.pop("submissions")
        stored = self._stored.pop("submissions")
        if now != self._stored:
            self.records.put("ledger", "", now)
        points = self._registered_points
        changed = []
        for student in sorted({*submissions, *stored}):
            value = submissions.get(student, empty)
            if value != stored.get(student, empty) or self._is_cells_changed:
                changed.append(student)
                self.records.put("submission", student, None if value == empty else value)
                submission = self.ledger.of(student)
                self.rows.write(student, submission, submission.manual_marks(points))
        lateness = Lateness(self.course, self.ledger, due)
        self.rows.write_penalties(
            {
                student: lateness.penalties(
                    student, self.ledger.of(student).scores(self.lesson.worth)
                )
                for student in (changed if is_marking else self.ledger.submitters)
            }
        )


def answer_texts(lesson: Lesson, work: StudentsWork) -> dict[str, str]:
    """Return the text of the answer that each marked cell is about, by the cell's id."""
    texts = {}
    for notebook in lesson.notebooks:
        if notebook.id not in work:
            continue
        for exercise in notebook.exercises:
            cells = work[notebook.id].answer_to(notebook.released[exercise.answer].name)
            for at in exercise.marked:
                texts[notebook.cell_id(at)] = "\n\n".join(cell.source for cell in cells)
    return texts
