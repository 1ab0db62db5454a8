"""Reads a table from a file as people really save it: cells, then layout, then numbers."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import pandas as pd

from pca_helpers.reading.cells import read_cells
from pca_helpers.reading.columns import as_text, convert_columns
from pca_helpers.reading.layout import find_table
from pca_helpers.validation import InputError, listed, several


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | int | None = None,
    missing: str | float | Iterable[str | float] = (),
    index: str | None = None,
    text: str | Iterable[str] = (),
    header_row: int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read delimited text or a workbook. Titles, units and footnotes are left out, with a note.

    Parameters
    ----------
    sheet : str or int
        A workbook's sheet, by name or by position from 0. Needed if several hold data.
    missing : value or list
        What stands for a missing value, beyond the usual spellings such as NA.
    index : str
        The column that holds the row names.
    text : str or list
        Columns to keep as text, however much they look like numbers.
    header_row : int
        The row of column names, counted from 1 as a spreadsheet does; 0 if there is none.
    decimal : "." or ","
        Needed only if the file does not show whether 1,234 is about one or about a thousand.
    encoding : str
        Needed only for text that is not UTF-8, UTF-16 or Western European Windows.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f'decimal must be "." or ",", not {decimal!r}.')
    cells, separator = read_cells(Path(path).expanduser(), sheet, encoding)
    declared = {as_text(value).strip().casefold() for value in several(missing)}
    columns, rows, notes = find_table(cells, header_row, declared)
    text = several(text)
    if unknown := [name for name in (*text, index) if name is not None and name not in columns]:
        raise InputError(f"No column is called {listed(unknown)}. There are {listed(columns, 30)}.")
    if index is None and "" in columns:
        index = ""  # R and pandas write row names under an empty heading
    table = convert_columns(columns, rows, declared, text, index, decimal, separator)
    for note in notes:
        print(note)
    return table if index is None else table.set_index(index).rename_axis(index or None)
