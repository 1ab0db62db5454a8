"""Regression on the first `m` components: its coefficients, predictions and CV error.

The predictors are the numeric columns other than `response` and `drop`. `m=None` is least squares
on all of them.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from autograder.checks import mistakes
from autograder.checks.analysis import Analysis, Data, analyse, problem_for, table_for
from autograder.checks.directions import new_rows
from autograder.checks.kind import Kind, Selection, Ways
from autograder.checks.numbers import Question, judge_numbers
from autograder.checks.session import Answer, run_check
from autograder.checks.targets import Target
from autograder.checks.verdict import Verdict
from pca_helpers.regression import predict_for_every_m, score_slopes, split_rows
from pca_helpers.validation import Array

Response: TypeAlias = str | pd.Series


def coefficients(
    answer: Answer,
    of: Data = None,
    *,
    response: Response,
    m: int | None = None,
    scale: bool = True,
    drop: Sequence[str] = (),
) -> None:
    """Each predictor's slope in its own unit, without the intercept."""
    table, name = _with_response(answer, of, response)

    def per_sd(analysis: Analysis, selection: Selection) -> Array:
        return analysis.vectors[:, : selection.k] @ _slopes(analysis, table[name], selection.k)

    def target(analysis: Analysis, selection: Selection) -> Target:
        slopes, sd = per_sd(analysis, selection) / analysis.scale, analysis.x.std(axis=0)
        spread = abs(slopes * sd).max() / np.where(sd > 0, sd, 1)
        return Target(slopes, (analysis.columns,), spread=spread)

    def own_mistakes(analysis: Analysis, selection: Selection) -> Ways:
        standard, labels = per_sd(analysis, selection), (analysis.columns,)
        slopes = standard / analysis.scale
        intercept = _response(analysis, table[name]).mean() - analysis.center @ slopes
        on_scores = _slopes(analysis, table[name], selection.k)
        yield mistakes.STANDARD_UNITS, Target(standard, labels)
        yield mistakes.TIMES_SCALE, Target(standard * analysis.scale, labels)
        yield mistakes.SCORE_SLOPES, Target(on_scores[None]).signs_free()
        yield mistakes.WITH_INTERCEPT, Target(np.append(intercept, slopes))

    kind = Kind(target, own_mistakes, "Give one slope for each predictor.")
    kind.check(answer, table, scale, [name, *drop], m)


def predictions(
    answer: Answer,
    of: Data = None,
    *,
    response: Response,
    new: pd.DataFrame | None = None,
    m: int | None = None,
    scale: bool = True,
    drop: Sequence[str] = (),
) -> None:
    """The response predicted for `new` rows, or else for the rows that were fitted."""
    table, name = _with_response(answer, of, response)
    rows = table if new is None else new

    def predicted(analysis: Analysis, selection: Selection, z: Array | None = None) -> Target:
        y = _response(analysis, table[name])
        if z is None:
            z = (new_rows(analysis, rows) - analysis.center) / analysis.scale
        effect = (
            z @ analysis.vectors[:, : selection.k] @ _slopes(analysis, table[name], selection.k)
        )
        return Target(y.mean() + effect, (rows.index,), spread=np.array(y.std()))

    def own_mistakes(analysis: Analysis, selection: Selection) -> Ways:
        right, y = predicted(analysis, selection), _response(analysis, table[name])
        x, k = new_rows(analysis, rows), selection.k
        yield mistakes.NO_INTERCEPT, Target(right.values - y.mean(), right.labels)
        yield mistakes.RAW_PROJECTED, predicted(analysis, selection, x)
        if new is None or len(new) < 2:
            return
        slopes = _slopes(analysis, table[name], k)
        same_scale = analyse(pd.DataFrame((x - analysis.center) / analysis.scale), scale=False)
        for _, own in analyse(pd.DataFrame(x), scale).conventions():
            yield mistakes.RESCALED, predicted(analysis, selection, own.z)
            for refit in (own, same_scale):
                scores = (refit.z @ refit.vectors)[:, : len(slopes)]
                yield mistakes.REFITTED, _any_signs(y.mean(), scores * slopes[: scores.shape[1]])
        pooled = analyse(pd.DataFrame(np.vstack([analysis.x, x])), scale)
        scores = pooled.z @ pooled.vectors[:, :k]
        leaked = predict_for_every_m(scores[: len(y)], y, scores[len(y) :], scale=False)[:, -1]
        yield mistakes.FITTED_ON_ALL, Target(leaked, right.labels, spread=right.spread)

    kind = Kind(predicted, own_mistakes, "Give one prediction for each row.")
    kind.check(answer, table, scale, [name, *drop], m)


