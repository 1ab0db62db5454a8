"""Run All, `check` and `grade` agree, on answers written as students write them."""

import re

import nbformat
import pytest
from course_support import run
from lesson_support import ROOT, run_all
from nbformat.v4 import new_code_cell

from autograder.autograding.submission import Grader
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.demo.damage import saved
from autograder.demo.simulate import attempt
from autograder.notebooks.cells import Role
from autograder.student.self_check import check_notebook
from autograder.student.updating import update_working_copy

COURSE = Course(ROOT)


def worked(name, **answers):
    """The solved lesson, with these answers. One in a list goes into a new cell below its stub."""
    book = Lesson.read(COURSE, name).notebooks[0]
    notebook = nbformat.from_dict(attempt(book, seed=0, skill=1).notebook)
    for key, answer in answers.items():
        stub = book.released[book.positions[key.replace("_", "-")]]
        at = [made.id for made in notebook.cells].index(stub.id)
        notebook.cells[at].source = answer if isinstance(answer, str) else stub.source
        if not isinstance(answer, str):
            notebook.cells.insert(at + 1, new_code_cell(answer[0]))
    return notebook


def checked(path, launcher, capsys):
    capsys.readouterr()
    is_ready = check_notebook(path, launcher)
    return is_ready, capsys.readouterr().out


STUDENTS = {
    "02-scor": (
        {
            "standardise": "def standardise(df):\n    return (df - df.mean()) / df.var()",
            "covariance": "def covariance_by_hand(d):\n    X = standardise(d) * d.std()\n    return X.T.dot(X) / (len(X) - 1)",
            "pencil": ["pencil_eigenvalues = (1, 6)"],
            "flipped": "%time sign_verdict = '(C)'\nhelp(check.summary)",
        },
        2,
    ),
    "07-meadow": (
        {
            "predict": "def pcr_predict(data, y, new, m):\n    mu, s = data.mean(), data.std()\n"
            "    V = np.linalg.eigh(data.corr())[1][:, ::-1][:, :m]\n"
            "    model = LinearRegression().fit(((data - mu) / s).values @ V, y)\n"
            "    return model.predict(((new - mu) / s).values @ V)",
            "more_plots": ["kaiser_with_more = ' c'"],
        },
        0,
    ),
}


@pytest.mark.parametrize("name", STUDENTS)
@pytest.mark.slow
def test_the_three_agree(name, tmp_path, launcher, capsys, monkeypatch):
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "1")
    answers, wrong = STUDENTS[name]
    lesson, notebook = Lesson.read(COURSE, name), worked(name, **answers)
    book = lesson.notebooks[0]
    run_all(notebook, tmp_path)
    tests = [cell for cell in book.released if cell.role is Role.TEST]
    shown = {
        made.id: [o.data["text/plain"] for o in made.get("outputs", []) if "data" in o]
        for made in notebook.cells
    }
    # A hidden test's own cell has no verdict until it is graded.
    tests = [test for test in tests if {text[0] for text in shown[test.id]} != {"◇"}]
    in_notebook = [all(text[0] in "✔◇" for text in shown[test.id]) for test in tests]
    assert in_notebook.count(False) == wrong

    graded = Grader(lesson, launcher, COURSE.limits).grade({"a.ipynb": saved(notebook)}, [])
    marks = graded.work[name].marks
    assert [marks[test.name].state == "Right" for test in tests] == in_notebook
    assert graded.result.holds == []

    (path := tmp_path / "mine.ipynb").write_bytes(saved(notebook))
    is_ready, printed = checked(path, launcher, capsys)
    assert [sign == "✔" for sign in re.findall("^  ([✔✘○])", printed, re.M)] == in_notebook
    core = [exercise for exercise in book.exercises if not book.is_optional(exercise)]
    roles = [[book.released[at].role for at in exercise.marked] for exercise in core]
    count = sum(Role.TEST in each for each in roles)
    total = f"{count - wrong} of {count} exercises are right."
    assert total in printed
    assert shown[next(c.id for c in book.released if "check.summary(" in c.source)][0].startswith(
        total
    )
    assert is_ready == (not wrong)
    if wrong:
        for text in (printed, str(shown), marks["covariance-scor"].message):
            assert "This uses your `standardise`" in text


@pytest.fixture
def project(tmp_path):
    update_working_copy(ROOT / "lessons", tmp_path)
    return tmp_path / "10-your-data/10-your-data.ipynb"


@pytest.mark.parametrize(
    ("answers", "complaint"),
    [
        ({"my_after": "1 / 0"}, "1 cell stopped with an error"),
        ({"my_after": "# YOUR CODE HERE"}, "There is no code here yet"),
        ({"report_after": "YOUR ANSWER HERE"}, "Still blank: 1 answer"),
    ],
)
def test_an_unfinished_project_is_not_ready(project, launcher, capsys, answers, complaint):
    project.write_bytes(saved(worked("10-your-data", **answers)))
    is_ready, printed = checked(project, launcher, capsys)
    assert not is_ready
    assert "8 of 8 exercises are right" in printed
    assert complaint in printed
    assert "Hand in" not in printed


def test_only_the_files_that_were_really_read_are_asked_for(project, launcher, capsys):
    far = project.parents[1] / "far away" / "z.csv"
    for path in (
        "Ann's rivers.csv",
        "rivers 2027.csv",
        "data/x.csv",
        "unused.csv",
        "plot.png",
        far,
    ):
        (project.parent / path).parent.mkdir(exist_ok=True)
        (project.parent / path).write_text("a,b\n1,2\n3,5\n")
    (project.parent / "helpers.py").write_text("year = 2027")
    code = f"""from pathlib import Path
from helpers import year
for name in ["Ann's rivers.csv", f"rivers {{year}}.csv", Path("data") / "x.csv", {str(far)!r}]:
    assert len(pd.read_csv(name)) == 2
if False: open("unused.csv")
plt.figure().savefig("plot.png")"""
    project.write_bytes(saved(worked("10-your-data", my_after=code)))
    is_ready, printed = checked(project, launcher, capsys)
    assert is_ready, printed
    assert printed.endswith(
        "as well: Ann's rivers.csv, data/x.csv, helpers.py, rivers 2027.csv, z.csv\n"
    )


def test_a_hidden_tests_placeholder_is_no_pass(quiz, tmp_path):
    notebook = quiz.worked(spectrum="def spectrum(data): return 0")
    notebook["cells"] = [made for made in notebook["cells"] if made["id"] != "visible"]
    (tmp_path / "mine.ipynb").write_bytes(saved(notebook))
    printed = run("check", "mine.ipynb", cwd=tmp_path).stdout
    assert "◇ Marked after you hand in: `spectrum`" in printed
    assert "1 of 2 exercises is right, and 1 is marked only after you hand in" in printed
