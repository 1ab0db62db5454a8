"""Small numbers, gaps, dates, threads, and errors whose cause is somewhere else."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from checks.marking import is_right, verdict_in

from autograder import check
from autograder.checks.engine.verdict import State
from pca_helpers import load_dataset, pca


@pytest.mark.parametrize(
    ("given", "expected", "right"),
    [
        (0.0, 3e-7, False),
        (9e-7, 3e-7, False),
        ([0.0, 0.0], [3e-7, 1e-7], False),
        (np.zeros((2, 2)), np.full((2, 2), 3e-7), False),
        (3.0001e-7, 3e-7, True),
        (3.14e-9, np.pi * 1e-9, True),
        (0.0, 2e-16, True),
        (1e-15, 0.0, True),
    ],
)
def test_a_small_number_is_not_zero(given, expected, right):
    assert is_right(given, check.number, expected) == right


DAYS, MONTHS = (pd.date_range("2027-01-01", periods=6, freq=step) for step in ("D", "MS"))
HEIGHTS = np.array([3.0, 1, np.nan, 4, 5, 9])
DRAWINGS = {
    "line": lambda ax, x, y: ax.plot(x, y),
    "points": lambda ax, x, y: ax.scatter(x, y),
    "without the gap": lambda ax, x, y: ax.plot(x[~np.isnan(y)], y[~np.isnan(y)]),
    "pandas": lambda ax, x, y: pd.Series(y, x).plot(ax=ax),
}


def drawn(draw, x, y):
    figure, ax = plt.subplots()
    draw(ax, x, y)
    plt.close(figure)
    ax.set(xlabel="x", ylabel="y")
    return ax


@pytest.mark.parametrize("how", DRAWINGS)
@pytest.mark.parametrize("x", [np.arange(6.0) * 3, DAYS, MONTHS], ids=["numbers", "days", "months"])
def test_a_figure_with_a_gap_or_dates(how, x):
    assert is_right(drawn(DRAWINGS[how], x, HEIGHTS), check.figure, pd.Series(x), HEIGHTS)
    assert not is_right(drawn(DRAWINGS[how], x, np.nan_to_num(HEIGHTS)), check.figure, x, HEIGHTS)
    assert not is_right(drawn(DRAWINGS[how], x + (x[1] - x[0]), HEIGHTS), check.figure, x, HEIGHTS)


def test_bars_and_a_heat_map_with_a_gap():
    heights = pd.Series(HEIGHTS, list("abcdef"))
    assert is_right(
        drawn(lambda ax, _, y: y.plot.bar(ax=ax), None, heights), check.figure, y=heights
    )
    image = HEIGHTS.reshape(2, 3)
    assert is_right(drawn(lambda ax, _, y: ax.imshow(y), None, image), check.figure, image=image)


def defined(code):
    exec(code, namespace := {"__name__": "student"})
    return namespace


@pytest.mark.parametrize(
    "body",
    [
        "return ThreadPoolExecutor().submit(pca, data).result().eigenvalues",
        "got = []; t = Thread(target=lambda: got.append(pca(data))); t.start(); t.join(); return got[0].eigenvalues",
        "return np.linalg.eigvalsh(ThreadPoolExecutor().submit(data.corr).result())[::-1]",
    ],
)
def test_a_thread_does_not_evade_a_by_hand_rule(body):
    namespace = defined(
        "from concurrent.futures import ThreadPoolExecutor\nfrom threading import Thread\n"
        f"import numpy as np\nfrom pca_helpers import pca\ndef f(data):\n    {body}"
    )
    call = check.call("f", load_dataset("scor"), by_hand=True, without=["corr"])
    assert verdict_in(namespace, check.eigenvalues, call).mistake == "not by hand"


def test_an_undefined_name_says_to_run_the_cells_above():
    namespace = defined("def f(data): return np.cov(data)")
    verdict = verdict_in(namespace, check.covariance_matrix, check.call("f", load_dataset("scor")))
    assert "Run the cells above" in verdict.message


@pytest.mark.parametrize(
    ("count", "mistake"),
    [("min(k + 1, 3)", ""), ("3", ""), ("k", "k off by one")],
)
@pytest.mark.parametrize("threshold", [0.93, 0.95])
def test_a_count_names_a_mistake_only_if_it_explains_the_function(count, mistake, threshold):
    namespace = defined(
        f"def f(v, t):\n    k = int((v.cumsum() / v.sum() < t).sum())\n    return {count}"
    )
    values = pca(load_dataset("scor")).eigenvalues.to_numpy()
    verdict = verdict_in(
        namespace,
        check.n_components,
        check.call("f", values, threshold),
        "scor",
        threshold=threshold,
    )
    assert (verdict.state, verdict.mistake) == (State.WRONG, mistake)
    assert "not scaled" not in verdict.message
