"""How a numeric outcome is distributed in each node of a tree."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.data.dataset import Dataset
from core.tree.tree import Tree

_MOST_BINS = 16
_TAIL = 0.01


@dataclass(frozen=True)
class Histograms:
    low: float
    high: float
    """The ends of the bins that all nodes share. The few values beyond count in the outer bins."""
    weights: Floats
    """By node and bin."""

    @classmethod
    def of(cls, tree: Tree, data: Dataset) -> "Histograms":
        low, high = data.quantiles(data.y, np.array([_TAIL, 1 - _TAIL])).tolist()
        if low == high:
            low, high = float(data.y.min()), float(data.y.max())
        n_bins, step = _MOST_BINS, (high - low) / _MOST_BINS or 1
        if (data.y % 1 == 0).all():
            # Bins that held unequal numbers of whole values would make a comb.
            low, high = np.floor(low), np.ceil(high)
            step = np.ceil((high - low + 1) / _MOST_BINS)
            n_bins = int(np.ceil((high - low + 1) / step))
            high = low + n_bins * step - 1
        bins = np.clip((data.y - low) // step, 0, n_bins - 1).astype(np.intp)
        cells = tree.apply(data.X).astype(np.intp) * n_bins + bins
        weights = np.bincount(cells, data.w, len(tree) * n_bins).astype(float).reshape(-1, n_bins)
        for node in range(len(tree) - 1, 0, -1):
            weights[tree.parents[node]] += weights[node]
        return cls(float(low), float(high), weights)
