"""Remembers what is slow to read, so that a page opens at once however large the class."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from autograder.common.errors import UserError
from autograder.course.folder import CONFIG_FILE, Course
from autograder.course.lesson import Lesson
from autograder.gradebook.database import database_file
from autograder.gradebook.open_course import OpenCourse
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import Standing, standings

Stamp = list[tuple[int, int] | None]  # each file's time and size, if it exists


@dataclass
class _Known:
    lesson: Lesson
    stamp: Stamp  # of its files, and of the settings
    standings: list[Standing] | None = None  # with the leavers'


class CourseCache:
    """Lessons are kept until their files change, and standings until the gradebook does too."""

    def __init__(self, course: Course) -> None:
        self._root = course.root
        self._gradebook = database_file(course)
        self._gradebook_stamp: Stamp = []
        self._known: dict[str, _Known] = {}  # by the lesson's id

    def open_lesson(self, opened: OpenCourse, lesson_id: str) -> OpenLesson:
        """Open a lesson as `OpenCourse.open_lesson` does, without deriving its notebooks again."""
        name = lesson_name(opened, lesson_id)
        known = self._unedited(name, lesson_id)
        if known and known.lesson.record == opened.record_of(name):
            state = opened.reopen(known.lesson)
            state.submitted.take_in(opened.class_list, ())
        else:
            state = opened.open_lesson(name)
            self._known[lesson_id] = _Known(state.lesson, self._stamp_of(state.lesson))
        return state

    def standings(self, opened: OpenCourse, lesson_id: str) -> list[Standing]:
        self._notice_other_writers()
        known = self._unedited(opened.name_of(lesson_id), lesson_id)
        if known and known.standings is not None:
            return known.standings
        found = standings(self.open_lesson(opened, lesson_id), with_leavers=True)
        self._known[lesson_id].standings = found
        return found

    def keep(self, lesson_id: str, found: list[Standing]) -> None:
        """Take a lesson's standings, with the leavers', from the change that has just made them."""
        self._known[lesson_id].standings = found

    @contextmanager
    def changing(self, lesson_id: str) -> Iterator[None]:
        """Take what is written meanwhile to concern this lesson only."""
        self._notice_other_writers()
        if lesson_id in self._known:
            self._known[lesson_id].standings = None
        yield
        self._gradebook_stamp = _stamp([self._gradebook] if self._gradebook else [])

    def _notice_other_writers(self) -> None:
        """A gradebook on a server has no file to watch, so its standings are never kept."""
        now = _stamp([self._gradebook] if self._gradebook else [])
        if not now or now != self._gradebook_stamp:
            for known in self._known.values():
                known.standings = None
        self._gradebook_stamp = now

    def _unedited(self, name: str, lesson_id: str) -> _Known | None:
        known = self._known.get(lesson_id)
        if known and known.lesson.name == name and known.stamp == self._stamp_of(known.lesson):
            return known
        return None

    def _stamp_of(self, lesson: Lesson) -> Stamp:
        own = [lesson.folder, *lesson.solutions, *lesson.other_files.values()]
        return _stamp([self._root / CONFIG_FILE, *own])


def lesson_name(opened: OpenCourse, lesson_id: str) -> str:
    if lesson_id not in opened.ids.values():
        raise UserError("This course has no such lesson. Choose one in the class's page.")
    return opened.name_of(lesson_id)


def _stamp(paths: list[Path]) -> Stamp:
    found = (path.stat() if path.exists() else None for path in paths)
    return [(each.st_mtime_ns, each.st_size) if each else None for each in found]
