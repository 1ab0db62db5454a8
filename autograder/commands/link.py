"""`pca-course link`: make two identities one student, or separate them again."""

from autograder.commands.attempts import numbered_attempt
from autograder.commands.lesson_state import (
    find_student,
    grade_students,
    refresh,
    say,
    say_standing,
)
from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.course.submitted import submitters
from autograder.gradebook.moving import merge_work, split_work
from autograder.gradebook.open_lesson import OpenCourse, OpenLesson, open_course
from autograder.gradebook.storing import current_result
from autograder.intake.ledger import Attempt, Ledger
from autograder.intake.names import as_id, words
from autograder.sandbox.launch import Launcher


def link_students(course: Course, old: str, new: str, launcher: Launcher) -> None:
    """Put all of `old`'s work and marks, in every lesson, under `new`."""
    with open_course(course) as opened:
        known, folders = opened.class_list, _folders(course)
        old = find_student(old, known, folders)
        # A roster that came late made its id another name of the one that the marks are under.
        new = (
            as_id(new)
            if known.with_id(new) == old and new.casefold() != old.casefold()
            else find_student(new, known, folders)
        )
        if old == new:
            raise UserError(f"Both of those are {known.get(old).label}. Name two students.")
        states = _lessons_of(opened, old)
        for state in states:
            merge_work(state, old, new)
        opened.forget_student(old, new)
        say(
            f"{old} is now {known.get(new).label}. To undo that: pca-course link {old} {new} "
            "--separate"
        )
        for state in states:
            _bring_up_to_date(state, [new], launcher)


def separate_students(
    course: Course,
    name: str,
    holder: str,
    launcher: Launcher,
    lesson: str | None = None,
    attempt: str | None = None,
) -> None:
    """Take from `holder` what came in under `name`, or one attempt, and give it to `name`."""
    if attempt and not lesson:
        raise UserError("--attempt needs --lesson, to say which lesson's attempt it is.")
    with open_course(course) as opened:
        known = opened.class_list
        holder = find_student(holder, known, _folders(course))
        states = [opened.open_lesson(lesson)] if lesson else _lessons_of(opened, holder)
        moves = [
            (state, found) for state in states if (found := _sent_as(state, holder, name, attempt))
        ]
        if not moves or as_id(name).casefold() == holder.casefold():
            raise UserError(
                f"Nothing of {known.get(holder).label} came in as someone else called {name!r}. "
                "See "
                f"pca-course attempts LESSON {holder}, and name one with --lesson and --attempt."
            )
        senders = [moved.sender for _, attempts in moves for moved in attempts]
        lms_ids = {sender.lms_id for sender in senders} - {""} if not attempt else set()
        known.release(as_id(name), lms_ids, holder)
        listed = known.on_roster.find(name)
        new = known.with_id(as_id(name)) or (
            listed.ids[0]
            if listed.is_exact and len(listed.ids) == 1 and listed.ids != [holder]
            else None
        )
        new = new or known.create(
            name, senders[0].name if not attempt else name, min(lms_ids, default="")
        )
        opened.save_class_list()
        for state, attempts in moves:
            split_work(state, attempts, holder, new)
        for state, _ in moves:
            _bring_up_to_date(state, [holder, new], launcher)


def _sent_as(state: OpenLesson, holder: str, name: str, number: str | None) -> list[Attempt]:
    state.store.adopt(holder)
    history = state.ledger.history(holder)
    if number:
        return [numbered_attempt(history, number)]
    linked = [a for a in history.attempts if a.first_student.casefold() == as_id(name).casefold()]
    return linked or [a for a in history.attempts if words(a.sender.name) == words(name)]


def _folders(course: Course) -> list[str]:
    return [folder.name for folder in course.folder("submitted").glob("[!.]*/")]


def _lessons_of(opened: OpenCourse, student: str) -> list[OpenLesson]:
    course = opened.course

    def is_in(lesson: str) -> bool:
        histories = Ledger.load(course, lesson).students
        is_member = any(student in history.members for history in histories.values())
        return is_member or student in histories or student in submitters(course, lesson)

    return [opened.open_lesson(lesson) for lesson in course.lesson_names() if is_in(lesson)]


def _bring_up_to_date(state: OpenLesson, students: list[str], launcher: Launcher) -> None:
    course, lesson = state.course, state.lesson
    entries = state.gradebook.entries(lesson.name)
    handed_in = [student for student in students if student in submitters(course, lesson.name)]
    if waiting := [s for s in handed_in if not current_result(course, lesson, s, entries.get(s))]:
        grade_students(state, waiting, launcher)
    for standing in refresh(state).standings:
        if standing.student.id in students:
            say_standing(state, standing)
