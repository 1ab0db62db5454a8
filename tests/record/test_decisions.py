"""The instructor's decisions about one student: what each does to a total, and undoing it."""

import math
from datetime import datetime

import pytest
from course_support import Quiz
from marking_support import StudentPage

from autograder.commands.due import set_due_date
from autograder.commands.link import link_students, separate_students
from autograder.commands.status import Progress
from autograder.common.errors import UserError
from autograder.gradebook import decisions
from autograder.gradebook.exported import changed_since_export, record_export
from autograder.gradebook.standings import by_student, standings
from autograder.opening import open_lesson
from autograder.record.ledger import Adjustment

ROSTER = "id,name,group\nann,Ann Bell,\nbo,Bo Ek,Pandas\ncy,Cy Fox,Pandas\ndi,Di Gray,\n"
USUAL = {"ann": 9, "bo": 8, "cy": 8}


@pytest.fixture(scope="module")
def graded(tmp_path_factory, launcher):
    """Ann has 9, the Pandas have 8, and Di has handed in nothing."""
    quiz = Quiz(tmp_path_factory.mktemp("decisions") / "course", launcher)
    quiz.configure("c.PerDayPenalty.per_cent = 10")
    files = {"ann.ipynb": quiz.file(essay="Size."), "Pandas.ipynb": quiz.file(essay="Ours.")}
    quiz.grade(files, roster=quiz.roster(ROSTER))
    quiz.mark("ann", 2)
    quiz.mark("Pandas", 1)
    return quiz


@pytest.fixture
def term(graded, tmp_path):
    return graded.copy_to(tmp_path / "course")


def test_anyone_can_be_excused_and_nobody_else_is(term):
    for student in ("ann", "bo", "di"):
        term.decide(decisions.excuse, student, True)
        assert term.marks() == USUAL | {student: "excused"}
        term.decide(decisions.excuse, student, False)
        assert term.marks() == USUAL
    term.decide(decisions.excuse, "Pandas", True)
    assert term.marks() == {"ann": 9, "bo": "excused", "cy": "excused"}
    assert term.log()[:2] == [
        ("ann", "", "not excused", "excused"),
        ("ann", "", "excused", "not excused"),
    ]


def test_an_excused_member_of_a_group_has_still_handed_in(term):
    term.decide(decisions.excuse, "bo", True)
    with open_lesson(term.course, "quiz") as state:
        assert Progress.of(state).handed_in == 3


def test_an_adjustment_comes_after_the_penalty_and_stops_at_0(term):
    set_due_date(term.course, "quiz", "2026-03-01 12:00", None)
    term.decide(decisions.give_time, "ann", datetime(2026, 3, 3, 9))
    term.decide(decisions.give_time, "cy", datetime(2026, 3, 1, 9))
    term.decide(decisions.adjust, "ann", Adjustment(1.5, "On appeal."))
    term.decide(decisions.adjust, "bo", Adjustment(-10, "Copied."))
    assert term.marks() == {"ann": 8.7, "bo": 0, "cy": 0}  # 9 less 20 %, and 1.5
    term.decide(decisions.adjust, "cy", None)
    assert term.marks() == USUAL | {"ann": 8.7}


@pytest.mark.slow
def test_an_adjustment_is_not_added_to_other_work_unseen(term, capsys):
    term.decide(decisions.adjust, "ann", Adjustment(1, "On appeal."))
    first = term.ledger.of("ann").attempts[0].key
    term.grade({"ann.ipynb": term.file(essay="Size.", size="size = 0")})
    assert term.marks() == USUAL | {"ann": "held"}
    assert "the total went from 10 to 8" in capsys.readouterr().out
    assert "adjusted the total by +1 when other work counted" in term.report()
    term.decide(decisions.choose_attempt, "ann", first)
    term.grade()
    assert term.marks()["ann"] == 10
    term.decide(decisions.choose_attempt, "ann", "")
    term.grade()
    term.accept("ann")
    assert term.marks()["ann"] == 8  # 9, less 2 for the count, and 1
    term.decide(decisions.withdraw_acceptance, "ann")
    page = StudentPage(term, "ann")
    page.save({"Points to add": "1"})
    assert term.marks()["ann"] == 8
    assert "+1, for other work: On appeal. → adjusted by +1: On appeal." in page.text("history")
    page.undo()
    assert term.marks()["ann"] == "held"


@pytest.mark.slow
def test_a_total_given_outright_is_what_other_work_is_compared_with(term, capsys):
    term.decide(decisions.give_total, "ann", 4)
    term.grade({"ann.ipynb": term.file(essay="Size.", size="size = 0")})
    assert "the total went from 4 to 7" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("student", "points", "reason", "message"),
    [
        ("ann", 11, "Why.", "from -10 to 10"),
        ("ann", math.nan, "Why.", "from -10 to 10"),
        ("ann", 1, " ", "Give a reason"),
        ("di", 1, "Why.", "handed in nothing"),
    ],
)
def test_a_senseless_adjustment_is_refused(graded, student, points, reason, message):
    with pytest.raises(UserError, match=message):
        graded.decide(decisions.adjust, student, Adjustment(points, reason))


def test_evidence_stays_aside_until_the_work_changes(term):
    def is_aside():
        with open_lesson(term.course, "quiz") as state:
            return state.is_set_aside(["Pandas", "ann"], "")

    for wanted in (True, False, True):
        term.decide(decisions.set_evidence_aside, ["ann", "Pandas"], "", wanted)
        assert is_aside() == wanted
    term.email("ann.ipynb", term.file(essay="Other."))
    assert not is_aside()


def test_changes_are_counted_from_the_last_export_to_an_lms(term):
    def export(state, to):
        record_export(state, by_student(standings(state)), to)

    def changed():
        with open_lesson(term.course, "quiz") as state:
            return changed_since_export(state, by_student(standings(state)))

    assert changed() is None
    term.decide(export, "canvas")
    assert changed() == []
    term.mark("Pandas", 3)
    term.decide(decisions.excuse, "di", True)
    term.decide(export, "csv")
    assert changed() == ["bo", "cy", "di"]
    term.decide(export, "canvas")
    assert changed() == []


@pytest.mark.slow
def test_decisions_follow_a_link_and_its_undoing(term):
    term.decide(decisions.adjust, "ann", Adjustment(-1, "Late."))
    link_students(term.course, "ann", "di", term.launcher)
    assert term.marks()["di"] == 8
    separate_students(term.course, "ann", "di", term.launcher)
    assert term.marks() == USUAL | {"ann": 8}


def test_withdrawing_the_total_of_one_who_sent_nothing_says_so(term, capsys):
    term.decide(decisions.give_total, "di", 4)
    term.accept("di", undo=True)
    assert "is withdrawn" in capsys.readouterr().out
    assert "di" not in term.marks()
