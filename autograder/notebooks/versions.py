"""Relates a student's notebook to the version of the lesson that they were given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import groupby, pairwise

from rapidfuzz.distance import DamerauLevenshtein

from autograder.common.files import digest
from autograder.notebooks.cells import FOLDED, Cell, Role
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.repair import added_lines, match_cells, successors_in

_SAME_QUESTION = 0.5  # the share of its words that a written question keeps when it is reworded
_HELPERS_PREFIX = re.compile(r"\bph\.")  # `ph.pca` asks for the same as `pca`


@dataclass(frozen=True)
class Version:
    """A notebook as students got it.

    `expected` has a digest of each answer's solution and tests, by its cell's name, where known.
    """

    cells: list[Cell]
    expected: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, notebook: Notebook) -> "Version":
        expected = {}
        for exercise in notebook.exercises:
            texts = [notebook.solution[at].text for at in (exercise.answer, *exercise.marked)]
            expected[notebook.released[exercise.answer].name] = digest(ascii(texts).encode())
        return cls(notebook.released, expected)

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(cell.text for cell in self.cells)

    @cached_property
    def fixed_lines(self) -> set[str]:
        """Its lines, with each stub's signatures but not the parts that a student replaces."""
        stubs = [cell for cell in self.cells if cell.role is Role.ANSWER]
        signatures = {line for line in _lines(stubs) if line.startswith("def ")}
        return _lines([cell for cell in self.cells if cell.role is not Role.ANSWER]) | signatures

    @cached_property
    def questions(self) -> dict[str, list[str]]:
        """The words of each exercise's prompt, given code and stub, by its answer cell's name."""
        exercises = Notebook.as_handed_out("", self.cells).exercises
        questions = {}
        bounds = pairwise([0, *(exercise.answer for exercise in exercises)])
        for exercise, (start, end) in zip(exercises, bounds, strict=True):
            given = [c for c in self.cells[start:end] if c.role is Role.GIVEN]
            code = [cell.text for cell in (*given, self.cells[end]) if not cell.is_illustration]
            text = " ".join([FOLDED.sub("", exercise.prompt), *code])
            text = _HELPERS_PREFIX.sub("", text)
            questions[self.cells[end].name] = re.findall(r"\w+|[-+*/<>^]", text.casefold())
        return questions


def version_worked_on(cells: list[Cell], current: Version, earlier: Sequence[Version]) -> Version:
    """Return the version whose cells these are most like; among equals, the latest."""
    lines = _lines(cells)

    def likeness(version: Version) -> tuple[int, int]:
        return len(version.fixed_lines & lines), -len(version.fixed_lines - lines)

    return max([current, *reversed(earlier)], key=likeness)


def bring_up_to_date(cells: list[Cell], old: list[Cell], new: list[Cell]) -> list[Cell]:
    """Put the new wording in place of the old, keeping whatever the student typed."""
    successors = successors_in(old, new)
    updated = []
    for cell, position in zip(cells, match_cells(cells, old), strict=True):
        if position is None:
            updated.append(cell)
            continue
        successor = successors[position]
        if cell.text == old[position].text:
            if successor is not None:
                updated.append(new[successor])
        elif old[position].role is Role.PROSE:
            if successor is not None:
                updated.append(new[successor])
            if added := added_lines(cell, old[position]):
                updated.append(Cell(cell.kind, added))
        elif successor is None:
            updated.append(Cell(cell.kind, cell.source))
        else:
            updated.append(replace(cell, id=new[successor].id))
    return updated


def changed_questions(old: Version, new: Version) -> set[str]:
    """Return the names of the answers that are now asked for differently, or for the first time.

    A new prompt with the same solution is only a rewording, and new tests with the same prompt
    are only a correction.
    """
    written = {cell.name for cell in new.cells if cell.is_manual}
    changed = set()
    for name, words in new.questions.items():
        if (before := old.questions.get(name)) is None:
            changed.add(name)
            continue
        if name in old.expected:
            has_new_solution = old.expected[name] != new.expected[name]
        else:  # assume the worst of a test; a person reads a written answer beside its question
            has_new_solution = name not in written
        if has_new_solution and _differ_beyond_typos(before, words):
            changed.add(name)
        if name in written and _ask_different_things(before, words):
            changed.add(name)
    return changed


def _differ_beyond_typos(before: list[str], after: list[str]) -> bool:
    if _numbers(before) != _numbers(after):
        return True
    before, after = ([word for word, _ in groupby(words)] for words in (before, after))  # "the the"
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        old = "".join(before[start:end])
        new = "".join(after[new_start:new_end])
        if DamerauLevenshtein.distance(old, new) > 1:
            return True
    return False


def _ask_different_things(before: list[str], after: list[str]) -> bool:
    kept = SequenceMatcher(None, before, after).ratio()
    return kept < _SAME_QUESTION or not set(_numbers(before)) <= set(_numbers(after))


def _lines(cells: list[Cell]) -> set[str]:
    return {line for cell in cells for line in cell.text.splitlines()}


def _numbers(words: list[str]) -> list[str]:
    return re.findall(r"\d+", " ".join(words))
