"""Each thing that can be changed in a student's page: its value, how it is typed, how it is set."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, ClassVar, Generic, TypeVar

from autograder.common.errors import UserError
from autograder.common.files import digest
from autograder.common.records import as_json, from_json
from autograder.common.times import read_time
from autograder.gradebook import decisions
from autograder.gradebook.rubrics import FULL_MARKS, NO_MARKS, PageMark, ticked_score
from autograder.manual_marking.mark_book import answer_version
from autograder.manual_marking.questions import Question
from autograder.manual_marking.student_lesson import StudentLesson
from autograder.record.choosing import effective_attempt, given_time
from autograder.record.hold import Acceptance
from autograder.record.ledger import Adjustment

T = TypeVar("T")
Fields = Mapping[str, str]  # of a form, by name

_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)")


class Setting(ABC, Generic[T]):
    """One form of the page. `target` says which, if there are several of its kind."""

    shape: ClassVar[Any]  # the type of its value
    needs_grading = False  # whether a change leaves the work to be graded again

    def __init__(self, own: StudentLesson, target: str = "") -> None:
        self.own = own
        self.target = target
        self.state = own.state
        self.student = own.student.id

    @abstractmethod
    def value(self) -> T:
        """Return what the record now has."""

    @abstractmethod
    def read(self, fields: Fields) -> T:
        """Return the value that a form asks for."""

    @abstractmethod
    def set(self, value: T) -> None:
        """Change the record, and log that."""

    def rests_on(self) -> object:
        """Return whatever else the instructor must have seen, to decide this."""
        return None

    @property
    def version(self) -> str:
        value = from_json(self.shape, as_json(self.value()))  # as it will be read back: 1 is 1.0
        return digest(ascii((value, self.rests_on())).encode())[:16]


class Marks(Setting[dict[str, PageMark]]):
    """The marks on one answer, by cell, each with the answer's comment."""

    shape = dict[str, PageMark]

    def value(self) -> dict[str, PageMark]:
        questions = self.own.questions_on(self.target)
        return {q.id: self.own.book.mark(self.own.holder, q) for q in questions}

    def rests_on(self) -> object:
        result = self.own.submission.result
        questions = self.own.questions_on(self.target)
        return result and [answer_version(q, result.bases[q.id]) for q in questions]

    def read(self, fields: Fields) -> dict[str, PageMark]:
        comment = fields.get("comment", "").replace("\r\n", "\n").strip()
        if self.own.of_work and not (comment or "forget" in fields):
            present, is_old = self.own.of_work.comment_on(self.target)
            comment = present if is_old else ""  # an old one is not in the field
        return {
            question.id: replace(self._scored(question, fields), comment=comment)
            for question in self.own.questions_on(self.target)
        }

    def _scored(self, question: Question, fields: Fields) -> PageMark:
        """What is typed is the score. The ticks only explain it."""
        book = self.own.book
        present = book.mark(self.own.holder, question)
        score = _read_number(fields.get(f"score {question.id}", ""))
        if score is None:
            return present if present.unconfirmed else PageMark()
        rubric = book.rubrics[question.id]
        ticked = [item for item in rubric if f"item {question.id} {item.id}" in fields]
        items = {item.id for item in ticked}
        is_same = score == book.stored(self.own.holder, question).score and not present.unconfirmed
        if is_same and items == {*present.items} - {FULL_MARKS, NO_MARKS}:
            return present
        if not 0 <= score <= question.points:
            raise UserError(f"Give a mark from 0 to {question.points:g}.")
        if score == question.points:  # so nothing is lacking any more
            items = {item.id for item in ticked if item.points >= 0}
        if items and NO_MARKS in present.items:
            items.add(NO_MARKS)
        rest = round(score - ticked_score(items, rubric, question.points), 4)
        return PageMark(tuple(sorted(items)), rest)

    def set(self, value: dict[str, PageMark]) -> None:
        book = self.own.book
        holder = self.own.holder
        for question in self.own.questions_on(self.target):
            present = book.mark(holder, question)
            mark = value[question.id]
            if mark != present:
                book.enter(holder, question, book.as_stored(mark, question))
            if replace(mark, comment=present.comment) != present:
                book.weigh_returned(holder, question, mark)


@dataclass(frozen=True)
class Choice:
    key: str  # of the attempt, or "" for the latest
    among: list[str]  # the keys of those that there were to choose from


class ChosenAttempt(Setting[Choice]):
    shape = Choice
    needs_grading = True

    def value(self) -> Choice:
        return Choice(self.own.submission.chosen, self.own.submission.chosen_among)

    def rests_on(self) -> list[str]:
        return [attempt.key for attempt in self.own.submission.attempts]

    def read(self, fields: Fields) -> Choice:
        key = fields.get("attempt", "")
        return Choice(key, self.rests_on() if key else [])

    def set(self, value: Choice) -> None:
        decisions.choose_attempt(self.state, self.student, value.key, self.own.marker)
        self.own.submission.chosen_among = value.among


