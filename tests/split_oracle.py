"""The plain split search that the fast ones must match: list every split, and measure each from its rows."""

from itertools import combinations

import numpy as np


def risk(y, weights, criterion):
    """The rows' impurity times their weight."""
    if criterion == "squared_error":
        return weights @ (y - weights @ y / weights.sum()) ** 2
    by_class = np.bincount(y.astype(int), weights)
    total = by_class.sum()
    shares = by_class[by_class > 0] / total
    if criterion == "entropy":
        return -total * shares @ np.log2(shares)
    if criterion == "misclassification":
        return total * (1 - shares.max())
    return total * (1 - shares @ shares)


def gain(children, y, weights, criterion):
    """How much less risk the children have than their parent. Each child is a mask of the rows."""
    return risk(y, weights, criterion) - sum(risk(y[rows], weights[rows], criterion) for rows in children)


def numeric_splits(x):
    """A cut above each value, with the missing rows on either side."""
    missing = np.isnan(x)
    for value in np.unique(x[~missing]):
        for first in [x <= value, (x <= value) | missing] if missing.any() else [x <= value]:
            yield [first, ~first]


def categorical_splits(x, grouping):
    """Missing is a level. `grouping` is that of `Growth.categories`."""
    x = np.nan_to_num(x, nan=-1)
    levels = np.unique(x)
    if grouping == "each":
        if len(levels) > 1:
            yield [x == level for level in levels]
        return
    for size in [1] if grouping == "single" else range(1, len(levels) // 2 + 1):
        for subset in combinations(levels, size):
            first = np.isin(x, subset)
            yield [first, ~first]


def best_gain(schema, X, y, weights, growth):
    """The gain of the best split of these rows that `growth` allows, or -inf if there is none."""
    best = -np.inf
    for column in schema:
        x = X[:, column.index]
        for children in categorical_splits(x, growth.categories) if column.is_category else numeric_splits(x):
            if all(np.count_nonzero(rows) >= growth.min_samples_leaf for rows in children):
                best = max(best, gain(children, y, weights, growth.criterion))
    return best
