"""On a wide table, finding the few columns in which the outcome departs from the linear model.

A round costs the square of the columns that it may change, and each idle one adds noise to every expert.
"""

import numpy as np

from core import solvers
from core.arrays import Array, Ints
from core.methods.hme.problem import Problem

_WIDE = 100
_KEPT = 32
_MOST_ROWS = 20_000
_SURE = 4.0
"""In standard deviations of what noise would give."""


def free_columns(problem: Problem) -> Ints:
    """The intercept, and the columns that best explain the outcome or, as products, the linear model's misses.

    All the columns, unless the table is wide and the others together explain no more than noise would.
    """
    width = problem.Z.shape[1]
    if width <= _WIDE:
        return np.arange(width)
    rows, common = slice(None, None, -(-len(problem.Z) // _MOST_ROWS)), problem.common_targets
    Z, targets, scores = problem.Z[rows], problem.targets[rows], problem.linear_scores[rows]
    misses = targets - (np.exp(solvers.log_probabilities(scores)) if problem.is_class else scores)
    w = problem.weights[rows]
    centred = (w * (each - np.average(each, weights=w)) for each in targets.T[common])
    alone = np.vstack([_evidence(Z[:, :1], Z, each) for each in centred])
    paired = np.array([_evidence(Z, Z, w * each) for each in misses.T[common]])
    promise = np.maximum(alone.max(axis=0), paired.max(axis=(0, 1)))
    promise[0] = np.inf
    kept, others = np.split(np.argsort(-promise, kind="stable"), [_KEPT])
    left = np.vstack([alone, *paired[:, kept]])[:, others].sum(axis=1).max()
    return np.arange(width) if left > len(others) + _SURE * np.sqrt(2 * len(others)) else np.sort(kept)


def _evidence(one: Array, other: Array, misses: Array) -> Array:
    """For each column of `one` times each of `other`, a score test of its bearing on `misses`: about 1 by chance."""
    weighted, other = (one * misses[:, None]).astype(np.float32), other.astype(np.float32)
    return (weighted.T @ other) ** 2 / ((weighted**2).T @ other**2 + 1e-20)
