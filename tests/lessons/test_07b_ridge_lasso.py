"""The figures that lesson 7b rests on, recomputed, and found in its solution's outputs."""

import numpy as np
import pytest
from lesson_support import shown
from sklearn.linear_model import Lasso, Ridge, lasso_path
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler

from pca_helpers import load_dataset, pca

RIDGE_PENALTIES = np.logspace(-1, 4, 80)
LASSO_PENALTIES = np.logspace(0.5, -3, 80)
TRAINING_ROWS = 158
SHUFFLED = KFold(10, shuffle=True, random_state=0)


@pytest.fixture(scope="module")
def meadow():
    habitat = load_dataset("meadow")
    return habitat, habitat.pop("species_richness")


def ridge_slopes(z, y):
    identity = np.eye(z.shape[1])
    return np.column_stack(
        [np.linalg.solve(z.T @ z + alpha * identity, z.T @ y) for alpha in RIDGE_PENALTIES]
    )


def lasso_slopes(z, y):
    return lasso_path(z, y, alphas=LASSO_PENALTIES, tol=1e-8)[1]


def cv_curve(meadow, slopes_for, scale_inside):
    """The error of each penalty on ten consecutive folds."""
    x, y = map(np.asarray, meadow)
    errors = []
    for train, test in KFold(10).split(x):
        z = StandardScaler().fit(x[train] if scale_inside else x).transform(x)
        z, centred = z - z[train].mean(axis=0), y - y[train].mean()
        errors.append(z[test] @ slopes_for(z[train], centred[train]) - centred[test, None])
    return (np.vstack(errors) ** 2).mean(axis=0)


@pytest.mark.parametrize(
    ("slopes_for", "scale_inside", "expected"),
    [
        (ridge_slopes, False, 14.628),
        (ridge_slopes, True, 14.627),
        (lasso_slopes, False, 14.496),
        (lasso_slopes, True, 14.496),
    ],
)
def test_the_best_penalties_errors(meadow, slopes_for, scale_inside, expected):
    assert cv_curve(meadow, slopes_for, scale_inside).min() == pytest.approx(expected, abs=5e-4)


def test_the_tuned_lasso_drops_one_noise_predictor(meadow):
    habitat, richness = meadow
    alpha = LASSO_PENALTIES[cv_curve(meadow, lasso_slopes, scale_inside=True).argmin()]
    slopes = Lasso(alpha).fit(StandardScaler().fit_transform(habitat), richness).coef_
    assert list(habitat.columns[slopes == 0]) == ["canopy"]
    assert slopes[habitat.columns.get_loc("aspect")] == pytest.approx(0.26, abs=0.005)


@pytest.mark.parametrize(("alpha", "kept"), [(0.36, 6), (0.5, 4)])
@pytest.mark.parametrize("ddof", [0, 1])
def test_stronger_penalties_keep_the_strongest_predictors(meadow, alpha, kept, ddof):
    habitat, richness = meadow
    z = (habitat - habitat.mean()) / habitat.std(ddof=ddof)
    assert list(np.flatnonzero(Lasso(alpha).fit(z, richness).coef_)) == list(range(kept))


def every_k(x, y, new):
    """Standardised PCR in plain NumPy. Column k holds the predictions from k components."""
    u, d, vt = np.linalg.svd((x - x.mean(axis=0)) / x.std(axis=0), full_matrices=False)
    terms = (new - x.mean(axis=0)) / x.std(axis=0) @ vt.T * (u.T @ (y - y.mean()) / d)
    return np.column_stack([np.full(len(new), y.mean()), terms]).cumsum(axis=1)


def choose(x, y, folds):
    """The best k, the one-standard-error rule's k, and whether PCR helps."""
    squares = [(every_k(x[a], y[a], x[b]) - y[b, None]) ** 2 for a, b in folds.split(x)]
    curve = np.vstack(squares).mean(axis=0)
    best = curve.argmin()
    limit = curve[best] + np.std([s[:, best].mean() for s in squares], ddof=1) / np.sqrt(10)
    return best, np.argmax(curve <= limit), min(curve[0], curve[-1]) > limit


