"""One page for each student and notebook, which needs no other file and no network."""

from collections.abc import Mapping
from pathlib import Path

from autograder.common.file_names import SECRET, TIMESTAMP
from autograder.common.files import digest, write_file
from autograder.gradebook.rubrics import Rubric
from autograder.gradebook.standings import Standing
from autograder.notebooks.lesson_notebook import Exercise, Notebook
from autograder.reports.absent import has_handed_in
from autograder.reports.feedback_summary import (
    Row,
    adjustment_heading,
    closing_rows,
    headline,
    remarks_on_total,
)
from autograder.reports.outcome import Outcome, Part
from autograder.reports.render import out_of, render
from autograder.running.work import Work


def page_files(standing: Standing) -> list[Path]:
    """Return where a submission's feedback is, with a page for each of the lesson's notebooks."""
    lesson = standing.state.lesson
    holder = standing.group or standing.student
    folder = standing.state.course.students_folder("feedback", holder.id, lesson.name)
    return [folder / f"{notebook.name}.html" for notebook in lesson.notebooks]


class Feedback:
    """One submission's outcomes, and the pages that show them."""

    def __init__(self, standing: Standing, rubrics: Mapping[str, Rubric]) -> None:
        self.standing = standing
        self._rubrics = rubrics
        state = standing.state
        self.work = {} if standing.result.cause else state.work_of(standing.student.id)
        self.outcomes = {n.id: self._outcomes(n) for n in state.lesson.notebooks}

    def _outcomes(self, notebook: Notebook) -> list[Outcome]:
        if not (own := self.work.get(notebook.id)):
            return []
        found = []
        for exercise in notebook.exercises:
            if notebook.is_optional(exercise) and own.is_unattempted(notebook, exercise):
                continue
            counted = [at for at in exercise.marked if notebook.cell_id(at) in self.standing.scores]
            parts = [self._part(notebook, exercise, at) for at in counted]
            comment, is_old = self.standing.comment_on(notebook.cell_id(exercise.answer))
            work = own.work.get(notebook.released[exercise.answer].name, [])
            is_dropped = bool(exercise.marked) and not parts
            found.append(Outcome(exercise, work, parts, comment, is_old, is_dropped))
        return found

    def _part(self, notebook: Notebook, exercise: Exercise, position: int) -> Part:
        cell = notebook.released[position]
        score = self.standing.scores[notebook.cell_id(position)]
        rubric = self._rubrics.get(notebook.cell_id(position), ())
        label = "Check"
        if cell.is_manual:
            label = "Marked by hand"
        elif self.standing.state.lesson.is_assignment:  # whose checks test only the form
            label = "Marked automatically"
        elif notebook.is_hidden(position) and len(exercise.marked) > 1:
            label = "Hidden test"
        return Part(label, cell.points or 0, score, self.work[notebook.id].marks[cell.name], rubric)

    @property
    def is_detailed(self) -> bool:
        """Whether the exercises are shown. They would not add up to a total given outright."""
        return self.standing.given is None and not self.standing.result.cause

    @property
    def total(self) -> str:
        return out_of(self.standing.so_far, self.standing.state.lesson.points)

    @property
    def notes(self) -> list[str]:
        return self.standing.effective.notes + self.standing.result.notes_for_student

    @property
    def brief(self) -> str:
        """In an assignment, what the student was told about their table."""
        table = self.standing.result.table
        if not (table and table.number):
            return ""
        return self.standing.state.lesson.tables.variants[table.number].brief

    def elsewhere(self, notebook: Notebook) -> list[Work]:
        own = self.work.get(notebook.id)
        return own.elsewhere if own else []

    def rows(self, notebook: Notebook, others_are: str) -> list[Row]:
        """Return the rows that add up to the total, with one for each of the other notebooks."""
        lesson = self.standing.state.lesson
        rows = [
            Row(outcome.exercise.title, outcome.summary, outcome.is_short, number)
            for number, outcome in enumerate(self.outcomes[notebook.id], 1)
            if outcome.summary
        ]
        for each in lesson.notebooks:
            points = sum(p for cell, p in lesson.worth.items() if cell.startswith(f"{each.id}/"))
            score = sum(outcome.score for outcome in self.outcomes[each.id])
            if points and each is not notebook:
                rows.append(
                    Row(f"{each.name}, {others_are}", out_of(score, points), score < points)
                )
            elif points and not self.outcomes[each.id]:
                rows.append(Row("This notebook was not handed in", out_of(0, points), True))
        return rows if self.standing.is_excused else rows + closing_rows(self.standing)

    def page(self, notebook: Notebook) -> str:
        standing = self.standing
        return render(
            "feedback.html",
            feedback=self,
            notebook=notebook,
            lesson=standing.state.lesson,
            standing=standing,
            headline=headline(standing),
            remarks=remarks_on_total(standing),
            adjustment_heading=adjustment_heading(standing),
        )

    def write(self) -> None:
        standing = self.standing
        if not has_handed_in(standing):
            return
        student = standing.student.id
        pages = page_files(standing)
        for notebook, path in zip(standing.state.lesson.notebooks, pages, strict=True):
            write_file(path, self.page(notebook))
        folder = pages[0].parent
        for path in folder.glob("*.html"):  # that of a notebook which has been renamed
            if path not in pages:
                path.unlink()
        # `nbgrader release_feedback` reads both, and only a hub's submissions come with them.
        paths = standing.state.store.paths(student)
        stand_ins = {
            TIMESTAMP: "",
            SECRET: digest(f"{student}{standing.result.fingerprint}".encode()),
        }
        for name, stand_in in stand_ins.items():
            write_file(folder / name, paths[name].read_bytes() if name in paths else stand_in)
