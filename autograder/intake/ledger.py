"""What a lesson's downloads said about each student, and what became of each file."""

import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path

from autograder.course.folder import Course
from autograder.files import FORMAT, write_json


class Fate(StrEnum):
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
class Handover:
    layout: str = ""
    attempt: str = ""
    late: bool = False
    participant: str = ""
    notes: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)


@dataclass
class Ledger:
    ids: dict[str, dict[str, str]] = field(default_factory=dict)  # by layout, then sender's key
    students: dict[str, Handover] = field(default_factory=dict)
    files: dict[str, Received] = field(default_factory=dict)  # by path in the download

    @staticmethod
    def folder(course: Course, lesson: str) -> Path:
        return course.root / "received" / lesson

    @classmethod
    def load(cls, course: Course, lesson: str) -> "Ledger":
        path = cls.folder(course, lesson) / "ledger.json"
        if not path.is_file():
            return cls()
        stored = json.loads(path.read_bytes())
        return cls(
            stored["ids"],
            {student: Handover(**fields) for student, fields in stored["students"].items()},
            {name: Received(**fields) for name, fields in stored["files"].items()},
        )

    def save(self, course: Course, lesson: str) -> None:
        write_json(self.folder(course, lesson) / "ledger.json", {"format": FORMAT} | asdict(self))
