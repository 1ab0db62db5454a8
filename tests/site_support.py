"""Builds the site as a user does, and reads its files."""

import subprocess
import sys

from lesson_support import ROOT


def build(folder):
    """Build the site, and return what went wrong, if anything did."""
    command = [sys.executable, "-m", "website", str(folder)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    return f"Exit status {done.returncode}\n{done.stderr}" if done.returncode else ""


def lesson_address(name):
    return f"lessons/{name}/{name}.html"


def names_in(site, pattern):
    paths = (path for path in site.rglob(pattern) if path.is_file())
    return sorted(path.relative_to(site).as_posix() for path in paths)
