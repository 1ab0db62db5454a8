"""Attempts are a history: which one counts, and what happens to the marks already given."""

from datetime import datetime

import pytest
from course_support import AUTOMATIC, cell, quiz_cells, run, solution, write_solution
from nbformat.v4 import new_markdown_cell

from autograder.commands.attempts import use_attempt
from autograder.commands.due import set_due_date
from autograder.common.errors import UserError
from autograder.demo import downloads
from autograder.demo.damage import code_cell
from autograder.demo.downloads import Upload, download
from autograder.intake.submitted import Submitted

LMS = [downloads.canvas, downloads.moodle, downloads.blackboard, downloads.brightspace]
ROSTER = "id,name\nann,Ann Lee"


def upload(content, day=1, late=False):
    return Upload(1, "Ann", "Lee", {"a.ipynb": content}, datetime(2027, 3, day, 12), late)


def use(quiz, number):
    use_attempt(quiz.course, "quiz", "ann", number, quiz.launcher)


@pytest.mark.parametrize("layout", LMS)
def test_an_emailed_replacement_outlasts_the_next_download(quiz, layout, capsys):
    files = download(layout, [upload(quiz.file(essay="", size="size = 1"))])
    quiz.grade(files, roster=quiz.roster(ROSTER))
    quiz.email("ann.ipynb", quiz.file(essay=""))
    assert "Ann Lee (ann) handed in again: the total went from 5 to 7." in capsys.readouterr().out
    quiz.grade(files)
    assert quiz.totals() == {"ann": AUTOMATIC}
    quiz.grade(download(layout, [upload(quiz.file(essay="", spectrum=""), day=2)]))
    assert quiz.totals() == {"ann": 2}


@pytest.mark.parametrize("layout", [downloads.canvas, downloads.blackboard])
def test_an_emailed_file_keeps_the_late_penalty(quiz, layout):
    quiz.configure("c.PerDayPenalty.per_cent = 10")
    set_due_date(quiz.course, "quiz", "2027-03-01 17:00", None)
    late = upload(quiz.file(essay="", size=""), day=2, late=True)
    quiz.grade(download(layout, [late]), roster=quiz.roster(ROSTER))
    quiz.email("ann.ipynb", quiz.file(essay=""))
    quiz.accept("ann")  # Canvas does not say how late
    assert quiz.totals() == {"ann": 6.3}


def test_a_file_that_came_before_the_first_download_is_not_silently_replaced(quiz):
    quiz.email("ann.ipynb", quiz.file(essay=""), roster=quiz.roster(ROSTER))
    quiz.grade(download(downloads.canvas, [upload(quiz.file(essay="", size=""))]))
    assert quiz.totals() == {"ann": "held"}
    use(quiz, "1")
    assert quiz.totals() == {"ann": AUTOMATIC}


@pytest.mark.parametrize("layout", LMS)
def test_a_cut_off_second_upload_holds_the_finished_mark(quiz, layout):
    quiz.grade(download(layout, [upload(quiz.file())]), roster=quiz.roster(ROSTER))
    quiz.mark("ann", 2)
    assert quiz.grade(download(layout, [upload(quiz.file()[:900], day=2)])) == {"ann": 9}
    assert quiz.totals() == {"ann": "held"}
    quiz.accept("ann")
    assert quiz.totals() == {"ann": 9}


def test_the_instructor_chooses_an_attempt_and_its_mark_comes_back(quiz):
    quiz.email("ann.ipynb", quiz.file(essay="First."))
    quiz.mark("ann", 2)
    quiz.email("ann.ipynb", quiz.file(essay="Second.", size=""))
    assert quiz.totals() == {"ann": "1 to mark"}
    use(quiz, "1")
    assert quiz.totals() == {"ann": 9}
    listed = run("attempts", "quiz", "ann", cwd=quiz.root).stdout
    assert "1. ann.ipynb (plain, as ann)  <- counts" in listed
    quiz.email("ann.ipynb", quiz.file(essay="First.", size="size = 2"))
    assert quiz.totals() == {"ann": "held"}
    use(quiz, "latest")
    assert quiz.totals() == {"ann": 7}
    with pytest.raises(UserError, match="from 1 to 3"):
        use(quiz, "4")


