"""Finds the table among a file's titles and footnotes."""

import re
from itertools import pairwise
from statistics import median_high

from pca_helpers.reading.cells import Cell, Rows
from pca_helpers.reading.columns import as_text, is_number
from pca_helpers.validation import InputError, listed

_NOTE = re.compile(r"[#*†‡©]\D|(sources?|notes?|footnotes?)\b|[^:\d]+: |\(\d+ rows?\)", re.I)
_TOTAL = re.compile(r"(grand )?totals?|sum|mean|average", re.I)


def find_table(cells: Rows, header_row: int | None) -> tuple[list[str], Rows, list[str]]:
    """Return the column names, the rows of data, and notes on all that was left out."""
    start = _find_header(cells) if header_row is None else header_row
    if start != 0 and start not in cells:
        raise InputError(f"Row {start} is empty. Give header_row as a spreadsheet counts, from 1.")
    header = cells.get(start) or [f"V{i + 1}" for i in range(max(map(len, cells.values())))]
    rows = {number: row for number, row in cells.items() if number > start}
    for number in _footnotes(rows, _filled(header)):
        del rows[number]
    if not rows:
        raise InputError(f"There is no data below the column names in row {start}.")
    names, body = _square_up(header, rows, start)
    if header_row is None and _is_data(names, body):
        raise InputError(
            f"Row {start} holds numbers where column names should be. Pass header_row=0 if the "
            f"file has no names, or header_row={start} if those numbers are the names."
        )
    left_out = [number for number in cells if number != start and number not in rows]
    notes = [
        f"Left out row {part[0]}{f' to {part[-1]}' * (len(part) > 1)}, as {what}: "
        f"{next(as_text(cell) for cell in cells[part[0]] if cell != '')[:50]!r}"
        for what, part in (
            ("a title", [number for number in left_out if number < start]),
            ("notes", [number for number in left_out if number > start]),
        )
        if part
    ]
    if _TOTAL.fullmatch(label := as_text(body[max(body)][0])):
        notes.append(f"Row {max(body)} is called {label!r}. Drop it if it is not an observation.")
    return names, body, notes


def _filled(row: list[Cell]) -> int:
    return len(row) - row.count("")


def _find_header(cells: Rows) -> int:
    """The first row that is about as wide as the data, and is not a remark."""
    usual = median_high([_filled(row) for row in cells.values() if _filled(row) > 1] or [1])
    wide = [
        number for number, row in cells.items() if _filled(row) >= max(usual - 1, min(usual, 2))
    ]
    for number, following in pairwise(wide):
        row, below = cells[number], cells[following]
        above_the_names = _filled(below) >= _filled(row) and not any(map(is_number, below))
        stands_apart = following > number + 1 or _filled(row) < usual or _is_remark(row)
        if not (above_the_names and stands_apart and _has_numbers(cells, after=following)):
            return number
    return wide[0]


def _has_numbers(cells: Rows, after: int) -> bool:
    return any(map(is_number, next((cells[n] for n in cells if n > after), [])))


def _is_remark(row: list[Cell]) -> bool:
    first = next(as_text(cell) for cell in row if cell != "")
    return bool(_NOTE.match(first + " "))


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
        prose = _is_remark(row) or max(len(as_text(cell).split()) for cell in row) > 4
        set_apart = number - 1 not in rows or len(row) == 1 or prose
        if (set_apart and _filled(row) < width) or (_is_remark(row) and len(tail) < len(rows)):
            return tail[position:]
    return []


def _square_up(header: list[Cell], rows: Rows, start: int) -> tuple[list[str], Rows]:
    """Pad short rows, and leave out columns that have neither a name nor a value."""
    if all(len(row) == len(header) + 1 and row[-1] != "" for row in rows.values()):
        header = ["", *header]  # R's write.table gives its row names no heading
    for number, row in rows.items():
        if _filled(row[len(header) :]):
            raise InputError(
                f"Row {number} has more cells than there are column names in row {start}. Put "
                "quotes round any value that holds the separator, or give the right header_row."
            )
    padded = {number: row + [""] * (len(header) - len(row)) for number, row in rows.items()}
    used = [
        position
        for position, name in enumerate(header)
        if name != "" or any(row[position] != "" for row in padded.values())
    ]
    names = [" ".join(as_text(header[position]).split()) for position in used]
    names[1:] = [name or f"V{number}" for number, name in enumerate(names[1:], 2)]
    if len(set(names)) < len(names):
        repeated = listed({name: None for name in names if names.count(name) > 1})
        raise InputError(
            f"More than one column in row {start} is called {repeated}. Rename them in the file, "
            "or pass header_row=0 if that row holds data."
        )
    return names, {number: [row[position] for position in used] for number, row in padded.items()}


def _is_data(names: list[str], body: Rows) -> bool:
    """Whether the supposed names are numbers wherever the first row is, years apart."""
    first = next(iter(body.values()))
    above = [name for name, cell in zip(names, first, strict=True) if name and is_number(cell)]
    years = all(re.fullmatch(r"(19|20)\d\d", name) for name in above)
    return all(map(is_number, above)) and not years
