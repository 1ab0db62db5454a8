"""The two things that a check needs from the student: a value, and the result of a call."""

import logging
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from IPython.utils.capture import capture_output

from autograder.values.clashes import explain_clash
from autograder.values.delegation import BannedCallWatcher
from autograder.values.encoding import Unusable, decode, encode
from autograder.values.failures import why_stopped
from autograder.values.other_names import misspelt_function, other_values
from autograder.values.reach import is_out_of_reach
from autograder.values.reliance import functions_behind
from autograder.values.table_changes import changed_table

# What a check may ask about an answer that has failed. Each reply is text, which may be empty.
INQUIRIES: dict[str, Callable[[Mapping[str, Any], str], str]] = {
    "why stopped": why_stopped,
    "other values": other_values,
    "misspelt function": misspelt_function,
    "changed table": changed_table,
}


def answer_request(
    namespace: Mapping[str, Any],
    request: Mapping[str, Any],
    on_error: Callable[[BaseException], None] = lambda _: None,
) -> Any:
    """Return, encoded, what a check asks about `request["name"]`.

    That is its value, its result on `request["arguments"]`, the `functions_behind` it, or the
    reply to `request["inquiry"]`. `on_error` is shown any error that the call ends in.
    """
    if "inquiry" in request:
        with _silence(), suppress(Exception):  # the verdict stands without it
            return INQUIRIES[request["inquiry"]](namespace, request["name"])
        return ""
    if request["name"] not in namespace:
        return encode(Unusable("undefined"))
    value = namespace[request["name"]]
    with _silence(may_display="arguments" in request):
        try:
            if "functions_behind" in request:
                value = functions_behind(namespace, request["name"])
            elif "arguments" in request and value is not ...:
                banned = request["banned"]
                if banned and is_out_of_reach(banned, namespace, request["name"]):
                    banned = ()
                value = _call(value, request["arguments"], banned, namespace, on_error)
            return encode(value)
        except Exception:
            return encode(Unusable("other type", type(value).__name__))


def _call(
    function: Any,
    arguments: Any,
    banned: Sequence[str],
    namespace: Mapping[str, Any],
    on_error: Callable[[BaseException], None],
) -> Any:
    """Call the student's function, whose own code runs in `namespace`."""
    if not callable(function):
        return Unusable("not a function", type(function).__name__)
    args, kwargs = decode(arguments)
    watcher = BannedCallWatcher(banned, namespace.get("__name__"))
    try:
        result = watcher.call(function, args, kwargs)
    except (Exception, SystemExit) as error:
        on_error(error)
        steps = traceback.walk_tb(error.__traceback__)
        own = [line for frame, line in steps if watcher.is_students(frame)]
        where = f" on line {own[-1]} of its cell" if own else ""
        result = Unusable("raised", type(error).__name__, f"{where}: {error}".rstrip(": "))
        if clash := explain_clash(namespace, error):
            result = Unusable("name clash", type(error).__name__, clash)
    if watcher.used:
        return Unusable("delegated", watcher.used)
    # A function with no body returns None, and is a stub.
    return ... if result is None and encode(function) == encode(...) else result


@contextmanager
def _silence(may_display: bool = False) -> Iterator[None]:
    """Discard output, warnings and figures: nbgrader gives a test that writes to stderr no mark."""
    figures = _open_figures()
    logging_level = logging.root.manager.disable
    logging.disable()
    try:
        with capture_output(display=may_display), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging_level)
        for number in _open_figures() - figures:
            sys.modules["matplotlib.pyplot"].close(number)


def _open_figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()
