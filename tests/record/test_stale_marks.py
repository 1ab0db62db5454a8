"""Manual marks and comments, once the answer that they were given for has been replaced."""

import io

import pytest
from course_support import cell, quiz_cells, solution, write_solution
from nbformat.v4 import new_markdown_cell

from autograder.gradebook.standings import standings
from autograder.opening import open_lesson

BLANK = "YOUR ANSWER HERE"


class Keyboard(io.StringIO):
    def isatty(self):
        return True


def comment_on_the_essay(quiz):
    with open_lesson(quiz.course, "quiz") as state:
        return standings(state)[0].comment_on("quiz/essay")


def test_a_blank_answer_inherits_no_mark_and_the_marked_one_gets_it_back(quiz):
    quiz.score(quiz.worked(essay="First."))
    quiz.mark("ann", 3, "Well put.")
    quiz.mark_cell("ann", "counted", 1)
    quiz.score(quiz.worked(essay=BLANK, size=""))
    quiz.accept("ann")
    assert quiz.marks() == {"ann": 5}
    assert comment_on_the_essay(quiz) == ("Well put.", True)
    quiz.score(quiz.worked(essay="First."))
    assert quiz.marks() == {"ann": 9}
    assert comment_on_the_essay(quiz) == ("Well put.", False)


def test_a_comment_is_old_before_and_after_its_mark_is_confirmed(quiz, capsys):
    quiz.score(quiz.worked(essay="First."))
    quiz.mark("ann", 1, "Too short.")
    quiz.score(quiz.worked(essay="Second, and longer."))
    assert comment_on_the_essay(quiz) == ("Too short.", True)
    quiz.accept("ann")
    assert "  Marked: First.\n  Now:    Second, and longer." in capsys.readouterr().out
    assert quiz.marks() == {"ann": 8}
    assert comment_on_the_essay(quiz) == ("Too short.", True)
    quiz.mark("ann", 2, "Better.")
    assert comment_on_the_essay(quiz) == ("Better.", False)


def test_a_mark_below_the_new_automatic_one_is_confirmed_only_by_a_person(
    quiz, capsys, monkeypatch
):
    quiz.score(quiz.worked(essay="", size="size = 87"))
    quiz.mark_cell("ann", "counted", 1)
    quiz.score(quiz.worked(essay=""))
    for keyboard, total in (
        (io.StringIO("y\n"), "1 to mark"),
        (Keyboard("\n"), "1 to mark"),
        (Keyboard("y\n"), 6),
    ):
        monkeypatch.setattr("sys.stdin", keyboard)
        quiz.accept("ann")
        assert "is 1 of 2, and the automatic mark is now 2 of 2." in capsys.readouterr().out
        assert quiz.marks() == {"ann": total}


@pytest.mark.parametrize(
    ("essay", "second", "prose", "filed"),
    [
        (BLANK, "Done.", "PC1 is overall attainment.", {"essay"}),
        (BLANK, BLANK, "Written answer 2: it is a contrast.", {"second"}),
        (BLANK, BLANK, "PC1 is overall attainment.", {"essay", "second"}),
        ("Done.", "Done.", "Here is more, for fun.", {"optional"}),
    ],
)
def test_prose_at_the_end_is_filed_under_the_question_that_lacks_it(
    quiz, essay, second, prose, filed
):
    cells = quiz_cells()
    cells[-2].source = "### Written answer 1: Size\n\nSay what PC1 means."
    cells += [
        new_markdown_cell("### Written answer 2: Shape\n\nAnd PC2?", id="four"),
        cell("second", solution("A contrast."), answer=True, points=2, markdown=True),
        new_markdown_cell("## Going further\n\n### Written answer 3\n\nSay more.", id="five"),
        cell("optional", solution("No more."), answer=True, points=2, markdown=True),
    ]
    write_solution(quiz.root, "quiz", cells)
    notebook = quiz.worked(essay=essay, second=second, optional=BLANK)
    notebook["cells"].append(new_markdown_cell(prose))
    quiz.score(notebook)
    work = quiz.work()["quiz"].work
    assert {name for name in work if any(part.source == prose for part in work[name])} == filed
    assert (quiz.marks() == {"ann": "held"}) == (essay == BLANK)
