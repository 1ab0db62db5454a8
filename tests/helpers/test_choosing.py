import numpy as np
import pytest
from numpy.testing import assert_allclose

from pca_helpers import (
    compare_rules,
    elbow,
    kaiser,
    load_dataset,
    parallel_analysis,
    pca,
    pca_from_matrix,
    variance_threshold,
)


@pytest.mark.parametrize(
    ("name", "columns", "expected"),  # Kaiser, elbow, 80 %, 90 %, parallel analysis
    [
        ("scor", 5, [1, 2, 3, 4, 1]),
        ("iris", 4, [1, 2, 2, 2, 1]),
        ("mtcars", 11, [2, 3, 2, 4, 2]),
        ("usarrests", 4, [1, 2, 2, 3, 1]),
    ],
)
def test_the_table_gives_what_each_rule_makes_of_rs_eigenvalues(name, columns, expected):
    assert compare_rules(load_dataset(name).iloc[:, :columns])["k"].tolist() == expected


def test_independent_predictors_fool_kaiser_but_not_parallel_analysis():
    table = compare_rules(load_dataset("meadow").iloc[:, :8])
    assert table.loc[["Kaiser", "90 % of variance"], "k"].tolist() == [4, 7]
    assert table.loc["Parallel analysis"].tolist() == [0, 0]


def test_rules_that_do_not_apply_are_left_out_of_the_table():
    fit = pca_from_matrix(load_dataset("scor").cov(), scale=False)
    assert list(compare_rules(fit).index) == ["Elbow", "80 % of variance", "90 % of variance"]


def test_rounding_error_decides_no_rule():
    assert kaiser(pca_from_matrix(np.eye(5))) == 0
    fit = pca_from_matrix(np.diag([7.0, 1, 1, 1]), scale=False)
    assert [variance_threshold(fit, share) for share in (0.7, 0.8, 0.9, 1)] == [1, 2, 3, 4]
    assert elbow(fit) == 2


@pytest.mark.parametrize(("n", "p", "scale"), [(30, 5, True), (6, 12, True), (30, 4, False)])
def test_the_threshold_is_that_of_simulating_whole_tables(n, p, scale):
    rng = np.random.default_rng(1)
    data = rng.normal(size=(n, p)) * np.arange(1, p + 1)
    sd = np.ones(p) if scale else data.std(axis=0, ddof=1)
    noise = [np.corrcoef(rng.normal(size=(p, n))) * np.outer(sd, sd) for _ in range(2000)]
    expected = np.quantile(np.linalg.eigvalsh(noise)[:, ::-1], 0.95, axis=0)[: min(n, p)]
    found = parallel_analysis(pca(data, scale), simulations=2000).threshold
    assert_allclose(found, expected, rtol=0.04, atol=1e-9)


def test_parallel_analysis_stops_at_the_first_failure():
    r = np.kron(np.eye(4), [[1, 0.3], [0.3, 1]])  # four eigenvalues of 1.3
    result = parallel_analysis(pca_from_matrix(r, n=100))
    assert result.eigenvalues["PC4"] > result.threshold["PC4"]
    assert result.k == 0


def test_the_seed_fixes_the_result():
    first, again, other = (parallel_analysis(load_dataset("scor"), seed=s) for s in (3, 3, 4))
    assert first.threshold.equals(again.threshold)
    assert not first.threshold.equals(other.threshold)
