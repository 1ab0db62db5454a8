"""The built site: its links, and its pages in a real browser with no network."""

import posixpath
import re
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from lesson_support import LESSONS, ROOT, lesson
from site_support import lesson_address, names_in

import pca_helpers
from autograder.common.errors import UserError
from autograder.notebooks.cells import Role

pytestmark = pytest.mark.slow

PHONE = {"width": 360, "height": 740}


@cache
def parsed(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def broken_links(site):
    """Return each address in a page that is missing from the site, or is fetched from outside."""
    broken = []
    for name in names_in(site, "*.html"):
        for tag in parsed(site / name).select("[href], [src]"):
            address = tag.get("href") or tag.get("src") or ""
            if not leads_somewhere(site, name, address, may_leave=tag.name == "a"):
                broken.append((name, address))
    return broken


def leads_somewhere(site, name, address, may_leave):
    parts = urlsplit(address)
    if parts.scheme or parts.netloc:
        return may_leave or parts.scheme == "data"
    if parts.path:
        name = posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(parts.path)))
    if name.startswith(("/", "../")) or not (site / name).is_file():
        return False
    return not parts.fragment or unquote(parts.fragment) in anchors(site / name)


@cache
def anchors(path):
    return {tag["id"] for tag in parsed(path).select("[id]")}


@pytest.fixture
def address(site):
    """Serve the site below a folder's name, as GitHub Pages does."""
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}"
        server.shutdown()


def test_every_link_and_anchor_leads_somewhere(site):
    assert broken_links(site) == []


def test_the_link_check_finds_each_kind_of_fault(tmp_path):
    faulty = ["gone.html", "#gone", "page.html#gone", "/page.html"]
    links = "".join(f'<a href="{each}"></a>' for each in [*faulty, "#here", "page.html#here"])
    (tmp_path / "page.html").write_text(f'<p id="here">{links}<img src="https://example.org/a">')
    assert [each for _, each in broken_links(tmp_path)] == [*faulty, "https://example.org/a"]


def test_a_missing_heading_or_a_bad_formula_fails_the_build(tmp_path, capfd):
    from website.sphinx_run import run_sphinx  # the quick tests are run without Sphinx

    with pytest.raises(UserError, match="Correct what Sphinx names"):
        run_sphinx({"index.md": b"# Trees\n\n[Oak](#oak) $\\nosuch{x}$"}, tmp_path)
    warnings = capfd.readouterr().err
    assert "'oak'" in warnings
    assert r"cannot be converted: \nosuch{x}" in warnings


def test_each_lesson_has_its_exercises_hints_figures_and_links(site):
    front = {link["href"] for link in parsed(site / "index.html").select("article a[href]")}
    for name in LESSONS:
        assert lesson_address(name) in front
        article = parsed(site / lesson_address(name)).article
        notebook = lesson(name).notebooks[0]
        links = {link["href"] for link in article.select("a[href]")}
        assert {f"../../colab/{name}.ipynb", f"../../slides/{name}.html"} <= links
        assert len(article.select(".your-turn")) == len(notebook.exercises), name
        folded = sum(cell.source.count("<details>") for cell in notebook.released)
        assert len(article.select("details:not(.code, [open])")) == folded, name
        supplied = [cell for cell in notebook.solution if cell.role is Role.GIVEN]
        assert len(article.select("a.output img")) == sum(len(c.pictures) for c in supplied), name
        prose = (text for text in article.strings if not text.find_parent(["pre", "code", "math"]))
        assert not re.findall(r".*(?:\$\$|\$\S+\$|\\[a-z]+|\*\*).*", " ".join(prose)), name


def test_the_reference_and_the_manual_are_whole(site):
    helpers = {name for name in pca_helpers.__all__ if callable(getattr(pca_helpers, name))}
    assert {f"pca_helpers.{name}" for name in helpers} <= anchors(site / "reference.html")
    listed = {link["href"] for link in parsed(site / "manual.html").select("article a[href]")}
    assert {f"docs/{path.stem}.html" for path in (ROOT / "docs").glob("*.md")} <= listed


def test_on_a_dark_phone_every_page_fits_and_draws_its_maths_and_figures(site, address, page):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    fractions = 0
    for name in names_in(site, "*.html"):
        if name.startswith("slides/"):
            continue
        page.goto(f"{address}/{name}")
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], name
        assert page.locator("article img").evaluate_all(
            """images => images.every(image =>
                image.naturalWidth && getComputedStyle(image).backgroundColor == "rgb(255, 255, 255)")"""
        ), name
        are_stacked = page.locator("mfrac").evaluate_all(
            """fractions => fractions.map(({children: [above, below]}) =>
                above.getBoundingClientRect().bottom <= below.getBoundingClientRect().top)"""
        )
        assert all(are_stacked), name
        fractions += len(are_stacked)
    assert fractions
    assert errors == []


def test_a_reader_plays_searches_opens_a_hint_and_downloads_the_notebook(address, page):
    page.goto(f"{address}/index.html")
    picture = page.frame_locator("iframe.pca-picture")
    picture.get_by_label("Standardise").check()
    picture.get_by_text("0.71 Mechanics").first.wait_for()  # as for any two standardised columns

    page.get_by_placeholder("Search").fill("eigenvector")
    page.keyboard.press("Enter")
    page.locator("#search-results a[href*='02-scor']").first.click()
    hint = page.locator("details", has_text="Hint 1").first
    hint.wait_for()
    assert not hint.locator("p").first.is_visible()
    hint.locator("summary").click()
    assert hint.locator("p").first.is_visible()

    with page.expect_download() as download:
        page.get_by_role("link", name="Download the notebook").click()
    assert download.value.suggested_filename == "02-scor.ipynb"
