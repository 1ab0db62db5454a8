"""Makes the gradebook's cells, tests and points those of a notebook as it now stands."""

from typing import Any

from nbgrader import api
from sqlalchemy import delete, or_, select, update

from autograder.common.errors import UserError
from autograder.notebooks.cells import Cell, Role


def register_cells(db: Any, cells: list[Cell], notebook_id: str) -> None:
    wanted: dict[tuple[type, str], dict[str, Any]] = {}
    for cell in cells:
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
        for row in db.scalars(select(table).filter_by(notebook_id=notebook_id))
    }
    for key in stored.keys() - wanted.keys():
        _remove_cell(db, stored[key])
    for (table, name), values in wanted.items():
        row = stored.get((table, name)) or table(name=name, notebook_id=notebook_id)
        if row.id and "max_score" in values and row.max_score != values["max_score"]:
            marked = (api.Grade.cell_id == row.id) & api.Grade.manual_score.is_not(None)
            db.execute(update(api.Grade.__table__).where(marked), {"needs_manual_grade": True})
        for column, value in values.items():
            setattr(row, column, value)
        db.add(row)


def _remove_cell(db: Any, row: Any) -> None:
    by_hand = or_(api.Grade.manual_score.is_not(None), api.Grade.extra_credit.is_not(None))
    for table, manual in (
        (api.Grade, by_hand),
        (api.Comment, api.Comment.manual_comment != ""),
    ):
        if db.scalar(select(table.id).where(table.cell_id == row.id, manual).limit(1)):
            raise UserError(
                f"The cell {row.name} is gone from the solution, but it has manual marks or "
                "comments. Put it back; to take it out of the total, see: pca-course drop --help"
            )
        db.execute(delete(table).where(table.cell_id == row.id))
    db.delete(row)
