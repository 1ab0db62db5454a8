"""A lesson, with its notebooks and its other files."""

import ast
import contextlib
import re
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from importlib import metadata
from pathlib import Path

from autograder.common.errors import UserError
from autograder.common.files import digest, files_in
from autograder.course.deriving import derive_notebook
from autograder.course.folder import Course
from autograder.notebooks.cells import Role
from autograder.notebooks.lesson_notebook import Notebook

# Not the scratch notebooks and duplicates that JupyterLab names so.
_OWN_NOTEBOOK = re.compile(r"(?!Untitled\d*\.)[^/]+(?<!-Copy\d)\.ipynb")
_EXPORTS = "py md qmd Rmd html pdf tex docx"
_SECRET = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS)")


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
        notebooks = [derive_notebook(course, paths.pop(key)) for key in own]
        exports = {f"{n.name}.{suffix}" for n in notebooks for suffix in _EXPORTS.split()}
        files = {key: path.read_bytes() for key, path in paths.items()}
        withheld = [k for k in files if k in exports or ".ipynb" in k or _SECRET.search(files[k])]
        return cls(folder, notebooks, {k: files[k] for k in files if k not in withheld}, withheld)

    @property
    def name(self) -> str:
        return self.folder.name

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
