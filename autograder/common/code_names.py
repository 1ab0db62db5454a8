"""Which global names a piece of code reads and binds, found without running it."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from autograder.common.parsing import parse_cell

_WITH_A_SCOPE = (
    ast.FunctionDef,
    ast.ClassDef,
    ast.Lambda,
    ast.ListComp,
    ast.SetComp,
    ast.DictComp,
    ast.GeneratorExp,
)


class Names(NamedTuple):
    reads: frozenset[str]  # before it binds them
    reads_later: frozenset[str]  # when a function that it defines is called
    binds: frozenset[str]


@lru_cache(maxsize=512)
def names_in_cell(source: str) -> Names:
    """Every word counts as read in a magic, and in code that cannot be parsed."""
    if tree := parse_cell(source):
        with suppress(RecursionError):
            names = names_in(tree)
            if "get_ipython" in names.reads | names.reads_later:
                return names._replace(reads=names.reads | _words_in_magics(tree))
            return names
    return Names(words_in(source), frozenset(), frozenset())


def _words_in_magics(tree: ast.Module) -> frozenset[str]:
    words: frozenset[str] = frozenset()
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython"))), arguments):
                words |= words_in(" ".join(str(getattr(each, "value", "")) for each in arguments))
    return words


def names_in(code: ast.AST) -> Names:
    reads: set[str] = set()
    later: set[str] = set()
    binds: set[str] = set()
    for name, use in _uses(code):
        if use == "bind":
            binds.add(name)
        elif name not in binds:
            (later if use == "later" else reads).add(name)
    return Names(frozenset(reads), frozenset(later), frozenset(binds))


def words_in(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))


def _uses(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each use of a global name, in the order that Python meets them."""
    match node:
        case ast.Name(name, ast.Load()):
            yield name, "read"
        case ast.Attribute(value):
            yield from _uses(value)
        case ast.Constant():
            pass
        case ast.Name(name) | ast.alias(asname=str(name)):
            yield name, "bind"
        case ast.alias(name):
            yield name.split(".")[0], "bind"
        case ast.arg(name):
            yield name, "bind"
        case ast.AugAssign(ast.Name(name), _, value):
            yield from [(name, "read"), *_uses(value), (name, "bind")]
        case ast.Assign(targets, value):
            for part in (value, *targets):
                yield from _uses(part)
        case _ if isinstance(node, _WITH_A_SCOPE):
            inner = [use for child in ast.iter_child_nodes(node) for use in _uses(child)]
            own = {name for name, use in inner if use == "bind"}
            yield from ((name, "later") for name, _ in inner if name not in own)
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                yield node.name, "bind"
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _uses(child)
