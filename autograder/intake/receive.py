"""Takes in a download: tells whose each file is, and adds it to that student's attempts."""

import tempfile
from collections import defaultdict
from pathlib import Path

from autograder.common.errors import UserError
from autograder.common.progress import counted
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.intake.archive import Item, unpack
from autograder.intake.attempt_store import AttemptStore
from autograder.intake.filing import Filing
from autograder.intake.folders import nbgrader_layout, plain_layout
from autograder.intake.identity import identify
from autograder.intake.layouts import Claim, Claims, recognise, resembled_lms, with_numbered_groups
from autograder.record.attempt import NBGRADER, PLAIN, Sender
from autograder.record.class_list import ClassList
from autograder.record.ledger import FileStatus, Received
from autograder.record.names import as_id, is_test_student, names_no_person


def receive(
    course: Course,
    lesson: Lesson,
    source: Path,
    store: AttemptStore,
    class_list: ClassList,
    owner: str | None = None,
) -> str:
    """Take in a download, and say what it was.

    Files from no LMS are `owner`'s, if they all seem to come from one person.
    """
    if course.root.is_relative_to(source.resolve()):
        raise UserError(f"{source} holds the course itself. Give the download, or its own folder.")
    with tempfile.TemporaryDirectory(prefix="pca-course-") as staging:
        items = unpack(source, Path(staging), course.limits)
        layout, claims = _read_layout(items, course, lesson.name, class_list)
        names = {claim.sender.name for claim in claims.values()}
        if owner and layout == PLAIN and len(names) <= 1:
            _refuse_anothers_name(names, owner, class_list)
            sender = Sender(f"--student {owner}", "", username=owner)
            claims = {
                i: Claim(sender, claims[i].name if i in claims else i.parts[-1])
                for i in items
                if not i.is_clutter
            }
        if not claims:
            raise UserError(
                f"No student's work was found in {source}. Give your LMS's zip, or a folder with a "
                "notebook or a folder for each student, called after that student. For one "
                "file of a student who is already on the list, add --student ID."
            )
        by_sender: dict[Sender, Claims] = defaultdict(dict)
        for item, claim in claims.items():
            by_sender[claim.sender][item] = claim
        filing = Filing(course, store, layout)
        real = {s: files for s, files in by_sender.items() if not is_test_student(s.name)}
        if layout == "Canvas" and real:  # by itself, it is the instructor's own trial
            for item in (item for s in by_sender.keys() - real.keys() for item in by_sender[s]):
                filing.set_aside(
                    item, Received(FileStatus.IGNORED, "it is Canvas's Test Student's")
                )
            by_sender = real
        _refuse_another_lessons(
            source, lesson, [filing.kinds(files) for files in by_sender.values()]
        )
        identities = identify(list(by_sender), layout, class_list, store.ledger)
        for sender, files in by_sender.items():
            filing.take(identities[sender], files)
        for item in items:
            if item not in claims or item.is_clutter:
                filing.set_aside(item, _unclaimed(item, layout))
    senders = counted(len(identities), "student")
    return f"Took in {counted(len(items), 'file')} from {senders} ({layout} layout)."


def _read_layout(
    items: list[Item], course: Course, lesson: str, class_list: ClassList
) -> tuple[str, Claims]:
    if recognised := recognise(items):
        layout, claims = recognised
        if layout == "Canvas":
            claims = with_numbered_groups(claims, lambda name: bool(class_list.group_called(name)))
        return layout, claims
    if in_folders := nbgrader_layout(items, lesson, course.lesson_names()):
        return NBGRADER, in_folders
    files = [item for item in items if not item.is_clutter]
    nearly = {item: lms for item in files if (lms := resembled_lms(item))}
    if nearly and 2 * len(nearly) >= len(files):
        item, lms = next(iter(nearly.items()))
        raise UserError(
            f"These names look like {lms}'s, but who sent each and when cannot be read from them, "
            f"as in {item.path!r}. Download it again in English, or name each file or folder "
            "after its student. Nothing was taken in."
        )
    plain = [item for item in items if item not in nearly]
    return PLAIN, plain_layout(plain, lesson, lambda name: bool(_students_called(name, class_list)))


def _students_called(name: str, class_list: ClassList) -> set[str]:
    exact = class_list.with_id(as_id(name)) if name else None
    return {exact} if exact else set(class_list.everyone.find(name).ids)


def _refuse_anothers_name(names: set[str], owner: str, class_list: ClassList) -> None:
    for name in names:
        called = {class_list.with_id(as_id(name)), *class_list.on_roster.find(name).ids} - {None}
        if called and owner not in called and not names_no_person(name):
            raise UserError(
                f"The file is named after {name}, but --student says "
                f"{class_list.get(owner).label}. "
                "Rename the file, or leave --student out."
            )


def _refuse_another_lessons(source: Path, lesson: Lesson, kinds: list[set[str]]) -> None:
    """Stop if the senders' notebooks, of these `kinds`, are mostly another lesson's."""
    ours = sum(any(own) for own in kinds)
    if sum(own == {""} for own in kinds) > max(1, 3 * ours):
        raise UserError(
            f"Most notebooks in {source.name} are not those of {lesson.name}, so nothing was "
            "taken in. Check the lesson's name, and that this is its download."
        )


def _unclaimed(item: Item, layout: str) -> Received:
    if item.is_clutter:
        return Received(FileStatus.IGNORED, "it is a checkpoint, or an operating system's own file")
    if layout == "Brightspace" and item.parts[-1] == "index.html":
        return Received(FileStatus.IGNORED, "it is Brightspace's list of the files")
    if layout == NBGRADER and len(item.parts) > 2 and not item.problem:
        return Received(FileStatus.IGNORED, "it is in the folder of another lesson")
    unowned = "its name does not say whose it is; name it after the student, and grade that file"
    return Received(FileStatus.ATTENTION, item.problem or unowned)
