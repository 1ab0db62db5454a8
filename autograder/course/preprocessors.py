"""Our own steps in nbgrader's making of a student's notebook."""

import ast
import base64
import re
from typing import Any
from urllib.parse import quote, unquote

from nbgrader.preprocessors import NbGraderPreprocessor

from autograder import check
from autograder.checks.engine.public import SAFE_TO_SHOW
from autograder.common.parsing import nodes_in, parse_cell
from autograder.course.check_calls import check_calls
from autograder.course.folder import Course
from autograder.notebooks.cells import CHECK_TITLE, SLIDE_ONLY_TAG, Cell, Role, as_cell, core_end
from autograder.notebooks.lesson_notebook import Notebook

_LESSON_LINK = re.compile(r"\[(?P<text>[^]]*)\]\(<?\.\./(?P<lesson>[^/)]+)/[^/)]+\.ipynb[^)]*\)")
_PART = re.compile(r"^# Part: (.+)$", re.M)
_NEXT = re.compile(r"^\*\*Next:\*\*.*(\n.+)*", re.M)


class DropSlideCells(NbGraderPreprocessor):
    """Leaves out the cells that are only for the deck."""

    def preprocess(self, nb: Any, resources: Any) -> Any:
        nb.cells = [c for c in nb.cells if SLIDE_ONLY_TAG not in c.metadata.get("tags", [])]
        return nb, resources


class SealAnswers(NbGraderPreprocessor):
    """Encodes a visible check whose text would show its answer, which hides it from a glance."""

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> Any:
        test = as_cell(cell)
        if test.role is Role.TEST and test.uses_checks and _shows_answer(test.source):
            code = base64.b64encode(test.source.encode()).decode()
            cell.source = f'from autograder import check\ncheck.sealed("{code}")'
        return cell, resources


def _shows_answer(source: str) -> bool:
    """Whether the code mentions a check that is not declared safe to show."""
    if not parse_cell(source):
        return True
    mentioned = set()
    for node in nodes_in(source):
        match node:
            case ast.Attribute(attr=name) | ast.alias(name=name) | ast.Call(func=ast.Name(name)):
                mentioned.add(name)
    return bool(mentioned & (set(check.__all__) - SAFE_TO_SHOW))


class CollapseMachinery(NbGraderPreprocessor):
    """Folds each check, and each cell tagged `collapsed`, down to its first line."""

    def preprocess(self, nb: Any, resources: Any) -> Any:
        notebook = Notebook.as_handed_out("", [as_cell(cell) for cell in nb.cells])
        titles = _check_titles(notebook)
        for position, (cell, read) in enumerate(zip(nb.cells, notebook.released, strict=True)):
            if position in titles:
                cell.source = f"{titles[position]}\n{cell.source}"
            if position in titles or (read.role is Role.GIVEN and "collapsed" in read.tags):
                cell.metadata.setdefault("jupyter", {})["source_hidden"] = True
            elif read.role is Role.ANSWER:  # the author may have folded a long solution
                cell.metadata.pop("jupyter", None)
        return nb, resources


def _check_titles(notebook: Notebook) -> dict[int, str]:
    """Return a line such as "# Check exercise 5" for each test cell that shows its verdict."""
    titles = {}
    for exercise in notebook.exercises:
        name = re.sub("^Exercise", "exercise", exercise.title.partition(":")[0])
        tests = [at for at in exercise.marked if notebook.released[at].role is Role.TEST]
        endings = _title_endings([notebook.released[at] for at in tests])
        for position, ending in zip(tests, endings, strict=True):
            if notebook.released[position].uses_checks:
                titles[position] = f"{CHECK_TITLE} {name}{ending}"
    return titles


