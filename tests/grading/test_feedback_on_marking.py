"""What a student reads of a marker's work, and what the report counts of it."""

import random
import re

import pytest
from bs4 import BeautifulSoup
from course_support import Quiz, run
from marking_support import NO_MARK, Tab, hand_in, ticked
from nbconvert.filters import markdown2html

from autograder.commands.pages import catch_up_pages
from autograder.common.markdown import literal_markdown, typed_html, typed_markdown
from autograder.gradebook import decisions
from autograder.gradebook.rubrics import NO_MARKS, ticked_score, within
from autograder.notebooks.guides import RubricItem
from autograder.record.marks import CellScore, ManualMark
from autograder.reports.outcome import Part
from autograder.running.marks import AutomaticMark


@pytest.fixture(scope="module")
def graded(tmp_path_factory, launcher):
    quiz = Quiz(tmp_path_factory.mktemp("feedback") / "course", launcher)
    hand_in(quiz, ann="It is size.", bo="It is shape.", cy="It is noise.")
    return quiz


@pytest.fixture
def term(graded, tmp_path):
    return graded.copy_to(tmp_path / "course")


def words_of(html):
    return " ".join(BeautifulSoup(html, "html.parser").get_text().split())


@pytest.mark.parametrize(
    ("mark", "expected"),
    [
        (ticked("none"), "0 / 3. −3The marker read your answer, and chose “No marks”."),
        (NO_MARK | {"adjust": 1.5}, "entered this mark without the rubric. The marker left no"),
        (ticked("1", adjust=-0.5), "1.5 / 3. −1Quote the loadings. −0.5The marker's own"),
    ],
)
def test_every_manual_mark_is_explained(term, mark, expected):
    assert not Tab(term).mark("ann", mark)
    catch_up_pages(term.course)
    assert expected in words_of(term.feedback())


@pytest.mark.parametrize("seed", range(40))
def test_the_steps_add_up_to_the_mark(seed):
    rng = random.Random(seed)
    rubric = tuple(RubricItem(str(n), rng.choice([-3, -1, -0.5, 0, 1]), "Why.") for n in range(4))
    items = tuple(rng.sample([NO_MARKS, "full", "0", "1", "2", "3"], rng.randint(1, 4)))
    adjust = rng.choice([0, 0, -1, 0.5, 5])
    score = within(ticked_score(items, rubric, 3) + adjust, 3)
    grade = CellScore(None, ManualMark(score, items=items, adjust=adjust))
    part = Part("Marked by hand", 3, grade, AutomaticMark(None), rubric)
    assert 3 + sum(points for points, _ in part.steps) == pytest.approx(score)


@pytest.mark.parametrize("points", [1, 2])
def test_the_diagnosis_outlasts_an_override(term, points):
    term.score(term.worked(size="size = 'many'"))
    diagnosis = term.work()["quiz"].marks["counted"].message.replace("`", "")
    term.mark_cell("ann", "counted", points)
    term.export()
    assert diagnosis
    assert f"The check had given 0 / 2. {diagnosis}" in words_of(term.feedback())


def test_what_to_reteach_counts_rubric_ticks(term):
    tab = Tab(term)
    for student, items in (("ann", ["1", "2"]), ("bo", ["1"]), ("cy", ["none"])):
        tab.mark(student, ticked(*items))
    term.export()
    rows = [words_of(str(row)) for row in BeautifulSoup(term.report(), "html.parser")("tr")]
    assert [row for row in rows if "From the rubric" in row] == [
        "Quote the loadings. From the rubric: −1 2 Written answer ann, bo",
        "Say that the sign is arbitrary. From the rubric: −0.5 1 Written answer ann",
        "Answered, but given no marks From the rubric 1 Written answer cy",
    ]


@pytest.mark.slow
def test_any_command_puts_right_the_feedback_that_a_closed_terminal_left(term):
    Tab(term).mark("ann", ticked("1", comment="Said before the terminal closed."))
    run("attempts", "quiz", "bo", cwd=term.root)
    assert "Said before the terminal closed." in term.feedback()
    assert "Quote the <em>loadings" in term.report()


@pytest.mark.parametrize("render", [typed_html, lambda text: markdown2html(typed_markdown(text))])
def test_typed_text_keeps_its_arithmetic_its_lines_and_its_emphasis(render):
    for text in ("2*3*4", "x**2 + y**2", "(a+b)*(c)*-1", "2 * 3 * 4", "n<p and n>p"):
        assert words_of(render(text)) == text
    assert words_of(render("`2*3*4`\n\n```\na*b*c\nd\n```")) == "2*3*4 a*b*c d"
    assert re.search(r"one<br ?/?>\s*two", render("one\ntwo"))
    assert "<strong>2*3</strong> and <em>so</em>" in render("**2*3** and *so*")


def test_a_sentence_that_an_editor_wrapped_is_not_broken():
    assert typed_html("many words " * 9 + "and\nmore.\nA new line.").count("<br>") == 1


@pytest.mark.slow
def test_evidence_that_is_set_aside_leaves_the_report(term):
    essay = " ".join(f"word{number} follows" for number in range(40))
    for student in ("ann", "bo"):
        term.submit(student, term.worked(essay=essay))
    term.grade()
    assert "Some work looks copied" in term.report()
    term.decide(decisions.set_evidence_aside, ["ann", "bo"], "", True)
    catch_up_pages(term.course)
    assert "Some work looks copied" not in term.report()
    assert "You have set aside 1 piece" in term.report()


def test_a_checks_message_is_text_in_a_notebook():
    text = "2*3*4 <b>_a_</b> [x](y) | # & `a_b * c`"
    assert words_of(markdown2html(literal_markdown(text))) == text.replace("`", "")
