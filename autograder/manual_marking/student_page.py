"""What a student's page shows of one lesson."""

from dataclasses import dataclass
from typing import Any

from autograder.common.errors import UserError
from autograder.gradebook.lateness import handed_in_at
from autograder.gradebook.open_lesson import StudentsWork
from autograder.gradebook.returned_marks import ReturnedMark
from autograder.gradebook.rubrics import Rubric
from autograder.gradebook.standings import Standing
from autograder.manual_marking.answers import Earlier, earlier_answer
from autograder.manual_marking.class_table import lessons_in_use
from autograder.manual_marking.history import history_of
from autograder.manual_marking.model_answers import own_key
from autograder.manual_marking.questions import Question
from autograder.manual_marking.saved_notebook import SavedFile, files_of
from autograder.manual_marking.student_changes import SETTINGS
from autograder.manual_marking.student_evidence import Evidence
from autograder.manual_marking.student_lesson import StudentLesson
from autograder.notebooks.lesson_notebook import Exercise, Notebook
from autograder.record.choosing import effective_attempt
from autograder.record.marks import CellScore
from autograder.running.marks import AutomaticMark
from autograder.running.work import Work


@dataclass(frozen=True)
class MarkedCell:
    question: Question
    score: CellScore
    verdict: AutomaticMark
    rubric: Rubric
    rivals: list[tuple[ReturnedMark, float | None]]  # markers' marks to weigh, with their scores


@dataclass(frozen=True)
class MarkedAnswer:
    id: str  # of the answer's cell
    title: str
    cells: list[MarkedCell]
    work: list[Work]
    earlier: Earlier | None
    key: str  # HTML, in an assignment
    comment: str
    is_comment_old: bool

    @property
    def score(self) -> float:
        return sum(cell.score.score for cell in self.cells)

    @property
    def points(self) -> float:
        return sum(cell.question.points for cell in self.cells)

    @property
    def needs_marking(self) -> bool:
        return any(cell.score.needs_marking for cell in self.cells)


def record_values(own: StudentLesson, evidence: list[Evidence] | None) -> dict[str, Any]:
    """Return the values for the parts of the page that a change can alter."""
    state = own.state
    lesson = state.lesson
    use = own.of_work.result.table if own.of_work else None
    return {
        "own": own,
        "lesson": lesson,
        "lessons": lessons_in_use(state.opened),
        "standing": own.standing,
        "work": own.of_work,
        "answers": _answers(own),
        "variant": lesson.tables.variants[use.number] if use and use.number else None,
        "main": effective_attempt(own.submission).main,
        "due": state.rows.due_date(),
        "handed_in": handed_in_at(own.submission),
        "evidence": evidence,
        "history": history_of(own),
        "setting": lambda name, target="": SETTINGS[name](own, target),
        "shown": state.course.shown,
        "label_of": state.class_list.label,
    }


def saved_files(own: StudentLesson, attempt_key: str) -> list[SavedFile]:
    """Return the files of one attempt or, with no key, those that count."""
    if not attempt_key:
        return files_of(own.state, effective_attempt(own.submission).files)
    for attempt in own.submission.attempts:
        if attempt.key == attempt_key:
            return files_of(own.state, dict.fromkeys(attempt.files, attempt))
    raise UserError("That attempt is not this student's any more. Open them from the class's page.")


def _answers(own: StudentLesson) -> list[MarkedAnswer]:
    if not (own.of_work and own.of_work.scores):
        return []
    work = own.state.work_of(own.holder)
    return [
        _answer(own, own.of_work, work, notebook, exercise)
        for notebook in own.state.lesson.notebooks
        for exercise in notebook.exercises
        if own.questions_on(notebook.cell_id(exercise.answer))
    ]


def _answer(
    own: StudentLesson,
    standing: Standing,
    work: StudentsWork,
    notebook: Notebook,
    exercise: Exercise,
) -> MarkedAnswer:
    answer_id = notebook.cell_id(exercise.answer)
    questions = own.questions_on(answer_id)
    cells = [
        MarkedCell(
            question=question,
            score=standing.scores[question.id],
            verdict=work[notebook.id].marks[question.cell_name],
            rubric=own.book.rubrics[question.id],
            rivals=[
                (each, own.book.as_stored(each.mark, question).score)
                for each in own.book.returned[own.holder, question.id]
                if each.is_open
            ],
        )
        for question in questions
    ]
    earlier = [found for question in questions if (found := earlier_answer(question, standing))]
    comment, is_old = standing.comment_on(answer_id)
    return MarkedAnswer(
        id=answer_id,
        title=exercise.title.replace("`", ""),
        cells=cells,
        work=work[notebook.id].answer_to(questions[0].answer_name),
        earlier=earlier[0] if earlier else None,
        key=own_key(own.state.lesson, questions[0], standing),
        comment=comment,
        is_comment_old=is_old,
    )