def rmse(misses):
    return list(np.sqrt((misses**2).mean(axis=0)))


def test_one_predictor_is_scaled_by_ridge_and_shifted_by_the_lasso():
    z = np.tile([[-1.0], [1.0]], (100, 1))
    y = 0.4 * z[:, 0]
    fitted = [model.fit(z, y).coef_[0] for model in (Ridge(200), Lasso(0.1), Lasso(0.5))]
    assert fitted == pytest.approx([0.2, 0.3, 0])


def test_ridge_shrinks_each_scores_coefficient_by_its_eigenvalue(meadow):
    habitat, richness = meadow
    z = StandardScaler().fit_transform(habitat)
    eigenvalues, loadings = np.linalg.eigh(habitat.corr())
    on_scores = np.linalg.lstsq(z @ loadings, richness, rcond=None)[0]
    factors = len(z) * eigenvalues / (len(z) * eigenvalues + 50)
    assert loadings @ (factors * on_scores) == pytest.approx(Ridge(50).fit(z, richness).coef_)


@pytest.fixture(scope="module")
def meat():
    """The training rows and the test rows."""
    table = load_dataset("tecator").drop_duplicates()
    return table[:TRAINING_ROWS], table[TRAINING_ROWS:]


def spectra(rows):
    return rows.filter(like="x_").to_numpy()


@pytest.fixture(scope="module")
def fat_misses(meat):
    train, test = meat
    predicted = every_k(spectra(train), train["fat"].to_numpy(), spectra(test))
    return predicted - test[["fat"]].to_numpy()


def test_no_spectrum_is_used_twice(meat):
    assert len(np.unique(np.vstack([spectra(rows) for rows in meat]), axis=0)) == 193
    assert [len(rows) for rows in meat] == [158, 35]


@pytest.mark.parametrize(
    ("response", "folds", "expected"),
    [
        ("fat", SHUFFLED, (20, 18, True)),
        ("fat", KFold(10), (27, 19, True)),
        ("protein", SHUFFLED, (18, 16, True)),
        ("water", SHUFFLED, (21, 18, True)),
    ],
)
def test_the_training_rows_alone_choose_k(meat, response, folds, expected):
    train, _ = meat
    assert choose(spectra(train), train[response].to_numpy(), folds) == expected


def test_pcr_wins_on_the_meats_test_rows(fat_misses):
    assert rmse(fat_misses[:, [18, 100]]) == pytest.approx([2.02, 4.29], abs=0.005)


def test_one_sample_makes_most_of_the_gap(fat_misses):
    others = np.delete(fat_misses, abs(fat_misses[:, 100]).argmax(), axis=0)
    assert rmse(others[:, [18, 100]]) == pytest.approx([2.00, 2.46], abs=0.005)


def test_pc1_is_a_spectrums_height_and_smaller_components_know_the_fat(meat):
    train, _ = meat
    fit = pca(spectra(train))
    assert np.corrcoef(fit.scores["PC1"], spectra(train).mean(axis=1))[0, 1] > 0.999
    shares = [np.corrcoef(fit.scores[pc], train["fat"])[0, 1] ** 2 for pc in ("PC3", "PC4")]
    assert sum(shares) == pytest.approx(0.65, abs=0.005)


@pytest.mark.parametrize(
    ("name", "response", "helps"),
    [("mtcars", "mpg", True), ("scor", "sta", False), ("iris", "Petal.Width", False)],
)
def test_where_pcr_helps(name, response, helps):
    table = load_dataset(name).select_dtypes("number").astype(float)
    y = table.pop(response).to_numpy()
    assert choose(table.to_numpy(), y, SHUFFLED)[2] == helps


def test_the_solution_shows_the_figures():
    text = shown("07b-ridge-lasso")
    on_the_meat = ["6.8, test RMSE 2.02", "13.6, test RMSE 4.29", "test RMSE 1.80", "22 of 30"]
    on_the_meadow = ["14.664", "14.627", "14.496"]
    assert [figure for figure in on_the_meat + on_the_meadow if figure not in text] == []
