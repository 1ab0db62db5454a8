"""Shows, without running it, that a function has no way into a banned library.

Watching a call makes it three times as slow, and most answers use only NumPy and pandas.
"""

import dis
from collections.abc import Mapping, Sequence, Set
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from autograder.values.reliance import code_within, names_behind

_BASIC = {"math", "numpy", "pandas"}
_BUILT_ON_THEM = {"autograder", "pca_helpers", "sklearn"}  # which no basic library calls
_DATA = (type(None), bool, int, float, str, np.ndarray, pd.DataFrame, pd.Series)
_FIND_ANY_NAME = {"__globals__", "__import__", "eval", "exec", "globals", "query", "vars"}
_IMPORT = dis.opmap["IMPORT_NAME"]


def is_out_of_reach(banned: Sequence[str], namespace: Mapping[str, Any], name: str) -> bool:
    """Whether the function with this name cannot call what is banned. False where in doubt."""
    packages = {each.partition(".")[0] for each in banned}
    names = {name, *names_behind(namespace, name)}
    if packages - _BUILT_ON_THEM or names & _FIND_ANY_NAME:
        return False
    allowed = _BASIC | ({"sklearn"} - packages)
    return all(_is_plain(namespace.get(each), allowed, namespace) for each in names)


def _is_plain(value: Any, libraries: Set[str], namespace: Mapping[str, Any]) -> bool:
    """Whether it is data, a part of these libraries, or a function that has only global names."""
    if isinstance(value, FunctionType) and value.__globals__ is namespace:
        defaults = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        return (
            not (value.__closure__ or vars(value))
            and value.__module__ == namespace.get("__name__")
            and all(type(default) in _DATA for default in defaults)
            and all(_IMPORT not in code.co_code[::2] for code in code_within(value.__code__))
        )
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0] in libraries
    if isinstance(value, type | FunctionType):
        return str(value.__module__).partition(".")[0] in libraries
    return type(value) in _DATA
