"""One student's place in one lesson, as their page shows it and changes it."""

from dataclasses import replace

from autograder.common.errors import UserError
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import Standing, standings
from autograder.manual_marking.mark_book import MarkBook
from autograder.manual_marking.questions import Question, questions_of


class StudentLesson:
    """It is worked out once, so make another after a change."""

    def __init__(self, state: OpenLesson, student: str, marker: str) -> None:
        known = state.class_list
        self.state = state
        self.marker = marker
        self.student = known.get(known.current_id(student))
        if self.student.id not in {*known.students, *state.ledger.submitters}:
            raise UserError("This course has no such student. Choose one in the class's page.")
        self.holder = state.holder_for(self.student.id)  # their own id, or their group's
        self.submission = state.ledger.of(self.holder)
        self.book = MarkBook(state, questions_of(state.lesson), marker)
        self.everyone = standings(state, with_leavers=True)
        by_id = {each.student.id: each for each in self.everyone}
        self.of_work: Standing | None = by_id.get(self.holder)  # the holder's
        self.standing = by_id.get(self.student.id)  # which differs if only they are excused
        if self.of_work and not self.standing:
            self.standing = replace(self.of_work, student=self.student, group=self.of_work.student)

    def questions_on(self, answer: str) -> list[Question]:
        """Return the marked cells of one answer that have been graded, and count."""
        scores = self.of_work.scores if self.of_work else {}
        cells = self.state.lesson.exercises.get(answer, [])
        questions = self.book.questions
        return [questions[cell] for cell in cells if cell in scores and cell in questions]
