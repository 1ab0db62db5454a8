"""Moves a student's attempts and marks on one lesson to another identity."""

import shutil
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby

from autograder.gradebook.open_lesson import OpenLesson
from autograder.record.attempt import Attempt
from autograder.record.choosing import add_attempts, effective_attempt


def merge_work(state: OpenLesson, old: str, new: str) -> None:
    """Make all of `old`'s attempts, marks and decisions `new`'s."""
    ledger = state.ledger
    source = ledger.of(old)
    target = ledger.of(new)
    if source.attempts and not target.attempts:
        state.replace_work(new, state.work_of(old))
        target.result = source.result
    state.replace_work(old, None)
    _hand_over(state, list(source.attempts), old, new)
    # Where both gave one answer, the mark that goes with the attempt that counts comes last.
    main = effective_attempt(target).main
    moved = [replace(mark, first_student=mark.first_student or old) for mark in source.marks]
    target.marks = moved + target.marks
    target.marks.sort(key=lambda mark: main is not None and mark.attempt == main.content)
    target.inherit(old, source)
    target.doubts = []
    target.accepted += source.accepted
    target.members = target.members or source.members
    del ledger.submissions[old]
    for submission in ledger.submissions.values():
        submission.members = sorted({new if each == old else each for each in submission.members})
    for by_key in ledger.senders.values():
        by_key |= {key: new for key, student in by_key.items() if student == old}


def split_work(state: OpenLesson, attempts: list[Attempt], old: str, new: str) -> None:
    """Give some of `old`'s attempts to `new`, each with the marks that were given on it."""
    source = state.ledger.of(old)
    target = state.ledger.of(new)
    state.replace_work(old, None)
    source.result = None
    source.doubts = []
    if new in source.before_link:
        source.give_back(new, target)
        target.accepted += source.accepted
    _hand_over(state, attempts, old, new)
    if all(attempt.key != source.chosen for attempt in source.attempts):
        source.chosen = ""
        source.chosen_among = []
    moved = {each.content for each in attempts} - {each.content for each in source.attempts}
    leaving = [m for m in source.marks if m.first_student == new or m.attempt in moved]
    target.marks += leaving
    source.marks = [mark for mark in source.marks if mark not in leaving]
    staying = {(attempt.layout, attempt.sender.key) for attempt in source.attempts}
    for attempt in attempts:
        # The name that --student gave stays that student's.
        is_told = not attempt.is_from_lms and attempt.sender.username == old
        if (attempt.layout, attempt.sender.key) not in staying and not is_told:
            state.ledger.senders.setdefault(attempt.layout, {})[attempt.sender.key] = new


def _hand_over(state: OpenLesson, attempts: list[Attempt], old: str, new: str) -> None:
    source = state.ledger.of(old)
    target = state.ledger.of(new)
    source.attempts = [attempt for attempt in source.attempts if attempt not in attempts]
    moved = [replace(attempt, first_student=attempt.first_student or old) for attempt in attempts]
    if target.attempts:
        # As if they had all come in under one name.
        together = sorted([*target.attempts, *moved], key=lambda attempt: attempt.download)
        target.attempts = []
        for _, download in groupby(together, lambda attempt: attempt.download):
            add_attempts(target, list(download))
        # One that only repeats another is kept too, since it may be separated again.
        kept = {(attempt.content, attempt.first_student) for attempt in target.attempts}
        for attempt in together:
            if (attempt.content, attempt.first_student) not in kept:
                target.attempts.append(replace(attempt, is_repeat=True))
    else:
        target.attempts = moved
    for content in {attempt.content for attempt in attempts} & source.given_times.keys():
        target.given_times.setdefault(content, source.given_times[content])
    digests = {digest for attempt in attempts for digest in attempt.files.values()}
    for path, received in state.ledger.files.items():
        if received.student == old and (received.digest in digests or not source.attempts):
            state.ledger.files[path] = replace(received, student=new)
    state.opened.afterwards.append(partial(_remove_pages, state, old))


def _remove_pages(state: OpenLesson, student: str) -> None:
    """Remove what grading wrote about work that is no longer this student's."""
    for step in ("autograded", "feedback"):
        folder = state.course.students_folder(step, student, state.lesson.name)
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):  # it holds other lessons
            folder.parent.rmdir()
