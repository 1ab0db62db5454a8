"""Weighted rows: against FactoMineR, against repeated rows, and what refuses them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pca_helpers as h

R = json.loads((Path(__file__).parents[1] / "reference/diagnostics/weighted.json").read_bytes())
CARS = h.load_dataset("mtcars")
X = CARS[R["columns"]]
WEIGHTS = pd.Series(R["weights"], X.index)
FIT = h.pca(X, weights=WEIGHTS)


@pytest.mark.parametrize("scale", [True, False])
def test_against_factominer_up_to_its_divisor(scale):
    fit, theirs = h.pca(X, scale, WEIGHTS), R["scaled" if scale else "unscaled"]
    signs = np.sign((fit.loadings.to_numpy() * theirs["loadings"]).sum(axis=0))
    divisors = 31 / 32  # ours is n - 1, and FactoMineR's is n
    stretch = divisors**-0.5 if scale else 1
    for name, ours in {
        "center": fit.center,
        "eigenvalues": fit.eigenvalues * (1 if scale else divisors),
        "loadings": fit.loadings * signs,
        "scores": fit.scores * signs * stretch,
        "correlations": fit.correlations * signs,
        "row_cos2": fit.row_cos2,
        "row_contributions": fit.row_contributions,
        "supplementary": fit.supplementary(CARS["mpg"]) * signs,
        "category_means": fit.category_means(CARS["gear"]) * signs * stretch,
    }.items():
        assert_allclose(ours, theirs[name], rtol=1e-9, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shape", [(20, 5), (7, 15)])
def test_whole_weights_are_repeated_rows(shape, scale):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=shape) * rng.uniform(1, 9, shape[1]))
    other = pd.Series(rng.normal(size=len(table))).mask(table.index == 2)
    counts = rng.integers(1, 6, len(table))
    rows = table.index.repeat(counts)
    weighted, repeated = h.pca(table, scale, counts), h.pca(table.loc[rows].to_numpy(), scale)
    assert_allclose(weighted.center, repeated.center)
    assert_allclose(weighted.pve[:4], repeated.pve[:4])
    assert_allclose(weighted.loadings.iloc[:, :4], repeated.loadings.iloc[:, :4])
    assert_allclose(weighted.reconstruct(2).loc[rows], repeated.reconstruct(2))
    assert_allclose(weighted.varimax(3).correlations, repeated.varimax(3).correlations, atol=1e-6)
    assert_allclose(
        weighted.supplementary(other).iloc[:, :4],
        repeated.supplementary(other[rows].to_numpy()).iloc[:, :4],
    )


def test_only_the_ratios_matter_and_a_series_is_matched_by_name():
    assert_allclose(h.pca(X, weights=[7] * 32).scores, h.pca(X).scores, atol=1e-12)
    assert_allclose(h.pca(X, weights=1e307 * WEIGHTS[::-1]).scores, FIT.scores, atol=1e-12)
    assert_allclose(FIT.transform(X), FIT.scores, atol=1e-12)


def test_the_weights_are_declared_and_survive_a_flip():
    assert "32 weighted rows" in repr(FIT.flip(2))
    assert "Parallel analysis" not in h.compare_rules(FIT).index


@pytest.mark.parametrize(
    "call",
    [
        lambda: h.parallel_analysis(FIT),
        lambda: h.plot_scree(FIT, parallel=h.parallel_analysis(X, simulations=5)),
        lambda: h.plot_scree(FIT, intervals=h.bootstrap(X, resamples=20)),
        lambda: h.plot_loadings(FIT, intervals=h.bootstrap(X, resamples=20)),
        lambda: h.distance_limits(FIT, 2),
        lambda: h.plot_outliers(FIT, 2),
        lambda: h.plot_scores(FIT, ellipses=True),
        lambda: h.biplot(FIT.varimax(2), ellipses=True),
    ],
)
def test_what_would_count_rows_equally_refuses(call):
    with pytest.raises(h.InputError, match="cannot honour weights"):
        call()


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        ("wt", "not its name"),
        (2, "one value for each of the 32 rows"),
        (WEIGHTS[1:], "one value for each of the 32 rows"),
        (WEIGHTS.reset_index(drop=True), "other row names"),
        (WEIGHTS.astype(str), "must be numbers"),
        *(
            (WEIGHTS.mask(X.index == "Valiant", bad), "positive.*'Valiant'")
            for bad in (0, -1, np.nan, np.inf)
        ),
    ],
)
def test_unusable_weights(weights, words):
    with pytest.raises(h.InputError, match=words):
        h.pca(X, weights=weights)
