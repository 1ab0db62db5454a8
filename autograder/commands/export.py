"""`pca-course export`: write marks, feedback or a Gradescope autograder."""

from collections.abc import Sequence
from pathlib import Path

from autograder.autograding.fingerprints import grader_digest
from autograder.commands.gradescope import automatic_points, write_autograder
from autograder.commands.pages import standings_as_shown, write_pages
from autograder.commands.shared import nothing_handed_in, say
from autograder.common.errors import UserError
from autograder.common.files import write_file, write_zip
from autograder.course.folder import Course
from autograder.gradebook.exported import record_export
from autograder.gradebook.open_course import OpenCourse
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import Standing, by_student
from autograder.opening import open_course, open_lesson
from autograder.reports.absent import named
from autograder.reports.canvas_export import canvas_column, fill_canvas, read_canvas
from autograder.reports.csv_export import log_csv, plain_csv
from autograder.reports.feedback_export import feedback_files
from autograder.reports.moodle_export import fill_moodle
from autograder.reports.term import LessonMarks, term_csv

_FILLED_IN = ("canvas", "moodle")
_OF_MARKS = ("csv", *_FILLED_IN)
_ENDINGS = {"csv": "marks.csv", "feedback": "feedback.zip", "gradescope": "gradescope.zip"}

Term = dict[OpenLesson, list[Standing]]  # each lesson's standings, one for each student


def export_lesson(
    course: Course,
    name: str,
    to: str,
    lms_file: Path | None,
    column: str | None,
    output: Path | None,
    encoding: str | None = None,
    by_exercise: bool = False,
    with_zeros: bool = False,
) -> None:
    if by_exercise and to != "csv":
        raise UserError("--exercises goes with --to csv.")
    if with_zeros and to not in _OF_MARKS:
        raise UserError("--zeros goes with --to csv, canvas or moodle.")
    with open_lesson(course, name, is_writing=to in _OF_MARKS) as state:
        path = _output_path(course, state.lesson.name, to, lms_file, output)
        notes = []
        if to == "log":
            write_file(path, log_csv(state))
        elif to == "gradescope":
            write_autograder(course, state.lesson, path)
            notes = [
                f"In Gradescope, give the autograder {automatic_points(state.lesson):g} points."
            ]
        elif not state.ledger.has_work:
            raise nothing_handed_in(state.lesson.name)
        elif to == "feedback":
            standings = by_student(write_pages(state).standings)
            files, notes = feedback_files(state, standings)
            write_zip(path, files)
            notes += _caveats(state, standings, "Left out")
            if excused := [s.student.label for s in standings if s.is_excused]:
                notes.append(f"Left out, as they are excused: {named(excused)}.")
        else:
            standings = by_student(standings_as_shown(state))
            if not lms_file:
                content, notes = plain_csv(state, standings, by_exercise, with_zeros)
            elif to == "moodle":
                content, notes = fill_moodle(
                    state, standings, lms_file, column, encoding, with_zeros
                )
            else:
                sheet = read_canvas(lms_file, encoding)
                position = canvas_column(state, sheet, lms_file, column)
                notes = fill_canvas(state, standings, sheet, position, with_zeros)
                content = sheet.as_bytes()
            write_file(path, content)
            notes += _caveats(state, standings, "Left blank")
            record_export(state, standings, to)
            state.opened.commit()
    _announce(notes, path)


