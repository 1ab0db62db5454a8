"""Relates scores to variables and categories that had no part in the fit."""

from typing import Any

import numpy as np
import pandas as pd

from pca_helpers.numerics import standardise
from pca_helpers.validation import (
    Array,
    InputError,
    as_numbers,
    as_table,
    listed,
    one_for_each_row,
)


def correlations_with(scores: pd.DataFrame, table: Any, weights: pd.Series | None) -> pd.DataFrame:
    """Return each column of `table`'s correlations with the scores, over the rows that it has."""
    is_labelled = isinstance(table, pd.Series | pd.DataFrame)
    table = table.to_frame() if isinstance(table, pd.Series) else table
    table = as_table(np.c_[table] if np.ndim(table) == 1 else table)
    if text := list(table.infer_objects().select_dtypes(exclude=["number", "bool"])):
        raise InputError(
            f"{listed(text)} holds no numbers. For categories, use fit.category_means."
        )
    places = pd.Series(range(len(table)), table.index) if is_labelled else np.arange(len(table))
    rows = one_for_each_row(places, scores.index, "table")
    values = as_numbers(table, allow_gaps=True)[rows.to_numpy()]
    row_weights = _or_equal(weights, scores)
    found = [_correlations(column, scores.to_numpy(), row_weights) for column in values.T]
    return pd.DataFrame(found, table.columns, scores.columns)


def _correlations(variable: Array, scores: Array, weights: Array) -> Array:
    """Return one variable's correlation with each column of scores; NaN if either is constant."""
    known = ~np.isnan(variable)
    if known.sum() < 2:
        return np.full(scores.shape[1], np.nan)
    z = np.column_stack([variable, scores])[known]
    weights = weights[known] / weights[known].mean()
    _, sd = standardise(z, scale=True, weights=weights)
    z[:, sd == 0] = np.nan
    return (weights * z[:, 0]) @ z[:, 1:] / (len(z) - 1)


def means_by(scores: pd.DataFrame, categories: Any, weights: pd.Series | None) -> pd.DataFrame:
    """Return each category's mean scores, given a category for each row."""
    membership = one_for_each_row(categories, scores.index, "categories").values
    row_weights = _or_equal(weights, scores)
    sums = scores.mul(row_weights, axis=0).groupby(membership, observed=True).sum()
    totals = pd.Series(row_weights).groupby(membership, observed=True).sum()
    return sums.div(totals, axis=0)


def _or_equal(weights: pd.Series | None, scores: pd.DataFrame) -> Array:
    return np.ones(len(scores)) if weights is None else weights.to_numpy()
