"""The checks that a lesson's test cells call. `docs/exercises.md` shows how to use them.

A check names the student's variable, or calls their function, and says which data it is about:

    check.eigenvalues("my_values", of="usarrests")
    check.eigenvalues(check.call("my_function", check.unseen(seed=1)))
"""

from autograder.checks.counting import n_components
from autograder.checks.directions import contributions, loadings, variable_correlations
from autograder.checks.figures import figure, scores_plot, scree_plot
from autograder.checks.literal import array, choice, choices, extremes, names, number
from autograder.checks.matrices import correlation_matrix, covariance_matrix, standardised
from autograder.checks.notebook import hidden, sealed, summary
from autograder.checks.rebuilding import reconstruction, reconstruction_error
from autograder.checks.regression import coefficients, predictions
from autograder.checks.scoring import scores
from autograder.checks.session import call
from autograder.checks.unseen import unseen
from autograder.checks.validating import cv_error
from autograder.checks.variances import cumulative_pve, eigenvalues, pve

__all__ = [
    "array",
    "call",
    "choice",
    "choices",
    "coefficients",
    "contributions",
    "correlation_matrix",
    "covariance_matrix",
    "cumulative_pve",
    "cv_error",
    "eigenvalues",
    "extremes",
    "figure",
    "hidden",
    "loadings",
    "n_components",
    "names",
    "number",
    "predictions",
    "pve",
    "reconstruction",
    "reconstruction_error",
    "scores",
    "scores_plot",
    "scree_plot",
    "sealed",
    "standardised",
    "summary",
    "unseen",
    "variable_correlations",
]
