"""Dividing rows at random: stratified by the outcome, with copies of a row kept together."""

import numpy as np

from core.arrays import Array, Floats, Ints, Mask
from core.data.dataset import Dataset


def _queue(y: Floats, groups: Ints | None, seed: int) -> Ints:
    """Each row's place in a queue sorted by outcome, with ties in random order. A group shares one."""
    if groups is not None:
        _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
        return _queue(y[first], None, seed)[group_of]
    order = np.random.default_rng(seed).permutation(len(y))
    keys: Array = y[order]
    if not ((keys >= 0) & (keys < 256) & (np.floor(keys) == keys)).all():
        # Ten bands are enough to balance a numeric outcome, and small integers sort in linear time.
        keys = np.searchsorted(np.quantile(keys[:10_000], np.arange(1, 10) / 10), keys)
    places = np.empty(len(y), np.intp)
    places[order[np.argsort(keys.astype(np.uint8), kind="stable")]] = np.arange(len(y))
    return places


def folds(data: Dataset, n_folds: int, seed: int = 0) -> Ints:
    """Each row's fold, from 0. With fewer rows than folds, the last folds do not occur."""
    return _queue(data.y, data.groups, seed) % n_folds


def hold_out(y: Floats, share: float, seed: int = 0, groups: Ints | None = None) -> Mask:
    """A mask of about `share` of the rows."""
    places = _queue(y, groups, seed)
    return np.floor((places + 1) * share) > np.floor(places * share)
