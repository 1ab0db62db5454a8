"""The lessons that come with pca-course, and how a course's copies compare with them."""

from dataclasses import dataclass, field
from pathlib import Path

from autograder.assignment.generating import generator_path
from autograder.common.content import CONTENT
from autograder.common.files import digest, digests_of, read_folder, write_file
from autograder.course.folder import Course

ORIGIN_FILE = ".copied-from"  # in a solution's folder: the bundled lesson's digest, and its name


@dataclass
class Comparison:
    """Each list has names of the course's lessons, but for the last."""

    newer: list[str] = field(default_factory=list)
    newer_and_edited: list[str] = field(default_factory=list)
    different: list[str] = field(default_factory=list)  # with no record of who changed which
    not_taken: list[str] = field(default_factory=list)


def bundled_lessons() -> list[str]:
    return sorted(folder.name for folder in (CONTENT / "solutions").glob("[!.]*/"))


def copy_bundled(name: str, root: Path) -> None:
    """Copy a lesson into a new course, with a note of which version it is."""
    folder = root / "solutions" / name
    for relative, content in read_folder(CONTENT / "solutions" / name).items():
        write_file(folder / relative, content)
    write_file(folder / ORIGIN_FILE, f"{_bundled_digest(name)} {name}\n")


def compare_with_bundled(course: Course) -> Comparison:
    bundled = bundled_lessons()
    comparison = Comparison(not_taken=list(bundled))
    for name in course.lesson_names():
        folder = course.folder("source") / name
        note = folder / ORIGIN_FILE
        stated = note.read_text("utf-8", errors="replace").strip() if note.is_file() else ""
        original, _, source = stated.partition(" ")
        source = source or name
        if source not in bundled:
            continue
        comparison.not_taken = [other for other in comparison.not_taken if other != source]
        own = _digest(folder, generator_path(course.root, name))
        if _bundled_digest(source) in (own, original):
            continue
        if not original:
            comparison.different.append(name)
        elif own == original:
            comparison.newer.append(name)
        else:
            comparison.newer_and_edited.append(name)
    return comparison


def _bundled_digest(name: str) -> str:
    return _digest(CONTENT / "solutions" / name, generator_path(CONTENT, name))


def _digest(folder: Path, generator: Path) -> str:
    files = read_folder(folder) | ({"": generator.read_bytes()} if generator.is_file() else {})
    return digest(ascii(sorted(digests_of(files).items())).encode())
