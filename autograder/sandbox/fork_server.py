"""Imports the libraries once, then forks a confined worker for each submission. Linux only.

A fork inherits this process's memory, so it is started afresh with a bare environment, and is never
told anything but the names of libraries, bundled data sets and folders.
"""

import gc
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import numpy

from autograder.common.limits import Limits
from autograder.sandbox import worker
from autograder.sandbox.channel import pack
from autograder.sandbox.confine import confine, prove_confined, prove_granted
from autograder.sandbox.readable import import_folders, readable_paths
from autograder.sandbox.shell import GradingShell
from autograder.sandbox.warming import warm_up
from pca_helpers import load_dataset

# Students reach for these whether or not the lesson does.
_ALWAYS = ["autograder.check", "seaborn"]


def main() -> None:
    """Answer the grader's requests to prepare, start a worker or stop one, until it has gone."""
    control = socket.socket(fileno=int(sys.argv[1]))
    GradingShell.start()
    worker.preload(_ALWAYS)
    warm_up()
    readable: list[Path] = []
    listable = import_folders()
    children: set[int] = set()
    try:
        while (received := socket.recv_fds(control, 1 << 16, 2))[0]:
            request = json.loads(received[0])
            pipes = received[1]
            if "modules" in request:
                worker.preload(request["modules"])
                for name in request["datasets"]:
                    load_dataset(name)
                readable = readable_paths(map(Path, request["private"]))
                continue
            if pid := request.get("stop", 0):
                _stop(pid)
                children.discard(pid)
            else:
                gc.freeze()  # or the fork's collector would touch, and so copy, every page
                if (pid := os.fork()) == 0:
                    control.close()
                    _become_worker(request, pipes, readable, listable)
                os.setpgid(pid, pid)
                children.add(pid)
            for pipe in pipes:
                os.close(pipe)
            control.send(str(pid).encode())
    finally:  # the grader has finished, or has been killed
        for pid in children:
            _stop(pid)
        os._exit(0)


def _become_worker(
    job: dict[str, Any], pipes: list[int], readable: list[Path], listable: list[Path]
) -> NoReturn:
    try:
        gc.set_threshold(50_000)
        gc.enable()
        os.setpgid(0, 0)
        os.dup2(1, 2)
        requests = os.fdopen(pipes[0], "rb")
        replies = os.fdopen(pipes[1], "wb")
        limits = Limits(**job["limits"])
        try:
            worker.enter(job["scratch"])
            confine(Path(job["scratch"]), readable, listable, limits)
            prove_confined(Path(job["canary"]))
            prove_granted([Path(job["scratch"]), Path(__file__).parent, Path(numpy.__path__[0])])
        except Exception as problem:
            replies.write(pack(str(problem) or repr(problem)))
            replies.flush()
        else:
            worker.serve(requests, replies, limits)
    finally:
        os._exit(0)


def _stop(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
