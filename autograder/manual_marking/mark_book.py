"""A lesson's manual marks and rubrics, read and changed as the marking page knows them."""

import hmac
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from autograder.common.errors import UserError
from autograder.common.files import digest
from autograder.gradebook.mark_log import LogLine, in_words
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.returned_marks import ReturnedMark, returned_marks, settle
from autograder.gradebook.rubrics import (
    FULL_MARKS,
    NO_MARKS,
    PageMark,
    Rubric,
    rubrics_of,
    ticked_score,
    within,
)
from autograder.manual_marking.changes import MOST_COMMENT
from autograder.manual_marking.questions import Question
from autograder.record.marks import Basis, ManualMark, RecordedMark


def answer_version(question: Question, basis: Basis) -> str:
    """Changes with the answer, with what it rests on, and with what it is worth."""
    return digest(ascii((basis, question.points)).encode())[:12]


class MarkBook:
    """Changes are logged under `marker`, and last once the course is committed."""

    def __init__(self, state: OpenLesson, questions: Mapping[str, Question], marker: str) -> None:
        self.state = state
        self.questions = questions
        self.marker = marker
        self.records = state.records
        self.rubrics = rubrics_of(state.lesson, self.records)
        self.students = {self.handle(student): student for student in state.ledger.submitters}
        self.changed: set[str] = set()  # the students whose feedback a change has outdated
        self._in_force: dict[str, dict[str, ManualMark]] = {}  # by student, once it is needed
        self.returned: dict[tuple[str, str], list[ReturnedMark]] = defaultdict(list)
        for each in returned_marks(state):
            self.returned[each.student, each.question].append(each)

    def handle(self, student: str) -> str:
        """Return what stands for a student in the page. Only the gradebook can tell who it is."""
        return hmac.digest(
            self.state.lesson.record.salt.encode(), student.encode(), "sha256"
        ).hex()[:10]

    @property
    def id(self) -> str:
        """Tells this course's lesson from any other."""
        return self.handle("")

    def _marks_of(self, student: str) -> dict[str, ManualMark]:
        if student not in self._in_force:
            points = self.state.lesson.cell_points
            self._in_force[student] = self.state.ledger.of(student).manual_marks(points)
        return self._in_force[student]

    def stored(self, student: str, question: Question) -> ManualMark:
        own = self._marks_of(student)
        comment = own.get(question.answer_id, ManualMark()).comment
        return replace(own.get(question.id, ManualMark()), comment=comment)

    def mark(self, student: str, question: Question) -> PageMark:
        stored = self.stored(student, question)
        ticked = ticked_score(stored.items, self.rubrics[question.id], question.points)
        adjust = None if stored.score is None else round(stored.score - ticked, 4)
        # What was typed is remembered even while an edited item takes the score out of range.
        if stored.items and within(ticked + stored.adjust, question.points) == stored.score:
            adjust = stored.adjust
        return PageMark(stored.items, adjust, stored.comment, stored.unconfirmed)

    def as_stored(self, mark: PageMark, question: Question) -> ManualMark:
        """Return a mark with its score worked out. Refuse one that the page could not have made."""
        rubric = self.rubrics[question.id]
        if not {FULL_MARKS, NO_MARKS, *(item.id for item in rubric)}.issuperset(mark.items):
            raise UserError("One of its rubric items is gone.")
        if len(mark.comment) > MOST_COMMENT:
            raise UserError(f"The comment is over the limit of {MOST_COMMENT:,} characters.")
        if not mark.items:
            return ManualMark(mark.adjust, None, mark.comment, mark.unconfirmed)
        adjust = mark.adjust or 0
        score = ticked_score(mark.items, rubric, question.points) + adjust
        # One that awaits confirming may date from when the question was worth more.
        score = round(score, 4) if mark.unconfirmed else within(score, question.points)
        return ManualMark(score, None, mark.comment, mark.unconfirmed, mark.items, adjust)

    def marks(self) -> dict[str, dict[str, PageMark]]:
        """Return all that people have entered, by question and by handle."""
        return {
            question.id: {
                handle: self.mark(student, question)
                for handle, student in self.students.items()
                if self._marks_of(student).keys() & {question.id, question.answer_id}
            }
            for question in self.questions.values()
        }

    def enter(self, student: str, question: Question, mark: ManualMark, step: str = "") -> None:
        """Write a mark and its comment. Extra credit from nbgrader's own tools stays."""
        before = self.stored(student, question)
        mark = replace(mark, extra=before.extra)
        submission = self.state.ledger.of(student)
        if question.answer_id == question.id:
            submission.enter(question.id, mark, question.points)
        else:
            of_answer = self._marks_of(student).get(question.answer_id, ManualMark())
            points = self.state.lesson.cell_points.get(question.answer_id)
            submission.enter(question.answer_id, replace(of_answer, comment=mark.comment), points)
            submission.enter(question.id, replace(mark, comment=""), question.points)
        del self._in_force[student]
        if mark.items:
            self.keep_rubric(question.id)
        self.log(student, question.id, in_words(before), in_words(mark), step)

    def keep_rubric(self, question: str) -> None:
        """Copy a rubric into the gradebook, where an edit to the solution cannot renumber it."""
        self.records.put("rubric", question, self.rubrics[question])

    def weigh_returned(self, student: str, question: Question, mark: PageMark) -> None:
        """Close the other markers' marks once a person has decided, or open them on an undo."""
        is_decided = mark.adjust is not None and not mark.unconfirmed
        place = student, question.id
        self.returned[place] = settle(self.records, self.returned[place], is_open=not is_decided)

    def change_rubric(self, question: Question, rubric: Rubric, step: str = "") -> None:
        """Replace a rubric, and mark again everyone who has one of its items."""
        old = self.rubrics[question.id]
        marks = {student: self.mark(student, question) for student in self.students.values()}
        gone = {item.id for item in old} - {item.id for item in rubric}
        if any(gone.intersection(mark.items) for mark in marks.values()):
            raise UserError("An item cannot be removed while an answer has it ticked.")
        if not all(math.isfinite(i.points) and len(i.text) <= MOST_COMMENT for i in rubric):
            raise UserError(f"An item needs a number, and at most {MOST_COMMENT:,} characters.")
        self.rubrics[question.id] = rubric
        self.keep_rubric(question.id)
        before, after = (
            "; ".join(f"[{item.points:+g}] {item.text}" for item in one if item not in other)
            for one, other in ((old, rubric), (rubric, old))
        )
        self.log("", question.id, before, after, step)
        edited = {item.id for item in old if item not in rubric}
        self.changed |= {student for student in marks if edited & {*marks[student].items}}
        for student in marks:
            before = in_words(self.stored(student, question))
            submission = self.state.ledger.of(student)
            submission.marks = [
                _repriced(each, old, rubric) if each.cell == question.id else each
                for each in submission.marks
            ]
            del self._in_force[student]
            if (after := in_words(self.stored(student, question))) != before:
                self.log(student, question.id, before, after, step)

    def log(self, student: str, question: str, before: str, after: str, step: str = "") -> None:
        self.changed.add(student)
        self.records.add_to_log(LogLine(student, question, before, after, self.marker), step)


def _repriced(recorded: RecordedMark, old: Rubric, new: Rubric) -> RecordedMark:
    """Return a mark with the score that its ticks now give."""
    mark = recorded.mark
    points = recorded.out_of or 0
    if ticked_score(mark.items, old, points) == ticked_score(mark.items, new, points):
        return recorded
    score = within(ticked_score(mark.items, new, points) + mark.adjust, points)
    return replace(recorded, mark=replace(mark, score=score))
