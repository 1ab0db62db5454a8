import re
import shutil

import pytest
from filelock import FileLock
from site_support import build


@pytest.fixture(scope="session")
def site(tmp_path_factory, worker_id):
    """The site's folder. Whichever of xdist's workers asks first builds it, and the rest wait."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    errors = shared / "site-errors.txt"
    with FileLock(shared / "site.lock"):
        if not errors.exists():
            errors.write_text(build(shared / "site"), encoding="utf-8")
    assert errors.read_text(encoding="utf-8") == ""
    return shared / "site"


@pytest.fixture
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        yield playwright.chromium


@pytest.fixture
def open_browser(chromium, tmp_path):
    """Open a browser with no network. It remembers what it stored when it was last open."""

    def opened(profile="profile"):
        browser = chromium.launch_persistent_context(
            tmp_path / profile,
            executable_path=shutil.which("chromium") or shutil.which("google-chrome"),
            viewport={"width": 1280, "height": 720},
        )
        browser.set_default_timeout(90_000)
        browser.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        return browser

    return opened


@pytest.fixture
def page(open_browser):
    with open_browser() as browser:
        yield browser.new_page()
