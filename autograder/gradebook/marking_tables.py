"""The tables that marking adds to nbgrader's gradebook, which nbgrader itself ignores.

They share its database so that a mark, its ticks and its line in the log are one transaction.
"""

from typing import Any, TypeVar

from sqlalchemy import JSON, Column, Float, Integer, MetaData, String, Table, delete, insert, select

from autograder.common.records import as_json, from_json
from autograder.gradebook.entries import HandMark

T = TypeVar("T")

TABLES = MetaData()

# `score` is the mark that the ticks gave. If another tool changes the mark, they no longer count.
TICKS = Table(
    "pca_course_ticks",
    TABLES,
    Column("grade_id", String(32), primary_key=True),
    Column("items", JSON),
    Column("adjust", Float),
    Column("score", Float),
)
RECORDS = Table(
    "pca_course_record",
    TABLES,
    Column("lesson", String(128), primary_key=True),
    Column("kind", String(32), primary_key=True),
    Column("key", String(512), primary_key=True),
    Column("value", JSON),
)
LOG = Table(
    "pca_course_log",
    TABLES,
    Column("number", Integer, primary_key=True),
    Column("lesson", String(128), index=True),
    Column("step", String(64), index=True),
    Column("line", JSON),
)


def save_ticks(db: Any, grade_id: str, mark: HandMark) -> None:
    db.execute(delete(TICKS).filter_by(grade_id=grade_id))
    if mark.items:
        ticks = {"items": list(mark.items), "adjust": mark.adjust, "score": mark.score}
        db.execute(insert(TICKS), {"grade_id": grade_id} | ticks)


class MarkingRecords:
    """One lesson's records and log, within the caller's transaction."""

    def __init__(self, db: Any, lesson: str) -> None:
        self._db, self._lesson = db, lesson

    def all(self, kind: str, shape: type[T]) -> dict[str, T]:
        rows = select(RECORDS.c.key, RECORDS.c.value).filter_by(lesson=self._lesson, kind=kind)
        return {key: from_json(shape, value) for key, value in self._db.execute(rows)}

    def put(self, kind: str, key: str, value: Any) -> None:
        """Store a record, or delete it if `value` is None."""
        place = {"lesson": self._lesson, "kind": kind, "key": key}
        self._db.execute(delete(RECORDS).filter_by(**place))
        if value is not None:
            self._db.execute(insert(RECORDS), place | {"value": as_json(value)})

    def add_to_log(self, line: Any, step: str = "") -> None:
        self._db.execute(insert(LOG), {"lesson": self._lesson, "step": step, "line": as_json(line)})

    def has_step(self, step: str) -> bool:
        return bool(self._db.scalar(select(LOG.c.number).filter_by(step=step).limit(1)))

    def log(self, shape: type[T]) -> list[T]:
        rows = select(LOG.c.line).filter_by(lesson=self._lesson).order_by(LOG.c.number)
        return [from_json(shape, line) for line in self._db.scalars(rows)]
