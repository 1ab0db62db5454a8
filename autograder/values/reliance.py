"""Which of the student's other functions and variables an answer relies on."""

import re
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType
from typing import Any

from autograder.common.code_names import names_in_cell


def names_behind(namespace: Mapping[str, Any], name: str) -> set[str]:
    """Return the global names that a function uses, itself or through the student's others."""
    found: set[str] = set()
    waiting = [name]
    while waiting:
        value = namespace.get(waiting.pop())
        if isinstance(value, FunctionType) and value.__module__ == namespace.get("__name__"):
            new = {each for code in code_within(value.__code__) for each in code.co_names} - found
            found |= new
            waiting += new
    return found


def functions_behind(namespace: Mapping[str, Any], name: str) -> list[str]:
    """Return the functions that went into an answer: a function, or a variable that a cell set."""
    names = {name}
    if not isinstance(namespace.get(name), FunctionType):
        history = namespace.get("_ih", [])
        setting = (c for c in reversed(history) if name in names_in_cell(c).binds)
        names |= set(re.findall(r"(\w+)\(", next(setting, "")))
    names |= {other for each in names for other in names_behind(namespace, each)}
    return sorted(n for n in names - {name} if isinstance(namespace.get(n), FunctionType))


def code_within(code: CodeType) -> Iterator[CodeType]:
    """Yield this code, and that of each function, class and comprehension inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_within(constant)
