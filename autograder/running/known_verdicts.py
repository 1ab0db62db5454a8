"""Remembers what each test cell made of its replies, so that a class shares the judging.

A test learns nothing of a student but the replies to its requests. So it need not run again for
one whose replies are the same, byte for byte. Every request is still put to their own sandbox.
"""

import hashlib
import json
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from autograder.checks.engine.verdict import Verdict
from autograder.common.limits import MB
from autograder.sandbox.process import Stopped

Request = dict[str, Any]

_ROOM = 32 * MB  # so that memory does not grow with the class
_BYTES_PER_STEP = 1000  # roughly, apart from its request


class Exchange:
    """What one test has asked one student's sandbox so far, and what came back."""

    def __init__(self, send: Callable[[Request], Any], beginning: str) -> None:
        """`beginning` says all else that the verdicts depend on, such as the test's code."""
        self._send = send
        self._digest = hashlib.sha256(beginning.encode())
        self._unread: deque[tuple[str, Any]] = deque()
        self.steps: list[tuple[str, str]] = []  # each request, after the state that it came in
        self._replies = 0

    @property
    def state(self) -> str:
        return self._digest.hexdigest()

    @property
    def is_whole(self) -> bool:
        """Whether every request had a reply, so that `state` stands for all that happened."""
        return self._replies == len(self.steps)

    def ask_ahead(self, request: str) -> None:
        """Send a request, as JSON, that the test would make next, and keep the reply for it."""
        self._unread.append((request, self._reply_to(request)))

    def ask(self, request: Request) -> Any:
        """Return the encoded reply. What was asked ahead is not sent twice, as a call may count."""
        text = json.dumps(request)
        if self._unread and self._unread[0][0] == text:
            reply = self._unread.popleft()[1]
        else:
            self._unread.clear()  # as when a test draws new data each time
            reply = self._reply_to(text)
        if isinstance(reply, Stopped):
            raise reply
        return reply

    def _reply_to(self, request: str) -> Any:
        self.steps.append((self.state, request))
        try:
            reply = self._send(json.loads(request))
        except Stopped as stop:
            return stop
        with suppress(RecursionError):
            self._digest.update(f"\n{request}\n{json.dumps(reply)}".encode())
            self._replies += 1
        return reply


class KnownVerdicts:
    """The verdicts that one lesson's tests have given so far, each with what led to it."""

    def __init__(self) -> None:
        # For each state of an exchange: the request that followed it, or the verdicts.
        self._next: dict[str, str | list[Verdict]] = {}
        self._room = _ROOM

    def follow(self, exchange: Exchange) -> list[Verdict] | None:
        """Ask what was asked before, and return the verdicts if the replies have all been seen."""
        while exchange.is_whole and (step := self._next.get(exchange.state)) is not None:
            if isinstance(step, list):
                return step
            exchange.ask_ahead(step)
        return None

    def remember(self, exchange: Exchange, verdicts: list[Verdict]) -> None:
        if not exchange.is_whole:
            return
        new = {state: request for state, request in exchange.steps if state not in self._next}
        size = sum(map(len, new.values())) + _BYTES_PER_STEP * (len(new) + 1)
        if size <= self._room:
            self._room -= size
            self._next |= new | {exchange.state: verdicts}
