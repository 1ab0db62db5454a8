"""A course folder: nbgrader's layout, with the settings in its nbgrader_config.py."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from pathlib import Path
from typing import Any

from dateutil import tz
from filelock import FileLock, Timeout
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from autograder.common.errors import UserError
from autograder.common.limits import Limits
from autograder.notebooks.naming import pick_lesson

CONFIG_FILE = "nbgrader_config.py"


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> "Course":
        for candidate in (folder.resolve(), *folder.resolve().parents):
            if (candidate / CONFIG_FILE).is_file():
                return cls(candidate)
        raise UserError(
            f"This is not a course folder: it has no {CONFIG_FILE}. "
            "Change into one, or make one with: pca-course init DIR"
        )

    @cached_property
    def config(self) -> Config:
        try:
            config = PyFileConfigLoader(CONFIG_FILE, path=str(self.root)).load_config()
        except Exception as error:
            raise UserError(f"{CONFIG_FILE} fails with {error!r}. Correct it.") from None
        config.CourseDirectory.root = str(self.root)
        return config

    @cached_property
    def layout(self) -> Any:
        from nbgrader.coursedir import CourseDirectory

        return CourseDirectory(config=self.config)

    @cached_property
    def limits(self) -> Limits:
        names = [field.name for field in fields(Limits)]
        for name, value in self.config.Limits.items():
            if name not in names or not isinstance(value, int | float) or value <= 0:
                raise UserError(
                    f"Correct c.Limits.{name} in {CONFIG_FILE}. The limits are positive numbers, "
                    f"called {', '.join(names)}."
                )
        return Limits(**self.config.Limits)

    def as_utc(self, time: datetime) -> datetime:
        """A time on the course's clock, as nbgrader stores it."""
        return (
            time.replace(tzinfo=time.tzinfo or self.timezone).astimezone(UTC).replace(tzinfo=None)
        )

    def shown(self, stored: datetime) -> str:
        return f"{stored.replace(tzinfo=UTC).astimezone(self.timezone):%Y-%m-%d %H:%M %Z}"

    @cached_property
    def timezone(self) -> tzinfo:
        name = self.config.Exchange.get("timezone", "UTC")
        if zone := tz.gettz(name):
            return zone
        raise UserError(f'{CONFIG_FILE} has the time zone {name!r}. Give one like "Europe/London".')

    def folder(self, step: str) -> Path:
        """The folder for one of nbgrader's steps, such as "source" or "submitted"."""
        return self.root / getattr(self.layout, f"{step}_directory")

    def students_folder(self, step: str, student: str, lesson: str) -> Path:
        return self.folder(step) / student / lesson

    def lesson_names(self) -> list[str]:
        notebooks = self.folder("source").glob("[!.]*/[!.]*.ipynb")
        return sorted({notebook.parent.name for notebook in notebooks})

    def lesson_called(self, name: str) -> str:
        return pick_lesson(name, self.lesson_names())

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Let one command at a time change the course."""
        lock = FileLock(self.root / ".grading.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another pca-course command in this course...", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
