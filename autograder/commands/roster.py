"""`pca-course roster`: make a file the class, and say who joins and who leaves."""

from collections.abc import Collection
from pathlib import Path

from autograder.commands.pages import write_pages
from autograder.commands.shared import say
from autograder.course.folder import Course
from autograder.gradebook.mark_log import LogLine
from autograder.gradebook.open_course import OpenCourse
from autograder.gradebook.open_lesson import OpenLesson
from autograder.intake.roster import read_roster
from autograder.opening import open_course
from autograder.record.class_list import ClassList

_MOST_NAMED = 20  # of those who join. Everyone who leaves is named.


def set_roster(course: Course, path: Path, encoding: str | None = None) -> None:
    """Whoever the file leaves out keeps their work, which counts again if they come back."""
    roster = read_roster(path, encoding)
    with open_course(course, is_writing=True) as opened:
        known = opened.class_list
        states = [state for state in opened.lessons_with_work() if state.ledger.has_work]
        for state in states:  # a hub's students are known only by their folders
            for student in state.ledger.submitters:
                known.students.setdefault(student, known.get(student))
        before = {student.id for student in known.individuals()}
        if known.has_roster:  # one who handed in before any roster had them has yet to join
            before = set(filter(known.is_listed, before))
        gone_before = set(known.leavers)
        known.enrol(roster)
        listed = {known.current_id(row.student.id) for row in roster}
        absent = {student.id for student in known.individuals()} - listed
        unsure = _may_be_listed(absent, known, states)
        leaving = absent - unsure
        known.leavers |= leaving
        returning = listed & gone_before
        _log(states, leaving, "in the class", "left the class")
        _log(states, returning, "left the class", "in the class")
        opened.commit()

        print(f"The class has {len(listed)}.")
        _name(known, "Joins", listed - before - returning, _MOST_NAMED)
        _name(known, "Returns, with any earlier work", returning)
        _name(known, "Leaves", leaving)
        _name(known, "Not in the file, but kept, as it may be the work of someone who is", unsure)
        if listed == before and not leaving:
            print("Nobody joins or leaves.")
        if leaving:
            print("A leaver's work is kept, and comes back with a roster that lists them.")
        if unsure or any(not known.is_listed(student) for student in leaving):
            print("If one of those is in the file under another name: pca-course link OLD NEW")
        _ask_for_tables(opened, listed)
        for state in states:
            write_pages(state)


def _may_be_listed(absent: set[str], known: ClassList, states: list[OpenLesson]) -> set[str]:
    """Return those who are anonymous, a group, or the namesake of someone on the roster."""
    nameless = {
        student
        for state in states
        for student, submission in state.ledger.submissions.items()
        if any(each.sender.is_anonymous or each.sender.is_group for each in submission.attempts)
    }
    return {
        student
        for student in absent
        if not known.is_listed(student)
        and (student in nameless or known.on_roster.find(known.get(student).name).ids)
    }


def _log(states: list[OpenLesson], students: set[str], before: str, after: str) -> None:
    for state in states:
        for student in sorted(students):
            state.records.add_to_log(LogLine(student, "", before, after))


def _name(known: ClassList, heading: str, students: set[str], most: int | None = None) -> None:
    labels = sorted(map(known.label, students))
    if labels:
        more = "; and others" if labels[:most] != labels else ""
        say(f"{heading} ({len(labels)}): {'; '.join(labels[:most])}{more}.")


def _ask_for_tables(opened: OpenCourse, students: Collection[str]) -> None:
    for name in opened.ids:
        tables = opened.record_of(name).tables
        if not tables or tables.allocation.spare:
            continue
        if lacking := set(students) - set(map(opened.class_list.current_id, tables.owners)):
            print(
                f"{name} has no table for {len(lacking)} of them. Run `pca-course release {name}`, "
                "and send them the new kit."
            )
