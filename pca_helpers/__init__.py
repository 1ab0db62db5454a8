"""Principal component analysis with labelled results, and the plots that go with it.

Start reading at `decomposition.py`, which is PCA itself.
"""

from pca_helpers.choosing import (
    ParallelAnalysis,
    compare_rules,
    elbow,
    kaiser,
    parallel_analysis,
    variance_threshold,
)
from pca_helpers.decomposition import pca
from pca_helpers.from_matrix import pca_from_matrix
from pca_helpers.imputation import impute
from pca_helpers.interactive.page import InteractivePicture
from pca_helpers.interactive.pictures import drag_points, read_biplot, turn_cloud, turn_line
from pca_helpers.loading import DATASETS, load_dataset
from pca_helpers.outliers import distance_limits
from pca_helpers.plots.maps import (
    biplot,
    biplot_coordinates,
    plot_correlation_circle,
    plot_scores,
)
from pca_helpers.plots.outlier_map import plot_outliers
from pca_helpers.plots.variables import plot_contributions, plot_correlations, plot_loadings
from pca_helpers.plots.variance import plot_cumulative, plot_cv, plot_scree
from pca_helpers.reading import read_table
from pca_helpers.regression import PCRResult, pcr
from pca_helpers.resampling import Bootstrap, bootstrap
from pca_helpers.result import PCAResult
from pca_helpers.rotation import Rotated
from pca_helpers.validation import InputError

__all__ = [
    "DATASETS",
    "Bootstrap",
    "InputError",
    "InteractivePicture",
    "PCAResult",
    "PCRResult",
    "ParallelAnalysis",
    "Rotated",
    "biplot",
    "biplot_coordinates",
    "bootstrap",
    "compare_rules",
    "distance_limits",
    "drag_points",
    "elbow",
    "impute",
    "kaiser",
    "load_dataset",
    "parallel_analysis",
    "pca",
    "pca_from_matrix",
    "pcr",
    "plot_contributions",
    "plot_correlation_circle",
    "plot_correlations",
    "plot_cumulative",
    "plot_cv",
    "plot_loadings",
    "plot_outliers",
    "plot_scores",
    "plot_scree",
    "read_biplot",
    "read_table",
    "turn_cloud",
    "turn_line",
    "variance_threshold",
]
