"""Lesson 8's figures, against known values."""

import json
import re

import numpy as np
import pytest
from lesson_support import ROOT, shown
from scipy.spatial.distance import cdist

from pca_helpers import load_dataset, pca


def test_variance_kept_by_fifty_and_a_hundred_components():
    kept = pca(load_dataset("digits").drop(columns="label"), scale=False).cumulative_pve
    assert kept[["PC50", "PC100"]].to_numpy() == pytest.approx([0.829, 0.918], abs=5e-4)


def test_the_tissues_have_one_component_fewer_than_different_rows():
    genes = load_dataset("tissues").drop(columns="tissue")
    sdev = pca(genes, scale=False).sdev.to_numpy()
    in_r = json.loads((ROOT / "tests/reference/tissues.json").read_bytes())["unscaled"]["sdev"]
    assert sdev[:10] == pytest.approx(in_r[:10])
    assert np.sum(sdev > 1e-8) == len(genes.drop_duplicates()) - 1 < genes.shape[1]


@pytest.mark.parametrize("figure", ["50 components keep 82.9 %", "100 components keep 91.8 %"])
def test_the_solution_shows(figure):
    assert figure in shown("08-digits")


def test_independent_variables_leave_no_near_neighbour():
    """A squared uniform gap has mean 1/6 and variance 7/180. The least of 4,000 is 3.6 SDs down."""
    expected = np.sqrt(1 - 3.6 * 6 * np.sqrt(7 / 180 / 784))
    simulated, digits = re.search(r"simulated (\S+), digits (\S+)", shown("08-digits")).groups()
    assert float(simulated) == pytest.approx(expected, abs=0.015)
    assert float(digits) < 0.5


def test_scores_read_noisy_digits_far_better_than_pixels_do():
    pixels, scores = map(int, re.findall(r"(\d+) % read correctly", shown("08-digits")))
    assert scores > pixels + 15


def test_the_exercises_fixed_answers_by_numpy_alone():
    digits = load_dataset("digits")
    labels, pixels = digits["label"].to_numpy(), digits.iloc[:, 1:].to_numpy(dtype=float)
    threes = pixels[labels == 3][:200]
    squares = np.linalg.svd(threes - threes.mean(axis=0), compute_uv=False) ** 2
    assert squares[:27].sum() < 0.8 * squares.sum() < squares[:28].sum()
    assert np.sqrt(squares[28:].sum() / threes.size) == pytest.approx(27.09718884266241)
    known, new = pixels[::10], pixels[4::25]
    axes = np.linalg.svd(known - known.mean(axis=0), full_matrices=False)[2].T
    right = [
        (labels[::10][cdist(new @ kept, known @ kept).argmin(axis=1)] == labels[4::25]).sum()
        for kept in (np.eye(784), axes[:, :2], axes[:, :10], axes[:, :25])
    ]
    assert right == [169, 95, 156, 171]
