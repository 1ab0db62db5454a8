"""Writes the grades and comments of one student's notebook, within the caller's transaction."""

from collections.abc import Mapping
from typing import Any

from nbgrader import api
from sqlalchemy import delete, insert, select, update

from autograder.gradebook.entries import HandMark
from autograder.gradebook.marking_tables import save_ticks


def save_cells(
    db: Any, notebook_id: str, submitted: str, scores: Mapping[str, float | None], changed: set[str]
) -> bool:
    """Write automatic scores, and return whether a manual mark now needs confirming."""
    cell, grade, comment = api.BaseCell.__table__, api.Grade.__table__, api.Comment.__table__
    rows = db.execute(
        select(
            cell,
            grade.c.id.label("grade"),
            grade.c.manual_score,
            grade.c.extra_credit,
            grade.c.needs_manual_grade,
        )
        .add_columns(comment.c.id.label("comment"))
        .outerjoin(grade, (grade.c.cell_id == cell.c.id) & (grade.c.notebook_id == submitted))
        .outerjoin(comment, (comment.c.cell_id == cell.c.id) & (comment.c.notebook_id == submitted))
        .where(cell.c.notebook_id == notebook_id)
    )
    new_grades, old_grades, new_comments, outdated = [], [], [], False
    for row in rows:
        keys = {"cell_id": row.id, "notebook_id": submitted}
        if row.type != "GradeCell" and row.comment is None:
            new_comments.append(keys)
        if row.type != "SolutionCell" and row.name in scores:
            needs_marking = scores[row.name] is None
            if row.manual_score is not None or (row.extra_credit and not needs_marking):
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
            db.execute(statement, batch)
    return outdated


def write_by_hand(db: Any, submitted: str, notebook_id: str, cell: str, mark: HandMark) -> None:
    """Make a cell's manual mark, ticks and comment those of `mark`."""
    cells = select(api.BaseCell.id).filter_by(notebook_id=notebook_id, name=cell)
    grade, comment = api.Grade.__table__, api.Comment.__table__

    def own(table: Any) -> Any:
        return (table.c.notebook_id == submitted) & table.c.cell_id.in_(cells)

    db.execute(update(comment).where(own(comment)), {"manual_comment": mark.comment or None})
    for row_id, auto in db.execute(select(grade.c.id, grade.c.auto_score).where(own(grade))).all():
        waits = mark.needs_confirming or (mark.score is None and not mark.extra and auto is None)
        values = {"manual_score": mark.score, "extra_credit": mark.extra}
        db.execute(update(grade).filter_by(id=row_id), values | {"needs_manual_grade": waits})
        save_ticks(db, row_id, mark)


def delete_submitted(db: Any, **key: str) -> None:
    """Delete a student's rows for a notebook. Their manual marks must be kept elsewhere."""
    table = api.SubmittedNotebook.__table__
    for row_id in db.scalars(select(table.c.id).filter_by(**key)).all():
        for child in (api.Grade.__table__, api.Comment.__table__):
            db.execute(delete(child).where(child.c.notebook_id == row_id))
        db.execute(delete(table).where(table.c.id == row_id))
