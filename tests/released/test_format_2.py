"""A course and a student's work from version 0.2.0 open whole. The README lists what they hold."""

import json
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from assignments.students import kit_of, opened
from course_support import Quiz, run
from marking_support import Tab
from nbgrader.api import Gradebook

from autograder.commands.drop import drop_exercise
from autograder.commands.link import separate_students
from autograder.commands.mark import merge_marks
from autograder.common.errors import UserError
from autograder.common.files import read_folder
from autograder.migrations.converting import BACKUP
from autograder.student.updating import update_working_copy

H1 = "h1-first-analysis"
ANN, BOB, CY, DEE, EVE, FAY, GUS = "u0005", "u0021", "u0375", "u0419", "u0571", "u0671", "u0691"
# As version 0.2.0 exported them.
QUIZ = {ANN: 7, BOB: 6.4, CY: "1 to mark", DEE: 1, EVE: "1 to mark", FAY: "not graded", GUS: 8}


@pytest.fixture
def old(tmp_path, launcher):
    with zipfile.ZipFile(Path(__file__).with_name("format-2.zip")) as archive:
        archive.extractall(tmp_path)
    return Quiz.at(tmp_path / "course", launcher, "quiz")


def test_the_course_exports_what_it_did_before_and_after_grading_again(old):
    handed_in = read_folder(old.root / "submitted")
    ledger = (old.root / "received/quiz/ledger.json").read_bytes()
    for _ in range(2):
        assert old.totals() == QUIZ
        assert old.export()[CY]["extension"] == "2027-03-04 17:00 UTC"
        assert "Simulated comment for Ann." in old.feedback(ANN)
        assert "Quote the <em>loadings</em>" in old.feedback(ANN)
        assert (ANN, "", "held", "accepted") in old.log()
        old.grade(force=True)
    assert read_folder(old.root / "submitted") == handed_in
    with zipfile.ZipFile(old.root / BACKUP) as backup:
        assert backup.read("received/quiz/ledger.json") == ledger
        assert backup.read("gradebook.db").startswith(b"SQLite")
    assert not list(old.root.glob("**/pca-course.json"))


def test_a_markers_file_that_was_still_out_merges(old):
    merge_marks(old.course, [old.root.parent / "quiz-second-marks.json"])
    assert old.totals() == QUIZ | {CY: 6.5}


def test_its_decisions_can_still_be_undone(old):
    drop_exercise(old.course, "quiz", "2", undo=True)
    assert [old.totals()[who] for who in (ANN, BOB, FAY)] == [9, pytest.approx(6.8), 4]
    old.accept(ANN, DEE, undo=True)
    assert [old.totals()[who] for who in (ANN, DEE)] == ["held", "held"]
    separate_students(old.course, "gus-from-home", GUS, old.launcher)
    assert [old.totals()[who] for who in ("gus-from-home", GUS)] == [10, "not handed in"]


@pytest.mark.parametrize("granted_to", ["gus-from-home", GUS])
def test_an_extension_from_before_a_link_goes_back_to_whoever_had_it(old, granted_to):
    path = old.root / "received/quiz/ledger.json"
    ledger = json.loads(path.read_bytes())
    # As version 0.2.0 recorded a link, when one of the two had an extension like Cy's.
    gus, extension = ledger["students"][GUS], ledger["students"][CY]["extension"]
    gus["extension"] = gus["before_link"][granted_to][1] = extension
    path.write_text(json.dumps(ledger), encoding="utf-8")
    with Gradebook(f"sqlite:///{old.root / 'gradebook.db'}") as gradebook:
        gradebook.grant_extension("quiz", GUS, days=3)

    def extended():
        return {who for who, row in old.export().items() if row["extension"]}

    assert extended() == {CY, GUS}
    separate_students(old.course, "gus-from-home", GUS, old.launcher)
    assert extended() == {CY, granted_to}


def test_a_mark_on_an_earlier_answer_is_shown_and_comes_back_with_it(old):
    assert "Eve, first." in Tab(old).answers()[f"Eve Gil ({EVE})"]["earlier"]["html"]
    run("attempts", "quiz", EVE, "--use", "1", "--unconfined", cwd=old.root)
    assert old.totals()[EVE] == 7.5


def test_an_id_that_had_two_tables_is_graded_on_the_one_that_its_notebook_shows(old):
    h1 = old.named(H1)
    # Dee had the better mark of two tables, and Eve's notebook shows neither of hers.
    expected = {ANN: 24, BOB: 24, CY: 24, DEE: "not graded", EVE: "held"}
    assert expected.items() <= h1.totals().items()
    h1.email(f"{FAY}.ipynb", (old.root.parent / "late.ipynb").read_bytes())
    assert (expected | {DEE: "held", FAY: "1 to mark"}).items() <= h1.totals().items()
    assert [h1.result(who).table.number for who in (BOB, CY, DEE, FAY)] == [17, 199, 198, 17]
    assert "fit table 17, which an earlier kit may have given" in h1.export()[DEE]["notes"]
    assert "These answers fit" not in h1.report()


def test_a_new_release_keeps_every_table(old, tmp_path):
    h1 = old.named(H1)
    before = shutil.copytree(old.root / "lessons" / H1, tmp_path / "before")
    h1.release()
    assert opened(kit_of(h1, tmp_path / "open"), "zoe")[0].equals(opened(before, "zoe")[0])
    h1.release(H1, roster="id,name,email\nzoe,Zoe Young,zoe@example.org\n")
    after = kit_of(h1, tmp_path / "after")
    for who in (*QUIZ, "bob@example.org", "zoe", "zoe@example.org"):
        assert opened(after, who)[0].equals(opened(before, who)[0])
    assert opened(after, "nobody")[0].empty
    assert h1.totals()[BOB] == 24


def test_a_course_that_has_lost_its_tables_is_not_converted(old):
    shutil.rmtree(old.root / "variants")
    with pytest.raises(UserError, match="Restore it from your backup"):
        old.named(H1).release(H1)
    assert (old.root / "received/quiz/ledger.json").is_file()


def test_a_manual_mark_whose_result_had_been_deleted_needs_confirming(old):
    shutil.rmtree(old.root / "autograded")
    old.grade()
    assert old.totals()[GUS] == "1 to mark"
    old.accept(GUS)
    assert old.totals()[GUS] == 8


def test_a_lesson_that_was_renamed_before_the_upgrade_is_asked_about(old):
    folder = (old.root / "solutions/quiz").rename(old.root / "solutions/week")
    with pytest.raises(UserError, match="write quiz in a file"):
        old.term()
    (folder / ".lesson-id").write_text("quiz")
    assert old.term()[ANN] == ("31", "33")


@pytest.mark.slow
def test_the_working_copy_is_checked_takes_a_new_kit_and_is_graded(old):
    copy = old.root.parent / "pca-lessons"
    assignment, quiz = copy / H1 / f"{H1}.ipynb", copy / "quiz/quiz.ipynb"
    assert "Table 195" in run("check", assignment, cwd=copy).stdout
    old.revise(two="### Exercise 2\n\nCount the pupils as `size`.")
    old.release()
    update_working_copy(old.root / "lessons", copy)
    sources = [cell.source for cell in nbformat.read(quiz, 4).cells]
    assert {"size = 87", "My own words.", "A note to myself."} <= set(sources)
    assert any("pupils" in source for source in sources)
    h1 = old.named(H1)
    assert h1.grade({f"{GUS}.ipynb": assignment.read_bytes()})[GUS] == 21
    assert h1.totals()[GUS] == "1 to mark"
