"""`pca-course new`: start a working lesson on the instructor's own table."""

import html
import pprint
import re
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
_LOADER = '''"""The lesson's table. The notebook and its tests both load it from here."""

from pathlib import Path

from pca_helpers import read_table

COLUMNS = {columns}


def load():
    table = read_table({arguments})
    return table[COLUMNS].dropna()
'''


def new_lesson(course: Course, name: str, data: Path, sheet: str | None = None) -> None:
    folder = course.folder("source") / name
    if not re.fullmatch(r"\w[\w.-]{0,80}", name):
        raise UserError("Give the lesson a name of letters, digits and hyphens, such as 12-trees.")
    if folder.exists():
        raise UserError(f"{folder} exists already. Give another name.")
    if not _STARTER.is_file():
        raise UserError("This is the student kit, which cannot make lessons.")
    try:
        table = read_table(data, sheet=sheet)
        columns = _usable_columns(table)
        complete = table[columns].dropna()
        if len(columns) < 2 or len(complete) < _LEAST_ROWS:
            raise InputError(
                f"A lesson needs two numeric columns that vary, and {_LEAST_ROWS} rows with no gap "
                "in them."
            )
        facts = _model_facts(complete)
    except InputError as error:
        raise UserError(
            f"{data.name} cannot be used. {str(error).replace('sheet=...', '--sheet')}"
        ) from None
    notebook = nbformat.read(_STARTER, as_version=4)
    for cell in notebook.cells:
        cell.source = cell.source.replace("LESSON_TITLE", name).replace("MODEL_FACTS", facts)
    arguments = f"Path(__file__).with_name({data.name!r})" + (f", sheet={sheet!r}" if sheet else "")
    loader = _LOADER.format(columns=pprint.pformat(columns, compact=True), arguments=arguments)
    write_file(folder / data.name, data.read_bytes())
    write_file(folder / "lesson_data.py", loader)
    write_file(folder / f"{name}.ipynb", f"{nbformat.writes(notebook)}\n")
    print(
        f"Made {folder / name}.ipynb, on {len(complete)} of the {len(table)} rows and these "
        f"columns: {', '.join(columns)}."
    )
    if left_out := [column for column in table if column not in columns]:
        print(f"Left out, as text, constant, mostly empty or a row number: {', '.join(left_out)}.")
    print(
        "The columns are listed in lesson_data.py. Edit the lesson, and then run: pca-course "
        f"release {name}"
    )


def _usable_columns(table: pd.DataFrame) -> list[str]:
    numeric = table.select_dtypes("number")
    numeric = numeric.loc[:, numeric.isna().mean() <= _MOST_MISSING].dropna()
    first = table.iloc[:, 0]
    is_row_number = first.name in numeric and (first.diff().iloc[1:] == 1).all()
    usable = [name for name in numeric if numeric[name].nunique() > 1]
    return [name for name in usable if not (is_row_number and name == first.name)]


def _model_facts(table: pd.DataFrame) -> str:
    """Word what the instructor needs in order to name PC1."""
    fit = pca(table)
    loadings = fit.loadings["PC1"].sort_values(key=abs, ascending=False).head(5)
    listed = ", ".join(
        f"<code>{html.escape(str(name))}</code> {value:.2f}" for name, value in loadings.items()
    )
    return (
        f"PC1 holds {100 * fit.pve['PC1']:.0f} % of the variance. "
        f"Its largest loadings are {listed}, or all their opposites."
    )
