"""Those who handed in nothing: who they are, and whether a zero for them would be right."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.common.errors import UserError
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import Standing
from autograder.record.choosing import EffectiveAttempt
from autograder.record.hold import Reason
from autograder.record.ledger import FileStatus
from autograder.record.names import Student
from autograder.record.result import Result

_MOST_NAMED = 30
_ABOUT_THE_OWNER = (
    Reason.MAY_BE_ANOTHER,
    Reason.NAMESAKE,
    Reason.ANYONES_FILE,
    Reason.MAY_BE_A_GROUP,
    Reason.GROUP_CHANGED,
    Reason.GROUP_UNSURE,
    Reason.GROUP_WITHOUT_MEMBERS,
)


@dataclass(frozen=True)
class Absent:
    name: str
    has_time_left: bool  # by an extension


def has_handed_in(standing: Standing) -> bool:
    """Whether there is work, or a total. There may be neither for one who is excused."""
    return bool(standing.submission.attempts or standing.submission.given)


def absent_students(state: OpenLesson, standings: Sequence[Standing]) -> list[Student]:
    """Return those who handed in nothing, leaving out other lessons' groups."""
    present = {each for s in standings for each in (s.student.id, *s.submission.members)}
    return [student for student in state.class_list.individuals() if student.id not in present]


def named(people: Sequence[str]) -> str:
    """Return a list for the terminal. A name may have a comma in it."""
    more = f"; and {len(people) - _MOST_NAMED} more" if len(people) > _MOST_NAMED else ""
    return "; ".join(people[:_MOST_NAMED]) + more


def without_standing(state: OpenLesson, standings: list[Standing]) -> list[Standing]:
    """Return an empty standing for each leaver and absent student, to find their rows by."""
    known = state.class_list
    present = {standing.student.id for standing in standings}
    everyone = {student.id for student in known.individuals()} | known.leavers
    return [
        Standing(state, known.get(each), state.ledger.of(each), EffectiveAttempt(), Result(""))
        for each in sorted(everyone - present)
    ]


def has_time_left(state: OpenLesson, student: Student | None) -> bool:
    """Whether a student has an extension that has not run out."""
    extension = state.ledger.of(student.id).extension if student else None
    return extension is not None and extension.until > datetime.now(UTC).replace(tzinfo=None)


def require_known_owners(standings: list[Standing], rowless: Sequence[Standing] = ()) -> None:
    """Refuse to give zeros while some work may be that of a student who seems to have none."""
    doubtful = [*rowless, *filter(_has_unknown_owner, standings)]
    if unclear := sorted({standing.student.label for standing in doubtful}):
        raise UserError(
            "No zeros were given, and nothing was written. This work may belong to someone who "
            f"seems to have none: {named(unclear)}. Say whose it is with `pca-course link`, or "
            "bring the class and its groups up to date with `pca-course roster`. If it is "
            "rightly theirs alone, say so with `pca-course accept`."
        )


def _has_unknown_owner(standing: Standing) -> bool:
    known = standing.state.class_list
    reasons = [hold.reason for hold in (*standing.holds, *standing.doubts)]
    if standing.is_anonymous or any(reason in _ABOUT_THE_OWNER for reason in reasons):
        return True
    if standing.submission.members:
        return False
    is_group = any(attempt.sender.is_group for attempt in standing.submission.attempts)
    is_group |= standing.may_lack_members
    return is_group or (known.has_roster and not known.is_listed(standing.student.id))


def absence_notes(state: OpenLesson, absent: list[Absent], with_zeros: bool) -> list[str]:
    """Say who they are, and what they were given."""
    notes = []
    if missing := [each.name for each in absent if not each.has_time_left]:
        who = f"Nothing was received from these ({len(missing)}): {named(missing)}."
        if with_zeros:
            notes.append(f"{who} They are given 0.")
        else:
            notes.append(
                f"{who} They are left blank here, and count as 0 in our total for the term. To "
                "give them 0 here too, add --zeros."
            )
        files = state.ledger.files.items()
        if strays := [p for p, r in files if r.fate == FileStatus.ATTENTION and not r.student]:
            notes.append(f"Check first that none of them sent these files: {named(strays)}.")
    if waiting := [each.name for each in absent if each.has_time_left]:
        notes.append(f"Left blank, as their extensions have not run out: {named(waiting)}.")
    return notes
