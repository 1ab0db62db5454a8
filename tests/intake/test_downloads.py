"""Whose each file is, and what becomes of it."""

import random
import unicodedata
import zipfile
from dataclasses import replace
from datetime import datetime

import pytest
from course_support import AUTOMATIC, quiz_cells, write_solution

from autograder.common.errors import UserError
from autograder.common.limits import Limits
from autograder.demo import downloads
from autograder.demo.damage import code_cell, saved, zipped
from autograder.demo.downloads import Upload, download
from autograder.intake.archive import unpack
from autograder.intake.receive import receive
from autograder.intake.roster import read_roster
from autograder.opening import open_lesson

LMS = [downloads.canvas, downloads.moodle, downloads.blackboard, downloads.brightspace]


def take_in(quiz, files, lesson="quiz", roster=None):
    """Return what submitted/ then holds."""
    source = quiz.root.parent / "download.zip"
    source.write_bytes(files if isinstance(files, bytes) else zipped(files))
    with open_lesson(quiz.course, lesson, is_writing=True) as state:
        if roster:
            state.class_list.enrol(read_roster(roster))
        receive(quiz.course, state.lesson, source, state.store, state.class_list)
        state.opened.commit()
    return {
        folder.parent.name: {
            path.relative_to(folder).as_posix(): path.read_bytes()
            for path in folder.rglob("*")
            if path.is_file() and path.name != "timestamp.txt"
        }
        for folder in quiz.root.glob(f"submitted/*/{lesson}")
    }


def fates(quiz):
    return {path: file.fate for path, file in quiz.ledger.files.items()}


@pytest.mark.parametrize(
    ("path", "student"),
    [
        ("leeann_123_456_hw_2_3.ipynb", "leeann-123"),
        ("van_der_bergzoë_LATE_123_456_hw-1.ipynb", "van_der_bergzoë-123"),
        ("LATE_anon_Ab3dE_456_hw.ipynb", "anon-Ab3dE"),
        ("Ann O'Lee_12_assignsubmission_file_/hw.ipynb", "Ann-O-Lee"),
        ("Ann Lee_12_assignsubmission_file/hw.ipynb", "Ann-Lee"),
        ("Ann Lee_12_assignsubmission_file_hw.ipynb", "Ann-Lee"),
        (unicodedata.normalize("NFD", "Zoë Ñu_12_assignsubmission_file_/hw.ipynb"), "Zoë-Ñu"),
        ("Week 2_alee_attempt_2027-03-01-10-00-00_hw.ipynb", "alee"),
        ("12-34 - Ann Lee-Ray - Sep 24, 2024 926 PM/hw.ipynb", "Ann-Lee-Ray-12"),
        ("12-34 - Ann Lee - Sep 24, 2024 1226 AM - hw - final.ipynb", "Ann-Lee-12"),
        ("submissions/leeann_123_456_hw.ipynb", "leeann-123"),
        ("ann_quiz (1).ipynb", "ann"),
        ("ann/quiz.ipynb", "ann"),
        ("ann/hw1.ipynb", "ann"),
        ("ann\\quiz.ipynb", "ann"),
        ("submitted/ann/quiz/quiz.ipynb", "ann"),
    ],
)
def test_each_way_of_naming_a_file(quiz, path, student):
    submitted = take_in(quiz, {path: b"work"})
    assert {who: list(files.values()) for who, files in submitted.items()} == {student: [b"work"]}


@pytest.mark.parametrize("folder", ["", "class/", "downloads/quiz/", "submissions.zip/"])
def test_a_plain_folder_of_notebooks(quiz, folder):
    files = {"ann_2027_1_pca.ipynb": b"a", "bob_2027_1_pca.ipynb": b"b", "cy.pdf": b"c"}
    files |= {"di.ipynb": b"d", "di_data.csv": b"e", "notes.txt": b"f", ".DS_Store": b""}
    wrapped = {folder + name: content for name, content in files.items()}
    submitted = take_in(quiz, {folder[:-1]: zipped(files)} if ".zip" in folder else wrapped)
    assert sorted(submitted) == ["ann_2027_1_pca", "bob_2027_1_pca", "cy", "di"]
    assert submitted["di"] == {"di.ipynb": b"d", "di_data.csv": b"e"}
    assert fates(quiz).keys() == wrapped.keys()
    assert fates(quiz)[f"{folder}notes.txt"] == "needs attention"
    assert fates(quiz)[f"{folder}.DS_Store"] == "ignored"


