"""Lesson 6 reproduces R's figures, and the figures in its prose are the data's."""

import json
import os
import re
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from lesson_support import ROOT, shown
from numpy.testing import assert_allclose

import pca_helpers
from pca_helpers import load_dataset, pca_from_matrix, read_table

LESSON = "06-happyplanet"


def reference(name):
    return json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_bytes())


def test_the_published_matrix_gives_rs_standard_deviations():
    sdev = reference("happyplanet_published")["sdev"]
    assert_allclose(pca_from_matrix(load_dataset("happyplanet_published")).sdev, sdev, rtol=1e-8)
    assert all(f"{value:.4f}" in shown(LESSON) for value in sdev)


def test_the_lesson_shows_rs_analysis_without_the_index():
    sdev = reference("happyplanet")["scaled"]["sdev"]
    assert "  ".join(f"{value:.3f}" for value in sdev) in shown(LESSON)


def components(table):
    """The scores, by NumPy alone, with arbitrary signs."""
    z = (table - table.mean()) / table.std()
    scores = z @ np.linalg.eigh(table.corr())[1][:, ::-1]
    return scores.rename(columns=lambda at: f"PC{at + 1}")


def off_the_parabola(x, y):
    return y - np.polyval(np.polyfit(x, y, 2), x)


def arch(scores, name):
    return 1 - off_the_parabola(scores["PC1"], scores[name]).var() / scores[name].var()


TABLE = load_dataset("happyplanet")
INDEX = TABLE["HappyPlanetIndex"]
MEASURES = TABLE.drop(columns=["Region", "HappyPlanetIndex"])
LOGGED = MEASURES.assign(**np.log(MEASURES[["Environmental_Footprint", "GDP_PC", "Population"]]))
RAW_SCORES, LOGGED_SCORES = components(MEASURES), components(LOGGED)


def test_the_printed_formula_gives_the_publishers_index():
    life, wellbeing, footprint, inequality = MEASURES.to_numpy().T[:4]
    formula = 0.452 * (life * (wellbeing - 0.158) * (1 - inequality) + 3.951) / (footprint + 2.067)
    assert_allclose(formula, INDEX, atol=0.25, rtol=0)
    text = (ROOT / "lessons" / LESSON / f"{LESSON}.ipynb").read_text(encoding="utf-8")
    assert re.search(r"0\.452 .* - 0\.158\).* \+ 3\.951.* \+ 2\.067", text)


def test_two_countries_make_pc2_until_logarithms_are_taken():
    raw, logged = (100 * s**2 / (s**2).sum() for s in (RAW_SCORES, LOGGED_SCORES))
    assert raw["PC2"].nlargest(2).round().to_dict() == {"China": 51, "India": 37}
    assert raw["PC1"].max() < 8
    assert round(logged.loc[["China", "India"], "PC2"].sum()) == 12


def test_pc3_is_mostly_an_arch_which_logarithms_flatten():
    assert round(arch(RAW_SCORES, "PC3"), 2) == 0.57
    assert round(arch(components(MEASURES.drop("Luxembourg")), "PC3"), 2) == 0.42
    assert round(arch(LOGGED_SCORES, "PC3"), 2) == 0.13
    assert arch(LOGGED_SCORES, "PC4") < 0.01


def test_the_same_score_is_ordinary_for_chad_and_extreme_for_trinidad():
    pair = ["Chad", "Trinidad and Tobago"]
    assert RAW_SCORES.loc[pair, "PC3"].abs().round(1).tolist() == [1.4, 1.4]
    distances = off_the_parabola(RAW_SCORES["PC1"], RAW_SCORES["PC3"]).abs()
    assert distances[pair].round(1).tolist() == [0.3, 1.7]


def test_logged_pc4_is_more_well_being_on_less_footprint_than_usual():
    scores = LOGGED_SCORES * np.sign(LOGGED_SCORES.corrwith(INDEX))
    assert scores.corrwith(INDEX)[["PC1", "PC4"]].round(2).tolist() == [0.39, 0.78]
    unusual = LOGGED.apply(lambda column: off_the_parabola(scores["PC1"], column))
    assert unusual["Well_Being"].corr(scores["PC4"]) > 0.5
    assert unusual["Environmental_Footprint"].corr(scores["PC4"]) < -0.5
    for rows in (["Costa Rica"], TABLE["Region"].str.contains("America")):
        assert unusual.loc[rows, "Well_Being"].mean() > 0
        assert unusual.loc[rows, "Environmental_Footprint"].mean() < 0


