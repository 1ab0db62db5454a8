"""A component may point either way, so one rule decides."""

import numpy as np

from pca_helpers.validation import Array


def orient(loadings: Array) -> Array:
    """Make each column's largest loading positive."""
    return loadings * deciding_signs(loadings)


def deciding_signs(loadings: Array) -> Array:
    """Return the sign of each column's largest loading. Among equals, the first decides."""
    size = np.abs(loadings)
    deciding = np.argmax(size >= size.max(axis=0) * (1 - 1e-8), axis=0)
    return np.sign(loadings[deciding, np.arange(loadings.shape[1])])
