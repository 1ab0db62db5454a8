"""Principal component regression: least squares on the first k scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pca_helpers.decomposition import pca, principal_axes
from pca_helpers.numerics import standardise
from pca_helpers.result import PCAResult
from pca_helpers.validation import (
    Array,
    InputError,
    as_numbers,
    as_table,
    listed,
    one_for_each_row,
    whole_number,
)

Split = tuple[NDArray[np.intp], NDArray[np.intp]]


@dataclass(frozen=True, eq=False, repr=False)
class PCRResult:
    """A regression on principal components, for every number of components k.

    The argument `m`, and the names that end in `_m`, are values of k.

    Attributes
    ----------
    pca : PCAResult
        The predictors' components, fitted on all rows.
    slopes : Series
        The response's slope on each score. Scores are uncorrelated, so k does not change it.
    response_mean : float
    fold_mse : DataFrame
        The held-out error of each fold (rows) for k = 0, 1, 2... (columns).
    fold_sizes : array
    """

    pca: PCAResult
    slopes: pd.Series
    response_mean: float
    fold_mse: pd.DataFrame
    fold_sizes: NDArray[np.intp]

    @property
    def cv_mse(self) -> pd.Series:
        """The mean squared error over all held-out rows, indexed by k = 1, 2..."""
        return (self.fold_sizes @ self.fold_mse / self.fold_sizes.sum()).loc[1:].rename("cv_mse")

    @property
    def cv_se(self) -> pd.Series:
        """The standard error of `cv_mse`, from the spread between folds."""
        return self.fold_mse.sem().loc[1:].rename("cv_se")

    @property
    def baseline_mse(self) -> float:
        """The cross-validated error with no components: always predict the training mean."""
        return float(np.average(self.fold_mse[0], weights=self.fold_sizes))

    @property
    def best_m(self) -> int:
        """The k with the least cross-validated error."""
        return int(self.cv_mse.idxmin())

    @property
    def one_se_m(self) -> int:
        """The smallest k whose error is within one standard error of the least."""
        return int((self.cv_mse <= self.cv_mse.min() + self.cv_se[self.best_m]).idxmax())

    def coefficients(self, m: int | None = None) -> pd.Series:
        """Each predictor's slope in its own unit, using `m` components (default `best_m`)."""
        return (self.pca.loadings @ self._first(m) / self.pca.scale).rename("coefficient")

    def intercept(self, m: int | None = None) -> float:
        """The intercept that goes with `coefficients(m)`."""
        return float(self.response_mean - self.pca.center @ self.coefficients(m))

    def predict(self, new_rows: Any, m: int | None = None) -> pd.Series:
        """Predict the response, using `m` components (default `best_m`)."""
        fitted = self.pca.transform(new_rows) @ self._first(m)
        return (self.response_mean + fitted).rename("prediction")

    def summary(self) -> pd.DataFrame:
        """The cross-validated error and its standard error for each k."""
        return pd.concat([self.cv_mse, self.cv_se], axis=1)

    def _first(self, m: int | None) -> pd.Series:
        m = whole_number(self.best_m if m is None else m, "m", 0, len(self.slopes))
        return self.slopes.where(np.arange(len(self.slopes)) < m, 0)

    def __repr__(self) -> str:
        return (
            f"Regression on a {self.pca.describe()}, {len(self.fold_mse)} folds\n"
            f"Best k: {self.best_m}. Within one standard error: {self.one_se_m}. "
            f"Error with no components: {self.baseline_mse:.5g}.\n"
            f"{self.summary().to_string(max_rows=20, float_format='{:.5g}'.format)}"
        )


def pcr(X: Any, y: Any, folds: Any = 10, scale: bool = True) -> PCRResult:
    """Regress `y` on the principal components of `X`, and cross-validate every k.

    Parameters
    ----------
    X : DataFrame or 2-D array
    y : Series or 1-D array
    folds : int or scikit-learn splitter
        An integer cuts the rows into that many consecutive folds. If the rows are sorted, pass
        `KFold(10, shuffle=True, random_state=0)` instead.
    scale : bool
        As in `pca`. Centring, scaling and PCA are refitted inside each fold.
    """
    table = as_table(X)
    fit = pca(table, scale)
    x = as_numbers(table)
    response = as_numbers(one_for_each_row(y, table.index, "y").to_frame("y"))[:, 0]
    if len(y) != len(x):
        raise InputError(f"X has {len(x)} rows and y has {len(y)}. Drop the same rows from both.")
    copies = table.columns[(x == response[:, None]).all(axis=0)]
    if len(copies):
        raise InputError(f"X holds the response itself, as {listed(copies)}. Drop it from X.")
    splits = split_rows(folds, x, response)
    most = min(x.shape[1], min(len(train) for train, _ in splits) - 1)
    if most < 1:
        raise InputError("Each fold needs two rows to train on. Use more rows, or more folds.")
    errors = []
    for train, test in splits:
        predicted = predict_for_every_m(x[train], response[train], x[test], scale)[:, : most + 1]
        errors.append(((predicted - response[test, None]) ** 2).mean(axis=0))
    slopes = score_slopes(fit.scores.to_numpy(), response)
    return PCRResult(
        pca=fit,
        slopes=pd.Series(slopes, fit.sdev.index, name="slope"),
        response_mean=float(response.mean()),
        fold_mse=pd.DataFrame(errors).rename_axis(index="fold", columns="k"),
        fold_sizes=np.array([len(test) for _, test in splits]),
    )


def split_rows(folds: Any, x: Array, y: Array) -> list[Split]:
    """Return the training and held-out row numbers of each fold."""
    if hasattr(folds, "get_n_splits"):
        return list(folds.split(x, y))
    rows = np.arange(len(x))
    held_out = np.array_split(rows, whole_number(folds, "folds", 2, len(x)))
    return [(np.delete(rows, test), test) for test in held_out]


def predict_for_every_m(x: Array, y: Array, new_x: Array, scale: bool) -> Array:
    """Fit on `x` and `y`, and predict `new_x` with k = 0, 1, 2... components (the columns)."""
    z = x.copy()
    center, sd = standardise(z, scale)
    _, loadings = principal_axes(z)
    new_scores = (new_x - center) / np.where(scale & (sd > 0), sd, 1) @ loadings
    # Each further component adds one term to the prediction and leaves the others alone.
    terms = new_scores * score_slopes(z @ loadings, y)
    return np.column_stack([np.full(len(new_x), y.mean()), terms]).cumsum(axis=1)


def score_slopes(scores: Array, y: Array) -> Array:
    """Least squares on uncorrelated columns is one simple regression for each."""
    squares = np.einsum("ij,ij->j", scores, scores)
    # A component with no variance, as collinear columns leave, is rounding error and gets no slope.
    real = squares > 1e-22 * squares[0]
    return np.where(real, (y - y.mean()) @ scores / np.where(real, squares, 1), 0)
