"""Finds a course's gradebook, and makes its tables if it is new."""

import shutil
from pathlib import Path

from nbgrader import api
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import URL, create_engine, inspect, make_url, select

from autograder.course.folder import Course
from autograder.gradebook.marking_tables import TABLES


def connect(course: Course, course_id: str) -> api.Gradebook:
    url = _address(course)
    _create_if_new(url)
    return api.Gradebook(url, course_id)


def _address(course: Course) -> URL:
    """Return the gradebook's URL, built from its parts so that any folder's name will do."""
    url = make_url(course.config.CourseDirectory.get("db_url") or "sqlite:///gradebook.db")
    if url.get_backend_name() != "sqlite":
        return url
    path = course.root / str(url.database)
    # Version 0.1.0 kept it wherever the path led when it was read as a URL.
    astray = Path(str(make_url(f"sqlite:///{path}").database))
    is_lost = course.folder("autograded").is_dir() and not path.exists()
    if is_lost and astray.is_file() and astray.read_bytes().startswith(b"SQLite"):
        shutil.copyfile(astray, path)
    return url.set(database=str(path))


def _create_if_new(url: URL) -> None:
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
    TABLES.create_all(engine)
    engine.dispose()
