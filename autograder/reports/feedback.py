"""One page for each student and notebook, which needs no other file and no network."""

from dataclasses import dataclass

from autograder.common.files import digest, write_file
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.course.submitted import EXCHANGE_FILES, SECRET
from autograder.gradebook.entries import Grade
from autograder.gradebook.standings import Standing
from autograder.judging.marks import Mark
from autograder.judging.work import Work
from autograder.notebooks.lesson_notebook import Exercise, Notebook
from autograder.reports.render import render


@dataclass(frozen=True)
class Part:
    """A marked cell."""

    label: str
    points: float
    grade: Grade
    mark: Mark


@dataclass(frozen=True)
class Outcome:
    """How one student did on one exercise."""

    exercise: Exercise
    work: list[Work]
    parts: list[Part]
    comments: list[str]

    @property
    def points(self) -> float:
        return sum(part.points for part in self.parts)

    @property
    def score(self) -> float:
        return sum(part.grade.score for part in self.parts)

    @property
    def is_unmarked(self) -> bool:
        return any(part.grade.needs_marking for part in self.parts)


def outcomes(notebook: Notebook, standing: Standing) -> list[Outcome]:
    if not (result := standing.result.notebooks.get(notebook.name)):
        return []
    found = []
    for exercise in notebook.exercises:
        parts = []
        for at in exercise.marked:
            cell = notebook.released[at]
            label = "Hidden test" if notebook.is_hidden(at) else "Check"
            grade = standing.entry.grades[notebook.name, cell.name]
            label = "Marked by hand" if cell.is_manual else label
            parts.append(Part(label, cell.points or 0, grade, result.marks[cell.name]))
        name = notebook.released[exercise.answer].name
        comment = standing.entry.comments.get((notebook.name, name))
        found.append(
            Outcome(exercise, result.work.get(name, []), parts, [comment] if comment else [])
        )
    return found


def write_feedback(course: Course, lesson: Lesson, standing: Standing) -> None:
    student = standing.student.id
    folder = course.students_folder("feedback", student, lesson.name)
    for notebook in lesson.notebooks:
        result = standing.result.notebooks.get(notebook.name)
        page = render(
            "feedback.html",
            lesson=lesson,
            standing=standing,
            notes=standing.counting.notes + standing.result.notes_for_student,
            outcomes=outcomes(notebook, standing),
            elsewhere=result.elsewhere if result else [],
        )
        write_file(folder / f"{notebook.name}.html", page)
    # `nbgrader release_feedback` reads both, and only a hub's submissions come with them.
    for name in EXCHANGE_FILES:
        original = course.students_folder("submitted", student, lesson.name) / name
        stand_in = (
            digest(f"{student}{standing.result.fingerprint}".encode()) if name == SECRET else ""
        )
        is_given = original.is_file() and not original.is_symlink()
        write_file(folder / name, original.read_bytes() if is_given else stand_in)
