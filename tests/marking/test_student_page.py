"""The class's page and a student's: what they show, and what each of their forms does."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from bs4 import BeautifulSoup
from course_support import Quiz
from marking_support import WITH_RUBRIC, StudentPage, Tab, course_session, hand_in, ticked
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from autograder.commands.due import set_due_date
from autograder.common.errors import UserError
from autograder.gradebook import decisions

ROSTER = "id,name,group\nann,Ann Bell,\nbo,Bo Ek,Pandas\ncy,Cy Fox,Pandas\ndi,Di Åberg,\n"
USUAL = {"ann": 9, "bo": 8, "cy": 8}
WRITTEN = "Mark for Written answer"
COUNT = "Mark for Exercise 2"


@pytest.fixture(scope="module")
def graded(tmp_path_factory, launcher):
    """Ann has 9, the Pandas have 8, and Di has handed in nothing."""
    quiz = Quiz(tmp_path_factory.mktemp("students") / "course", launcher)
    quiz.revise(essay=WITH_RUBRIC)
    files = {"ann.ipynb": quiz.file(essay="Size."), "Pandas.ipynb": quiz.file(essay="Ours.")}
    quiz.grade(files, roster=quiz.roster(ROSTER))
    Tab(quiz).mark("Ann Bell (ann)", ticked("1"))
    quiz.mark("Pandas", 1)
    return quiz


@pytest.fixture
def term(graded, tmp_path):
    return graded.copy_to(tmp_path / "course")


def class_rows(session):
    page = BeautifulSoup(session.class_page("token"), "html.parser")
    return [(row.th.get_text(), row.a.get_text()) for row in page.select("tbody tr")]


def test_the_class_follows_every_change_whoever_makes_it(term):
    session = course_session(term)
    assert class_rows(session) == [
        ("Di Åberg (di)", "–"),
        ("Ann Bell (ann)", "9"),
        ("Bo Ek (bo)", "8"),
        ("Cy Fox (cy)", "8"),
    ]
    StudentPage(term, "di", session).press("Excuse")
    assert [mark for _, mark in class_rows(session)] == ["excused", "9", "8", "8"]
    term.mark("Pandas", 3)  # as nbgrader's own tools would
    term.decide(lambda state: state.class_list.leavers.add("ann"))
    assert class_rows(session)[1:] == [
        ("Bo Ek (bo)", "10"),
        ("Cy Fox (cy)", "10"),
        ("Ann Bell (ann) has left", "9"),
    ]
    totals = BeautifulSoup(session.class_page("token"), "html.parser").select("td.term")
    assert [cell.get_text() for cell in totals] == ["–", "10 / 10", "10 / 10", "–"]
    term.revise(setup="import numpy as np")
    assert dict(class_rows(session))["Bo Ek (bo)"] == "not graded"


def test_an_appeal_reaches_the_feedback_at_once_and_is_undone_in_another_session(term):
    page = StudentPage(term, "ann")
    assert not page.save({COUNT: "0,5", "Comment on Exercise 2": "Typed in, not counted."})
    assert not page.save({WRITTEN: "3"})
    assert "8.5 / 10" in page.text("summary")
    assert "<strong>8.5 / 10</strong>" in term.feedback()
    assert "Typed in, not counted." in term.feedback()
    assert "loadings" not in term.feedback()  # full marks lack nothing
    assert "Exercise 2: no mark → 0.5: Typed in" in page.text("history")
    page = StudentPage(term, "ann")
    assert not page.undo()
    assert not page.undo()
    assert term.marks() == USUAL
    assert "loadings" in term.feedback()
    assert "Typed in" not in term.feedback()
    assert not page.html.select("[data-undo]")


@pytest.mark.parametrize(
    ("student", "typed", "changed"),
    [
        ("ann", {"Points to add": "−1,5", "Reason": "Copied."}, {"ann": 7.5}),
        ("bo", {WRITTEN: "2"}, {"bo": 9, "cy": 9}),
        ("bo", {"Excuse": ""}, {"bo": "excused"}),
        ("di", {"Total given outright": "4"}, {"di": 4}),
    ],
)
def test_a_decision_is_logged_and_undone(term, student, typed, changed):
    page = StudentPage(term, student)
    assert not page.save(typed)
    assert term.marks() == USUAL | changed
    assert "first marker" in page.text("history")
    assert not page.undo()
    assert term.marks() == USUAL
    assert not list(term.root.glob("feedback/di/*/*.html"))


def test_times_are_typed_on_the_courses_clock(term):
    term.configure("c.PerDayPenalty.per_cent = 10", 'c.Exchange.timezone = "Asia/Tokyo"')
    set_due_date(term.course, "quiz", "2026-03-01 12:00", None)
    page = StudentPage(term, "ann")
    page.save({"Time of hand-in": "2026-03-03 09:00"})
    assert "Earned 9, less 1.8 for lateness" in page.text("summary")
    assert "later than" in page.save({"Extension": "2026-02-01"})
    page.save({"Extension": "2026-03-02 09:00"})
    assert page.control("Extension")["value"] == "2026-03-02 09:00"
    assert term.marks()["ann"] == 8.1
    page.undo()
    assert term.marks()["ann"] == 7.2


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Los_Angeles"])
def test_a_time_of_hand_in_cannot_be_in_the_future(term, zone):
    term.configure("c.PerDayPenalty.per_cent = 10", f'c.Exchange.timezone = "{zone}"')
    now = datetime.now(ZoneInfo(zone))
    due, past, future = (f"{now + timedelta(hours=hours):%Y-%m-%d %H:%M}" for hours in (-5, -2, 2))
    set_due_date(term.course, "quiz", due, None)
    page = StudentPage(term, "ann")
    assert "is in the future" in page.save({"Time of hand-in": future})
    assert term.marks()["ann"] == "held"
    page.save({"Time of hand-in": past})
    assert term.marks()["ann"] == 8.1


def test_bad_or_outdated_input_changes_nothing(term):
    page = StudentPage(term, "ann")
    stale = StudentPage(term, "ann", page.session)
    for typed, why in [
        ({WRITTEN: "4"}, "from 0 to 3"),
        ({WRITTEN: "nan"}, "not a number"),
        ({"Points to add": "1"}, "Give a reason"),
        ({"Time of hand-in": "03/04/2027"}, "not a clear date"),
    ]:
        assert why in page.save(typed)
    assert "not a change" in page.send(setting="other")
    assert term.marks() == USUAL
    page.save({WRITTEN: "1"})
    assert "changed elsewhere" in stale.save({WRITTEN: "0"})
    term.mark("ann", 2.5)
    assert "cannot be undone" in page.undo()
    assert term.marks()["ann"] == 9.5
    with pytest.raises(UserError, match="no such student"):
        StudentPage(term, "../ann", page.session)


@pytest.mark.slow
def test_an_attempt_is_chosen_and_graded_and_old_marks_are_shown_as_old(quiz):
    hand_in(quiz, ann="Size.")
    StudentPage(quiz, "ann").save({WRITTEN: "2", "Comment on Written": "Too short."})
    quiz.score(quiz.worked(essay="Shape.", size="size = 5"))
    page = StudentPage(quiz, "ann")
    shown = page.text("quiz/essay")
    assert all(text in shown for text in ("As it was marked", "Size.", "Shape."))
    assert "earlier answer" in shown
    assert not page.control("Comment on Written").get_text().strip()
    assert Tab(quiz).answers()["ann"]["old_comment"] == "Too short."
    page.save({"Comment on Written": "Better."})
    assert quiz.marks() == {"ann": "1 to mark"}  # a comment confirms no mark
    first = quiz.ledger.of("ann").attempts[0].key
    assert "Size." in StudentPage(quiz, "ann", attempt=first).text("notebook")
    assert not page.press("Count attempt 1")
    assert "in attempt 1" in page.text("notebook")
    assert "<strong>9 / 10</strong>" in quiz.feedback()
    assert not page.save({COUNT: "1"})
    assert not page.undo()
    assert not page.undo()
    assert (quiz.marks(), quiz.ledger.of("ann").chosen) == ({"ann": "1 to mark"}, "")


@pytest.mark.slow
def test_a_hold_is_accepted_and_evidence_is_set_aside(quiz):
    essay = " ".join(f"word{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
    quiz.submit("cy", quiz.worked(blank=True))
    hand_in(quiz, ann=essay, bob=essay)
    page = StudentPage(quiz, "cy").wait_for_evidence()
    assert "No evidence" in page.text("evidence")
    page.press("Let the mark stand")
    assert quiz.marks()["cy"] == 0
    page.undo()
    assert quiz.marks()["cy"] == "held"
    page = StudentPage(quiz, "ann", page.session)
    page.press("Set this evidence aside")
    assert "Set aside: ann; bob" in StudentPage(quiz, "bob", page.session).text("evidence")
    page.undo()
    assert "Evidence: ann; bob" in page.text("evidence")


def test_the_notebook_is_shown_as_it_was_saved_and_nothing_in_it_is_live(quiz):
    script = "<script>alert(1)</script><form data-setting=excusal><img src=x onerror=alert(1)>"
    notebook = quiz.worked(essay=script)
    outputs = [
        new_output("display_data", {"application/vnd.plotly.v1+json": {}, "text/html": script}),
        new_output("display_data", {"text/html": script, "text/plain": "<HTML object>"}),
        new_output("display_data", {"image/png": f'iVBORw0KGgo">{script}', "text/plain": "A"}),
        new_output("stream", text=["SAVED ", script]),
        {"output_type": "error", "traceback": 5},
        None,
    ]
    notebook["cells"].append(new_code_cell("'MY OWN CELL'") | {"outputs": outputs})
    quiz.score(notebook)
    page = StudentPage(quiz, "ann")
    for text in ("How much is in PC1?", "MY OWN CELL", "SAVED <script>", "a Plotly", "draw HTML"):
        assert text in page.text("notebook")
    assert not page.html.select("main script, [onerror], #notebook form, #notebook img[src]")


@pytest.mark.slow
def test_an_answer_at_the_end_of_the_notebook_is_shown_under_its_question(quiz):
    notebook = quiz.worked(essay="YOUR ANSWER HERE")
    text = (
        "PC1 is overall attainment, since all five loadings have one sign and much the same size."
    )
    notebook["cells"].append(new_markdown_cell(text))
    quiz.score(notebook)
    assert text in StudentPage(quiz, "ann").text("quiz/essay")
    assert text in Tab(quiz).answers()["ann"]["html"]


def test_the_marking_page_keeps_the_feedback_current_and_leaves_out_the_excused(term):
    tab = Tab(term)
    tab.reprice("1", -2)
    assert "<strong>8 / 10</strong>" in term.feedback()
    term.decide(decisions.excuse, "ann", True)
    assert list(tab.look().answers()) == ["Pandas"]
