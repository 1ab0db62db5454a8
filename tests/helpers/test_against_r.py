"""Every entry of tests/reference/*.json. An entry that `ours` does not compute fails its test."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier

from pca_helpers import biplot_coordinates, load_dataset, pca, pca_from_matrix, pcr

FOLDER = Path(__file__).parents[1] / "reference"
R = {path.stem: json.loads(path.read_text("utf-8")) for path in sorted(FOLDER.glob("*.json"))}
RESPONSES = {"mtcars": "mpg", "meadow": "species_richness"}


def entries(value, path=()):
    """Yield the path to each array, number or list of names."""
    if isinstance(value, list) and isinstance(value[0], dict):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from entries(inner, (*path, key))
    else:
        yield path


def follow(value, path):
    for key in path:
        value = value[key]
    return value


def variables(name):
    if name == "gapminder_2015":
        return load_dataset("gapminder").query("year == 2015").iloc[:, 4:].dropna()
    others = ["HappyPlanetIndex", "species_richness", "response"]
    return load_dataset(name).select_dtypes("number").drop(columns=others, errors="ignore")


def with_signs_of(rotation, fit):
    agreement = (fit.loadings.to_numpy()[:, : len(rotation[0])] * rotation).sum(axis=0)
    return fit.flip(*np.flatnonzero(agreement < 0) + 1)


def components(fit, k):
    rotation, scores = fit.loadings.iloc[:, :k], fit.scores.iloc[:10, :k]
    return {"sdev": fit.sdev, "pve": fit.pve, "rotation": rotation, "first_scores": scores}


def biplots(fit):
    for scale in (0, 0.5, 1):
        points, arrows = biplot_coordinates(fit, scale=scale)
        yield {"scale": scale, "first_points": points[:10], "arrows": arrows}


def regression(name):
    table = load_dataset(name)
    y = table.pop(RESPONSES[name])
    model = pcr(table, y)
    fitted = [model.predict(table[:5], m) for m in model.cv_mse.index]
    return {"cv_mse": model.cv_mse, "fitted_first_rows": np.column_stack(fitted)}


def neighbours(fit):
    train = load_dataset("iris_split")["split"] == "train"
    two, species = fit.scores[["PC1", "PC2"]], load_dataset("iris")["Species"]
    tables = []
    for k in (5, 7, 9, 11, 13):
        predicted = KNeighborsClassifier(k).fit(two[train], species[train]).predict(two[~train])
        tables.append({"k": k, "predicted_by_actual": confusion_matrix(predicted, species[~train])})
    return {"train_rows_from_1": np.flatnonzero(train) + 1, "knn_on_two_pcs": tables}


def published():
    matrix = load_dataset("happyplanet_published")
    fit = with_signs_of(R["happyplanet_published"]["rotation"], pca_from_matrix(matrix, n=65))
    found = {"n": fit.n, "columns": matrix.columns, "correlation": matrix}
    return found | {"sdev": fit.sdev, "rotation": fit.loadings}


@cache
def ours(name):
    if name == "happyplanet_published":
        return published()
    data = variables(name)
    unscaled = with_signs_of(R[name]["unscaled"]["rotation"], pca(data, scale=False))
    if name == "tissues":
        return {"unscaled": components(unscaled, 3)}
    fit = with_signs_of(R[name]["scaled"]["rotation"], pca(data))
    return {
        "n": fit.n,
        "columns": fit.loadings.index,
        "center": fit.center,
        "scale": fit.scale,
        "correlation": fit.correlations @ fit.correlations.T,
        "scaled": components(fit, 20),
        "unscaled": components(unscaled, 20),
        "variable_pc_correlation": fit.correlations,
        "contrib": fit.contributions,
        "cos2": fit.cos2,
        "biplot": list(biplots(fit)),
        **({"pcr": regression(name)} if name in RESPONSES else {}),
        **(neighbours(fit) if name == "iris" else {}),
    }


@pytest.mark.parametrize("path", list(entries(R)), ids=lambda path: "-".join(map(str, path)))
def test_entry_matches_r(path):
    expected, found = follow(R, path), follow(ours(path[0]), path[1:])
    if path[-1] == "columns":
        assert list(found) == expected
    elif path[-1] == "train_rows_from_1":
        assert list(found) == sorted(expected)
    else:
        assert np.shape(found) == np.shape(expected)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9 * np.abs(expected).max())


def test_a_column_in_huge_units_costs_no_accuracy_wherever_it_stands():
    table, expected = variables("happyplanet"), np.abs(R["happyplanet"]["unscaled"]["rotation"])
    for seed in range(100):
        shuffled = table.sample(frac=1, random_state=seed).sample(frac=1, random_state=seed, axis=1)
        found = pca(shuffled, scale=False).loadings.loc[table.columns].abs()
        np.testing.assert_allclose(found, expected, rtol=0, atol=3e-10)


def test_no_reference_file_or_key_is_left_out():
    assert len(R) >= 10
    assert {name: set(R[name]) for name in R} == {name: set(ours(name)) for name in R}


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("name", ["scor", "usarrests", "mtcars", "iris"])
def test_the_covariance_matrix_alone_gives_rs_components(name, scale):
    expected = R[name]["scaled" if scale else "unscaled"]
    fit = with_signs_of(expected["rotation"], pca_from_matrix(variables(name).cov(), scale))
    np.testing.assert_allclose(fit.sdev, expected["sdev"], rtol=1e-8)
    np.testing.assert_allclose(fit.loadings, expected["rotation"], atol=1e-8)
