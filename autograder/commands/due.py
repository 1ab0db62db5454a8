"""`pca-course due`: set a due date or an extension."""

import re
from contextlib import suppress
from datetime import datetime

from dateutil import parser

from autograder.commands.lesson_state import find_student, refresh, say
from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.course.submitted import submitters
from autograder.gradebook.open_lesson import OpenLesson, open_lesson
from autograder.intake.ledger import Extension


def set_due_date(course: Course, name: str, when: str, student: str | None) -> None:
    """Set the class's date or a student's own, or with "none" withdraw it."""
    deadline = None if when.strip().casefold() == "none" else course.as_utc(_read_time(when))
    with open_lesson(course, name) as state:
        lesson, handed_in = state.lesson.name, submitters(course, state.lesson.name)
        if student:
            student = find_student(student, state.class_list, handed_in)
            _extend(state, student, deadline)
        else:
            state.gradebook.set_due_date(lesson, deadline)
        state.sync_extensions()
        whose = f" for {state.class_list.get(student).label}" if student else ""
        if deadline:
            say(f"{lesson} is due at {course.shown(deadline)}{whose}.")
        else:
            say(f"{lesson} has no {'extension' if student else 'due date'}{whose}.")
        if handed_in:
            refresh(state)


def _extend(state: OpenLesson, student: str, until: datetime | None) -> None:
    usual = state.gradebook.due_date(state.lesson.name)
    if until and (not usual or until <= usual):
        raise UserError(
            "An extension must be later than the lesson's due date. Set that first. To withdraw "
            "one, give the date as none."
        )
    state.gradebook.set_extension(state.lesson.name, student, None)
    state.ledger.history(student).extension = Extension(until, 0) if until else None
    state.store.save([])


def _read_time(text: str) -> datetime:
    """Refuse 03/04/2027, and any date whose day, month or year would be a guess."""
    with suppress(ValueError, OverflowError):
        first = parser.parse(text, default=datetime(2000, 1, 1, 0))
        day_first = not re.match(r"\s*\d{4}", text)
        second = parser.parse(text, default=datetime(2004, 3, 3, 23), dayfirst=day_first)
        if first.date() == second.date():
            return first if first == second else second.replace(minute=59, second=59)
    raise UserError(f'{text!r} is not a clear date. Write it as 2027-03-01, or "2027-03-01 17:00".')
