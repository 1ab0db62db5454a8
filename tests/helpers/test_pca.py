"""What must hold for any data, and what the result object offers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from pca_helpers import load_dataset, pca, pca_from_matrix

quickly = settings(max_examples=30, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 2**32)


@st.composite
def tables(draw, rows=(2, 30), columns=(1, 30)):
    """Correlated columns of very different spreads: tall, wide, and of any rank."""
    n, p = draw(st.integers(*rows)), draw(st.integers(*columns))
    rng, rank = np.random.default_rng(draw(seeds)), draw(st.integers(1, p))
    values = rng.normal(size=(n, rank)) @ rng.normal(size=(rank, p)) + rng.normal(size=p)
    return pd.DataFrame(values * 10 ** rng.uniform(-3, 3, p)).add_prefix("v")


def prepared(table, scale):
    return (table - table.mean()) / (table.std() if scale else 1)


@quickly
@given(tables(), st.booleans())
def test_loadings_are_orthonormal_with_the_largest_positive(table, scale):
    loadings = pca(table, scale).loadings
    assert_allclose(loadings.T @ loadings, np.eye(min(table.shape)), atol=1e-12)
    assert (loadings.max() >= -loadings.min() - 1e-7).all()


@quickly
@given(tables(), st.booleans())
def test_scores_are_uncorrelated_and_preserve_the_variance_in_falling_order(table, scale):
    fit, total = pca(table, scale), prepared(table, scale).var().sum()
    assert_allclose(fit.scores.cov(), np.diag(fit.eigenvalues), atol=1e-12 * total)
    assert fit.eigenvalues.sum() == pytest.approx(total, rel=1e-12)
    assert fit.eigenvalues.is_monotonic_decreasing


@quickly
@given(tables(), st.booleans())
def test_all_components_rebuild_the_data_exactly(table, scale):
    rebuilt = pca(table, scale).reconstruct(min(table.shape))
    assert_frame_equal(rebuilt, table, rtol=0, atol=1e-12 * table.abs().max(axis=None))


@quickly
@given(tables(), st.booleans(), st.data())
def test_fewer_components_lose_the_dropped_eigenvalues(table, scale, data):
    fit, k = pca(table, scale), data.draw(st.integers(0, min(table.shape)))
    lost = (((table - fit.reconstruct(k)) / fit.scale) ** 2).sum().sum() / (len(table) - 1)
    assert lost == pytest.approx(fit.eigenvalues[k:].sum(), abs=1e-10 * fit.eigenvalues.sum())


@quickly
@given(st.integers(2, 10), st.integers(11, 200), seeds)
def test_more_columns_than_rows_leave_n_minus_one_components_with_variance(n, p, seed):
    fit = pca(np.random.default_rng(seed).normal(size=(n, p)))
    assert fit.loadings.shape == (p, n)
    assert (fit.sdev > 1e-12).sum() == n - 1


@quickly
@given(seeds, st.booleans())
def test_a_collinear_column_adds_a_component_without_variance(seed, scale):
    rng = np.random.default_rng(seed)
    x, weights = rng.normal(size=(20, 3)), rng.normal(size=3)
    fit = pca(np.column_stack([x, x @ weights]), scale)
    assert fit.sdev["PC4"] < 1e-14 * fit.sdev["PC1"]
    last = fit.loadings["PC4"] / fit.scale
    assert_allclose(-last[:3] / last[3], weights, atol=1e-9)


@quickly
@given(seeds, st.sampled_from([1e6, -1e9, 1e12, 1e15]), st.booleans())
def test_data_far_from_zero_loses_no_accuracy(seed, shift, scale):
    whole = np.random.default_rng(seed).integers(-50, 50, (40, 4))  # so that the shift is exact
    near, far = pca(whole, scale), pca(whole + shift, scale)
    assert_allclose(far.sdev, near.sdev, rtol=1e-12)
    assert_allclose(far.scores, near.scores, atol=1e-9)


@pytest.mark.parametrize("shape", [(200, 6), (7, 200)])
def test_tiny_components_are_accurate_where_the_covariance_matrix_would_lose_them(shape):
    rng, singular_values = np.random.default_rng(0), 10.0 ** -np.arange(0, 12, 2)
    noise = rng.normal(size=(shape[0], 6))
    u, v = (
        np.linalg.qr(noise - noise.mean(axis=0)).Q,
        np.linalg.qr(rng.normal(size=(shape[1], 6))).Q,
    )
    fit = pca(u * singular_values @ v.T, scale=False)
    assert_allclose(fit.sdev[:6] * np.sqrt(shape[0] - 1), singular_values, rtol=1e-5)


@quickly
@given(tables(rows=(3, 30)), st.booleans())
def test_correlations_are_those_of_the_variables_with_the_scores(table, scale):
    fit = pca(table, scale)
    assert_allclose(fit.correlations["PC1"], table.corrwith(fit.scores["PC1"]), atol=1e-7)
    assert_allclose(fit.cos2.sum(axis=1), 1, atol=1e-7)


def test_a_tie_for_the_largest_loading_goes_to_the_first_variable():
    for seed in range(20):
        assert (pca(np.random.default_rng(seed).normal(size=(9, 2))).loadings.loc[0] > 0).all()


@pytest.mark.parametrize("make", [np.array, pd.DataFrame])
def test_the_callers_data_is_left_alone(make):
    values = [[1.0, 2.0], [3.0, 5.0], [4.0, 4.0]]
    pca(data := make(values))
    assert np.array_equal(data, values)


def test_transform_matches_columns_by_name_and_ignores_others():
    states = load_dataset("usarrests")
    fit = pca(states)
    assert_frame_equal(fit.transform(states.iloc[:, ::-1].assign(note="x")), fit.scores)
    assert_allclose(fit.transform(states.loc["Ohio"]), fit.scores.loc[["Ohio"]])
    assert_allclose(fit.transform(states.to_numpy()), fit.scores)


def test_flip_turns_one_component_and_changes_no_reconstruction():
    fit = pca(load_dataset("scor"))
    flipped, signs = fit.flip("PC2"), [1, -1, 1, 1, 1]
    assert_frame_equal(flipped.loadings, fit.loadings * signs)
    assert_frame_equal(flipped.transform(load_dataset("scor")), fit.scores * signs)
    assert_frame_equal(flipped.reconstruct(2), fit.reconstruct(2))


def test_a_notebook_shows_the_importance_table_and_whether_the_data_was_scaled():
    fit = pca(load_dataset("iris").iloc[:, :4])
    for shown in (repr(fit), fit._repr_html_()):
        for words in ("standardised", "Standard deviation", "1.7084", "0.7296", "0.9581"):
            assert words in shown
    assert "not scaled" in repr(pca(load_dataset("scor"), scale=False))


def test_contributions_to_a_plane_are_its_share_of_the_squared_correlations():
    fit = pca(load_dataset("mtcars"))
    held = fit.cos2["PC1"] + fit.cos2["PC2"]
    assert_allclose(fit.contributions_to(1, 2), 100 * held / held.sum())


def test_a_matrix_may_be_a_triangle_or_have_its_rows_in_another_order():
    matrix = load_dataset("scor").corr()
    for given_matrix in (matrix.where(np.tri(5, dtype=bool)), matrix[::-1]):
        eigenvalues = pca_from_matrix(given_matrix).eigenvalues
        assert_allclose(eigenvalues, [3.1810, 0.7396, 0.4450, 0.3879, 0.2466], atol=5e-5)


def test_constant_pixels_are_kept_when_not_scaling():
    fit = pca(load_dataset("digits").drop(columns="label"), scale=False)
    assert fit.cumulative_pve[["PC50", "PC100"]].round(3).tolist() == [0.829, 0.918]
    assert fit.correlations["PC1"].isna().sum() == 121
