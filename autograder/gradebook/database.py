"""Reads and writes nbgrader's gradebook, one transaction for each change.

nbgrader's own methods commit row by row, and each object that they load adds up the whole class's
marks. So this works on its tables directly, by column and by key.
"""

import json
from collections.abc import Collection, Mapping
from dataclasses import fields, replace
from datetime import datetime, timedelta
from typing import Any, Self

from nbgrader import api
from sqlalchemy import delete, insert, select, update

from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.gradebook.cell_rows import register_cells
from autograder.gradebook.connecting import connect
from autograder.gradebook.entries import Entry, Grade, HandMark, Key
from autograder.gradebook.grade_rows import delete_submitted, save_cells, write_by_hand
from autograder.gradebook.marking_tables import TICKS, MarkingRecords
from autograder.intake.names import Student


class CourseGradebook:
    """A course's gradebook.db, open for reading and writing."""

    def __init__(self, course: Course) -> None:
        self._course_id = course.layout.course_id or "default_course"
        self.gradebook = connect(course, self._course_id)
        self._db = self.gradebook.db

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.gradebook.close()

    def register(self, lesson: Lesson) -> None:
        """Make the gradebook's cells, tests and points those of the lesson as it now stands."""
        assignment = self._row(api.Assignment, {"course_id": self._course_id}, name=lesson.name)
        for notebook in lesson.notebooks:
            kernel = json.dumps(notebook.released_file.metadata.get("kernelspec", {}))
            row = self._row(
                api.Notebook, {"kernelspec": kernel}, name=notebook.name, assignment_id=assignment
            )
            register_cells(self._db, notebook.master, row)
        self._db.commit()

    def students(self) -> list[Student]:
        columns = [getattr(api.Student, field.name) for field in fields(Student)]
        return [
            Student(*(text or "" for text in row)) for row in self._db.execute(select(*columns))
        ]

    def save_students(self, students: Collection[Student]) -> None:
        for student in set(students) - set(self.students()):
            details = {key: text or None for key, text in vars(student).items() if key != "id"}
            self._row(api.Student, details, id=student.id)
        self._db.commit()

    def save(
        self,
        lesson: str,
        student: str,
        timestamp: datetime | None,
        scores: Mapping[str, Mapping[str, float | None]],
        changed: Collection[Key],
        restored: Mapping[Key, HandMark],
    ) -> None:
        """Write automatic scores. A manual mark stays, and is flagged if its answer has changed."""
        self._row(api.Student, {}, id=student)
        assignment = self._row(api.Assignment, {}, name=lesson)
        submission = self._row(
            api.SubmittedAssignment,
            {"timestamp": timestamp},
            assignment_id=assignment,
            student_id=student,
        )
        notebooks = select(api.Notebook.id, api.Notebook.name).filter_by(assignment_id=assignment)
        for notebook_id, name in self._db.execute(notebooks).all():
            if name not in scores:
                delete_submitted(self._db, notebook_id=notebook_id, assignment_id=submission)
                continue
            submitted = self._row(
                api.SubmittedNotebook, {}, notebook_id=notebook_id, assignment_id=submission
            )
            if save_cells(
                self._db, notebook_id, submitted, scores[name], {c for n, c in changed if n == name}
            ):
                self._row(api.SubmittedNotebook, {"flagged": True}, id=submitted)
            for (notebook, cell), mark in restored.items():
                if notebook == name:
                    write_by_hand(self._db, submitted, notebook_id, cell, mark)
        self._db.commit()

    def _submission(self, lesson: str, student: str) -> str | None:
        assignment = self._row(api.Assignment, {}, name=lesson)
        table = api.SubmittedAssignment.__table__
        return self._db.scalar(
            select(table.c.id).filter_by(assignment_id=assignment, student_id=student)
        )

    def delete_submission(self, lesson: str, student: str) -> None:
        """Delete a student's marks on a lesson. The manual ones must be kept elsewhere first."""
        if submission := self._submission(lesson, student):
            delete_submitted(self._db, assignment_id=submission)
            self._db.execute(delete(api.SubmittedAssignment.__table__).filter_by(id=submission))
        self._db.commit()

    def move_submission(self, lesson: str, old: str, new: str) -> None:
        """Give one student's marks on a lesson to another, who has none."""
        if submission := self._submission(lesson, old):
            self.delete_submission(lesson, new)  # which may be there for an extension
            self._row(api.Student, {}, id=new)
            self._row(api.SubmittedAssignment, {"student_id": new}, id=submission)
        self._db.commit()

    def delete_student(self, student: str) -> None:
        """Take a student off the list, unless marks of a lesson that we do not know remain."""
        if not self._db.scalar(
            select(api.SubmittedAssignment.id).filter_by(student_id=student).limit(1)
        ):
            self._db.execute(delete(api.Student.__table__).filter_by(id=student))
        self._db.commit()

    def enter(self, lesson: str, student: str, marks: Mapping[Key, HandMark]) -> None:
        """Write manual marks, to be committed by the caller along with their log."""
        submitted = api.SubmittedNotebook
        rows = select(submitted.id, submitted.notebook_id, api.Notebook.name).join(api.Notebook)
        own = rows.where(submitted.assignment_id == self._submission(lesson, student))
        for submitted_id, notebook_id, name in self._db.execute(own).all():
            for (notebook, cell), mark in marks.items():
                if notebook == name:
                    write_by_hand(self._db, submitted_id, notebook_id, cell, mark)
            grade = api.Grade.__table__
            flagged = select(grade.c.id).filter_by(
                notebook_id=submitted_id, needs_manual_grade=True
            )
            if not self._db.scalar(flagged.where(grade.c.manual_score.is_not(None)).limit(1)):
                self._row(submitted, {"flagged": False}, id=submitted_id)

    def records(self, lesson: str) -> MarkingRecords:
        return MarkingRecords(self._db, lesson)

    def roll_back(self) -> None:
        self._db.rollback()

    def commit(self) -> None:
        self._db.commit()

    def drop_unused_notebooks(self, lesson: Lesson) -> None:
        """Forget a notebook that is no longer the lesson's, once nobody has marks on it."""
        assignment = self._row(api.Assignment, {}, name=lesson.name)
        used = select(api.SubmittedNotebook.notebook_id)
        unused = select(api.Notebook.id).where(
            api.Notebook.assignment_id == assignment,
            api.Notebook.name.not_in([notebook.name for notebook in lesson.notebooks]),
            api.Notebook.id.not_in(used),
        )
        for notebook_id in self._db.scalars(unused).all():
            register_cells(self._db, [], notebook_id)
            self._db.flush()
            self._db.execute(delete(api.Notebook.__table__).filter_by(id=notebook_id))
        self._db.commit()

    def entries(self, lesson: str) -> dict[str, Entry]:
        """Each student's marks and comments, as they stand now."""
        submission, submitted = api.SubmittedAssignment, api.SubmittedNotebook
        of_lesson = submission.assignment_id == self._row(api.Assignment, {}, name=lesson)
        dates = select(submission.student_id, submission.timestamp, submission.extension)
        entries = {
            row[0]: Entry(row[1], row[2]) for row in self._db.execute(dates.where(of_lesson))
        }

        def rows(table: Any, *columns: Any) -> Any:
            return self._db.execute(
                select(submission.student_id, api.Notebook.name, api.BaseCell.name, *columns)
                .select_from(table)
                .join(submitted, submitted.id == table.notebook_id)
                .join(submission, submission.id == submitted.assignment_id)
                .join(api.Notebook, api.Notebook.id == submitted.notebook_id)
                .join(api.BaseCell, api.BaseCell.id == table.cell_id)
                .where(of_lesson)
            )

        g = api.Grade
        ticks = {row.grade_id: row for row in self._db.execute(select(TICKS))}
        for student, notebook, cell, row_id, auto, manual, extra, waits in rows(
            g, g.id, g.auto_score, g.manual_score, g.extra_credit, g.needs_manual_grade
        ):
            grade = Grade(auto, manual, extra, waits)
            _, items, adjust, score = ticks.get(row_id, (None, (), 0, None))
            if items and score == manual:
                grade = replace(grade, items=tuple(items), adjust=adjust)
            entries[student].grades[notebook, cell] = grade
        for student, notebook, cell, text in rows(api.Comment, api.Comment.manual_comment):
            if text:
                entries[student].comments[notebook, cell] = text
        penalties = select(submission.student_id, submitted.late_submission_penalty).join(submitted)
        for student, penalty in self._db.execute(penalties.where(of_lesson)):
            entries[student].penalty += penalty or 0
        self._db.commit()
        return entries

    def due_date(self, lesson: str) -> datetime | None:
        return self._db.scalar(select(api.Assignment.duedate).filter_by(name=lesson))

    def set_due_date(self, lesson: str, due: datetime | None) -> None:
        self._row(api.Assignment, {"duedate": due}, name=lesson)
        self._db.commit()

    def extensions(self, lesson: str) -> dict[str, float]:
        """Return each student's extension, in seconds beyond the due date."""
        table = api.SubmittedAssignment.__table__
        own = select(table.c.student_id, table.c.extension).filter_by(
            assignment_id=self._row(api.Assignment, {}, name=lesson)
        )
        return {student: by.total_seconds() for student, by in self._db.execute(own) if by}

    def set_extension(self, lesson: str, student: str, extension: timedelta | None) -> None:
        assignment = self._row(api.Assignment, {}, name=lesson)
        keys = {"assignment_id": assignment, "student_id": student}
        self._row(api.SubmittedAssignment, {"extension": extension}, **keys)
        self._db.commit()

    def save_penalties(self, lesson: str, penalties: Mapping[Key, float]) -> None:
        """Store late penalties, keyed by student and notebook, and clear all others."""
        submitted = api.SubmittedNotebook
        rows = self._db.execute(
            select(submitted.id, submitted.late_submission_penalty)
            .add_columns(api.SubmittedAssignment.student_id, api.Notebook.name)
            .join(api.SubmittedAssignment, api.SubmittedAssignment.id == submitted.assignment_id)
            .join(api.Notebook, api.Notebook.id == submitted.notebook_id)
            .where(api.Notebook.assignment_id == self._row(api.Assignment, {}, name=lesson))
        )
        for row_id, stored, student, notebook in rows.all():
            if (penalty := penalties.get((student, notebook))) != stored:
                self._row(submitted, {"late_submission_penalty": penalty}, id=row_id)
        self._db.commit()

    def _row(self, model: Any, values: Mapping[str, Any], **key: Any) -> str:
        """Find or make the row with this key, set `values` on it, and return its id."""
        table = model.__table__
        row_id = self._db.scalar(select(table.c.id).filter_by(**key))
        if row_id is None:
            return self._db.execute(insert(table), {**key, **values}).inserted_primary_key[0]
        if values:
            self._db.execute(update(table).where(table.c.id == row_id), dict(values))
        return row_id
