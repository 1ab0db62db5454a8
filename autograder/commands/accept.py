"""`pca-course accept`: let a held mark stand, or give one outright."""

from autograder.commands.confirming import confirm_stale_marks
from autograder.commands.pages import write_pages
from autograder.commands.shared import find_student, say, say_standings
from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.gradebook.decisions import accept_holds, give_total, withdraw_acceptance
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import standings
from autograder.opening import open_lesson


def accept_marks(
    course: Course,
    name: str,
    students: list[str],
    everyone: bool = False,
    score: float | None = None,
    undo: bool = False,
) -> None:
    """Accept these students' holds and confirm their manual marks, or take that back."""
    if bool(students) == everyone or (score is not None and (everyone or undo)):
        raise UserError("Name the students, or give --all. --score goes with named students only.")
    with open_lesson(course, name, is_writing=True) as state:
        chosen = {find_student(s, state.class_list, state.ledger.submitters) for s in students}
        if score is None:
            chosen = set(map(state.holder_for, chosen))
        else:
            for student in sorted(chosen):
                give_total(state, student, score)
        if undo:
            for student in sorted(chosen or state.ledger.submissions):
                withdraw_acceptance(state, student)
                give_total(state, student, None)
        else:
            chosen = _accept_each(state, chosen)
        state.opened.commit()
        say_standings(write_pages(state), chosen)
        for student in sorted(chosen):
            if undo and not state.ledger.of(student).attempts:
                say(f"Any total that you gave {state.class_list.label(student)} is withdrawn.")
        if not chosen:
            print("Every acceptance is taken back." if undo else "Nothing is held.")


def _accept_each(state: OpenLesson, chosen: set[str]) -> set[str]:
    """Accept these students or, if there are none, all who wait. Return whom."""
    found = {standing.student.id: standing for standing in standings(state, bool(chosen))}
    if absent := chosen - found.keys():
        raise UserError(
            f"{state.class_list.label(min(absent))} has handed in nothing. To give a mark, add "
            "--score."
        )
    chosen = chosen or {student for student, s in found.items() if s.holds or s.unconfirmed}
    waiting = [found[student] for student in sorted(chosen)]
    for standing in waiting:
        if not standing.is_graded:
            raise UserError(
                f"{standing.student.label} has no mark to accept. {standing.result.cause} To give "
                "one, add --score. Nobody was accepted."
            )
    confirm_stale_marks(state, waiting)
    for standing in waiting:
        accept_holds(standing)
    return chosen
