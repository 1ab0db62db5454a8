"""Messages between the grader and a sandbox: a length, then that much JSON."""

import json
from typing import IO, Any

# Parsed JSON costs tens of bytes for each element, so few are allowed; arrays travel as strings.
MAX_ELEMENTS = 2_000_000


class BadMessage(Exception):
    """The other end has gone, or has sent something that is not a message."""


def pack(message: Any) -> bytes:
    body = json.dumps(message).encode()
    return len(body).to_bytes(8) + body


def fits(packed: bytes, most_bytes: float) -> bool:
    return len(packed) <= most_bytes and packed.count(b",") + packed.count(b"[") <= MAX_ELEMENTS


def receive(stream: IO[bytes], most_bytes: float) -> Any:
    size = int.from_bytes(stream.read(8))
    if not 0 < size <= most_bytes:
        raise BadMessage
    body = stream.read(size)
    if len(body) < size or not fits(body, most_bytes):
        raise BadMessage
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise BadMessage from None
