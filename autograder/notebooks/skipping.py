"""Which of the lesson's own cells need not run in the sandbox.

Illustrations and checks are skipped there, but the student saw them run. If the student's code uses
a name that one of them bound, such as an import, that cell runs after all.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache


def must_run(sources: Sequence[str], skippable: Sequence[bool]) -> set[int]:
    """The positions of the skippable cells that another cell depends on."""
    binder: dict[str, int] = {}
    needs: list[set[int]] = []
    used_in_functions: dict[str, int] = {}
    for index, source in enumerate(sources):
        reads, later, binds = _names(source)
        needs.append({binder[name] for name in reads | later if name in binder})
        # A function looks its globals up when it is called, which may be below their cell.
        if not skippable[index]:
            used_in_functions |= dict.fromkeys(later - binds - binder.keys(), index)
        for name in binds & used_in_functions.keys():
            needs[used_in_functions.pop(name)].add(index)
        binder |= dict.fromkeys(binds, index)
    running = {index for index, skip in enumerate(skippable) if not skip}
    waiting = list(running)
    while waiting:
        found = needs[waiting.pop()] - running
        running |= found
        waiting += found
    return {index for index in running if skippable[index]}


@lru_cache(maxsize=512)
def _names(source: str) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """What a cell reads before binding it, what its functions read, and what it binds."""
    reads: set[str] = set()
    later: set[str] = set()
    binds: set[str] = set()
    try:
        tree = ast.parse(re.sub(r"^(\s*)[%!].*", r"\1pass", source[:100_000], flags=re.M))
        for name, use in _uses(tree):
            if use == "bind":
                binds.add(name)
            elif name not in binds:
                (later if use == "later" else reads).add(name)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        reads = set(re.findall(r"\w+", source[:100_000]))
    return frozenset(reads), frozenset(later), frozenset(binds)


def _uses(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each use of a global name, in the order that Python meets them."""
    match node:
        case ast.Name(name, ast.Load()):
            yield name, "read"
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
        case ast.FunctionDef() | ast.ClassDef() | ast.Lambda() | ast.expr() if _has_scope(node):
            inner = [use for child in ast.iter_child_nodes(node) for use in _uses(child)]
            own = {name for name, use in inner if use == "bind"}
            yield from ((name, "later") for name, _ in inner if name not in own)
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                yield node.name, "bind"
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _uses(child)


def _has_scope(node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda) or hasattr(
        node, "generators"
    )
