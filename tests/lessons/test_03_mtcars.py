"""Lesson 3's figures, and the claims on which its story rests."""

import json

import numpy as np
import pytest
from lesson_support import ROOT, shown

from pca_helpers import load_dataset, pca, pcr

CARS = load_dataset("mtcars")
SPECS, MPG = CARS.drop(columns="mpg"), CARS["mpg"]


def test_the_first_two_eigenvalues_are_reproduced_and_shown():
    assert pca(CARS).eigenvalues.iloc[:2].tolist() == pytest.approx([6.608, 2.650], abs=5e-4)
    assert "6.608, 2.650" in shown("03-mtcars")


def test_three_scores_give_the_fitted_values_that_r_gives():
    reference = json.loads((ROOT / "tests/reference/mtcars.json").read_bytes())
    expected = np.array(reference["pcr"]["fitted_first_rows"])[:, 2]
    assert pcr(SPECS, MPG).predict(SPECS, 3).to_numpy()[: len(expected)] == pytest.approx(expected)


def test_the_slope_of_engine_size_is_positive_only_in_the_full_model():
    model = pcr(SPECS, MPG)
    assert SPECS["disp"].corr(MPG) < 0
    assert model.coefficients(3)["disp"] < 0 < model.coefficients(10)["disp"]


@pytest.mark.parametrize("kept", [1, 3, 10])
def test_the_r_squared_shown_is_the_sum_of_the_scores_squared_correlations(kept):
    r_squared = (pca(SPECS).scores.iloc[:, :kept].corrwith(MPG) ** 2).sum()
    assert f"{r_squared:.3f}" in shown("03-mtcars")


def test_leaving_the_response_in_gives_the_reports_r_squared():
    assert pca(CARS).cos2.loc["mpg"].iloc[:3].sum() == pytest.approx(0.901, abs=5e-4)
