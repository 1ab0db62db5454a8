"""What the plots share: colours, axes and axis labels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pca_helpers.result import PCAResult
from pca_helpers.validation import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, RED, GREEN, GREY = "#0072B2", "#D55E00", "#009E73", "#555555"
COLOURS = (BLUE, "#E69F00", GREEN, "#CC79A7", "#56B4E9", "#000000", RED)
MARKERS = "os^DvPX*<>"


def axes_for(ax: Axes | None, width: float = 6.0, height: float = 3.8) -> Axes:
    # Importing pyplot takes half a second, which `pca` alone should not pay.
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=(width, height))[1] if ax is None else ax


def require_fit(fit: Any) -> None:
    if not isinstance(fit, PCAResult):
        raise InputError(f"This plot draws the result of pca(data), not a {type(fit).__name__}.")


def chosen(fit: PCAResult, components: Any) -> list[str]:
    """Name the components that the caller asked for: one, or several."""
    require_fit(fit)
    several = isinstance(components, list | tuple | range) and len(components)
    return [fit.component(which) for which in (components if several else [components])]


def with_share(fit: PCAResult, *names: str) -> str:
    return f"{' and '.join(names)} ({100 * fit.pve[list(names)].sum():.1f} % of variance)"


def note_selection(ax: Axes, shown: int, total: int, what: str) -> None:
    if shown < total:
        ax.set_title(f"The {shown} {what}, of {total}", loc="right", fontsize=9, color=GREY)
