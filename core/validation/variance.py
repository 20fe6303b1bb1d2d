"""How much a weighted total varies from sample to sample, given what a row is."""

import numpy as np

from core.arrays import Array, Floats, Ints
from core.data.dataset import Dataset


def variance_of_total(data: Dataset, values: Floats) -> float:
    """The sandwich estimate for the weighted total of `values`, one for each row, whose mean is zero."""
    if data.groups is not None:
        totals = np.bincount(data.groups, data.w * values)
        return float(totals @ totals)
    return float((data.w if data.counted else data.w**2) @ values**2)


def n_independent(data: Dataset) -> int:
    """The separate pieces of evidence: groups, cases or rows."""
    return data.n_cases() if data.groups is None else int(np.count_nonzero(np.bincount(data.groups)))


def effective_rows(data: Dataset) -> float:
    """Kish's effective sample size, if the rows of a group were all alike."""
    return float(data.w.sum() ** 2 / variance_of_total(data, np.ones(len(data))))


def subset_variances(
    data: Dataset, rows: Ints, subsets: Ints, values: Floats, size: int
) -> tuple[Array, Array]:
    """`variance_of_total` and `n_independent` for many subsets at once. Each of `rows` stands beside its subset."""
    w = data.w[rows]
    if data.groups is not None:
        cells, cell_of = np.unique(subsets * (data.groups.max() + 1) + data.groups[rows], return_inverse=True)
        owners = cells // (data.groups.max() + 1)
        return np.bincount(owners, np.bincount(cell_of, w * values) ** 2, size), np.bincount(
            owners, minlength=size
        )
    cases = w if data.counted else np.ones(len(w))
    return np.bincount(subsets, (w * values) ** 2 / cases, size), np.bincount(subsets, cases, size)
