"""`roster`, `excuse` and `status`: the class as it changes."""

import re
import subprocess
import sys
import zipfile

import pytest
from course_support import Quiz, quiz_cells, run, write_solution
from marking_support import Tab
from typer.main import get_command
from typer.testing import CliRunner

from autograder.cli import app
from autograder.commands.due import set_due_date
from autograder.commands.excuse import excuse_student
from autograder.commands.link import link_students
from autograder.commands.roster import set_roster
from autograder.commands.status import show_status
from autograder.demo import downloads
from autograder.demo.downloads import Upload

CANVAS = 'Student,ID,SIS Login ID,Section\nPoints Possible,,,\n{}"Student, Test",99,8f3a,A\n'
ROWS = {
    "ann": '"Bell, Ann",101,ann,A\n',
    "bo": '"Ek, Bo",102,bo,A\n',
    "cy": '"Fox, Cy",103,cy,A\n',
    "zoe": '"Young, Zoe",104,zoe,A\n',
}


def make_the_class(quiz, *students):
    set_roster(quiz.course, quiz.roster(CANVAS.format("".join(ROWS[each] for each in students))))


@pytest.fixture(scope="module")
def graded(tmp_path_factory, launcher):
    """Ann has 9, Bo waits for marking, and Cy has handed in nothing."""
    quiz = Quiz(tmp_path_factory.mktemp("class") / "course", launcher)
    make_the_class(quiz, "ann", "bo", "cy")
    senders = {"bellann_101": "Size.", "ekbo_102": "Shape.", "studenttest_99": "A trial."}
    quiz.grade({f"{who}_9001_a.ipynb": quiz.file(essay=text) for who, text in senders.items()})
    quiz.mark("ann", 2)
    return quiz


@pytest.fixture
def term(graded, tmp_path):
    return graded.copy_to(tmp_path / "course")


def test_a_leaver_is_in_no_report_or_export_and_returns_with_their_marks(term, capsys):
    make_the_class(term, "bo", "zoe")
    said = capsys.readouterr().out
    assert "Joins (1): Zoe Young (zoe).\nLeaves (2): Ann Bell (ann); Cy Fox (cy)." in said
    assert "Ann Bell" not in term.report()
    assert term.totals() == {"bo": "1 to mark", "zoe": "not handed in"}
    assert term.term().keys() == {"bo", "zoe"}
    make_the_class(term, "ann", "bo")
    assert "Returns, with any earlier work (1): Ann Bell (ann)." in capsys.readouterr().out
    assert term.totals() == {"ann": 9, "bo": "1 to mark"}


@pytest.mark.slow
def test_grading_says_when_work_is_a_leavers_or_its_roster_brings_them_back(term, capsys):
    make_the_class(term, "ann", "bo")
    term.grade({"foxcy_103_9002_a.ipynb": term.file(essay="")})
    assert "Cy Fox (cy) has left the class" in capsys.readouterr().out
    term.grade(roster=term.roster("id\ncy\n"))
    assert "Cy Fox (cy) had left, and is back" in capsys.readouterr().out
    assert term.marks()["cy"] == 7


@pytest.mark.slow
def test_one_who_hands_in_before_the_roster_has_them_joins_with_it(term, capsys):
    term.grade({"youngzoe_104_9002_a.ipynb": term.file(essay="")})
    assert "Nobody on the roster" in term.report()
    make_the_class(term, "ann", "bo", "cy", "zoe")
    assert "Joins (1): Zoe Young" in capsys.readouterr().out
    assert "Nobody on the roster" not in term.report()
    make_the_class(term, "ann", "bo", "cy", "zoe")
    assert "Nobody joins or leaves." in capsys.readouterr().out


@pytest.mark.slow
def test_feedback_that_is_handed_in_is_not_graded_as_work(term):
    with zipfile.ZipFile(term.export("feedback")) as archive:
        feedback = archive.read("bellann_101_9001_feedback.ipynb")
    term.grade({"bellann_101_9002_a.ipynb": feedback, "foxcy_103_9003_a.ipynb": feedback})
    assert term.marks() == {"ann": "held", "bo": "1 to mark", "cy": "not graded"}
    assert "it is the feedback on a lesson" in term.feedback("cy")
    term.accept("ann")
    assert term.marks()["ann"] == 9


@pytest.mark.slow
def test_a_class_with_no_times_does_not_bury_another_hold(quiz, capsys):
    quiz.configure("c.PerDayPenalty.per_cent = 10")
    set_due_date(quiz.course, "quiz", "2027-03-01", None)
    files = {f"{name}.ipynb": quiz.file(essay="") for name in ("ann", "bo")}
    quiz.grade(files | {"zoe.ipynb": quiz.file(blank=True)})
    said = capsys.readouterr().out
    assert "2 came with no time" in said
    assert "ann: Held" not in said
    assert "zoe: Held" in said
    page = Tab(quiz).seen["class"]
    assert [page["names"][held["student"]] for held in page["held"]] == ["zoe", "ann", "bo"]
    show_status(quiz.course)
    assert "Next, decide on the 1 held for other reasons, and give" in capsys.readouterr().out
    quiz.accept("zoe")
    show_status(quiz.course)
    assert re.search("Next, give the time .* accept quiz --all", capsys.readouterr().out)


