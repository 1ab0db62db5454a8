"""Lesson 12's answers give R's figures, and what its prose says is true of the data."""

import json

import numpy as np
import pytest
from lesson_support import ROOT, shown, variables_after
from numpy.testing import assert_allclose

from pca_helpers import bootstrap, distance_limits, load_dataset, pca

LESSON = "12-stability"
R = json.loads((ROOT / "tests/reference/diagnostics/diagnostics.json").read_bytes())["mtcars"]


def run(*ids):
    return variables_after(LESSON, *ids)


def test_the_three_rotated_components_are_rs():
    ours, rs = (
        run("fresh-for-rotate-three", "rotate-three")["car_loadings"].to_numpy(),
        np.array(R["varimax"]),
    )
    assert_allclose(np.sort(abs(ours)), np.sort(abs(rs)), atol=1e-5)


def test_the_criterion_on_a_case_done_by_pencil():
    criterion = run("varimax-criterion")["varimax_criterion"]
    assert criterion(np.eye(2), 0) == pytest.approx(0.5)
    assert criterion(np.eye(2), 45) == pytest.approx(0)


def test_the_best_angle_is_the_one_drawn_with_or_without_normalisation():
    criterion = run("varimax-criterion")["varimax_criterion"]
    arrows = pca(load_dataset("usarrests")).correlations.to_numpy()[:, :2]
    for loadings in (arrows, arrows / np.linalg.norm(arrows, axis=1, keepdims=True)):
        assert max(range(-45, 46), key=lambda angle: criterion(loadings, angle)) == -23


def test_two_columns_have_a_first_eigenvalue_of_one_plus_their_correlation():
    marks = load_dataset("scor")[["alg", "ana"]]
    draws = np.random.default_rng(0).integers(88, size=(20, 88))
    values = [1 + np.corrcoef(marks.to_numpy()[rows].T)[0, 1] for rows in draws]
    interval = run("eigenvalue-interval")["eigenvalue_interval"](marks, draws)
    assert_allclose(interval, np.percentile(values, [2.5, 97.5]))


def test_the_exams_contrast_appears_in_most_resamples_and_yet_is_too_close():
    marks = load_dataset("scor").to_numpy()
    draws = np.random.default_rng(0).integers(88, size=(200, 88))
    second = np.linalg.eigh([np.corrcoef(marks[rows].T) for rows in draws])[1][:, :, -2]
    assert (abs(np.sign(second) @ [1, 1, 0, -1, -1]) == 4).mean() > 0.9
    assert "Too close to tell apart: PC2 and PC3; PC3 and PC4." in shown(LESSON)


def test_the_claims_about_the_states_bootstrap():
    result = bootstrap(load_dataset("usarrests"))
    assert result.eigenvalues.loc["PC2", "low"] < 0.8 < 1.2 < result.eigenvalues.loc["PC2", "high"]
    widths = (result.loadings_high - result.loadings_low)["PC1"]
    assert widths["UrbanPop"] / widths["Assault"] == pytest.approx(5, abs=1)
    assert not any("PC2" in pair for pair in result.too_close)


def test_the_model_answer_on_the_cars():
    cars = load_dataset("mtcars")
    fit = pca(cars)
    assert round(fit.distances(2).loc["Merc 230", "q"], 1) == 4.6
    assert round(distance_limits(fit, 2)["q"], 1) == 3.4
    assert fit.distance_parts(2, "Merc 230")["q"].idxmax() == "qsec"
    assert round(pca(cars.drop("Merc 230")).pve["PC1"], 3) == 0.604
    assert round(fit.loadings.loc["drat", "PC4"], 2) == 0.85
    assert bootstrap(cars, 4, resamples=300).too_close == [("PC3", "PC4"), ("PC4", "PC5")]
    assert fit.varimax(2).pve.round(2).tolist() == [0.42, 0.42]


def test_the_exams_interval_and_the_angles_of_their_components():
    names = run("draws", "fresh-for-angles", "direction-angles")
    marks = names["scor"].to_numpy()
    first = np.linalg.eigvalsh([np.corrcoef(marks[rows].T) for rows in names["draws"]])[:, -1]
    assert_allclose(np.percentile(first, [2.5, 97.5]), [2.74, 3.57], atol=0.005)
    assert names["median_angles"].round().tolist() == [3, 13, 39, 39, 15]
    values = np.linalg.eigvalsh(np.corrcoef(marks.T))[::-1]
    assert (values[:-1] / values[1:]).round(1).tolist() == [4.3, 1.7, 1.1, 1.6]
    assert_allclose(names["refitted"][0]["PC2"], [-0.41, -0.56, -0.01, 0.30, 0.65], atol=0.005)


def test_the_rotated_columns_are_71_degrees_apart_as_the_stretch_implies():
    names = run("fresh-for-costs", "rotation-costs")
    arrests = load_dataset("usarrests")
    second, first = np.sqrt(np.linalg.eigvalsh(arrests.corr())[-2:])
    slope = np.tan(np.radians(22.5))
    stretched = np.arctan(slope * second / first) + np.arctan(second / first / slope)
    assert round(names["column_angle"]) == round(np.degrees(stretched)) == 71
    assert_allclose(names["rotated_shares"], [0.565, 0.302], atol=5e-4)
    three = pca(arrests).varimax(3).loadings.loc["Rape"]
    assert (round(three["RC1"], 2), three.idxmax()) == (0.39, "RC3")


def test_weights_restore_the_sign_but_depend_on_the_five_flowers():
    names = run("survey", "correct-survey")
    assert round(names["survey_loadings"]["Sepal.Width"], 2) == 0.23
    assert round(names["corrected_loadings"]["Sepal.Width"], 2) == -0.31
    others = load_dataset("iris").iloc[[*range(1, 50, 10), *range(50, 150)], :4]
    weighted = pca(others, weights=names["represents"])
    assert round(weighted.loadings.loc["Sepal.Width", "PC1"], 2) == -0.05


def test_matching_gives_noise_three_clear_loadings():
    found = bootstrap(np.random.default_rng(1).normal(size=(88, 5)))
    assert (found.loadings_low * found.loadings_high > 0)["PC1"].sum() == 3
    assert len(found.too_close) == 4


@pytest.mark.slow
def test_two_pairs_of_the_exams_components_are_near_the_limit():
    marks = load_dataset("scor")
    assert bootstrap(marks, level=0.8).too_close == [("PC3", "PC4")]
    assert ("PC4", "PC5") in bootstrap(marks, level=0.99).too_close
