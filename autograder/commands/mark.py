"""`pca-course mark`: open nbgrader's formgrader."""

from collections.abc import Sequence
from urllib.parse import quote

from autograder.commands.lesson_state import refresh, summarise
from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.gradebook.open_lesson import open_lesson
from autograder.student.lab import run_jupyter


def mark_lesson(course: Course, name: str, jupyter_arguments: Sequence[str]) -> None:
    with open_lesson(course, name) as state:
        lesson = state.lesson
        if not state.gradebook.entries(lesson.name):
            raise UserError(
                f"Nothing is graded yet. First run: pca-course grade {lesson.name} FILE"
            )
    print("The formgrader saves as you go. When you have finished, press Ctrl-C here.", flush=True)
    page = quote(f"/formgrader/gradebook/{lesson.name}/{lesson.notebooks[0].name}")
    options = [f"--LabApp.default_url={page}", "--ServerApp.answer_yes=True"]
    # The formgrader would set the login cookie for its first page alone, and then load no marks.
    options.append("--IdentityProvider.cookie_options=path=/")
    run_jupyter(course.root, [*options, *jupyter_arguments])
    with open_lesson(course, name) as state:
        summarise(state, refresh(state))
