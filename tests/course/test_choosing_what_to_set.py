"""Setting some lessons, sections or exercises, and starting a lesson on one's own table."""

import json
import re
from itertools import takewhile

import pytest
from course_support import run, solution

from autograder.commands.new import new_lesson
from autograder.commands.release import create_course, release_lessons
from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from pca_helpers import load_dataset


def configured(tmp_path, lessons, *settings):
    create_course(tmp_path, lessons)
    with (tmp_path / "nbgrader_config.py").open("a") as file:
        file.write("\n".join(settings))
    return Course(tmp_path)


def text_of(course, name):
    cells = json.loads((course.root / f"lessons/{name}/{name}.ipynb").read_bytes())["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells)


def test_the_guides_one_week_route(tmp_path, launcher):
    course = configured(
        tmp_path,
        ["03", "04", "05"],
        'c.Course.lessons = [3, "05"]',
        'c.Course.sections = {"03": "1-4"}',
    )
    solution = (tmp_path / "solutions/03-mtcars/03-mtcars.ipynb").read_bytes()
    release_lessons(course, ["03"], launcher)
    text = text_of(course, "03-mtcars")
    assert re.findall(r"^## (\d|The answer)", text, re.M) == ["1", "2", "3", "4", "The answer"]
    assert re.findall(r"^### (.+?):", text, re.M) == [
        *(f"Exercise {n}" for n in range(1, 8)),
        "Written answer 1",
    ]
    assert set(re.findall(r'"Exercise (\d+)"', text)) == set("1234567")
    assert re.findall(r"\]\(\.\./(.+?)/", text) == ["05-iris"]
    assert "04-usarrests" not in (tmp_path / "lessons/README.md").read_text(encoding="utf-8")
    assert (tmp_path / "solutions/03-mtcars/03-mtcars.ipynb").read_bytes() == solution
    cells = json.loads(solution)["cells"]
    first_four = takewhile(lambda cell: "## 5. " not in "".join(cell["source"]), cells)
    points = sum(cell["metadata"].get("nbgrader", {}).get("points", 0) for cell in first_four)
    assert Lesson.read(course, "03-mtcars").points == points


def test_a_later_section_keeps_the_code_that_it_needs(tmp_path, launcher):
    course = configured(
        tmp_path,
        ["03"],
        'c.Course.sections = {"03": [6, "Going further"]}',
        'c.Course.skip = {"03": "12, written 2"}',
    )
    release_lessons(course, [], launcher)
    text = text_of(course, "03-mtcars")
    assert re.findall(r"^### (.+?):", text, re.M) == [
        f"Exercise {n}" for n in (9, 10, 11, 13, 14, 15, 16)
    ]
    assert "**Next:**" not in text


def test_a_choice_that_needs_an_answer_which_is_left_out_names_the_part_to_add(quiz):
    quiz.revise(size=solution("size = len(spectrum(scor)) + 83"))
    quiz.configure('c.Course.exercises = {"quiz": "2"}')
    with pytest.raises(UserError, match=r"“Exercise 1”, in “Variances”: “Exercise 2” uses its spe"):
        quiz.release()


def test_exercises_by_number_and_the_marks_follow(quiz):
    quiz.configure('c.Course.exercises = {"quiz": "2"}')
    assert b"spectrum" not in quiz.kit()["quiz/quiz.ipynb"]
    quiz.score(quiz.worked())
    row = quiz.export()["ann"]
    assert (row["score"], row["max_score"]) == ("2", "2")


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ('c.Course.exercises = {"quiz": "1-9"}', "names '4' among the exercises of quiz"),
        ('c.Course.sections = {"quizz": 1}', "no lesson called 'quizz'"),
        ("c.Course.section = {}", "no c.Course.section"),
        ("c.Course.sections = [1]", "goes by lesson"),
        ('c.Course.files = {"quiz": "absent.pdf"}', "does not have"),
    ],
)
def test_a_mistaken_setting_is_refused(quiz, setting, complaint):
    quiz.configure(setting)
    with pytest.raises(UserError, match=complaint):
        quiz.release()


def messy_cars():
    cars = load_dataset("mtcars").rename(columns={"mpg": 'it\'s "mpg" <b>'}).reset_index()
    cars.loc[3, "hp"] = None
    return cars.assign(same=1, empty=None).to_csv(sep=";", decimal=",")


@pytest.mark.parametrize(
    "table",
    [messy_cars, lambda: "a,b\n1,2\n3,1\n4,7\n9,8\n2,2.5\n", lambda: load_dataset("iris").to_csv()],
    ids=["messy", "tiny", "iris"],
)
def test_a_new_lesson_works_as_it_is(quiz, tmp_path, table):
    (data := tmp_path / "Ann's {table}.csv").write_text(table(), encoding="utf-8")
    new_lesson(quiz.course, "mine", data)
    kit = quiz.kit()
    assert sorted(name for name in kit if name.startswith("mine/")) == [
        f"mine/{data.name}",
        "mine/lesson_data.py",
        "mine/mine.ipynb",
    ]
    quiz.name = "mine"
    assert quiz.score(quiz.worked()) == 9


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("quiz", "", "exists already"),
        ("../up", "", "letters"),
        ("mine", "a,b\nx,1\ny,2\n", "two numeric columns"),
    ],
)
def test_new_refuses_with_advice(quiz, name, text, complaint):
    (quiz.root / "t.csv").write_text(text)
    done = run("new", name, "--data", "t.csv", cwd=quiz.root, check=False)
    assert complaint in done.stderr
    assert "Traceback" not in done.stderr
