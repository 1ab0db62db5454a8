"""Answers the marking page's requests. Each one holds the course's lock only while it lasts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from autograder.common.errors import UserError
from autograder.common.files import digest
from autograder.common.records import Json, as_json
from autograder.course.folder import Course
from autograder.gradebook.mark_log import LogLine
from autograder.gradebook.open_lesson import OpenCourse, OpenLesson, open_course
from autograder.gradebook.standings import Standing, standings
from autograder.grading.result import Result
from autograder.intake.ledger import Ledger
from autograder.marking.answers import AnswerSheet
from autograder.marking.changes import HoldChange, MarkChange, RubricChange, Step
from autograder.marking.mark_book import MarkBook
from autograder.marking.page import marks_data, questions_data
from autograder.marking.questions import Question, questions_of
from autograder.marking.related_work import related_work

_MOST_LOG_LINES = 500


class Desk:
    """A lesson that is open for marking. It reads the class again whenever that has changed."""

    def __init__(self, state: OpenLesson, marker: str) -> None:
        self._root, self._marker = state.course.root, marker
        self._read(state)

    def _read(self, state: OpenLesson) -> None:
        self.lesson, self._questions = state.lesson, questions_of(state.lesson)
        book = MarkBook(state, state.lesson, self._questions, self._marker)
        sheet, names, waiting = AnswerSheet(state, book), {}, []
        self._held: dict[str, Standing] = {}
        for standing in standings(state):
            sheet.add(standing)
            handle = book.handle(standing.student.id)
            names[handle] = standing.student.label
            if not standing.is_graded:
                waiting.append({"student": handle, "reasons": [standing.result.cause]})
            elif standing.reasons_to_hold:
                self._held[handle] = replace(
                    standing, result=replace(standing.result, notebooks={})
                )
                reasons, version = standing.reasons_to_hold, _hold_version(standing)
                waiting.append({"student": handle, "reasons": reasons, "version": version})
        answers = sheet.in_order()
        self._versions = {(q, a.student): a.version for q, own in answers.items() for a in own}
        self._stamp = self._stamp_now(state)
        self.class_data = {
            "id": book.id,
            "stamp": self._stamp,
            "questions": questions_data(self._questions.values(), answers),
            "names": names,
            "held": waiting,
        }

    def _stamp_now(self, opened: OpenCourse) -> str:
        """Changes when another command has graded, accepted, dropped or edited anything."""
        course, name = opened.course, self.lesson.name
        paths = [
            *self.lesson.solutions,
            *course.folder("autograded").glob(f"*/{name}/*.json"),
        ]
        times = sorted((str(p), p.stat().st_mtime_ns) for p in paths if p.exists())
        histories = Ledger.load(course, name).students
        given = sorted((student, h.given, h.doubts) for student, h in histories.items())
        dropped = sorted(opened.gradebook.records(name).all("dropped", tuple))
        return digest(ascii((times, given, dropped)).encode())[:16]

    @contextmanager
    def _opened(self) -> Iterator[tuple[OpenCourse, MarkBook]]:
        with open_course(Course(self._root), wait=False) as opened:
            if self._stamp_now(opened) != self._stamp:
                self._read(opened.open_lesson(self.lesson.name))
            yield opened, MarkBook(opened, self.lesson, self._questions, self._marker)

    def sync(self, steps: list[Step], stamp: str) -> Json:
        """Save these steps. Return what was refused, the marks, and the class if it has changed."""
        refused: list[Json] = []
        with self._opened() as (opened, book):
            ledger = Ledger.load(opened.course, self.lesson.name)
            for step in (step for step in steps if not book.records.has_step(step.id)):
                changes: list[RubricChange | MarkChange | HoldChange]
                changes = [*step.rubrics, *step.marks, *step.holds]
                for change in changes:
                    try:
                        self._apply(book, ledger, change, step.id)
                    except UserError as error:
                        refused.append({"change": as_json(change), "why": str(error)})
            if any(step.holds for step in steps):
                ledger.save(opened.course, self.lesson.name)
            opened.gradebook.commit()
            accepted = [
                handle
                for handle, standing in self._held.items()
                if not replace(standing, history=ledger.history(standing.student.id)).holds
            ]
            reply = marks_data(book) | {"refused": refused, "accepted": accepted}
        return reply if stamp == self._stamp else reply | {"class": self.class_data}

    def _apply(
        self,
        book: MarkBook,
        ledger: Ledger,
        change: RubricChange | MarkChange | HoldChange,
        step: str,
    ) -> None:
        if isinstance(change, HoldChange):
            self._change_hold(book, ledger, change, step)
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
        book.weigh_offers(student, question, change.after)

    def _change_hold(self, book: MarkBook, ledger: Ledger, change: HoldChange, step: str) -> None:
        standing = self._held.get(change.student)
        if not standing or _hold_version(standing) != change.version:
            raise UserError("The submission changed in the meantime.")
        history = ledger.history(standing.student.id)
        if change.is_accepted:
            standing.accept_holds(history)
        else:
            history.accepted = []
        states = ("held", "accepted") if change.is_accepted else ("accepted", "held")
        book.log(standing.student.id, "", *states, step)

    def work(self, handle: str) -> list[Json]:
        with self._opened() as (opened, book):
            student = book.students.get(handle, "")
            folder = opened.course.students_folder("autograded", student, self.lesson.name)
            if not student or not (result := Result.load(folder)):
                return []
            return as_json(related_work(opened.course, self.lesson, student, result))

    def log(self) -> list[Json]:
        """Return the latest changes, newest first."""
        with self._opened() as (opened, book):
            return [
                vars(line)
                | {
                    "time": opened.course.shown(line.time),
                    "student": line.student and book.handle(line.student),
                }
                for line in book.records.log(LogLine)[: -_MOST_LOG_LINES - 1 : -1]
            ]


def _hold_version(standing: Standing) -> str:
    return standing.acceptance(" ".join(standing.reasons_to_hold))
