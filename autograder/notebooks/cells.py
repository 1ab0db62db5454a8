"""A notebook's cells, and the part that each plays in a lesson."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.assignment.heading import Heading
from autograder.common.limits import MB, Limits
from pca_helpers.reading.cells import decode_text

_IMPORTS_AUTOGRADER = re.compile(r"^\s*(from|import)\s+autograder\b", re.M)
TOO_LARGE = b"This file is too large to be read."  # stands in for its content
NOTICE_TAG = "pca-course-notice"  # on a cell that an update wrote into a student's notebook
_MOVED_FROM = "moved-from:"  # starts a tag that names the lesson which an exercise used to be in
SLIDE_ONLY_TAG = "slide-only"  # on a cell that is in the deck, and not in the notebook
FOLDED = re.compile(r"<details>.*?</details>", re.S)  # a hint, or the answer to a guess
CHECK_TITLE = "# Check"  # begins the line that `release` puts at the top of a test cell
FORM_TITLE = "# @title "  # begins a cell that Colab shows as its first line only
# The second cell of feedback that is a notebook.
FEEDBACK_NOTICE = "*This is for reading. Do not run it, hand it in, or save it over your own work.*"
# How a link to the glossary ends in the kit, and in the Colab edition, which is one file.
GLOSSARY_LINK = "](../GLOSSARY.md)"
COLAB_GLOSSARY_LINK = "](#glossary) (at the end of this page)"
# The packed course is in triple quotes, or on one line if version 0.2.0 released it.
_COLAB_SETUP = re.compile(
    r'\A.*\ndef _unpack_the_course\((?s:.*?)\n_unpack_the_course\(("""|")[^"]*+\1\)\s*'
)
_COLAB_NOTICES = ("colab-guide", "colab-glossary")
_HEADING = re.compile(r"^(#{1,6}) +(.+)$", re.M)


class Unreadable(Exception):
    """A file cannot be graded. The message is the cause."""


