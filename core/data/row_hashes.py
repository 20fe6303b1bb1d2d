"""Hashes of whole rows: they find copies, and give rows an order that owes nothing to the file's."""

from collections.abc import Iterable, Sequence

import numpy as np

from core.arrays import Array, Floats, Ints

_LEAST_SHARE = 0.02
_LEAST_COPIES = 5
_LEAST_GROUPS = 20
_NEAR_MISSES, _LEAST_NEAR_COLUMNS = 1.1, 3
_SHIFTS, _MULTIPLIER = (np.uint64(32), np.uint64(29)), np.uint64(0x9E3779B97F4A7C15)


def content_order(columns: Iterable[Floats]) -> Ints:
    """An order of the rows, as good as random, that is the same however they were given."""
    keys: Array = np.zeros(1, np.uint64)
    for values in columns:
        keys = _mixed(keys, values)
    return np.argsort(keys)


def duplicate_groups(columns: Sequence[Floats]) -> Ints | None:
    """Each row's group of copies, from 0; None if copies are few, or no more than few values give by chance.

    On both sides of a split, copies would test a model on what it has seen.
    """
    n_rows = len(columns[0])
    least = max(_LEAST_COPIES, _LEAST_SHARE * n_rows)
    keys = shuffled = np.zeros(n_rows, np.uint64)
    # Copies only get fewer with each column, so the first few often settle both questions.
    checks = (2, 8, 32, len(columns))
    for count, values in enumerate(columns, 1):
        keys = _mixed(keys, values)
        if count in checks and (n_copies := _n_copies(keys)) < least:
            return None
    if n_rows - n_copies < _LEAST_GROUPS:
        return None
    by_content, order = np.argsort(keys), np.random.default_rng(0).permutation(n_rows)
    for count, values in enumerate(columns, 1):
        shuffled = _mixed(shuffled.take(order), values.take(by_content))
        if count in checks[1:] and _n_copies(shuffled) < 0.6 * n_copies:
            groups, ordered = np.zeros(n_rows, np.intp), keys.take(by_content)
            groups[by_content[1:]] = np.cumsum(ordered[1:] != ordered[:-1])
            return groups
    return None


def are_near_misses_common(columns: Sequence[Floats]) -> bool:
    """Whether many rows agree on all but one column, as rows do that agree by chance and not by being copied."""
    own = [_mixed(np.full(len(values), place, np.uint64), values) for place, values in enumerate(columns)]
    keys = np.array(own).sum(axis=0)
    least = _NEAR_MISSES * _n_copies(keys)
    return sum(_n_copies(keys - each) > least for each in own) >= _LEAST_NEAR_COLUMNS


def _mixed(keys: Array, values: Floats) -> Array:
    """Adding zero makes -0.0 and 0.0 one value. The shifts carry a float's high bits down to the low ones."""
    floats = values + 0.0
    np.copyto(floats, np.nan, where=np.isnan(floats))
    mixed = floats.view(np.uint64)
    mixed ^= keys
    for shift in _SHIFTS:
        mixed ^= mixed >> shift
        mixed *= _MULTIPLIER
    mixed += 1
    return mixed


def _n_copies(keys: Array) -> int:
    ordered = np.sort(keys)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))
