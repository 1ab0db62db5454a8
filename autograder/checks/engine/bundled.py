"""Recognises a bundled data set by its numbers, whatever its rows and columns are called.

Both may be reordered, and some left out or added. A copy whose numbers were changed is not found.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import numpy as np
import pandas as pd

from autograder.checks.engine.cache import LruCache, fingerprint
from pca_helpers.loading import DATASETS, load_dataset
from pca_helpers.validation import InputError

# Unrelated tables agree by chance in zeros, in columns of few values, and in a few entries.
_FEWEST_VALUES_IN_A_COLUMN = 10
_FEWEST_EQUAL_IN_A_ROW = 4
_MOST_COLUMNS_COMPARED = 30
_MOST_ROWS_COMPARED = 200
_DECIMALS = 6

_found = LruCache(16)


def bundled_source(table: pd.DataFrame) -> str:
    """Return the name of the bundled data set that most of this table comes from, or ""."""
    own = _comparable(table)
    own = own[own.nunique().nlargest(_MOST_COLUMNS_COMPARED).index]

    def search() -> str:
        counts = _value_counts(own)
        for name, source, source_counts in _sources():
            if _rows_are_copied(own, source, _pair_columns(counts, source_counts)):
                return name
        return ""

    return _found.get(fingerprint(own.to_numpy()), search)


def _comparable(table: pd.DataFrame) -> pd.DataFrame:
    """Return the distinct rows of the columns that have many values, with zeros as gaps."""
    values = table.select_dtypes("number", exclude="complex").to_numpy(float).round(_DECIMALS)
    numbers = pd.DataFrame(np.where(values == 0, np.nan, values))
    return numbers.loc[:, numbers.nunique() >= _FEWEST_VALUES_IN_A_COLUMN].drop_duplicates()


def _value_counts(numbers: pd.DataFrame) -> pd.DataFrame:
    """Return how often each value occurs in each column, as `column`, `value` and `count`."""
    entries = numbers.melt(var_name="column").dropna().astype(float)
    return entries.value_counts(sort=False).reset_index()


@cache
def _sources() -> list[tuple[str, pd.DataFrame, pd.DataFrame]]:
    comparable = [(name, _comparable(table)) for name, table in _bundled_tables()]
    return [(name, numbers, _value_counts(numbers)) for name, numbers in comparable]


def _bundled_tables() -> Iterator[tuple[str, pd.DataFrame]]:
    for name in DATASETS:
        with suppress(InputError):  # a Colab notebook carries only the data that it names
            table = load_dataset(name)
            yield name, table
            if name == "gapminder":  # it is also handed out with a row for each country
                by_year = table.set_index(["country", "year"]).select_dtypes("number")
                yield name, pd.DataFrame(by_year.unstack("year"))


def _pair_columns(counts: pd.DataFrame, source_counts: pd.DataFrame) -> dict[int, int]:
    """Pair columns with the source's, one to one, beginning with those that share most values."""
    both = counts.merge(source_counts, on="value", suffixes=("", "_source"))
    shared = both["count"].clip(upper=both["count_source"])
    totals = shared.groupby([both["column"], both["column_source"]]).sum()
    pairs: dict[int, int] = {}
    for column, source_column in totals.sort_values(ascending=False, kind="stable").index:
        if column not in pairs and source_column not in pairs.values():
            pairs[int(column)] = int(source_column)
    return pairs


def _rows_are_copied(own: pd.DataFrame, source: pd.DataFrame, pairs: dict[int, int]) -> bool:
    """Whether most rows have at least half of their entries in common with one of the source's."""
    if len(pairs) < _FEWEST_EQUAL_IN_A_ROW:
        return False
    rows = own.iloc[:: 1 + len(own) // _MOST_ROWS_COMPARED]
    equal = np.zeros((len(rows), len(source)), dtype=np.int8)
    for column, source_column in pairs.items():
        equal += rows[[column]].to_numpy() == source[source_column].to_numpy()
    needed = np.maximum(rows.count(axis=1).to_numpy() / 2, _FEWEST_EQUAL_IN_A_ROW)
    return bool((equal.max(axis=1) >= needed).mean() > 0.5)
