"""Renames, retitles, second rosters and deletions change no total."""

import re
import shutil

import pytest
from course_support import AUTOMATIC, cell, quiz_cells, solution, write_solution
from lesson_support import ROOT
from marking_support import NO_MARK, Tab, hand_in, send_back, split, ticked
from nbformat.v4 import new_markdown_cell

from autograder.commands.attempts import list_attempts
from autograder.commands.drop import drop_exercise
from autograder.common.errors import UserError
from autograder.common.files import read_folder
from autograder.holds.wording import WORDS
from autograder.record.hold import Reason

CHECK = "from autograder import check\n"
NEEDS_A_PACKAGE = "import nosuchpackage\nsize = nosuchpackage.size"


def with_points(quiz, points):
    cells = quiz_cells()
    cells[-1].metadata.nbgrader["points"] = points
    write_solution(quiz.root, quiz.name, cells)


def second_lesson(quiz, name="second"):
    write_solution(quiz.root, name, quiz_cells())
    return quiz.named(name)


def test_a_drop_and_a_markers_file_outlive_a_renamed_notebook_and_lesson(quiz):
    hand_in(quiz, ann="Size.")
    quiz.release()
    (share,) = split(quiz, "first")
    drop_exercise(quiz.course, "quiz", "2")
    quiz.solution.rename(quiz.solution.with_stem("week 1"))
    quiz.rename("week-1")
    quiz.release()
    send_back(quiz, share, ticked("full"))
    row = quiz.export()["ann"]
    assert (row["score"], row["max_score"], row["status"]) == ("8", "8", "complete")


def test_a_renamed_lesson_stays_in_the_term(quiz):
    for lesson in (quiz, second_lesson(quiz)):
        lesson.grade({"ann.ipynb": lesson.file(essay="")})
    quiz.rename("week-1")
    assert quiz.term() == {"ann": ("14", "20")}
    assert quiz.grade() == {"ann": AUTOMATIC}
    assert quiz.term() == {"ann": ("14", "20")}
    assert {path.name for path in quiz.root.glob("submitted/ann/*")} == {"week-1", "second"}


def test_two_lessons_can_swap_names_and_a_copy_is_a_new_lesson(quiz):
    second = second_lesson(quiz)
    quiz.grade({"ann.ipynb": quiz.file(essay="")})
    second.grade({"ann.ipynb": quiz.file(essay="", size="size = 1")})
    for lesson, name in ((quiz, "x"), (second, "quiz"), (quiz, "second")):
        lesson.rename(name)
    shutil.copytree(quiz.root / "solutions/second", quiz.root / "solutions/third")
    with pytest.raises(UserError, match="Either second or third"):
        quiz.release()
    (quiz.root / "solutions/third").rename(quiz.root / "third")
    quiz.release()
    (quiz.root / "third").rename(quiz.root / "solutions/third")
    quiz.release()
    assert (quiz.grade(), second.grade()) == ({"ann": 7}, {"ann": 5})
    assert (len(quiz.ledger.of("ann").attempts), quiz.named("third").ledger.submitters) == (1, [])


def test_graded_work_leaves_the_term_only_when_the_instructor_says_so(quiz):
    second = second_lesson(quiz)
    for lesson in (quiz, second):
        lesson.grade({"ann.ipynb": lesson.file(essay="")})
    shutil.rmtree(quiz.root / "solutions/quiz")
    for command in (second.term, second.release):
        with pytest.raises(UserError, match="quiz has students' work") as refusal:
            command()
    quiz.configure(str(refusal.value).rpartition(": ")[2])
    assert second.term() == {"ann": ("7", "10")}


def test_a_notebook_or_a_dropped_cell_that_may_have_been_renamed_is_asked_about(quiz):
    quiz.grade({"ann.ipynb": quiz.file(essay="")})
    drop_exercise(quiz.course, "quiz", "2")
    cells = quiz_cells()
    cells[9].metadata.nbgrader["grade_id"] = "tallied"
    path = write_solution(quiz.root, "quiz", cells)
    with pytest.raises(UserError, match="which you dropped"):
        quiz.grade()
    path.rename(path.with_stem("other"))
    with pytest.raises(UserError, match="has graded work, but is gone"):
        quiz.release()


@pytest.mark.parametrize("by_formgrader", [False, True])
def test_a_mark_does_not_pass_to_a_new_answer_when_autograded_is_deleted(quiz, by_formgrader):
    hand_in(quiz, ann="Size.")
    if by_formgrader:
        quiz.mark("ann", 3)
    else:
        Tab(quiz).mark("ann", ticked("full"))
    shutil.rmtree(quiz.root / "autograded")
    assert quiz.totals() == {"ann": 10}
    hand_in(quiz, ann="Something else.")
    assert quiz.totals() == {"ann": "1 to mark"}
    assert (quiz.root / "autograded/ann/quiz/quiz.ipynb").is_file()


