"""Runs a notebook's cells in a sandbox, and carries on after a cell that kills it."""

import time
from collections.abc import Mapping
from typing import Any, Self

from autograder.answers.encoding import decode
from autograder.common.limits import Limits
from autograder.sandbox.launch import Launcher
from autograder.sandbox.outputs import Output, Outputs, error
from autograder.sandbox.process import Sandbox, Stopped


class Runner:
    """Runs cells in a sandbox. After a crash it starts another, and repeats the finished cells."""

    def __init__(self, launcher: Launcher, files: Mapping[str, bytes], limits: Limits) -> None:
        self._launcher, self._files, self._limits = launcher, files, limits
        self._sandbox: Sandbox | None = None
        self._history: list[Mapping[str, Any]] = []
        self._outputs = Outputs(limits)
        self.problems: list[str] = []
        self.reset_clock()

    def reset_clock(self) -> None:
        self._seconds_left = self._limits.notebook_seconds

    def run(self, code: str, history: bool = True) -> list[Output]:
        """Run a cell and return its outputs. Without `history`, it stays out of IPython's `In`."""
        try:
            reply = self._request({"run": code, "history": history}, repeat=True)
        except Stopped as stop:
            self.problems.append(f"A cell was stopped, and the rest was graded. {stop}")
            return [error("Stopped", f"This cell was stopped. {stop}")]
        for output in reply[:1000] if isinstance(reply, list) else ():
            self._outputs.add(output)
        return self._outputs.take()

    def ask(self, request: Mapping[str, Any]) -> Any:
        reply = self._request(request, repeat=False)
        try:
            return decode(reply)
        except Exception:
            raise Stopped("Its value could not be read.") from None

    def save_names(self, slot: int) -> None:
        """Remember what every name stands for now."""
        self._request({"save": slot}, repeat=True)

    def restore_names(self, slot: int) -> None:
        self._request({"restore": slot}, repeat=False)

    def _request(self, message: Mapping[str, Any], repeat: bool) -> Any:
        if self._seconds_left > 0 and not (self._sandbox and self._sandbox.alive):
            self._restart()
        reply = self._timed(message)
        if repeat:
            self._history.append(message)
        return reply

    def _restart(self) -> None:
        self._sandbox = Sandbox(self._launcher, self._files, self._limits)
        for message in list(self._history):
            try:
                self._timed(message)
            except Stopped:
                if self._seconds_left <= 0:
                    self._sandbox.close()
                    raise
                self._history.remove(message)
                if not self._sandbox.alive:
                    raise

    def _timed(self, message: Mapping[str, Any]) -> Any:
        out_of_time = f"The notebook's {self._limits.notebook_seconds:g} seconds were used up."
        if self._seconds_left <= 0 or self._sandbox is None:
            raise Stopped(out_of_time)
        started = time.monotonic()
        try:
            return self._sandbox.request(
                message, min(self._limits.cell_seconds, self._seconds_left)
            )
        except Stopped:
            if time.monotonic() - started >= self._seconds_left:
                raise Stopped(out_of_time) from None
            raise
        finally:
            self._seconds_left -= time.monotonic() - started

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._sandbox:
            self._sandbox.close()
