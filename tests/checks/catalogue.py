"""Every mistake, made in every kind of answer that it affects, as a student's code would make it."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from checks.marking import verdict_on
from checks.student import SETTINGS, Work, fold_errors, sorted_eigen, work
from matplotlib.figure import Figure
from sklearn.decomposition import PCA

from autograder import check
from autograder.checks.engine import mistakes as m

K = 2
SENSITIVE = {
    check.variable_correlations,
    check.scores,
    check.reconstruction,
    check.reconstruction_error,
}
WORDING = {
    check.standardised: m.ONLY_CENTRED,
    check.correlation_matrix: m.COVARIANCES,
    check.eigenvalues: m.COVARIANCE_EIGENVALUES,
    check.scree_plot: m.COVARIANCE_EIGENVALUES,
}


@dataclass
class Exercise:
    """`solve` gives the answer from some work; `wrong` lists mistakes and what they give."""

    check: object
    options: dict
    solve: object
    wrong: list
    drawn: object = None  # turns the numbers into a figure
    first_steps: bool = True

    def verdict(self, numbers):
        return verdict_on(
            self.drawn(numbers) if self.drawn else numbers, self.check, **self.options
        )


def first_step_mistakes(setting):
    data, scale, variables = setting.data, setting.scale, setting.variables
    x, right = data.to_numpy(float), work(setting.data, setting.scale)
    yield m.NOT_SCALED if scale else m.SCALED, work(data, not scale)
    yield m.NOT_SCALED if scale else m.SCALED, work(data, not scale, "sklearn", scaler=True)
    yield m.NOT_CENTRED, Work(data, x / right.sd, 0, right.sd, "svd")
    yield m.NOT_CENTRED, Work(data, x, method="svd")
    overall = x.std() if scale else 1
    for method in ("eigh", "svd"):
        yield m.NO_AXIS, Work(data, (x - x.mean()) / overall, x.mean(), overall, method)
    for ddof, method in ((0, "eigh"), (1, "svd")):
        by_row = x - x.mean(axis=1, keepdims=True)
        by_row /= x.std(axis=1, ddof=ddof, keepdims=True) if scale else 1
        # Rows scaled by NumPy's default leave no column SDs to go back to the units with.
        sd = np.nan if scale and not ddof else right.sd
        yield m.WRONG_AXIS, Work(data, by_row, right.mean, sd, method)
        if scale:
            variance = x.var(axis=0, ddof=ddof)
            yield (
                m.DIVIDED_BY_VARIANCE,
                Work(data, (x - right.mean) / variance, right.mean, variance),
            )
    table = setting.table
    if table.index.dtype.kind == "i" and table.index.name:
        yield m.COLUMN_LEFT_IN, work(data.reset_index().set_axis(data.index), scale)
    for name in table.columns.difference(variables.columns):
        wider = table[[column for column in table if column in variables or column == name]]
        if wider[name].dtype.kind not in "if":
            wider = wider.assign(**{name: wider[name].astype("category").cat.codes})
        if wider[name].nunique() > 1 and table[name].notna().all():
            yield m.COLUMN_LEFT_IN, work(wider.dropna(), scale)
    if len(data) < len(table):
        yield m.GAPS_AS_ZERO, work(variables.fillna(0), scale)
        yield m.GAPS_AS_MEAN, work(variables.fillna(variables.mean()), scale)
        yield m.COLUMNS_DROPPED, work(variables.dropna(axis=1), scale)
        yield m.TOO_MANY_ROWS_DROPPED, work(table.dropna()[data.columns], scale)
        mean, sd = variables.mean().to_numpy(), variables.std().to_numpy() if scale else 1
        yield m.SCALED_BEFORE_DROPPING, Work(data, (x - mean) / sd, mean, sd)
        pairwise = sorted_eigen(variables.corr() if scale else variables.cov())
        yield m.PAIRWISE, replace(right, given=pairwise)


def _matrices(setting, fit):
    wrong = [(m.NO_BRACKETS, fit.data.to_numpy(float) - fit.mean / fit.sd)] * setting.scale
    yield Exercise(check.standardised, setting.options, lambda w: w.z, wrong)
    kind = check.correlation_matrix if setting.scale else check.covariance_matrix
    wrong = [
        (m.CROSS_PRODUCTS, fit.z.T @ fit.z),
        (m.ROWS_AS_VARIABLES, np.cov(fit.z)),
        (m.ROWS_AS_VARIABLES, (np.corrcoef if setting.scale else np.cov)(setting.data)),
    ]
    options = {"of": setting.table, "drop": setting.drop}
    yield Exercise(kind, options, lambda w: w.vectors * w.values @ w.vectors.T, wrong)


def _selections(p):
    """All components, the first K and one alone; each with the ways of missing it by one."""
    yield {}, slice(None), []
    yield {"k": K}, slice(K), [slice(K + 1), slice(K - 1), slice(1, K + 1)]
    yield {"component": 1}, 0, [1]


def _selected(kind, setting, whole, wrong, fit, only_when_asked=()):
    p = fit.z.shape[1]
    for asked, part, near in _selections(p):
        own = [(mistake, answer[..., part]) for mistake, answer in wrong]
        own += [(mistake, make(part)) for mistake, make in only_when_asked]
        for other in near:
            is_all = whole(fit)[..., other].shape == whole(fit).shape
            own.append((m.ALL_COMPONENTS if is_all else m.K_OFF_BY_ONE, whole(fit)[..., other]))
        if "k" in asked:
            own.append((m.ALL_COMPONENTS, whole(fit)))
        yield Exercise(kind, setting.options | asked, lambda w, at=part: whole(w)[..., at], own)


def _variances(setting, fit):
    values, pve = fit.values, fit.pve
    singular = np.linalg.svd(fit.z, compute_uv=False)
    by_rows = [np.cov(fit.z), np.corrcoef(fit.data), np.cov(fit.data)][: 2 + (not setting.scale)]
    by_rows = [np.linalg.eigvalsh(matrix)[::-1] for matrix in by_rows]

    def swapped(numbers, total=np.asarray):
        order = [0, 2, 1, *range(3, len(numbers))]
        return m.UNSORTED, total(numbers[order])

    wrong = [
        (m.STANDARD_DEVIATIONS, fit.scores.std(axis=0, ddof=1)),
        (m.SINGULAR_VALUES, singular),
        (m.CROSS_PRODUCTS, singular**2),
        (m.SQUARED_TWICE, values**2),
        (m.PROPORTIONS, pve),
        (m.CUMULATIVE, values.cumsum()),
        (m.ASCENDING, np.linalg.eigvalsh(np.cov(fit.z.T))),
        *((m.ROWS_AS_VARIABLES, each) for each in by_rows),
        swapped(values),
    ]
    yield from _selected(check.eigenvalues, setting, lambda w: w.values, wrong, fit)
    for kind, total in ((check.pve, np.asarray), (check.cumulative_pve, np.cumsum)):
        wrong = [
            (m.PER_CENT, total(100 * pve)),
            (m.CUMULATIVE, pve.cumsum()) if kind is check.pve else (m.INDIVIDUAL, pve),
            (m.PVE_FROM_SD, total(singular / singular.sum())),
            (m.SQUARED_TWICE, total(values**2 / (values**2).sum())),
            (m.NOT_A_SHARE, total(values)),
            (m.ASCENDING, total(pve[::-1])),
            *((m.ROWS_AS_VARIABLES, total(each / each.sum())) for each in by_rows),
            swapped(pve, total),
        ]
        kept = [(m.PVE_OF_KEPT, lambda at, t=total: t(np.ravel(values[at] / values[at].sum())))]
        yield from _selected(kind, setting, lambda w, t=total: t(w.pve), wrong, fit, kept)


def _directions(setting, fit):
    vectors, sdev, x = fit.vectors, np.sqrt(fit.values), fit.data.to_numpy(float)
    unsorted = np.linalg.eigh(np.cov(fit.z.T))[1]
    components = PCA().fit(fit.z).components_

    def transposed(matrix):
        return m.TRANSPOSED, lambda at: matrix[:, at].T

    def across(at):
        return vectors[at].T if at != slice(None) else vectors

    wrong = [
        (m.VECTORS_UNSORTED, unsorted),
        (m.VECTORS_UNSORTED, vectors[:, [0, 2, 1, *range(3, len(vectors))]]),
        (m.ROWS_REVERSED, unsorted[::-1]),
        (m.CORRELATIONS_FOR_LOADINGS, vectors * sdev),
        (m.CORRELATIONS_FOR_LOADINGS, fit.correlations),
    ]
    more = [transposed(components.T), (m.ROW_FOR_COLUMN, across)]
    by_rows = sorted_eigen(np.cov(fit.z))[1]
    more.append((m.ROWS_AS_VARIABLES, lambda at: by_rows[:, at if at != slice(None) else slice(9)]))
    for exercise in _selected(check.loadings, setting, lambda w: w.vectors, wrong, fit, more):
        if exercise.options.keys().isdisjoint({"k", "component"}):
            exercise.wrong[-1] = (m.ROWS_AS_VARIABLES, by_rows)
        yield exercise
    wrong = [
        (m.VECTORS_UNSORTED, fit.z @ unsorted),
        (m.ROWS_REVERSED, fit.z @ unsorted[::-1]),
        (m.ROW_FOR_COLUMN, fit.z @ components),
        (m.RAW_PROJECTED, x @ vectors),
        (m.RAW_PROJECTED, (x - fit.mean) @ vectors),
        (m.WHITENED, np.linalg.svd(fit.z, full_matrices=False)[0]),
        (m.WHITENED, PCA(whiten=True).fit_transform(fit.z)),
    ]
    more = [transposed(fit.scores)]
    yield from _selected(check.scores, setting, lambda w: w.scores, wrong, fit, more)
    wrong = [
        (m.VECTORS_UNSORTED, fit.correlations[:, ::-1]),
        (m.LOADINGS_FOR_CORRELATIONS, vectors),
        (m.TIMES_EIGENVALUE, vectors * fit.values),
        (m.COVARIANCES_WITH_PCS, vectors * sdev),
    ]
    kind, more = check.variable_correlations, [transposed(fit.correlations)]
    yield from _selected(kind, setting, lambda w: w.correlations, wrong, fit, more)
    if setting.scale:
        yield Exercise(kind, setting.options, lambda w: w.vectors * np.sqrt(abs(w.values)), [])
    wrong = [
        (m.VECTORS_UNSORTED, 100 * unsorted**2),
        (m.PROPORTION_FOR_PER_CENT, vectors**2),
        (m.COS2_FOR_CONTRIBUTIONS, fit.correlations**2),
        (m.COS2_FOR_CONTRIBUTIONS, 100 * fit.correlations**2),
    ]
    kind, more = check.contributions, [transposed(100 * vectors**2)]
    yield from _selected(kind, setting, lambda w: 100 * w.vectors**2, wrong, fit, more)


def _rebuilding(setting, fit):
    x, options = fit.data.to_numpy(float), setting.options | {"k": K}
    p, standard = x.shape[1], fit.projected(K)
    counts = [(m.K_OFF_BY_ONE, K - 1), (m.ALL_COMPONENTS, p)]
    counts += [(m.K_OFF_BY_ONE, K + 1)] * (p > K + 1)
    tables = [(mistake, fit.rebuilt(k)) for mistake, k in counts] + [
        (m.K_OFF_BY_ONE, fit.with_vectors(fit.vectors[:, 1:]).rebuilt(K)),
        (m.SMALLEST_KEPT, fit.with_vectors(fit.vectors[:, ::-1]).rebuilt(K)),
        (m.MEAN_NOT_RESTORED, standard * fit.sd),
    ]
    tables += [(m.STANDARD_UNITS, standard)] * setting.scale
    undone = [
        (m.SCALE_NOT_RESTORED, standard + fit.mean),
        (m.MEAN_ADDED_FIRST, (standard + fit.mean) * fit.sd),
        (m.MIXED_DIVISORS, work(fit.data, scaler=True).projected(K) * fit.sd + fit.mean),
    ] * setting.scale
    yield Exercise(check.reconstruction, options, lambda w: w.rebuilt(K), tables + undone)
    one_row = [(mistake, table[0]) for mistake, table in tables + undone]
    row = options | {"row": fit.data.index[0]}
    yield Exercise(check.reconstruction, row, lambda w: w.rebuilt(K)[0], one_row)
    wrong = [(m.ORIGINAL_UNITS, fit.rebuilt(K))]
    in_standard = options | {"units": "standard"}
    yield Exercise(check.reconstruction, in_standard, lambda w: w.projected(K), wrong)

    def mse(w):
        return (((w.z - w.projected(K)) * w.sd) ** 2).mean()

    errors = x - fit.rebuilt(K)
    wrong = [(mistake, ((x - table) ** 2).mean()) for mistake, table in tables] + [
        (m.STANDARD_UNITS, ((fit.z - standard) ** 2).mean()),
        (m.OTHER_MEASURE, np.sqrt(mse(fit))),
        (m.OTHER_MEASURE, (errors**2).sum()),
        (m.OTHER_MEASURE, (errors**2).sum(axis=1).mean()),
        (m.OTHER_MEASURE, np.linalg.norm(errors)),
    ]
    yield Exercise(check.reconstruction_error, options, mse, wrong)
    lost = fit.pve[K:].sum()
    wrong = [
        (m.PER_CENT, 100 * lost),
        (m.KEPT_FOR_LOST, 1 - lost),
        (m.SMALLEST_KEPT, fit.pve[:-K].sum()),
        (m.K_OFF_BY_ONE, 1 - fit.pve[1 : K + 1].sum()),
        (m.ORIGINAL_UNITS, (errors**2).sum() / ((x - fit.mean) ** 2).sum()),
    ]
    share = in_standard | {"measure": "share"}
    yield Exercise(check.reconstruction_error, share, lambda w: w.pve[K:].sum(), wrong, None, False)


def _new_rows(setting):
    """Fit on all but the last twelve complete rows."""
    new = setting.table.loc[setting.data.index[-12:]]
    training = replace(setting, table=setting.table.loc[setting.data.index[:-12]])
    fit, scale = work(training.data, setting.scale, scaler=True), setting.scale
    own, everything = work(new[fit.data.columns], scale, scaler=True), work(setting.data, scale)
    pooled = Work(fit.data, everything.prepare(fit.data), everything.mean, everything.sd)
    pooled = replace(pooled, given=everything.decomposition)
    wrong = [
        (m.REFITTED, own.scores),
        (m.REFITTED, PCA().fit_transform(fit.prepare(new))),
        (m.RESCALED, own.z @ fit.vectors),
        (m.RAW_PROJECTED, own.data.to_numpy(float) @ fit.vectors),
    ]
    leaked = pooled.prepare(new) @ pooled.vectors
    options = training.options | {"new": new}
    scores = [(mistake, s[:, :K]) for mistake, s in [*wrong, (m.FITTED_ON_ALL, leaked)]]
    if scale:
        for half_own in (own.z * own.sd / fit.sd, fit.prepare(new) * fit.sd / own.sd):
            scores.append((m.RESCALED, half_own @ fit.vectors[:, :K]))
    other = work(fit.data, not scale)
    scaling = m.NOT_SCALED if scale else m.SCALED
    scores.append((scaling, other.prepare(new) @ other.vectors[:, :K]))
    right = fit.prepare(new) @ fit.vectors
    yield Exercise(check.scores, options | {"k": K}, lambda _: right[:, :K], scores, None, False)
    if setting.response:
        y = setting.table[setting.response]
        wrong = [(mistake, fit.predict(y, K, s)) for mistake, s in wrong] + [
            (m.FITTED_ON_ALL, pooled.predict(y, K, leaked)),
            (scaling, other.predict(y, K, other.prepare(new) @ other.vectors)),
        ]
        options |= {"m": K, "response": setting.response}
        yield Exercise(
            check.predictions, options, lambda _: fit.predict(y, K, right), wrong, None, False
        )


def _regression(setting, fit):
    y, p = setting.table[setting.response], fit.z.shape[1]
    options = setting.options | {"response": setting.response, "m": K}
    counts = [(m.K_OFF_BY_ONE, K - 1), (m.ALL_COMPONENTS, p)]
    counts += [(m.K_OFF_BY_ONE, K + 1)] * (p > K + 1)
    smallest, shifted = (fit.with_vectors(v) for v in (fit.vectors[:, ::-1], fit.vectors[:, 1:]))
    slopes, (intercept, *on_scores) = fit.coefficients(y, K), fit.regression(y, K)
    wrong = [(mistake, fit.coefficients(y, k)) for mistake, k in counts] + [
        (m.K_OFF_BY_ONE, shifted.coefficients(y, K)),
        (m.SMALLEST_KEPT, smallest.coefficients(y, K)),
        (m.STANDARD_UNITS, slopes * fit.sd),
        (m.TIMES_SCALE, slopes * fit.sd**2),
        (m.SCORE_SLOPES, np.array(on_scores)),
        (m.WITH_INTERCEPT, np.r_[intercept - fit.mean @ slopes, slopes]),
    ]
    wrong += [(m.MIXED_DIVISORS, slopes * fit.sd / fit.data.std(ddof=0).to_numpy())] * setting.scale
    yield Exercise(check.coefficients, options, lambda w: w.coefficients(y, K), wrong)
    wrong = [(mistake, fit.predict(y, k, fit.scores)) for mistake, k in counts] + [
        (m.K_OFF_BY_ONE, shifted.predict(y, K, shifted.scores)),
        (m.SMALLEST_KEPT, smallest.predict(y, K, smallest.scores)),
        (m.NO_INTERCEPT, fit.scores[:, :K] @ on_scores),
    ]
    yield Exercise(check.predictions, options, lambda w: w.predict(y, K, w.scores), wrong)

    def cv(data=fit.data, m=K, scale=setting.scale, prepared=None):
        return np.concatenate(fold_errors(data, y, m, scale, prepared)).mean()

    def scaled_first(train):
        z = fit.prepare(train)
        return Work(train, z - z.mean(axis=0), fit.mean + z.mean(axis=0) * fit.sd, fit.sd)

    def fitted_first(train):
        return Work(train, fit.prepare(train), fit.mean, fit.sd, given=fit.decomposition)

    def refitted():
        for rows in np.array_split(np.arange(len(fit.data)), 5):
            train, test = fit.data.drop(fit.data.index[rows]), fit.data.iloc[rows]
            model, own = (
                work(part, setting.scale, "sklearn", scaler=True) for part in (train, test)
            )
            # Where the two largest loadings tie, scikit-learn's sign is an accident of rounding.
            largest = np.sort(abs(own.vectors[:, :K]), axis=0)[-2:]
            scores = own.scores * (np.nan if np.isclose(*largest).any() else 1)
            yield (model.predict(y, K, scores) - y[test.index].to_numpy()) ** 2

    folds = fold_errors(fit.data, y, K, setting.scale)
    responses = np.array_split(y[fit.data.index].to_numpy(), 5)
    wrong = [
        (m.TRAINING_ERROR, ((fit.predict(y, K, fit.scores) - y[fit.data.index]) ** 2).mean()),
        (m.NEGATED, -np.mean([fold.mean() for fold in folds])),
        (m.OTHER_MEASURE, np.sqrt(cv())),
        (
            m.R_SQUARED,
            np.mean([1 - e.mean() / r.var() for e, r in zip(folds, responses, strict=True)]),
        ),
        (m.K_OFF_BY_ONE, cv(m=K - 1)),
        (m.K_OFF_BY_ONE, cv(m=K + 1)),
        (m.REFITTED, np.concatenate(list(refitted())).mean()),
        (m.FITTED_ON_ALL, cv(prepared=scaled_first)),
        (m.FITTED_ON_ALL, cv(prepared=fitted_first)),
        (m.NOT_SCALED if setting.scale else m.SCALED, cv(scale=not setting.scale)),
    ]
    for mistake, slip in first_step_mistakes(setting):
        is_text = not set(slip.data) <= set(setting.table.select_dtypes("number"))
        if not slip.data.equals(fit.data) and not is_text:
            wrong.append((mistake, cv(slip.data)))
    yield Exercise(check.cv_error, options | {"folds": 5}, lambda _: cv(), wrong, None, False)


def _plot(xy, style="o"):
    ax = Figure().subplots()
    ax.plot(*xy.T, style)
    ax.set(xlabel="Across", ylabel="Up")
    return ax


def _figures(setting, fit):
    def scree(values, first=1):
        return np.column_stack([np.arange(len(values)) + first, values])

    wrong = [
        (m.COUNTED_FROM_ZERO, scree(fit.values, first=0)),
        (m.STANDARD_DEVIATIONS, scree(np.sqrt(fit.values))),
        (m.PROPORTIONS, scree(fit.pve)),
        (m.ASCENDING, scree(fit.values[::-1])),
    ]
    line = partial(_plot, style="o-")
    yield Exercise(check.scree_plot, setting.options, lambda w: scree(w.values), wrong, line)
    wrong = [
        (m.SWAPPED_AXES, fit.scores[:, [1, 0]]),
        (m.BIPLOT_POINTS, (fit.scores / np.sqrt(fit.values * len(fit.z)))[:, :2]),
        (m.K_OFF_BY_ONE, fit.scores[:, [1, 2]]),
        (m.VECTORS_UNSORTED, fit.scores[:, [-1, -2]]),
    ]
    yield Exercise(check.scores_plot, setting.options, lambda w: w.scores[:, :2], wrong, _plot)


def exercises(name):
    setting = SETTINGS[name]
    fit = work(setting.data, setting.scale)
    families = [_matrices, _variances, _directions, _rebuilding]
    families += [_regression] * bool(setting.response)
    families += [_figures] * (name in ("scor", "usarrests unscaled", "random 0"))
    for family in families:
        yield from family(setting, fit)
    yield from _new_rows(setting)


def same_numbers(a, b, beside=0):
    """To within 0.02 %, and up to each column's sign."""
    a, b = np.squeeze(a), np.squeeze(b)
    if a.shape != b.shape:
        return False
    signs = np.where((a * b).sum(axis=0) < 0, -1, 1) if a.ndim and min(a.min(), b.min()) < 0 else 1
    size = abs(b).max(axis=0 if b.ndim > 1 else None)
    return bool((abs(a * signs - b) <= 2e-4 * size + 1e-6 * np.max(np.abs(beside))).all())