@pytest.mark.parametrize("command", ["attempts", "grade", "release"])
def test_points_that_are_changed_and_changed_back_leave_the_total(quiz, command):
    quiz.score(quiz.worked())
    quiz.mark("ann", 3)
    with_points(quiz, 5)
    list_attempts(quiz.course, "quiz", "ann") if command == "attempts" else getattr(quiz, command)()
    assert quiz.totals() == {"ann": "1 to mark"}
    with_points(quiz, 3)
    assert quiz.totals() == {"ann": 10}


def test_a_mark_given_before_new_points_are_registered_is_out_of_the_new_points(quiz):
    quiz.score(quiz.worked())
    with_points(quiz, 5)
    Tab(quiz).mark("ann", NO_MARK | {"adjust": 4})
    quiz.grade()
    assert quiz.totals() == {"ann": 11}


@pytest.mark.parametrize(("decision", "total"), [("accept", 5), ("drop", 5)])
def test_a_retitled_exercise_does_not_bring_a_hold_back(quiz, decision, total):
    quiz.score(quiz.worked(essay="", size=NEEDS_A_PACKAGE))
    assert quiz.totals() == {"ann": "held"}
    quiz.accept("ann") if decision == "accept" else drop_exercise(quiz.course, "quiz", "2")
    quiz.revise(two="### Counting\n\nCount the students as `size`.")
    assert quiz.totals() == {"ann": total}
    quiz.grade()
    assert quiz.totals() == {"ann": total}


def test_an_accept_that_fails_for_one_student_accepts_and_logs_nobody(quiz):
    quiz.grade({"ann.ipynb": quiz.file(essay="", size=NEEDS_A_PACKAGE), "bob.ipynb": b"%PDF"})
    with pytest.raises(UserError, match="Nobody was accepted"):
        quiz.accept("ann", "bob")
    assert (quiz.totals()["ann"], quiz.log()) == ("held", [])


FIRST = "id,name,email\n0012,Ann Bell,ann@example.org\n0345,Bob Cole,bob@example.org\n"


@pytest.mark.parametrize(
    "second",
    [
        "id,name,email\nabell,Ann Bell,ANN@example.org\nbcole,Bob Cole,bob@example.org\n",
        "id,name\n12,Ann Bell\n345,Bob Cole\n",
        "id\n12\n345\n",
        "email\nann@example.org\nbob@example.org\n",
    ],
)
def test_a_second_roster_of_the_same_students_adds_nobody(quiz, second):
    files = {f"{name}.ipynb": quiz.file(essay="") for name in ("Ann Bell", "Bob Cole")}
    quiz.grade(files, roster=quiz.roster(FIRST))
    second_lesson(quiz).grade(files, roster=quiz.roster(second))
    quiz.release(roster=FIRST)
    assert quiz.term() == {"0012": ("14", "20"), "0345": ("14", "20")}


@pytest.mark.parametrize("second", ["id,name\nabell,Ann Bell\n", "id,name\n12,Zoe Young\n"])
def test_a_roster_that_may_mean_the_same_student_is_asked_about(quiz, second):
    quiz.release(roster=FIRST)
    with pytest.raises(UserError, match="If they are two, list both"):
        quiz.release(roster=second)
    quiz.release(roster=f"{second}0012,Ann Bell\n")


def test_a_roster_of_commas_is_refused(quiz):
    with pytest.raises(UserError, match="2,000,000 cells"):
        quiz.release(roster="," * 45_000_000)


GROUPS = "id,name,group\nann,Ann Bell,Red\nbob,Bob Cole,{}\ncy,Cy Dunn,{}\ndee,Dee Fox,Blue\n"
BY_FIRST_GROUPS = {"ann": 7, "bob": 7, "cy": 5, "dee": 5}


def group_work(quiz):
    return {"Red.ipynb": quiz.file(essay=""), "Blue.ipynb": quiz.file(essay="", size="size = 1")}


def test_the_next_projects_groups_leave_this_ones_alone(quiz):
    second = second_lesson(quiz)
    quiz.release("quiz", roster=GROUPS.format("Red", "Blue"))
    quiz.release("second", roster=GROUPS.format("Blue", "Red"))
    for lesson in (quiz, second):
        lesson.grade(group_work(quiz))
    assert quiz.totals() == BY_FIRST_GROUPS
    assert second.totals() == {"ann": 7, "bob": 5, "cy": 7, "dee": 5}


