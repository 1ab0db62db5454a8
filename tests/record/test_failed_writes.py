"""Whichever write of a command fails, the course is as it was before, or as it is after."""

import errno
import os
import shutil
import sqlite3
import sys
import zipfile
from contextlib import contextmanager, suppress

import pytest
from course_support import Quiz, scores_in
from lesson_support import ROOT
from marking_support import NO_MARK, Tab, hand_in, send_back, split, ticked
from sqlalchemy import Engine, event
from sqlalchemy.exc import OperationalError

from autograder.commands.attempts import use_attempt
from autograder.commands.drop import drop_exercise
from autograder.commands.due import set_due_date
from autograder.commands.excuse import excuse_student
from autograder.commands.link import link_students, separate_students
from autograder.commands.next_term import start_next_term
from autograder.commands.roster import set_roster
from autograder.common.errors import UserError
from autograder.common.files import read_folder
from autograder.common.records import as_json
from autograder.demo.damage import zipped
from autograder.gradebook.mark_log import LogLine
from autograder.gradebook.standings import standings
from autograder.opening import open_course
from autograder.record.ledger import Submission


class Disk:
    """Counts the writes to a course's files and database, and fails one of them."""

    current = None

    def __init__(self, root, failing):
        self.root, self.failing, self.writes, self.commits = str(root), failing, 0, 0

    def fails_now(self):
        self.writes += 1
        return self.writes == self.failing

    def on_file(self, name, arguments):
        is_write = name == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if is_write or name in ("os.rename", "os.remove", "shutil.rmtree"):
            path = str(arguments[0])
            is_ours = path.startswith(self.root) and not path.endswith(".lock")
            is_real = is_write or os.path.exists(path)  # noqa: PTH110
            if is_ours and is_real and self.fails_now():
                raise OSError(errno.ENOSPC, "No space left on device")

    def on_statement(self, statement):
        self.commits += statement == "COMMIT"
        is_read = statement.lstrip().startswith(("SELECT", "PRAGMA", "BEGIN"))
        if not is_read and self.fails_now():
            raise OperationalError(statement, (), sqlite3.OperationalError("disk is full"))


sys.addaudithook(lambda name, arguments: Disk.current and Disk.current.on_file(name, arguments))


@contextmanager
def failing_at(root, number):
    disk = Disk(root, number)
    listeners = {
        "before_cursor_execute": lambda _, __, statement, *___: disk.on_statement(statement),
        "commit": lambda _: disk.on_statement("COMMIT"),
    }
    for name, listener in listeners.items():
        event.listen(Engine, name, listener)
    Disk.current = disk
    try:
        yield disk
    finally:
        Disk.current = None
        for name, listener in listeners.items():
            event.remove(Engine, name, listener)


def state_of(quiz):
    """All that the record says, and what nbgrader reads in it."""
    with open_course(quiz.course) as opened:
        lessons = {
            state.lesson.name: (
                {
                    who: each
                    for who, each in state.ledger.submissions.items()
                    if each != Submission()
                },
                (state.ledger.files, state.ledger.senders),
                as_json(state.lesson.record) | {"salt": ""},
                [(each.student, each.status, each.total) for each in standings(state)],
                [(line.student, line.question, line.after) for line in state.records.log(LogLine)],
                len(state.records.all("share", dict)),
                state.records.all("exported", dict),
                state.rows.due_date(),
            )
            for state in opened.lessons_with_work()
        }
        names = sorted(opened.names.values())
        known = (opened.class_list.students, opened.class_list.record)
    return lessons, known, [scores_in(quiz.root, name) for name in names]


@pytest.fixture(scope="module")
def term(tmp_path_factory, launcher):
    """Ann has two attempts and a mark, under two ids; Bob is held; a marker's page is out."""
    quiz = Quiz(tmp_path_factory.mktemp("term") / "course", launcher)
    hand_in(quiz, ann="Size.", annie="Shape.", dee="Spread.")
    quiz.email("bob.ipynb", quiz.file(size="import nosuchpackage\nsize = nosuchpackage.size"))
    quiz.email("ann.ipynb", quiz.file(essay="Size.", size="size = 1"))
    quiz.email("deedee.ipynb", quiz.file(essay="Spread, again."))
    link_students(quiz.course, "deedee", "dee", launcher)
    quiz.mark("annie", 2, "A comment.")
    Tab(quiz).mark("ann", ticked("1", comment="Another."))
    set_due_date(quiz.course, "quiz", "2027-03-01", None)
    (quiz.share,) = split(quiz, "first")
    quiz.files = {"ann.ipynb": quiz.file(essay="New."), "eve.ipynb": quiz.file()}
    return quiz


