"""Nobody's work or mark goes to someone else, and two identities can be joined or parted."""

import pytest
from course_support import AUTOMATIC, quiz_cells, write_solution

from autograder.commands.due import set_due_date
from autograder.commands.grade import grade_lesson
from autograder.commands.link import link_students, separate_students
from autograder.common.errors import UserError
from autograder.demo import downloads
from autograder.demo.downloads import Upload, download
from autograder.intake.roster import read_roster
from pca_helpers import InputError, read_table

WRONG = AUTOMATIC - 2


def work(quiz, tag, right=True, essay=""):
    return quiz.file(essay=essay, size=f"size = {88 if right else 1}  # {tag}")


def link(quiz, old, new):
    link_students(quiz.course, old, new, quiz.launcher)


def separate(quiz, name, holder, *where):
    separate_students(quiz.course, name, holder, quiz.launcher, *where)


@pytest.mark.parametrize(
    "roster",
    [None, "id,name\n1,Yang Li\n2,Li Na\n3,Li Yang\n4,Lina", "id,name\n1,Yang Li\n2,Li Na"],
)
def test_similar_names_never_replace_each_others_work(quiz, roster):
    first = {f"{name}.ipynb": work(quiz, name) for name in ("Yang Li", "Li Na")}
    quiz.grade(first, roster=roster and quiz.roster(roster))
    quiz.grade({f"{name}.ipynb": work(quiz, name, right=False) for name in ("Li Yang", "Lina")})
    rows = {row["name"]: row for row in quiz.export().values()}
    assert [rows[name]["score"] for name in ("Yang Li", "Li Na")] == ["7", "7"]
    is_unlisted = roster and "Lina" not in roster
    assert {rows[name]["score"] for name in ("Li Yang", "Lina")} == {"" if is_unlisted else "5"}
    for name, row in rows.items():
        assert f"# {name}<" in quiz.feedback(row["student_id"])


def test_an_exact_id_or_a_rosters_unique_name_replaces_work(quiz):
    quiz.grade({"a1.ipynb": work(quiz, 1, right=False)}, roster=quiz.roster("id,name\na1,Ann Lee"))
    quiz.email("Lee, Ann.ipynb", work(quiz, 2))
    assert quiz.totals() == {"a1": AUTOMATIC}
    quiz.email("A1.ipynb", work(quiz, 3, right=False))
    assert quiz.totals() == {"a1": WRONG}
    quiz.email("quiz.ipynb", work(quiz, 4), student="Ann Lee")
    assert quiz.totals() == {"a1": AUTOMATIC}


def test_linking_keeps_marks_in_every_lesson_and_can_be_undone(quiz):
    write_solution(quiz.root, "other", quiz_cells())
    quiz.grade(
        {"nickname.ipynb": work(quiz, 1, essay="Mine.")}, roster=quiz.roster("id,name\na1,Ann Lee")
    )
    grade_lesson(quiz.course, "other", quiz.launcher, quiz.root.parent / "download.zip")
    assert "Nobody on the roster" in quiz.report()
    quiz.mark("nickname", 2, "Kept.")
    link(quiz, "nickname", "Ann Lee")
    assert quiz.totals() == {"a1": AUTOMATIC + 2}
    assert "Kept." in quiz.feedback("a1")
    assert sorted(p.as_posix()[-8:] for p in quiz.root.glob("submitted/*/other")) == ["a1/other"]
    quiz.email("nickname.ipynb", work(quiz, 1, essay="Mine."))
    assert quiz.totals() == {"a1": AUTOMATIC + 2}
    separate(quiz, "nickname", "a1")
    assert quiz.totals() == {"nickname": AUTOMATIC + 2, "a1": "not handed in"}


def test_two_marked_identities_each_get_their_own_mark_back(quiz):
    quiz.email("ann.ipynb", work(quiz, 1, essay="First."))
    quiz.email("annie.ipynb", work(quiz, 2, essay="Second."))
    quiz.mark("ann", 1, "On the first.")
    quiz.mark("annie", 3, "On the second.")
    link(quiz, "annie", "ann")
    assert quiz.totals() == {"ann": AUTOMATIC + 3}
    separate(quiz, "annie", "ann")
    assert quiz.totals() == {"ann": AUTOMATIC + 1, "annie": AUTOMATIC + 3}
    assert "On the first." in quiz.feedback("ann")
    assert "On the first." not in quiz.feedback("annie")


