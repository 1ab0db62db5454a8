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


def term_csv(course: Course, lessons: Sequence[LessonMarks], students: Sequence[Student]) -> bytes:
    """Work that was not handed in counts as 0. A mark that is not final leaves the total blank.

    A lesson that a student is excused from is in neither their total nor what that is out of.
    """
    weights = {lesson.name: _weight(course, lesson) for lesson in lessons}
    points = {lesson.name: lesson.points for lesson in lessons}
    dropping = _drop_lowest(course)
    titles = ["student_id", "name", "email", "lms_id", *points]
    rows = [[*titles, "total", "max_total", "notes", "per_cent"]]
    for student in students:
        own = {lesson.name: lesson.standings.get(student.id) for lesson in lessons}
        marks = {
            name: standing.total if standing else 0
            for name, standing in own.items()
            if weights[name] and points[name] and not (standing and standing.is_excused)
        }
        notes = [f"{name}: {note}." for name in own if (note := _note(own[name]))]
        most = sum(weights[name] for name in marks)
        total = None
        per_cent = None
        if marks and None not in marks.values():
            shares = {name: (mark or 0) / points[name] for name, mark in marks.items()}
            kept = best_to_keep(shares, weights, max(1, len(shares) - dropping))
            mean = _mean(shares, weights, kept)
            total = most * mean
            per_cent = 100 * mean
            notes += [f"{name} is dropped." for name in shares if name not in kept]
        who = [student.id, student.name, student.email, student.lms_user_id]
        totals = [as_number(total), as_number(most), " ".join(notes), as_number(per_cent)]
        rows.append([*who, *map(_cell, own.values()), *totals])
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