def export_term(
    course: Course,
    to: str,
    lms_file: Path | None,
    columns: Sequence[str],
    output: Path | None,
    encoding: str | None = None,
    with_zeros: bool = False,
) -> None:
    """Export every lesson that has been graded. Each of `columns` is LESSON=TITLE."""
    if to not in ("csv", "canvas"):
        raise UserError(f"--to {to} takes one lesson at a time. Name it.")
    if with_zeros and to == "csv":
        raise UserError("The term's totals count missing work as 0 already. Leave out --zeros.")
    course.check_settings()
    path = _output_path(course, "term", to, lms_file, output)
    if not all("=" in column for column in columns):
        raise UserError('With no lesson, give each column as in: --column "02=Homework 2"')
    pairs = (column.split("=", 1) for column in columns)
    titles = {course.lesson_called(name.strip()): title.strip() for name, title in pairs}
    with open_course(course, is_writing=True) as opened:
        states = [state for state in opened.lessons_with_work() if state.ledger.has_work]
        if idle := sorted(titles.keys() - {state.lesson.name for state in states}):
            raise UserError(f"Nothing has been handed in for {idle[0]}. Leave out its --column.")
        if not states:
            raise nothing_handed_in("LESSON")
        term = {state: by_student(standings_as_shown(state)) for state in states}
        if lms_file:
            content, notes = _term_for_canvas(term, lms_file, titles, encoding, with_zeros)
        else:
            content, notes = _term_as_csv(opened, term)
        write_file(path, content)
        opened.commit()
    _announce(notes, path)


def _term_as_csv(opened: OpenCourse, term: Term) -> tuple[bytes, list[str]]:
    students = {student.id: student for student in opened.class_list.individuals()}
    lessons = []
    notes = []
    for state, standings in term.items():
        name = state.lesson.name
        lessons.append(LessonMarks(name, state.lesson.points, {s.student.id: s for s in standings}))
        students |= {standing.student.id: standing.student for standing in standings}
        notes += [f"{name}: {note}" for note in _caveats(state, standings, "Left blank")]
        record_export(state, standings, "csv")
    everyone = [students[student] for student in sorted(students)]
    for lesson in lessons:
        if absent := [s.label for s in everyone if s.id not in lesson.standings]:
            notes.append(f"{lesson.name}: Counted as 0, with nothing received: {named(absent)}.")
    return term_csv(opened.course, lessons, everyone), notes


def _term_for_canvas(
    term: Term, lms_file: Path, titles: dict[str, str], encoding: str | None, with_zeros: bool
) -> tuple[bytes, list[str]]:
    sheet = read_canvas(lms_file, encoding)
    filled = set()
    notes = []
    for state, standings in term.items():
        name = state.lesson.name
        try:
            position = canvas_column(state, sheet, lms_file, titles.get(name))
        except UserError as error:
            if name in titles:
                raise
            notes.append(f'{name} is left out. {error} Give it as: --column "{name}=TITLE"')
            continue
        if position in filled:
            raise UserError(
                f"Two lessons are meant for {sheet.titles[position]!r}. Give each its own --column."
            )
        filled.add(position)
        said = fill_canvas(state, standings, sheet, position, with_zeros)
        notes += [f"{name}: {note}" for note in said + _caveats(state, standings, "Left blank")]
        record_export(state, standings, "canvas")
    if not filled:
        raise UserError(notes[0])
    return sheet.as_bytes(), notes


def _announce(notes: list[str], path: Path) -> None:
    for note in notes:
        say(note)
    print(f"Wrote {path}")


def _output_path(
    course: Course, name: str, to: str, lms_file: Path | None, output: Path | None
) -> Path:
    if (to in _FILLED_IN) != bool(lms_file):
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
    waiting = [s for s in standings if s.total is None and not s.is_excused]
    if blank := [f"{s.student.label}: {s.status}" for s in waiting]:
        caveats.append(f"{fate}, with no final mark ({len(blank)}): {named(blank)}.")
    if any(s.result.graded_with not in ("", grader) for s in standings):
        caveats.append(
            "The lesson's wording, or pca-course, has changed since these were graded. Run grade "
            "to use the new one."
        )
    if groups := [s.student.label for s in standings if s.may_lack_members]:
        caveats.append(
            f"This may be groups' work, whose other members get nothing for it: {named(groups)}. "
            f"Say who they are: pca-course grade {state.lesson.name} --roster FILE"
        )
    return caveats
