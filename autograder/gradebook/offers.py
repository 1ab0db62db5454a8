"""The marks that markers sent back in their files, whether or not they were entered."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from autograder.gradebook.marking_tables import MarkingRecords
from autograder.gradebook.rubrics import Mark
from autograder.intake.class_list import ClassList


@dataclass(frozen=True)
class Offer:
    """The latest mark from one marker's page on one answer, open until it is weighed."""

    id: str  # of that answer in that page
    marker: str
    saved: float  # when, by the marker's clock
    student: str
    question: str
    points: float  # what the question was worth in the page
    version: str  # of the answer that the marker read
    answer: str  # its text, if it has changed since
    mark: Mark
    is_open: bool = False

    def save(self, records: MarkingRecords) -> None:
        records.put("offer", self.id, self)


def offers(records: MarkingRecords, class_list: ClassList) -> list[Offer]:
    return [
        replace(offer, student=class_list.current_id(offer.student))
        for offer in records.all("offer", Offer).values()
    ]


def settle(records: MarkingRecords, weighed: Iterable[Offer], is_open: bool = False) -> list[Offer]:
    settled = [replace(offer, is_open=is_open) for offer in weighed]
    for offer in settled:
        offer.save(records)
    return settled
