"""Sets up the course in .venv beside this file, once, and then runs it.

python start.py            opens the lessons; options such as --no-browser go to JupyterLab
python start.py test       runs the tests, in a checkout
python start.py COMMAND    runs `pca-course COMMAND`
"""

import contextlib
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")


def install(extras: str) -> None:
    """Install the project, unless these very requirements are installed from this very folder."""
    wanted = [HERE.as_uri().encode(), extras.encode()]
    wanted += [(HERE / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    done = ENVIRONMENT / f"installed-{hashlib.sha256(b''.join(wanted)).hexdigest()[:12]}"
    if done.exists() and PYTHON.exists():
        return
    print("Installing the course. This happens once, and takes a few minutes.", flush=True)
    pip = [str(PYTHON), "-m", "pip"]
    if not PYTHON.exists() or subprocess.run([*pip, "--version"], capture_output=True).returncode:
        # Debian's Python cannot put pip into an environment, so borrow the one outside.
        borrowed = subprocess.run([sys.executable, "-c", "import ensurepip"], capture_output=True)
        venv.create(ENVIRONMENT, with_pip=not borrowed.returncode, symlinks=os.name != "nt")
        if borrowed.returncode:
            pip = [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    options = ["--quiet", "--disable-pip-version-check", "-c", "constraints.txt"]
    if subprocess.call([*pip, "install", *options, "-e", f".{extras}"], cwd=HERE):
        sys.exit(
            "The installation failed. Check your network connection, and run this again. "
            "On Windows, also try moving this folder to one with a short path."
        )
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
        is_for_lab = not arguments or (arguments[0].startswith("-") and arguments[0] != "--help")
        command = ["autograder", *(["lab"] if is_for_lab else []), *arguments]
    folder = HERE if testing else None
    with subprocess.Popen([PYTHON, "-P", "-m", *command], cwd=folder) as child:
        while child.returncode is None:
            with contextlib.suppress(KeyboardInterrupt):  # the child gets it too, and decides
                child.wait()
    return child.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