def test_one_attempt_of_a_shared_name_can_be_given_to_its_owner(quiz):
    quiz.email("homework.ipynb", work(quiz, 1, essay="First."))
    quiz.mark("homework", 1, "On the first.")
    quiz.email("homework.ipynb", work(quiz, 2, essay="Second."))
    separate(quiz, "bob", "homework", "quiz", "2")
    assert quiz.totals() == {"bob": "1 to mark", "homework": AUTOMATIC + 1}
    assert "On the first." not in quiz.feedback("bob")


def test_moodle_namesakes_and_a_late_roster_can_be_linked(quiz):
    uploads = [Upload(n, "Ann", "Lee", {"a.ipynb": work(quiz, n, n == 1)}) for n in (1, 2)]
    files = download(
        downloads.moodle, [*uploads, Upload(3, "Bo", "Ek", {"a.ipynb": work(quiz, 3)})]
    )
    quiz.grade(files)
    quiz.grade(roster=quiz.roster("id,name\na1,Ann Lee\na2,Ann Lee\nb3,Bo Ek"))
    for old, new in {"Ann-Lee-1001": "a2", "Ann-Lee-1002": "a1", "Bo-Ek": "b3"}.items():
        link(quiz, old, new)
    quiz.grade(files)
    assert quiz.totals() == {"a1": WRONG, "a2": AUTOMATIC, "b3": AUTOMATIC}
    assert "Nothing does" in quiz.report()


@pytest.mark.slow
def test_moodles_namesakes_are_held_before_they_get_a_second_id(quiz):
    write_solution(quiz.root, "other", quiz_cells())
    for lesson, first in ((quiz, 1), (quiz.named("other"), 3)):
        uploads = [Upload(n, "Ann", "Lee", {"a.ipynb": work(quiz, n)}) for n in (first, first + 1)]
        lesson.grade(download(downloads.moodle, uploads))
    assert quiz.named("other").marks() == {"Ann-Lee-1003": "held", "Ann-Lee-1004": "held"}


WORKSHEET = (
    "Identifier,Full name,Email address,Status,{group},Grade,Maximum Grade\n"
    "Participant 1,Cy Other,cy@x,Submitted,The Pandas,{},10.00\n"
    "Participant 2,Ann Lee,ann@x,Submitted,Group A,{},10.00\n"
    "Participant 3,Bo Ek,bo@x,Submitted,Group A,{},10.00\n"
    "Participant 4,Di Alone,di@x,No submission,Default group,,10.00\n"
)


@pytest.mark.parametrize("title", ["Group", "Gruppe"])
@pytest.mark.parametrize("with_roster", [False, True])
def test_moodles_group_number_is_no_participants(quiz, title, with_roster):
    files = {
        "Group A_1_assignsubmission_file/a.ipynb": work(quiz, 1, essay="Ours."),
        "The Pandas_2_assignsubmission_file/a.ipynb": work(quiz, 2, right=False),
    }
    roster = quiz.roster(WORKSHEET.format("", "", "", group="Group")) if with_roster else None
    quiz.grade(files, roster=roster)
    quiz.mark("Group-A", 2)
    sheet = WORKSHEET.format("", "", "", group=title)
    assert quiz.filled("moodle", sheet) == WORKSHEET.format(5, 9, 9, group=title)
    if with_roster:
        assert quiz.totals() == {"ann@x": 9, "bo@x": 9, "cy@x": 5, "di@x": "not handed in"}


def test_a_group_folder_never_fills_the_row_with_its_number(quiz):
    quiz.grade({"The Pandas_1_assignsubmission_file/a.ipynb": work(quiz, 1)})
    with pytest.raises(UserError, match="No graded student"):
        quiz.filled(
            "moodle", "Identifier,Full name,Grade,Maximum Grade\nParticipant 1,Cy Other,,10\n"
        )


CANVAS = (
    'Student,ID,Section,quiz (8)\nPoints Possible,,,10.00\n"Lee, Ann",101,A,{}\n"Ek, Bo",102,A,{}\n'
)


