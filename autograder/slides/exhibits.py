"""What a lesson's code cells put on slides: figures, tables and printed text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import nh3
from bs4 import BeautifulSoup

from autograder.course.saved_outputs import SavedCell
from autograder.notebooks.cells import Cell, Role
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.skipping import must_run
from autograder.slides.room import Drawing, Picture, draw_for_the_room

_CAPTION = re.compile(r"\A# *((?:Figure|Table|Picture): *)?(.+)\n")
_MOST_LINES_OF_CODE = 10


@dataclass(frozen=True)
class Frame:
    """One of pca_helpers' interactive pictures. `page` is HTML that must stay in a sandbox."""

    title: str
    page: str


@dataclass
class Exhibit:
    """What one slide shows of a cell. `tables` are HTML that has been cleaned."""

    position: int
    caption: str = ""
    code: str = ""
    printed: str = ""
    tables: list[str] = field(default_factory=list)
    picture: Picture | None = None
    number: int = 0  # which of the cell's pictures it is
    notes: list[str] = field(default_factory=list)
    frame: Frame | None = None


class Exhibits:
    """The saved outputs of one notebook's supplied cells."""

    def __init__(self, notebook: Notebook, saved: list[SavedCell]) -> None:
        self._notebook = notebook
        self._saved = {(each.cell.name, each.cell.source): each for each in saved}

    def saved(self, position: int) -> SavedCell | None:
        cell = self._notebook.solution[position]
        return self._saved.get((cell.name, cell.source))

    def has_picture(self, position: int) -> bool:
        shown = self.saved(position)
        return bool(shown and (shown.pictures or _frames(shown)))

    def why_not_shown(self, position: int) -> str:
        """Return why this cell can have no slide, if it cannot."""
        cells = self._notebook.solution
        if any(cells[at].role is not Role.GIVEN for at in self._behind(position) | {position}):
            return "would show an exercise's answer"
        shown = self.saved(position)
        if not (shown and shown.outputs):
            return "has no saved output. Run the solution, and save it"
        return ""

    def _behind(self, position: int) -> set[int]:
        """Return the positions of the cells that this one depends on."""
        cells = self._notebook.solution[: position + 1]
        sources = [c.source if c.kind == "code" and c.role is not Role.TEST else "" for c in cells]
        return must_run(sources, [True] * position + [False])

    def of(self, position: int) -> list[Exhibit]:
        """Return one for each picture, and one of the tables or, with no picture, the text."""
        shown = self.saved(position)
        if not shown:
            return []
        caption, code = _caption_and_code(self._notebook.released[position])
        printed, tables = _printed_and_tables(shown)
        notes = [f"```\n{printed}```"] if printed else []
        exhibits = [
            Exhibit(position, caption, picture=Picture(address), number=number, notes=notes)
            for number, address in enumerate(shown.pictures)
        ]
        exhibits += [Exhibit(position, caption, notes=notes, frame=each) for each in _frames(shown)]
        if tables or not exhibits:
            exhibits.append(Exhibit(position, caption, code, printed, tables))
        return exhibits

    def redraw(self, wanted: Iterable[tuple[Exhibit, bool]]) -> list[str]:
        """Draw each exhibit's picture for its slide, given whether that has text too.

        Return the names of the cells that gave none, whose saved pictures stay.
        """
        figures = [(exhibit, has_text) for exhibit, has_text in wanted if exhibit.picture]
        runs = {(exhibit.position, has_text) for exhibit, has_text in figures}
        drawn_at = {position for position, _ in runs}
        runs |= {(at, False) for drawn in drawn_at for at in self._behind(drawn) - drawn_at}
        if not runs:
            return []
        cells = self._notebook.solution
        drawings = [
            Drawing(cells[position].source, has_text) for position, has_text in sorted(runs)
        ]
        drawn = dict(
            zip(sorted(runs), draw_for_the_room(drawings, self._notebook.folder), strict=True)
        )
        failed = []
        for exhibit, has_text in figures:
            pictures = drawn[exhibit.position, has_text]
            if exhibit.number < len(pictures):
                exhibit.picture = pictures[exhibit.number]
            else:
                failed.append(cells[exhibit.position].name or exhibit.caption)
        return list(dict.fromkeys(failed))


def _caption_and_code(cell: Cell) -> tuple[str, str]:
    """Return a cell's opening comment, and its code if that is there to be read."""
    caption = _CAPTION.match(cell.source)
    code = cell.source[caption.end() :] if caption else cell.source
    is_machinery = "collapsed" in cell.tags or bool(caption and caption[1])
    is_read = not is_machinery and len(code.splitlines()) <= _MOST_LINES_OF_CODE
    return caption[2] if caption else "", code.strip() if is_read else ""


def _frames(shown: SavedCell) -> list[Frame]:
    pages = (output.get("data", {}).get("text/html", "") for output in shown.outputs)
    return [
        Frame(str(frame.get("title", "")), str(frame["srcdoc"]))
        for page in pages
        for frame in BeautifulSoup(page, "html.parser").select("iframe.pca-picture[srcdoc]")
    ]


def _printed_and_tables(shown: SavedCell) -> tuple[str, list[str]]:
    printed = ""
    tables = []
    for output in shown.outputs:
        data = output.get("data", {})
        if table := re.search("<table.*</table>", data.get("text/html", ""), re.S):
            tables.append(nh3.clean(table[0]))
        elif output.get("name") == "stdout" or set(data) == {"text/plain"}:
            printed += output.get("text") or f"{data['text/plain']}\n"
    return printed, tables
