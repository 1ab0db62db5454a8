import zipfile

import pytest
from course_support import read_csv

from autograder.commands.due import set_due_date
from autograder.common.errors import UserError
from autograder.common.files import write_file
from autograder.demo import downloads
from autograder.demo.downloads import Upload

CANVAS = (
    '"Student",ID,SIS User ID,Section,Essay (7),Quiz (8),Current Score\r\n'
    "    Points Possible,,,,5.00,10.00,(read only)\r\n"
    '"Núñez, José",1001,0042,"A, B",4.50,{},90.00\r\n'
    '"Lee, Ann",1002,0043,A,,{},\r\n'
    '"Lee, Ann",1003,0044,A,EX,{},\r\n'
    '"Absent, Al",1004,0045,A,"1",,\r\n'
)


@pytest.fixture
def uploads(quiz):
    return [
        Upload(1, "José", "Núñez", {"quiz.ipynb": quiz.file(essay="")}),
        Upload(2, "Ann", "Lee", {"quiz.ipynb": quiz.file(essay="", size="")}),
        Upload(3, "Ann", "Lee", {"quiz.ipynb": quiz.file()}),
    ]


def filled(quiz, to, text, encoding="utf-8", column=None):
    path = quiz.root / "downloaded.csv"
    path.write_bytes(text.encode(encoding))
    return quiz.export(to, path, column).read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_canvas_file_is_filled_in_and_otherwise_untouched(quiz, uploads, encoding):
    quiz.grade(downloads.download(downloads.canvas, uploads))
    result = filled(quiz, "canvas", CANVAS.format("", "", ""), encoding)
    assert result == CANVAS.format(7, 5, "").encode(encoding)


def test_ids_that_pandas_wrote_as_decimals_still_match(quiz, uploads):
    quiz.grade(downloads.download(downloads.canvas, uploads))
    sheet = "Student,ID,Section,Quiz (8)\nA,1001.0,A,{}\n"
    assert filled(quiz, "canvas", sheet.format("")) == sheet.format(7).encode()


def test_an_excused_student_and_an_existing_mark_are_not_blanked(quiz, uploads):
    quiz.grade(downloads.download(downloads.canvas, uploads))
    assert filled(quiz, "canvas", CANVAS.format("EX", 1, 9)) == CANVAS.format("EX", 5, 9).encode()


def test_a_column_that_cannot_be_told_must_be_named(quiz, uploads):
    quiz.grade(downloads.download(downloads.canvas, uploads))
    renamed = CANVAS.replace("Quiz", "Week 2")
    with pytest.raises(UserError, match=r"--column.*Week 2 \(8\)"):
        filled(quiz, "canvas", renamed.format("", "", ""))
    result = filled(quiz, "canvas", renamed.format("", "", ""), column="week 2")
    assert result == renamed.format(7, 5, "").encode()


def test_namesakes_are_never_matched_by_name(quiz):
    quiz.grade({f"{name}.ipynb": quiz.file(essay="") for name in ("Ann Lee", "Jose Nunez")})
    assert filled(quiz, "canvas", CANVAS.format("", "", "")) == CANVAS.format(7, "", "").encode()


@pytest.mark.parametrize(
    ("titles", "row", "marks"),
    [
        (
            'Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (grade)"',
            '"Participant {}","{}",Submitted,{},10.00,-',
            ["7", "5", ""],
        ),
        (
            "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert",
            "Teilnehmer/in{};{};Abgegeben;{};25,00;-",
            ["17,5", "12,5", ""],
        ),
    ],
)
def test_moodle_worksheet_is_filled_by_participant(quiz, uploads, titles, row, marks):
    quiz.grade(downloads.download(downloads.moodle, uploads))

    def worksheet(marks):
        pairs = zip(uploads, marks, strict=True)
        rows = [row.format(1000 + u.number, f"{u.first} {u.last}", mark) for u, mark in pairs]
        return "\n".join([titles, *rows, ""])

    assert filled(quiz, "moodle", worksheet([""] * 3)) == worksheet(marks).encode()


def test_another_assignments_worksheet_is_refused(quiz, uploads):
    quiz.grade(downloads.download(downloads.moodle, uploads))
    with pytest.raises(UserError, match="No graded student"):
        filled(quiz, "moodle", "Identifier,Full name,Grade\nParticipant 5,Ann Lee,\n")


def test_no_students_text_becomes_a_formula(quiz):
    names = ["=cmd() x", "+1 x", "@SUM(A1) x", "-2+3 x"]
    files = {f"{name}_{n}_assignsubmission_file_/={n}+1.ipynb": b"" for n, name in enumerate(names)}
    quiz.grade(files)
    quiz.export()
    rows = read_csv(quiz.root.parent / "exported")
    assert len(rows) == 4
    assert not [text for row in rows for text in row.values() if text.startswith(tuple("=+-@"))]


def test_feedback_zip_has_a_current_page_for_each_student(quiz, uploads):
    quiz.grade(downloads.download(downloads.moodle, uploads[:1]))
    quiz.mark("José-Núñez", 1, "Entered afterwards.")
    with zipfile.ZipFile(quiz.export("feedback")) as archive:
        assert archive.namelist() == ["José Núñez_1001_assignsubmission_file_/quiz.html"]
        assert b"Entered afterwards." in archive.read(archive.namelist()[0])


