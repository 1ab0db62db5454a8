"""The marking page in a real browser, by keyboard alone."""

import re
import signal
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import pytest
from browser_support import press, sees, serving
from course_support import AUTOMATIC, run, scores_in
from marking_support import Tab, hand_in, send_back, split, ticked

from autograder.commands.grade import grade_lesson
from autograder.commands.mark import merge_marks, split_marking
from autograder.commands.release import create_course
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.demo.assignment import login, released, worked
from autograder.demo.damage import saved
from autograder.demo.simulate import attempt

pytestmark = pytest.mark.slow


def showing(page):
    """The student whose answer is on screen. Each begins theirs with their name."""
    return page.locator("#answer .answer").last.inner_text().split()[0].lower()


def essays(*students):
    return {student: f"{student.title()} says that PC1 is size." for student in students}


def assert_all_agree(quiz, marks):
    totals = {student: AUTOMATIC + mark for student, mark in marks.items()}
    assert {who: sum(own.values()) for who, own in scores_in(quiz.root, "quiz").items()} == totals
    for student, total in totals.items():
        assert f"<strong>{total:g} / 10</strong>" in quiz.feedback(student)
    assert quiz.totals() == totals


def test_marking_editing_and_undoing(quiz, page, tmp_path):
    hostile = " <img src=x onerror=\"document.title = 'ran'\"> $x^2$\n\n| a |\n|---|\n| 1 |"
    hand_in(quiz, **{who: text + hostile for who, text in essays("ann", "bob", "cy").items()})
    marks, loads = {}, []
    with serving("mark", "quiz", cwd=quiz.root, home=tmp_path) as address:
        for request in (
            Request(address.split("?")[0]),
            Request(address, headers={"Host": "example.org"}),
            Request(address.replace("/?", "/sync?"), b"{}", {"Origin": "http://example.org"}),
        ):
            with pytest.raises(HTTPError, match="403"):
                urlopen(request)
        page.goto(address)
        sees(page, "#guide", "GUIDANCE")
        page.on("load", loads.append)
        assert page.locator("#answer math").count() == page.locator("#answer table").count() == 1
        marks[showing(page)] = 3
        press(page, "1", "Enter", "2", "c")
        second = showing(page)
        page.keyboard.type("Which *ones*?\n")
        press(page, "Enter", "0", "u", "m")
        marks[third := showing(page)] = 1.5
        page.keyboard.type("15\n")
        sees(page, "#notice", "“15” was not saved")
        page.keyboard.type("2/3")
        page.get_by_text("Next to mark").click()
        sees(page, "#notice", "“2/3” was not saved")
        press(page, "Control+a")
        page.keyboard.type("1,5\n")
        page.locator("#score").hover()
        page.mouse.wheel(0, 300)
        press(page, "r", "Enter", "ArrowLeft", "e")
        page.keyboard.type("-2\n")
        press(page, "a")
        page.keyboard.type("Too short.\n")
        assert page.locator("#score").input_value() == "0"
        press(page, "u", "u")
        marks[second] = 1
        assert second not in page.locator("#who").inner_text()
        press(page, "n")
        sees(page, "#who", second)
        press(page, "w")
        sees(page, "#dialog", "def spectrum")
        sees(page, "#status", "Saved")
        assert page.locator("#alarm").is_hidden()
        assert (page.title(), loads) == ("Marking quiz", [])
    assert_all_agree(quiz, marks)
    assert all("<em>ones</em>" in quiz.feedback(student) for student in (second, third))
    page.set_viewport_size({"width": 390, "height": 700})
    for path in ("feedback/ann/quiz/quiz.html", "reports/quiz.html"):
        page.goto((quiz.root / path).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_marks_outlive_a_killed_server_and_a_closed_browser(quiz, open_browser, tmp_path):
    hand_in(quiz, **essays("ann", "bob", "cy"))
    where, marks = {"cwd": quiz.root, "home": tmp_path}, {}
    with open_browser() as browser:
        page = browser.new_page()
        with serving("mark", "quiz", stop=signal.SIGKILL, **where) as address:
            page.goto(address)
            marks[showing(page)] = 3
        where["port"] = urlsplit(address).port
        press(page, "1", "Enter")
        sees(page, "#alarm", "NOT SAVED: 1 change")
        with serving("mark", "quiz", stop=signal.SIGKILL, **where):
            sees(page, "#status", "Saved")
        marks[showing(page)] = 2
        press(page, "2", "Enter")
        sees(page, "#alarm", "NOT SAVED")
    with open_browser() as browser, serving("mark", "quiz", **where):
        page = browser.new_page()
        page.goto(address)
        sees(page, "#count", "2 / 3")
        marks[showing(page)] = 2.5
        press(page, "3")
        sees(page, "#status", "Saved")
    assert_all_agree(quiz, marks)


def test_a_regrade_under_an_open_page(quiz, page, tmp_path):
    hand_in(quiz, **essays("ann", "bob"))
    with serving("mark", "quiz", cwd=quiz.root, home=tmp_path) as address:
        page.goto(address)
        first = showing(page)
        press(page, "1", "Enter")
        second = showing(page)
        sees(page, "#status", "Saved")
        with quiz.course.locked():
            press(page, "1")
            sees(page, "#alarm", "Another pca-course command")
            page.context.set_offline(True)  # so that the regrade comes first
            sees(page, "#alarm", "does not answer")  # no request is still on its way
        hand_in(quiz, **{who: f"{who} now says shape." for who in (first, second)})
        page.context.set_offline(False)
        sees(page, "#alarm", "The answer, or what it is worth, changed")
        sees(page, "#answer", "now says shape")
        press(page, "d", "2", "Enter")
        sees(page, ".pair", re.compile("PC1 is size.*now says shape", re.S))
        sees(page, "#status", "Saved")
        assert quiz.totals() == {first: "1 to mark", second: AUTOMATIC + 2}
        press(page, "k")
        sees(page, "#status", "Saved")
    assert_all_agree(quiz, {first: 3, second: 2})


def test_both_marks_are_shown_and_an_old_comment_is_kept_apart(quiz, page, tmp_path):
    hand_in(quiz, ann="Size.")
    quiz.score(quiz.worked(size="size = 5", essay="Size."))
    (share,) = split(quiz, "first")
    tab = Tab(quiz)
    tab.mark("ann", ticked(adjust=1, comment="You counted columns."), "quiz/counted")
    tab.mark("ann", ticked("full", comment="Mine."))
    send_back(quiz, share, ticked("1", comment="Theirs."))
    quiz.score(quiz.worked(essay="Size."))
    with serving("mark", "quiz", cwd=quiz.root, home=tmp_path) as address:
        page.goto(address)
        sees(page, "#notice", "first gave 2")
        press(page, "t", "Enter")
        sees(page, "#notice", "given 1 by hand, and now gets 2 of 2 automatically")
        sees(page, "#notice", re.compile("earlier answer.*You counted columns"))
        assert page.locator("#comment").input_value() == ""
        press(page, "t")
        sees(page, "#status", "Saved")
    assert_all_agree(quiz, {"ann": 2})
    assert all(comment in quiz.feedback() for comment in ("Mine.", "Theirs."))


def test_three_markers_files_are_merged(quiz, open_browser, tmp_path):
    hand_in(quiz, **essays("ann", "bob", "cy", "di", "ed", "flo"))
    run("mark", "quiz", "--split", "3", cwd=quiz.root)
    marks, files = {}, []
    for path, (key, mark) in zip(
        sorted((quiz.root / "marking").iterdir()), [("1", 3), ("2", 2), ("3", 2.5)], strict=True
    ):
        for done in (0, 1):  # the browser is closed after each answer
            with open_browser(path.stem) as browser:
                page = browser.new_page()
                page.goto(path.as_uri())
                sees(page, "#count", f"{done} / 2")
                marks[last := showing(page)] = mark
                with page.expect_download() as download:
                    press(page, key, "Enter", "s")
                download.value.save_as(file := tmp_path / download.value.suggested_filename)
        files.append(file)
    quiz.mark(last, 0.5)
    said = run("merge", *files, cwd=quiz.root).stdout
    assert "From marker-3: 1 entered, 1 in conflict" in said
    assert quiz.totals()[last] == "1 to mark"
    with (
        open_browser() as browser,
        serving("mark", "quiz", cwd=quiz.root, home=tmp_path) as address,
    ):
        page = browser.new_page()
        page.goto(address)
        sees(page, "#notice", "marker-3 gave 2.5")
        press(page, "t")
        sees(page, "#status", "Saved")
    assert_all_agree(quiz, marks)


def test_every_bundled_question_is_in_view_with_its_model_answer(launcher, page, tmp_path):
    overflowing = """() => ["prompt", "guide", "answer", "items"]
        .filter((id) => document.getElementById(id).scrollHeight > document.getElementById(id).clientHeight + 1)"""
    course, found = create_course(tmp_path / "course"), {}
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write(f"c.Course.going_further = {course.lesson_names()}\n")
    course = Course(course.root)
    for name in course.lesson_names():
        lesson = Lesson.read(course, name)
        (notebook,) = lesson.notebooks
        work = attempt(notebook, 1, 1).notebook
        if lesson.is_assignment:
            work = worked(released(course, name, 1, launcher), login(1), login(1))
        (folder := course.students_folder("submitted", login(1), name)).mkdir(parents=True)
        (folder / f"{name}.ipynb").write_bytes(saved(work))
        grade_lesson(course, name, launcher, None)
        split_marking(course, name, "first", by_question=True)
        page.goto((course.root / "marking" / f"{name}-first.html").as_uri())
        for _ in (cell for cell in notebook.master if cell.is_manual):
            found[name, page.locator("#prompt h1").inner_text()] = page.evaluate(overflowing)
            press(page, "1", "Enter")
        sees(page, "#notice", "All is marked")
    assert len(found) >= 30
    assert {question: parts for question, parts in found.items() if parts} == {}


def test_a_reused_comment_stays_put_a_bonus_counts_from_0_and_saved_marks_load(
    quiz, page, tmp_path
):
    hand_in(quiz, **essays("ann", "bob", "cy"))
    split_marking(quiz.course, "quiz", "first", by_question=True)
    page.goto((quiz.root / "marking/quiz-first.html").as_uri())
    marks = {showing(page): 3}
    press(page, "1", "c")
    page.keyboard.type("Good.\n")
    press(page, "Enter")
    marks[second := showing(page)] = 1
    press(page, "r", "Enter", "0", "a", "Shift+Tab")
    press(page, "+", "1", "Tab")
    page.keyboard.type("A fair try.\n")
    assert (showing(page), page.locator("#score").input_value()) == (second, "1")
    with page.expect_download() as download:
        press(page, "s")
    download.value.save_as(file := tmp_path / "first.json")

    page.evaluate("localStorage.clear()")  # as when the page is moved
    page.reload()
    sees(page, "#count", "0 / 3")
    page.get_by_label("A file of saved marks").set_input_files(quiz.solution)
    sees(page, "#notice", "not a file of marks")
    page.get_by_label("A file of saved marks").set_input_files(file)
    sees(page, "#notice", "Loaded 2 marks")
    marks[showing(page)] = 2
    with page.expect_download() as download:
        press(page, "2", "s")
    merge_marks(quiz.course, [download.value.path()])
    assert_all_agree(quiz, marks)


def test_an_undo_leaves_another_tabs_work_in_a_markers_page(quiz, page):
    hand_in(quiz, **essays("ann"))
    split_marking(quiz.course, "quiz", "first", by_question=True)
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto((quiz.root / "marking/quiz-first.html").as_uri())
    press(page, "1")
    sees(other, "#count", "1 / 1")
    press(other, "2")
    sees(page, "[aria-pressed=true]", "Quote the loadings")
    press(page, "u")
    sees(page, "#notice", "not undone")
    assert page.locator("#score").input_value() == "2"
