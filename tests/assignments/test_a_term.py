"""An assignment through a term: rosters, late joiners, slips and cheats."""

import json
import re
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest
from assignments.students import file, kit_of, notebook, opened
from course_support import run
from nbformat.v4 import new_code_cell

from autograder.assignment.allocation import Allocation
from autograder.checks.engine.verdict import as_html
from autograder.commands.gradescope import grade_there
from autograder.commands.key import write_key
from autograder.commands.link import link_students
from autograder.commands.release import create_course
from autograder.common.errors import UserError
from autograder.course.tables import course_secret
from autograder.demo import downloads
from autograder.demo.damage import saved
from autograder.demo.downloads import Upload
from autograder.gradebook.standings import standings
from autograder.manual_marking.answers import AnswerSheet
from autograder.manual_marking.mark_book import MarkBook
from autograder.manual_marking.questions import questions_of
from autograder.opening import open_lesson
from autograder.student.self_check import check_notebook

POINTS = 25
ROSTER = (
    "id,name,email\nann,Ann Bell,ann@example.org\nbob,Bob Cole,bob@example.org\n"
    "0042,Cy Dunn,cy@example.org\ndee,Dee Fox,dee@example.org\n"
)


def release(course, roster=ROSTER):
    course.release(course.name, roster=roster)
    return course.lesson


def statuses(course):
    return {who: row["status"] for who, row in course.export().items()}


def test_an_assignment_is_released_only_by_name_and_with_a_roster(tmp_path, launcher, own):
    course = create_course(tmp_path / "new", ["02", "h1"])
    with zipfile.ZipFile(course.root / "student-kit.zip") as kit:
        assert [name for name in kit.namelist() if "02-scor" in name]
        assert not [name for name in kit.namelist() if "h1" in name]
    for names in ([], ["quiz"]):
        with pytest.raises(UserError, match="release quiz --roster FILE"):
            own.release(*names)
    with pytest.raises(UserError, match="released by name"):
        own.release(roster=ROSTER)
    with pytest.raises(UserError, match="has no tables"):
        own.grade({"ann.ipynb": b"{}"})
    assert not (own.root / "lessons").exists()


def test_an_id_that_is_not_listed_gets_no_table_and_is_told_what_to_do(own, tmp_path, capsys):
    lesson = release(own)
    kit = kit_of(own, tmp_path / "kit")
    table, shown = opened(kit, "zoe")
    assert table.empty
    assert "email address or your username" in shown
    assert "joined the class late" in shown
    assert opened(kit, ...)[0].empty
    assert opened(kit, " Ann@Example.org")[0].equals(opened(kit, "ann")[0])
    assert opened(kit, 42)[0].equals(opened(kit, "cy@example.org")[0])
    assert "earns no credit" in opened(kit, "Practice")[1]
    for typed, is_ready, said in [
        ("ann", True, "for the id `ann`"),
        ("zoe", False, "joined the class late"),
        ("practice", False, "earns no credit"),
    ]:
        (kit / "mine.ipynb").write_bytes(file(lesson, "ann", typed))
        assert check_notebook(kit / "mine.ipynb", own.launcher) == is_ready
        assert said in capsys.readouterr().out


@pytest.mark.slow
def test_slips_and_cheats(h1, tmp_path):
    others = "".join(
        f"{name},{name.title()} Gil,\n" for name in ("eve", "fay", "gus", "hal", "ida")
    )
    lesson = release(h1, ROSTER + others)
    kit = kit_of(h1, tmp_path / "kit")
    shown = {who: opened(kit, who)[1] for who in ("ann", "bob", "practice", "ida2")}
    scores = h1.grade(
        {
            "ann.ipynb": file(lesson, "ann", " Ann@Example.org", shown["ann"]),
            "bob.ipynb": file(lesson, "bob", "bbo", shown["bob"]),  # a slip, after the work
            "0042.ipynb": file(lesson, "0042", your_id="student_id = 42"),
            "dee.ipynb": file(lesson, "ann", shown=shown["ann"]),
            "eve.ipynb": file(lesson, "0042", "eve"),
            "fay.ipynb": file(lesson, "bob", "fay", shown["bob"]),
            "gus.ipynb": file(lesson, "practice", shown=shown["practice"]),
            "hal.ipynb": file(lesson, "practice", "hal", shown["practice"]),
            "ida.ipynb": file(lesson, "practice", "ida2", shown["ida2"]),
            "zoe.ipynb": file(lesson, "practice", "zoe"),
        }
    )
    assert [scores[who] for who in ("ann", "bob", "0042")] == [POINTS] * 3
    assert max(scores[who] for who in ("dee", "eve", "fay")) < POINTS / 2
    rows = h1.export()
    for who, status, said in [
        ("dee", "held", "with the id ann, which belongs to Ann Bell (ann)"),
        ("fay", "held", "opened with the id bob, and that is not its sender's table"),
        ("gus", "not graded", "practice table, which earns no credit"),
        ("hal", "held", "shows the practice table"),
        ("ida", "held", "the id ida2 got no table"),
        ("zoe", "not graded", "must first be added to the roster"),
    ]:
        assert (rows[who]["status"], said in rows[who]["notes"]) == (status, True), who
    assert [rows[who]["status"] for who in ("ann", "bob", "0042", "eve")] == ["1 to mark"] * 4
    (finding,) = re.findall(r"<strong>([^<]*)</strong> These answers fit", h1.report())
    assert finding == "Eve Gil (eve)."
    assert not re.search("Cy Dunn|fit table|copying", h1.feedback("eve"))
    assert lesson.tables.variants[lesson.tables.owners["ann"][0]].notes not in h1.feedback("dee")


