"""Right is right, however it was computed and whatever it is stored in."""

import numpy as np
import pandas as pd
import pytest
from checks.marking import is_right, verdict_on
from checks.student import SETTINGS, Setting, fold_errors, random_table, significant, work
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from autograder import check
from autograder.checks.engine import mistakes
from autograder.checks.engine.verdict import State
from pca_helpers import load_dataset, pca

METHODS = ["eigh", "eig", "svd", "sklearn", "eigh by n"]
SCOR = load_dataset("scor")


def answers(setting, fit, signs=1):
    """(check, options, answer) for every numeric kind."""
    x, options = fit.data.to_numpy(float), setting.options
    matrix = check.correlation_matrix if setting.scale else check.covariance_matrix
    yield check.standardised, options, fit.z
    yield matrix, {"of": setting.table, "drop": setting.drop}, np.cov(fit.z.T)
    for kind, whole in (
        (check.eigenvalues, fit.values),
        (check.pve, fit.pve),
        (check.cumulative_pve, fit.pve.cumsum()),
        (check.loadings, fit.vectors * signs),
        (check.scores, fit.scores * signs),
        (check.variable_correlations, fit.correlations * signs),
        (check.contributions, 100 * fit.vectors**2),
    ):
        yield kind, options, whole
        yield kind, options | {"k": 2}, whole[..., :2]
        yield kind, options | {"component": 2}, whole[..., 1]
    yield check.reconstruction, options | {"k": 2}, fit.rebuilt(2)
    yield check.reconstruction, options | {"k": 2, "units": "standard"}, fit.projected(2)
    yield check.reconstruction, options | {"k": 1, "row": fit.data.index[3]}, fit.rebuilt(1)[3]
    squares = (x - fit.rebuilt(2)) ** 2
    for measure, error in (
        ("mse", squares.mean()),
        ("rmse", np.sqrt(squares.mean())),
        ("sse", squares.sum()),
        ("share", squares.sum() / ((x - fit.mean) ** 2).sum()),
    ):
        yield check.reconstruction_error, options | {"k": 2, "measure": measure}, error
    if setting.response:
        y, options = setting.table[setting.response], options | {"response": setting.response}
        yield check.coefficients, options | {"m": 2}, fit.coefficients(y, 2)
        yield check.predictions, options | {"m": 2}, fit.predict(y, 2, fit.scores)


def rejected(cases):
    verdicts = ((kind, verdict_on(answer, kind, **options)) for kind, options, answer in cases)
    return [(kind.__name__, v) for kind, v in verdicts if v.state is not State.RIGHT]


@pytest.mark.parametrize("name", SETTINGS)
def test_every_method_under_any_signs(name):
    setting, rng = SETTINGS[name], np.random.default_rng(0)
    for method, scaler in zip(METHODS + METHODS[2:], [False] * 5 + [True] * 3, strict=True):
        fit = work(setting.data, setting.scale, method, scaler)
        assert not rejected(answers(setting, fit, rng.choice([-1, 1], len(fit.values))))


@pytest.mark.parametrize("name", SETTINGS)
def test_single_precision_from_start_to_finish(name):
    setting = SETTINGS[name]
    fit = work(setting.data.astype("float32"), setting.scale, "sklearn", scaler=True)
    cases = answers(setting, fit)
    assert not rejected((kind, options, np.float32(answer)) for kind, options, answer in cases)


@pytest.mark.parametrize("rounding", [lambda x: np.round(x, 2), significant, lambda x: x.round(4)])
@pytest.mark.parametrize("name", ["scor", "mtcars", "iris", "meadow", "random 2"])
def test_rounded_arrays(name, rounding):
    setting = SETTINGS[name]
    cases = answers(setting, work(setting.data))
    assert not rejected((kind, more, rounding(a)) for kind, more, a in cases if np.size(a) > 2)


def test_rounding_is_refused_only_where_it_hides_a_mistake():
    # For scor, PC3 holds 0.089 of the variance if scaled, and 0.093 if not.
    assert "Rounded this far" in verdict_on(0.09, check.pve, "scor", component=3).diagnosis
    assert is_right(0.089, check.pve, "scor", component=3)
    assert is_right(0.64, check.pve, "scor", component=1)
    assert is_right(0.62, check.pve, "usarrests", component=1)
    assert is_right(0.87, check.cumulative_pve, "usarrests", component=2)


def test_three_figures_of_a_tiny_or_a_huge_number():
    assert is_right([1.23e-4, 9.88e9], check.array, [1.2345e-4, 9.8765e9])
    assert not is_right([1.23e-4, 9.89e9], check.array, [1.2345e-4, 9.8765e9])


