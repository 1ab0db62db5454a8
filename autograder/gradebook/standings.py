"""Where each student stands now, with manual marks and late penalties counted."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from nbgrader.preprocessors import AssignLatePenalties

from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.course.submitted import submitters
from autograder.gradebook.database import CourseGradebook, Entry, Key
from autograder.gradebook.results import current_result
from autograder.grading.result import Result
from autograder.intake.identity import Student
from autograder.intake.ledger import Ledger, SubmissionDetails

_NOT_GRADED = "It has not been graded since the work or the lesson changed. Run grade again."


@dataclass
class Standing:
    """One student's result, marks and lateness on one lesson."""

    student: Student
    details: SubmissionDetails
    result: Result
    entry: Entry
    seconds_late: float = 0
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook

    @property
    def earned(self) -> float:
        return sum(grade.score for grade in self.entry.grades.values())

    @property
    def penalty(self) -> float:
        return sum(self.penalties.values())

    @property
    def unmarked(self) -> list[Key]:
        return [key for key, grade in self.entry.grades.items() if grade.needs_marking]

    @property
    def so_far(self) -> float:
        return round(self.earned - self.penalty, 2)

    @property
    def total(self) -> float | None:
        """The final mark, if there is one yet."""
        return None if self.result.cause or self.unmarked else self.so_far

    @property
    def status(self) -> str:
        if self.result.cause:
            return "not graded"
        return f"{len(self.unmarked)} to mark" if self.unmarked else "complete"

    @property
    def attention(self) -> list[str]:
        outdated = [
            f"The answer for {key[1]} has changed since it was marked, or its points have. "
            "The mark is kept; confirm or change it in the formgrader."
            for key in self.unmarked
            if self.entry.grades[key].manual is not None
        ]
        cause = [self.result.cause] if self.result.cause else []
        return [
            *cause,
            *self.details.attention,
            *self.result.attention,
            *self.result.faulty_tests,
            *outdated,
        ]


def standings(
    course: Course, lesson: Lesson, gradebook: CourseGradebook, ledger: Ledger
) -> Iterator[Standing]:
    """Yield each student's standing, one at a time since each holds their figures."""
    entries, due = gradebook.entries(lesson.name), gradebook.due_date(lesson.name)
    known = {student.id: student for student in gradebook.students()}
    assigner = AssignLatePenalties(config=course.config)
    plugin = assigner.plugin_class(parent=assigner)
    for name in submitters(course, lesson.name):
        result = current_result(course, lesson, name, entries.get(name)) or Result("", _NOT_GRADED)
        entry = Entry(None, None) if result.cause else entries[name]
        details = ledger.students.get(name, SubmissionDetails())
        standing = Standing(known.get(name, Student(name)), details, result, entry)
        standing.seconds_late = _seconds_late(entry, due, details.late)
        if standing.seconds_late:
            standing.penalties = _penalties(standing, plugin)
        yield standing


def _seconds_late(entry: Entry, due: datetime | None, flagged: bool) -> float:
    if entry.timestamp and due:
        return max(0, (entry.timestamp - due - (entry.extension or timedelta())).total_seconds())
    # Canvas says that work was late, and not by how much, so assume the least.
    return float(flagged and not entry.extension)


def _penalties(standing: Standing, plugin: Any) -> dict[str, float]:
    penalties = {}
    for notebook in standing.result.notebooks:
        score = sum(g.score for (name, _), g in standing.entry.grades.items() if name == notebook)
        penalty = plugin.late_submission_penalty(standing.student.id, score, standing.seconds_late)
        if penalty is not None:
            penalties[notebook] = max(0, min(penalty, score))
    return penalties
