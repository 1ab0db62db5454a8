"""`pca-course attempts`: list a student's attempts, and choose the one that counts."""

from autograder.commands.lesson_state import (
    find_student,
    grade_students,
    refresh,
    say,
    say_standing,
)
from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.course.submitted import EXCHANGE_FILES, TIMESTAMP, submitters
from autograder.gradebook.open_lesson import OpenLesson, open_lesson
from autograder.intake.attempts import counting
from autograder.intake.ledger import Attempt, History
from autograder.sandbox.launch import Launcher


def list_attempts(course: Course, name: str, student: str) -> None:
    with open_lesson(course, name) as state:
        student, history = _history(state, student)
        _show(state, history)
        print(f"To count another: pca-course attempts {state.lesson.name} {student} --use NUMBER")


def choose_attempt(
    course: Course, name: str, student: str, choice: str, launcher: Launcher
) -> None:
    """Make one attempt count, or with "latest" go back to the usual rule, and grade it."""
    with open_lesson(course, name) as state:
        student, history = _history(state, student)
        if choice.casefold() == "latest":
            history.chosen, history.chosen_among = "", []
        else:
            history.chosen = numbered_attempt(history, choice).key
            history.chosen_among = [attempt.key for attempt in history.attempts]
        state.store.save([student])
        grade_students(state, [student], launcher)
        _show(state, history)
        standing = next(s for s in refresh(state).standings if s.student.id == student)
        say_standing(state, standing)


def numbered_attempt(history: History, number: str) -> Attempt:
    by_number = {str(at): attempt for at, attempt in enumerate(history.attempts, 1)}
    if number not in by_number:
        raise UserError(
            f"There is no attempt {number!r}. Give a number from 1 to {len(by_number)}."
        )
    return by_number[number]


def _history(state: OpenLesson, given: str) -> tuple[str, History]:
    student = find_student(given, state.class_list, submitters(state.course, state.lesson.name))
    student = state.holder_for(student)
    state.store.adopt(student)
    if not state.ledger.history(student).attempts:
        raise UserError(
            f"{state.class_list.get(student).label} has handed in nothing for {state.lesson.name}."
        )
    return student, state.ledger.history(student)


def _show(state: OpenLesson, history: History) -> None:
    main = counting(history).main
    for number, attempt in enumerate(history.attempts, 1):
        names = ", ".join(name for name in attempt.files if name not in EXCHANGE_FILES)
        facts = [attempt.layout, f"as {attempt.sender.name or attempt.sender.key}"]
        if attempt.is_from_lms and TIMESTAMP in attempt.files:
            facts.append(attempt.order.replace("T", " "))
        if attempt.late:
            facts.append("late")
        if not attempt.is_readable:
            facts.append("no notebook that can be read")
        say(
            f"{number}. {names or 'No file'} "
            f"({', '.join(facts)}){'  <- counts' if attempt is main else ''}"
        )
        print(f"   {state.store.folder_of(attempt)}")
