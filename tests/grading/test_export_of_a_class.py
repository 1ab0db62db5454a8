"""Exports of a class with absentees, an excusal, an adjustment, a leaver and a late penalty."""

import io
import zipfile
from datetime import datetime

import nbformat
import pytest
from course_support import Quiz, quiz_cells, read_csv, write_solution

from autograder.commands.export import export_term
from autograder.common.errors import UserError
from autograder.demo.damage import saved, zipped
from autograder.gradebook import decisions
from autograder.gradebook.exported import changed_since_export
from autograder.gradebook.standings import by_student, standings
from autograder.opening import open_lesson
from autograder.record.ledger import Adjustment

NAMES = ["Ann Bell", "Bo Ek", "Cy Fox", "Di Gray", "Ed Hay"]
ROSTER = "id,name,canvas id\n" + "".join(
    f"{name.split()[0].lower()},{name},{number}\n" for number, name in enumerate(NAMES, 11)
)


def gradebook(*marks, title="quiz (8)"):
    """Canvas's file: the class, then a student of another class and Canvas's Test Student."""
    names = [*NAMES, "Flo Ives", '"Student, Test"']
    marks = [*marks, *[""] * (len(names) - len(marks))]
    rows = [f"{name},{11 + at},A,{marks[at]}\n" for at, name in enumerate(names)]
    return f"Student,ID,Section,{title}\nPoints Possible,,,10\n{''.join(rows)}"


def leave(state, student):
    state.class_list.leavers.add(student)


@pytest.fixture(scope="module")
def graded(tmp_path_factory, launcher):
    """Ann has 7, Bo 5 and Cy, who sent a zip, 7. Di and Ed have handed in nothing."""
    quiz = Quiz(tmp_path_factory.mktemp("exports") / "course", launcher)
    files = {
        "bellann_11_901_quiz.ipynb": quiz.file(essay=""),
        "bellann_11_902_data.csv": b"a\n1\n",
        "ekbo_12_903_quiz.ipynb": quiz.file(essay="", size="size = 1 / 0"),
        "foxcy_13_904_work.zip": zipped({"quiz.ipynb": quiz.file(essay="")}),
    }
    quiz.grade(files, roster=quiz.roster(ROSTER))
    return quiz


@pytest.fixture
def term(graded, tmp_path):
    return graded.copy_to(tmp_path / "course")


def test_those_who_handed_in_nothing_are_named_and_get_zeros_on_request(term, capsys):
    assert term.filled("canvas", gradebook()) == gradebook(7, 5, 7)
    printed = capsys.readouterr().out
    assert "from these (2): Di Gray (di); Ed Hay (ed)." in printed
    assert "--zeros" in printed
    assert "not in your class: Flo Ives." in printed
    assert "Test" not in printed
    assert "late policy" not in printed
    assert term.filled("canvas", gradebook(), with_zeros=True) == gradebook(7, 5, 7, 0, 0)
    assert term.export(with_zeros=True)["di"]["score"] == "0"


@pytest.mark.parametrize("before", ["EX", "N/A", "6"])
def test_a_zero_replaces_nothing_and_waits_for_an_extension(term, before, capsys):
    with term.gradebook() as book:
        book.find_assignment("quiz").duedate = datetime(2020, 1, 1)
    term.decide(decisions.extend, "ed", datetime(2999, 1, 1))
    filled = term.filled("canvas", gradebook("", "", "", before), with_zeros=True)
    assert filled == gradebook(7, 5, 7, before)
    printed = capsys.readouterr().out
    assert "Di Gray (di) handed in nothing, which is 0 in our term, but" in printed
    assert "have not run out: Ed Hay (ed)." in printed


def test_no_zero_is_given_while_some_work_may_be_an_absent_students(term):
    term.email("dg77.ipynb", term.file(essay="", size="size = 88"))
    with pytest.raises(UserError, match=r"No zeros.*dg77"):
        term.filled("canvas", gradebook(), with_zeros=True)
    with pytest.raises(UserError, match=r"No zeros.*dg77"):
        term.export(with_zeros=True)


