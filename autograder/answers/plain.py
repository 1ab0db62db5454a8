"""A student's value as JSON, and back.

Every answer makes this trip, in a notebook as well as out of the sandbox. So both give the same
verdict, and no method that a student wrote, such as `__eq__`, takes part in judging.
"""

import base64
from collections.abc import KeysView, Mapping, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from numbers import Complex, Integral, Real
from types import FunctionType
from typing import Any, Literal

import numpy as np
import pandas as pd

from autograder.answers.drawing import Drawing, Panel, read_drawing

MAX_DEPTH = 12
_NUMERIC = "biufc"

Reason = Literal["undefined", "other type", "raised", "delegated", "not a function", "too large"]


@dataclass(frozen=True)
class Unusable:
    """Stands for an answer that has no plain value. `name` is that of a type or a function."""

    reason: Reason
    name: str = ""
    detail: str = ""


def encode(value: Any, depth: int = 0) -> Any:
    """Return `value` as JSON data: a scalar, or a list that starts with a tag."""

    def each(items: Any) -> list[Any]:
        return [encode(item, depth + 1) for item in items]

    if value is None or isinstance(value, bool | np.bool_):
        return None if value is None else bool(value)
    if value is ... or _is_stub(value):
        return ["..."]
    if value is pd.NA:
        return float("nan")
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, Real | Decimal):
        return float(value)
    if isinstance(value, Complex):
        return ["complex", float(value.real), float(value.imag)]
    if isinstance(value, Unusable):
        return ["unusable", value.reason, value.name, value.detail]
    if depth > MAX_DEPTH:
        return encode(Unusable("other type", "deeply nested value"))
    if drawing := read_drawing(value):
        return ["drawing", *each(vars(panel) for panel in drawing.panels)]
    if isinstance(value, pd.DataFrame):
        labels = each([_labels(value.index), _labels(value.columns)])
        if len(set(value.dtypes)) == 1:
            return ["frame", *labels, *each([value.to_numpy()])]
        return ["columns", *labels, *each(column.to_numpy() for _, column in value.items())]
    if isinstance(value, pd.Series):
        return ["series", *each([_labels(value.index), value.to_numpy()])]
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        value = value.to_numpy()
    if isinstance(value, np.ndarray):
        if np.ma.is_masked(value):
            value = np.ma.filled(value.astype(float), np.nan)
        array = np.asarray(value)
        if array.dtype.kind not in _NUMERIC:
            return ["objects", list(array.shape), *each(array.flat)]
        content = base64.b64encode(array.tobytes()).decode()
        return ["array", list(array.shape), array.dtype.str, content]
    if isinstance(value, Mapping):
        return ["dict", *each(value.items())]
    if isinstance(value, set | frozenset):
        return ["set", *each(value)]
    if isinstance(value, list | tuple | KeysView | ValuesView):
        return ["tuple" if isinstance(value, tuple) else "list", *each(value)]
    if isinstance(value, range) and len(value) < 10**6:
        return ["list", *value]
    return encode(Unusable("other type", type(value).__name__))


def decode(data: Any, depth: int = 0) -> Any:
    """Undo `encode`. The data is untrusted: anything malformed raises, and nothing runs."""

    def each(items: list[Any]) -> list[Any]:
        return [decode(item, depth + 1) for item in items]

    if depth > MAX_DEPTH + 4:
        raise ValueError("nested too deeply")
    match data:
        case None | bool() | float() | str():
            return data
        case int() if abs(data) < 2**63:
            return data
        case ["..."]:
            return ...
        case ["complex", float(real), float(imaginary)]:
            return complex(real, imaginary)
        case ["unusable", reason, str(name), str(detail)] if reason in Reason.__args__:  # type: ignore[attr-defined]
            return Unusable(reason, name[:80], detail[:300])
        case ["list", *items]:
            return each(items)
        case ["tuple", *items]:
            return tuple(each(items))
        case ["set", *items]:
            return set(each(items))
        case ["dict", *items]:
            return dict(each(items))
        case ["array", list(shape), str(dtype), str(content)] if np.dtype(dtype).kind in _NUMERIC:
            return np.frombuffer(base64.b64decode(content), dtype).reshape(_shape(shape)).copy()
        case ["objects", list(shape), *items]:
            return np.fromiter(each(items), object, len(items)).reshape(_shape(shape))
        case ["series", index, values]:
            index, values = each([index, values])
            return pd.Series(_array(values, 1), _array(index, 1)).infer_objects()
        case ["frame", *parts]:
            index, columns, values = each(parts)
            frame = pd.DataFrame(_array(values, 2), _array(index, 1), _array(columns, 1))
            return frame.infer_objects()
        case ["columns", *parts]:
            index, columns, *values = (_array(part, 1) for part in each(parts))
            frame = pd.DataFrame(dict(enumerate(values)), index)
            return frame.set_axis(columns, axis=1).infer_objects()
        case ["drawing", *panels]:
            return Drawing([Panel.checked(fields) for fields in each(panels)])
    raise ValueError("not an encoded value")


def _labels(index: pd.Index) -> Any:
    labels = index.to_flat_index()
    return labels if labels.dtype.kind in _NUMERIC else labels.map(str)


def _shape(shape: list[Any]) -> list[int]:
    # An empty array may claim any length along its other axes.
    if not all(isinstance(length, int) and 0 <= length <= 10**8 for length in shape):
        raise ValueError("not a shape")
    return shape


def _array(value: Any, dimensions: int) -> Any:
    if not isinstance(value, np.ndarray) or value.ndim != dimensions:
        raise ValueError("not an array")
    return value


def _is_stub(value: Any) -> bool:
    """Whether this is a function whose body is still `return ...`."""
    if not isinstance(value, FunctionType):
        return False
    code = value.__code__
    return not code.co_names and any(constant is ... for constant in code.co_consts)
