"""Answers with a column for each component: loadings, scores, correlations and contributions.

Each check takes all components, the first `k`, or one `component`, counted from 1. A component may
have either sign, and components with equal eigenvalues may be any basis of the space they span.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from autograder.checks import mistakes
from autograder.checks.analysis import Analysis, Data, analyse
from autograder.checks.kind import Kind, Selection, Ways
from autograder.checks.session import Answer
from autograder.checks.targets import Target, closest_orthonormal
from pca_helpers.result import component_names
from pca_helpers.validation import Array


def loadings(
    answer: Answer,
    of: Data = None,
    *,
    scale: bool = True,
    drop: Sequence[str] = (),
    k: int | None = None,
    component: int | None = None,
) -> None:
    """The unit-length weights, variables by components."""
    kind = Kind(_loadings, _loading_mistakes, _BY_VARIABLE)
    kind.check(answer, of, scale, drop, k, component)


def scores(
    answer: Answer,
    of: Data = None,
    *,
    scale: bool = True,
    drop: Sequence[str] = (),
    k: int | None = None,
    component: int | None = None,
    new: pd.DataFrame | None = None,
) -> None:
    """The rows' coordinates, observations by components; those of `new` rows, if given."""
    score_kind(new).check(answer, of, scale, drop, k, component)


def variable_correlations(
    answer: Answer,
    of: Data = None,
    *,
    scale: bool = True,
    drop: Sequence[str] = (),
    k: int | None = None,
    component: int | None = None,
) -> None:
    """Each variable's correlation with each component."""
    kind = Kind(_correlations, _correlation_mistakes, _BY_VARIABLE)
    kind.check(answer, of, scale, drop, k, component)


def contributions(
    answer: Answer,
    of: Data = None,
    *,
    scale: bool = True,
    drop: Sequence[str] = (),
    k: int | None = None,
    component: int | None = None,
) -> None:
    """The percentage of each component that each variable makes up."""
    kind = Kind(_contributions, _contribution_mistakes, _BY_VARIABLE)
    kind.check(answer, of, scale, drop, k, component)


_BY_VARIABLE = "It needs a row for each variable and a column for each component asked for."


def turned_towards(answer: Array, columns: Array, ties: Array, first: int = 0) -> Array:
    """Flip `columns`, and rotate those that are tied, to be closest to `answer`.

    The answer's columns stand for those from position `first` on.
    """
    closest = np.zeros_like(answer)
    own = ties[first : first + answer.shape[1]]
    for tie in np.unique(own):
        block, where = columns[:, ties == tie], np.flatnonzero(own == tie)
        agreement = block.T @ answer[:, where]
        turn = closest_orthonormal(agreement) if agreement.size > 1 else np.copysign(1, agreement)
        closest[:, where] = block @ turn
    return closest


def _columns(
    columns: Array, rows: pd.Index, analysis: Analysis, selection: Selection, unit: bool = False
) -> Target:
    """The selected columns of a matrix that is linear in the eigenvectors."""
    chosen = selection.of(columns.shape[1])
    values, rank = columns[:, chosen], analysis.rank

    def nearest(answer: Array) -> Array | None:
        widths = [values.shape[1]] if selection.last else range(rank, len(analysis.columns) + 1)
        if answer.ndim != 2 or len(answer) != len(values) or answer.shape[1] not in widths:
            return None
        closest = turned_towards(answer, columns, analysis.ties, chosen.start)
        if unit and (spare := answer[:, max(rank - chosen.start, 0) :]).size:
            # Components without variance may be any directions at right angles to the others.
            real = columns[:, :rank]
            closest[:, -spare.shape[1] :] = closest_orthonormal(spare - real @ (real.T @ spare))
            closest[:, -spare.shape[1] :] -= real @ (real.T @ closest[:, -spare.shape[1] :])
        return closest

    return Target(values, (rows, component_names(columns.shape[1])[chosen]), nearest)


