"""A class shares the judging of identical answers, and nobody's mark changes by it."""

import pytest

from autograder.autograding.submission import Grader
from autograder.checks.engine.verdict import State, Verdict
from autograder.running.known_verdicts import Exchange, KnownVerdicts
from autograder.sandbox.process import Stopped

RIGHT = [Verdict(State.RIGHT)]


def student(**values):
    """Return an exchange with these variables, and the list of those that it is asked for."""
    asked = []

    def send(request):
        asked.append(request["name"])
        if isinstance(value := values[request["name"]], Stopped):
            raise value
        return value

    return Exchange(send, "the test"), asked


@pytest.fixture
def known():
    verdicts = KnownVerdicts()
    first, _ = student(a=1, b=2)
    first.ask({"name": "a"})
    first.ask({"name": "b"})
    verdicts.remember(first, RIGHT)
    return verdicts


def test_the_same_replies_pass_and_are_all_asked_for(known):
    exchange, asked = student(a=1, b=2)
    assert known.follow(exchange) == RIGHT
    assert asked == ["a", "b"]


@pytest.mark.parametrize("other", [3, 2.0, "2", [2], None])
def test_another_reply_is_left_to_the_test_and_is_not_asked_for_twice(known, other):
    exchange, asked = student(a=1, b=other)
    assert known.follow(exchange) is None
    assert [exchange.ask({"name": name}) for name in "ab"] == [1, other]
    assert asked == ["a", "b"]


def test_a_test_that_asks_something_new_gets_the_reply_to_that(known):
    exchange, _ = student(a=5, c=7)
    assert known.follow(exchange) is None
    assert exchange.ask({"name": "c"}) == 7


def test_a_failure_is_remembered_beside_the_pass(known):
    exchange, _ = student(a=5)
    exchange.ask({"name": "a"})
    known.remember(exchange, [Verdict(State.WRONG)])
    assert known.follow(student(a=5)[0]) == [Verdict(State.WRONG)]
    assert known.follow(student(a=1, b=2)[0]) == RIGHT


def test_a_stop_reaches_the_test_and_no_pass_comes_of_it(known):
    exchange, asked = student(a=Stopped("Too slow."))
    assert known.follow(exchange) is None
    with pytest.raises(Stopped, match="Too slow"):
        exchange.ask({"name": "a"})
    assert asked == ["a"]
    known.remember(exchange, RIGHT)
    assert known.follow(student(a=5)[0]) is None


@pytest.mark.slow
def test_a_test_runs_once_for_those_who_agree_and_wrong_work_still_fails(quiz, tmp_path):
    runs = tmp_path / "runs.txt"
    tally = f"with open({str(runs)!r}, 'a') as _file:\n    _file.write('x')\n"
    quiz.revise(counted=f'from autograder import check\n{tally}check.number("size", 88)')
    grader = Grader(quiz.lesson, quiz.launcher, quiz.course.limits)
    quiz.launcher.prepare([], [quiz.root])
    only_on_scor = "def spectrum(data):\n    return np.linalg.eigvalsh(scor.corr())[::-1]"
    answers = [{}, {"size": "size = 88"}, {"size": "size = 87"}, {"spectrum": only_on_scor}, {}]
    results = [grader.grade({"quiz.ipynb": quiz.file(**own)}, []).result for own in answers]
    totals = [sum(filter(None, result.scores.values())) for result in results]
    assert totals == [7, 7, 5, 3, 7]
    assert runs.read_text() == "xx"


@pytest.mark.slow
def test_the_same_wrong_value_blames_a_function_only_for_one_whose_function_failed(quiz):
    grader = Grader(quiz.lesson, quiz.launcher, quiz.course.limits)
    quiz.launcher.prepare([], [quiz.root])
    size = "size = len(spectrum(scor))"
    wrong = "def spectrum(data):\n    return np.linalg.eigvalsh(data.cov())[::-1]"
    blamed = []
    for own in ({}, {"spectrum": wrong}, {}):
        graded = grader.grade({"quiz.ipynb": quiz.file(size=size, **own)}, [])
        blamed.append("did not pass above" in graded.work["quiz"].marks["counted"].message)
    assert blamed == [False, True, False]
