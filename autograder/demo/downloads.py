"""A simulated class's work, named as each LMS would name it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

from autograder.demo.damage import Files


@dataclass(frozen=True)
class Upload:
    number: int
    first: str
    last: str
    files: Files
    time: datetime = datetime(2027, 3, 1, 13, 10)
    late: bool = False


def canvas(upload: Upload) -> Files:
    who = f"{upload.last}{upload.first}".lower().replace(" ", "")
    if upload.late:
        who += "_LATE"
    start = f"{who}_{1000 + upload.number}_{upload.time:%Y%m%d%H%M}{upload.number:04}"
    return {f"{start}{at}_{name}": upload.files[name] for at, name in enumerate(upload.files)}


def moodle(upload: Upload) -> Files:
    folder = f"{upload.first} {upload.last}_{1000 + upload.number}_assignsubmission_file_"
    return {f"{folder}/{name}": content for name, content in upload.files.items()}


def blackboard(upload: Upload) -> Files:
    user = f"user_{upload.number}"
    start = f"Week_2_{user}_attempt_{upload.time:%Y-%m-%d-%H-%M-%S}"
    receipt = f"Name: {upload.first} {upload.last} ({user})\nAssignment: Week_2\n".encode()
    return {f"{start}.txt": receipt} | {f"{start}_{n}": c for n, c in upload.files.items()}


def brightspace(upload: Upload) -> Files:
    time = upload.time
    when = f"{time:%b} {time.day}, {time.year} {(time.hour - 1) % 12 + 1}{time:%M %p}"
    folder = f"{1000 + upload.number}-77 - {upload.first} {upload.last} - {when}"
    return {f"{folder}/{name}": content for name, content in upload.files.items()}


def plain(upload: Upload) -> Files:
    return {f"{upload.first} {upload.last}/{name}": c for name, c in upload.files.items()}


def download(layout: Callable[[Upload], Files], uploads: Iterable[Upload]) -> Files:
    return {name: content for upload in uploads for name, content in layout(upload).items()}


def canvas_gradebook(uploads: Iterable[Upload], lesson: str, points: float) -> str:
    rows = [
        f"Student,ID,Section,Quiz (11),{lesson} (12)",
        f"    Points Possible,,,10.00,{points:.2f}",
    ]
    rows += dict.fromkeys(f'"{u.last}, {u.first}",{1000 + u.number},A,7.50,' for u in uploads)
    return "\n".join(rows) + "\n"


def moodle_worksheet(uploads: Iterable[Upload], points: float) -> str:
    rows = ["Identifier,Full name,Grade,Maximum Grade,Last modified (grade)"]
    rows += [f"Participant {1000 + u.number},{u.first} {u.last},,{points:.2f},-" for u in uploads]
    return "\n".join(rows) + "\n"