def test_the_n_divisor_is_right_with_a_remark():
    fit = PCA().fit(StandardScaler().fit_transform(SCOR))
    verdict = verdict_on(fit.explained_variance_, check.eigenvalues, "scor")
    assert (verdict.state, verdict.message) == (State.RIGHT, mistakes.DIVISOR_N)
    assert verdict_on(fit.explained_variance_ratio_, check.pve, "scor").message == ""
    assert verdict_on(work(SCOR).values, check.eigenvalues, "scor").message == ""
    covariance = verdict_on(SCOR.cov(ddof=0), check.covariance_matrix, "scor")
    assert covariance.message == mistakes.DIVISOR_N


def test_containers_of_one_dimension():
    values = work(SCOR).values
    named = pd.Series(values, [f"PC{i}" for i in range(1, 6)])
    for answer in (
        list(values),
        tuple(values.tolist()),
        values.astype(complex),
        values.astype(object),
        values.astype(">f8"),
        values.astype(np.longdouble),
        values[:, None],
        np.ma.array(values),
        pd.Series(values),
        pd.Series(values[::-1]).sort_values(ascending=False),
        pd.Series(values, dtype="Float64"),
        pd.Index(values),
        named[::-1],
        named[::-1].rename(str.lower),
        named.to_frame(),
        named[::-1].to_frame().T,
        named[::-1].to_dict(),
        named.to_dict().values(),
    ):
        assert is_right(answer, check.eigenvalues, "scor"), answer


def test_containers_of_two_dimensions():
    vectors = work(SCOR).vectors
    named = pd.DataFrame(vectors, SCOR.columns, [f"PC{i}" for i in range(1, 6)])
    mixed = named.iloc[[3, 0, 4, 1, 2], [1, 4, 0, 2, 3]]
    for answer in (
        vectors.tolist(),
        list(vectors),
        np.asfortranarray(vectors),
        vectors + 1e-17j,
        pd.DataFrame(vectors),
        pd.DataFrame(vectors[:, ::-1]).iloc[:, ::-1],
        mixed,
        mixed.rename(index=str.upper, columns=str.lower),
        mixed.astype({"PC1": "float32"}),
        mixed.to_dict(),
        dict(mixed.items()),
    ):
        assert is_right(answer, check.loadings, "scor"), answer
    assert not is_right(named.set_axis(mixed.index), check.loadings, "scor")


def test_default_row_numbers_are_not_taken_for_the_datas_own():
    shuffled = load_dataset("iris").sample(frac=1, random_state=0)
    scores = work(shuffled.drop(columns="Species")).scores
    assert is_right(pd.DataFrame(scores), check.scores, shuffled)
    assert is_right(pd.DataFrame(scores, shuffled.index).sort_index(), check.scores, shuffled)


def test_the_helpers_own_results():
    fit = pca(SCOR)
    for kind, answer in (
        (check.eigenvalues, fit.eigenvalues),
        (check.loadings, fit.flip(2).loadings),
        (check.scores, fit.scores.sort_values("PC1")),
        (check.variable_correlations, fit.correlations),
        (check.contributions, fit.contributions),
    ):
        assert is_right(answer, kind, "scor")


@pytest.mark.parametrize("seed", range(4))
def test_any_basis_of_a_tied_space(seed):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(30, 5))
    u, v = np.linalg.qr(noise - noise.mean(axis=0))[0], np.linalg.qr(rng.normal(size=(5, 5)))[0]
    z = u * [40, 20, 20, 20, 5] @ v.T
    options = {"of": pd.DataFrame(z + 3), "scale": False}
    turned = v.copy()
    turned[:, 1:4] = v[:, 1:4] @ np.linalg.qr(rng.normal(size=(3, 3)))[0]
    for kind, answer in (
        (check.loadings, turned),
        (check.loadings, turned.round(2)),
        (check.scores, z @ turned),
        (check.contributions, 100 * turned**2),
    ):
        assert is_right(answer, kind, **options)
        assert is_right(answer[:, :2], kind, **options, k=2)
        assert is_right(answer[:, 2], kind, **options, component=3)
    assert is_right(z @ turned[:, :2] @ turned[:, :2].T + 3, check.reconstruction, **options, k=2)
    assert is_right(
        z[4] @ turned[:, :2] @ turned[:, :2].T + 3, check.reconstruction, **options, k=2, row=4
    )
    assert not is_right(turned[:, [0, 1, 1, 3, 4]], check.loadings, **options)
    assert not is_right(turned[:, [0, 1, 2, 4, 3]], check.loadings, **options)


