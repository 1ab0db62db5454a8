"""A course folder: nbgrader's layout, with the settings in its nbgrader_config.py."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta, tzinfo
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
_LISTS_OF_LESSONS = ("lessons", "going_further")
_MOST_GRACE = 30 * 24 * 60  # minutes
_SETTINGS = (
    *_LISTS_OF_LESSONS,
    "removed",
    "sections",
    "exercises",
    "skip",
    "files",
    "weights",
    "drop_lowest",
    "grace_minutes",
)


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

    @classmethod
    def of_config(cls, config: Config) -> "Course":
        """Return the course whose settings nbgrader has loaded."""
        course = cls(Path(config.CourseDirectory.get("root", ".")).resolve())
        vars(course)["config"] = config
        return course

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

    @cached_property
    def grace(self) -> timedelta:
        """How long after a due date or an extension work is still on time."""
        minutes = self.config.Course.get("grace_minutes", 0)
        if not isinstance(minutes, int | float) or not 0 <= minutes <= _MOST_GRACE:
            raise UserError(
                f"c.Course.grace_minutes in {CONFIG_FILE} is a number of minutes, such as 15, and "
                "at most 30 days' worth."
            )
        return timedelta(minutes=minutes)

    def folder(self, step: str) -> Path:
        """The folder for one of nbgrader's steps, such as "source" or "submitted"."""
        return self.root / getattr(self.layout, f"{step}_directory")

    def students_folder(self, step: str, student: str, lesson: str) -> Path:
        return self.folder(step) / student / lesson

    def report_file(self, lesson: str) -> Path:
        return self.root / "reports" / f"{lesson}.html"

    def lesson_names(self) -> list[str]:
        notebooks = self.folder("source").glob("[!.]*/[!.]*.ipynb")
        return sorted({notebook.parent.name for notebook in notebooks})

    def lessons_set(self) -> list[str]:
        """Return the lessons that `c.Course.lessons` picks, or else all of them."""
        names = self.lesson_names()
        wanted = self.config.Course.get("lessons")
        if wanted is None:
            return names
        return [name for name in names if any(self._means(key, name) for key in _several(wanted))]

    def counts_going_further(self, lesson: str) -> bool:
        """Whether `c.Course.going_further` gives this lesson's optional part its points."""
        wanted = self.config.Course.get("going_further", [])
        return any(self._means(key, lesson) for key in _several(wanted))

    @property
    def removed_lessons(self) -> list[str]:
        """The lessons that have left the term, as `c.Course.removed` names them."""
        return _several(self.config.Course.get("removed", []))

    def setting(self, name: str, lesson: str) -> list[str] | None:
        """Return what `c.Course.NAME` lists for a lesson, or None if it says nothing of it."""
        by_lesson = self.config.Course.get(name, {})
        if not isinstance(by_lesson, dict):
            raise UserError(
                f'c.Course.{name} in {CONFIG_FILE} goes by lesson, as in {{"03": ...}}.'
            )
        return next((_several(v) for key, v in by_lesson.items() if self._means(key, lesson)), None)

    def check_settings(self) -> None:
        """Refuse a setting, or a lesson's name in one, that would be silently ignored."""
        for name, value in self.config.Course.items():
            if name not in _SETTINGS:
                raise UserError(
                    f"There is no c.Course.{name}. The settings are {', '.join(_SETTINGS)}."
                )
            for key in (
                _several(value) if name in _LISTS_OF_LESSONS or isinstance(value, dict) else ()
            ):
                try:
                    self.lesson_called(key)
                except UserError as error:
                    raise UserError(f"Correct c.Course.{name} in {CONFIG_FILE}. {error}") from None

    def _means(self, key: object, lesson: str) -> bool:
        with suppress(UserError):
            return self.lesson_called(str(key)) == lesson
        return False

    def lesson_called(self, name: str) -> str:
        return pick_lesson(name, self.lesson_names())

    @contextmanager
    def locked(self, wait: bool = True) -> Iterator[None]:
        """Let one command at a time change the course."""
        lock = FileLock(self.root / ".grading.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            if not wait:
                raise UserError("Another pca-course command is at work in this course.") from None
            print("Waiting for another pca-course command in this course...", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def _several(value: Any) -> list[str]:
    """Return a setting as a list of texts, whether it is one value or many."""
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return [str(item) for item in value] if is_list else [str(value)]
