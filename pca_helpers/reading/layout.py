"""Finds the table among a file's titles and footnotes."""

import re
from itertools import dropwhile, islice, pairwise, zip_longest
from statistics import median_high

from pca_helpers.reading.cells import Cell, Column, Rows
from pca_helpers.reading.columns import as_text, is_gap, is_number
from pca_helpers.validation import InputError, listed

_NOTE = re.compile(r"[#*†‡©]\D|(sources?|notes?|footnotes?)\b|[^:\d]+: |\(\d+ rows?\)", re.I)
_NO_UNIT = re.compile(r"units?|:?-+:?", re.I)
_YEAR = re.compile(r"(19|20)\d\d")
_TOTAL = re.compile(
    r"(grand )?total[es]?|sum(a|me)?|somme|gesamt|mean|average|moyenne|mittelwert|media|promedio",
    re.I,
)


def find_table(
    cells: Rows, header_row: int | None, missing: set[str]
) -> tuple[dict[str, Column], list[int], list[str]]:
    """Return the columns by name, the numbers of their rows, and notes on what was left out."""
    start = _find_header(cells, missing) if header_row is None else header_row
    if start != 0 and start not in cells:
        raise InputError(
            f"Row {start!r} is empty. Give header_row as a spreadsheet counts, from 1."
        )
    header = cells.get(start) or [f"V{i + 1}" for i in range(max(map(len, cells.values())))]
    rows = {number: row for number, row in cells.items() if number > start}
    left_out = {
        "a title": [number for number in cells if number < start],
        "units": _units(rows, missing) if start else [],
        "notes": _footnotes(rows, _filled(header)),
    }
    notes = []
    for what, part in left_out.items():
        if part:
            span = f"rows {part[0]} to {part[-1]}" if part[1:] else f"row {part[0]}"
            notes.append(f"Left out {span}, as {what}: {_first(cells[part[0]])[:50]!r}")
        for number in part:
            rows.pop(number, None)
    if not rows:
        raise InputError(f"There is no data below the column names in row {start}.")
    columns = _columns(header, rows, start)
    if header_row is None and _is_data(columns):
        raise InputError(
            f"Row {start} holds numbers where column names should be. Pass header_row=0 if the "
            f"file has no names, or header_row={start} if those numbers are the names."
        )
    width = max(position for position, name in enumerate(header, 1) if name != "")
    if short := [number for number, row in rows.items() if len(row) < width]:
        notes.append(f"These rows end early, so their last values are missing: {listed(short)}.")
    if totals := [number for number, row in rows.items() if _TOTAL.fullmatch(_first(row))]:
        label = _first(rows[totals[0]])
        notes.append(f"Row {totals[0]} is called {label!r}. Drop it if it is not an observation.")
    return columns, list(rows), notes


def _first(row: list[Cell]) -> str:
    return next(as_text(cell) for cell in row if cell != "")


def _filled(row: list[Cell]) -> int:
    return len(row) - row.count("")


def _find_header(cells: Rows, missing: set[str]) -> int:
    """The first row that is about as wide as the data, and is not a remark above the names."""

    def could_be_names(number: int, or_years: bool = False) -> bool:
        row = [cell for cell in cells[number] if not (or_years and _YEAR.fullmatch(as_text(cell)))]
        data = (is_number(cell) or is_gap(cell, missing) for cell in row if cell != "")
        below = next((row for later, row in cells.items() if later > number), [])
        return not any(data) and any(is_number(cell) or is_gap(cell) for cell in below)

    filled = {number: _filled(row) for number, row in islice(cells.items(), 2000)}
    uncommented = next(dropwhile(lambda number: _first(cells[number])[0] == "#", filled), None)
    if uncommented and could_be_names(uncommented):
        filled = {number: count for number, count in filled.items() if number >= uncommented}
    usual = median_high([count for count in filled.values() if count > 1] or [1])
    wide = [number for number, count in filled.items() if count >= max(usual - 1, min(usual, 2))]
    for number, following in pairwise(wide):
        apart = following > number + 1 or filled[number] < usual or _is_remark(cells[number])
        wider = filled[following] - filled[number]
        if not (wider >= 0 and apart and could_be_names(following, or_years=wider > 1)):
            return number
    return wide[-1]


def _is_remark(row: list[Cell]) -> bool:
    return bool(_NOTE.match(_first(row) + " "))


def _units(rows: Rows, missing: set[str]) -> list[int]:
    """The first row, if it has words above the numbers and no name of its own."""
    if len(rows) < 2:
        return []
    (number, row), (_, below) = islice(rows.items(), 2)
    said = [(cell, under) for cell, under in zip(row, below, strict=False) if cell != ""]
    units = all(
        _NO_UNIT.fullmatch(as_text(cell))
        or (is_number(under) and not is_number(cell) and not is_gap(cell, missing))
        for cell, under in said
    )
    dashes = all(is_gap(cell) for cell, _ in said) and len(said) == _filled(below)
    return [number] if units and len(said) > 1 and not dashes and any(map(is_number, below)) else []


def _footnotes(rows: Rows, width: int) -> list[int]:
    """The rows at the end that hold prose and no data."""
    tail: list[int] = []
    for number in reversed(rows):
        row = rows[number]
        if any(map(is_number, row)) and not (_is_remark(row) and _filled(row) < width):
            break
        tail.insert(0, number)
    for position, number in enumerate(tail):
        row = rows[number]
        prose = _is_remark(row) or (_filled(row) == 1 and len(_first(row).split()) > 8)
        set_apart = number - 1 not in rows or len(row) == 1 or prose
        if (set_apart and _filled(row) < width) or (_is_remark(row) and len(tail) < len(rows)):
            return tail[position:]
    return []


def _columns(header: list[Cell], rows: Rows, start: int) -> dict[str, Column]:
    """Pad short rows, and leave out columns that have neither a name nor a value."""
    if header[1:] and all(len(row) == len(header) + 1 and row[-1] != "" for row in rows.values()):
        header = ["", *header]  # R's write.table gives its row names no heading
    for number, row in rows.items():
        if len(row) > len(header) and _filled(row[len(header) :]):
            raise InputError(
                f"Row {number} has more cells than there are column names in row {start}. Put "
                "quotes round any value that holds the separator, or give the right header_row."
            )
    used = [
        column
        for column in zip_longest(header, *rows.values(), fillvalue="")
        if column.count("") < len(column)
    ]
    names = [" ".join(as_text(column[0]).split()) for column in used]
    names[1:] = [name or f"V{number}" for number, name in enumerate(names[1:], 2)]
    if len(set(names)) < len(names):
        repeated = listed({name: None for name in names if names.count(name) > 1})
        raise InputError(
            f"More than one column in row {start} is called {repeated}. Rename them in the file, "
            "or pass header_row=0 if that row holds data."
        )
    return {name: column[1:] for name, column in zip(names, used, strict=True)}


def _is_data(columns: dict[str, Column]) -> bool:
    """Whether the supposed names are numbers wherever the first row is, years apart."""
    above = [name for name, cells in columns.items() if name and is_number(cells[0])]
    return all(map(is_number, above)) and not all(map(_YEAR.fullmatch, above))
