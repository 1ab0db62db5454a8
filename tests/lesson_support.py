"""The bundled lessons, as tests see them."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from nbclient import NotebookClient

import pca_helpers
from autograder.course.folder import Course
from autograder.course.handout import find_needs
from autograder.course.lesson import Lesson

ROOT = Path(__file__).resolve().parents[1]
COURSE = Course(ROOT)
LESSONS = sorted(folder.name for folder in (ROOT / "solutions").glob("[0-9]*/"))


@cache
def lesson(name):
    read = Lesson.read(COURSE, name)
    return read.with_record(needs=find_needs(COURSE, read))


def shown(name):
    """The text of all the outputs that are stored in a solution."""
    notebook = json.loads((ROOT / "solutions" / name / f"{name}.ipynb").read_bytes())
    outputs = [output for cell in notebook["cells"] for output in cell.get("outputs", [])]
    return "\n".join("".join(o.get("text") or o["data"].get("text/plain", "")) for o in outputs)


@cache
def variables_after(name, *ids):
    """The variables that these cells of a solution leave."""
    variables = {"np": np, "ph": pca_helpers}
    for cell in json.loads((ROOT / "solutions" / name / f"{name}.ipynb").read_bytes())["cells"]:
        if cell["id"] in ids:
            exec("".join(cell["source"]), variables)
    return variables


def run_all(notebook, folder, **options):
    """Run every cell in a real kernel, in `folder`, as `jupyter execute` does by default."""
    NotebookClient(notebook, resources={"metadata": {"path": folder}}, **options).execute()
