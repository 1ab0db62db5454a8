"""Draws a lesson's figures again, at the size of a slide and with text that a room can read."""

import base64
import io
import multiprocessing
import os
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# In pixels of a slide that is 1280 by 720. deck.css leaves this much room.
SMALLEST_TEXT = 18
_ALONE = (1168, 560)
_BESIDE_TEXT = (720, 560)
_ABOVE_TEXT = (1168, 400)

_WIDE = 1.9  # a figure this many times as wide as it is tall goes above its text
_MOST_STRETCH = 1.25  # larger text needs more height
_SMALLEST_POINTS = 10  # matplotlib's usual size, so that most text keeps its place
_PIXELS_AN_INCH = 72 * SMALLEST_TEXT / _SMALLEST_POINTS
_SHARPNESS = 1.5  # for a screen of 1920 by 1080


@dataclass(frozen=True)
class Picture:
    address: str  # a data address
    width: int | None = None  # on the slide, if it was drawn for one


@dataclass(frozen=True)
class Drawing:
    """A cell to run. One that only defines what others use gives no picture."""

    source: str
    has_text: bool = False


def draw_for_the_room(drawings: list[Drawing], folder: Path) -> list[list[Picture]]:
    """Run the cells in order, in `folder`, and return each one's pictures."""
    # In a process of its own, since it changes matplotlib and runs the lesson's code.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        try:
            return process.submit(_draw_all, drawings, folder).result()
        except BrokenProcessPool:
            return [[] for _ in drawings]


def size_on_slide(width: float, height: float, has_text: bool) -> tuple[float, float]:
    """Return the size, in pixels, for a figure of this shape."""
    shape = width / height
    room = _ALONE
    if has_text:
        room = _ABOVE_TEXT if shape >= _WIDE else _BESIDE_TEXT
    across = min(room[0], room[1] * shape * _MOST_STRETCH)
    return across, min(room[1], across / shape * _MOST_STRETCH)


def _draw_all(drawings: list[Drawing], folder: Path) -> list[list[Picture]]:
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output
    from traitlets.config import Config

    os.chdir(folder)
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
    room = _Room()
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.register_magic_function(lambda _: None, magic_name="matplotlib")
    pictures = []
    for drawing in drawings:
        room.has_text = drawing.has_text
        with capture_output():
            has_run = shell.run_cell(drawing.source).success
        shown = room.take_pictures()
        pictures.append(shown if has_run else [])
    return pictures


class _Room:
    """Makes each new figure fill its part of a slide, and keeps all its text large enough."""

    def __init__(self) -> None:
        import matplotlib

        matplotlib.use("agg")
        from matplotlib import pyplot
        from matplotlib.font_manager import FontProperties

        self.has_text = False
        self._pyplot = pyplot
        self._pictures: list[Picture] = []
        new_figure = pyplot.figure
        set_size = FontProperties.set_size

        def figure(num: Any = None, figsize: Any = None, *rest: Any, **options: Any) -> Any:
            if num is not None and figsize is None:
                return new_figure(num, None, *rest, **options)
            width, height = pyplot.rcParams["figure.figsize"] if figsize is None else figsize
            inches = [
                side / _PIXELS_AN_INCH for side in size_on_slide(width, height, self.has_text)
            ]
            return new_figure(num, (inches[0], inches[1]), *rest, **options)

        def at_least_smallest(font: Any, size: Any) -> None:
            set_size(font, size)
            set_size(font, max(font.get_size_in_points(), _SMALLEST_POINTS))

        # Matplotlib has no setting for either, and lessons give their own sizes.
        vars(pyplot).update(figure=figure, show=lambda *_, **__: self._save_figures())
        setattr(FontProperties, "set_size", at_least_smallest)  # noqa: B010
        pyplot.rcParams["figure.constrained_layout.use"] = True

    def take_pictures(self) -> list[Picture]:
        self._save_figures()
        pictures = self._pictures
        self._pictures = []
        return pictures

    def _save_figures(self) -> None:
        for number in self._pyplot.get_fignums():
            self._pictures.append(_picture_of(self._pyplot.figure(number)))
        self._pyplot.close("all")


def _picture_of(figure: Any) -> Picture:
    from PIL import Image

    for axes in figure.axes:
        if grid := axes.get_gridspec():  # gaps chosen for a notebook would waste the slide
            grid.wspace = grid.hspace = None
    content = io.BytesIO()
    figure.savefig(content, dpi=_PIXELS_AN_INCH * _SHARPNESS, bbox_inches="tight", pad_inches=0.02)
    width = round(Image.open(content).width / _SHARPNESS)
    return Picture(f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}", width)
