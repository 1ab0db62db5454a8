"""What the instructor decides about one student, in the page or with a command.

Each function changes the open record and logs what it replaced, under the name `marker` or else
the login. To undo one, call it with the earlier value. The caller commits.
"""

import getpass
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime

from autograder.common.errors import UserError
from autograder.gradebook.mark_log import LogLine
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import Standing
from autograder.record.attempt import work_digest
from autograder.record.choosing import effective_attempt
from autograder.record.ledger import Adjustment, Extension, GivenScore, Submission

MOST_REASON = 2_000  # characters


def choose_attempt(state: OpenLesson, student: str, key: str, marker: str = "") -> None:
    """Count the attempt with this key, or with "" the latest. It has then to be graded."""
    holder = state.holder_for(student)
    submission = state.ledger.of(holder)
    words = {each.key: f"attempt {at} counts" for at, each in enumerate(submission.attempts, 1)}
    if key and key not in words:
        raise UserError(f"{state.class_list.label(holder)} has no such attempt. List them again.")
    before, after = (words.get(each, "the latest counts") for each in (submission.chosen, key))
    submission.chosen = key
    submission.chosen_among = list(words) if key else []
    _log(state, holder, before, after, marker)


def extend(state: OpenLesson, student: str, until: datetime | None, marker: str = "") -> None:
    """Give a student their own due date, in UTC. A member's is their group's too."""
    usual = state.rows.due_date()
    if until and (not usual or until <= usual):
        raise UserError(
            "An extension must be later than the lesson's due date. Set that first. To withdraw "
            "one, give the date as none."
        )
    submission = state.ledger.of(student)
    earlier = submission.extension.until if submission.extension else None
    submission.extension = Extension(until, 0) if until else None
    before, after = (
        f"extension to {state.course.shown(time)}" if time else "no extension"
        for time in (earlier, until)
    )
    _log(state, student, before, after, marker)


def give_time(state: OpenLesson, student: str, time: datetime | None, marker: str = "") -> None:
    """Say when the attempt that counts was handed in, in UTC. Other attempts keep their times."""
    holder = state.holder_for(student)
    submission = state.ledger.of(holder)
    main = effective_attempt(submission).main
    if main is None:
        raise _nothing_from(state, holder)
    now = datetime.now(UTC).replace(tzinfo=None)
    if time and time > now:
        raise UserError(
            f"{state.course.shown(time)} is in the future: it is now {state.course.shown(now)}. "
            "Give the date and time at which the work was handed in."
        )
    if time and not state.rows.due_date():
        raise UserError(
            f"A time of hand-in needs a due date. Set one: pca-course due {state.lesson.name} DATE"
        )
    earlier = submission.given_times.pop(main.content, None)
    if time:
        submission.given_times[main.content] = time
    before, after = (
        f"handed in at {state.course.shown(each)}" if each else "no time given"
        for each in (earlier, time)
    )
    _log(state, holder, before, after, marker)


def excuse(state: OpenLesson, student: str, is_excused: bool, marker: str = "") -> None:
    """Take the lesson out of a student's term. The rest of their group keep their mark."""
    submission = state.ledger.of(student)
    words = {True: "excused", False: "not excused"}
    _log(state, student, words[submission.is_excused], words[is_excused], marker)
    submission.is_excused = is_excused


def adjust(
    state: OpenLesson, student: str, adjustment: Adjustment | None, marker: str = ""
) -> None:
    """Add points to a total, or take some off, in place of any earlier adjustment.

    A member's total is their group's, so this adjusts that.
    """
    holder = state.holder_for(student)
    submission = state.ledger.of(holder)
    if adjustment:
        _check_adjustment(adjustment, state.lesson.points)
        if not (submission.attempts or submission.given):
            raise _nothing_from(state, holder, " Give them a total instead, with accept --score.")
        adjustment = replace(adjustment, work=adjustment.work or _work_of(submission))
    before = _adjustment_in_words(submission)
    submission.adjustment = adjustment
    _log(state, holder, before, _adjustment_in_words(submission), marker)


def _adjustment_in_words(submission: Submission) -> str:
    adjustment = submission.adjustment
    if not adjustment:
        return "not adjusted"
    when = "" if adjustment.is_for(_work_of(submission)) else ", for other work"
    return f"adjusted by {adjustment.points:+g}{when}: {adjustment.reason}"


def _check_adjustment(adjustment: Adjustment, most: float) -> None:
    if not 0 < abs(adjustment.points) <= most:
        raise UserError(f"Give points from -{most:g} to {most:g}, other than 0.")
    if not 0 < len(adjustment.reason.strip()) <= MOST_REASON:
        raise UserError(f"Give a reason for the student, in up to {MOST_REASON:,} characters.")


def give_total(state: OpenLesson, student: str, score: float | None, marker: str = "") -> None:
    """Give a total outright, for the work as it now is. A member's is theirs alone."""
    if score is not None and not 0 <= score <= state.lesson.points:
        raise UserError(f"Give a score from 0 to {state.lesson.points:g}.")
    submission = state.ledger.of(student)
    before = _total_in_words(submission)
    work = _work_of(submission)
    submission.given = None if score is None else GivenScore(score, work, state.lesson.points)
    _log(state, student, before, _total_in_words(submission), marker)


def _work_of(submission: Submission) -> str:
    return work_digest(effective_attempt(submission).digests)


def _total_in_words(submission: Submission) -> str:
    return f"given {submission.given.score:g}" if submission.given else "no total given"


def set_evidence_aside(
    state: OpenLesson, students: Collection[str], source: str, is_aside: bool, marker: str = ""
) -> None:
    """Dismiss a finding about these students, until one of them hands in other work."""
    evidence = state.evidence_on(students, source)
    dismissed = state.ledger.set_aside
    about = ", ".join([*evidence.students, source] if source else evidence.students)
    words = {True: f"evidence set aside ({about})", False: f"evidence stands ({about})"}
    for student in evidence.students:
        _log(state, student, words[evidence in dismissed], words[is_aside], marker)
    others = [each for each in dismissed if each != evidence]
    state.ledger.set_aside = [*others, evidence] if is_aside else others


def accept_holds(standing: Standing, marker: str = "") -> None:
    """Let a mark stand despite its holds. `withdraw_acceptance` undoes this."""
    if standing.holds:
        _log(standing.state, (standing.group or standing.student).id, "held", "accepted", marker)
    standing.accept_holds()


def withdraw_acceptance(state: OpenLesson, student: str, marker: str = "") -> None:
    holder = state.holder_for(student)
    submission = state.ledger.of(holder)
    if submission.accepted:
        _log(state, holder, "accepted", "held", marker)
    submission.accepted = []


def _nothing_from(state: OpenLesson, student: str, advice: str = "") -> UserError:
    label = state.class_list.label(student)
    return UserError(f"{label} has handed in nothing for {state.lesson.name}.{advice}")


def _log(state: OpenLesson, student: str, before: str, after: str, marker: str) -> None:
    if before != after:
        state.records.add_to_log(LogLine(student, "", before, after, marker or getpass.getuser()))
