"""The instructor's page: who needs attention, how the marks spread, and what to reteach."""

import statistics
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from autograder.checks.engine.verdict import State
from autograder.common.files import write_file
from autograder.evidence.copying import Copying, Finding
from autograder.evidence.tables import table_findings
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.rubrics import NO_MARKS
from autograder.gradebook.standings import Standing
from autograder.record.ledger import FileStatus, Received
from autograder.reports.absent import absent_students, has_handed_in
from autograder.reports.feedback import Feedback
from autograder.reports.outcome import Outcome
from autograder.reports.render import render, signed


@dataclass
class ExerciseTally:
    """One exercise, over the students whose answer to it has a mark."""

    title: str
    points: float
    scores: list[float] = field(default_factory=list)
    unattempted: int = 0
    unmarked: int = 0

    @property
    def success(self) -> float:
        return sum(score >= self.points for score in self.scores) / len(self.scores)


@dataclass
class MistakeTally:
    """A mistake that a check named, or a rubric item that markers ticked."""

    message: str = ""
    is_ticked: bool = False
    students: dict[str, None] = field(default_factory=dict)
    exercises: dict[str, None] = field(default_factory=dict)


@dataclass(frozen=True)
class Concern:
    who: str  # or which file
    why: str
    student: str = ""
    is_held: bool = False


class Report:
    def __init__(self, state: OpenLesson) -> None:
        self._state = state
        self._lesson = state.lesson
        self._copying = Copying(state.lesson)
        self.path = state.course.report_file(state.lesson.name)
        self.standings: list[Standing] = []
        self._tallies: dict[tuple[str, int], ExerciseTally] = {}
        self._slips: dict[tuple[str, str], MistakeTally] = {}

    def add(self, feedback: Feedback) -> None:
        standing = feedback.standing
        self._copying.add(standing.student.id, feedback.work)
        self.standings.append(standing)
        if standing.is_excused:
            return
        for notebook in self._lesson.notebooks:
            for outcome in filter(lambda outcome: outcome.points, feedback.outcomes[notebook.id]):
                title = outcome.exercise.title
                key = notebook.name, outcome.exercise.answer
                tally = self._tallies.setdefault(key, ExerciseTally(title, outcome.points))
                tally.unmarked += outcome.is_unmarked
                tally.scores += [] if outcome.is_unmarked else [outcome.score]
                is_blank = outcome.parts[0].mark.state == State.UNATTEMPTED
                tally.unattempted += is_blank and not outcome.score
                self._count_mistakes(standing.student.id, outcome)

    def _count_mistakes(self, student: str, outcome: Outcome) -> None:
        title = outcome.exercise.title

        def count(name: str, only_in: str, message: str, is_ticked: bool = False) -> None:
            slip = self._slips.setdefault((name, only_in), MistakeTally(message, is_ticked))
            slip.students[student] = slip.exercises[title] = None

        for part in outcome.parts:
            mark = part.mark
            if part.is_diagnosed:
                # Option (a) of one question has nothing to do with option (a) of the next.
                count(mark.mistake, title if mark.mistake_is_option else "", mark.message)
            if part.grade.needs_marking or part.is_blank:
                continue
            for item in part.ticked:
                if item.points <= 0:
                    count(item.text, title, f"From the rubric: {signed(item.points)}", True)
            if NO_MARKS in part.grade.manual.items and not part.grade.score:
                count("Answered, but given no marks", title, "From the rubric", True)

    @property
    def files(self) -> dict[str, Received]:
        """Each file's fate, now that grading has looked inside it."""
        unused = {s.student.id: s.result.unused for s in self.standings}
        counts = {s.student.id: s.effective.digests for s in self.standings}
        files = {}
        for path, received in self._state.ledger.files.items():
            if received.student and received.student not in counts:
                continue  # they have left the class
            if received.digest and received.digest not in counts.get(received.student, {}).values():
                received = replace(
                    received, fate=FileStatus.SUPERSEDED, why="another attempt counts"
                )
            elif verdict := unused.get(received.student, {}).get(received.name):
                received = replace(received, fate=verdict[0], why=verdict[1])
            files[path] = received
        order = list(map(str, FileStatus))
        return dict(sorted(files.items(), key=lambda pair: (order.index(pair[1].fate), pair[0])))

    @property
    def attention(self) -> list[Concern]:
        """What needs a person. Those with no mark come first, and those with no time last."""
        ordered = sorted(
            self.standings, key=lambda s: (s.is_graded, s.lacks_only_a_time, not s.holds)
        )
        strays = [
            (p, r)
            for p, r in self.files.items()
            if r.fate == FileStatus.ATTENTION and not r.student
        ]
        return [
            *(Concern(path, f"Not graded: {received.why}.") for path, received in strays),
            *(
                Concern(s.student.label, " ".join(s.attention), s.student.id, bool(s.holds))
                for s in ordered
                if s.attention
            ),
        ]

    @cached_property
    def evidence(self) -> list[Finding]:
        """What looks copied, less what the instructor has set aside."""
        return [f for f in self._findings if not self._state.is_set_aside(f.students, f.source)]

    @cached_property
    def _findings(self) -> list[Finding]:
        return [*table_findings(self._state, self.standings), *self._copying.findings()]

    def write(self) -> None:
        lesson = self._lesson
        course = self._state.course
        counted = [standing for standing in self.standings if not standing.is_excused]
        marks = [standing.so_far for standing in counted if standing.is_graded]
        bands = Counter(max(0, min(9, int(10 * mark / (lesson.points or 1)))) for mark in marks)
        feedback = Path("..", course.layout.feedback_directory).as_posix()
        page = f"{lesson.name}/{lesson.notebooks[0].name}.html"
        html = render(
            "report.html",
            lesson=lesson,
            standings=self.standings,
            attention=self.attention,
            evidence=self.evidence,
            set_aside=len(self._findings) - len(self.evidence),
            excused=[s.student.label for s in self.standings if s.is_excused],
            label_of=self._state.class_list.label,
            absent=[student.label for student in absent_students(self._state, self.standings)],
            labels={s.student.id: s.student.label for s in self.standings},
            marks=marks,
            median=statistics.median(marks or [0]),
            bands=[bands[band] for band in range(10)],
            tallies=self._tallies.values(),
            slips=sorted(self._slips.items(), key=lambda pair: -len(pair[1].students)),
            files=self.files,
            links={
                s.student.id: quote(f"{feedback}/{s.student.id}/{page}")
                for s in self.standings
                if has_handed_in(s)
            },
        )
        write_file(self.path, html)
