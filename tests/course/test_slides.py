"""What goes on a slide, what goes in its notes, and what is kept off."""

import base64
import io
import json
import re

import pytest
from course_support import cell, solution, write_solution
from nbformat.v4 import new_markdown_cell, new_output
from PIL import Image

from autograder.commands.slides import write_slides
from autograder.common.errors import UserError
from autograder.course.saved_outputs import saved_cells
from autograder.slides.deck import deck_of
from autograder.slides.room import Drawing, draw_for_the_room


def prose(text, *tags):
    return new_markdown_cell(text, metadata={"tags": list(tags)})


def figure(name, source, *tags):
    made = cell(name, source, tags=tags)
    made.outputs = [new_output("display_data", {"image/png": "iVBORw0KGgo="})]
    return made


@pytest.mark.slow
def test_a_deck(quiz, capsys):
    cells = [
        prose("# Trees\n\n**How tall?**"),
        prose("## 1. Looking\n\nFirst, a look."),
        figure("cloud", "# Figure: a <b> cloud\nax = 1", "slide", "collapsed"),
        prose("It slopes.\n\n### Exercise 1: Slope\n\nPROMPT"),
        cell("slope", solution("slope = 31337"), answer=True),
        figure("fitted", "line = slope", "slide"),
        prose(
            "**Guess first.** Which?\n\n<details><summary>Answer</summary>\n\nOaks.\n\n</details>",
            "question",
        ),
        prose("Height is $h$.", "slide"),
    ]
    write_solution(quiz.root, quiz.name, cells)
    lesson = quiz.lesson
    slides = deck_of(lesson.notebooks[0], saved_cells(lesson.solutions[0])).slides
    assert [(s.kind, s.title, s.text.strip()) for s in slides] == [
        ("title", "Trees", "How tall?"),
        ("idea", "A <b> cloud", ""),
        ("question", "Guess first", "Which?"),
        ("idea", "Looking", "Height is $h$."),
    ]
    notes = " ".join(" ".join(slides[1].notes).split())
    assert notes == "First, a look. It slopes."
    assert slides[1].exercises == ["Exercise 1: Slope"]
    assert "Oaks." in "".join(slides[2].notes)
    page = write_slides(quiz.course, "quiz").read_text(encoding="utf-8")
    assert "Left out fitted, which would show an exercise's answer" in capsys.readouterr().out
    assert not [text for text in ("31337", "PROMPT", "<b>") if text in page]
    assert "<math" in page


@pytest.mark.slow
def test_with_no_tags_each_figure_is_a_slide_and_with_neither_there_is_advice(quiz):
    with pytest.raises(UserError, match="nothing to show"):
        write_slides(quiz.course, "quiz")
    write_solution(quiz.root, quiz.name, [prose("# Trees"), figure("a", "1"), figure("b", "2")])
    assert write_slides(quiz.course, "quiz").read_text(encoding="utf-8").count("<img") == 2


def test_a_slide_only_cell_is_in_the_deck_beside_its_table_and_not_in_the_notebook(quiz, capsys):
    table = cell("heights", "trees")
    table.outputs = [new_output("display_data", {"text/html": "<table><td>TALL</td></table>"})]
    cells = [
        prose("# Trees"),
        table,
        prose("**Oaks.** FOR THE ROOM", "slide-only", "beside:heights"),
        prose("**Elms.** None.", "slide", "beside:widths"),
    ]
    write_solution(quiz.root, quiz.name, cells)
    page = write_slides(quiz.course, "quiz").read_text(encoding="utf-8")
    assert {"TALL", "FOR THE ROOM"} <= set(re.findall(">([A-Z ]+)<", page.split("<section")[2]))
    assert "“Elms” goes beside widths, but no cell" in capsys.readouterr().out
    assert "FOR THE ROOM" not in json.dumps(quiz.lesson.notebooks[0].released_file)


@pytest.mark.parametrize(("tag", "times"), [("slide-only", 1), ("slide", 2)])
def test_a_table_beside_text_is_also_shown_alone_only_if_tagged_slide(quiz, tag, times):
    table = cell("heights", "trees", tags=[tag])
    table.outputs = [new_output("display_data", {"text/html": "<table><td>TALL</td></table>"})]
    cells = [prose("# Trees"), table, prose("**Oaks.** High.", "slide", "beside:heights")]
    write_solution(quiz.root, quiz.name, cells)
    assert write_slides(quiz.course, "quiz").read_text(encoding="utf-8").count("TALL") == times


def test_linked_pictures_are_embedded_or_named(quiz, capsys):
    text = (
        '![a](my%20oak.png) <img src="my oak.png"> ![b](gone.png) ![c](https://example.org/c.png)'
    )
    path = write_solution(quiz.root, quiz.name, [prose("# Trees"), prose(text, "slide")])
    path.with_name("my oak.png").write_bytes(b"OAK")
    page = write_slides(quiz.course, "quiz").read_text(encoding="utf-8")
    assert page.count("data:image/png;base64,T0FL") == 2
    left_out = re.findall(r"Left out (\S+),", capsys.readouterr().out)
    assert left_out == ["gone.png", "https://example.org/c.png"]


@pytest.mark.slow
def test_tiny_text_in_a_large_figure_is_drawn_at_18_pixels(tmp_path):
    source = (
        "%matplotlib inline\nimport matplotlib.pyplot as plt\n"
        "plt.figure(figsize=(20, 12)).text(0.5, 0.5, 'H', size=4)\nplt.show()"
    )
    drawn, failed = draw_for_the_room([Drawing(source), Drawing("1 / 0")], tmp_path)
    picture = Image.open(io.BytesIO(base64.b64decode(drawn[0].address.partition(",")[2])))
    _, top, _, bottom = picture.convert("L").point(lambda grey: 255 * (grey < 128)).getbbox()
    capital = 0.729  # the height of DejaVu Sans's, as a share of its size
    size = (bottom - top) * drawn[0].width / picture.width / capital
    assert size == pytest.approx(18, abs=1)
    assert failed == []
