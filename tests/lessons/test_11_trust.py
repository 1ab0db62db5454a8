"""Lesson 11's answers give R's figures, and what its prose says is true of the data."""

import json

import numpy as np
import pytest
from lesson_support import ROOT, shown, variables_after
from numpy.testing import assert_allclose

from pca_helpers import distance_limits, impute, load_dataset, pca, read_table

LESSON = "11-trust"
FOLDER = ROOT / "solutions" / LESSON
R = json.loads((ROOT / "tests/reference/diagnostics/diagnostics.json").read_bytes())["mtcars"]


def run(*ids):
    return variables_after(LESSON, *ids)


def test_the_distances_by_hand_are_rs():
    t2, q = run("two-distances")["t2_and_q"](load_dataset("mtcars")[R["columns"]], R["k"])
    assert_allclose([t2, q], [R["t2"], R["q"]], rtol=1e-8)


def test_the_gaps_in_1970():
    names = run("world", "one-round", "blanked", "refill")
    world, known, blanked = names["world"], names["known"], names["blanked"]
    assert world.isna().sum().tolist() == [29, 0, 0]
    assert (len(known), blanked.isna().sum().sum()) == (156, 32)
    assert round(known.corr().iloc[0, 1], 2) == -0.93
    assert round(names["mean_filled"].corr().iloc[0, 1], 2) == -0.87
    moved = (names["second_guess"] - names["mean_filled"])["infant_mortality"]
    assert moved["Cambodia"] > 0 > moved["Hong Kong, China"]
    errors = (blanked.fillna(blanked.mean()) - known).iloc[::5, 0]
    assert round(np.sqrt((errors**2).mean())) == 52
    assert round(names["fill_error"]) == 25
    assert round(np.sqrt(((impute(blanked, 2) - known).iloc[::5, 0] ** 2).mean())) == 20


def test_the_outlying_states():
    arrests = load_dataset("usarrests")
    assert pca(arrests[["Assault", "Murder"]]).distances(1).idxmax().tolist() == [
        "Florida",
        "Georgia",
    ]
    parts = pca(arrests).distance_parts(2, "Alaska")["q"]
    assert parts["Rape"] > parts.sum() / 2
    assert arrests["Rape"].rank(ascending=False)["Alaska"] == 2


def test_a_missing_value_code_hides_from_q():
    arrests = load_dataset("usarrests")
    arrests.loc["Ohio", "UrbanPop"] = -999
    fit = pca(arrests)
    t2, q = fit.distances(2).loc["Ohio"]
    assert (round(t2, 1), round(q, 2)) == (47.5, 0.04)
    assert q < fit.distances(2)["q"].median()
    assert fit.distances(2)["q"].idxmax() != "Alaska"
    assert round(fit.row_contributions.loc["Ohio", "PC2"]) == 96


def test_the_slip_is_one_weight_in_tonnes_and_q_finds_it():
    cars, retyped = load_dataset("mtcars"), read_table(FOLDER / "cars-retyped.csv", index="model")
    car = "Cadillac Fleetwood"
    assert (retyped != cars).sum().sum() == 1
    assert retyped.loc[car, "wt"] == pytest.approx(0.45359 * cars.loc[car, "wt"], abs=1e-3)
    assert cars["wt"].min() < retyped.loc[car, "wt"]
    assert pca(retyped).distances(2)["q"].idxmax() == car
    assert pca(retyped).distance_parts(2, car)["q"].idxmax() == "wt"


def test_the_spike_moves_q_and_hardly_t2():
    names = run("spectra")
    fit = pca(names["good"])
    before = fit.distances(4, names["spectra"].iloc[-5:])
    after = fit.distances(4, names["incoming"].iloc[-5:])
    assert (after["q"] > 5 * distance_limits(fit, 4, new=True)["q"]).all()
    assert_allclose(after["t2"], before["t2"], atol=0.5)


def test_cambodias_rounds():
    names = run("world", "lopsided", "many-rounds")
    means, fill = names["mean_filled"], names["iterative_pca"]
    z = ((means - means.mean()) / means.std()).loc["Cambodia"]
    assert_allclose(z, [0, -1.54, 0.70], atol=0.005)
    assert_allclose(pca(means).loadings["PC1"], [-0.58, 0.60, -0.56], atol=0.005)
    rates = [fill(names["world"], 1, rounds)["infant_mortality"] for rounds in (1, 2, 10)]
    assert [round(rate["Cambodia"]) for rate in rates] == [121, 134, 143]
    assert [round(rate["Hong Kong, China"]) for rate in rates[::2]] == [49, 25]


def test_plain_rounds_converge_to_impossible_values_and_regularised_ones_do_not():
    names = run("world", "plain-rounds", "lopsided", "many-rounds")
    known, lopsided = names["known"], names["lopsided"]
    history = names["plain_rounds"](lopsided, 2, 2000)[:, :, 0]
    assert_allclose(names["lowest_rates"], [11.3, history[30].min()])
    assert_allclose(history[-1], history[-2], atol=1e-3)
    assert (round(history[30].min()), round(history[-1].min())) == (-17, -239)
    assert (known.index[history[-1].argmin()], (history[-1] < 0).sum()) == ("Mali", 53)
    start = np.linalg.eigvalsh(lopsided.fillna(lopsided.mean()).corr())
    assert_allclose(start, [0.155, 0.693, 2.152], atol=5e-4)
    assert round(np.linalg.eigvalsh(known.corr())[1], 2) == 0.28
    filled = impute(lopsided, 2)["infant_mortality"][known["life_expectancy"] < 55]
    assert (round(filled.min()), round(filled.max())) == (94, 167)


def test_the_bias_at_one_end_comes_from_shrinkage_and_from_fertility():
    names = run("world", "plain-rounds", "lopsided")
    known, lopsided, plain_rounds = names["known"], names["lopsided"], names["plain_rounds"]
    for mean in ("83.6", "48.5", "66.3", "77.3", "82.1"):
        assert mean in shown(LESSON)
    hidden = known["life_expectancy"] < 55
    assert (known.loc[hidden, "infant_mortality"] > 83.6).mean() > 0.9
    assert round(plain_rounds(lopsided, 1, 200)[-1, :, 0].mean(), 1) == 71.2
    assert [round(known[rows].corr().iloc[0, 2], 2) for rows in (~hidden, hidden)] == [0.78, 0.07]
    without_fertility = impute(lopsided.drop(columns="fertility"), 1)
    assert without_fertility["infant_mortality"].mean() == pytest.approx(83.6, abs=2)


def test_random_gaps_also_give_impossible_marks():
    marks = load_dataset("scor").astype(float)
    gappy = marks.mask(np.random.default_rng(0).random(marks.shape) < 0.2)
    filled = run("plain-rounds")["plain_rounds"](gappy, 3, 2000)[-1]
    assert (round(filled.min()), round(filled.max())) == (-41, 190)


def test_a_state_dragged_to_the_top_edge_turns_pc1_towards_it():
    pair = load_dataset("usarrests")[["Assault", "Murder"]].iloc[::4]
    pair = (pair - pair.mean()) / pair.std()
    pair.loc[pair["Murder"].idxmax()] = [0, 2.7]
    across, up = abs(np.linalg.eigh(pair.cov())[1][:, -1])
    assert 52 < np.degrees(np.arctan2(up, across)) < 60  # it was 45