def grade_a_download(quiz):
    quiz.email("download.zip", zipped(quiz.files), roster=quiz.roster("id\nann\neve\n"))


COMMANDS = {
    "grade": grade_a_download,
    "release": lambda quiz: quiz.release(roster="id,name\nann,Ann Bell\nzoe,Zoe Young\n"),
    "release after a rename": lambda quiz: quiz.release(),
    "link": lambda quiz: link_students(quiz.course, "annie", "ann", quiz.launcher),
    "separate": lambda quiz: separate_students(quiz.course, "deedee", "dee", quiz.launcher),
    "attempts": lambda quiz: use_attempt(quiz.course, "quiz", "ann", "1", quiz.launcher),
    "accept": lambda quiz: quiz.accept("bob", "ann"),
    "score": lambda quiz: quiz.accept("bob", score=4),
    "drop": lambda quiz: drop_exercise(quiz.course, "quiz", "2"),
    "due": lambda quiz: set_due_date(quiz.course, "quiz", "2027-03-09", "bob"),
    "excuse": lambda quiz: excuse_student(quiz.course, "quiz", "bob"),
    "roster": lambda quiz: set_roster(quiz.course, quiz.roster("id\nann\nbob\neve\n")),
    "mark": lambda quiz: Tab(quiz).mark("bob", ticked("2", comment="New.")),
    "export": lambda quiz: quiz.export(),
    "split": lambda quiz: split(quiz, "second"),
    "merge": lambda quiz: send_back(quiz, quiz.share, NO_MARK | {"adjust": 1}),
}


def copy_of(term, folder, name):
    shutil.rmtree(folder, ignore_errors=True)
    quiz = Quiz.at(shutil.copytree(term.root, folder / "course"), term.launcher, "quiz")
    quiz.share, quiz.files = term.share, term.files
    if "rename" in name:
        quiz.rename("week")
    if name == "split":  # only answers that are in no page can be shared out
        (quiz.root / "marking/quiz-first.html").unlink()
    return quiz


@pytest.mark.parametrize(
    ("name", "stride"),
    [
        ("link", 11),
        ("accept", 5),
        *(pytest.param(name, 1, marks=pytest.mark.slow) for name in COMMANDS),
    ],
)
def test_a_command_happens_whole_or_not_at_all(term, tmp_path, name, stride):
    command = COMMANDS[name]
    quiz = copy_of(term, tmp_path / "copy", name)
    before = state_of(quiz)
    with failing_at(quiz.root, None) as whole:
        command(quiz)
    after, submitted = state_of(quiz), read_folder(quiz.root / "submitted")
    assert before != after
    assert whole.commits == 1
    for number in range(whole.writes - stride // 4, 0, -stride):
        quiz = copy_of(term, tmp_path / "copy", name)
        with failing_at(quiz.root, number) as disk, suppress(OSError, UserError):
            command(quiz)
        assert disk.writes >= number
        state = state_of(quiz)
        assert state in (before, after), number
        if state == after:  # any later command brings the files up to date
            quiz.grade()
            assert read_folder(quiz.root / "submitted") == submitted, number


@pytest.mark.slow
def test_next_terms_folder_is_made_whole_or_left_empty(term, tmp_path):
    quiz = copy_of(term, tmp_path / "copy", "")
    Tab(quiz).reprice("1", -2)
    before = state_of(quiz)
    with failing_at(tmp_path / "whole", None) as whole:
        start_next_term(tmp_path / "whole", quiz.root)
    for number in range(1, whole.writes + 1, 3):
        root = tmp_path / f"next-{number}"
        try:
            with failing_at(root, number):
                start_next_term(root, quiz.root)
        except (OSError, UserError):
            assert not list(root.glob("*")), number
        else:  # a write that a library can do without
            assert read_folder(root).keys() == read_folder(tmp_path / "whole").keys(), number
    assert state_of(quiz) == before


@pytest.mark.parametrize("stride", [37, pytest.param(1, marks=pytest.mark.slow)])
def test_a_conversion_that_fails_is_done_again(tmp_path, launcher, stride):
    def old_course():
        shutil.rmtree(tmp_path / "course", ignore_errors=True)
        with zipfile.ZipFile(ROOT / "tests/released/format-2.zip") as archive:
            archive.extractall(tmp_path, [n for n in archive.namelist() if "h1" not in n])
        return Quiz.at(tmp_path / "course", launcher, "quiz")

    def convert(quiz):
        with open_course(quiz.course):
            pass

    with failing_at((quiz := old_course()).root, None) as whole:
        convert(quiz)
    totals = quiz.totals()
    for number in range(1, whole.writes + 1, stride):
        with failing_at((quiz := old_course()).root, number), suppress(OSError, UserError):
            convert(quiz)
        assert quiz.totals() == totals, number
