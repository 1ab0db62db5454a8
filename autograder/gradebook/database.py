"""The course's database: nbgrader's tables, and two of ours that nbgrader ignores."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from nbgrader import api
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import (
    JSON,
    URL,
    Column,
    Connection,
    Engine,
    Integer,
    MetaData,
    NullPool,
    String,
    Table,
    bindparam,
    create_engine,
    delete,
    event,
    func,
    insert,
    inspect,
    make_url,
    select,
)
from sqlalchemy.exc import DatabaseError

from autograder.common.errors import UserError
from autograder.common.records import as_json, from_json
from autograder.course.folder import Course

T = TypeVar("T")

FORMAT = 3

_TABLES = MetaData()
_RECORDS = Table(
    "pca_course_record",
    _TABLES,
    Column("lesson", String(128), primary_key=True),  # its id, or "" for the whole course
    Column("kind", String(32), primary_key=True),
    Column("key", String(512), primary_key=True),
    Column("value", JSON),
)
_LOG = Table(
    "pca_course_log",
    _TABLES,
    Column("number", Integer, primary_key=True),
    Column("lesson", String(128), index=True),
    Column("step", String(64), index=True),
    Column("line", JSON),
)

# Built once, as building a statement takes longer than running it.
_AT_PLACE: dict[str, Any] = {name: bindparam(name) for name in ("lesson", "kind", "key")}
_GET = select(_RECORDS.c.value).filter_by(**_AT_PLACE)
_DELETE = delete(_RECORDS).filter_by(**_AT_PLACE)


class Records:
    """One lesson's records and log, or those of the whole course, within a transaction."""

    def __init__(self, db: Connection, lesson: str = "") -> None:
        self._db = db
        self._lesson = lesson

    def get(self, kind: str, shape: type[T], key: str = "") -> T | None:
        value = self._db.scalar(_GET, {"lesson": self._lesson, "kind": kind, "key": key})
        return None if value is None else from_json(shape, value)

    def all(self, kind: str, shape: type[T]) -> dict[str, T]:
        rows = select(_RECORDS.c.key, _RECORDS.c.value).filter_by(lesson=self._lesson, kind=kind)
        return {key: from_json(shape, value) for key, value in self._db.execute(rows)}

    def has(self, kind: str) -> bool:
        rows = select(_RECORDS.c.key).filter_by(lesson=self._lesson, kind=kind)
        return self._db.scalar(rows.limit(1)) is not None

    def put(self, kind: str, key: str, value: Any) -> None:
        """Store a record, or delete it if `value` is None."""
        place = {"lesson": self._lesson, "kind": kind, "key": key}
        self._db.execute(_DELETE, place)
        if value is not None:
            self._db.execute(insert(_RECORDS), place | {"value": as_json(value)})

    def add_to_log(self, line: Any, step: str = "") -> None:
        row = {"lesson": self._lesson, "step": step, "line": as_json(line)}
        self._db.execute(insert(_LOG), row)

    def has_step(self, step: str) -> bool:
        return bool(self._db.scalar(select(_LOG.c.number).filter_by(step=step).limit(1)))

    def last_logged(self) -> int:
        """Return the number of the log's latest line, or 0 if it is empty."""
        latest = select(func.max(_LOG.c.number)).filter_by(lesson=self._lesson)
        return self._db.scalar(latest) or 0

    def log(self, shape: type[T]) -> list[T]:
        rows = select(_LOG.c.line).filter_by(lesson=self._lesson).order_by(_LOG.c.number)
        return [from_json(shape, line) for line in self._db.scalars(rows)]

    def log_about(self, students: Collection[str], shape: type[T]) -> dict[int, T]:
        """Return the lines about these students, by their numbers, the earliest first."""
        is_theirs = _LOG.c.line["student"].as_string().in_(students)
        rows = select(_LOG.c.number, _LOG.c.line).filter_by(lesson=self._lesson).where(is_theirs)
        found = self._db.execute(rows.order_by(_LOG.c.number))
        return {number: from_json(shape, line) for number, line in found}


def address(course: Course) -> URL:
    """Return the gradebook's URL, built from its parts so that any folder's name will do."""
    url = make_url(course.config.CourseDirectory.get("db_url") or "sqlite:///gradebook.db")
    is_file = url.get_backend_name() == "sqlite"
    return url.set(database=str(course.root / str(url.database))) if is_file else url


def database_file(course: Course) -> Path | None:
    """Return the gradebook's path, or None if a server keeps it."""
    url = address(course)
    return Path(str(url.database)) if url.get_backend_name() == "sqlite" else None


@lru_cache(maxsize=4)
def _engine(url: URL | str) -> Engine:
    """An engine holds no connection, and is kept for the statements that it has compiled."""
    engine = create_engine(url, poolclass=NullPool)
    if engine.name == "sqlite":
        # Python's driver would begin only at the first change of a row, and not at one of a table.
        event.listen(engine, "connect", lambda raw, _: setattr(raw, "isolation_level", None))
        event.listen(engine, "begin", lambda db: db.exec_driver_sql("BEGIN"))
    return engine


@contextmanager
def connected(url: URL | str) -> Iterator[Connection]:
    """Open a database. Nothing that is done to it lasts, unless the connection is committed."""
    try:
        with _engine(url).connect() as db:
            yield db
    except DatabaseError as error:
        raise UserError(
            f"The gradebook cannot be used: {error.orig}. Put that right, and try again."
        ) from None


def stored_format(db: Connection) -> int | None:
    """Return the gradebook's format, or None if it does not state one."""
    stated = Records(db).get("format", int) if inspect(db).has_table(_RECORDS.name) else None
    if stated and stated > FORMAT:
        raise UserError(
            f"This course has format {stated}, and this version of pca-course reads up to format "
            f"{FORMAT}. Upgrade pca-course."
        )
    return stated


def create_tables(db: Connection) -> None:
    """Make any table that is missing, without the slow `alembic` command that nbgrader runs."""
    if not inspect(db).has_table(api.Student.__tablename__):
        from alembic.runtime.migration import MigrationContext
        from alembic.script import ScriptDirectory

        api.Base.metadata.create_all(db)
        MigrationContext.configure(db).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
    _TABLES.create_all(db)
    Records(db).put("format", "", FORMAT)
