"""A simulated class with every kind of damage, and what interrupts its grading."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from course_support import AUTOMATIC, read_csv, run, scores_in

from autograder.commands.release import create_course
from autograder.common.files import write_zip
from autograder.course.lesson import Lesson
from autograder.demo import downloads
from autograder.demo.damage import FATAL, HARMLESS, code_cell, saved
from autograder.demo.downloads import Upload
from autograder.demo.simulate import attempt, automatic_points

pytestmark = pytest.mark.slow


def without_partial_credit(book, worked):
    """Blank each wrong answer that has several results, so that its mark is known to be 0."""
    for cell, stub in zip(worked.notebook["cells"], book.released, strict=True):
        if stub.name in worked.wrong and len(stub.asks_for) > 1:
            cell["source"] = stub.source
    return worked


@pytest.mark.parametrize("lms", ["canvas", "moodle", "blackboard", "brightspace", "plain"])
def test_from_the_download_to_the_upload(tmp_path, lms):
    course = create_course(tmp_path / "course", ["02-scor"])
    book = Lesson.read(course, "02-scor").notebooks[0]
    endless = {
        "loop": lambda nb, name: {
            name: saved(nb | {"cells": [code_cell("while 1: 0"), *nb["cells"]]})
        }
    }
    ways = [*(HARMLESS | endless | FATAL).items()]
    ways += [("clean", lambda notebook, name: {name: saved(notebook)})] * (30 - len(ways))
    uploads, expected = [], {}
    for number, (way, save) in enumerate(ways):
        worked = without_partial_credit(book, attempt(book, number))
        uploads.append(
            Upload(number, f"Zoë{number}", "Simulé", save(worked.notebook, "02-scor.ipynb"))
        )
        marks = automatic_points(book, worked.wrong) + 2
        expected[f"Zoë{number} Simulé"] = "" if way in FATAL else f"{marks:g}"
    write_zip(tmp_path / "download.zip", downloads.download(getattr(downloads, lms), uploads))
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write("c.Limits.cell_seconds = 8\n")
    roster = ["id,name", *(f"u{u.number},{u.first} {u.last}" for u in uploads)]
    (tmp_path / "roster.csv").write_text("\n".join(roster), encoding="utf-8")
    run("grade", "02-scor", "../download.zip", "--roster", "../roster.csv", cwd=course.root)
    mark_written_answers(course.root, 2)
    run("export", "02-scor", "--to", "csv", "-o", "../marks.csv", cwd=course.root)
    assert {row["name"]: row["score"] for row in read_csv(tmp_path / "marks.csv")} == expected
    points = Lesson.read(course, "02-scor").points
    sheets = {
        "canvas": (downloads.canvas_gradebook(uploads, "02-scor", points), "02-scor (12)"),
        "moodle": (downloads.moodle_worksheet(uploads, points), "Grade"),
    }
    sheet, column = sheets[to := "moodle" if lms == "moodle" else "canvas"]
    (tmp_path / "sheet.csv").write_text(sheet, encoding="utf-8")
    if lms in ("blackboard", "brightspace"):
        return
    run(
        "export",
        "02-scor",
        "--to",
        to,
        "--gradebook",
        "../sheet.csv",
        "-o",
        "../up.csv",
        cwd=course.root,
    )
    assert [row[column] for row in read_csv(tmp_path / "up.csv")][-30:] == list(expected.values())


def mark_written_answers(root, score):
    from nbgrader.api import Grade, Gradebook

    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        for grade in gradebook.db.query(Grade).filter(Grade.needs_manual_grade):
            grade.manual_score, grade.needs_manual_grade = score, False
        gradebook.db.commit()


def start_grading(quiz):
    command = [sys.executable, "-m", "autograder", "grade", "quiz"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(command, cwd=quiz.root, start_new_session=True, **pipes)


@pytest.fixture
def slow_class(quiz):
    for number in range(20):
        quiz.submit(f"s{number}", quiz.file(size="import time; time.sleep(0.5); size = 88"))
    return dict.fromkeys((f"s{number}" for number in range(20)), AUTOMATIC)


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_records_nothing_and_can_be_repeated(quiz, slow_class, interruption):
    grading = start_grading(quiz)
    family = set()
    while len(family) < 12:  # each submission is a process, so several have finished by then
        assert grading.poll() is None
        family.update(psutil.Process(grading.pid).children(recursive=True))
        time.sleep(0.02)
    os.killpg(grading.pid, interruption)
    assert "Traceback" not in grading.communicate(timeout=30)[0]
    alive = psutil.wait_procs(family, timeout=10)[1]
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    assert scores_in(quiz.root, "quiz") == {}
    assert quiz.grade() == slow_class


def test_two_runs_at_once_grade_each_student_once(quiz, slow_class):
    outputs = [grading.communicate()[0] for grading in [start_grading(quiz), start_grading(quiz)]]
    assert sorted("Graded 20." in output for output in outputs) == [False, True], outputs
    assert quiz.grade() == slow_class
