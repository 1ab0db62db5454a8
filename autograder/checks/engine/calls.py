"""What a check is about: a variable by its name, or the result of calling a function."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from autograder.checks.engine.public import public_check

BY_HAND = ("pca_helpers", "autograder", "sklearn.decomposition")


@dataclass(frozen=True)
class Call:
    """A student's function, and what to try it on."""

    name: str
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    banned: tuple[str, ...]
    part: int | None = None

    def __getitem__(self, part: int) -> "Call":
        """Check one of several values that the function returns."""
        return replace(self, part=part)


Answer = str | Call


@public_check(shows_answer=False)
def call(
    name: str, /, *args: Any, by_hand: bool = False, without: Sequence[str] = (), **kwargs: Any
) -> Call:
    """Use the result of the student's function as the answer to any check.

    Parameters
    ----------
    name : str
        The function's name.
    *args, **kwargs
        What to call it with: numbers, text, arrays and tables.
    by_hand : bool
        Forbid `pca_helpers`, `autograder` and `sklearn.decomposition`.
    without : list of str
        Forbid further modules, or functions by their bare name, such as "corr".

    Examples
    --------
    >>> def centre(data):
    ...     return data - data.mean()
    >>> check.standardised(check.call("centre", check.unseen(seed=1)), scale=False)
    ✔ Right: `centre`.
    """
    return Call(name, args, kwargs, (*(BY_HAND if by_hand else ()), *without))
