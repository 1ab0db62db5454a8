"""All that grading found out about one submission, as it is kept beside the autograded notebook."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from autograder.files import FORMAT, write_json
from autograder.sandbox.outputs import Output

_FILE = "pca-course.json"
# Starts a note that is for the instructor alone, since the error may quote hidden data.
FAULTY_TEST = "A test itself failed"


@dataclass(frozen=True)
class Mark:
    """What one cell earned; None if a person must decide. The message is safe to show."""

    score: float | None
    state: str = ""
    message: str = ""
    mistake: str = ""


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
    unused: dict[str, list[str]] = field(default_factory=dict)  # by file: its fate, and why

    @classmethod
    def load(cls, folder: Path) -> "Result | None":
        try:
            stored = json.loads((folder / _FILE).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        del stored["format"]
        for name, notebook in stored["notebooks"].items():
            stored["notebooks"][name] = NotebookResult(
                {cell: Mark(**mark) for cell, mark in notebook["marks"].items()},
                {cell: [Work(**w) for w in work] for cell, work in notebook["work"].items()},
                [Work(**work) for work in notebook["elsewhere"]],
            )
        return cls(**stored)

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE, {"format": FORMAT} | asdict(self))

    @property
    def notes_for_student(self) -> list[str]:
        return [*self.notes, *(note for note in self.attention if not note.startswith(FAULTY_TEST))]

    @property
    def scores(self) -> dict[tuple[str, str], float | None]:
        return {
            (name, cell): mark.score
            for name, notebook in self.notebooks.items()
            for cell, mark in notebook.marks.items()
        }
