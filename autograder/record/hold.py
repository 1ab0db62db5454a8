"""A reason for a person to look at a submission."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Reason(StrEnum):
    """The values are stored. `holds/wording.py` has the words for each."""

    MISSING_NOTEBOOK = auto()
    RIVAL_COPIES = auto()
    OBSTACLE = auto()
    CHANGED_QUESTION = auto()
    PASSED_WHEN_SAVED = auto()
    UNTOUCHED = auto()
    PROSE_ELSEWHERE = auto()
    OTHER_DOCUMENT = auto()
    UNREADABLE_TIME = auto()

    TIME_UNKNOWN = auto()
    LATE_BY_UNKNOWN = auto()
    LATE_WITH_EXTENSION = auto()

    ATTEMPT_SINCE_CHOICE = auto()
    EMAIL_MAY_BE_NEWER = auto()
    LATEST_UNREADABLE = auto()
    TOTAL_OUTDATED = auto()
    ADJUSTMENT_OUTDATED = auto()

    MAY_BE_ANOTHER = auto()
    NAMESAKE = auto()
    NOT_ON_ROSTER = auto()
    ANYONES_FILE = auto()
    STILL_ANONYMOUS = auto()

    GROUP_CHANGED = auto()
    GROUP_UNSURE = auto()
    GROUP_WITHOUT_MEMBERS = auto()
    MAY_BE_A_GROUP = auto()
    IN_TWO_SUBMISSIONS = auto()

    ANOTHERS_ID = auto()
    SENDER_HAS_NO_TABLE = auto()
    SHARED_ID = auto()
    SAVED_ANOTHER_TABLE = auto()
    SAVED_PRACTICE_TABLE = auto()
    SAVED_NO_TABLE = auto()
    SEVERAL_TABLES = auto()
    FITS_EARLIER_TABLE = auto()


@dataclass(frozen=True)
class Hold:
    """It has ids and facts, and no title or sentence, so that editing a lesson leaves it alone."""

    reason: Reason
    cells: tuple[str, ...] = ()  # the ids of the answers that it is about, if not all the work
    students: tuple[str, ...] = ()  # the ids of any others whom it concerns
    detail: tuple[str, ...] = ()  # such as a file's name
    withholds: bool = True  # if not, the report lists it, and the total is exported all the same


@dataclass(frozen=True)
class Acceptance:
    """The instructor's decision that a mark stands despite a hold."""

    hold: Hold
    work: str  # a digest of what had been handed in, since other work needs another decision

    def covers(self, hold: Hold, work: str) -> bool:
        known = self.hold
        is_same = (known.reason, known.students, known.detail) == (
            hold.reason,
            hold.students,
            hold.detail,
        )
        return work == self.work and is_same and set(hold.cells) <= set(known.cells)
