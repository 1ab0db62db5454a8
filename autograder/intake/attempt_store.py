"""Keeps every attempt's files under received/, and writes those that count to submitted/."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autograder.common.files import digest, read_folder, write_file
from autograder.course.finding_notebook import is_notebook
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.course.submitted import EXCHANGE_FILES
from autograder.intake.attempts import counting
from autograder.intake.layouts import Sender
from autograder.intake.ledger import Attempt, Ledger
from autograder.notebooks.cells import Unreadable, read_cells
from autograder.notebooks.recognising import which_notebook

_FOUND = "submitted/"  # the layout of work that was put there by a hub, or by hand


class AttemptStore:
    def __init__(self, course: Course, lesson: Lesson) -> None:
        self._course, self._lesson = course, lesson
        self.ledger = Ledger.load(course, lesson.name)
        self.folder = Ledger.folder(course, lesson.name)
        attempts = [a for history in self.ledger.students.values() for a in history.attempts]
        self.next_download = 1 + max((attempt.download for attempt in attempts), default=0)
        self._kinds: dict[str, tuple[str | None, bool]] = {}

    def folder_of(self, attempt: Attempt) -> Path:
        return self.folder / "attempts" / attempt.key

    def kind_of(self, name: str, content: bytes) -> tuple[str | None, bool]:
        """Return which notebook a file is meant to be, and whether it can be read as that.

        The first is "" for another lesson's notebook, and None for any other file.
        """
        if not is_notebook(name) or "-checkpoint." in name:
            return None, False
        if (key := digest(content)) not in self._kinds:
            notebooks = self._lesson.notebooks
            self._kinds[key] = (self.kind_of_unreadable(name), False)
            with suppress(Unreadable):
                found = which_notebook(read_cells(content, self._course.limits), notebooks)
                # A lesson's only notebook stays the same one if it is renamed.
                kind = "" if not found else found.name if len(notebooks) > 1 else "notebook"
                self._kinds[key] = (kind, bool(found))
        return self._kinds[key]

    def kind_of_unreadable(self, name: str) -> str:
        return "notebook" if len(self._lesson.notebooks) == 1 else name

    def keep(self, attempt: Attempt, contents: Mapping[str, bytes]) -> Attempt:
        """Store these files, and return the attempt with what they are filled in."""
        kinds = {name: self.kind_of(name, content) for name, content in contents.items()}
        attempt = replace(
            attempt,
            files={name: digest(content) for name, content in contents.items()},
            notebooks=attempt.notebooks
            | {n: kind for n, (kind, _) in kinds.items() if kind is not None},
            is_readable=any(is_readable for _, is_readable in kinds.values()),
        )
        for name, content in contents.items():
            write_file(self.folder_of(attempt) / name, content)
        return attempt

    def adopt(self, student: str) -> None:
        """Make an attempt of whatever is in submitted/ and is not yet in the history."""
        history, present = self.ledger.history(student), read_folder(self._submitted(student))
        attempts = history.attempts
        if (
            attempts
            and not attempts[-1].files
            and present
            and student in self.ledger.to_place
            and len(attempts) == 1
        ):
            attempts[:] = [
                *self._replaced_in_format_1(student),
                self.keep(replace(attempts[0], is_whole=True), present),
            ]
        known = {digest for attempt in attempts for digest in attempt.files.values()}
        if not {digest(content) for content in present.values()} <= known:
            last = counting(history)
            sender = last.main.sender if last.main else Sender(student, "")
            attempts.append(
                self.keep(
                    Attempt({}, _FOUND, sender, is_whole=True, download=self.next_download), present
                )
            )

    def _replaced_in_format_1(self, student: str) -> list[Attempt]:
        folders = [f for f in (self.folder / "replaced" / student).glob("*/") if f.name.isdigit()]
        found = []
        for folder in sorted(folders, key=lambda folder: int(folder.name)):
            contents = read_folder(folder)
            name = Path(min((n for n in contents if n not in EXCHANGE_FILES), default="")).stem
            found.append(
                self.keep(Attempt({}, _FOUND, Sender(name, name), is_whole=True), contents)
            )
        return found

    def save(self, changed: list[str]) -> None:
        """Record the ledger, and then bring these students' submitted/ folders up to date.

        The ledger says which are still to be written, so an interruption is made good next time.
        """
        ledger = self.ledger
        if changed:
            ledger.to_place = changed
            ledger.save(self._course, self._lesson.name)
            for student in changed:
                self._place(student)
        ledger.to_place = []
        ledger.save(self._course, self._lesson.name)

    def finish_placing(self) -> None:
        if waiting := list(self.ledger.to_place):
            for student in waiting:
                self.adopt(student)
            self.save(waiting)

    def _submitted(self, student: str) -> Path:
        return self._course.students_folder("submitted", student, self._lesson.name)

    def _place(self, student: str) -> None:
        """Swap the whole folder in, so that it never holds a mix of two attempts."""
        folder, counts = self._submitted(student), counting(self.ledger.history(student))
        contents = {n: (self.folder_of(a) / n).read_bytes() for n, a in counts.files.items()}
        if counts.main and folder.is_dir() and read_folder(folder) == contents:
            return
        incoming, outgoing = self.folder / ".incoming", self.folder / ".outgoing"
        for spare in (incoming, outgoing):
            shutil.rmtree(spare, ignore_errors=True)
        incoming.mkdir(parents=True)
        for name, content in contents.items():
            write_file(incoming / name, content)
        if folder.exists():
            shutil.move(folder, outgoing)
        if counts.main:
            folder.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(incoming, folder)
        for spare in (incoming, outgoing):
            shutil.rmtree(spare, ignore_errors=True)
