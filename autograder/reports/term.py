"""The whole term as one CSV: a column for each lesson, and a total."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.common.errors import UserError
from autograder.course.folder import CONFIG_FILE, Course
from autograder.gradebook.standings import Standing
from autograder.record.names import Student
from autograder.reports.canvas_export import EXCUSED
from autograder.reports.csv_export import as_csv
from autograder.reports.filling import as_number


@dataclass(frozen=True)
class LessonMarks:
    name: str
    points: float
    standings: Mapping[str, Standing]  # by student


@dataclass(frozen=True)
class TermTotal:
    """One student's total. It has no `share` while a mark is not final, or if no lesson counts."""

    out_of: float
    share: float | None = None  # from 0 to 1
    dropped: tuple[str, ...] = ()  # the lessons' names

    @property
    def total(self) -> float | None:
        return None if self.share is None else self.out_of * self.share


def term_totals(
    course: Course, lessons: Sequence[LessonMarks], students: Sequence[Student]
) -> dict[str, TermTotal]:
    """Return each student's total, by id. Work that was not handed in counts as 0.

    A lesson that a student is excused from is in neither their total nor what that is out of.
    """
    weights = {lesson.name: _weight(course, lesson) for lesson in lessons}
    points = {lesson.name: lesson.points for lesson in lessons}
    dropping = _drop_lowest(course)
    totals = {}
    for student in students:
        own = {lesson.name: lesson.standings.get(student.id) for lesson in lessons}
        marks = {
            name: standing.total if standing else 0
            for name, standing in own.items()
            if weights[name] and points[name] and not (standing and standing.is_excused)
        }
        out_of = sum(weights[name] for name in marks)
        if not marks or None in marks.values():
            totals[student.id] = TermTotal(out_of)
            continue
        shares = {name: (mark or 0) / points[name] for name, mark in marks.items()}
        kept = best_to_keep(shares, weights, max(1, len(shares) - dropping))
        dropped = tuple(name for name in shares if name not in kept)
        totals[student.id] = TermTotal(out_of, _mean(shares, weights, kept), dropped)
    return totals


def term_csv(course: Course, lessons: Sequence[LessonMarks], students: Sequence[Student]) -> bytes:
    totals = term_totals(course, lessons, students)
    titles = ["student_id", "name", "email", "lms_id", *(lesson.name for lesson in lessons)]
    rows = [[*titles, "total", "max_total", "notes", "per_cent"]]
    for student in students:
        own = {lesson.name: lesson.standings.get(student.id) for lesson in lessons}
        term = totals[student.id]
        notes = [f"{name}: {note}." for name in own if (note := _note(own[name]))]
        notes += [f"{name} is dropped." for name in term.dropped]
        per_cent = None if term.share is None else 100 * term.share
        who = [student.id, student.name, student.email, student.lms_user_id]
        sums = [as_number(term.total), as_number(term.out_of), " ".join(notes), as_number(per_cent)]
        rows.append([*who, *map(_cell, own.values()), *sums])
    return as_csv(rows)


def _cell(standing: Standing | None) -> str:
    if not standing:
        return ""
    return EXCUSED if standing.is_excused else as_number(standing.total)


def _note(standing: Standing | None) -> str:
    if not standing:
        return "not handed in"
    if standing.total is None:
        return standing.status
    return f"adjusted by {standing.adjustment.points:+g}" if standing.adjustment else ""


def best_to_keep(
    shares: Mapping[str, float], weights: Mapping[str, float], count: int
) -> list[str]:
    """Return the `count` lessons with the greatest weighted mean, by Dinkelbach's method.

    With unequal weights, the lowest percentage is not always the best to drop.
    """
    best = -1.0
    kept = list[str]()
    while True:
        gains = {name: weights[name] * (share - best) for name, share in shares.items()}
        better = sorted(gains, key=gains.__getitem__, reverse=True)[:count]
        if (mean := _mean(shares, weights, better)) <= best + 1e-12:
            return kept
        best = mean
        kept = better


def _mean(shares: Mapping[str, float], weights: Mapping[str, float], names: list[str]) -> float:
    return sum(weights[n] * shares[n] for n in names) / (sum(weights[n] for n in names) or 1)


def _weight(course: Course, lesson: LessonMarks) -> float:
    """Return what a lesson is worth in the total: its weight if any is set, or else its points."""
    if not course.config.Course.get("weights"):
        return lesson.points
    try:
        (weight,) = map(float, course.setting("weights", lesson.name) or [])
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise UserError(
            f"c.Course.weights in {CONFIG_FILE} needs a number for {lesson.name}. Give it 0 to "
            "leave it out of the total."
        )
    return weight


def _drop_lowest(course: Course) -> int:
    count = course.config.Course.get("drop_lowest", 0)
    if not isinstance(count, int) or count < 0:
        raise UserError(f"c.Course.drop_lowest in {CONFIG_FILE} is a number of lessons, such as 1.")
    return count
