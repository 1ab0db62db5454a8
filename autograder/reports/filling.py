"""Writes marks into one column of a file from an LMS, and says what it did."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder.common.errors import UserError
from autograder.common.progress import counted
from autograder.common.spreadsheet import Sheet, title_key
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import Standing
from autograder.record.names import Student, pair_by_name
from autograder.reports.absent import (
    Absent,
    absence_notes,
    has_handed_in,
    has_time_left,
    named,
    require_known_owners,
)

_EMPTY = ("", "-")


@dataclass
class Column:
    """The column to fill in, and what the LMS will accept there."""

    sheet: Sheet
    position: int
    maximum: float | None
    closed: dict[int, str] = field(default_factory=dict)  # by row: why it cannot take a mark
    allows_extra: bool = True
    excused: str = ""  # what stands for an excusal, if the file can carry one


@dataclass
class Rows:
    """Whose the rows of the file are."""

    matched: dict[int, Standing]  # those who have handed in, have a total or are excused
    left: dict[int, str]  # the name in each of the other students' rows
    known: dict[int, Standing]  # those of `left` who are in the class, or have left it


def pick_column(sheet: Sheet, path: Path, titles: Collection[str], options: list[int]) -> int:
    """Return the one of these columns that has one of these titles, with or without its number."""
    wanted = set(map(title_key, titles))

    def keys(text: str) -> set[str]:
        return {title_key(text), title_key(re.sub(r"\(\d+\)$", "", text))}

    fitting = [at for at in options if wanted & keys(sheet.titles[at])]
    if len(fitting) != 1:
        choices = ", ".join(repr(sheet.titles[at]) for at in options)
        raise UserError(
            f"Say which column of {path.name} to fill in, with --column. It has "
            f"{choices or 'none yet; make it in your LMS'}."
        )
    return fitting[0]


def match_by_name(
    names: Mapping[int, str], matched: Mapping[int, Standing], nameable: list[Standing]
) -> dict[int, Standing]:
    """Return further rows for those of `nameable` whose name fits one row and no other student."""
    placed = {standing.student.id for standing in matched.values()}
    left = {s.student.id: s for s in nameable if s.student.id not in placed}
    rows = {f"spreadsheet row {row}": row for row in names}
    in_sheet = [Student.named(key, names[row]) for key, row in rows.items()]
    pairs = pair_by_name([standing.student for standing in left.values()], in_sheet)
    return {rows[key]: left[own] for own, key in pairs.items() if rows[key] not in matched}


def fill(
    state: OpenLesson, column: Column, rows: Rows, standings: list[Standing], with_zeros: bool
) -> list[str]:
    """Write each final mark into its row, and return notes on all that a person should know."""
    if not rows.matched:
        raise UserError(
            "No graded student is in that file. Download it for this course and assignment."
        )
    sheet = column.sheet
    points = state.lesson.points
    out_of = column.maximum or points
    cells = [sheet.get(row, at) for row in sheet.rows()[:50] for at in range(len(sheet.titles))]
    decimal = "," if any(re.fullmatch(r"[\d.]*\d,\d\d?", text) for text in cells) else "."
    notes = []
    written = 0
    for row, standing in rows.matched.items():
        before = sheet.get(row, column.position)
        who = standing.student.label
        if standing.is_excused:
            notes += _excuse(column, row, who)
        elif row in column.closed:
            notes.append(f"{who} was not given a mark: {column.closed[row]}.")
        elif standing.total is not None:
            mark = round(standing.total * out_of / (points or 1), 2)
            if not (column.allows_extra or 0 <= mark <= out_of):
                notes.append(
                    f"{who} has {mark:g}, which the LMS would drop, so is given its nearest limit."
                )
                mark = min(max(mark, 0), out_of)
            sheet.set(row, column.position, as_number(mark).replace(".", decimal))
            written += 1
            if before not in _EMPTY and read_number(before) != mark:
                notes.append(f"{who} had {before} in the file, and now has {mark:g}.")
        elif before:
            notes.append(f"{who} keeps the {before} that is in the file.")
    summary = f"Filled in {counted(written, 'mark')} under {sheet.titles[column.position]!r}"
    summary += (
        f", scaled from {points:g} to {out_of:g}." if out_of != points else f", out of {points:g}."
    )
    placed = {standing.student.id for standing in rows.matched.values()}
    lost = [s for s in standings if s.student.id not in placed and has_handed_in(s)]
    if lost:
        labels = [standing.student.label for standing in lost]
        notes.append(f"These have no row of their own in the file: {named(labels)}.")
    if with_zeros:
        require_known_owners(standings, lost)
    notes += _fill_the_rest(state, column, rows, with_zeros)
    return [summary, *dict.fromkeys(notes)]


def _excuse(column: Column, row: int, who: str) -> list[str]:
    before = column.sheet.get(row, column.position)
    if not column.excused:
        return [f"{who} is excused, which this file cannot say. Exclude their grade in the LMS."]
    if row in column.closed:
        return []
    column.sheet.set(row, column.position, column.excused)
    had = "" if before in _EMPTY else f" in place of {before}"
    return [f"{who} is excused, and has {column.excused}{had}."]


def _fill_the_rest(state: OpenLesson, column: Column, rows: Rows, with_zeros: bool) -> list[str]:
    """Account for the rows that have no work. A zero never replaces anything."""
    known = state.class_list
    notes = []
    outsiders = []
    absent = []
    for row, name in rows.left.items():
        student = rows.known[row].student if row in rows.known else None
        who = student.label if student else name
        before = column.sheet.get(row, column.position)
        is_in_class = student.id not in known.leavers if student else not known.has_roster
        if not is_in_class:
            outsiders.append(who)
        elif before in _EMPTY and row not in column.closed:
            absent.append(Absent(who, has_time_left(state, student)))
            if with_zeros and not absent[-1].has_time_left:
                column.sheet.set(row, column.position, "0")
        elif read_number(before) != 0:
            why = column.closed.get(row, f"the file has {before} for them")
            notes.append(f"{who} handed in nothing, which is 0 in our term, but {why}.")
    if outsiders:
        notes.append(f"Left as they are, since they are not in your class: {named(outsiders)}.")
    return notes + absence_notes(state, absent, with_zeros)


def as_number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2):.10g}"


def read_number(text: str) -> float | None:
    """Read "1,000.00", "1.000,00" or "1 000,5". The last point or comma is the decimal mark."""
    match = re.fullmatch(r"(-?\d[\d.,'’\s]*?)(?:[.,](\d+))?", text)
    return float(re.sub(r"[^\d-]", "", match[1]) + "." + (match[2] or "0")) if match else None