class Role(Enum):
    PROSE = auto()
    GIVEN = auto()  # the lesson's own code
    ANSWER = auto()
    TEST = auto()


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    id: str = ""
    nbgrader: dict[str, Any] = field(default_factory=dict)
    tags: tuple[str, ...] = ()
    shows_pass: bool = False  # whether, as a test, it had passed when the notebook was saved
    pictures: tuple[str, ...] = field(default=(), compare=False, repr=False)  # saved, in base64
    table_shown: Heading | None = field(default=None, compare=False)  # saved by `my_table`

    @property
    def name(self) -> str:
        return str(self.nbgrader.get("grade_id", ""))

    @property
    def role(self) -> Role:
        if self.nbgrader.get("solution"):
            return Role.ANSWER
        if self.kind != "code":
            return Role.PROSE
        return Role.TEST if self.nbgrader.get("grade") else Role.GIVEN

    @property
    def points(self) -> float | None:
        marked = self.nbgrader.get("grade") or self.nbgrader.get("task")
        return float(self.nbgrader["points"]) if marked else None

    @property
    def is_manual(self) -> bool:
        return self.points is not None and self.role is not Role.TEST

    @property
    def is_illustration(self) -> bool:
        return self.role is Role.GIVEN and "illustration" in self.tags and bool(self.name)

    @property
    def moved_from(self) -> str:
        """The lesson that this answer's exercise used to be in, if it has moved."""
        return next(iter(self.tagged(_MOVED_FROM)), "")

    def tagged(self, prefix: str) -> list[str]:
        """Return what follows the prefix, in each tag that starts with it."""
        return [tag.removeprefix(prefix) for tag in self.tags if tag.startswith(prefix)]

    @property
    def uses_checks(self) -> bool:
        return self.kind == "code" and bool(_IMPORTS_AUTOGRADER.search(self.source))

    @cached_property
    def text(self) -> str:
        """The source as it is compared: editors change line ends and blank lines."""
        return "\n".join(filter(None, (line.rstrip() for line in self.source.splitlines())))

    @property
    def test_text(self) -> str:
        """The text without its title, which changes whenever the exercises are renumbered."""
        return self.text.partition("\n")[2] if self.text.startswith(CHECK_TITLE) else self.text

    @property
    def part(self) -> str:
        """The part of an answer that a check's title names: the Q of "...: t2_and_q (Q)"."""
        title = re.match(rf"{CHECK_TITLE} [^:\n]*: [^(\n]* \((.+)\)", self.source)
        return title[1] if title else ""

    @property
    def is_as_handed_out(self) -> bool:
        """Whether it still matches nbgrader's checksum. Students have no nbgrader to ask."""
        is_graded, is_answer = (self.nbgrader.get(flag, False) for flag in ("grade", "solution"))
        is_locked = not is_answer and bool(is_graded or self.nbgrader.get("locked"))
        try:
            points = [float(self.nbgrader["points"])] if is_graded else []
            facts = [
                self.source,
                self.kind,
                is_graded,
                is_answer,
                is_locked,
                self.nbgrader["grade_id"],
                *points,
            ]
        except (KeyError, TypeError, ValueError, OverflowError):
            return False
        checksum = hashlib.md5(
            "".join(map(str, facts)).encode(errors="replace"), usedforsecurity=False
        )
        return checksum.hexdigest() == self.nbgrader.get("checksum")

    @property
    def defines(self) -> set[str]:
        """The functions and variables that it sets at the top level."""
        if self.kind != "code":
            return set()
        found = re.findall(r"^def +(\w+)|^(\w[\w, ]*+)=(?!=)", self.source, re.M)
        return {name for pair in found for name in re.findall(r"\w+", " ".join(pair))}

    @property
    def asks_for(self) -> set[str]:
        """The names that a stub leaves to the student."""
        found = re.findall(r"^def (\w+)\(|^(\w+) = \.\.\.", self.source, re.M)
        return {"".join(pair) for pair in found if self.kind == "code"}

    @cached_property
    def headings(self) -> list[re.Match[str]]:
        """Each heading of a cell of prose, as its #s and its words."""
        prose = re.sub(r"```.*?```", lambda code: " " * len(code[0]), self.source, flags=re.S)
        return list(_HEADING.finditer(prose)) if self.role is Role.PROSE else []


def titles(cells: list[Cell], deepest: int = 6) -> list[str]:
    """The heading that each cell stands under."""
    found = []
    latest = ""
    for cell in cells:
        latest = [latest, *(h[2] for h in cell.headings if len(h[1]) <= deepest)][-1]
        found.append(latest)
    return found


def core_end(cells: list[Cell]) -> int:
    """The position of the cell with the heading `## Going further`, or else that after the last."""
    sections = titles(cells, deepest=2)
    further = (
        at for at, title in enumerate(sections) if title.strip().casefold() == "going further"
    )
    return next(further, len(cells))


def read_cells(raw: bytes, limits: Limits) -> list[Cell]:
    """Read a notebook however it was saved, keeping only what grading uses."""
    cells = [cell for cell, _ in read_with_outputs(raw, limits)]
    # Canvas gives feedback the name of the student's own file, and it has their code, too.
    if any(cell.source.strip() == FEEDBACK_NOTICE for cell in cells[:2]):
        raise Unreadable("it is the feedback on a lesson, and not the work itself")
    return cells


def read_with_outputs(raw: bytes, limits: Limits) -> list[tuple[Cell, list[dict[str, Any]]]]:
    """Return each cell with its saved outputs, which nothing has checked."""
    if raw == TOO_LARGE or len(raw) > limits.file_mb * MB:
        raise Unreadable(f"it is over the limit of {limits.file_mb:g} MB")
    if not raw.strip():
        raise Unreadable("it is empty")
    for start, what in ((b"%PDF", "a PDF"), (b"<", "a web page"), (b"PK", "a zip or Office file")):
        if raw.lstrip().startswith(start):
            raise Unreadable(f"it is {what}, not a notebook")
    text, _ = decode_text(raw)
    try:
        notebook = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        damaged = text.lstrip().startswith("{")
        raise Unreadable(
            "it is cut short or damaged" if damaged else "it is not a notebook"
        ) from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise Unreadable("it is not a notebook")
    if len(cells) > limits.notebook_cells:
        raise Unreadable(f"it has more than the limit of {limits.notebook_cells} cells")
    saved = (each for each in cells if isinstance(each, dict))
    return [(cell, _outputs_of(each)) for each in saved if (cell := _as_in_the_kit(as_cell(each)))]


