"""Fills in the grading worksheet that the instructor downloaded from Moodle."""

import re
from dataclasses import replace
from pathlib import Path

from autograder.common.errors import UserError
from autograder.common.spreadsheet import Sheet, title_key
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import Standing
from autograder.intake.roster import name_in
from autograder.record.attempt import Sender
from autograder.record.names import folded, words
from autograder.reports.absent import without_standing
from autograder.reports.filling import Column, Rows, fill, match_by_name, pick_column, read_number

# Moodle translates its titles and its words.
_GRADE = ("grade", "bewertung", "note", "calificación", "valutazione", "nota", "cijfer", "ocena")
_NO = ("no", "nein", "non", "nee", "não", "nie")
_NAME = 1  # the column's position
_REMEMBERED = "moodle participants"  # the kind of record that has them

UPLOAD_ORDER = (
    "In Moodle, upload the marks before the feedback, or it will skip them as out of date. If "
    "the feedback is there already, download a new worksheet and export the marks into that."
)

Participants = dict[str, str]  # the names in a lesson's worksheet, by number


def fill_moodle(
    state: OpenLesson,
    standings: list[Standing],
    path: Path,
    title: str | None,
    encoding: str | None,
    with_zeros: bool,
) -> tuple[bytes, list[str]]:
    """Return the file with the marks in it, and notes on what was done."""
    needs = "an Identifier column. Download the assignment's grading worksheet, and give that file"
    sheet = Sheet.read(path, _is_header, needs, encoding)
    position = pick_column(
        sheet, path, [title] if title else _GRADE, list(range(len(sheet.titles)))
    )
    # After the grade come its maximum, and whether it can be changed.
    can_change = sheet.column("gradecanbechanged") or position + 2
    locked = [row for row in sheet.rows() if sheet.get(row, can_change).casefold() in _NO]
    closed = dict.fromkeys(locked, "Moodle has their grade locked or overridden")
    column = Column(sheet, position, _maximum(sheet, position), closed, allows_extra=False)
    names = {row: name_in(sheet, row) or sheet.get(row, _NAME) for row in sheet.rows()}
    matched = _match_people(sheet, names, standings)
    placed = {standing.student.id for standing in matched.values()}
    left = {row: name for row, name in names.items() if row not in matched}
    known = _match_people(sheet, left, without_standing(state, standings))
    gone = {row for row, s in known.items() if s.student.id in state.class_list.leavers}
    groups = _match_groups(sheet, [s for s in standings if s.student.id not in placed])
    groups = {row: standing for row, standing in groups.items() if row not in gone}
    listed = [s for s in standings if not (s.group and groups)] + list(groups.values())
    left = {row: name for row, name in left.items() if row not in groups}
    notes = fill(state, column, Rows(groups | matched, left, known), listed, with_zeros)
    seen = {_number(sheet, row): name for row, name in names.items()}
    state.records.put(_REMEMBERED, "", participants(state) | seen)
    return sheet.as_bytes(), [*notes, UPLOAD_ORDER]


def participants(state: OpenLesson) -> Participants:
    """Return everyone who was in a worksheet that this lesson's marks went into."""
    return state.records.get(_REMEMBERED, Participants) or {}


def is_safe_folder(standing: Standing, sender: Sender, in_worksheet: Participants) -> bool:
    """Whether feedback under the sender's number can reach nobody else.

    Older releases read a group's number as a participant's, and newer ones the reverse. So a
    group's is safe only if no participant has it.
    """
    is_group = sender.is_group or bool(standing.submission.members)
    if not in_worksheet:
        return not is_group
    if sender.participant not in in_worksheet:
        return True
    return _is_their_row(sender, in_worksheet[sender.participant]) and not is_group


def _number(sheet: Sheet, row: int) -> str:
    return re.sub(r"\D", "", sheet.get(row, 0))


def _is_header(rows: list[list[str]]) -> bool:
    below = next((row for row in rows[1:] if any(row)), [""])
    is_identifier = re.compile(r"\D+\d+").fullmatch
    has_titles = len(rows[0]) > 2 and any(rows[0]) and not is_identifier(rows[0][0])
    return has_titles and bool(is_identifier(below[0]))


def _maximum(sheet: Sheet, position: int) -> float | None:
    """Return the maximum grade, or refuse a scale, whose steps stand in its place."""
    at = sheet.column("maximumgrade", "scale") or position + 1
    text = next(filter(None, (sheet.get(row, at) for row in sheet.rows())), "")
    if text and (title_key(sheet.titles[at]) == "scale" or "\n" in text):
        raise UserError(
            "This assignment is graded on a scale, so Moodle would drop or misread numbers. Change "
            "its grade type to Point and download the worksheet again, or use --to csv."
        )
    return read_number(text)


def _match_people(
    sheet: Sheet, names: dict[int, str], standings: list[Standing]
) -> dict[int, Standing]:
    """Find each row's student by participant number or else by address or, if unique, by name."""
    by_number = {_number(sheet, row): row for row in names}
    by_email = {sheet.first(row, "emailaddress").casefold(): row for row in names}
    matched = {}
    others = []
    for standing in standings:
        sender = standing.submission.sender_at("Moodle")
        if not sender or standing.group:
            others.append(standing)
        # A group's folder has a number too, which is no participant's.
        elif (row := by_number.get(sender.participant)) is not None and _is_their_row(
            sender, names[row]
        ):
            matched[row] = standing
    for standing in others:
        if standing.student.email and (row := by_email.get(standing.student.email.casefold())):
            matched.setdefault(row, standing)
    return matched | match_by_name(names, matched, others)


def _is_their_row(sender: Sender, name: str) -> bool:
    """Whether the worksheet's name is the sender's, which may also hold a group or a username."""
    wanted = set(words(name))
    agrees = wanted <= set(words(sender.name)) or folded(name) == folded(sender.name)
    return sender.is_anonymous or (bool(wanted) and agrees)


def _match_groups(sheet: Sheet, standings: list[Standing]) -> dict[int, Standing]:
    """Give each group's standing to the rows that name it, in the column that names most groups."""
    by_name = {
        folded(sender.name): replace(s, student=s.group or s.student)
        for s in standings
        if (sender := s.submission.sender_at("Moodle"))
    }
    named = sheet.column("group")
    columns = range(_NAME + 1, len(sheet.titles)) if named is None else [named]
    options = [
        {
            row: by_name[name]
            for row in sheet.rows()
            if (name := folded(sheet.get(row, at))) in by_name
        }
        for at in columns
    ]
    return max(options, key=len, default={})
