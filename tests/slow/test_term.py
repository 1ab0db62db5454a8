"""A simulated class through a whole term, whose totals were worked out by hand."""

import re
import zipfile
from datetime import datetime
from urllib.parse import urljoin

import nbformat
import pytest
from browser_support import press, search_class, sees, serving
from course_support import Quiz, quiz_cells, read_csv, write_solution
from marking_support import WITH_RUBRIC

from autograder.cli import app
from autograder.demo.downloads import Upload, blackboard, canvas, download, moodle

pytestmark = pytest.mark.slow

CLASS = {
    "ann": "Ann Abel",
    "bob": "Bob Byrne",
    "cat": "Cat Cruz",
    "dan": "Dan Diaz",  # leaves after the first lesson, and is back for the third
    "eve": "Eve Egan",  # leaves after the first lesson, for good
    "fay": "Fay Fox",  # joins for the second
    "gus": "Gus Gray",
}
NUMBERS = {student: number for number, student in enumerate(CLASS, start=1)}
TEST_STUDENT = 99

# Each lesson is out of 10: 1 + 4 for a function, 2 for a count and 3 for a written answer. A day
# late costs a tenth. The due minute and 15 more are free, so days are counted from 20:16 for a due
# time of 20:00, and from 00:15 for one of 23:59.
DUE = {
    "spring": "2026-03-07 20:00",  # a Saturday, and that night New York's clocks go forward
    "autumn": "2026-10-31 20:00",  # a Saturday, and that night they go back
    "winter": "2026-11-20 23:59",
}
COLUMNS = {lesson: f"{lesson} ({number})" for number, lesson in enumerate(DUE, start=11)}
EXCUSED, NOTHING = "EX", None
MARKS = {
    "spring": {
        "ann": 8,  # on appeal the written 0 becomes 2, and the count's 2 becomes 1: 5 + 1 + 2
        "bob": 6.4,  # a wrong count; Sunday 20:30 is the second day, after 23 h 14 min: 8 × 0.8
        "cat": 9,  # extended to Tuesday 20:00, and in on Wednesday at 09:00: 10 × 0.9
        "dan": 9.5,  # a wrong count, and an adjustment: 8 + 1.5
        "fay": EXCUSED,
        "gus": NOTHING,
    },
    "autumn": {
        "ann": 10,
        "bob": 9,  # Sunday 19:30 is still the first day, after 24 h 14 min: 10 × 0.9
        "cat": 10,  # her first attempt is chosen, over a second with a wrong count
        "dan": NOTHING,
        "fay": 8,  # a wrong count
        "gus": 10,  # excused by mistake, which is undone
    },
    "winter": {
        "ann": 10,  # 23:59:30 is in the due minute
        "bob": 10,  # 00:14:30 is in the grace period
        "cat": 9,  # 00:15:30 is not: 10 × 0.9
        "dan": 8,  # a wrong count
        "fay": 10,
        "gus": 6.2,  # a wrong count, a day late, and an adjustment: 8 × 0.9 − 1
    },
}
TERM = {
    "ann": (28, 30),  # 8 + 10 + 10
    "bob": (25.4, 30),  # 6.4 + 9 + 10
    "cat": (28, 30),  # 9 + 10 + 9
    "dan": (17.5, 30),  # 9.5 + 0 + 8
    "fay": (18, 20),  # 8 + 10, of two lessons
    "gus": (16.2, 30),  # 0 + 10 + 6.2
}
REASONS = {("spring", "dan"): "For finding a misprint.", ("winter", "gus"): "No name on it."}
APPEAL_COMMENT = "You typed the count."

WRONG_COUNT = {"size": "size = 87"}
WEAK_ESSAY = "It is their size."
SHARED_ESSAY = (
    "Every examination pulls the first component the same way, so it ranks these candidates from "
    "weakest to strongest overall, much as a plain average of their five papers would have done."
)