@pytest.mark.slow
def test_a_leaver_who_comes_back_under_another_id_can_be_linked(term):
    set_roster(term.course, term.roster("id,name\nbo,Bo Ek\nnew,Nan Ray\n"))
    link_students(term.course, "new", "ann", term.launcher)
    assert term.marks() == {"ann": 9, "bo": "1 to mark"}


@pytest.mark.slow
@pytest.mark.parametrize("path", ["youngzoe_104_9002_a.ipynb", "Zoe Young.ipynb"])
def test_a_late_joiners_warning_clears(term, path):
    term.grade({path: term.file(essay="")})
    assert "Nobody on the roster" in term.report()
    make_the_class(term, *ROWS)
    assert "Nobody on the roster" not in term.report()
    assert [row["name"] for row in term.export().values() if row["score"] == "7"] == ["Zoe Young"]


@pytest.mark.slow
def test_work_that_may_be_a_listed_students_does_not_leave(quiz, capsys):
    names = [("Ann", "Lee"), ("Ann", "Lee"), ("Participant", ""), ("Bo", "Ek")]
    uploads = [Upload(n, *name, {"a.ipynb": quiz.file(essay="")}) for n, name in enumerate(names)]
    files = downloads.download(downloads.moodle, uploads)
    quiz.grade({path.replace(" _", "_"): content for path, content in files.items()})
    set_roster(quiz.course, quiz.roster("id,name\na1,Ann Lee\na2,Ann Lee\n"))
    assert "Leaves (1): Bo Ek." in capsys.readouterr().out
    assert quiz.marks().keys() == {"Ann-Lee-1000", "Ann-Lee-1001", "Participant-1002"}


def test_an_excusal_leaves_the_term_and_can_be_undone(term):
    excuse_student(term.course, "quiz", "Cy Fox")
    excuse_student(term.course, "quiz", "ann")
    assert term.marks() == {"ann": "excused", "bo": "1 to mark", "cy": "excused"}
    for student in ("ann", "cy"):
        excuse_student(term.course, "quiz", student, undo=True)
    assert term.marks() == {"ann": 9, "bo": "1 to mark"}
    assert not (term.root / "feedback/cy/quiz").exists()


@pytest.mark.slow
def test_status_counts_and_leads_from_step_to_step(term, capsys):
    def status():
        capsys.readouterr()
        show_status(term.course)
        lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
        return lines[3].removeprefix("quiz 2027-03-01 17:00 UTC "), lines[-1].partition(": ")[2]

    set_due_date(term.course, "quiz", "2027-03-01 17:00", None)
    assert status() == ("2 0 0 1 not exported", "pca-course mark quiz")
    term.mark("bo", 1)
    assert status() == ("2 0 0 0 not exported", "pca-course export quiz --to csv")
    term.filled("canvas", "Student,ID,Section,quiz (1)\nAnn,101,A,\nBo,102,A,\n")
    assert status() == ("2 0 0 0 0", "pca-course export")
    term.mark("bo", 3)
    excuse_student(term.course, "quiz", "cy")
    assert status() == ("2 0 0 0 2", "pca-course export quiz --to canvas --gradebook FILE")
    held = term.file(size="import absent_package\nsize = absent_package.n", essay="")
    term.submit("ann", held, "a.ipynb")
    assert status() == ("2 1 0 0 3", "pca-course grade quiz")
    term.grade()
    assert status() == ("2 0 1 0 3", "pca-course mark quiz")


def test_status_of_a_new_course_makes_no_gradebook(quiz, capsys):
    write_solution(quiz.root, "later", quiz_cells())
    show_status(quiz.course)
    assert capsys.readouterr().out.endswith("pca-course release later\n")
    assert not (quiz.root / "gradebook.db").exists()


@pytest.mark.slow
def test_status_runs_without_the_reports_or_the_marking_page(term):
    assert "The class has 3." in run("status", cwd=term.root).stdout
    code = "import sys, autograder.commands.status; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"autograder.reports", b"autograder.manual_marking"} & set(loaded.split())


def test_help_lists_every_command_once_and_there_is_a_version():
    lines = CliRunner().invoke(app, ["--help"]).output.partition("\nStudents:\n")[2].splitlines()
    listed = [line.split()[0] for line in lines if line.startswith("  ") and line[2] != " "]
    assert sorted(listed) == sorted(get_command(app).commands)
    assert CliRunner().invoke(app, ["--version"]).output.startswith("pca-course 0.")