@pytest.mark.slow
def test_no_zero_is_given_while_some_work_may_be_a_groups(term):
    term.grade({"theowls_14_905_quiz.ipynb": term.file(essay="", size="size = 88")})
    with pytest.raises(UserError, match=r"No zeros.*Di Gray"):
        term.filled("canvas", gradebook(), with_zeros=True)
    term.accept("di")
    assert term.filled("canvas", gradebook(), with_zeros=True) == gradebook(7, 5, 7, 7, 0)


def test_an_undone_excusal_replaces_our_own_ex_and_not_one_given_in_canvas(term):
    term.decide(decisions.excuse, "ann", True)
    assert term.filled("canvas", gradebook("", "EX")) == gradebook("EX", "EX", 7)
    term.decide(decisions.excuse, "ann", False)
    assert term.filled("canvas", gradebook("EX", "EX", 7)) == gradebook(7, "EX", 7)


def test_an_excusal_an_adjustment_and_a_leaver_are_the_same_everywhere(term, capsys):
    term.decide(decisions.excuse, "ann", True)
    term.decide(decisions.excuse, "di", True)
    term.decide(decisions.adjust, "bo", Adjustment(1.5, "=On appeal."))
    term.decide(leave, "cy")
    filled = term.filled("canvas", gradebook(7), with_zeros=True)
    assert filled == gradebook("EX", 6.5, "", "EX", 0)
    assert "no final mark" not in capsys.readouterr().out
    assert term.totals() == {"ann": "excused", "bo": 6.5, "di": "excused", "ed": "not handed in"}
    assert term.export()["bo"]["notes"] == "Adjusted by +1.5: =On appeal."
    assert term.term() == {
        "ann": ("", "0"),
        "bo": ("6.5", "10"),
        "di": ("", "0"),
        "ed": ("0", "10"),
    }
    assert "Excused" in term.feedback("ann")
    assert "7 / 10" not in term.feedback("ann")
    for expected in ("6.5 / 10", "adjusted the total by +1.5", "=On appeal.", "Exercise 1"):
        assert expected in term.feedback("bo")
    assert "lowest 6.5, median 6.5" in term.report()
    assert "fox" not in term.report().casefold()
    assert zipfile.ZipFile(term.export("feedback")).namelist() == ["ekbo_12_903_feedback.ipynb"]

    worksheet = "Identifier,Full name,Grade,Maximum Grade\n" + "".join(
        f"Participant {number},{name},{{}},10\n" for number, name in enumerate(NAMES, 1)
    )
    filled = term.filled("moodle", worksheet.format(*[""] * 5), with_zeros=True)
    assert filled == worksheet.format("", 6.5, "", "", 0)
    assert "Ann Bell (ann) is excused, which this file cannot say" in capsys.readouterr().out


def test_an_excused_lesson_is_out_of_the_terms_total_and_of_what_that_is_out_of(term):
    write_solution(term.root, "retake", quiz_cells()[:-2])
    retake = term.named("retake")
    retake.submit("bo", saved(retake.worked()))
    retake.submit("ann", saved(retake.worked(size="size = 1")))
    retake.grade()
    term.decide(decisions.excuse, "bo", True)

    def totals():
        term.term()
        rows = read_csv(term.root.parent / "term.csv")[:2]
        return [[row[key] for key in ("quiz", "total", "max_total", "per_cent")] for row in rows]

    assert totals() == [["7", "12", "17", "70.59"], ["EX", "7", "7", "100"]]
    term.configure('c.Course.weights = {"quiz": 30, "retake": 70}')
    assert totals() == [["7", "71", "100", "71"], ["EX", "70", "70", "100"]]
    term.configure("c.Course.drop_lowest = 1")  # Ann keeps her 5 / 7, and Bo his only lesson
    assert totals() == [["7", "71.43", "100", "71.43"], ["EX", "70", "70", "100"]]


