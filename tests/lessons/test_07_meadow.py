"""The figures that lesson 7 rests on, recomputed, and found in its solution's outputs."""

import pytest
from lesson_support import shown
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold

from pca_helpers import kaiser, load_dataset, parallel_analysis, pca, pcr, variance_threshold

SHUFFLED = KFold(10, shuffle=True, random_state=0)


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
    ("pca_inside", "k", "expected"),
    [(False, 1, 2.095), (False, 2, 2.110), (True, 1, 2.096), (True, 2, 2.110)],
)
def test_the_clouds_test_error(cloud, pca_inside, k, expected):
    x, y, train = cloud
    scores = pca(x[train] if pca_inside else x, scale=False).transform(x).iloc[:, :k]
    predicted = pcr(scores[train], y[train], scale=False).predict(scores[~train], k)
    assert ((y[~train] - predicted) ** 2).mean() == to_three_places(expected)


def test_cross_validation_keeps_every_component(meadow):
    model = pcr(*meadow, folds=10)
    assert model.best_m == 8
    assert model.cv_mse[8] == to_three_places(14.664)


def test_shuffled_folds_make_the_same_choices_as_consecutive_ones(meadow):
    models = [pcr(*meadow, folds=folds) for folds in (10, SHUFFLED)]
    assert [(model.best_m, model.one_se_m) for model in models] == [(8, 7), (8, 7)]


def test_the_solution_shows_the_figures():
    text = shown("07-meadow")
    on_the_cloud = ["2.039, 1.884, 2.127", "0.944", "2.112", "2.096", "2.110", "OLS 3.5, PCR 2.5"]
    on_the_meadow = ["14.664", "23.021", "24.762"]
    assert [figure for figure in on_the_cloud + on_the_meadow if figure not in text] == []


def test_the_components_shares_of_richness_add_up_to_the_r_squared_of_ols(meadow):
    habitat, richness = meadow
    of_ols = LinearRegression().fit(habitat, richness).score(habitat, richness)
    shares = pca(habitat).scores.corrwith(richness) ** 2
    assert [shares.sum(), of_ols] == to_three_places([0.475, 0.475])


def test_the_clouds_true_formula_has_nearly_the_same_error_as_pcr():
    test = load_dataset("cloud3d").query("split == 'test'")
    noise = test["response"] - 2 * test[["x", "y", "z"]].sum(axis=1)
    assert (noise**2).mean() == to_three_places(2.091)
