"""Moves a student's attempts and marks on one lesson to another identity."""

import shutil
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from autograder.gradebook.kept_marks import KeptMarks
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.storing import stored_answers, stored_bases
from autograder.grading.result import Result
from autograder.intake.attempts import add_attempts, counting
from autograder.intake.ledger import Attempt


def merge_work(state: OpenLesson, old: str, new: str) -> None:
    """Make all of `old`'s attempts and marks `new`'s. If both had work, it must be graded again."""
    ledger, lesson = state.ledger, state.lesson.name
    for student in (old, new):
        state.store.adopt(student)
    source, target = ledger.history(old), ledger.history(new)
    if source.attempts and target.attempts:
        for student in (old, new):
            _set_marks_aside(state, student, owner=student)
    elif source.attempts:
        state.gradebook.move_submission(lesson, old, new)
        graded = state.course.students_folder("autograded", old, lesson)
        if graded.is_dir():
            shutil.copytree(
                graded, state.course.students_folder("autograded", new, lesson), dirs_exist_ok=True
            )
        target.chosen, target.chosen_among = source.chosen, source.chosen_among
    _hand_over(state, list(source.attempts), old, new)
    kept = [mark for s in (new, old) for mark in KeptMarks.load(state.course, lesson, s).marks]
    # Where both gave one answer, the mark that goes with the attempt that counts comes back.
    main = counting(target).main
    kept.sort(key=lambda mark: mark.owner == (main and (main.first_student or new)))
    KeptMarks(kept).save(state.course, lesson, new)
    state.gradebook.delete_submission(lesson, old)
    for student, history in ((old, source), (new, target)):
        target.before_link.setdefault(student, (history.given, history.extension))
    target.doubts, target.accepted = [], target.accepted + source.accepted
    target.given, target.extension = (
        target.given or source.given,
        target.extension or source.extension,
    )
    target.members = target.members or source.members
    for history in ledger.students.values():
        history.members = sorted({new if member == old else member for member in history.members})
    for by_key in ledger.ids.values():
        by_key |= {key: new for key, student in by_key.items() if student == old}
    state.store.save([new, old])
    del ledger.students[old]
    KeptMarks().save(state.course, lesson, old)
    state.store.save([])
    state.sync_extensions()
    _remove_pages(state, old)


def split_work(state: OpenLesson, attempts: list[Attempt], old: str, new: str) -> None:
    """Give some of `old`'s attempts to `new`. Each mark follows its answer at the next grading."""
    state.store.adopt(new)
    source, target = state.ledger.history(old), state.ledger.history(new)
    _set_marks_aside(state, old, owner=new if counting(source).main in attempts else old)
    _set_marks_aside(state, new, owner=new)
    _share_kept_marks(state, old, new)
    source.doubts = []
    if new in source.before_link:
        target.given, target.extension = source.before_link.pop(new)
        source.given, source.extension = source.before_link.pop(old, (None, None))
    _hand_over(state, attempts, old, new)
    staying = {(a.layout, a.sender.key) for a in state.ledger.history(old).attempts}
    for attempt in attempts:
        # The name that --student gave stays that student's.
        is_told = not attempt.is_from_lms and attempt.sender.username == old
        if (attempt.layout, attempt.sender.key) not in staying and not is_told:
            state.ledger.ids.setdefault(attempt.layout, {})[attempt.sender.key] = new
    state.store.save([new, old])
    state.sync_extensions()
    _remove_pages(state, old)


def _hand_over(state: OpenLesson, attempts: list[Attempt], old: str, new: str) -> None:
    source, target = state.ledger.history(old), state.ledger.history(new)
    source.attempts = [attempt for attempt in source.attempts if attempt not in attempts]
    moved = [replace(attempt, first_student=attempt.first_student or old) for attempt in attempts]
    if target.attempts:
        # As if they had all come in under one name.
        together, target.attempts = [*target.attempts, *moved], []
        for _, download in groupby(
            sorted(together, key=lambda a: a.download), lambda a: a.download
        ):
            add_attempts(target, list(download))
    else:
        target.attempts = moved
    digests = {digest for attempt in attempts for digest in attempt.files.values()}
    for path, received in state.ledger.files.items():
        if received.student == old and (received.digest in digests or not source.attempts):
            state.ledger.files[path] = replace(received, student=new)


def _set_marks_aside(state: OpenLesson, student: str, owner: str) -> None:
    """Move a student's manual marks out of the gradebook, each with the answer that it is for."""
    course, lesson = state.course, state.lesson
    folder = course.students_folder("autograded", student, lesson.name)
    kept = KeptMarks.load(course, lesson.name, student)
    if entry := state.gradebook.entries(lesson.name).get(student):
        result = Result.load(folder)
        kept.keep(
            entry.by_hand, stored_bases(lesson, result), stored_answers(lesson, result), owner
        )
    kept.save(course, lesson.name, student)
    state.gradebook.delete_submission(lesson.name, student)
    shutil.rmtree(folder, ignore_errors=True)


def _share_kept_marks(state: OpenLesson, old: str, new: str) -> None:
    """Give `new` their own marks, and a copy of those whose owner only its answer can show."""
    source, target = (KeptMarks.load(state.course, state.lesson.name, s) for s in (old, new))
    target.marks += [m for m in source.marks if m.basis and m.owner in (new, "")]
    source.marks = [m for m in source.marks if not (m.basis and m.owner == new)]
    target.save(state.course, state.lesson.name, new)
    source.save(state.course, state.lesson.name, old)


def _remove_pages(state: OpenLesson, student: str) -> None:
    """Remove what grading wrote about work that is no longer this student's."""
    for step in ("autograded", "feedback"):
        shutil.rmtree(
            state.course.students_folder(step, student, state.lesson.name), ignore_errors=True
        )
    for step in ("submitted", "autograded", "feedback"):
        with suppress(OSError):  # it holds other lessons
            (state.course.folder(step) / student).rmdir()
