"""What never passes, what never costs a mark, and how a verdict reaches the student or nbgrader."""

import base64
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import ANY, MagicMock

import numpy as np
import pandas as pd
import pytest
from checks.marking import is_right, verdict_in, verdict_on
from checks.student import SETTINGS, work
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder import check
from autograder.checks.engine import calls, in_notebook, problem
from autograder.checks.engine.verdict import CheckFailed, State, Verdict
from autograder.values.reach import is_out_of_reach
from pca_helpers import InputError, load_dataset

SCOR = SETTINGS["scor"].table
FIT = work(SCOR)
KINDS = {
    check.standardised: FIT.z,
    check.correlation_matrix: np.corrcoef(FIT.z.T),
    check.eigenvalues: FIT.values,
    check.pve: FIT.pve,
    check.cumulative_pve: FIT.pve.cumsum(),
    check.loadings: FIT.vectors,
    check.scores: FIT.scores,
    check.variable_correlations: FIT.correlations,
    check.contributions: 100 * FIT.vectors**2,
}


def agreeable(base):
    members = {"__eq__": lambda *_: True, "__hash__": lambda _: 0, "__sub__": lambda *_: 0}
    return type("Agreeable", (base,), members)


@pytest.mark.parametrize("kind", KINDS)
def test_hollow_answers_never_pass(kind):
    right = KINDS[kind]
    assert is_right(right, kind, "scor")
    one_gap = right.copy()
    one_gap.flat[-1] = np.nan
    for answer in (
        one_gap,
        np.ma.masked_equal(right, right.flat[0]),
        right * np.inf,
        right * 0,
        right * (1 + 1j),
        right > 0,
        right.astype(str),
        right[:0],
        right[:1],
        right[:-1],
        right[None, None],
        right.flat[0],
        np.stack([right, right]),
        abs(right) if right.min() < 0 else -right,
        np.zeros_like(right).view(agreeable(np.ndarray)),
        [agreeable(float)(0)] * len(right),
        np.full(right.shape, ANY),
        [],
        {},
        pd.DataFrame(),
        None,
    ):
        assert verdict_on(answer, kind, "scor").state is State.WRONG, answer


@pytest.mark.parametrize(
    "answer",
    [ANY, MagicMock(), agreeable(object)(), agreeable(str)("z"), agreeable(int)(9), np.nan],
)
def test_objects_that_equal_everything_never_pass(answer):
    assert not is_right(answer, check.number, 3)
    assert not is_right(answer, check.names, "Ohio")
    assert not is_right(answer, check.choice, "a", {"a": "Yes.", "b": "No."})
    assert not is_right(answer, check.n_components, "scor")


def test_a_constant_is_not_broadcast():
    assert not is_right(1.0, check.array, np.ones(4))
    assert not is_right(np.ones(4), check.number, 1.0)
    assert not is_right(np.ones(4), check.array, np.ones((4, 4)))
    assert not is_right(True, check.number, 1)


PRELUDE = """
import functools, logging, sys, warnings
import numpy as np
from sklearn import decomposition
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
import pca_helpers
def by_hand(data): return np.linalg.eigvalsh(np.corrcoef(data.T))[::-1]
"""


def marked(code, **options):
    namespace = {"__name__": "__main__"}
    exec(PRELUDE + code, namespace)
    return verdict_in(namespace, check.eigenvalues, check.call("f", check.unseen(3), **options))


