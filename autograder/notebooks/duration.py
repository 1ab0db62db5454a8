"""How long a notebook's core is likely to take, and the time that its opening states."""

import re

from autograder.notebooks.cells import FOLDED, SLIDE_ONLY_TAG, Cell, Role, core_end

_WORDS_A_MINUTE = 130
# In minutes.
_FOR_A_FORMULA = 1.5
_FOR_A_FIGURE = 1
_FOR_AN_EXERCISE = 3
_FOR_A_LINE_OF_CODE = 1.5
_FOR_A_WRITTEN_ANSWER = 10
_STATED_TO = 5

_DISPLAYED_FORMULA = re.compile(r"\$\$.*?\$\$", re.S)
_SOLUTION = re.compile(r"BEGIN SOLUTION\n(.*?)END SOLUTION", re.S)
_LINE_OF_CODE = re.compile(r"^[ \t]*[^\s#]", re.M)
_STATED = re.compile(r"(\*\*Time:\*\*\s+about\s+)(\d+)(?=\s+minutes)")


def core_minutes(solution: list[Cell]) -> float:
    """Return a planning estimate for all of a solution that comes before `## Going further`."""
    return sum(map(_minutes_for, solution[: core_end(solution)]))


def with_less_time(text: str, minutes: float) -> str:
    """Return the text with these minutes taken off its "**Time:** about N minutes", if any."""

    def restated(stated: re.Match[str]) -> str:
        steps = max(1, round((int(stated[2]) - minutes) / _STATED_TO))
        return f"{stated[1]}{steps * _STATED_TO}"

    return _STATED.sub(restated, text)


def _minutes_for(cell: Cell) -> float:
    if SLIDE_ONLY_TAG in cell.tags:
        return 0
    if cell.is_manual:
        return _FOR_A_WRITTEN_ANSWER
    if cell.role is Role.PROSE:
        words, formulas = _DISPLAYED_FORMULA.subn("", FOLDED.sub("", cell.source))
        return len(words.split()) / _WORDS_A_MINUTE + formulas * _FOR_A_FORMULA
    figures = len(cell.pictures) * _FOR_A_FIGURE
    if cell.role is not Role.ANSWER:
        return figures
    model = "\n".join(_SOLUTION.findall(cell.source)) or cell.source
    return figures + _FOR_AN_EXERCISE + len(_LINE_OF_CODE.findall(model)) * _FOR_A_LINE_OF_CODE
