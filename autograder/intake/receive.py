"""Puts each student's latest work in submitted/, and keeps everything else in received/."""

import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.common.errors import UserError
from autograder.common.files import digest, files_in, write_file
from autograder.common.limits import MB
from autograder.common.progress import counted
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.course.submitted import EXCHANGE_FILES, TIMESTAMP
from autograder.intake.archive import Item, unpack
from autograder.intake.attempts import Kinds, notebook_kinds, sort_out
from autograder.intake.folders import nbgrader_layout, plain_layout
from autograder.intake.identity import ClassList
from autograder.intake.layouts import Claim, Claims, Sender, recognise
from autograder.intake.ledger import FileStatus, Ledger, Received, SubmissionDetails

_NBGRADER = "nbgrader"


def receive(
    course: Course, lesson: Lesson, source: Path, class_list: ClassList, save: Callable[[], None]
) -> str:
    """Take in a download, and say what it was. `save` is called before any file moves."""
    if course.root.is_relative_to(source.resolve()):
        raise UserError(f"{source} holds the course itself. Give the download, or its own folder.")
    ledger = Ledger.load(course, lesson.name)
    with tempfile.TemporaryDirectory(prefix="pca-course-") as staging:
        items = unpack(source, Path(staging), course.limits)
        layout, claims = _read_layout(items, course, lesson.name, class_list)
        if not claims:
            raise UserError(
                f"No student's work was found in {source}. Give your LMS's zip, or a folder with a "
                "notebook or a folder for each student, called after that student."
            )
        kinds = notebook_kinds(claims, lesson, course.limits)
        ours = {claims[item].sender for item, kind in kinds.items() if kind}
        if len({claims[item].sender for item in kinds} - ours) > max(1, 3 * len(ours)):
            raise UserError(
                f"Most notebooks in {source.name} are not those of {lesson.name}, so nothing was "
                "taken in. Check the lesson's name, and that this is its download."
            )
        by_sender: dict[Sender, Claims] = defaultdict(dict)
        for item, claim in claims.items():
            by_sender[claim.sender][item] = claim
        earlier = ledger.ids.setdefault(layout, {})
        ids, namesakes = class_list.identify(list(by_sender), earlier)
        earlier |= {sender.key: student for sender, student in ids.items()}
        save()
        ledger.save(course, lesson.name)
        desk = _FilePlacer(course, lesson, ledger, layout, kinds)
        for sender, files in by_sender.items():
            desk.take(ids[sender], files, is_namesake=sender in namesakes)
        for item in items:
            if item not in claims or item.is_clutter:
                desk.set_aside(item, _unclaimed(item, layout))
    ledger.save(course, lesson.name)
    senders = counted(len(ids), "student")
    return f"Took in {counted(len(items), 'file')} from {senders} ({layout} layout)."


def _read_layout(
    items: list[Item], course: Course, lesson: str, class_list: ClassList
) -> tuple[str, Claims]:
    if recognised := recognise(items):
        return recognised
    if claims := nbgrader_layout(items, lesson, course.lesson_names()):
        return _NBGRADER, claims
    return "plain", plain_layout(items, lesson, lambda name: bool(class_list.called(name)))


def _unclaimed(item: Item, layout: str) -> Received:
    if item.is_clutter:
        return Received(FileStatus.IGNORED, "it is a checkpoint, or an operating system's own file")
    if layout == "Brightspace" and item.parts[-1] == "index.html":
        return Received(FileStatus.IGNORED, "it is Brightspace's list of the files")
    if layout == _NBGRADER and len(item.parts) > 2 and not item.problem:
        return Received(FileStatus.IGNORED, "it is in the folder of another lesson")
    unowned = "its name does not say whose it is; name it after the student, and grade that file"
    return Received(FileStatus.ATTENTION, item.problem or unowned)


