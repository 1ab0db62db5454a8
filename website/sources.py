"""The site's sources other than the lessons, laid out as in the repository so that links hold."""

import inspect
import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

import pca_helpers
from autograder.common.files import read_folder
from autograder.course.lesson import Lesson

WEBSITE = Path(__file__).resolve().parent
_NOTEBOOK_LINK = re.compile(rb"(\]\(<?\.\./[^()\s]+)\.ipynb(?=[#>)])")
_ROW_OF_MANUAL = re.compile(
    r"^\| \[(?P<title>[^]]+)\]\((?P<path>(?:docs|datasets)/\S+\.md)\).*", re.M
)


def shared_sources(lessons: list[Lesson]) -> dict[str, bytes]:
    """Return the front page, the reference, and the manual with the README's table of contents."""
    root = WEBSITE.parent
    templates = Environment(
        loader=FileSystemLoader(WEBSITE / "pages"), undefined=StrictUndefined, trim_blocks=True
    )
    helpers = {name: getattr(pca_helpers, name) for name in pca_helpers.__all__}
    facts = {
        "functions": [name for name in helpers if inspect.isfunction(helpers[name])],
        "classes": [name for name in helpers if inspect.isclass(helpers[name])],
        "lessons": lessons,
        "picture": _picture_to_play_with(),
        "manual": list(_ROW_OF_MANUAL.finditer((root / "README.md").read_text(encoding="utf-8"))),
    }
    return {
        **{
            name: templates.get_template(name).render(facts).encode()
            for name in templates.list_templates()
        },
        **read_folder(root / "docs", "docs/"),
        "datasets/README.md": (root / "datasets" / "README.md").read_bytes(),
    }


def with_links_to_pages(markdown: bytes) -> bytes:
    """Point each link to a lesson's notebook at that lesson's page."""
    return _NOTEBOOK_LINK.sub(rb"\1.md", markdown)


def _picture_to_play_with() -> str:
    """Return every seventh student's marks in two exams, as points to drag."""
    marks = pca_helpers.load_dataset("scor").iloc[3::7][["mec", "alg"]]
    return pca_helpers.drag_points(marks.set_axis(["Mechanics", "Algebra"], axis=1))._repr_html_()
