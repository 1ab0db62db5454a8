"""Recognises a bundled data set by its numbers, whatever its rows and columns are called.

Both may be reordered, and some left out or added. A copy whose numbers were changed is not found.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks.engine.cache import LruCache, fingerprint
from pca_helpers.loading import DATASETS, load_dataset
from pca_helpers.validation import Array, InputError

# Unrelated tables agree by chance in zeros, in columns of few values, and in a few entries.
_FEWEST_VALUES_IN_A_COLUMN = 10
_FEWEST_EQUAL_IN_A_ROW = 4
_MOST_COLUMNS_COMPARED = 30
_MOST_ROWS_COMPARED = 200
_DECIMALS = 6

_found = LruCache(16)


def bundled_source(table: pd.DataFrame) -> str:
    """Return the name of the bundled data set that most of this table comes from, or ""."""
    values = _values(table)
    return _found.get(fingerprint(values), lambda: _search(values))


def _search(values: Array) -> str:
    own = _comparable(values)
    own = own[:, np.argsort(-_distinct(own), kind="stable")[:_MOST_COLUMNS_COMPARED]]
    return next((source.name for source in _sources() if source.is_origin_of(own)), "")


@dataclass(frozen=True)
class _Source:
    """A bundled table. What a comparison needs of it is worked out only if one gets that far."""

    name: str
    values: Array

    def is_origin_of(self, own: Array) -> bool:
        """Whether most rows have at least half of their entries in common with one of ours."""
        rows = own[:: 1 + len(own) // _MOST_ROWS_COMPARED]
        # Most tables end here, as their numbers are nowhere in this one.
        places = np.searchsorted(self._all_values, rows)
        if not _is_most((self._all_values[places] == rows).sum(axis=1), rows):
            return False
        equal = np.zeros((len(rows), len(self._compared)), dtype=np.int8)
        for column, ours in _pair_columns(_value_counts(own), self._counts).items():
            equal += rows[:, [column]] == self._compared[:, ours]
        return _is_most(equal.max(axis=1, initial=0), rows)

    @cached_property
    def _all_values(self) -> Array:
        """In order, and ending in a gap, so that every number has a place."""
        return np.sort(np.append(pd.unique(self.values.ravel("K")), np.nan))

    @cached_property
    def _compared(self) -> Array:
        return _comparable(self.values)

    @cached_property
    def _counts(self) -> pd.DataFrame:
        return _value_counts(self._compared)


@cache
def _sources() -> list[_Source]:
    return [_Source(name, _values(table)) for name, table in _bundled_tables()]


def _bundled_tables() -> Iterator[tuple[str, pd.DataFrame]]:
    for name in DATASETS:
        with suppress(InputError):  # a Colab notebook carries only the data that it names
            table = load_dataset(name)
            yield name, table
            if name == "gapminder":  # it is also handed out with a row for each country
                by_year = table.set_index(["country", "year"]).select_dtypes("number")
                yield name, pd.DataFrame(by_year.unstack("year"))


def _values(table: pd.DataFrame) -> Array:
    """Return a table's numbers, with zeros as gaps."""
    values = table.select_dtypes("number", exclude="complex").to_numpy(float).round(_DECIMALS)
    return np.where(values == 0, np.nan, values)


def _comparable(values: Array) -> Array:
    """Return the distinct rows of the columns that have many values."""
    varied = values[:, _distinct(values) >= _FEWEST_VALUES_IN_A_COLUMN]
    return pd.DataFrame(varied).drop_duplicates().to_numpy()


def _distinct(values: Array) -> Any:
    """Return how many different numbers each column has."""
    ordered = np.sort(values, axis=0)
    return (ordered[1:] > ordered[:-1]).sum(axis=0) + ~np.isnan(values).all(axis=0)


def _value_counts(values: Array) -> pd.DataFrame:
    """Return how often each value occurs in each column, as `column`, `value` and `count`."""
    entries = pd.DataFrame(values).melt(var_name="column").dropna().astype(float)
    return entries.value_counts(sort=False).reset_index()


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


def _is_most(equal: Any, rows: Array) -> bool:
    """Whether these counts of equal entries are, in most of the rows, enough to show a copy."""
    needed = np.maximum((~np.isnan(rows)).sum(axis=1) / 2, _FEWEST_EQUAL_IN_A_ROW)
    return bool(2 * (equal >= needed).sum() > len(rows))
