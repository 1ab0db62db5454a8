"""`pca-course grade`: take in a download, grade what has changed, and write the pages."""

from pathlib import Path

from autograder.commands.lesson_state import (
    find_student,
    opened,
    refresh,
    require_submitters,
    summarise,
)
from autograder.course.folder import Course
from autograder.course.submitted import submitters
from autograder.gradebook.results import current_result, store_result
from autograder.grading.pipeline import grade_class
from autograder.grading.verify import solution_faults
from autograder.intake.identity import ClassList
from autograder.intake.receive import receive
from autograder.intake.roster import read_roster
from autograder.sandbox.launch import Launcher


def grade_lesson(
    course: Course,
    name: str,
    launcher: Launcher,
    source: Path | None = None,
    student: str | None = None,
    roster: Path | None = None,
) -> None:
    with opened(course, name) as (lesson, gradebook):
        class_list = ClassList(gradebook.students())

        def save_register() -> None:
            if student:  # a mistyped id must stop the intake before it moves anything
                known = {*class_list.students, *submitters(course, lesson.name)}
                find_student(student, sorted(known), class_list)
            gradebook.save_students(class_list.students.values())

        if roster:
            class_list.enrol(read_roster(roster))
            gradebook.save_students(class_list.students.values())
        if source and source.resolve() != course.folder("submitted").resolve():
            print(receive(course, lesson, source, class_list, save_register), flush=True)
        students = require_submitters(course, lesson)
        if student:
            students = [find_student(student, students, class_list)]
        entries = gradebook.entries(lesson.name)
        graded = [s for s in students if not current_result(course, lesson, s, entries.get(s))]
        if graded:
            grade_class(
                course,
                lesson,
                graded,
                launcher,
                lambda done: store_result(course, lesson.name, done, gradebook),
            )
        unchanged = len(students) - len(graded)
        print(f"Graded {len(graded)}." + (f" {unchanged} had not changed." if unchanged else ""))
        summarise(course, lesson, refresh(course, lesson, gradebook))
        if graded and (faults := solution_faults(course, lesson, launcher)):
            print("\nCheck these tests before you export, and grade again if they are wrong.")
            print("\n".join(faults))
