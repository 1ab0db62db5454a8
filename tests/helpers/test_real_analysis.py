"""Gaps, outliers, stability and rotation: against R, and by simulation."""

import numpy as np
import pandas as pd
import pytest
from checks.diagnostics import CARS, GAPPY, R, X

import pca_helpers as h

FIT = h.pca(X)


def population(p, seed=0):
    """Return a way to draw normal rows with three factors, and their covariance matrix."""
    rng = np.random.default_rng(seed)
    weights, noise = rng.normal(size=(3, p)) * [[2], [1.2], [0.7]], rng.uniform(0.5, 1.5, p)

    def draw(n):
        return rng.normal(size=(n, 3)) @ weights + rng.normal(size=(n, p)) * noise

    return draw, weights.T @ weights + np.diag(noise**2)


def test_against_r():
    distances = FIT.distances(3)
    for ours, name in (
        (FIT.supplementary(CARS["mpg"][::-1]), "supplementary"),
        (FIT.supplementary(CARS["mpg"].to_numpy()), "supplementary"),
        (FIT.row_cos2, "row_cos2"),
        (FIT.row_contributions, "row_contributions"),
        (distances["t2"], "t2"),
        (FIT.distances(3, X)["q"], "q"),
    ):
        np.testing.assert_allclose(abs(ours), np.abs(R[name]), atol=1e-9)
    np.testing.assert_allclose(h.impute(GAPPY, 3), R["imputed"], atol=1e-6)
    rotated, theirs = FIT.varimax(3), np.array(R["varimax"])
    theirs = theirs[:, np.argsort(-(theirs**2).sum(axis=0))]
    np.testing.assert_allclose(
        rotated.loadings, theirs * np.sign((theirs * rotated.loadings).sum().to_numpy()), atol=1e-6
    )
    np.testing.assert_allclose(np.corrcoef(X.T, rotated.scores.T)[:10, 10:], rotated.loadings)
    assert rotated.pve.sum() == pytest.approx(FIT.cumulative_pve["PC3"])


def test_parts_add_up_and_categories_average():
    for row in ("Valiant", X.loc["Valiant"]):
        at = X.index.get_loc("Valiant")
        assert FIT.distance_parts(3, row).sum().tolist() == pytest.approx([R["t2"][at], R["q"][at]])
    manual = X[X["am"] == 1].mean()
    np.testing.assert_allclose(FIT.category_means(X["am"]).loc[[1]], FIT.transform(manual))


@pytest.mark.parametrize(("n", "p"), [(30, 6), (200, 20), (40, 100)])
def test_limits_raise_false_alarms_at_about_their_rate(n, p):
    draw, rates = population(p)[0], []
    for fit in (h.pca(draw(n)) for _ in range(30)):
        rates.append(
            [
                *(fit.distances(3) > h.distance_limits(fit, 3)).mean(),
                *(fit.distances(3, draw(200)) > h.distance_limits(fit, 3, new=True)).mean(),
            ]
        )
    np.testing.assert_allclose(np.mean(rates, axis=0), 0.05, atol=0.025)


@pytest.mark.parametrize("scale", [True, False])
def test_intervals_cover_the_population(scale):
    draw, matrix = population(8)
    truth, covered = h.pca_from_matrix(matrix, scale), []
    for seed in range(80):
        found = h.bootstrap(draw(150), k=1, scale=scale, resamples=120, seed=seed)
        loadings = truth.loadings["PC1"] * np.sign(
            truth.loadings["PC1"] @ found.fit.loadings["PC1"]
        )
        covered.append(
            [
                found.eigenvalues["low"].iloc[0]
                < truth.eigenvalues.iloc[0]
                < found.eigenvalues["high"].iloc[0],
                found.pve["low"].iloc[0] < truth.pve.iloc[0] < found.pve["high"].iloc[0],
                loadings.between(found.loadings_low["PC1"], found.loadings_high["PC1"]).mean(),
            ]
        )
    assert all(0.88 <= rate < 1 for rate in np.mean(covered, axis=0))


