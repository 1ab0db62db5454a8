"""A class with written answers, and the marking page's requests without a browser."""

import json
import re
import time
import uuid

from bs4 import BeautifulSoup
from course_support import solution

from autograder.commands.mark import merge_marks, split_marking
from autograder.commands.shared import grade_students
from autograder.common.records import from_json
from autograder.manual_marking.changes import PageStep
from autograder.manual_marking.course_session import CourseSession, StudentChange
from autograder.manual_marking.session import MarkingSession
from autograder.opening import open_lesson

ESSAY = "quiz/essay"
NO_MARK = {"items": [], "adjust": None, "comment": "", "unconfirmed": False}
WITH_RUBRIC = solution(
    "It is overall attainment.\n\n**Marking guide** GUIDANCE\n\n**Rubric**\n\n"
    "- [-1] Quote the *loadings*.\n- [−0,5] Say that the sign\n  is arbitrary."
)


def hand_in(quiz, **essays):
    quiz.revise(essay=WITH_RUBRIC)
    for student, essay in essays.items():
        quiz.submit(student, quiz.worked(essay=essay))
    quiz.grade()


def ticked(*items, **more):
    return NO_MARK | {"items": list(items), "adjust": 0} | more


class Tab:
    """What one open page has seen, and the steps that it sends."""

    def __init__(self, quiz, session=None):
        if session is None:
            with open_lesson(quiz.course, quiz.name) as state:
                session = MarkingSession(state, "first marker")
        self.session = session
        self.look()

    def look(self):
        self.seen = self.session.sync([], "")
        self.handles = {name: handle for handle, name in self.seen["class"]["names"].items()}
        return self

    def answers(self, question=ESSAY):
        (found,) = (q for q in self.seen["class"]["questions"] if q["id"] == question)
        names = self.seen["class"]["names"]
        return {names[answer["student"]]: answer for answer in found["answers"]}

    def mark_of(self, student, question=ESSAY):
        return self.seen["marks"][question].get(self.handles[student], NO_MARK)

    def change(self, student, after, question=ESSAY):
        answer = self.answers(question)[student]
        place = {"question": question, "student": answer["student"], "version": answer["version"]}
        return place | {"before": self.mark_of(student, question), "after": after}

    def send(self, **step):
        """Return why each change was refused."""
        reply = self.session.sync([from_json(PageStep, {"id": uuid.uuid4().hex} | step)], "")
        self.look()
        return [refusal["why"] for refusal in reply["refused"]]

    def mark(self, student, after, question=ESSAY):
        return self.send(marks=[self.change(student, after, question)])

    def reprice(self, item, points):
        before = self.seen["rubrics"][ESSAY]
        after = [own | {"points": points} if own["id"] == item else own for own in before]
        return self.send(rubrics=[{"question": ESSAY, "before": before, "after": after}])


def split(quiz, who, by_question=True):
    """Return the data in each marker's page."""
    earlier = set(quiz.root.glob("marking/*"))
    split_marking(quiz.course, quiz.name, who, by_question)
    pages = [path.read_text("utf-8") for path in sorted({*quiz.root.glob("marking/*")} - earlier)]
    return [json.loads(re.search(r'application/json">(.*?)</script>', page)[1]) for page in pages]


def send_back(quiz, share, after, saved=1, items=()):
    """Merge a file that gives every answer in a share one mark."""
    marks = [
        {"question": ESSAY, "student": a["student"], "version": a["version"]}
        | {"before": share["marks"][ESSAY][a["student"]], "after": after}
        for a in share["class"]["questions"][0]["answers"]
    ]
    sent = {"lesson": quiz.name, "marker": share["marker"], "share": share["share"], "saved": saved}
    path = quiz.root.parent / "marks.json"
    path.write_text(json.dumps(sent | {"rubrics": {ESSAY: list(items)}, "marks": marks}))
    merge_marks(quiz.course, [path])


def course_session(quiz):
    def grade(state, student):
        grade_students(state, [student], quiz.launcher)

    return CourseSession(quiz.course, "first marker", grade)


class StudentPage:
    """A student's page, opened afresh, whose controls are found by their labels."""

    def __init__(self, quiz, student, session=None, attempt=""):
        self.session = session or course_session(quiz)
        self.place = quiz.name, student
        self.show(self.session.student_page(*self.place, attempt, "token"))

    def show(self, html):
        self.html = BeautifulSoup(html, "html.parser")

    def text(self, part):
        return " ".join(self.html.find(id=part).get_text().split())

    def control(self, label):
        controls = self.html.select("input, textarea, button")
        return next(c for c in controls if label in (c.get("aria-label") or c.get_text()))

    def send(self, **change):
        """Return why it was refused, if it was."""
        reply = self.session.change(*self.place, StudentChange(**change), "token")
        self.show(reply["html"])
        return reply.get("refused")

    def save(self, typed):
        """Type into the controls of one form, by label, and send it as a browser would."""
        form = self.control(next(iter(typed))).find_parent("form")
        fields = {
            field["name"]: field.get("value", field.get_text().removeprefix("\n"))
            for field in form.select("input, textarea")
            if field.get("type") != "checkbox" or field.has_attr("checked")
        }
        fields |= {self.control(label).get("name", ""): text for label, text in typed.items()}
        place = {name: form[f"data-{name}"] for name in ("setting", "target", "version")}
        return self.send(fields=fields, **place)

    def press(self, label):
        return self.save({label: self.control(label).get("value", "")})

    def undo(self):
        return self.send(undo=self.html.select_one("[data-undo]")["data-undo"])

    def wait_for_evidence(self):
        self.session.student_parts(*self.place, "token")
        while self.session.is_searching(self.place[0]):
            time.sleep(0.01)
        self.show(self.session.student_parts(*self.place, "token")["html"])
        return self
