"""Simulated tables for trying a student's function."""

import numpy as np
import pandas as pd

from autograder.checks.engine.public import public_check


@public_check(shows_answer=False)
def unseen(
    seed: int, rows: int = 40, columns: int = 6, response: str | None = None
) -> pd.DataFrame:
    """Simulate a table of correlated columns, on which every slip in centring or scaling shows.

    Parameters
    ----------
    seed : int
        The same seed gives the same table.
    rows, columns : int
        Its size.
    response : str, optional
        Add a column of this name, which depends linearly on the others, with noise.

    Examples
    --------
    >>> check.unseen(seed=1, rows=30, columns=4, response="y").shape
    (30, 5)
    """
    rng = np.random.default_rng(seed)
    mixing = rng.normal(size=(columns, columns)) * 0.75 ** np.arange(columns)[:, None]
    z = rng.normal(size=(rows, columns)) @ mixing + 0.2 * rng.normal(size=(rows, columns))
    spreads = rng.permutation(np.geomspace(0.5, 20, columns))
    table = pd.DataFrame(
        (z + rng.uniform(3, 9, columns)) * spreads,
        index=[f"row{number}" for number in range(1, rows + 1)],
        columns=[f"x{number}" for number in range(1, columns + 1)],
    )
    if response:
        table[response] = 20 + z @ rng.normal(0, 2, columns) + rng.normal(0, 2, rows)
    return table