@pytest.mark.parametrize("layout", [downloads.canvas, downloads.blackboard, downloads.brightspace])
def test_the_latest_attempt_counts_and_the_earlier_is_kept(quiz, layout):
    early, late = quiz.file(size="size = 1"), quiz.file()
    # 11:00 AM and 1:10 PM, which Brightspace writes as 110 PM.
    first = Upload(1, "Ann", "Lee", {"a.ipynb": early, "d.csv": b"1"}, datetime(2027, 3, 1, 11, 0))
    second = replace(first, files={"b.ipynb": late}, time=datetime(2027, 3, 1, 13, 10))
    third = replace(first, files={"notes.pdf": b"%PDF"}, time=datetime(2027, 3, 1, 23, 0))
    assert list(quiz.grade(download(layout, [second, third, first])).values()) == [AUTOMATIC]
    assert "The latest counts" in quiz.report()
    assert [p.read_bytes() for p in quiz.root.glob("received/quiz/attempts/*/a.ipynb")] == [early]
    assert len(list(quiz.root.glob("submitted/*/quiz/d.csv"))) == 1
    assert list(quiz.grade(download(layout, [first])).values()) == [AUTOMATIC]


def test_work_that_a_new_download_replaces_is_kept(quiz):
    take_in(quiz, {"ann.ipynb": b"first"})
    assert take_in(quiz, {"Ann.ipynb": b"second"}) == {"ann": {"Ann.ipynb": b"second"}}
    assert [p.read_bytes() for p in quiz.root.glob("received/*/attempts/*/ann.ipynb")] == [b"first"]


@pytest.mark.parametrize("layout", [*LMS, downloads.plain])
def test_a_student_keeps_one_identity_across_lessons(quiz, layout):
    write_solution(quiz.root, "other", quiz_cells())
    people = [Upload(1, "Zoë", "Ray", {"a.ipynb": b"1"}), Upload(2, "Al", "Bo", {"a.ipynb": b"2"})]
    first = take_in(quiz, download(layout, people))
    if layout is downloads.moodle:  # its numbers belong to the assignment
        people = [replace(people[0], number=2), replace(people[1], number=1)]
    assert take_in(quiz, download(layout, people), "other") == first


@pytest.mark.parametrize("layout", LMS)
@pytest.mark.parametrize("together", [True, False])
def test_namesakes_are_never_merged(quiz, layout, together):
    twins = [Upload(n, "Ann", "Lee", {"a.ipynb": bytes([n])}) for n in (1, 2)]
    for batch in [twins] if together else [twins[:1], twins[1:]]:
        submitted = take_in(quiz, download(layout, batch))
    assert sorted(files["a.ipynb"] for files in submitted.values()) == [b"\1", b"\2"]
    flagged = [bool(h.doubts) for h in quiz.ledger.submissions.values()]
    assert any(flagged) == (layout is downloads.moodle)


def test_a_name_that_two_on_the_roster_share_is_given_to_neither(quiz):
    (roster := quiz.root / "roster.csv").write_text("id,name\na1,Ann Lee\na2,Ann Lee")
    files = download(downloads.moodle, [Upload(1, "Ann", "Lee", {"a.ipynb": b"1"})])
    assert list(take_in(quiz, files, roster=roster)) == ["Ann-Lee-1001"]


