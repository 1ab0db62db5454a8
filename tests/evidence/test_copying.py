"""Both error rates of the evidence of copying, on simulated classes with model-written answers.

The thresholds were chosen on the class for lesson 2. That for lesson 7 was written afterwards.
Some of the first class's exercises are in lesson 2b, so the two lessons are searched together.
"""

import json
import random
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from course_support import AUTOMATIC
from lesson_support import ROOT

from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.evidence.copying import SOLUTIONS, Copying
from autograder.notebooks.cells import Role
from autograder.notebooks.guides import model_answer
from autograder.running.work import NotebookResult, Work

every_class = pytest.mark.parametrize("name", ["02-scor", "07-meadow"])
SECOND_HALF = {"02-scor": "02b-from-scratch"}


@cache
def lesson(name):
    read = Lesson.read(Course(ROOT), name)
    if name in SECOND_HALF:
        return replace(read, notebooks=read.notebooks + lesson(SECOND_HALF[name]).notebooks)
    return read


def kinds_of_cell(name):
    return {cell.name: cell.kind for book in lesson(name).notebooks for cell in book.released}


def simulated(name):
    """The honest students, and the disguised copies by whom they copy."""
    sets = json.loads(Path(__file__).with_name(f"{name}.json").read_bytes())["sets"]
    honest = {
        f"s{a}{b}": work for a, each in enumerate(sets) for b, work in enumerate(each["honest"])
    }
    return honest, {f"s{a}0": each["copy_of_first"] for a, each in enumerate(sets)}


def findings(name, students):
    copying, kinds = Copying(lesson(name)), kinds_of_cell(name)
    for student, answers in students.items():
        work = {key: [Work(kinds[key], text, [])] for key, text in answers.items() if key in kinds}
        result = NotebookResult({}, work, [])
        copying.add(student, {book.id: result for book in lesson(name).notebooks})
    return copying.findings()


def pairs(found):
    return {frozenset(finding.students) for finding in found}


def renamed(answers):
    """With new names for the variables inside functions, other spacing, and no comments."""

    def disguise(text):
        for at, local in enumerate(set(re.findall(r"^ +(\w+) = ", text, re.M))):
            text = re.sub(rf"(?<![.\w]){local}\b", f"v{at}", text)
        return re.sub(" *#.*", "", text).replace(" = ", "=")

    return {key: disguise(text) for key, text in answers.items()}


@every_class
def test_honest_pairs_are_rarely_listed_in_a_class_of_any_size(name):
    honest, _ = simulated(name)
    listed = findings(name, honest)
    possible = len(honest) * (len(honest) - 1) // 2
    print(f"{name}: {len(listed)} of {possible} honest pairs")
    assert len(listed) <= 0.01 * possible
    groups = [random.Random(seed).sample(sorted(honest), 5) for seed in range(10)]
    listed = [f for group in groups for f in findings(name, {s: honest[s] for s in group})]
    print(f"{name}: {len(listed)} of 100 honest pairs in classes of five")
    assert len(listed) <= 5


@every_class
def test_disguised_copies_are_mostly_found(name):
    honest, reworded = simulated(name)
    lazy = {student: renamed(honest[student]) for student in honest if student.endswith(("1", "3"))}
    copies = {f"copy of {student}": work for student, work in (reworded | lazy).items()}
    found = pairs(findings(name, honest | copies))
    for what, originals, least in (("reworded", reworded, 0.75), ("renamed", lazy, 1)):
        caught = sum({student, f"copy of {student}"} in found for student in originals)
        print(f"{name}: {caught} of {len(originals)} {what} copies")
        assert caught >= least * len(originals)


def code_of(name, answers):
    kinds = kinds_of_cell(name)
    return {key: text for key, text in answers.items() if kinds.get(key) == "code"}


def ring(name, original, size, disguise):
    """Copies of a student's code, each with a written answer of its own."""
    written = next(
        cell.name
        for cell in lesson(name).notebooks[0].released
        if cell.is_manual and cell.kind != "code"
    )
    return {
        f"copy{number}": disguise(code_of(name, original), number) | {written: f"Essay {number}."}
        for number in range(size)
    }


def unchanged(answers, number):
    return answers


def disguised(answers, number):
    """With other names, spacing and comments in each copy."""
    return {
        key: f"# try {number}\n\n"
        + re.sub(r"\bv(\d+)\b", rf"v\1_{number}", text).replace(", ", " ,  ")
        for key, text in renamed(answers).items()
    }


@pytest.mark.parametrize("disguise", [unchanged, disguised])
@pytest.mark.parametrize(
    ("name", "size", "others"), [("02-scor", 5, 8), ("07-meadow", 12, 5), ("02-scor", 20, 3)]
)
def test_a_group_of_any_size_is_one_finding(name, size, others, disguise):
    honest, _ = simulated(name)
    students = dict(list(honest.items())[5 : 5 + others])
    copies = ring(name, honest["s00"], size, disguise)
    (finding,) = [f for f in findings(name, students | copies) if copies.keys() & f.students]
    assert finding.students == list(copies)
    assert finding.passages
    for passage in finding.passages:
        for student, pieces in (("copy0", passage.left), ("copy1", passage.right)):
            assert "".join(text for text, _ in pieces) in map(str.rstrip, copies[student].values())