@pytest.mark.parametrize("name", ["tissues", "random"])
def test_wide_data_however_many_empty_components_are_reported(name):
    table = load_dataset(name) if name == "tissues" else random_table(1, rows=9, columns=20)
    setting = Setting(table, scale=name == "random")
    for method in ("eigh", "svd", "sklearn", "eig")[: 3 + (name == "random")]:
        fit = work(setting.data, setting.scale, method)
        for kept in (slice(None), slice(len(table) - 1)):
            cases = [
                (check.eigenvalues, fit.values[kept]),
                (check.cumulative_pve, fit.pve.cumsum()[kept]),
                (check.scores, fit.scores[:, kept]),
            ]
            if method != "eig" or kept.stop:  # its empty directions are complex, and not orthogonal
                vectors = fit.vectors[:, kept]
                cases += [(check.loadings, vectors), (check.contributions, 100 * vectors**2)]
            assert not rejected((kind, setting.options, answer) for kind, answer in cases)
    assert not is_right(fit.values[:5], check.eigenvalues, **setting.options)
    padded = np.column_stack([fit.vectors[:, kept].real, np.zeros(setting.data.shape[1])])
    assert not is_right(padded, check.loadings, **setting.options)


def test_scikit_learns_randomised_solver_on_a_large_table():
    pixels = load_dataset("digits").drop(columns="label").iloc[:800, 150:650:2].astype(float)
    options, k = {"of": pixels, "scale": False}, 30
    fit = PCA(k, random_state=0).fit(pixels)
    assert not np.allclose(fit.explained_variance_, work(pixels, False).values[:k], rtol=1e-4)
    rebuilt = np.asarray(fit.inverse_transform(fit.transform(pixels)))
    for kind, answer in (
        (check.eigenvalues, fit.explained_variance_),
        (check.pve, fit.explained_variance_ratio_),
        (check.loadings, fit.components_.T),
        (check.scores, fit.transform(pixels)),
        (check.reconstruction, rebuilt),
        (check.reconstruction_error, ((pixels - rebuilt) ** 2).to_numpy().mean()),
    ):
        verdict = verdict_on(answer, kind, **options, k=k)
        assert (verdict.state, verdict.message) == (State.RIGHT, mistakes.RANDOMISED), kind
    assert is_right(
        fit.explained_variance_ratio_.sum(), check.cumulative_pve, **options, component=k
    )
    assert verdict_on(fit.components_, check.loadings, **options, k=k).mistake == "transposed"
    assert all(
        is_right(rebuilt[row], check.reconstruction, **options, k=k, row=row) for row in range(3)
    )
    centred = rebuilt - fit.mean_
    assert (
        verdict_on(centred, check.reconstruction, **options, k=k).mistake == "mean not added back"
    )
    for other in (k - 1, k + 1):
        fit = PCA(other, random_state=0).fit(pixels)
        kept, rebuilt = (
            fit.explained_variance_ratio_.sum(),
            fit.inverse_transform(fit.transform(pixels)),
        )
        assert not is_right(kept, check.cumulative_pve, **options, component=k)
        assert not is_right(rebuilt, check.reconstruction, **options, k=k)


@pytest.mark.parametrize("folds", [7, KFold(7, shuffle=True, random_state=3)])
@pytest.mark.parametrize("name", ["meadow", "mtcars", "random 0"])
def test_cv_error_pooled_or_averaged(name, folds):
    setting = SETTINGS[name]
    x, y = setting.data, setting.table.loc[setting.data.index, setting.response]
    model = make_pipeline(StandardScaler(with_std=setting.scale), PCA(3), LinearRegression())
    averaged = -cross_val_score(model, x, y, cv=folds, scoring="neg_mean_squared_error").mean()
    pooled = ((cross_val_predict(model, x, y, cv=folds) - y) ** 2).mean()
    assert averaged != pytest.approx(pooled, rel=1e-4)
    for error in (averaged, pooled):
        assert is_right(error, check.cv_error, **setting.options, response=y.name, m=3, folds=folds)


def test_cv_error_leaving_one_out():
    setting = SETTINGS["mtcars"]
    error = np.concatenate(
        fold_errors(setting.data, setting.table["mpg"], 2, True, folds=32)
    ).mean()
    options = setting.options | {"response": "mpg", "m": 2, "folds": 32}
    assert is_right(error, check.cv_error, **options)
    assert verdict_on(-error, check.cv_error, **options).mistake == "negated MSE"


def test_cv_error_for_every_m():
    setting = SETTINGS["cloud3d"]
    y = setting.table["response"]
    curve = {m: np.concatenate(fold_errors(setting.data, y, m, False)).mean() for m in (3, 1, 2)}
    for answer in (curve, [curve[m] for m in (1, 2, 3)]):
        assert is_right(answer, check.cv_error, **setting.options, response="response", folds=5)


