"""A simulated student's PCA, in NumPy, pandas and scikit-learn. It uses none of the checks' code."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from pca_helpers import load_dataset


@dataclass(frozen=True)
class Setting:
    """What an exercise gives the student."""

    table: pd.DataFrame
    scale: bool = True
    drop: tuple = ()
    response: str = ""

    @cached_property
    def variables(self):
        return self.table.drop(columns=list(self.drop)).select_dtypes("number")

    @cached_property
    def data(self):
        return self.variables.dropna()

    @property
    def options(self):
        return {"of": self.table, "scale": self.scale, "drop": self.drop}


def random_table(seed, rows=None, columns=None):
    rng = np.random.default_rng(seed)
    n, p = rows or rng.integers(25, 70), columns or rng.integers(5, 9)
    x = rng.normal(size=(n, p)) @ rng.normal(size=(p, p)) + rng.normal(size=(n, p))
    x = (x + rng.uniform(-9, 9, p)) * np.exp(rng.uniform(-1, 2, p))
    return pd.DataFrame(x, [f"r{i}" for i in range(n)], [f"v{j}" for j in range(p)])


def _random_setting(seed):
    """With a response, and for every third seed with gaps, in used and unused columns."""
    table, rng = random_table(seed), np.random.default_rng(seed)
    effects = (table / table.std()) @ rng.normal(size=table.shape[1])
    table["y"] = 30 + effects + rng.normal(size=len(table))
    if seed % 3 == 0:
        table["note"] = ["seen"] * (len(table) - 3) + [None] * 3
        table.iloc[[1, 4, 9], 0] = table.iloc[[2, 4, 11], 3] = np.nan
    return Setting(table, seed % 2 == 0, ("y",), "y")


def _settings():
    gapminder = load_dataset("gapminder")
    return {
        "scor": Setting(load_dataset("scor")),
        "scor unscaled": Setting(load_dataset("scor"), scale=False),
        "usarrests": Setting(load_dataset("usarrests")),
        "usarrests unscaled": Setting(load_dataset("usarrests"), scale=False),
        "mtcars": Setting(load_dataset("mtcars"), drop=("mpg",), response="mpg"),
        "iris": Setting(load_dataset("iris")),
        "happyplanet": Setting(load_dataset("happyplanet"), drop=("HappyPlanetIndex",)),
        "gapminder": Setting(gapminder[gapminder.year == 2015], drop=("year",)),
        "cloud3d": Setting(load_dataset("cloud3d"), False, ("response",), "response"),
        "meadow": Setting(load_dataset("meadow"), True, ("species_richness",), "species_richness"),
        **{f"random {seed}": _random_setting(seed) for seed in range(4)},
    }


SETTINGS = _settings()


@dataclass(frozen=True)
class Work:
    """`data`, prepared as `z` with a `mean` and `sd`, and decomposed by `method`."""

    data: pd.DataFrame
    z: np.ndarray
    mean: object = 0
    sd: object = 1
    method: str = "eigh"
    given: tuple = field(default=())  # eigenvalues and vectors that came from elsewhere

    @cached_property
    def decomposition(self):
        if self.given:
            return self.given
        if self.method == "svd":
            _, d, v_transposed = np.linalg.svd(self.z, full_matrices=False)
            return d**2 / (len(self.z) - 1), v_transposed.T
        if self.method == "sklearn":
            fit = PCA().fit(self.z)
            return fit.explained_variance_, fit.components_.T
        return sorted_eigen(np.cov(self.z, rowvar=False, bias="by n" in self.method), self.method)

    @property
    def values(self):
        return self.decomposition[0]

    @property
    def vectors(self):
        return self.decomposition[1]

    @property
    def pve(self):
        return self.values / self.values.sum()

    @property
    def scores(self):
        return self.z @ self.vectors

    @property
    def correlations(self):
        p = self.z.shape[1]
        return np.corrcoef(self.z, self.scores, rowvar=False)[:p, p:]

    def prepare(self, rows):
        return (rows[self.data.columns].to_numpy(float) - self.mean) / self.sd

    def with_vectors(self, vectors):
        return replace(self, given=(self.values, vectors))

    def projected(self, k):
        return self.scores[:, :k] @ self.vectors[:, :k].T

    def rebuilt(self, k):
        return self.projected(k) * self.sd + self.mean

    def regression(self, y, m):
        """The intercept, then the slopes on the first `m` scores."""
        design = np.column_stack([np.ones(len(self.z)), self.scores[:, :m]])
        return np.linalg.lstsq(design, y[self.data.index])[0]

    def coefficients(self, y, m):
        return self.vectors[:, :m] @ self.regression(y, m)[1:] / self.sd

    def predict(self, y, m, scores):
        intercept, *slopes = self.regression(y, m)
        return intercept + scores[:, :m] @ slopes


def sorted_eigen(matrix, method="eigh"):
    values, vectors = (np.linalg.eig if method == "eig" else np.linalg.eigh)(matrix)
    order = np.argsort(-values.real)
    return values[order], vectors[:, order]


def work(data, scale=True, method="eigh", scaler=False):
    if scaler:
        fit = StandardScaler(with_std=scale).fit(data)
        return Work(data, fit.transform(data), fit.mean_, fit.scale_ if scale else 1, method)
    mean, sd = data.mean().to_numpy(), data.std().to_numpy() if scale else 1
    return Work(data, (data.to_numpy(float) - mean) / sd, mean, sd, method)


def fold_errors(data, y, m, scale, prepared=None, folds=5):
    """Each fold's squared errors. `prepared` makes the held-out fit, if not in the right way."""
    errors = []
    for held_out in np.array_split(np.arange(len(data)), folds):
        train, test = data.drop(data.index[held_out]), data.iloc[held_out]
        fit = prepared(train) if prepared else work(train, scale)
        predicted = fit.predict(y, m, fit.prepare(test) @ fit.vectors)
        errors.append((predicted - y[test.index].to_numpy()) ** 2)
    return errors


def significant(values, figures=3):
    return np.vectorize(lambda value: float(f"{value:.{figures}g}"))(values)
