"""A lesson with all that a course has recorded about it, open for one command."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta

from sqlalchemy.exc import DatabaseError

from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.course.releases import remember_versions
from autograder.gradebook.database import CourseGradebook
from autograder.gradebook.marking_tables import MarkingRecords
from autograder.intake.attempt_store import AttemptStore
from autograder.intake.class_list import ClassList
from autograder.intake.ledger import Extension, Ledger


@dataclass(frozen=True)
class OpenCourse:
    course: Course
    gradebook: CourseGradebook
    class_list: ClassList

    def save_class_list(self) -> None:
        self.class_list.save()
        self.gradebook.save_students(self.class_list.students.values())

    def forget_student(self, old: str, new: str) -> None:
        """Take `old` off the list, once all their work is `new`'s."""
        self.class_list.merge(old, new)
        self.save_class_list()
        self.gradebook.delete_student(old)

    def open_lesson(self, name: str) -> "OpenLesson":
        """Read a lesson, and bring the records into line with it and with each other."""
        lesson = Lesson.read(self.course, self.course.lesson_called(name))
        self.gradebook.register(lesson)
        dropped = self.gradebook.records(lesson.name).all("dropped", tuple[str, str])
        lesson = replace(lesson, dropped=frozenset(dropped.values()))
        remember_versions(self.course, lesson.name, list(lesson.current_versions.values()))
        store = AttemptStore(self.course, lesson)
        store.finish_placing()
        state = OpenLesson(self.course, self.gradebook, self.class_list, lesson, store)
        state.sync_extensions()
        return state


@dataclass(frozen=True)
class OpenLesson(OpenCourse):
    lesson: Lesson
    store: AttemptStore

    @property
    def ledger(self) -> Ledger:
        return self.store.ledger

    @property
    def records(self) -> MarkingRecords:
        return self.gradebook.records(self.lesson.name)

    def holder_for(self, student: str) -> str:
        """Return whose submission stands for a student: their own, or else their group's."""
        own = self.ledger.students.get(student)
        if own and (own.attempts or own.given):
            return student
        groups = (
            group for group, history in self.ledger.students.items() if student in history.members
        )
        return next(groups, student)

    def sync_extensions(self) -> None:
        """Keep each extension at its own date. nbgrader stores its distance from the class's."""
        if not (due := self.gradebook.due_date(self.lesson.name)):
            return
        stored = self.gradebook.extensions(self.lesson.name)
        for student in stored.keys() | self.ledger.students.keys():
            history, seconds = self.ledger.history(student), stored.get(student, 0)
            known = history.extension
            if seconds and (not known or known.seconds != seconds):  # nbgrader's own tools set it
                until = due + timedelta(seconds=seconds)
            elif known:
                until = known.until
            else:
                continue
            history.extension = Extension(until, max(0, (until - due).total_seconds()))
            if history.extension.seconds != seconds:
                self.gradebook.set_extension(
                    self.lesson.name, student, timedelta(seconds=history.extension.seconds)
                )
        self.store.save([])


@contextmanager
def open_course(course: Course, wait: bool = True) -> Iterator[OpenCourse]:
    try:
        with course.locked(wait), CourseGradebook(course) as gradebook:
            yield OpenCourse(course, gradebook, ClassList(course, gradebook.students()))
    except DatabaseError as error:
        raise UserError(
            f"The gradebook cannot be used: {error.orig}. Put that right, and try again."
        ) from None


@contextmanager
def open_lesson(course: Course, name: str) -> Iterator[OpenLesson]:
    with open_course(course) as opened:
        yield opened.open_lesson(name)
