"""Undoing a forest's pull towards the mean, for a numeric outcome.

Each tree misses part of the signal, so the average is too flat: regressed on it, out-of-bag outcomes have a slope
above 1. Multiplying every leaf's distance from the mean by that slope leaves the forest the mean of its trees.
"""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.data.dataset import Dataset
from core.methods.forest.averaging import out_of_bag
from core.methods.forest.model import ForestModel
from core.runtime.threads import Progress
from core.tree.ensemble import TreeEnsemble
from core.tree.routing import LEAF

_LEAST_STRETCH = 1.01
_CENTRING_TREES, _BISECTIONS = 10, 30


def stretched(model: ForestModel, data: Dataset, progress: Progress) -> ForestModel:
    """`model`, just grown on `data`, with its leaves stretched in place. They stay within the outcomes' range."""
    stretch = out_of_bag(model, data, progress).best_stretch(model.n_trees)
    if stretch < _LEAST_STRETCH:
        return model
    limits, nodes = (data.y.min(), data.y.max()), model.ensemble.nodes
    centre = _centre(model.ensemble.first(min(_CENTRING_TREES, model.n_trees)), stretch, *limits)
    is_leaf = nodes["kind"] == LEAF
    nodes["cut"][is_leaf] = _moved(nodes["cut"][is_leaf], centre, stretch, *limits)
    return replace(model, stretch=stretch)


def _moved(values: Floats, centre: float, stretch: float, low: float, high: float) -> Floats:
    return np.clip(centre + stretch * (values - centre), low, high)


def _centre(trees: TreeEnsemble, stretch: float, low: float, high: float) -> float:
    """The point to stretch from that keeps the leaves' mean. It is not the mean itself where many are clipped."""
    values, below, above = trees.nodes["cut"][trees.nodes["kind"] == LEAF], low, high
    for _ in range(_BISECTIONS):
        centre = (below + above) / 2
        rises = trees.leaf_weights @ (_moved(values, centre, stretch, low, high) - values) > 0
        below, above = (centre, above) if rises else (below, centre)
    return centre
