"""Random terms of downloads, edits, renames, rosters, marks and deletions, against a simple model."""

import shutil
import tempfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from course_support import Quiz
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from autograder.commands.drop import drop_exercise
from autograder.commands.due import set_due_date
from autograder.commands.excuse import excuse_student
from autograder.commands.roster import set_roster
from autograder.demo import downloads
from autograder.demo.downloads import Upload
from autograder.gradebook import decisions
from autograder.record.ledger import Adjustment

NAMES = {"s1": ("Yang", "Li"), "s2": ("Li", "Yang"), "s3": ("Li", "Na")}
students = st.sampled_from(sorted(NAMES))
DERIVED = ["autograded", "submitted", "feedback", "reports", "lessons", "exports"]
START = datetime(2027, 3, 1, 12)


@dataclass
class Person:
    """What should be true of one student."""

    uploads: list = field(default_factory=list)  # all that the LMS holds
    work: tuple | None = None  # what counts: a serial number, whether right, and the essay
    day: int = 0  # when the LMS last had work from them
    marks: dict = field(default_factory=dict)  # by the essay that each is for, the latest last
    is_held: bool = False
    extension: int | None = None
    is_excused: bool = False
    has_left: bool = False
    adjustment: float = 0
    adjusted_work: tuple | None = None
    accepted: set = field(default_factory=set)  # each some work, with a doubt or an adjustment

    @property
    def mark(self):
        """That of the essay which counts, or else the latest."""
        return self.marks.get(self.work[2], [None, *self.marks.values()][-1])

    @property
    def has_old_adjustment(self):
        is_accepted = (self.work, self.adjustment) in self.accepted
        return self.adjustment and self.adjusted_work != self.work and not is_accepted

    def give(self, score):
        self.marks.pop(self.work[2], None)
        self.marks[self.work[2]] = score


