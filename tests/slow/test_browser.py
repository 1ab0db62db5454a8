"""JupyterLab and the formgrader, in a real browser."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from course_support import AUTOMATIC

from autograder.demo.damage import HARMLESS

pytestmark = pytest.mark.slow


@pytest.fixture
def page():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=90_000)
    path = shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        page = browser.new_page(viewport={"width": 1250, "height": 900})
        page.set_default_timeout(90_000)
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        yield page
        browser.close()


@contextmanager
def serving(*arguments, cwd, home):
    """Run a command that starts Jupyter, and give the address that it prints."""
    log = home / "server.log"
    command = [sys.executable, "-m", "autograder", *arguments, "--no-browser", "--port=0", "-y"]
    environment = os.environ | {"HOME": str(home)}
    with log.open("w") as out:
        server = subprocess.Popen(
            command, cwd=cwd, env=environment, stdout=out, stderr=out, start_new_session=True
        )
    try:
        while not (found := re.search(r"http://127\.0\.0\.1:[1-9]\S+token=\w+", log.read_text())):
            assert server.poll() is None, log.read_text()
            time.sleep(0.2)
        yield found[0]
    finally:
        os.killpg(server.pid, signal.SIGINT)
        server.wait(60)


def test_a_student_works_a_lesson(page, tmp_path):
    from playwright.sync_api import expect

    def cell(text):
        return page.locator(".jp-CodeCell", has_text=text).first

    def answer(code):
        cell("def project(").locator(".cm-content").click()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(code)
        page.keyboard.press("Shift+Enter")
        page.keyboard.press("Shift+Enter")

    settings = tmp_path / ".jupyter/lab/user-settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    with serving("lab", cwd=tmp_path, home=tmp_path) as address:
        page.goto(address)
        expect(page.get_by_text("| Idle")).to_be_visible()
        expect(page.get_by_role("menuitem", name="Nbgrader")).to_have_count(0)
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator('[data-command="runmenu:run-all"]').click()
        expect(page.get_by_text("answers checked so far")).to_be_attached()
        slider = cell("interact(show_shadows")
        picture = slider.locator(".jp-RenderedImage img")
        before = picture.get_attribute("src")
        slider.locator(".noUi-base").click()
        expect(picture).not_to_have_attribute("src", before)
        verdict = page.locator(".verdict", has_text="project").first
        expect(verdict).to_contain_text("Not attempted")
        answer("def project(data, direction): return data @ direction")
        expect(verdict).to_contain_text("Not yet: project. The data was not centred.")
        answer("def project(data, direction): return (data - data.mean()) @ direction")
        expect(verdict).to_contain_text("Right: project")
        page.locator(".jp-BreadCrumbs-home").click()
        page.locator(".jp-DirListing-item", has_text="README.md").dblclick()
        expect(page.get_by_role("heading", name="How to work")).to_be_visible()
    assert (tmp_path / "pca-lessons/01-axes/01-axes.ipynb").is_file()


def test_a_mark_from_the_formgrader_survives_into_feedback_and_export(quiz, page, tmp_path):
    from playwright.sync_api import expect

    essay = "Overall attainment. <img src=x onerror=\"document.title = 'ran'\">"
    (notebook,) = HARMLESS["a script"](quiz.worked(essay=essay), "quiz.ipynb").values()
    quiz.submit("ann", notebook)
    quiz.grade()
    autograded = (quiz.root / "autograded/ann/quiz/quiz.ipynb").read_bytes()
    with serving("mark", "quiz", cwd=quiz.root, home=tmp_path) as address:
        origin, token = re.fullmatch(r"(http://[^/]+).*token=(\w+)", address).groups()
        with pytest.raises(HTTPError, match="403"):
            urlopen(f"{origin}/api/contents")
        page.goto(address)
        page.get_by_text("Submission #1").click()
        expect(page.get_by_text("GUIDANCE")).to_be_visible()
        page.wait_for_load_state("networkidle")
        for field, text in (("input#essay", "2.5"), ("#essay-comment", "Name the loadings.")):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(field).fill(text)
                page.locator(field).blur()
        assert page.title() != "ran"
        for button in (
            "submission/quiz/ann/autograde",
            "assignment/quiz/generate_feedback",
            "assignment/quiz/ann/generate_feedback",
        ):
            headers = {"Authorization": f"token {token}"}
            reply = page.request.post(f"{origin}/formgrader/api/{button}", headers=headers).json()
            assert not reply["success"]
            assert "pca-course grade" in str(reply)
    assert (quiz.root / "autograded/ann/quiz/quiz.ipynb").read_bytes() == autograded
    assert "Name the loadings." in quiz.feedback()
    quiz.configure("c.Limits.cell_seconds = 31")  # so that it is really graded again
    assert quiz.grade() == {"ann": AUTOMATIC + 2.5}
    assert quiz.export()["ann"]["score"] == "9.5"
    page.goto((quiz.root / "feedback/ann/quiz/quiz.html").as_uri())
    expect(page.get_by_text("9.5 / 10")).to_be_visible()
    assert page.title() == "Feedback on quiz"
