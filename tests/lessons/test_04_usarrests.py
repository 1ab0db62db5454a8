"""Lesson 4's figures, and the claims on which its story rests."""

import numpy as np
import pytest
from lesson_support import shown
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from pca_helpers import load_dataset, pca

STATES = load_dataset("usarrests")


@pytest.mark.parametrize(
    ("scale", "share", "word"), [(True, 0.620, "scaled"), (False, 0.966, "unscaled")]
)
def test_the_share_of_pc1_is_reproduced_and_shown(scale, share, word):
    assert pca(STATES, scale).pve["PC1"] == pytest.approx(share, abs=5e-4)
    assert f"{share:.3f} {word}" in shown("04-usarrests")


def test_the_divisor_decides_kaisers_rule():
    by_n = PCA().fit(StandardScaler().fit_transform(STATES)).explained_variance_[1]
    assert [pca(STATES).eigenvalues["PC2"], by_n] == pytest.approx([0.990, 1.010], abs=5e-4)


def test_hawaii_and_rhode_island_are_false_neighbours():
    scores = pca(STATES).scores
    on_chart = np.linalg.norm((scores.loc["Hawaii"] - scores.loc["Rhode Island"]).iloc[:2])
    true = np.linalg.norm((STATES.loc["Hawaii"] - STATES.loc["Rhode Island"]) / STATES.std())
    assert [on_chart, true] == pytest.approx([0.09, 2.06], abs=5e-3)
