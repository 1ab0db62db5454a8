"""What people open as a file, in whatever browser they have: a deck, and a marker's page."""

import shutil
import socket

import pytest
from course_support import AUTOMATIC, write_solution
from marking_support import hand_in
from nbformat.v4 import new_markdown_cell

from autograder.commands.mark import merge_marks, split_marking
from autograder.commands.slides import write_slides

pytestmark = pytest.mark.slow

FORMULAS = r"""
$$\begin{aligned} a + b + c &= d \\ e &= f + g \end{aligned}$$

$$\begin{vmatrix} a & b \\ c & d \end{vmatrix} + \begin{cases} 1 & x > 0 \\ 0 & x \le 0 \end{cases}$$
"""
# How the formulas were drawn: their text, each sign's place, and each bracket beside its table.
MEASURE = """(() => {
  const box = (part) => part.getBoundingClientRect();
  const signs = [...document.querySelectorAll("section.now mo")];
  const called = (...texts) => signs.filter((sign) => texts.includes(sign.textContent));
  return {
    text: document.querySelector("section.now main").textContent,
    equals: called("=").map((sign) => box(sign).left),
    brackets: called("|", "{", "(", ")").map((sign) => [
      sign.textContent, box(sign).height / box(sign.parentNode.querySelector("mtable")).height]),
  };
})()"""


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(downloads, tmp_path_factory):
    from marionette_driver.marionette import Marionette

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    browser = Marionette(
        bin=shutil.which("firefox"),
        app="fxdesktop",
        port=port,
        headless=True,
        gecko_log=str(tmp_path_factory.mktemp("firefox") / "log.txt"),
        prefs={"browser.download.folderList": 2, "browser.download.dir": str(downloads)},
    )
    browser.start_session({"strictFileInteractability": False})  # the file input is hidden
    yield browser
    browser.quit(in_app=False)
    browser.cleanup()


def until(firefox, condition):
    from marionette_driver import Wait
    from marionette_driver.errors import JavascriptException

    # A script fails if its page unloads while it runs.
    wait = Wait(firefox, timeout=60, ignored_exceptions=JavascriptException)
    return wait.until(lambda _: condition())


def visit(firefox, address):
    """Open a page and wait for it: `navigate` can return while the last one is still leaving."""
    firefox.navigate(address)
    is_there = "return location.href === arguments[0] && document.readyState === 'complete'"
    until(firefox, lambda: firefox.execute_script(is_there, [address]))


@pytest.mark.parametrize("browser", ["page", "firefox"])
def test_a_decks_maths_is_lined_up_and_has_its_own_tall_brackets(browser, quiz, request):
    cells = [new_markdown_cell("# Sums"), new_markdown_cell(FORMULAS, metadata={"tags": ["slide"]})]
    write_solution(quiz.root, quiz.name, cells)
    address = write_slides(quiz.course, "quiz").as_uri() + "#2"
    opened = request.getfixturevalue(browser)
    if browser == "firefox":
        visit(opened, address)
        drawn = opened.execute_script(f"return {MEASURE}")
    else:
        opened.goto(address)
        drawn = opened.evaluate(MEASURE)
    assert not set(drawn["text"]) & set("&\\")
    assert drawn["equals"][0] == pytest.approx(drawn["equals"][1], abs=1)
    assert [sign for sign, _ in drawn["brackets"]] == ["|", "|", "{"]
    assert min(height for _, height in drawn["brackets"]) > 0.85


def test_a_marker_saves_moves_the_page_loads_and_finishes(firefox, downloads, quiz, tmp_path):
    def sees(name, text):
        until(firefox, lambda: text in firefox.find_element("id", name).text)

    def mark_and_save(key):
        student = firefox.find_elements("css selector", "#answer .answer")[-1].text.split()[0]
        before = set(downloads.glob("*.json"))
        firefox.actions.sequence("key", "keys").send_keys(f"{key}\ue007s").perform()
        (file,) = until(
            firefox, lambda: [f for f in set(downloads.glob("*.json")) - before if f.stat().st_size]
        )
        return student, file

    hand_in(quiz, ann="ann says $x^2$.", bob="bob says $y^2$.")
    split_marking(quiz.course, "quiz", "first", by_question=True)
    page = quiz.root / "marking/quiz-first.html"
    visit(firefox, page.as_uri())
    assert firefox.find_element("css selector", "#answer msup").rect["width"]
    first, file = mark_and_save("1")
    firefox.refresh()
    sees("count", "1 / 2")
    visit(firefox, shutil.copy(page, tmp_path / "moved.html").as_uri())
    sees("count", "0 / 2")  # Firefox keeps a page's storage by its path
    firefox.find_element("css selector", "input[type=file]").send_keys(str(file))
    sees("count", "1 / 2")
    second, file = mark_and_save("2")
    merge_marks(quiz.course, [file])
    assert quiz.totals() == {first: AUTOMATIC + 3, second: AUTOMATIC + 2}
