"""Lesson 3's figures, and the claims on which its story rests."""

import json

import numpy as np
import pytest
from lesson_support import ROOT, shown

from pca_helpers import compare_rules, load_dataset, pca, pcr

CARS = load_dataset("mtcars")
SPECS, MPG = CARS.drop(columns="mpg"), CARS["mpg"]


def test_the_first_two_eigenvalues_are_reproduced_and_shown():
    assert pca(CARS).eigenvalues.iloc[:2].tolist() == pytest.approx([6.608, 2.650], abs=5e-4)
    assert "6.608, 2.650" in (ROOT / "lessons/03-mtcars/03-mtcars.ipynb").read_text("utf-8")


def test_the_marking_guide_has_the_rules_verdicts():
    assert compare_rules(pca(CARS))["k"].tolist()[:4] == [2, 3, 2, 4]


def test_three_scores_give_the_fitted_values_that_r_gives():
    reference = json.loads((ROOT / "tests/reference/mtcars.json").read_bytes())
    expected = np.array(reference["pcr"]["fitted_first_rows"])[:, 2]
    assert pcr(SPECS, MPG).predict(SPECS, 3).to_numpy()[: len(expected)] == pytest.approx(expected)


def test_the_slope_of_engine_size_is_positive_only_in_the_full_model():
    model = pcr(SPECS, MPG)
    assert SPECS["disp"].corr(MPG) < 0
    assert model.coefficients(3)["disp"] < 0 < model.coefficients(10)["disp"]


def test_no_slope_is_two_standard_errors_from_zero():
    design = np.column_stack([np.ones(32), SPECS])
    slopes, (squared_error,), *_ = np.linalg.lstsq(design, MPG, rcond=None)
    errors = np.sqrt(squared_error / 21 * np.diag(np.linalg.inv(design.T @ design)))
    assert abs(slopes / errors).max() < 2


def test_the_last_component_contrasts_displacement_with_weight():
    values, vectors = np.linalg.eigh(SPECS.corr())
    last = dict(zip(SPECS, vectors[:, 0] * np.sign(vectors[1, 0]), strict=True))
    assert values[0] == pytest.approx(0.024, abs=5e-4)
    assert [last["disp"], last["wt"]] == pytest.approx([0.68, -0.53], abs=5e-3)


def test_three_scores_give_nearly_the_fit_of_ols_and_ten_give_all_of_it():
    r_squared = (pca(SPECS).scores.corrwith(MPG) ** 2).cumsum()
    assert r_squared["PC3"] > 0.98 * r_squared["PC10"]
    assert f"{r_squared['PC10']:.3f}" in shown("03-mtcars")


def test_leaving_the_response_in_gives_the_reports_r_squared():
    assert pca(CARS).cos2.loc["mpg"].iloc[:3].sum() == pytest.approx(0.901, abs=5e-4)


def least_squares(predictors, response):
    """Return the slopes, the fitted values and the standard deviation of the errors."""
    design = np.column_stack([np.ones(len(predictors)), predictors])
    coefficients = np.linalg.lstsq(design, response, rcond=None)[0]
    fitted = design @ coefficients
    variance = ((response - fitted) ** 2).sum(axis=0) / (len(design) - design.shape[1])
    return coefficients[1:], fitted, np.sqrt(variance)


def test_the_standard_error_grows_because_little_of_displacement_is_left():
    engine = SPECS["disp"]
    left = engine - least_squares(SPECS.drop(columns="disp"), engine)[1]
    assert round(1 - left.var() / engine.var(), 3) == 0.954
    assert [round(left.std()), round(engine.std())] == [27, 124]
    alone, together = least_squares(engine, MPG)[2], least_squares(SPECS, MPG)[2]
    assert round(together, 2) == 2.65
    assert round(engine.std() / left.std(), 1) == 4.6
    assert round(engine.std() / left.std() * together / alone, 1) == 3.8


VECTORS = np.linalg.eigh(SPECS.corr())[1][:, ::-1]
SCORES = ((SPECS - SPECS.mean()) / SPECS.std()).to_numpy() @ VECTORS
PER_100_CUBIC_INCHES = 100 * VECTORS[SPECS.columns.get_loc("disp")] / SPECS["disp"].std()


def test_the_positive_slope_comes_from_the_last_component():
    parts = PER_100_CUBIC_INCHES * least_squares(SCORES, MPG)[0]
    assert np.round([parts[:3].sum(), parts[3:9].sum(), parts[9]], 1).tolist() == [-0.7, 0.1, 1.9]


def simulated_slopes(true_k, fitted_k):
    truth = least_squares(SCORES[:, :true_k], MPG)[1]
    samples = truth[:, None] + np.random.RandomState(5).normal(0, 2.65, (32, 500))
    return PER_100_CUBIC_INCHES[:fitted_k] @ least_squares(SCORES[:, :fitted_k], samples)[0]


def test_if_ols_is_right_three_scores_always_give_the_wrong_sign():
    ols, three = simulated_slopes(10, 10), simulated_slopes(10, 3)
    assert [round(ols.mean(), 1), round(ols.std(), 1)] == [1.3, 1.7]
    assert [round(three.mean(), 1), round(three.std(), 2)] == [-0.7, 0.07]
    assert three.max() < 0


def test_if_three_scores_are_right_the_real_ols_slope_is_not_unusual():
    ols = simulated_slopes(3, 10)
    assert round((ols > 0).mean(), 2) == 0.33
    assert (ols > 1.33).mean() > 0.1


def test_the_table_agrees_with_our_reading_of_the_biplot():
    ranks = CARS.rank()
    assert ranks.loc["Honda Civic", "wt"] == 2
    assert ranks.loc["Maserati Bora", ["hp", "qsec"]].tolist() == [32, 2]


def test_one_car_more_than_doubles_five_slopes():
    others = CARS.index.drop("Ford Pantera L")
    before, after = least_squares(SPECS, MPG)[0], least_squares(SPECS.loc[others], MPG[others])[0]
    assert (abs(after / before) > 2).sum() == 5
    assert np.round([before[0], after[0]], 2).tolist() == [-0.11, 1.17]
