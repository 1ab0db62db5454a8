"""`pca-course mark` and `merge`: mark in the browser, or share the marking out and take it back."""

import getpass
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from autograder.commands.pages import write_pages
from autograder.commands.shared import grade_students, say, summarise
from autograder.common.errors import UserError
from autograder.common.files import write_file
from autograder.common.progress import counted
from autograder.course.folder import Course
from autograder.gradebook.open_lesson import OpenLesson
from autograder.manual_marking.course_session import CourseSession
from autograder.manual_marking.mark_book import MarkBook
from autograder.manual_marking.merging import Fate, MarksFile, lesson_of_share, merge
from autograder.manual_marking.questions import questions_of
from autograder.manual_marking.server import serve
from autograder.manual_marking.shares import (
    FOLDER,
    divide,
    share_page,
    unused_file,
    waiting_answers,
)
from autograder.opening import open_course, open_lesson
from autograder.sandbox.launch import launcher_for_students

_MOST_MARKERS = 100


def mark_in_browser(
    course: Course,
    name: str | None,
    marker: str | None,
    port: int | None,
    open_browser: bool,
    unconfined: bool = False,
) -> None:
    """Serve a lesson's marking page or, with no lesson, the class. Each leads to the other."""
    session = CourseSession(course, marker or getpass.getuser(), partial(_grade_one, unconfined))
    with open_course(course) as opened:
        if name:
            state = opened.open_lesson(name)
            _require_graded(state)
            session.begin_marking(state)
            first_lesson = state.lesson.record.id
        else:
            session.read_class(opened)
            first_lesson = ""
    serve(session, first_lesson, port, open_browser)
    with open_course(Course(course.root)) as opened:
        for lesson in sorted({first_lesson, *session.changed} - {""}):
            state = opened.open_lesson(opened.name_of(lesson))
            summarise(state, write_pages(state))


def _grade_one(unconfined: bool, state: OpenLesson, student: str) -> None:
    with launcher_for_students(unconfined) as launcher:
        grade_students(state, [student], launcher)


def split_marking(course: Course, name: str, who: str, by_question: bool) -> None:
    """Write a page for each marker. `who` is their names with commas between, or their number."""
    markers = _markers(who)
    with open_lesson(course, name, is_writing=True) as state:
        _require_graded(state)
        book = MarkBook(state, questions_of(state.lesson), getpass.getuser())
        waiting = waiting_answers(book)
        for file, count in sorted(waiting.out.items()):
            print(f"Left out: {counted(count, 'answer')} still out in {FOLDER}/{file}")
        if waiting.out:
            print("To share out a page's answers again, delete the page first.")
        if waiting.out and not waiting.free:
            raise UserError("Every answer that waits is in a page that is still out.")
        shares = dict(zip(markers, divide(waiting.free, len(markers), by_question), strict=True))
        pages = {}
        for marker, share in shares.items():
            file = unused_file(book, marker)
            pages[marker] = course.root / FOLDER / file, share_page(book, marker, share, file)
        state.opened.commit(is_marking=True)
    for marker, share in shares.items():
        path, html = pages[marker]
        write_file(path, html)
        print(f"{counted(sum(map(len, share.values())), 'answer')} for {marker}: {path}")
    print("Send each marker their file. Take their marks back with: pca-course merge FILE...")


def merge_marks(course: Course, paths: Sequence[Path]) -> None:
    files = sorted(map(MarksFile.read, paths), key=lambda sent: sent.saved)
    with open_course(course, is_writing=True) as opened:
        fates = defaultdict[OpenLesson, list[tuple[str, Counter[Fate]]]](list)
        for sent in files:
            state = opened.open_lesson(opened.name_of(lesson_of_share(opened, sent)))
            # A dropped question keeps its marks, in case it is put back.
            questions = questions_of(state.lesson.with_record(dropped=[]))
            fates[state].append((sent.marker, merge(MarkBook(state, questions, sent.marker), sent)))
        opened.commit()
        for state, by_marker in fates.items():
            open_ones = 0
            for marker, counts in by_marker:
                said = [f"{counts[fate]} {fate}" for fate in Fate if counts[fate]]
                say(f"From {marker}: {', '.join(said) or 'no marks'}.")
                open_ones += counts[Fate.DISPUTED] + counts[Fate.OUTDATED]
            summarise(state, write_pages(state))
            if open_ones:
                print(
                    f"{counted(open_ones, 'mark')} to weigh, in the queue of: pca-course mark "
                    f"{state.lesson.name}"
                )


def _require_graded(state: OpenLesson) -> None:
    name = state.lesson.name
    if not any(submission.result for submission in state.ledger.submissions.values()):
        raise UserError(f"Nothing is graded yet. First run: pca-course grade {name} FILE")


def _markers(who: str) -> list[str]:
    names = [name.strip() for name in who.split(",") if name.strip()]
    if re.fullmatch(r"[0-9]{1,3}", who.strip()):
        names = [f"marker-{number + 1}" for number in range(int(who))]
    are_plain = all(re.fullmatch(r"\w[\w .'’-]{0,60}", name) for name in names)
    if not (are_plain and 0 < len(set(map(str.casefold, names))) == len(names) <= _MOST_MARKERS):
        raise UserError(
            f"--split takes up to {_MOST_MARKERS} different names with commas between, such as "
            "first,second, or how many markers there are."
        )
    return names
