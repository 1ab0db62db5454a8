"""Lesson 5b's figures, against R's."""

import json

import numpy as np
import pytest
from lesson_support import ROOT, shown
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pca_helpers import load_dataset

REFERENCE = json.loads((ROOT / "tests/reference/iris.json").read_bytes())
IRIS = load_dataset("iris")
SIZES, SPECIES = IRIS.drop(columns="Species"), IRIS["Species"]
TRAIN = load_dataset("iris_split")["split"] == "train"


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
        "[0.943 0.962]",
        "[0.848 0.895 0.933 0.933] 0.933",
        "'versicolor': 5, 'virginica': 4",
    ],
)
def test_the_solution_shows(figure):
    assert figure in " ".join(shown("05b-classify").split())


def test_refitting_to_one_meadow_misnames_it_whatever_its_size():
    model = make_pipeline(StandardScaler(), PCA(2), KNeighborsClassifier(9))
    model.fit(SIZES[TRAIN], SPECIES[TRAIN])
    meadow = SIZES[~TRAIN & (SPECIES == "setosa")]

    def refitted(flowers):
        return model[-1].predict(make_pipeline(StandardScaler(), PCA(2)).fit_transform(flowers))

    assert (model.predict(meadow) == "setosa").all()
    assert (refitted(meadow) == "setosa").mean() < 0.4
    assert (refitted(SIZES[SPECIES == "setosa"]) == "setosa").mean() < 0.4
    assert (refitted(2 * meadow) == refitted(meadow)).all()
    assert (model[1:].predict(StandardScaler().fit_transform(meadow)) == "setosa").mean() < 0.4


def test_the_unscaled_exercise_needs_its_pca():
    folds = StratifiedKFold(5, shuffle=True, random_state=0)

    def named_rightly(*steps):
        model = make_pipeline(*steps, KNeighborsClassifier(9))
        return round(105 * cross_val_score(model, SIZES[TRAIN], SPECIES[TRAIN], cv=folds).mean())

    assert [named_rightly(PCA(1)), named_rightly(PCA(2))] == [99, 101]
    assert named_rightly() == 101
    scaled = [named_rightly(StandardScaler(), PCA(k)) / 105 for k in (1, 2)]
    assert scaled == pytest.approx([0.848, 0.895], abs=5e-4)


def test_keeping_every_component_changes_no_distance():
    z = StandardScaler().fit_transform(SIZES[TRAIN])
    assert pdist(PCA(4).fit_transform(z)) == pytest.approx(pdist(z))


def test_the_worked_score_of_the_invented_flower():
    z = ([6.1, 2.9, 4.7, 1.5] - SIZES[TRAIN].mean()) / SIZES[TRAIN].std()
    direction = np.linalg.eigh(SIZES[TRAIN].corr())[1][:, -1]
    terms = z.to_numpy() * direction * np.sign(direction[0])
    assert terms == pytest.approx([0.15, 0.09, 0.30, 0.22], abs=0.005)
    assert terms.sum() == pytest.approx(0.77, abs=0.005)
