"""Varimax (Kaiser, 1958): turns components so that each leans on fewer variables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pca_helpers.signs import deciding_signs
from pca_helpers.supplementary import correlations_with, means_by
from pca_helpers.validation import Array, InputError, component_name

if TYPE_CHECKING:
    from pca_helpers.result import PCAResult

_MOST_STEPS = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class Rotated:
    """Rotated components, RC1 to RCk, in falling order of variance.

    Attributes
    ----------
    fit : PCAResult
        The fit whose first k components were rotated.
    rotation : DataFrame
        The orthogonal matrix that takes those components, each divided by its standard deviation,
        to these.
    """

    fit: PCAResult
    rotation: pd.DataFrame

    @property
    def loadings(self) -> pd.DataFrame:
        """Variables by components: eigenvectors times standard deviations, rotated."""
        kept = self.rotation.index
        return (self.fit.loadings[kept] * self.fit.sdev[kept]) @ self.rotation

    @property
    def scores(self) -> pd.DataFrame:
        """Observations by components. They are uncorrelated, and each has variance 1."""
        return self._rotated(self.fit.scores)

    @property
    def pve(self) -> pd.Series:
        """Each component's proportion of the total variance. Rotating does not change their sum."""
        return ((self.loadings**2).sum() / self.fit.eigenvalues.sum()).rename("pve")

    @property
    def correlations(self) -> pd.DataFrame:
        """Each variable's correlation with each component: its loading, if it was standardised."""
        return self.fit.correlations[self.rotation.index] @ self.rotation

    @property
    def weights(self) -> pd.Series | None:
        """The rows' weights in the fit, if it has any."""
        return self.fit.weights

    def transform(self, new_rows: Any) -> pd.DataFrame:
        """Return the rotated scores of new rows, whose columns are matched as by the fit."""
        return self._rotated(self.fit.transform(new_rows))

    def _rotated(self, scores: pd.DataFrame) -> pd.DataFrame:
        kept = self.rotation.index
        return (scores[kept] / self.fit.sdev[kept]) @ self.rotation

    def supplementary(self, table: Any) -> pd.DataFrame:
        """Return other variables' correlations with the components. Gaps are passed over."""
        return correlations_with(self.scores, table, self.weights)

    def category_means(self, categories: Any) -> pd.DataFrame:
        """Return each category's mean scores, given a category for each row."""
        return means_by(self.scores, categories, self.weights)

    def contributions_to(self, *components: int | str) -> pd.Series:
        """Return the percentage of these components' variance that each variable makes up."""
        names = [self.component(which) for which in components]
        squares = (self.loadings[names] ** 2).sum(axis=1)
        return (100 * squares / squares.sum()).rename("contribution")

    def component(self, which: int | str) -> str:
        """Return the name of a component, given its name or its number, counted from 1."""
        return component_name(which, self.rotation.columns)

    def flip(self, *components: int | str) -> Rotated:
        """Return the same rotation with these components pointing the other way."""
        flipped = self.rotation.columns.isin([self.component(which) for which in components])
        return Rotated(self.fit, self.rotation * np.where(flipped, -1, 1))

    def __repr__(self) -> str:
        return pd.concat([self.loadings, self.pve.to_frame().T]).round(3).to_string(max_rows=40)


def varimax_matrix(loadings: Array, normalise: bool = True) -> Array:
    """Return the rotation that maximises the variance of the squared loadings in each column."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    # Kaiser's normalisation gives each variable the same say, however much of it was kept.
    a = loadings / np.where(lengths > 1e-12 * lengths.max(), lengths, 1) if normalise else loadings
    rotation = np.eye(a.shape[1])
    criterion = 0.0
    for _ in range(_MOST_STEPS):
        b = a @ rotation
        gradient = a.T @ (b**3 - b * (b**2).mean(axis=0))
        u, singular_values, v_transposed = np.linalg.svd(gradient)
        if singular_values.sum() <= max(criterion * (1 + 1e-15), 1e-12 * (a**4).sum()):
            break
        rotation = u @ v_transposed
        criterion = singular_values.sum()
    else:
        raise InputError("The rotation did not converge. Rotate fewer components.")
    rotation = rotation[:, np.argsort(-((loadings @ rotation) ** 2).sum(axis=0), kind="stable")]
    return rotation * deciding_signs(loadings @ rotation)
