"""The bundled data sets. `datasets/README.md` gives their sources, terms and units."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from pca_helpers.validation import InputError

_PACKAGE = Path(__file__).resolve().parent
# Inside the package once installed, and beside it in a checkout.
DATA_FOLDER = (_PACKAGE if (_PACKAGE / "datasets").is_dir() else _PACKAGE.parent) / "datasets"

_ROW_NAMES = {
    "cloud3d": None,
    "digits": None,
    "gapminder": None,
    "happyplanet": "Country",
    "happyplanet_published": "variable",
    "iris": None,
    "iris_split": None,
    "meadow": None,
    "mtcars": "model",
    "scor": "student",
    "tecator": None,
    "tissues": "sample",
    "usarrests": "State",
}
DATASETS = tuple(_ROW_NAMES)


def load_dataset(name: str) -> pd.DataFrame:
    """Return a fresh copy of one of `DATASETS`, with its row names, if any, as the index."""
    if str(name).lower() not in DATASETS:
        raise InputError(
            f"There is no data set called {name!r}. Choose from {', '.join(DATASETS)}, "
            "or open a file of your own with read_table."
        )
    return _read(name.lower()).copy()


@cache
def _read(name: str) -> pd.DataFrame:
    path = next(DATA_FOLDER.glob(f"{name}.*"), None)
    if path is None:
        raise InputError(
            f"This notebook does not carry the data set {name!r}. Upload its file from the kit's "
            "folder pca_helpers/datasets, and open that with read_table."
        )
    if name != "digits":
        # Copying gathers the columns into one array, which makes each later copy quick.
        return pd.read_csv(path, index_col=_ROW_NAMES[name]).copy()
    with np.load(path) as archive:
        # The file holds bytes, whose arithmetic would wrap round at 255.
        table = np.column_stack([archive["labels"], archive["images"]]).astype(np.int32)
    return pd.DataFrame(table, columns=["label", *(f"pixel{i}" for i in range(784))])