@pytest.mark.parametrize("group", ["Group 1", "The Pandas"])
@pytest.mark.parametrize("roster_first", [True, False])
def test_every_member_of_a_canvas_group_gets_the_mark(quiz, group, roster_first):
    roster = quiz.roster(f"id,name,canvas id,group\na1,Ann Lee,101,{group}\nb2,Bo Ek,102,{group}")
    files = {f"{group.lower().replace(' ', '')}_101_9001_hw.ipynb": work(quiz, 1)}
    quiz.grade(files, roster=roster if roster_first else None)
    quiz.grade(roster=roster)
    assert quiz.filled("canvas", CANVAS.format("", "")) == CANVAS.format(7, 7)
    assert {row["name"]: row["score"] for row in quiz.export().values()} == {
        "Ann Lee": "7",
        "Bo Ek": "7",
    }


@pytest.mark.parametrize("group", ["group1", "thepandas"])
def test_a_groups_name_does_not_stick_to_the_member_who_handed_in(quiz, group):
    write_solution(quiz.root, "other", quiz_cells())
    quiz.grade({f"{group}_101_9001_hw.ipynb": work(quiz, 1)})
    assert quiz.filled("canvas", CANVAS.format("", "")) == CANVAS.format(7, "")
    quiz.name = "other"
    quiz.grade({"leeann_101_9500_hw.ipynb": work(quiz, 2)})
    assert [row["name"] for row in quiz.export().values() if row["score"]] == ["leeann"]


@pytest.mark.parametrize(
    ("early", "late"),
    [
        (
            "Week 2_alee_poging_2027-03-01-09-00-00_a.ipynb",
            "Week 2_alee_poging_2027-03-02-08-00-00_a.ipynb",
        ),
        (
            "12-34 - A Lee - 28 februari 2027 2300/a.ipynb",
            "12-34 - A Lee - 1 maart 2027 1000/a.ipynb",
        ),
        (
            "12-34 - A Lee - 9. März 2027 930/a.ipynb",
            "12-34 - A Lee - 10. März 2027 0800 - a.ipynb",
        ),
        (
            "12-34 - A Lee - 1 mars 2027 9 h 30/a.ipynb",
            "12-34 - A Lee - 1 avr. 2027 8 h 00/a.ipynb",
        ),
        (
            "12-34 - A Lee - Mar 1, 2027 1230 a.m./a.ipynb",
            "12-34 - A Lee - Mar 1, 2027 110 p.m./a.ipynb",
        ),
    ],
)
def test_translated_names_are_one_students_attempts_in_order(quiz, early, late):
    scores = quiz.grade({late: work(quiz, 2), early: work(quiz, 1, right=False)})
    assert list(scores.values()) == [AUTOMATIC]


@pytest.mark.parametrize(
    "name",
    [
        "12-34 - A Lee - 03.04.2027 1000/a.ipynb",
        "12-34 - A Lee - 1 Xyzzy 2027 1000/a.ipynb",
        "Week 2_alee_attempt_2027-03-01_a.ipynb",
        "Ann Lee_12_assignsubmission_/a.ipynb",
    ],
)
def test_what_is_nearly_an_lms_layout_is_not_read_as_plain(quiz, name):
    with pytest.raises(UserError, match="look like"):
        quiz.grade({name: work(quiz, 1)})
    assert quiz.grade(
        {name: work(quiz, 1), "a.ipynb": work(quiz, 2), "b.ipynb": work(quiz, 3)}
    ).keys() == {"a", "b"}
    assert "Not graded" in quiz.report()


def test_marks_given_anonymously_follow_canvas_names(quiz):
    ann, bo = work(quiz, 1, essay="Ann's."), work(quiz, 2, essay="Bo's.")
    anonymous = {"anon_Ab3dE_9001_hw.ipynb": ann, "anon_Zz9yX_9002_hw.ipynb": bo}
    quiz.grade(anonymous)
    quiz.mark("anon-Ab3dE", 1, "For Ann.")
    quiz.mark("anon-Zz9yX", 3)
    with pytest.raises(UserError, match="download the submissions again"):
        quiz.filled("canvas", CANVAS.format("", ""))
    for files in ({"leeann_101_9001_hw.ipynb": ann, "ekbo_102_9002_hw.ipynb": bo}, anonymous):
        quiz.grade(files)
        assert quiz.totals() == {"leeann-101": 8, "ekbo-102": 10}
        assert quiz.filled("canvas", CANVAS.format("", "")) == CANVAS.format(8, 10)
    assert "For Ann." in quiz.feedback("leeann-101")


