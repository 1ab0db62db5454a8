"""Starts JupyterLab, on the lessons or on a course folder."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from autograder.common.content import CONTENT, TEMPLATES
from autograder.student.working_copy import notebooks_by_use, update_working_copy


def open_lessons(copy: Path, arguments: Sequence[str]) -> int:
    """Open the lesson that was last worked on, or else the first."""
    for note in update_working_copy(CONTENT / "lessons", copy):
        print(note)
    print(f"Your work is in {copy}. Leave this window open while you work.")
    print("To stop, save your notebook, and press Ctrl-C here twice.", flush=True)
    page = quote([*notebooks_by_use(copy), copy][0].relative_to(copy).as_posix())
    # Hides nbgrader's menus, which offer a student an exchange that does not exist.
    settings = [str(TEMPLATES / "student-jupyter"), os.environ.get("JUPYTER_CONFIG_PATH")]
    return run_jupyter(
        copy,
        [f"--LabApp.default_url=/lab/tree/{page}", *arguments],
        JUPYTER_CONFIG_PATH=os.pathsep.join(filter(None, settings)),
    )


def run_jupyter(folder: Path, arguments: Sequence[str], **variables: str) -> int:
    """Serve `folder` on loopback, behind a token, until the user stops it."""
    command = [sys.executable, "-P", "-m", "jupyterlab"]
    command += ["--ServerApp.ip=127.0.0.1", f"--ServerApp.root_dir={folder}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    # Otherwise a user's own "python3" kernel, without our packages, could take precedence.
    environment = os.environ | variables | {"JUPYTER_PREFER_ENV_PATH": "1"}
    with subprocess.Popen([*command, *arguments], cwd=folder, env=environment) as server:
        while server.returncode is None:
            with suppress(KeyboardInterrupt):  # Jupyter gets it too, and asks whether to stop
                server.wait()
    return server.returncode
