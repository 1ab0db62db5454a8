"""Each message names the cause and the next step."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import pca_helpers as h

STATES, IRIS = h.load_dataset("usarrests"), h.load_dataset("iris")
FIT, UNSCALED = h.pca(STATES), h.pca(STATES, scale=False)
FROM_MATRIX = h.pca_from_matrix(STATES.corr())
X, Y = STATES.drop(columns="Murder"), STATES["Murder"]
SHUFFLED = STATES.reset_index(drop=True).sample(frac=1, random_state=0)


def with_value(value, dtype=float):
    table = STATES.astype({"Rape": dtype})
    table.loc["Ohio", "Rape"] = value
    return table


CASES = {
    "text": (lambda: h.pca(IRIS), "'Species'.*drop"),
    "dates": (lambda: h.pca(STATES.assign(day=pd.Timestamp(0))), "'day'"),
    "missing": (lambda: h.pca(with_value(np.nan)), "missing.*'Rape'.*1 of the 50.*Ohio.*dropna"),
    "pandas' NA": (lambda: h.pca(with_value(pd.NA, "Float64")), "missing.*'Rape'"),
    "None in a list": (lambda: h.pca([[1, None], [2, 3], [4, 4]]), "missing"),
    "infinite": (lambda: h.pca(with_value(-np.inf)), "infinite.*'Rape'.*Ohio.*log of zero"),
    "huge": (lambda: h.pca(with_value(1e200)), "'Rape' are too large"),
    "constant": (lambda: h.pca(STATES.assign(c=0.1)), "never vary.*'c'.*scale=False"),
    "all constant": (lambda: h.pca(np.ones((3, 2)), scale=False), "Every row is the same"),
    "one row": (lambda: h.pca(STATES[:1]), "two rows.*transform"),
    "no columns": (lambda: h.pca(STATES[[]]), "50 by 0"),
    "same name": (lambda: h.pca(STATES[["Rape", "Rape"]]), "called 'Rape'. Rename"),
    "a column": (lambda: h.pca(Y), "table.*Series"),
    "a file name": (lambda: h.pca("mine.csv"), "read_table"),
    "ragged": (lambda: h.pca([[1, 2], [3]]), "must be a table"),
    "sparse": (lambda: h.pca(sparse.eye(3)), "toarray"),
    "matrix for rows": (lambda: h.pca(STATES.corr()), "pca_from_matrix"),
    "rows for matrix": (lambda: h.pca_from_matrix(STATES), "square.*use pca"),
    "asymmetric": (lambda: h.pca_from_matrix([[1, 0.2], [0.3, 1]]), "not symmetric"),
    "impossible": (lambda: h.pca_from_matrix([[1, 2], [2, 1]]), "No data can have"),
    "no scores": (lambda: h.biplot(FROM_MATRIX), "matrix alone"),
    "no n": (lambda: h.parallel_analysis(FROM_MATRIX), r"n=\.\.\."),
    "k too large": (lambda: FIT.reconstruct(5), "from 0 to 4, not 5"),
    "k a share": (lambda: FIT.reconstruct(0.9), "whole number"),
    "component 0": (lambda: FIT.flip(0), "from 1 to 4, not 0"),
    "absent column": (lambda: FIT.transform(X), "lack 'Murder'"),
    "narrow array": (lambda: FIT.transform(X.to_numpy()), "need the columns"),
    "Kaiser unscaled": (lambda: h.kaiser(UNSCALED), "unscaled.*scale=True"),
    "Kaiser's line": (lambda: h.plot_scree(UNSCALED, kaiser=True), "unscaled"),
    "per cent": (lambda: h.variance_threshold(FIT, 90), "0.9 for 90 %"),
    "response in X": (lambda: h.pcr(STATES, Y), "response itself, as 'Murder'"),
    "short y": (lambda: h.pcr(X, Y[1:]), "each of the 50 rows"),
    "long y": (lambda: h.pcr(X[1:], Y), "49 rows and y has 50"),
    "y's names": (lambda: h.pcr(X, Y.reset_index(drop=True)), "other row names"),
    "y's order": (lambda: h.pcr(SHUFFLED.to_numpy()[:, 1:], SHUFFLED["Murder"]), "another order"),
    "gap in y": (lambda: h.pcr(X, Y.where(Y > 1)), "missing values in 'y'"),
    "folds": (lambda: h.pcr(X, Y, folds=51), "folds.*2 to 50"),
    "m": (lambda: h.pcr(X, Y).predict(X, 4), "m must be.*0 to 3"),
    "data for fit": (lambda: h.plot_scree(STATES), r"pca\(data\), not a DataFrame"),
    "fit for model": (lambda: h.plot_cv(FIT), r"pcr\(X, y\)"),
    "same component": (lambda: h.plot_scores(FIT, (1, 1)), "two different"),
    "all the axes": (lambda: h.plot_scree(FIT, ax=plt.subplots(2)[1]), "one Axes"),
    "scree's k": (lambda: h.plot_scree(FIT, k=9), "from 1 to 4"),
    "biplot's scale": (lambda: h.biplot(FIT, scale=2), "from 0 to 1"),
    "flat component": (lambda: h.biplot(h.pca(STATES[:2])), "no variance.*scale=0"),
    "group's name": (lambda: h.plot_scores(FIT, groups="Region"), "one value for each"),
    "too many groups": (
        lambda: h.plot_scores(FIT, groups=[f"g{n}" for n in range(len(Y))]),
        "too many",
    ),
    "unknown label": (lambda: h.plot_scores(FIT, labels=["Paris"]), "No row is called 'Paris'"),
    "data set": (lambda: h.load_dataset("cars"), "Choose from.*mtcars"),
}


@pytest.mark.parametrize(("call", "message"), CASES.values(), ids=CASES)
def test_message(call, message):
    with pytest.raises(h.InputError, match=message):
        call()
