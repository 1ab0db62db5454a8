"""A working copy in which every lesson of 0.2.0 was answered takes today's lessons."""

import zipfile
from pathlib import Path

import pytest
from lesson_support import COURSE, LESSONS, ROOT, lesson

from autograder.autograding.submission import Grader
from autograder.checks.engine.verdict import State
from autograder.notebooks.cells import Role, cells_in_file
from autograder.student.updating import update_working_copy

pytestmark = pytest.mark.slow


def cells_in(copy, name):
    return cells_in_file(copy / name / f"{name}.ipynb")


@pytest.fixture(scope="module")
def updated(tmp_path_factory):
    """The working copy after the update, and the answers that it had, by lesson and cell."""
    home = tmp_path_factory.mktemp("student")
    with zipfile.ZipFile(Path(__file__).with_name("lessons-0.2.0.zip")) as archive:
        archive.extractall(home)
    copy = home / "pca-lessons"
    answers = {
        (folder.name, cell.name): cell.source
        for folder in copy.glob("[0-9]*/")
        for cell in cells_in(copy, folder.name)
        if cell.role is Role.ANSWER
    }
    update_working_copy(ROOT / "lessons", copy)
    return copy, answers


def test_no_answer_is_lost(updated):
    copy, answers = updated
    text = "\n".join(cell.source for name in LESSONS for cell in cells_in(copy, name))
    assert [where for where, answer in answers.items() if answer not in text] == []


def test_each_exercise_that_says_it_moved_was_in_that_lesson_and_is_there_no_longer(updated):
    _, answers = updated
    moved = [
        cell for name in LESSONS for cell in cells_in(ROOT / "lessons", name) if cell.moved_from
    ]
    assert {"05-iris", "11-trust"} <= {cell.moved_from for cell in moved}
    for cell in moved:
        assert (cell.moved_from, cell.name) in answers
        assert cell.name not in lesson(cell.moved_from).notebooks[0].positions


@pytest.mark.parametrize("name", [name for name in LESSONS if name != "10-your-data"])
def test_each_answer_is_in_its_exercise_and_is_still_right(name, updated, launcher):
    copy, answers = updated
    book = lesson(name).notebooks[0]
    now = {cell.name: cell.source for cell in cells_in(copy, name)}
    files = {"work.ipynb": (copy / name / f"{name}.ipynb").read_bytes()}
    marks = Grader(lesson(name), launcher, COURSE.limits).grade(files, []).work[name].marks
    wrong = {}
    for exercise in book.exercises:
        cell = book.released[exercise.answer]
        if answer := answers.get((cell.moved_from or name, cell.name)):
            assert now[cell.name] == answer
            tests = [book.master[at] for at in exercise.marked if book.master[at].role is Role.TEST]
            wrong |= {t.name: marks[t.name] for t in tests if marks[t.name].state != State.RIGHT}
    assert wrong == {}
