"""Runs Sphinx on sources that are in memory."""

import tempfile
from pathlib import Path

from sphinx.cmd.build import build_main

from autograder.common.errors import UserError
from autograder.common.files import write_file
from website.sources import WEBSITE, with_links_to_pages


def run_sphinx(sources: dict[str, bytes], folder: Path) -> None:
    """Write the pages of these sources to `folder`, or raise `UserError` after any warning."""
    with tempfile.TemporaryDirectory() as scratch:
        source_folder = Path(scratch, "source")
        for name, content in sources.items():
            is_page = name.endswith(".md")
            write_file(source_folder / name, with_links_to_pages(content) if is_page else content)
        # Sphinx's cache has the pages' sources in it, so it stays out of the site.
        folders = ["--conf-dir", str(WEBSITE), "--doctree-dir", str(Path(scratch, "cache"))]
        if build_main(["--fail-on-warning", "--quiet", *folders, str(source_folder), str(folder)]):
            raise UserError("Correct what Sphinx names above, and build the site again.")
