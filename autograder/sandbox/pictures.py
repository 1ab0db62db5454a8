"""Turns a figure into a PNG."""

import io

from matplotlib.figure import Figure

DPI = 72


def render(figure: Figure) -> bytes | None:
    if not figure.axes and not figure.lines:
        return None
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=DPI, bbox_inches="tight", facecolor="white")
    return png.getvalue()
