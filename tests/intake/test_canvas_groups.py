"""Canvas names a group's work after the group, and numbers it after one member."""

import pytest

from autograder.intake.archive import Item
from autograder.intake.layouts import canvas, with_numbered_groups

ROSTER = "id,name,canvas id,group\na1,Ann Lee,101,{0}\nb2,Bo Ek,102,{0}\nc3,Cy Fox,2,\n"


@pytest.mark.parametrize(
    ("paths", "name", "user", "file"),
    [
        (["team_2_101_9001_hw.ipynb"], "team_2", "101", "hw.ipynb"),
        (["team_2_LATE_101_9001_hw.ipynb"], "team_2", "101", "hw.ipynb"),
        (["team_2_101_9001_02_hw.ipynb"], "team_2", "101", "02_hw.ipynb"),
        (["team_2_101_text.html"], "team_2", "101", ""),
        (["owls_2_101_9001_a.ipynb", "owls_3_104_9002_a.ipynb"], "owls_2", "101", "a.ipynb"),
        (["leeann_2_901_2027_hw.ipynb"], "leeann", "2", "2027_hw.ipynb"),
        (["liyang_101_901_2_a.ipynb", "liyang_102_902_2_a.ipynb"], "liyang", "101", "2_a.ipynb"),
    ],
)
def test_a_groups_number_is_not_a_users(paths, name, user, file):
    items = [Item((path,)) for path in paths]
    claim = with_numbered_groups(canvas(items), lambda _: False)[items[0]]
    assert (claim.sender.name, claim.sender.lms_id, claim.name) == (name, user, file)


def test_the_roster_tells_a_numbered_group_of_any_name(quiz):
    files = {"owls_2_101_9001_hw.ipynb": quiz.file(essay="")}
    quiz.grade(files, roster=quiz.roster(ROSTER.format("Owls_2")))
    assert quiz.marks() == {"a1": 7, "b2": 7}


@pytest.mark.slow
@pytest.mark.parametrize("group", ["The Pandas", "Group 1"])
def test_the_term_warns_of_members_who_would_get_nothing(quiz, capsys, group):
    files = {f"{group.lower().replace(' ', '')}_101_9001_hw.ipynb": quiz.file(essay="")}
    quiz.grade(files, roster=quiz.roster(ROSTER.format("")))
    assert "group column" in capsys.readouterr().out
    quiz.term()
    assert "other members get nothing" in capsys.readouterr().out
    quiz.grade(roster=quiz.roster(ROSTER.format(group)))
    assert quiz.marks() == {"a1": 7, "b2": 7}
    quiz.term()
    assert "other members get nothing" not in capsys.readouterr().out
