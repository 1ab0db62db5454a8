"""Markers' own pages, and merging what they send back."""

import json

import pytest
from marking_support import ESSAY, Tab, hand_in, send_back, split, ticked

from autograder.commands.mark import merge_marks, split_marking
from autograder.common.errors import UserError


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
    with pytest.raises(UserError, match="A later file"):
        send_back(quiz, share, ticked("own"), items=[own])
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
    with pytest.raises(UserError, match="did not write"):
        send_back(quiz, share | {"share": "another"}, ticked("full"))
    with pytest.raises(UserError, match="Save my marks"):
        merge_marks(quiz.course, [quiz.root / "marking/quiz-first.html"])
