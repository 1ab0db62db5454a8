"""`pca-course due`: set a due date or an extension."""

import re
from contextlib import suppress
from datetime import datetime

from dateutil import parser

from autograder.commands.lesson_state import find_student, opened, refresh
from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.course.submitted import submitters
from autograder.intake.identity import ClassList


def set_due_date(course: Course, name: str, when: str, student: str | None) -> None:
    deadline = course.as_utc(_read_time(when))
    with opened(course, name) as (lesson, gradebook):
        if not student:
            gradebook.set_due_date(lesson.name, deadline)
        elif not (usual := gradebook.due_date(lesson.name)) or deadline <= usual:
            raise UserError(
                "An extension must be later than the lesson's due date. Set that first."
            )
        else:
            known = gradebook.students()
            student = find_student(student, [s.id for s in known], ClassList(known))
            gradebook.set_extension(lesson.name, student, deadline - usual)
        whose = f" for {student}" if student else ""
        print(f"{lesson.name} is due at {course.shown(deadline)}{whose}.")
        if submitters(course, lesson.name):
            refresh(course, lesson, gradebook)


def _read_time(text: str) -> datetime:
    """Refuse 03/04/2027, and any date whose day, month or year would be a guess."""
    with suppress(ValueError, OverflowError):
        first = parser.parse(text, default=datetime(2000, 1, 1, 0))
        day_first = not re.match(r"\s*\d{4}", text)
        second = parser.parse(text, default=datetime(2004, 3, 3, 23), dayfirst=day_first)
        if first.date() == second.date():
            return first if first == second else second.replace(minute=59, second=59)
    raise UserError(f'{text!r} is not a clear date. Write it as 2027-03-01, or "2027-03-01 17:00".')
