"""Decides which columns are numbers, and reads them whatever the decimal mark."""

import re
from collections.abc import Sequence
from math import nan

import pandas as pd

from pca_helpers.reading.cells import Cell, Rows
from pca_helpers.validation import InputError

_MISSING = {"", "na", "n/a", "n.a.", "<na>", "#n/a", "#na", "nan", "null", "\\n"}
# Among text these could be real values.
_MISSING_NUMBER = _MISSING | {"none", "missing", ".", "..", "...", "-", "--", "–", "—", "?"}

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


def is_number(cell: Cell) -> bool:
    return _number(cell, ".") is not None or _number(cell, ",") is not None


def _number(cell: Cell, decimal: str) -> float | None:
    if not isinstance(cell, str):
        return cell
    text = cell.translate(_PLAIN).strip()
    if not _NUMBER[decimal].fullmatch(text):
        return None
    grouping = "," if decimal == "." else "."
    return float(text.replace(grouping, "").replace(" ", "").replace("'", "").replace(",", "."))


def convert_columns(
    names: list[str],
    rows: Rows,
    missing: Sequence[Cell],
    text: list[str],
    decimal: str | None,
    separator: str,
) -> pd.DataFrame:
    """Build the table: numbers where a column holds numbers, and text elsewhere."""
    declared = {as_text(value).strip().casefold() for value in missing}
    columns = dict(zip(names, zip(*rows.values(), strict=True), strict=True))
    numeric = {}
    for name, cells in columns.items():
        gaps = declared | _MISSING_NUMBER
        found = {
            n: c for n, c in zip(rows, cells, strict=True) if as_text(c).casefold() not in gaps
        }
        if name not in text and _mostly_numbers(list(found.values())):
            numeric[name] = found
    decimal = decimal or _decimal_mark(numeric, separator)
    codes = [value for value in missing if not isinstance(value, str)]
    table = {}
    for name, cells in columns.items():
        if name in numeric:
            values = _numbers(name, numeric[name], decimal)
            column = pd.Series([values.get(number, nan) for number in rows], dtype=float)
            column = column.mask(column.isin(codes))
            whole = ((column % 1 == 0) & (column.abs() < 2**53)).all()
            table[name] = column.astype("int64") if whole else column
        else:
            table[name] = _texts([as_text(cell) for cell in cells], declared)
    return pd.DataFrame(table)


def _mostly_numbers(cells: list[Cell]) -> bool:
    # Distinct values count too: one phrase for "no data" may fill most of a numeric column.
    distinct = set(cells)
    words = {cell for cell in distinct if not is_number(cell)}
    return 2 * len(words) <= len(distinct) or 2 * sum(cell in words for cell in cells) < len(cells)


def _decimal_mark(columns: dict[str, dict[int, Cell]], separator: str) -> str:
    """Let the cells that can be read in only one way vote on the decimal mark."""
    votes, unclear = 0, None
    for name, cells in columns.items():
        for row, cell in cells.items():
            if isinstance(cell, str) and ("," in cell or "." in cell):
                point, comma = _number(cell, "."), _number(cell, ",")
                votes += (comma is None) - (point is None)
                if point is not None and comma is not None and ("," in cell or separator == ";"):
                    unclear = unclear or f"{cell!r} in column {name!r}, row {row},"
            if abs(votes) > 100:
                break
    if votes == 0 and unclear:
        raise InputError(
            f"{unclear} could have a decimal mark or a thousands mark. "
            'Say which is the decimal mark, with decimal="," or decimal=".".'
        )
    return "," if votes < 0 else "."


def _numbers(name: str, cells: dict[int, Cell], decimal: str) -> dict[int, float]:
    values = {}
    for row, cell in cells.items():
        value = _number(cell, decimal)
        if value is None:
            fix = f"If it means that the value is missing, pass missing=[{cell!r}]"
            if is_number(cell):
                fix = f"The other numbers have {decimal!r} as their decimal mark, so correct it"
            raise InputError(
                f"Column {name!r} is mostly numbers, but row {row} holds {cell!r}. {fix}. "
                f"To keep the column as text, pass text=[{name!r}]."
            )
        values[row] = value
    percentages = [row for row, cell in cells.items() if isinstance(cell, str) and "%" in cell]
    if 0 < len(percentages) < len(cells):
        raise InputError(
            f"In column {name!r}, row {percentages[0]} has a % sign and other rows have none. "
            "Write them all in the same way."
        )
    return values


def _texts(cells: list[str], declared: set[str]) -> pd.Series:
    gaps = declared | _MISSING
    if all(len(cell) in (0, 2) and cell == cell.upper() for cell in cells):
        gaps = declared | {""}  # among two-letter codes, NA is Namibia or North America
    return pd.Series([None if cell.casefold() in gaps else cell for cell in cells])
