"""Lesson 13's numbers, and its identities on tables that it does not use."""

import json

import numpy as np
import pytest
from lesson_support import ROOT, shown
from sklearn.decomposition import PCA

from pca_helpers import load_dataset

MARKS = load_dataset("scor")
IN_R = json.loads((ROOT / "tests/reference/scor.json").read_bytes())["unscaled"]["sdev"]
EIGENVALUES = np.square(IN_R)


def test_the_numbers_in_the_prose_follow_from_rs_eigenvalues():
    assert str(EIGENVALUES.round(1)) in shown("13-why-it-works")
    parts = [
        EIGENVALUES.sum(),
        EIGENVALUES[:2].sum(),
        EIGENVALUES[2:].sum(),
        EIGENVALUES[2:].mean(),
    ]
    assert parts == pytest.approx([1109.6, 889.1, 220.5, 73.5], abs=0.05)
    assert (EIGENVALUES[1] / EIGENVALUES[0]) ** 10 == pytest.approx(5e-6, rel=0.05)


def test_the_models_eigenvalues_are_those_of_scikit_learns():
    model = np.linalg.eigvalsh(PCA(2).fit(MARKS).get_covariance())[::-1]
    assert model == pytest.approx([687.0, 202.1, 73.5, 73.5, 73.5], abs=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_no_k_directions_keep_more_than_the_first_k_eigenvalues(seed):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(6, 8)) @ rng.normal(size=(8, 8))
    values, vectors = np.linalg.eigh(np.cov(table.T))
    axes = np.linalg.qr(rng.normal(size=(8, 3)))[0]
    weights = ((vectors.T @ axes) ** 2).sum(axis=1)
    assert (table @ axes).var(axis=0, ddof=1).sum() == pytest.approx(weights @ values)
    assert weights.sum() == pytest.approx(3)
    assert weights.max() <= 1
    assert weights @ values <= values[-3:].sum()


def test_what_the_last_two_eigenvectors_and_the_first_two_exams_keep():
    kept = np.array([EIGENVALUES[3:].sum(), MARKS.var().iloc[:2].sum()])
    assert kept == pytest.approx([116.8, 478.6], abs=0.05)
    assert EIGENVALUES.sum() - kept == pytest.approx([992.8, 631.0], abs=0.05)