def test_costa_rica_matches_the_united_states_on_a_third_of_the_footprint():
    ratio = MEASURES.loc["Costa Rica"] / MEASURES.loc["United States"]
    assert ratio[["Life_Expectancy", "Well_Being"]].between(1, 1.05).all()
    assert ratio["Environmental_Footprint"] == pytest.approx(1 / 3, abs=0.02)


def test_the_regions_differ_on_pc1_and_the_americas_are_highest_on_pc4():
    regions = TABLE["Region"].str.split().str[-1].replace("Oceania", "Asia")
    scores = LOGGED_SCORES * np.sign(LOGGED_SCORES.corrwith(INDEX))
    means = scores.groupby(regions).mean()
    assert [means["PC1"].idxmin(), means["PC1"].idxmax()] == ["Africa", "Europe"]
    assert means["PC4"].idxmax() == "America"
    assert list(scores["PC4"].nlargest(2).index) == ["Vanuatu", "Costa Rica"]


def test_the_named_countries_are_unusual_as_the_lesson_says():
    unusual = LOGGED.apply(lambda column: off_the_parabola(LOGGED_SCORES["PC1"], column))
    life, wellbeing, footprint = (unusual[name] for name in unusual.columns[:3])
    assert footprint["Vanuatu"] < 0 < wellbeing["Vanuatu"]
    assert wellbeing["Sri Lanka"] < 0 < life["Sri Lanka"]
    assert (footprint[["South Africa", "Russia"]] > 0).all()


def test_pc4_is_mostly_well_being_but_well_being_is_not_mostly_pc4():
    values, vectors = np.linalg.eigh(MEASURES.corr())
    assert [round(abs(vectors[1, -4]), 3), round(values[-4], 3)] == [0.895, 0.317]


def test_the_places_dropped_in_1970_are_smaller_and_no_less_healthy():
    world = load_dataset("gapminder").query("year == 1970")
    means = world.groupby(world["infant_mortality"].isna()).mean(numeric_only=True)
    assert (means["population"] / 1e6).round(1).to_dict() == {False: 22.5, True: 3.4}
    assert means["life_expectancy"].round(1).to_dict() == {False: 59.0, True: 60.9}


@pytest.mark.skipif(
    "HPI_WORKBOOK" not in os.environ, reason="set HPI_WORKBOOK to hpi-data-2016.xlsx"
)
def test_the_optional_cell_on_the_publishers_workbook(tmp_path, monkeypatch, capsys):
    shutil.copy(os.environ["HPI_WORKBOOK"], tmp_path / "hpi-data-2016.xlsx")
    monkeypatch.chdir(tmp_path)
    notebook = json.loads((ROOT / "lessons" / LESSON / f"{LESSON}.ipynb").read_bytes())
    (cell,) = (cell for cell in notebook["cells"] if cell["id"] == "workbook")
    exec("".join(cell["source"]), {"Path": Path, "ph": pca_helpers})
    plt.close("all")
    assert str(np.round(reference("happyplanet_published")["sdev"], 4)) in capsys.readouterr().out
    workbook = read_table(
        "hpi-data-2016.xlsx", sheet="Complete HPI data", missing="Data unavailable", index="Country"
    )
    kept = workbook["GINI index"].notna()
    counts = kept.groupby(workbook["Region"]).agg(["sum", "size"])
    assert counts.loc[["Europe", "Sub Saharan Africa"]].to_numpy().tolist() == [[18, 20], [4, 34]]
    means = workbook["Average Life Expectancy"].groupby(kept).mean()
    assert means.round(1).to_dict() == {True: 74.8, False: 67.6}
    life, wellbeing = (
        workbook[f"Inequality-adjusted {x}"] for x in ("Life Expectancy", "Wellbeing")
    )
    formula = (
        0.452 * (life * (wellbeing - 0.158) + 3.951) / (workbook["Footprint (gha/capita)"] + 2.067)
    )
    assert_allclose(formula, workbook["Happy Planet Index"], atol=0.03, rtol=0)