@dataclass(frozen=True)
class _FilePlacer:
    course: Course
    lesson: Lesson
    ledger: Ledger
    layout: str
    kinds: Kinds

    def take(self, student: str, claims: Claims, is_namesake: bool) -> None:
        work = {}
        for item, claim in claims.items():
            if not claim.name:
                self.set_aside(
                    item, Received(FileStatus.IGNORED, "it is the LMS's own record", student)
                )
            elif not item.is_clutter:
                work[item] = claim
        replaced, counting = sort_out(work or claims, self.kinds)
        before = self.ledger.students.get(student, SubmissionDetails())
        has_notebook = any(map(self.kinds.get, work))
        if not has_notebook and self._has_notebook(student):
            self._keep_earlier(student, work)
            return
        if before.layout == self.layout and "" < counting.attempt < before.attempt:
            replaced = list(work)  # an old download, given after a newer one
        superseded = Received(FileStatus.SUPERSEDED, "a later attempt counts", student)
        for item in replaced:
            self.set_aside(item, superseded)
        if replaced and len(replaced) == len(work):
            return
        # Without a notebook, this attempt must not stand in the way of an earlier one that has it.
        attempt = counting.attempt if has_notebook else ""
        details = SubmissionDetails(
            self.layout, attempt, counting.late, counting.sender.participant
        )
        if replaced:
            names = ", ".join(sorted({work[item].name for item in replaced if item in work}))
            details.notes.append(
                f"There were several attempts. The latest counts, not the earlier {names}."
            )
        if is_namesake:
            details.attention.append(
                "Another student has the same name, and the download gives nothing else to go by. "
                "Each is graded under an id of their own. Check who is who before you upload."
            )
        kept = {item: claim for item, claim in work.items() if item not in replaced}
        for path, received in self.ledger.files.items():
            if received.student == student and received.fate == FileStatus.GRADED:
                self.ledger.files[path] = replace(superseded, why="a later download counts")
        contents = self._contents(student, kept, details)
        if counting.time:
            stamp = self.course.as_utc(counting.time)
            contents[TIMESTAMP] = f"{stamp:%Y-%m-%d %H:%M:%S.%f} UTC".encode()
        self._submit(student, contents)
        self.ledger.students[student] = details

    def _has_notebook(self, student: str) -> bool:
        folder = self.course.students_folder("submitted", student, self.lesson.name)
        sender = Sender(student, "")
        files = {Item((name,), path): Claim(sender, name) for name, path in files_in(folder)}
        return any(notebook_kinds(files, self.lesson, self.course.limits).values())

    def _keep_earlier(self, student: str, work: Claims) -> None:
        why = "it came without this lesson's notebook, so the earlier work still counts"
        attention = self.ledger.students.setdefault(student, SubmissionDetails()).attention
        for item, claim in work.items():
            self.set_aside(item, Received(FileStatus.ATTENTION, why, student))
            if (note := f"{claim.name} was set aside: {why}.") not in attention:
                attention.append(note)

    def _contents(self, student: str, kept: Claims, details: SubmissionDetails) -> dict[str, bytes]:
        contents: dict[str, bytes] = {}
        room = self.course.limits.submission_mb * MB
        for item, claim in sorted(kept.items(), key=lambda pair: _size(pair[0])):
            problem = item.problem
            if not problem and (_size(item) > room or len(contents) >= self.course.limits.files):
                problem = "the submission is over its limit of size or of files"
            if problem or not item.file:
                self.set_aside(item, Received(FileStatus.ATTENTION, problem, student))
                details.attention.append(f"{claim.name} was not taken in: {problem}.")
                continue
            name = self._free_name(claim, contents)
            contents[name] = item.file.read_bytes()
            room -= len(contents[name])
            self.ledger.files[item.path] = Received(FileStatus.GRADED, "", student, name)
        return contents

    def _free_name(self, claim: Claim, contents: Mapping[str, bytes]) -> str:
        """The student's own name for the file, unless a file system or nbgrader would object."""
        name = _portable(claim.name)
        # A student must not be able to hand in their own time of submission.
        taken = {other.casefold() for other in contents}
        taken |= set() if self.layout == _NBGRADER else set(EXCHANGE_FILES)
        while any(f"{a}/".startswith(f"{b}/") for t in taken for a, b in _both(name.casefold(), t)):
            name = f"_{name}"
        return name

    def _submit(self, student: str, contents: Mapping[str, bytes]) -> None:
        """Swap the whole folder in, so that an interruption never leaves a mix of two attempts."""
        folder = self.course.students_folder("submitted", student, self.lesson.name)
        present = {name: path.read_bytes() for name, path in files_in(folder)}
        if folder.is_dir() and present == contents:
            return
        received = Ledger.folder(self.course, self.lesson.name)
        incoming = received / ".incoming"
        shutil.rmtree(incoming, ignore_errors=True)
        incoming.mkdir(parents=True)
        for name, content in contents.items():
            write_file(incoming / name, content)
        if folder.exists():
            earlier = received / "replaced" / student
            earlier.mkdir(parents=True, exist_ok=True)
            numbers = [int(old.name) for old in earlier.iterdir() if old.name.isdigit()]
            shutil.move(folder, earlier / str(max(numbers, default=0) + 1))
        folder.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(incoming, folder)

    def set_aside(self, item: Item, received: Received) -> None:
        self.ledger.files[item.path] = received
        if item.file and received.fate != FileStatus.IGNORED:
            content = item.file.read_bytes()
            folder = Ledger.folder(self.course, self.lesson.name) / "set-aside"
            write_file(folder / digest(content)[:8] / _portable(item.parts[-1]), content)


def _size(item: Item) -> int:
    return item.file.stat().st_size if item.file else 0


def _both(one: str, other: str) -> list[tuple[str, str]]:
    return [(one, other), (other, one)]


def _portable(name: str) -> str:
    """Return a name that every file system accepts, with a student's zip as a folder."""
    name = re.sub(r'[<>:"|?*\0-\x1f]', "_", re.sub(r"\.zip/", "/", name, flags=re.I))
    return "/".join(re.sub(r"^(\.|~\$)|^$|[. ]$", "_", part) for part in name.split("/"))
