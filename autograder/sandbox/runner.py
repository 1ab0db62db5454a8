"""Runs a notebook's cells in a sandbox, and carries on after a cell that kills it."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from pydantic import TypeAdapter

from autograder.checks.engine.verdict import Verdict
from autograder.common.limits import Limits
from autograder.sandbox.launch import Launcher
from autograder.sandbox.outputs import Obstacle, Output, Outputs, error, held_figure
from autograder.sandbox.process import Sandbox, Stopped
from autograder.values.encoding import decode

T = TypeVar("T")


@dataclass(frozen=True)
class FileUse:
    read: tuple[str, ...] = ()  # of the files that the sandbox was given
    written: tuple[str, ...] = ()  # of those, the ones that were written before any reading
    missing: tuple[str, ...] = ()  # paths, as the code wrote them
    outside: tuple[str, ...] = ()  # paths that do not lead straight to a file in its folder


_VERDICTS: TypeAdapter[list[Verdict] | str] = TypeAdapter(list[Verdict])
_OBSTACLE: TypeAdapter[Obstacle | None] = TypeAdapter(Obstacle)
_FILE_USE = TypeAdapter(FileUse)


def _checked(shape: TypeAdapter[T], reply: Any, otherwise: T) -> T:
    """Return an untrusted reply if it has this shape."""
    try:
        return shape.validate_python(reply)
    except ValueError:
        return otherwise


def decoded(reply: Any) -> Any:
    """Return the value in an untrusted reply to `Runner.ask`."""
    try:
        return decode(reply)
    except Exception:
        raise Stopped("Its value could not be read.") from None


class Runner:
    """Runs cells in a sandbox. After a crash it starts another, and repeats the finished cells."""

    def __init__(self, launcher: Launcher, files: Mapping[str, bytes], limits: Limits) -> None:
        self._launcher = launcher
        self._files = files
        self._limits = limits
        self._sandbox: Sandbox | None = None
        self._history: list[Mapping[str, Any]] = []
        self._outputs = Outputs(limits)
        self.problems: list[str] = []
        self.reset_clock()

    def reset_clock(self) -> None:
        self._seconds_left = self._limits.notebook_seconds

    def run(
        self, code: str, is_test: bool = False, history: bool = True, number: int | None = None
    ) -> list[Output]:
        """Run a cell and return its outputs. Without `history`, it stays out of IPython's `In`.

        The figures of a cell with a `number` are held, until `draw` is asked for them.
        """
        try:
            reply = self._request(
                {"run": code, "is_test": is_test, "history": history, "cell": number}, repeat=True
            )
        except Stopped as stop:
            self.problems.append(f"A cell was stopped, and the rest was graded. {stop}")
            return [error("Stopped", f"This cell was stopped. {stop}")]
        for output in reply[:1000] if isinstance(reply, list) else ():
            self._outputs.add(output)
        return self._outputs.take()

    def draw(self, name: str) -> list[Output]:
        """Return a held figure as an output, or nothing if it cannot be drawn in time."""
        with suppress(Stopped):
            return self.as_outputs(self._request({"draw": name}, repeat=False))
        return []

    def as_outputs(self, picture: Any) -> list[Output]:
        """Return a PNG as an output, if it is one and the notebook has room for it."""
        self._outputs.add({"output_type": "display_data", "data": {"image/png": picture}})
        return [
            output
            for output in self._outputs.take()
            if "image/png" in output.get("data", {}) and not held_figure(output)
        ]

    def ask(self, request: Mapping[str, Any]) -> Any:
        """Return the reply to a check's request, for `decoded` to read."""
        return self._request(request, repeat=False)

    def test(self, code: str, wrong_answers: Collection[str]) -> list[Verdict] | str:
        """Run a test cell inside the sandbox. Return its verdicts, or the error that it raised."""
        reply = self._request({"test": code, "wrong_answers": sorted(wrong_answers)}, repeat=False)
        return (
            reply if isinstance(reply, str) else _checked(_VERDICTS, reply, "an unreadable reply")
        )

    def obstacle_behind(self, names: Collection[str]) -> Obstacle | None:
        """Return what our environment stopped that any of these names depends on."""
        return _checked(_OBSTACLE, self._inquire({"obstacle_behind": sorted(names)}), None)

    def file_use(self) -> FileUse:
        return _checked(_FILE_USE, self._inquire({"files": True}), FileUse())

    def _inquire(self, message: Mapping[str, Any]) -> Any:
        """Ask about the run so far, which is not worth starting a sandbox for."""
        with suppress(Stopped):
            if self._sandbox and self._sandbox.alive:
                return self._sandbox.request(message, self._limits.cell_seconds)
        return None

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
        sandbox = self._sandbox
        before = self._sandbox.seconds_used
        try:
            return sandbox.request(message, min(self._limits.cell_seconds, self._seconds_left))
        except Stopped:
            if sandbox.seconds_used - before >= self._seconds_left:
                raise Stopped(out_of_time) from None
            raise
        finally:
            self._seconds_left -= sandbox.seconds_used - before

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._sandbox:
            self._sandbox.close()
