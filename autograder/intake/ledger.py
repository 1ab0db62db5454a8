"""The record of a lesson's intake: every attempt, every file, and the instructor's decisions."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from autograder.common.files import digest
from autograder.common.records import read_record, write_record
from autograder.course.folder import Course
from autograder.intake.format_1 import ledger_from_format_1
from autograder.intake.layouts import LAYOUTS, Sender


class FileStatus(StrEnum):
    ATTENTION = "needs attention"
    GRADED = "graded"
    SUPERSEDED = "superseded"
    IGNORED = "ignored"


@dataclass(frozen=True)
class Received:
    """A file of a download. `name` is the student's own for it."""

    fate: str
    why: str = ""
    student: str = ""
    name: str = ""
    digest: str = ""


@dataclass
class Attempt:
    """Files that were handed in together. A greater `order` is later, within one layout."""

    files: dict[str, str]  # each one's digest, by name
    layout: str
    sender: Sender
    order: str = ""
    late: bool | None = None  # if the LMS says
    notebooks: dict[str, str] = field(
        default_factory=dict
    )  # by file: which it is; "" if another lesson's
    is_readable: bool = False  # whether one of the lesson's notebooks in it can be read
    is_repeat: bool = False  # whether all of it had been seen before
    is_whole: bool = False  # whether it stands alone, with no file of an earlier attempt
    problems: list[str] = field(default_factory=list)
    download: int = 0  # which of the lesson's downloads first brought it
    first_student: str = ""  # whose it was before `link` moved it

    @property
    def key(self) -> str:
        return digest(ascii((sorted(self.files.items()), self.layout, self.order)).encode())[:12]

    @property
    def has_notebook(self) -> bool:
        return any(self.notebooks.values())

    @property
    def is_from_lms(self) -> bool:
        return self.layout in LAYOUTS


@dataclass(frozen=True)
class Doubt:
    """Something about who a student is that a person should look at."""

    text: str
    holds_marks: bool
    is_about_identity: bool = True

    @property
    def message(self) -> str:
        remedy = " To join two students, or part them, see: pca-course link --help"
        return self.text + remedy if self.is_about_identity else self.text


@dataclass(frozen=True)
class Extension:
    until: datetime
    seconds: float  # how far beyond the due date that was, as last written to the gradebook


@dataclass(frozen=True)
class GivenScore:
    """A total that the instructor gave outright, for the work with this digest."""

    score: float
    work: str
    out_of: float


@dataclass
class History:
    """All that is known of one student's handing in of one lesson."""

    attempts: list[Attempt] = field(default_factory=list)  # the earliest first
    doubts: list[Doubt] = field(default_factory=list)
    members: list[str] = field(default_factory=list)  # who shares the mark, if this is a group
    chosen: str = ""  # the key of the attempt that the instructor chose
    chosen_among: list[str] = field(default_factory=list)
    accepted: list[str] = field(default_factory=list)  # a digest of each hold that was accepted
    given: GivenScore | None = None
    extension: Extension | None = None
    # By student: what each had been granted before `link` joined them.
    before_link: dict[str, tuple[GivenScore | None, Extension | None]] = field(default_factory=dict)

    def sender_at(self, layout: str) -> Sender | None:
        """Return who this LMS last said that the work was from."""
        senders = (a.sender for a in reversed(self.attempts) if a.layout == layout)
        return next(senders, None)


@dataclass
class Ledger:
    ids: dict[str, dict[str, str]] = field(default_factory=dict)  # by layout, then sender's key
    students: dict[str, History] = field(default_factory=dict)
    files: dict[str, Received] = field(default_factory=dict)  # by path in the download
    to_place: list[str] = field(
        default_factory=list
    )  # students whose submitted/ is not yet written

    @staticmethod
    def folder(course: Course, lesson: str) -> Path:
        return course.root / "received" / lesson

    @classmethod
    def load(cls, course: Course, lesson: str) -> "Ledger":
        path = cls.folder(course, lesson) / "ledger.json"
        return read_record(path, cls, ledger_from_format_1) or cls()

    def save(self, course: Course, lesson: str) -> None:
        write_record(self.folder(course, lesson) / "ledger.json", self)

    def history(self, student: str) -> History:
        return self.students.setdefault(student, History())
