"""Takes a marker's marks into the gradebook, and leaves every disagreement to a person."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from pydantic import FiniteFloat

from autograder.common.errors import UserError
from autograder.common.limits import MB
from autograder.common.records import from_json
from autograder.gradebook.database import Records
from autograder.gradebook.open_course import OpenCourse
from autograder.gradebook.returned_marks import ReturnedMark
from autograder.gradebook.rubrics import PageMark, ticked_score, within
from autograder.manual_marking.changes import MarkChange
from autograder.manual_marking.mark_book import MarkBook, answer_version
from autograder.manual_marking.questions import Question
from autograder.manual_marking.shares import ShareRecord
from autograder.notebooks.guides import RubricItem

_MOST_MB = 20


class Fate(StrEnum):
    ENTERED = "entered"
    REPRICED = "entered with a rubric item that has been edited here since, as it now stands"
    KNOWN = "in the gradebook already"
    REPLACED = "replaced by a later file"
    DISPUTED = "in conflict with another mark"
    OUTDATED = "for an answer that has changed since"
    HOMELESS = "for a question or a submission that is gone (if it returns, merge again)"


@dataclass(frozen=True)
class MarksFile:
    """What a marker's page saves. `rubrics` has the items that they made or used, by question."""

    marker: str
    share: str  # the id of their page
    saved: FiniteFloat  # Unix time, by the marker's clock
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


def lesson_of_share(opened: OpenCourse, sent: MarksFile) -> str:
    """Return the id of the lesson that a marker's page was written for."""
    for lesson_id in opened.names:
        if Records(opened.db, lesson_id).get("share", ShareRecord, sent.share):
            return lesson_id
    raise UserError(f"{sent.marker}'s marks are from a page that this course did not write.")


def merge(book: MarkBook, sent: MarksFile) -> Counter[Fate]:
    """Enter what can be entered, and count what became of each mark."""
    share = book.records.get("share", ShareRecord, sent.share)
    assert share
    is_latest = sent.saved >= book.records.all("merged", float).get(sent.share, 0)
    if is_latest:
        book.records.put("merged", sent.share, sent.saved)
    for name in sent.rubrics.keys() & book.questions.keys():
        _add_items(book, book.questions[name], sent, is_latest)
    return Counter(_merge_one(book, sent, share, change) for change in sent.marks)


def _merge_one(book: MarkBook, sent: MarksFile, share: ShareRecord, change: MarkChange) -> Fate:
    question = book.questions.get(change.question)
    text = share.texts.get(change.question, {}).get(change.student)
    if not question or text is None:
        return Fate.HOMELESS
    student = book.state.class_list.current_id(share.students[change.student])
    result = book.state.ledger.of(student).result
    if not (result and (basis := result.bases.get(question.id))):
        return Fate.HOMELESS
    is_current = answer_version(question, basis) == change.version
    mark = change.after
    points = share.points[question.id]
    rubric = sent.rubrics.get(question.id, ())
    if (
        not mark.items
        and mark.adjust != change.before.adjust
        and not 0 <= (mark.adjust or 0) <= points
    ):
        raise UserError(
            f"{sent.marker}'s file has a mark outside 0 to {points:g}. Ask them to save it again."
        )
    if points != question.points and mark.items:  # the same ticks would now give another score
        score = within(ticked_score(mark.items, rubric, points) + (mark.adjust or 0), points)
        mark = replace(mark, items=(), adjust=score)
    returned = ReturnedMark(
        id=f"{sent.share}/{question.id}/{change.student}",
        marker=sent.marker,
        saved=sent.saved,
        student=student,
        question=question.id,
        points=points,
        version=change.version,
        answer="" if is_current else text,
        mark=mark,
    )
    fate = _take(book, question, returned, change.before, is_current)
    is_edited = any(i.id in mark.items and i not in book.rubrics[question.id] for i in rubric)
    return Fate.REPRICED if fate is Fate.ENTERED and is_edited else fate


