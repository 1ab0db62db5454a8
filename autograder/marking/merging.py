"""Takes a marker's marks into the gradebook, and leaves every disagreement to a person."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from autograder.common.errors import UserError
from autograder.common.limits import MB
from autograder.common.records import from_json
from autograder.gradebook.offers import Offer
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.rubrics import Mark
from autograder.gradebook.storing import stored_bases
from autograder.grading.result import Result
from autograder.marking.changes import MarkChange
from autograder.marking.mark_book import MarkBook, answer_version
from autograder.marking.questions import Question
from autograder.notebooks.guides import RubricItem

_MOST_MB = 20


class Fate(StrEnum):
    ENTERED = "entered"
    KNOWN = "in the gradebook already"
    DISPUTED = "in conflict with another mark"
    OUTDATED = "for an answer that has changed since"
    HOMELESS = "for a question or a student that is no longer there"


@dataclass(frozen=True)
class MarksFile:
    """What a marker's page saves. `rubrics` has the items that they made or used, by question."""

    lesson: str
    marker: str
    share: str
    saved: float  # Unix time, by the marker's clock
    rubrics: dict[str, tuple[RubricItem, ...]]
    marks: list[MarkChange]

    @classmethod
    def read(cls, path: Path) -> "MarksFile":
        if path.stat().st_size > _MOST_MB * MB:
            raise UserError(f"{path.name} is over the limit of {_MOST_MB} MB for a marker's file.")
        try:
            return from_json(cls, json.loads(path.read_bytes()))
        except (ValueError, RecursionError):
            raise UserError(
                f"{path.name} is not a file of marks, or is cut short. Ask the marker to press "
                "“Save my marks” in their page, and to send the .json file that it saves."
            ) from None


def merge(state: OpenLesson, book: MarkBook, sent: MarksFile) -> Counter[Fate]:
    """Enter what can be entered, and count what became of each mark."""
    texts = book.records.all("share", dict[str, dict[str, str]]).get(sent.share)
    if texts is None:
        raise UserError(f"{sent.marker}'s marks are from a page that this course did not write.")
    if sent.saved < book.records.all("merged", float).get(sent.share, 0):
        raise UserError(f"A later file from {sent.marker} has been merged. Leave this one out.")
    book.records.put("merged", sent.share, sent.saved)
    for name, items in sent.rubrics.items():
        if name in book.questions:
            _add_items(book, book.questions[name], items, sent.share)
    fates: Counter[Fate] = Counter()
    for change in sent.marks:
        question, student = book.questions.get(change.question), book.students.get(change.student)
        text = texts.get(change.question, {}).get(change.student)
        folder = state.course.students_folder("autograded", student or "", state.lesson.name)
        bases = stored_bases(state.lesson, Result.load(folder)) if student else {}
        if not question or not student or text is None or question.key not in bases:
            fates[Fate.HOMELESS] += 1
            continue
        is_current = answer_version(question, bases[question.key]) == change.version
        earlier_text = "" if is_current else text
        offer = Offer(
            sent.marker, student, question.id, change.version, earlier_text, change.after, False
        )
        fates[_take(book, question, offer, change.before, is_current)] += 1
    return fates


def _add_items(
    book: MarkBook, question: Question, sent: tuple[RubricItem, ...], share: str
) -> None:
    """Take a marker's new items, and their edits to them, but undo no edit that was made here."""
    sent_before = book.records.all("sent item", RubricItem)
    items = {item.id: item for item in book.rubrics[question.id]}
    for item in sent:
        key = f"{share}/{question.id}/{item.id}"
        if item.id not in items or items[item.id] == sent_before.get(key):
            items[item.id] = item
        book.records.put("sent item", key, item)
    if tuple(items.values()) != book.rubrics[question.id]:
        book.change_rubric(question, tuple(items.values()))


def _take(book: MarkBook, question: Question, offer: Offer, shown: Mark, is_current: bool) -> Fate:
    """`shown` is the mark that the marker's page began with."""
    student = offer.student
    present, offered = book.mark(student, question), offer.mark
    own = [o for o in book.offers[student, question.id] if o.marker == offer.marker]
    earlier = [o.mark for o in own if o.version == offer.version]
    if offered in earlier or (offered == shown and not earlier):
        return Fate.KNOWN
    if is_current and present in (shown, offered, *earlier):
        offer.save(book.records)
        if present == offered:
            return Fate.KNOWN
        book.enter(student, question, book.as_stored(offered, question))
        return Fate.ENTERED
    replace(offer, is_open=True).save(book.records)
    # So that no total is exported until someone has looked.
    stored = book.stored(student, question)
    if is_current and not stored.needs_confirming and stored.score is not None:
        book.enter(student, question, replace(stored, needs_confirming=True))
    return Fate.DISPUTED if is_current else Fate.OUTDATED
