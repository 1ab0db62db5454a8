"""Simulated tables for trying a student's function."""

import numpy as np
import pandas as pd


def unseen(
    seed: int, rows: int = 40, columns: int = 6, response: str | None = None
) -> pd.DataFrame:
    """A simulated table of correlated columns with different means and spreads.

    So every slip in centring or scaling shows. `response` adds a column of that name, which
    depends linearly on the others, with noise.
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
