"""Dropping an exercise, and exporting the whole term."""

import itertools
import random
import re
import zipfile

import pytest
from course_support import quiz_cells, read_csv, write_solution

from autograder.commands.drop import drop_exercise
from autograder.commands.export import export_lesson, export_term
from autograder.commands.grade import grade_lesson
from autograder.common.errors import UserError
from autograder.demo.damage import saved
from autograder.reports.term import best_to_keep


def rows_and_total(page):
    summary = re.search(r'<table class="summary">.*?</table>', page, re.S)[0].replace("−", "-")
    *rows, total = map(float, re.findall(r'class="number">(-?[\d.]+)', summary))
    return sum(rows), total


def test_a_dropped_exercise_counts_for_nobody_until_it_is_put_back(quiz):
    quiz.submit("ann", quiz.worked())
    quiz.submit("bob", quiz.worked(size="import absent_package\nsize = absent_package.n"))
    quiz.grade()
    quiz.mark("ann", 2)
    assert quiz.totals() == {"ann": 9, "bob": "held"}
    drop_exercise(quiz.course, "quiz", "2")
    assert quiz.totals() == {"ann": 7, "bob": "1 to mark"}
    drop_exercise(quiz.course, "quiz", "essay")
    quiz.grade(force=True)
    assert quiz.totals() == {"ann": 5, "bob": 5}
    assert rows_and_total(quiz.feedback()) == (5, 5)
    assert "5 / 5" in quiz.feedback()
    for wanted, message in (("hidden", "nothing to mark"), ("9", "no exercise '9'")):
        with pytest.raises(UserError, match=message):
            drop_exercise(quiz.course, "quiz", wanted)
    for wanted in ("counted", "Written answer"):
        drop_exercise(quiz.course, "quiz", wanted, undo=True)
    assert quiz.totals() == {"ann": 9, "bob": "held"}
    export_lesson(quiz.course, "quiz", "csv", None, None, None, by_exercise=True)
    ann, _ = read_csv(quiz.root / "exports/quiz-marks.csv")
    assert list(ann.items())[-3:] == [
        ("Exercise 1 (out of 5)", "5"),
        ("Exercise 2 (out of 2)", "2"),
        ("Written answer (out of 3)", "2"),
    ]


def test_a_marked_question_that_is_set_to_no_points_blanks_nobody(quiz):
    quiz.submit("ann", quiz.worked())
    quiz.submit("bob", quiz.worked())
    quiz.grade()
    quiz.mark("ann", 3)
    cells = quiz_cells()
    cells[-1].metadata.nbgrader["points"] = 0
    write_solution(quiz.root, "quiz", cells)
    assert quiz.totals() == {"ann": 7, "bob": 7}
    assert "7 / 7" in quiz.feedback()


def test_the_term_with_weights_a_dropped_lesson_and_several_canvas_columns(quiz):
    quiz.configure("c.PerDayPenalty.per_cent = 10")
    quiz.grade({"ann_LATE_11_901_quiz.ipynb": quiz.file(), "bob2_12_902_quiz.ipynb": quiz.file()})
    quiz.mark("ann-11", 3)
    quiz.accept("ann-11")  # as one day late
    write_solution(quiz.root, "retake", quiz_cells()[:-2])
    path = quiz.root / "submitted/ann-11/retake/retake.ipynb"
    path.parent.mkdir()
    path.write_bytes(saved(quiz.worked(size="size = 1")))
    grade_lesson(quiz.course, "retake", quiz.launcher, None)

    def term():
        export_term(quiz.course, "csv", None, [], None)
        rows = read_csv(quiz.root / "exports/term-marks.csv")
        return [[row[key] for key in ("quiz", "retake", "total", "max_total")] for row in rows]

    assert term() == [["9", "5", "14", "17"], ["", "", "", "17"]]
    assert rows_and_total(quiz.feedback("ann-11")) == (9, 9)
    quiz.mark("bob2-12", 1)
    quiz.configure('c.Course.weights = {"quiz": 30}')
    with pytest.raises(UserError, match="needs a number for retake"):
        term()
    quiz.configure('c.Course.weights = {"quiz": 30, "retake": 70}')
    assert term() == [["9", "5", "77", "100"], ["8", "", "24", "100"]]
    quiz.configure("c.Course.drop_lowest = 1")
    assert [row[2] for row in term()] == ["90", "80"]

    (canvas := quiz.root / "canvas.csv").write_text(
        "Student,ID,Section,quiz (1),Second try (2)\nPoints Possible,,,10,14\nAnn,11,A,,\nBob,12,A,,\n"
    )
    export_term(quiz.course, "canvas", canvas, ["retake=Second try"], None)
    filled = (quiz.root / "exports/term-canvas.csv").read_text().splitlines()
    assert filled[2:] == ["Ann,11,A,9,10", "Bob,12,A,8,"]
    with zipfile.ZipFile(quiz.export("feedback")) as feedback:
        assert feedback.namelist() == [
            "ann_11_901_feedback.ipynb",
            "bob_12_902_feedback.ipynb",
        ]


@pytest.mark.parametrize("seed", range(30))
def test_the_lessons_that_are_kept_give_the_best_total_of_any_choice(seed):
    chance = random.Random(seed)
    shares = {name: chance.choice([0, 1, chance.random()]) for name in "abcdef"}
    weights = {name: chance.choice([1, 5, 40]) for name in shares}
    count = chance.randint(1, 6)

    def mean(names):
        return sum(shares[n] * weights[n] for n in names) / sum(weights[n] for n in names)

    best = max(map(mean, itertools.combinations(shares, count)))
    assert mean(best_to_keep(shares, weights, count)) == pytest.approx(best)
