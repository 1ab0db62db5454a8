"""Reads a class list: the instructor's own, nbgrader's, or an LMS's gradebook."""

import re
from pathlib import Path

from autograder.common.errors import UserError
from autograder.common.spreadsheet import Sheet, title_key
from autograder.record.class_list import Enrolment
from autograder.record.names import Student, as_id, is_test_student

_ID = (
    "sisloginid",
    "studentid",
    "id",
    "username",
    "login",
    "studentnumber",
    "idnumber",
    "orgdefinedid",
    "sisuserid",
)
_EMAIL = ("email", "emailaddress")
_NAME = ("name", "fullname", "studentname", "student")
_GROUP = ("group", "groupname", "team", "teamname")


def read_roster(path: Path, encoding: str | None = None) -> list[Enrolment]:
    needs = "a row of column titles that includes id, username or email, and if possible name"
    sheet = Sheet.read(path, lambda rows: bool({*_ID, *_EMAIL} & set(rows[0])), needs, encoding)
    is_canvas = is_canvas_gradebook(sheet)
    roster: dict[str, Enrolment] = {}
    for row in sheet.rows():
        if re.fullmatch(r"\W+", sheet.first(row, *_ID, *_EMAIL)) and not name_in(sheet, row):
            continue  # a rule, or the end of a Markdown fence
        if is_test_student(name_in(sheet, row)):
            continue
        if not (given_id := sheet.first(row, *_ID, *_EMAIL)):
            if is_canvas:  # the row of points possible
                continue
            raise UserError(
                f"Row {row + 1} of {path.name} has no id. Fill it in, or delete the row."
            )
        # In Canvas's gradebook, ID is the number in the names of downloaded files.
        lms_id = sheet.first(row, "lmsuserid", "lmsid", "canvasid") or (
            sheet.first(row, "id") if is_canvas else ""
        )
        email = sheet.first(row, *_EMAIL) or (given_id if "@" in given_id else "")
        student = Student.named(as_id(given_id), name_in(sheet, row), email, lms_id)
        other_ids = tuple(
            as_id(text) for key in _ID if key != "id" and (text := sheet.first(row, key))
        )
        group = None if sheet.column(*_GROUP) is None else sheet.first(row, *_GROUP)
        enrolment = Enrolment(student, other_ids, group)
        if roster.setdefault(student.id.casefold(), enrolment).student != student:
            raise UserError(f"Two students in {path.name} have the id {student.id}. Change one.")
    if not roster:
        raise UserError(f"{path.name} lists no students. Put one in each row below the titles.")
    return list(roster.values())


def is_canvas_gradebook(sheet: Sheet) -> bool:
    titles = [title_key(title) for title in sheet.titles]
    return "section" in titles and (
        "student" in titles or titles[:3] == ["lastname", "firstname", "id"]
    )


def name_in(sheet: Sheet, row: int) -> str:
    first = sheet.first(row, "firstname", "givenname")
    last = sheet.first(row, "lastname", "surname", "familyname")
    return f"{last}, {first}" if last else sheet.first(row, *_NAME) or first
