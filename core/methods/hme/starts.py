"""Where EM starts. Equal experts would stay equal, so the gates start as a tree's partition, softened."""

import numpy as np
from scipy.linalg import solve_triangular

from core.arrays import Floats, Ints
from core.methods.hme.problem import Problem

_SHARPNESS = 4.0
"""A starting gate's log-odds, one standard deviation from its cut."""
_RIDGE = 1.0
_MOST_ROWS = 4_000


def starting_gates(
    problem: Problem, free: Ints, depth: int, attempt: int, rng: np.random.Generator
) -> Floats:
    """Gates that each cut one of the `free` columns, where a line on each side would gain most over one line for both.

    The first attempt cuts at medians, and the second at the best of several quantiles. Later ones draw the
    quantile, and give the runner-up columns a chance.
    """
    gates, sample = np.zeros((2**depth - 1, len(free))), rng.permutation(len(problem.Z))[:_MOST_ROWS]
    targets = problem.targets[np.ix_(sample, problem.common_targets)]
    members = [(problem.Z[np.ix_(sample, free)], targets, problem.weights[sample])]
    for gate in gates:
        Z, targets, weights = members.pop(0)
        quantiles = [[0.5], [0.2, 0.35, 0.5, 0.65, 0.8], [rng.uniform(0.2, 0.8)]][min(attempt, 2)]
        if len(Z) > 1:
            cuts, gains = _cuts_and_gains(Z, targets, weights, quantiles)
            gains *= rng.uniform(0.3, 1, gains.shape) if attempt > 1 else 1
            best, column = np.unravel_index(gains.argmax(), gains.shape)
            if gains[best, column] > 0:
                deviations = Z[:, column] - np.average(Z[:, column], weights=weights)
                gate[column] = _SHARPNESS / np.sqrt(np.average(deviations**2, weights=weights))
                gate[0] = -cuts[best, column] * gate[column]
        second = Z @ gate > 0
        members += [(Z[side], targets[side], weights[side]) for side in (~second, second)]
    return gates


def _lower_quantiles(Z: Floats, weights: Floats, quantiles: list[float]) -> Floats:
    """Of each column, as if each row were repeated by its weight. Without weights, nothing need be sorted."""
    if (weights == 1).all():
        return np.quantile(Z, quantiles, axis=0, method="lower")
    total = max(weights.sum(), len(weights))
    shares = (np.floor(np.array(quantiles) * (total - 1)) + 0.5) / total
    return np.quantile(Z, shares, axis=0, weights=weights, method="inverted_cdf")


def _cuts_and_gains(
    Z: Floats, targets: Floats, weights: Floats, quantiles: list[float]
) -> tuple[Floats, Floats]:
    """For each quantile and column, the cut and a score test of the fit's gain from it."""
    roots = np.sqrt(weights)[:, None]
    scaled = Z * roots
    gram = scaled.T @ scaled
    whitened = solve_triangular(np.linalg.cholesky(gram + _RIDGE * np.eye(Z.shape[1])), scaled.T, lower=True)
    centred = ((targets - np.average(targets, axis=0, weights=weights)) * roots).T
    residuals = centred - centred @ whitened.T @ whitened
    cuts, gains, top = [], [], Z.max(axis=0)
    for edge in _lower_quantiles(Z, weights, quantiles):
        low = np.where(edge < top, edge >= Z, edge > Z)
        share = weights @ low / weights.sum()
        sides = (low - share) / np.sqrt(np.maximum(share * (1 - share), 0.05))
        gain = sum((((whitened * each) @ sides) ** 2).sum(axis=0) for each in residuals)
        gains.append(np.where(share > 0, gain + 1e-12, 0))
        cuts.append((np.where(low, Z, Z.min(axis=0)).max(axis=0) + np.where(low, top, Z).min(axis=0)) / 2)
    return np.array(cuts), np.array(gains)
