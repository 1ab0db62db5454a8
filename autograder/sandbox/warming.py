"""Pays once, in the fork server, for what each submission would otherwise pay for."""

import matplotlib.pyplot as plt
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import StandardScaler

import pca_helpers
from autograder.sandbox.shell import GradingShell
from autograder.values.namespace import answer_request
from pca_helpers.loading import DATA_FOLDER


def warm_up() -> None:
    """Load the fonts, and fill the libraries' caches. No name is left behind."""
    table = pca_helpers.read_table(DATA_FOLDER / "usarrests.csv", index="State").iloc[:4]
    # For an array, scikit-learn searches for plug-ins.
    scores = PCA().fit_transform(StandardScaler().fit_transform(table))
    LinearRegression().fit(table, scores[:, 0]).predict(table)
    fit = pca_helpers.pca(table)
    ax = pca_helpers.biplot(fit, groups=list("aabb"))
    ax.plot([0, 1], "o-")
    ax.bar([0], [1])
    ax.set_title("a")
    shell = GradingShell.instance()
    shell.run_cell("pass")  # which draws the open figure
    assert shell.display_formatter
    for value in (table.describe(), fit.pve, scores, ax):
        shell.display_formatter.format(value)
        answer_request({"value": value}, {"name": "value"})
    plt.close()
