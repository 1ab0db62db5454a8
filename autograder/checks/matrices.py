"""The steps before the decomposition: standardised data, covariances and correlations."""

from collections.abc import Sequence

import numpy as np

from autograder.checks import mistakes
from autograder.checks.analysis import Analysis, Data
from autograder.checks.kind import Kind, Selection, Ways
from autograder.checks.session import Answer
from autograder.checks.targets import Target


def standardised(
    answer: Answer, of: Data = None, *, scale: bool = True, drop: Sequence[str] = ()
) -> None:
    """The data with each column centred and, unless `scale=False`, divided by its SD."""
    _STANDARDISED.check(answer, of, scale, drop)


def covariance_matrix(answer: Answer, of: Data = None, *, drop: Sequence[str] = ()) -> None:
    """The covariances between the columns."""
    _MATRIX.check(answer, of, False, drop)


def correlation_matrix(answer: Answer, of: Data = None, *, drop: Sequence[str] = ()) -> None:
    """The correlations between the columns."""
    _MATRIX.check(answer, of, True, drop)


def _prepared(analysis: Analysis, _: Selection) -> Target:
    spread = abs(analysis.z).max(axis=0)
    return Target(analysis.z, (analysis.rows, analysis.columns), spread=spread)


def _matrix(analysis: Analysis, _: Selection) -> Target:
    vectors = analysis.vectors
    matrix = vectors * analysis.eigenvalues[: vectors.shape[1]] @ vectors.T
    sd = np.sqrt(np.diag(matrix))
    return Target(matrix, (analysis.columns, analysis.columns), spread=np.outer(sd, sd))


def _matrix_mistakes(analysis: Analysis, selection: Selection) -> Ways:
    yield mistakes.CROSS_PRODUCTS, _matrix(analysis, selection).times(analysis.divisor)


_STANDARDISED = Kind(
    _prepared, lambda *_: (), "Keep a row for each observation and a column for each variable."
)
_MATRIX = Kind(_matrix, _matrix_mistakes, "It needs a row and a column for each variable.")
