"""The command that `link` prints puts everything back."""

from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from course_support import quiz_cells, write_solution

from autograder.commands.attempts import use_attempt
from autograder.commands.due import set_due_date
from autograder.commands.link import _came_by_link, link_students, separate_students
from autograder.commands.roster import set_roster
from autograder.common.errors import UserError
from autograder.demo.downloads import Upload, canvas, download, moodle
from autograder.gradebook.decisions import excuse
from autograder.record.attempt import PLAIN, Attempt, Sender
from autograder.record.class_list import ClassList, ClassRecord, Enrolment, Linked
from autograder.record.ledger import Adjustment, Extension, Submission
from autograder.record.names import Student

NAMES = ("ann", "bob")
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


def run_the_printed_undo(quiz, capsys):
    other, student, *options = capsys.readouterr().out.split("pca-course link ")[-1].split()
    command = separate_students if options == ["--separate"] else link_students
    command(quiz.course, other, student, quiz.launcher)


def upload(quiz, number, first, last, **answers):
    return Upload(number, first, last, {"quiz.ipynb": quiz.file(essay="", **answers)})


@pytest.fixture
def late_roster(quiz):
    """Ann and Bob were graded as Ann-Lee and Bob-Ray, before the roster gave them their ids."""
    uploads = [upload(quiz, 1, "Ann", "Lee", size="size = 1"), upload(quiz, 2, "Bob", "Ray")]
    quiz.grade(download(moodle, uploads))
    set_roster(quiz.course, quiz.roster(ROSTER), None)
    return quiz


@pytest.mark.slow
def test_a_move_to_the_roster_id_is_undone(late_roster, capsys):
    quiz = late_roster
    before = quiz.export()
    link_students(quiz.course, "Ann-Lee", "ann", quiz.launcher)
    run_the_printed_undo(quiz, capsys)
    assert quiz.export() == before
    with pytest.raises(UserError, match="Nothing of Ann Lee came in as someone else"):
        separate_students(quiz.course, "Ann-Lee", "ann", quiz.launcher)


@pytest.mark.slow
def test_work_that_had_been_moved_before_goes_back(late_roster, capsys):
    quiz = late_roster
    link_students(quiz.course, "Ann-Lee", "ann", quiz.launcher)
    before = quiz.export()
    link_students(quiz.course, "ann", "Bob-Ray", quiz.launcher)
    run_the_printed_undo(quiz, capsys)
    assert quiz.export() == before


@pytest.mark.slow
def test_work_that_came_while_they_were_linked_goes_back(quiz):
    first = upload(quiz, 1, "Ann", "Lee", size="size = 1")
    quiz.grade(download(canvas, [first, upload(quiz, 2, "Bob", "Ray", size="size = 2")]))
    link_students(quiz.course, "leeann-1001", "raybob-1002", quiz.launcher)
    again = replace(upload(quiz, 1, "Ann", "Lee"), time=first.time + timedelta(days=1))
    quiz.grade(download(canvas, [again]))
    separate_students(quiz.course, "leeann-1001", "raybob-1002", quiz.launcher)
    attempts = {who: len(each.attempts) for who, each in quiz.ledger.submissions.items()}
    assert attempts == {"leeann-1001": 2, "raybob-1002": 1}


def test_other_ids_and_a_group_go_back():
    known = ClassList([], ClassRecord())
    known.enrol([Enrolment(Student("ann"), ("a17",), "Team 1"), Enrolment(Student("bob"))])
    known.merge("ann", "bob")
    assert (known.with_id("a17"), known.members_of("Team 1")) == ("bob", ["bob"])
    known.restore("ann")
    assert (known.with_id("a17"), known.members_of("Team 1")) == ("ann", ["ann"])


@pytest.mark.parametrize(
    ("sender", "is_anns"),
    [
        (Sender("7", "leeann", lms_id="7"), True),
        (Sender("8", "Ann Lee", lms_id="8"), False),
        (Sender("7", "team1", lms_id="7", is_group=True), False),
        (Sender("A17", "", username="A17"), True),
        (Sender("bob", "", username="bob"), False),
        (Sender("31", "Ann Lee", participant="31"), True),
        (Sender("32", "Bob Ray", participant="32"), False),
        (Sender("ann", "ann"), True),
        (Sender("bob", ""), False),
    ],
)
def test_whose_later_work_is(sender, is_anns):
    ann = Linked(Student.named("ann", "Ann Lee", lms_id="7"), True, "", aliases=["a17"])
    bob = Student.named("bob", "Bob Ray")
    assert _came_by_link(Attempt({}, PLAIN, sender), ann, bob) is is_anns


def test_what_was_decided_after_a_link_stays_when_it_is_undone(quiz):
    quiz.grade({f"{name}.ipynb": quiz.file(essay=name) for name in NAMES})
    set_due_date(quiz.course, "quiz", "2027-03-01", None)
    set_due_date(quiz.course, "quiz", "2027-03-09", "ann")
    link_students(quiz.course, "ann", "bob", quiz.launcher)
    set_due_date(quiz.course, "quiz", "2027-03-02", None)
    quiz.decide(excuse, "bob", True)
    separate_students(quiz.course, "ann", "bob", quiz.launcher)
    ann, bob = map(quiz.ledger.of, NAMES)
    assert (ann.is_excused, ann.extension.until.day) == (False, 9)
    assert (bob.is_excused, bob.extension) == (True, None)


def test_only_what_was_inherited_and_is_unchanged_goes_back():
    week, month = (Extension(datetime(2027, 3, day), 0) for day in (7, 31))
    bob = Submission(is_excused=True)
    bob.inherit("ann", Submission(is_excused=True, extension=week))
    bob.inherit("cy", Submission(adjustment=Adjustment(1, "Kind."), extension=month))
    bob.adjustment = Adjustment(2, "Kinder.")
    ann, cy = Submission(), Submission()
    bob.give_back("ann", ann)
    bob.give_back("cy", cy)
    assert ann == Submission(is_excused=True, extension=week)
    assert cy == Submission(adjustment=Adjustment(1, "Kind."), extension=month)
    assert bob == Submission(is_excused=True, adjustment=Adjustment(2, "Kinder."))
