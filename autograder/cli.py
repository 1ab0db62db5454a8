"""The `pca-course` command. Each command imports what it needs, so that --help answers at once."""

import gc
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperGroup

from autograder.common.errors import MachineFault, UserError
from autograder.common.start_up import start_lightly

if TYPE_CHECKING:
    from autograder.course.folder import Course

_SECTIONS = {
    "Students": ("lab", "check"),
    "Instructors, before the term": ("demo", "init", "roster", "new"),
    "Setting work": ("release", "due", "slides", "exam"),
    "Each week": ("status", "grade", "mark", "merge", "export"),
    "When something comes up": ("excuse", "accept", "attempts", "link", "key", "drop"),
}


class _InSections(TyperGroup):
    """Lists the commands by who uses them, and when."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(n.ljust(width), self.commands[n].get_short_help_str(200)) for n in names]
                )


app = typer.Typer(
    cls=_InSections,
    help="A course in principal component analysis, and the tool that grades it.\n\n"
    "Students: start with lab. Instructors: try demo. In a course, status says what to do next.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_TO_JUPYTER = {"allow_extra_args": True, "ignore_unknown_options": True}
_WORKING_COPY = "~/pca-lessons"

LessonName = Annotated[str, Argument(metavar="LESSON", help="Its name, or a part such as 02.")]
Unconfined = Annotated[
    bool,
    Option(
        "--unconfined",
        help="Run students' code with no sandbox, and so with your own access to files and the "
        "network. Needed on macOS and Windows.",
    ),
]
Encoding = Annotated[
    str | None, Option(help="That of your CSV file, such as cp1250, if it is misread.")
]
Roster = Annotated[
    Path | None, Option(help="A class list, with the columns id and name. It removes nobody.")
]
NewFolder = Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")]


class Format(StrEnum):
    CSV = "csv"
    CANVAS = "canvas"
    MOODLE = "moodle"
    FEEDBACK = "feedback"
    GRADESCOPE = "gradescope"
    LOG = "log"


class Division(StrEnum):
    QUESTION = "question"
    STUDENT = "student"
    STUDENTS = "students"


def _course() -> "Course":
    """Return the course that the instructor is in, with its feedback up to date."""
    from autograder.commands.pages import catch_up_pages
    from autograder.course.folder import Course

    gc.freeze()  # the libraries are loaded, and need never be searched for cycles again
    course = Course.around(Path.cwd())
    catch_up_pages(course)
    return course


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib import metadata

        print(f"pca-course {metadata.version('pca-course')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    _: Annotated[
        bool,
        Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


@app.command(context_settings=_TO_JUPYTER)
def lab(
    context: typer.Context,
    folder: Annotated[Path, Option("--dir", help="Where your work is kept.")] = Path(_WORKING_COPY),
) -> None:
    """Open the lessons in JupyterLab, in a working copy.

    Your work is carried into a lesson that has changed. Other options, such as --no-browser, go
    to JupyterLab.
    """
    from autograder.student.lab import open_lessons

    raise typer.Exit(open_lessons(folder.expanduser().resolve(), context.args))


@app.command()
def check(
    notebook: Annotated[Path, Argument(help="A notebook, or a lesson in your working copy.")],
    folder: Annotated[
        Path | None, Option("--dir", help="Your working copy. Default: the last opened.")
    ] = None,
) -> None:
    """Run a notebook as grading will, and list each exercise's result.

    This catches work that only passed because cells were run out of order.
    """
    from autograder.sandbox.launch import launcher_for_own_code

    with launcher_for_own_code() as launcher:
        from autograder.student.self_check import check_notebook, find_notebook
        from autograder.student.working_copy import working_copy_in_use

        path = find_notebook(notebook, folder or working_copy_in_use(Path(_WORKING_COPY)))
        is_ready = check_notebook(path, launcher)
    raise typer.Exit(0 if is_ready else 1)


@app.command()
def demo(
    folder: NewFolder,
    students: Annotated[int, Option(min=1, max=5000, help="The size of the class.")] = 30,
    lesson: Annotated[str | None, Option(help="Which lesson, or an assignment such as h1.")] = None,
) -> None:
    """Make a course, and grade a simulated class in it."""
    from autograder.sandbox.launch import launcher_for_own_code

    with launcher_for_own_code() as launcher:
        from autograder.demo.walkthrough import run_demo

        run_demo(folder, students, lesson, launcher)


@app.command()
def init(
    folder: NewFolder,
    lesson: Annotated[list[str] | None, Option(help="Take only this lesson. Repeatable.")] = None,
    old: Annotated[
        Path | None,
        Option("--from", metavar="OLD", help="Start next term from this course's folder."),
    ] = None,
) -> None:
    """Make a course folder, for a first term or the next.

    With --from, it has that course's lessons, settings and rubrics, and none of its students,
    dates or marks.
    """
    from autograder.commands.next_term import start_next_term
    from autograder.commands.release import init_course

    if old and lesson:
        raise UserError("--from takes every lesson. To set fewer, use c.Course.lessons afterwards.")
    if old:
        start_next_term(folder, old)
    else:
        init_course(folder, lesson or [])


@app.command()
def roster(
    file: Annotated[
        Path, Argument(help="A class list with the columns id and name, or your LMS's gradebook.")
    ],
    encoding: Encoding = None,
) -> None:
    """Set the class from a file, and say who joins and leaves.

    A leaver's work is kept, out of the reports and exports, and returns with them.
    """
    from autograder.commands.roster import set_roster

    set_roster(_course(), file, encoding)


@app.command()
def status() -> None:
    """Show where each lesson stands, and the next step."""
    from autograder.commands.status import show_status

    show_status(_course())


@app.command()
def new(
    name: Annotated[str, Argument(help="The new lesson's name, such as 15-trees.")],
    data: Annotated[Path, Option(metavar="FILE", help="Your table, as CSV or a workbook.")],
    sheet: Annotated[str | None, Option(help="Which sheet of a workbook.")] = None,
) -> None:
    """Start a lesson on your own table, with an exercise of each common kind."""
    from autograder.commands.new import new_lesson

    new_lesson(_course(), name, data, sheet)


@app.command()
def release(
    lessons: Annotated[
        list[str] | None,
        Argument(metavar="LESSON", help="Default: every lesson, and no new assignment."),
    ] = None,
    roster: Roster = None,
    encoding: Encoding = None,
) -> None:
    """Regenerate lessons/ from solutions/, and write student-kit.zip.

    The kit also has every lesson that was released before, as its solution now stands. A lesson
    is refused if it would leak an answer, stop with an error or mark wrongly. An assignment
    is released by name, with a roster, and each student on that gets a table of their own.
    """
    from autograder.sandbox.launch import launcher_for_own_code

    with launcher_for_own_code() as launcher:
        from autograder.commands.release import release_lessons

        release_lessons(_course(), lessons or [], launcher, roster, encoding)


@app.command()
def slides(
    lesson: LessonName,
    output: Annotated[Path | None, Option("--output", "-o", help="Default: in slides/.")] = None,
) -> None:
    """Write a lesson's slides, as one web page that works offline and prints to PDF."""
    from autograder.commands.slides import write_slides

    write_slides(_course(), lesson, output)


