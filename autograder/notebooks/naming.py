"""Finds a lesson by the name that a person types."""

from pathlib import Path

from autograder.common.errors import UserError


def pick_lesson(name: str, names: list[str]) -> str:
    """Accept a lesson's name, folder or number, or a part that only one name has."""
    wanted = Path(name).name.removesuffix(".ipynb")
    numbered = [n for n in names if n.partition("-")[0].lstrip("0") == wanted.lstrip("0")]
    containing = [n for n in names if wanted.lower() in n.lower()]
    matches = [wanted] if wanted in names else numbered or containing
    if len(matches) != 1:
        raise UserError(f"There is no lesson called {name!r}. Choose from: {', '.join(names)}")
    return matches[0]
