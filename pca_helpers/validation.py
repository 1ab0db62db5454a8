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
    elif np.ndim(cells := data if hasattr(data, "shape") else np.array(data, dtype=object)) == 2:
        if hasattr(cells, "toarray"):
            raise InputError("This matrix is sparse, and centring fills it in. Pass X.toarray().")
        table = pd.DataFrame(cells, copy=False).infer_objects()
    else:
        raise InputError(
            "The data must be a table with a row for each observation and a column for each "
            f"variable, such as a DataFrame, but this is a {type(data).__name__} of another shape. "
            "Use load_dataset or read_table to get one."
        )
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
    if not allow_gaps and (bad := np.isnan(values)).any():
        what = "missing"
        advice = "Fill the gaps with impute(data), or drop those rows with data.dropna()."
    else:
        bad, what = np.isinf(values), "infinite"
        advice = "Look for a division by zero or the log of zero."
    rows = table.index[bad.any(axis=1)]
    raise InputError(
        f"There are {what} values in {listed(table.columns[bad.any(axis=0)])}, in {len(rows)} of "
        f"the {len(table)} rows ({listed(rows, 3)}). {advice}"
    )


def whole_number(value: Any, name: str, low: int, high: int) -> int:
    """Return `value` if it is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")
    return int(value)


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
