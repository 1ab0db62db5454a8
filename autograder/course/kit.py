"""The zip that students get: lessons, data and both packages, and no solutions."""

import json
from importlib import metadata
from pathlib import Path

import autograder
import pca_helpers
from autograder.common.content import CONTENT, TEMPLATES
from autograder.common.files import read_folder, write_zip
from autograder.course.folder import Course
from pca_helpers.loading import DATA_FOLDER


def installable_copy() -> dict[str, bytes]:
    """The files of a project that pip can install, with no lesson in it."""
    requirements = [
        line for line in metadata.requires("pca-course") or [] if "extra ==" not in line
    ]
    project = (TEMPLATES / "kit-pyproject.toml").read_text(encoding="utf-8")
    project = project.replace('"VERSION"', json.dumps(metadata.version("pca-course")))
    project = project.replace('["REQUIREMENTS"]', json.dumps(requirements, indent=4))
    helpers = read_folder(Path(pca_helpers.__path__[0]), "pca_helpers/")
    return {
        "pyproject.toml": project.encode(),
        **{name: (CONTENT / name).read_bytes() for name in ("constraints.txt", "LICENSE")},
        **helpers,
        **read_folder(DATA_FOLDER, "pca_helpers/datasets/"),
        **read_folder(Path(autograder.__path__[0]), "autograder/"),
    }


def write_kit(course: Course) -> Path:
    released = course.folder("release")
    files = installable_copy() | {
        "start.py": (CONTENT / "start.py").read_bytes(),
        "README.md": (TEMPLATES / "kit-README.md").read_bytes(),
    }
    for name in course.lesson_names():
        files |= read_folder(released / name, f"lessons/{name}/")
    files |= {f"lessons/{page.name}": page.read_bytes() for page in released.glob("README.md")}
    path = course.root / "student-kit.zip"
    write_zip(path, {f"pca-course/{name}": content for name, content in files.items()})
    return path
