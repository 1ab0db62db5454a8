"""How each LMS names the files of a download. A new LMS is one function, added to `LAYOUTS`."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from dateutil import parser

from autograder.intake.archive import Item
from pca_helpers.reading.cells import decode_text


@dataclass(frozen=True)
class Sender:
    """A student, as far as the download tells.

    `key` tells senders apart in this lesson, and `lms_id`, if there is one, in every lesson.
    """

    key: str
    name: str
    lms_id: str = ""
    username: str = ""
    participant: str = ""


@dataclass(frozen=True)
class Claim:
    """Whose a file is. `name` is the student's own for it, and is empty for the LMS's paperwork.

    A greater `attempt` is later. `time` is on the LMS's clock.
    """

    sender: Sender
    name: str
    attempt: str = ""
    time: datetime | None = None
    late: bool = False


Claims = dict[Item, Claim]

_CANVAS = re.compile(
    r"(?:(?P<flag>LATE_)?anon_(?P<anon>[A-Za-z0-9]+)"
    r"|(?P<name>[^A-Z]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*))"
    r"_(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<name>.+)_(?P<number>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_BLACKBOARD = re.compile(r"(?P<head>.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ ?- (?P<name>.+?) ?- (?P<date>[^-]+? \d{4}),? "
    r"(?P<hour>\d\d?)[:_]?(?P<minute>\d\d)(?P<half>\s?[AP]M)?(?: ?- (?P<file>.+))?"
)


def canvas(items: list[Item]) -> Claims:
    claims = {}
    for item, match, name in _matches(_CANVAS, items):
        user = match["id"] or match["anon"]
        sender = Sender(user, match["name"] or "anon", lms_id=user)
        upload = (match["upload"] or "").zfill(20)
        claims[item] = Claim(sender, name, upload, late=bool(match["late"] or match["flag"]))
    # alice_2027_1_pca.ipynb and bob_2027_1_pca.ipynb only look like Canvas's names.
    senders = {claim.sender for claim in claims.values()}
    return claims if len(senders) == len({sender.key for sender in senders}) else {}


def moodle(items: list[Item]) -> Claims:
    return {
        item: Claim(Sender(match["number"], match["name"], participant=match["number"]), name)
        for item, match, name in _matches(_MOODLE, items)
    }


def blackboard(items: list[Item]) -> Claims:
    matches = list(_matches(_BLACKBOARD, items))
    # Both the assignment's title and a username may hold underscores. A receipt settles it.
    receipts = {}
    for item, match, name in matches:
        if not name and item.file:
            text, _ = decode_text(item.file.read_bytes()[:2000])
            if stated := re.match(r"[^:\n]+: *(.*) \((\S+)\)\s*$", text, re.M):
                receipts[match["head"]] = stated.groups()
    words = zip(*(match["head"].split("_")[:-1] for _, match, _ in matches), strict=False)
    title = "_".join(same[0] for same in takewhile(lambda each: len(set(each)) == 1, words))
    claims = {}
    for item, match, name in matches:
        guess = match["head"].removeprefix(title).lstrip("_")
        full_name, user = receipts.get(match["head"], ("", guess))
        with suppress(ValueError):
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
            claims[item] = Claim(Sender(user, full_name, user, user), name, time.isoformat(), time)
    return claims


def brightspace(items: list[Item]) -> Claims:
    claims = {}
    for item, match, name in _matches(_BRIGHTSPACE, items):
        with suppress(ValueError, OverflowError):
            clock = f"{match['hour']}:{match['minute']} {(match['half'] or '').strip()}"
            time = parser.parse(f"{match['date']} {clock}", ignoretz=True)
            sender = Sender(match["id"], match["name"], lms_id=match["id"])
            claims[item] = Claim(sender, name, time.isoformat(), time)
    return claims


LAYOUTS: dict[str, Callable[[list[Item]], Claims]] = {
    "Moodle": moodle,
    "Blackboard": blackboard,
    "Brightspace": brightspace,
    "Canvas": canvas,
}


def recognise(items: list[Item]) -> tuple[str, Claims] | None:
    """The LMS whose names cover half the notebooks or more, and the owner of each file."""
    files = [item for item in items if not item.is_clutter]
    telling = [item for item in files if item.path.lower().endswith(".ipynb")] or files
    for name, layout in LAYOUTS.items():
        claims = layout(items)
        if claims and 2 * sum(item in claims for item in telling) >= len(telling):
            return name, claims
    return None


def _matches(
    pattern: re.Pattern[str], items: list[Item]
) -> Iterator[tuple[Item, re.Match[str], str]]:
    """Each file whose path has a part that matches, with the student's own name for it."""
    for item in items:
        for at, part in enumerate(item.parts):
            if part.startswith(".") or part == "__MACOSX" or len(part) > 500:
                break
            if match := pattern.fullmatch(part):
                yield item, match, "/".join(filter(None, [match["file"], *item.parts[at + 1 :]]))
                break
