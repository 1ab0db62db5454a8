"""A project's checks pass right work on any table of the student's own, and on no bundled one."""

import numpy as np
import pandas as pd
import pytest
from checks.marking import verdict_in
from checks.student import random_table, work

from autograder import check
from autograder.checks.engine.bundled import bundled_source
from autograder.checks.engine.verdict import State
from pca_helpers import DATASETS, load_dataset

# The first search reads every data set.
pytestmark = pytest.mark.slow

OWN = random_table(1, rows=60, columns=5)


def disguised(table, seed):
    """Renamed and shuffled, with some rows and one column fewer, and a row number added."""
    rng = np.random.default_rng(seed)
    numbers = table.select_dtypes("number").sample(frac=0.7, random_state=rng)
    values = rng.permutation(numbers.to_numpy(float), axis=1)
    kept = values[:, :-1] if values.shape[1] > 6 else values
    return pd.DataFrame(kept).add_prefix("v").assign(number=range(len(kept)))


def on_pve(**names):
    def judge(own):
        check.pve("my_pve", own.data, scale=own.scale)

    usual = {"my_data": OWN, "my_scale": True, "my_k": 2, "my_pve": work(OWN).pve}
    return verdict_in(usual | names, check.own_analysis, "my_pve", judge)


# The other two have one column of text, and eight rows.
@pytest.mark.parametrize("name", sorted(set(DATASETS) - {"iris_split", "happyplanet_published"}))
def test_a_bundled_data_set_is_recognised_in_disguise(name):
    assert bundled_source(load_dataset(name)) == name
    assert bundled_source(disguised(load_dataset(name), seed=0)) == name


@pytest.mark.parametrize("seed", range(3))
def test_tables_that_only_resemble_a_bundled_one_are_the_students_own(seed):
    rng = np.random.default_rng(seed)
    tables = [
        rng.integers(1, 6, (200, 12)),
        rng.poisson(rng.gamma(0.3, 20, (150, 8))),
        rng.integers(0, 256, (100, 20)) * rng.integers(0, 2, (100, 20)),
    ]
    for name, decimals in [("scor", 0), ("iris", 1), ("usarrests", 1), ("mtcars", 1)]:
        like = load_dataset(name).select_dtypes("number")
        tables.append(rng.multivariate_normal(like.mean(), like.cov(), 60).round(decimals))
    assert [bundled_source(pd.DataFrame(table)) for table in tables] == [""] * len(tables)


def test_a_table_that_shares_a_few_columns_with_a_bundled_one_is_the_students_own():
    countries = load_dataset("gapminder").query("year == 2015").select_dtypes("number")
    more = random_table(2, rows=len(countries), columns=6).set_axis(countries.index)
    assert bundled_source(countries.join(more)) == ""


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (OWN.to_numpy(), "should be a DataFrame"),
        (OWN.head(29), "needs 30 rows, and has 29"),
        (OWN.astype({"v0": str, "v1": str}), "needs 4 columns of numbers, and has 3"),
        (OWN.rename(columns={"v0": "v1"}), "the same name"),
        (OWN.assign(kind="a"), "`kind` does not hold numbers"),
        (OWN.assign(v2=[np.nan, *OWN["v2"][1:]]), "`v2` has gaps"),
        (OWN.assign(v2=[np.inf, *OWN["v2"][1:]]), "`v2` has gaps or infinite"),
        (OWN.assign(year=2020), "`year` never varies"),
        (OWN.assign(no=range(60)).drop(index=["r3", "r9"]), "`no` only numbers the rows"),
        (OWN.rename(index={"r0": "r1"}), "rows have the same name"),
        (OWN.assign(total=OWN["v0"] + 2 * OWN["v3"]), "weighted sum"),
        (load_dataset("scor"), "`scor` data, which is for practice"),
    ],
)
def test_a_table_that_is_not_ready_is_told_why(table, words):
    verdict = verdict_in({"my_data": table}, check.own_table, "my_data", cleaned=True)
    assert verdict.state is State.WRONG
    assert words in verdict.message


@pytest.mark.parametrize(
    "table",
    [
        OWN,
        OWN.convert_dtypes(),
        OWN.assign(is_high=OWN["v0"] > OWN["v0"].median()),
        OWN.round().sort_values("v0"),
        random_table(3, rows=30, columns=40),
    ],
)
def test_a_ready_table_passes(table):
    verdict = verdict_in({"my_data": table}, check.own_table, "my_data", cleaned=True)
    assert verdict.state is State.RIGHT


def test_a_result_is_held_to_the_students_own_choice():
    unscaled = work(OWN, scale=False).pve
    assert on_pve().state is State.RIGHT
    assert on_pve(my_scale=False, my_pve=unscaled).state is State.RIGHT
    assert on_pve(my_pve=unscaled).state is State.WRONG


def test_practice_is_corrected_and_never_passes_even_after_taking_logarithms():
    arrests = load_dataset("usarrests")
    logged = {"my_table": arrests, "my_data": np.log(arrests)}
    right = on_pve(**logged, my_pve=work(np.log(arrests)).pve)
    assert (right.state, right.mistake) == (State.WRONG, "practice data")
    wrong = on_pve(**logged, my_pve=work(np.log(arrests), scale=False).pve)
    assert wrong.state is State.WRONG
    assert right.message.startswith("Right, but on practice data.")
    assert wrong.mistake != "practice data"


@pytest.mark.parametrize(
    ("names", "words"),
    [
        ({"my_data": ...}, "checked against your `my_data`"),
        ({"my_data": OWN.assign(v0=np.inf)}, "cannot be worked out"),
        ({"my_scale": "yes"}, "Set `my_scale`"),
        ({"my_k": 6}, "from 1 to 5"),
        ({"my_k": True}, "Set `my_k`"),
    ],
)
def test_a_result_says_what_it_lacks(names, words):
    verdict = on_pve(**names)
    assert verdict.state is State.WRONG
    assert words in verdict.message
