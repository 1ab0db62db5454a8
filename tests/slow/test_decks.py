"""The decks, in a real browser. test_site_secrets.py searches them for solutions."""

import re

import pytest
from browser_support import slide_number
from course_support import write_solution
from lesson_support import LESSONS
from nbformat.v4 import new_markdown_cell

from autograder.commands.slides import write_slides

pytestmark = pytest.mark.slow


def too_full(page, deck):
    """Open a deck, and return the numbers of the slides that do not fit."""
    page.goto(deck.as_uri())
    return page.locator("body[data-too-full]").get_attribute("data-too-full").split()


@pytest.mark.parametrize("name", LESSONS)
def test_each_deck_fits_asks_the_room_and_shows_no_hint(name, site, page):
    deck = site / "slides" / f"{name}.html"
    text = deck.read_bytes()
    assert not re.search(rb"Hint \d|(src|href)=.(?!data:|https://)", text)
    assert too_full(page, deck) == []
    assert page.locator("section.question").count()
    assert page.locator(".hand-over").count()
    assert page.locator(".exhibit + .text").count()
    assert "answer" in page.locator("footer").last.text_content().lower()


def test_steps_notes_printing_and_a_slide_that_does_not_fit(page, quiz):
    cells = [
        new_markdown_cell("# Trees"),
        new_markdown_cell("**Why.** One.\n\n- Two\n- Three", metadata={"tags": ["slide", "steps"]}),
        new_markdown_cell("A NOTE"),
        new_markdown_cell("Far too much. " * 300, metadata={"tags": ["slide"]}),
    ]
    write_solution(quiz.root, quiz.name, cells)
    page.set_viewport_size({"width": 1024, "height": 768})
    assert too_full(page, write_slides(quiz.course, "quiz")) == ["3"]
    assert page.get_by_text("Too full to show whole: slide 3.").is_visible()
    box = page.locator("section.now").bounding_box()
    assert box == pytest.approx({"x": 0, "y": 96, "width": 1024, "height": 576}, abs=1)
    seen = []
    for key in ["Right", "Right", "Right", "Right", "Left", "Left"]:
        page.keyboard.press(f"Arrow{key}")
        seen.append((slide_number(page), page.locator("li:visible").count()))
    assert seen == [(2, 0), (2, 1), (2, 2), (3, 0), (2, 2), (2, 1)]
    page.keyboard.press("n")
    assert page.get_by_text("A NOTE").is_visible()
    assert page.pdf(prefer_css_page_size=True).count(b"/Type /Page\n") == 3
