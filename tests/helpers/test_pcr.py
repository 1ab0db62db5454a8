import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pca_helpers import load_dataset, pcr


@pytest.fixture
def cars():
    table = load_dataset("mtcars")
    return table.drop(columns="mpg"), table["mpg"]


@pytest.mark.parametrize("scale", [True, False])
def test_errors_and_both_choices_of_m_are_those_of_a_pipeline(cars, scale):
    folds = KFold(4, shuffle=True, random_state=0)
    steps = [(StandardScaler(with_std=scale), PCA(m), LinearRegression()) for m in range(1, 11)]
    baseline, *errors = (
        -cross_val_score(model, *cars, cv=folds, scoring="neg_mean_squared_error")
        for model in [DummyRegressor(), *(make_pipeline(*each) for each in steps)]
    )
    mean, se = np.mean(errors, axis=1), np.std(errors, axis=1, ddof=1) / 2
    model = pcr(*cars, folds, scale)
    assert_allclose(model.summary(), np.column_stack([mean, se]))
    assert model.baseline_mse == pytest.approx(baseline.mean())
    assert model.best_m == mean.argmin() + 1
    assert model.one_se_m == np.flatnonzero(mean <= mean.min() + se[mean.argmin()])[0] + 1


@pytest.mark.parametrize("scale", [True, False])
def test_all_components_give_least_squares_in_the_original_units(cars, scale):
    model, ols = pcr(*cars, scale=scale), LinearRegression().fit(*cars)
    assert_allclose(model.coefficients(10), ols.coef_)
    assert model.intercept(10) == pytest.approx(ols.intercept_)


def test_predictions_follow_from_the_coefficients(cars):
    (X, y), model = cars, pcr(*cars)
    for m in (None, 0, 2):
        by_hand = model.intercept(m) + X @ model.coefficients(m)
        assert_allclose(model.predict(X.iloc[:, ::-1], m), by_hand)
    assert_allclose(model.predict(X, 0), y.mean())


def test_the_test_errors_on_cloud3d():
    table = load_dataset("cloud3d")
    train, test = (table[table["split"] == part] for part in ("train", "test"))
    model = pcr(train[["x", "y", "z"]], train["response"], scale=False)
    errors = [((model.predict(test, m) - test["response"]) ** 2).mean() for m in (1, 3)]
    assert np.round(errors, 3).tolist() == [2.096, 2.112]
    assert model.coefficients(3).round(3).tolist() == [2.039, 1.884, 2.127]


@pytest.mark.parametrize("shift", [0, 1e4])
def test_a_collinear_predictor_adds_nothing(cars, shift):
    X, y = cars
    X = X[["wt", "drat"]] + shift
    model = pcr(X.assign(total=X["wt"] + X["drat"]), y)
    assert model.cv_mse[3] == pytest.approx(pcr(X, y).cv_mse[2])
    assert_allclose(model.coefficients(3), model.coefficients(2))


def test_more_predictors_than_rows_stop_at_what_a_fold_can_fit():
    rng = np.random.default_rng(0)
    model = pcr(rng.normal(size=(12, 40)), rng.normal(size=12), folds=4)
    assert list(model.cv_mse.index) == list(range(1, 9))


def test_a_predictor_that_is_constant_within_a_fold_does_no_harm(cars):
    X, y = cars
    rare = X[["wt"]].assign(rare=np.arange(32) == 0)
    assert pcr(rare, y).fold_mse.loc[0, 2] == pytest.approx(pcr(X[["wt"]], y).fold_mse.loc[0, 1])


def test_the_response_is_matched_by_row_name(cars):
    X, y = cars
    assert_allclose(pcr(X, y.sort_values()).cv_mse, pcr(X.to_numpy(), list(y)).cv_mse)
