"""Which of a student's files count, when they handed in more than once."""

from collections.abc import Mapping
from contextlib import suppress

from autograder.course.cells import Unreadable, read_cells
from autograder.course.lesson import Lesson
from autograder.grading.choose import is_notebook, which_notebook
from autograder.intake.archive import Item
from autograder.intake.layouts import Claim
from autograder.limits import Limits


def sort_out(
    files: Mapping[Item, Claim], lesson: Lesson, limits: Limits
) -> tuple[list[Item], Claim]:
    """Return the files that a later attempt replaces, and the attempt whose time counts.

    A notebook is replaced by a later notebook, even a broken one, but not by another lesson's. Any
    other file is replaced only by one of the same name.
    """
    several = len({claim.attempt for claim in files.values()}) > 1
    kinds = {i: _kind(i, c, lesson, limits) if several else None for i, c in files.items()}
    slots = {item: kinds[item] or f"/{claim.name.casefold()}" for item, claim in files.items()}
    latest: dict[str, str] = {}
    for item, slot in slots.items():
        latest[slot] = max(latest.get(slot, ""), files[item].attempt)
    replaced = [item for item, slot in slots.items() if files[item].attempt < latest[slot]]
    counting = [files[item] for item, kind in kinds.items() if kind] or files.values()
    return replaced, max(counting, key=lambda claim: claim.attempt)


def _kind(item: Item, claim: Claim, lesson: Lesson, limits: Limits) -> str | None:
    """Which of the lesson's notebooks this file is meant to be, if any."""
    if not (is_notebook(claim.name) or item.problem) or "-checkpoint." in claim.name:
        return None
    with suppress(Unreadable):
        if item.file and not item.problem:
            notebook = which_notebook(read_cells(item.file.read_bytes(), limits), lesson)
            return notebook.name if notebook else None
    meant = is_notebook(claim.name) or claim.name.lower().endswith(".zip")
    return lesson.notebooks[0].name if meant and len(lesson.notebooks) == 1 else None
