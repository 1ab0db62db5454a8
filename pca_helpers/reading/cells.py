"""From a file to rows of cells."""

import csv
import io
import re
import zipfile
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

from pca_helpers.validation import InputError, listed

MAX_FILE_MB = 100
MAX_UNPACKED_MB = 1000

Cell = str | float
Rows = dict[int, list[Cell]]  # by row number, from 1, without the empty rows


def read_cells(path: Path, sheet: str | int | None, encoding: str | None) -> tuple[Rows, str]:
    """Return the file's rows, and their separator ("" for a workbook)."""
    try:
        if path.stat().st_size > MAX_FILE_MB * 1e6:
            raise InputError(f"{path.name} is over {MAX_FILE_MB} MB. Use pandas.read_csv for it.")
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot open {str(path)!r}: {error.strerror}. Put the file in the notebook's folder, "
            "and check its name."
        ) from None
    is_workbook = raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    grid, separator = (_sheet(raw, sheet), "") if is_workbook else _delimited(raw, encoding)
    rows = {number: row for number, row in enumerate(grid, 1) if row.count("") < len(row)}
    if not rows:
        raise InputError(f"{path.name} is empty. Save the table again.")
    return rows, separator


def _sheet(raw: bytes, sheet: str | int | None) -> list[list[Cell]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if raw.startswith(b"PK"):
            entries = zipfile.ZipFile(io.BytesIO(raw)).infolist()
            if sum(entry.file_size for entry in entries) > MAX_UNPACKED_MB * 1e6:
                raise InputError(f"This workbook unpacks to over {MAX_UNPACKED_MB} MB. Trim it.")
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        names = book.sheet_names
        if sheet is None:
            matches = [name for name in names if book.get_sheet_by_name(name).height] or names[:1]
        else:
            wanted = str(sheet).strip().casefold()
            matches = [name for name in names if name.strip().casefold() == wanted]
            matches = matches or [name for position, name in enumerate(names) if position == sheet]
        if len(matches) != 1:
            raise InputError(f"Choose one of these sheets with sheet=...: {listed(names, 30)}.")
        grid = book.get_sheet_by_name(matches[0]).to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"This is not a workbook that can be read ({error}). If it is a zip, unpack it; "
            "otherwise save it again as .xlsx or .csv, without a password."
        ) from None
    return [[_cell(value) for value in row] for row in grid]


def _cell(value: Any) -> Cell:
    return float(value) if type(value) in (int, float) else str(value).strip()


def decode_text(raw: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Return a file's text, and the encoding that it was in."""
    from bs4 import UnicodeDammit

    read = UnicodeDammit(raw, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252"])
    return read.unicode_markup or "", read.original_encoding or "utf-8"


def _delimited(raw: bytes, encoding: str | None) -> tuple[list[list[Cell]], str]:
    text, _ = decode_text(raw, encoding)
    if re.search("[\0-\x08]", text) or text.lstrip().startswith(("%PDF", "<", "{", "[{")):
        raise InputError("This file is not a table. Export the data as CSV (UTF-8) or as .xlsx.")

    def split(separator: str) -> Any:
        lines: Any = io.StringIO(text.rstrip("\x1a"), newline=None)
        if separator == " ":
            lines = (line.strip() for line in lines)
        return csv.reader(lines, delimiter=separator, skipinitialspace=True)

    def agreement(separator: str) -> float:
        widths = Counter(len(row) for row in islice(split(separator), 500) if len(row) > 1)
        # Spaces also occur inside names, so they must do far better than a real separator.
        return max(widths.values(), default=0) / (2 if separator == " " else 1)

    try:
        separator = max("\t;|, ", key=agreement)
        grid = [[cell.strip() for cell in row] for row in split(separator)]
    except csv.Error:
        raise InputError("A cell runs on for pages. Look for a quote that is not closed.") from None
    return grid, separator
