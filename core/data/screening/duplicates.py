"""Rows that are copies of each other. On both sides of a split, they would test a model on what it has seen."""

import numpy as np
import pandas as pd

from core.arrays import Array, Ints

_LEAST_SHARE = 0.02
_LEAST_COPIES = 5
_LEAST_GROUPS = 20


def duplicate_groups(frame: pd.DataFrame) -> Ints | None:
    """Each row's group of copies, from 0; None if copies are few, or no more than few values give by chance."""
    least = max(_LEAST_COPIES, _LEAST_SHARE * len(frame))
    keys = np.zeros(len(frame), np.uint64)
    for count, (_, values) in enumerate(frame.items(), 1):
        keys = _mixed(keys, _hashes(values))
        # A few columns of measurements usually tell all rows apart, and the others need no look.
        if count in (2, 8, 32) and _n_copies(keys) < least:
            return None
    n_copies = _n_copies(keys)
    if n_copies < least or len(frame) - n_copies < _LEAST_GROUPS:
        return None
    rng, shuffled = np.random.default_rng(0), np.zeros(len(frame), np.uint64)
    order = rng.permutation(len(frame))
    for _, values in frame.items():
        shuffled = _mixed(shuffled[order], _hashes(values))
    return pd.factorize(keys)[0] if _n_copies(shuffled) < 0.6 * n_copies else None


def _hashes(values: pd.Series) -> Array:
    is_category = isinstance(values.dtype, pd.CategoricalDtype)
    return pd.util.hash_pandas_object(values.cat.codes if is_category else values, index=False).to_numpy()


def _mixed(keys: Array, hashes: Array) -> Array:
    return (keys ^ (keys >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15) + hashes


def _n_copies(keys: Array) -> int:
    ordered = np.sort(keys)
    return int((ordered[1:] == ordered[:-1]).sum())