class Instructor:
    """Runs the commands, in this process to save their imports, and works the pages."""

    def __init__(self, quiz, page, capsys):
        self.quiz, self.page, self.capsys = quiz, page, capsys
        self.address = ""

    def run(self, *arguments):
        """Return what the command printed."""
        self.capsys.readouterr()
        app(list(map(str, arguments)), standalone_mode=False)
        return self.capsys.readouterr().out

    def grade(self, lesson, files):
        self.capsys.readouterr()
        self.quiz.named(lesson).grade(files)
        return self.capsys.readouterr().out

    def upload(self, lesson, student, time="2026-01-01 12:00:00", late=False, **answers):
        content = self.quiz.named(lesson).file(**{"essay": "Overall attainment."} | answers)
        first, last = CLASS.get(student, "Test Student").split()
        number = NUMBERS.get(student, TEST_STUDENT)
        files = {f"{lesson}.ipynb": content}
        return Upload(number, first, last, files, datetime.fromisoformat(time), late)

    def set_roster(self, *absent):
        students = [student for student in CLASS if student not in absent]
        return self.run("roster", self.quiz.roster(canvas_gradebook(students)))

    def mark_written(self, lesson, answers):
        """Mark that many different written answers. Identical ones are marked as one."""
        self.page.goto(self.address)
        self.page.get_by_role("link", name=f"Mark {lesson}").click()
        sees(self.page, "#count", re.compile("^0 /"))
        for _ in range(answers):
            is_weak = WEAK_ESSAY in self.page.locator("#answer").inner_text()
            press(self.page, "0" if is_weak else "1", "Enter")
        sees(self.page, "#status", "Saved")

    def open(self, student, lesson):
        self.page.goto(self.address)
        search_class(self.page, CLASS[student])
        self.page.get_by_role("link", name=re.compile(f"{CLASS[student]}.*, {lesson}:")).click()
        self.page.wait_for_load_state()

    def type(self, keys, part, result):
        self.page.keyboard.type(keys)
        sees(self.page, part, result)
        sees(self.page, "#status", re.compile("Saved|Undone"))

    def adjust(self, points, reason, result):
        self.page.get_by_label("Reason").fill(reason)
        press(self.page, "Escape")
        self.type(f"a{points}\n", "#summary", result)

    def export(self, *arguments):
        """Return the file that is written, and what was said of it."""
        said = self.run("export", *arguments, "--output", path := self.quiz.root.parent / "export")
        return path, said


def canvas_gradebook(students):
    columns = ",".join(COLUMNS.values())
    rows = [f"Student,ID,SIS Login ID,Section,{columns}", "    Points Possible,,,,10,10,10"]
    for student in students:
        first, last = CLASS[student].split()
        rows.append(f'"{last}, {first}",{1000 + NUMBERS[student]},user_{NUMBERS[student]},A,,,')
    rows.append(f'"Student, Test",{1000 + TEST_STUDENT},{"5e" * 20},A,,,')
    return "\n".join(rows) + "\n"


def moodle_worksheet():
    rows = ["Identifier,Full name,Grade,Maximum Grade,Last modified (grade)"]
    rows += [f"Participant {1000 + NUMBERS[s]},{name},,10.00,-" for s, name in CLASS.items()]
    return "\n".join(rows) + "\n"


def test_a_terms_totals_are_those_worked_by_hand(quiz, page, tmp_path, monkeypatch, capsys):
    quiz.rename("spring")
    for lesson in DUE:
        cells = quiz_cells()
        cells[-1].source = WITH_RUBRIC
        write_solution(quiz.root, lesson, cells)
    (quiz.root / "solutions/spring/quiz.ipynb").unlink()
    quiz.configure(
        'c.Exchange.timezone = "America/New_York"',
        "c.PerDayPenalty.per_cent = 10",
        "c.Course.grace_minutes = 15",
    )
    monkeypatch.chdir(quiz.root)
    instructor = Instructor(quiz, page, capsys)
    instructor.set_roster("fay")
    quiz.release()
    for lesson, when in DUE.items():
        instructor.run("due", lesson, when)
    with serving("mark", cwd=quiz.root, home=tmp_path) as instructor.address:
        teach_the_spring_lesson(instructor)
        teach_the_autumn_lesson(instructor)
        teach_the_winter_lesson(instructor)
        check_the_pages(instructor)
    check_the_feedback(instructor)
    check_the_lessons_exports(instructor)
    check_the_terms_exports(instructor)
    check_the_next_term(instructor, monkeypatch)


def teach_the_spring_lesson(instructor):
    """Its work comes from Canvas, which says only whether it is late."""
    uploads = [
        instructor.upload("spring", "ann", size="size = 88", essay=WEAK_ESSAY),
        instructor.upload("spring", "bob", late=True, **WRONG_COUNT),
        instructor.upload("spring", "cat", late=True),
        instructor.upload("spring", "dan", **WRONG_COUNT),
        instructor.upload("spring", "eve"),
        instructor.upload("spring", "test"),
    ]
    said = instructor.grade("spring", download(canvas, uploads))
    assert "Graded 5." in said
    instructor.mark_written("spring", answers=2)

    instructor.open("bob", "spring")
    sees(instructor.page, "#summary", "held")
    instructor.type("t2026-03-08 20:30\n", "#summary", "6.4 / 10")
    instructor.open("cat", "spring")
    instructor.type("e2026-03-10 20:00\n", "#history", "2026-03-10 20:00")
    sees(instructor.page, "#summary", "held")
    instructor.type("t2026-03-11 09:00\n", "#summary", "9 / 10")
    instructor.open("dan", "spring")
    instructor.adjust("1.5", REASONS["spring", "dan"], "9.5 / 10")

    instructor.export("spring")
    instructor.open("ann", "spring")
    sees(instructor.page, "#summary", "7 / 10")
    instructor.type("nm2\n", "#summary", "9 / 10")
    instructor.type("km1\n", "#summary", "8 / 10")
    instructor.type(f"c{APPEAL_COMMENT}\n", "#history", APPEAL_COMMENT)
    assert re.search(r"spring +2026-03-07 20:00\D* 5 +0 +0 +0 +1\n", instructor.run("status"))