def test_a_mark_can_be_given_where_no_file_can_be_graded(quiz):
    quiz.grade({"ann.pdf": b"%PDF"}, roster=quiz.roster(f"{ROSTER}\nbo,Bo Ek"))
    with pytest.raises(UserError, match="add --score"):
        quiz.accept("ann")
    run("accept", "quiz", "ann", "Bo Ek", "--score", "6.5", cwd=quiz.root)
    quiz.grade(force=True)
    assert quiz.totals() == {"ann": 6.5, "bo": 6.5}
    assert "6.5 / 10" in quiz.feedback()
    quiz.email("ann.ipynb", quiz.file(essay=""))
    assert quiz.totals()["ann"] == "held"
    quiz.accept("ann")
    quiz.accept("bo", undo=True)
    assert quiz.totals() == {"ann": AUTOMATIC, "bo": "not handed in"}


@pytest.mark.parametrize("field", ["manual_score", "extra_credit"])
def test_an_override_needs_confirming_when_another_cell_makes_the_answer_right(quiz, field):
    def notebook(rows):
        return quiz.worked(essay="", size="size = rows", spectrum=f"rows = {rows}")

    quiz.score(notebook(87))
    with quiz.gradebook() as gradebook:
        setattr(gradebook.find_grade("counted", "quiz", "quiz", "ann"), field, 0.5)
    assert quiz.totals() == {"ann": 0.5}
    quiz.score(notebook(88))
    assert quiz.totals() == {"ann": "1 to mark"}
    quiz.accept("ann")  # which cannot ask here, and so confirms no mark that would cost points
    assert quiz.totals() == {"ann": "1 to mark" if field == "manual_score" else 2.5}


@pytest.mark.parametrize("change", ["code", "data"])
def test_a_reports_mark_needs_confirming_when_what_it_describes_changes(quiz, change):
    project = [new_markdown_cell("### Your data"), cell("project", solution("pass"), answer=True)]
    write_solution(quiz.root, "quiz", [*quiz_cells(), *project])
    files = {"ann/quiz.ipynb": quiz.file(project="print(open('d.csv').read())"), "ann/d.csv": b"1"}
    quiz.grade(files)
    quiz.mark("ann", 3)
    quiz.grade(
        {"ann/d.csv": b"2"} if change == "data" else {"ann/quiz.ipynb": quiz.file(project="pass")}
    )
    assert quiz.totals() == {"ann": "1 to mark"}


def test_blank_written_answers_beside_a_document_are_held(quiz):
    quiz.grade(
        {
            "ann/quiz.ipynb": quiz.file(essay=""),
            "ann/report.pdf": b"%PDF",
            "bo/quiz.ipynb": quiz.file(essay=""),
        }
    )
    assert quiz.totals() == {"ann": "held", "bo": AUTOMATIC}


def test_two_different_copies_with_as_many_answers_are_held(quiz):
    quiz.submit("ann", quiz.file(essay=""), "a.ipynb")
    quiz.submit("ann", quiz.file(essay="", size="size = 1"), "b.ipynb")
    quiz.grade()
    assert quiz.totals() == {"ann": "held"}


def test_work_that_a_hub_collected_is_kept_as_an_attempt(quiz):
    quiz.submit("ann", quiz.file(essay="", size=""))
    quiz.email("ann.ipynb", quiz.file(essay=""))
    assert quiz.totals() == {"ann": AUTOMATIC}
    use(quiz, "1")
    assert quiz.totals() == {"ann": AUTOMATIC - 2}


def test_an_intake_that_was_interrupted_is_finished_by_the_next_command(quiz, monkeypatch):
    first = upload(quiz.file(essay="", size=""))
    quiz.grade(download(downloads.canvas, [first]), roster=quiz.roster(ROSTER))
    second = upload(quiz.file(essay=""), day=2)
    with monkeypatch.context() as patch:
        patch.setattr(Submitted, "write_missing", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            quiz.grade(download(downloads.canvas, [second]))
    assert quiz.grade() == {"ann": AUTOMATIC}


@pytest.mark.parametrize(
    "source", ['"""PC1 measures overall attainment."""', "# PC1 measures overall attainment."]
)
def test_a_blank_written_answer_beside_prose_in_a_code_cell_is_held(quiz, source):
    notebook = quiz.worked(essay="")
    notebook["cells"].insert(1, code_cell(source))
    quiz.score(notebook)
    assert quiz.totals() == {"ann": "held"}


def test_a_given_score_is_held_when_the_points_change(quiz):
    quiz.score(quiz.worked())
    quiz.accept("ann", score=10)
    cells = quiz_cells()
    cells[9].metadata.nbgrader.points = 1
    write_solution(quiz.root, "quiz", cells)
    quiz.grade()
    assert quiz.totals() == {"ann": "held"}
