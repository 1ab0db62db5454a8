"""Markers' own pages, and merging what they send back."""

import json

import pytest
from course_support import quiz_cells, write_solution
from marking_support import ESSAY, Tab, hand_in, send_back, split, ticked

from autograder.commands.drop import drop_exercise
from autograder.commands.link import link_students
from autograder.commands.mark import merge_marks, split_marking
from autograder.common.errors import UserError


def link_ann_to_asmith(quiz):
    quiz.grade(roster=quiz.roster("id,name\nasmith,Alex Smith\n"))
    link_students(quiz.course, "ann", "asmith", quiz.launcher)


@pytest.mark.parametrize("by_question", [True, False])
def test_each_page_holds_only_its_share_and_names_nobody(quiz, by_question):
    essays = {f"login{n}": f"Essay {n}, by login{n} </script><!--" for n in range(5)}
    hand_in(quiz, **essays)
    shares = [json.dumps(share) for share in split(quiz, "first,second", by_question)]
    assert sorted(share.count("Essay") for share in shares) == [2, 3]
    assert all(sum(f"Essay {n}" in share for share in shares) == 1 for n in range(5))
    assert not any("login" in share for share in shares)
    for who in ("9", "a,A", "../up", "0"):
        with pytest.raises(UserError):
            split_marking(quiz.course, quiz.name, who, by_question)


def test_a_later_file_corrects_an_earlier_one_and_undoes_nothing_of_the_instructors(quiz, capsys):
    hand_in(quiz, ann="Size.", bob="Shape.")
    (share,) = split(quiz, "first")
    own = {"id": "own", "points": -2, "text": "Too short."}
    send_back(quiz, share, ticked("own"), items=[own])
    assert quiz.totals() == {"ann": 8, "bob": 8}
    tab = Tab(quiz)
    tab.reprice("own", -1.5)
    tab.mark("ann", ticked("full"))
    send_back(quiz, share, ticked("own"), items=[own])
    assert quiz.totals() == {"ann": 10, "bob": 8.5}
    send_back(quiz, share, ticked("2"), saved=2)
    assert "From first: 1 entered, 1 in conflict" in capsys.readouterr().out
    assert quiz.totals() == {"ann": "1 to mark", "bob": 9.5}
    assert "Markers disagree" in quiz.report()
    send_back(quiz, share, ticked("own"), items=[own])
    assert "2 replaced by a later file" in capsys.readouterr().out
    (rival,) = tab.look().seen["rivals"][ESSAY][tab.handles["ann"]]
    tab.mark("ann", rival["mark"])
    assert quiz.totals()["ann"] == 9.5
    assert tab.seen["rivals"][ESSAY] == {}


def test_a_mark_on_an_answer_that_has_changed_is_shown_and_not_entered(quiz):
    hand_in(quiz, ann="Size.")
    (share,) = split(quiz, "first")
    hand_in(quiz, ann="Shape.")
    send_back(quiz, share, ticked("full"))
    assert quiz.totals() == {"ann": "1 to mark"}
    tab = Tab(quiz)
    assert "Size." in tab.seen["rivals"][ESSAY][tab.handles["ann"]][0]["html"]
    with pytest.raises(UserError, match="outside 0 to 3"):
        send_back(quiz, share, ticked(adjust=30), saved=2)
    with pytest.raises(UserError, match="did not write"):
        send_back(quiz, share | {"share": "another"}, ticked("full"))
    with pytest.raises(UserError, match="Save my marks"):
        merge_marks(quiz.course, [quiz.root / "marking/quiz-first.html"])


