"""`pca-course export`: write marks, feedback or a Gradescope autograder."""

from pathlib import Path

from autograder.commands.gradescope import write_autograder
from autograder.commands.lesson_state import absent_students, refresh, require_submitters, say
from autograder.common.errors import UserError
from autograder.common.files import write_file, write_zip
from autograder.course.folder import Course
from autograder.gradebook.open_lesson import OpenLesson, open_lesson
from autograder.gradebook.standings import Standing, by_student
from autograder.grading.fingerprints import grader_digest
from autograder.reports.canvas_export import fill_canvas
from autograder.reports.csv_export import plain_csv
from autograder.reports.moodle_export import fill_moodle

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
) -> None:
    if (to in _FILLERS) != bool(lms_file):
        raise UserError(
            "--to canvas and --to moodle fill in the file that you download from the LMS, given "
            "with --gradebook FILE. The other formats take no such file."
        )
    with open_lesson(course, name) as state:
        path = (
            output
            or course.root / "exports" / f"{state.lesson.name}-{_ENDINGS.get(to, f'{to}.csv')}"
        )
        if lms_file and path.resolve() == lms_file.resolve():
            raise UserError(
                "That would overwrite the file that you downloaded. Give another --output."
            )
        if to == "gradescope":
            write_autograder(course, state.lesson, path)
            print(f"Wrote {path}")
            return
        if not any(history.given for history in state.ledger.students.values()):
            require_submitters(state)
        report = refresh(state)
        standings = by_student(state, report.standings)
        notes: list[str] = []
        if lms_file:
            content, notes = _FILLERS[to](state, standings, lms_file, column, encoding)
            write_file(path, content)
        elif to == "csv":
            write_file(path, plain_csv(state, standings, absent_students(state, report)))
        else:
            write_zip(path, _feedback_files(state, standings))
        for note in (
            *notes,
            *_caveats(state, standings, "Left out" if to == "feedback" else "Left blank"),
        ):
            say(note)
    print(f"Wrote {path}")


def _caveats(state: OpenLesson, standings: list[Standing], fate: str) -> list[str]:
    caveats, grader = [], grader_digest(state.lesson)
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


def _feedback_files(state: OpenLesson, standings: list[Standing]) -> dict[str, Path]:
    """Return the finished pages. Moodle hands back each file in a folder named as it named it."""
    files: dict[str, Path] = {}
    for standing in standings:
        if standing.total is None:
            continue
        sender, folder = standing.history.sender_at("Moodle"), standing.student.id
        if sender and sender.participant:
            folder = f"{sender.name}_{sender.participant}_assignsubmission_file_"
        pages = state.course.students_folder(
            "feedback", (standing.group or standing.student).id, state.lesson.name
        )
        files |= {
            f"{folder}/{n.name}.html": pages / f"{n.name}.html" for n in state.lesson.notebooks
        }
    if not files:
        raise UserError(
            f"No feedback is finished yet. See what is waiting in reports/{state.lesson.name}.html."
        )
    return files
