"""Lesson 5's figures, against R's."""

import numpy as np
import pytest
from lesson_support import shown
from scipy.stats import zscore

from pca_helpers import elbow, load_dataset, parallel_analysis, pca

IRIS = load_dataset("iris")
SIZES = IRIS.drop(columns="Species")


def test_standard_deviations():
    assert pca(SIZES).sdev.to_numpy() == pytest.approx([1.7084, 0.9560, 0.3831, 0.1439], abs=5e-5)
    assert "1.7084 0.9560 0.3831 0.1439" in " ".join(shown("05-iris").split())


@pytest.mark.parametrize(
    "figure",
    [
        "between-group share 0.935 0.166",
        "components kept: 1",
        "mec and sta cos 105° = -0.26 cos 65° = 0.42 0.39",
    ],
)
def test_the_solution_shows(figure):
    assert figure in " ".join(shown("05-iris").split())


def test_pc2_could_not_have_passed_parallel_analysis():
    fit = pca(SIZES)
    left = 4 - 1.7084**2
    assert left == pytest.approx(1.08, abs=0.005)
    assert left < parallel_analysis(fit).threshold["PC2"] == pytest.approx(1.11, abs=0.005)
    assert 0.9560**2 / left == pytest.approx(0.84, abs=0.01)


def test_noise_after_a_dominant_pc1_gives_pc2_about_two_fifths_of_the_rest():
    """The elbow keeps this PC2 too, so its verdict on the irises is no evidence."""
    rng = np.random.default_rng(5)
    tables = 0.8 * rng.normal(size=(20, 150, 1)) + 0.6 * rng.normal(size=(20, 150, 4))
    fits = [pca(table) for table in tables]
    shares = [fit.pve["PC2"] / (1 - fit.pve["PC1"]) for fit in fits]
    assert np.mean(shares) == pytest.approx(0.4, abs=0.03)
    assert {elbow(fit) for fit in fits} == {2}


def test_the_sepals_correlation_is_the_dot_product_of_their_arrows():
    fit = pca(SIZES)
    length, width = (fit.scores.corrwith(SIZES[name]) for name in ["Sepal.Length", "Sepal.Width"])
    assert length.to_numpy() == pytest.approx(fit.loadings.loc["Sepal.Length"] * fit.sdev)
    assert length @ width == pytest.approx(SIZES["Sepal.Length"].corr(SIZES["Sepal.Width"]))
    assert length.iloc[:2] @ width.iloc[:2] == pytest.approx(-0.09, abs=0.005)


def test_kaisers_rule_keeps_two_components_of_most_tables_of_noise():
    tables = np.random.RandomState(5).normal(size=(200, 50, 4))
    squares = np.linalg.svd(zscore(tables, axis=1), compute_uv=False) ** 2
    assert (squares[:, 1] / 50 > 1).mean() == 0.875


def test_the_largest_of_three_equal_directions_holds_39_per_cent():
    noise = np.random.default_rng(5).normal(size=(1000, 150, 3))
    squares = np.linalg.svd(noise - noise.mean(axis=1, keepdims=True), compute_uv=False) ** 2
    assert (squares[:, 0] / squares.sum(axis=1)).mean() == pytest.approx(0.39, abs=0.005)