def _add_items(book: MarkBook, question: Question, sent: MarksFile, is_latest: bool) -> None:
    """Take a marker's new items, and their edits to them, but undo no edit that was made here."""
    sent_before = book.records.all("sent item", RubricItem)
    items = {item.id: item for item in book.rubrics[question.id]}
    for item in sent.rubrics[question.id]:
        key = f"{sent.share}/{question.id}/{item.id}"
        if item.id not in items or (is_latest and items[item.id] == sent_before.get(key)):
            items[item.id] = item
        if is_latest:
            book.records.put("sent item", key, item)
    if tuple(items.values()) != book.rubrics[question.id]:
        book.change_rubric(question, tuple(items.values()))


def _take(
    book: MarkBook, question: Question, returned: ReturnedMark, shown: PageMark, is_current: bool
) -> Fate:
    """`shown` is the mark that the marker's page began with."""
    student = returned.student
    present = book.mark(student, question)
    offered = returned.mark
    earlier = next((o for o in book.returned[student, question.id] if o.id == returned.id), None)
    has_come_back = earlier and earlier.is_open and earlier.answer and is_current  # its answer
    if earlier and earlier.mark == offered and not has_come_back:
        replace(earlier, saved=max(earlier.saved, returned.saved)).save(book.records)
        return Fate.KNOWN
    if earlier and earlier.saved > returned.saved:
        return Fate.REPLACED
    if not earlier and offered == shown:
        return Fate.KNOWN
    if is_current and (combined := _combined(book, question, returned, shown, earlier)):
        mark, agrees = combined
        replace(returned, agrees=agrees).save(book.records)
        if mark == present:
            return Fate.KNOWN
        book.enter(student, question, book.as_stored(mark, question))
        return Fate.ENTERED
    replace(returned, is_open=True).save(book.records)
    # So that no total is exported until someone has looked.
    stored = book.stored(student, question)
    if is_current and not stored.unconfirmed and stored.score is not None:
        book.enter(student, question, replace(stored, unconfirmed=True))
    return Fate.DISPUTED if is_current else Fate.OUTDATED


def _combined(
    book: MarkBook,
    question: Question,
    returned: ReturnedMark,
    shown: PageMark,
    earlier: ReturnedMark | None,
) -> tuple[PageMark, bool] | None:
    """Return the marker's mark joined to the present one, and whether both gave that score.

    Return None if someone else has given another score. Comments never conflict.
    """
    present = book.mark(returned.student, question)
    offered = returned.mark
    last = earlier.mark if earlier else shown
    comment = _joined(
        present.comment, offered.comment, last.comment, not (earlier and earlier.is_open)
    )
    replaceable = [shown, earlier.mark] if earlier and not earlier.agrees else [shown]
    if any(_is_same_marking(present, each) for each in replaceable):
        return replace(offered, comment=comment), False
    if _is_same_marking(offered, shown):  # the marker only commented
        return replace(present, comment=comment), False
    if book.as_stored(present, question).score != book.as_stored(offered, question).score:
        return None
    rivals = book.returned[returned.student, question.id]
    is_disputed = any(each.is_open and each.id != returned.id for each in rivals)
    explained = present if present.items else offered
    return replace(explained, comment=comment, unconfirmed=is_disputed), True


def _is_same_marking(one: PageMark, other: PageMark) -> bool:
    return replace(one, comment="") == replace(other, comment="")


def _joined(present: str, offered: str, replaced: str, was_entered: bool) -> str:
    """Return everyone's comment, with the marker's in place of the one that they last had."""
    if offered == replaced and was_entered:
        return present
    others = f"\n\n{present}\n\n".replace(f"\n\n{replaced}\n\n", "\n\n", 1).strip()
    if offered in others:
        return others
    return offered if others in offered else f"{others}\n\n{offered}"
