"""Grading again, manual marks, and lateness."""

from datetime import datetime

import pytest
from course_support import AUTOMATIC, quiz_cells, write_solution

from autograder.commands.due import set_due_date
from autograder.common.errors import UserError
from autograder.demo import downloads
from autograder.demo.downloads import Upload


def revise(quiz, name, **changes):
    cells = quiz_cells()
    cell = next(cell for cell in cells if cell.id == name)
    cell.source = changes.pop("source", cell.source)
    cell.metadata.nbgrader.update(changes)
    write_solution(quiz.root, quiz.name, cells)


def test_only_what_changed_is_graded_again(quiz, capsys):
    quiz.submit("ann", quiz.file())
    quiz.submit("bob", quiz.file(size="size = 1"))
    assert quiz.grade() == {"ann": AUTOMATIC, "bob": AUTOMATIC - 2}
    quiz.submit("bob", quiz.file())
    assert quiz.grade() == {"ann": AUTOMATIC, "bob": AUTOMATIC}
    assert "Graded 1. 1 had not changed." in capsys.readouterr().out


def test_one_student_can_be_graded_alone(quiz):
    quiz.submit("ann", quiz.file())
    quiz.submit("bob", quiz.file())
    assert quiz.grade(student="bob") == {"bob": AUTOMATIC}
    assert quiz.export()["ann"]["status"] == "not graded"
    with pytest.raises(UserError, match="ann, bob"):
        quiz.grade(student="cy")


def test_a_corrected_test_and_changed_points_are_followed(quiz):
    assert quiz.score(quiz.worked(size="size = 87")) == AUTOMATIC - 2
    quiz.mark("ann", 2.5, "Good.")
    revise(
        quiz, "counted", source='from autograder import check\ncheck.number("size", 87)', points=5
    )
    assert quiz.export()["ann"]["score"] == ""
    assert quiz.grade() == {"ann": 1 + 4 + 5 + 2.5}
    assert quiz.export()["ann"]["score"] == "12.5"
    assert "Good." in quiz.feedback()


def test_unmarked_work_has_no_total_and_a_blank_answer_needs_no_marking(quiz):
    quiz.submit("ann", quiz.file())
    quiz.submit("bob", quiz.file(essay="YOUR ANSWER HERE"))
    quiz.grade()
    assert [row["score"] for row in quiz.export().values()] == ["", str(AUTOMATIC)]


def test_a_manual_mark_is_kept_and_flagged_when_its_answer_changes(quiz):
    quiz.score(quiz.worked())
    quiz.mark("ann", 2, "Nearly.")
    assert quiz.score(quiz.worked(size="size = 0")) == AUTOMATIC - 2 + 2
    assert quiz.export()["ann"]["status"] == "complete"
    quiz.submit("ann", b"")  # even by way of a file that cannot be graded
    quiz.grade()
    assert quiz.score(quiz.worked(essay="Something else.")) == AUTOMATIC + 2
    row = quiz.export()["ann"]
    assert row["score"] == ""
    assert "“Written answer” has changed since it was marked" in row["notes"]
    assert "Nearly." in quiz.feedback()
    quiz.mark("ann", 3)
    assert quiz.export()["ann"]["score"] == "10"


def test_a_cell_with_manual_marks_cannot_be_dropped(quiz):
    quiz.score(quiz.worked())
    quiz.mark("ann", 2)
    write_solution(quiz.root, quiz.name, quiz_cells()[:-1])
    with pytest.raises(UserError, match="manual marks"):
        quiz.grade()
    write_solution(quiz.root, quiz.name, quiz_cells())
    assert quiz.grade() == {"ann": AUTOMATIC + 2}


def test_a_faulty_test_goes_to_the_marker_and_is_not_a_zero(quiz):
    revise(quiz, "counted", source="from autograder import check\ncheck.nonsense()")
    quiz.score(quiz.worked(essay=""))
    row = quiz.export()["ann"]
    assert row["score"] == ""
    assert "itself failed" in row["notes"]
    assert "nonsense" in row["notes"]
    assert "nonsense" not in quiz.feedback()


def test_lateness_follows_due_dates_extensions_and_manual_marks(quiz):
    quiz.configure("c.PerDayPenalty.per_cent = 10", 'c.Exchange.timezone = "America/New_York"')
    set_due_date(quiz.course, "quiz", "2027-03-01", None)
    times = [datetime(2027, 3, 1, 23, 59), datetime(2027, 3, 2, 0, 1), datetime(2027, 3, 4, 9, 0)]
    uploads = [Upload(n, "S", f"N{n}", {"quiz.ipynb": quiz.file()}, t) for n, t in enumerate(times)]
    for student in quiz.grade(downloads.download(downloads.blackboard, uploads)):
        quiz.mark(student, 3)
    assert [row["score"] for row in quiz.export().values()] == ["10", "9", "7"]
    set_due_date(quiz.course, "quiz", "3 March 2027 12:00", "user_2")
    assert quiz.export()["user_2"]["score"] == "9"
    with quiz.gradebook() as gradebook:
        assert gradebook.find_assignment("quiz").duedate == datetime(2027, 3, 2, 4, 59, 59)
        assert (
            gradebook.find_submission_notebook("quiz", "quiz", "user_2").late_submission_penalty
            == 1
        )


def test_canvas_flag_is_held_and_a_students_own_timestamp_is_ignored(quiz):
    quiz.configure("c.PerDayPenalty.per_cent = 10")
    set_due_date(quiz.course, "quiz", "2027-03-01 17:00", None)
    files = {"quiz.ipynb": quiz.file(essay=""), "timestamp.txt": b"2020-01-01 00:00:00 UTC"}
    uploads = [Upload(1, "A", "A", files, late=True), Upload(2, "B", "B", files)]
    quiz.grade(downloads.download(downloads.canvas, uploads))
    assert quiz.totals() == {"aa-1001": "held", "bb-1002": 7}
    quiz.accept("aa-1001")
    assert quiz.totals()["aa-1001"] == 6.3
    set_due_date(quiz.course, "quiz", "2027-03-05", "aa-1001")
    assert "within the extension" in quiz.export()["aa-1001"]["notes"]
    quiz.accept("aa-1001")
    assert quiz.export()["aa-1001"]["score"] == "7"


@pytest.mark.parametrize("when", ["03/04/2027", "Friday", "March 2027", "17:00", "soon", ""])
def test_an_unclear_date_is_refused(quiz, when):
    with pytest.raises(UserError, match="not a clear date"):
        set_due_date(quiz.course, "quiz", when, None)


def test_a_manual_mark_is_flagged_when_its_points_change(quiz):
    quiz.score(quiz.worked())
    quiz.mark("ann", 3)
    revise(quiz, "essay", points=1)
    assert quiz.grade() == {"ann": AUTOMATIC + 3}
    assert quiz.export()["ann"]["status"] == "1 to mark"
    quiz.mark("ann", 1)
    assert quiz.export()["ann"]["score"] == "8"


def test_grade_says_when_the_solution_itself_fails_a_test(quiz, capsys):
    quiz.score(quiz.worked())
    assert "does not pass" not in capsys.readouterr().out
    revise(quiz, "counted", source='from autograder import check\ncheck.number("size", 87)')
    quiz.grade()
    assert "Exercise 2 (counted): the solution does not pass" in capsys.readouterr().out
