"""Converts what formats 1 and 2 kept on each student's work: attempts, results and marks."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from nbgrader import api
from sqlalchemy import JSON, Connection, inspect, select, text

from autograder.autograding.fitting import fitting_table
from autograder.autograding.submission import table_saved_in
from autograder.common.errors import UserError
from autograder.common.files import digests_of, read_folder
from autograder.common.records import Json, from_json
from autograder.course.finding_notebook import choose
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.course.releases import LessonRecord
from autograder.gradebook.database import Records
from autograder.gradebook.formgrader import take_in_entries
from autograder.gradebook.lateness import Lateness
from autograder.gradebook.nbgrader_rows import LessonRows
from autograder.gradebook.open_lesson import StudentsWork
from autograder.intake.attempt_store import AttemptStore
from autograder.intake.submitted import stamp_as_ours
from autograder.migrations import format_1
from autograder.migrations.old_files import read_old
from autograder.migrations.sentences import (
    acceptances,
    answers_by_title,
    read_doubt,
    read_hold,
    worked_out,
)
from autograder.record.attempt import work_digest
from autograder.record.choosing import effective_attempt
from autograder.record.class_list import ClassList
from autograder.record.hold import Acceptance
from autograder.record.ledger import Ledger, Submission
from autograder.record.marks import ManualMark, RecordedMark
from autograder.record.result import Result, TableUse

_TICKS = text(
    "SELECT w.student_id, n.name, c.name, t.items, t.adjust, t.score FROM pca_course_ticks t "
    "JOIN grade g ON g.id = t.grade_id JOIN base_cell c ON c.id = g.cell_id "
    "JOIN notebook n ON n.id = c.notebook_id JOIN submitted_notebook s ON s.id = g.notebook_id "
    "JOIN submitted_assignment w ON w.id = s.assignment_id "
    "JOIN assignment a ON a.id = w.assignment_id WHERE a.name = :lesson"
).columns(items=JSON)


class OldLesson:
    """One lesson's old files. They convert even if its solution is gone, or cannot be read."""

    def __init__(
        self, course: Course, db: Connection, record: LessonRecord, known: ClassList
    ) -> None:
        self._known = known
        self._course = course
        self._db = db
        self._record = record
        self._name = record.id
        self._folder = course.root / "received" / record.id
        self._records = Records(db, record.id)
        self._rows = LessonRows(db, record.id, {})
        self._answers = answers_by_title(record)
        self._lesson = None
        with suppress(UserError):
            self._lesson = Lesson.read(course, record.id, record)

    def convert(self) -> None:
        """Store the lesson's submissions in the gradebook."""
        old = read_old(self._folder / "ledger.json") or {"format": 2}
        if is_format_1 := old["format"] == 1:
            old = format_1.ledger(old)
        histories = old.get("students", {})
        ledger = from_json(Ledger, {"senders": old.get("ids", {}), "files": old.get("files", {})})
        self._records.put("ledger", "", ledger)
        for student, history in histories.items():
            granted = _before_link(student, history.get("before_link", {}))
            plain = history | {"doubts": [], "accepted": [], "before_link": granted}
            ledger.submissions[student] = from_json(Submission, plain)
        for student in old.get("to_place", []):
            self._finish_placing(ledger, student, is_format_1)
        graded = self._course.folder("autograded").glob("*/")
        for student in sorted({*histories, *(folder.name for folder in graded)}):
            self._convert_student(student, ledger, histories.get(student, {}))
        take_in_entries(ledger, self._rows, self._rows.points, lambda _: False)
        self._add_ticks(ledger)
        self._accept_unknown_times(ledger)
        for student, submission in ledger.submissions.items():
            if submission != Submission():
                self._records.put("submission", student, submission)

    def _finish_placing(self, ledger: Ledger, student: str, is_format_1: bool) -> None:
        folder = self._course.students_folder("submitted", student, self._name)
        present = read_folder(folder)
        submission = ledger.of(student)
        known = {each for attempt in submission.attempts for each in attempt.files.values()}
        if is_format_1 and self._lesson and present:
            store = AttemptStore(self._course, self._lesson, ledger, is_writing=True)
            submission.attempts = format_1.attempts(store, student, submission.attempts[0], present)
        elif present and set(digests_of(present).values()) <= known:  # an interrupted intake
            stamp_as_ours(self._course, folder, digests_of(present))

    def _convert_student(self, student: str, ledger: Ledger, history: Json) -> None:
        submission = ledger.of(student)
        files = read_folder(self._course.students_folder("submitted", student, self._name))
        work = work_digest(digests_of(files))
        main = effective_attempt(submission).main
        attempt = main.content if main else work
        said = dict(map(read_doubt, history.get("doubts", [])))
        submission.doubts = list(said.values())
        path = self._course.students_folder("autograded", student, self._name) / "pca-course.json"
        if old := read_old(path, may_be_damaged=True):  # `grade` makes it again
            old = format_1.result(old) if old["format"] == 1 else old
            holds = {text: read_hold(text, self._answers) for text in old.get("holds", [])}
            submission.result = self._result(student, old, files)
            submission.result.holds = list(holds.values())
            submission.result.attempt = attempt
            graded = {
                name: content
                for name, content in read_folder(path.parent).items()
                if name.endswith(".ipynb")
            }
            submission.result.autograded = digests_of(graded)
            said |= holds
        if accepted := history.get("accepted"):
            said |= worked_out(student, ledger, self._known, self._record.tables)
            submission.accepted = acceptances(said, accepted, work)
        by_owner = {a.first_student or student: a.content for a in submission.attempts}
        for kept in read_old(self._folder / "marks" / f"{student}.json").get("marks", []):
            cell = f"{kept['notebook']}/{kept['cell']}"
            facts = {"cell": cell, "out_of": self._rows.points.get(cell)}
            facts["attempt"] = by_owner.get(kept["owner"], attempt)
            submission.marks.append(from_json(RecordedMark, kept | facts))

    def _result(self, student: str, old: Json, files: dict[str, bytes]) -> Result:
        work = from_json(StudentsWork, old["notebooks"])
        self._records.put("work", student, work or None)
        bases = {f"{n}/{cell}": b for n, cells in old["bases"].items() for cell, b in cells.items()}
        result = from_json(Result, old | {"bases": bases, "holds": [], "table": None})
        for name, own in work.items():
            result.scores |= {f"{name}/{cell}": mark.score for cell, mark in own.marks.items()}
        stored = api.SubmittedAssignment
        times = (
            select(stored.timestamp).join(api.Assignment).where(api.Assignment.name == self._name)
        )
        result.timestamp = self._db.scalar(times.where(stored.student_id == student))
        if self._lesson and not result.work:
            format_1.complete(result, work, self._lesson, files, self._course.limits)
        if table := old.get("table"):
            result.table = self._table_use(table, files)
        return result

    def _table_use(self, old: Json, files: dict[str, bytes]) -> TableUse:
        """Add what the saved notebook shows, which format 2 did not look at."""
        if not (self._lesson and self._record.tables):
            return TableUse(old["student_id"], None, old["number"])
        choice = choose(files, self._lesson, self._course.limits)
        saved = table_saved_in(self._lesson, choice)
        fits, fitting = fitting_table(choice.cells, old["number"], self._record.tables)
        return TableUse(old["student_id"], saved, old["number"], fits, fitting)

    def _accept_unknown_times(self, ledger: Ledger) -> None:
        """Earlier versions never asked for a time, and totals that were final must stay so."""
        lateness = Lateness(self._course, ledger, self._rows.due_date())
        for student in ledger.submitters:
            submission = ledger.of(student)
            work = work_digest(effective_attempt(submission).digests)
            submission.accepted += [Acceptance(hold, work) for hold in lateness.holds(student)]

    def _add_ticks(self, ledger: Ledger) -> None:
        if not inspect(self._db).has_table("pca_course_ticks"):
            return
        rows = self._db.execute(_TICKS, {"lesson": self._name})
        for student, notebook, name, items, adjust, score in rows:
            cell = f"{notebook}/{name}"
            submission = ledger.of(student)
            mark = submission.manual_marks(self._rows.points).get(cell, ManualMark())
            if mark.score == score and not mark.items:
                ticked = replace(mark, items=tuple(items), adjust=adjust)
                submission.enter(cell, ticked, self._rows.points[cell])


def _before_link(student: str, old: dict[str, list[Any]]) -> Json:
    """Convert the total and the extension that each had, before others were joined to a student."""
    each = {who: dict(zip(("given", "extension"), pair, strict=True)) for who, pair in old.items()}
    own = each.pop(student, {})
    return {
        who: theirs | {"inherited": [name for name in theirs if theirs[name] and not own.get(name)]}
        for who, theirs in each.items()
    }
