"""Puts a damaged notebook back into the lesson's shape, losing none of the student's work."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import takewhile

from rapidfuzz.fuzz import ratio

from autograder.notebooks.cells import NOTICE_TAG, Cell, Role
from autograder.notebooks.lesson_notebook import Notebook

_SAME_LINE = 85  # per cent alike


@dataclass(frozen=True)
class Step:
    """A cell of the repaired notebook. `position` is its place in the lesson, if it has one."""

    kind: str
    source: str
    position: int | None = None
    may_answer: tuple[int, ...] = ()  # the blank written answers that prose at the end may be for


@dataclass(frozen=True)
class Repaired:
    steps: list[Step]
    notes: list[str]


def repair(cells: list[Cell], notebook: Notebook) -> Repaired:
    """Keep the student's order, with every cell of the lesson present once and as it should be."""
    lesson = notebook.released
    cells = [cell for cell in cells if NOTICE_TAG not in cell.tags]
    notes: list[tuple[int, str]] = []  # what was done, by the position that it was done at
    steps = _restore_edits(cells, match_cells(cells, lesson), lesson, notes)
    steps = _restore_missing(_remove_misplaced(steps, lesson), lesson, notes)
    steps = _gather_prose(steps, notebook, notes)
    steps = _gather_answers(_follow_stray_answers(steps, lesson), lesson, "code", notes)
    if not any(cell.name for cell in cells) and any(cell.name for cell in lesson):
        return Repaired(
            steps, ["The cells had lost their metadata, and were matched by text and order."]
        )
    worded = (f"{notebook.title_of(position)}: {note}." for position, note in notes)
    return Repaired(steps, list(dict.fromkeys(worded)))


def match_cells(cells: list[Cell], lesson: list[Cell]) -> list[int | None]:
    """Find each cell's place in the lesson: by nbgrader's id, Jupyter's id, or text and order."""
    by_name = {cell.name: at for at, cell in enumerate(lesson) if cell.name}
    # Some editors number cells from the top, so such an id says nothing about a cell.
    by_id = {c.id: at for at, c in enumerate(lesson) if not c.id.removeprefix("cell-").isdigit()}
    by_id.pop("", None)
    by_text = defaultdict(list)
    for at, cell in enumerate(lesson):
        by_text[cell.text].append(at)
    positions = [by_name.get(cell.name, by_id.get(cell.id)) for cell in cells]
    taken = set(positions)
    latest = -1
    for index, cell in enumerate(cells):
        if positions[index] is None and cell.text:
            free = [at for at in by_text.get(cell.text, ()) if at not in taken]
            # The same stub may stand in several places; take the next one.
            positions[index] = next((at for at in free if at > latest), next(iter(free), None))
            taken.add(positions[index])
        if (position := positions[index]) is not None:
            latest = position
    return positions


def successors_in(old: list[Cell], new: list[Cell]) -> list[int | None]:
    """Return the place in a new version of the lesson of each cell of an old one, if it has one."""
    successors = match_cells(old, new)
    for index, (cell, at) in enumerate(zip(old, successors, strict=True)):
        # Written answers all have one stub, so only the name shows that it is the same question.
        if at is not None and cell.is_manual and new[at].name != cell.name:
            successors[index] = None
    return successors


def _restore_edits(
    cells: list[Cell], positions: list[int | None], lesson: list[Cell], notes: list[tuple[int, str]]
) -> list[Step]:
    steps = []
    seen = set()
    for cell, position in zip(cells, positions, strict=True):
        if position is None:
            if cell.text:
                steps.append(Step(cell.kind, cell.source))
            continue
        original = lesson[position]
        is_copy = position in seen
        is_edited = cell.text != original.text
        seen.add(position)
        if is_copy and original.name:
            notes.append((position, "a cell was copied or split"))
        if original.role is Role.ANSWER or (original.role is Role.GIVEN and not original.name):
            kind = original.kind if not is_copy or original.role is Role.ANSWER else cell.kind
            if is_edited or not is_copy:
                steps.append(Step(kind, cell.source, None if is_copy else position))
            continue
        own = []
        if is_edited and not cell.is_as_handed_out:
            if original.name:
                notes.append((position, "a cell of the lesson was edited, and is restored"))
            # An import or an answer may have been typed into it.
            if added := added_lines(cell, original):
                own.append(Step(cell.kind, cell.source if cell.kind == "code" else added))
        restored = [] if is_copy else [Step(original.kind, original.source, position)]
        steps += restored + own if original.role is Role.PROSE else own + restored
    return steps


def added_lines(cell: Cell, original: Cell) -> str:
    """Return what the student typed into a cell of the lesson. Reworded prose is not theirs."""
    known = original.text.splitlines()
    added = [line for line in cell.text.splitlines() if line not in known]
    if original.kind == "code":
        return "\n".join(added)
    replaced = [line for line in known if line not in cell.text]
    return "\n".join(
        line for line in added if all(ratio(line, other) < _SAME_LINE for other in replaced)
    )


def _remove_misplaced(steps: list[Step], lesson: list[Cell]) -> list[Step]:
    """Take out the lesson's cells that were dragged past an answer, to be put back in place."""
    answers = [
        (index, step.position)
        for index, step in enumerate(steps)
        if step.position is not None and lesson[step.position].role is Role.ANSWER
    ]

    def is_misplaced(index: int, position: int) -> bool:
        cell = lesson[position]
        if cell.role is Role.ANSWER or steps[index].source != cell.source:
            return False
        return any((index < there) != (position < theirs) for there, theirs in answers)

    return [
        step
        for index, step in enumerate(steps)
        if step.position is None or not is_misplaced(index, step.position)
    ]


