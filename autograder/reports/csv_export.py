"""Marks as a plain CSV."""

from autograder.common.spreadsheet import write_rows
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import Standing
from autograder.intake.names import Student
from autograder.reports.filling import as_number

_TITLES = "student_id name email lms_id score max_score late_penalty status notes extension group"


def plain_csv(state: OpenLesson, standings: list[Standing], absent: list[Student]) -> bytes:
    most = as_number(state.lesson.points)

    def row(who: Student, marks: list[str], group: Student | None = None) -> list[str]:
        history = state.ledger.students.get((group or who).id)
        extension = (
            state.course.shown(history.extension.until) if history and history.extension else ""
        )
        return [
            who.id,
            who.name,
            who.email,
            who.lms_user_id,
            *marks,
            extension,
            group.label if group else "",
        ]

    rows = [_TITLES.split()]
    for standing in standings:
        score, penalty = as_number(standing.total), as_number(standing.penalty or None)
        marks = [score, most, penalty, standing.status, " ".join(standing.attention)]
        rows.append(row(standing.student, marks, standing.group))
    rows += [row(student, ["", most, "", "not handed in", ""]) for student in absent]
    # Without the byte-order mark, Excel misreads accented names.
    return write_rows(rows).encode("utf-8-sig")