@pytest.mark.parametrize("layout", [*LMS, downloads.plain])
@pytest.mark.parametrize(
    "roster",
    [
        "id,name\njn7,José Núñez\nal8,Al Bo\n".encode(),
        "id,name\njn7,José\xa0Núñez\nal8,Al\xa0Bo\n".encode(),
        'Class of 2027\r\n\r\nID;Name\r\njn7;"Núñez, José"\r\n;\r\nal8;Bo, Al\r\n'.encode("cp1252"),
        "Student ID\tFirst name\tLast name\njn7\tJose\tNunez\nal8\tAl\tBo".encode("utf-16"),
    ],
)
def test_a_roster_gives_the_ids(quiz, layout, roster):
    (path := quiz.root / "roster.csv").write_bytes(roster)
    people = [
        Upload(1, "José", "Núñez", {"a.ipynb": b"1"}),
        Upload(2, "Al", "Bo", {"a.ipynb": b"2"}),
    ]
    expected = {"jn7": {"a.ipynb": b"1"}, "al8": {"a.ipynb": b"2"}}
    assert take_in(quiz, download(layout, people), roster=path) == expected


def test_a_late_roster_leaves_marks_where_they_are_and_lists_the_absent(quiz):
    quiz.grade({"Ann Lee.ipynb": quiz.file()})
    (roster := quiz.root / "roster.csv").write_text("id,name,email\na1,Ann Lee,a@x\nb2,Bo Ek,b@x")
    quiz.grade(roster=roster)
    rows = [(who, row["email"], row["status"]) for who, row in quiz.export().items()]
    assert rows == [("Ann-Lee", "a@x", "1 to mark"), ("b2", "b@x", "not handed in")]


