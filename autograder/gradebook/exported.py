"""The marks that were last exported for a lesson, and whose have changed since."""

from collections.abc import Iterable

from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import Standing

_KIND = "exported"
_EXCUSED = "excused"
_FORMATS = ("canvas", "moodle", "csv")

Marks = dict[str, float | str]  # each final mark or excusal, by student


def record_export(state: OpenLesson, standings: Iterable[Standing], to: str) -> None:
    """Remember what an export to "csv", "canvas" or "moodle" had. The caller commits."""
    state.records.put(_KIND, to, _marks(standings))


def exported_to(state: OpenLesson) -> str | None:
    """Return the export that is to be kept right: an LMS's, whatever CSV was made later."""
    exports = state.records.all(_KIND, Marks)
    return next((to for to in _FORMATS if to in exports), None)


def changed_since_export(state: OpenLesson, standings: Iterable[Standing]) -> list[str] | None:
    """Return whose mark is not as it was last exported, or None if there has been no export."""
    if not (to := exported_to(state)):
        return None
    before = _exported(state, to)
    now = _marks(standings)
    present = {*before, *now} - state.class_list.leavers
    return sorted(student for student in present if before.get(student) != now.get(student))


def exported_as_excused(state: OpenLesson, to: str) -> set[str]:
    """Return who was excused in the last export of this kind."""
    return {student for student, mark in _exported(state, to).items() if mark == _EXCUSED}


def _exported(state: OpenLesson, to: str) -> Marks:
    exported = state.records.get(_KIND, Marks, to) or {}
    return {state.class_list.current_id(student): mark for student, mark in exported.items()}


def _marks(standings: Iterable[Standing]) -> Marks:
    marks: Marks = {}
    for standing in standings:
        if standing.is_excused:
            marks[standing.student.id] = _EXCUSED
        elif standing.total is not None:
            marks[standing.student.id] = standing.total
    return marks
