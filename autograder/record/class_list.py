"""The students of a course: who is on the roster, their other ids, and their groups."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from autograder.common.files import unused_name
from autograder.record.matching import match_newcomers, require_same_person
from autograder.record.names import NameIndex, Student, as_id, folded


@dataclass(frozen=True)
class Enrolment:
    """A row of a roster."""

    student: Student
    other_ids: tuple[str, ...] = ()
    group: str | None = None  # None if the roster has no such column


@dataclass(frozen=True)
class Linked:
    """A student as they were before `link` made them another, so that it can be undone."""

    student: Student
    was_listed: bool
    group: str
    gave_group: bool = False  # whether the other had none, and took this one
    aliases: list[str] = field(default_factory=list)  # their other ids, in lower case
    # The content of each of their attempts, in any lesson, and whose it was first.
    attempts: list[tuple[str, str]] = field(default_factory=list)


@dataclass
class ClassRecord:
    """What is known of the class, beyond the names and addresses in nbgrader's own table."""

    has_roster: bool = False  # whether one has been given
    unlisted: list[str] = field(default_factory=list)  # ids that we made, and no roster confirms
    aliases: dict[str, str] = field(default_factory=dict)  # students, by another id in lower case
    groups: dict[str, str] = field(default_factory=dict)  # by student, from the latest roster
    # Each group whose members rosters have differed on, or that is gone, by its folded name.
    changed_groups: dict[str, str] = field(default_factory=dict)
    linked: dict[str, Linked] = field(default_factory=dict)  # by the id that `link` took away
    leavers: list[str] = field(default_factory=list)  # whose work is kept, and counts nowhere