def test_the_evidence_shows_what_the_student_typed(h1):
    lesson = release(h1, "id\n" + "\n".join(f"s{number}" for number in range(12)))
    copied = file(lesson, "s1", "s2").replace(b"best_match = ", b"best_match   =   ")
    h1.grade({"s2.ipynb": copied})
    assert "best_match   =   " in h1.report()


@pytest.mark.parametrize(
    "your_id",
    ["my_id = 'ann'\nstudent_id = my_id", "len?\nstudent_id = 'ann'", "student_id = 'a' + 'nn'"],
)
def test_how_the_id_is_written_and_a_stray_call_are_harmless(own, tmp_path, your_id):
    lesson = release(own)
    kit = kit_of(own, tmp_path / "kit")
    made = notebook(lesson, "ann", shown=opened(kit, "ann")[1], your_id=your_id)
    for other in ("bob", "practice", "nobody"):
        output = {"output_type": "display_data", "data": {"text/markdown": opened(kit, other)[1]}}
        stray = new_code_cell(f"my_table({other!r})") | {"outputs": [output | {"metadata": {}}]}
        made["cells"].insert(3, stray)
    own.grade({"ann.ipynb": saved(made)})
    assert own.totals()["ann"] == 3
    (kit / "mine.ipynb").write_bytes(saved(made))
    assert check_notebook(kit / "mine.ipynb", own.launcher)


def test_a_classmates_id_that_is_only_known_at_run_time_is_held(own):
    lesson = release(own)
    own.grade({"ann.ipynb": file(lesson, "ann", your_id="student_id = 'BOB'.lower()")})
    assert own.totals()["ann"] == "held"
    own.accept("ann")
    assert own.totals()["ann"] == 3


def test_a_sender_with_no_table_is_held_until_they_are_linked(own):
    lesson = release(own)
    own.grade({"from-my-phone.ipynb": file(lesson, "bob")})
    assert "which belongs to Bob Cole" in own.export()["from-my-phone"]["notes"]
    assert own.totals()["from-my-phone"] == "held"
    link_students(own.course, "from-my-phone", "bob", own.launcher)
    assert own.totals()["bob"] == 3


def test_anonymous_work_goes_by_its_id_and_one_id_twice_is_held(own):
    lesson = release(own)
    ids = ["ann", "bob", "bob@example.org"]
    files = {
        f"Participant_{number}_assignsubmission_file_/a.ipynb": file(lesson, each)
        for number, each in enumerate(ids, 1)
    }
    own.grade(files)
    totals = own.totals()
    assert [totals[f"Participant-{number}"] for number in (1, 2, 3)] == [3, "held", "held"]


def test_a_late_joiner_and_a_new_generator_disturb_nobody(own, capsys):
    lesson = release(own)
    own.grade({"ann.ipynb": file(lesson, "ann")})
    with (own.root / "generators/quiz.py").open("a") as generator:
        generator.write("# edited")
    later = release(own, "id,name\naaa,Zoe Young\n").tables
    assert "Its generator has changed" in capsys.readouterr().out
    assert later.owners == lesson.tables.owners | {"aaa": [5]}
    assert lesson.tables.variants.items() <= later.variants.items()
    assert own.totals()["ann"] == 3


@pytest.mark.parametrize("mishap", ["variants", "renamed", "renamed with its generator", "lessons"])
def test_tables_are_never_made_again(own, mishap):
    lesson = release(own)
    before = (own.root / "lessons/quiz/tables.zip").read_bytes()
    if mishap.startswith("renamed"):
        (own.root / "solutions/quiz").rename(own.root / "solutions/week")
        own.name = "week"
    else:
        shutil.rmtree(own.root / mishap)
    if mishap.endswith("generator"):
        (own.root / "generators/quiz.py").rename(own.root / "generators/week.py")
    own.release()
    assert (own.root / "lessons" / own.name / "tables.zip").read_bytes() == before
    own.grade({"ann.ipynb": file(lesson, "ann")})
    assert own.totals()["ann"] == 3


