"""How each LMS names the files of a download. A new LMS is one function, added to `LAYOUTS`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import takewhile

from autograder.intake.archive import Item
from autograder.record.attempt import Sender
from pca_helpers.reading.cells import decode_text


@dataclass(frozen=True)
class Claim:
    """Whose a file is. `name` is the student's own for it, and is empty for the LMS's paperwork.

    A greater `attempt` is later. `time` is on the LMS's clock.
    """

    sender: Sender
    name: str
    attempt: str = ""
    time: datetime | None = None
    late: bool | None = None  # if the LMS says


Claims = dict[Item, Claim]

_AFTER_USER = re.compile(r"(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)")
_CANVAS = re.compile(
    r"(?:(?P<flag>LATE_)?anon_(?P<anon>[A-Za-z0-9]+)"
    r"|(?P<name>[^A-Z]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*))"
    f"_{_AFTER_USER.pattern}"
)
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?"
)
# The word before the time is "attempt", in the course's language.
_BLACKBOARD = re.compile(r"(?P<head>.+?)_[^_\d]+_(?P<time>\d{4}(-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ ?- (?P<name>.+?) ?- (?P<date>[^-]*?\d{4}[^-]*?|\d{4}-\d\d-\d\d),? "
    r"(?P<hour>\d\d?)(?:[:_.]| ?h ?)?(?P<minute>\d\d)"
    r"(?:\s?(?P<half>[AaPp])\.?\s?[Mm]\.?| [Uu](?:hr|ur))?"
    r"(?: ?- (?P<file>.+))?"
)
# What a name has in common with an LMS's, even where it cannot be read as one.
_TRACES = {
    "Moodle": re.compile(r"_assignsubmission_"),
    "Blackboard": re.compile(r"_attempt_\d|_[^_\d]+_\d{4}(-\d\d){5}"),
    "Brightspace": re.compile(r"^\d+-\d+ ?- .+- "),
    "Canvas": re.compile(r"_\d{3,}_\d{5,}_|_LATE_\d+_\d+_"),
}
_GROUP = re.compile(
    r"(project|lab|default)?[ _-]?(group|team|gruppe|groupe|grupo|gruppo|groep|equipo|équipe)"
    r"([ _-]?(\d+|[a-z]))?",
    re.I,
)
# What Moodle calls everyone under blind marking.
_PARTICIPANT = re.compile(r"participante?|partecipante|teilnehmer\W?in|deelnemer|uczestnik", re.I)


def canvas(items: list[Item]) -> Claims:
    claims = {}
    for item, match, name in _matches(_CANVAS, items):
        if match["anon"]:
            sender = Sender(match["anon"], "anon", anonymous_id=match["anon"])
        else:
            # A group's work carries the group's name, and the number of one of its members.
            is_group = bool(_GROUP.fullmatch(match["name"]))
            sender = Sender(
                match["id"], match["name"], match["id"], is_group=is_group, joins_words=True
            )
        upload = (match["upload"] or "").zfill(20)
        claims[item] = Claim(sender, name, upload, late=bool(match["late"] or match["flag"]))
    # alice_2027_1_pca.ipynb and bob_2027_1_pca.ipynb only look like Canvas's names.
    senders = {claim.sender for claim in claims.values()}
    return claims if len(senders) == len({sender.key for sender in senders}) else {}


def with_numbered_groups(claims: Claims, is_on_roster: Callable[[str], bool]) -> Claims:
    """Read again each of Canvas's names in which a group's number was taken for a user's.

    `team_2_101_9001_hw.ipynb` could be user 2's `9001_hw.ipynb`. It is user 101's, if the roster
    has that group, the name is one that groups have, or others differ from it only in the number.
    """
    doubtful = {
        item: rest
        for item, claim in claims.items()
        if claim.sender.lms_id and not claim.late and (rest := _AFTER_USER.fullmatch(claim.name))
    }
    numbers = defaultdict(set)
    for item in doubtful:
        numbers[claims[item].sender.name].add(claims[item].sender.lms_id)
    corrected = dict(claims)
    for item, rest in doubtful.items():
        misread = claims[item].sender
        name = f"{misread.name}_{misread.lms_id}"
        is_in_series = len(numbers[misread.name]) > 1 and len(misread.lms_id) <= 2
        if is_on_roster(name) or _GROUP.fullmatch(name) or is_in_series:
            user = claims[item].attempt.lstrip("0")
            sender = Sender(user, name, user, is_group=True, joins_words=True)
            upload = (rest["upload"] or "").zfill(20)
            corrected[item] = Claim(sender, rest["file"] or "", upload, late=False)
    return corrected


def moodle(items: list[Item]) -> Claims:
    matches = list(_matches(_MOODLE, items))
    people = {(match["name"], match["number"]) for _, match, _ in matches}
    all_alike = len(people) > 2 and len({name for name, _ in people}) == 1
    claims = {}
    for item, match, file in matches:
        name = match["name"]
        number = match["number"] or ""
        is_anonymous = all_alike or _PARTICIPANT.fullmatch(name)
        # A group's number may equal a student's, so the name is part of the key.
        sender = Sender(
            f"{number} {name}",
            name,
            participant=number,
            anonymous_id=number if is_anonymous else "",
            is_group=not number or bool(_GROUP.fullmatch(name)),
        )
        claims[item] = Claim(sender, file)
    return claims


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
        hour = int(match["hour"])
        if match["half"]:
            hour = hour % 12 + (12 if match["half"] in "Pp" else 0)
        with suppress(ValueError):
            if day := _read_day(match["date"]):
                time = day.replace(hour=hour, minute=int(match["minute"]), tzinfo=None)
                sender = Sender(match["id"], match["name"], lms_id=match["id"])
                claims[item] = Claim(sender, name, time.isoformat(), time)
    return claims


@lru_cache(maxsize=1024)
def _read_day(text: str) -> datetime | None:
    """Read a date in any language, unless its day and month could be exchanged."""
    import dateparser

    if not re.search(r"[^\W\d_]|^\d{4}", text):
        return None
    return dateparser.parse(text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})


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


def resembled_lms(item: Item) -> str | None:
    """Return the LMS whose way of naming files shows in this one's path, if any."""
    found = (lms for lms, trace in _TRACES.items() if any(map(trace.search, item.parts)))
    return next(found, None)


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