def _any_columns(columns: Array, wanted: Target) -> Target:
    """As many of these columns as are wanted, but any of them, in any order."""

    def nearest(answer: Array) -> Array | None:
        if answer.shape != wanted.values.shape:
            return None
        agreement = columns.T @ answer
        picked = ((columns**2).sum(axis=0)[:, None] - 2 * abs(agreement)).argmin(axis=0)
        neighbour = len(picked) == 1 and picked[0] < columns.shape[1] - 1
        if len(set(picked)) < len(picked) or neighbour:
            return None
        return columns[:, picked] * np.sign(agreement[picked, range(len(picked))])

    return replace(wanted, nearest=nearest)


def _sdev(analysis: Analysis) -> Array:
    return np.sqrt(analysis.eigenvalues[: analysis.vectors.shape[1]])


def _loadings(analysis: Analysis, selection: Selection) -> Target:
    return _columns(analysis.vectors, analysis.columns, analysis, selection, unit=True)


def _loading_mistakes(analysis: Analysis, selection: Selection) -> Ways:
    right, vectors = _loadings(analysis, selection), analysis.vectors
    yield mistakes.VECTORS_UNSORTED, _any_columns(vectors, right)
    for mistake, wrong in (
        (mistakes.ROWS_REVERSED, vectors[::-1, ::-1]),
        (mistakes.CORRELATIONS_FOR_LOADINGS, vectors * _sdev(analysis)),
        (mistakes.CORRELATIONS_FOR_LOADINGS, _correlation_matrix(analysis)),
    ):
        yield mistake, _columns(wrong, analysis.columns, analysis, selection)
    if not selection.component:
        yield mistakes.TRANSPOSED, right.transposed()
    if selection.last:
        across = vectors.T[:, selection.of(len(vectors))]
        yield mistakes.ROW_FOR_COLUMN, Target(across.T).signs_free().transposed()


def _correlation_matrix(analysis: Analysis) -> Array:
    sd = np.sqrt((analysis.z**2).sum(axis=0) / analysis.divisor)
    return np.nan_to_num(analysis.vectors * _sdev(analysis) / sd[:, None])


def _correlations(analysis: Analysis, selection: Selection) -> Target:
    # The textbook's short form, loading times SD, takes each standardised variance to be 1.
    short_form = analysis.vectors * _sdev(analysis)
    matrix = short_form if analysis.is_scaled else _correlation_matrix(analysis)
    return _columns(matrix, analysis.columns, analysis, selection)


def _correlation_mistakes(analysis: Analysis, selection: Selection) -> Ways:
    stretched = analysis.vectors * _sdev(analysis) ** 2
    yield mistakes.LOADINGS_FOR_CORRELATIONS, _loadings(analysis, selection)
    yield mistakes.TIMES_EIGENVALUE, _columns(stretched, analysis.columns, analysis, selection)
    yield mistakes.TRANSPOSED, _correlations(analysis, selection).transposed()


def _contributions(analysis: Analysis, selection: Selection) -> Target:
    squares, ties = 100 * analysis.vectors**2, analysis.ties
    chosen = selection.of(squares.shape[1])
    values = squares[:, chosen]

    def nearest(answer: Array) -> Array | None:
        if answer.shape != values.shape:
            return None
        closest = values.copy()
        for tie in np.flatnonzero(np.bincount(ties) > 1):
            # Squares hide the basis. What remains is each variable's total over the tied space.
            where, ceiling = ties[chosen] == tie, squares[:, ties == tie].sum(axis=1)
            given = answer[:, where]
            fits = (given >= 0).all() and (given.sum(axis=1) <= ceiling + 0.02).all()
            if fits and np.allclose(given.sum(axis=0), 100, atol=0.005 * len(given)):
                closest[:, where] = given
        return closest

    return Target(values, (analysis.columns, component_names(squares.shape[1])[chosen]), nearest)


