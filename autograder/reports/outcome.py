"""How one student did on one exercise, in the words that the page and the notebook both use."""

from dataclasses import dataclass

from autograder.checks.engine.verdict import State
from autograder.gradebook.rubrics import NO_MARKS, Rubric
from autograder.notebooks.guides import RubricItem
from autograder.notebooks.lesson_notebook import Exercise
from autograder.record.marks import CellScore
from autograder.reports.render import as_points, out_of
from autograder.running.marks import AutomaticMark
from autograder.running.work import Work


@dataclass(frozen=True)
class Part:
    """A marked cell."""

    label: str
    points: float
    grade: CellScore
    mark: AutomaticMark
    rubric: Rubric

    @property
    def ticked(self) -> list[RubricItem]:
        return [item for item in self.rubric if item.id in self.grade.manual.items]

    @property
    def is_overridden(self) -> bool:
        """Whether a person has given a score other than the automatic one."""
        given = self.grade.manual.score
        return self.mark.score is not None and given not in (None, self.mark.score)

    @property
    def is_right(self) -> bool:
        return self.grade.score >= self.points if self.points else self.mark.state == State.RIGHT

    @property
    def is_blank(self) -> bool:
        return self.mark.state == State.UNATTEMPTED and not self.grade.score

    @property
    def is_diagnosed(self) -> bool:
        """Whether the check named a mistake, and no marker has since given full marks."""
        return bool(self.mark.mistake) and not (self.is_overridden and self.is_right)

    @property
    def is_ungraded(self) -> bool:
        """Whether it is a written answer that is only for practice."""
        return not self.points and self.mark.score is None

    @property
    def style(self) -> str:
        """The class of its box in the page."""
        if self.is_ungraded or self.grade.needs_marking:
            return ""
        if self.is_right:
            return "right"
        return "" if self.is_blank else "wrong"

    @property
    def heading(self) -> str:
        if self.is_ungraded:
            return "This answer is worth no points, and is not marked."
        if self.grade.needs_marking:
            return "○ Still to be marked."
        if self.is_right:
            symbol = "✔"
        elif self.is_blank:
            symbol = "○"
        else:
            symbol = "◐" if self.grade.score else "✘"
        if self.points or self.grade.score:
            return f"{symbol} {self.label}: {out_of(self.grade.score, self.points)}."
        return f"{symbol} {self.label}: {'right' if self.is_right else 'not yet'}, for practice."

    @property
    def explanation(self) -> str:
        """What the check found, and how a marker came to give something else."""
        if self.is_ungraded:
            return ""
        if self.grade.needs_marking:
            return self.mark.message
        if self.is_overridden:
            automatic = out_of(self.mark.score or 0, self.points)
            said = f"The marker set these points. The check had given {automatic}."
            return f"{said} {self.mark.message}".strip()
        if self.is_blank:
            return "Not attempted."
        if self.mark.score is None and not (self.is_right or self.grade.manual.items):
            return "The marker read your answer, and entered this mark without the rubric."
        return self.mark.message

    @property
    def steps(self) -> list[tuple[float, str]]:
        """What was added to full marks, or taken from them, each with its reason in Markdown."""
        manual = self.grade.manual
        if self.grade.needs_marking:
            return []
        steps = [(item.points, item.text) for item in self.ticked]
        if NO_MARKS in manual.items and not self.is_blank:
            steps.insert(0, (-self.points, "The marker read your answer, and chose “No marks”."))
        if manual.items and manual.score is not None and not self.is_blank:
            if manual.adjust:
                steps.append((manual.adjust, "The marker's own adjustment, beyond the rubric."))
            beyond = manual.score - self.points - sum(points for points, _ in steps)
            if round(beyond, 2):
                steps.append((beyond, f"A mark stays between 0 and {as_points(self.points)}."))
        if manual.extra:
            steps.append((manual.extra, "Extra credit."))
        return steps


@dataclass(frozen=True)
class Outcome:
    """One exercise, with the student's answer to it."""

    exercise: Exercise
    work: list[Work]
    parts: list[Part]
    comment: str
    is_comment_old: bool
    is_dropped: bool

    @property
    def points(self) -> float:
        return sum(part.points for part in self.parts)

    @property
    def score(self) -> float:
        return round(sum(part.grade.score for part in self.parts), 2)

    @property
    def is_unmarked(self) -> bool:
        return any(part.grade.needs_marking for part in self.parts)

    @property
    def is_short(self) -> bool:
        """Whether it has been marked, and has lost points."""
        return self.score < self.points and not self.is_unmarked

    @property
    def summary(self) -> str:
        """Its mark, for the table at the top. It is empty if there is nothing to mark."""
        if self.is_dropped:
            return "not counted"
        if self.is_unmarked:
            so_far = f"{as_points(self.score)} so far" if self.score else "to be marked"
            return f"{so_far} / {as_points(self.points)}"
        if self.points or self.score:
            return out_of(self.score, self.points)
        return "practice" if self.parts else ""

    @property
    def comment_heading(self) -> str:
        return f"From the marker{', on your earlier answer' if self.is_comment_old else ''}:"

    @property
    def remarks(self) -> list[str]:
        """What the student might do next."""
        remarks = []
        by_marker = [p for p in self.parts if p.grade.manual.score is not None and not p.is_right]
        is_explained = all(p.ticked or p.mark.mistake or p.is_blank for p in by_marker)
        if self.is_short and not (is_explained or self.comment):
            remarks.append("The marker left no comment. Ask your instructor what was missing.")
        if self.is_short and self.exercise.section:
            remarks.append(f"To reread: {self.exercise.section}")
        return remarks
