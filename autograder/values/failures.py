"""Words the error that a student's cell ended in, with its likely cause."""

import re
from collections.abc import Mapping, MutableMapping
from typing import Any

from autograder.values.clashes import explain_clash
from autograder.values.history import CellRun, Failure, add_run, last_to_set

STOPPED = "Your cell stopped before it gave an answer."
_LONGEST_ERROR = 200  # characters

# The first pattern that is found in an error's type and message gives its cause.
_CAUSES = {
    r"(?i)\bellipsis\b": "It uses a value that is still `...`. Fill that in first.",
    r"^NameError": "That name has no value yet. Check its spelling, and that the cell which sets "
    "it has been run. A restart forgets every import and variable.",
    r"^(IndentationError|TabError)": "The lines of one block must all start with the same number "
    "of spaces.",
    r"^SyntaxError": "Python cannot read the code. Look for a missing bracket, comma, colon or "
    "quotation mark, on that line or the one above it.",
    r"^(ModuleNotFoundError|ImportError)": "Check the spelling of the import. If it is right, this "
    "package may not be installed.",
    r"^FileNotFoundError": "Check the file's name, and that it is in the notebook's folder.",
    r"object is not callable": "Round brackets follow something that is not a function. Remove "
    "them, or use square brackets to select. Or you may have given a function's name to a value.",
    r"'(method|function|builtin_function_or_method)'": "A function is used as if it were its "
    "result. Call it with round brackets, as in `table.mean()`.",
    r"'NoneType'": "A value is `None`. A function with no `return` gives that, and so does a "
    "method with `inplace=True`.",
    r"could not convert string|Could not convert|dtype '?(str|object)": "A column of text is in "
    "the calculation. Select the columns of numbers first.",
    r"contains? (NaN|infs)": "The data have missing values. Remove or fill them first.",
    r"not aligned|mismatch in its core|could not be broadcast|Shape of passed|same size"
    r"|Length of values|Length mismatch|Unable to coerce": "Two things do not fit together. Print "
    "the `.shape` of each, and compare their labels if they have any.",
    r"^(KeyError|InvalidIndexError).*slice\(": "A DataFrame needs `.iloc` to select by position, "
    "as in `table.iloc[:, 0]`.",
    r"^KeyError": "No column or row has that label. Check its spelling and its capital letters. "
    "Use `.loc` for a row's label, and `.iloc` for a position.",
    r"^IndexError": "That position does not exist. Positions are whole numbers that count from 0. "
    "Print the `.shape` to see how many there are.",
    r"^AttributeError: 'numpy.ndarray'": "This is a NumPy array, which has no labels and lacks "
    "many of a DataFrame's methods.",
    r"^AttributeError: 'PCA' object has no attribute '\w+_'": "Check the spelling, and call "
    "`.fit(...)` before you ask for a result.",
    r"^AttributeError": "Check the spelling after the dot, and the type of what is before it.",
    r"^TypeError.*\(\) (got|missing|takes)": "The arguments do not match the function's. "
    "`help(...)` shows what a function takes.",
}
_OTHERWISE = "Correct the line that the error points to, and run the cell again."


def failure_from_text(error: str) -> Failure:
    """Return the failure that an error's type and message describe."""
    line = error.strip().partition("\n")[0].replace("`", "'")
    # From Python 3.13, an unclosed bracket or quotation raises a private kind of SyntaxError.
    line = re.sub("^_IncompleteInputError", "SyntaxError", line)
    cause = next((cause for sign, cause in _CAUSES.items() if re.search(sign, line)), _OTHERWISE)
    if len(line) > _LONGEST_ERROR:
        line = f"{line[:_LONGEST_ERROR]} ..."
    return Failure(line, cause)


def record_cell(
    namespace: MutableMapping[str, Any],
    source: str,
    error: BaseException | None,
    number: int | None = None,
) -> Failure | None:
    """Add a cell that has just run to the history. Return its failure, if it had one."""
    failure = _failure(namespace, source, error) if error else None
    add_run(namespace, CellRun(source, number, failure))
    return failure


def _failure(namespace: Mapping[str, Any], source: str, error: BaseException) -> Failure:
    kind = type(error).__name__
    try:
        message = f"{error.msg} (line {error.lineno})" if isinstance(error, SyntaxError) else error
        failure = failure_from_text(f"{kind}: {message}".removesuffix(": "))
        clash = explain_clash(namespace, error, source)
    except Exception:  # an error of the student's own making may fail even to print
        return failure_from_text(kind)
    if clash:
        return Failure(failure.error, clash, is_clash=True)
    missing_name = error.name if isinstance(error, NameError) else None
    return Failure(failure.error, failure.cause, missing_name=missing_name or "")


def explained(failure: Failure) -> str:
    return f"It raised `{failure.error}`. {failure.cause}"


def why_stopped(namespace: Mapping[str, Any], name: str) -> str:
    """Explain the error in the cell that should have set this name, if it was attempted."""
    run = last_to_set(namespace, name)
    if not run or not run.failure or run.leaves_blank(name):
        return ""
    if run.failure.error.startswith("NotImplementedError"):  # nbgrader's own kind of blank
        return ""
    first = _first_failure(namespace, run.failure)
    if first is run.failure:
        return explained(first)
    return (
        f"It needs `{run.failure.missing_name}`, which is missing because an earlier cell stopped. "
        f"That cell raised `{first.error}`. {first.cause}"
    )


def _first_failure(namespace: Mapping[str, Any], failure: Failure) -> Failure:
    """Follow each missing name back to the cell that failed to set it."""
    followed = set()
    while failure.missing_name and failure.missing_name not in followed:
        followed.add(failure.missing_name)
        earlier = last_to_set(namespace, failure.missing_name)
        if earlier and earlier.failure:
            failure = earlier.failure
    return failure
