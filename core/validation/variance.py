"""How much a weighted total varies from sample to sample, given what a row is."""

import numpy as np

from core.arrays import Array, Floats, Ints
from core.data.dataset import Dataset
from core.data.weighting import variance_weights


def variance_of_total(data: Dataset, values: Floats) -> float:
    """The sandwich estimate for the weighted total of `values`, one for each row, whose mean is zero."""
    plain = float(variance_weights(data) @ values**2)
    clustered = [float((np.bincount(each, data.w * values) ** 2).sum()) for each in data.clusterings]
    # A few blocks of time give a rough estimate, which is not trusted where it is the smaller.
    return max(clustered + [plain] * (data.times is not None or not clustered))


def n_independent(data: Dataset) -> int:
    """The separate pieces of evidence: groups, blocks of time, cases or rows."""
    return min(
        (int(np.count_nonzero(np.bincount(each))) for each in data.clusterings), default=data.n_cases()
    )


def effective_rows(data: Dataset) -> float:
    """Kish's effective sample size, if the rows of a group were all alike."""
    return float(data.w.sum() ** 2 / variance_of_total(data, np.ones(len(data))))


def subset_variances(
    data: Dataset, rows: Ints, subsets: Ints, values: Floats, size: int
) -> tuple[Array, Array]:
    """`variance_of_total` and `n_independent` for many subsets at once. Each of `rows` stands beside its subset."""
    w = data.w[rows]
    variances, n_pieces = [], []
    for clusters in data.clusterings:
        cells, cell_of = np.unique(subsets * (clusters.max() + 1) + clusters[rows], return_inverse=True)
        owners = cells // (clusters.max() + 1)
        variances.append(np.bincount(owners, np.bincount(cell_of, w * values) ** 2, size))
        n_pieces.append(np.bincount(owners, minlength=size) * 1.0)
    if variances:
        return np.max(variances, axis=0), np.min(n_pieces, axis=0)
    cases = data.cases[rows]
    return np.bincount(subsets, (w * values) ** 2 / cases, size), np.bincount(subsets, cases, size)