def cells_in_file(path: Path) -> list[Cell]:
    """Return the cells of one of the course's own notebooks, or none if it cannot be read."""
    with suppress(Unreadable):
        return read_cells(path.read_bytes(), Limits())
    return []


def _as_in_the_kit(cell: Cell) -> Cell | None:
    """Undo what the Colab edition does to a cell. Return None for one that it adds."""
    if cell.id in _COLAB_NOTICES:
        return None
    if cell.role is Role.ANSWER:
        return cell
    if cell.role is Role.PROSE:
        return replace(cell, source=cell.source.replace(COLAB_GLOSSARY_LINK, GLOSSARY_LINK))
    if setup := _COLAB_SETUP.match(cell.source):
        typed_below = cell.source[setup.end() :]
        return Cell("code", typed_below) if typed_below else None
    if cell.source.startswith(FORM_TITLE):
        return replace(cell, source=f"# {cell.source.removeprefix(FORM_TITLE)}")
    return cell


def as_cell(cell: dict[str, Any]) -> Cell:
    metadata = as_mapping(cell.get("metadata"))
    # VS Code has at times nested the metadata, and Colab keeps the id inside it.
    metadata = as_mapping(as_mapping(metadata.get("custom")).get("metadata")) | metadata
    source = joined_text(cell.get("source"))
    tags = metadata.get("tags")
    for name, bundle in list(as_mapping(cell.get("attachments")).items())[:50]:
        for mime in as_mapping(bundle).keys() & {"image/png", "image/jpeg"}:
            address = f"data:{mime};base64,{''.join(joined_text(bundle[mime]).split())}"
            source = source.replace(f"attachment:{name}", address, 1)
    outputs = _outputs_of(cell)
    return Cell(
        kind="code" if cell.get("cell_type") == "code" else "markdown",
        source=source.replace("\r\n", "\n").encode(errors="replace").decode(),
        id=str(cell.get("id") or metadata.get("id") or ""),
        nbgrader=dict(as_mapping(metadata.get("nbgrader"))),
        tags=tuple(map(str, tags)) if isinstance(tags, list) else (),
        shows_pass=_shows_pass(cell, outputs, source),
        pictures=tuple(filter(None, _saved(outputs, "image/png"))),
        table_shown=next(filter(None, map(Heading.read, _saved(outputs, "text/markdown"))), None),
    )


def _outputs_of(cell: dict[str, Any]) -> list[dict[str, Any]]:
    saved = cell.get("outputs")
    return [as_mapping(output) for output in saved] if isinstance(saved, list) else []


def _saved(outputs: list[dict[str, Any]], mime: str) -> list[str]:
    return [joined_text(as_mapping(output.get("data")).get(mime)) for output in outputs]


def _shows_pass(cell: dict[str, Any], outputs: list[dict[str, Any]], source: str) -> bool:
    if any(output.get("output_type") == "error" for output in outputs):
        return False
    if not _IMPORTS_AUTOGRADER.search(source):
        return bool(cell.get("execution_count")) and "assert" in source
    signs = {text[:1].replace("□", "✔") for text in _saved(outputs, "text/plain")}
    return signs & set("✔✘○") == {"✔"}


def as_mapping(value: Any) -> dict[str, Any]:
    """Return what should be a dictionary in a notebook's file, or else an empty one."""
    return value if isinstance(value, dict) else {}


def joined_text(lines: Any) -> str:
    """Return a text that a notebook's file may have as a list of lines."""
    parts = lines if isinstance(lines, list) else [lines]
    return "".join(part for part in parts if isinstance(part, str))