def cv_error(
    answer: Answer,
    of: Data = None,
    *,
    response: Response,
    m: int | None = None,
    folds: Any = 10,
    scale: bool = True,
    drop: Sequence[str] = (),
) -> None:
    """The cross-validated MSE with `m` components, or for every M if `m` is None.

    `folds` is as in `pcr`. The errors may be pooled, or averaged over the folds.
    """
    table, name = _with_response(answer, of, response)

    def judge(value: Any) -> Verdict:
        problem = problem_for(answer, table, scale, [name, *drop])
        fit = problem.right
        x, y = fit.x, _response(fit, table[name])
        splits = split_rows(folds, x, y)
        most = min(x.shape[1], min(len(train) for train, _ in splits) - 1)

        def picked(curve: Array, shift: int = 0) -> Target:
            wanted = np.arange(1, most + 1) if m is None else np.array([m])
            return Target(curve.take(wanted + shift, mode="clip"), (pd.Index(wanted),))

        def errors(x: Array, scale: bool) -> list[Array]:
            return [
                (predict_for_every_m(x[train], y[train], x[test], scale) - y[test, None]) ** 2
                for train, test in splits
            ]

        def curves(squared: list[Array]) -> list[Array]:
            width = min(fold.shape[1] for fold in squared)
            means = [fold[:, :width].mean(axis=0) for fold in squared]
            return [np.average(means, 0, [len(fold) for fold in squared]), np.mean(means, axis=0)]

        right = curves(errors(x, scale))

        def wrong() -> Ways:
            fitted = predict_for_every_m(x, y, x, scale)
            yield mistakes.TRAINING_ERROR, picked(((fitted - y[:, None]) ** 2).mean(axis=0))
            for curve in right:
                yield mistakes.NEGATED, picked(-curve)
                yield mistakes.OTHER_MEASURE, picked(np.sqrt(curve))
                yield mistakes.K_OFF_BY_ONE, picked(curve, -1)
                yield mistakes.K_OFF_BY_ONE, picked(curve, 1)
            others = [
                (mistakes.NOT_SCALED if scale else mistakes.SCALED, errors(x, not scale)),
                (mistakes.COLUMN_LEFT_IN, errors(np.column_stack([x, y]), scale)),
                (mistakes.FITTED_ON_ALL, errors(fit.z, False)),
                (mistakes.FITTED_ON_ALL, _errors_on_fixed_scores(fit.z @ fit.vectors, y, splits)),
            ]
            for mistake, squared in others:
                for curve in curves(squared):
                    yield mistake, picked(curve)

        layout = "Give one error for each M that was asked for, not one for each fold."
        return judge_numbers(value, Question([("", picked(c)) for c in right], wrong, layout))

    run_check(answer, judge)


def _errors_on_fixed_scores(scores: Array, y: Array, splits: list[Any]) -> list[Array]:
    """Each fold's squared errors for M = 0, 1, 2... when PCA was fitted once, on all rows."""
    design = np.column_stack([np.ones(len(y)), scores])
    errors = []
    for train, test in splits:
        q, r = np.linalg.qr(design[train][:, : len(train)])
        terms = design[test][:, : len(r)] @ np.linalg.pinv(r) * (y[train] @ q)
        errors.append((terms.cumsum(axis=1) - y[test, None]) ** 2)
    return errors


def _with_response(answer: Answer, of: Data, response: Response) -> tuple[pd.DataFrame, str]:
    table = table_for(of, answer)
    if isinstance(response, str):
        return table, response
    name = str(response.name or "response")
    return table.assign(**{name: response}), name


def _response(analysis: Analysis, column: pd.Series) -> Array:
    if column.index.equals(analysis.rows):
        return column.to_numpy(dtype=float)
    # A slip may have changed the rows.
    return column[~column.index.duplicated()].reindex(analysis.rows).to_numpy(dtype=float)


def _slopes(analysis: Analysis, column: pd.Series, k: int | None) -> Array:
    return score_slopes(analysis.z @ analysis.vectors, _response(analysis, column))[:k]


def _any_signs(intercept: float, terms: Array) -> Target:
    """The intercept plus each column of `terms`, added or subtracted."""

    def nearest(answer: Array) -> Array | None:
        if answer.shape != (len(terms),):
            return None
        return intercept + terms @ np.sign(terms.T @ (answer - intercept))

    return Target(intercept + terms.sum(axis=1), (), nearest)
