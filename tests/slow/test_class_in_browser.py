"""The class's page and a student's in a real browser."""

import re
import signal
import time

import pytest
from browser_support import press, search_class, sees, serving
from course_support import Quiz
from marking_support import Tab, hand_in, ticked

from autograder.commands.release import create_course
from autograder.demo.assignment import login, released, worked

pytestmark = pytest.mark.slow


def test_an_appeal_by_keyboard_outlives_a_closed_terminal(quiz, page, tmp_path):
    hand_in(quiz, ann="Size. <img src=x onerror=\"document.title = 'ran'\">", bob="Shape.")
    Tab(quiz).mark("ann", ticked("1"))
    where = {"cwd": quiz.root, "home": tmp_path, "stop": signal.SIGKILL}
    with serving("mark", **where) as address:
        page.goto(address)
        search_class(page, "AN")
        sees(page, "#status", "1 of 2")
        with page.expect_navigation():
            press(page, "Enter")
        page.get_by_label("Reason").fill("For the sketch.")  # which waits, unsaved
        press(page, "Escape", "n", "m")
        page.keyboard.type("7\n")
        sees(page, "#alarm", "from 0 to 3")
        held = []  # so that the comment is begun while the mark is on its way
        page.route("**/change?*", lambda route: held.append(route), times=1)
        press(page, "Control+a", "3", "Enter", "c")
        page.keyboard.type("You are ")
        deadline = time.monotonic() + 60
        while not held:
            assert time.monotonic() < deadline, "The mark was never sent."
            page.wait_for_timeout(20)
        held[0].continue_()
        sees(page, "#summary", "10 / 10")
        page.keyboard.type("quite right.\n")
        press(page, "a")
        page.keyboard.type("0,5\n")
        sees(page, "#summary", "10.5 / 10")
        assert page.title() == "ann, quiz"
    assert "<strong>10.5 / 10</strong>" in quiz.feedback()
    assert "For the sketch." in quiz.feedback()
    assert "You are quite right." in quiz.feedback()
    with serving("mark", **where) as address:
        page.goto(address)
        with page.expect_navigation():  # the keys work once the page's script has run
            page.get_by_role("link", name="ann, quiz: 10.5").click()
        sees(page, "#history", "For the sketch.")
        press(page, "u", "u", "u")
        sees(page, "#summary", "9 / 10")
        press(page, "x", "Enter")
        sees(page, "#summary", "Excused")
        page.get_by_role("button", name="Take back the excusal").click()
        sees(page, "#summary", "9 / 10")
        with page.expect_navigation():
            press(page, "/")
        page.get_by_role("link", name="Mark quiz").click()
        sees(page, "#answer", "Shape.")
    assert "<strong>9 / 10</strong>" in quiz.feedback()


def test_an_assignments_answer_leads_to_its_student_and_both_show_their_key(
    launcher, page, tmp_path
):
    course = create_course(tmp_path / "course", ["h1"])
    h1 = Quiz.at(course.root, launcher, "h1-first-analysis")
    lesson = released(course, h1.name, 1, launcher)
    variant = lesson.tables.variants[lesson.tables.given_to(login(1))[0]]
    notebook = worked(lesson, login(1), login(1))
    for cell in notebook["cells"]:
        cell["source"] = re.sub(r"(?m)^keep = .*", "keep = 99", cell["source"])
    h1.submit(login(1), notebook)
    h1.grade()
    with serving("mark", "h1", cwd=course.root, home=tmp_path) as address:
        page.goto(address)
        sees(page, "#guide", "Marking guide")
        press(page, "g")
        sees(page, "#dialog", variant.notes[:40])
        assert "practice table" not in page.locator("#dialog").inner_text()
        press(page, "Escape", "]", "]")
        sees(page, "#answer", "keep = 99")
        key = f"rule = {variant.answers['rule']!r}\nkeep = {variant.answers['keep']}"
        sees(page, "#guide", key)
        with page.expect_popup() as opened:
            press(page, "s")
        sees(opened.value, ".exercise.chosen", "keep = 99")
        sees(opened.value, ".exercise.chosen", key)
