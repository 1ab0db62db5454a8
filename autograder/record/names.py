"""Students' names: how they are stored, compared and looked up."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

_MOST_WORDS = 8
_GENERIC = re.compile(
    r"(homework|hw|assignment|notebook|untitled|submission|lesson|lab|week|exercises?|pca"
    r"|solutions?|answers?|work|final|copy|new|fixed|my|mine)\d*"
)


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
    def label(self) -> str:
        """The student as a person reads of them: their name, and their id if that adds to it."""
        if not self.name or as_id(self.name) == self.id:
            return self.name or self.id
        return self.id if self.id.startswith(f"{self.name}-") else f"{self.name} ({self.id})"


def folded(name: str) -> str:
    """A name without its case, accents and punctuation. Numbers stay apart."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    return re.sub(r"(?<=\d)[\W_]+(?=\d)|([\W_])", lambda gap: "" if gap[1] else ".", letters)


def as_id(text: str) -> str:
    """Text that is safe as a folder's name, in a URL and in nbgrader's exchange."""
    return re.sub(r"[^\w.@-]+", "-", text)[:60].strip("-.@") or "student"


def names_no_person(name: str) -> bool:
    """Whether a file's name is one that any student might give it, such as "homework 2"."""
    return any(map(_GENERIC.fullmatch, words(name))) and all(
        word.isdigit() or _GENERIC.fullmatch(word) for word in words(name)
    )


def is_test_student(name: str) -> bool:
    """Whether this is the name of the account that Canvas makes for its Student View."""
    return "".join(words(name)) in ("teststudent", "studenttest")


def words(name: str) -> tuple[str, ...]:
    """Return a name's words, given name first, without case, accents or punctuation."""
    last, _, first = name.partition(",")
    return tuple(filter(None, map(folded, re.split(r"[\s_.-]+", f"{first} {last}"))))


class Found(NamedTuple):
    ids: list[str]
    is_exact: bool  # whether the words agree in order, and not only once rearranged or joined


class NameIndex:
    """Finds students by their name or email address."""

    def __init__(self, students: Iterable[Student] = ()) -> None:
        self._exact: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._loose: dict[str, set[str]] = defaultdict(set)
        for student in students:
            self.add(student)

    def add(self, student: Student) -> None:
        name = words(student.name)
        for spelling in (name, words(student.email), words(student.email.partition("@")[0])):
            self._exact[spelling].add(student.id)
        # Any word may be where the surname starts, and some systems put that first.
        for start in range(min(len(name), _MOST_WORDS)):
            self._loose["".join(name[start:] + name[:start])].add(student.id)
        self._loose["".join(words(student.id))].add(student.id)

    def find(self, name: str) -> Found:
        """Return the students with this very name or, failing that, with one like it."""
        if not (spelling := words(name)):
            return Found([], False)
        if exact := self._exact.get(spelling):
            return Found(sorted(exact), True)
        return Found(self.alike(name), False)

    def alike(self, name: str) -> list[str]:
        """Return the students whose name this could be, if its words were moved or joined."""
        return sorted(self._loose.get("".join(words(name)), ())) if words(name) else []


def pair_by_name(some: list[Student], others: list[Student]) -> dict[str, str]:
    """Map ids in `some` to ids in `others`, where a name fits one student on each side."""
    forward = NameIndex(others)
    backward = NameIndex(some)
    exact: dict[str, set[str]] = {}
    loose: dict[str, set[str]] = defaultdict(set)
    for student in some:
        found = forward.find(student.name or student.id)
        (exact if found.is_exact else loose)[student.id] = set(found.ids)
    for other in others:
        for student_id in backward.alike(other.name):
            loose[student_id].add(other.id)
    claimed = {other for ids in exact.values() for other in ids}
    loose = {own: ids - claimed for own, ids in loose.items() if own not in exact}
    options = exact | loose
    demand = Counter(other for ids in options.values() for other in ids)
    return {own: min(ids) for own, ids in options.items() if len(ids) == 1 == demand[min(ids)]}
