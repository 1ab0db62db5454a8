"""The marks that were last exported for a lesson, and whose have changed since."""

from collections.abc import Iterable

from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import Standing

_KIND = "exported"
_EXCUSED = "excused"

Marks = dict[str, float | str]  # each final mark or excusal, by student


def record_export(state: OpenLesson, standings: Iterable[Standing], to: str) -> None:
    """Remember what an export to "csv", "canvas" or "moodle" had. The caller commits."""
    state.records.put(_KIND, "csv" if to == "csv" else "lms", _marks(standings))


def changed_since_export(state: OpenLesson, standings: Iterable[Standing]) -> list[str] | None:
    """Return whose mark is not as it was last exported, or None if there has been no export.

    Once marks have gone to an LMS, those are the ones to keep right, whatever CSV is made later.
    """
    exports = state.records.all(_KIND, Marks)
    exported = exports.get("lms", exports.get("csv"))
    if exported is None:
        return None
    known = state.class_list
    before = {known.current_id(student): mark for student, mark in exported.items()}
    now = _marks(standings)
    present = {*before, *now} - known.leavers
    return sorted(student for student in present if before.get(student) != now.get(student))


def _marks(standings: Iterable[Standing]) -> Marks:
    marks: Marks = {}
    for standing in standings:
        if standing.is_excused:
            marks[standing.student.id] = _EXCUSED
        elif standing.total is not None:
            marks[standing.student.id] = standing.total
    return marks
