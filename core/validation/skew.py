"""A numeric outcome with its far values drawn in, so that a handful of them cannot decide anything."""

import numpy as np

from core.arrays import Floats
from core.data.dataset import Dataset

_FENCE = 5
"""In median distances from the median: 3.4 standard deviations of a normal outcome."""
_SKEWED_BELOW = 0.7
"""The share of the variance that is left after winsorising."""


def winsorised(data: Dataset) -> Floats:
    """The outcome, capped on each side of its median. No more than a tenth of a side is ever capped.

    Rows at the median do not count, so an amount that is mostly zero keeps its other values.
    """
    if data.outcome.is_class or data.outcome.recast:
        return data.y
    median = data.quantiles(data.y, 0.5)
    distances = data.y - median
    below, above = (_reach(side[side > 0]) for side in (-distances, distances))
    return np.clip(data.y, median - below, median + above)


def is_skewed(data: Dataset) -> bool:
    """Whether a few far values make up much of the outcome's variance."""
    return bool(winsorised(data).var() < _SKEWED_BELOW * data.y.var())


def _reach(distances: Floats) -> float:
    if not len(distances):
        return 0.0
    middle, far = np.quantile(distances, [0.5, 0.9], method="lower")
    return float(max(_FENCE * middle, far))
