"""What a row's weight means for the precision of a fit."""

from dataclasses import replace

import numpy as np

from core.arrays import Array, Floats, Ints
from core.data.dataset import Dataset


def normalised(data: Dataset) -> Dataset:
    """With survey weights at a mean of 1, so that a penalty or a prior is worth the same on any scale."""
    return data if data.counted or data.weights is None else replace(data, weights=data.w / data.w.mean())


def cases_by(data: Dataset, groups: Array, n_groups: int, rows: Array | slice = slice(None)) -> Ints:
    """`Dataset.n_cases` of each group. `groups` has one for each of `rows`."""
    cases = data.cases[rows] if data.counted else None
    return np.rint(np.bincount(groups, cases, n_groups)).astype(np.int64)


def histogram(data: Dataset, values: Floats, edges: Floats) -> Ints:
    """`Dataset.n_cases` between each two `edges`. A missing value is in no bar."""
    known = ~np.isnan(values)
    return np.rint(
        np.histogram(values[known], edges, weights=data.cases[known] if data.counted else None)[0]
    ).astype(np.int64)


def variance_weights(data: Dataset) -> Floats:
    """What each row's variance is multiplied by in that of a weighted total: the squared weights of its cases."""
    return data.w if data.weights is None or data.cases is data.w else data.w**2 / data.cases


def effective_weights(data: Dataset, squares: Floats, rows: Array | slice = slice(None)) -> Floats:
    """The weights, scaled to add up to the number of plain rows that would give as precise a mean.

    `squares` are the rows' squared deviations from that mean. The sum is Kish's effective size where they are
    unrelated to the weights, and the number of rows where a weight is an inverse variance, as an exposure is.
    """
    w = data.w[rows]
    if data.weights is None or not squares.any():
        return w
    return w * (w @ squares / (variance_weights(data)[rows] @ squares))
