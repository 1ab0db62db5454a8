"""The instructor's commands for one lesson: grade it, mark it, date it, and export it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from dateutil import parser
from sqlalchemy.exc import DatabaseError

from autograder.course.folder import Course
from autograder.course.lab import run_jupyter
from autograder.course.lesson import Lesson
from autograder.course.verify import solution_faults
from autograder.errors import UserError
from autograder.export import marks
from autograder.export.gradescope import write_autograder
from autograder.files import write_file, write_zip
from autograder.grading.pipeline import grade_class, submitters
from autograder.grading.record import Records
from autograder.grading.standings import standings
from autograder.intake.identity import Register, Student
from autograder.intake.ledger import Ledger
from autograder.intake.receive import receive
from autograder.intake.roster import read_roster
from autograder.pages.feedback import write_feedback
from autograder.pages.report import Report
from autograder.progress import counted
from autograder.sandbox.launch import Launcher


def grade_lesson(
    course: Course,
    name: str,
    launcher: Launcher,
    source: Path | None = None,
    student: str | None = None,
    roster: Path | None = None,
) -> None:
    with _opened(course, name) as (lesson, records):
        register = Register(records.students())

        def save_register() -> None:
            if student:  # a mistyped id must stop the intake before it moves anything
                known = {*register.students, *submitters(course, lesson.name)}
                _one_student(student, sorted(known), register)
            records.save_students(register.students.values())

        if roster:
            register.enrol(read_roster(roster))
            records.save_students(register.students.values())
        if source and source.resolve() != course.folder("submitted").resolve():
            print(receive(course, lesson, source, register, save_register), flush=True)
        students = _submitters(course, lesson)
        if student:
            students = [_one_student(student, students, register)]
        graded = grade_class(course, lesson, students, records, launcher)
        print(
            f"Graded {graded}."
            + f" {len(students) - graded} had not changed." * (graded < len(students))
        )
        _summarise(course, lesson, _refresh(course, lesson, records))
        if graded and (faults := solution_faults(course, lesson, launcher)):
            print("\nCheck these tests before you export, and grade again if they are wrong.")
            print("\n".join(faults))


def mark_lesson(course: Course, name: str, jupyter_arguments: Sequence[str]) -> None:
    with _opened(course, name) as (lesson, records):
        if not records.entries(lesson.name):
            raise UserError(
                f"Nothing is graded yet. First run: pca-course grade {lesson.name} FILE"
            )
    print("The formgrader saves as you go. When you have finished, press Ctrl-C here.", flush=True)
    page = quote(f"/formgrader/gradebook/{lesson.name}/{lesson.notebooks[0].name}")
    options = [f"--LabApp.default_url={page}", "--ServerApp.answer_yes=True"]
    # The formgrader would set the login cookie for its first page alone, and then load no marks.
    options.append("--IdentityProvider.cookie_options=path=/")
    run_jupyter(course.root, [*options, *jupyter_arguments])
    with _opened(course, name) as (lesson, records):
        _summarise(course, lesson, _refresh(course, lesson, records))


def set_due_date(course: Course, name: str, when: str, student: str | None) -> None:
    deadline = course.as_utc(_read_time(when))
    with _opened(course, name) as (lesson, records):
        if not student:
            records.set_due_date(lesson.name, deadline)
        elif not (usual := records.due_date(lesson.name)) or deadline <= usual:
            raise UserError(
                "An extension must be later than the lesson's due date. Set that first."
            )
        else:
            known = records.students()
            student = _one_student(student, [s.id for s in known], Register(known))
            records.set_extension(lesson.name, student, deadline - usual)
        print(
            f"{lesson.name} is due at {course.shown(deadline)}{f' for {student}' * bool(student)}."
        )
        if submitters(course, lesson.name):
            _refresh(course, lesson, records)


def export_lesson(
    course: Course,
    name: str,
    to: str,
    gradebook: Path | None,
    column: str | None,
    output: Path | None,
) -> None:
    is_zip = to in ("feedback", "gradescope")
    if (to in ("canvas", "moodle")) != bool(gradebook):
        raise UserError(
            "--to canvas and --to moodle fill in the file that you download from the LMS, given "
            "with --gradebook FILE. The other formats take no such file."
        )
    with _opened(course, name) as (lesson, records):
        ending = f"{to}.zip" if is_zip else f"{to.replace('csv', 'marks')}.csv"
        path = output or course.root / "exports" / f"{lesson.name}-{ending}"
        if gradebook and path.resolve() == gradebook.resolve():
            raise UserError(
                "That would overwrite the file that you downloaded. Give another --output."
            )
        if to == "gradescope":
            write_autograder(course, lesson, path)
        else:
            _submitters(course, lesson)
            report = _refresh(course, lesson, records)
            if to == "feedback":
                write_zip(path, _feedback_files(course, lesson, report))
            else:
                _write_marks(path, lesson, report, _absent(records, report), to, gradebook, column)
    print(f"Wrote {path}")


@contextmanager
def _opened(course: Course, name: str) -> Iterator[tuple[Lesson, Records]]:
    lesson = Lesson.read(course, course.lesson_called(name))
    try:
        with course.locked(), Records(course) as records:
            records.register(lesson)
            yield lesson, records
    except DatabaseError as error:
        raise UserError(
            f"The gradebook cannot be used: {error.orig}. Put that right, and try again."
        ) from None


def _submitters(course: Course, lesson: Lesson) -> list[str]:
    if students := submitters(course, lesson.name):
        return students
    raise UserError(f"Nothing has been handed in. Run: pca-course grade {lesson.name} download.zip")


def _one_student(given: str, ids: list[str], register: Register) -> str:
    found = [given] if given in ids else [s.id for s in register.called(given) if s.id in ids]
    if len(found) != 1:
        like = found or [other for other in ids if given.casefold() in other.casefold()] or ids
        raise UserError(f"{given!r} is not one student's id. Try one of: {', '.join(like[:10])}")
    return found[0]


def _read_time(text: str) -> datetime:
    """Refuse 03/04/2027, and any date whose day, month or year would be a guess."""
    with suppress(ValueError, OverflowError):
        first = parser.parse(text, default=datetime(2000, 1, 1, 0))
        day_first = not re.match(r"\s*\d{4}", text)
        second = parser.parse(text, default=datetime(2004, 3, 3, 23), dayfirst=day_first)
        if first.date() == second.date():
            return first if first == second else second.replace(minute=59, second=59)
    raise UserError(f'{text!r} is not a clear date. Write it as 2027-03-01, or "2027-03-01 17:00".')


def _refresh(course: Course, lesson: Lesson, records: Records) -> Report:
    """Bring the penalties, the feedback and the report up to date with the gradebook."""
    ledger = Ledger.load(course, lesson.name)
    report = Report(course, lesson, ledger)
    for standing in standings(course, lesson, records, ledger):
        write_feedback(course, lesson, standing)
        report.add(standing)
    report.write([student.id for student in _absent(records, report)])
    return report


def _absent(records: Records, report: Report) -> list[Student]:
    present = {standing.student.id for standing in report.standings}
    return [student for student in records.students() if student.id not in present]


def _summarise(course: Course, lesson: Lesson, report: Report) -> None:
    if attention := report.attention:
        print(f"Needs attention ({len(attention)}):")
    for name, why in attention[:15]:
        # A file's name must not send control codes to the terminal.
        print(re.sub(r"[\0-\x1f\x7f-\x9f]", "?", f"  {name}: {why}"[:300]))
    print(f"Class report: {report.path}\nFeedback: {course.folder('feedback')}")
    if waiting := sum(bool(standing.unmarked) for standing in report.standings):
        print(f"Next, mark {counted(waiting, 'submission')} by hand: pca-course mark {lesson.name}")
    else:
        print(f"Next: pca-course export {lesson.name} --to csv")


def _feedback_files(course: Course, lesson: Lesson, report: Report) -> dict[str, Path]:
    """Moodle hands each file in a folder of this name back to its student."""
    files = {}
    for standing in report.standings:
        student, number = standing.student, standing.handover.participant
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
    gradebook: Path | None,
    column: str | None,
) -> None:
    if gradebook:
        fill = marks.canvas if to == "canvas" else marks.moodle
        filled = fill(gradebook, lesson, report.standings, column)
    else:
        filled = marks.plain_csv(lesson, report.standings, absent)
    write_file(path, filled.content)
    blank = [f"{s.student.id} ({s.status})" for s in report.standings if s.total is None]
    if blank:
        more = ", and others" * (len(blank) > 8)
        print(f"Left blank, with no final mark ({len(blank)}): {', '.join(blank[:8])}{more}.")
    for note in filled.notes:
        print(note)
