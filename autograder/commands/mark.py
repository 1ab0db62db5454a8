"""`pca-course mark` and `merge`: mark in the browser, or share the marking out and take it back."""

import getpass
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autograder.commands.lesson_state import refresh, say, summarise
from autograder.common.errors import UserError
from autograder.common.files import write_file
from autograder.common.progress import counted
from autograder.course.folder import Course
from autograder.gradebook.open_lesson import OpenLesson, open_course, open_lesson
from autograder.marking.desk import Desk
from autograder.marking.mark_book import MarkBook
from autograder.marking.merging import Fate, MarksFile, merge
from autograder.marking.questions import questions_of
from autograder.marking.server import serve
from autograder.marking.shares import divide, share_page

_MOST_MARKERS = 100


def mark_lesson(
    course: Course, name: str, marker: str | None, port: int | None, open_browser: bool
) -> None:
    with open_lesson(course, name) as state:
        _require_graded(state)
        desk = Desk(state, marker or getpass.getuser())
    serve(desk, course.root, port, open_browser)
    with open_lesson(Course(course.root), name) as state:
        summarise(state, refresh(state))


def split_marking(course: Course, name: str, who: str, by_question: bool) -> None:
    """Write a page for each marker. `who` is their names with commas between, or their number."""
    markers = _markers(who)
    with open_lesson(course, name) as state:
        _require_graded(state)
        book = MarkBook(state, state.lesson, questions_of(state.lesson), getpass.getuser())
        shares = divide(state, book, len(markers), by_question)
        for marker, share in zip(markers, shares, strict=True):
            path = course.root / "marking" / f"{state.lesson.name}-{marker}.html"
            page = share_page(state, book, marker, share)
            state.gradebook.commit()
            write_file(path, page)
            print(f"{counted(sum(map(len, share.values())), 'answer')} for {marker}: {path}")
    print("Send each marker their file. Take their marks back with: pca-course merge FILE...")


def merge_marks(course: Course, paths: Sequence[Path]) -> None:
    files = sorted(map(MarksFile.read, paths), key=lambda sent: sent.saved)
    with open_course(course) as opened:
        for name in dict.fromkeys(sent.lesson for sent in files):
            state, open_ones = opened.open_lesson(name), 0
            # A dropped question keeps its marks, in case it is put back.
            questions = questions_of(replace(state.lesson, dropped=frozenset()))
            try:
                for sent in (sent for sent in files if sent.lesson == name):
                    fates = merge(
                        state, MarkBook(state, state.lesson, questions, sent.marker), sent
                    )
                    state.gradebook.commit()
                    counts = [f"{fates[fate]} {fate}" for fate in Fate if fates[fate]]
                    say(f"From {sent.marker}: {', '.join(counts) or 'no marks'}.")
                    open_ones += fates[Fate.DISPUTED] + fates[Fate.OUTDATED]
            except UserError:
                state.gradebook.roll_back()
                refresh(state)
                raise
            summarise(state, refresh(state))
            if open_ones:
                print(
                    f"{counted(open_ones, 'mark')} to weigh, in the queue of: pca-course mark "
                    f"{name}"
                )


def _require_graded(state: OpenLesson) -> None:
    name = state.lesson.name
    if not state.gradebook.entries(name):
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
