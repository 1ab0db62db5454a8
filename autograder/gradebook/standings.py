"""Where each student stands now, with manual marks, late penalties and holds counted."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from autograder.assignment.allocation import id_key
from autograder.course.lesson import Lesson
from autograder.gradebook.lateness import Lateness, handed_in_at
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.returned_marks import returned_marks
from autograder.gradebook.storing import current_result
from autograder.holds.in_the_attempts import in_the_adjustment, in_the_attempts, in_the_total
from autograder.holds.in_the_sender import SenderHolds
from autograder.holds.in_the_table import in_a_shared_id, in_the_table
from autograder.holds.wording import hold_in_words
from autograder.record.attempt import work_digest
from autograder.record.choosing import EffectiveAttempt, effective_attempt
from autograder.record.hold import Acceptance, Hold, Reason
from autograder.record.ledger import Adjustment, Submission
from autograder.record.marks import CellScore
from autograder.record.names import Student
from autograder.record.result import Result, TableUse

_NOT_GRADED = "It has not been graded since the work or the lesson changed. Run grade again."


@dataclass
class Standing:
    """One submission's marks on one lesson. It is worked out afresh, and never stored."""

    state: OpenLesson
    student: Student
    submission: Submission
    effective: EffectiveAttempt
    result: Result  # with a `cause`, if the stored one is out of date
    scores: dict[str, CellScore] = field(default_factory=dict)  # of the cells that count, by id
    seconds_late: float = 0
    penalties: dict[str, float] = field(default_factory=dict)  # by the notebook's id
    all_holds: list[Hold] = field(default_factory=list)  # whether or not they were accepted
    disputed: set[str] = field(default_factory=set)  # the cells that markers disagree on
    group: Student | None = None  # whose mark this is, if it comes from a group's work

    @property
    def is_anonymous(self) -> bool:
        senders = (attempt.sender for attempt in self.submission.attempts)
        return not self.student.name and any(sender.is_anonymous for sender in senders)

    @property
    def is_excused(self) -> bool:
        """Whether the lesson is out of this student's term. One member of a group may be."""
        is_whole_group = self.group is not None and self.group.id not in self.submission.members
        own = self.state.ledger.of(self.student.id)
        return own.is_excused or (is_whole_group and self.submission.is_excused)

    @property
    def has_left(self) -> bool:
        """Whether the student has left the class, or every member of the group."""
        return self.state.class_list.leavers.issuperset(
            self.submission.members or [self.student.id]
        )

    @property
    def adjustment(self) -> Adjustment | None:
        return self.submission.adjustment

    @property
    def earned(self) -> float:
        return sum(cell.score for cell in self.scores.values())

    @property
    def penalty(self) -> float:
        return 0 if self.given is not None else sum(self.penalties.values())

    @property
    def given(self) -> float | None:
        """The total that the instructor gave outright for this work."""
        given = self.submission.given
        return (
            given.score
            if given and given.is_for(self.result.work, self.state.lesson.points)
            else None
        )

    @property
    def is_graded(self) -> bool:
        return self.given is not None or not self.result.cause

    @property
    def needs_grading(self) -> bool:
        """Whether `grade` has yet to see this work, or the lesson as it now is."""
        return self.result.cause == _NOT_GRADED

    @property
    def unmarked(self) -> list[str]:
        """The cells that wait for a mark, or for one to be confirmed."""
        if self.given is not None or self.is_excused:
            return []
        return [cell for cell, score in self.scores.items() if score.needs_marking]

    @property
    def unconfirmed(self) -> list[str]:
        return [cell for cell in self.unmarked if self.scores[cell].manual.unconfirmed]

    @property
    def so_far(self) -> float:
        total = self.earned - self.penalty if self.given is None else self.given
        if self.adjustment:
            total = self.adjustment.applied_to(total)
        return round(total, 2)

    def _is_accepted(self, hold: Hold) -> bool:
        return any(each.covers(hold, self.result.work) for each in self.submission.accepted)

    def accept_holds(self) -> None:
        """Record that the mark may stand."""
        for hold in self.all_holds:
            if not self._is_accepted(hold):
                self.submission.accepted.append(Acceptance(hold, self.result.work))

    @property
    def holds(self) -> list[Hold]:
        """Those that keep the total back."""
        if not self.is_graded or self.is_excused:
            return []
        return [hold for hold in self.all_holds if hold.withholds and not self._is_accepted(hold)]

    @property
    def lacks_only_a_time(self) -> bool:
        """Whether all that needs attention is an unknown time, as for a whole class from Moodle."""
        reasons = [hold.reason for hold in self.holds]
        return reasons == [Reason.TIME_UNKNOWN] and len(self.attention) == 1

    @property
    def doubts(self) -> list[Hold]:
        """Those that are only listed."""
        return [h for h in self.all_holds if not h.withholds and not self._is_accepted(h)]

    @property
    def may_lack_members(self) -> bool:
        """Whether this seems to be a group's work, and nobody has said who is in the group."""
        reasons = (Reason.GROUP_WITHOUT_MEMBERS, Reason.MAY_BE_A_GROUP)
        return any(hold.reason in reasons for hold in self.doubts)

    def in_words(self, holds: list[Hold]) -> list[str]:
        return [hold_in_words(h, self.state.lesson, self.state.class_list.label) for h in holds]

    @property
    def total(self) -> float | None:
        """The final mark, if there is one yet. Someone who is excused has none."""
        is_waiting = not self.is_graded or self.unmarked or self.holds
        return None if is_waiting or self.is_excused else self.so_far

    @property
    def status(self) -> str:
        if self.is_excused:
            return "excused"
        if not self.is_graded:
            return "not graded"
        if self.holds:
            return "held"
        return f"{len(self.unmarked)} to mark" if self.unmarked else "complete"

    @property
    def to_confirm(self) -> list[str]:
        """Why manual marks need confirming, in words."""
        notes = []
        for cell in self.unconfirmed:
            title = self.state.lesson.titles_of([cell])
            if cell in self.disputed:
                notes.append(f"Markers disagree on {title}.")
            else:
                notes.append(
                    f"{title} has changed since it was marked, or its points, or code that it "
                    "rests on."
                )
        if notes:
            notes.append(
                "Manual marks are kept: change them with mark, or confirm them with accept."
            )
        return list(dict.fromkeys(notes))

    @property
    def attention(self) -> list[str]:
        """All that the instructor should know of it, in words."""
        if self.given is not None or self.is_excused:
            return self.in_words(self.holds)
        return [
            *([self.result.cause] if self.result.cause else []),
            *self.in_words([*self.holds, *self.doubts]),
            *self.effective.attention,
            *self.result.attention,
            *self.result.faulty_tests,
            *self.to_confirm,
        ]

    def comment_on(self, answer: str) -> tuple[str, bool]:
        """Return an answer's comment, and whether it may have been written on an earlier answer.

        A comment stays with a mark that is confirmed or changed, so its first appearance tells.
        """
        recorded = [each for each in self.submission.marks if each.cell == answer]
        if not recorded:
            return "", False
        comment = self.submission.manual_marks(self.state.lesson.cell_points)[answer].comment
        first = next(each for each in recorded if each.mark.comment == comment)
        is_old = first.basis is None or first.is_on_another_answer(self.result.bases.get(answer))
        return comment, bool(comment) and is_old


