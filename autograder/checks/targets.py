"""What a way of working gives, together with the freedom that it leaves, such as a sign."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from pca_helpers.validation import Array

# Loose enough for float32 arithmetic, and far tighter than any mistake.
RELATIVE = 1e-4
OF_LARGEST = 1e-5

Nearest = Callable[[Array], Array | None]


@dataclass(frozen=True)
class Target:
    """Expected numbers.

    `labels` has an Index, or None, for each axis. `nearest` maps an answer to the closest of the
    equally good alternatives to `values`, or to None if none has the answer's shape. `spread` is
    the scale on which each entry is measured, where the largest entry would mislead.
    """

    values: Array
    labels: tuple[pd.Index | None, ...] = ()
    nearest: Nearest | None = None
    spread: Array | None = None
    is_count: bool = False

    @classmethod
    def of(cls, value: Any) -> "Target":
        if isinstance(value, dict):
            value = pd.Series(value)
        values = np.asarray(value, dtype=float)
        spread = abs(values).max(axis=0) if values.ndim == 2 else None
        is_count = np.asarray(value).dtype.kind in "iu"
        return cls(values, tuple(getattr(value, "axes", ())), spread=spread, is_count=is_count)

    def closest_to(self, answer: Array) -> Array | None:
        if self.nearest:
            return self.nearest(answer)
        return self.values if answer.shape == self.values.shape else None

    def tolerance(self, expected: Array) -> Array:
        if self.is_count:
            return np.full(expected.shape, 1e-6)
        if self.spread is None:
            return RELATIVE * abs(expected) + OF_LARGEST * abs(expected).max()
        return RELATIVE * self.spread + 3e-7 * abs(expected) + 1e-12 * self.spread.max()

    def times(self, factor: float) -> "Target":
        def nearest(answer: Array) -> Array | None:
            closest = self.closest_to(answer / factor)
            return None if closest is None else closest * factor

        spread = None if self.spread is None else self.spread * abs(factor)
        return Target(self.values * factor, self.labels, nearest, spread)

    def transposed(self) -> "Target":
        def nearest(answer: Array) -> Array | None:
            closest = self.closest_to(answer.T)
            return None if closest is None else closest.T

        return Target(self.values.T, self.labels[::-1], nearest)

    def signs_free(self) -> "Target":
        """Let each column, or a vector as a whole, change sign."""

        def nearest(answer: Array) -> Array | None:
            if answer.shape != self.values.shape:
                return None
            agreement = np.atleast_1d(answer * self.values).sum(axis=0)
            return self.values * np.where(agreement < 0, -1, 1)

        return replace(self, nearest=nearest)

    def rows_free(self, signs: Sequence[Sequence[int]]) -> "Target":
        """Let the rows come in any order, and each column take any of its `signs`."""

        def nearest(answer: Array) -> Array | None:
            from scipy.spatial import KDTree

            if answer.shape != self.values.shape:
                return None
            unit = abs(self.values).max(axis=0) + 1e-300
            options = [self.closest_to(answer)]
            for flip in product(*signs):
                flipped = self.values * flip
                paired = flipped[KDTree(flipped / unit).query(answer / unit)[1]]
                # Every point must be drawn, not one of them many times.
                lost = abs(np.sort(paired, axis=0) - np.sort(flipped, axis=0)) / unit
                options.append(paired if lost.max() < 0.005 else flipped)
            found = [option for option in options if option is not None]
            return min(found, key=lambda option: abs((option - answer) / unit).max())

        return Target(self.values, (), nearest, self.spread)


def closest_orthonormal(matrix: Array) -> Array:
    """The matrix with orthonormal columns that is closest to this one."""
    u, _, v_transposed = np.linalg.svd(matrix, full_matrices=False)
    return u @ v_transposed
