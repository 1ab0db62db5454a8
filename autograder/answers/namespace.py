"""The two things that a check needs from the student: a value, and the result of a call."""

import sys
import traceback
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import Any

from IPython.utils.capture import capture_output

from autograder.answers.plain import Unusable, decode, encode


def answer_request(namespace: Mapping[str, Any], request: Mapping[str, Any]) -> Any:
    """Return, encoded, the value of `request["name"]`, or its result on `request["arguments"]`."""
    if request["name"] not in namespace:
        return encode(Unusable("undefined"))
    value = namespace[request["name"]]
    with _silence():
        if "arguments" in request and value is not ...:
            args, kwargs = decode(request["arguments"])
            value = _call(value, args, kwargs, request["banned"])
        try:
            return encode(value)
        except Exception:
            return encode(Unusable("other type", type(value).__name__))


def _call(function: Any, args: Any, kwargs: Any, banned: Sequence[str]) -> Any:
    if not callable(function):
        return Unusable("not a function", type(function).__name__)
    used: list[str] = []
    home = getattr(function, "__globals__", None)

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and not used and (name := _banned_name(frame, banned, home)):
            used.append(name)

    profiler = sys.getprofile()
    try:
        sys.setprofile(watch if banned else profiler)
        result = function(*args, **kwargs)
    except (Exception, SystemExit) as error:
        result = error
    finally:
        sys.setprofile(profiler)
    if used:
        return Unusable("delegated", used[0])
    if isinstance(result, BaseException):
        own = [n for frame, n in traceback.walk_tb(result.__traceback__) if frame.f_globals is home]
        where = f"On line {own[-1]} of its cell: " if own else ""
        return Unusable("raised", type(result).__name__, f"{where}{result}")
    return result


def _banned_name(frame: FrameType, banned: Sequence[str], home: Any) -> str | None:
    """A module is banned at any depth; a function's name only where the student calls it."""
    if frame.f_globals is home:
        return None
    module = f"{frame.f_globals.get('__name__')}."
    direct = frame.f_back is not None and frame.f_back.f_globals is home
    for name in banned:
        if module.startswith(f"{name}.") or (direct and frame.f_code.co_name == name):
            callers = (caller.f_code.co_name for caller, _ in traceback.walk_stack(frame))
            # Importing a library, or loading data, is not asking it to do the work.
            return None if {"_find_and_load", "load_dataset"} & set(callers) else name
    return None


@contextmanager
def _silence() -> Iterator[None]:
    """Discard output, warnings and figures: nbgrader gives a test that writes to stderr no mark."""
    before = _open_figures()
    try:
        with capture_output(), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        for number in _open_figures() - before:
            sys.modules["matplotlib.pyplot"].close(number)


def _open_figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()
