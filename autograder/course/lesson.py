"""A lesson, with its notebooks and its other files."""

import ast
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.assignment.generating import generator_path
from autograder.assignment.tables import TABLES
from autograder.common.code_names import words_in
from autograder.common.errors import UserError
from autograder.common.files import digest, digests_of
from autograder.common.parsing import nodes_in
from autograder.course.deriving import derive_notebook
from autograder.course.folder import Course
from autograder.course.lesson_files import files_below, names_in_code
from autograder.course.own_notebooks import own_notebooks
from autograder.course.releases import (
    LessonRecord,
    Needs,
    RegisteredNotebook,
    known_versions,
    released_notebooks,
)
from autograder.course.tables import IssuedTables
from autograder.notebooks.cells import Role
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.versions import Version
from pca_helpers import DATASETS

_EXPORTS = "py md qmd Rmd html pdf tex docx"
MARKER = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS)")


@dataclass(frozen=True)
class Lesson:
    """A folder of solutions as it now stands, with what the course has recorded of it."""

    folder: Path
    record: LessonRecord
    notebooks: list[Notebook]
    solutions: list[Path]  # the notebooks' own files
    other_files: dict[str, Path]  # whatever else its folder holds
    earlier_versions: list[Version]
    generator: Path | None  # what makes its tables, if it is an assignment
    one_table: bytes | None = None  # the file of tables that it is being run on

    @classmethod
    def read(
        cls, course: Course, name: str, record: LessonRecord | None = None, to_release: bool = False
    ) -> "Lesson":
        """Read the lesson, with the notebooks that students know, or all that are `to_release`."""
        folder = course.folder("source") / name
        record = record or LessonRecord(name)
        paths = files_below(folder, course.layout.ignore)
        released = released_notebooks(course.folder("release") / name)
        known = record.notebooks or {n: RegisteredNotebook.of(n, c) for n, c in released.items()}
        own = own_notebooks(paths, known, course.setting("files", name) or [], to_release)
        if not own:
            raise UserError(
                f"{name} has only a copy or an untitled notebook. Rename it {name}.ipynb."
            )
        notebooks = []
        for key, path in sorted(own.items()):
            has_own_name = to_release or key not in known or path.stem in released
            known_as = path.stem if has_own_name else known[key].name
            notebooks.append(replace(derive_notebook(course, path), id=key, name=known_as))
        generator = generator_path(course.root, name)
        if record.tables and not generator.is_file():  # the lesson has been renamed
            generator = generator.with_name(record.tables.generator)
        return cls(
            folder=folder,
            record=record,
            notebooks=notebooks,
            solutions=[own[notebook.id] for notebook in notebooks],
            other_files={key: path for key, path in paths.items() if path not in own.values()},
            earlier_versions=known_versions(record, released),
            generator=generator if record.tables or generator.is_file() else None,
        )

    def with_record(self, **changes: Any) -> "Lesson":
        return replace(self, record=replace(self.record, **changes))

    @property
    def is_assignment(self) -> bool:
        return self.generator is not None

    @property
    def tables(self) -> IssuedTables:
        if not self.record.tables:
            raise self.no_tables()
        return self.record.tables

    def no_tables(self) -> UserError:
        return UserError(
            f"{self.name} has no tables. Run: pca-course release {self.name} --roster FILE. If "
            "students have it already, restore gradebook.db from your backup instead."
        )

    @property
    def needs(self) -> Needs | None:
        return self.record.needs

    def read_files(self, names: Iterable[str]) -> dict[str, bytes]:
        return {
            name: self.other_files[name].read_bytes()
            for name in sorted(self.other_files.keys() & names)
        }

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The lesson's files that a submission's code can open."""
        return self._own_files() | ({TABLES: self.one_table} if self.one_table else {})

    def _own_files(self) -> dict[str, bytes]:
        if not self.needs:
            # All that is unlikely to be a copy of the solution.
            exports = {f"{n.name}.{suffix}" for n in self.notebooks for suffix in _EXPORTS.split()}
            files = self.read_files(
                name for name in self.other_files if name not in exports and ".ipynb" not in name
            )
            return {name: content for name, content in files.items() if not MARKER.search(content)}
        # A plain test runs in the student's process, and so needs its files there.
        plain = [
            c for n in self.notebooks for c in n.master if c.role is Role.TEST and not c.uses_checks
        ]
        named = names_in_code(
            [*plain, *(cell for notebook in self.notebooks for cell in notebook.visible)]
        )
        return self.read_files({*self.needs.handed_out, *named})

    @cached_property
    def hidden_files(self) -> dict[str, bytes]:
        """The files that only its tests open."""
        named = names_in_code([cell for notebook in self.notebooks for cell in notebook.master])
        return self.read_files(
            {*named, *(self.needs.for_hidden_tests if self.needs else ())} - self.files.keys()
        )

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def cell_points(self) -> dict[str, float]:
        """The points of each marked cell, by its id."""
        return {
            notebook.cell_id(position): cell.points
            for notebook in self.notebooks
            for position, cell in enumerate(notebook.master)
            if cell.points is not None
        }

    @cached_property
    def worth(self) -> dict[str, float]:
        """The points of each marked cell that has not been dropped."""
        return {c: points for c, points in self.cell_points.items() if c not in self.record.dropped}

    @cached_property
    def exercises(self) -> dict[str, list[str]]:
        """The ids of each exercise's marked cells, by the id of its answer."""
        return {
            notebook.cell_id(exercise.answer): [notebook.cell_id(at) for at in exercise.marked]
            for notebook in self.notebooks
            for exercise in notebook.exercises
        }

    def loses_points(self, scores: Mapping[str, float | None]) -> bool:
        """Whether any of these automatic scores, by cell id, is short of full marks."""
        return any(scores.get(cell) not in (None, points) for cell, points in self.worth.items())

    def titles_of(self, cells: Collection[str]) -> str:
        """Return the titles of the exercises that these cells belong to, each in quotes."""
        titles = [
            f"“{notebook.title_of(position)}”"
            for notebook in self.notebooks
            for position in notebook.positions.values()
            if notebook.cell_id(position) in cells
        ]
        return "; ".join(dict.fromkeys(titles))

    @property
    def points(self) -> float:
        return sum(self.worth.values())

    @cached_property
    def current_versions(self) -> dict[str, Version]:
        return {notebook.name: Version.of(notebook) for notebook in self.notebooks}

    @cached_property
    def marking_digest(self) -> str:
        """Changes with anything that marks rest on: the code, the points and the files."""
        cells = [
            (
                notebook.id,
                cell.name,
                cell.is_manual or cell.points,  # what a person gives does not change a run
                cell.source if cell.kind == "code" else "",
            )
            for notebook in self.notebooks
            for cell in notebook.master
            if (cell.kind == "code" and not cell.is_illustration) or cell.is_manual
        ]
        return digest(ascii((cells, digests_of(self.files | self.hidden_files))).encode())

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
                for node in nodes_in(cell.source):
                    if isinstance(node, ast.Import):
                        found |= {alias.name for alias in node.names}
                    elif isinstance(node, ast.ImportFrom) and node.module:
                        found.add(node.module)
        return found

    def datasets(self) -> set[str]:
        """The bundled data sets that students are given the name of."""
        cells = [cell for notebook in self.notebooks for cell in notebook.released]
        return {word for cell in cells for word in words_in(cell.source) if word in DATASETS}
