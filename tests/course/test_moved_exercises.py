"""A student's answer follows its exercise to another lesson."""

import nbformat
import pytest
from course_support import quiz_cells, write_solution
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.common.files import read_folder, write_file
from autograder.course.handout import handed_out
from autograder.course.lesson import Lesson
from autograder.notebooks.cells import Cell
from autograder.notebooks.versions import bring_up_to_date
from autograder.student.updating import update_working_copy

ANSWERS = {"size": "size = count(scor)", "essay": "Overall attainment."}
OWN = "def count(table):\n    return len(table)"


class Student:
    """Works on the quiz, whose last two exercises then move to a sequel."""

    def __init__(self, quiz, home):
        self.quiz, self.kit, self.copy = quiz, home / "kit", home / "work"
        self.take("quiz")
        self.type("quiz", **ANSWERS)
        notebook = self.notebook("quiz")
        notebook.cells[3:3] = [new_code_cell(OWN), new_code_cell("unused = 1")]
        nbformat.write(notebook, self.path("quiz"))
        cells = quiz_cells()
        for cell in cells:
            if cell.id in ANSWERS:
                cell.metadata.tags = ["moved-from:quiz"]
        write_solution(quiz.root, "quiz", cells[:7])
        write_solution(quiz.root, "sequel", [new_markdown_cell("# Sequel"), cells[1], *cells[7:]])

    def take(self, *lessons, **options):
        for name in lessons:
            for file, content in handed_out(Lesson.read(self.quiz.course, name)).items():
                write_file(self.kit / name / file, content)
        return " ".join(update_working_copy(self.kit, self.copy, **options).notes)

    def path(self, name):
        return self.copy / name / f"{name}.ipynb"

    def notebook(self, name):
        notebook = nbformat.read(self.path(name), 4)
        nbformat.validate(notebook)
        return notebook

    def type(self, name, **answers):
        notebook = self.notebook(name)
        for cell in notebook.cells:
            cell.source = answers.get(cell.id, cell.source)
        nbformat.write(notebook, self.path(name))

    def cells(self, name):
        return {cell.id: cell.source for cell in self.notebook(name).cells}

    def text(self, name):
        return "\n".join(self.cells(name).values())


@pytest.fixture
def ann(quiz, tmp_path):
    return Student(quiz, tmp_path)


def test_answers_move_with_the_code_that_they_use_and_are_graded_there(ann, quiz):
    assert "are now in sequel/sequel.ipynb, with your work" in ann.take("quiz", "sequel")
    assert ANSWERS.items() <= ann.cells("sequel").items()
    assert "used to be in quiz" in ann.text("sequel")
    assert "unused" not in ann.text("sequel")
    assert "Exercise 2 (now in sequel)" in ann.text("quiz")
    assert not [answer for answer in ANSWERS.values() if answer in ann.text("quiz")]
    assert OWN in ann.text("quiz")
    assert quiz.named("sequel").score(ann.path("sequel").read_bytes()) == 2


def test_they_move_once(ann):
    ann.take("quiz", "sequel")
    ann.type("sequel", size="size = 88")
    before = read_folder(ann.copy)
    assert ann.take() == ""
    assert read_folder(ann.copy) == before


def test_they_wait_for_a_lesson_that_comes_in_a_later_kit(ann):
    ann.take("quiz")
    assert ANSWERS["size"] in ann.text("quiz")
    ann.take("sequel")
    assert ANSWERS.items() <= ann.cells("sequel").items()


def test_an_answer_already_given_in_the_new_lesson_stays_and_the_old_one_is_quoted(ann):
    ann.take("quiz", "sequel", only_new_files=True)
    ann.type("sequel", size="size = 88")
    ann.take()
    assert ann.cells("sequel")["size"] == "size = 88"
    assert ann.cells("sequel")["essay"] == ANSWERS["essay"]
    assert ANSWERS["size"] in ann.text("sequel")


def test_an_answer_that_the_old_lesson_still_uses_is_in_both(ann):
    ann.type("quiz", spectrum="def spectrum(data):\n    return size")
    ann.take("quiz", "sequel")
    assert ann.cells("sequel")["size"] == ANSWERS["size"]
    assert ANSWERS["size"] in ann.text("quiz")
    assert ann.take() == ""


def test_a_move_that_stops_between_the_two_files_is_finished_without_a_double(ann):
    ann.take("quiz")
    set_aside = ann.path("quiz").read_bytes()
    ann.take("sequel")
    moved = ann.text("sequel")
    ann.path("quiz").write_bytes(set_aside)
    ann.take()
    assert ann.text("sequel") == moved
    assert ANSWERS["size"] not in ann.text("quiz")


def test_grading_does_not_give_an_old_written_answer_to_the_question_that_took_its_place():
    def written(name, text="YOUR ANSWER HERE"):
        flags = {"grade_id": name, "solution": True, "grade": True, "points": 3}
        return Cell("markdown", text, name, flags)

    work = [written("letter", "Dear botanist")]
    updated = bring_up_to_date(work, [written("letter")], [written("caption")])
    assert updated == [Cell("markdown", "Dear botanist")]
