"""A rotated result takes new rows, and goes into the plots."""

import numpy as np
import pytest
from checks.diagnostics import CARS, R, X
from numpy.testing import assert_allclose

import pca_helpers as h

ROTATED = h.pca(X).varimax(3)


def test_new_rows_get_the_least_squares_scores_on_rs_loadings():
    theirs = np.array(R["varimax"])
    theirs = theirs[:, np.argsort(-(theirs**2).sum(axis=0))]
    theirs *= np.sign((theirs * ROTATED.loadings.to_numpy()).sum(axis=0))
    new = 1.1 * X[:4]
    expected = np.linalg.lstsq(theirs, ((new - X.mean()) / X.std()).T)[0].T
    assert_allclose(ROTATED.transform(new.iloc[:, ::-1]), expected, atol=1e-5)
    assert_allclose(ROTATED.transform(X), ROTATED.scores)


@pytest.mark.parametrize("scale", [True, False])
def test_correlations_are_those_with_the_scores_even_after_a_flip(scale):
    rotated = h.pca(X, scale).varimax(3).flip("RC2")
    expected = np.corrcoef(X.T, rotated.scores.T)[:10, 10:]
    assert_allclose(rotated.correlations, expected)
    assert_allclose(rotated.supplementary(X), expected)
    assert_allclose(rotated.scores, h.pca(X, scale).varimax(3).scores * [1, -1, 1])


def test_the_biplot_of_two_is_the_unrotated_one_turned():
    fit = h.pca(X)
    before, after = h.biplot_coordinates(fit), h.biplot_coordinates(fit.varimax(2))
    assert_allclose(after[0] @ after[1].T, before[0] @ before[1].T)
    assert_allclose(after[1] @ after[1].T, before[1] @ before[1].T)
    assert h.biplot(fit.varimax(2), labels=False).get_xlabel().startswith("RC1 (")


def test_the_scores_plot_draws_rows_new_rows_and_categories():
    ax = h.plot_scores(ROTATED, (3, "RC1"), labels=False, categories=X["am"], new_rows=X[:2])
    scores = ROTATED.scores[["RC3", "RC1"]]
    means, new, rows = (drawn.get_offsets() for drawn in ax.collections)
    assert_allclose(means, scores.groupby(X["am"]).mean())
    assert_allclose(new, scores[:2])
    assert_allclose(rows, scores)


def test_the_plots_of_variables_draw_the_rotated_loadings():
    loadings = ROTATED.loadings["RC2"]
    assert_allclose([bar.get_width() for bar in h.plot_loadings(ROTATED, 2).patches], loadings)
    bars = [bar.get_width() for bar in h.plot_contributions(ROTATED, 2).patches]
    assert_allclose(bars, sorted(100 * loadings**2 / (loadings**2).sum(), reverse=True))
    arrows = h.plot_correlation_circle(ROTATED, supplementary=CARS["mpg"]).collections[0]
    assert_allclose(sorted(arrows.V), sorted(loadings))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: h.plot_scree(ROTATED), "rotated.fit"),
        (lambda: h.plot_cumulative(ROTATED), "rotated.fit"),
        (lambda: h.plot_outliers(ROTATED, 2), "rotated.fit"),
        (lambda: h.kaiser(ROTATED), "rotated.fit"),
        (lambda: h.plot_loadings(ROTATED, intervals=h.bootstrap(X, resamples=20)), "rotated.fit"),
        (lambda: h.biplot(ROTATED, scale=0), "scale=1"),
        (lambda: h.plot_scores(ROTATED, ("PC1", "PC2")), "'RC1'"),
        (lambda: h.plot_scores(ROTATED, (1, 4)), "from 1 to 3"),
        (lambda: h.pca_from_matrix(X.corr()).varimax(2).transform(X), "matrix alone"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(h.InputError, match=words):
        call()
