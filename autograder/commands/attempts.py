"""`pca-course attempts`: list a student's attempts, and choose the one that counts."""

from autograder.commands.pages import write_pages
from autograder.commands.shared import find_student, grade_students, say, say_standings
from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.gradebook.decisions import choose_attempt
from autograder.gradebook.open_lesson import OpenLesson
from autograder.opening import open_lesson
from autograder.record.attempt import Attempt
from autograder.record.choosing import effective_attempt
from autograder.record.ledger import Submission
from autograder.sandbox.launch import Launcher


def list_attempts(course: Course, name: str, student: str) -> None:
    with open_lesson(course, name) as state:
        student = _holder(state, student)
        _show(state, state.ledger.of(student))
        print(f"To count another: pca-course attempts {state.lesson.name} {student} --use NUMBER")


def use_attempt(course: Course, name: str, student: str, choice: str, launcher: Launcher) -> None:
    """Make one attempt count, or with "latest" go back to the usual rule, and grade it."""
    with open_lesson(course, name, is_writing=True) as state:
        student = _holder(state, student)
        submission = state.ledger.of(student)
        is_latest = choice.casefold() == "latest"
        choose_attempt(
            state, student, "" if is_latest else numbered_attempt(submission, choice).key
        )
        grade_students(state, [student], launcher)
        state.opened.commit()
        _show(state, submission)
        say_standings(write_pages(state), [student])


def numbered_attempt(submission: Submission, number: str) -> Attempt:
    by_number = {str(at): attempt for at, attempt in enumerate(submission.attempts, 1)}
    if number not in by_number:
        raise UserError(
            f"There is no attempt {number!r}. Give a number from 1 to {len(by_number)}."
        )
    return by_number[number]


def _holder(state: OpenLesson, given: str) -> str:
    student = state.holder_for(find_student(given, state.class_list, state.ledger.submitters))
    if not state.ledger.of(student).attempts:
        raise UserError(
            f"{state.class_list.label(student)} has handed in nothing for {state.lesson.name}."
        )
    return student


def _show(state: OpenLesson, submission: Submission) -> None:
    main = effective_attempt(submission).main
    for number, attempt in enumerate(submission.attempts, 1):
        say(f"{number}. {attempt.description}{'  <- counts' if attempt is main else ''}")
        print(f"   {state.store.folder_of(attempt)}")