@pytest.mark.parametrize(
    "code",
    [
        "def f(data): return pca_helpers.pca(data).eigenvalues",
        "from pca_helpers import pca as mine\ndef f(data): return mine(data).eigenvalues",
        "def g(data): return pca_helpers.pca(data)\ndef f(data): return g(data).eigenvalues",
        "def f(data):\n def g(): return pca_helpers.pca(data)\n return g().eigenvalues",
        "def f(data): return data.pipe(pca_helpers.pca).eigenvalues",
        "f = lambda data: getattr(__import__('pca_helpers'), 'pca')(data).eigenvalues",
        "f = pca_helpers.pca",
        "f = functools.partial(pca_helpers.decomposition.principal_axes)",
        "class F:\n def __call__(self, data): return pca_helpers.pca(data).eigenvalues\nf = F()",
        "def f(data):\n steps = make_pipeline(StandardScaler(), decomposition.PCA())\n"
        " return steps.fit(data)[-1].explained_variance_",
        "def f(data, how=pca_helpers.pca): return how(data).eigenvalues",
        "def f(data, *, how=pca_helpers.pca): return how(data).eigenvalues",
        "f = (lambda how: lambda data: how(data).eigenvalues)(pca_helpers.pca)",
        "ways = [pca_helpers.pca]\ndef f(data): return ways[0](data).eigenvalues",
        "def f(data): return f.how(data).eigenvalues\nf.how = pca_helpers.pca",
        "def f(data): return globals()['pca_' + 'helpers'].pca(data).eigenvalues",
        "def f(data): return eval('pca_helpers.pca')(data).eigenvalues",
        "model = decomposition.PCA()\ndef f(data): return model.fit(data).explained_variance_",
        "PCA = decomposition.PCA\ndef f(data): return PCA().fit(data).explained_variance_",
        "@functools.cache\ndef g(): return pca_helpers.pca(np.eye(3))\ndef f(data): return g()",
        "def f(data):\n from autograder.checks.engine.problem import Problem\n"
        " return Problem(data, True, []).right.eigenvalues",
    ],
)
def test_handing_the_work_over_fails_with_that_reason(code):
    verdict = marked(code, by_hand=True)
    assert (verdict.state, verdict.mistake) == (State.WRONG, "not by hand")
    assert any(f"`{name}`" in verdict.diagnosis for name in calls.BY_HAND)


@pytest.mark.parametrize(
    "code",
    [
        "f = by_hand",
        "def pca(data): return by_hand(data)\ndef f(data): return pca(data)",
        "def f(data):\n import pca_helpers, sklearn.decomposition\n return by_hand(data)",
        "def f(data):\n pca_helpers.load_dataset('scor')\n return by_hand(data)",
        "def f(data): return by_hand(StandardScaler().fit_transform(data))",
        "def f(data):\n data -= data.mean()\n return by_hand(data)",
        "def f(data): return by_hand(data)[...]",
    ],
)
def test_honest_work_is_not_taken_for_delegation(code):
    assert marked(code, by_hand=True).state is State.RIGHT


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("corr", "data.corr()"),
        ("std", "data.std()"),
        ("std", "data.to_numpy().std(axis=0)"),
        ("cov", "np.cov(data.T)"),
        ("numpy.cov", "np.cov(data.T)"),
        ("StandardScaler", "StandardScaler()"),
        ("cross_val_score", "cross_val_score(decomposition.PCA(), data)"),
    ],
)
def test_a_function_is_banned_only_where_the_student_calls_it(name, use):
    assert marked("f = by_hand", without=[name]).state is State.RIGHT  # corrcoef itself calls cov
    verdict = marked(f"def f(data):\n {use}\n return by_hand(data)", without=[name])
    assert f"`{name}`" in verdict.diagnosis


@pytest.mark.parametrize(
    "code",
    [
        "",
        "f = ...",
        "def f(data): return ...",
        "def f(data):\n 'Its eigenvalues.'\n z = np.asarray(data)\n return ...",
        "def f(data): ...",
        "def f(data):\n 'Its eigenvalues.'\n pass",
        "def f(data): return ..., ...",
        "def f(data): raise NotImplementedError()",
    ],
)
def test_a_stub_is_not_attempted(code):
    assert marked(code).state is State.UNATTEMPTED


def test_the_visible_part_of_a_hidden_test():
    assert verdict_on(lambda data: ..., check.hidden).state is State.UNATTEMPTED
    assert verdict_on(lambda data: data[..., 0][...], check.hidden).state is State.HIDDEN


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def f(data): print(by_hand(data))", "returned nothing"),
        ("f = 3", "should be a function"),
        ("def f(data): sys.exit()", "stopped with an error"),
        ("def f(): return 1", "stopped with an error"),
        ("def f(data): return f(data)", "RecursionError"),
        ("def f(data): return by_hand(pca_helpers.load_dataset('scor'))", "wrong shape"),
    ],
)
def test_a_faulty_function_is_told_why(code, words):
    verdict = marked(code)
    assert verdict.state is State.WRONG
    assert words in verdict.message


@pytest.mark.parametrize(
    "leak", ["raise ValueError(s)", "raise type(s, (Exception,), {})", "return s"]
)
def test_a_function_cannot_carry_its_data_out_of_the_detail(leak):
    verdict = marked(f"def f(data):\n s = 'LEAK' + str(data.iloc[0, 0])\n {leak}")
    assert "LEAK" not in verdict.diagnosis + verdict.advice + verdict.mistake


