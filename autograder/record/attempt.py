"""Files that were handed in together, and who sent them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.common.file_names import EXCHANGE_FILES, TIMESTAMP
from autograder.common.files import digest

# The layouts that no LMS made. The last is that of work which a hub or a person put there.
PLAIN = "plain"
NBGRADER = "nbgrader"
FOUND = "submitted/"


@dataclass(frozen=True)
class Sender:
    """A student or a group, as far as the download tells.

    `key` tells senders apart in this lesson, and `lms_id`, if there is one, in every lesson.
    """

    key: str
    name: str
    lms_id: str = ""
    username: str = ""
    participant: str = ""  # Moodle's number, which may be a group's
    anonymous_id: str = ""
    is_group: bool = False
    joins_words: bool = False  # whether the name is written as one word, surname first

    @property
    def is_anonymous(self) -> bool:
        return bool(self.anonymous_id)

    @property
    def number(self) -> str:
        return self.anonymous_id or self.lms_id or self.participant

    @property
    def has_lms_key(self) -> bool:
        return bool(self.number or self.username)


@dataclass
class Attempt:
    """Files that were handed in together. They are kept under received/, by `key`."""

    files: dict[str, str]  # each one's digest, by name
    layout: str  # of the download that it came in
    sender: Sender
    order: str = ""  # a greater one is later, within one layout
    late: bool | None = None  # if the LMS says
    # By file: which of the lesson's notebooks it is, or "" for another lesson's.
    notebooks: dict[str, str] = field(default_factory=dict)
    is_readable: bool = False  # whether one of the lesson's notebooks in it can be read
    is_repeat: bool = False  # whether all of it had been seen before
    is_whole: bool = False  # whether it stands alone, with no file of an earlier attempt
    problems: list[str] = field(default_factory=list)  # with files that could not be taken in
    download: int = 0  # which of the lesson's downloads first brought it
    first_student: str = ""  # whose it was before `link` moved it

    @property
    def key(self) -> str:
        return digest(ascii((sorted(self.files.items()), self.layout, self.order)).encode())[:12]

    @property
    def content(self) -> str:
        """A digest that stays the same under other file names, or from another LMS."""
        return work_digest(self.files)

    @property
    def has_notebook(self) -> bool:
        return any(self.notebooks.values())

    @property
    def is_from_lms(self) -> bool:
        return self.layout not in (PLAIN, NBGRADER, FOUND)

    @property
    def description(self) -> str:
        """Its files, and how it came, for the instructor."""
        names = ", ".join(name for name in self.files if name not in EXCHANGE_FILES)
        facts = [self.layout, f"as {self.sender.name or self.sender.key}"]
        if self.is_from_lms and TIMESTAMP in self.files:
            facts.append(self.order.replace("T", " "))
        if self.late:
            facts.append("late")
        if not self.is_readable:
            facts.append("no notebook that can be read")
        return f"{names or 'No file'} ({', '.join(facts)})"


def work_digest(digests: Mapping[str, str]) -> str:
    """Return one digest of a student's own files, from each file's digest by name."""
    own = [each for name, each in digests.items() if name not in EXCHANGE_FILES]
    return digest(ascii(sorted(own)).encode())
