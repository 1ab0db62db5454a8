"""One notebook of a lesson, and the exercises in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.assignment.variant import Variant
from autograder.notebooks.cells import Cell, Role, core_end, titles

_OWN_TABLE_CHECK = re.compile(r"\bown_(table|analysis)\(")


@dataclass
class Exercise:
    """An answer cell with its prompt and its marked cells, as positions in the notebook."""

    title: str
    section: str
    prompt: str
    answer: int
    marked: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Notebook:
    """One notebook in four versions, cell for cell.

    `master` has the tests but no solutions. `visible` has no hidden tests either, and `released`
    is that with its checks sealed.
    """

    name: str  # that of the file which students have, without its ending
    solution: list[Cell]
    master: list[Cell]
    visible: list[Cell]
    released: list[Cell]
    released_file: Any = None  # `released`, as nbformat writes it
    id: str = ""  # its first name in this course, which it keeps if it is renamed
    folder: Path = Path()  # where its test cells open files
    is_trusted: bool = False  # whether its test cells may run outside the sandbox
    hidden: frozenset[int] = frozenset()  # the positions of the cells that hold a hidden test
    variant: Variant | None = None  # in an assignment, the one that it is being judged on

    @classmethod
    def as_handed_out(cls, name: str, cells: list[Cell]) -> "Notebook":
        """Return the notebook as far as a student's kit tells it: no solution or hidden test."""
        return cls(name, cells, cells, cells, cells)

    def cell_id(self, position: int) -> str:
        """Return what the course's record calls the cell at this position."""
        return f"{self.id}/{self.released[position].name}"

    def answer_ids(self, positions: Iterable[int]) -> tuple[str, ...]:
        """Return the id of the answer that each of these cells is, or marks."""
        answers = {at: exercise.answer for exercise in self.exercises for at in exercise.marked}
        return tuple(map(self.cell_id, sorted({answers.get(at, at) for at in positions})))

    @cached_property
    def opens_table_at(self) -> int | None:
        """In an assignment, the position of the cell that calls `my_table`."""
        code = [cell.source if cell.kind == "code" else "" for cell in self.solution]
        return next((at for at, source in enumerate(code) if "my_table(" in source), None)

    def is_hidden(self, position: int) -> bool:
        return position in self.hidden

    @property
    def opening(self) -> tuple[str, str]:
        """Its title, and the question in bold that opens it."""
        text = "".join(cell.source for cell in self.released[:1])
        title = re.search(r"^# (.+)", text, re.M)
        question = re.search(r"\*\*([^*]+\?)\*\*", text)
        return title[1] if title else self.name, " ".join(question[1].split()) if question else ""

    @cached_property
    def core_end(self) -> int:
        """The position at which the optional part, "Going further", begins."""
        return core_end(self.released)

    def is_optional(self, exercise: Exercise) -> bool:
        """Whether it stands under "Going further", and is worth no points."""
        is_worth_points = any(self.released[at].points for at in exercise.marked)
        return exercise.answer >= self.core_end and not is_worth_points

    @cached_property
    def exercises(self) -> list[Exercise]:
        exercises: list[Exercise] = []
        title = ""
        sections = titles(self.released, deepest=2)
        prompt: list[str] = []
        for position, cell in enumerate(self.released):
            if headings := cell.headings:
                title = headings[-1][2]
                prompt = [cell.source[headings[-1].end() :]]
            elif cell.role is Role.PROSE:
                prompt.append(cell.source)
            if cell.role is Role.ANSWER or cell.is_manual or (cell.points and not exercises):
                text = "\n\n".join(prompt)
                exercises.append(Exercise(title or cell.name, sections[position], text, position))
                title = ""
                prompt = []
            if cell.points is not None and exercises:
                exercises[-1].marked.append(position)
        return exercises

    @cached_property
    def untested_code(self) -> frozenset[int]:
        """The positions of the code answers that no test looks at, such as a project's."""
        return frozenset(
            exercise.answer
            for exercise in self.exercises
            if self.released[exercise.answer].kind == "code"
            and all(self.released[at].role is not Role.TEST for at in exercise.marked)
        )

    @cached_property
    def on_own_table(self) -> frozenset[int]:
        """The positions of the answers that are checked against a table that the student brings."""
        return frozenset(
            exercise.answer
            for exercise in self.exercises
            if any(_OWN_TABLE_CHECK.search(self.master[at].source) for at in exercise.marked)
        )

    @property
    def own_analysis(self) -> frozenset[int]:
        """The positions of the code answers that differ by student, which a report may describe."""
        return self.untested_code | self.on_own_table

    def title_of(self, position: int) -> str:
        """Return the title of the exercise that a cell belongs to, or else its heading."""
        for exercise in self.exercises:
            if position == exercise.answer or position in exercise.marked:
                return exercise.title
        return titles(self.released)[position] or self.name

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each named cell's position."""
        return {cell.name: at for at, cell in enumerate(self.released) if cell.name}
