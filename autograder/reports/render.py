"""The templates, in which every value is escaped unless it has been through `as_html`."""

import base64
import re
from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from autograder.checks.engine import verdict
from autograder.common.markdown import as_html, lesson_html, typed_html
from autograder.running.work import Work


def as_points(number: float) -> str:
    return f"{round(number, 2):g}"


def out_of(score: float, points: float) -> str:
    return f"{as_points(score)} / {as_points(points)}"


def signed(points: float) -> str:
    if not points:
        return "0"
    return ("+" if points > 0 else "−") + as_points(abs(points))


_pages = Environment(
    loader=PackageLoader("autograder"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_pages.filters |= {
    "markdown": lambda text: Markup(as_html(text)),
    "prompt": lambda text: Markup(lesson_html(text)),
    "verdict": lambda text: Markup(verdict.as_html(text)),
    "typed": lambda text: Markup(typed_html(text)),
    "points": as_points,
    "signed": signed,
    "base64": lambda content: base64.b64encode(content).decode(),
    "plain": lambda text: re.sub(r"\x1b\[[0-9;]*m", "", text),
}


def render(template: str, **values: Any) -> str:
    return _pages.get_template(template).render(**values)


def render_cells(cells: Sequence[Work]) -> str:
    """Return a student's cells, with their outputs, as HTML."""
    return render("cells.html", cells=cells).strip()
