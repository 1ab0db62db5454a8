"""The model answer to show beside a student's: in an assignment, the key to their own table."""

from autograder.common.markdown import lesson_html
from autograder.course.lesson import Lesson
from autograder.course.personalising import solved_cell
from autograder.gradebook.standings import Standing
from autograder.manual_marking.questions import Question
from autograder.notebooks.guides import read_guide


def own_key(lesson: Lesson, question: Question, standing: Standing) -> str:
    """Return the answer for the table that the work was graded on, as HTML, or "" if none."""
    use = standing.result.table
    if not (use and use.number):
        return ""
    variant = lesson.tables.variants[use.number]
    if not question.is_code:
        return lesson_html(variant.notes or "The key to this table has no written answer.")
    notebook = next(each for each in lesson.notebooks if each.id == question.notebook)
    cell = notebook.solution[notebook.positions[question.answer_name]]
    return lesson_html(read_guide(solved_cell(cell, variant, use.student_id)).advice)
