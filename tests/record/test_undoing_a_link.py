"""The command that `link` prints puts everything back."""

import pytest
from course_support import quiz_cells, write_solution

from autograder.commands.attempts import use_attempt
from autograder.commands.link import link_students, separate_students

ROSTER = "id,name,email\nann,Ann Lee,ann@example.org\nbob,Bob Ray,\n"


def absent(quiz):
    """Ann has handed in nothing."""


def identical(quiz):
    quiz.email("ann.ipynb", quiz.file(essay="Size."))
    quiz.mark("ann", 3)


def given_a_total_elsewhere(quiz):
    quiz.email("ann.ipynb", quiz.file(essay=""))
    write_solution(quiz.root, "second", quiz_cells())
    quiz.named("second").accept("ann", score=5)


def with_a_chosen_attempt(quiz):
    for size in (1, 88):
        quiz.email("ann.ipynb", quiz.file(essay="", size=f"size = {size}"))
    use_attempt(quiz.course, "quiz", "ann", "1", quiz.launcher)


@pytest.mark.parametrize("ann", [absent, identical, given_a_total_elsewhere, with_a_chosen_attempt])
def test_a_mistaken_link_is_undone(quiz, ann):
    quiz.email("bob.ipynb", quiz.file(essay="Size."), roster=quiz.roster(ROSTER))
    quiz.mark("bob", 1)
    ann(quiz)
    before = quiz.export(), quiz.term()
    link_students(quiz.course, "ann", "bob", quiz.launcher)
    assert quiz.term().keys() == {"bob"}
    separate_students(quiz.course, "ann", "bob", quiz.launcher)
    assert (quiz.export(), quiz.term()) == before
