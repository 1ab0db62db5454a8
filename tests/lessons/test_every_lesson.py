"""What holds for every bundled lesson."""

import json
import re

import nbformat
import pytest
from course_support import run
from lesson_support import COURSE, LESSONS, ROOT, lesson

from autograder.autograding.submission import Grader
from autograder.checks.engine.verdict import State
from autograder.commands.release import check_lesson
from autograder.common.files import read_folder
from autograder.course.check_calls import check_calls
from autograder.course.handout import front_page, handed_out
from autograder.course.preprocessors import next_lessons
from autograder.demo.damage import saved
from autograder.demo.simulate import attempt, typical_mistakes
from autograder.notebooks.cells import Role
from autograder.notebooks.duration import core_minutes
from autograder.notebooks.guides import model_answer
from autograder.notebooks.recognising import which_notebook

PROJECT = "10-your-data"
every_lesson = pytest.mark.parametrize("name", LESSONS)
one_lesson_or_all = pytest.mark.parametrize(
    "name",
    [name if name == "02-scor" else pytest.param(name, marks=pytest.mark.slow) for name in LESSONS],
)


def automatic(book):
    return [e for e in book.exercises if any(book.master[at].role is Role.TEST for at in e.marked)]


@every_lesson
def test_the_released_lesson_is_not_stale(name):
    assert read_folder(ROOT / "lessons" / name) == handed_out(lesson(name)), "pca-course release"


def test_the_front_page_is_not_stale():
    assert (ROOT / "lessons/README.md").read_text(encoding="utf-8") == front_page(
        [lesson(name) for name in LESSONS]
    )


@one_lesson_or_all
def test_the_solution_is_right_and_the_blank_earns_nothing(name, launcher):
    checked, faults = check_lesson(COURSE, lesson(name), launcher)
    assert faults == []
    assert checked.needs == lesson(name).needs  # which `init` finds without running it


@one_lesson_or_all
def test_each_typical_mistake_costs_its_own_exercise_and_no_other(name, launcher):
    book = lesson(name).notebooks[0]
    slips = {e.answer: typical_mistakes(book.solution[e.answer].source) for e in automatic(book)}
    for turn in range(max(map(len, slips.values()))):
        for half in (0, 1):
            notebook = attempt(book, seed=0, skill=1).notebook
            made = [at for at in list(slips)[half::2] if len(slips[at]) > turn]
            for at in made:
                notebook["cells"][at]["source"] = slips[at][turn]
            files = {"work.ipynb": saved(notebook)}
            graded = Grader(lesson(name), launcher, COURSE.limits).grade(files, [])
            marks = graded.work[name].marks
            lost = [
                exercise.answer
                for exercise in automatic(book)
                if any(marks[book.master[at].name].state != State.RIGHT for at in exercise.marked)
            ]
            assert lost == made
            for exercise in automatic(book):
                tests = [book.master[at].name for at in exercise.marked]
                unseen = [marks[test].state for test in tests if test.endswith("-unseen")]
                if unseen and exercise.answer in made:
                    assert set(unseen) != {State.RIGHT}, slips[exercise.answer][turn]


@every_lesson
def test_each_result_and_each_hidden_test_has_its_own_share(name):
    book = lesson(name).notebooks[0]
    for exercise in automatic(book):
        for at in exercise.marked:
            calls = check_calls(book.visible[at].source)
            assert len({call.answer for call in calls if call.answer}) == 1
            if book.is_hidden(at):
                assert [call.check for call in calls] == ["hidden"]
            assert not re.search(r"\(\d of \d\)", book.released[at].source)


def test_per_cent_in_one_part_of_an_exercise_costs_that_part(launcher):
    name = "04-usarrests"
    notebook = attempt(lesson(name).notebooks[0], seed=0, skill=1).notebook
    cells = {cell["id"]: cell for cell in notebook["cells"]}
    cells["loss"]["source"] += "\nlost_by_column = 100 * lost_by_column"
    graded = Grader(lesson(name), launcher, COURSE.limits).grade({"a.ipynb": saved(notebook)}, [])
    parts = ["rebuilt-states-check", "lost-by-column-check", "lost-share-check"]
    assert [graded.work[name].marks[part].score for part in parts] == [1, 0, 1]
    assert [cells[part]["source"].splitlines()[0] for part in parts] == [
        f"# Check exercise 7: {result}"
        for result in ("rebuilt_states", "lost_by_column", "lost_share")
    ]


@one_lesson_or_all
def test_nbval_passes_on_the_solution(name):
    options = ["--nbval", "--nbval-current-env", "-q", "-p", "no:cacheprovider", "-p", "no:xdist"]
    done = run(*options, f"solutions/{name}", cwd=ROOT, module="pytest")
    assert " passed" in done.stdout


