"""Answers the requests of the class's page and of a student's, and keeps each lesson's marking."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from autograder.common.errors import UserError
from autograder.common.records import Json
from autograder.course.folder import Course
from autograder.gradebook.open_course import OpenCourse
from autograder.gradebook.open_lesson import OpenLesson
from autograder.manual_marking import history
from autograder.manual_marking.changes import PageStep
from autograder.manual_marking.class_table import class_table
from autograder.manual_marking.course_cache import CourseCache
from autograder.manual_marking.page import page_html, record_page
from autograder.manual_marking.session import MarkingSession
from autograder.manual_marking.student_changes import SETTINGS
from autograder.manual_marking.student_evidence import EvidenceFinder
from autograder.manual_marking.student_lesson import StudentLesson
from autograder.manual_marking.student_page import record_values, saved_files
from autograder.opening import open_course
from autograder.reports.feedback import Feedback
from autograder.reports.render import render

GradeOne = Callable[[OpenLesson, str], object]  # grades one student's work, within the transaction


@dataclass(frozen=True)
class StudentChange:
    """A form of a student's page or, with `undo`, the number of a line of their history."""

    setting: str = ""
    target: str = ""
    version: str = ""  # of the setting, as the instructor saw it
    fields: dict[str, str] = field(default_factory=dict)
    undo: str = ""


class CourseSession:
    """Each request holds the course's lock only while it lasts. Lessons go by their ids."""

    def __init__(self, course: Course, marker: str, grade: GradeOne) -> None:
        self.root = course.root
        self.changed: set[str] = set()  # the lessons whose reports are behind
        self._marker = marker
        self._grade = grade
        self._cache = CourseCache(course)
        self._evidence = EvidenceFinder()
        self._marking: dict[str, MarkingSession] = {}

    def read_class(self, opened: OpenCourse) -> None:
        """Read every lesson now, so that the class's page opens at once."""
        class_table(opened, self._cache)

    def begin_marking(self, state: OpenLesson) -> None:
        self._marking[state.lesson.record.id] = MarkingSession(state, self._marker)

    def marking(self, lesson: str) -> MarkingSession:
        if lesson not in self._marking:
            with open_course(Course(self.root), wait=False) as opened:
                self.begin_marking(self._cache.open_lesson(opened, lesson))
        return self._marking[lesson]

    def marking_page(self, lesson: str) -> str:
        return page_html(self.marking(lesson).lesson)

    def sync(self, lesson: str, steps: list[PageStep], stamp: str) -> Json:
        if not steps:
            return self.marking(lesson).sync(steps, stamp)
        with self._cache.changing(lesson):
            self.changed.add(lesson)
            return self.marking(lesson).sync(steps, stamp)

    def class_page(self, token: str) -> str:
        with open_course(Course(self.root), wait=False) as opened:
            table = class_table(opened, self._cache)
            return record_page("class", token=token, course=self.root.name, **vars(table))

    @contextmanager
    def _student(
        self, lesson: str, student: str, is_writing: bool = False
    ) -> Iterator[StudentLesson]:
        with open_course(Course(self.root), is_writing, wait=False) as opened:
            yield StudentLesson(self._cache.open_lesson(opened, lesson), student, self._marker)

    def student_page(self, lesson: str, student: str, attempt: str, token: str) -> str:
        with self._student(lesson, student) as own:
            values = record_values(own, self._evidence.about(own))
            files = saved_files(own, attempt)
            return record_page("student", token=token, files=files, **values)

    def student_parts(self, lesson: str, student: str, token: str) -> Json:
        """Return the parts of a student's page that can change, and look for evidence meanwhile."""
        with self._student(lesson, student) as own:
            self._evidence.start(own)
            return {"html": self._parts(own, token)}

    def _parts(self, own: StudentLesson, token: str, with_files: bool = False) -> str:
        values = record_values(own, self._evidence.about(own))
        if with_files:
            values["files"] = saved_files(own, "")
        return render("marking/student_parts.html", token=token, **values)

    def is_searching(self, lesson: str) -> bool:
        return self._evidence.is_searching(lesson)

    def change(self, lesson: str, student: str, change: StudentChange, token: str) -> Json:
        """Save one change, and rewrite the feedback. Return the page's parts, and any refusal."""
        with self._cache.changing(lesson), self._student(lesson, student, is_writing=True) as own:
            opened = own.state.opened
            chosen = own.submission.chosen
            reply: Json = {}
            try:
                self._apply(own, change)
            except UserError as error:
                opened.db.rollback()
                reply["refused"] = str(error)
            else:
                self.changed.add(lesson)
                with _after_saving(reply):
                    opened.commit()
            now = StudentLesson(opened.reopen(own.state.lesson), student, self._marker)
            self._cache.keep(lesson, now.everyone)
            if "refused" not in reply:
                with _after_saving(reply):
                    _write_feedback(now)
            has_other_files = now.submission.chosen != chosen
            return reply | {"html": self._parts(now, token, has_other_files)}

    def _apply(self, own: StudentLesson, change: StudentChange) -> None:
        if change.undo:
            setting = history.undo_change(own, change.undo)
        elif change.setting in SETTINGS:
            setting = history.make_change(
                own, change.setting, change.target, change.version, change.fields
            )
        else:
            raise UserError("That is not a change that this page makes. Reload it.")
        if setting.needs_grading:
            self._grade(own.state, own.holder)


@contextmanager
def _after_saving(reply: Json) -> Iterator[None]:
    """Files are written after the record, so one that fails does not mean that nothing is saved."""
    try:
        yield
    except OSError as error:
        reply["warning"] = f"The change is saved, but a file could not be written: {error}"


def _write_feedback(own: StudentLesson) -> None:
    state = own.state
    submission = state.ledger.of(own.student.id)
    if not (submission.attempts or submission.given):  # a total may have been taken back
        folder = state.course.students_folder("feedback", own.student.id, state.lesson.name)
        for page in folder.glob("*.html"):
            page.unlink()
    for standing in own.everyone:
        if standing.student.id in (own.holder, own.student.id) and not standing.has_left:
            Feedback(standing, own.book.rubrics).write()
