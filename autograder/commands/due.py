"""`pca-course due`: set a due date or an extension."""

from autograder.commands.pages import write_pages
from autograder.commands.shared import find_student, say
from autograder.common.times import read_time
from autograder.course.folder import Course
from autograder.gradebook.decisions import extend
from autograder.opening import open_lesson


def set_due_date(course: Course, name: str, when: str, student: str | None) -> None:
    """Set the class's date or a student's own, or with "none" withdraw it."""
    deadline = None if when.strip().casefold() == "none" else course.as_utc(read_time(when))
    with open_lesson(course, name, is_writing=True) as state:
        lesson = state.lesson.name
        if student:
            student = find_student(student, state.class_list, state.ledger.submitters)
            extend(state, student, deadline)
        else:
            state.rows.set_due_date(deadline)
        state.opened.commit()
        whose = f" for {state.class_list.get(student).label}" if student else ""
        if deadline:
            say(f"{lesson} is due at {course.shown(deadline)}{whose}.")
        else:
            say(f"{lesson} has no {'extension' if student else 'due date'}{whose}.")
        if state.ledger.has_work:
            write_pages(state)
