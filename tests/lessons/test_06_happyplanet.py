"""Lesson 6 reproduces R's figures, and the figures in its prose are the data's."""

import json
import os
import shutil

import matplotlib.pyplot as plt
import pytest
from lesson_support import ROOT, shown
from numpy.testing import assert_allclose

from pca_helpers import load_dataset, pca, pca_from_matrix

LESSON = "06-happyplanet"


def reference(name):
    return json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_bytes())


def test_the_published_matrix_gives_rs_standard_deviations():
    sdev = reference("happyplanet_published")["sdev"]
    assert_allclose(pca_from_matrix(load_dataset("happyplanet_published")).sdev, sdev, rtol=1e-8)
    assert "  ".join(f"{value:.4f}" for value in sdev) in shown(LESSON)


def test_the_lesson_shows_rs_analysis_without_the_index():
    sdev = reference("happyplanet")["scaled"]["sdev"]
    assert "  ".join(f"{value:.3f}" for value in sdev) in shown(LESSON)


def test_the_shares_that_only_the_prose_gives():
    table = load_dataset("happyplanet")
    scores = pca(table[reference("happyplanet")["columns"]]).scores
    shares = (100 * scores**2 / (scores**2).sum()).round()
    assert shares["PC2"].nlargest(2).to_dict() == {"China": 51, "India": 37}
    assert shares["PC1"].max() < 8
    assert shares.loc["Luxembourg", "PC3"] == 21
    region_means = scores["PC1"].groupby(table["Region"]).transform("mean")
    assert region_means.var() / scores["PC1"].var() == pytest.approx(0.60, abs=0.005)


@pytest.mark.skipif(
    "HPI_WORKBOOK" not in os.environ, reason="set HPI_WORKBOOK to hpi-data-2016.xlsx"
)
def test_the_optional_cell_on_the_publishers_workbook(tmp_path, monkeypatch):
    shutil.copy(os.environ["HPI_WORKBOOK"], tmp_path / "hpi-data-2016.xlsx")
    monkeypatch.chdir(tmp_path)
    notebook = json.loads((ROOT / "lessons" / LESSON / f"{LESSON}.ipynb").read_bytes())
    (cell,) = (cell for cell in notebook["cells"] if cell["id"] == "workbook")
    names = {"published_matrix": load_dataset("happyplanet_published")}
    exec("".join(cell["source"]), names)
    plt.close("all")
    assert_allclose(names["workbook_fit"].sdev, reference("happyplanet_published")["sdev"])
    workbook = names["workbook"]
    kept = workbook["GINI index"].notna()
    counts = kept.groupby(workbook["Region"]).agg(["sum", "size"])
    assert counts.loc[["Europe", "Sub Saharan Africa"]].to_numpy().tolist() == [[18, 20], [4, 34]]
    means = workbook["Average Life Expectancy"].groupby(kept).mean()
    assert means.round(1).to_dict() == {True: 74.8, False: 67.6}
