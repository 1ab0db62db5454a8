"""All that grading found out about one submission, as it is kept beside the autograded notebook."""

from dataclasses import dataclass, field
from pathlib import Path

from autograder.common.records import DamagedRecord, Json, read_record, write_record
from autograder.judging.judge import Mark
from autograder.sandbox.outputs import Output

_FILE = "pca-course.json"


@dataclass(frozen=True)
class Work:
    """One of the student's cells, with what it printed and drew."""

    kind: str
    source: str
    outputs: list[Output]


@dataclass
class NotebookResult:
    marks: dict[str, Mark]  # by the cell's name
    work: dict[str, list[Work]]  # by the name of each exercise's answer cell
    elsewhere: list[Work]  # the student's cells that belong to no exercise


@dataclass
class Result:
    """`cause` says why nothing could be graded. `answers` then stays that of the last grading."""

    fingerprint: str
    cause: str = ""
    notebooks: dict[str, NotebookResult] = field(default_factory=dict)
    answers: dict[str, dict[str, str]] = field(
        default_factory=dict
    )  # digests, by notebook and cell
    notes: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)
    faulty_tests: list[str] = field(default_factory=list)  # their errors may quote hidden data
    unused: dict[str, list[str]] = field(default_factory=dict)  # by file: its fate, and why

    @classmethod
    def load(cls, folder: Path) -> "Result | None":
        """Return the stored result, or None if there is no whole one, so that it is made again."""
        try:
            return read_record(folder / _FILE, cls, _from_format_1)
        except DamagedRecord:
            return None

    def save(self, folder: Path) -> None:
        write_record(folder / _FILE, self)

    @property
    def notes_for_student(self) -> list[str]:
        return [*self.notes, *self.attention]

    @property
    def scores(self) -> dict[tuple[str, str], float | None]:
        return {
            (name, cell): mark.score
            for name, notebook in self.notebooks.items()
            for cell, mark in notebook.marks.items()
        }


def _from_format_1(stored: Json) -> Json:
    """Give a field of its own to each fact that format 1 told by how a text began."""
    for notebook in stored["notebooks"].values():
        for mark in notebook["marks"].values():
            mark["mistake_is_option"] = mark["mistake"].startswith("chose")
    faulty = [note for note in stored["attention"] if note.startswith("A test itself failed")]
    attention = [note for note in stored["attention"] if note not in faulty]
    return stored | {"attention": attention, "faulty_tests": faulty}
