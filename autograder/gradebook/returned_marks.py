"""The marks that markers sent back in their files, whether or not they were entered."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from autograder.gradebook.database import Records
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.rubrics import PageMark

_KIND = "returned mark"


@dataclass(frozen=True)
class ReturnedMark:
    """The latest mark from one marker's page on one answer."""

    id: str  # of that answer in that page
    marker: str
    saved: float  # when, by the marker's clock
    student: str
    question: str  # the id of the marked cell
    points: float  # what the question was worth in the page
    version: str  # of the answer that the marker read
    answer: str  # its text, if it has changed since
    mark: PageMark
    is_open: bool = False  # whether a person has still to weigh it
    agrees: bool = False  # whether someone else gave the same score, which it may then not correct

    def save(self, records: Records) -> None:
        records.put(_KIND, self.id, self)


def returned_marks(state: OpenLesson) -> list[ReturnedMark]:
    return [
        replace(each, student=state.class_list.current_id(each.student))
        for each in state.records.all(_KIND, ReturnedMark).values()
    ]


def settle(
    records: Records, weighed: Iterable[ReturnedMark], is_open: bool = False
) -> list[ReturnedMark]:
    settled = [replace(each, is_open=is_open) for each in weighed]
    for each in settled:
        each.save(records)
    return settled
