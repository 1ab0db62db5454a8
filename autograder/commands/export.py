"""`pca-course export`: write marks, feedback or a Gradescope autograder."""

import re
from pathlib import Path

from autograder.commands.gradescope import write_autograder
from autograder.commands.lesson_state import absent_students, opened, refresh, require_submitters
from autograder.common.errors import UserError
from autograder.common.files import write_file, write_zip
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.intake.identity import Student
from autograder.reports import exports
from autograder.reports.class_report import Report


def export_lesson(
    course: Course,
    name: str,
    to: str,
    lms_file: Path | None,
    column: str | None,
    output: Path | None,
) -> None:
    is_zip = to in ("feedback", "gradescope")
    if (to in ("canvas", "moodle")) != bool(lms_file):
        raise UserError(
            "--to canvas and --to moodle fill in the file that you download from the LMS, given "
            "with --gradebook FILE. The other formats take no such file."
        )
    with opened(course, name) as (lesson, gradebook):
        ending = f"{to}.zip" if is_zip else f"{to.replace('csv', 'marks')}.csv"
        path = output or course.root / "exports" / f"{lesson.name}-{ending}"
        if lms_file and path.resolve() == lms_file.resolve():
            raise UserError(
                "That would overwrite the file that you downloaded. Give another --output."
            )
        if to == "gradescope":
            write_autograder(course, lesson, path)
        else:
            require_submitters(course, lesson)
            report = refresh(course, lesson, gradebook)
            if to == "feedback":
                write_zip(path, _feedback_files(course, lesson, report))
            else:
                _write_marks(
                    path, lesson, report, absent_students(gradebook, report), to, lms_file, column
                )
    print(f"Wrote {path}")


def _feedback_files(course: Course, lesson: Lesson, report: Report) -> dict[str, Path]:
    """Moodle hands each file in a folder of this name back to its student."""
    files = {}
    for standing in report.standings:
        student, number = standing.student, standing.details.participant
        name = re.sub(r"[/_]", " ", student.name)
        folder = f"{name}_{number}_assignsubmission_file_" if number else student.id
        for notebook in lesson.notebooks:
            page = (
                course.students_folder("feedback", student.id, lesson.name)
                / f"{notebook.name}.html"
            )
            files[f"{folder}/{page.name}"] = page
    return files


def _write_marks(
    path: Path,
    lesson: Lesson,
    report: Report,
    absent: list[Student],
    to: str,
    lms_file: Path | None,
    column: str | None,
) -> None:
    if lms_file:
        fill = exports.canvas if to == "canvas" else exports.moodle
        filled = fill(lms_file, lesson, report.standings, column)
    else:
        filled = exports.plain_csv(lesson, report.standings, absent)
    write_file(path, filled.content)
    blank = [f"{s.student.id} ({s.status})" for s in report.standings if s.total is None]
    if blank:
        more = ", and others" if len(blank) > 8 else ""
        print(f"Left blank, with no final mark ({len(blank)}): {', '.join(blank[:8])}{more}.")
    for note in filled.notes:
        print(note)
