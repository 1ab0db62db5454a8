"""The class's answers to each question, grouped and in order, as the marking page shows them."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from autograder.checks.engine import verdict
from autograder.checks.engine.verdict import State
from autograder.common.files import digest
from autograder.gradebook.standings import Standing
from autograder.manual_marking.mark_book import MarkBook, answer_version
from autograder.manual_marking.model_answers import own_key
from autograder.manual_marking.questions import Question
from autograder.manual_marking.related_work import handed_in_pictures
from autograder.manual_marking.similarity import similar_order
from autograder.reports.render import render_cells
from autograder.running.work import NotebookResult, Work
from autograder.sandbox.outputs import errors_in

_PICTURE = re.compile(r"data:image/\w+;base64,[A-Za-z0-9+/=]+")


@dataclass(frozen=True)
class Earlier:
    """An answer as it was when it was marked."""

    html: str


@dataclass(frozen=True)
class Answer:
    """Answers of one `group` are marked as one. `automatic` is None if a person must decide."""

    student: str  # their handle
    version: str
    group: str
    heading: str  # HTML: what the group has in common
    html: str
    automatic: float | None
    extra: float | None
    earlier: Earlier | None
    old_comment: str  # their comment, if it was written on an earlier answer
    key: str  # HTML: in an assignment, the model answer for this student's table
    text: str = field(repr=False)


class AnswerSheet:
    """Takes the submissions one at a time, and keeps of each only what needs marking."""

    def __init__(self, book: MarkBook) -> None:
        self._book = book
        self._answers: dict[str, list[Answer]] = {question: [] for question in book.questions}

    def add(self, standing: Standing, hide: Callable[[str], str] = str) -> None:
        """Take a submission's answers, passing their text through `hide`."""
        if standing.result.cause or standing.given is not None or standing.is_excused:
            return
        state = self._book.state
        student = standing.student.id
        notebooks = state.work_of(student)
        # "See my picture" is the same answer only if the picture is the same.
        beside = handed_in_pictures(state, student)
        beside += [work.source for own in notebooks.values() for work in own.elsewhere]
        for question in self._book.questions.values():
            if not self._is_shown(standing, question):
                continue
            own = notebooks[question.notebook]
            work = [replace(w, source=hide(w.source)) for w in own.answer_to(question.answer_name)]
            text = "\n\n".join(part.source for part in work)
            group, heading = _group(question, standing, own, text, beside)
            table = standing.result.table
            if table and table.number and question.is_written and group != "blank":
                group = (group, table.number)
                heading = f"On their table: {state.lesson.tables.variants[table.number].notes}"
            score = standing.scores[question.id]
            comment, is_old = standing.comment_on(question.answer_id)
            answer = Answer(
                student=self._book.handle(student),
                version=answer_version(question, standing.result.bases[question.id]),
                group=digest(ascii(group).encode())[:12],
                heading=verdict.as_html(heading),
                html=render_cells(work if question.is_written else _with_errors_only(work)),
                automatic=score.automatic,
                extra=score.manual.extra,
                earlier=earlier_answer(question, standing, hide),
                old_comment=comment if is_old else "",
                key=own_key(state.lesson, question, standing),
                text=text,
            )
            self._answers[question.id].append(answer)

    def _is_shown(self, standing: Standing, question: Question) -> bool:
        """Whether an answer is written, has lost points, or has a manual mark or comment."""
        score = standing.scores.get(question.id)
        if not score:
            return False
        stored = self._book.stored(standing.student.id, question)
        has_lost = (score.automatic or 0) < question.points
        return question.is_written or has_lost or stored.has_score or bool(stored.comment)

    def in_order(self) -> Mapping[str, list[Answer]]:
        return {
            question: list(_in_order(answers, self._book.questions[question].is_written))
            for question, answers in self._answers.items()
        }


def earlier_answer(
    question: Question, standing: Standing, hide: Callable[[str], str] = str
) -> Earlier | None:
    """Return the other answer that a mark which needs confirming was given for, if any."""
    if not standing.scores[question.id].manual.unconfirmed:
        return None
    basis = standing.result.bases[question.id]
    for each in reversed(standing.submission.marks):
        if each.cell == question.id and each.answer and not each.is_about(basis):
            return Earlier(answer_html(question, hide(each.answer)))
    return None


def answer_html(question: Question, text: str) -> str:
    return render_cells([Work("code" if question.is_code else "markdown", text, [])])


def _with_errors_only(work: list[Work]) -> list[Work]:
    return [replace(w, outputs=[o for o in w.outputs if errors_in([o])]) for w in work]


def _group(
    question: Question, standing: Standing, own: NotebookResult, text: str, beside: list[str]
) -> tuple[object, str]:
    """Return what an answer shares with those that deserve the same mark, and that in words."""
    mark = own.marks[question.cell_name]
    if standing.holds and mark.score is not None:  # the real answer may be elsewhere
        return standing.student.id, f"This submission is held. {mark.message}"
    if question.is_written and question.cell_name not in own.work:  # a task, answered anywhere
        return standing.student.id, ""
    if question.is_written and mark.score == 0:
        return "blank", "Blank."
    if question.is_written:
        # In a project, the same words may be true of one student's analysis and not of another's.
        basis = standing.result.bases[question.id]
        words = text if question.is_code else " ".join(text.split())
        return (words, beside, question.is_on_own_work and (basis.code, basis.data)), ""
    if mark.mistake:
        return (mark.score, mark.mistake), f"Mistake: {mark.mistake}. {mark.message}"
    if mark.state == State.UNATTEMPTED:
        return "blank", "Not attempted."
    return (mark.score, mark.message, text), mark.message


def _in_order(answers: list[Answer], is_written: bool) -> Iterator[Answer]:
    """Yield written answers so that like follows like, and failures by the size of their group."""
    groups: dict[str, list[Answer]] = {}
    for answer in sorted(answers, key=lambda answer: answer.student):  # not by name
        groups.setdefault(answer.group, []).append(answer)
    members = list(groups.values())
    if is_written:
        order = similar_order([_PICTURE.sub("", group[0].text) for group in members])
        members = [members[at] for at in order]
    else:
        members.sort(key=len, reverse=True)
    for group in members:
        yield from group
