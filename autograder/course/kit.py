"""The zip that students get: lessons, data and both packages, and no solutions."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import autograder
import pca_helpers
from autograder.common.content import CONTENT, KIT_TIME, NOTEBOOK_IDS, TEMPLATES
from autograder.common.files import digest, digests_of, files_in, read_folder, write_file, write_zip
from autograder.course.colab import colab_edition
from autograder.course.folder import Course
from autograder.course.handout import front_page, handed_out
from autograder.course.lesson import Lesson
from pca_helpers.loading import DATA_FOLDER

# What only the layers above `student` import.
_FOR_INSTRUCTORS = re.compile(
    r"(alembic|dateparser|filelock|math-core|nbgrader|nh3|sqlalchemy)(?![\w-])", re.I
)


def requirements(for_students: bool) -> list[str]:
    needed = [line for line in metadata.requires("pca-course") or [] if "extra ==" not in line]
    return [line for line in needed if not (for_students and _FOR_INSTRUCTORS.match(line))]


def installable_copy(for_students: bool = False) -> dict[str, bytes]:
    """The files of a project that pip can install, with no lesson in it."""
    project = (TEMPLATES / "kit-pyproject.toml").read_text(encoding="utf-8")
    project = project.replace('"VERSION"', json.dumps(metadata.version("pca-course")))
    project = project.replace('["REQUIREMENTS"]', json.dumps(requirements(for_students), indent=4))
    helpers = read_folder(Path(pca_helpers.__path__[0]), "pca_helpers/")
    return {
        "pyproject.toml": project.encode(),
        **{name: (CONTENT / name).read_bytes() for name in ("constraints.txt", "LICENSE")},
        **helpers,
        **read_folder(DATA_FOLDER, "pca_helpers/datasets/"),
        **read_folder(Path(autograder.__path__[0]), "autograder/"),
    }


@dataclass(frozen=True)
class KitStamp:
    """When the kit's lessons last changed, by which a working copy tells the newer of two kits."""

    digest: str = ""  # of those lessons
    time: float = 0  # Unix time

    def updated(self, lessons: Mapping[str, bytes]) -> "KitStamp":
        content = digest(ascii(dict(sorted(digests_of(lessons).items()))).encode())
        if content == self.digest:
            return self
        return KitStamp(content, max(time.time(), self.time + 1))


def kit_lessons(lessons: list[Lesson]) -> dict[str, bytes]:
    """Return the files of the kit's lessons/ folder."""
    files = {
        "README.md": front_page(lessons).encode(),
        "GLOSSARY.md": (TEMPLATES / "glossary.md").read_bytes(),
    }
    renamed = {}
    for lesson in lessons:
        files |= {f"{lesson.name}/{name}": file for name, file in handed_out(lesson).items()}
        for notebook in lesson.notebooks:
            own_id = f"{lesson.record.id}/{notebook.id}.ipynb"
            if (path := f"{lesson.name}/{notebook.name}.ipynb") != own_id:
                renamed[path] = own_id
    if renamed:
        files[NOTEBOOK_IDS] = json.dumps(renamed).encode()
    return files


def colab_files(lessons: list[Lesson], kit: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the files of the kit's colab/ folder, given what `kit_lessons` gave."""
    editions = {}
    for lesson in lessons:
        prefix = f"{lesson.name}/"
        beside = {
            n.removeprefix(prefix): kit[n]
            for n in kit
            if n.startswith(prefix) and not n.endswith(".ipynb")
        }
        for notebook in lesson.notebooks:
            name = lesson.name if len(lesson.notebooks) == 1 else f"{lesson.name}-{notebook.name}"
            editions[f"colab/{name}.ipynb"] = colab_edition(notebook, beside)
    return editions


def write_kit(
    course: Course, lessons: list[Lesson], lesson_files: Mapping[str, bytes], stamp: KitStamp
) -> Path:
    """Write the release folder and the zip, from what `kit_lessons` gave."""
    released = course.folder("release")
    for lesson in lessons:
        for name, path in list(files_in(released / lesson.name)):
            if f"{lesson.name}/{name}" not in lesson_files:
                path.unlink()
    (released / NOTEBOOK_IDS).unlink(missing_ok=True)
    for name, content in lesson_files.items():
        write_file(released / name, content)
    files = installable_copy(for_students=True) | {
        "start.py": (CONTENT / "start.py").read_bytes(),
        "README.md": (TEMPLATES / "kit-README.md").read_bytes(),
        KIT_TIME: f"{stamp.time}\n".encode(),
        **{f"lessons/{name}": file for name, file in lesson_files.items()},
        **colab_files(lessons, lesson_files),
    }
    path = course.root / "student-kit.zip"
    write_zip(path, {f"pca-course/{name}": content for name, content in files.items()})
    return path
