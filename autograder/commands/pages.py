"""Keeps a lesson's feedback and report up to date with the record."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.autograding.fingerprints import grader_digest
from autograder.common.errors import UserError
from autograder.common.files import digest, write_file
from autograder.course.folder import Course
from autograder.gradebook.database import Records
from autograder.gradebook.open_lesson import OpenLesson, read_ledger
from autograder.gradebook.rubrics import rubrics_of
from autograder.gradebook.standings import Standing, standings
from autograder.opening import open_course
from autograder.reports.absent import absent_students, has_handed_in

if TYPE_CHECKING:
    from autograder.reports.class_report import Report


def write_pages(state: OpenLesson) -> "Report":
    """Write everyone's feedback, and the report."""
    # Every command imports this file, and most have no page to write.
    from autograder.reports.class_report import Report
    from autograder.reports.feedback import Feedback

    report = Report(state)
    rubrics = rubrics_of(state.lesson, state.records)
    for standing in standings(state):
        feedback = Feedback(standing, rubrics)
        feedback.write()
        report.add(feedback)
    report.write()
    write_file(_stamp_file(state.course, state.lesson.name), _stamp(state, report.standings))
    return report


def standings_as_shown(state: OpenLesson) -> list[Standing]:
    """Return the standings, having written the pages again if any is missing or outdated."""
    from autograder.reports.feedback import page_files

    found = standings(state)
    pages = [path for standing in found if has_handed_in(standing) for path in page_files(standing)]
    pages.append(state.course.report_file(state.lesson.name))
    is_whole = all(path.is_file() for path in pages)
    if not is_whole or _written(state.course, state.lesson.name) != _stamp(state, found):
        write_pages(state)
    return found


def catch_up_pages(course: Course) -> None:
    """Write the pages of each lesson that has been marked since they were last written.

    That is left undone if the terminal was closed on `mark`.
    """
    # Whatever is wrong with the course, the command that follows will say so if it matters.
    with suppress(UserError, OSError), open_course(course, wait=False) as opened:
        for name, lesson_id in opened.ids.items():
            records = Records(opened.db, lesson_id)
            logged = _written(course, name).partition(" ")[0]
            if logged != str(records.last_logged()) and read_ledger(records).has_work:
                write_pages(opened.open_lesson(name))


def _stamp(state: OpenLesson, shown: list[Standing]) -> str:
    """Say how far the log has got, and digest what may change with no line in it."""
    lesson = state.lesson
    names = [notebook.name for notebook in lesson.notebooks]
    absent = absent_students(state, shown)
    content = ascii([names, lesson.worth, grader_digest(lesson), absent, *map(_marks_of, shown)])
    return f"{state.records.last_logged()} {digest(content.encode())}"


def _marks_of(standing: Standing) -> list[object]:
    scores = [cell.score for cell in standing.scores.values()]
    numbers = map(float, (standing.so_far, standing.seconds_late, *scores))
    comments = [each.mark.comment for each in standing.submission.marks]
    return [standing.student, standing.result.fingerprint, standing.status, *numbers, *comments]


def _written(course: Course, lesson: str) -> str:
    """Return the stamp of a lesson's pages, as they were last written."""
    path = _stamp_file(course, lesson)
    return path.read_text(encoding="ascii", errors="replace") if path.is_file() else "0"


def _stamp_file(course: Course, lesson: str) -> Path:
    return course.report_file(lesson).with_name(f".{lesson}.written")
