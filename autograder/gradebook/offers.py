"""The marks that markers sent back in their files, whether or not they were entered."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from autograder.gradebook.marking_tables import MarkingRecords
from autograder.gradebook.rubrics import Mark


@dataclass(frozen=True)
class Offer:
    """One marker's latest mark on one answer. It is open until a person has weighed it."""

    marker: str
    student: str
    question: str
    version: str  # of the answer that the marker read
    answer: str  # its text, if it has changed since
    mark: Mark
    is_open: bool

    def save(self, records: MarkingRecords) -> None:
        records.put("offer", f"{self.question}/{self.student}/{self.marker}", self)


def offers(records: MarkingRecords) -> list[Offer]:
    return list(records.all("offer", Offer).values())


def settle(records: MarkingRecords, weighed: Iterable[Offer], is_open: bool = False) -> None:
    for offer in weighed:
        replace(offer, is_open=is_open).save(records)
