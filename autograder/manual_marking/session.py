"""Answers the marking page's requests. Each one holds the course's lock only while it lasts."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from autograder.common.errors import UserError
from autograder.common.files import digest
from autograder.common.records import Json, as_json
from autograder.course.folder import Course
from autograder.gradebook.mark_log import LogLine
from autograder.gradebook.open_course import OpenCourse
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import Standing, standings
from autograder.manual_marking.answers import AnswerSheet
from autograder.manual_marking.changes import HoldChange, MarkChange, PageStep, RubricChange
from autograder.manual_marking.mark_book import MarkBook
from autograder.manual_marking.page import marks_data, questions_data
from autograder.manual_marking.questions import Question, questions_of
from autograder.manual_marking.related_work import related_work
from autograder.opening import open_course
from autograder.reports.feedback import Feedback

_MOST_LOG_LINES = 500

Change = RubricChange | MarkChange | HoldChange


class MarkingSession:
    """A lesson that is open for marking. It reads the class again whenever that has changed."""

    def __init__(self, state: OpenLesson, marker: str) -> None:
        self._root: Path = state.course.root
        self._marker = marker
        self._read(state)

    def _read(self, state: OpenLesson) -> None:
        self.lesson = state.lesson
        self._questions = questions_of(state.lesson)
        self._held: dict[str, Standing] = {}
        book = MarkBook(state, self._questions, self._marker)
        sheet = AnswerSheet(book)
        names = {}
        waiting = []
        everyone = standings(state)
        for standing in everyone:
            sheet.add(standing)
        # A whole class may lack times, which would bury the other holds.
        for standing in sorted(everyone, key=lambda each: each.lacks_only_a_time):
            handle = book.handle(standing.student.id)
            names[handle] = standing.student.label
            if not standing.is_graded:
                waiting.append({"student": handle, "reasons": [standing.result.cause]})
            elif holds := [hold for hold in standing.all_holds if hold.withholds]:
                self._held[handle] = standing
                reasons = standing.in_words(holds)
                version = _hold_version(standing)
                waiting.append({"student": handle, "reasons": reasons, "version": version})
        answers = sheet.in_order()
        self._versions = {(q, a.student): a.version for q, own in answers.items() for a in own}
        self._stamp = self._stamp_now(state.opened)
        self.class_data = {
            "id": book.id,
            "stamp": self._stamp,
            "questions": questions_data(self._questions.values(), answers),
            "names": names,
            "ids": book.students,
            "held": waiting,
        }

    def _stamp_now(self, opened: OpenCourse) -> str:
        """Changes when another command has changed the record, or the solution is edited."""
        times = [path.stat().st_mtime_ns for path in self.lesson.solutions if path.exists()]
        return digest(ascii((times, opened.revision)).encode())[:16]

    @contextmanager
    def _book(self, is_writing: bool = False) -> Iterator[MarkBook]:
        with open_course(Course(self._root), is_writing, wait=False) as opened:
            if self._stamp_now(opened) == self._stamp:
                state = opened.reopen(self.lesson)
            else:
                state = opened.open_lesson(opened.name_of(self.lesson.record.id))
                self._read(state)
            yield MarkBook(state, self._questions, self._marker)

    def sync(self, steps: list[PageStep], stamp: str) -> Json:
        """Save these steps. Return what was refused, the marks, and the class if it has changed."""
        refused: list[Json] = []
        with self._book(is_writing=bool(steps)) as book:
            for step in steps:
                changes: list[Change] = [*step.rubrics, *step.marks, *step.holds]
                for change in [] if book.records.has_step(step.id) else changes:
                    try:
                        self._apply(book, change, step.id)
                    except UserError as error:
                        refused.append({"change": as_json(change), "why": str(error)})
            if steps:
                book.state.opened.commit(is_marking=True)
                _write_feedback(book)
            accepted = [handle for handle in self._held if not self._now(book, handle).holds]
            reply = marks_data(book) | {"refused": refused, "accepted": accepted}
        return reply if stamp == self._stamp else reply | {"class": self.class_data}

    def _now(self, book: MarkBook, handle: str) -> Standing:
        """Return a held standing, with the decisions that have been made since it was read."""
        standing = self._held[handle]
        return replace(standing, submission=book.state.ledger.of(standing.student.id))

    def _apply(self, book: MarkBook, change: Change, step: str) -> None:
        if isinstance(change, HoldChange):
            self._change_hold(book, change, step)
        elif not (question := self._questions.get(change.question)):
            raise UserError("That question no longer counts.")
        elif isinstance(change, MarkChange):
            self._change_mark(book, question, change, step)
        elif book.rubrics[question.id] != change.before:
            raise UserError("The rubric was changed elsewhere in the meantime.")
        else:
            book.change_rubric(question, change.after, step)

    def _change_mark(
        self, book: MarkBook, question: Question, change: MarkChange, step: str
    ) -> None:
        if self._versions.get((question.id, change.student)) != change.version:
            raise UserError("The answer, or what it is worth, changed in the meantime.")
        student = book.students[change.student]
        if book.mark(student, question) not in (change.before, change.after):
            raise UserError("The mark was changed elsewhere in the meantime.")
        book.enter(student, question, book.as_stored(change.after, question), step)
        book.weigh_returned(student, question, change.after)

    def _change_hold(self, book: MarkBook, change: HoldChange, step: str) -> None:
        held = self._held.get(change.student)
        if not held or _hold_version(held) != change.version:
            raise UserError("The submission changed in the meantime.")
        standing = self._now(book, change.student)
        if change.is_accepted:
            standing.accept_holds()
        else:
            standing.submission.accepted = []
        # Logged here, with its step, so that a step which is sent twice is saved once.
        states = ("held", "accepted") if change.is_accepted else ("accepted", "held")
        book.log(standing.student.id, "", *states, step)

    def work(self, handle: str) -> list[Json]:
        with self._book() as book:
            student = book.students.get(handle)
            return as_json(related_work(book.state, student)) if student else []

    def log(self) -> list[Json]:
        """Return the latest changes, newest first."""
        with self._book() as book:
            lines = []
            for line in reversed(book.records.log(LogLine)[-_MOST_LOG_LINES:]):
                time = book.state.course.shown(line.time)
                student = line.student and book.handle(line.student)
                lines.append(vars(line) | {"time": time, "student": student})
            return lines


def _write_feedback(book: MarkBook) -> None:
    """Keep the feedback current, as the terminal may be closed at any time."""
    # The marks are saved. The end of the command writes every page again, and says what fails.
    with suppress(UserError, OSError):
        for standing in standings(book.state):
            if standing.student.id in book.changed:
                Feedback(standing, book.rubrics).write()


def _hold_version(standing: Standing) -> str:
    return digest(ascii((standing.result.work, standing.all_holds)).encode())[:16]