def test_equal_variances_are_too_close_and_distant_ones_are_not():
    rng = np.random.default_rng(0)
    tables = (rng.normal(size=(200, 4)) * [5, 2, 2, 0.5] for _ in range(20))
    found = [h.bootstrap(table, scale=False, resamples=100).too_close for table in tables]
    assert found.count([("PC2", "PC3")]) >= 17


@pytest.mark.parametrize("shape", [(150, 12), (25, 60)])
def test_impute_finds_k_and_leaves_what_was_measured(shape):
    whole = pd.DataFrame(population(shape[1])[0](shape[0]) + 1e9).assign(same=1.0)
    gaps = np.random.default_rng(1).random(whole.shape) < 0.08
    filled, means = h.impute(whole.mask(gaps)), h.impute(whole.mask(gaps), 0)
    assert (filled.to_numpy()[~gaps] == whole.to_numpy()[~gaps]).all()
    assert 2 <= filled.attrs["k"] <= 5
    assert np.linalg.norm(filled - whole) < 0.7 * np.linalg.norm(means - whole)


@pytest.mark.parametrize("seed", [0, pytest.param(4, marks=pytest.mark.slow)])
def test_impute_finds_three_factors_in_many_simulated_ratings(seed):
    rng = np.random.default_rng(seed)
    loadings = np.kron(np.eye(3), np.ones(4)) * rng.uniform(0.5, 0.9, 12)
    shared = rng.normal(size=(5000, 3)) @ loadings
    noise = rng.normal(size=(5000, 12)) * np.sqrt(1 - (loadings**2).sum(axis=0))
    ratings = np.clip(np.round(3 + shared + noise), 1, 5)
    ratings[rng.random(ratings.shape) < 0.05] = np.nan
    assert h.impute(ratings).attrs["k"] == 3


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: h.pca(GAPPY), "impute"),
        (lambda: h.impute(X.assign(new=np.nan)), "columns are entirely empty: 'new'"),
        (lambda: h.impute(X.reindex([*X.index, "new"])), "rows are entirely empty: 'new'"),
        (lambda: h.impute(GAPPY, 10), "from 0 to 9"),
        (
            lambda: h.pca_from_matrix(X.mask(np.arange(320).reshape(32, 10) % 7 == 0).corr()),
            "different rows",
        ),
        (lambda: FIT.supplementary(X.index.to_series()), "category_means"),
        (lambda: h.plot_scores(FIT, ellipses=95), "between 0 and 1"),
        (
            lambda: h.plot_scree(FIT, intervals=h.bootstrap(X, scale=False, resamples=20)),
            "this fit",
        ),
    ],
)
def test_refusals(call, words):
    with pytest.raises(h.InputError, match=words):
        call()


def test_no_convergence_is_an_error(monkeypatch):
    monkeypatch.setattr("pca_helpers.imputation._MOST_STEPS", 1)
    with pytest.raises(h.InputError, match="did not converge"):
        h.impute(GAPPY, 3)


def test_a_singular_matrix_may_be_rounded_for_print():
    for matrix in (X[:6].corr().round(2), X[:6].cov().map(lambda v: float(f"{v:.3g}"))):
        assert h.pca_from_matrix(matrix).eigenvalues.sum() == pytest.approx(10, abs=0.05)


def test_ellipses_take_a_level_and_colours_a_measurement():
    ax = h.plot_scores(
        FIT, groups=CARS["mpg"], ellipses=0.95, labels=X.index.to_series().str.upper()
    )
    radii = ((ax.lines[-1].get_xydata() / FIT.sdev[:2].to_numpy()) ** 2).sum(axis=1)
    np.testing.assert_allclose(radii, 5.991465)  # qchisq(0.95, 2)
    assert "95 %" in ax.get_legend().get_texts()[0].get_text()
    assert ax.collections[0].get_array().tolist() == CARS["mpg"].tolist()
    assert "VALIANT" in [text.get_text() for text in ax.texts]

    picked = h.plot_scores(FIT, labels=CARS["mpg"] > 33)
    assert [text.get_text() for text in picked.texts] == ["Toyota Corolla"]
