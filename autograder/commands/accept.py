"""`pca-course accept`: let a held mark stand, or give one outright."""

from dataclasses import replace

from autograder.commands.lesson_state import find_student, refresh, say, say_standing
from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.course.submitted import submitted_files, submitters
from autograder.gradebook.entries import question_id
from autograder.gradebook.mark_log import LogLine, in_words
from autograder.gradebook.offers import offers, settle
from autograder.gradebook.open_lesson import OpenLesson, open_lesson
from autograder.gradebook.standings import Standing, standings
from autograder.grading.fingerprints import work_digest
from autograder.intake.ledger import GivenScore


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
    with open_lesson(course, name) as state:
        handed_in = submitters(course, state.lesson.name)
        chosen = {find_student(student, state.class_list, handed_in) for student in students}
        if score is None:
            chosen = {state.holder_for(student) for student in chosen}
        if undo:
            for student in chosen or state.ledger.students:
                history = state.ledger.history(student)
                if history.accepted or history.given:
                    state.records.add_to_log(LogLine(student, "", "accepted or given", "withdrawn"))
                history.accepted, history.given = [], None
        elif score is not None:
            for student in chosen:
                _give(state, student, score)
        if not undo:
            waiting = [
                s
                for s in standings(state)
                if s.student.id in chosen or (everyone and (s.holds or s.to_confirm))
            ]
            if absent := chosen - {standing.student.id for standing in waiting}:
                raise UserError(
                    f"{state.class_list.get(min(absent)).label} has handed in nothing. To give a "
                    "mark, add --score."
                )
            for standing in waiting:
                _accept(state, standing)
            chosen = {standing.student.id for standing in waiting}
        state.store.save([])
        for standing in refresh(state).standings:
            if standing.student.id in chosen:
                say_standing(state, standing)
        if not chosen:
            print("Every acceptance is taken back." if undo else "Nothing is held.")


def _give(state: OpenLesson, student: str, score: float) -> None:
    if not 0 <= score <= state.lesson.points:
        raise UserError(f"Give a score from 0 to {state.lesson.points:g}.")
    work = work_digest(submitted_files(state.course, state.lesson.name, student))
    history = state.ledger.history(student)
    before = f"given {history.given.score:g}" if history.given else ""
    state.records.add_to_log(LogLine(student, "", before, f"given {score:g}"))
    history.given = GivenScore(score, work, state.lesson.points)


def _accept(state: OpenLesson, standing: Standing) -> None:
    student = standing.student
    if not standing.is_graded:
        raise UserError(
            f"{student.label} has no mark to accept. {standing.result.cause} To give one, add "
            "--score."
        )
    points = state.lesson.worth
    by_hand = standing.entry.by_hand
    flagged = {
        key: by_hand[key] for key in standing.unmarked if standing.entry.grades[key].is_by_hand
    }
    possible = {key: mark for key, mark in flagged.items() if (mark.score or 0) <= points[key]}
    if possible != flagged:
        say(
            f"{student.label} has a manual mark above what its exercise is now worth. Change it "
            f"with: pca-course mark {state.lesson.name}"
        )
    confirmed = {key: replace(mark, needs_confirming=False) for key, mark in possible.items()}
    state.gradebook.enter(state.lesson.name, student.id, confirmed)
    for key, mark in confirmed.items():
        before, after = in_words(possible[key]), in_words(mark)
        state.records.add_to_log(LogLine(student.id, question_id(key), before, after))
    if decided := set(map(question_id, confirmed)):
        own = (o for o in offers(state.records, state.class_list) if o.student == student.id)
        settle(state.records, [offer for offer in own if offer.question in decided])
    if standing.holds:
        state.records.add_to_log(LogLine(student.id, "", "held", "accepted"))
    state.gradebook.commit()
    standing.accept_holds(state.ledger.history(student.id))
