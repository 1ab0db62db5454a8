"""How late a submission is, and what that costs."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta, tzinfo

from nbgrader.preprocessors import AssignLatePenalties

from autograder.course.folder import Course
from autograder.holds.in_the_time import in_the_time
from autograder.record.choosing import effective_attempt, given_time
from autograder.record.hold import Hold
from autograder.record.ledger import Ledger, Submission
from autograder.record.marks import CellScore

_DAY = timedelta(days=1)


def handed_in_at(submission: Submission) -> datetime | None:
    """Return the instructor's time of hand-in, or else the one that came with the work, in UTC."""
    return given_time(submission) or (submission.result.timestamp if submission.result else None)


def time_late(time: datetime, deadline: datetime, zone: tzinfo) -> timedelta:
    """Return how far `time` is past `deadline`, both in UTC, with each local day as 24 hours."""
    if time <= deadline:
        return timedelta()
    start, end = (each.replace(tzinfo=UTC).astimezone(zone) for each in (deadline, time))
    # Within one zone, Python adds and subtracts by the wall clock.
    whole_days = max(0, (end - start - timedelta.resolution).days)
    last_day_began = start + whole_days * _DAY if whole_days else start
    rest = end.astimezone(UTC) - last_day_began.astimezone(UTC)
    return whole_days * _DAY + min(rest, _DAY)


class Lateness:
    """Applies one lesson's due date, its extensions, and the course's grace period and penalty."""

    def __init__(self, course: Course, ledger: Ledger, due: datetime | None) -> None:
        assigner = AssignLatePenalties(config=course.config)
        self._plugin = assigner.plugin_class(parent=assigner)
        self._course = course
        self._ledger = ledger
        self._due = due

    def _extensions(self, student: str) -> list[datetime]:
        submission = self._ledger.of(student)
        # A member's extension is the group's, unless that has its own.
        holders = [student] if submission.extension else submission.members
        extensions = filter(None, (self._ledger.of(holder).extension for holder in holders))
        return [extension.until for extension in extensions]

    def seconds(self, student: str) -> float:
        submission = self._ledger.of(student)
        extensions = self._extensions(student)
        time = handed_in_at(submission)
        if time and self._due:
            # Work is on time until the due minute has ended.
            deadline = max([self._due, *extensions]).replace(second=59, microsecond=999_999)
            deadline += self._course.grace
            return time_late(time, deadline, self._course.timezone).total_seconds()
        # Canvas says that work was late, and not by how much. While that is held, assume the least.
        return 1 if effective_attempt(submission).late and not extensions else 0

    def holds(self, student: str) -> list[Hold]:
        """Return a hold if lateness has a price, and nobody knows how late the work was."""
        submission = self._ledger.of(student)
        if handed_in_at(submission) and self._due:
            return []
        flag = effective_attempt(submission).late
        doubts = list(in_the_time(flag, bool(self._due), bool(self._extensions(student))))
        return doubts if doubts and self._has_price(student) else []

    def _has_price(self, student: str) -> bool:
        """Whether very late work would lose anything. The course may have a plugin of its own."""
        a_year = (365 * _DAY).total_seconds()
        return bool(self._plugin.late_submission_penalty(student, 100, a_year))

    def penalties(self, student: str, scores: Mapping[str, CellScore]) -> dict[str, float]:
        """Return what lateness costs of these scores, by the id of each notebook."""
        if not (seconds := self.seconds(student)):
            return {}
        earned = defaultdict[str, float](float)
        for cell, own in scores.items():
            earned[cell.partition("/")[0]] += own.score
        penalties = {}
        for notebook, score in earned.items():
            penalty = self._plugin.late_submission_penalty(student, score, seconds)
            if penalty is not None:
                penalties[notebook] = max(0, min(penalty, score))
        return penalties