@dataclass
class Outcome:
    exercise: Exercise
    mistake: object
    verdict: object
    has_twin: bool  # another mistake gives the same numbers
    is_singular: bool  # the slip leaves some components with next to no variance

    @property
    def is_noise(self):
        return self.is_singular and self.exercise.check in SENSITIVE


@cache
def outcomes(name):
    setting, found = SETTINGS[name], []
    fit, slips = work(setting.data, setting.scale), list(first_step_mistakes(setting))
    n = len(setting.data)
    for exercise in exercises(name):
        right, wrong = exercise.solve(fit), [(*case, False) for case in exercise.wrong]
        for mistake, slip in slips if exercise.first_steps else ():
            if slip.z.shape[1] > K:
                worded = WORDING.get(exercise.check) if mistake is m.NOT_SCALED else None
                is_singular = slip.pve[-1] < 1e-11
                wrong.append((worded or mistake, exercise.solve(slip), is_singular))
        rights = [right * factor for factor in (1, n / (n - 1))[: 1 + (np.size(right) == 1)]]
        for mistake, answer, is_singular in wrong:
            if np.isfinite(answer).all() and not any(same_numbers(answer, r) for r in rights):
                others = (other for twin, other, _ in wrong if twin.name != mistake.name)
                has_twin = any(same_numbers(answer, other, right) for other in others)
                verdict = exercise.verdict(answer)
                found.append(Outcome(exercise, mistake, verdict, has_twin, is_singular))
    return found