def test_the_copy_with_the_answers_counts(quiz):
    files = {"ann/quiz.ipynb": quiz.file(blank=True), "ann/mine.ipynb": quiz.file()}
    assert quiz.grade(files | {"bob/quiz.ipynb": b""})["ann"] == AUTOMATIC


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)} if depth else {"quiz.ipynb": b"{}"})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.zip", nested(3), "nested more than 3"),
        ("a.zip", zipped({f"{n}.txt": b"" for n in range(2001)}), "2000 files"),
        ("a.zip", zipped({f"{n}.txt": bytes(900_000) for n in range(3)}), "limit of 2 MB"),
        ("a.zip", zipped({"../../up.ipynb": b"{}"}), "leads out"),
        ("a.zip", zipped({"/etc/up.ipynb": b"{}"}), "leads out"),
        ("a.zip", zipped({"d/" * 300 + "a.ipynb": b"{}"}), "too long"),
        ("a.zip", b"PK not really", "damaged"),
        ("a.ipynb", bytes(1_100_000), "limit of 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_upload_costs_only_its_own_student(quiz, name, content, cause):
    quiz.configure("c.Limits.file_mb = 1", "c.Limits.submission_mb = 2")
    people = [Upload(1, "A", "A", {name: content}), Upload(2, "B", "B", {"q.ipynb": quiz.file()})]
    assert quiz.grade(download(downloads.canvas, people)) == {"bb-1002": AUTOMATIC}
    assert cause in quiz.export()["aa-1001"]["notes"]
    assert not list(quiz.root.parent.rglob("up.ipynb"))


@pytest.mark.parametrize("limits", [Limits(download_files=2), Limits(download_mb=0.001)])
def test_a_download_past_a_limit_is_refused_before_it_is_unpacked(tmp_path, limits):
    (source := tmp_path / "big.zip").write_bytes(
        zipped({f"{n}.ipynb": bytes(500) for n in range(3)})
    )
    with pytest.raises(UserError, match="more than the limit"):
        unpack(source, tmp_path, limits)
    assert list(tmp_path.iterdir()) == [source]


def test_a_link_in_a_folder_is_not_followed(quiz, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/ann.ipynb").symlink_to(quiz.root / "solutions/quiz/quiz.ipynb")
    (item,) = unpack(tmp_path / "in", tmp_path, Limits())
    assert item.file is None
    assert "link" in item.problem


PIECES = [
    *["ann", "Zoë", "..", ".", "", "/", "/", "\\", "_", " ", "-", "quiz", ".ipynb", ".zip", "\n"],
    *["_1_2_", "_LATE", "_3_assignsubmission_file_", "_attempt_2027-13-01-00-00-00", "CON", "*"],
    *["_attempt_2027-01-01-00-00-00_", "1-2 - A - Sep 31, 2024 9999 PM", "timestamp.txt", "C:"],
    *["1-2 - A - Jan 1, 0001 100 AM", "é" * 100, ".ipynb_checkpoints", "(1)"],
]


@pytest.mark.parametrize("batch", range(4))
@pytest.mark.slow
def test_fuzzed_downloads_are_refused_or_accounted_for(quiz, batch):
    source, accepted = quiz.root.parent / "download.zip", 0
    for seed in range(batch * 60, batch * 60 + 60):
        chance = random.Random(seed)
        names = {"".join(chance.choices(PIECES, k=chance.randint(1, 6))) + ".ipynb" for _ in "1234"}
        raw = bytearray(zipped({name: chance.randbytes(20) for name in sorted(names)}))
        for _ in range(chance.choice([0, 0, 1, 5])):
            raw[chance.randrange(len(raw))] = chance.randrange(256)
        try:
            take_in(quiz, bytes(raw))
        except UserError:
            continue
        accepted += 1
        assert {item.path for item in unpack(source, quiz.root, Limits())} <= fates(quiz).keys()
    assert accepted > 20
    assert sorted(path.name for path in quiz.root.parent.iterdir()) == ["course", "download.zip"]


def test_utf8_names_without_their_flag(quiz):
    raw = zipped({"Zo__ Ray_1_assignsubmission_file_/a.ipynb": b"1"}).replace(
        b"Zo__", "Zoë".encode()
    )
    assert list(take_in(quiz, raw)) == ["Zoë-Ray"]
    assert not zipfile.ZipFile(quiz.root.parent / "download.zip").infolist()[0].flag_bits & 0x800


def of_another_lesson(number):
    notebook = saved({"cells": [code_cell("print('hello')")]})
    return Upload(number, "Sam", f"Other{number}", {"a.ipynb": notebook}, datetime(2027, 4, 1))


@pytest.mark.parametrize("layout", LMS)
def test_another_lessons_download_is_refused_untouched(quiz, layout):
    with pytest.raises(UserError, match="not those of quiz"):
        quiz.grade(download(layout, [of_another_lesson(1), of_another_lesson(2)]))
    assert not (quiz.root / "submitted").exists()


@pytest.mark.parametrize("layout", LMS)
@pytest.mark.parametrize("order", [1, -1])
def test_another_lessons_notebook_never_displaces_this_ones(quiz, layout, order):
    wrong = of_another_lesson(1)
    right = replace(wrong, files={"a.ipynb": quiz.file()}, time=datetime(2027, 3, 1))
    for upload in [right, wrong][::order]:
        scores = quiz.grade(download(layout, [upload]))
    assert list(scores.values()) == [AUTOMATIC]
    assert [row["status"] for row in quiz.export().values()] == ["1 to mark"]


def test_a_mistyped_student_stops_the_intake_and_a_replaced_file_is_not_listed_as_graded(quiz):
    quiz.grade({"ann/first.ipynb": quiz.file()})
    later = {"ann/second.ipynb": quiz.file(size="")}
    with pytest.raises(UserError, match="nobody"):
        quiz.grade(later, student="nobody")
    assert fates(quiz) == {"ann/first.ipynb": "graded"}
    quiz.grade(later, student="ann")
    assert "ann/first.ipynb</td><td>superseded" in quiz.report()
    assert "ann/second.ipynb</td><td>graded" in quiz.report()


def test_a_late_roster_recognises_canvas_names(quiz):
    quiz.grade(download(downloads.canvas, [Upload(1, "José", "García", {"a.ipynb": quiz.file()})]))
    (roster := quiz.root / "roster.csv").write_text("id,name\njg,José García", encoding="utf-8")
    quiz.grade(roster=roster)
    assert [row["name"] for row in quiz.export().values()] == ["José García"]
