"""Choosing a forest's leaf size and number of columns, from small trial forests and their out-of-bag rows.

No default suits all tables. Leaves of one row can be worse than guessing where the outcome is noisy, and a third of
the columns can double the squared error where a few carry the signal.
"""

import math
from functools import cache

from core.data.dataset import Dataset
from core.methods.forest.averaging import out_of_bag
from core.methods.forest.settings import columns_tried, growth_of, least_leaf
from core.methods.forest.training import grow_forest
from core.methods.forest.trials import most_rows
from core.params import Settings
from core.runtime.threads import Progress, steps_of
from core.tree.grow.memory_estimate import require_memory_to_grow

_TRIAL_TREES, _JUDGED_TREES = 24, 100
"""The variance formula turns a trial's errors into those of a forest of the usual size."""
_LEAST_ROWS, _MOST_ROWS = 4_000, 20_000
_MOST_CELLS = 400_000
_LEAF_SIZES = (1, 3, 8, 20, 50, 125, 300, 750)
_LEAST_LEAVES = 8
_LEAF_GROWTH = 0.4
"""The best leaf size grows about as this power of the rows."""
_CLASS_COLUMNS = 4
"""For classes, at most this many times the square root: trying hundreds of columns is slow, and seldom better."""


def tuned(data: Dataset, settings: Settings, seed: int, progress: Progress) -> Settings:
    """`settings`, with `max_features` as a count. A coordinate search settles it and the leaf size, if "auto"."""
    # What is too large is refused before any trial.
    require_memory_to_grow(len(data), data.outcome.width, growth_of(data, settings, 1))
    if not settings["tune"]:
        return {**settings, "max_features": columns_tried(settings["max_features"], data)}
    n_rows = most_rows(data, min(max(len(data) // 8, _LEAST_ROWS), _MOST_ROWS), _MOST_CELLS)
    sample, asked = data.sample(n_rows, seed), settings["min_samples_leaf"]
    counts = _column_counts(data, settings["max_features"])
    leaves = _leaf_sizes(sample) if asked == "auto" else [asked]
    steps = steps_of(progress, len(counts) + 2 * len(leaves))

    @cache
    def loss(count: int, leaf: int) -> float:
        trial = {**settings, "n_estimators": _TRIAL_TREES, "min_samples_leaf": leaf, "voting": "average"}
        found = out_of_bag(grow_forest(sample, trial, count, seed, next(steps)), sample)
        return float(found.expected_loss(_JUDGED_TREES))

    def best_leaf(count: int, place: int) -> int:
        """Downhill from `place` in `leaves`. Where no row is left out, the losses are NaN and it stays."""
        for step in (1, -1):
            while 0 <= place + step < len(leaves) and loss(count, leaves[place + step]) < loss(
                count, leaves[place]
            ):
                place += step
        return place

    place = best_leaf(counts[0], min(1, len(leaves) - 1))
    count = min(counts, key=lambda count: loss(count, leaves[place])) if len(counts) > 1 else counts[0]
    leaf = leaves[best_leaf(count, place)]
    if asked == "auto":
        growth = (len(data) / len(sample)) ** _LEAF_GROWTH if leaf > 1 else 1
        leaf = max(round(leaf * growth), least_leaf(data))
    return {**settings, "max_features": count, "min_samples_leaf": leaf}


def _column_counts(data: Dataset, asked: str | float | None) -> list[int]:
    """The candidates, the middle one first."""
    fewest, most = columns_tried(asked, data), len(data.schema)
    if asked != "auto":
        return [fewest]
    if data.outcome.is_class:
        most = min(most, _CLASS_COLUMNS * fewest)
    return list(dict.fromkeys([round(math.sqrt(fewest * most)), fewest, most]))


def _leaf_sizes(data: Dataset) -> list[int]:
    least = least_leaf(data)
    return [least, *(size for size in _LEAF_SIZES if least < size <= len(data) / _LEAST_LEAVES)]
