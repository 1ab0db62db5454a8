"""What `pca` returns."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pca_helpers.rotation import Rotated, varimax_matrix
from pca_helpers.supplementary import correlations_with, means_by
from pca_helpers.validation import (
    InputError,
    as_numbers,
    as_table,
    component_name,
    listed,
    whole_number,
)


def component_names(count: int) -> pd.Index:
    return pd.Index([f"PC{number}" for number in range(1, count + 1)])


@dataclass(frozen=True, eq=False, repr=False)
class PCAResult:
    """The principal components of a table. Variances divide by n - 1.

    Attributes
    ----------
    sdev : Series
        Each component's standard deviation.
    loadings : DataFrame
        Variables by components; each column has length one. R's `rotation`.
    variable_sd : Series
        Each variable's standard deviation, in its own unit.
    scaled : bool
        Whether the variables were standardised.
    n : int or None
        The number of observations.
    weights : Series or None
        The rows' weights, rescaled to average 1, if the fit has any.
    """

    sdev: pd.Series
    loadings: pd.DataFrame
    variable_sd: pd.Series
    scaled: bool
    n: int | None
    _center: pd.Series | None = None
    _scores: pd.DataFrame | None = None
    weights: pd.Series | None = None

    @property
    def scores(self) -> pd.DataFrame:
        """Observations by components: each row's new coordinates. R's `x`."""
        return _needs_rows(self._scores)

    @property
    def center(self) -> pd.Series:
        """The mean that was subtracted from each variable."""
        return _needs_rows(self._center)

    @property
    def scale(self) -> pd.Series:
        """What each variable was divided by: its standard deviation, or 1 if not `scaled`."""
        divisor = self.variable_sd if self.scaled else 1.0
        return pd.Series(divisor, self.variable_sd.index, name="scale")

    @property
    def eigenvalues(self) -> pd.Series:
        """Each component's variance."""
        return (self.sdev**2).rename("eigenvalue")

    @property
    def pve(self) -> pd.Series:
        """Each component's proportion of the total variance."""
        return (self.eigenvalues / self.eigenvalues.sum()).rename("pve")

    @property
    def cumulative_pve(self) -> pd.Series:
        """The proportion of variance in each component and those before it."""
        return self.pve.cumsum().rename("cumulative_pve")

    @property
    def correlations(self) -> pd.DataFrame:
        """Each variable's correlation with each component; NaN for a constant variable."""
        sd = (self.variable_sd / self.scale).replace(0, np.nan)
        return (self.loadings * self.sdev).div(sd, axis=0)

    @property
    def cos2(self) -> pd.DataFrame:
        """The share of each variable's variance that each component holds. Rows add up to 1."""
        return self.correlations**2

    @property
    def contributions(self) -> pd.DataFrame:
        """The percentage of each component that each variable makes up. Columns add up to 100."""
        return 100 * self.loadings**2

    @property
    def rank(self) -> int:
        """How many components have any variance."""
        return int((self.sdev > 1e-13 * self.sdev.iloc[0]).sum())

    @property
    def row_cos2(self) -> pd.DataFrame:
        """The share of each row's squared distance from the centre that each component shows."""
        squares = self.scores**2
        return squares.div(squares.sum(axis=1), axis=0)

    @property
    def row_contributions(self) -> pd.DataFrame:
        """The percentage of each component's variance that each row makes up."""
        squares = self._scores_that_vary**2
        if self.weights is not None:
            squares = squares.mul(self.weights.to_numpy(), axis=0)
        return 100 * squares / squares.sum()

    @property
    def _scores_that_vary(self) -> pd.DataFrame:
        """The scores, with NaN in place of those that are only rounding error."""
        return self.scores * np.where(np.arange(len(self.sdev)) < self.rank, 1, np.nan)

    def supplementary(self, table: Any) -> pd.DataFrame:
        """Return other variables' correlations with the components. Gaps are passed over."""
        return correlations_with(self._scores_that_vary, table, self.weights)

    def category_means(self, categories: Any) -> pd.DataFrame:
        """Return each category's mean scores, given a category for each row."""
        return means_by(self.scores, categories, self.weights)

    def distances(self, k: int, new_rows: Any = None) -> pd.DataFrame:
        """Return how unusual each row is within the first `k` components, and outside them.

        `t2` is Hotelling's T-squared: the sum of the squared scores, each over its variance.
        `q` is the squared distance from the row to its reconstruction, in the fit's units.
        """
        z = self.scores @ self.loadings.T if new_rows is None else self._prepared(new_rows)
        within, residuals = self._split(k, z)
        return pd.DataFrame({"t2": (within**2).sum(axis=1), "q": (residuals**2).sum(axis=1)})

    def distance_parts(self, k: int, row: Any) -> pd.DataFrame:
        """Return each variable's part in `t2` and `q`, for a row's name or for one new row."""
        if isinstance(row, pd.Series | pd.DataFrame):
            z = self._prepared(row)
        else:
            z = self.scores[self.scores.index.isin([row])] @ self.loadings.T
        if len(z) != 1:
            raise InputError("row must be the name of one fitted row, or one new row as a Series.")
        within, residuals = self._split(k, z)
        turned_back = self.loadings[within.columns] @ within.iloc[0]
        return pd.DataFrame({"t2": turned_back**2, "q": residuals.iloc[0] ** 2})

    def _split(self, k: int, z: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the first `k` scores in standard deviations, and what they leave of `z`."""
        kept = self.loadings.iloc[:, : whole_number(k, "k", 1, self.rank)]
        scores = z @ kept
        return scores / self.sdev.iloc[:k], z - scores @ kept.T

    def varimax(self, k: int) -> Rotated:
        """Rotate the first `k` components, so that each leans on fewer variables."""
        sdev = self.sdev.iloc[: whole_number(k, "k", 1, self.rank)]
        rotation = varimax_matrix((self.loadings[sdev.index] * sdev).to_numpy())
        names = sdev.index.str.replace("PC", "RC")
        return Rotated(self, pd.DataFrame(rotation, sdev.index, names))

    def contributions_to(self, *components: int | str) -> pd.Series:
        """Contributions to several components together, weighted by their eigenvalues."""
        names = [self.component(component) for component in components]
        weights = self.eigenvalues[names]
        return (self.contributions[names] @ weights / weights.sum()).rename("contribution")

    def component(self, which: int | str) -> str:
        """Return the name of a component, given its name or its number, counted from 1."""
        return component_name(which, self.sdev.index)

    def summary(self) -> pd.DataFrame:
        """R's table of the importance of components."""
        rows = {
            "Standard deviation": self.sdev,
            "Proportion of Variance": self.pve,
            "Cumulative Proportion": self.cumulative_pve,
        }
        return pd.DataFrame(rows).T

    def transform(self, new_rows: Any) -> pd.DataFrame:
        """Return the scores of new rows, using this fit's means, scales and loadings.

        A DataFrame's columns are matched by name, and an array's by position.
        """
        return self._prepared(new_rows) @ self.loadings

    def _prepared(self, new_rows: Any) -> pd.DataFrame:
        """Return new rows, centred and scaled as in this fit."""
        variables = self.loadings.index
        if isinstance(new_rows, pd.Series):
            new_rows = new_rows.to_frame().T
        table = as_table(new_rows)
        if not isinstance(new_rows, pd.DataFrame) and table.shape[1] == len(variables):
            table = table.set_axis(variables, axis=1)
        absent = variables.difference(table.columns, sort=False)
        if len(absent):
            raise InputError(
                f"The new rows need the columns of the fit, but lack {listed(absent)}."
            )
        z = (as_numbers(table[variables]) - self.center.to_numpy()) / self.scale.to_numpy()
        return pd.DataFrame(z, table.index, variables, copy=False)

    def reconstruct(self, k: int) -> pd.DataFrame:
        """Rebuild the data from the first `k` components, in the original units."""
        k = whole_number(k, "k", 0, len(self.sdev))
        z = self.scores.to_numpy()[:, :k] @ self.loadings.to_numpy()[:, :k].T
        values = z * self.scale.to_numpy() + self.center.to_numpy()
        return pd.DataFrame(values, self.scores.index, self.loadings.index, copy=False)

    def flip(self, *components: int | str) -> "PCAResult":
        """Return the same fit with these components pointing the other way."""
        flipped = self.sdev.index.isin([self.component(which) for which in components])
        signs = np.where(flipped, -1, 1)
        scores = None if self._scores is None else self._scores * signs
        return replace(self, loadings=self.loadings * signs, _scores=scores)

    def describe(self) -> str:
        """Say in one line what was analysed."""
        kind = "rows" if self.weights is None else "weighted rows"
        rows = f"{self.n} {kind} and " if self.n else ""
        treatment = "standardised" if self.scaled else "centred, not scaled"
        return f"PCA of {rows}{len(self.loadings)} variables ({treatment})"

    def __repr__(self) -> str:
        return f"{self.describe()}\n{self.summary().round(4).to_string(max_cols=12)}"

    def _repr_html_(self) -> str:
        return f"<p>{self.describe()}</p>{self.summary().round(4).to_html(max_cols=12)}"


def require_unrotated(fit: Any) -> PCAResult:
    """Return `fit` if it is the result of `pca`."""
    if isinstance(fit, Rotated):
        raise InputError(
            "This needs the principal components themselves, and these are rotated. "
            "Pass the fit from before the rotation, which is rotated.fit."
        )
    if not isinstance(fit, PCAResult):
        raise InputError(f"This takes the result of pca(data), not a {type(fit).__name__}.")
    return fit


def _needs_rows(value: Any) -> Any:
    if value is None:
        raise InputError(
            "This fit came from a matrix alone, so it has no scores or means. "
            "For those, give the rows themselves to pca."
        )
    return value
