"""How late a submission is, and what that costs."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from nbgrader.preprocessors import AssignLatePenalties

from autograder.course.folder import Course
from autograder.record.choosing import effective_attempt, given_time
from autograder.record.ledger import Ledger, Submission
from autograder.record.marks import CellScore


def handed_in_at(submission: Submission) -> datetime | None:
    """Return the instructor's time of hand-in, or else the one that came with the work, in UTC."""
    return given_time(submission) or (submission.result.timestamp if submission.result else None)


class Lateness:
    """Applies one lesson's due date, its extensions and the course's penalty."""

    def __init__(self, course: Course, ledger: Ledger, due: datetime | None) -> None:
        assigner = AssignLatePenalties(config=course.config)
        self._plugin = assigner.plugin_class(parent=assigner)
        self._ledger = ledger
        self._due = due

    def seconds(self, student: str) -> float:
        submission = self._ledger.of(student)
        # A member's extension is the group's, unless that has its own.
        holders = [student] if submission.extension else submission.members
        extensions = filter(None, (self._ledger.of(holder).extension for holder in holders))
        deadlines = [extension.until for extension in extensions]
        timestamp = handed_in_at(submission)
        if timestamp and self._due:
            return max(0, (timestamp - max([self._due, *deadlines])).total_seconds())
        # Canvas says that work was late, and not by how much, so assume the least.
        return 1 if effective_attempt(submission).late and not deadlines else 0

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
