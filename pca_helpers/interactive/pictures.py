"""Checks what each picture is given, and prepares the numbers that its script starts from."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from pca_helpers.decomposition import pca
from pca_helpers.interactive.page import InteractivePicture
from pca_helpers.plots.maps import biplot_coordinates, leading_arrows
from pca_helpers.result import PCAResult, require_unrotated
from pca_helpers.validation import InputError, as_observations, as_table, listed, whole_number

_FEWEST_ROWS = 3
_MOST_ROWS = 1000  # each is drawn again at every move
_MOST_ARROWS = 12
_DIGITS = 7


def drag_points(data: Any, scale: bool = False) -> InteractivePicture:
    """Drag the rows of a two-column table, and see the components, shares and scores follow.

    One point moves the components most in a table of a dozen rows or so. `data` is not changed.

    Parameters
    ----------
    data : DataFrame or 2-D array
        Two numeric columns, and 3 to 1,000 rows.
    scale : bool
        Whether the switch that standardises the columns starts on.
    """
    fit, given = _fit_and_data(data, scale, 2, "drag_points")
    title = f"Points to drag: {listed(fit.loadings.index)}"
    return InteractivePicture("drag_points.js", title, _shares(fit), given)


def turn_line(
    data: Any, scale: bool = False, angle: float = 0, arrows: bool = False
) -> InteractivePicture:
    """Turn a line through the centre of two columns, and see the variance that it keeps and loses.

    Parameters
    ----------
    data : DataFrame or 2-D array
        Two numeric columns, and 3 to 1,000 rows.
    scale : bool
        Whether to standardise the columns.
    angle : float
        Where the line starts, in degrees anticlockwise from the first column's axis.
    arrows : bool
        Also draw the line's direction v, and the correlation matrix times it, Rv. This needs
        `scale=True`.
    """
    fit, given = _fit_and_data(data, scale, 2, "turn_line")
    if not isinstance(angle, Real) or not np.isfinite(float(angle)):
        raise InputError(f"angle must be a number of degrees, such as 30, not {angle!r}.")
    if arrows and not scale:
        raise InputError("The arrows show what the correlation matrix does. Pass scale=True too.")
    given |= {"angle": round(float(angle) % 360, _DIGITS), "arrows": bool(arrows)}
    title = f"A line to turn: {listed(fit.loadings.index)}"
    return InteractivePicture("turn_line.js", title, _shares(fit), given)


def turn_cloud(data: Any, scale: bool = False, components: bool = False) -> InteractivePicture:
    """Turn a cloud of three columns, and see the variance that each view keeps and loses.

    Parameters
    ----------
    data : DataFrame or 2-D array
        Three numeric columns, and 3 to 1,000 rows.
    scale : bool
        Whether to standardise the columns.
    components : bool
        Whether the switch that draws the components starts on.
    """
    fit, given = _fit_and_data(data, scale, 3, "turn_cloud")
    given["showsComponents"] = bool(components)
    title = f"A cloud to turn: {listed(fit.loadings.index)}"
    return InteractivePicture("turn_cloud.js", title, _shares(fit), given)


def read_biplot(
    fit: PCAResult, components: Any = (1, 2), scale: float = 1, top: int = 8, row: Any = None
) -> InteractivePicture:
    """Pick a point in a biplot, and see its values read off the arrows, beside the true ones.

    Parameters
    ----------
    fit : PCAResult
        A fit of 3 to 1,000 rows.
    components, scale
        As in `biplot`. The values that are read off do not depend on `scale`.
    top : int
        How many arrows to draw, up to 12: those that contribute most to the plane.
    row : a row's name, optional
        The point to start on. The default is the first.
    """
    points, arrows = biplot_coordinates(require_unrotated(fit), components, scale)
    _check_rows(len(points), "read_biplot")
    if fit.pve[points.columns].min() < 1e-24:
        raise InputError("One of these components has no variance. Choose two that have some.")
    arrows = arrows[fit.variable_sd > 0]
    leading = leading_arrows(fit, arrows, whole_number(top, "top", 1, _MOST_ARROWS))
    arrows = arrows[arrows.index.isin(leading.index)]
    values = fit.reconstruct(len(fit.sdev))
    variables = [
        {
            "name": str(name),
            "arrow": _rounded(arrows.loc[name], arrows.abs().max(axis=None)),
            "mean": _rounded(fit.center[name], fit.variable_sd[name]),
            "sd": _rounded(fit.variable_sd[name], fit.variable_sd[name]),
            "inPlane": _rounded(fit.cos2.loc[name, points.columns].sum(), 1),
            "values": _rounded(values[name], fit.variable_sd[name]),
        }
        for name in arrows.index
    ]
    given = {
        "rows": _row_names(points.index),
        "row": _position(row, points.index),
        "points": _rounded(points, points.abs().max(axis=None)),
        "axes": [f"{name} ({fit.pve[name]:.1%})" for name in points.columns],
        "variables": variables,
        "scaled": fit.scaled,
    }
    summary = (
        f"{fit.describe()}. Reading values off the arrows of {' and '.join(points.columns)} "
        f"recovers {fit.pve[points.columns].sum():.1%} of the variance."
    )
    return InteractivePicture("read_biplot.js", "A biplot to read", summary, given)


def _fit_and_data(
    data: Any, scale: bool, columns: int, call: str
) -> tuple[PCAResult, dict[str, Any]]:
    """Return the PCA of a table that must have this many columns, and what a script needs of it."""
    table = as_table(data)
    if table.shape[1] != columns:
        raise InputError(
            f"{call} draws {columns} columns, and this table has {table.shape[1]}. "
            f"Choose {columns}, as in data[[...]]."
        )
    _check_rows(len(table), call)
    values = as_observations(table)
    if len(constant := table.columns[np.ptp(values, axis=0) == 0]):
        raise InputError(f"{call} needs columns that vary. Choose another for {listed(constant)}.")
    fit = pca(table, scale)
    by_column = map(_rounded, values.T, fit.variable_sd)
    is_named = not table.columns.equals(pd.RangeIndex(columns))
    return fit, {
        "columns": [str(name) if is_named else f"Column {name}" for name in table.columns],
        "rows": _row_names(table.index),
        "points": list(zip(*by_column, strict=True)),
        "loadings": _rounded(fit.loadings.T, 1),
        "scaled": fit.scaled,
    }


def _check_rows(count: int, call: str) -> None:
    if count < _FEWEST_ROWS:
        raise InputError(f"{call} needs at least {_FEWEST_ROWS} rows, and this has {count}.")
    if count > _MOST_ROWS:
        raise InputError(
            f"{call} draws at most {_MOST_ROWS:,} rows, and this has {count:,}. "
            f"Start from a sample: data.sample({_MOST_ROWS}, random_state=0)."
        )


def _row_names(rows: pd.Index) -> list[str]:
    return [f"Row {name}" if rows.dtype.kind in "iu" else str(name) for name in rows]


def _position(row: Any, rows: pd.Index) -> int:
    if row is None:
        return 0
    matches = np.flatnonzero(rows.isin([row]))
    if not len(matches):
        raise InputError(f"No row is called {row!r}. Their names are {listed(rows, 3)}.")
    return int(matches[0])


def _rounded(values: Any, size: float) -> Any:
    """Return plain numbers, less the digits that are tiny beside `size` and differ by machine."""
    decimals = _DIGITS - round(np.log10(size))
    return (np.round(np.asarray(values, dtype=float), decimals) + 0.0).tolist()  # no -0.0


def _shares(fit: PCAResult) -> str:
    shares = ", ".join(f"{name} {share:.1%}" for name, share in fit.pve.items())
    return f"{fit.describe()}. The shares of the variance are {shares}."