class ClassList:
    """The class, with indexes to find a student by any of their ids or names."""

    def __init__(self, students: Iterable[Student], record: ClassRecord) -> None:
        self.students = {student.id: student for student in students}
        self._was_given = record.has_roster
        self._unlisted = set(record.unlisted)
        self._aliases = dict(record.aliases)
        self.groups = dict(record.groups)
        self._changed_groups = dict(record.changed_groups)
        self.linked = dict(record.linked)
        self.leavers = set(record.leavers)
        self._index()

    @property
    def record(self) -> ClassRecord:
        return ClassRecord(
            has_roster=self._was_given,
            unlisted=sorted(self._unlisted),
            aliases=self._aliases,
            groups=self.groups,
            changed_groups=self._changed_groups,
            linked=self.linked,
            leavers=sorted(self.leavers),
        )

    def with_groups(self, groups: Mapping[str, str]) -> "ClassList":
        """Return a copy to read, in which these are the groups."""
        current = {self.current_id(student): group for student, group in groups.items()}
        return ClassList(self.students.values(), replace(self.record, groups=current))

    def _index(self) -> None:
        students = self.students.values()
        self._by_id = self._aliases | {student.id.casefold(): student.id for student in students}
        self._by_lms_id = {s.lms_user_id.casefold(): s.id for s in students if s.lms_user_id}
        self.on_roster = NameIndex(s for s in students if self.is_listed(s.id))
        self.everyone = NameIndex(students)
        self.has_roster = self._was_given or any(self.is_listed(s.id) and s.name for s in students)
        self._members: dict[str, list[str]] = defaultdict(list)
        for student, group in sorted(self.groups.items()):
            self._members[folded(group)].append(student)

    def get(self, student_id: str) -> Student:
        return self.students.get(student_id, Student(student_id))

    def label(self, student_id: str) -> str:
        return self.get(self.current_id(student_id)).label

    def has_changed(self, group: str) -> bool:
        """Whether two rosters have given this group different members."""
        return folded(group) in self._changed_groups

    def is_listed(self, student_id: str) -> bool:
        return student_id not in self._unlisted

    def with_id(self, text: str) -> str | None:
        """Return the student who has this id, or once had it, in any letter case."""
        return self._by_id.get(text.casefold())

    def current_id(self, student: str) -> str:
        """Return a student's id as it is now, after any `link`."""
        return student if student in self.students else self.with_id(student) or student

    def with_lms_id(self, lms_id: str) -> str | None:
        return self._by_lms_id.get(lms_id.casefold())

    def members_of(self, group: str) -> list[str]:
        return [] if self._is_on_roster(group) else self._members.get(folded(group), [])

    def _is_on_roster(self, name: str) -> bool:
        student = self.with_id(as_id(name))
        return student is not None and self.is_listed(student)

    def individuals(self) -> list[Student]:
        """Return the class, without leavers and the groups that handed in under a name."""
        present = (s for s in self.students.values() if s.id not in self.leavers)
        return [student for student in present if not self.group_called(student.name)]

    def roster_ids(self) -> dict[str, set[str]]:
        """Return each student on the roster, with every id and address that is theirs."""
        listed = (student for student in self.individuals() if self.is_listed(student.id))
        ids = {s.id: {s.id, s.email, s.lms_user_id} - {""} for s in listed}
        for alias, student in self._aliases.items():
            ids.get(student, set()).add(alias)
        return ids

    def group_called(self, name: str) -> str:
        """Return the roster's spelling of a group's name, or "" if it has no such group."""
        members = self.members_of(name)
        if members:
            return self.groups[members[0]]
        return "" if self._is_on_roster(name) else self._changed_groups.get(folded(name), "")

    def create(self, wanted_id: str, name: str, lms_id: str = "") -> str:
        """Add a student whom no roster lists, under an unused id like the one wanted."""
        unused = as_id(wanted_id)
        if self.with_id(unused):
            unused = unused_name(unused, self._by_id)
        self._unlisted.add(unused)
        self.update(Student.named(unused, name, lms_id=lms_id))
        return unused

    def update(self, student: Student) -> None:
        self.students[student.id] = student
        self._by_id[student.id.casefold()] = student.id
        self.everyone.add(student)
        if student.lms_user_id:
            self._by_lms_id[student.lms_user_id.casefold()] = student.id

    def enrol(self, roster: list[Enrolment]) -> None:
        """Take in a roster. Someone who is known already keeps the id that they have."""
        known = self._known(roster)
        members_before = self._members
        groups_before = dict(self.groups)
        for row in roster:
            own_id = known.get(row.student.id, row.student.id)
            self.students[own_id] = _combined(self.get(own_id), row.student)
            self._unlisted.discard(own_id)
            self.leavers.discard(own_id)
            for other in {row.student.id, *row.other_ids} - {own_id}:
                self._aliases[other.casefold()] = own_id
            if row.group:
                self.groups[own_id] = row.group
            elif row.group is not None:
                self.groups.pop(own_id, None)
        self._was_given = True
        self._index()
        for group, members in members_before.items():
            if self._members.get(group) != members:
                self._changed_groups[group] = groups_before[members[0]]

    def _known(self, roster: list[Enrolment]) -> dict[str, str]:
        """Return the student whom each row is, by the row's id, leaving out the newcomers."""
        known = {}
        for row in roster:
            by_number = map(self.with_lms_id, (row.student.lms_user_id, *row.other_ids))
            if matches := [each for each in (self.with_id(row.student.id), *by_number) if each]:
                own_id = known[row.student.id] = matches[0]
                if self.is_listed(own_id):
                    require_same_person(row.student, self.get(own_id))
        absent = [self.students[s] for s in sorted(self.students.keys() - known.values())]
        newcomers = [row.student for row in roster if row.student.id not in known]
        return known | match_newcomers(newcomers, absent, self._unlisted)

    def merge(self, old: str, new: str, attempts: Iterable[tuple[str, str]] = ()) -> None:
        """Make `old` another id of `new`, who takes over whatever is known of only the former."""
        gone = self.students.pop(old, Student(old))
        was_listed = self.is_listed(old)
        self.linked.pop(new, None)  # an id that is taken up again has no link to undo
        self.linked[old] = Linked(
            gone,
            was_listed,
            self.groups.get(old, ""),
            gave_group=old in self.groups and new not in self.groups,
            aliases=[alias for alias, own in self._aliases.items() if own == old],
            attempts=list(attempts),
        )
        if new in self.students and not was_listed:
            gone = Student(old, email=gone.email, lms_user_id=gone.lms_user_id)
        elif new not in self.students and not was_listed:
            self._unlisted.add(new)
        self.students[new] = replace(_combined(gone, self.get(new)), id=new)
        self._unlisted.discard(old)
        if was_listed and old not in self.leavers:  # a leaver who came back under another id
            self.leavers.discard(new)
        self._aliases = {a: new if own == old else own for a, own in self._aliases.items()}
        self._aliases[old.casefold()] = new
        self._aliases.pop(new.casefold(), None)
        if old in self.groups:
            self.groups.setdefault(new, self.groups.pop(old))
        self._index()

    def restore(self, old: str) -> None:
        """Put a student whom `link` took away back on the list, with what was theirs."""
        linked = self.linked.pop(old)
        holder = self.current_id(old)
        self.release(old, {linked.student.lms_user_id}, holder)
        if self.get(holder).email == linked.student.email:
            self.students[holder] = replace(self.get(holder), email="")
        self.students[old] = linked.student
        if not linked.was_listed:
            self._unlisted.add(old)
        for alias in linked.aliases:
            if self._aliases.get(alias) == holder:
                self._aliases[alias] = old
        if linked.gave_group and self.groups.get(holder) == linked.group:
            del self.groups[holder]
        if linked.group:
            self.groups[old] = linked.group
        self._index()

    def release(self, alias: str, lms_ids: set[str], holder: str) -> None:
        """Stop taking this id, and these LMS users, for `holder`."""
        self._aliases.pop(alias.casefold(), None)
        if self.get(holder).lms_user_id in lms_ids:
            self.students[holder] = replace(self.students[holder], lms_user_id="")
        self._index()


def _combined(student: Student, newer: Student) -> Student:
    details = {key: value for key, value in vars(newer).items() if value and key != "id"}
    if newer.name:
        details |= {"first_name": newer.first_name, "last_name": newer.last_name}
    return replace(student, **details)
