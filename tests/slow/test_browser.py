"""JupyterLab, in a real browser."""

import pytest
from browser_support import serving

pytestmark = pytest.mark.slow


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
        expect(page.get_by_text("exercises are right")).to_be_attached()
        picture = cell("Picture: Turn the axis").frame_locator("iframe")
        expect(picture.get_by_role("row", name="Kept")).to_contain_text("0.69")
        picture.get_by_role("slider", name="Angle").fill("67")
        expect(picture.get_by_role("row", name="Kept")).to_contain_text("3.66")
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
