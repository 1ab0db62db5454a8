"""A course's record, open for one command. A command that changes it commits once."""

import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial

from sqlalchemy import Connection

from autograder.common.errors import UserError
from autograder.common.files import unused_name, write_file
from autograder.course.folder import CONFIG_FILE, Course
from autograder.course.lesson import Lesson
from autograder.course.lesson_ids import ID_FILE, lesson_ids
from autograder.course.releases import LessonRecord
from autograder.gradebook import nbgrader_rows
from autograder.gradebook.database import Records
from autograder.gradebook.open_lesson import OpenLesson, read_ledger
from autograder.record.class_list import ClassList, ClassRecord


class OpenCourse:
    """Changes are made in memory and in the open transaction, and `commit` makes them last."""

    def __init__(self, course: Course, db: Connection, is_writing: bool) -> None:
        self.course = course
        self.db = db
        self.is_writing = is_writing
        self.records = Records(db)
        self._stored_students = nbgrader_rows.read_students(db)
        self._stored_class = self.records.get("class", ClassRecord) or ClassRecord()
        self.class_list = ClassList(self._stored_students, self._stored_class)
        self.names = self.records.all("name", str)  # that each lesson was registered under, by id
        self._lessons: dict[str, OpenLesson] = {}
        self.afterwards: list[Callable[[], object]] = []  # writes the files that follow the commit

    @cached_property
    def ids(self) -> Mapping[str, str]:
        """The id of each folder in solutions/, by its name."""
        return lesson_ids(self.course, self.names)

    def open_lesson(self, wanted: str, to_release: bool = False) -> OpenLesson:
        """Read a lesson, with all that has been handed in for it."""
        name = self.course.lesson_called(wanted)
        if name not in self._lessons:
            lesson = Lesson.read(self.course, name, self.record_of(name), to_release)
            others = {each for key, each in self.names.items() if key != lesson.record.id}
            earlier = set(lesson.record.earlier_names).difference(self.ids)
            submitted = self.reopen(lesson).submitted
            submitted.take_in(self.class_list, {name, *earlier} - others - {submitted.name})
        return self._lessons[name]

    def reopen(self, lesson: Lesson) -> OpenLesson:
        """Open a lesson that has been read already, without looking for new work."""
        self._lessons[lesson.name] = OpenLesson(self, lesson)
        return self._lessons[lesson.name]

    def record_of(self, name: str) -> LessonRecord:
        lesson_id = self.ids[name]
        return Records(self.db, lesson_id).get("lesson", LessonRecord) or LessonRecord(lesson_id)

    def name_of(self, lesson_id: str) -> str:
        """Return the name that a lesson's folder has now."""
        names = {each: name for name, each in self.ids.items()}
        return names.get(lesson_id) or self.names[lesson_id]

    def is_released(self, name: str) -> bool:
        folder = self.course.folder("release") / name
        return bool(self.record_of(name).needs) or any(folder.glob("*.ipynb"))

    def lessons_with_work(self) -> list[OpenLesson]:
        """Open each lesson that anything has been recorded for, or left in submitted/."""
        self.require_every_lesson()
        in_folders = {path.name for path in self.course.folder("submitted").glob("[!.]*/*/")}
        return [
            self.open_lesson(name)
            for name in self.course.lesson_names()
            if name in in_folders or read_ledger(Records(self.db, self.ids[name])).submissions
        ]

    def require_every_lesson(self) -> None:
        """Stop if a lesson that has work or tables has lost its folder, and nobody has said why."""
        for lesson_id in sorted(self.names.keys() - self.ids.values()):
            name = self.names[lesson_id]
            records = Records(self.db, lesson_id)
            record = records.get("lesson", LessonRecord)
            is_in_use = read_ledger(records).has_work or (record and record.tables)
            if is_in_use and name not in self.course.removed_lessons:
                raise UserError(
                    f"{name} has students' work or tables, but {self.course.folder('source')} no "
                    f"longer has it. If you renamed it, and have graded nothing under the new "
                    f"name, write {lesson_id} in a file called {ID_FILE} in its new folder. To "
                    "leave it out of the term, add this line to "
                    f"{CONFIG_FILE}: c.Course.removed = {[*self.course.removed_lessons, name]}"
                )

    def follow_renames(self) -> None:
        """Give each lesson whose folder was renamed its new name, in the record and on disk."""
        renamed = {
            self.names[lesson_id]: name
            for name, lesson_id in self.ids.items()
            if self.names.get(lesson_id, name) != name
        }
        if not renamed:
            return
        self.course.check_settings()  # which may still use an old name
        states = {old: self.open_lesson(new) for old, new in renamed.items()}
        # A lesson that has been removed may have one of the new names, or a row of nbgrader's own.
        for name in set(renamed.values()) - renamed.keys():
            renamed[name] = unused_name(f"{name} (removed)", self.names.values())
        for lesson_id, name in self.names.items():
            if name in renamed:
                self.names[lesson_id] = renamed[name]
                self.records.put("name", lesson_id, renamed[name])
        nbgrader_rows.rename_lessons(self.db, renamed)
        for old, state in states.items():
            self.afterwards.append(partial(self._remove_derived, old))
            state.take_new_name()

    def _remove_derived(self, name: str) -> None:
        for step in ("autograded", "feedback"):
            for student in self.course.folder(step).glob("*/"):
                shutil.rmtree(student / name, ignore_errors=True)
        self.course.report_file(name).unlink(missing_ok=True)

    def commit(self, is_marking: bool = False) -> None:
        """Store every change at once, and then bring the files that copy the record up to date.

        An open marking page reads the class again after any change but one that `is_marking`.
        """
        known = self.class_list
        for state in self._lessons.values():
            for student in state.ledger.submitters:
                known.students.setdefault(student, known.get(student))
        nbgrader_rows.save_students(
            self.db, set(known.students.values()) - set(self._stored_students)
        )
        for state in self._lessons.values():
            state.save(is_marking)
        for student in {each.id for each in self._stored_students} - known.students.keys():
            nbgrader_rows.delete_student(self.db, student)
        if known.record != self._stored_class:
            self.records.put("class", "", known.record)
        if not is_marking:
            self.records.put("revision", "", self.revision + 1)
        self.db.commit()
        if is_marking:
            return
        for name, lesson_id in self.ids.items():
            path = self.course.folder("source") / name / ID_FILE
            if lesson_id in self.names or path.exists():  # a copy must not keep its original's
                with suppress(PermissionError):  # a folder that is read-only goes by its name
                    write_file(path, f"{lesson_id}\n")
        for write in self.afterwards:
            write()
        for state in self._lessons.values():
            state.submitted.remove_outdated()
        for state in self._lessons.values():  # only now, as one may take a name that another had
            state.submitted.write_missing()

    @property
    def revision(self) -> int:
        return self.records.get("revision", int) or 0
