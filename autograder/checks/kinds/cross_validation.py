"""The cross-validated error of a regression on principal components."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks.engine import mistakes
from autograder.checks.engine.analysis import Analysis
from autograder.checks.engine.cache import fingerprint
from autograder.checks.engine.calls import Answer
from autograder.checks.engine.matching import Expected
from autograder.checks.engine.numbers import judge_numbers
from autograder.checks.engine.problem import Data, Problem, Response, problem_for
from autograder.checks.engine.public import public_check
from autograder.checks.engine.running import run_check
from autograder.checks.engine.targets import Target, WrongTargets, on_scale
from autograder.checks.engine.verdict import Verdict
from pca_helpers.regression import Split, predict_for_every_m, score_slopes, split_rows
from pca_helpers.signs import orient
from pca_helpers.validation import Array, whole_number


@public_check(shows_answer=False)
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
    """Check a cross-validated MSE, pooled over the rows or averaged over the folds.

    Parameters
    ----------
    {answer}
    {table}
    {scale}
    {regression}
    m : int, optional
        How many components to regress on. By default, ask for an error for each k from 1.
    folds : int or splitter
        As in `pca_helpers.pcr`.

    Examples
    --------
    >>> cars = load_dataset("mtcars")
    >>> model = pcr(cars.drop(columns="mpg"), cars["mpg"])
    >>> error = model.cv_mse[3]
    >>> check.cv_error("error", of=cars, response="mpg", m=3)
    ✔ Right: `error`.
    """

    def judge(value: Any) -> Verdict:
        problem = problem_for(answer, of, scale, drop, response)
        key = ("cv", m, fingerprint(folds))
        return judge_numbers(
            value, problem.remember(key, lambda: _question(problem, m, folds, key))
        )

    run_check(answer, judge)


def _question(problem: Problem, m: int | None, folds: Any, key: tuple[Any, ...]) -> Expected:
    fit = problem.right
    scale = problem.scale
    x = fit.x
    y = problem.y[fit.kept]
    splits = split_rows(folds, x, y)
    most = min(x.shape[1], min(len(train) for train, _ in splits) - 1)
    wanted = np.arange(1, most + 1) if m is None else np.array([whole_number(m, "m", 0, most)])
    labels = (pd.Index(wanted),)

    def picked(curve: Array, shift: int = 0, extra: int = 0) -> Target:
        """A slip in the columns makes a whole curve `extra` points longer."""
        at = np.arange(1, most + extra + 1) if m is None and extra else wanted
        values = curve.take(at + shift, mode="clip")
        return Target(values, labels, tolerance=on_scale(abs(values) + 1e-6 * y.var()))

    def wrong() -> WrongTargets:
        fitted = predict_for_every_m(x, y, x, scale)
        yield mistakes.TRAINING_ERROR, picked(((fitted - y[:, None]) ** 2).mean(axis=0))
        by_fold = _fold_means(squared)
        variances = np.array([[y[test].var()] for _, test in splits])
        yield mistakes.R_SQUARED, picked((1 - by_fold / variances).mean(axis=0))
        yield mistakes.R_SQUARED, picked((by_fold / variances - 1).mean(axis=0))
        yield mistakes.OTHER_MEASURE, picked(np.sqrt(by_fold).mean(axis=0))
        yield mistakes.OTHER_MEASURE, picked(by_fold.sum(axis=0))
        for curve in right:
            yield mistakes.NEGATED, picked(-curve)
            yield mistakes.OTHER_MEASURE, picked(np.sqrt(curve))
            yield mistakes.K_OFF_BY_ONE, picked(curve, -1)
            yield mistakes.K_OFF_BY_ONE, picked(curve, 1)
        for mistake, errors in (
            (problem.other_scaling()[0], _errors(x, y, splits, not scale)),
            (mistakes.REFITTED, _errors_after_refitting(fit, y, splits)),
            (mistakes.FITTED_ON_ALL, _errors(fit.z, y, splits, False)),
            (mistakes.FITTED_ON_ALL, _errors_on_fixed_scores(fit.z @ fit.vectors, y, splits)),
        ):
            yield from ((mistake, picked(curve)) for curve in _curves(errors))
        for mistake, slip in problem.table_slips():
            if slip.x is not x and not mistake.far_fetched and len(slip.x) >= len(splits):
                own_y = problem.y[slip.kept]
                own = splits if len(own_y) == len(y) else split_rows(folds, slip.x, own_y)
                errors = _errors(slip.x, own_y, own, scale)
                for curve in _curves(errors):
                    for extra in {0, slip.x.shape[1] - x.shape[1]}:
                        yield mistake, picked(curve, extra=extra)

    squared = _errors(x, y, splits, scale)
    right = _curves(squared)
    return Expected(
        [("", picked(curve)) for curve in right],
        lambda: problem.remember_each((*key, "wrong"), wrong),
        "Give one error for each k that was asked for, not one for each fold.",
    )


def _errors(x: Array, y: Array, splits: list[Split], scale: bool) -> list[Array]:
    """Each fold's squared errors: a row for each held-out row, and columns for k = 0, 1, 2..."""
    return [
        (predict_for_every_m(x[train], y[train], x[test], scale) - y[test, None]) ** 2
        for train, test in splits
    ]


def _errors_on_fixed_scores(scores: Array, y: Array, splits: list[Split]) -> list[Array]:
    """As `_errors`, when PCA was fitted once, on all rows."""
    design = np.column_stack([np.ones(len(y)), scores])
    errors = []
    for train, test in splits:
        q, r = np.linalg.qr(design[train][:, : len(train)])
        terms = design[test][:, : len(r)] @ np.linalg.pinv(r) * (y[train] @ q)
        errors.append((terms.cumsum(axis=1) - y[test, None]) ** 2)
    return errors


def _errors_after_refitting(fit: Analysis, y: Array, splits: list[Split]) -> list[Array]:
    """As `_errors`, with `fit_transform` on the held-out rows, and so scikit-learn's signs."""
    errors = []
    for train, test in splits:
        fitted, held_out = (_own_scores(fit.x[rows], fit.is_scaled) for rows in (train, test))
        width = min(fitted.shape[1], held_out.shape[1])
        terms = held_out[:, :width] * score_slopes(fitted, y[train])[:width]
        predicted = np.column_stack([np.full(len(test), y[train].mean()), terms]).cumsum(axis=1)
        errors.append((predicted - y[test, None]) ** 2)
    return errors


def _own_scores(x: Array, scale: bool) -> Array:
    z = (x - x.mean(axis=0)) / np.where(scale & ((sd := x.std(axis=0)) > 0), sd, 1)
    return z @ orient(np.linalg.svd(z, full_matrices=False)[2].T)


def _fold_means(squared: list[Array]) -> Array:
    width = min(fold.shape[1] for fold in squared)
    return np.array([fold[:, :width].mean(axis=0) for fold in squared])


def _curves(squared: list[Array]) -> list[Array]:
    """The errors pooled over rows, and averaged over folds."""
    means = _fold_means(squared)
    return [np.average(means, 0, [len(fold) for fold in squared]), means.mean(axis=0)]
