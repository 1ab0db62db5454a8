"""`pca-course drop`: take an exercise out of everyone's total, or put it back."""

from autograder.commands.pages import write_pages
from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.course.selecting import choices_among, exercise_keys, parts_called
from autograder.gradebook.mark_log import LogLine
from autograder.opening import open_lesson


def drop_exercise(course: Course, name: str, exercise: str, undo: bool = False) -> None:
    """Stop counting an exercise. Its marks stay in the gradebook, so that it can count again."""
    with open_lesson(course, name, is_writing=True) as state:
        title, cells = _find(state.lesson, exercise)
        if not undo and not any(p for cell, p in state.lesson.worth.items() if cell not in cells):
            raise UserError(
                "That would leave nothing to mark. Leave the lesson out of the term instead."
            )
        before = set(state.lesson.record.dropped)
        after = before - set(cells) if undo else before | set(cells)
        states = ("dropped", "counts") if undo else ("counts", "dropped")
        for cell in sorted(before ^ after):
            state.records.add_to_log(LogLine("", cell, *states))
        state.change_record(dropped=sorted(after))
        state.opened.commit()
        write_pages(state)
    lesson = state.lesson
    print(
        f"“{title}” {'counts' if undo else 'is dropped'}, so {lesson.name} is out of "
        f"{lesson.points:g}."
    )


def _find(lesson: Lesson, wanted: str) -> tuple[str, list[str]]:
    """Return the title and the marked cells of the one exercise that `wanted` names."""
    found = []
    choices = []
    for notebook in lesson.notebooks:
        keys = exercise_keys(notebook)
        choices.append(f"in {notebook.name}, {choices_among(keys)}")
        called = parts_called(wanted.removeprefix(f"{notebook.name}/"), keys)
        for exercise in notebook.exercises:
            cells = [notebook.cell_id(at) for at in exercise.marked]
            names = {name.casefold() for cell in cells for name in (cell, cell.partition("/")[2])}
            if notebook.released[exercise.answer].name in called or wanted.casefold() in names:
                found.append((exercise.title, cells))
    if len(found) > 1:
        ids = ", ".join(cells[0] for _, cells in found)
        raise UserError(f"{wanted!r} fits several exercises. Give one of: {ids}")
    if not found:
        raise UserError(
            f"{lesson.name} has no exercise {wanted!r}. It has, {'; and '.join(choices)}."
        )
    return found[0]
