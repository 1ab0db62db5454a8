"""Reads and writes nbgrader's gradebook, one transaction for each change.

nbgrader's own methods commit row by row, and each object that they load adds up the whole class's
marks. So this works on its tables directly, by column and by key.
"""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from typing import Any, Self

from nbgrader import api
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import create_engine, delete, insert, inspect, or_, select, update

from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.intake.identity import Student
from autograder.notebooks.cells import Role
from autograder.notebooks.lesson_notebook import Notebook

Key = tuple[str, str]  # the names of a notebook and of a cell in it


@dataclass(frozen=True)
class Grade:
    auto: float | None
    manual: float | None
    extra: float | None
    needs_marking: bool

    @property
    def score(self) -> float:
        return (self.manual if self.manual is not None else self.auto or 0) + (self.extra or 0)


@dataclass
class Entry:
    """What the gradebook holds on one student's submission."""

    timestamp: datetime | None
    extension: timedelta | None
    grades: dict[Key, Grade] = field(default_factory=dict)
    comments: dict[Key, str] = field(default_factory=dict)


def _create_if_new(url: str) -> None:
    """Make a new gradebook's tables, without the slow `alembic` command that nbgrader runs."""
    engine = create_engine(url)
    if not inspect(engine).has_table("alembic_version"):
        from alembic.runtime.migration import MigrationContext
        from alembic.script import ScriptDirectory

        with engine.begin() as connection:
            # A gradebook with marks and no version is an old one, for `nbgrader db upgrade`.
            is_new = not inspect(connection).has_table("student")
            if is_new or not connection.scalar(select(api.Student.id).limit(1)):
                api.Base.metadata.create_all(connection)
                MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
    engine.dispose()


class CourseGradebook:
    """A course's gradebook.db, open for reading and writing."""

    def __init__(self, course: Course) -> None:
        layout = course.layout
        self._course_id = layout.course_id or "default_course"
        _create_if_new(layout.db_url)
        self.gradebook = api.Gradebook(layout.db_url, self._course_id)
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
            self._register_cells(notebook, row)
        self._db.commit()

    def _register_cells(self, notebook: Notebook, notebook_id: str) -> None:
        wanted: dict[tuple[type, str], dict[str, Any]] = {}
        for cell in notebook.master:
            if "checksum" in cell.nbgrader:
                wanted[api.SourceCell, cell.name] = {
                    "cell_type": cell.kind,
                    "locked": cell.role is not Role.ANSWER,
                    "source": cell.source,
                    "checksum": cell.nbgrader["checksum"],
                }
            if cell.points is not None:
                table = api.TaskCell if cell.nbgrader.get("task") else api.GradeCell
                wanted[table, cell.name] = {"cell_type": cell.kind, "max_score": cell.points}
            if cell.role is Role.ANSWER:
                wanted[api.SolutionCell, cell.name] = {}
        stored = {
            (table, row.name): row
            for table in (api.SourceCell, api.GradeCell, api.TaskCell, api.SolutionCell)
            for row in self._db.scalars(select(table).filter_by(notebook_id=notebook_id))
        }
        for key in stored.keys() - wanted.keys():
            self._remove_cell(stored[key])
        for (table, name), values in wanted.items():
            row = stored.get((table, name)) or table(name=name, notebook_id=notebook_id)
            if row.id and "max_score" in values and row.max_score != values["max_score"]:
                marked = (api.Grade.cell_id == row.id) & api.Grade.manual_score.is_not(None)
                self._db.execute(
                    update(api.Grade.__table__).where(marked), {"needs_manual_grade": True}
                )
            for column, value in values.items():
                setattr(row, column, value)
            self._db.add(row)

    def _remove_cell(self, row: Any) -> None:
        by_hand = or_(api.Grade.manual_score.is_not(None), api.Grade.extra_credit.is_not(None))
        for table, manual in (
            (api.Grade, by_hand),
            (api.Comment, api.Comment.manual_comment != ""),
        ):
            if self._db.scalar(select(table.id).where(table.cell_id == row.id, manual).limit(1)):
                raise UserError(
                    f"The cell {row.name} is gone from the solution, but it has manual marks or "
                    "comments. Put it back; to drop the exercise, set its points to 0."
                )
            self._db.execute(delete(table).where(table.cell_id == row.id))
        self._db.delete(row)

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
        scores: Mapping[Key, float | None],
        changed: Collection[Key],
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
            submitted = self._row(
                api.SubmittedNotebook, {}, notebook_id=notebook_id, assignment_id=submission
            )
            own = {cell: score for (notebook, cell), score in scores.items() if notebook == name}
            if self._save_cells(notebook_id, submitted, own, {c for n, c in changed if n == name}):
                self._row(api.SubmittedNotebook, {"flagged": True}, id=submitted)
        self._db.commit()

    def _save_cells(
        self, notebook_id: str, submitted: str, scores: dict[str, float | None], changed: set[str]
    ) -> bool:
        cell, grade, comment = api.BaseCell.__table__, api.Grade.__table__, api.Comment.__table__
        rows = self._db.execute(
            select(
                cell, grade.c.id.label("grade"), grade.c.manual_score, grade.c.needs_manual_grade
            )
            .add_columns(comment.c.id.label("comment"))
            .outerjoin(grade, (grade.c.cell_id == cell.c.id) & (grade.c.notebook_id == submitted))
            .outerjoin(
                comment, (comment.c.cell_id == cell.c.id) & (comment.c.notebook_id == submitted)
            )
            .where(cell.c.notebook_id == notebook_id)
        )
        new_grades, old_grades, new_comments, outdated = [], [], [], False
        for row in rows:
            keys = {"cell_id": row.id, "notebook_id": submitted}
            if row.type != "GradeCell" and row.comment is None:
                new_comments.append(keys)
            if row.type != "SolutionCell" and row.name in scores:
                needs_marking = scores[row.name] is None
                if row.manual_score is not None:
                    needs_marking = row.needs_manual_grade or row.name in changed
                    outdated |= row.name in changed
                values = {"auto_score": scores[row.name], "needs_manual_grade": needs_marking}
                if row.grade is None:
                    new_grades.append(keys | values)
                else:
                    old_grades.append({"id": row.grade} | values)
        for statement, batch in (
            (insert(grade), new_grades),
            (update(api.Grade), old_grades),
            (insert(comment), new_comments),
        ):
            if batch:
                self._db.execute(statement, batch)
        return outdated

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
        for student, notebook, cell, *values in rows(
            g, g.auto_score, g.manual_score, g.extra_credit, g.needs_manual_grade
        ):
            entries[student].grades[notebook, cell] = Grade(*values)
        for student, notebook, cell, text in rows(api.Comment, api.Comment.manual_comment):
            if text:
                entries[student].comments[notebook, cell] = text
        self._db.commit()
        return entries

    def due_date(self, lesson: str) -> datetime | None:
        return self._db.scalar(select(api.Assignment.duedate).filter_by(name=lesson))

    def set_due_date(self, lesson: str, due: datetime) -> None:
        self._row(api.Assignment, {"duedate": due}, name=lesson)
        self._db.commit()

    def set_extension(self, lesson: str, student: str, extension: timedelta) -> None:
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