def standings(state: OpenLesson, with_leavers: bool = False) -> list[Standing]:
    """Return the standing of each student or group that handed in, has a total or is excused."""
    ledger = state.ledger
    lesson = state.lesson
    lateness = Lateness(state.course, ledger, state.rows.due_date())
    tables = state.tables_by_student()
    senders = SenderHolds(ledger, state.class_list)
    found = {}
    for student, submission in sorted(ledger.submissions.items()):
        if not (submission.attempts or submission.given or submission.is_excused):
            continue
        effective = effective_attempt(submission)
        result = current_result(state, student, tables.get(student, []))
        cause = _NOT_GRADED if submission.attempts else "Nothing was handed in."
        result = result or Result("", work_digest(effective.digests), cause=cause)
        standing = Standing(state, state.class_list.get(student), submission, effective, result)
        if not result.cause:
            standing.scores = submission.scores(lesson.worth)
            standing.seconds_late = lateness.seconds(student)
            standing.penalties = lateness.penalties(student, standing.scores)
        standing.all_holds = [
            *senders.on(student, submission, standing.is_anonymous),
            *in_the_attempts(submission, effective.main),
            *on_what_counts(lesson, result.holds),
            *in_the_total(submission.given, result.work, lesson.points),
            *in_the_adjustment(submission.adjustment, result.work),
        ]
        _hold_unknown_time(standing, lateness)
        found[student] = standing
    for returned in returned_marks(state):
        if returned.is_open and returned.student in found:
            found[returned.student].disputed.add(returned.question)
    if lesson.record.tables:
        _hold_doubtful_tables(state, list(found.values()), tables)
    return [each for each in found.values() if with_leavers or not each.has_left]


def _hold_unknown_time(standing: Standing, lateness: Lateness) -> None:
    """Ask for the time of hand-in once at most, and only where the total depends on it."""
    unreadable = [hold for hold in standing.all_holds if hold.reason is Reason.UNREADABLE_TIME]
    if unreadable:
        if handed_in_at(standing.submission):
            standing.all_holds.remove(unreadable[0])
    elif standing.scores and standing.given is None:
        standing.all_holds += lateness.holds(standing.student.id)


def on_what_counts(lesson: Lesson, holds: list[Hold]) -> Iterator[Hold]:
    """Yield the holds, less the exercises in them that are dropped or worth nothing."""

    def counts(answer: str) -> bool:
        marked = lesson.exercises.get(answer)
        return not marked or any(map(lesson.worth.get, marked))

    for hold in holds:
        cells = tuple(filter(counts, hold.cells))
        if cells or not hold.cells:
            yield replace(hold, cells=cells)


def _hold_doubtful_tables(
    state: OpenLesson, found: list[Standing], tables: dict[str, list[int]]
) -> None:
    uses = [(s, s.result.table) for s in found if s.result.table and not s.result.cause]
    by_table = defaultdict[int | None, list[TableUse]](list)
    for _, use in uses:
        by_table[use.number].append(use)
    issued = state.lesson.tables
    for standing, use in uses:
        owned = tables.get(standing.student.id, [])
        has_lost = state.lesson.loses_points(standing.result.scores)
        # First, since another table explains the other holds.
        standing.all_holds[:0] = in_the_table(use, issued, owned, standing.is_anonymous, has_lost)
        if not owned and use.student_id != id_key(standing.student.id):
            others = [other for other in by_table[use.number] if other is not use]
            standing.all_holds += in_a_shared_id(use, others, issued)


def by_student(submissions: list[Standing]) -> list[Standing]:
    """Return a standing for each student: a group's members each get the group's, unless gone."""
    placed = {standing.student.id for standing in submissions}
    found = []
    for standing in submissions:
        members = standing.submission.members
        present = [each for each in members if each not in standing.state.class_list.leavers]
        if not members or standing.student.id in present:
            found.append(standing)
        for member in present:
            if member not in placed:
                student = standing.state.class_list.get(member)
                found.append(replace(standing, student=student, group=standing.student))
        placed.update(members)
    return found
