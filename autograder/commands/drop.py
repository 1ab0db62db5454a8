"""`pca-course drop`: take an exercise out of everyone's total, or put it back."""

from autograder.commands.lesson_state import refresh
from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.course.selecting import choices_among, exercise_keys, parts_called
from autograder.gradebook.entries import Key, question_id
from autograder.gradebook.mark_log import LogLine
from autograder.gradebook.open_lesson import open_lesson


def drop_exercise(course: Course, name: str, exercise: str, undo: bool = False) -> None:
    """Stop counting an exercise. Its marks stay in the gradebook, so that it can count again."""
    with open_lesson(course, name) as state:
        title, cells = _find(state.lesson, exercise)
        if not undo and not any(p for key, p in state.lesson.worth.items() if key not in cells):
            raise UserError(
                "That would leave nothing to mark. Leave the lesson out of the term instead."
            )
        states = ("dropped", "counts") if undo else ("counts", "dropped")
        for key in cells:
            if (key in state.lesson.dropped) == undo:
                state.records.put("dropped", question_id(key), None if undo else key)
                state.records.add_to_log(LogLine("", question_id(key), *states))
        state.gradebook.commit()
        state = state.open_lesson(name)
        refresh(state)
    lesson = state.lesson
    print(
        f"“{title}” {'counts' if undo else 'is dropped'}, so {lesson.name} is out of "
        f"{lesson.points:g}."
    )


def _find(lesson: Lesson, wanted: str) -> tuple[str, list[Key]]:
    """Return the title and the marked cells of the one exercise that `wanted` names."""
    found, choices = [], []
    for notebook in lesson.notebooks:
        keys = exercise_keys(notebook)
        choices.append(f"in {notebook.name}, {choices_among(keys)}")
        called = parts_called(wanted.removeprefix(f"{notebook.name}/"), keys)
        for exercise in notebook.exercises:
            cells = [(notebook.name, notebook.released[at].name) for at in exercise.marked]
            names = {name.casefold() for key in cells for name in (key[1], question_id(key))}
            if notebook.released[exercise.answer].name in called or wanted.casefold() in names:
                found.append((exercise.title, cells))
    if len(found) > 1:
        ids = ", ".join(question_id(cells[0]) for _, cells in found)
        raise UserError(f"{wanted!r} fits several exercises. Give one of: {ids}")
    if not found:
        raise UserError(
            f"{lesson.name} has no exercise {wanted!r}. It has, {'; and '.join(choices)}."
        )
    return found[0]
