"""The third assignment marks sound work as right, and unsound work as wrong."""

import re
from functools import cache

import numpy as np
import pytest
from assignments import blind_h3
from assignments.arithmetic import svd_pca, z_scores
from assignments.marking import assignment, failures, marked_cells, share_earned, stored_variants
from assignments.solving_h3 import (
    answers_from,
    every_m,
    fold_errors,
    parts,
    picks,
    shuffled_folds,
    solve,
)
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pca_helpers import pcr

NAME = "h3-prediction"
FEW, MANY = 8, 100
few_and_many = pytest.mark.parametrize("count", [FEW, pytest.param(MANY, marks=pytest.mark.slow)])


@cache
def solved(count=FEW):
    """Each table, with answers that earn every point."""
    variants = [stored.opened() for stored in stored_variants(assignment(NAME, count))]
    return [(variant, solve(variant.table, variant.brief)) for variant in variants]


def lost(variant, answers):
    return failures(assignment(NAME, FEW), variant, answers)


def with_model(variant, answers, **changed):
    """The answers with another error or other predictions, and the picks that follow from them."""
    answers = answers | changed
    rows = parts(variant.table)[2].index
    picked = picks(variant.brief, rows, answers["predictions"], answers["expected_error"])
    return answers | {"picked": picked}


def with_m(variant, m):
    x, y, _ = parts(variant.table)
    return answers_from(variant.table, variant.brief, pcr(x, y).cv_mse.to_numpy(), m)


def lowest_and_one_se(errors):
    mse = errors.mean(axis=0)
    best = mse.argmin()
    return {int(best) + 1, int(np.argmax(mse <= mse[best] + stats.sem(errors[:, best]))) + 1}


@few_and_many
@pytest.mark.parametrize("folds", [5, 10])
def test_any_seed_and_either_rule_lose_nothing(count, folds):
    for seed, (variant, _) in enumerate(solved(count)):
        x, y, _ = parts(variant.table)
        errors = fold_errors(x, y, shuffled_folds(len(y), folds, seed))
        for m in lowest_and_one_se(errors):
            answers = answers_from(variant.table, variant.brief, errors.mean(axis=0), m)
            assert lost(variant, answers) == {}, seed


@pytest.mark.parametrize("count", [2, pytest.param(40, marks=pytest.mark.slow)])
def test_leaving_one_out_with_the_helpers_loses_nothing(count):
    for variant, _ in solved(max(count, FEW))[:count]:
        x, y, new = parts(variant.table)
        model = pcr(x, y, folds=len(y))
        for m in {model.best_m, model.one_se_m}:
            answers = answers_from(variant.table, variant.brief, model.cv_mse.to_numpy(), m)
            assert lost(variant, answers | {"predictions": model.predict(new, m)[::-1]}) == {}


@pytest.mark.slow
def test_a_scikit_learn_pipeline_with_a_mean_of_fold_rmses_loses_nothing():
    def pipeline(m):
        return make_pipeline(StandardScaler(), PCA(m), LinearRegression())

    for seed, (variant, _) in enumerate(solved()):
        x, y, new = parts(variant.table)
        folds = KFold(5, shuffle=True, random_state=seed)
        scores = [
            cross_val_score(pipeline(m), x.values, y, cv=folds, scoring="neg_mean_squared_error")
            for m in range(1, x.shape[1] + 1)
        ]
        mse = np.sqrt(-np.array(scores)).mean(axis=1) ** 2
        m = int(mse.argmin()) + 1
        answers = answers_from(variant.table, variant.brief, mse, m)
        assert lost(variant, answers | {"predictions": pipeline(m).fit(x, y).predict(new)}) == {}


@few_and_many
def test_an_error_on_test_rows_is_an_honest_estimate(count):
    for seed, (variant, answers) in enumerate(solved(count)):
        x, y, _ = parts(variant.table)
        test_rows = shuffled_folds(len(y), 4 + seed % 2, seed)[:1]
        error = fold_errors(x, y, test_rows)[0, answers["m"] - 1] ** 0.5
        assert lost(variant, with_model(variant, answers, expected_error=error)) == {}, seed