def test_a_lost_gradebook_or_lesson_id_stops_the_release(own):
    release(own)
    (own.root / "solutions/quiz/.lesson-id").unlink()
    (own.root / "solutions/quiz").rename(own.root / "solutions/week")
    with pytest.raises(UserError, match="write quiz in a file"):
        own.release("week")
    (own.root / "solutions/week").rename(own.root / "solutions/quiz")
    (own.root / "gradebook.db").unlink()
    with pytest.raises(UserError, match="Restore it from your backup"):
        release(own)


@pytest.mark.slow
def test_two_releases_at_once_issue_one_set_of_tables(own):
    for name in ("ann", "bob"):
        (own.root / f"{name}.csv").write_text(f"id\n{name}\n")
    with ThreadPoolExecutor(2) as pool:
        list(
            pool.map(
                lambda n: run("release", "quiz", "--roster", f"{n}.csv", cwd=own.root),
                ["ann", "bob"],
            )
        )
    tables = own.lesson.tables
    assert sorted(tables.owners.values()) == [[1], [2]]
    assert (own.root / "lessons/quiz/tables.zip").read_bytes() == tables.for_students()


def test_a_class_of_200_gets_a_table_each_and_the_kit_holds_no_key(own):
    release(own, "id,email\n" + "".join(f"s{n},s{n}@example.org\n" for n in range(200)))
    with zipfile.ZipFile(own.root / "lessons/quiz/tables.zip") as tables:
        entries = {name: json.loads(tables.read(name)) for name in tables.namelist()}
    allocation = Allocation(**entries.pop("index.json"))
    assert {key for entry in entries.values() for key in entry} == {"csv", "brief", "options"}
    assert (
        len({entries[f"{allocation.number_for(f's{n}')}.json"]["csv"] for n in range(200)}) == 200
    )
    assert "s17" not in json.dumps(vars(allocation))
    with zipfile.ZipFile(own.root / "student-kit.zip") as kit:
        everything = b"".join(map(kit.read, kit.namelist()))
        assert not [name for name in kit.namelist() if re.search("generators|variants/", name)]
    assert course_secret(own.course).encode() not in everything
    assert b"sealed(" not in (own.root / "lessons/quiz/quiz.ipynb").read_bytes()


def test_before_hand_in_a_wrong_answer_looks_like_a_right_one(h1, capsys):
    lesson = release(h1)
    folder, printed = h1.root / "lessons" / h1.name, []
    right = file(lesson, "ann")
    keep = (
        f"keep = {lesson.tables.variants[lesson.tables.owners['ann'][0]].answers['keep']}".encode()
    )
    capsys.readouterr()
    for content in (right, right.replace(keep, b"keep = 1"), right.replace(keep, b"keep = 'two'")):
        (folder / "mine.ipynb").write_bytes(content)
        check_notebook(folder / "mine.ipynb", h1.launcher)
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1]
    assert re.search(r"(\d+) of \1 exercises are ready to be marked", printed[0])
    assert "Give whole numbers only" in printed[2]


@pytest.mark.slow
def test_the_key_the_marker_and_gradescope_all_use_the_students_table(h1, tmp_path, capsys):
    lesson = release(h1)
    with pytest.raises(UserError, match="could reach students"):
        write_key(h1.course, "h1", "ann", h1.root / "lessons/key.ipynb", h1.launcher)
    capsys.readouterr()
    key = write_key(h1.course, "h1", "Ann Bell", tmp_path / "key.ipynb", h1.launcher)
    assert "lessons" not in capsys.readouterr().out
    nbformat.validate(nbformat.read(key, 4))
    assert b"image/png" in key.read_bytes()
    assert h1.grade({"ann.ipynb": key.read_bytes()}) == {"ann": POINTS}
    with open_lesson(h1.course, "h1") as state:
        sheet = AnswerSheet(MarkBook(state, questions_of(lesson), "me"))
        sheet.add(standings(state)[0])
    notes = lesson.tables.variants[lesson.tables.owners["ann"][0]].notes
    assert as_html(notes) in sheet.in_order()[f"{h1.name}/client"][0].heading

    root = tmp_path / "gradescope"
    zipfile.ZipFile(h1.export("gradescope")).extractall(root / "source")
    (root / "submission").mkdir()
    (root / "submission/work.ipynb").write_bytes(key.read_bytes())
    for email, is_own in (("ann@example.org", True), ("bob@example.org", False)):
        (root / "submission_metadata.json").write_text(json.dumps({"users": [{"email": email}]}))
        grade_there(root)
        results = json.loads((root / "results/results.json").read_bytes())
        assert (results["score"] == POINTS) == ("not final" not in results["output"]) == is_own
        assert {test["visibility"] for test in results["tests"]} <= {"after_published", "hidden"}