def test_groups_are_asked_for_if_rosters_differ_and_none_was_this_lessons(quiz):
    for groups in (("Red", "Blue"), ("Blue", "Red")):
        quiz.release(roster=GROUPS.format(*groups))
    quiz.grade(group_work(quiz))
    assert set(quiz.totals().values()) == {"held"}
    quiz.grade(roster=quiz.roster(GROUPS.format("Red", "Blue")))
    assert quiz.totals() == BY_FIRST_GROUPS


@pytest.mark.parametrize("name", ["quiz-bakery", "quiz-old-town", "quiz v2"])
def test_a_second_notebook_belongs_to_the_lesson_whatever_its_name(quiz, name):
    cells = [
        new_markdown_cell("# Loaves\n\n### Exercise 1\n\nStore `loaves`.", id="opening"),
        cell("loaves", solution("loaves = 12"), answer=True),
        cell("baked", f'{CHECK}check.number("loaves", 12)', points=5),
    ]
    write_solution(quiz.root.parent, name, cells).rename(quiz.solution.with_stem(name))
    assert f"quiz/{name}.ipynb" in quiz.kit()


def test_a_backup_from_before_an_edit_is_withheld_unless_it_is_listed(quiz, capsys):
    shutil.copy(quiz.solution, quiz.solution.with_stem("earlier"))
    quiz.revise(size=solution("size = scor.shape[0]"))
    assert "quiz/earlier.ipynb" not in quiz.kit()
    assert "Withheld: earlier.ipynb" in capsys.readouterr().out
    quiz.configure('c.Course.files = {"quiz": ["earlier.ipynb"]}')
    assert "quiz/earlier.ipynb" in quiz.kit()


def test_reading_writes_nothing_to_the_record(quiz):
    with pytest.raises(UserError, match="Nothing has been handed in"):
        quiz.export("feedback")
    assert not (quiz.root / "gradebook.db").exists()
    quiz.score(quiz.worked())
    quiz.mark("ann", 3)
    quiz.submit("bob", quiz.file())
    with_points(quiz, 5)

    def record():
        return (quiz.root / "gradebook.db").read_bytes(), read_folder(quiz.root / "received")

    before = record()
    for to in ("log", "gradescope"):
        quiz.export(to)
    with pytest.raises(UserError, match="No feedback is finished"):
        quiz.export("feedback")
    list_attempts(quiz.course, "quiz", "bob")
    Tab(quiz).session.log()
    assert record() == before


def test_work_that_is_put_back_in_submitted_by_hand_counts_again(quiz):
    for size, total in ((88, 7), (1, 5), (88, 7)):
        assert quiz.score(quiz.worked(essay="", size=f"size = {size}")) == total


def test_every_hold_has_words_and_is_made_in_one_package():
    assert WORDS.keys() == set(Reason)
    sources = (ROOT / "autograder").rglob("*.py")
    makers = {
        path.parent.name for path in sources if re.search(r"\bHold\(", path.read_text("utf-8"))
    }
    assert makers == {"holds", "migrations"}


def test_a_roster_that_gives_a_known_id_to_someone_else_is_refused(quiz):
    quiz.release(roster="id,name,email\n1,Ann Lee,a@example.org\n")
    with pytest.raises(UserError, match="which is Ann Lee"):
        quiz.release(roster="id,name,email\n1,Abe New,n@example.org\n2,Ann Lee,a@example.org\n")


def test_earlier_groups_do_not_become_students(quiz):
    quiz.release("quiz", roster=GROUPS.format("Red", "Blue"))
    second_lesson(quiz).release(
        "second", roster=re.sub("Red|Blue", "Green", GROUPS.format("Red", "Red"))
    )
    quiz.grade(group_work(quiz))
    assert {who: float(total) for who, (total, _) in quiz.term().items()} == BY_FIRST_GROUPS
    assert "Nobody on the roster" not in quiz.report()


def test_a_copy_does_not_inherit_a_removed_lessons_marks(quiz):
    second = second_lesson(quiz)
    for lesson in (quiz, second):
        lesson.grade({"ann.ipynb": lesson.file(essay="")})
    shutil.copytree(quiz.root / "solutions/quiz", quiz.root / "solutions/resit")
    shutil.rmtree(quiz.root / "solutions/quiz")
    quiz.configure('c.Course.removed = ["quiz"]')
    assert second.term() == {"ann": ("7", "10")}


def test_a_markers_file_merges_once_its_answer_counts_again(quiz):
    hand_in(quiz, ann="Size.")
    (share,) = split(quiz, "first")
    for essay, total in (("Shape.", "1 to mark"), ("Size.", 10)):
        hand_in(quiz, ann=essay)
        send_back(quiz, share, ticked("full"))
        assert quiz.totals() == {"ann": total}
