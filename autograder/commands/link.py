"""`pca-course link`: make two identities one student, or separate them again."""

from autograder.commands.attempts import numbered_attempt
from autograder.commands.pages import write_pages
from autograder.commands.shared import find_student, grade_students, say, say_standings
from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.gradebook.linking import merge_work, split_work
from autograder.gradebook.open_course import OpenCourse
from autograder.gradebook.open_lesson import OpenLesson
from autograder.opening import open_course
from autograder.record.attempt import Attempt, Sender
from autograder.record.class_list import ClassList, Linked
from autograder.record.names import Student, as_id, words
from autograder.sandbox.launch import Launcher


def link_students(course: Course, old: str, new: str, launcher: Launcher) -> None:
    """Put all of `old`'s work and marks, in every lesson, under `new`."""
    with open_course(course, is_writing=True) as opened:
        known = opened.class_list
        folders = _folders(course)
        old = find_student(old, known, folders)
        # A roster that came late made its id another name of the one that the marks are under.
        is_renaming = known.with_id(new) == old and new.casefold() != old.casefold()
        new = as_id(new) if is_renaming else find_student(new, known, folders)
        if old == new:
            raise UserError(f"Both of those are {known.get(old).label}. Name two students.")
        states = _lessons_of(opened, old)
        attempts = [attempt for state in states for attempt in state.ledger.of(old).attempts]
        for state in states:
            merge_work(state, old, new)
        known.merge(old, new, [(each.content, each.first_student or old) for each in attempts])
        _grade_and_commit(opened, states, [new], launcher)
        undo = f"{new} {old}" if is_renaming else f"{old} {new} --separate"
        say(f"{old} is now {known.label(new)}. To undo that: pca-course link {undo}")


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
    with open_course(course, is_writing=True) as opened:
        known = opened.class_list
        holder = find_student(holder, known, _folders(course))
        states = [opened.open_lesson(lesson)] if lesson else _lessons_of(opened, holder)
        linked = [old for old in known.linked if old.casefold() == as_id(name).casefold()]
        is_undo = bool(linked) and known.current_id(linked[0]) == holder and not attempt
        moves = {state: _sent_as(state, holder, name, attempt) for state in states}
        if is_undo:
            for state in states:
                moves[state] = [
                    each
                    for each in state.ledger.of(holder).attempts
                    if each in moves[state]
                    or _came_by_link(each, known.linked[linked[0]], known.get(holder))
                ]
        senders = [each.sender for attempts in moves.values() for each in attempts]
        if is_undo:
            new = linked[0]
            known.restore(new)
        elif senders and as_id(name).casefold() != holder.casefold():
            new = _identity_for(name, senders, holder, known, is_one_attempt=bool(attempt))
        else:
            raise UserError(
                f"Nothing of {known.label(holder)} came in as someone else called {name!r}. See "
                f"pca-course attempts LESSON {holder}, and name one with --lesson and --attempt."
            )
        states = [s for s in states if moves[s] or new in s.ledger.of(holder).before_link]
        for state in states:
            split_work(state, moves[state], holder, new)
        _grade_and_commit(opened, states, [holder, new], launcher)


def _identity_for(
    name: str, senders: list[Sender], holder: str, known: ClassList, is_one_attempt: bool
) -> str:
    """Return the student who is to have what these senders sent, adding one if need be."""
    lms_ids = set() if is_one_attempt else {sender.lms_id for sender in senders} - {""}
    known.release(as_id(name), lms_ids, holder)
    if found := known.with_id(as_id(name)):
        return found
    listed = known.on_roster.find(name)
    if listed.is_exact and len(listed.ids) == 1 and listed.ids != [holder]:
        return listed.ids[0]
    return known.create(name, name if is_one_attempt else senders[0].name, min(lms_ids, default=""))


def _sent_as(state: OpenLesson, holder: str, name: str, number: str | None) -> list[Attempt]:
    submission = state.ledger.of(holder)
    if number:
        return [numbered_attempt(submission, number)]
    linked = [
        a for a in submission.attempts if a.first_student.casefold() == as_id(name).casefold()
    ]
    return linked or [a for a in submission.attempts if words(a.sender.name) == words(name)]


def _came_by_link(attempt: Attempt, linked: Linked, holder: Student) -> bool:
    """Whether `link` moved this attempt to `holder`, or it has come since as the other's."""
    if attempt.first_student:
        return (attempt.content, attempt.first_student) in linked.attempts
    sender = attempt.sender
    other = linked.student
    if sender.is_group:  # its number may be that of the member who uploaded it
        return False
    if sender.lms_id:
        return sender.lms_id == other.lms_user_id
    if sender.username:
        return sender.username.casefold() in {other.id.casefold(), *linked.aliases}
    name = words(sender.name)
    may_be_holders = not name or name in (words(holder.name), words(holder.id))
    return not may_be_holders and name in (words(other.name), words(other.id))


def _folders(course: Course) -> list[str]:
    return [folder.name for folder in course.folder("submitted").glob("[!.]*/")]


def _lessons_of(opened: OpenCourse, student: str) -> list[OpenLesson]:
    found = []
    for state in opened.lessons_with_work():
        submissions = state.ledger.submissions
        if student in submissions or any(student in each.members for each in submissions.values()):
            found.append(state)
    return found


def _grade_and_commit(
    opened: OpenCourse, states: list[OpenLesson], students: list[str], launcher: Launcher
) -> None:
    for state in states:
        if handed_in := [student for student in students if student in state.ledger.submitters]:
            grade_students(state, handed_in, launcher)
    opened.commit()
    for state in states:
        say_standings(write_pages(state), students)
