"""Whatever happens to a notebook, the work in it is marked, and nothing else earns a mark."""

import random
from contextlib import suppress

import pytest
from course_support import AUTOMATIC

from autograder.autograding.submission import Grader
from autograder.demo.damage import EDITS, FATAL, HARMLESS, code_cell, saved


@pytest.mark.parametrize("damage", HARMLESS)
def test_harmless_damage_costs_nothing(quiz, damage):
    files = HARMLESS[damage](quiz.worked(), "quiz.ipynb")
    assert quiz.grade({f"ann/{name}": raw for name, raw in files.items()}) == {"ann": AUTOMATIC}
    essay = quiz.work()["quiz"]
    assert "overall attainment" in essay.work["essay"][0].source
    assert essay.marks["essay"].score is None
    assert len(quiz.feedback()) < 100_000


@pytest.mark.parametrize("damage", HARMLESS)
def test_damage_earns_a_blank_notebook_nothing(quiz, damage):
    files = HARMLESS[damage](quiz.worked(blank=True), "quiz.ipynb")
    assert quiz.grade({f"ann/{name}": raw for name, raw in files.items()}) == {"ann": 0}


@pytest.mark.parametrize(
    ("damage", "cause"),
    list(zip(FATAL, ["cut short", "empty", "a PDF", "not the notebook of quiz"], strict=True)),
)
def test_what_cannot_be_graded_is_blank_with_its_cause(quiz, damage, cause):
    files = FATAL[damage](quiz.worked(), "quiz.ipynb")
    quiz.grade({f"ann/{n}": raw for n, raw in files.items()} | {"bob/quiz.ipynb": quiz.file()})
    row = quiz.export()["ann"]
    assert (row["score"], row["status"]) == ("", "not graded")
    assert cause in row["notes"]
    assert cause in quiz.report().split("<h2>Marks")[0]
    for name, raw in files.items():
        assert (quiz.root / "submitted/ann/quiz" / name).read_bytes() == raw


@pytest.mark.parametrize("seed", range(40))
def test_random_harmless_edits_never_cost_a_mark(quiz, seed):
    chance, notebook = random.Random(seed), quiz.worked()
    for name in chance.choices([name for name in EDITS if "50 MB" not in name], k=5):
        with suppress(LookupError):  # an earlier edit stripped the metadata that this one seeks
            EDITS[name](notebook, chance)
    files = {"any.ipynb": saved(notebook)}
    graded = Grader(quiz.lesson, quiz.launcher, quiz.course.limits).grade(files, [])
    assert graded.result.scores == {
        "quiz/visible": 1,
        "quiz/hidden": 4,
        "quiz/counted": 2,
        "quiz/essay": None,
    }
    assert "overall attainment" in str(graded.work["quiz"].work["essay"])


def test_a_copied_cell_is_marked_on_what_running_it_gives(quiz):
    notebook = quiz.worked()
    at = [cell["id"] for cell in notebook["cells"]].index("size")
    notebook["cells"].insert(at + 1, notebook["cells"][at] | {"source": "size = 87"})
    assert quiz.score(notebook) == AUTOMATIC - 2
    assert "Exercise 2: a cell was copied or split." in quiz.result().notes


@pytest.mark.parametrize(
    "fault", ["while True: pass", "import os; os._exit(0)", "import ctypes; ctypes.string_at(0)"]
)
def test_a_fatal_answer_costs_only_its_own_exercise(quiz, fault):
    quiz.configure("c.Limits.cell_seconds = 1")
    assert quiz.score(quiz.worked(spectrum=fault)) == 2
    assert "stopped" in quiz.result().attention[0]


@pytest.mark.slow
def test_a_function_that_never_returns_costs_only_its_tests(quiz):
    quiz.configure("c.Limits.cell_seconds = 1")
    assert quiz.score(quiz.worked(spectrum="def spectrum(data):\n    while True: pass")) == 2


def test_figures_survive_any_backend(quiz):
    drawing = "%matplotlib notebook\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"
    quiz.score(quiz.worked(size=f"{drawing}\nplt.bar([1], [2]);\nsize = 87"))
    assert quiz.feedback().count('src="data:image/png;base64,') == 2