def test_a_file_from_an_earlier_split_does_not_overwrite_one_from_a_later(quiz):
    hand_in(quiz, ann="Size.")
    (older,) = split(quiz, "first")
    (quiz.root / "marking/quiz-first.html").unlink()
    (newer,) = split(quiz, "first")
    send_back(quiz, newer, ticked("none"))
    send_back(quiz, older, ticked("full"), saved=2)
    assert quiz.totals() == {"ann": "1 to mark"}
    link_ann_to_asmith(quiz)
    tab = Tab(quiz)
    assert [
        rival["mark"] for rival in tab.seen["rivals"][ESSAY][tab.handles["Alex Smith (asmith)"]]
    ] == [ticked("full")]


def test_a_second_split_leaves_alone_the_pages_that_are_out(quiz):
    hand_in(quiz, ann="Size.")
    split(quiz, "first")
    page = (quiz.root / "marking/quiz-first.html").read_bytes()
    with pytest.raises(UserError, match="still out"):
        split(quiz, "first")
    hand_in(quiz, bob="Shape.")
    (later,) = split(quiz, "first")
    assert "Shape." in str(later)
    assert "Size." not in str(later)
    assert (quiz.root / "marking/quiz-first.html").read_bytes() == page


@pytest.mark.slow
def test_only_another_score_is_a_disagreement_and_every_comment_is_kept(quiz):
    hand_in(quiz, ann="Size.", bob="Shape.")
    (share,) = split(quiz, "first")
    tab = Tab(quiz)
    tab.mark("ann", ticked(adjust=2, comment="Mine."))
    tab.mark("bob", ticked(adjust=None, comment="Mine."))
    send_back(quiz, share, ticked("1", comment="Theirs."))
    assert quiz.totals() == {"ann": 9, "bob": 9}
    both = ticked("1", comment="Mine.\n\nTheirs.")
    assert tab.look().mark_of("ann") == tab.mark_of("bob") == both
    send_back(quiz, share, ticked("full", comment="Corrected."), saved=2)
    assert quiz.totals() == {"ann": "1 to mark", "bob": 10}  # the 2 was the instructor's too
    assert tab.look().mark_of("bob")["comment"] == "Mine.\n\nCorrected."
    send_back(quiz, share, ticked("1", comment="Corrected."), saved=3)
    assert quiz.totals() == {"ann": 9, "bob": 9}


def test_marks_follow_a_link_and_a_drop_and_say_when_an_item_or_the_points_changed(quiz, capsys):
    hand_in(quiz, ann="Size.")
    (share,) = split(quiz, "first")
    Tab(quiz).reprice("1", -2)
    link_ann_to_asmith(quiz)
    drop_exercise(quiz.course, "quiz", "essay")
    send_back(quiz, share, ticked("1"), items=share["rubrics"][ESSAY])
    assert "1 entered with a rubric item that has been edited" in capsys.readouterr().out
    drop_exercise(quiz.course, "quiz", "essay", undo=True)
    assert quiz.totals() == {"asmith": 8}
    cells = quiz_cells()
    cells[-1].metadata.nbgrader["points"] = 2
    write_solution(quiz.root, "quiz", cells)
    send_back(quiz, share, ticked("2"), saved=2, items=share["rubrics"][ESSAY])
    ((rival,),) = Tab(quiz).seen["rivals"][ESSAY].values()
    assert (rival["mark"]["adjust"], rival["points"]) == (2.5, 3)


def test_names_are_hidden_however_they_are_spelt_and_the_answer_is_not(quiz):
    text = "By Bob Jones (98981), Jose Nunez, Mary Doe, jd42. Bob has 686.98981 as PC1."
    quiz.grade({"jonesbob_98981_901_quiz.ipynb": quiz.file(essay=text)})
    quiz.submit("jd42", quiz.worked(essay=text))
    quiz.grade(roster=quiz.roster("id,name\njd42,Mary José Doe Núñez\n"))
    pages = json.dumps(split(quiz, "first"))
    assert "By [name] ([name]), Jose Nunez, Mary Doe, jd42. Bob has 686.98981 as PC1." in pages
    assert "By Bob Jones (98981), [name], [name]. Bob has 686.98981 as PC1." in pages
