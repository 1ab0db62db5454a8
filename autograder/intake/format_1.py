"""Brings a ledger of format 1, which knew only each student's latest attempt, up to date."""

from dataclasses import asdict

from autograder.common.records import Json
from autograder.intake.archive import Item
from autograder.intake.layouts import Sender, canvas, moodle


def ledger_from_format_1(stored: Json) -> Json:
    """Give each student one attempt with no files, which `AttemptStore` fills from submitted/."""
    ids, students = stored["ids"], {}
    senders = {
        (layout, student): Sender(key, key)
        for layout, by_key in ids.items()
        for key, student in by_key.items()
    }
    # What these two say of a sender was kept only in the files' names.
    owners = {
        Item(tuple(path.split("/"))): file["student"] for path, file in stored["files"].items()
    }
    for layout, read in (("Canvas", canvas), ("Moodle", moodle)):
        for item, claim in read(
            [item for item in owners if (layout, owners[item]) in senders]
        ).items():
            senders[layout, owners[item]] = claim.sender
            ids[layout][claim.sender.key] = owners[item]
    for student, details in stored["students"].items():
        attempt = {
            "files": {},
            "layout": details["layout"],
            "sender": asdict(senders.get((details["layout"], student), Sender(student, ""))),
            "order": details["attempt"],
            "late": details["late"],
            "problems": details["attention"],
        }
        students[student] = {"attempts": [attempt]}
    return {"ids": ids, "students": students, "files": stored["files"], "to_place": list(students)}
