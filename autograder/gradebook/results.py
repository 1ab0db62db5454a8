"""Stores a student's result, and tells whether a stored one still stands.

The order is notebook, gradebook, result file. The last says that the others are complete, so
whatever an interruption leaves is done again.
"""

import json
from datetime import datetime

from nbgrader.utils import parse_utc

from autograder.common.files import write_file
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.course.submitted import TIMESTAMP, submitted_files
from autograder.gradebook.database import CourseGradebook, Entry
from autograder.grading.pipeline import Graded
from autograder.grading.result import Result
from autograder.grading.submission import fingerprint


def current_result(
    course: Course, lesson: Lesson, student: str, entry: Entry | None
) -> Result | None:
    """The stored result, if it is for this very work and lesson, and the gradebook agrees."""
    result = Result.load(course.students_folder("autograded", student, lesson.name))
    files = submitted_files(course, lesson.name, student)
    if not result or result.fingerprint != fingerprint(lesson, files, course.limits):
        return None
    stored = {key: grade.auto for key, grade in entry.grades.items()} if entry else {}
    return result if result.cause or stored == result.scores else None


def store_result(course: Course, lesson: str, graded: Graded, gradebook: CourseGradebook) -> None:
    student, result, notebooks = graded
    folder = course.students_folder("autograded", student, lesson)
    earlier = (Result.load(folder) or Result("")).answers
    for name, notebook in notebooks.items():
        write_file(folder / f"{name}.ipynb", json.dumps(notebook))
    if result.cause:
        result.answers = earlier
    else:
        changed = [
            (name, cell)
            for name, digests in result.answers.items()
            for cell, now in digests.items()
            if earlier.get(name, {}).get(cell, now) != now
        ]
        timestamp = _timestamp(course, lesson, student, result)
        gradebook.save(lesson, student, timestamp, result.scores, changed)
    result.save(folder)


def _timestamp(course: Course, lesson: str, student: str, result: Result) -> datetime | None:
    path = course.students_folder("submitted", student, lesson) / TIMESTAMP
    text = path.read_text(encoding="utf-8-sig", errors="replace").strip() if path.is_file() else ""
    try:
        return parse_utc(text) if text else None
    except (ValueError, OverflowError):
        result.attention.append(f"{TIMESTAMP} holds no time, so lateness is unknown.")
        return None
