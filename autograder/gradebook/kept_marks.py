"""Keeps manual marks whose answers no longer count, and gives them back if those answers return."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.common.records import read_record, write_record
from autograder.course.folder import Course
from autograder.gradebook.entries import HandMark, Key
from autograder.grading.result import Basis
from autograder.intake.ledger import Ledger


@dataclass(frozen=True)
class KeptMark:
    """`basis` is what it was given for, and `owner` whose work that was, if they are known."""

    notebook: str
    cell: str
    basis: Basis | None
    mark: HandMark
    owner: str = ""
    answer: str = ""  # its text, to show beside the answer that replaced it


@dataclass
class KeptMarks:
    marks: list[KeptMark] = field(default_factory=list)

    @classmethod
    def load(cls, course: Course, lesson: str, student: str) -> "KeptMarks":
        return read_record(_path(course, lesson, student), cls, dict) or cls()

    def save(self, course: Course, lesson: str, student: str) -> None:
        if self.marks:
            write_record(_path(course, lesson, student), self)
        else:
            _path(course, lesson, student).unlink(missing_ok=True)

    def keep(
        self,
        marks: Mapping[Key, HandMark],
        bases: Mapping[Key, Basis],
        answers: Mapping[Key, str],
        owner: str = "",
    ) -> None:
        for key, mark in marks.items():
            # One that awaits confirming was given for some other answer, as a bare comment may be.
            plain = replace(mark, needs_confirming=False)
            is_left_over = mark.needs_confirming or mark == HandMark(comment=mark.comment)
            if is_left_over and any(
                (k.notebook, k.cell, k.mark) == (*key, plain) for k in self.marks
            ):
                continue
            kept = KeptMark(*key, bases.get(key), plain, owner, answers.get(key, ""))
            if mark.needs_confirming:
                kept = replace(kept, basis=None, answer="")
            if kept not in self.marks:
                self.marks.append(kept)

    def given_for(self, key: Key, basis: Basis) -> HandMark | None:
        """Return the latest mark that was given to this very answer."""
        fitting = [
            k for k in self.marks if k.cell == key[1] and k.basis and not k.basis.differs(basis)
        ]
        return fitting[-1].mark if fitting else None

    def give_back(
        self, bases: Mapping[Key, Basis], present: Mapping[Key, HandMark]
    ) -> dict[Key, HandMark]:
        """Return the marks to enter for these answers, and stop keeping them.

        A cell that has a mark keeps it. A mark whose answer is not known, or whose notebook is no
        longer the lesson's, goes to the cell of its name, to be confirmed.
        """
        notebooks: Collection[str] = {notebook for notebook, _ in bases}
        restored: dict[Key, HandMark] = {}
        latest_first = self.marks[::-1]
        for kept in sorted(latest_first, key=lambda kept: kept.basis is None):
            is_orphan = kept.notebook not in notebooks
            for key in [
                k for k in bases if k[1] == kept.cell and (is_orphan or k[0] == kept.notebook)
            ]:
                is_same_answer = bool(kept.basis and not kept.basis.differs(bases[key]))
                if key in restored:
                    continue
                if key in present:
                    if not (
                        is_same_answer
                        and replace(present[key], needs_confirming=False) == kept.mark
                    ):
                        continue
                elif not (is_same_answer or is_orphan or kept.basis is None):
                    continue
                restored[key] = replace(kept.mark, needs_confirming=not is_same_answer)
                self.marks.remove(kept)
                break
        return restored


def _path(course: Course, lesson: str, student: str) -> Path:
    return Ledger.folder(course, lesson) / "marks" / f"{student}.json"
