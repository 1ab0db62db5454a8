"""Divides the marking among markers, as one page each that needs no server and names nobody."""

import re
import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from autograder.common.errors import UserError
from autograder.common.files import digest, unused_name
from autograder.common.records import Json, as_json
from autograder.gradebook.standings import standings
from autograder.manual_marking.anonymising import hiding_names
from autograder.manual_marking.answers import Answer, AnswerSheet
from autograder.manual_marking.mark_book import MarkBook
from autograder.manual_marking.page import page_html, questions_data
from autograder.manual_marking.questions import Question
from autograder.manual_marking.related_work import related_work

FOLDER = "marking"  # in the course's

Share = dict[str, list[Answer]]  # by question

_PICTURE = re.compile(r'(?<= )src="(data:image/[^"]+)"')


@dataclass(frozen=True)
class ShareRecord:
    """What a marker's page held, as the gradebook remembers it."""

    students: dict[str, str]  # by handle
    points: dict[str, float]  # by question
    texts: dict[str, dict[str, str]]  # by question and handle
    versions: dict[str, dict[str, str]] = field(default_factory=dict)  # of those answers
    file: str = ""  # the page's name in the folder of markers' pages


@dataclass(frozen=True)
class Waiting:
    """The written answers that wait for a mark."""

    free: Share
    out: Counter[str]  # how many more are in pages that are still out, by each page's file name


def waiting_answers(book: MarkBook) -> Waiting:
    state = book.state
    sheet = AnswerSheet(book)
    for standing in standings(state):
        sheet.add(standing, hiding_names(state, standing.student.id))
    pages = _pages_out(book)
    waiting = Waiting({}, Counter())
    for name, answers in sheet.in_order().items():
        for answer in answers:
            if not _waits(book, book.questions[name], answer):
                continue
            if page := pages.get((name, book.students[answer.student], answer.version)):
                waiting.out[page] += 1
            else:
                waiting.free.setdefault(name, []).append(answer)
    return waiting


def _waits(book: MarkBook, question: Question, answer: Answer) -> bool:
    student = book.students[answer.student]
    is_disputed = any(each.is_open for each in book.returned[student, question.id])
    if is_disputed or not question.is_written:
        return False
    mark = book.mark(student, question)
    return mark.unconfirmed or (mark.adjust is None and answer.automatic is None)


def _pages_out(book: MarkBook) -> dict[tuple[str, str, str], str]:
    """Return the page that each answer is in, by question, student and version.

    Deleting a page takes its answers back.
    """
    pages = {}
    for share in book.records.all("share", ShareRecord).values():
        if not (book.state.course.root / FOLDER / share.file).is_file():
            continue
        for question, versions in share.versions.items():
            for handle, version in versions.items():
                student = book.state.class_list.current_id(share.students[handle])
                pages[question, student, version] = share.file
    return pages


def unused_file(book: MarkBook, marker: str) -> str:
    """Return a name for a marker's page that no other page has, or has had."""
    recorded = (share.file for share in book.records.all("share", ShareRecord).values())
    present = (path.name for path in (book.state.course.root / FOLDER).glob("*.html"))
    stems = {name.removesuffix(".html") for name in (*recorded, *present)}
    return unused_name(f"{book.state.lesson.name}-{marker}", stems) + ".html"


def divide(waiting: Share, count: int, by_question: bool) -> list[Share]:
    """Return the answers in `count` shares of about one size."""
    shares: list[Share] = [{} for _ in range(count)]
    # Identical answers stay together, and so get one mark.
    pieces = [
        [(name, answer) for answer in group]
        for name, answers in waiting.items()
        for _, group in groupby(answers, key=lambda answer: answer.group)
    ]
    if not by_question:
        pairs = sorted((pair for piece in pieces for pair in piece), key=lambda p: p[1].student)
        pieces = [list(own) for _, own in groupby(pairs, key=lambda pair: pair[1].student)]
    if len(pieces) < count:
        raise UserError(
            f"There is marking for {len(pieces)} at most. Name fewer markers."
            if pieces
            else "No written answer is waiting for a mark."
        )
    owner = {
        (name, answer.student): at * count // len(pieces)
        for at, piece in enumerate(pieces)
        for name, answer in piece
    }
    for name, answers in waiting.items():
        for answer in answers:
            shares[owner[name, answer.student]].setdefault(name, []).append(answer)
    return shares


def share_page(book: MarkBook, marker: str, share: Share, file: str) -> str:
    """Return a marker's page, and record what it holds so that its marks can be merged."""
    state = book.state
    share_id = secrets.token_hex(8)
    pictures = {}

    def once(found: re.Match[str]) -> str:
        pictures[key := digest(found[1].encode())[:16]] = found[1]
        return f'data-picture="{key}"'

    work = {}
    for handle in sorted({answer.student for answers in share.values() for answer in answers}):
        student = book.students[handle]
        sections = related_work(state, student, hiding_names(state, student))
        work[handle] = [replace(s, html=_PICTURE.sub(once, s.html)) for s in sections]
    for name in share:
        book.keep_rubric(name)
    record = ShareRecord(
        students={handle: book.students[handle] for handle in work},
        points={name: book.questions[name].points for name in share},
        texts={name: {a.student: a.text for a in answers} for name, answers in share.items()},
        versions={name: {a.student: a.version for a in answers} for name, answers in share.items()},
        file=file,
    )
    book.records.put("share", share_id, record)
    data: Json = {
        "marker": marker,
        "share": share_id,
        "class": {
            "id": book.id,
            "questions": questions_data(book.questions.values(), share),
            "names": {},
            "held": [],
        },
        "marks": {name: _marks(book, name, answers) for name, answers in share.items()},
        "rubrics": {name: book.rubrics[name] for name in share},
        "work": work,
        "pictures": pictures,
    }
    return page_html(state.lesson, as_json(data))


def _marks(book: MarkBook, name: str, answers: Sequence[Answer]) -> Json:
    return {a.student: book.mark(book.students[a.student], book.questions[name]) for a in answers}
