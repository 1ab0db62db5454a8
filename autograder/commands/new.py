"""`pca-course new`: start a working lesson on the instructor's own table."""

import io
import pprint
import re
from contextlib import redirect_stdout
from pathlib import Path

import nbformat
import pandas as pd

from autograder.common.content import CONTENT
from autograder.common.errors import UserError
from autograder.common.files import write_file
from autograder.course.folder import Course
from pca_helpers import InputError, pca, read_table

# It has solutions, so it is not among the package's templates, which students get.
_STARTER = CONTENT / "solutions" / ".starter" / "starter.ipynb"
_LEAST_ROWS = 4
_MOST_MISSING = 0.5  # of a column
# `read_table` advises its own arguments, which this command does not have.
_ADVICE = {
    r"sheet=\.\.\.": "--sheet",
    r"Correct it, or if it means .*": "In the file, replace it with a number, or leave the cell "
    "empty if the value is missing. Or delete the column.",
    r" To keep the column as text, pass .*": "",
    r"Say which is the decimal mark.*": "Save the table as a workbook (.xlsx), and give that.",
    r"pass encoding=\.\.\.": "save the file as UTF-8, and make the lesson again.",
    r"Pass header_row=0 .*": "In the file, give each column a name that has a letter in it.",
    r", or give the right header_row": "",
    r", or pass header_row=0 if that row holds data": ", or add a row of names if it has none",
}
_LOADER = '''"""The lesson's table. The notebook and its tests both load it from here.

Students get the whole file that this reads, and not only the columns that are listed.
"""

from pathlib import Path

from pca_helpers import read_table

COLUMNS = {columns}


def load():
    table = read_table(Path(__file__).with_name({file!r}), header_row=1, decimal=".")
    return table[COLUMNS].dropna()
'''


def new_lesson(course: Course, name: str, data: Path, sheet: str | None = None) -> None:
    folder = course.folder("source") / name
    if not re.fullmatch(r"\w[\w.-]{0,80}", name):
        raise UserError("Give the lesson a name of letters, digits and hyphens, such as 15-trees.")
    if folder.exists():
        raise UserError(f"{folder} exists already. Give another name.")
    if not _STARTER.is_file():
        raise UserError("This is the student kit, which cannot make lessons.")
    try:
        with redirect_stdout(io.StringIO()) as notes:
            table = read_table(data, sheet=sheet)
        print(_for_this_command(notes.getvalue()), end="")
        columns = _usable_columns(table)
        complete = table[columns].dropna()
        if len(columns) < 2 or len(complete) < _LEAST_ROWS:
            raise InputError(
                f"A lesson needs two numeric columns that vary, and {_LEAST_ROWS} rows with no gap "
                "in them."
            )
        pca(complete)  # which refuses what it cannot analyse, such as an infinite value
    except InputError as error:
        raise UserError(f"{data.name} cannot be used. {_for_this_command(str(error))}") from None
    notebook = nbformat.read(_STARTER, as_version=4)
    for cell in notebook.cells:
        cell.source = cell.source.replace("LESSON_TITLE", name)
    file = f"{data.stem}.csv"
    loader = _LOADER.format(columns=pprint.pformat(columns, compact=True), file=file)
    # Every student gets this file. The other columns, and the row names, may be about people.
    write_file(folder / file, complete.to_csv(index=False, lineterminator="\n"))
    write_file(folder / "lesson_data.py", loader)
    write_file(folder / f"{name}.ipynb", f"{nbformat.writes(notebook)}\n")
    print(
        f"Made {folder / name}.ipynb, on {len(complete)} of the {len(table)} rows and these "
        f"columns: {', '.join(columns)}."
    )
    if left_out := [column for column in table if column not in columns]:
        print(
            "Left out, as text, constant, mostly empty, an id or a row number: "
            f"{', '.join(left_out)}."
        )
    print(
        f"Students will get {file}, which has only those rows and columns that are used, and no "
        f"row names. Edit the lesson, and then run: pca-course release {name}"
    )


def _usable_columns(table: pd.DataFrame) -> list[str]:
    numeric = table.select_dtypes("number")
    numeric = numeric.loc[:, numeric.isna().mean() <= _MOST_MISSING].dropna()
    first = table.iloc[:, 0]
    is_row_number = first.name in numeric and (first.diff().iloc[1:] == 1).all()
    usable = [name for name in numeric if numeric[name].nunique() > 1]
    usable = [name for name in usable if not _is_an_id(numeric[name])]
    return [name for name in usable if not (is_row_number and name == first.name)]


def _is_an_id(column: "pd.Series[float]") -> bool:
    """Whether a column is named as an id is, and holds whole numbers."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", str(column.name))
    return "id" in map(str.casefold, words) and bool((column % 1 == 0).all())


def _for_this_command(message: str) -> str:
    for advice, instead in _ADVICE.items():
        message = re.sub(advice, instead, message)
    return message
