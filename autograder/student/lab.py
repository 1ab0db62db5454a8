"""Starts JupyterLab on the lessons."""

import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil
from jupyter_core.paths import jupyter_runtime_dir

from autograder.common.content import CONTENT, TEMPLATES
from autograder.student.updating import update_working_copy
from autograder.student.working_copy import notebooks_by_use, remember_working_copy


def open_lessons(copy: Path, arguments: Sequence[str]) -> int:
    """Open a lesson that is being started again, or the one last worked on, or else the first."""
    update = update_working_copy(CONTENT / "lessons", copy, only_new_files=_is_open(copy))
    remember_working_copy(copy)
    for note in update.notes:
        print(note)
    print(f"Your work is in {copy}. Leave this window open while you work.")
    print("To stop, save your notebook, and press Ctrl-C here twice.", flush=True)
    page = quote(
        [*update.started_again[:1], *notebooks_by_use(copy), copy][0].relative_to(copy).as_posix()
    )
    # These hide nbgrader's menus, whose exchange does not exist, and render Markdown files.
    settings = [str(TEMPLATES / "student-jupyter"), os.environ.get("JUPYTER_CONFIG_PATH")]
    return run_jupyter(
        copy,
        [f"--LabApp.default_url=/lab/tree/{page}", *arguments],
        JUPYTER_CONFIG_PATH=os.pathsep.join(filter(None, settings)),
    )


def _is_open(copy: Path) -> bool:
    """Whether a Jupyter server is running on this folder, and so may hold unsaved work."""
    for record in Path(jupyter_runtime_dir()).glob("jpserver-*.json"):
        with suppress(OSError, ValueError, KeyError, psutil.Error):
            server = json.loads(record.read_bytes())
            # A server that was killed leaves its record, and its number may be in use again.
            is_running = psutil.Process(server["pid"]).create_time() <= record.stat().st_mtime + 1
            if is_running and Path(server["root_dir"]).resolve() == copy:
                return True
    return False


def run_jupyter(folder: Path, arguments: Sequence[str], **variables: str) -> int:
    """Serve `folder` on loopback, behind a token, until the user stops it."""
    command = [sys.executable, "-P", "-m", "jupyterlab"]
    command += ["--ServerApp.ip=127.0.0.1", f"--ServerApp.root_dir={folder}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    # Otherwise a user's own "python3" kernel, without our packages, could take precedence.
    environment = os.environ | variables | {"JUPYTER_PREFER_ENV_PATH": "1"}
    # So that `pca-course` works in JupyterLab's terminal.
    environment["PATH"] = os.pathsep.join(
        [sysconfig.get_path("scripts"), os.environ.get("PATH", "")]
    )
    with subprocess.Popen([*command, *arguments], cwd=folder, env=environment) as server:
        while server.returncode is None:
            with suppress(KeyboardInterrupt):  # Jupyter gets it too, and asks whether to stop
                server.wait()
    return server.returncode