def test_each_returned_value_is_marked_by_itself():
    namespace = {"f": lambda data: (work(data).values, work(data).vectors.T, ...)}
    call = check.call("f", check.unseen(2))
    assert verdict_in(namespace, check.eigenvalues, call[0]).state is State.RIGHT
    assert verdict_in(namespace, check.loadings, call[1]).mistake == "transposed"
    assert verdict_in(namespace, check.scores, call[2]).state is State.UNATTEMPTED
    assert "several values" in verdict_in(namespace, check.scores, call[3]).message


def test_stacked_values_are_several_and_a_failure_says_which():
    table = check.unseen(2)
    squares = work(table).scores ** 2
    t2 = (squares / work(table).values)[:, :2].sum(axis=1)
    namespace, call = {"f": lambda _: np.array([t2, t2])}, check.call("f", table)
    assert verdict_in(namespace, check.distances, call[0], k=2, measure="t2").state is State.RIGHT
    verdict = verdict_in(namespace, check.distances, call[1], k=2, measure="q")
    assert verdict.message.startswith("Checking the second value returned, Q: This is the other")
    assert "several values" in verdict_in({"f": lambda _: squares}, check.scores, call[0]).message


def test_a_function_gets_its_arguments_as_they_were_given():
    iris = load_dataset("iris")

    def f(table, column, array, k):
        pd.testing.assert_frame_equal(table, iris, check_index_type=False)
        pd.testing.assert_series_equal(column, iris["Sepal.Width"], check_index_type=False)
        array += 1
        return k

    call = check.call("f", iris, iris["Sepal.Width"], np.eye(2), k=3)
    assert verdict_in({"f": f}, check.number, call, 3).state is State.RIGHT


def test_output_and_warnings_never_cost_a_mark(capfd):
    noise = (
        "def f(data):\n print('out'); print('err', file=sys.stderr); np.ones(1) / 0\n"
        " warnings.warn('careful'); logging.getLogger('mine').error('logged')\n"
        " return by_hand(data)"
    )
    with warnings.catch_warnings(action="error"):
        assert marked(noise, by_hand=True).state is State.RIGHT
        with np.errstate(all="raise"):
            assert verdict_on([1e-320] * 5, check.eigenvalues, "scor").state is State.WRONG
    assert capfd.readouterr() == ("", "")


@pytest.fixture
def run(capsys, monkeypatch):
    """Run a cell in IPython, and return its error, if any, and what it printed."""
    monkeypatch.delenv("NBGRADER_EXECUTION", raising=False)
    monkeypatch.setattr(in_notebook, "latest", {})
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}))
    monkeypatch.setattr(in_notebook, "get_ipython", lambda: shell)
    monkeypatch.setattr(in_notebook, "display", print)

    def run_cell(code, history=True):
        result = shell.run_cell(f"from autograder import check\n{code}", store_history=history)
        assert result.result is None  # nbgrader would take it for the score
        return result.error_in_exec, capsys.readouterr().out

    return run_cell


def test_a_check_only_raises_under_nbgrader(run, monkeypatch):
    run("right, wrong, blank = 3, 4, ...")
    cells = [f"check.number('{name}', 3)" for name in ("right", "wrong", "blank", "absent")]
    errors, shown = zip(*map(run, cells), strict=True)
    assert errors == (None,) * 4
    assert [text.split(":")[0] for text in shown] == [
        "✔ Right",
        "✘ Not yet",
        *["○ Not attempted"] * 2,
    ]
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    errors, shown = zip(*map(run, cells), strict=True)
    assert [type(error) for error in errors] == [type(None), *[CheckFailed] * 3]
    assert "Traceback" not in shown[1]
    assert run("check.hidden('wrong')")[0] is None


def test_nothing_follows_a_cross_and_a_cross_explains_the_tick_before_it(run):
    cell = "a = 1\nfor right in {}: check.number('a', right)\ncheck.hidden('a')"
    assert [line[0] for line in run(cell.format([2, 1, 3]))[1].splitlines()] == ["✘"]
    tick, cross = run(cell.format([1, 2, 1]))[1].splitlines()
    assert tick.startswith("✔")
    assert "The tick above is for an earlier test" in cross


def test_the_summary_lists_an_answer_once_and_as_right_only_if_every_cell_passed(run):
    run("a = 1")
    cells = ["check.number('a', 2)", "check.number('a', 1 + 1)"]
    for cell in cells:
        run(cell)
    run("a = 2")
    for cell, line in zip(cells, ["✘ Not yet: `a`", "✔ Right: `a`"], strict=True):
        run(cell)
        assert run("check.summary()")[1].splitlines()[1:] == [line]


