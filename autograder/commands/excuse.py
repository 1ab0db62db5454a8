"""`pca-course excuse`: take a lesson out of one student's term, or put it back."""

from autograder.commands.pages import write_pages
from autograder.commands.shared import find_student, say
from autograder.course.folder import Course
from autograder.gradebook.decisions import excuse
from autograder.opening import open_lesson


def excuse_student(course: Course, name: str, student: str, undo: bool = False) -> None:
    """Their work and marks are kept, so that they can count again."""
    with open_lesson(course, name, is_writing=True) as state:
        student = find_student(student, state.class_list, state.ledger.submitters)
        excuse(state, student, not undo)
        state.opened.commit()
        who = state.class_list.label(student)
        lesson = state.lesson.name
        holder = state.holder_for(student)
        if not undo:
            say(f"{who} is excused from {lesson}, which is now out of their total for the term.")
        elif state.ledger.of(holder).is_excused:
            say(f"{who} is still excused, as one of {state.class_list.label(holder)}.")
        else:
            say(f"{lesson} counts for {who}.")
        if state.ledger.has_work:
            write_pages(state)
