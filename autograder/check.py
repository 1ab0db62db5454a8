"""The checks that a lesson's test cells call. `docs/exercises.md` shows how to use them.

A check names the student's variable, or calls their function, and says which data it is about:

    check.eigenvalues("my_values", of="usarrests")
    check.eigenvalues(check.call("my_function", check.unseen(seed=1)))
"""

from autograder.checks.engine.calls import call
from autograder.checks.kinds.authored import array, choice, choices, extremes, names, number
from autograder.checks.kinds.component_count import n_components
from autograder.checks.kinds.cross_validation import cv_error
from autograder.checks.kinds.figures import figure
from autograder.checks.kinds.imputation import imputed
from autograder.checks.kinds.interpreting import supplementary, varimax
from autograder.checks.kinds.loadings import contributions, loadings, variable_correlations
from autograder.checks.kinds.matrices import correlation_matrix, covariance_matrix, standardised
from autograder.checks.kinds.own_data import own_analysis, own_table
from autograder.checks.kinds.personal import answer, form, require, variant
from autograder.checks.kinds.reconstruction import reconstruction, reconstruction_error
from autograder.checks.kinds.regression import coefficients, predictions
from autograder.checks.kinds.rows import distances, row_shares
from autograder.checks.kinds.score_plots import biplot, scores_plot
from autograder.checks.kinds.scores import scores
from autograder.checks.kinds.scree_plot import scree_plot
from autograder.checks.kinds.variances import cumulative_pve, eigenvalues, pve
from autograder.checks.notebook import hidden, sealed, summary
from autograder.checks.unseen import unseen

__all__ = [
    "answer",
    "array",
    "biplot",
    "call",
    "choice",
    "choices",
    "coefficients",
    "contributions",
    "correlation_matrix",
    "covariance_matrix",
    "cumulative_pve",
    "cv_error",
    "distances",
    "eigenvalues",
    "extremes",
    "figure",
    "form",
    "hidden",
    "imputed",
    "loadings",
    "n_components",
    "names",
    "number",
    "own_analysis",
    "own_table",
    "predictions",
    "pve",
    "reconstruction",
    "reconstruction_error",
    "require",
    "row_shares",
    "scores",
    "scores_plot",
    "scree_plot",
    "sealed",
    "standardised",
    "summary",
    "supplementary",
    "unseen",
    "variable_correlations",
    "variant",
    "varimax",
]
