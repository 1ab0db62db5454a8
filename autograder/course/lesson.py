"""A lesson, with its notebooks and its other files."""

import ast
import contextlib
import re
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

from autograder.common.errors import UserError
from autograder.common.files import digest, files_in
from autograder.course.deriving import derive_notebook
from autograder.course.folder import Course
from autograder.course.releases import known_versions, pick_notebooks
from autograder.notebooks.cells import Role
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.versions import Version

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
    earlier_versions: list[Version]

    @classmethod
    def read(cls, course: Course, name: str, to_release: bool = False) -> "Lesson":
        """Read the lesson as it was released or, `to_release` it, with any new notebook too."""
        paths = {}
        for relative, path in files_in(folder := course.folder("source") / name):
            if any(
                fnmatch(part, skip) for skip in course.layout.ignore for part in relative.split("/")
            ):
                continue
            paths[relative] = path
        candidates = [path for key, path in paths.items() if _OWN_NOTEBOOK.fullmatch(key)]
        own = pick_notebooks(course, name, candidates, to_release)
        if not own:
            raise UserError(
                f"{name} has only a copy or an untitled notebook. Rename it {name}.ipynb."
            )
        notebooks = [
            replace(derive_notebook(course, paths.pop(path.name)), name=known_as)
            for known_as, path in own.items()
        ]
        exports = {f"{n.name}.{suffix}" for n in notebooks for suffix in _EXPORTS.split()}
        files = {key: path.read_bytes() for key, path in paths.items()}
        withheld = [k for k in files if k in exports or ".ipynb" in k or _SECRET.search(files[k])]
        return cls(
            folder,
            notebooks,
            {k: files[k] for k in files if k not in withheld},
            withheld,
            known_versions(course, name),
        )

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def points(self) -> float:
        return sum(cell.points or 0 for notebook in self.notebooks for cell in notebook.master)

    @cached_property
    def current_versions(self) -> dict[str, Version]:
        return {notebook.name: Version.of(notebook) for notebook in self.notebooks}

    @cached_property
    def marking_digest(self) -> str:
        """Changes with anything that marks rest on: the code, the points and the files."""
        cells = [
            (notebook.name, cell.name, cell.points, cell.source if cell.kind == "code" else "")
            for notebook in self.notebooks
            for cell in notebook.master
            if (cell.kind == "code" and not cell.is_illustration) or cell.is_manual
        ]
        return digest(ascii((cells, self.files)).encode())

    @cached_property
    def wording_digest(self) -> str:
        """Changes with any cell of the solution."""
        return digest(
            ascii([(c.source, c.tags) for n in self.notebooks for c in n.solution]).encode()
        )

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
