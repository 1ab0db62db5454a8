"""Lesson 10's default file is the Gapminder data, and its prose agrees with its outputs."""

import json

import pytest
from lesson_support import ROOT, shown
from numpy.testing import assert_allclose

from pca_helpers import load_dataset, pca, read_table

LESSON = "10-your-data"
MEASURES = ["Infant mortality", "Life expectancy", "Fertility"]


@pytest.fixture
def example():
    path = ROOT / "lessons" / LESSON / "gapminder-example.csv"
    return read_table(path, index="Country", missing="no data")


@pytest.mark.parametrize("year", [1970, 1990, 2015])
def test_the_default_file_holds_gapminders_values_and_gaps(example, year):
    source = load_dataset("gapminder").query(f"year == {year}").set_index("country")
    assert sorted(example.index) == sorted(source.index)
    assert_allclose(
        example.loc[source.index, [f"{measure} {year}" for measure in MEASURES]],
        source[["infant_mortality", "life_expectancy", "fertility"]],
    )


def test_the_default_file_gives_rs_analysis_of_2015(example):
    r = json.loads((ROOT / "tests" / "reference" / "gapminder_2015.json").read_bytes())
    fit = pca(example.filter(like="2015").dropna())
    assert fit.n == r["n"]
    assert_allclose(fit.sdev, r["scaled"]["sdev"])


def test_the_model_analysis_finds_the_derived_column_and_counts_the_lost_rows():
    assert "['Life expectancy 1970', 'Life expectancy 2015', 'Years gained']" in shown(LESSON)
    assert "156 of 185 rows are complete." in shown(LESSON)


def test_close_eigenvalues_make_the_exams_middle_components_the_least_stable():
    (line,) = (line for line in shown(LESSON).splitlines() if line.startswith("median agreement"))
    first, second, third, fourth, fifth = map(float, line.split()[2:])
    assert first > 0.9 > second > fifth > 0.8 > max(third, fourth)
