"""The part of `pca-course accept` that confirms manual marks whose answers have changed."""

import sys
import textwrap
from dataclasses import replace

import typer

from autograder.commands.shared import say
from autograder.common.progress import counted
from autograder.gradebook.mark_log import LogLine, in_words
from autograder.gradebook.open_lesson import OpenLesson, answer_texts
from autograder.gradebook.returned_marks import returned_marks, settle
from autograder.gradebook.standings import Standing

_MOST_QUOTED = 300  # characters of an answer


def confirm_stale_marks(state: OpenLesson, waiting: list[Standing]) -> None:
    """Show each such mark beside the automatic one, and confirm them if the instructor agrees.

    A script cannot be asked, so it confirms only those that take no automatic points away.
    """
    can_ask = sys.stdin is not None and sys.stdin.isatty()
    stale = []
    for standing in waiting:
        for cell in standing.unconfirmed:
            _show(standing, cell)
            if why_not := _why_not(standing, cell, can_ask):
                print(f"  {why_not} Decide it with: pca-course mark {state.lesson.name}")
            else:
                stale.append((standing, cell))
    if stale and can_ask and not typer.confirm(f"Keep {counted(len(stale), 'manual mark')}?"):
        return
    for standing, cell in stale:
        before = standing.scores[cell].manual
        after = replace(before, unconfirmed=False)
        standing.submission.enter(cell, after, state.lesson.worth[cell])
        line = LogLine(standing.student.id, cell, in_words(before), in_words(after))
        state.records.add_to_log(line)
    confirmed = {(standing.student.id, cell) for standing, cell in stale}
    returned = returned_marks(state)
    settle(state.records, [each for each in returned if (each.student, each.question) in confirmed])


def _show(standing: Standing, cell: str) -> None:
    state = standing.state
    score = standing.scores[cell]
    worth = state.lesson.worth[cell]
    automatic = "none" if score.automatic is None else f"{score.automatic:g} of {worth:g}"
    say(
        f"{standing.student.label}, {state.lesson.titles_of([cell])}: the manual mark is "
        f"{score.score:g} of {worth:g}, and the automatic mark is now {automatic}."
    )
    marked = [each for each in standing.submission.marks if each.cell == cell][-1]
    if marked.answer and marked.is_on_another_answer(standing.result.bases.get(cell)):
        now = answer_texts(state.lesson, state.work_of(standing.student.id)).get(cell, "")
        say(f"  Marked: {textwrap.shorten(marked.answer, _MOST_QUOTED)}")
        say(f"  Now:    {textwrap.shorten(now, _MOST_QUOTED)}")


def _why_not(standing: Standing, cell: str, can_ask: bool) -> str:
    """Return why a mark is not to be confirmed here, if there is a reason."""
    score = standing.scores[cell]
    if (score.manual.score or 0) > standing.state.lesson.worth[cell]:
        return "That is above what its exercise is now worth."
    if not can_ask and score.score < (score.automatic or 0):
        return "Keeping it would cost points, so it is not confirmed unseen."
    return ""
