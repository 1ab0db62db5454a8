"""Marks as a plain CSV."""

from autograder.common.spreadsheet import write_rows
from autograder.course.lesson import Lesson
from autograder.gradebook.mark_log import LogLine
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import Standing
from autograder.record.names import Student
from autograder.reports.absent import (
    Absent,
    absence_notes,
    absent_students,
    has_time_left,
    require_known_owners,
)
from autograder.reports.filling import as_number

_TITLES = "student_id name email lms_id score max_score late_penalty status notes extension group"


def plain_csv(
    state: OpenLesson,
    standings: list[Standing],
    by_exercise: bool,
    with_zeros: bool,
) -> tuple[bytes, list[str]]:
    """Return a row for each student, and notes. `by_exercise` adds a column for each exercise."""
    if with_zeros:
        require_known_owners(standings)
    most = as_number(state.lesson.points)

    def row(who: Student, marks: list[str], group: Student | None = None) -> list[str]:
        granted = state.ledger.of((group or who).id).extension
        extension = state.course.shown(granted.until) if granted else ""
        return [
            who.id,
            who.name,
            who.email,
            who.lms_user_id,
            *marks,
            extension,
            group.label if group else "",
        ]

    exercises = _exercises(state.lesson) if by_exercise else []
    rows = [[*_TITLES.split(), *(title for title, _ in exercises)]]
    for standing in standings:
        score = as_number(standing.total)
        penalty = "" if standing.is_excused else as_number(standing.penalty or None)
        marks = [score, most, penalty, standing.status, " ".join(_notes(standing))]
        scores = [as_number(_score(standing, keys)) for _, keys in exercises]
        rows.append(row(standing.student, marks, standing.group) + scores)
    absent = absent_students(state, standings)
    missing = [Absent(student.label, has_time_left(state, student)) for student in absent]
    for student, absence in zip(absent, missing, strict=True):
        score = "0" if with_zeros and not absence.has_time_left else ""
        rows.append(row(student, [score, most, "", "not handed in", ""]) + [""] * len(exercises))
    return as_csv(rows), absence_notes(state, missing, with_zeros)


def _notes(standing: Standing) -> list[str]:
    adjustment = standing.adjustment
    if not adjustment or standing.is_excused:
        return standing.attention
    return [f"Adjusted by {adjustment.points:+g}: {adjustment.reason}", *standing.attention]


def log_csv(state: OpenLesson) -> bytes:
    rows = [
        [
            state.course.shown(line.time),
            line.marker,
            line.student,
            line.question,
            line.before,
            line.after,
        ]
        for line in state.records.log(LogLine)
    ]
    return as_csv([["time", "marker", "student_id", "question", "before", "after"], *rows])


def as_csv(rows: list[list[str]]) -> bytes:
    # Without the byte-order mark, Excel misreads accented names.
    return write_rows(rows).encode("utf-8-sig")


def _exercises(lesson: Lesson) -> list[tuple[str, list[str]]]:
    """Return the title of each exercise's column, with its cells that count."""
    found = []
    for notebook in lesson.notebooks:
        prefix = f"{notebook.name}: " if len(lesson.notebooks) > 1 else ""
        for exercise in notebook.exercises:
            cells = [notebook.cell_id(at) for at in exercise.marked]
            if keys := [key for key in cells if key in lesson.worth]:
                points = sum(lesson.worth[key] for key in keys)
                found.append((f"{prefix}{exercise.title} (out of {points:g})", keys))
    return found


def _score(standing: Standing, keys: list[str]) -> float | None:
    if (
        not standing.is_graded
        or standing.given is not None
        or standing.holds
        or standing.is_excused
    ):
        return None
    grades = [standing.scores[key] for key in keys if key in standing.scores]
    return None if any(g.needs_marking for g in grades) else sum(g.score for g in grades)
