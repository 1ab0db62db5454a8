"""Lesson 4's figures, and the claims on which its story rests."""

import numpy as np
import pytest
from lesson_support import ROOT
from sklearn.datasets import load_linnerud

from pca_helpers import load_dataset, pca, read_table

STATES = load_dataset("usarrests")
CLUB = read_table(ROOT / "solutions/04-usarrests/fitness-club.csv", index="member")
TEXT = (ROOT / "lessons/04-usarrests/04-usarrests.ipynb").read_text(encoding="utf-8")


def missed(table):
    """Return what two components leave of the standardised table, by NumPy alone."""
    z = (table - table.mean()) / table.std()
    dropped = np.linalg.eigh(table.corr())[1][:, :-2]
    return z, z.dot(dropped @ dropped.T).set_axis(table.columns, axis=1)


@pytest.mark.parametrize(
    ("scale", "share", "word"), [(True, 0.620, "scaled"), (False, 0.966, "unscaled")]
)
def test_the_share_of_pc1_is_reproduced_and_shown(scale, share, word):
    assert pca(STATES, scale).pve["PC1"] == pytest.approx(share, abs=5e-4)
    assert f"{share:.3f} {word}" in TEXT


def test_the_squared_distances_add_up_to_the_dropped_eigenvalues():
    assert (missed(STATES)[1] ** 2).sum().sum() / 49 == pytest.approx(0.357 + 0.173, abs=1e-3)


def test_the_states_shown_worst_have_an_unusual_mix_of_arrests():
    squares = missed(STATES)[1] ** 2
    worst = squares.loc[squares.sum(axis=1).nlargest(3).index]
    assert (worst["UrbanPop"] < 0.2 * worst.sum(axis=1)).all()


def test_the_biplot_and_the_table_agree_on_the_captions():
    for table in (STATES, pca(STATES).reconstruct(2)):
        gap = table.loc["New Jersey"] - table.loc["North Carolina"]
        assert gap["Murder"] < 0 < gap["UrbanPop"]
        assert table.loc["Mississippi", "Murder"] > table["Murder"].quantile(0.9)


def test_leaving_out_the_urban_share_moves_some_states_six_places():
    tables = STATES, STATES.drop(columns="UrbanPop")
    four, three = (pca(table).scores["PC1"].rank() for table in tables)
    assert (four - three).abs().max() == 6


def test_the_club_is_linneruds_table():
    assert (load_linnerud(as_frame=True).frame[CLUB.columns].to_numpy() == CLUB.to_numpy()).all()


def test_the_men_farthest_from_the_plane_differ_from_those_of_lowest_cos2():
    whole, off_plane = ((part**2).sum(axis=1) for part in missed(CLUB))
    assert off_plane.nlargest(2).to_dict() == pytest.approx({"I": 3.95, "K": 3.50}, abs=5e-3)
    assert "I" not in (off_plane / whole).nlargest(2)


def test_hawaii_and_rhode_island_are_false_neighbours():
    scores = pca(STATES).scores
    on_chart = np.linalg.norm((scores.loc["Hawaii"] - scores.loc["Rhode Island"]).iloc[:2])
    true = np.linalg.norm((STATES.loc["Hawaii"] - STATES.loc["Rhode Island"]) / STATES.std())
    assert [on_chart, true] == pytest.approx([0.09, 2.06], abs=5e-3)


def test_the_loss_is_thirteen_per_cent_and_largest_for_rape():
    errors = missed(STATES)[1]
    assert errors.var().round(3).tolist() == [0.115, 0.121, 0.054, 0.240]
    assert round(errors.var().mean(), 2) == 0.13
    in_own_units = errors * STATES.std()
    assert round((STATES - in_own_units).loc["Alabama", "Murder"], 1) == 12.1
    assert in_own_units.std(ddof=0)[["Assault", "Rape"]].round(1).tolist() == [28.8, 4.5]


def test_the_named_states_are_farthest_from_the_plane_and_not_lowest_in_cos2():
    whole, off_plane = ((part**2).sum(axis=1) for part in missed(STATES))
    farthest = {"Alaska": 4.3, "Rhode Island": 2.2, "North Carolina": 1.6}
    assert off_plane.nlargest(3).round(1).to_dict() == farthest
    lowest = {"Delaware": 0.08, "Oregon": 0.24, "Virginia": 0.52}
    assert (1 - off_plane / whole).nsmallest(3).round(2).to_dict() == lowest
    assert [round(off_plane.median(), 1), round(off_plane["Virginia"], 2)] == [0.3, 0.04]


def test_an_obtuse_angle_at_scale_0_goes_with_a_positive_correlation():
    murder, _, urban, _ = np.linalg.eigh(STATES.corr())[1][:, -2:]
    cosine = murder @ urban / np.linalg.norm(murder) / np.linalg.norm(urban)
    assert round(np.degrees(np.arccos(cosine))) == 110
    assert round(STATES["Murder"].corr(STATES["UrbanPop"]), 2) == 0.07


def test_the_two_values_that_are_read_from_the_biplot():
    assert STATES.loc[["California", "Vermont"], "UrbanPop"].tolist() == [91, 32]