def test_canvas_column_is_remembered_even_if_it_is_renamed(term):
    term.filled("canvas", gradebook(title="Week 2 (8)"), column="Week 2")
    assert term.filled("canvas", gradebook(title="PCA (8)")) == gradebook(7, 5, 7, title="PCA (8)")
    export_term(term.course, "canvas", term.root.parent / "downloaded.csv", [], None)
    assert (term.root / "exports/term-canvas.csv").read_text() == gradebook(
        7, 5, 7, title="PCA (8)"
    )
    with pytest.raises(UserError, match="--column"):
        term.filled("canvas", gradebook(title="PCA (9)"))


def test_only_an_export_that_was_written_is_remembered(term):
    def changed():
        with open_lesson(term.course, "quiz") as state:
            return changed_since_export(state, by_student(standings(state)))

    term.export("feedback")
    with pytest.raises(UserError):
        term.filled("canvas", gradebook(title="Other (9)"))
    assert changed() is None
    term.term()
    assert changed() == []
    term.decide(decisions.adjust, "bo", Adjustment(1, "On appeal."))
    assert changed() == ["bo"]
    term.filled("canvas", gradebook())
    assert changed() == []


def test_a_late_penalty_brings_a_warning_that_canvas_may_take_another(term, capsys):
    term.configure("c.PerDayPenalty.per_cent = 10")
    with term.gradebook() as book:
        book.find_assignment("quiz").duedate = datetime(2026, 3, 1, 12)
    term.decide(decisions.give_time, "ann", datetime(2026, 3, 2, 9))
    assert term.filled("canvas", gradebook()) == gradebook(6.3, 5, 7)
    assert "already taken from 1 mark. If the course has a late policy" in capsys.readouterr().out


def test_canvas_feedback_opens_under_the_name_of_the_students_own_upload(term):
    term.decide(decisions.adjust, "bo", Adjustment(1, "2*3*4\nis 24."))
    with zipfile.ZipFile(term.export("feedback")) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert sorted(files) == [
        "bellann_11_901_feedback.ipynb",
        "ekbo_12_903_feedback.ipynb",
        "foxcy_13_904_feedback.zip",
    ]
    assert zipfile.ZipFile(io.BytesIO(files["foxcy_13_904_feedback.zip"])).namelist() == [
        "quiz.html"
    ]
    notebook = nbformat.reads(files["ekbo_12_903_feedback.ipynb"].decode(), nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells)
    for expected in ("6 / 10", "2\\*3\\*4  \nis 24.", "size = 1 / 0", "| Adjustment | +1 |"):
        assert expected in text
    assert "ZeroDivisionError" in str([cell.get("outputs") for cell in notebook.cells])
    assert "4242" not in text
    assert "GUIDANCE" not in text


def test_a_moodle_groups_feedback_never_goes_under_a_participants_number(quiz, capsys):
    folders = ["Team 1_1", "Team 2_70", "The Owls_3"]
    quiz.grade({f"{f}_assignsubmission_file/quiz.ipynb": quiz.file(essay="") for f in folders})

    def addressed():
        names = zipfile.ZipFile(quiz.export("feedback")).namelist()
        return [name.split("_assign")[0] for name in names if "_assign" in name]

    assert addressed() == ["The Owls_3"]  # which nothing yet shows to be a group
    printed = capsys.readouterr().out
    assert "upload the marks before the feedback" in printed
    assert "If groups handed this in, export the marks" in printed
    quiz.filled(
        "moodle",
        "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 1,Ann Bell,Team 2,,10\n"
        "Participant 2,Bo Ek,Team 1,,10\nParticipant 3,Cy Fox,The Owls,,10\n",
    )
    assert addressed() == ["Team 2_70"]
    assert "Attach them by hand: Team 1; The Owls." in capsys.readouterr().out