@few_and_many
def test_choosing_components_by_p_values_loses_nothing(count):
    for variant, answers in solved(count):
        x, y, new = parts(variant.table)
        scores, _, axes = svd_pca(z_scores(x).to_numpy())
        one_at_a_time = np.array([stats.pearsonr(score, y).pvalue for score in scores.T])
        full = LinearRegression().fit(scores, y)
        freedom = len(y) - x.shape[1] - 1
        noise = np.linalg.norm(y - full.predict(scores)) / freedom**0.5
        together = 2 * stats.t.sf(abs(full.coef_) * np.linalg.norm(scores, axis=0) / noise, freedom)
        kept = np.flatnonzero(together < 0.05)
        assert list(kept) == list(np.flatnonzero(one_at_a_time < 0.05))

        new_scores = ((new - x.mean()) / x.std()).to_numpy() @ axes.T
        predictions = LinearRegression().fit(scores[:, kept], y).predict(new_scores[:, kept])
        chosen = {"useful": list(kept + 1), "m": int(kept[-1]) + 1, "predictions": predictions}
        assert lost(variant, with_model(variant, answers, **chosen)) == {}


@few_and_many
def test_a_training_error_is_refused_and_named(count):
    for variant, answers in solved(count):
        x, y, _ = parts(variant.table)
        residuals = y - every_m(x, y, x)[:, answers["m"] - 1]
        error = (residuals**2).mean() ** 0.5
        for given in (error, float(f"{error:.4g}"), residuals.std()):
            messages = lost(variant, with_model(variant, answers, expected_error=given))
            assert list(messages) == ["promise-check"]
            assert "training error" in messages["promise-check"]


def test_other_wrong_errors_cost_once_and_are_not_called_training_errors():
    for variant, answers in solved():
        honest = answers["expected_error"]
        wrong = {"not of its root": honest**2, "far from": 0.25 * honest}
        for diagnosis, error in wrong.items():
            messages = lost(variant, with_model(variant, answers, expected_error=error))
            assert list(messages) == ["promise-check"]
            assert diagnosis in messages["promise-check"]
            assert "training" not in messages["promise-check"]


def test_a_wrong_m_costs_once():
    for variant, answers in solved():
        too_few = lost(variant, with_m(variant, int(answers["useful"][-1]) - 1))
        assert list(too_few) == ["choice-check"]
        assert "leaves out" in too_few["choice-check"]
        if answers["pcr_helps"]:
            too_many = lost(variant, with_m(variant, parts(variant.table)[0].shape[1]))
            assert list(too_many) == ["choice-check"]
            assert "only add noise" in too_many["choice-check"]


def test_standardising_the_new_rows_by_their_own_means_costs_once():
    refused = 0
    for variant, answers in solved():
        x, y, new = parts(variant.table)
        predictions = every_m(z_scores(x), y, z_scores(new))[:, answers["m"] - 1]
        messages = lost(variant, with_model(variant, answers, predictions=predictions))
        assert set(messages) <= {"predict-check"}
        refused += bool(messages)
    assert refused >= FEW - 1  # the mistake can happen to do no harm


def test_one_misjudged_plan_or_column_earns_part_of_the_points():
    for variant, answers in solved():
        leaks = sorted(set(answers["leaks"]) ^ {"a"})
        assert list(lost(variant, answers | {"leaks": leaks})) == ["leaks-check"]
        leaks = sorted(set(answers["leaks"]) ^ {"a", "b"})
        assert len(lost(variant, answers | {"leaks": leaks})) == 2

        x, y, _ = parts(variant.table)
        late = min(set(variant.options["in_time"]) - set(answers["in_time"]))
        in_time = [*answers["in_time"], late]
        residuals = y - every_m(x, y, x)[:, answers["m"] - 1]
        best = variant.table[in_time].corrwith(residuals).abs().idxmax()
        slip = {"in_time": in_time, "best_record": best}
        assert list(lost(variant, answers | slip)) == ["in-time-check"]
        assert list(lost(variant, answers | {"best_record": late})) == ["best-record-check"]


