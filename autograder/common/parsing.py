"""Parses a cell as IPython does, so that `%time`, `!ls` and `len?` are understood."""

import ast
import re
import threading
import warnings
from functools import lru_cache
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

_MOST_CHARACTERS = 100_000
_RUN_THEIR_BODY = ("time", "capture", "prun")  # cell magics, in the notebook's own namespace
# Python 3.11 can raise SystemError when two threads parse at once, as the grader's might.
_PARSING = threading.RLock()
_MAYBE_NOT_PYTHON = re.compile(r"^\s*[%!,;/]|=\s*[%!]|\?")  # a magic, a command, or help


class QuickTransformer(TransformerManager):
    """Turns a cell into Python as IPython does, without slowly tokenising one that already is."""

    def do_token_transforms(self, lines: list[str]) -> Any:
        if any(map(_MAYBE_NOT_PYTHON.search, lines)):
            return super().do_token_transforms(lines)
        return lines


@lru_cache(maxsize=1024)
def parse_cell(source: str) -> ast.Module | None:
    """Return a cell's syntax tree, which the caller must not change, or None if it has none.

    A magic becomes a call of `get_ipython()`. Blank lines at the top are not counted.
    """
    if len(source) > _MOST_CHARACTERS:
        return None
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            tree = ast.parse(QuickTransformer().transform_cell(source))
    # IPython raises IndexError on some unfinished magics.
    except (SyntaxError, ValueError, RuntimeError, MemoryError, IndexError):
        return None
    match tree.body:
        case [ast.Expr(ast.Call(ast.Attribute(attr="run_cell_magic"), [name, _, body]))]:
            if isinstance(name, ast.Constant) and name.value in _RUN_THEIR_BODY:
                return parse_cell(str(getattr(body, "value", "")))
    return tree


def statements_in(source: str) -> list[ast.stmt]:
    """Return a cell's statements or, if it does not parse, those of each line that does."""
    if tree := parse_cell(source):
        return tree.body
    trees = map(parse_cell, source[:_MOST_CHARACTERS].splitlines())
    return [statement for tree in trees if tree for statement in tree.body]


@lru_cache(maxsize=1024)
def nodes_in(source: str) -> tuple[ast.AST, ...]:
    """Return every node of a cell's statements."""
    return tuple(node for statement in statements_in(source) for node in ast.walk(statement))
