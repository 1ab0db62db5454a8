"""Marks as a plain CSV, or written into the gradebook file that the instructor downloaded."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.common.errors import UserError
from autograder.common.spreadsheet import Sheet, title_key, write_rows
from autograder.course.lesson import Lesson
from autograder.gradebook.standings import Standing
from autograder.intake.identity import Student, folded

# Moodle translates its titles.
_GRADE = ("grade", "bewertung", "note", "calificación", "valutazione", "nota", "cijfer", "ocena")


@dataclass(frozen=True)
class Filled:
    content: bytes
    notes: list[str]


def plain_csv(lesson: Lesson, standings: list[Standing], absent: list[Student]) -> Filled:
    titles = "student_id name email lms_id score max_score late_penalty status notes"
    rows = [titles.split()]
    most = _number(lesson.points)
    for standing in standings:
        who, penalty = standing.student, _number(standing.penalty or None)
        marks = [_number(standing.total), most, penalty, standing.status]
        rows.append(
            [who.id, who.name, who.email, who.lms_user_id, *marks, " ".join(standing.attention)]
        )
    rows += [
        [s.id, s.name, s.email, s.lms_user_id, "", most, "", "not handed in", ""] for s in absent
    ]
    # Without the mark, Excel misreads accented names.
    return Filled(write_rows(rows).encode("utf-8-sig"), [])


def canvas(path: Path, lesson: Lesson, standings: list[Standing], title: str | None) -> Filled:
    needs = "the columns Student and ID. Export it from Canvas's gradebook, and give that file"
    sheet = Sheet.read(path, lambda rows: "id" in rows[0][1:4] and len(rows[0]) > 2, needs)
    assignments = [at for at, text in enumerate(sheet.titles) if re.search(r"\(\d+\)$", text)]
    fitting = [at for at, text in enumerate(sheet.titles) if folded(lesson.name) in folded(text)]
    only = assignments if len(assignments) == 1 else []
    column = _column(sheet, path, title, fitting or only, assignments)
    ids = {row: sheet.get(row, sheet.column("id")) for row in sheet.rows()}
    names = {row: sheet.get(row, 0) for row in ids if ids[row]}
    possible = [sheet.get(row, column) for row in ids if not ids[row]]
    most = next(filter(None, map(_read_number, possible)), None)
    logins = {row: sheet.get(row, sheet.column("sisloginid")) for row in names}
    keys = {row: [f"lms {ids[row]}", f"id {logins[row].casefold()}"] for row in names}
    by_key = {f"id {s.student.id.casefold()}": s for s in standings if not s.student.lms_user_id}
    by_key |= {f"lms {s.student.lms_user_id}": s for s in standings if s.student.lms_user_id}
    nameable = [s for s in standings if not s.student.lms_user_id]
    matched = _match(keys, by_key, names, nameable)
    return _fill(sheet, column, matched, dict.fromkeys(names, most), lesson, standings)


def moodle(path: Path, lesson: Lesson, standings: list[Standing], title: str | None) -> Filled:
    def is_header(rows: list[list[str]]) -> bool:
        below = next((row for row in rows[1:] if any(row)), [""])
        is_data = re.compile(r"\D+\d+").fullmatch
        return (
            len(rows[0]) > 2
            and any(rows[0])
            and not is_data(rows[0][0])
            and bool(is_data(below[0]))
        )

    needs = "an Identifier column. Download the assignment's grading worksheet, and give that file"
    sheet = Sheet.read(path, is_header, needs)
    fitting = [at for at, text in enumerate(sheet.titles) if title_key(text) in _GRADE]
    column = _column(sheet, path, title, fitting, list(range(len(sheet.titles))))
    rows = sheet.rows()
    emails = {row: sheet.get(row, sheet.column("emailaddress")).casefold() for row in rows}
    keys = {row: [*re.findall(r"\d+$", sheet.get(row, 0)), emails[row]] for row in rows}
    by_key = {s.details.participant or s.student.email.casefold(): s for s in standings}
    by_key.pop("", None)
    names = {row: sheet.get(row, 1) for row in rows}
    matched = _match(keys, by_key, names, [s for s in standings if not s.details.participant])
    maximum = sheet.column("maximumgrade") or column + 1
    most = {row: _read_number(sheet.get(row, maximum)) for row in rows}
    return _fill(sheet, column, matched, most, lesson, standings)


def _column(
    sheet: Sheet, path: Path, title: str | None, fitting: list[int], all_of: list[int]
) -> int:
    if title:
        keys = [title_key(re.sub(r"\(\d+\)$", "", text)) for text in sheet.titles]
        fitting = [
            at
            for at, key in enumerate(keys)
            if title_key(title) in (key, title_key(sheet.titles[at]))
        ]
    if len(fitting) != 1:
        choices = (
            ", ".join(repr(sheet.titles[at]) for at in all_of) or "none yet; make it in your LMS"
        )
        raise UserError(
            f"Say which column of {path.name} to fill in, with --column. It has {choices}."
        )
    return fitting[0]


def _match(
    keys: Mapping[int, list[str]],
    by_key: Mapping[str, Standing],
    names: Mapping[int, str],
    nameable: list[Standing],
) -> dict[int, Standing]:
    """Find each row's student by the LMS's number or, if nobody shares it, by name."""
    matched = {row: by_key[key] for row in keys for key in reversed(keys[row]) if key in by_key}
    spelt = {row: Student.named("", name).spellings for row, name in names.items()}
    in_sheet = Counter(spelling for spellings in spelt.values() for spelling in spellings)
    in_class = Counter(spelling for s in nameable for spelling in s.student.spellings)
    placed = {standing.student.id for standing in matched.values()}
    by_name = {
        spelling: standing
        for standing in nameable
        for spelling in standing.student.spellings
        if in_sheet[spelling] == in_class[spelling] == 1 and standing.student.id not in placed
    }
    return {row: by_name[s] for row in spelt for s in spelt[row] if s in by_name} | matched


def _fill(
    sheet: Sheet,
    column: int,
    matched: Mapping[int, Standing],
    most: Mapping[int, float | None],
    lesson: Lesson,
    standings: list[Standing],
) -> Filled:
    if not matched:
        raise UserError(
            "No graded student is in that file. Download it for this course and assignment."
        )
    numbers = [sheet.get(row, at) for row in sheet.rows()[:50] for at in range(len(sheet.titles))]
    decimal = "," if any(re.fullmatch(r"\d+,\d\d?", text) for text in numbers) else "."
    notes = []
    for row, standing in matched.items():
        before, out_of = sheet.get(row, column), most[row] or lesson.points
        if before.upper() == "EX" or (before and standing.total is None):
            notes.append(f"{standing.student.id} keeps the {before} that is in the file.")
        elif standing.total is not None:
            if out_of != lesson.points:
                notes.append(f"Marks are scaled from {lesson.points:g} to the file's {out_of:g}.")
            mark = round(standing.total * out_of / (lesson.points or 1), 2)
            sheet.set(row, column, _number(mark).replace(".", decimal))
            if _read_number(before) not in (None, mark):
                notes.append(
                    f"{standing.student.id} had {before} in the file, and now has {mark:g}."
                )
    placed = {standing.student.id for standing in matched.values()}
    if lost := [s.student.id for s in standings if s.student.id not in placed]:
        notes.append(f"These have no row of their own in the file: {', '.join(lost)}.")
    return Filled(sheet.as_bytes(), list(dict.fromkeys(notes)))


def _number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2):g}"


def _read_number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else None