@app.command()
def key(
    lesson: LessonName,
    student: Annotated[str, Option(help="An id or a name, or practice.")],
    output: Annotated[Path | None, Option("--output", "-o", help="Default: in exports/.")] = None,
) -> None:
    """Write an assignment as worked on one student's table."""
    from autograder.sandbox.launch import launcher_for_own_code

    with launcher_for_own_code() as launcher:
        from autograder.commands.key import write_key

        write_key(_course(), lesson, student, output, launcher)


@app.command()
def exam(
    versions: Annotated[int, Option(min=1, max=200, help="How many different papers.")] = 2,
    name: Annotated[str, Option(help="Its title. Another name gives other papers.")] = "Exam",
    output: Annotated[
        Path | None, Option("--output", "-o", help="A folder. Default: exams/.")
    ] = None,
) -> None:
    """Write papers for an invigilated exam, and their keys, ready to print."""
    from autograder.commands.exam import write_exam

    write_exam(_course(), versions, name, output)


@app.command()
def grade(
    lesson: LessonName,
    source: Annotated[
        Path | None,
        Argument(help="Your LMS's zip, a folder or one notebook. Default: what is in submitted/."),
    ] = None,
    student: Annotated[
        str | None,
        Option(help="Grade only this student. A file that names nobody is taken as theirs."),
    ] = None,
    roster: Roster = None,
    encoding: Encoding = None,
    force: Annotated[bool, Option("--force", help="Also grade what has not changed.")] = False,
    unconfined: Unconfined = False,
) -> None:
    """Grade a class, and write its feedback and report.

    Downloads from Canvas, Moodle, Blackboard and Brightspace are recognised. Grading again does
    only what has changed, and keeps every manual mark.
    """
    from autograder.sandbox.launch import launcher_for_students

    # The sandbox loads its libraries on one core while we load ours on another.
    with launcher_for_students(unconfined) as launcher:
        from autograder.commands.grade import grade_lesson

        grade_lesson(_course(), lesson, launcher, source, student, roster, encoding, force)


