"""`pca-course grade`: take in a download, grade what has changed, and write the pages."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import autograder.reports.class_report  # noqa: F401  # now, while the sandbox is still loading
from autograder.autograding.verify import solution_faults
from autograder.commands.pages import write_pages
from autograder.commands.shared import (
    enrol,
    find_student,
    grade_students,
    nothing_handed_in,
    say,
    summarise,
)
from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.gradebook.linking import merge_work
from autograder.gradebook.open_lesson import OpenLesson
from autograder.holds.in_the_sender import about_new_members
from autograder.intake.identity import revealed_names
from autograder.intake.receive import receive
from autograder.opening import open_course
from autograder.sandbox.launch import Launcher


def grade_lesson(
    course: Course,
    name: str,
    launcher: Launcher,
    source: Path | None = None,
    student: str | None = None,
    roster: Path | None = None,
    encoding: str | None = None,
    force: bool = False,
) -> None:
    with open_course(course, is_writing=True) as opened:
        if opened.ids[course.lesson_called(name)] not in opened.names:
            opened.require_every_lesson()  # this may be one of them, renamed
        state = opened.open_lesson(name)
        opened.follow_renames()
        if roster:
            state.use_groups_of(enrol(opened, roster, encoding))
        if source and source.resolve() != course.folder("submitted").resolve():
            _take_in(state, source, student)
        _note_members(state)
        if not state.ledger.submitters:
            raise nothing_handed_in(state.lesson.name)
        student = student and _submitter(state, student)
        students = [student] if student else state.ledger.submitters
        regrading = grade_students(state, students, launcher, force)
        opened.commit()
        with ThreadPoolExecutor(1) as beside:  # the sandbox runs it while we write the pages
            trial = None
            if regrading.graded:
                trial = beside.submit(solution_faults, course, state.lesson, launcher)
            report = write_pages(state)
        for standing in report.standings:
            if standing.student.id in regrading.with_new_work:
                say(
                    f"{standing.student.label} handed in again: the total went from "
                    f"{standing.result.earlier_total:g} to {standing.so_far:g}."
                )
        for leaver in sorted(state.class_list.leavers.intersection(regrading.graded)):
            say(
                f"{state.class_list.label(leaver)} has left the class, so their work is in no "
                "report or export. To bring them back, see: pca-course roster --help"
            )
        summarise(state, report, student)
        if trial and trial.result():
            print("\nCheck these tests before you export, and grade again if they are wrong.")
            print("\n".join(trial.result()))


def _submitter(state: OpenLesson, given: str) -> str:
    student = find_student(given, state.class_list, state.ledger.submitters)
    if student not in state.ledger.submitters:
        raise UserError(
            f"{state.class_list.label(student)} has handed in nothing for {state.lesson.name}."
        )
    return student


def _take_in(state: OpenLesson, source: Path, student: str | None) -> None:
    owner = None
    if student:
        with suppress(UserError):  # they may be new in this download
            owner = find_student(student, state.class_list, state.ledger.submitters)
    summary = receive(state.course, state.lesson, source, state.store, state.class_list, owner)
    print(summary, flush=True)
    revealed = revealed_names(state.ledger)
    for anonymous, named in revealed.items():
        merge_work(state, anonymous, named)
        state.class_list.merge(anonymous, named)
    if revealed:
        print(f"Put names to {len(revealed)} who were anonymous, and kept their marks.")


def _note_members(state: OpenLesson) -> None:
    """Record who shares each group's mark, since groups may change before the next lesson."""
    own_groups = state.lesson.record.groups
    known = state.class_list if own_groups is None else state.class_list.with_groups(own_groups)
    for submission in state.ledger.submissions.values():
        groups = [a.sender.name for a in submission.attempts if known.group_called(a.sender.name)]
        if not groups or (submission.members and own_groups is None):
            continue
        members = known.members_of(groups[0]) or submission.members
        if not submission.has_unsure_members:
            submission.doubts += about_new_members(submission.members, members, known)
        submission.members = members
        submission.has_unsure_members = own_groups is None and known.has_changed(groups[0])
