"""What grading found out about one submission."""

from dataclasses import dataclass, field
from datetime import datetime

from autograder.assignment.heading import Heading
from autograder.record.hold import Hold
from autograder.record.marks import Basis


@dataclass(frozen=True)
class TableUse:
    """Which table of an assignment a submission was done on, as far as its notebook tells."""

    run_id: str  # the id that reached `my_table` when it was graded, if any
    saved: Heading | None  # what `my_table` had shown when the notebook was saved
    number: int | None = None  # the table that it was graded on; None if it has none
    fits: int | None = None  # another table, if its answers match that key far beyond chance
    fitting: list[str] = field(default_factory=list)  # the statements with those answers, as typed

    @property
    def shown(self) -> int | None:
        """The number of the table in the saved output, unless that is the practice table."""
        return (self.saved.number or None) if self.saved else None

    @property
    def student_id(self) -> str:
        """The id that the work was done under."""
        return self.saved.student_id if self.saved and self.shown else self.run_id


@dataclass
class Result:
    """The student's cells and their outputs are kept apart from this, as they are large."""

    fingerprint: str  # of the work, the tests and the limits; it stands while they do
    work: str = ""  # a digest of the files that were graded
    attempt: str = ""  # the content of the attempt whose notebook was among them
    graded_with: str = ""  # a digest of the grader and the wording; if empty, `grade` tries again
    cause: str = ""  # why nothing could be graded; the next three then stay as they last were
    scores: dict[str, float | None] = field(default_factory=dict)  # the automatic ones, by cell id
    bases: dict[str, Basis] = field(default_factory=dict)  # by cell id
    blank: list[str] = field(default_factory=list)  # the ids of the cells of unanswered exercises
    timestamp: datetime | None = None  # when it was handed in, in UTC
    notes: list[str] = field(default_factory=list)  # for the student
    attention: list[str] = field(default_factory=list)  # for the student and the instructor
    faulty_tests: list[str] = field(default_factory=list)  # private: they may quote hidden data
    holds: list[Hold] = field(default_factory=list)  # private too
    unused: dict[str, list[str]] = field(default_factory=dict)  # by file: its status, and why
    autograded: dict[str, str] = field(default_factory=dict)  # a digest of each file put there
    was_stopped: bool = False  # whether a limit or a crash ended a cell
    earlier_total: float | None = None  # before this work replaced other work
    table: TableUse | None = None  # in an assignment

    @property
    def notes_for_student(self) -> list[str]:
        return [*self.notes, *self.attention]
