"""`pca-course status`: where each lesson stands, and what to do next.

This reads the record and writes nothing, so it imports none of the pages or the other commands.
"""

from dataclasses import dataclass

from autograder.course.folder import Course
from autograder.gradebook.exported import changed_since_export, exported_to
from autograder.gradebook.nbgrader_rows import LessonRows
from autograder.gradebook.open_course import OpenCourse
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.standings import by_student, standings
from autograder.holds.wording import steps_for_untimed
from autograder.opening import open_course

_TITLES = ("Lesson", "Due", "Handed in", "Not graded", "Held", "To mark", "Changed since export")


@dataclass(frozen=True)
class Progress:
    """How many students have got how far in one lesson. A group counts as its members."""

    handed_in: int
    to_grade: int
    unreadable: int  # whose work was graded, and gave no mark
    held: int
    untimed: int  # of those who are held, and only for want of a time of hand-in
    to_mark: int
    changed: int | None  # None if it has not been exported
    export_format: str

    @classmethod
    def of(cls, state: OpenLesson) -> "Progress":
        everyone = by_student(standings(state))
        ungraded = [each for each in everyone if not (each.is_graded or each.is_excused)]
        changed = changed_since_export(state, everyone)
        holders = [state.holder_for(each.student.id) for each in everyone]
        return cls(
            handed_in=sum(bool(state.ledger.of(holder).attempts) for holder in holders),
            to_grade=sum(each.needs_grading for each in ungraded),
            unreadable=sum(not each.needs_grading for each in ungraded),
            held=sum(bool(each.holds) for each in everyone),
            untimed=sum(each.lacks_only_a_time for each in everyone),
            to_mark=sum(bool(each.unmarked) for each in everyone),
            changed=None if changed is None else len(changed),
            export_format=exported_to(state) or "csv",
        )

    @property
    def cells(self) -> list[str]:
        counts = (self.handed_in, self.to_grade + self.unreadable, self.held, self.to_mark)
        return [*map(str, counts), "not exported" if self.changed is None else str(self.changed)]


def show_status(course: Course) -> None:
    with open_course(course) as opened:
        states = [state for state in opened.lessons_with_work() if state.ledger.has_work]
        progress = {state.lesson.name: Progress.of(state) for state in states}
        names = sorted({*course.lessons_set(), *progress})
        rows = [list(_TITLES)]
        for name in names:
            idle = ["0" if opened.is_released(name) else "not released", "", "", "", ""]
            rows.append(
                [name, _due(opened, name), *(progress[name].cells if name in progress else idle)]
            )
        known = opened.class_list
        leavers = known.leavers & known.students.keys()
        left = f", and {len(leavers)} left" if leavers else ""
        print(f"The class has {len(known.individuals())}{left}.\n")
        _print_table(rows)
        print(f"\nNext, {_next_step(opened, names, progress)}")


def _due(opened: OpenCourse, name: str) -> str:
    due = LessonRows(opened.db, opened.names.get(opened.ids[name], ""), {}).due_date()
    return opened.course.shown(due) if due else "-"


def _print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _next_step(opened: OpenCourse, names: list[str], progress: dict[str, Progress]) -> str:
    for name, own in progress.items():
        if step := _step_in(name, own):
            return step
    for name, own in progress.items():
        if own.unreadable:
            return (
                "ask again for the work that could not be graded, or give it a total: pca-course "
                f"accept {name} STUDENT --score NUMBER"
            )
    # A lesson that the class has gone past is offered last.
    latest = max(progress, default="")
    waiting = sorted((name for name in names if name not in progress), key=lambda n: n < latest)
    if not waiting:
        return (
            "export the term's totals: pca-course export" if names else "see: pca-course new --help"
        )
    if not opened.is_released(waiting[0]):
        return f"hand out more work: pca-course release {waiting[0]}"
    return f"grade a download: pca-course grade {waiting[0]} download.zip"


def _step_in(name: str, own: Progress) -> str:
    if own.to_grade:
        return f"grade what has changed: pca-course grade {name}"
    if own.to_mark:
        return f"mark by hand: pca-course mark {name}"
    if own.untimed > 1:
        return steps_for_untimed(name, others=own.held - own.untimed)
    if own.held:
        return f"decide on the held marks: pca-course mark {name}"
    if own.changed != 0:
        to_fill = "" if own.export_format == "csv" else " --gradebook FILE"
        return f"export the marks: pca-course export {name} --to {own.export_format}{to_fill}"
    return ""
