"""A lesson, as nbgrader's preprocessors derive it from the solution."""

import ast
import contextlib
import copy
import logging
import re
import traceback
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import preprocessors as stock
from nbgrader.nbgraderformat import MetadataValidator

from autograder.course.cells import Cell, Role, as_cell, titles
from autograder.course.folder import Course
from autograder.course.preprocessors import CalmStubs, SealAnswers
from autograder.errors import UserError
from autograder.files import digest, files_in

WITHOUT_SOLUTIONS = [
    stock.IncludeHeaderFooter,
    stock.LockCells,
    CalmStubs,
    stock.ClearOutput,
    stock.ComputeChecksums,
]
WITHOUT_SECRETS = [
    stock.ClearHiddenTests,
    stock.ClearMarkScheme,
    SealAnswers,
    stock.ComputeChecksums,
]

# Not the scratch notebooks and duplicates that JupyterLab names so.
_OWN_NOTEBOOK = re.compile(r"(?!Untitled\d*\.)[^/]+(?<!-Copy\d)\.ipynb")
_EXPORTS = "py md qmd Rmd html pdf tex docx"
_SECRET = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS)")
_SILENT = logging.Logger("silent", logging.CRITICAL)


@dataclass
class Exercise:
    """An answer cell with its prompt and its marked cells, as positions in the notebook."""

    title: str
    section: str
    prompt: str
    answer: int
    marked: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Notebook:
    """One notebook in three versions, cell for cell. `master` has the tests but no solutions."""

    name: str
    solution: list[Cell]
    master: list[Cell]
    released: list[Cell]
    released_file: Any

    def is_hidden(self, position: int) -> bool:
        return "HIDDEN TESTS" in self.master[position].source or (
            # The markers can be configured, and sealing also changes the text.
            self.master[position].source != self.released[position].source
            and "check.sealed(" not in self.released[position].source
        )

    @cached_property
    def exercises(self) -> list[Exercise]:
        exercises: list[Exercise] = []
        title, sections = "", titles(self.released, deepest=2)
        prompt: list[str] = []
        for position, cell in enumerate(self.released):
            if headings := cell.headings:
                title, prompt = headings[-1][2], [cell.source[headings[-1].end() :]]
            elif cell.role is Role.PROSE:
                prompt.append(cell.source)
            if cell.role is Role.ANSWER or cell.is_manual or (cell.points and not exercises):
                text = "\n\n".join(prompt)
                exercises.append(Exercise(title or cell.name, sections[position], text, position))
                title, prompt = "", []
            if cell.points is not None and exercises:
                exercises[-1].marked.append(position)
        return exercises


@dataclass(frozen=True)
class Lesson:
    folder: Path
    notebooks: list[Notebook]
    files: dict[str, bytes]  # whatever else its folder holds, and students get
    withheld: list[str]  # stray copies of its notebooks, which hold the solutions

    @classmethod
    def read(cls, course: Course, name: str) -> "Lesson":
        paths = {}
        for relative, path in files_in(folder := course.folder("source") / name):
            if any(
                fnmatch(part, skip) for skip in course.layout.ignore for part in relative.split("/")
            ):
                continue
            paths[relative] = path
        own = [key for key in paths if _OWN_NOTEBOOK.fullmatch(key)]
        if not own:
            raise UserError(
                f"{name} has only a copy or an untitled notebook. Rename it {name}.ipynb."
            )
        notebooks = [_derive(course, paths.pop(key)) for key in own]
        exports = {f"{n.name}.{suffix}" for n in notebooks for suffix in _EXPORTS.split()}
        files = {key: path.read_bytes() for key, path in paths.items()}
        withheld = [k for k in files if k in exports or ".ipynb" in k or _SECRET.search(files[k])]
        return cls(folder, notebooks, {k: files[k] for k in files if k not in withheld}, withheld)

    @property
    def name(self) -> str:
        return self.folder.name

    def being_judged(self) -> contextlib.AbstractContextManager[None]:
        """Lets test cells, which run in this process, open the lesson's files by name."""
        return contextlib.chdir(self.folder)

    @property
    def points(self) -> float:
        return sum(cell.points or 0 for notebook in self.notebooks for cell in notebook.master)

    @cached_property
    def fingerprint(self) -> str:
        """Changes when anything that bears on a mark does."""
        cells = [(n.name, c.source, c.nbgrader, c.tags) for n in self.notebooks for c in n.master]
        guides = [c.source for n in self.notebooks for c in n.solution if c.is_manual]
        return digest(repr((cells, guides, self.files, metadata.version("pca-course"))).encode())

    def libraries(self) -> set[str]:
        """The modules that the solution imports, and so that students are likely to."""
        found = set()
        for cell in (cell for notebook in self.notebooks for cell in notebook.solution):
            if cell.kind == "code" and cell.role is not Role.TEST and not cell.is_illustration:
                with contextlib.suppress(SyntaxError):
                    for node in ast.walk(ast.parse(cell.source)):
                        if isinstance(node, ast.Import):
                            found |= {alias.name for alias in node.names}
                        elif isinstance(node, ast.ImportFrom) and node.module:
                            found.add(node.module)
        return found


def _derive(course: Course, path: Path) -> Notebook:
    where = path.relative_to(course.root).as_posix()
    try:
        source = nbformat.read(path, as_version=4)
    except Exception:
        raise UserError(f"{where} is not a readable notebook. Open it and save it again.") from None
    if any(re.search(r"^### (HASHED )?AUTOTEST", cell.source, re.M) for cell in source.cells):
        raise UserError(f"{where} uses nbgrader's AUTOTEST lines. Write those tests out instead.")

    def apply(steps: list[Any], notebook: Any) -> Any:
        notebook = copy.deepcopy(notebook)
        resources: dict[str, Any] = {}
        for step in steps:
            notebook, resources = step(config=course.config, log=_SILENT).preprocess(
                notebook, resources
            )
        return notebook

    try:
        with contextlib.chdir(course.root):  # a header's path is relative to the course
            solution = apply(WITHOUT_SOLUTIONS[:1], source)
        MetadataValidator().validate_nb(solution)
        master = apply(WITHOUT_SOLUTIONS[1:], solution)
        released = apply(WITHOUT_SECRETS, master)
    except Exception as error:
        problem = str(getattr(error, "message", error)).splitlines()[0].rstrip(".")
        # nbgrader's messages do not say which cell it was looking at.
        cells = [frame.f_locals.get("cell") for frame, _ in traceback.walk_tb(error.__traceback__)]
        if cell := next(filter(None, cells), None):
            where += f", at the cell {as_cell(cell).name or cell.source[:40]!r}"
        raise UserError(
            f"nbgrader cannot use {where}: {problem}. Correct it, and try again."
        ) from None
    # Saved widgets hold outputs of the solution, and a pairing would make a second file.
    for key in ("widgets", "jupytext"):
        released.metadata.pop(key, None)
    versions = [
        [as_cell(cell) for cell in version.cells] for version in (solution, master, released)
    ]
    return Notebook(path.stem, versions[0], versions[1], versions[2], released)