def test_two_courses_have_other_tables(own, h1):
    release(own)
    assert course_secret(own.course) != course_secret(h1.course)


@pytest.mark.parametrize(
    ("generator", "complaint"),
    [
        ("def generate(rng):\n    return 1 / 0", r"quiz.py, line 2, fails with ZeroDivisionError"),
        ("def make(rng): pass", r"must define generate\(rng\)"),
        ("def generate(rng): return {}", "must return a Variant"),
    ],
)
def test_a_faulty_generator_is_reported(own, generator, complaint):
    (own.root / "generators/quiz.py").write_text(generator)
    with pytest.raises(UserError, match=complaint):
        release(own)


def test_a_check_that_would_give_the_verdict_away_is_refused(own):
    path = own.root / "solutions/quiz/quiz.ipynb"
    path.write_text(re.sub("### (BEGIN|END) HIDDEN TESTS", "", path.read_text()))
    with pytest.raises(UserError, match="would tell students whether"):
        release(own)
    assert not own.lesson.record.tables


@pytest.mark.slow
def test_stock_nbgrader_refuses_an_assignment(h1):
    h1.submit("ann", file(release(h1), "ann"), f"{h1.name}.ipynb")
    done = run("autograde", h1.name, cwd=h1.root, module="nbgrader", check=False)
    assert done.returncode
    assert "is a personal assignment" in done.stderr


def test_each_of_a_canvas_rosters_ids_opens_one_table(own):
    with pytest.raises(UserError, match="looks like another student's"):
        release(own, "id,name\n007,Jo Bond\n7,Al Seven\n")
    lesson = release(
        own, 'Student,ID,SIS User ID,SIS Login ID,Section\n"Bell, Ann",1001,0012345,abell,A\n'
    )
    assert [lesson.tables.given_to(each) for each in ("1001", "12345", "abell")] == [[1]] * 3
    upload = Upload(1, "Ann", "Bell", {"a.ipynb": file(lesson, "12345")})
    own.grade(downloads.download(downloads.canvas, [upload]))
    assert own.totals() == {"abell": 3}


def test_a_roster_whose_login_is_the_address_changes_no_table(own, capsys):
    before = release(own).tables
    roster = 'Student,ID,SIS Login ID,Section\n"Bell, Ann Marie",1000,ann@example.org,A\n'
    assert release(own, roster).tables.owners == before.owners
    release(own, "id,name,email\nann,Ann Bell,bob@example.org\nbob,Bob Cole,ann@example.org\n")
    assert "bob@example.org was another student's" in capsys.readouterr().out


def test_a_resits_notebook_is_not_taken_for_the_originals(own, tmp_path):
    lesson = release(own)
    shutil.copytree(own.root / "solutions/quiz", own.root / "solutions/resit")
    shutil.copy(own.root / "generators/quiz.py", own.root / "generators/resit.py")
    resit = own.named("resit")
    release(resit)
    own.grade(
        {"ann.ipynb": file(lesson, "ann", shown=opened(kit_of(resit, tmp_path / "kit"), "ann")[1])}
    )
    assert own.totals()["ann"] == "held"


@pytest.mark.parametrize(
    ("your_id", "later"),
    [
        ("ann", "for student_id in 'xyz': pass"),
        ("practice", "student_id = 'ann'\ntable = my_table(student_id)"),
    ],
)
def test_check_and_grade_agree_when_the_id_is_set_again(own, tmp_path, your_id, later):
    made = notebook(release(own), "ann", your_id)
    made["cells"].insert(3, new_code_cell(later))
    own.grade({"ann.ipynb": saved(made)})
    assert own.totals()["ann"] == 3
    (path := kit_of(own, tmp_path / "kit") / "mine.ipynb").write_bytes(saved(made))
    assert check_notebook(path, own.launcher)


def test_a_late_joiners_note_goes_once_they_are_on_the_roster(own):
    own.grade({"zoe.ipynb": file(release(own), "practice", "zoe")})
    assert "Nobody on the roster" in own.export()["zoe"]["notes"]
    own.grade({"zoe.ipynb": file(release(own, "id\nzoe\n"), "zoe")})
    assert (own.totals()["zoe"], own.export()["zoe"]["notes"]) == (3, "")
