"""What the commands share: finding a student, grading, and saying how things stand."""

import re
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.common.errors import UserError
from autograder.common.progress import counted
from autograder.gradebook.open_course import OpenCourse
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.storing import Regrading
from autograder.holds.wording import steps_for_untimed
from autograder.intake.roster import read_roster
from autograder.record.class_list import ClassList
from autograder.sandbox.launch import Launcher

if TYPE_CHECKING:
    from autograder.reports.class_report import Report

_MOST_LISTED = 15


def say(text: str) -> None:
    """Print text that students had a hand in, without any control codes."""
    print(re.sub(r"[\0-\x1f\x7f-\x9f]", "?", text))


def say_standings(report: "Report", students: Collection[str]) -> None:
    for standing in report.standings:
        lesson = standing.state.lesson
        if standing.student.id in students:
            mark = f"{standing.so_far:g} of {lesson.points:g}, " if standing.is_graded else ""
            line = f"{standing.student.label}, {lesson.name}: {mark}{standing.status}."
            if standing.adjustment:
                line += f" That includes your adjustment of {standing.adjustment.points:+g}."
            say(" ".join([line, *standing.in_words(standing.holds), *standing.to_confirm]))


def nothing_handed_in(lesson: str) -> UserError:
    return UserError(f"Nothing has been handed in. Run: pca-course grade {lesson} download.zip")


def find_student(given: str, class_list: ClassList, others: Collection[str] = ()) -> str:
    """Return the student with this id or name, on the class list or among the `others`."""
    ids = {*class_list.students, *others}
    exact = given if given in ids else class_list.with_id(given)
    found = [exact] if exact else class_list.everyone.find(given).ids
    if len(found) != 1:
        labels = {other: class_list.get(other).label for other in sorted(ids)}
        like = (
            found
            or [other for other in labels if given.casefold() in labels[other].casefold()]
            or list(labels)
        )
        choices = ", ".join(labels[other] for other in like[:10]) or "none; grade a download first"
        raise UserError(f"{given!r} is not one student's id. Try one of: {choices}")
    return found[0]


def grade_students(
    state: OpenLesson, students: list[str], launcher: Launcher, force: bool = False
) -> Regrading:
    """Register the lesson, and grade those of these students whose result is not up to date."""
    if state.lesson.is_assignment and not state.lesson.record.tables:
        raise state.lesson.no_tables()
    state.opened.follow_renames()
    state.register()
    regrading = Regrading(state)
    waiting = [student for student in students if force or not regrading.is_up_to_date(student)]
    regrading.run(waiting, launcher)
    for student, cause in regrading.faults.items():
        say(
            f"This machine failed while grading {state.class_list.label(student)} ({cause}). "
            "Put that right, and grade again."
        )
    unchanged = len(students) - len(waiting)
    rest = f" {unchanged} had not changed." if unchanged else ""
    state.opened.afterwards.append(lambda: print(f"Graded {len(regrading.graded)}.{rest}"))
    return regrading


def summarise(state: OpenLesson, report: "Report", only: str | None = None) -> None:
    """Print what needs attention, in the class or for `only` one student, and the next step."""
    name = state.lesson.name
    if attention := [c for c in report.attention if only in (None, c.student)]:
        print(f"Needs attention ({len(attention)}):")
    # A whole class from Moodle has no times, which would crowd out all else.
    untimed = {s.student.id for s in report.standings if s.lacks_only_a_time}
    held = sum(concern.is_held for concern in attention)
    if len(untimed) > 1 and not only:
        steps = steps_for_untimed(name, others=held - len(untimed))
        print(f"  {len(untimed)} came with no time, and lateness has a penalty. So {steps}")
    else:
        untimed.clear()
    for concern in [each for each in attention if each.student not in untimed][:_MOST_LISTED]:
        say(f"  {concern.who}: {'Held. ' if concern.is_held else ''}{concern.why}"[:400])
    if report.evidence and not only:
        print(f"The report has {counted(len(report.evidence), 'piece')} of evidence of copying.")
    print(f"Class report: {report.path}\nFeedback: {state.course.folder('feedback')}")
    if held > len(untimed):
        print(f"{held} held. To let a mark stand: pca-course accept {name} STUDENT")
    if waiting := sum(bool(standing.unmarked) for standing in report.standings):
        print(f"Next, mark {counted(waiting, 'submission')} by hand: pca-course mark {name}")
    else:
        print(f"Next: pca-course export {name} --to csv")


def enrol(opened: OpenCourse, roster: Path, encoding: str | None) -> Mapping[str, str] | None:
    """Add a roster's students, and return each one's group, if it has a column for that."""
    known = opened.class_list
    rows = read_roster(roster, encoding)
    gone = set(known.leavers)
    known.enrol(rows)
    for student in sorted(gone - known.leavers):
        note = f"{known.label(student)} had left, and is back in the class by this roster."
        opened.afterwards.append(partial(say, note))
    return known.groups if any(row.group for row in rows) else None