def _restore_missing(
    steps: list[Step], lesson: list[Cell], notes: list[tuple[int, str]]
) -> list[Step]:
    steps = list(steps)
    present = {step.position for step in steps}
    for position, cell in enumerate(lesson):
        if position in present:
            continue
        places = [step.position for step in steps]
        index = places.index(position - 1) + 1 if position else 0
        # A test comes after whatever the student added in answer.
        while cell.role is Role.TEST and index < len(steps) and places[index] is None:
            index += 1
        steps.insert(index, Step(cell.kind, cell.source, position))
        if cell.name and cell.role is not Role.ANSWER:
            notes.append((position, "a cell was missing or out of place, and is restored"))
    return steps


def _follow_stray_answers(steps: list[Step], lesson: list[Cell]) -> list[Step]:
    """Where an answer cell gives no answer and another cell does, move the tests to that one."""
    for position, stub in enumerate(lesson):
        if stub.role is not Role.ANSWER or not (asked := stub.asks_for):
            continue
        placed = {step.position: step for step in steps}
        home = placed[position]
        is_blank = is_untouched(home.source, stub)
        if not is_blank and asked & set(re.findall(r"\w+", home.source)):
            continue
        answers = [
            at
            for at, step in enumerate(steps)
            if step.position is None and asked & Cell(step.kind, step.source).defines
        ]
        # The nearest counts: a later cell may only be using the name again.
        start, end = _with_own_cells(steps, steps.index(home))
        nearest = [at for at in answers if at >= start]
        if is_blank and not nearest:
            nearest = answers[-1:]
        if not nearest or start <= nearest[0] <= end:
            continue
        below = range(position + 1, len(lesson))
        tests = [placed[at] for at in takewhile(lambda at: lesson[at].role is Role.TEST, below)]
        stubs = [home] if is_blank else []
        at = nearest[0]
        _, end = _with_own_cells(steps, at)
        moved = stubs + tests
        before, after = (
            [s for s in part if s not in moved] for part in (steps[:at], steps[end + 1 :])
        )
        steps = before + stubs + steps[at : end + 1] + tests + after
    return steps


def _with_own_cells(steps: list[Step], at: int) -> tuple[int, int]:
    """The first and last place of this step together with the student's cells on either side."""
    start = end = at
    while start and steps[start - 1].position is None:
        start -= 1
    while end + 1 < len(steps) and steps[end + 1].position is None:
        end += 1
    return start, end


def _gather_prose(
    steps: list[Step], notebook: Notebook, notes: list[tuple[int, str]]
) -> list[Step]:
    """Gather the written answers. Prose at the very end goes with one that counts and is blank."""
    lesson = notebook.released
    counted = [at for at, cell in enumerate(lesson) if cell.is_manual and cell.points]
    end = max((at + 1 for at, step in enumerate(steps) if step.position is not None), default=0)
    closing = [step for step in steps[end:] if step.kind == "markdown"]
    # A task may be answered anywhere, and a last cell that counts has the prose below it.
    has_owner = any(lesson[at].role is not Role.ANSWER or at == len(lesson) - 1 for at in counted)
    if closing and not has_owner:
        rest = steps[:end] + [step for step in steps[end:] if step.kind != "markdown"]
        blank = [
            step.position
            for step in _gather_answers(rest, lesson, "markdown", [])
            if step.position in counted
            and step.kind == "markdown"
            and is_untouched(step.source, lesson[step.position])
        ]
        if blank:
            return _gather_answers(rest, lesson, "markdown", notes) + [
                replace(step, may_answer=_named_among(blank, step.source, notebook))
                for step in closing
            ]
    return _gather_answers(steps, lesson, "markdown", notes)


def _named_among(answers: list[int], prose: str, notebook: Notebook) -> tuple[int, ...]:
    """Return the answers that prose names, as in "Written answer 2", or else all of them."""
    labels = {at: re.escape(notebook.title_of(at).partition(":")[0]) for at in answers}
    named = [at for at, label in labels.items() if re.search(rf"\b{label}\b", prose, re.I)]
    return tuple(named or answers)


def _gather_answers(
    steps: list[Step], lesson: list[Cell], kind: str, notes: list[tuple[int, str]]
) -> list[Step]:
    """Count the student's new cells beside an answer cell as part of that answer."""
    steps = list(steps)
    for position, stub in enumerate(lesson):
        if stub.role is not Role.ANSWER or stub.kind != kind:
            continue
        at = [step.position for step in steps].index(position)
        start, end = _with_own_cells(steps, at)
        answer = steps[at]
        others = steps[start:at] + steps[at + 1 : end + 1]
        untouched = is_untouched(answer.source, stub)
        code = [step for step in others if step.kind == "code"]
        if stub.kind == "markdown" and others:
            parts = others if untouched else steps[start : end + 1]
            text = "\n\n".join(
                f"````\n{part.source}\n````" if part.kind == "code" else part.source
                for part in parts
                if part.kind != "code" or len(code) == len(parts)
            )
            steps[start : end + 1] = [*code, replace(answer, source=text)]
        elif stub.kind == "code" and untouched and code:
            # The stub goes first, or its `...` would overwrite the answer.
            others[others.index(code[0])] = replace(code[0], position=position)
            steps[start : end + 1] = [Step("code", answer.source), *others]
        else:
            continue
        if untouched:
            notes.append((position, "the answer was found in another cell"))
    return steps


def is_untouched(source: str, stub: Cell) -> bool:
    return Cell(stub.kind, source).text in ("", stub.text)
