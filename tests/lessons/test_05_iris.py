"""Lesson 5's figures, against R's."""

import json

import numpy as np
import pytest
from lesson_support import ROOT, shown
from sklearn.decomposition import PCA
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pca_helpers import load_dataset, pca

REFERENCE = json.loads((ROOT / "tests/reference/iris.json").read_bytes())
IRIS = load_dataset("iris")
SIZES, SPECIES = IRIS.drop(columns="Species"), IRIS["Species"]
TRAIN = load_dataset("iris_split")["split"] == "train"


def test_standard_deviations():
    assert pca(SIZES).sdev.to_numpy() == pytest.approx([1.7084, 0.9560, 0.3831, 0.1439], abs=5e-5)
    assert "1.7084 0.9560 0.3831 0.1439" in " ".join(shown("05-iris").split())


@pytest.mark.parametrize("fitted_on", [SIZES, SIZES[TRAIN]], ids=["all rows", "training rows"])
def test_nine_neighbours_give_rs_confusion_matrix_without_a_tie(fitted_on):
    scores = make_pipeline(StandardScaler(), PCA(2)).fit(fitted_on).transform(SIZES)
    model = KNeighborsClassifier(9).fit(scores[TRAIN], SPECIES[TRAIN])
    in_r = next(run for run in REFERENCE["knn_on_two_pcs"] if run["k"] == 9)
    counts = confusion_matrix(SPECIES[~TRAIN], model.predict(scores[~TRAIN]))
    assert counts.T.tolist() == in_r["predicted_by_actual"]
    # Programs break ties differently, so the result must not rest on one.
    assert model.predict_proba(scores[~TRAIN]).max(axis=1).min() > 0.5
    distances, rows = model.kneighbors(scores[~TRAIN], 10)
    ninth, tenth = SPECIES[TRAIN].to_numpy()[rows[:, 8:]].T
    assert not (np.isclose(distances[:, 8], distances[:, 9]) & (ninth != tenth)).any()


@pytest.mark.parametrize(
    "figure",
    [
        "42 of 45 right",
        "versicolor 0 15 3",
        "accuracy 0.933, 95 % confidence interval 0.817 to 0.986",
        "kappa 0.900",
        "components kept: 1",
        "mec and sta 105° -0.26 65° 0.42 0.39",
    ],
)
def test_the_solution_shows(figure):
    assert figure in " ".join(shown("05-iris").split())