def test_no_notebook_has_a_widget_which_could_hang_jupyter_execute():
    solutions = sorted((ROOT / "solutions").rglob("*.ipynb"))
    assert len(solutions) > len(LESSONS)
    assert [path.name for path in solutions if b"ipywidgets" in path.read_bytes()] == []


@pytest.mark.slow
@every_lesson
def test_the_untouched_notebook_runs_calmly_under_jupyter_execute(name, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "1")
    executed = tmp_path / "executed.ipynb"
    untouched = ROOT / "lessons" / name / f"{name}.ipynb"
    run("execute", untouched, f"--output={executed}", cwd=ROOT, module="jupyter")
    notebook = nbformat.read(executed, 4)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        assert all(output.get("name") != "stderr" for output in cell.outputs), cell.outputs
        if cell.metadata.get("nbgrader", {}).get("grade") and not cell.metadata.nbgrader.solution:
            assert cell.outputs
            assert all(o.data["text/plain"].startswith("○ Not attempted") for o in cell.outputs)


@every_lesson
def test_the_student_version_holds_nothing_secret(name):
    book = lesson(name).notebooks[0]
    text = json.dumps(book.released_file, ensure_ascii=False)
    assert not re.search(r"SOLUTION|HIDDEN TESTS|typical mistake|Marking guide|Model answer", text)
    assert '"output_type"' not in text
    released = "\n".join(cell.source for cell in book.released)
    for solution in book.solution:
        for hidden in re.findall(r"BEGIN HIDDEN TESTS\n(.*?)### END", solution.source, re.S):
            assert not [
                line for line in hidden.splitlines() if "seed=" in line and line in released
            ]
        if solution.is_manual:
            assert max(model_answer(solution.source).splitlines(), key=len) not in released


@every_lesson
def test_the_lesson_has_the_promised_shape(name):
    book = lesson(name).notebooks[0]
    core = [exercise for exercise in automatic(book) if exercise.answer < book.core_end]
    assert len(core) >= 4
    assert all("<details>" in exercise.prompt for exercise in automatic(book))
    written = [cell for cell in book.solution if cell.is_manual]
    assert written
    assert all("Marking guide" in cell.source and "Model answer" in cell.source for cell in written)
    tests = [cell for cell in book.master if cell.role is Role.TEST]
    assert all(cell.points <= 1 for cell in tests if "check.choice" in cell.source)
    prose = "\n".join(cell.source for cell in book.released if cell.role is Role.PROSE)
    assert "**Further reading" in prose
    assert "(../GLOSSARY.md)" in prose
    assert next_lessons(book.released) == LESSONS[LESSONS.index(name) + 1 :][:1]
    if name != PROJECT:
        assert re.findall("^## (.+)", prose, re.M)[-1] == "Going further"
        assert "**Discuss in pairs.**" in prose


@every_lesson
def test_the_lesson_states_the_estimate_of_its_time(name):
    cells = lesson(name).notebooks[0].solution
    stated = int(re.search(r"\*\*Time:\*\*\s+about\s+(\d+)\s+minutes", cells[0].source)[1])
    assert core_minutes(cells) <= stated
    if name != PROJECT:  # whose open analysis takes longer than the formula can see
        assert stated <= core_minutes(cells) + 5


@every_lesson
def test_the_page_is_clean(name):
    book = lesson(name).notebooks[0]
    for exercise in automatic(book):
        below = range(exercise.answer + 1, exercise.answer + 1 + len(exercise.marked))
        assert exercise.marked == list(below), "its verdicts stand together"
    for cell, saved_cell in zip(book.released, book.released_file.cells, strict=True):
        lines = cell.source.splitlines()
        if saved_cell.metadata.get("jupyter", {}).get("source_hidden"):
            assert re.fullmatch("# .{5,70}", lines[0]), cell.name
        elif cell.kind == "code":
            assert cell.role is not Role.TEST
            assert max(map(len, lines)) <= 88, cell.name
            assert len(lines) <= 14 or cell.name == "setup" or cell.role is Role.ANSWER, cell.name
        if cell.role is Role.GIVEN and cell.name != "setup" and not cell.uses_checks:
            assert not re.search(r"^(import \w|from \S+ import)", cell.source, re.M), cell.name


def test_the_course_has_a_hundred_exercises():
    assert sum(len(automatic(lesson(name).notebooks[0])) for name in LESSONS) >= 100


@every_lesson
def test_no_lesson_is_mistaken_for_another(name):
    cells = lesson(name).notebooks[0].solution
    assert [other for other in LESSONS if which_notebook(cells, lesson(other).notebooks)] == [name]
