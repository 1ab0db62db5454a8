"""Turns input that PCA cannot use into a message that says what to do next."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]


class InputError(ValueError):
    """The data or an argument cannot be used. The message gives the next step."""

    def _render_traceback_(self) -> list[str]:
        # Jupyter shows this in place of a traceback through our code.
        return [f"InputError: {self}"]


def listed(names: Iterable[Any], most: int = 6) -> str:
    """Quote the first few names for a message."""
    shown = [repr(name) for name in pd.Index(list(names)).tolist()]
    more = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def several(values: Any) -> list[Any]:
    """Accept one value where a list is expected."""
    return [values] if isinstance(values, str) or not isinstance(values, Iterable) else [*values]


def as_table(data: Any) -> pd.DataFrame:
    """Return `data` as a DataFrame with distinct column names."""
    if isinstance(data, pd.DataFrame):
        table = data
    else:
        cells = data if hasattr(data, "shape") else np.array(data, dtype=object)
        if np.ndim(cells) != 2:
            raise InputError(
                "The data must be a table with a row for each observation and a column for each "
                f"variable, such as a DataFrame, but this is a {type(data).__name__} of another "
                "shape. Use load_dataset or read_table to get one."
            )
        if hasattr(cells, "toarray"):
            raise InputError("This matrix is sparse, and centring fills it in. Pass X.toarray().")
        table = pd.DataFrame(cells, copy=False).infer_objects()
    if not table.columns.is_unique:
        repeated = table.columns[table.columns.duplicated()].unique()
        raise InputError(f"More than one column is called {listed(repeated)}. Rename or drop one.")
    return table


def as_numbers(table: pd.DataFrame, allow_gaps: bool = False) -> Array:
    """Return a new array of the table's values, refusing text, infinities and, by default, gaps."""
    if any(dtype.kind not in "iufb" for dtype in set(table.dtypes)):
        table = table.infer_objects()
        if text := [name for name, dtype in table.dtypes.items() if dtype.kind not in "iufb"]:
            raise InputError(
                f"PCA needs numbers, but these columns hold something else: {listed(text)}. "
                "Move row names into the index with data.set_index(...), and leave out labels "
                "with data.drop(columns=[...])."
            )
    values: Array = table.to_numpy(dtype=float, na_value=np.nan, copy=True)
    if np.isfinite(values).all() or (allow_gaps and not np.isinf(values).any()):
        return values
    bad = np.isnan(values)
    if bad.any() and not allow_gaps:
        what = "missing"
        advice = "Fill the gaps with impute(data), or drop those rows with data.dropna()."
    else:
        bad = np.isinf(values)
        what = "infinite"
        advice = "Look for a division by zero or the log of zero."
    rows = table.index[bad.any(axis=1)]
    raise InputError(
        f"There are {what} values in {listed(table.columns[bad.any(axis=0)])}, in {len(rows)} of "
        f"the {len(table)} rows ({listed(rows, 3)}). {advice}"
    )


def as_observations(table: pd.DataFrame) -> Array:
    """Return a new array of the table's values, if its rows can be the observations of a PCA."""
    n, p = table.shape
    if n < 2 or p < 1:
        raise InputError(
            f"PCA needs at least two rows and a column, but this table is {n} by {p}. "
            "To place a new row on components that you already have, use fit.transform."
        )
    values = as_numbers(table)
    if n == p and _is_labelled_matrix(table, values):
        raise InputError(
            "This looks like a correlation or covariance matrix, and pca takes the observations "
            "themselves. Give it those, or give this matrix to pca_from_matrix."
        )
    return values


def _is_labelled_matrix(table: pd.DataFrame, values: Array) -> bool:
    named = table.index.dtype.kind not in "iu" and list(table.index) == list(table.columns)
    return named and np.allclose(values, values.T)


def refuse_constant(columns: pd.Index, sd: Array, scale: bool) -> None:
    """Refuse columns whose standard deviations, `sd`, make a PCA impossible."""
    if not np.isfinite(sd).all():
        huge = listed(columns[~np.isfinite(sd)])
        raise InputError(f"The values of {huge} are too large to square. Use a larger unit.")
    if not sd.any():
        raise InputError("Every row is the same, so there is no variation to analyse.")
    if scale and not sd.all():
        raise InputError(
            f"These columns never vary, so they cannot be standardised: {listed(columns[sd == 0])}."
            " Drop them, or pass scale=False if all the columns share a unit."
        )


def as_weights(weights: Any, rows: pd.Index) -> Array:
    """Return a positive weight for each of these rows, rescaled so that they average 1."""
    if isinstance(weights, str):
        raise InputError(
            f"weights takes a column of numbers, not its name. Pass weights=data[{weights!r}], "
            "and leave that column out of the table that you analyse."
        )
    column = one_for_each_row(weights, rows, "weights").infer_objects()
    if column.dtype.kind not in "iuf":
        raise InputError("weights must be numbers, such as how many people each row stands for.")
    values: Array = column.to_numpy(dtype=float, na_value=np.nan)
    unusable = ~np.isfinite(values) | (values <= 0)
    if unusable.any():
        raise InputError(
            "Every weight must be a positive number, but these rows' are missing, infinite, zero "
            f"or negative: {listed(rows[unusable], 3)}. Correct them, or drop those rows. "
            "fit.transform gives the scores of rows that had no part in the fit."
        )
    values = values / values.max()  # so that their sum cannot overflow
    return values / values.mean()


def refuse_weights(weights: pd.Series | None, what: str, advice: str) -> None:
    """Refuse a weighted fit, for a method that would count every row equally."""
    if weights is not None:
        raise InputError(f"{what} cannot honour weights, and this fit has them. {advice}")


def whole_number(value: Any, name: str, low: int, high: int) -> int:
    """Return `value` if it is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")
    return int(value)


def component_name(which: Any, names: pd.Index) -> str:
    """Return one of these components' `names`, given it or its number, counted from 1."""
    if isinstance(which, str) and which.upper() in names:
        return which.upper()
    if isinstance(which, str):
        raise InputError(f"No component is called {which!r}. Give a number, or {listed(names, 3)}.")
    return str(names[whole_number(which, "A component", 1, len(names)) - 1])


def probability(value: Any, name: str) -> float:
    """Return `value` if it lies strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must lie between 0 and 1, such as 0.95, not {value!r}.")
    return float(value)


def one_for_each_row(values: Any, rows: pd.Index, name: str) -> pd.Series:
    """Line `values` up with `rows`: by label for a Series, and by position otherwise."""
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if isinstance(values, pd.Series) and not values.index.equals(rows):
        unlabelled = rows.equals(pd.RangeIndex(len(rows)))
        labels_match = values.index.is_unique and rows.isin(values.index).all()
        # Rows numbered 0, 1, 2... against the same numbers shuffled could be meant either way.
        if labels_match and not (unlabelled and len(values) == len(rows)):
            return values.loc[rows]
        if len(values) == len(rows) and (labels_match or not unlabelled):
            raise InputError(
                f"{name} has other row names than the data, or another order. Take both from the "
                f"same table, or pass {name}.to_numpy() if the rows are in the same order."
            )
    if np.ndim(values) != 1 or len(values) != len(rows):
        raise InputError(f"{name} needs one value for each of the {len(rows)} rows, as a column.")
    return pd.Series(values).set_axis(rows)
