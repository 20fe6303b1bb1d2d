"""How a class is spread over rows that a model has ranked."""

import numpy as np

from core.arrays import Floats


def quantile_rates(is_case: Floats, scores: Floats, weights: Floats, n_parts: int = 5) -> Floats:
    """The share of cases in each equal part of the rows, highest scores first. Tied rows are shared out evenly."""
    ranks = np.unique(-scores, return_inverse=True)[1]
    rows, cases = (np.append(0, np.bincount(ranks, each).cumsum()) for each in (weights, weights * is_case))
    gains = np.interp(np.linspace(0, rows[-1], n_parts + 1), rows, cases)
    return (np.diff(gains) * n_parts / rows[-1]).round(12).clip(0, 1)
