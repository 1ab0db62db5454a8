"""Which of a student's files count, when they handed in more than once."""

from collections.abc import Mapping
from contextlib import suppress

from autograder.common.limits import MB, Limits
from autograder.course.choosing import is_notebook, which_notebook
from autograder.course.lesson import Lesson
from autograder.intake.archive import Item
from autograder.intake.layouts import Claim
from autograder.notebooks.cells import Unreadable, read_cells

Kinds = Mapping[Item, str]


def sort_out(files: Mapping[Item, Claim], kinds: Kinds) -> tuple[list[Item], Claim]:
    """Return the files that a later attempt replaces, and the attempt whose time counts.

    A notebook is replaced by a later notebook, even a broken one, but not by another lesson's. Any
    other file is replaced only by one of the same name.
    """
    slots = {item: kinds.get(item) or f"/{claim.name.casefold()}" for item, claim in files.items()}
    latest: dict[str, str] = {}
    for item, slot in slots.items():
        latest[slot] = max(latest.get(slot, ""), files[item].attempt)
    replaced = [item for item, slot in slots.items() if files[item].attempt < latest[slot]]
    counting = [claim for item, claim in files.items() if kinds.get(item)] or files.values()
    return replaced, max(counting, key=lambda claim: claim.attempt)


def notebook_kinds(files: Mapping[Item, Claim], lesson: Lesson, limits: Limits) -> Kinds:
    """Which of the lesson's notebooks each notebook is meant to be; "" for another lesson's."""
    kinds = {item: _kind(item, claim, lesson, limits) for item, claim in files.items()}
    return {item: kind for item, kind in kinds.items() if kind is not None}


def _kind(item: Item, claim: Claim, lesson: Lesson, limits: Limits) -> str | None:
    is_copy = item.is_clutter or "-checkpoint." in claim.name
    if is_copy or not (is_notebook(claim.name) or item.problem):
        return None
    with suppress(Unreadable):
        if item.file and not item.problem and item.file.stat().st_size <= limits.file_mb * MB:
            notebook = which_notebook(read_cells(item.file.read_bytes(), limits), lesson)
            return notebook.name if notebook else ""
    meant = is_notebook(claim.name) or claim.name.lower().endswith(".zip")
    return lesson.notebooks[0].name if meant and len(lesson.notebooks) == 1 else None
