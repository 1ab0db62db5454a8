"""Releasing lessons, the student kit, and the student's working copy."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from course_support import cell, quiz_cells, run, solution, write_solution

from autograder.commands.release import create_course, release_lessons
from autograder.common.errors import UserError
from autograder.common.files import write_file
from autograder.demo.damage import code_cell, saved
from autograder.student.self_check import find_notebook
from autograder.student.working_copy import update_working_copy


def test_the_kit_holds_the_lesson_and_its_data_and_nothing_secret(quiz):
    (quiz.root / "solutions/quiz/data.csv").write_text("a,b")
    (quiz.root / "solutions/quiz/quiz.py").write_text("GUIDANCE, in a Jupytext copy")
    for stray in ("quiz.ipynb.bak", "quiz-Copy1.ipynb", "Untitled.ipynb", "notes.txt"):
        shutil.copy(quiz.root / "solutions/quiz/quiz.ipynb", quiz.root / "solutions/quiz" / stray)
    release_lessons(quiz.course, [], quiz.launcher)
    with zipfile.ZipFile(quiz.root / "student-kit.zip") as kit:
        lessons = {name: kit.read(name).decode() for name in kit.namelist() if "/lessons/" in name}
    assert [name.split("lessons/")[1] for name in lessons] == [
        "README.md",
        "quiz/data.csv",
        "quiz/quiz.ipynb",
    ]
    assert (
        "[Quiz](<quiz/quiz.ipynb>) | How much is in PC1?" in lessons["pca-course/lessons/README.md"]
    )
    for secret in ("GUIDANCE", "overall attainment", "4242", "eigvalsh", "len(scor)", ", 88)"):
        assert secret not in "".join(lessons.values())


@pytest.mark.parametrize(
    ("position", "replacement", "complaint"),
    [
        (8, cell("size", solution("size = 87"), answer=True), "solution does not pass"),
        (9, cell("counted", "assert len(scor) == 88", points=2), "blank notebook passes"),
    ],
)
def test_release_refuses_and_names_the_exercise(quiz, position, replacement, complaint):
    cells = quiz_cells()
    cells[position] = replacement
    write_solution(quiz.root, "quiz", cells)
    with pytest.raises(UserError, match=rf"Exercise 2 \(counted\): the {complaint}"):
        release_lessons(quiz.course, ["quiz"], quiz.launcher)
    assert not (quiz.root / "lessons").exists()


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("### BEGIN HIDDEN TEST\nassert size == 88\n### END HIDDEN TEST", "misspelt"),
        (solution("assert size == 88"), "at the cell 'counted'"),
    ],
)
def test_release_refuses_markers_that_would_hide_nothing(quiz, source, complaint):
    cells = quiz_cells()
    cells[9].source = source
    write_solution(quiz.root, "quiz", cells)
    with pytest.raises(UserError, match=complaint):
        release_lessons(quiz.course, ["quiz"], quiz.launcher)


def test_init_takes_the_chosen_lessons_and_refuses_a_folder_in_use(tmp_path):
    course = create_course(tmp_path / "new", ["02"])
    assert course.lesson_names() == ["02-scor"]
    assert (course.root / "lessons/02-scor/02-scor.ipynb").is_file()
    with pytest.raises(UserError, match="already holds"):
        create_course(tmp_path / "new")


def test_a_newer_kit_never_replaces_work(tmp_path):
    kit, copy = tmp_path / "kit", tmp_path / "work"
    kit.mkdir()
    for name in ("begun.ipynb", "untouched.ipynb"):
        (kit / name).write_text("first")
    assert update_working_copy(kit, copy) == []
    (copy / "begun.ipynb").write_text("my work")
    assert update_working_copy(kit, copy) == []
    for name in ("begun.ipynb", "untouched.ipynb", "added.ipynb"):
        (kit / name).write_text("second")
    (note,) = update_working_copy(kit, copy)
    (beside,) = copy.glob("begun-new-*.ipynb")
    assert beside.name in note
    assert (copy / "begun.ipynb").read_text() == "my work"
    assert {(copy / n).read_text() for n in (beside, "untouched.ipynb", "added.ipynb")} == {
        "second"
    }


def lesson_file(*sources, **extras):
    return saved({"cells": [code_cell(source) | extras for source in sources]})


def test_a_lesson_that_was_only_run_is_updated_and_an_old_kit_does_not_undo_that(tmp_path):
    old, new, copy = tmp_path / "old", tmp_path / "new", tmp_path / "work"
    write_file(old / "a.ipynb", lesson_file("first"))
    write_file(new / "a.ipynb", lesson_file("second"))
    update_working_copy(old, copy)
    write_file(copy / "a.ipynb", ran := lesson_file("first", "", execution_count=1))
    update_working_copy(old, copy)
    assert (copy / "a.ipynb").read_bytes() == ran
    assert update_working_copy(new, copy) == []
    assert "newer kit" in update_working_copy(old, copy)[0]
    (only,) = copy.glob("*.ipynb")
    assert b"second" in only.read_bytes()


def test_check_finds_the_copy_that_was_worked_on_by_any_natural_name(tmp_path):
    kit, copy = tmp_path / "kit", tmp_path / "work"
    for name in ("01-a", "10-b"):
        write_file(kit / name / f"{name}.ipynb", lesson_file(name))
    update_working_copy(kit, copy)
    for name in ("1", "01", "01-a", "01-a.ipynb", "01-a/01-a.ipynb"):
        assert find_notebook(Path(name), copy) == copy / "01-a/01-a.ipynb"
    write_file(worked := copy / "01-a/01-a-new-12ab.ipynb", lesson_file("my work"))
    for name in ("1", "01-a", "01-a-new-12ab", "01-a-new-12ab.ipynb"):
        assert find_notebook(Path(name), copy) == worked


def test_check_catches_cells_that_were_run_out_of_order(quiz, tmp_path):
    notebook = quiz.worked(size="size = later")
    notebook["cells"].append(code_cell("later = 88"))
    (tmp_path / "mine.ipynb").write_bytes(saved(notebook))
    done = run("check", "mine.ipynb", cwd=tmp_path, check=False)
    assert done.returncode == 1
    assert "Exercise 1\n  ✔ Right: `spectrum`" in done.stdout
    assert "NameError: name 'later' is not defined" in done.stdout
    assert "1 of 2 checks pass" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["check", "absent.ipynb"], "Give the path"),
        (["check", "nbgrader_config.py"], "not a notebook"),
        (["export", "nonesuch"], "Choose from: quiz"),
        (["export", "quiz", "--to", "canvas"], "--gradebook"),
    ],
)
def test_bad_input_gets_advice_and_no_traceback(quiz, arguments, advice):
    done = run(*arguments, cwd=quiz.root, check=False)
    assert done.returncode
    assert advice in done.stderr
    assert "Traceback" not in done.stderr


def test_help_loads_no_heavy_library():
    probe = "import sys, autograder.cli; print(sorted(sys.modules))"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True)
    assert "'typer'" in loaded
    assert not [
        name for name in ("numpy", "pandas", "nbgrader", "IPython") if f"'{name}'" in loaded
    ]