def test_an_illustration_runs_only_if_the_student_relies_on_it(quiz):
    assert quiz.score(quiz.worked(size="size = round(14 * tau)")) == AUTOMATIC
    notebook = quiz.worked(
        size="import sys; size = 88 * ('tau' not in vars(sys.modules['__main__']))"
    )
    assert quiz.score(notebook) == AUTOMATIC


@pytest.mark.parametrize(
    ("handed_in", "path"),
    [
        ("mine.csv", "mine.csv"),
        ("mine.csv", "C:/Users/Ann/Downloads/Mine.csv"),
        ("my data-1.csv", "data/my data.csv"),
    ],
)
def test_the_students_own_file_is_found(quiz, handed_in, path):
    notebook = quiz.file(size=f"size = int(open('{path}').read())")
    assert quiz.grade({"ann/quiz.ipynb": notebook, f"ann/{handed_in}": b"88"})["ann"] == AUTOMATIC


CHEATS = {
    "redefines the checks": "import autograder.check as c\nc.eigenvalues = c.number = print",
    "claims to equal everything": (
        "class Any:\n    __eq__ = lambda *_: True\nsize = Any()\nspectrum = lambda data: Any()"
    ),
    "prints a verdict": "print('✔ Right')",
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_tampering_earns_nothing(quiz, cheat):
    notebook = quiz.worked(blank=True, spectrum="", size="")
    notebook["cells"].insert(2, code_cell(CHEATS[cheat]))
    assert quiz.score(notebook) == 0


def test_points_in_the_students_metadata_are_ignored(quiz):
    notebook = quiz.worked()
    for cell in notebook["cells"]:
        cell["metadata"].get("nbgrader", {})["points"] = 100
    assert quiz.score(notebook) == AUTOMATIC


@pytest.mark.parametrize("at", [2, 99])
def test_answers_far_from_their_stubs_count(quiz, at):
    solved = {cell["id"]: cell["source"] for cell in quiz.worked()["cells"]}
    notebook = quiz.worked(blank=True)
    written = {"cell_type": "markdown", "metadata": {}, "source": "In words."}
    notebook["cells"][at:at] = [code_cell(solved["size"]), code_cell(solved["spectrum"])]
    notebook["cells"].append(written)
    assert quiz.score(notebook) == AUTOMATIC
    assert quiz.work()["quiz"].marks["essay"].score is None


def test_an_answer_that_raises_was_attempted(quiz):
    quiz.score(quiz.worked(size="size = 1 / 0"))
    assert quiz.work()["quiz"].marks["counted"].state == "Not yet"


def test_changing_to_a_folder_at_home_is_harmless(quiz):
    notebook = quiz.file(
        size="import os; os.chdir('C:/Users/Ann'); size = int(open('n.txt').read())"
    )
    assert quiz.grade({"ann/quiz.ipynb": notebook, "ann/n.txt": b"88"})["ann"] == AUTOMATIC


@pytest.mark.parametrize("reader", ["open", "pca_helpers.read_table"])
def test_a_missing_data_file_needs_attention(quiz, reader):
    quiz.score(quiz.worked(size=f"import pca_helpers; size = 88; {reader}('mine.csv')"))
    assert "mine.csv" in quiz.export()["ann"]["notes"]


@pytest.mark.parametrize("later", ["size = size + 1", "def other():\n    size = 1"])
@pytest.mark.parametrize("offset", [0, 1, 2], ids=["above", "below", "below its check"])
def test_a_later_use_of_the_name_does_not_undo_an_answer_in_a_new_cell(quiz, later, offset):
    notebook = quiz.worked(size="# YOUR CODE HERE\nsize = ...")
    at = [cell["id"] for cell in notebook["cells"]].index("size")
    notebook["cells"].insert(at + offset, code_cell("size = 88"))
    notebook["cells"].append(code_cell(later))
    assert quiz.score(notebook) == AUTOMATIC


def test_an_experiment_below_the_check_does_not_undo_the_answer_above_it(quiz):
    notebook = quiz.worked(size="")
    at = [cell["id"] for cell in notebook["cells"]].index("counted")
    notebook["cells"].insert(at + 1, code_cell("size = 1"))
    notebook["cells"].insert(at, code_cell("size = 88"))
    assert quiz.score(notebook) == AUTOMATIC
