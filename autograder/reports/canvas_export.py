"""Fills in the gradebook that the instructor exported from Canvas."""

import re
from pathlib import Path

from autograder.common.errors import UserError
from autograder.common.progress import counted
from autograder.common.spreadsheet import Sheet, title_key
from autograder.gradebook.exported import exported_as_excused
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import Standing
from autograder.intake.roster import name_in
from autograder.record.names import is_test_student
from autograder.reports.absent import without_standing
from autograder.reports.filling import Column, Rows, fill, match_by_name, pick_column, read_number

EXCUSED = "EX"
_CLOSED = {
    EXCUSED: "the file has them excused (EX). Clear that in Canvas, or run `pca-course excuse`",
    "N/A": "Canvas has not assigned it to them (N/A)",
}
_REMEMBERED = "canvas column"  # the kind of record that has its title
_NUMBER = re.compile(r"\(\d+\)$")  # Canvas's own for an assignment, which ends its title


def read_canvas(path: Path, encoding: str | None) -> Sheet:
    needs = "the columns Student and ID. Export it from Canvas's gradebook, and give that file"
    return Sheet.read(path, lambda rows: "id" in rows[0][1:4] and len(rows[0]) > 2, needs, encoding)


def canvas_column(state: OpenLesson, sheet: Sheet, path: Path, title: str | None) -> int:
    """Return the column with this title; else the one used last time; else the lesson's own."""
    # Canvas numbers its assignments, and makes a new one of a column that is added after Section.
    after = range(1 + (sheet.column("section", "id") or 0), len(sheet.titles))
    numbered = [at for at in after if _NUMBER.search(sheet.titles[at])]
    if not title and (last := state.records.get(_REMEMBERED, str)):
        number = _NUMBER.search(last)
        # The number stays when the assignment is renamed.
        if same := [at for at in numbered if number and sheet.titles[at].endswith(number[0])]:
            return same[0]
        title = None if number else last
    title = title or state.lesson.name
    named = [at for at in after if sheet.column(title_key(title)) == at]
    return pick_column(sheet, path, [title], sorted({*numbered, *named}))


def fill_canvas(
    state: OpenLesson, standings: list[Standing], sheet: Sheet, position: int, with_zeros: bool
) -> list[str]:
    """Write one lesson's marks into this column, remember it, and return notes on what was done."""
    rows = [row for row in sheet.rows() if sheet.first(row, "id")]
    maximum = _points_possible(sheet, position)
    names = {row: name_in(sheet, row) or sheet.get(row, 0) for row in rows}
    named_ones = [standing for standing in standings if not standing.is_anonymous]
    anonymous = len(named_ones) < len(standings)
    advice = (
        "Canvas's anonymous names cannot be matched to its gradebook. Once it shows the names, "
        "download the submissions again and grade that file; the marks will follow."
    )
    matched = _match(state, sheet, names, named_ones)
    if anonymous and not matched:
        raise UserError(advice)
    left = {
        row: name for row, name in names.items() if row not in matched and not is_test_student(name)
    }
    others = _match(state, sheet, left, without_standing(state, standings))
    cells = {row: sheet.get(row, position).upper() for row in rows}
    column = Column(sheet, position, maximum, _closed(state, cells, matched), excused=EXCUSED)
    notes = fill(state, column, Rows(matched, left, others), standings, with_zeros)
    state.records.put(_REMEMBERED, "", sheet.titles[position])
    if late := sum(bool(s.penalty) and s.total is not None for s in matched.values()):
        notes.append(
            f"Our late penalty is already taken from {counted(late, 'mark')}. If the course has a "
            "late policy in Canvas, it will take its own as well. Before you upload, turn that "
            "off, or set c.PerDayPenalty.per_cent = 0 and export again."
        )
    return [*notes, advice] if anonymous else notes


def _closed(
    state: OpenLesson, cells: dict[int, str], matched: dict[int, Standing]
) -> dict[int, str]:
    """Return why each closed row can take no mark. Our own EX gives way once it is undone."""
    ours = exported_as_excused(state, "canvas")
    undone = {row for row, s in matched.items() if s.student.id in ours and not s.is_excused}
    return {
        row: _CLOSED[text]
        for row, text in cells.items()
        if text in _CLOSED and not (text == EXCUSED and row in undone)
    }


def _points_possible(sheet: Sheet, position: int) -> float | None:
    above = [sheet.get(row, position) for row in sheet.rows() if not sheet.first(row, "id")]
    # A row about the posting policy may come before it.
    text = next((text for text in above if re.search(r"\d|read only", text)), "")
    is_unclear = re.fullmatch(r"\d{1,3}[.,]\d{3}", text)
    if text and (is_unclear or read_number(text) is None):
        raise UserError(
            f"The points possible for {sheet.titles[position]!r} are {text!r}, which is not a "
            "clear number. Name an assignment's column, and write its points as in 1000 or 12.50."
        )
    return read_number(text)


def _match(
    state: OpenLesson, sheet: Sheet, names: dict[int, str], standings: list[Standing]
) -> dict[int, Standing]:
    """Find each row's student by Canvas's number, by login or, if nobody shares it, by name."""
    by_id = {standing.student.id: standing for standing in standings}
    # A group whose members are not known is at least the work of the one who handed it in.
    by_number = {
        sender.lms_id: s
        for s in standings
        if (sender := s.submission.sender_at("Canvas")) and not s.submission.members
    }
    by_number |= {s.student.lms_user_id: s for s in standings if s.student.lms_user_id}
    matched = {
        row: by_number[number] for row in names if (number := sheet.first(row, "id")) in by_number
    }
    placed = {standing.student.id for standing in matched.values()}
    for row in names:
        student = state.class_list.with_id(sheet.first(row, "sisloginid"))
        if row not in matched and student in by_id and student not in placed:
            matched[row] = by_id[student]
    nameable = [s for s in standings if not s.student.lms_user_id]
    return matched | match_by_name(names, matched, nameable)
