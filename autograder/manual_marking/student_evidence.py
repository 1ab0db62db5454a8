"""Finds a lesson's evidence of copying in the background, as a large class takes seconds."""

import json
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

from autograder.course.lesson import Lesson
from autograder.evidence.copying import Copying, Finding
from autograder.evidence.tables import table_findings
from autograder.gradebook.open_lesson import StudentsWork
from autograder.gradebook.standings import Standing
from autograder.manual_marking.student_lesson import StudentLesson


@dataclass(frozen=True)
class Evidence:
    finding: Finding

    @property
    def target(self) -> str:
        """What stands for it in the page."""
        return json.dumps([sorted(self.finding.students), self.finding.source])


class EvidenceFinder:
    """Keeps each lesson's findings until its work, its class or its solution changes."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._searches: dict[str, tuple[object, Future[list[Finding]]]] = {}  # by the lesson's id

    def start(self, own: StudentLesson) -> None:
        """Begin the search, unless it has begun."""
        if self._search(own):
            return
        state = own.state
        work = {
            each.student.id: _text_only(state.work_of(each.student.id)) for each in _compared(own)
        }
        search = self._thread.submit(_findings, state.lesson, work)
        self._searches[state.lesson.record.id] = _searched(own), search

    def about(self, own: StudentLesson) -> list[Evidence] | None:
        """Return the findings that name a student, or None if the search has not ended."""
        if not (own.of_work and own.of_work.scores):
            return []
        search = self._search(own)
        if not (search and search.done()):
            return None
        findings = [*table_findings(own.state, [own.of_work]), *search.result()]
        return [Evidence(each) for each in findings if own.holder in each.students]

    def is_searching(self, lesson_id: str) -> bool:
        return lesson_id in self._searches and not self._searches[lesson_id][1].done()

    def _search(self, own: StudentLesson) -> Future[list[Finding]] | None:
        searched, search = self._searches.get(own.state.lesson.record.id, (None, None))
        return search if searched == _searched(own) else None


def _compared(own: StudentLesson) -> list[Standing]:
    """Return the submissions that the class report compares."""
    return [each for each in own.everyone if not (each.result.cause or each.has_left)]


def _searched(own: StudentLesson) -> object:
    work = [(each.student.id, each.result.fingerprint) for each in _compared(own)]
    return own.state.lesson.wording_digest, work


def _text_only(work: StudentsWork) -> StudentsWork:
    """Drop the outputs, since a large class's would fill the memory."""
    for own in work.values():
        own.elsewhere = [replace(cell, outputs=[]) for cell in own.elsewhere]
        for name, cells in own.work.items():
            own.work[name] = [replace(cell, outputs=[]) for cell in cells]
    return work


def _findings(lesson: Lesson, work: dict[str, StudentsWork]) -> list[Finding]:
    copying = Copying(lesson)
    for student, own in work.items():
        copying.add(student, own)
    return copying.findings()
