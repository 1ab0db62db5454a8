import re
import shutil

import pytest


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
