"""Opens the lessons in JupyterLab, in a working copy."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from autograder.course.content import CONTENT
from autograder.files import digest, read_folder, write_file, write_json

_RECORD = ".handed-out.json"


def open_lessons(copy: Path, arguments: Sequence[str]) -> int:
    """Open the lesson that was last worked on, or else the first."""
    for note in update_working_copy(CONTENT / "lessons", copy):
        print(note)
    handed_out = json.loads((copy / _RECORD).read_bytes())
    notebooks = sorted(name for name in handed_out if name.endswith(".ipynb"))
    notebooks = [name for name in notebooks if (copy / name).is_file()]
    begun = [name for name in notebooks if digest((copy / name).read_bytes()) != handed_out[name]]
    begun.sort(key=lambda name: -(copy / name).stat().st_mtime)
    print(f"Your work is in {copy}. Leave this window open while you work.", flush=True)
    page = quote([*begun, *notebooks, ""][0])
    return run_jupyter(copy, [f"--LabApp.default_url=/lab/tree/{page}", *arguments])


def update_working_copy(lessons: Path, copy: Path) -> list[str]:
    """Bring in new lessons and new versions, and return notes on them.

    A file is replaced only if it is still exactly as we put it there.
    """
    record = copy / _RECORD
    handed_out = json.loads(record.read_bytes()) if record.is_file() else {}
    notes = []
    for name, content in read_folder(lessons).items():
        path, version = copy / name, digest(content)
        if not path.exists() or digest(path.read_bytes()) in (handed_out.get(name), version):
            write_file(path, content)
        elif handed_out.get(name) != version:
            beside = path.with_stem(f"{path.stem}-new-{version[:4]}")
            if not beside.exists():
                write_file(beside, content)
            notes.append(
                f"{name} has changed. Your work is untouched; the new one is {beside.name}."
            )
        handed_out[name] = version
    write_json(record, handed_out)
    return notes


def run_jupyter(folder: Path, arguments: Sequence[str]) -> int:
    """Serve `folder` on loopback, behind a token, until the user stops it."""
    command = [sys.executable, "-P", "-m", "jupyterlab"]
    command += ["--ServerApp.ip=127.0.0.1", f"--ServerApp.root_dir={folder}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    # Otherwise a user's own "python3" kernel, without our packages, could take precedence.
    environment = os.environ | {"JUPYTER_PREFER_ENV_PATH": "1"}
    with subprocess.Popen([*command, *arguments], cwd=folder, env=environment) as server:
        while server.returncode is None:
            with suppress(KeyboardInterrupt):  # Jupyter gets it too, and asks whether to stop
                server.wait()
    return server.returncode
