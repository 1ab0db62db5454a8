"""The cells that an update writes into a student's notebook."""

import re
import textwrap
from collections.abc import Mapping

from autograder.common.records import Json
from autograder.notebooks.cells import NOTICE_TAG, Cell
from autograder.notebooks.lesson_notebook import Notebook

_FROM = "pca-course-from:"  # starts a tag that names the lesson's cell which some text was in
_TAKEN_OUT = "You wrote this in a part that was taken out of the lesson:\n\n"
_STILL_USED = "# This part was taken out of the lesson, but your other code uses it.\n"
_QUOTED_CODE = re.compile(r"^(`{3,})python\n(.*)\n\1", re.M | re.S)


def notice(text: str, *pictures_from: Json) -> Json:
    """Return a cell that is ours, and that grading ignores."""
    cell: Json = {"cell_type": "markdown", "metadata": {"tags": [NOTICE_TAG]}, "source": text}
    pictures = {k: v for raw in pictures_from for k, v in (raw.get("attachments") or {}).items()}
    return cell | {"attachments": pictures} if pictures else cell


def is_from_an_update(cell: Cell) -> bool:
    """Whether an update wrote this cell, or set it aside."""
    return NOTICE_TAG in cell.tags or bool(origin(cell))


def quoted(text: str, cell: Cell) -> str:
    """Return text from this cell as Markdown."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}python\n{text}\n{fence}" if cell.kind == "code" else text


def folded(passages: list[tuple[str, Json]]) -> Json:
    """Return a notice that holds, out of sight, text that may be the lesson's or the student's."""
    # Indented, so that these lines never make the notebook look like another version.
    text = textwrap.indent("\n\n".join(text for text, _ in passages), "    ")
    summary = "Text that the lesson does not have now. If you wrote any of it, copy it from here."
    return notice(
        f"<details><summary>{summary}</summary>\n\n{text}\n\n</details>",
        *(raw for _, raw in passages),
    )


def set_aside(typed: str, raw: Json, given: Cell, cell: Cell) -> Json:
    """Return a notice that quotes what was typed into a cell which has left the lesson."""
    made = notice(_TAKEN_OUT + quoted(typed, cell), raw)
    if cell.source == typed and given.name:
        made["metadata"]["tags"].append(_FROM + given.name)
    return made


def still_used(raw: Json, given: Cell, cell: Cell) -> Json:
    """Return a code cell which has left the lesson, as one of the student's own."""
    metadata = {"tags": [_FROM + (given.name or given.id)]}
    return raw | {"id": "", "metadata": metadata, "source": _STILL_USED + cell.source}


def origin(cell: Cell) -> str:
    """Return the name or id of the lesson's cell that this one was set aside from, if any."""
    return next(iter(cell.tagged(_FROM)), "")


def taken_back(raw: Json, cell: Cell, kind: str) -> tuple[Json, str]:
    """Return a cell that was set aside as it had been, and any text since typed around it."""
    text = cell.source.replace(_STILL_USED if cell.kind == "code" else _TAKEN_OUT, "", 1)
    if cell.kind != kind == "code" and (code := _QUOTED_CODE.search(text)):
        restored: Json = {"cell_type": "code", "outputs": [], "execution_count": None}
        return restored | {"metadata": {}, "source": code[2]}, text.replace(code[0], "").strip()
    return raw | {"metadata": {}, "source": text}, ""


def news(changed: list[str], backup: str) -> Json:
    """Return the notice that opens an updated notebook."""
    lines = [
        "**This lesson has been updated, and your work has been carried over.** Read these again:",
        "",
        *(f"- {title}" for title in changed),
        "",
        f"Your notebook as it was is in `{backup}`. You may delete this note.",
    ]
    return _in_a_box(lines)


def moved_here(titles: list[str], old_lesson: str) -> Json:
    """Return the notice that opens a notebook to which answers have come from another."""
    lines = [
        f"**These exercises used to be in {old_lesson}, and your answers have come with them.** "
        "Read them again:",
        "",
        *(f"- {title}" for title in titles),
        "",
        "You may delete this note.",
    ]
    return _in_a_box(lines)


def _in_a_box(lines: list[str]) -> Json:
    return notice("\n".join(f"> {line}".rstrip() for line in lines))


def corrected(text: str, lesson: list[Cell]) -> str:
    """Return an earlier update's news, made true of the exercises that have come back."""
    for exercise in Notebook.as_handed_out("", lesson).exercises:
        text = text.replace(
            f"- {exercise.title} (no longer set)", f"- {exercise.title} (set again)"
        )
    return text


def changed_exercises(old: list[Cell], new: list[Cell], moved_to: Mapping[str, str]) -> list[str]:
    """Return the titles of the exercises that are reworded, new, moved or gone."""

    def texts(cells: list[Cell]) -> dict[str, tuple[str, list[str]]]:
        return {
            cells[e.answer].name: (
                e.title,
                [" ".join(e.prompt.split()), *(cells[at].text for at in (e.answer, *e.marked))],
            )
            for e in Notebook.as_handed_out("", cells).exercises
        }

    before = texts(old)
    after = texts(new)
    changed = [
        title if name in before else f"{title} (new)"
        for name, (title, _) in after.items()
        if before.get(name) != after[name]
    ]
    for name, (title, _) in before.items():
        if name not in after:
            fate = f"now in {moved_to[name]}" if name in moved_to else "no longer set"
            changed.append(f"{title} ({fate})")
    return changed
