"""Gives each student one id across lessons, and never gives two students the same."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from autograder.intake.layouts import Sender


@dataclass(frozen=True)
class Student:
    """The fields are those of nbgrader's gradebook."""

    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""

    @classmethod
    def named(cls, student_id: str, name: str, email: str = "", lms_id: str = "") -> "Student":
        name = " ".join(name.split())
        # The formgrader writes these into its pages as they are.
        name, email, lms_id = (re.sub(r'[<>"&`\\\0-\x1f]', "", t) for t in (name, email, lms_id))
        last, comma, first = name.partition(",")
        if not comma:
            first, _, last = name.strip().rpartition(" ")
        return cls(student_id, first.strip()[:100], last.strip()[:100], email, lms_id)

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def spellings(self) -> set[str]:
        names = (self.id, self.name, self.last_name + self.first_name, self.email.split("@")[0])
        return {folded(name) for name in (*names, self.email)} - {""}


def folded(name: str) -> str:
    """A name without its case, accents and punctuation. Numbers stay apart."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    return re.sub(r"(?<=\d)[\W_]+(?=\d)|([\W_])", lambda gap: "" if gap[1] else ".", letters)


def as_id(text: str) -> str:
    """Text that is safe as a folder's name, in a URL and in nbgrader's exchange."""
    return re.sub(r"[^\w.@-]+", "-", text)[:60].strip("-.@") or "student"


class ClassList:
    """The students known so far."""

    def __init__(self, students: Iterable[Student]) -> None:
        self.students: dict[str, Student] = {}
        self._by_spelling: dict[str, set[str]] = defaultdict(set)
        self._by_lms_id: dict[str, str] = {}
        self._by_id: dict[str, str] = {}
        for student in students:
            self.add(student)

    def add(self, student: Student) -> str:
        self.students[student.id] = student
        self._by_id[student.id.casefold()] = student.id
        for spelling in student.spellings:
            self._by_spelling[spelling].add(student.id)
        if student.lms_user_id:
            self._by_lms_id[student.lms_user_id] = student.id
        return student.id

    def called(self, name: str) -> list[Student]:
        return [self.students[found] for found in sorted(self._by_spelling.get(folded(name), ()))]

    def enrol(self, roster: list[Student]) -> None:
        """Someone who was graded before the roster came keeps the id that their marks are under."""
        names = Counter(folded(student.name) for student in roster)
        listed = {student.id.casefold() for student in roster}
        for student in roster:
            known = self._by_id.get(student.id.casefold()) or self._by_lms_id.get(
                student.lms_user_id
            )
            # Canvas's file names put the surname first.
            called = {
                *self.called(student.name),
                *self.called(student.last_name + student.first_name),
            }
            same = [other for other in called if other.id.casefold() not in listed]
            if not known and len(same) == names[folded(student.name)] == 1:
                known = None if student.lms_user_id and same[0].lms_user_id else same[0].id
            details = {key: value for key, value in vars(student).items() if value and key != "id"}
            self.add(replace(self.students[known], **details) if known else student)

    def identify(
        self, senders: list[Sender], earlier: Mapping[str, str]
    ) -> tuple[dict[Sender, str], set[Sender]]:
        """Return each sender's id, and those who cannot be told from a namesake.

        `earlier` maps the keys of this lesson's earlier downloads to ids.
        """
        names = Counter(folded(sender.name) for sender in senders)
        certain = {s: earlier.get(s.key) or self._by_number(s) for s in senders}
        taken = set(certain.values()) | {earlier[key] for key in earlier if key.isdigit()}
        ids: dict[Sender, str] = {}
        namesakes = set()
        for sender in senders:
            same = self.called(sender.name)
            if sender.lms_id:
                same = [student for student in same if not student.lms_user_id]
                same = [student for student in same if student.id == sender.lms_id] or same
            elif not sender.participant:
                same = [s for s in same if s.id.casefold() == sender.name.casefold()] or same
            is_twin = len(same) > 1 or (bool(sender.name) and names[folded(sender.name)] > 1)
            if len(same) == 1 and same[0].id == sender.lms_id:
                is_twin = False
            found = certain[sender]
            if not found and len(same) == 1 and not is_twin:
                is_twin = same[0].id in taken
                found = None if is_twin else same[0].id
            if found in ids.values():
                found, is_twin = None, True
            if is_twin and not sender.lms_id:
                namesakes.add(sender)
            student = self.students[found] if found else self._new(sender, is_twin)
            ids[sender] = self.add(
                replace(student, lms_user_id=student.lms_user_id or as_lms_id(sender))
            )
            taken.add(student.id)
        return ids, namesakes

    def _by_number(self, sender: Sender) -> str | None:
        return self._by_lms_id.get(as_lms_id(sender)) or self._by_id.get(sender.username.casefold())

    def _new(self, sender: Sender, is_twin: bool) -> Student:
        if sender.username:
            wanted = sender.username
        elif sender.lms_id or (is_twin and sender.participant):
            wanted = f"{sender.name[:40]}-{sender.key}"
        else:
            wanted = sender.key if is_twin else sender.name
        unused, count = as_id(wanted), 1
        while unused.casefold() in self._by_id:
            count += 1
            unused = f"{as_id(wanted)}-{count}"
        return Student.named(unused, sender.name)


def as_lms_id(sender: Sender) -> str:
    return Student.named("", "", lms_id=sender.lms_id).lms_user_id