@pytest.mark.parametrize("word", ["Participant", "Teilnehmerin"])
def test_moodles_blind_marking_has_no_namesakes(quiz, word):
    named = [Upload(n, "S", f"N{n}", {"a.ipynb": work(quiz, n, essay=f"{n}.")}) for n in (1, 2)]
    quiz.grade(
        {
            f"{word}_{1000 + u.number}_assignsubmission_file/a.ipynb": u.files["a.ipynb"]
            for u in named
        }
    )
    assert "Nothing does" in quiz.report()
    quiz.mark(f"{word}-1002", 3)
    sheet = "Identifier,Status,Grade,Maximum Grade\nParticipant 1001,Sent,,10\nParticipant 1002,Sent,{},10\n"
    assert quiz.filled("moodle", sheet.format("")) == sheet.format(10)
    quiz.grade(download(downloads.moodle, named))
    assert quiz.totals() == {"S-N1": "1 to mark", "S-N2": 10}


@pytest.mark.parametrize(
    ("roster", "file", "student"),
    [
        (
            "LastName,FirstName,ID,SIS Login ID,Section\nPoints Possible,,,,\nLee,Ann,101,al,A",
            "x_101_9_a.ipynb",
            "al",
        ),
        ("LastName,FirstName,ID,Section\n,,,\nLee,Ann,101,A", "x_101_9_a.ipynb", "101"),
        (
            "Last Name,First Name,Username,Student ID\nLee,Ann,alee,555",
            "W_alee_attempt_2027-03-01-09-00-00_a.ipynb",
            "555",
        ),
        ("id,name\njg,José García López", "garcíalópezjosé_101_9_a.ipynb", "jg"),
    ],
)
def test_rosters_as_each_lms_writes_them(quiz, roster, file, student):
    assert quiz.grade({file: work(quiz, 1)}, roster=quiz.roster(roster)) == {student: AUTOMATIC}


def test_canvas_gradebook_with_two_name_columns_is_filled_by_name(quiz):
    quiz.email("Ann Lee.ipynb", work(quiz, 1))
    sheet = "LastName,FirstName,ID,Section,quiz (8)\nLee,Ann,101,A,{}\nLee,Bo,102,A,\n"
    assert quiz.filled("canvas", sheet.format("")) == sheet.format(7)


def test_a_guessed_encoding_is_announced_and_can_be_overridden(quiz, capsys):
    roster = quiz.roster("id,name\nl1,Łukasz Żak", "cp1250")
    quiz.grade({"l1.ipynb": work(quiz, 1)}, roster=roster)
    assert "'£ukasz'" in capsys.readouterr().out
    quiz.grade(roster=roster, encoding="cp1250")
    assert quiz.export()["l1"]["name"] == "Łukasz Żak"


@pytest.mark.parametrize(
    ("encoding", "complaint"), [("utf-8", "not utf-8"), ("cp125o", "no encoding")]
)
def test_a_stated_encoding_is_strict(quiz, encoding, complaint):
    roster = quiz.roster("id,name\nl1,Łukasz Żak", "cp1250")
    with pytest.raises(UserError, match=complaint):
        quiz.grade(roster=roster, encoding=encoding)
    with pytest.raises(InputError, match=complaint):
        read_table(roster, encoding=encoding)


def test_people_read_names_and_titles(quiz, capsys):
    files = {"1013.ipynb": quiz.file(size="import absent\nsize = absent.size")}
    quiz.grade(files, roster=quiz.roster("id,name\n1013,Ann Lee\n1014,Bo Ek"))
    quiz.export()
    printed = capsys.readouterr().out
    assert "Ann Lee (1013): Held. “Exercise 2”" in printed
    assert "Ann Lee (1013): held" in printed
    assert "Nothing was received from Bo Ek (1014)" in quiz.report()


