"""A lesson as a page of MyST Markdown: the students' version, with the supplied cells' outputs."""

import base64
import io
import re
from dataclasses import dataclass, field
from html import escape
from typing import Any

import nh3
from PIL import Image

from autograder.common.errors import UserError
from autograder.course.lesson import Lesson
from autograder.course.saved_outputs import saved_cells
from autograder.notebooks.cells import Cell, Role
from autograder.slides.exhibits import Exhibits

_OPENING_COMMENT = re.compile(r"\A# *(.+)")
_TITLE = re.compile(r"^# .+\n?", re.M)


@dataclass
class Page:
    markdown: str = ""
    figures: dict[str, bytes] = field(default_factory=dict)  # PNG files, which go beside the page


def lesson_page(lesson: Lesson) -> Page:
    """Return the page. All its text and code come from the notebook that students get."""
    if len(lesson.notebooks) > 1:
        raise UserError(f"The site has a page for each lesson. Give {lesson.name} one notebook.")
    notebook = lesson.notebooks[0]
    exhibits = Exhibits(notebook, saved_cells(lesson.solutions[0]))
    page = Page()
    blocks = []
    for position, cell in enumerate(notebook.released):
        if cell.role is Role.PROSE:
            blocks.append(cell.source)
        elif cell.role is Role.ANSWER:
            blocks.append(_space_for_answer(cell))
        elif cell.role is Role.GIVEN and not cell.uses_checks:
            blocks.append(_supplied_code(cell))
            saved = exhibits.saved(position)
            if saved and not exhibits.why_not_shown(position):
                blocks += [_output(output, cell, page.figures) for output in saved.outputs]
    text = "\n\n".join(filter(None, blocks))
    page.markdown = _TITLE.sub(
        lambda title: f"{title[0]}\n{_links(lesson.name)}\n\n", text, count=1
    )
    return page


def _links(name: str) -> str:
    return _html(
        '<p class="lesson-links">'
        f'<a href="../../colab/{escape(name)}.ipynb" download>Download the notebook</a> '
        f'<a href="../../slides/{escape(name)}.html">Slides</a> '
        '<a href="../../index.html#doing-the-exercises">How to do the exercises</a></p>'
    )


def _space_for_answer(cell: Cell) -> str:
    label = _html('<p class="your-turn">Answer this in the notebook.</p>')
    return f"{label}\n\n{_fenced('ipython3', cell.source)}" if cell.kind == "code" else label


def _supplied_code(cell: Cell) -> str:
    """Return the code, folded down to its opening comment if it is folded in the notebook."""
    code = _fenced("ipython3", cell.source)
    if "collapsed" not in cell.tags:
        return code
    summary = f"<summary>{escape(_caption(cell) or 'Supplied code')}</summary>"
    return f'<details class="code">{summary}\n\n{code}\n\n</details>'


def _caption(cell: Cell) -> str:
    comment = _OPENING_COMMENT.match(cell.source)
    return comment[1] if comment else ""


def _output(output: Any, cell: Cell, figures: dict[str, bytes]) -> str:
    """Return one output in its richest form. A figure's file is added to `figures`."""
    data = output.get("data", {})
    if "image/png" in data:
        name = f"figure-{len(figures) + 1}.png"
        figures[name] = base64.b64decode(data["image/png"])
        return _figure(name, figures[name], _caption(cell) or "The figure that this code draws")
    if markup := data.get("text/html"):
        if 'class="pca-picture"' in markup:  # its scripts are in a sandboxed frame
            return _html(markup)
        return _html(f'<div class="output table-wrapper" tabindex="0">{nh3.clean(markup)}</div>')
    if "application/vnd.jupyter.widget-view+json" in data:
        return "*This needs a running notebook, so try it there.*"
    if "text/markdown" in data:
        return data["text/markdown"]
    printed = output.text if output.get("name") == "stdout" else data.get("text/plain", "")
    if not printed:
        return ""
    return _html(f'<pre class="output" tabindex="0">{escape(printed.rstrip())}</pre>')


def _figure(name: str, png: bytes, description: str) -> str:
    """Return the figure as a link to its file, since a wide one is small on a phone."""
    width, height = Image.open(io.BytesIO(png)).size
    return _html(
        f'<a class="output" href="{name}"><img src="{name}" alt="{escape(description)}" '
        f'width="{width}" height="{height}"></a>'
    )


def _html(markup: str) -> str:
    return _fenced("{raw} html", markup)


def _fenced(language: str, text: str) -> str:
    """Return a fenced block, which no backticks in the text can end."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{text}\n{fence}"
