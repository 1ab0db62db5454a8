"""`pca-course export`: write marks, feedback or a Gradescope autograder."""

from collections.abc import Sequence
from pathlib import Path

from autograder.autograding.fingerprints import grader_digest
from autograder.commands.gradescope import automatic_points, write_autograder
from autograder.commands.shared import nothing_handed_in, say, write_pages
from autograder.common.errors import UserError
from autograder.common.files import write_file, write_zip
from autograder.course.folder import Course
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import Standing, by_student
from autograder.opening import open_course, open_lesson
from autograder.reports.canvas_export import canvas_column, fill_canvas, fill_column, read_canvas
from autograder.reports.csv_export import log_csv, plain_csv
from autograder.reports.feedback_export import feedback_files
from autograder.reports.moodle_export import fill_moodle
from autograder.reports.term import LessonMarks, term_csv

_FILLERS = {"canvas": fill_canvas, "moodle": fill_moodle}
_ENDINGS = {"csv": "marks.csv", "feedback": "feedback.zip", "gradescope": "gradescope.zip"}
_MOST_NAMED = 8


def export_lesson(
    course: Course,
    name: str,
    to: str,
    lms_file: Path | None,
    column: str | None,
    output: Path | None,
    encoding: str | None = None,
    by_exercise: bool = False,
) -> None:
    if by_exercise and to != "csv":
        raise UserError("--exercises goes with --to csv.")
    with open_lesson(course, name) as state:
        path = _output_path(course, state.lesson.name, to, lms_file, output)
        if to == "log":
            write_file(path, log_csv(state))
            print(f"Wrote {path}")
            return
        if to == "gradescope":
            write_autograder(course, state.lesson, path)
            print(f"In Gradescope, give the autograder {automatic_points(state.lesson):g} points.")
            print(f"Wrote {path}")
            return
        if not state.ledger.has_work:
            raise nothing_handed_in(state.lesson.name)
        report = write_pages(state)
        standings = by_student(report.standings)
        notes: list[str] = []
        if lms_file:
            content, notes = _FILLERS[to](state, standings, lms_file, column, encoding)
            write_file(path, content)
        elif to == "csv":
            write_file(path, plain_csv(state, standings, report.absent, by_exercise))
        else:
            write_zip(path, feedback_files(state, standings))
        for note in (
            *notes,
            *_caveats(state, standings, "Left out" if to == "feedback" else "Left blank"),
        ):
            say(note)
    print(f"Wrote {path}")


def export_term(
    course: Course,
    to: str,
    lms_file: Path | None,
    columns: Sequence[str],
    output: Path | None,
    encoding: str | None = None,
) -> None:
    """Export every lesson that has been graded. Each of `columns` is LESSON=TITLE."""
    if to not in ("csv", "canvas"):
        raise UserError(f"--to {to} takes one lesson at a time. Name it.")
    course.check_settings()
    path = _output_path(course, "term", to, lms_file, output)
    if not all("=" in column for column in columns):
        raise UserError('With no lesson, give each column as in: --column "02=Homework 2"')
    pairs = (column.split("=", 1) for column in columns)
    titles = {course.lesson_called(name.strip()): title.strip() for name, title in pairs}
    sheet = read_canvas(lms_file, encoding) if lms_file else None
    lessons = []
    filled = set()
    notes = []
    with open_course(course) as opened:
        students = {s.id: s for s in opened.class_list.individuals()}
        states = {s.lesson.name: s for s in opened.lessons_with_work() if s.ledger.has_work}
        if idle := sorted(titles.keys() - states.keys()):
            raise UserError(f"Nothing has been handed in for {idle[0]}. Leave out its --column.")
        for name, state in states.items():
            marks = by_student(write_pages(state).standings)
            lessons.append(LessonMarks(name, state.lesson.points, {s.student.id: s for s in marks}))
            students |= {s.student.id: s.student for s in marks}
            said = _caveats(state, marks, "Left blank")
            if sheet and lms_file:
                try:
                    position = canvas_column(sheet, lms_file, titles.get(name, name))
                except UserError as error:
                    if name in titles:
                        raise
                    notes.append(f'{name} is left out. {error} Give it as: --column "{name}=TITLE"')
                    continue
                if position in filled:
                    raise UserError(
                        f"Two lessons are meant for {sheet.titles[position]!r}. Correct --column."
                    )
                filled.add(position)
                said = fill_column(state, marks, sheet, position) + said
            notes += [f"{name}: {note}" for note in said]
    if not lessons:
        raise nothing_handed_in("LESSON")
    if sheet and not filled:
        raise UserError(notes[0])
    everyone = [students[student] for student in sorted(students)]
    write_file(path, sheet.as_bytes() if sheet else term_csv(course, lessons, everyone))
    for note in notes:
        say(note)
    print(f"Wrote {path}")


def _output_path(
    course: Course, name: str, to: str, lms_file: Path | None, output: Path | None
) -> Path:
    if (to in _FILLERS) != bool(lms_file):
        raise UserError(
            "--to canvas and --to moodle fill in the file that you download from the LMS, given "
            "with --gradebook FILE. The other formats take no such file."
        )
    path = output or course.root / "exports" / f"{name}-{_ENDINGS.get(to, f'{to}.csv')}"
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give --output the name of a file.")
    if lms_file and path.resolve() == lms_file.resolve():
        raise UserError("That would overwrite the file that you downloaded. Give another --output.")
    return path


def _caveats(state: OpenLesson, standings: list[Standing], fate: str) -> list[str]:
    caveats = []
    grader = grader_digest(state.lesson)
    if blank := [f"{s.student.label}: {s.status}" for s in standings if s.total is None]:
        more = "; and others" if len(blank) > _MOST_NAMED else ""
        caveats.append(
            f"{fate}, with no final mark ({len(blank)}): {'; '.join(blank[:_MOST_NAMED])}{more}."
        )
    if any(s.result.graded_with not in ("", grader) for s in standings):
        caveats.append(
            "The lesson's wording, or pca-course, has changed since these were graded. Run grade "
            "to use the new one."
        )
    return caveats