def test_work_sent_by_email_finds_its_moodle_row_by_address(quiz):
    (roster := quiz.root / "roster.csv").write_text("id,name,email\nwl1,Wei Li,W1@example.org")
    quiz.grade({"wl1.ipynb": quiz.file(essay="")}, roster=roster)
    sheet = "Identifier,Full name,Email address,Grade,Maximum Grade\n"
    sheet += "Participant 1,Wei Li,w2@example.org,,10\nParticipant 2,Wei Li,w1@example.org,{},10\n"
    assert filled(quiz, "moodle", sheet.format("")) == sheet.format(7).encode()


def test_a_file_that_is_open_in_excel_is_reported_by_its_own_name(tmp_path, monkeypatch):
    def refuse_as_windows_does(source, target):
        raise PermissionError(13, "Access is denied", str(source), None, str(target))

    (marks := tmp_path / "marks.csv").write_text("old")
    monkeypatch.setattr("os.replace", refuse_as_windows_does)
    with pytest.raises(PermissionError, match="Excel") as refusal:
        write_file(marks, "new")
    assert refusal.value.filename == str(marks)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


ONE = "Student,ID,Section,{}\nPoints Possible,,,{}\nA,1001,A,{}\n"


@pytest.mark.parametrize("title", ["Midterm (8)", "Quiz 2 (8)", "quiz resit (8)"])
def test_a_column_with_another_title_is_never_guessed(quiz, uploads, title):
    quiz.grade(downloads.download(downloads.canvas, uploads))
    with pytest.raises(UserError, match="--column"):
        quiz.filled("canvas", ONE.format(title, "10.00", 4))


@pytest.mark.parametrize("points", ['"1,000.00"', '"1.000,00"', "1000", "1 000.0"])
def test_points_possible_with_thousands(quiz, uploads, points, capsys):
    quiz.grade(downloads.download(downloads.canvas, uploads))
    assert quiz.filled("canvas", ONE.format("Quiz (8)", points, "")) == ONE.format(
        "Quiz (8)", points, 700
    )
    assert "Filled in 1 mark under 'Quiz (8)', scaled from 10 to 1000." in capsys.readouterr().out


def test_unclear_points_possible_are_refused(quiz, uploads):
    quiz.grade(downloads.download(downloads.canvas, uploads))
    with pytest.raises(UserError, match="not a clear number"):
        quiz.filled("canvas", ONE.format("Quiz (8)", '"1,000"', ""))


def test_canvas_cells_that_it_would_drop_are_left(quiz, uploads, capsys):
    quiz.grade(downloads.download(downloads.canvas, uploads))
    assert quiz.filled("canvas", CANVAS.format("N/A", "", "")) == CANVAS.format("N/A", 5, "")
    assert "not assigned" in capsys.readouterr().out


def test_moodle_gets_only_what_it_will_take(quiz, uploads, capsys):
    quiz.grade(downloads.download(downloads.moodle, uploads))
    with quiz.gradebook() as gradebook:
        gradebook.find_grade("counted", "quiz", "quiz", "José-Núñez").extra_credit = 5
    sheet = (
        "Identifier,Full name,Grade,Maximum Grade,Grade can be changed\n"
        "Participant 1001,José Núñez,{},10.00,Yes\nParticipant 1002,Ann Lee,,10.00,No\n"
    )
    assert quiz.filled("moodle", sheet.format("")) == sheet.format(10)
    printed = capsys.readouterr().out
    assert "José Núñez has 12, which the LMS would drop" in printed
    assert "locked" in printed
    with pytest.raises(UserError, match="on a scale"):
        quiz.filled(
            "moodle", 'Identifier,Full name,Grade,Scale\nParticipant 1002,Ann Lee,,"Fail\nPass"\n'
        )


def test_unfinished_feedback_is_left_out_and_named(quiz, uploads, capsys):
    quiz.grade(downloads.download(downloads.canvas, uploads))
    with zipfile.ZipFile(quiz.export("feedback")) as archive:
        assert [name.split("_")[:2] for name in archive.namelist()] == [
            ["leeann", "1002"],
            ["núñezjosé", "1001"],
        ]
    assert "Left out, with no final mark (1): leeann-1003: 1 to mark." in capsys.readouterr().out


def test_an_export_rewrites_the_feedback_only_if_it_is_outdated_or_missing(quiz):
    quiz.submit("ann", quiz.file())
    quiz.submit("ann", b"2027-03-02 12:00:00 UTC", name="timestamp.txt")
    quiz.grade()
    set_due_date(quiz.course, "quiz", "2027-03-01 17:00", None)
    page = quiz.root / "feedback/ann/quiz/quiz.html"

    def shown_after_export():
        page.write_text("untouched")
        return quiz.totals()["ann"], page.read_text(encoding="utf-8")

    assert shown_after_export() == ("1 to mark", "untouched")
    quiz.mark("ann", 3)  # as the formgrader would, with no line in the log
    total, shown = shown_after_export()
    assert (total, "10 / 10" in shown) == (10, True)
    assert shown_after_export() == (10, "untouched")
    quiz.configure("c.PerDayPenalty.per_cent = 10")
    total, shown = shown_after_export()
    assert (total, "9 / 10" in shown) == (9, True)
    page.unlink()
    quiz.export()
    assert "9 / 10" in page.read_text(encoding="utf-8")
    report = quiz.root / "reports/quiz.html"
    report.unlink()
    quiz.export()
    assert report.is_file()
    quiz.release(roster="id,name\nann,Ann Lee\nbo,Bo Ek\n")
    quiz.export()
    assert "Bo Ek" in report.read_text(encoding="utf-8")