def _contribution_mistakes(analysis: Analysis, selection: Selection) -> Ways:
    right = _contributions(analysis, selection)
    cos2 = Target(_correlations(analysis, selection).values ** 2, right.labels)
    yield mistakes.PROPORTION_FOR_PER_CENT, right.times(0.01)
    yield mistakes.COS2_FOR_CONTRIBUTIONS, cos2
    yield mistakes.COS2_FOR_CONTRIBUTIONS, cos2.times(100)
    yield mistakes.TRANSPOSED, right.transposed()


def new_rows(analysis: Analysis, new: pd.DataFrame) -> Array:
    """The analysis's columns of `new`; NaN where a slip brought in a column that it lacks."""
    columns = new.reindex(columns=analysis.columns).select_dtypes(["number", "bool"])
    return columns.reindex(columns=analysis.columns).to_numpy(dtype=float, na_value=np.nan)


def score_kind(new: pd.DataFrame | None = None) -> Kind:
    def raw(analysis: Analysis) -> Array:
        return analysis.x if new is None else new_rows(analysis, new)

    def prepared(analysis: Analysis) -> Array:
        return analysis.z if new is None else (raw(analysis) - analysis.center) / analysis.scale

    def selected(matrix: Array, analysis: Analysis, selection: Selection) -> Target:
        rows = analysis.rows if new is None else new.index
        return _columns(np.nan_to_num(matrix), rows, analysis, selection)

    def target(analysis: Analysis, selection: Selection) -> Target:
        return selected(prepared(analysis) @ analysis.vectors, analysis, selection)

    def own_mistakes(analysis: Analysis, selection: Selection) -> Ways:
        x, z, vectors = raw(analysis), prepared(analysis), analysis.vectors
        right, whitened = target(analysis, selection), z @ vectors / _sdev(analysis)
        yield mistakes.VECTORS_UNSORTED, _any_columns(z @ vectors, right)
        yield mistakes.TRANSPOSED, right.transposed()
        wrong = [
            (mistakes.RAW_PROJECTED, x @ vectors),
            (mistakes.WHITENED, whitened),
            (mistakes.WHITENED, whitened / np.sqrt(analysis.divisor)),
            (mistakes.ROWS_REVERSED, z @ vectors[::-1, ::-1]),
        ]
        if analysis.is_scaled:
            wrong.append((mistakes.RAW_PROJECTED, (x - analysis.center) @ vectors))
        if new is not None and len(new) > 1:
            both = pd.DataFrame(np.vstack([analysis.x, x]), columns=analysis.columns)
            for _, pooled in analyse(both, analysis.is_scaled).conventions():
                yield mistakes.FITTED_ON_ALL, target(pooled, selection)
            for _, own in analyse(both[-len(x) :], analysis.is_scaled).conventions():
                wrong.append((mistakes.RESCALED, own.z @ vectors))
                yield mistakes.REFITTED, selected(own.z @ own.vectors, own, selection)
            own = analyse(pd.DataFrame(z), scale=False)
            if analysis.is_scaled:
                yield mistakes.REFITTED, selected(own.z @ own.vectors, own, selection)
        for mistake, matrix in wrong:
            yield mistake, selected(matrix, analysis, selection)
        if vectors.shape[0] == vectors.shape[1]:
            yield mistakes.ROW_FOR_COLUMN, _through_transpose(z, vectors, selection)

    layout = "It needs a row for each observation and a column for each component asked for."
    return Kind(target, own_mistakes, layout)


def _through_transpose(z: Array, vectors: Array, selection: Selection) -> Target:
    """Z V' in place of Z V, for whichever signs the columns of V had."""
    across = vectors.T[:, selection.of(len(vectors))]

    def nearest(answer: Array) -> Array | None:
        if answer.shape != (len(z), across.shape[1]):
            return None
        weights = np.linalg.lstsq(z, answer)[0]
        return z @ (across * np.sign((weights * across).sum(axis=1, keepdims=True)))

    return Target(z @ across, (), nearest)