@pytest.mark.slow
@pytest.mark.parametrize("disguise", [unchanged, disguised])
@every_class
def test_most_students_code_would_be_found_in_a_group(name, disguise):
    honest, _ = simulated(name)
    caught = 0
    for student, work in honest.items():
        copies = ring(name, work, 5, disguise)
        caught += frozenset([student, *copies]) in pairs(findings(name, honest | copies))
    print(f"{name}: {caught} of {len(honest)} groups of six, {disguise.__name__}")
    assert caught >= 0.85 * len(honest)


def test_obvious_code_is_listed_when_even_the_names_are_the_same():
    copies = ring("02-scor", simulated("02-scor")[0]["s01"], 6, unchanged)
    assert pairs(findings("02-scor", copies)) == {frozenset(copies)}


def test_twins_are_one_finding_and_a_shared_essay_is_found_however_many_have_it():
    honest, _ = simulated("02-scor")
    twins = {f"twin{number}": honest["s00"] for number in range(20)}
    essay = honest["s10"]["three-students"]
    essays = {f"essay{n}": {"three-students": f"{essay} Note {n}."} for n in range(20)}
    found = pairs(findings("02-scor", honest | twins | essays))
    assert frozenset(["s00", *twins]) in found
    assert all({"s10", student} in found for student in essays)


def test_blank_work_stubs_and_short_obvious_answers_are_not_listed():
    book = lesson("02-scor").notebooks[0]
    stubs = {c.name: c.source for c in book.released if c.role is Role.ANSWER}
    models = {c.name: model_answer(c.source) for c in book.solution if c.role is Role.ANSWER}
    short = {
        key: text
        for key, text in code_of("02-scor", models).items()
        if len(re.findall(r"\w+|\S", text)) < 25
    }
    assert len(short) >= 3
    barely_begun = {key: f"{text}\npass" for key, text in code_of("02-scor", stubs).items()}
    for work in ({}, stubs, stubs | short, barely_begun):
        assert findings("02-scor", {f"s{number}": work for number in range(12)}) == []


PLAIN_LINES = [
    "table.describe().round(2)",
    "fit = pca(table, scale=True)\nfit.summary()",
    "plot_scree(fit)\nplt.show()\ncompare_rules(fit)",
    'fit.loadings[["PC1", "PC2"]].round(2)',
    "biplot(fit, labels=True)\nplt.show()",
    'fit.scores.sort_values("PC1").head(10)',
    'shown = fit.cos2[["PC1", "PC2"]].sum(axis=1)\nprint(shown.sort_values().round(2))',
    'fit.distances(2)["q"].sort_values(ascending=False).head(8)',
]


def on_own_table(code, number):
    """An assignment's answers: this code, with the student's own id and judgements."""
    book = lesson("h1-first-analysis").notebooks[0]
    names = [c.name for c in book.released if c.role is Role.ANSWER and c.kind == "code"]
    rows = [f"L{row}" for row in range(number, number + number % 4)]
    answers = {key: f"{text}\nanswer = {rows}" for key, text in zip(names[1:], code, strict=False)}
    return answers | {names[0]: f'student_id = "ab{number}"'}


def test_in_an_assignment_plain_lines_are_not_listed_and_a_shared_program_is():
    honest = {f"s{number}": on_own_table(PLAIN_LINES, number) for number in range(20)}
    program = sorted(code_of("07-meadow", simulated("07-meadow")[0]["s01"]).values(), key=len)[::-1]
    copies = {f"copy{number}": on_own_table(program, number) for number in range(20, 26)}
    assert pairs(findings("h1-first-analysis", honest | copies)) == {frozenset(copies)}


def test_the_solutions_are_recognised_however_many_use_them():
    honest, _ = simulated("02-scor")
    cells = [c for c in lesson("02-scor").notebooks[0].solution if c.role is Role.ANSWER]
    code = {c.name: model_answer(c.source) for c in cells if c.kind == "code"}
    prose = {c.name: model_answer(c.source).split("**Marking")[0] for c in cells if c.is_manual}
    cheats = {f"code {s}": honest[s] | code for s in list(honest)[:8]}
    cheats |= {"prose": honest["s44"] | prose, "file": {c.name: c.source for c in cells}}
    others = {student: honest[student] for student in list(honest)[8:24]}
    found = {
        f.students[0]: f for f in findings("02-scor", others | cheats) if f.source == SOLUTIONS
    }
    assert found.keys() == cheats.keys()
    assert "only an instructor" in found["file"].what


def test_the_report_shows_it_as_text_and_no_mark_or_feedback_changes(quiz):
    essay = "<script>alert(1)</script> " + " ".join(f"word{number}" for number in range(70))
    files = {"ann.ipynb": quiz.file(essay=essay), "bob.ipynb": quiz.file(essay=f"I think {essay}")}
    assert quiz.grade(files | {"cy.ipynb": quiz.file()}) == dict.fromkeys(
        ["ann", "bob", "cy"], AUTOMATIC
    )
    report = quiz.report()
    assert "<strong>bob; ann.</strong>" in report
    assert report.count("word69</mark>") == 2
    assert "<script>" not in report
    assert "Nothing does" not in report
    assert not re.search("copying|Much the same", quiz.feedback("bob"))
    assert set(quiz.totals().values()) == {"1 to mark"}