def test_regression_by_scikit_learn_on_new_rows():
    meadow = load_dataset("meadow")
    x, y = meadow.iloc[:150, :-1], meadow.iloc[:150, -1]
    new = meadow.iloc[150:, :-1]
    model = make_pipeline(StandardScaler(), PCA(4), LinearRegression()).fit(x, y)
    for response in (y, y.to_numpy(), y.rename(None)):
        assert is_right(model.predict(new), check.predictions, x, response=response, new=new, m=4)
    assert is_right(model[:2].transform(new), check.scores, x, new=new.iloc[:, ::-1], k=4)
    assert is_right(LinearRegression().fit(x, y).coef_, check.coefficients, x, response=y)


def test_regression_leaves_out_incomplete_rows_even_if_row_names_repeat():
    table = random_table(5).rename(index=lambda name: name[-1])
    table.iloc[[2, 7], 0] = table.iloc[5, 1] = np.nan
    complete = table.dropna()
    slopes = LinearRegression().fit(complete.iloc[:, 1:], complete["v0"]).coef_
    assert is_right(slopes, check.coefficients, table, response="v0")


@pytest.mark.parametrize(
    ("name", "options", "accepted"),
    [
        ("scor", {"rule": "kaiser"}, {1}),
        ("scor", {"threshold": 0.8}, {3}),
        ("scor", {}, {1, 2, 3, 4}),
        ("usarrests", {"rule": "kaiser"}, {1, 2}),  # 0.990 as in R, and 1.010 after StandardScaler
        ("usarrests", {"threshold": 0.9, "scale": False}, {1}),
        ("iris", {"rule": "parallel"}, {1}),
        ("iris", {"rule": "elbow"}, {1, 2, 3}),
        ("meadow", {"rule": "parallel", "drop": "species_richness"}, {0}),
        ("meadow", {"threshold": 0.9, "drop": "species_richness"}, {7}),
    ],
)
def test_each_defensible_number_of_components(name, options, accepted):
    assert {
        k for k in range(-1, 10) if is_right(k, check.n_components, name, **options)
    } == accepted
    for k in (np.int64(min(accepted)), float(min(accepted))):
        assert is_right(k, check.n_components, name, **options)


def test_an_authors_numbers():
    assert is_right(3e-17, check.number, 0.0)
    assert is_right(0, check.number, -2e-16)
    assert is_right(np.array([7.0]), check.number, 7)
    assert is_right(-4, check.number, 3, also=[-4])
    assert is_right([[-1, 2], [-3, 4]], check.array, [[1, 2], [3, 4]], signs_free=True)
    assert not is_right([[-1, 2], [3, 4]], check.array, [[1, 2], [3, 4]], signs_free=True)
    assert not is_right(100_001, check.number, 100_000)
    variances = SETTINGS["happyplanet"].data.var()
    assert is_right(variances.sort_values(), check.array, variances)
    assert not is_right(variances.mask(variances < 1e3, 5), check.array, variances)


def test_names_in_any_case_and_container():
    arrests = load_dataset("usarrests")
    expected = ["North Carolina", "Florida", "Maryland"]
    for answer in (
        ["florida", " MARYLAND", "north  carolina"],
        "Florida, Maryland, North Carolina",
        set(expected),
        np.array(expected),
        pd.Series(expected),
        arrests["Assault"].nlargest(3),
        arrests["Assault"].astype(float).nlargest(3),
        arrests["Assault"].nlargest(3).index,
        arrests.nlargest(3, "Assault"),
    ):
        assert is_right(answer, check.names, expected), answer
    for answer in (expected[:2], [*expected, "Ohio"], [*expected[:2], "Florida"], [], None, True):
        assert not is_right(answer, check.names, expected)
    assert not is_right(expected[::-1], check.names, expected, ordered=True)
    assert is_right("sepal width", check.names, "Sepal.Width")
    assert is_right(["81", 87.0], check.names, [87, 81])


def test_extremes_are_fair_under_either_sign():
    for answer in (["Florida", "North Dakota"], ("north dakota", "florida")):
        assert is_right(answer, check.extremes, "usarrests")


def test_choices():
    reasons = {"a": "True.", "b": "False, because.", "c": "Also true."}
    for answer in ("a", "A", "(a)", " a) ", ["a"]):
        assert verdict_on(answer, check.choice, "a", reasons).message == "True."
    for answer in (["c", "A"], "a, c", "ac", "a and c", {"a", "c"}):
        assert is_right(answer, check.choices, ["a", "c"], reasons)
    assert verdict_on("b", check.choice, "a", reasons).message == "(b) False, because."
    for answer in ("abc", ["a", "b"], "", "d", None, 1, []):
        assert not is_right(answer, check.choice, "a", reasons)
        assert not is_right(answer, check.choices, ["a", "c"], reasons)
    assert "Also" not in verdict_on("a", check.choices, ["a", "c"], reasons).message
