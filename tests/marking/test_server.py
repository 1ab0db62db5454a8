"""Who the server answers, and what it says to a request that it cannot meet."""

import asyncio

import pytest
from marking_support import course_session
from tornado import httpclient, httpserver, netutil

from autograder.manual_marking.server import application

PATHS = ["", "mark", "class", "student", "work", "log", "parts", "searching", "sync", "change"]


def replies(quiz, requests):
    """Send each (path, headers, body) to a server of our own."""

    async def send():
        sockets = netutil.bind_sockets(0, "127.0.0.1")
        server = httpserver.HTTPServer(application(course_session(quiz), "secret"))
        server.add_sockets(sockets)
        address = f"http://127.0.0.1:{sockets[0].getsockname()[1]}"
        try:
            return [
                await httpclient.AsyncHTTPClient().fetch(
                    f"{address}/{path}",
                    method="POST" if body else "GET",
                    headers=headers,
                    body=body,
                    raise_error=False,
                )
                for path, headers, body in requests
            ]
        finally:
            server.stop()

    return asyncio.run(send())


@pytest.mark.parametrize(
    ("token", "headers"),
    [("", {}), ("wrong", {}), ("secret", {"Host": "other.test"}), ("secret", {"Origin": "null"})],
)
def test_every_address_needs_the_token_and_our_own_host_and_origin(quiz, token, headers):
    requests = [
        (f"{path}?token={token}", headers, "{}" if path in ("sync", "change") else None)
        for path in PATHS
    ]
    assert {reply.code for reply in replies(quiz, requests)} == {403}


def test_a_request_that_cannot_be_met_is_told_why(quiz):
    expected = {
        ("?", None): (200, "The class is empty"),
        ("student?lesson=../quiz&", None): (503, "no such lesson"),
        ("student?lesson=quiz&student=nobody&", None): (503, "no such student"),
        ("change?lesson=quiz&", '{"fields": 1}'): (400, "not what the page sends"),
        ("sync?lesson=quiz&", "["): (400, "not what the page sends"),
    }
    requests = [(f"{path}token=secret", {}, body) for path, body in expected]
    for reply, (code, text) in zip(replies(quiz, requests), expected.values(), strict=True):
        assert reply.code == code
        assert text in reply.body.decode()
