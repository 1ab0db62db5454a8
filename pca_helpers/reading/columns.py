"""Decides which columns are numbers, and reads them whatever the decimal mark."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pca_helpers.reading.cells import Cell, Column
from pca_helpers.validation import InputError

_MISSING = {"", "na", "n/a", "n.a.", "<na>", "#n/a", "#na", "nan", "null", "\\n"}
# Among text these could be real values.
_MISSING_NUMBER = _MISSING | {"none", "missing", ".", "..", "...", "-", "--", "–", "—", "?", ":"}

# Postcodes and long identifiers, which would lose digits as numbers.
_CODE = re.compile(r"0\d+|\d{17,}")

_PLAIN = str.maketrans({"−": "-", "\xa0": " ", "\u202f": " ", "’": "'", **dict.fromkeys("$€£¥%")})
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?=[{mark}]?\d)(?:[1-9]\d{{0,2}}(?:[{grouping} ']\d{{3}})+|\d*)"
        rf"(?:[{mark}]\d*)?(?:e[+-]?\d+)?|inf|infinity)",
        re.I,
    )
    for mark, grouping in (".,", ",.")
}


def as_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def is_gap(cell: Cell, declared: Iterable[str] = ()) -> bool:
    text = as_text(cell).casefold()
    return text in _MISSING_NUMBER or text in declared


def is_number(cell: Cell) -> bool:
    return _number(cell, ".") is not None or _number(cell, ",") is not None


def _number(cell: Cell, decimal: str) -> float | None:
    if not isinstance(cell, str):
        return cell
    if cell.removeprefix("-").replace(decimal, "", 1).isdecimal():  # most cells, and quick
        return float(cell.replace(",", "."))
    text = cell.translate(_PLAIN).strip()
    if not _NUMBER[decimal].fullmatch(text):
        return None
    grouping = "," if decimal == "." else "."
    return float(text.replace(grouping, "").replace(" ", "").replace("'", "").replace(",", "."))


def convert_columns(
    columns: dict[str, Column],
    rows: list[int],
    missing: set[str],
    text: list[str],
    index: str | None,
    decimal: str | None,
    separator: str,
) -> pd.DataFrame:
    """Build the table: numbers where a column holds numbers, and text elsewhere."""
    numeric = {
        name: cells
        for name, cells in columns.items()
        if name not in text and _holds_numbers(cells, missing, mostly=name != index)
    }
    decimal = decimal or _decimal_mark(numeric, rows, separator)
    table = {
        name: _numbers(name, cells, rows, missing, decimal)
        if name in numeric
        else _texts([as_text(cell) for cell in cells], missing)
        for name, cells in columns.items()
    }
    return pd.DataFrame(table)


def _holds_numbers(cells: Column, missing: set[str], mostly: bool) -> bool:
    # Evenly spaced cells speak for a long column. If they mislead, `_numbers` still says so.
    if mostly and len(cells) > 10_000 and all(map(_is_quantity, cells[:: len(cells) // 1000])):
        return True
    cells = [cell for cell in cells if not is_gap(cell, missing)]
    distinct = set(cells)
    words = {cell for cell in distinct if not is_number(cell)}
    texts = [cell for cell in distinct - words if isinstance(cell, str)]
    if any(map(_CODE.fullmatch, texts)) and all(map(str.isdecimal, texts)):
        return False
    if not mostly:
        return not words
    # Distinct values count too: one phrase for "no data" may fill most of a numeric column.
    return 2 * len(words) <= len(distinct) or 2 * sum(cell in words for cell in cells) < len(cells)


def _is_quantity(cell: Cell) -> bool:
    return is_number(cell) and not _CODE.fullmatch(as_text(cell))


def _decimal_mark(columns: dict[str, Column], rows: list[int], separator: str) -> str:
    """Let the cells that can be read in only one way vote on the decimal mark."""
    votes = 0
    unclear = None
    for name, cells in columns.items():
        for row, cell in zip(rows, cells, strict=True):
            if isinstance(cell, str) and ("," in cell or "." in cell):
                point = _number(cell, ".")
                comma = _number(cell, ",")
                if comma is None and point is not None:
                    votes += 1
                elif point is None and comma is not None:
                    votes -= 1
                elif point is not None and ("," in cell or separator == ";"):
                    unclear = unclear or f"{cell!r} in column {name!r}, row {row},"
                if abs(votes) > 100:
                    break
    if votes == 0 and unclear:
        raise InputError(
            f"{unclear} could have a decimal mark or a thousands mark. "
            'Say which is the decimal mark, with decimal="," or decimal=".".'
        )
    return "," if votes < 0 else "."


def _numbers(
    name: str, cells: Column, rows: list[int], missing: set[str], decimal: str
) -> NDArray[Any]:
    column = np.array([_number(cell, decimal) for cell in cells], dtype=float)
    for position in np.flatnonzero(np.isnan(column)).tolist():
        cell = cells[position]
        if not is_gap(cell, missing):
            fix = f"Correct it, or if it means that the value is missing, pass missing=[{cell!r}]"
            if is_number(cell):
                fix = f"The other numbers have {decimal!r} as their decimal mark, so correct it"
            raise InputError(
                f"Column {name!r} is mostly numbers, but row {rows[position]} holds {cell!r}. "
                f"{fix}. To keep the column as text, pass text=[{name!r}]."
            )
    codes = [_number(code, decimal if "," in code else ".") for code in missing]  # such as -999
    column[np.isin(column, [code for code in codes if code is not None])] = np.nan
    percentages = [at for at, cell in enumerate(cells) if isinstance(cell, str) and "%" in cell]
    if 0 < len(percentages) < np.count_nonzero(~np.isnan(column)):
        raise InputError(
            f"In column {name!r}, row {rows[percentages[0]]} has a % sign and other rows have "
            "none. Write them all in the same way."
        )
    whole = ((column == column.round()) & (abs(column) < 2**53)).all()
    return column.astype("int64") if whole else column


def _texts(cells: list[str], declared: set[str]) -> pd.Series:
    gaps = declared | _MISSING
    if all(len(cell) in (0, 2) and cell == cell.upper() for cell in cells):
        gaps = declared | {""}  # among two-letter codes, NA is Namibia or North America
    return pd.Series([None if cell.casefold() in gaps else cell for cell in cells])