class _Time(Setting[datetime | None]):
    shape = datetime | None

    def as_typed(self) -> str:
        """Return the time on the course's clock, without the name of its zone."""
        time = self.value()
        return self.state.course.shown(time).rpartition(" ")[0] if time else ""

    def read(self, fields: Fields) -> datetime | None:
        text = fields.get("time", "").strip()
        if text.casefold() in ("", "none"):
            return None
        present = self.value()
        if present and text == self.as_typed():  # which leaves out the seconds
            return present
        return self.state.course.as_utc(read_time(text))


class Extension(_Time):
    def value(self) -> datetime | None:
        extension = self.state.ledger.of(self.student).extension
        return extension.until if extension else None

    def set(self, value: datetime | None) -> None:
        decisions.extend(self.state, self.student, value, self.own.marker)


class TimeOfHandIn(_Time):
    def value(self) -> datetime | None:
        return given_time(self.own.submission)

    def rests_on(self) -> object:
        main = effective_attempt(self.own.submission).main
        return main and main.content

    def set(self, value: datetime | None) -> None:
        decisions.give_time(self.state, self.student, value, self.own.marker)


class Excusal(Setting[bool]):
    shape = bool

    def value(self) -> bool:
        return self.state.ledger.of(self.student).is_excused

    def read(self, fields: Fields) -> bool:
        return not self.value()

    def set(self, value: bool) -> None:
        decisions.excuse(self.state, self.student, value, self.own.marker)


class TotalAdjustment(Setting[Adjustment | None]):
    shape = Adjustment | None

    def value(self) -> Adjustment | None:
        return self.own.submission.adjustment

    def read(self, fields: Fields) -> Adjustment | None:
        points = _read_number(fields.get("points", ""))
        reason = fields.get("reason", "").strip()
        if not points and reason and not self.value():
            raise UserError("Give the points to add, such as 1 or -0.5.")
        return Adjustment(points, reason) if points else None

    def set(self, value: Adjustment | None) -> None:
        decisions.adjust(self.state, self.student, value, self.own.marker)


class GivenTotal(Setting[float | None]):
    shape = float | None

    def value(self) -> float | None:
        given = self.state.ledger.of(self.student).given
        return given.score if given else None

    def rests_on(self) -> object:
        counting = effective_attempt(self.state.ledger.of(self.student))
        return counting.digests, self.state.lesson.points

    def read(self, fields: Fields) -> float | None:
        return _read_number(fields.get("total", ""))

    def set(self, value: float | None) -> None:
        decisions.give_total(self.state, self.student, value, self.own.marker)


class AcceptedHolds(Setting[list[Acceptance]]):
    shape = list[Acceptance]

    def value(self) -> list[Acceptance]:
        return list(self.own.submission.accepted)

    def rests_on(self) -> object:
        standing = self.own.of_work
        return standing and (standing.result.work, standing.all_holds)

    def read(self, fields: Fields) -> list[Acceptance]:
        standing = self.own.of_work
        if not (standing and standing.holds):
            return []
        return [*self.value(), *(Acceptance(each, standing.result.work) for each in standing.holds)]

    def set(self, value: list[Acceptance]) -> None:
        if self.own.of_work and self.own.of_work.holds:
            decisions.accept_holds(self.own.of_work, self.own.marker)
        else:
            decisions.withdraw_acceptance(self.state, self.student, self.own.marker)
        self.own.submission.accepted = value


class EvidenceAside(Setting[bool]):
    """The target is a finding's students and source, as JSON."""

    shape = bool

    @property
    def _finding(self) -> tuple[list[str], str]:
        try:
            students, source = from_json(tuple[list[str], str], json.loads(self.target))
        except (ValueError, RecursionError):
            raise UserError("There is no such evidence. Reload the page.") from None
        return students, source

    def value(self) -> bool:
        return self.state.is_set_aside(*self._finding)

    def rests_on(self) -> object:
        return self.state.evidence_on(*self._finding)

    def read(self, fields: Fields) -> bool:
        return not self.value()

    def set(self, value: bool) -> None:
        decisions.set_evidence_aside(self.state, *self._finding, value, self.own.marker)


# The names are stored, with each change that can be undone.
SETTINGS: dict[str, type[Setting[Any]]] = {
    "marks": Marks,
    "attempt": ChosenAttempt,
    "extension": Extension,
    "time": TimeOfHandIn,
    "excusal": Excusal,
    "adjustment": TotalAdjustment,
    "total": GivenTotal,
    "holds": AcceptedHolds,
    "evidence": EvidenceAside,
}


def _read_number(text: str) -> float | None:
    """Read 1.5 or 1,5. Return None for an empty field."""
    plain = re.sub("[−–]", "-", text.strip().replace(",", "."))
    if plain and not _NUMBER.fullmatch(plain):
        raise UserError(f"“{text[:50]}” is not a number. Write one as 1.5 or 1,5.")
    return round(float(plain), 4) if plain else None