def teach_the_autumn_lesson(instructor):
    """Its work comes from Moodle, which gives no times."""
    assert re.search("Leav.*Diaz.*Egan", instructor.set_roster("dan", "eve", "fay"))
    uploads = [instructor.upload("autumn", student) for student in ("ann", "bob", "cat", "gus")]
    uploads.append(instructor.upload("autumn", "fay", **WRONG_COUNT))
    assert "roster" in instructor.grade("autumn", download(moodle, uploads))
    assert re.search("Join.*Fox", instructor.set_roster("dan", "eve"))
    again = instructor.upload("autumn", "cat", **WRONG_COUNT)
    assert "roster" not in instructor.grade("autumn", moodle(again))
    instructor.mark_written("autumn", answers=1)

    instructor.open("fay", "spring")
    instructor.type("x\n", "#summary", "Excused")
    instructor.open("bob", "autumn")
    instructor.type("t2026-11-01 19:30\n", "#summary", "9 / 10")
    instructor.open("cat", "autumn")
    sees(instructor.page, "#summary", "8 / 10")
    instructor.page.get_by_role("button", name="Count attempt 1").click()
    sees(instructor.page, "#summary", "10 / 10")
    instructor.open("gus", "autumn")
    instructor.type("x\n", "#summary", "Excused")
    instructor.type("u", "#summary", "10 / 10")
    instructor.run("accept", "autumn", "--all")


def teach_the_winter_lesson(instructor):
    """Its work comes from Blackboard, which gives each attempt's time."""
    assert "Diaz" in instructor.set_roster("eve")
    uploads = [
        instructor.upload("winter", "ann", "2026-11-20 23:59:30"),
        instructor.upload("winter", "bob", "2026-11-21 00:14:30", essay=SHARED_ESSAY),
        instructor.upload("winter", "cat", "2026-11-21 00:15:30", essay=SHARED_ESSAY),
        instructor.upload("winter", "dan", "2026-11-20 09:00:00", **WRONG_COUNT),
        instructor.upload("winter", "fay", "2026-11-20 10:00:00"),
        instructor.upload("winter", "gus", "2026-11-21 18:00:00", **WRONG_COUNT),
    ]
    assert "1 piece of evidence" in instructor.grade("winter", download(blackboard, uploads))
    instructor.mark_written("winter", answers=2)

    instructor.open("gus", "winter")
    instructor.adjust("-1", REASONS["winter", "gus"], "6.2 / 10")
    instructor.open("bob", "winter")
    sees(instructor.page, "#evidence", "Cruz")
    instructor.page.get_by_role("button", name="Set this evidence aside").click()
    sees(instructor.page, "#evidence", "Set aside")
    for lesson in DUE:  # which must undo no decision
        said = instructor.grade(lesson, None)
        assert "Graded 0." in said
        assert "evidence" not in said


def in_table(mark, nothing=""):
    """Write a mark of the table as a spreadsheet has it."""
    return nothing if mark is NOTHING else str(mark)


def read_marks(path, name_column, mark_column):
    """Return a column of an export by each student's key in CLASS, with "6.40" as "6.4"."""
    return {
        student: re.sub(r"\.0+$|(?<=\.\d)0+$", "", row[mark_column])
        for row in read_csv(path)
        for student in CLASS
        if student.title() in row[name_column]
    }


