"""Runs a command that serves a page, and works that page."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager


@contextmanager
def serving(*arguments, cwd, home, port=0, stop=signal.SIGINT):
    """Run a command until the block ends, and give the address that it prints."""
    log = home / "server.log"
    command = [
        sys.executable,
        "-m",
        "autograder",
        *arguments,
        "--no-browser",
        f"--port={port}",
        "-y",
    ]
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
        os.killpg(server.pid, stop)
        server.wait(60)


def sees(page, selector, text):
    from playwright.sync_api import expect

    expect(page.locator(selector)).to_contain_text(text)


def search_class(page, text):
    """Type in the class's search box, which gets the focus only once the page is first drawn."""
    from playwright.sync_api import expect

    expect(page.locator("#search")).to_be_focused()
    page.keyboard.type(text)


def slide_number(page):
    """Ask the page itself: `page.url` is Playwright's copy, which hears of a change later."""
    return int(page.evaluate("location.hash").removeprefix("#"))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
