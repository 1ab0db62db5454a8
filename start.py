"""Sets up the course in .venv beside this file, once, and then runs it.

python start.py            opens the lessons; options such as --no-browser go to JupyterLab
python start.py test       runs the tests, in a checkout
python start.py COMMAND    runs `pca-course COMMAND`
"""

import contextlib
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
# Ready-made packages only, so that nothing needs a compiler.
PINNED = ["--quiet", "--only-binary", ":all:", "-c", "constraints.txt"]

# Looked for in this order: a lost connection also ends in "No matching distribution".
CAUSES = {
    "No space left|Errno 28|not enough space|quota exceeded": (
        "The disk is full. Free about 1 GB."
    ),
    "Long Path|WinError 206|too long": (
        "This folder's path is too long. Move the folder to a short one, such as C:/pca."
    ),
    "Permission denied|Access is denied|Read-only file system": (
        "This folder cannot be written to. Move it to one of your own."
    ),
    "CERTIFICATE_VERIFY_FAILED|SSLError": (
        "A secure connection to the package index was refused. Try another network or, with "
        "python.org's Python on a Mac, run its Install Certificates.command."
    ),
    "ConnectionError|ProxyError|Retrying|timed out|name resolution": (
        "The package index could not be reached. Check your network connection."
    ),
    "No matching distribution|ResolutionImpossible|requires a different Python": (
        f"A package is not available for Python {platform.python_version()} on "
        f"{platform.system()} {platform.machine()}. Install the 64-bit Python 3.13 from "
        "python.org, "
        "and delete the folder .venv."
    ),
}


def run(*command: str | Path) -> str:
    """Run a command, and return what it said if it failed."""
    done = subprocess.run(command, cwd=HERE, capture_output=True, text=True, errors="replace")
    return f"{done.stdout}{done.stderr}".strip() or "It gave no reason." if done.returncode else ""


def pip_command() -> list[str | Path]:
    """Return a pip for the environment. Some Pythons have none outside, and some none to put in."""
    outside = [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    if run(*outside, "--version") and not run(PYTHON, "-m", "ensurepip"):
        return [PYTHON, "-m", "pip"]
    return [*outside]


def failure_to_install(project: str) -> str:
    """Install with uv, which is quick. Failing that use pip, which heeds more local settings."""
    uv = shutil.which("uv") or shutil.which("uv", path=SCRIPTS)
    if not uv and not run(*pip_command(), "install", "--retries", "1", *PINNED, "uv"):
        uv = shutil.which("uv", path=SCRIPTS)
    if uv and not run(uv, "pip", "install", "--python", PYTHON, *PINNED, "-e", project):
        return ""
    return run(*pip_command(), "install", *PINNED, "-e", project)


def explained(failure: str) -> str:
    """Return the installer's last words, their cause if it is a known one, and the next step."""
    causes = (cause for signs, cause in CAUSES.items() if re.search(signs, failure, re.I))
    return "\n".join(
        [
            *failure.splitlines()[-8:],
            f"\nThe installation failed. {next(causes, 'The reason is above.')}",
            "Then run this again. Or use Google Colab, which needs no installing: see README.md.",
        ]
    )


def install(extras: str) -> None:
    """Install the project, unless these very requirements are installed from this very folder."""
    wanted = [HERE.as_uri().encode(), extras.encode()]
    wanted += [(HERE / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    done = ENVIRONMENT / f"installed-{hashlib.sha256(b''.join(wanted)).hexdigest()[:12]}"
    if done.exists() and PYTHON.exists():
        return
    print("Installing the course. This happens once, and downloads about 200 MB.", flush=True)
    try:
        if not PYTHON.exists():
            venv.create(ENVIRONMENT, symlinks=os.name != "nt")
        failure = failure_to_install(f".{extras}")
    except OSError as error:
        failure = str(error)
    if failure:
        sys.exit(explained(failure))
    done.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("This course needs Python 3.11 or later. Get it from python.org.")
    testing = arguments[:1] == ["test"]
    try:
        install("[test]" if testing else "")
    except KeyboardInterrupt:
        sys.exit("\nThe installation was stopped. Run this again to finish it.")
    if testing:
        command = ["pytest", "-n", "auto", *arguments[1:]]
    else:
        first = arguments[0] if arguments else "-"
        is_for_lab = first.startswith("-") and first not in ("--help", "--version")
        command = ["autograder", *(["lab"] if is_for_lab else []), *arguments]
    folder = HERE if testing else None
    with subprocess.Popen([PYTHON, "-P", "-m", *command], cwd=folder) as child:
        while child.returncode is None:
            with contextlib.suppress(KeyboardInterrupt):  # the child gets it too, and decides
                child.wait()
    return child.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
