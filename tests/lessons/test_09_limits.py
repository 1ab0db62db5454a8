"""Lesson 9 shows what the mathematics says it should."""

import json
import re

import numpy as np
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


def test_two_worlds_share_a_pca_but_not_a_cause():
    np.testing.assert_allclose(numbers_after("PVE of PC1"), [(1 + 0.64) / 2] * 2, atol=0.01)
    assert numbers_after("Sleep gained in the experiment") == [0.64, 0]
