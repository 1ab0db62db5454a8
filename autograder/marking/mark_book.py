"""A lesson's manual marks and rubrics, read and changed as the marking page knows them."""

import hmac
import math
import secrets
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from autograder.common.errors import UserError
from autograder.common.files import digest
from autograder.course.lesson import Lesson
from autograder.gradebook.entries import HandMark
from autograder.gradebook.mark_log import LogLine, in_words
from autograder.gradebook.offers import Offer, offers, settle
from autograder.gradebook.open_lesson import OpenCourse
from autograder.gradebook.rubrics import (
    FULL_MARKS,
    NO_MARKS,
    Mark,
    Rubric,
    rubrics_of,
    ticked_score,
    within,
)
from autograder.grading.result import Basis
from autograder.marking.changes import MOST_COMMENT
from autograder.marking.questions import Question


def answer_version(question: Question, basis: Basis) -> str:
    """Changes with the answer, with what it rests on, and with what it is worth."""
    return digest(ascii((basis, question.points)).encode())[:12]


class MarkBook:
    """Changes are logged under `marker`, and last once the gradebook is committed."""

    def __init__(
        self, opened: OpenCourse, lesson: Lesson, questions: Mapping[str, Question], marker: str
    ) -> None:
        self._gradebook, self._lesson = opened.gradebook, lesson.name
        self.questions, self.marker = questions, marker
        self.records = opened.gradebook.records(lesson.name)
        self._salt = self.records.all("salt", str).get("", "")
        if not self._salt:
            self._salt = secrets.token_hex(16)
            self.records.put("salt", "", self._salt)
        self._entries = opened.gradebook.entries(lesson.name)
        self._by_hand = {student: entry.by_hand for student, entry in self._entries.items()}
        self.rubrics = rubrics_of(lesson, self.records)
        self.students = {self.handle(student): student for student in self._entries}
        self.offers: dict[tuple[str, str], list[Offer]] = defaultdict(list)
        for offer in offers(self.records, opened.class_list):
            self.offers[offer.student, offer.question].append(offer)

    def handle(self, student: str) -> str:
        """Return what stands for a student in the page. Only the gradebook can tell who it is."""
        return hmac.digest(self._salt.encode(), student.encode(), "sha256").hex()[:10]

    @property
    def id(self) -> str:
        """Tells this course's lesson from any other."""
        return self.handle("")

    def stored(self, student: str, question: Question) -> HandMark:
        own = self._by_hand[student]
        comment = own.get(question.answer_key, HandMark()).comment
        return replace(own.get(question.key, HandMark()), comment=comment)

    def mark(self, student: str, question: Question) -> Mark:
        stored = self.stored(student, question)
        ticked = ticked_score(stored.items, self.rubrics[question.id], question.points)
        adjust = None if stored.score is None else round(stored.score - ticked, 4)
        # What was typed is remembered even while an edited item takes the score out of range.
        if stored.items and within(ticked + stored.adjust, question.points) == stored.score:
            adjust = stored.adjust
        return Mark(stored.items, adjust, stored.comment, stored.needs_confirming)

    def as_stored(self, mark: Mark, question: Question) -> HandMark:
        """Return a mark with its score worked out. Refuse one that the page could not have made."""
        rubric = self.rubrics[question.id]
        if not {FULL_MARKS, NO_MARKS, *(item.id for item in rubric)}.issuperset(mark.items):
            raise UserError("One of its rubric items is gone.")
        if len(mark.comment) > MOST_COMMENT:
            raise UserError(f"The comment is over the limit of {MOST_COMMENT:,} characters.")
        if not mark.items:
            return HandMark(mark.adjust, None, mark.comment, mark.unconfirmed)
        adjust = mark.adjust or 0
        score = ticked_score(mark.items, rubric, question.points) + adjust
        # One that awaits confirming may date from when the question was worth more.
        score = round(score, 4) if mark.unconfirmed else within(score, question.points)
        return HandMark(score, None, mark.comment, mark.unconfirmed, mark.items, adjust)

    def marks(self) -> dict[str, dict[str, Mark]]:
        """Return all that people have entered, by question and by handle."""
        return {
            question.id: {
                handle: self.mark(student, question)
                for handle, student in self.students.items()
                if self._by_hand[student].keys() & {question.key, question.answer_key}
            }
            for question in self.questions.values()
        }

    def enter(self, student: str, question: Question, mark: HandMark, step: str = "") -> None:
        """Write a mark and its comment. Extra credit from nbgrader's own tools stays."""
        before = self.stored(student, question)
        mark = replace(mark, extra=before.extra)
        of_answer = self._by_hand[student].get(question.answer_key, HandMark())
        changed = {question.answer_key: replace(of_answer, comment=mark.comment)}
        changed[question.key] = mark  # the same cell, for a written answer
        self._gradebook.enter(self._lesson, student, changed)
        self._by_hand[student] |= changed
        if mark.items:
            self.keep_rubric(question.id)
        self.log(student, question.id, in_words(before), in_words(mark), step)

    def keep_rubric(self, question: str) -> None:
        """Copy a rubric into the gradebook, where an edit to the solution cannot renumber it."""
        self.records.put("rubric", question, self.rubrics[question])

    def weigh_offers(self, student: str, question: Question, mark: Mark) -> None:
        """Close the other markers' marks once a person has decided, or open them on an undo."""
        is_decided = mark.adjust is not None and not mark.unconfirmed
        place = student, question.id
        self.offers[place] = settle(self.records, self.offers[place], is_open=not is_decided)

    def change_rubric(self, question: Question, rubric: Rubric, step: str = "") -> None:
        """Replace a rubric, and mark again everyone who has one of its items."""
        old = self.rubrics[question.id]
        marks = {student: self.mark(student, question) for student in self._entries}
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
        for student, mark in marks.items():
            again = self.as_stored(mark, question) if mark.items else None
            if again and again.score != self.stored(student, question).score:
                self.enter(student, question, again, step)

    def log(self, student: str, question: str, before: str, after: str, step: str = "") -> None:
        self.records.add_to_log(LogLine(student, question, before, after, self.marker), step)
