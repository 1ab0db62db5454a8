"""The finished feedback, in a form and under names by which the LMS hands it to each student."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.common.errors import UserError
from autograder.common.files import zip_content
from autograder.gradebook.open_lesson import OpenLesson
from autograder.gradebook.rubrics import rubrics_of
from autograder.gradebook.standings import Standing
from autograder.reports.absent import named
from autograder.reports.feedback import Feedback, page_files
from autograder.reports.feedback_notebook import feedback_notebook
from autograder.reports.moodle_export import (
    UPLOAD_ORDER,
    Participants,
    is_safe_folder,
    participants,
)

Files = dict[str, bytes | Path]  # by their names in the zip


@dataclass(frozen=True)
class _CanvasUpload:
    """The student's file whose name Canvas will give to our feedback."""

    prefix: str
    is_zip: bool


def feedback_files(state: OpenLesson, standings: list[Standing]) -> tuple[Files, list[str]]:
    """Return the feedback of those who have a final mark, and notes on uploading it."""
    finished = [standing for standing in standings if standing.total is not None]
    if not finished:
        raise UserError(
            f"No feedback is finished yet. See what is waiting in reports/{state.lesson.name}.html."
        )
    rubrics = rubrics_of(state.lesson, state.records)
    in_worksheet = participants(state)
    files: Files = {}
    by_hand = []
    for standing in finished:
        pages: Files = {path.name: path for path in page_files(standing)}
        if folder := _moodle_folder(standing, in_worksheet):
            files |= {f"{folder}/{name}": page for name, page in pages.items()}
        elif upload := _canvas_upload(standing):
            if upload.is_zip:
                files[f"{upload.prefix}.zip"] = zip_content(pages)
            else:
                holder = replace(standing, student=standing.group or standing.student)
                files[f"{upload.prefix}.ipynb"] = feedback_notebook(Feedback(holder, rubrics))
        else:
            files |= {f"{standing.student.id}/{name}": page for name, page in pages.items()}
            by_hand.append(standing)
    return files, _notes(finished, by_hand, in_worksheet)


def _moodle_folder(standing: Standing, in_worksheet: Participants) -> str | None:
    sender = standing.submission.sender_at("Moodle")
    if not (sender and sender.participant and is_safe_folder(standing, sender, in_worksheet)):
        return None
    # Moodle takes what follows the first underscore as the number.
    return f"{sender.name.replace('_', ' ')}_{sender.participant}_assignsubmission_file_"


def _canvas_upload(standing: Standing) -> _CanvasUpload | None:
    """Return their latest notebook or zip in Canvas. Under any other name, ours would not open."""
    for attempt in reversed(standing.submission.attempts):
        number = attempt.order.lstrip("0")
        sender = attempt.sender
        if not (attempt.layout == "Canvas" and number and sender.lms_id):
            continue
        a_zip = re.compile(rf"_{sender.lms_id}_{number}_[^/]*\.zip(/|$)", re.I)
        is_zip = any(map(a_zip.search, standing.state.ledger.files))
        if is_zip or attempt.has_notebook:
            # Canvas takes the first two numbers between underscores as its user and their upload.
            name = re.sub(r"[\W\d_]", "", sender.name) or "student"
            return _CanvasUpload(f"{name}_{sender.lms_id}_{number}_feedback", is_zip)
    return None


def _notes(
    finished: list[Standing], by_hand: list[Standing], in_worksheet: Participants
) -> list[str]:
    def came_from(layout: str, among: list[Standing]) -> list[str]:
        return [s.student.label for s in among if s.submission.sender_at(layout)]

    notes = []
    if came_from("Moodle", finished):
        notes.append(UPLOAD_ORDER)
        if not in_worksheet:
            notes.append(
                "If groups handed this in, export the marks with --to moodle, and then the "
                "feedback again. Only the worksheet shows whether a group's could reach another "
                "student."
            )
        elif came_from("Moodle", by_hand):
            notes.append("Some groups' numbers could take their feedback to another student.")
    if by_hand and (came_from("Moodle", finished) or came_from("Canvas", finished)):
        notes.append(
            "The LMS will pass over these students' pages, which are in folders of their own. "
            f"Attach them by hand: {named([standing.student.label for standing in by_hand])}."
        )
    return notes
