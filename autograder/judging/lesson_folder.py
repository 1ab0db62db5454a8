"""Lets a test cell, which runs in the grader, open the lesson's files by name.

A process has one working directory. So test cells take turns, and each gives its turn up while it
waits for a sandbox.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_turn = threading.Lock()


class LessonFolder:
    """A context in which `path` is the working directory."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __enter__(self) -> None:
        _turn.acquire()
        try:
            self._before = Path.cwd()
            os.chdir(self._path)
        except BaseException:
            _turn.release()
            raise

    def __exit__(self, *_: object) -> None:
        try:
            os.chdir(self._before)
        finally:
            _turn.release()

    @contextmanager
    def left(self) -> Iterator[None]:
        """Leave the folder for the length of this block."""
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()
