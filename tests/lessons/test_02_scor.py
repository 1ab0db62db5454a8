"""Lesson 2 shows the figures that R gives."""

import json

import numpy as np
from lesson_support import ROOT, shown

from pca_helpers import load_dataset

R = json.loads((ROOT / "tests/reference/scor.json").read_bytes())
SHOWN = " ".join(shown("02-scor").split())


def test_the_eigenvalues():
    for number, sdev in enumerate(R["scaled"]["sdev"], 1):
        assert f"PC{number} {sdev**2:.4f}" in SHOWN


def test_the_share_of_pc1_scaled_and_unscaled():
    assert f"{R['scaled']['pve'][0]:.3f} scaled, {R['unscaled']['pve'][0]:.3f} unscaled" in SHOWN


def test_student_1_rebuilt_from_two_components():
    marks, in_r = load_dataset("scor"), R["scaled"]
    standard = np.array(in_r["rotation"])[:, :2] @ in_r["first_scores"][0][:2]
    rebuilt = marks.mean() + marks.std() * standard
    assert "rebuilt " + " ".join(f"{mark:.2f}" for mark in rebuilt) in SHOWN
