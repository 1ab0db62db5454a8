"""Serves the marking page, the class and its students on loopback, to whoever has the token."""

import asyncio
import hmac
import json
import secrets
import socket
import webbrowser
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from tornado import httpserver, netutil, web

from autograder.common.errors import MachineFault, UserError
from autograder.common.limits import MB
from autograder.common.records import from_json
from autograder.manual_marking.changes import PageStep
from autograder.manual_marking.course_session import CourseSession, StudentChange
from autograder.manual_marking.page import record_page

T = TypeVar("T")

_MOST_BYTES = 64 * MB  # in one request
_FAILURES = (UserError, MachineFault, OSError)


@dataclass(frozen=True)
class _Sync:
    steps: list[PageStep]
    stamp: str


class _Handler(web.RequestHandler):
    """Guards every request. `first_lesson` is the one that the printed address opens, if any."""

    def initialize(self, session: CourseSession, token: str, first_lesson: str) -> None:
        self.session = session
        self.token = token
        self.first_lesson = first_lesson

    def set_default_headers(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("X-Frame-Options", "DENY")

    def prepare(self) -> None:
        request = self.request
        # Any port will do, so that the page works through an SSH tunnel.
        is_local = request.host_name in ("127.0.0.1", "localhost")
        is_own = request.headers.get("Origin") in (None, f"http://{request.host}")
        token = self.asked("token").encode()
        if not (is_local and is_own and hmac.compare_digest(token, self.token.encode())):
            self.fail(403, "Open the address that pca-course mark printed, with its token.")

    def asked(self, name: str) -> str:
        return self.get_query_argument(name, "")

    @property
    def lesson(self) -> str:
        return self.asked("lesson") or self.first_lesson

    def reply(self, work: Callable[[], object]) -> None:
        try:
            self.write({"value": work()})
        except _FAILURES as error:
            self.fail(503, str(error))

    def fail(self, status: int, message: str) -> None:
        self.set_status(status)
        self.finish({"error": message})


class _Pages(_Handler):
    def get(self, what: str) -> None:
        try:
            html = self._page(what)
        except _FAILURES as error:
            self.set_status(503)
            html = record_page("problem", token=self.token, problem=str(error))
        self.write(html.encode(errors="replace"))

    def _page(self, what: str) -> str:
        if what == "student":
            student = self.asked("student")
            attempt = self.asked("attempt")
            return self.session.student_page(self.lesson, student, attempt, self.token)
        if what == "class" or not self.lesson:
            return self.session.class_page(self.token)
        return self.session.marking_page(self.lesson)


class _Questions(_Handler):
    def get(self, what: str) -> None:
        session = self.session
        student = self.asked("student")
        answers = {
            "work": lambda: session.marking(self.lesson).work(student),
            "log": lambda: session.marking(self.lesson).log(),
            "parts": lambda: session.student_parts(self.lesson, student, self.token),
            "searching": lambda: session.is_searching(self.lesson),
        }
        self.reply(answers[what])


class _Changes(_Handler):
    def post(self, what: str) -> None:
        student = self.asked("student")
        if what == "sync" and (sent := self._body(_Sync)):
            self.reply(lambda: self.session.sync(self.lesson, sent.steps, sent.stamp))
        elif what == "change" and (change := self._body(StudentChange)):
            self.reply(lambda: self.session.change(self.lesson, student, change, self.token))
        else:
            self.fail(400, "That is not what the page sends.")

    def _body(self, shape: type[T]) -> T | None:
        with suppress(ValueError, RecursionError):
            return from_json(shape, json.loads(self.request.body))
        return None


def application(session: CourseSession, token: str, first_lesson: str = "") -> web.Application:
    given = {"session": session, "token": token, "first_lesson": first_lesson}
    routes: Any = [
        (r"/(|mark|class|student)", _Pages, given),
        (r"/(work|log|parts|searching)", _Questions, given),
        (r"/(sync|change)", _Changes, given),
    ]
    return web.Application(routes, log_function=lambda _: None)


def serve(session: CourseSession, first_lesson: str, port: int | None, open_browser: bool) -> None:
    """Serve until Ctrl-C. The address stays the same, so an open page outlives a restart."""
    sockets = _listen(port, usual=20_000 + zlib.crc32(bytes(session.root)) % 10_000)
    token = _token(session.root / ".marking-token")
    address = f"http://127.0.0.1:{sockets[0].getsockname()[1]}/?token={token}"

    async def run() -> None:
        served = application(session, token, first_lesson)
        httpserver.HTTPServer(served, max_body_size=_MOST_BYTES).add_sockets(sockets)
        print(f"Mark at {address}\nIt saves as you go. To finish, press Ctrl-C here.", flush=True)
        if open_browser:
            asyncio.get_running_loop().run_in_executor(None, webbrowser.open, address)
        await asyncio.Event().wait()

    with suppress(KeyboardInterrupt):
        asyncio.run(run())


def _listen(port: int | None, usual: int) -> list[socket.socket]:
    try:
        return netutil.bind_sockets(usual if port is None else port, "127.0.0.1")
    except OSError as error:
        if port is not None:
            raise UserError(
                f"Port {port} cannot be used: {error.strerror}. Give another."
            ) from None
        return netutil.bind_sockets(0, "127.0.0.1")


def _token(path: Path) -> str:
    path.touch(mode=0o600)
    if not path.read_bytes():
        path.write_text(secrets.token_hex(24), encoding="ascii")
    return path.read_text(encoding="ascii")
