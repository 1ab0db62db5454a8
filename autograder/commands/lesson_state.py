"""What the commands share: opening a lesson's gradebook, and bringing its pages up to date."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DatabaseError

from autograder.common.errors import UserError
from autograder.common.progress import counted
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.course.submitted import submitters
from autograder.gradebook.database import CourseGradebook
from autograder.gradebook.standings import standings
from autograder.intake.identity import ClassList, Student
from autograder.intake.ledger import Ledger
from autograder.reports.class_report import Report
from autograder.reports.feedback import write_feedback


@contextmanager
def opened(course: Course, name: str) -> Iterator[tuple[Lesson, CourseGradebook]]:
    lesson = Lesson.read(course, course.lesson_called(name))
    try:
        with course.locked(), CourseGradebook(course) as gradebook:
            gradebook.register(lesson)
            yield lesson, gradebook
    except DatabaseError as error:
        raise UserError(
            f"The gradebook cannot be used: {error.orig}. Put that right, and try again."
        ) from None


def require_submitters(course: Course, lesson: Lesson) -> list[str]:
    if students := submitters(course, lesson.name):
        return students
    raise UserError(f"Nothing has been handed in. Run: pca-course grade {lesson.name} download.zip")


def find_student(given: str, ids: list[str], class_list: ClassList) -> str:
    found = [given] if given in ids else [s.id for s in class_list.called(given) if s.id in ids]
    if len(found) != 1:
        like = found or [other for other in ids if given.casefold() in other.casefold()] or ids
        raise UserError(f"{given!r} is not one student's id. Try one of: {', '.join(like[:10])}")
    return found[0]


def refresh(course: Course, lesson: Lesson, gradebook: CourseGradebook) -> Report:
    """Bring the penalties, the feedback and the report up to date with the gradebook."""
    ledger = Ledger.load(course, lesson.name)
    report = Report(course, lesson, ledger)
    for standing in standings(course, lesson, gradebook, ledger):
        write_feedback(course, lesson, standing)
        report.add(standing)
    penalties = {
        (standing.student.id, notebook): penalty
        for standing in report.standings
        for notebook, penalty in standing.penalties.items()
    }
    gradebook.save_penalties(lesson.name, penalties)
    report.write([student.id for student in absent_students(gradebook, report)])
    return report


def absent_students(gradebook: CourseGradebook, report: Report) -> list[Student]:
    present = {standing.student.id for standing in report.standings}
    return [student for student in gradebook.students() if student.id not in present]


def summarise(course: Course, lesson: Lesson, report: Report) -> None:
    if attention := report.attention:
        print(f"Needs attention ({len(attention)}):")
    for name, why in attention[:15]:
        # A file's name must not send control codes to the terminal.
        print(re.sub(r"[\0-\x1f\x7f-\x9f]", "?", f"  {name}: {why}"[:300]))
    print(f"Class report: {report.path}\nFeedback: {course.folder('feedback')}")
    if waiting := sum(bool(standing.unmarked) for standing in report.standings):
        print(f"Next, mark {counted(waiting, 'submission')} by hand: pca-course mark {lesson.name}")
    else:
        print(f"Next: pca-course export {lesson.name} --to csv")