def check_the_pages(instructor):
    page = instructor.page
    page.goto(instructor.address)
    titles = [cell.split()[0] for cell in page.locator("#class thead th").all_inner_texts()]
    rows = page.locator("#class tbody tr")
    assert rows.count() == len(CLASS)
    assert re.search("Egan.*has left", rows.last.inner_text())
    links = {}
    for student, (total, out_of) in TERM.items():
        row = rows.filter(has_text=CLASS[student].split()[1])
        assert row.locator(".term").inner_text() == f"{total} / {out_of}"
        cells = dict(zip(titles[2:], row.get_by_role("link").all(), strict=True))
        links[student] = {lesson: cell.get_attribute("href") for lesson, cell in cells.items()}
        shown = {lesson: cell.inner_text() for lesson, cell in cells.items()}
        words = {NOTHING: "–", EXCUSED: "excused"}
        own = {lesson: marks[student] for lesson, marks in MARKS.items()}
        assert shown == {lesson: words.get(mark, str(mark)) for lesson, mark in own.items()}
    for lesson, marks in MARKS.items():
        for student, mark in marks.items():
            page.goto(urljoin(instructor.address, links[student][lesson]))
            words = {NOTHING: "Not handed in", EXCUSED: "Excused"}
            shown = page.locator("#summary .total").inner_text()
            assert shown == words.get(mark, f"{mark} / 10 complete")


def check_the_feedback(instructor):
    for lesson, marks in MARKS.items():
        path, _ = instructor.export(lesson, "--to", "feedback")
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name).decode() for name in archive.namelist()}
        totals = {student: mark for student, mark in marks.items() if mark not in (EXCUSED, None)}
        assert len(files) == len(totals)
        for student, total in totals.items():
            (name,) = (name for name in files if CLASS[student] in files[name])
            if lesson == "spring":
                notebook = nbformat.reads(files[name], as_version=4)
                nbformat.validate(notebook)
                assert name.endswith(".ipynb")
                assert f"## {total} / 10" in notebook.cells[0].source
                text = "".join(cell.source for cell in notebook.cells)
            else:
                text = files[name]
                assert f"<strong>{total} / 10</strong>" in text
            assert REASONS.get((lesson, student), "") in text
            assert (APPEAL_COMMENT in text) == ((lesson, student) == ("spring", "ann"))


def check_the_lessons_exports(instructor):
    # Eve is still in these files, as an LMS may keep her, and must be left as she is.
    gradebook = instructor.quiz.root.parent / "gradebook.csv"
    gradebook.write_text(canvas_gradebook(CLASS))
    worksheet = instructor.quiz.root.parent / "worksheet.csv"
    worksheet.write_text(moodle_worksheet())
    for lesson, marks in MARKS.items():
        written = {student: in_table(mark) for student, mark in marks.items()}
        numbers = {student: mark.replace(EXCUSED, "") for student, mark in written.items()}
        path, _ = instructor.export(lesson, "--to", "csv")
        assert read_marks(path, "name", "score") == numbers
        path, _ = instructor.export(lesson, "--to", "moodle", "--gradebook", worksheet)
        assert read_marks(path, "Full name", "Grade") == numbers | {"eve": ""}
        path, said = instructor.export(lesson, "--to", "canvas", "--gradebook", gradebook)
        assert read_marks(path, "Student", COLUMNS[lesson]) == written | {"eve": ""}
        assert "late policy" in said
        for student, mark in marks.items():
            assert bool(re.search(f"Nothing.*{student.title()}", said)) == (mark is NOTHING)
    assert instructor.run("status").endswith("export the term's totals: pca-course export\n")


def check_the_terms_exports(instructor):
    path, _ = instructor.export("--to", "csv")
    assert read_marks(path, "name", "total") == {s: str(total) for s, (total, _) in TERM.items()}
    assert read_marks(path, "name", "max_total") == {s: str(most) for s, (_, most) in TERM.items()}
    for lesson, marks in MARKS.items():
        assert read_marks(path, "name", lesson) == {s: in_table(m) for s, m in marks.items()}
    gradebook = instructor.quiz.root.parent / "gradebook.csv"
    path, _ = instructor.export("--to", "canvas", "--gradebook", gradebook, "--zeros")
    for lesson, marks in MARKS.items():
        written = {student: in_table(mark, nothing="0") for student, mark in marks.items()}
        assert read_marks(path, "Student", COLUMNS[lesson]) == written | {"eve": ""}


def check_the_next_term(instructor, monkeypatch):
    old = instructor.quiz
    new = Quiz.at(old.root.parent / "next-term", old.launcher, "spring")
    instructor.run("init", new.root, "--from", old.root)
    monkeypatch.chdir(new.root)
    assert new.solution.read_bytes() == old.solution.read_bytes()
    new.release()
    status = instructor.run("status")
    assert all(re.search(f"{lesson} +- +0\n", status) for lesson in DUE)

    # A student who repeats the course starts afresh, under the same settings.
    instructor.quiz = new
    instructor.run("due", "spring", "2026-12-05 20:00")
    instructor.grade("spring", blackboard(instructor.upload("spring", "dan", "2026-12-05 21:00")))
    assert list(new.marks().values()) == ["1 to mark"]
    new.mark(*new.marks(), 3)
    assert list(new.totals().values()) == [9]  # a day late: 10 × 0.9
