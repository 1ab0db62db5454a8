"""Manual marks, what each was given for, and what a cell then scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Basis:
    """What a manual mark on one cell is given for. None stands for what is not known."""

    answer: str  # a digest of the exercise's own cells
    automatic: float | None = None  # the score that the mark overrides
    # A digest of the student's own analysis, which a written answer may describe.
    code: str | None = None
    data: str | None = None  # a digest of the student's own files that the code read

    def differs(self, other: "Basis") -> bool:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return any(None not in pair and pair[0] != pair[1] for pair in pairs)


@dataclass(frozen=True)
class ManualMark:
    """What a person has entered on one cell."""

    score: float | None = None
    extra: float | None = None  # extra credit, from nbgrader's own tools
    comment: str = ""
    unconfirmed: bool = False  # whether a person must look again before the score counts
    items: tuple[str, ...] = ()  # the ids of the rubric items that gave the score
    adjust: float = 0  # what the marker added to the items' score

    @property
    def has_score(self) -> bool:
        return self.score is not None or bool(self.extra)


@dataclass(frozen=True)
class RecordedMark:
    """A manual mark, with all that is needed to tell whether it still applies."""

    cell: str  # its id
    mark: ManualMark
    basis: Basis | None  # None if it is not known what the marker read
    out_of: float | None  # what the cell was worth; None for one that takes only a comment
    attempt: str = ""  # the content of the attempt that counted, which it follows in a separation
    first_student: str = ""  # whose it was before `link` moved it
    answer: str = ""  # the text that was marked, kept once other work has replaced it

    def is_about(self, basis: Basis | None) -> bool:
        if self.basis is None or basis is None:
            return self.basis is basis
        return not self.basis.differs(basis)

    def is_on_another_answer(self, basis: Basis | None) -> bool:
        """Whether the marker is known to have read something other than this answer."""
        return bool(self.basis and basis and self.basis.answer != basis.answer)


def mark_in_force(
    recorded: Sequence[RecordedMark], basis: Basis | None, points: float | None, is_blank: bool
) -> ManualMark:
    """Return the latest of one cell's marks that is for this answer and these points.

    Failing that, return the latest of all, to be confirmed. A blank answer takes no other
    answer's score.
    """
    for each in reversed(recorded):
        if each.is_about(basis) and each.out_of == points:
            return each.mark
    usable = [each for each in recorded if not (is_blank and each.is_on_another_answer(basis))]
    latest = usable[-1].mark if usable else ManualMark(comment=recorded[-1].mark.comment)
    return replace(latest, unconfirmed=latest.has_score)


@dataclass(frozen=True)
class CellScore:
    """What one marked cell comes to."""

    automatic: float | None  # None if a person must decide
    manual: ManualMark

    @property
    def score(self) -> float:
        given = self.automatic if self.manual.score is None else self.manual.score
        return (given or 0) + (self.manual.extra or 0)

    @property
    def needs_marking(self) -> bool:
        return self.manual.unconfirmed or (self.automatic is None and self.manual.score is None)
