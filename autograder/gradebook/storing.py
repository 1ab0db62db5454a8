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
from autograder.gradebook.database import CourseGradebook
from autograder.gradebook.entries import Entry, Key
from autograder.gradebook.kept_marks import KeptMarks
from autograder.grading.bases import bases_of
from autograder.grading.fingerprints import fingerprint, format_1_fingerprint, work_digest
from autograder.grading.pipeline import Graded
from autograder.grading.result import Basis, Result


def current_result(
    course: Course, lesson: Lesson, student: str, entry: Entry | None
) -> Result | None:
    """Return the stored result, if it is for this work and lesson, and the gradebook agrees."""
    result = Result.load(course.students_folder("autograded", student, lesson.name))
    if not result:
        return None
    files = submitted_files(course, lesson.name, student)
    made_by = fingerprint if result.work else format_1_fingerprint
    if result.fingerprint != made_by(lesson, files, course.limits):
        return None
    stored = {key: grade.auto for key, grade in entry.grades.items()} if entry else {}
    result.work = work_digest(files)
    return result if result.cause or stored == result.scores else None


def stored_bases(lesson: Lesson, result: Result | None) -> dict[Key, Basis]:
    """Return what the marks in the gradebook were given for."""
    if not result:
        return {}
    bases = dict(result.bases)
    if not result.work:  # format 1 knew less, but kept the cells that it can be worked out from
        for notebook in lesson.notebooks:
            if notebook.name in result.notebooks:
                bases[notebook.name] = bases_of(notebook, result.notebooks[notebook.name], None)
    return {(name, cell): basis for name, cells in bases.items() for cell, basis in cells.items()}


def stored_answers(lesson: Lesson, result: Result | None) -> dict[Key, str]:
    """Return the text of the answer that each marked cell is about."""
    return {
        (notebook.name, notebook.released[at].name): "\n\n".join(
            work.source for work in own.answer_to(notebook.released[exercise.answer].name)
        )
        for notebook in lesson.notebooks
        if result and (own := result.notebooks.get(notebook.name))
        for exercise in notebook.exercises
        for at in exercise.marked
    }


def store_result(
    course: Course, lesson: Lesson, graded: Graded, entry: Entry | None, gradebook: CourseGradebook
) -> bool:
    """Store a result, and return whether it replaces that of other work.

    `entry` is what the gradebook held on the student before.
    """
    student, result = graded.student, graded.result
    folder = course.students_folder("autograded", student, lesson.name)
    earlier = Result.load(folder)
    for name, notebook in graded.notebooks.items():
        write_file(folder / f"{name}.ipynb", json.dumps(notebook))
    if result.cause:
        result.bases = earlier.bases if earlier else {}
        result.save(folder)
        return False
    before, now = stored_bases(lesson, earlier), stored_bases(lesson, result)
    changed = {key for key in now.keys() & before.keys() if now[key].differs(before[key])}
    by_hand = entry.by_hand if entry else {}
    kept = KeptMarks.load(course, lesson.name, student)
    outgoing = {
        k: m
        for k, m in by_hand.items()
        if k not in now or (k in changed and not m.needs_confirming)
    }
    kept.keep(outgoing, before, stored_answers(lesson, earlier))
    kept.save(course, lesson.name, student)
    restored = kept.give_back(now, by_hand)
    scores = {
        name: {cell: mark.score for cell, mark in own.marks.items()}
        for name, own in result.notebooks.items()
    }
    gradebook.save(
        lesson.name,
        student,
        _timestamp(course, lesson.name, student, result),
        scores,
        changed,
        restored,
    )
    kept.save(course, lesson.name, student)
    is_new_work = False
    if earlier and entry and entry.grades:
        is_new_work = earlier.work != result.work if earlier.work else bool(changed)
        total = sum(grade.score for grade in entry.grades.values()) - entry.penalty
        result.earlier_total = round(total, 2) if is_new_work else earlier.earlier_total
    result.save(folder)
    return is_new_work


def _timestamp(course: Course, lesson: str, student: str, result: Result) -> datetime | None:
    path = course.students_folder("submitted", student, lesson) / TIMESTAMP
    text = path.read_text(encoding="utf-8-sig", errors="replace").strip() if path.is_file() else ""
    try:
        return parse_utc(text) if text else None
    except (ValueError, OverflowError):
        result.holds.append(f"{TIMESTAMP} holds no time, so lateness is unknown. Correct it.")
        return None
