"""Reads a class list: the instructor's own, nbgrader's, or an LMS's gradebook."""

from pathlib import Path

from autograder.common.errors import UserError
from autograder.common.spreadsheet import Sheet
from autograder.intake.identity import Student, as_id

_ID = ("sisloginid", "studentid", "id", "username", "login", "studentnumber", "idnumber")
_EMAIL = ("email", "emailaddress")
_NAME = ("name", "fullname", "studentname", "student")


def read_roster(path: Path) -> list[Student]:
    needs = "a row of column titles that includes id, username or email, and if possible name"
    sheet = Sheet.read(path, lambda rows: bool({*_ID, *_EMAIL} & set(rows[0])), needs)
    # In Canvas's gradebook, ID is the number in the names of downloaded files.
    is_canvas = sheet.column("section") is not None and sheet.column("student") is not None
    students: dict[str, Student] = {}
    for row in sheet.rows():

        def cell(*keys: str, row: int = row) -> str:
            return next(filter(None, (sheet.get(row, sheet.column(key)) for key in keys)), "")

        first, last = cell("firstname", "givenname"), cell("lastname", "surname", "familyname")
        name = f"{last}, {first}" if last else cell(*_NAME) or first
        if not (given_id := cell(*_ID) or cell(*_EMAIL)):
            if is_canvas:  # the row of points possible
                continue
            raise UserError(
                f"Row {row + 1} of {path.name} has no id. Fill it in, or delete the row."
            )
        lms_id = cell("lmsuserid", "lmsid", "canvasid") or (cell("id") if is_canvas else "")
        student = Student.named(as_id(given_id), name, cell(*_EMAIL), lms_id)
        if students.setdefault(student.id.casefold(), student) != student:
            raise UserError(f"Two students in {path.name} have the id {student.id}. Change one.")
    if not students:
        raise UserError(f"{path.name} lists no students. Put one in each row below the titles.")
    return list(students.values())
