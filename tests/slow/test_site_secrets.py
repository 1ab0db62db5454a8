"""The site shows no answer, no output of an answer, no check and no assignment."""

import base64
import html
import re

import nbformat
import pytest
from course_support import cell, solution, write_solution
from lesson_support import COURSE, LESSONS, lesson
from nbformat.v4 import new_markdown_cell, new_output
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from site_support import lesson_address, names_in

from autograder.course.leaks import find_leaks
from autograder.course.lesson import MARKER, Lesson
from autograder.notebooks.cells import Role
from website.lesson_page import lesson_page

pytestmark = pytest.mark.slow

ASSIGNMENTS = sorted(set(COURSE.lesson_names()) - set(LESSONS))
# These teach an author to mark a solution, with examples.
AUTHORS_PAGES = ("docs/exercises.html", "docs/assignments.html")


def text_of(markup):
    return html.unescape(re.sub(r"<[^<>]*>", "", markup))


def searched(site, name):
    """Return a file without its packed pictures and code, which no reader sees as text."""
    content = (site / name).read_bytes()
    if name.endswith(".ipynb"):
        notebook = nbformat.reads(content.decode(), as_version=4)
        notebook.cells = [each for each in notebook.cells if each.id != "colab-setup"]
        return nbformat.writes(notebook).encode()
    if name in AUTHORS_PAGES:
        example = b'student_id = "practice"'  # the id of the public example table
        return MARKER.sub(b"", text_of(content.decode()).encode()).replace(example, b"")
    return re.sub(b'src="data:[^"]*"', b"", content)


def test_no_file_holds_a_solution_or_a_hidden_test(site):
    files = {
        name: searched(site, name) for name in names_in(site, "*") if not name.endswith(".png")
    }
    assert {"searchindex.js", "colab/01-axes.ipynb", "slides/01-axes.html"} <= files.keys()
    assert find_leaks([lesson(name) for name in LESSONS + ASSIGNMENTS], files) == []


@pytest.mark.parametrize("name", ["02-scor", "h1-first-analysis"])
def test_the_search_finds_an_answer_that_is_planted_in_a_page(name, site, tmp_path):
    cells = lesson(name).notebooks[0].solution
    answers = [each.source for each in cells if each.role is Role.ANSWER and each.kind == "code"]
    unmarked = re.sub(r" *###.*\n?", "", max(answers, key=len))
    page = (site / lesson_address("02-scor")).read_text(encoding="utf-8")
    planted = page + highlight(unmarked, PythonLexer(), HtmlFormatter())
    (tmp_path / "page.html").write_text(planted, encoding="utf-8")
    [fault] = find_leaks([lesson(name)], {"the page": searched(tmp_path, "page.html")})
    assert f"the solution or hidden test of {name}" in fault


def test_checks_are_only_in_the_downloads(site):
    for name in LESSONS:
        assert "check.sealed(" in (site / "colab" / f"{name}.ipynb").read_text(encoding="utf-8")
        for shown in (lesson_address(name), f"slides/{name}.html"):
            text = text_of((site / shown).read_text(encoding="utf-8"))
            assert not re.findall(r"from autograder|\bcheck\.\w+\(", text), shown
    assert "colab/" not in (site / "searchindex.js").read_text(encoding="utf-8")


def test_no_figure_is_one_that_an_answer_drew(site):
    cells = [each for name in LESSONS for each in lesson(name).notebooks[0].solution]
    supplied = {base64.b64decode(p) for c in cells if c.role is Role.GIVEN for p in c.pictures}
    figures = {path.read_bytes() for path in (site / "lessons").rglob("*.png")}
    assert figures
    assert len(figures - supplied) == 0


def test_no_assignment_has_a_page_a_deck_or_a_download(site):
    assert ASSIGNMENTS
    for folder in ("lessons", "slides", "colab"):
        names = {path.stem for path in (site / folder).iterdir()}
        assert names - {"GLOSSARY"} == set(LESSONS)


def test_a_page_has_only_the_outputs_that_owe_nothing_to_an_answer(quiz):
    cells = [
        cell("given", "size = 88\nprint(size)"),
        cell("answer", solution("half = size / 2\nprint(half)"), answer=True),
        cell("tested", "assert half == 44", points=1),
        cell("follower", "third = half / 1.5\nprint(third)"),
        cell("next-follower", "print(third)"),
        cell("progress", "from autograder import check\ncheck.summary()"),
        cell("deck", "print('for the room')", tags=["slide-only"]),
    ]
    for each in cells:
        each.outputs = [new_output("stream", name="stdout", text=f"<{each.id}> said this")]
    write_solution(quiz.root, quiz.name, [new_markdown_cell("# Halves"), *cells])
    page = lesson_page(Lesson.read(quiz.course, quiz.name)).markdown
    assert re.findall(r"(\S+) said this", page) == ['tabindex="0">&lt;given&gt;']
    assert "third = half / 1.5" in page
    assert not re.findall("size / 2|assert|autograder|for the room", page)