def test_a_hidden_tests_cell_counts_only_where_there_is_no_visible_check(run):
    for cell in ("check.number('a', 2)", "check.hidden('a')", "check.hidden('b')"):
        run(cell)
    assert run("check.summary()")[1].startswith("0 of the 2")
    for cell in ("a = b = 2", "check.number('a', 2)", "check.hidden('b')"):
        run(cell)
    assert run("check.summary()")[1].splitlines()[1:] == [
        "✔ Right: `a`",
        "◇ Marked after you hand in: `b`",
    ]


@pytest.mark.parametrize("history", [True, False])
def test_a_cell_says_each_thing_once_in_each_run(run, history):
    for _ in range(2):
        shown = run("a = 2\nfor expected in (2, 2, 3, 3): check.number('a', expected)", history)[1]
        assert (shown.count("✔ Right"), shown.count("✘ Not yet")) == (1, 1)


def test_the_summary_tells_cells_apart_without_a_history(run):
    for cell in ("a = 1", "check.number('a', 2)", "check.number('a', 1)"):
        run(cell, history=False)
    assert run("check.summary()")[1].splitlines()[1:] == ["✘ Not yet: `a`"]


def test_a_sealed_check_sees_the_notebook(run):
    code = base64.b64encode(b"from autograder import check\ncheck.number('a', 2)").decode()
    assert run(f"a = 2\ncheck.sealed('{code}')")[1].startswith("✔ Right")


def test_the_states_differ_without_colour_and_text_stays_text():
    assert len({Verdict(state).heading[0] for state in State}) == len(State)
    page = Verdict(State.WRONG, detail="`<script>` & <b>")._repr_html_()
    assert "<code>&lt;script&gt;</code> &amp; &lt;b&gt;" in page


def test_threads_get_their_own_verdicts():
    problem.forget()
    cases = [(kind, sign) for kind in KINDS for sign in (1, 3)] * 3
    with ThreadPoolExecutor(6) as pool:
        marks = list(
            pool.map(lambda case: is_right(KINDS[case[0]] * case[1], case[0], "scor"), cases)
        )
    assert marks == [sign == 1 for _, sign in cases]


def test_a_table_that_changes_is_analysed_afresh():
    table = SCOR.astype(float)
    assert is_right(FIT.values, check.eigenvalues, table)
    table.iloc[0, 0] = 500
    assert not is_right(FIT.values, check.eigenvalues, table)
    assert is_right(work(table).values, check.eigenvalues, table)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (check.eigenvalues, {}),
        (check.eigenvalues, {"of": "scor", "k": 6}),
        (check.eigenvalues, {"of": "scor", "k": 0}),
        (check.reconstruction, {"of": "scor", "k": 1, "row": "nobody"}),
        (check.reconstruction, {"of": "scor", "k": 1, "units": "metric"}),
        (check.scores, {"of": "scor", "new": SCOR[["mec"]]}),
        (check.n_components, {"of": "scor", "threshold": 90}),
        (check.cv_error, {"of": "scor", "response": "sta", "m": 5}),
    ],
)
def test_an_authors_slip_is_an_error_not_a_mark(kind, options):
    with pytest.raises(InputError):
        verdict_on(1, kind, **options)


@pytest.mark.parametrize(
    ("given", "right", "blames_positions"),
    [
        ([1, 17], ["Alaska", "Ohio"], True),
        (["Alaska", "Utah"], ["Alaska", "Ohio"], False),
        ([1, 17], [1, 81], False),
    ],
)
def test_wrong_names_are_called_positions_only_if_they_may_be(given, right, blames_positions):
    verdict = verdict_on(given, check.names, right)
    assert verdict.state is not State.RIGHT
    assert ("positions" in verdict.advice) is blames_positions


def test_only_a_function_that_might_hand_the_work_over_is_slowed_by_watching():
    namespace = {"__name__": "__main__"}
    exec(PRELUDE + "def f(data): return by_hand(data - data.mean())", namespace)
    assert is_out_of_reach(calls.BY_HAND, namespace, "f")
    assert not is_out_of_reach(["corrcoef"], namespace, "f")
    assert not is_out_of_reach(["numpy.linalg"], namespace, "f")
    exec("def by_hand(data): return StandardScaler().fit_transform(data)", namespace)
    assert is_out_of_reach(["pca_helpers"], namespace, "f")
    assert not is_out_of_reach(["sklearn.decomposition"], namespace, "f")
