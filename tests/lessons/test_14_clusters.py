"""Lesson 14's answers and claims, found again without SciPy's trees or scikit-learn's k-means."""

import re

import numpy as np
import pandas as pd
import pytest
from lesson_support import lesson
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist, pdist
from scipy.stats import ttest_ind
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.decomposition import SparsePCA
from sklearn.manifold import TSNE
from sklearn.metrics import silhouette_score

from pca_helpers import load_dataset

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tissues():
    return load_dataset("tissues").drop_duplicates()


@pytest.fixture(scope="module")
def centred(tissues):
    genes = tissues.drop(columns="tissue").to_numpy()
    return genes - genes.mean(axis=0)


@pytest.fixture(scope="module")
def scores(centred):
    u, d, _ = np.linalg.svd(centred, full_matrices=False)
    return (u * d)[:, :184]


def expected_by(test):
    """The number that a test cell gives as the right answer."""
    book = lesson("14-clusters").notebooks[0]
    source = book.master[book.positions[test]].source
    return pytest.approx(float(re.search(r'check\.number\("\w+", ([\d.]+)', source)[1]), rel=1e-5)


def ward(points, count):
    return AgglomerativeClustering(count).fit_predict(points)


def matched(clusters, tissues):
    return pd.crosstab(clusters, tissues["tissue"].to_numpy()).max(axis=1).sum()


def kmeans_from(points, centres):
    for _ in range(50):
        nearest = cdist(points, centres).argmin(axis=1)
        centres = np.array([points[nearest == j].mean(axis=0) for j in range(len(centres))])
    return nearest, ((points - centres[nearest]) ** 2).sum()


def test_the_five_points():
    points = np.c_[[1.0, 2, 4, 9, 10]]
    clusters, within = kmeans_from(points, points[[0, 2]])
    assert clusters.tolist() == [0, 0, 0, 1, 1]
    assert round(within, 2) == 5.17
    assert round(5 * points.var() - within, 2) == 61.63


def test_the_two_starts_end_where_the_checks_say(scores, tissues):
    eight = scores[:, :8]
    clusters, within = kmeans_from(eight, eight[:7])
    assert within == expected_by("starts-first")
    assert pd.crosstab(clusters, tissues["tissue"].to_numpy())["cerebellum"].gt(0).sum() >= 3
    assert kmeans_from(eight, eight[::27])[1] == expected_by("starts-spread")


@pytest.mark.parametrize("seed", range(3))
def test_the_best_of_fifty_starts_is_as_described_for_any_seed(scores, tissues, seed):
    best = KMeans(7, n_init=50, random_state=seed).fit(scores[:, :8])
    assert 5900 < best.inertia_ < 6000
    assert 170 < matched(best.labels_, tissues) < 178


def test_five_components_are_enough_unless_the_scores_are_whitened(scores, tissues):
    counts = {k: matched(ward(scores[:, :k], 7), tissues) for k in [*range(1, 21), 50, 100, 184]}
    assert [counts[k] for k in (1, 2, 5, 8, 20, 184)] == [122, 127, 170, 170, 170, 170]
    assert all(abs(count - 170) <= 5 for k, count in counts.items() if k >= 5)
    whitened = scores / scores.std(axis=0)
    assert [matched(ward(whitened[:, :k], 7), tissues) for k in (5, 20)] == [170, 158]
    assert np.ptp(pdist(whitened)) < 1e-6


def test_clouds_pass_the_t_test_and_have_low_silhouettes(scores):
    eight = scores[:, :8]
    real = {count: silhouette_score(eight, ward(eight, count)) for count in range(2, 16)}
    assert round(real[7], 2) == 0.53
    assert max(real, key=real.get) == 11
    for seed in range(20):
        cloud = np.random.RandomState(seed).normal(size=(185, 8)) * eight.std(0, ddof=1).round(2)
        halves = ward(cloud, 2)
        test = ttest_ind(cloud[halves == 0, 0], cloud[halves == 1, 0])
        assert test.pvalue < 0.05
        assert seed or abs(test.statistic) == expected_by("noise-t")
        assert 0.10 < silhouette_score(cloud, ward(cloud, 7)) < 0.13


@pytest.mark.parametrize("perplexity", [5, 30])
def test_tsne_loses_widths_and_distances(perplexity):
    group = np.repeat([0, 1, 2], 50)
    points = np.random.RandomState(0).normal(size=(150, 2)) * np.array([1, 5, 1])[group, None]
    points[:, 0] += np.array([0, 30, 150])[group]
    places = TSNE(perplexity=perplexity, random_state=0).fit_transform(points)
    widths = [pdist(places[group == each]).mean() for each in range(3)]
    gaps = pdist([places[group == each].mean(axis=0) for each in range(3)])
    assert max(widths) < 2 * min(widths)
    assert max(gaps) < 2.5 * min(gaps)


def test_a_few_genes_follow_pc1(centred, scores):
    pc1 = centred.T @ scores[:, 0]
    ranked = np.argsort(-abs(pc1))
    for test, ten in [("ten-genes-top", ranked[:10]), ("ten-genes-next", ranked[10:20])]:
        assert np.corrcoef(centred[:, ten] @ pc1[ten], scores[:, 0])[0, 1] == expected_by(test)
    sparse = SparsePCA(1, alpha=15, random_state=0).fit(centred).components_[0]
    assert 8 <= np.count_nonzero(sparse) <= 12
    assert round(abs(np.corrcoef(centred @ sparse, scores[:, 0])[0, 1]), 2) == 0.96
    assert round((centred @ sparse).var() / centred.var(axis=0).sum(), 2) == 0.09


def test_every_k_from_five_matches_about_as_many(tissues, scores):
    tables = [pd.crosstab(ward(scores[:, :k], 7), tissues["tissue"]) for k in range(5, 185)]
    assert {table.max(axis=1).sum() for table in tables} == {169, 170}


def test_the_two_methods_differ_on_fewer_than_twenty_samples(scores):
    by_centres = KMeans(7, n_init=50, random_state=0).fit_predict(scores[:, :8])
    table = pd.crosstab(ward(scores[:, :8], 7), by_centres).to_numpy()
    assert 185 - table[linear_sum_assignment(table, maximize=True)].sum() < 20
