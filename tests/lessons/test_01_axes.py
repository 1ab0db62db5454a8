"""Lesson 1 shows the figures that geometry and R give."""

import json
import re

import numpy as np
from lesson_support import ROOT, shown

from pca_helpers import compare_rules, load_dataset, pca


def test_two_points_on_axes_turned_by_45_degrees():
    assert "A on the turned axes: (1.414, 0.000)" in shown("01-axes")
    assert "B on the turned axes: (-0.707, 0.707)" in shown("01-axes")


def test_the_cloud_has_the_shares_that_r_gives():
    reference = json.loads((ROOT / "tests" / "reference" / "cloud3d.json").read_bytes())
    fit = pca(load_dataset("cloud3d")[["x", "y", "z"]], scale=False)
    np.testing.assert_allclose(fit.pve, reference["unscaled"]["pve"])
    assert "PVE: 95.1 %, 3.8 %, 1.1 %" in shown("01-axes")


def test_the_search_over_angles_agrees_with_the_closed_form():
    (a, b), (_, c) = load_dataset("iris")[["Sepal.Length", "Petal.Length"]].cov().to_numpy()
    angle = np.degrees(np.arctan2(2 * b, a - c) / 2)
    middle, reach = (a + c) / 2, np.hypot((a - c) / 2, b)
    most = f"most: {middle + reach:.2f} at {angle:.0f}°"
    least = f"least: {middle - reach:.2f} at {angle + 90:.0f}°"
    assert f"{most}, {least}" in shown("01-axes")


def test_petal_length_alone_rebuilds_nearly_as_much_as_pc1():
    covariance = load_dataset("iris")[["Sepal.Length", "Petal.Length"]].cov().to_numpy()
    sepal, petal = (covariance**2).sum(axis=0) / np.diag(covariance)
    pc1 = np.linalg.eigvalsh(covariance)[-1]
    for name, variance in {"PC1": pc1, "Petal length": petal, "Sepal length": sepal}.items():
        percent = 100 * variance / np.trace(covariance)
        assert re.search(rf"^{name} +{percent:.1f}$", shown("01-axes"), re.MULTILINE)
    assert 0 < (pc1 - petal) / np.trace(covariance) < 0.01


def test_the_elbow_keeps_two_components_of_the_cloud_and_the_threshold_one():
    kept = compare_rules(pca(load_dataset("cloud3d")[["x", "y", "z"]], scale=False))["k"]
    assert (kept["Elbow"], kept["90 % of variance"]) == (2, 1)


def test_sepals_in_millimetres_turn_pc1_to_11_degrees():
    lengths = load_dataset("iris")[["Sepal.Length", "Petal.Length"]] * [10, 1]
    (a, b), (_, c) = lengths.cov().to_numpy()
    assert round(np.degrees(np.arctan2(2 * b, a - c) / 2)) == 11


def test_the_numbers_that_follow_the_exercises():
    sizes = load_dataset("iris").drop(columns="Species")
    variances = np.linalg.eigvalsh(sizes.cov())
    assert round(100 * variances[:2].sum() / variances.sum(), 1) == 2.2
    sepal, petal = sizes["Sepal.Length"], sizes["Petal.Length"]
    assert round((sepal + petal).var() / 2, 2) == 3.18
    assert round(sepal.corr(petal) ** 2, 2) == 0.76


def test_the_twelve_flowers_to_drag_start_close_to_a_line():
    twelve = load_dataset("iris")[["Sepal.Length", "Petal.Length"]].iloc[::13]
    smaller, larger = np.linalg.eigvalsh(twelve.cov())
    assert len(twelve) == 12
    assert round(100 * larger / (smaller + larger), 1) == 98.4