def test_a_file_given_to_the_wrong_student_can_be_moved_and_the_id_stays_theirs(quiz):
    quiz.email(
        "a1.ipynb", work(quiz, 1, right=False), roster=quiz.roster("id,name\na1,Ann Lee\nb2,Bo Ek")
    )
    quiz.email("homework.ipynb", work(quiz, 2, right=False), student="a1")
    separate(quiz, "b2", "a1", "quiz", "2")
    quiz.email("homework.ipynb", work(quiz, 3), student="a1")
    assert quiz.totals() == {"a1": AUTOMATIC, "b2": WRONG}
    with pytest.raises(UserError, match="named after b2"):
        quiz.email("b2.ipynb", work(quiz, 4), student="a1")


def test_a_name_that_anyone_might_give_a_file_settles_nothing(quiz):
    quiz.email("homework.ipynb", work(quiz, 1), roster=quiz.roster("id,name\na1,Ann Lee\nb2,Bo Ek"))
    link(quiz, "homework", "a1")
    quiz.email("homework.ipynb", work(quiz, 2, right=False), student="b2")
    assert quiz.totals() == {"a1": AUTOMATIC, "b2": WRONG}
    quiz.email("homework.ipynb", work(quiz, 3, right=False))
    assert quiz.totals()["a1"] == "held"


def test_undoing_a_link_gives_back_what_each_was_granted(quiz):
    quiz.grade({f"{name}.ipynb": work(quiz, name, essay="The same.") for name in ("ann", "bob")})
    quiz.mark("ann", 1)
    quiz.mark("bob", 3)
    set_due_date(quiz.course, "quiz", "2027-03-01", None)
    set_due_date(quiz.course, "quiz", "2027-03-09", "bob")
    quiz.accept("bob", score=4)
    before = quiz.export()
    link(quiz, "bob", "ann")
    separate(quiz, "bob", "ann")
    assert quiz.export() == before
    quiz.accept("bob", undo=True)
    assert quiz.totals() == {"ann": 8, "bob": 10}


GROUPS = (
    "id,name,canvas id,group\na1,Ann Lee,101,Group 1\nb2,Bo Ek,102,Group {}\nc3,Cy Oh,103,Group 2"
)


def test_another_member_may_hand_in_the_groups_second_attempt(quiz):
    quiz.grade(
        {"group1_101_9001_hw.ipynb": work(quiz, 1, False, "Ours.")},
        roster=quiz.roster(GROUPS.format(1)),
    )
    quiz.mark("Group-1", 2)
    quiz.grade({"group1_102_9011_hw.ipynb": work(quiz, 2, True, "Ours.")})
    quiz.accept("a1")
    assert quiz.totals() == {"a1": 9, "b2": 9, "c3": "not handed in"}


def test_a_roster_that_regroups_a_graded_lesson_holds_those_groups(quiz):
    files = {
        "group1_101_9001_hw.ipynb": work(quiz, 1),
        "group2_103_9002_hw.ipynb": work(quiz, 2, False),
    }
    quiz.grade(files, roster=quiz.roster(GROUPS.format(1)))
    quiz.grade(roster=quiz.roster(GROUPS.format(2)))
    assert set(quiz.totals().values()) == {"held"}
    quiz.accept(everyone=True)
    assert quiz.totals() == {"a1": AUTOMATIC, "b2": WRONG, "c3": WRONG}


def test_a_moodle_student_who_changes_name_is_one_student(quiz):
    quiz.grade({"Ann Lee_11_assignsubmission_file/a.ipynb": work(quiz, 1, right=False)})
    quiz.grade({"Ann Lee-Smith_11_assignsubmission_file/a.ipynb": work(quiz, 2)})
    assert quiz.totals() == {"Ann-Lee": AUTOMATIC}


def test_anonymous_work_that_no_named_file_matches_is_held(quiz):
    quiz.grade({"anon_Ab3dE_9001_hw.ipynb": work(quiz, 1)})
    quiz.grade({"leeann_101_9005_hw.ipynb": work(quiz, 2)})
    assert quiz.totals() == {"anon-Ab3dE": "held", "leeann-101": AUTOMATIC}


def test_a_line_of_punctuation_in_a_roster_is_no_student(quiz):
    roster = read_roster(quiz.roster("```csv\nid,name\nab1,Ann Bell\n```\n"))
    assert [row.student.id for row in roster] == ["ab1"]
