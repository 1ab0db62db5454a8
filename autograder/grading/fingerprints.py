"""Digests that tell whether a stored result still stands, and whether to grade it again."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import autograder
import pca_helpers
from autograder.common.files import digest, files_in
from autograder.common.limits import Limits
from autograder.course.lesson import Lesson
from autograder.course.submitted import EXCHANGE_FILES
from pca_helpers.loading import DATA_FOLDER

_PACKAGES = [Path(package.__path__[0]) for package in (autograder, pca_helpers)]


def fingerprint(lesson: Lesson, files: Mapping[str, bytes], limits: Limits) -> str:
    """Changes when a result no longer stands: with the work, the tests or the limits."""
    return digest(ascii((lesson.marking_digest, _digests(files), limits)).encode())


def work_digest(files: Mapping[str, bytes]) -> str:
    """Changes with the content of what the student handed in."""
    own = [digest(content) for name, content in files.items() if name not in EXCHANGE_FILES]
    return digest(ascii(sorted(own)).encode())


def grader_digest(lesson: Lesson) -> str:
    """Changes when a result that stands is worth making again: with our code, data or wording."""
    return digest(f"{_own_digest()}{lesson.wording_digest}".encode())


def format_1_fingerprint(lesson: Lesson, files: Mapping[str, bytes], limits: Limits) -> str:
    """Return the fingerprint that version 0.1.0 stored, so that its results still stand."""
    cells = [(n.name, c.source, c.nbgrader, c.tags) for n in lesson.notebooks for c in n.master]
    guides = [c.source for n in lesson.notebooks for c in n.solution if c.is_manual]
    of_lesson = digest(repr((cells, guides, lesson.files, "0.1.0")).encode())
    return digest(repr((of_lesson, _digests(files), limits)).encode())


@cache
def _own_digest() -> str:
    code = [path for package in _PACKAGES for path in package.rglob("*.py")]
    data = [path for _, path in files_in(DATA_FOLDER)]
    return digest("".join(sorted(digest(path.read_bytes()) for path in code + data)).encode())


def _digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: digest(content) for name, content in files.items()}