def _title_endings(tests: list[Cell]) -> list[str]:
    """Return what tells apart the titles of one exercise's test cells.

    An assignment's cells show only a check of the form, so two for one answer look the same.
    """
    if len(tests) == 1:
        return [""]
    answers = [_answers_checked_for_form(test) for test in tests]
    subjects = [_what_is_checked(test) for test in tests]
    endings = []
    for at, (answer, subject) in enumerate(zip(answers, subjects, strict=True)):
        parts = answers.count(answer)
        if answer and parts > 1:
            part = answers[: at + 1].count(answer)
            endings.append(
                f": {answer}, part {part}. Its points are given in {parts} parts, "
                "and each part shows the same check."
            )
        elif subject and subjects.count(subject) == 1:
            endings.append(f": {subject}")
        else:
            endings.append(f" ({at + 1} of {len(tests)})")
    return endings


def _what_is_checked(test: Cell) -> str:
    """Name a test's answers, the part that a `# Part:` line gives, and whether it is hidden."""
    source = _unsealed(test.source)
    calls = [call for call in check_calls(source) if call.answer.isidentifier()]
    if not calls:
        return ""
    subject = " and ".join(dict.fromkeys(call.answer for call in calls))
    if part := _PART.search(source):
        subject += f" ({part[1]})"
    if all(call.check == "hidden" for call in calls):
        subject += ", on unseen data"
    return subject


def _unsealed(source: str) -> str:
    for call in check_calls(source):
        if call.check == "sealed":
            return base64.b64decode(call.answer).decode()
    return source


def _answers_checked_for_form(test: Cell) -> str:
    return " and ".join(call.answer for call in check_calls(test.source) if call.check == "form")


class WaiveGoingFurther(NbGraderPreprocessor):
    """Takes the points off all that follows `## Going further`, unless the course counts it."""

    def preprocess(self, nb: Any, resources: Any) -> Any:
        lesson = resources["nbgrader"]["assignment"]
        if not Course.of_config(self.config).counts_going_further(lesson):
            for cell in nb.cells[core_end([as_cell(cell) for cell in nb.cells]) :]:
                if "points" in cell.metadata.get("nbgrader", {}):
                    cell.metadata.nbgrader["points"] = 0
        return nb, resources


class ClearAttachments(NbGraderPreprocessor):
    """Drops each pasted picture that the cell no longer shows, such as a model answer's."""

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> Any:
        text = unquote(cell.source)
        shown = {
            name: data
            for name, data in cell.pop("attachments", {}).items()
            if f"attachment:{name}" in text
        }
        if shown:
            cell["attachments"] = shown
        return cell, resources


def next_lessons(cells: list[Cell]) -> list[str]:
    """Return the lesson that each **Next:** paragraph links to."""
    paragraphs = (found[0] for cell in cells for found in _NEXT.finditer(cell.source))
    return [unquote(link["lesson"]) for link in map(_LESSON_LINK.search, paragraphs) if link]


class FollowLessonLinks(NbGraderPreprocessor):
    """Makes the links between lessons follow the lessons that the course sets."""

    def preprocess(self, nb: Any, resources: Any) -> Any:
        course = Course.of_config(self.config)
        self._lessons = course.lessons_set()
        self._own = resources["nbgrader"]["assignment"]
        self._folder = course.folder("source")
        return super().preprocess(nb, resources)

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> Any:
        if as_cell(cell).role is Role.PROSE:
            source = _NEXT.sub(self._next, cell.source)
            cell.source = _LESSON_LINK.sub(
                lambda link: link[0] if self._is_set(link) else link["text"], source
            )
        return cell, resources

    def _is_set(self, link: re.Match[str]) -> bool:
        return unquote(link["lesson"]) in self._lessons

    def _next(self, paragraph: re.Match[str]) -> str:
        link = _LESSON_LINK.search(paragraph[0])
        if not link or self._is_set(link):
            return paragraph[0]
        later = [
            name
            for name in self._lessons
            if name > self._own and (self._folder / name / f"{name}.ipynb").is_file()
        ]
        return (
            f"**Next:** [{later[0]}](../{quote(later[0])}/{quote(later[0])}.ipynb)."
            if later
            else ""
        )
