"""Puts answers in an order in which each follows one that resembles it."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_MOST_CHARACTERS = 10_000  # of each answer; enough to place it, and a pasted picture is longer
_TOKEN = re.compile(r"\w+|\S")


def similar_order(texts: Sequence[str]) -> list[int]:
    """Return the texts' positions: the most typical, and then always the nearest that is left."""
    if len(texts) < 3 or not any(text[:_MOST_CHARACTERS].strip() for text in texts):
        return list(range(len(texts)))
    likeness = cosine_likeness([text[:_MOST_CHARACTERS] for text in texts])
    order = [int(likeness.sum(axis=1).argmax())]
    while len(order) < len(texts):
        likeness[:, order[-1]] = -1
        order.append(int(likeness[order[-1]].argmax()))
    return order


def cosine_likeness(texts: Sequence[str]) -> NDArray[np.float32]:
    """Return the cosine between each two texts' TF-IDF vectors, with counts on a log scale.

    scikit-learn gives the same, but importing it would take a third of the time to start `mark`.
    """
    numbers: dict[str, int] = {}
    rows = []
    columns = []
    for row, text in enumerate(texts):
        for token in _TOKEN.findall(text.lower()):
            rows.append(row)
            columns.append(numbers.setdefault(token, len(numbers)))
    counts = np.ones(len(rows), np.float32)
    vectors = sparse.csr_array((counts, (rows, columns)), shape=(len(texts), len(numbers)))
    rarity = 1 + np.log((1 + len(texts)) / (1 + np.bincount(vectors.indices)))
    vectors.data[:] = (1 + np.log(vectors.data)) * rarity[vectors.indices]
    products: NDArray[np.float32] = (vectors @ vectors.T).toarray()
    lengths = np.sqrt(products.diagonal()).clip(min=1)  # only an empty text's is under 1
    products /= np.outer(lengths, lengths)
    return products
