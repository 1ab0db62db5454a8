"""What a lesson's downloads said about each student, and what became of each file."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from autograder.common.records import read_record, write_record
from autograder.course.folder import Course


class FileStatus(StrEnum):
    ATTENTION = "needs attention"
    GRADED = "graded"
    SUPERSEDED = "superseded"
    IGNORED = "ignored"


@dataclass(frozen=True)
class Received:
    """`name` is the file's in the student's folder under submitted/, if it went there."""

    fate: str
    why: str = ""
    student: str = ""
    name: str = ""


@dataclass
class SubmissionDetails:
    layout: str = ""
    attempt: str = ""
    late: bool = False
    participant: str = ""
    notes: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)


@dataclass
class Ledger:
    ids: dict[str, dict[str, str]] = field(default_factory=dict)  # by layout, then sender's key
    students: dict[str, SubmissionDetails] = field(default_factory=dict)
    files: dict[str, Received] = field(default_factory=dict)  # by path in the download

    @staticmethod
    def folder(course: Course, lesson: str) -> Path:
        return course.root / "received" / lesson

    @classmethod
    def load(cls, course: Course, lesson: str) -> "Ledger":
        return read_record(cls.folder(course, lesson) / "ledger.json", cls, dict) or cls()

    def save(self, course: Course, lesson: str) -> None:
        write_record(self.folder(course, lesson) / "ledger.json", self)
