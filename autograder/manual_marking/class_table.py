"""The class as a table: students by lessons."""

from dataclasses import dataclass, field

from autograder.common.errors import UserError
from autograder.gradebook.database import Records
from autograder.gradebook.open_course import OpenCourse
from autograder.gradebook.standings import Standing, by_student
from autograder.manual_marking.course_cache import CourseCache
from autograder.record.names import Student, folded
from autograder.reports.term import LessonMarks, TermTotal, term_totals


@dataclass
class Column:
    id: str
    name: str
    standings: dict[str, Standing] = field(default_factory=dict)  # by student
    problem: str = ""  # why the lesson cannot be read

    @property
    def points(self) -> float | None:
        return next((each.state.lesson.points for each in self.standings.values()), None)

    @property
    def has_work(self) -> bool:
        return any(each.state.ledger.has_work for each in self.standings.values())

    @property
    def waiting(self) -> int:
        """How many students' totals wait for the instructor."""
        present = (each for each in self.standings.values() if not each.has_left)
        return sum(each.total is None and not each.is_excused for each in present)


@dataclass
class ClassTable:
    columns: list[Column]
    students: list[Student]
    leavers: set[str]
    totals: dict[str, TermTotal] = field(default_factory=dict)  # by student, as they are exported
    problem: str = ""  # why there are no totals


def class_table(opened: OpenCourse, cache: CourseCache) -> ClassTable:
    columns = _columns_of(opened, cache)
    table = ClassTable(columns, _students_of(opened, columns), opened.class_list.leavers)
    lessons = [LessonMarks(c.name, c.points or 0, c.standings) for c in columns if c.has_work]
    present = [student for student in table.students if student.id not in table.leavers]
    if lessons and not any(column.problem for column in columns):
        try:
            opened.require_every_lesson()
            table.totals = term_totals(opened.course, lessons, present)
        except UserError as error:
            table.problem = str(error)
    return table


def lessons_in_use(opened: OpenCourse) -> dict[str, str]:
    """Return the name of each lesson that has been released or graded, by its id."""
    return {key: name for name, key in sorted(opened.ids.items()) if key in opened.names}


def _columns_of(opened: OpenCourse, cache: CourseCache) -> list[Column]:
    """Return the lessons that have submissions or, before there are any, all of them."""
    every = [Column(lesson_id, name) for lesson_id, name in lessons_in_use(opened).items()]
    columns = [each for each in every if Records(opened.db, each.id).has("submission")]
    for column in columns:
        try:
            found = by_student(cache.standings(opened, column.id))
            column.standings = {each.student.id: each for each in found}
        except UserError as error:
            column.problem = str(error)
    return columns or every


def _students_of(opened: OpenCourse, columns: list[Column]) -> list[Student]:
    """Return the class by surname, and then those who have left."""
    known = opened.class_list
    ids = {student.id for student in known.individuals()} | known.leavers
    ids.update(*(column.standings for column in columns))

    def place(student: Student) -> tuple[bool, str, str]:
        name = folded(f"{student.last_name or student.id} {student.first_name}")
        return student.id in known.leavers, name, student.id

    return sorted(map(known.get, ids), key=place)