class Term(RuleBasedStateMachine):
    launcher = None
    is_dropped = False

    @initialize(layout=st.sampled_from(["canvas", "moodle", "blackboard", "brightspace"]))
    def start(self, layout):
        self.folder = tempfile.TemporaryDirectory()
        self.quiz = Quiz(Path(self.folder.name) / "course", self.launcher)
        self.quiz.configure("c.PerDayPenalty.per_cent = 10")
        self.layout, self.serial, self.due = layout, 0, 1
        self.people = {student: Person() for student in NAMES}
        set_due_date(self.quiz.course, self.quiz.name, self.date(self.due), None)
        lms_ids = {s: f"user_{s[1]}" if layout == "blackboard" else f"100{s[1]}" for s in NAMES}
        rows = [f"{s},{' '.join(NAMES[s])},{lms_ids[s]},{s}@example.org" for s in NAMES]
        self.roster = self.quiz.roster("\n".join(["id,name,lms id,email", *rows]))
        self.upload(set(NAMES), True, "A", False)

    def teardown(self):
        if hasattr(self, "folder"):
            self.folder.cleanup()

    def date(self, day):
        return f"{START + timedelta(day, hours=6):%Y-%m-%d %H:%M}"

    def twice(self, step):
        """Repeating a step changes nothing."""
        step()
        once = self.quiz.export()
        step()
        assert self.quiz.export() == once

    def new_work(self, student, right, essay, counts=True):
        self.serial += 1
        person = self.people[student]
        if counts:
            person.work = (self.serial, right, essay)
        person.is_held = not counts
        size = f"size = {88 if right else 0}  # {student} number {self.serial}."
        return self.quiz.file(size=size, essay=f"Essay {essay} by {student}.")

    @rule(
        who=st.sets(students, min_size=1),
        right=st.booleans(),
        essay=st.sampled_from("AB"),
        cut_off=st.booleans(),
    )
    def upload(self, who, right, essay, cut_off):
        for student in sorted(who):
            person = self.people[student]
            content = self.new_work(student, right, essay, counts=not cut_off)
            day = len(person.uploads)
            if not cut_off:
                person.day = day
            files = {"a.ipynb": content[:-9] if cut_off else content}
            person.uploads.append(
                Upload(int(student[1]), *NAMES[student], files, START + timedelta(day), day > 1)
            )
        self.download_again(0)

    @rule(back=st.integers(0, 2))
    def download_again(self, back):
        uploads = [p.uploads[max(0, len(p.uploads) - 1 - back)] for p in self.people.values()]
        files = downloads.download(getattr(downloads, self.layout), uploads)
        roster = None if self.leavers else self.roster  # which would bring them back
        self.twice(lambda: self.quiz.grade(files, roster=roster))

    @rule(student=students, right=st.booleans(), essay=st.sampled_from("AB"))
    def email(self, student, right, essay):
        content = self.new_work(student, right, essay)
        self.twice(lambda: self.quiz.email(f"{' '.join(NAMES[student])}.ipynb", content))

    @rule(student=students, score=st.sampled_from([0, 1, 2.5]))
    def mark(self, student, score):
        person = self.people[student]
        self.serial += 1
        person.give(score)
        self.quiz.mark(student, score, f"Comment {self.serial} for {student}.")

    @rule(student=students)
    def accept(self, student):
        person = self.people[student]
        if person.is_excused:  # nothing of theirs is waiting
            return
        person.is_held = False
        person.accepted.add((person.work, self.doubt_about_time(person)))
        if person.has_old_adjustment:
            person.accepted.add((person.work, person.adjustment))
        if person.marks and person.work[2] not in person.marks:
            person.give(person.mark)
        self.twice(lambda: self.quiz.accept(student))

    @rule(
        wording=st.sampled_from(["Say what PC1 menas.", "Say what PC1 means, briefly."]),
        release=st.booleans(),
    )
    def reword(self, wording, release):
        self.edit(release, three=f"### Written answer\n\n{wording}")

    @rule(title=st.sampled_from(["Exercise 2", "Counting"]), release=st.booleans())
    def retitle(self, title, release):
        self.edit(release, two=f"### {title}\n\nCount the students as `size`.")

    def edit(self, release, **sources):
        self.quiz.revise(**sources)
        if release:
            self.quiz.release()
        self.twice(self.quiz.grade)

    @rule(
        name=st.sampled_from(["quiz", "week-1", "02-exams"]),
        command=st.sampled_from(["grade", "release"]),
    )
    def rename_the_lesson(self, name, command):
        before = self.quiz.totals()
        self.quiz.rename(name)
        assert self.quiz.totals() == before
        getattr(self.quiz, command)()

    @rule(name=st.sampled_from(["quiz", "part one"]))
    def rename_the_notebook(self, name):
        self.quiz.solution.rename(self.quiz.solution.with_stem(name))
        self.quiz.release()

    @rule(prefix=st.sampled_from(["", "x", "y-"]))
    def second_roster(self, prefix):
        rows = [f"{prefix}{s},{' '.join(NAMES[s])},{s}@example.org" for s in NAMES]
        path = self.quiz.root.parent / "second.csv"
        path.write_text("\n".join(["id,name,email", *rows]))
        self.twice(lambda: self.quiz.grade(roster=path))
        for person in self.people.values():
            person.has_left = False

    @property
    def leavers(self):
        return {student for student, person in self.people.items() if person.has_left}

    @rule(staying=st.sets(students, min_size=1))
    def change_the_class(self, staying):
        for student, person in self.people.items():
            person.has_left = student not in staying
        path = self.quiz.root.parent / "class.csv"
        path.write_text("\n".join(["id", *staying]))
        self.twice(lambda: set_roster(self.quiz.course, path))

    @rule(student=students, undo=st.booleans())
    def excuse(self, student, undo):
        self.people[student].is_excused = not undo
        self.twice(lambda: excuse_student(self.quiz.course, self.quiz.name, student, undo))

    @rule(student=students, points=st.sampled_from([0, -1, 0.5]))
    def adjust(self, student, points):
        self.people[student].adjustment = points
        self.people[student].adjusted_work = self.people[student].work
        adjustment = Adjustment(points, "On appeal.") if points else None
        self.twice(lambda: self.quiz.decide(decisions.adjust, student, adjustment))

    @rule(folders=st.sets(st.sampled_from(DERIVED), min_size=1))
    def delete_what_is_derived(self, folders):
        for folder in folders:
            shutil.rmtree(self.quiz.root / folder, ignore_errors=True)

    @rule(undo=st.booleans())
    def drop(self, undo):
        self.is_dropped = not undo
        drop_exercise(self.quiz.course, self.quiz.name, "counted", undo)

    @rule(day=st.integers(0, 3))
    def move_due_date(self, day):
        self.due = day
        self.twice(lambda: set_due_date(self.quiz.course, self.quiz.name, self.date(day), None))

    @rule(student=students, days=st.sampled_from([None, 1, 2]))
    def extend(self, student, days):
        until = self.people[student].extension = days and self.due + days
        when = self.date(until) if until else "none"
        self.twice(lambda: set_due_date(self.quiz.course, self.quiz.name, when, student))

    def doubt_about_time(self, person):
        if self.layout == "canvas" and person.day > 1:
            return "extended" if person.extension else "late"
        return "unknown" if self.layout == "moodle" else None

    def days_late(self, person):
        if self.layout == "canvas":
            return int(person.day > 1 and not person.extension)
        return (
            0
            if self.layout == "moodle"
            else max(0, person.day - max(self.due, person.extension or 0))
        )

    @invariant()
    def each_has_their_own_mark(self):
        totals = self.quiz.totals()
        assert totals.keys() == NAMES.keys() - self.leavers
        for student in totals:
            person = self.people[student]
            if person.is_excused:
                assert self.quiz.marks()[student] == "excused"
                continue
            serial, right, essay = person.work
            page = self.quiz.feedback(student)
            assert f"# {student} number {serial}." in page
            assert f"Essay {essay} by {student}." in page
            with self.quiz.gradebook() as gradebook:
                grade = gradebook.find_grade(
                    "essay", self.quiz.solution.stem, self.quiz.name, student
                )
                assert grade.manual_score == person.mark
            assert person.mark is None or f"for {student}." in page
            doubt = self.doubt_about_time(person)
            is_untimed = doubt and (person.work, doubt) not in person.accepted
            if person.is_held or is_untimed or person.has_old_adjustment:
                assert totals[student] == "held"
            elif essay not in person.marks:
                assert totals[student] == "1 to mark"
            else:
                earned = (7 if right and not self.is_dropped else 5) + person.mark
                kept = earned * (1 - self.days_late(person) / 10)
                assert totals[student] == pytest.approx(max(0, kept + person.adjustment))


@pytest.mark.parametrize(
    "start", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))]
)
def test_random_terms(launcher, start):
    machine = seed(start)(type("Term", (Term,), {"launcher": launcher}))
    options = settings(
        max_examples=8 if start else 3,
        stateful_step_count=25 if start else 10,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(machine, settings=options)
