"""The figures that lesson 7 rests on, recomputed, and found in its solution's outputs."""

import numpy as np
import pytest
from lesson_support import shown
from sklearn.linear_model import Lasso, lasso_path
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler

from pca_helpers import kaiser, load_dataset, parallel_analysis, pca, pcr, variance_threshold

RIDGE_PENALTIES = np.logspace(-1, 4, 80)
LASSO_PENALTIES = np.logspace(0.5, -3, 80)


def to_three_places(expected):
    return pytest.approx(expected, abs=5e-4)


@pytest.fixture(scope="module")
def meadow():
    habitat = load_dataset("meadow")
    return habitat, habitat.pop("species_richness")


@pytest.fixture(scope="module")
def cloud():
    table = load_dataset("cloud3d")
    return table[["x", "y", "z"]], table["response"], table["split"] == "train"


def ridge_slopes(z, y):
    identity = np.eye(z.shape[1])
    return np.column_stack(
        [np.linalg.solve(z.T @ z + alpha * identity, z.T @ y) for alpha in RIDGE_PENALTIES]
    )


def lasso_slopes(z, y):
    return lasso_path(z, y, alphas=LASSO_PENALTIES, tol=1e-8)[1]


def cv_curve(meadow, slopes_for, scale_inside):
    """The error of each penalty on ten consecutive folds."""
    x, y = map(np.asarray, meadow)
    errors = []
    for train, test in KFold(10).split(x):
        z = StandardScaler().fit(x[train] if scale_inside else x).transform(x)
        z, centred = z - z[train].mean(axis=0), y - y[train].mean()
        errors.append(z[test] @ slopes_for(z[train], centred[train]) - centred[test, None])
    return (np.vstack(errors) ** 2).mean(axis=0)


def test_the_rules_disagree_on_independent_predictors(meadow):
    fit = pca(meadow[0])
    assert (kaiser(fit), parallel_analysis(fit).k, variance_threshold(fit, 0.9)) == (4, 0, 7)


def test_every_component_gives_least_squares_on_the_cloud(cloud):
    x, y, train = cloud
    model = pcr(x[train], y[train], scale=False)
    residuals = y - model.predict(x, 3)
    assert list(model.coefficients(3)) == to_three_places([2.039, 1.884, 2.127])
    assert 1 - residuals[train].var() / y[train].var() == to_three_places(0.944)
    assert (residuals[~train] ** 2).mean() == to_three_places(2.112)


@pytest.mark.parametrize(
    ("pca_inside", "m", "expected"),
    [(False, 1, 2.095), (False, 2, 2.110), (True, 1, 2.096), (True, 2, 2.110)],
)
def test_the_clouds_test_error(cloud, pca_inside, m, expected):
    x, y, train = cloud
    scores = pca(x[train] if pca_inside else x, scale=False).transform(x).iloc[:, :m]
    predicted = pcr(scores[train], y[train], scale=False).predict(scores[~train], m)
    assert ((y[~train] - predicted) ** 2).mean() == to_three_places(expected)


def test_cross_validation_keeps_every_component(meadow):
    model = pcr(*meadow, folds=10)
    assert model.best_m == 8
    assert model.cv_mse[8] == to_three_places(14.664)


@pytest.mark.parametrize(
    ("slopes_for", "scale_inside", "expected"),
    [
        (ridge_slopes, False, 14.628),
        (ridge_slopes, True, 14.627),
        (lasso_slopes, False, 14.496),
        (lasso_slopes, True, 14.496),
    ],
)
def test_the_best_penalties_errors(meadow, slopes_for, scale_inside, expected):
    assert cv_curve(meadow, slopes_for, scale_inside).min() == to_three_places(expected)


def test_the_tuned_lasso_drops_one_noise_predictor(meadow):
    habitat, richness = meadow
    alpha = LASSO_PENALTIES[cv_curve(meadow, lasso_slopes, scale_inside=True).argmin()]
    slopes = Lasso(alpha).fit(StandardScaler().fit_transform(habitat), richness).coef_
    assert list(habitat.columns[slopes == 0]) == ["canopy"]
    assert slopes[habitat.columns.get_loc("aspect")] == pytest.approx(0.26, abs=0.005)


def test_the_solution_shows_the_figures():
    text = shown("07-meadow")
    rules = ["Kaiser's rule keeps 4", "at 95 % keeps 0", "Components for 90 %: 7"]
    on_the_cloud = ["2.039, 1.884, 2.127", "0.944", "2.112", "2.096", "2.110"]
    on_the_meadow = ["14.664", "14.627", "14.496", "0.263"]
    assert [figure for figure in rules + on_the_cloud + on_the_meadow if figure not in text] == []
