"""All that has been handed in for one lesson, with the instructor's decisions about it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from enum import StrEnum

from autograder.record.attempt import Attempt, Sender
from autograder.record.hold import Acceptance, Hold
from autograder.record.marks import CellScore, ManualMark, RecordedMark, mark_in_force
from autograder.record.result import Result


class FileStatus(StrEnum):
    ATTENTION = "needs attention"
    GRADED = "graded"
    SUPERSEDED = "superseded"
    IGNORED = "ignored"


@dataclass(frozen=True)
class Received:
    """A file of a download."""

    fate: str  # a FileStatus
    why: str = ""
    student: str = ""
    name: str = ""  # the student's own for it
    digest: str = ""


@dataclass(frozen=True)
class Extension:
    until: datetime  # in UTC
    # How far beyond the due date that was, as last written for nbgrader.
    seconds: float = field(compare=False)


@dataclass(frozen=True)
class GivenScore:
    """A total that the instructor gave outright."""

    score: float
    work: str  # a digest of what had been handed in
    out_of: float

    def is_for(self, work: str, points: float) -> bool:
        return self.work == work and self.out_of == points


@dataclass(frozen=True)
class Adjustment:
    """Points that the instructor adds to a total, or takes from it, after any late penalty."""

    points: float
    reason: str  # which the student sees
    work: str = ""  # a digest of what counted then, which `decisions.adjust` fills in

    def is_for(self, work: str) -> bool:
        return self.work in ("", work)

    def applied_to(self, total: float) -> float:
        return max(0, total + self.points)


@dataclass(frozen=True)
class SetAside:
    """A piece of evidence of copying that the instructor has dismissed."""

    students: tuple[str, ...]  # in order of id
    source: str  # what their work is like, if not each other's
    work: tuple[str, ...]  # a digest of each one's, since other work is other evidence


@dataclass(frozen=True)
class Granted:
    """What the instructor had decided for one student, before `link` joined them to another."""

    given: GivenScore | None = None
    extension: Extension | None = None
    chosen: str = ""
    chosen_among: list[str] = field(default_factory=list)
    is_excused: bool = False
    adjustment: Adjustment | None = None
    inherited: list[str] = field(default_factory=list)  # which of these the other then gained


_GRANTS = [each.name for each in fields(Granted) if each.name != "inherited"]


@dataclass
class Submission:
    """All that is known of one student's, or one group's, work on one lesson."""

    attempts: list[Attempt] = field(default_factory=list)  # the earliest first
    chosen: str = ""  # the key of the attempt that the instructor chose
    chosen_among: list[str] = field(default_factory=list)  # the keys of those there were then
    members: list[str] = field(default_factory=list)  # who shares the mark, if this is a group
    has_unsure_members: bool = False  # whether rosters differed on them, and none was this lesson's
    doubts: list[Hold] = field(default_factory=list)  # about whose it is, from when it came in
    result: Result | None = None  # of the last grading
    marks: list[RecordedMark] = field(default_factory=list)  # the earliest first
    accepted: list[Acceptance] = field(default_factory=list)
    given: GivenScore | None = None
    extension: Extension | None = None
    # When the instructor says that attempts were handed in, in UTC, by each one's content.
    given_times: dict[str, datetime] = field(default_factory=dict)
    is_excused: bool = False
    adjustment: Adjustment | None = None
    before_link: dict[str, Granted] = field(default_factory=dict)  # by the one who was joined

    def inherit(self, student: str, other: "Submission") -> None:
        """Take on each decision about a student who is being joined, where this has none."""
        theirs = {name: getattr(other, name) for name in _GRANTS}
        gained = [name for name in _GRANTS if theirs[name] and not getattr(self, name)]
        for name in gained:
            setattr(self, name, theirs[name])
        self.before_link[student] = Granted(**theirs, inherited=gained)

    def give_back(self, student: str, other: "Submission") -> None:
        """Undo `inherit`. Whatever has been decided here since then stays."""
        before = self.before_link.pop(student)
        for name in _GRANTS:
            setattr(other, name, getattr(before, name))
            if name in before.inherited and getattr(self, name) == getattr(before, name):
                setattr(self, name, getattr(Granted(), name))

    def sender_at(self, layout: str) -> Sender | None:
        """Return who this LMS last said that the work was from."""
        senders = (a.sender for a in reversed(self.attempts) if a.layout == layout)
        return next(senders, None)

    def manual_marks(self, points: Mapping[str, float]) -> dict[str, ManualMark]:
        """Return the mark in force on each cell that has one, given what each cell is worth."""
        by_cell = defaultdict(list)
        for each in self.marks:
            by_cell[each.cell].append(each)
        result = self.result or Result("")
        return {
            cell: mark_in_force(
                recorded, result.bases.get(cell), points.get(cell), cell in result.blank
            )
            for cell, recorded in by_cell.items()
        }

    def enter(
        self, cell: str, mark: ManualMark, out_of: float | None, is_on_other_work: bool = False
    ) -> None:
        """Record a mark on the answer as it was last graded. Those on other answers are kept."""
        result = Result("") if is_on_other_work or not self.result else self.result
        basis = result.bases.get(cell)
        self.marks = [
            each
            for each in self.marks
            if not (each.cell == cell and each.is_about(basis) and each.out_of == out_of)
        ]
        self.marks.append(RecordedMark(cell, mark, basis, out_of, result.attempt))

    def scores(self, worth: Mapping[str, float]) -> dict[str, CellScore]:
        """Return the score of each cell that counts. One worth 0 gives only extra credit."""
        marks = self.manual_marks(worth)
        automatic = self.result.scores if self.result else {}
        scores = {}
        for cell in filter(automatic.__contains__, worth):
            mark = marks.get(cell, ManualMark())
            if worth[cell]:
                scores[cell] = CellScore(automatic[cell], mark)
            else:
                scores[cell] = CellScore(0, ManualMark(extra=mark.extra))
        return scores


@dataclass
class Ledger:
    """One lesson's submissions."""

    submissions: dict[str, Submission] = field(default_factory=dict)  # by student
    senders: dict[str, dict[str, str]] = field(default_factory=dict)  # students, by layout and key
    files: dict[str, Received] = field(default_factory=dict)  # by path in the download
    set_aside: list[SetAside] = field(default_factory=list)

    def of(self, student: str) -> Submission:
        return self.submissions.setdefault(student, Submission())

    @property
    def submitters(self) -> list[str]:
        return sorted(student for student, own in self.submissions.items() if own.attempts)

    @property
    def has_work(self) -> bool:
        """Whether anyone has handed in, or has been given a total."""
        return any(own.attempts or own.given for own in self.submissions.values())
