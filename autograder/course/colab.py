"""The edition of a notebook that runs by itself, in Colab or anywhere with the usual packages."""

import base64
import copy
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import nbformat

import autograder
import pca_helpers
from autograder.assignment.tables import TABLES
from autograder.common.content import TEMPLATES
from autograder.common.files import read_folder, zip_content
from autograder.notebooks.cells import (
    COLAB_GLOSSARY_LINK,
    FORM_TITLE,
    GLOSSARY_LINK,
    NOTICE_TAG,
    Role,
    as_cell,
)
from autograder.notebooks.lesson_notebook import Notebook
from pca_helpers.loading import DATA_FOLDER, DATASETS

# The layers that a notebook imports, which need no package that Colab lacks.
_IN_A_NOTEBOOK = (
    "__init__.py",
    "check.py",
    "checks/",
    "values/",
    "assignment/",
    "common/",
)
_CODE_SUFFIXES = (".py", ".js", ".css", ".html")  # the interactive pictures run in the browser
_LINE_LENGTH = 120


def colab_edition(notebook: Notebook, files: Mapping[str, bytes]) -> bytes:
    """Return the students' notebook, with a first cell that unpacks our code and these files."""
    edition = copy.deepcopy(notebook.released_file)
    if TABLES in files:  # an assignment, in which Colab is not to offer its chatbot
        edition.metadata.setdefault("colab", {})["generative_ai_disabled"] = True
    packed = _code() | _data_for(notebook, files)
    packed |= {f"lesson/{name}": content for name, content in files.items()}
    setup = nbformat.v4.new_code_cell(
        _template("colab-setup.py.txt").replace("PACKED", _as_lines(zip_content(packed))),
        id="colab-setup",
        metadata={"jupyter": {"source_hidden": True}},
    )
    edition.cells[:0] = [_notice("colab-guide", _template("colab-guide.md")), setup]
    if any("GLOSSARY.md" in cell.source for cell in notebook.released):
        _add_glossary(edition.cells)
    for cell in edition.cells:
        cell.metadata["id"] = cell.get("id", "")  # where Colab keeps it
        if cell.metadata.get("jupyter", {}).get("source_hidden") and cell.source.startswith("# "):
            cell.metadata["cellView"] = "form"
            cell.source = FORM_TITLE + cell.source.removeprefix(FORM_TITLE).removeprefix("# ")
    return f"{nbformat.writes(edition)}\n".encode()


def _as_lines(content: bytes) -> str:
    """Return base64 in short lines, since an editor may stall on a very long one."""
    text = base64.b64encode(content).decode()
    return "\n".join(text[at : at + _LINE_LENGTH] for at in range(0, len(text), _LINE_LENGTH))


def _add_glossary(cells: list[Any]) -> None:
    """Put the glossary at the end of the notebook, and point its links there."""
    for cell in cells:
        if as_cell(cell).role is Role.PROSE:
            cell.source = cell.source.replace(GLOSSARY_LINK, COLAB_GLOSSARY_LINK)
    terms = _template("glossary.md").partition("\n")[2]
    anchor = '<a name="glossary" id="glossary"></a>'
    folded = f"<details><summary>Glossary</summary>\n{terms}\n\n</details>"
    cells.append(_notice("colab-glossary", f"{anchor}\n\n{folded}"))


def _template(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8").strip()


def _notice(name: str, text: str) -> Any:
    return nbformat.v4.new_markdown_cell(text, id=name, metadata={"tags": [NOTICE_TAG]})


@cache
def _code() -> dict[str, bytes]:
    ours = read_folder(Path(autograder.__path__[0]))
    helpers = read_folder(Path(pca_helpers.__path__[0]), "pca_helpers/")
    code = helpers | {
        f"autograder/{name}": ours[name] for name in ours if name.startswith(_IN_A_NOTEBOOK)
    }
    code["colab_folder.py"] = ours["course/colab_folder.py"]
    return {name: content for name, content in code.items() if name.endswith(_CODE_SUFFIXES)}


def _data_for(notebook: Notebook, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the bundled data sets whose names are in quotes in what students see or must write."""
    answers = (notebook.solution[exercise.answer] for exercise in notebook.exercises)
    texts = [cell.source for cell in (*notebook.visible, *answers)]
    texts += [files[name].decode(errors="replace") for name in files if name.endswith(".py")]
    wanted = set(re.findall(r"""["'](\w+)["']""", " ".join(texts).lower())) & set(DATASETS)
    paths = [
        DATA_FOLDER / "README.md",
        *(p for name in wanted for p in DATA_FOLDER.glob(f"{name}.*")),
    ]
    return {f"pca_helpers/datasets/{path.name}": path.read_bytes() for path in paths}
