"""What the gradebook holds on one student's submission, as plain values."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

Key = tuple[str, str]  # the names of a notebook and of a cell in it


def question_id(key: Key) -> str:
    return "/".join(key)


@dataclass(frozen=True)
class Grade:
    auto: float | None
    manual: float | None
    extra: float | None
    needs_marking: bool
    items: tuple[str, ...] = ()  # the ids of the rubric items that gave the manual mark
    adjust: float = 0  # what the marker added to their score

    @property
    def is_by_hand(self) -> bool:
        return self.manual is not None or bool(self.extra)

    @property
    def score(self) -> float:
        return (self.manual if self.manual is not None else self.auto or 0) + (self.extra or 0)


@dataclass(frozen=True)
class HandMark:
    """What a person has entered on one cell."""

    score: float | None = None
    extra: float | None = None
    comment: str = ""
    needs_confirming: bool = False
    items: tuple[str, ...] = ()
    adjust: float = 0


@dataclass
class Entry:
    """What the gradebook holds on one student's submission."""

    timestamp: datetime | None
    extension: timedelta | None
    grades: dict[Key, Grade] = field(default_factory=dict)
    comments: dict[Key, str] = field(default_factory=dict)
    penalty: float = 0

    @property
    def by_hand(self) -> dict[Key, HandMark]:
        """All that a person has entered, by cell."""
        marks = {key: HandMark(comment=text) for key, text in self.comments.items()}
        for key, grade in self.grades.items():
            if grade.is_by_hand:
                comment = self.comments.get(key, "")
                marks[key] = HandMark(
                    grade.manual,
                    grade.extra,
                    comment,
                    grade.needs_marking,
                    grade.items,
                    grade.adjust,
                )
        return marks
