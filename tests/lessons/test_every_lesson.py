"""What holds for every bundled lesson."""

import json
import re
from dataclasses import replace
from functools import cache

import nbformat
import pytest
from course_support import run
from lesson_support import LESSONS, ROOT
from nbclient import NotebookClient

from autograder.commands.release import check_lesson
from autograder.common.files import read_folder
from autograder.course.folder import Course
from autograder.course.handout import find_needs, front_page, handed_out
from autograder.course.lesson import Lesson
from autograder.demo.damage import saved
from autograder.demo.simulate import attempt, typical_mistakes
from autograder.grading.submission import grade_submission
from autograder.notebooks.cells import Role
from autograder.notebooks.guides import model_answer
from autograder.notebooks.recognising import which_notebook

COURSE = Course(ROOT)
every_lesson = pytest.mark.parametrize("name", LESSONS)


@cache
def lesson(name):
    read = Lesson.read(COURSE, name)
    return replace(read, needs=find_needs(COURSE, read))


def automatic(book):
    return [e for e in book.exercises if any(book.master[at].role is Role.TEST for at in e.marked)]


@every_lesson
def test_the_released_lesson_is_not_stale(name):
    assert read_folder(ROOT / "lessons" / name) == handed_out(lesson(name)), "pca-course release"


def test_the_front_page_is_not_stale():
    assert (ROOT / "lessons/README.md").read_text(encoding="utf-8") == front_page(
        [lesson(name) for name in LESSONS]
    )


@every_lesson
def test_the_solution_earns_full_marks_and_the_blank_none(name, launcher):
    checked, faults = check_lesson(COURSE, lesson(name), launcher)
    assert faults == []
    assert checked.needs == lesson(name).needs  # which `init` finds without running it


@every_lesson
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
            scores = grade_submission(lesson(name), files, launcher, COURSE.limits)[0].scores
            lost = [
                exercise.answer
                for exercise in automatic(book)
                if any(scores[name, book.master[at].name] == 0 for at in exercise.marked)
            ]
            assert lost == made


@every_lesson
def test_nbval_passes_on_the_solution(name):
    options = ["--nbval", "--nbval-current-env", "-q", "-p", "no:cacheprovider", "-p", "no:xdist"]
    done = run(*options, f"solutions/{name}", cwd=ROOT, module="pytest")
    assert " passed" in done.stdout


@pytest.mark.slow
@every_lesson
def test_the_untouched_notebook_runs_calmly_to_its_end(name, monkeypatch):
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "1")
    folder = ROOT / "lessons" / name
    notebook = nbformat.read(folder / f"{name}.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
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
    assert (5 if name == LESSONS[-1] else 10) <= len(automatic(book)) <= 15
    assert all("<details>" in exercise.prompt for exercise in automatic(book))
    written = [cell for cell in book.solution if cell.is_manual]
    assert 1 <= len(written) <= 3
    assert all("Marking guide" in cell.source and "Model answer" in cell.source for cell in written)
    tests = {at: cell for at, cell in enumerate(book.master) if cell.role is Role.TEST}
    hidden = sum(cell.points for at, cell in tests.items() if book.is_hidden(at))
    assert 2 * hidden >= sum(cell.points for cell in tests.values())
    assert all(cell.points <= 1 for cell in tests.values() if "check.choice" in cell.source)
    for following in LESSONS[LESSONS.index(name) + 1 :][:1]:
        assert f"(../{following}/{following}.ipynb)" in "".join(
            c.source for c in book.released[-3:]
        )


def test_the_course_has_a_hundred_exercises():
    assert sum(len(automatic(lesson(name).notebooks[0])) for name in LESSONS) >= 100


@every_lesson
def test_no_lesson_is_mistaken_for_another(name):
    cells = lesson(name).notebooks[0].solution
    assert [other for other in LESSONS if which_notebook(cells, lesson(other).notebooks)] == [name]
