"""Lesson 9 shows what the mathematics says it should."""

import json
import re

import numpy as np
import pytest
from lesson_support import ROOT, shown
from scipy.spatial.distance import pdist, squareform

from pca_helpers import load_dataset


def numbers_after(label):
    line = re.search(rf"^{label}(.*)$", shown("09-limits"), re.MULTILINE)[1]
    return [float(word) for word in line.split()]


def test_classical_mds_gives_the_scores_that_r_gives_up_to_sign():
    reference = json.loads((ROOT / "tests" / "reference" / "usarrests.json").read_bytes())
    scores = np.array(reference["scaled"]["first_scores"])[:, :2]
    arrests = load_dataset("usarrests")
    squared = squareform(pdist(arrests / arrests.std(), "sqeuclidean"))
    centring = np.eye(len(arrests)) - 1 / len(arrests)
    vectors, values, _ = np.linalg.svd(-centring @ squared @ centring / 2)
    places = (vectors * np.sqrt(values))[: len(scores), :2]
    np.testing.assert_allclose(places * np.sign(places[0] * scores[0]), scores, atol=1e-9)
    assert "Classical MDS equals the scores, up to sign: True" in shown("09-limits")


def test_factor_analysis_finds_the_simulated_correlation_and_pc1_exceeds_it():
    # Four variables that each correlate 0.5 with a factor correlate 0.25 with each other.
    with_pc1 = np.sqrt((1 + 3 * 0.25) / 4)
    estimated = numbers_after("Estimated correlation with the factor")
    np.testing.assert_allclose(estimated, [0.5] * 4, atol=0.05)
    np.testing.assert_allclose(numbers_after("Correlation with PC1"), [with_pc1] * 4, atol=0.04)


def test_two_worlds_share_a_pca_that_is_not_forced_but_not_a_cause():
    correlations = [[1, 0.64, 0.64 * 0.4], [0.64, 1, 0.4], [0.64 * 0.4, 0.4, 1]]
    values, vectors = np.linalg.eigh(correlations)
    loadings = abs(vectors[:, -1])
    assert np.ptp(loadings) > 0.1
    for name, loading in zip(["exercise", "sleep", "mood"], loadings, strict=True):
        first, second = numbers_after(f"PC1 loading of {name}")
        assert first == second == pytest.approx(loading, abs=0.02)
    np.testing.assert_allclose(numbers_after("PVE of PC1"), [values[-1] / 3] * 2, atol=0.015)
    assert numbers_after("Sleep gained in the experiment") == [0.64, 0]


def test_altitude_alone_gives_a_horseshoe_whose_ends_curl_inwards():
    altitude = np.linspace(0, 2000, 150)
    typical = 40 * np.exp(-0.5 * ((altitude[:, None] - np.linspace(0, 2000, 11)) / 400) ** 2)
    counts = np.random.default_rng(9).poisson(typical)
    u, d, _ = np.linalg.svd(counts - counts.mean(axis=0), full_matrices=False)
    assert d[1] ** 2 / (d**2).sum() == pytest.approx(0.25, abs=0.02)
    assert abs(np.corrcoef(u[:, 1], abs(altitude - 1000))[0, 1]) > 0.95
    assert abs(u[-10:, 0].mean()) < abs(u[-30:-20, 0].mean())


def test_the_squared_distance_lets_pc1_separate_the_rings():
    angles = np.tile(np.linspace(0, 2 * np.pi, 100, endpoint=False), 2)
    points = np.repeat([1, 3], 100)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    points += np.random.default_rng(9).normal(0, 0.15, points.shape)
    table = np.column_stack([points, (points**2).sum(axis=1)])
    scores = np.linalg.svd(table - table.mean(axis=0), full_matrices=False)[0][:, 0]
    assert (np.sign(scores * scores[0]) == np.repeat([1, -1], 100)).all()


def test_the_three_villages_give_their_multiplication_table():
    places = np.array([-3, 1, 2])
    halved, centring = -0.5 * np.subtract.outer(places, places) ** 2, np.eye(3) - 1 / 3
    assert halved.tolist() == [[0, -8, -12.5], [-8, 0, -0.5], [-12.5, -0.5, 0]]
    products = centring @ halved @ centring
    np.testing.assert_allclose(products, [[9, -3, -6], [-3, 1, 2], [-6, 2, 4]])
    np.testing.assert_allclose(products @ places, [-42, 14, 28])


def test_scikit_learn_gives_the_centred_pca_of_a_sparse_table():
    pixels = load_dataset("digits").drop(columns="label").to_numpy(float)[::5]
    variances = np.linalg.eigvalsh(np.cov(pixels.T))[:-4:-1]
    printed = re.search(r"Variances, sparse: \[(.*)\]", shown("09-limits"))[1].split()
    np.testing.assert_allclose(np.array(printed, float), variances, atol=0.5)


def test_the_typing_error_turns_pc1_by_55_degrees_and_no_true_mark_by_2():
    def largest_turns(marks):
        tables = [marks, *(np.delete(marks, row, axis=0) for row in range(len(marks)))]
        whole, *others = (np.linalg.eigh(np.cov(table.T))[1][:, -1] for table in tables)
        return np.sort(np.degrees(np.arccos(np.minimum(abs(np.array(others) @ whole), 1))))[::-1]

    marks = load_dataset("scor")[["alg", "ana"]].to_numpy(float).copy()
    assert largest_turns(marks)[0] < 2
    marks[40, 0] = 590
    first, second, *_ = largest_turns(marks)
    assert round(first) == 55
    assert second < 0.3
