"""Wraps a picture's data and scripts in HTML that needs nothing else."""

import json
from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import Template
from typing import Any

_BROWSER = Path(__file__).with_name("browser")
_SHARED_SCRIPTS = ("numbers.js", "plot.js", "controls.js")
_STRIPPED = "To play with this picture, run its cell in Jupyter or Colab."


@dataclass(frozen=True, repr=False)
class InteractivePicture:
    """A picture that a notebook shows when it is the last line of a cell, or is displayed.

    Attributes
    ----------
    script : str
        The file in `browser/` that draws it.
    title : str
        What it is, for a screen reader.
    summary : str
        What it would show, for a viewer that runs no scripts.
    data : dict
        What the script is given.
    """

    script: str
    title: str
    summary: str
    data: dict[str, Any]

    def page(self) -> str:
        """Return a whole web page, which fills its window."""
        return Template(_read("page.html")).substitute(
            title=escape(self.title),
            summary=escape(self.summary),
            style=_read("page.css"),
            # Without "<", no row's or column's name can end the script that holds it.
            data=json.dumps(self.data, separators=(",", ":")).replace("<", "\\u003c"),
            scripts="\n".join(_read(name) for name in (*_SHARED_SCRIPTS, self.script)),
        )

    def _repr_html_(self) -> str:
        return Template(_read("frame.html")).substitute(
            title=escape(self.title), page=escape(self.page()), fallback=escape(repr(self))
        )

    def __repr__(self) -> str:
        return f"{self.title}. {self.summary} {_STRIPPED}"


def _read(name: str) -> str:
    return (_BROWSER / name).read_text(encoding="utf-8")
