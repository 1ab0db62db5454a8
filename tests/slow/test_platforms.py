"""The kit's pins have ready-made packages for each platform and Python in docs/starting.md."""

import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from lesson_support import ROOT

from autograder.course.kit import requirements

pytestmark = pytest.mark.slow
WHEELS_ONLY = ["--only-binary", ":all:"]
PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
PLATFORMS = {
    "x86_64-manylinux_2_28": PYTHONS,
    "aarch64-manylinux_2_28": PYTHONS,
    "x86_64-apple-darwin": PYTHONS,
    "aarch64-apple-darwin": PYTHONS,
    "x86_64-pc-windows-msvc": PYTHONS,
    "aarch64-pc-windows-msvc": PYTHONS[1:4],
}


def resolve(platform, python, needs, *options):
    """Return the version of each package that would be installed."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--no-header", "--no-annotate"]
    command += ["--python-platform", platform, "--python-version", python, *options]
    # Asking the index about every package again would take most of the time.
    for source in (["--offline"], []):
        done = subprocess.run(command + source, input=needs, capture_output=True, text=True)
        if not done.returncode:
            return dict(line.split("==") for line in done.stdout.splitlines())
    pytest.fail(f"{platform}, Python {python}: {done.stderr}")


def test_it_resolves_to_wheels_only():
    needs = "\n".join([*requirements(for_students=True), "hatchling", "editables", "uv"])
    options = [*WHEELS_ONLY, "-c", ROOT / "constraints.txt"]
    targets = [(platform, python) for platform in PLATFORMS for python in PLATFORMS[platform]]
    with ThreadPoolExecutor(6) as pool:  # the time goes on waiting for the index
        resolved = list(pool.map(lambda target: resolve(*target, needs, *options), targets))
    for versions in resolved:
        assert versions["jupyterlab"].startswith("4")
        assert "nbgrader" not in versions


@pytest.mark.parametrize("platform", ["x86_64-apple-darwin", "aarch64-pc-windows-msvc"])
def test_the_versions_that_pip_takes_without_the_pins_need_no_compiler(platform):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = "\n".join(project["dependencies"])
    assert resolve(platform, "3.13", needs) == resolve(platform, "3.13", needs, *WHEELS_ONLY)
