"""Lesson 2b shows the figures that R gives, and its students need no helper."""

import json

import numpy as np
import pytest
from lesson_support import ROOT, lesson, shown

from autograder.notebooks.cells import Role
from pca_helpers import load_dataset

R = json.loads((ROOT / "tests/reference/scor.json").read_bytes())
SHOWN = " ".join(shown("02b-from-scratch").split())
MARKS = load_dataset("scor")
Z = (MARKS - MARKS.mean()) / MARKS.std()
SDEV = np.array(R["scaled"]["sdev"])
LOADINGS = np.array(R["scaled"]["rotation"])


def rebuilt(student, k):
    kept = LOADINGS[:, :k]
    return MARKS.mean() + MARKS.std() * (kept @ kept.T @ Z.loc[student])


def test_no_model_answer_uses_a_helper():
    book = lesson("02b-from-scratch").notebooks[0]
    answers = [cell for cell in book.solution if cell.role is Role.ANSWER]
    assert answers
    assert [cell.name for cell in answers if "ph." in cell.source] == []


def test_the_five_rows_come_out_in_whole_numbers():
    marks = np.array([[35, 49, 50, 57, 59], [55, 53, 60, 59, 73]]).T
    u, d, _ = np.linalg.svd(marks - marks.mean(axis=0), full_matrices=False)
    assert d**2 / 4 == pytest.approx([125, 25])
    assert u * d * np.sign(u[-1]) == pytest.approx(
        np.array([[-15, 5], [-5, -5], [0, 0], [5, -5], [15, 5]])
    )


@pytest.mark.parametrize(("a", "b", "c"), [(9, 2, 6), (89, 48, 61), (1, -0.3, 4)])
def test_the_pencil_method_finds_both_eigenvectors(a, b, c):
    for value in np.roots([1, -(a + c), a * c - b**2]):
        vector = np.array([b, value - a])
        assert [[a, b], [b, c]] @ vector == pytest.approx(value * vector)


def test_the_singular_values():
    assert " ".join(f"{value:.2f}" for value in SDEV * 87**0.5) in SHOWN


def test_scikit_learns_eigenvalues_are_88_87ths_of_those_of_r():
    assert " ".join(f"{value:.4f}" for value in SDEV**2 * 88 / 87) in SHOWN


@pytest.mark.parametrize("k", range(1, 6))
def test_student_1_rebuilt(k):
    assert f"k = {k} " + " ".join(f"{mark:.1f}" for mark in rebuilt(1, k)) in SHOWN


def test_student_81_is_rebuilt_with_a_negative_mark():
    assert round(rebuilt(81, 2)["mec"], 1) == -6.7


def test_the_report_of_someone_who_did_not_scale():
    assert round(R["unscaled"]["sdev"][0] ** 2) == 687
    assert MARKS.columns[np.abs(R["unscaled"]["rotation"])[:, 0].argmin()] == "alg"
