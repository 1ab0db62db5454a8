"""A student's lines of the log, and what is needed to undo those that their page wrote."""

from dataclasses import dataclass
from typing import Any

from autograder.common.errors import UserError
from autograder.common.records import as_json, from_json
from autograder.gradebook.mark_log import LogLine
from autograder.manual_marking.student_changes import SETTINGS, Fields, Setting
from autograder.manual_marking.student_lesson import StudentLesson

_KIND = "undo"


@dataclass(frozen=True)
class Undo:
    """It is stored under the number of its change's last line in the log."""

    student: str  # in whose page the change was made
    setting: str  # its name
    target: str
    before: Any  # its value, as JSON
    version: str  # of the setting after the change, which can be undone only while that stands


@dataclass(frozen=True)
class HistoryLine:
    number: int
    line: LogLine
    can_undo: bool


def log_of(own: StudentLesson) -> dict[int, LogLine]:
    """Return the lines about a student and their group, under any id that they have had."""
    known = own.state.class_list
    ids = {own.student.id, own.holder}
    ids |= {old for old in known.linked if known.current_id(old) in ids}
    return own.state.records.log_about(ids, LogLine)


def history_of(own: StudentLesson) -> list[HistoryLine]:
    """Return their log, newest first."""
    undos = own.state.records.all(_KIND, Undo)
    return [
        HistoryLine(number, line, _standing_change(own, undos.get(str(number))) is not None)
        for number, line in reversed(log_of(own).items())
    ]


def make_change(
    own: StudentLesson, name: str, target: str, version: str, fields: Fields
) -> Setting[Any]:
    """Do as a form asks, keep what that replaces, and return the form's setting."""
    setting = SETTINGS[name](own, target)
    if setting.version != version:
        raise UserError("This was changed elsewhere in the meantime. Look at it again.")
    before = as_json(setting.value())
    logged = log_of(own)
    setting.set(setting.read(fields))
    if numbers := log_of(own).keys() - logged.keys():
        undo = Undo(own.student.id, name, target, before, setting.version)
        own.state.records.put(_KIND, str(max(numbers)), undo)
    return setting


def undo_change(own: StudentLesson, number: str) -> Setting[Any]:
    """Put back what one change replaced, and return its setting."""
    undo = own.state.records.get(_KIND, Undo, number)
    setting = _standing_change(own, undo)
    if not (undo and setting):
        raise UserError("That has been changed again since, and so cannot be undone.")
    setting.set(from_json(setting.shape, undo.before))
    own.state.records.put(_KIND, number, None)
    return setting


def _standing_change(own: StudentLesson, undo: Undo | None) -> Setting[Any] | None:
    """Return the setting that a change was to, if nothing has changed it since."""
    if not undo or undo.student != own.student.id:
        return None
    setting = SETTINGS[undo.setting](own, undo.target)
    return setting if setting.version == undo.version else None
