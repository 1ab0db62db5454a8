"""The process in which a student's code runs. It answers the grader's requests, one at a time."""

import importlib
import os
import signal
import sys
import tempfile
from contextlib import suppress
from typing import IO, Any

import numpy as np

from autograder.common.limits import MB, Limits
from autograder.sandbox.channel import BadMessage, fits, pack, receive
from autograder.sandbox.requests import RequestHandler
from autograder.sandbox.shell import GradingShell
from autograder.values.encoding import Unusable, encode


def preload(modules: list[str]) -> None:
    for name in modules:
        with suppress(Exception):  # the cell that imports it will say what is wrong
            importlib.import_module(name)


def enter(scratch: str) -> None:
    """Make the scratch folder this process's whole idea of home."""
    os.chdir(scratch)
    os.environ.update(HOME=scratch, TMPDIR=scratch)
    tempfile.tempdir = scratch
    sys.path.insert(0, "")
    np.random.seed()


def serve(requests: IO[bytes], replies: IO[bytes], limits: Limits) -> None:
    """Answer requests until the grader has gone."""
    handler = RequestHandler(GradingShell.instance(), limits)
    me = os.getpid()
    reply: Any = "ready"
    while os.getpid() == me:  # a copy that the student forked must not answer too
        packed = pack(reply)
        if not fits(packed, limits.value_mb * MB):
            packed = pack(encode(Unusable("too large")))
        replies.write(packed)
        replies.flush()
        try:
            request = receive(requests, float("inf"))
        except BadMessage:
            return
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            reply = handler.handle(request)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        except KeyboardInterrupt:  # the grader's way of saying that time is up
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            reply = None


def main() -> None:
    """Run one submission unconfined, talking over standard input and output."""
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    job = receive(requests, float("inf"))
    replies.write(pack(os.getpid()))
    replies.flush()
    GradingShell.start()
    enter(job["scratch"])
    if job["user"] is not None:
        os.setgroups([])
        os.setgid(job["user"])
        os.setuid(job["user"])
    serve(requests, replies, Limits(**job["limits"]))
    os._exit(0)


if __name__ == "__main__":
    main()