@app.command(context_settings=_TO_JUPYTER)
def mark(
    context: typer.Context,
    lesson: Annotated[
        str | None, Argument(metavar="LESSON", help="Its name, or a part such as 02.")
    ] = None,
    split: Annotated[
        str | None,
        Option(metavar="MARKERS", help="Instead, write a page for each: names, or a number."),
    ] = None,
    by: Annotated[
        Division, Option(case_sensitive=False, metavar="question|student", help="How to --split.")
    ] = Division.QUESTION,
    marker: Annotated[
        str | None, Option("--as", help="Your name in the log. Default: your login.")
    ] = None,
    port: Annotated[int | None, Option(min=0, max=65535, help="The port to serve on.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    unconfined: Unconfined = False,
) -> None:
    """Mark a lesson in your browser or, with none, open the class and any student.

    Each change is saved at once, with the student's feedback. Stop it with Ctrl-C. Students' code
    is run only if you choose another of their attempts.
    """
    from autograder.commands.mark import mark_in_browser, split_marking

    course = _course()
    if lesson and lesson.startswith("-"):  # an option of Jupyter's, which an old script may give
        context.args.insert(0, lesson)
        lesson = None
    if context.args:
        print(f"mark has no use for: {' '.join(context.args)}", file=sys.stderr)
    if split is None:
        mark_in_browser(course, lesson, marker, port, not no_browser, unconfined)
    elif lesson:
        split_marking(course, lesson, split, by is Division.QUESTION)
    else:
        raise UserError("Name the lesson to split, as in: pca-course mark 02 --split 3")


@app.command()
def merge(
    files: Annotated[list[Path], Argument(metavar="FILE", help="What the markers sent back.")],
) -> None:
    """Take in the marks that were given in the pages of mark --split.

    A mark that conflicts with another, or whose answer has changed, waits in mark's queue.
    """
    from autograder.commands.mark import merge_marks

    merge_marks(_course(), files)


@app.command()
def drop(
    lesson: LessonName,
    exercise: Annotated[str, Argument(help='Its number, such as 7 or "written 2", or a cell id.')],
    undo: Annotated[bool, Option("--undo", help="Count it again, with its marks.")] = False,
) -> None:
    """Take an exercise out of everyone's total."""
    from autograder.commands.drop import drop_exercise

    drop_exercise(_course(), lesson, exercise, undo)


@app.command()
def excuse(
    lesson: LessonName,
    student: Annotated[str, Argument(help="An id or a name.")],
    undo: Annotated[bool, Option("--undo", help="Count it again, with any marks.")] = False,
) -> None:
    """Take a lesson out of one student's total for the term."""
    from autograder.commands.excuse import excuse_student

    excuse_student(_course(), lesson, student, undo)


@app.command()
def accept(
    lesson: LessonName,
    students: Annotated[list[str] | None, Argument(metavar="STUDENT", help="Ids or names.")] = None,
    everyone: Annotated[bool, Option("--all", help="Everyone who is waiting.")] = False,
    score: Annotated[
        float | None, Option(help="Give this total, as when no file can be graded.")
    ] = None,
    undo: Annotated[
        bool, Option("--undo", help="Hold them again, and withdraw any --score.")
    ] = False,
) -> None:
    """Let a held mark stand, or give a mark outright.

    A manual mark whose answer has changed is shown beside the automatic one, for you to confirm.
    """
    from autograder.commands.accept import accept_marks

    accept_marks(_course(), lesson, students or [], everyone, score, undo)


@app.command()
def attempts(
    lesson: LessonName,
    student: Annotated[str, Argument(help="An id or a name.")],
    use: Annotated[
        str | None, Option(metavar="NUMBER", help="Count and grade this one, or latest.")
    ] = None,
    unconfined: Unconfined = False,
) -> None:
    """List a student's attempts, or choose the one that counts."""
    from autograder.commands.attempts import list_attempts, use_attempt
    from autograder.sandbox.launch import launcher_for_students

    course = _course()
    if use is None:
        list_attempts(course, lesson, student)
        return
    with launcher_for_students(unconfined) as launcher:
        use_attempt(course, lesson, student, use, launcher)


@app.command()
def link(
    other: Annotated[
        str, Argument(help="The id or name that is to go or, with --separate, to come back.")
    ],
    student: Annotated[
        str, Argument(help="The student that it is or, with --separate, who has the work now.")
    ],
    separate: Annotated[
        bool, Option("--separate", help="Instead, give OTHER back what came in under that name.")
    ] = False,
    lesson: Annotated[str | None, Option(help="Separate them in this lesson only.")] = None,
    attempt: Annotated[
        str | None, Option(metavar="NUMBER", help="Separate this attempt only.")
    ] = None,
    unconfined: Unconfined = False,
) -> None:
    """Make two identities one student, or separate them.

    Attempts and marks are kept, in every lesson.
    """
    from autograder.commands.link import link_students, separate_students
    from autograder.sandbox.launch import launcher_for_students

    course = _course()
    if (lesson or attempt) and not separate:
        raise UserError("--lesson and --attempt go with --separate.")
    with launcher_for_students(unconfined) as launcher:
        if separate:
            separate_students(course, other, student, launcher, lesson, attempt)
        else:
            link_students(course, other, student, launcher)


@app.command()
def due(
    lesson: LessonName,
    when: Annotated[
        str, Argument(help='Such as "2027-03-01 17:00", or none. A date alone means its end.')
    ],
    student: Annotated[str | None, Option(help="Extend it for this student only.")] = None,
) -> None:
    """Set a due date, or give a student an extension.

    The time zone, the penalty for each day late and the grace period are set in
    nbgrader_config.py.
    """
    from autograder.commands.due import set_due_date

    set_due_date(_course(), lesson, when, student)


@app.command()
def export(
    lesson: Annotated[
        str | None, Argument(help="Its name, or a part. Default: the whole term.")
    ] = None,
    to: Annotated[Format, Option(case_sensitive=False, help="What to make.")] = Format.CSV,
    gradebook: Annotated[
        Path | None,
        Option(help="For canvas and moodle: the gradebook or worksheet that you downloaded."),
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(help="The title of the column to fill in. For the term: LESSON=TITLE."),
    ] = None,
    exercises: Annotated[
        bool, Option("--exercises", help="For csv: add each exercise's mark.")
    ] = False,
    zeros: Annotated[
        bool, Option("--zeros", help="Give 0, and not a blank, to those who handed in nothing.")
    ] = False,
    output: Annotated[Path | None, Option("--output", "-o", help="Default: in exports/.")] = None,
    encoding: Encoding = None,
) -> None:
    """Write marks for upload, zipped feedback, the log of marking, or a Gradescope autograder.

    A submission that is held, could not be graded or has answers still to mark is left blank.
    """
    from autograder.commands.export import export_lesson, export_term

    course = _course()
    if lesson:
        title = column[-1] if column else None
        export_lesson(
            course, lesson, to.value, gradebook, title, output, encoding, exercises, zeros
        )
    elif exercises:
        raise UserError("--exercises takes one lesson at a time. Name it.")
    else:
        export_term(course, to.value, gradebook, column or [], output, encoding, zeros)


def main() -> None:
    start_lightly()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]  # an old console lacks ✔
    try:
        app(prog_name="pca-course")
    except UserError as error:
        sys.exit(str(error))
    except ModuleNotFoundError as error:
        sys.exit(
            f"This command needs {error.name}, which is not installed. The student kit has only "
            "lab and check. For the rest, run `pip install .` in the project itself."
        )
    except MachineFault as fault:
        sys.exit(f"This machine failed ({fault}). Put that right, and run the command again.")
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        sys.exit(f"{error.strerror or error}{where}. Put that right, and run the command again.")