def test_only_one_attitude_to_risk_earns_all_the_points_for_the_picks():
    for variant, answers in solved():
        rows = parts(variant.table)[2].index
        losses = []
        for margin in (-2, 0, 2):
            picked = picks(
                variant.brief, rows, answers["predictions"], answers["expected_error"], margin
            )
            losses.append(list(lost(variant, answers | {"picked": picked})))
        assert sorted(losses) == [[], ["pick-check"], ["pick-check"]]
        others = list(rows.difference(answers["picked"]))
        assert len(lost(variant, answers | {"picked": others})) == 2


@pytest.mark.slow
def test_rounding_the_predictions_loses_nothing():
    fewest_decimals = {"protein": 1, "carbon": 1, "strength": 0, "age": 0, "wear": 2}
    for variant, answers in solved(MANY)[:40]:
        exact = answers["predictions"]
        fewest = fewest_decimals[variant.table.columns[-1]]
        roundings = [exact.round(fewest + more) for more in range(3)]
        roundings.append(np.array([float(f"{value:.3g}") for value in exact]))
        for rounded in roundings:
            # A prediction that is shown as equal to the limit may be read as on either side.
            for nudge in (-1e-9, 1e-9):
                picked = with_model(variant, answers, predictions=rounded + nudge)["picked"]
                for stored in (exact, rounded):
                    assert lost(variant, answers | {"predictions": stored, "picked": picked}) == {}


@few_and_many
def test_the_best_record_is_chosen_from_at_least_two(count):
    assert min(len(answers["in_time"]) for _, answers in solved(count)) >= 2


def test_no_test_is_worth_more_than_two_points():
    assert max(cell.points for cell in marked_cells(assignment(NAME, FEW))) <= 2


@pytest.mark.slow
def test_there_are_four_stories_and_a_tiny_component_does_not_tell_them_apart():
    stories = set()
    helps_despite_a_tiny_component = set()
    for variant, answers in solved(MANY):
        x, _, _ = parts(variant.table)
        eigenvalues = svd_pca(z_scores(x).to_numpy())[1]
        last_useful = answers["useful"][-1]
        is_small = eigenvalues[last_useful - 1] < 1
        stories.add((answers["pcr_helps"], is_small, last_useful == x.shape[1]))
        if eigenvalues[-1] < 0.2 * eigenvalues[-2]:
            helps_despite_a_tiny_component.add(answers["pcr_helps"])
    leading, small = (True, False, False), (True, True, False)
    last, many_rows = (False, True, True), (False, False, False)
    assert stories >= {leading, small, last, many_rows}
    assert helps_despite_a_tiny_component == {True, False}


@pytest.mark.parametrize("count", [30, pytest.param(300, marks=pytest.mark.slow)])
def test_a_notebook_that_never_reads_the_brief_earns_under_half(count):
    lesson = assignment(NAME, count)
    variants = [stored.opened() for stored in stored_variants(lesson)]
    shares = [share_earned(lesson, v, blind_h3.solve(v.table, v.options)) for v in variants]
    print(f"{NAME}: a notebook that never reads the brief earns {np.mean(shares):.1%}")
    assert np.mean(shares) <= 0.45


def test_the_markers_facts_make_the_comparison_that_the_question_asks_for():
    kinds = set()
    for variant, _ in solved():
        x, y, _ = parts(variant.table)
        rmse = np.sqrt(fold_errors(x, y, np.array_split(np.arange(len(y)), 10)).mean(axis=0))
        is_least_squares = variant.answers["m"] == x.shape[1]
        kinds.add(is_least_squares)
        rival = rmse[:-1].min() if is_least_squares else rmse[-1]
        stated = re.search(r"gives about (\S+)\. ", variant.notes)[1]
        assert float(stated) == pytest.approx(rival, rel=0.05)
    assert kinds == {True, False}
