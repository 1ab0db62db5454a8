"""The project gives points for a student's own table, and none for its Gapminder example."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lesson_support import COURSE, ROOT, lesson
from numpy.testing import assert_allclose

from autograder.autograding.submission import Grader
from autograder.autograding.verify import solution_faults
from autograder.demo.damage import saved
from autograder.demo.simulate import attempt
from pca_helpers import load_dataset, pca, read_table

LESSON = "10-your-data"
MEASURES = ["Infant mortality", "Life expectancy", "Fertility"]
# An analysis that shares no code with the checks, and has other signs and another divisor.
BY_SCIKIT_LEARN = {
    "my-choices": """from sklearn.decomposition import PCA
def prepared(table):
    return (table - table.mean()) / (table.std(ddof=0) if my_scale else 1)
model = PCA(svd_solver="full").fit(prepared(my_data))
my_pve = model.explained_variance_ratio_
my_loadings = -model.components_[:my_k].T
parts = model.components_.T ** 2 * model.explained_variance_
my_kept = parts[:, :my_k].sum(axis=1) / parts.sum(axis=1)""",
    "my-stability": """def axes(table):
    return PCA(2, svd_solver="full").fit(prepared(table)).components_
my_halves = abs((axes(my_data[0::2]) * axes(my_data[1::2])).sum(axis=1))
nearest = np.argsort(np.linalg.norm(prepared(my_data), axis=1))[:-3]
my_trimmed = abs((axes(my_data) * axes(my_data.iloc[nearest])).sum(axis=1))""",
    "my-during": "my_fit = ph.pca(my_data)",
    "my-after": "my_fit.loadings",
}


@pytest.fixture
def example():
    path = ROOT / "lessons" / LESSON / "gapminder-example.csv"
    return read_table(path, index="Country", missing="no data")


@pytest.mark.parametrize("year", [1970, 1990, 2015])
def test_the_default_file_holds_gapminders_values_and_gaps(example, year):
    source = load_dataset("gapminder").query(f"year == {year}").set_index("country")
    assert sorted(example.index) == sorted(source.index)
    assert_allclose(
        example.loc[source.index, [f"{measure} {year}" for measure in MEASURES]],
        source[["infant_mortality", "life_expectancy", "fertility"]],
    )


def test_the_default_file_gives_rs_analysis_of_2015(example):
    r = json.loads((ROOT / "tests" / "reference" / "gapminder_2015.json").read_bytes())
    fit = pca(example.filter(like="2015").dropna())
    assert fit.n == r["n"]
    assert_allclose(fit.sdev, r["scaled"]["sdev"])


def paid_marks(launcher, files, reading, cleaning, choices):
    """Grade right work on a table, and return the automatic marks that carry points."""
    book = lesson(LESSON).notebooks[0]
    notebook = attempt(book, seed=0, skill=1).notebook
    answers = BY_SCIKIT_LEARN | {"my-file": reading, "my-before": f"{cleaning}\n{choices}"}
    for cell in notebook["cells"]:
        cell["source"] = answers.get(cell["id"], cell["source"])
    graded = Grader(lesson(LESSON), launcher, COURSE.limits).grade(
        {"project.ipynb": saved(notebook), **files}, []
    )
    paid = [cell.name for cell in book.master if cell.points and not cell.is_manual]
    return [graded.work[LESSON].marks[name] for name in paid]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "choices"),
    [((70, 6), "my_scale, my_k = True, 3"), ((31, 40), "my_scale, my_k = False, 1")],
)
def test_right_work_on_a_students_own_file_earns_all_the_automatic_points(launcher, shape, choices):
    rng = np.random.default_rng(0)
    values = rng.normal(size=shape) @ rng.normal(size=(shape[1], shape[1]))
    files = {"mine.csv": pd.DataFrame(values).add_prefix("x").to_csv(index=False).encode()}
    reading = 'my_table = ph.read_table("mine.csv")'
    marks = paid_marks(launcher, files, reading, "my_data = my_table", choices)
    assert sum(mark.score for mark in marks) == 12, [mark.message for mark in marks]


@pytest.mark.slow
def test_right_work_on_the_example_earns_nothing_though_it_is_renamed_and_shuffled(
    launcher, example
):
    copy = example.filter(regex="|".join(MEASURES)).sample(frac=1, random_state=0).iloc[:, ::-1]
    files = {"mine.csv": copy.set_axis(list("abcdefghi"), axis=1).to_csv(index=False).encode()}
    reading = 'my_table = ph.read_table("mine.csv")'
    cleaning = "my_data = np.log(my_table.dropna())"
    marks = paid_marks(launcher, files, reading, cleaning, "my_scale, my_k = True, 2")
    assert {mark.score for mark in marks} == {0}
    assert all("is for practice" in mark.message for mark in marks)


@pytest.mark.slow
def test_a_paste_of_the_public_solution_earns_nothing(launcher):
    pasted = (ROOT / "solutions" / LESSON / f"{LESSON}.ipynb").read_bytes()
    graded = Grader(lesson(LESSON), launcher, COURSE.limits).grade({"a.ipynb": pasted}, [])
    tests = [cell for cell in lesson(LESSON).notebooks[0].master if not cell.is_manual]
    marks = [graded.work[LESSON].marks[cell.name] for cell in tests if cell.points]
    assert [(mark.score, mark.mistake) for mark in marks] == [(0, "practice data")] * 7


@pytest.mark.slow
def test_a_solution_that_is_wrong_on_the_practice_data_is_refused(launcher):
    book = lesson(LESSON).notebooks[0]
    cells = [
        replace(cell, source=cell.source.replace("chosen.pve", "100 * chosen.pve"))
        for cell in book.solution
    ]
    spoilt = replace(lesson(LESSON), notebooks=[replace(book, solution=cells)])
    [fault] = solution_faults(COURSE, spoilt, launcher)
    assert "(my-choices-pve): the solution does not pass" in fault


@pytest.mark.slow
def test_a_mark_on_the_report_must_be_confirmed_if_the_analysis_changes(launcher):
    book = lesson(LESSON).notebooks[0]

    def basis_with(changed, line):
        notebook = attempt(book, seed=0, skill=1).notebook
        notebook["cells"][book.positions[changed]]["source"] += f"\n{line}"
        files = {"project.ipynb": saved(notebook)}
        graded = Grader(lesson(LESSON), launcher, COURSE.limits).grade(files, [])
        return graded.result.bases[book.cell_id(book.positions["report-before"])]

    marked = basis_with("proposals", "")
    assert marked.differs(basis_with("my-file", "my_table = my_table.iloc[20:]"))
    assert marked.differs(basis_with("my-before", "my_data = my_data.iloc[:, 1:]"))
    assert marked.differs(basis_with("my-choices", "my_k = 3"))
    assert not marked.differs(basis_with("proposals", "sound_proposals = []"))


def test_the_lesson_names_gapminder_so_that_the_colab_edition_can_recognise_it():
    assert any('"gapminder"' in cell.source for cell in lesson(LESSON).notebooks[0].visible)


def test_the_account_of_the_exams_is_true():
    marks = load_dataset("scor")
    fit = pca(marks)
    assert fit.loadings["PC2"].drop("alg").round(2).tolist() == [0.65, 0.44, -0.39, -0.47]
    assert marks.loc[23, ["mec", "ana"]].tolist() == [12, 63]
    assert 23 in fit.scores["PC2"].nsmallest(5).index
    first, second = (np.linalg.eigh(marks.iloc[start::2].corr())[1][:, -2] for start in (0, 1))
    assert round(abs(first @ second), 2) == 0.87
