"""A course and a student's work from version 0.1.0 open whole. The README lists what they hold."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from course_support import read_csv, run
from lesson_support import ROOT

from autograder.commands.export import export_lesson
from autograder.commands.grade import grade_lesson
from autograder.common.errors import UserError
from autograder.common.files import read_folder
from autograder.course.folder import Course
from autograder.gradebook.database import FORMAT
from autograder.notebooks.cells import NOTICE_TAG, cells_in_file
from autograder.student.updating import update_working_copy

LESSON = "02-scor"
MARKS = {
    "user_1": ("35", "", "complete"),
    "user_2": ("21.6", "5.4", "complete"),
    "user_3": ("30.5", "", "complete"),
    "user_4": ("28.5", "", "complete"),
    "user_5": ("", "", "2 to mark"),
    "user_6": ("", "", "not graded"),
    "user_7": ("", "", "not handed in"),
}
RECORDS = [f"autograded/user_1/{LESSON}/pca-course.json", f"received/{LESSON}/ledger.json"]


@pytest.fixture
def course(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(tmp_path)
    return Course(tmp_path / "course")


def exported(course):
    export_lesson(course, LESSON, "csv", None, None, path := course.root.parent / "marks.csv")
    return {r["student_id"]: (r["score"], r["late_penalty"], r["status"]) for r in read_csv(path)}


def assert_whole(course):
    assert exported(course) == MARKS
    for number in range(1, 5):
        page = course.root / f"feedback/user_{number}/{LESSON}/{LESSON}.html"
        assert f"Simulated comment {number}" in page.read_text(encoding="utf-8")


def test_the_course_exports_what_it_did(course):
    assert_whole(course)


def test_grading_it_again_changes_no_mark_and_no_file_of_a_students(course, launcher):
    handed_in = read_folder(course.root / "submitted")
    with (course.root / "nbgrader_config.py").open("a") as settings:
        settings.write("c.Limits.cell_seconds = 31\n")  # so that it is really graded again
    grade_lesson(course, LESSON, launcher, course.root.parent / "download.zip")
    assert_whole(course)
    assert read_folder(course.root / "submitted") == handed_in


def test_the_students_notebook_is_checked_and_graded(course, launcher):
    notebook = course.root.parent / f"pca-lessons/{LESSON}/{LESSON}.ipynb"
    assert (
        "11 of 14 exercises are right"
        in run("check", notebook, cwd=course.root, check=False).stdout
    )
    (emailed := course.root.parent / "user_7.ipynb").write_bytes(notebook.read_bytes())
    grade_lesson(course, LESSON, launcher, emailed)
    page = course.root / f"feedback/user_7/{LESSON}/{LESSON}.html"
    assert "22 / 35" in page.read_text(encoding="utf-8")


def change(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | fields))


@pytest.mark.parametrize("record", RECORDS)
def test_a_later_format_is_refused(course, record):
    change(course.root / record, format=FORMAT + 1)
    with pytest.raises(UserError, match="Upgrade pca-course"):
        exported(course)


@pytest.mark.parametrize("record", RECORDS)
def test_an_extra_field_does_no_harm(course, record):
    change(course.root / record, colour="green")
    assert_whole(course)


def test_a_course_whose_marks_went_under_a_backups_name_recovers(course, launcher):
    """Version 0.1.0 graded students against `02-scor copy.ipynb`, until that was deleted."""
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database, database:
        database.execute("update notebook set name = '02-scor copy'")
    for path in course.root.glob("autograded/*/*/pca-course.json"):
        path.write_text(path.read_text().replace(f'"{LESSON}": ', f'"{LESSON} copy": '))
    grade_lesson(course, LESSON, launcher)
    assert_whole(course)


def test_the_working_copy_takes_a_new_kit_whole(course):
    copy = course.root.parent / "pca-lessons"
    path = copy / LESSON / f"{LESSON}.ipynb"
    before = json.loads(path.read_bytes())["cells"]
    update_working_copy(ROOT / "lessons", copy)
    after = {cell["id"]: "".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]}
    lesson = {
        cell["id"]
        for cell in json.loads((ROOT / "lessons" / LESSON / path.name).read_bytes())["cells"]
    }
    cells = json.loads(path.read_bytes())["cells"]
    notices = {cell["id"] for cell in cells if NOTICE_TAG in cell["metadata"].get("tags", [])}
    answers = [cell for cell in before if cell["metadata"].get("nbgrader", {}).get("solution")]
    assert len(answers) == 16
    sequel = cells_in_file(
        copy / "02b-from-scratch/02b-from-scratch.ipynb"
    )  # where some have moved
    kept = "".join([*after.values(), *(cell.source for cell in sequel)])
    assert all("".join(cell["source"]) in kept for cell in answers)
    assert after.keys() == lesson | notices
    assert any("A note to myself: reread this before the exam." in after[key] for key in notices)
    assert list(path.parent.iterdir()) == [path]
