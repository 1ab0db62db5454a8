"""What a hub and nbgrader's own tools do between our commands is taken in, and loses nothing."""

import shutil
from datetime import timedelta

import pytest

from autograder.commands.attempts import use_attempt
from autograder.commands.due import set_due_date
from autograder.commands.link import link_students


def collect(quiz, student, day, **answers):
    quiz.submit(student, quiz.file(**{"essay": ""} | answers))
    quiz.submit(student, f"2027-03-0{day} 12:00:00 UTC".encode(), "timestamp.txt")


@pytest.mark.parametrize("folder", ["ann", "A17"])
def test_a_folder_under_another_id_is_that_students(quiz, folder):
    collect(quiz, "ann", 1, size="size = 1")
    quiz.grade(roster=quiz.roster("id,name\na17,Anna Lee\n"))
    link_students(quiz.course, "ann", "a17", quiz.launcher)
    for day, size, total in ((1, 1, 5), (2, 88, 7)):
        collect(quiz, folder, day, size=f"size = {size}")
        quiz.grade()
        assert quiz.totals() == {"a17": total}


def test_collecting_old_work_again_displaces_nothing(quiz):
    collect(quiz, "ann", 1, size="size = 1")
    quiz.grade()
    quiz.email("ann.ipynb", quiz.file(essay=""))
    shutil.rmtree(quiz.root / "submitted")
    collect(quiz, "ann", 1, size="size = 1")
    assert quiz.grade() == {"ann": 7}


def test_work_under_a_lessons_old_name_is_taken_in(quiz):
    collect(quiz, "ann", 1)
    quiz.grade()
    quiz.rename("week")
    with quiz.gradebook() as gradebook:  # as generate_assignment would
        gradebook.add_assignment("week")
    quiz.release()
    quiz.named("quiz").submit("bob", quiz.file(essay=""))
    assert quiz.grade() == {"ann": 7, "bob": 7}


def test_a_mark_on_work_that_only_nbgrader_has_graded_leaves_the_earlier_mark(quiz):
    quiz.score(quiz.worked(essay="Size."))
    quiz.mark("ann", 3, "Good.")
    quiz.grade()
    quiz.submit("ann", newer := quiz.file(essay="I do not know."))
    (quiz.root / "autograded/ann/quiz/quiz.ipynb").write_bytes(newer)
    quiz.mark("ann", 0, "No answer.")
    quiz.grade()
    quiz.accept("ann")
    assert quiz.totals() == {"ann": 7}
    use_attempt(quiz.course, "quiz", "ann", "1", quiz.launcher)
    assert quiz.totals() == {"ann": 10}


def test_an_extension_can_be_given_and_withdrawn_there(quiz):
    quiz.configure("c.PerDayPenalty.per_cent = 10")
    set_due_date(quiz.course, "quiz", "2027-03-01 13:00", None)
    collect(quiz, "ann", 3)
    quiz.grade()
    for extension, total in ((timedelta(2), 7), (None, 5.6)):
        with quiz.gradebook() as gradebook:
            gradebook.find_submission("quiz", "ann").extension = extension
        quiz.grade()
        assert quiz.totals() == {"ann": total}
