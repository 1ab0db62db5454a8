"""Faults that show in a lesson's text, each with its exercise and its remedy."""

import ast
import re
from collections.abc import Iterator

from rapidfuzz.fuzz import ratio

from autograder.course.check_calls import check_calls, parsed
from autograder.notebooks.cells import Role
from autograder.notebooks.lesson_notebook import Notebook

_MARKERS = [
    f"{edge} {what}"
    for edge in ("begin", "start", "end")
    for what in ("solution", "hidden tests", "hidden", "mark scheme")
] + ["hidden tests"]
_LIKE_A_MARKER = 85  # per cent
_NOT_TESTS = {"hidden", "call", "unseen", "summary"}


def faults_in_text(notebook: Notebook) -> Iterator[tuple[int, str]]:
    """Yield each fault with the position of its cell."""
    code = [cell.source for cell in notebook.visible if cell.kind == "code" and cell.uses_checks]
    for position, (whole, shown) in enumerate(zip(notebook.master, notebook.visible, strict=True)):
        if marker := next(filter(_is_like_a_marker, shown.source.splitlines()), None):
            yield (
                position,
                f"the marker {marker.strip()!r} is misspelt, so it hides nothing. Write it as in "
                "### BEGIN HIDDEN TESTS or ### END SOLUTION.",
            )
        if shown.kind != "code":
            continue
        calls = check_calls(shown.source, code)
        showing = next((call.check for call in calls if call.shows_answer), None)
        if showing and shown.role is not Role.TEST:
            yield (
                position,
                f"check.{showing} would show its answer. Set the cell's type to Autograded tests, "
                "with 0 points if it is not to count.",
            )
        elif showing and not shown.uses_checks:
            yield (
                position,
                f"check.{showing} would show its answer. Start the cell with: from autograder "
                "import check",
            )
        if (
            shown.role is Role.TEST
            and any(call.check == "hidden" for call in calls)
            and not _tests_something(whole.source, code)
        ):
            yield (
                position,
                "check.hidden passes any answer, and no test follows it. Add one between ### BEGIN "
                "HIDDEN TESTS and ### END HIDDEN TESTS.",
            )


def _is_like_a_marker(line: str) -> bool:
    words = re.findall(r"[a-z]+", line.casefold())
    if not line.lstrip().startswith(("#", "=")) or len(words) < 2:
        return False
    return any(ratio(" ".join(words), marker) >= _LIKE_A_MARKER for marker in _MARKERS)


def _tests_something(source: str, context: list[str]) -> bool:
    """Whether a test cell does more than stand in for a test: it may call its own helpers."""
    statements = [
        s
        for s in parsed(source).body
        if not isinstance(s, ast.Import | ast.ImportFrom | ast.Pass | ast.Assign)
    ]
    for statement in statements:
        calls = check_calls(ast.unparse(statement), [*context, source])
        if not (
            isinstance(statement, ast.Expr)
            and calls
            and {call.check for call in calls} <= _NOT_TESTS
        ):
            return True
    return False
