"""Lesson 2 shows the figures that R gives, and what it says of them holds in the data."""

import json

import numpy as np
import pytest
from lesson_support import ROOT, lesson, shown

from pca_helpers import load_dataset

R = json.loads((ROOT / "tests/reference/scor.json").read_bytes())
SHOWN = " ".join(shown("02-scor").split())
PROSE = " ".join(cell.source for cell in lesson("02-scor").notebooks[0].released)
MARKS = load_dataset("scor")
Z = (MARKS - MARKS.mean()) / MARKS.std()
# R's first two components, both reversed, as the lesson has them.
LOADINGS = -np.array(R["scaled"]["rotation"])[:, :2]
SCORES = Z @ LOADINGS


def test_the_eigenvalues():
    assert " ".join(f"{sdev**2:.4f}".rstrip("0") for sdev in R["scaled"]["sdev"]) in SHOWN


def test_the_share_of_pc1_scaled_and_unscaled():
    assert f"{R['scaled']['pve'][0]:.3f} scaled, {R['unscaled']['pve'][0]:.3f} unscaled" in SHOWN


def test_the_matrix_gives_the_variance_of_the_weighted_sum():
    variance = (0.8 * Z["mec"] + 0.6 * Z["alg"]).var()
    assert f"alone: {variance:.3f} Variance of 88 weighted sums: {variance:.3f}" in SHOWN


@pytest.mark.parametrize("r", [-0.9, 0.01, 0.55])
def test_equal_weights_are_forced_for_two_standardised_variables(r):
    values, vectors = np.linalg.eigh([[1, r], [r, 1]])
    assert values == pytest.approx([1 - abs(r), 1 + abs(r)])
    assert abs(vectors) == pytest.approx(np.full((2, 2), 0.5**0.5))


def test_neighbours_in_the_biplot_can_be_far_apart_in_the_data():
    assert np.linalg.norm(SCORES.loc[56] - SCORES.loc[63]) < 0.15
    assert np.linalg.norm(Z.loc[56] - Z.loc[63]) > 2.5
    assert list(MARKS.loc[[56, 63], "sta"]) == [61, 29]


def test_a_wide_angle_is_not_a_negative_correlation():
    angles = np.degrees(np.arctan2(LOADINGS[:, 1], LOADINGS[:, 0]))
    assert round(angles[0] - angles[4]) == 105
    assert round(MARKS["mec"].corr(MARKS["sta"]), 2) == 0.39


def test_the_marks_agree_with_the_reading_of_the_biplot():
    assert (Z.loc[[66, 76], "mec"] > Z.loc[[66, 76], "sta"]).all()
    assert Z.loc[28].mean() > 0
    assert Z.loc[28, "mec"] < 0 < Z.loc[28, "sta"]
    lean = Z[["alg", "ana", "sta"]].mean(axis=1) - Z[["mec", "vec"]].mean(axis=1)
    assert lean[23] > lean[2]


def test_the_four_steps_on_two_exams():
    direction, axes = np.array([0.8, 0.6]), np.array([[1, 1], [-1, 1]]) / 2**0.5
    coordinates = axes @ direction
    stretched = [1.55, 0.45] * coordinates
    assert round(MARKS["mec"].corr(MARKS["alg"]), 3) == 0.547
    for name, number in zip(["c_1", "c_2"] * 2, [*coordinates, *stretched], strict=True):
        assert f"{name} = {number:.2f}$" in PROSE
    assert stretched @ axes == pytest.approx([1.13, 1.04])


def test_no_random_direction_reaches_the_first_eigenvalue():
    weights = np.random.default_rng(2).normal(size=(1000, 5))
    best = ((Z @ weights.T).var() / (weights**2).sum(axis=1)).max()
    assert best < R["scaled"]["sdev"][0] ** 2
    assert f"with {best:.2f}," in PROSE


def test_a_direction_at_right_angles_to_pc1_gives_it_no_share():
    direction = np.array([LOADINGS[4, 0], 0, 0, 0, -LOADINGS[0, 0]])
    direction /= np.linalg.norm(direction)
    assert list(direction.round(2)) == [0.74, 0, 0, 0, -0.67]
    shares = (direction @ np.array(R["scaled"]["rotation"])) ** 2
    row = " ".join(f"{number:.2f}" for number in [*shares, (Z @ direction).var()])
    assert f"mechanics against statistics {row}" in SHOWN
    assert row.startswith("0.00")


def test_student_81_is_low_on_pc1_and_average_in_the_open_book_exams():
    assert SCORES[0].rank()[81] <= 11
    assert (Z.loc[81, ["alg", "ana", "sta"]].abs() < 0.15).all()
