"""Choosing a forest's leaf size and number of columns, from small trial forests and their out-of-bag rows.

No default suits all tables. Leaves of one row can be worse than guessing where the outcome is noisy, and a third of
the columns can double the squared error where a few carry the signal.
"""

import math
from collections.abc import Callable
from functools import cache, partial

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
_LEAF_GROWTH = 0.3
"""The best leaf size grows about as this power of the rows."""
_CHANCE = {"classification": 1.0, "regression": 2.0}
"""Over the root of the rows, the share by which trials of different numbers of columns differ through chance."""
_CLASS_COLUMNS = 4
"""For classes, at most this many times the square root: trying hundreds of columns is slow, and seldom better."""
_PRECISE_DRAWS, _PRECISE_COLUMNS, _MOST_PRECISE_ROWS = 2.0, 0.75, 50_000
"""Where leaves of one row win, there is little noise, and a tree loses by every row that it leaves out. So it draws
more rows, and fewer columns keep the trees apart. A long table has no memory for the larger trees."""


def _is_automatic(settings: Settings) -> bool:
    """Whether the user has left both the columns and the leaves open. If not, the forest is the plain one."""
    return settings["tune"] and settings["max_features"] == settings["min_samples_leaf"] == "auto"


def is_stretched(data: Dataset, settings: Settings) -> bool:
    """Only a plain number is: the pure leaves of classes have no room to move."""
    return _is_automatic(settings) and not data.outcome.is_class and not data.outcome.recast


def tuned(data: Dataset, settings: Settings, seed: int, progress: Progress) -> Settings:
    """`settings`, with `max_features` as a count. A coordinate search settles it and the leaf size, if "auto"."""
    # What is too large is refused before any trial.
    require_memory_to_grow(len(data), data.outcome.width, growth_of(data, settings, 1))
    if not settings["tune"]:
        return {**settings, "max_features": columns_tried(settings["max_features"], data)}
    if _is_automatic(settings) and data.outcome.width == 2 and settings["criterion"] == "auto":
        settings = {**settings, "criterion": "entropy"}  # It tells small chances apart better than Gini.
    n_rows = most_rows(data, min(max(len(data) // 8, _LEAST_ROWS), _MOST_ROWS), _MOST_CELLS)
    sample, asked = data.sample(n_rows, seed), settings["min_samples_leaf"]
    counts = _column_counts(data, settings["max_features"])
    leaves = _leaf_sizes(sample) if asked == "auto" else [asked]
    steps = steps_of(progress, len(counts) + 2 * len(leaves))

    @cache
    def loss(count: int, leaf: int) -> float:
        trial = {**settings, "n_estimators": _TRIAL_TREES, "min_samples_leaf": leaf, "voting": "average"}
        found = out_of_bag(grow_forest(sample, trial, count, seed, next(steps)), sample)
        if is_stretched(data, settings):
            return found.stretched_loss(_JUDGED_TREES)
        return float(found.expected_loss(_JUDGED_TREES))

    count = counts[0]
    leaf = _downhill(leaves, leaves[min(1, len(leaves) - 1)], partial(loss, count))
    # On noise, the small leaves make a plateau.
    if len(leaves) > 1 and loss(count, leaves[-1]) < loss(count, leaf):
        leaf = _downhill(leaves, leaves[-1], partial(loss, count))
    if len(counts) > 1:
        chance = _CHANCE[data.outcome.task] / math.sqrt(len(sample))
        enough = (1 + chance) * min(loss(each, leaf) for each in counts)
        count = next((each for each in counts if loss(each, leaf) <= enough), count)
    leaf = _downhill(leaves, leaf, partial(loss, count))
    is_precise = leaf == 1 and len(leaves) > 1 and len(data) <= _MOST_PRECISE_ROWS
    if asked == "auto":
        # The trial takes a row for one observation, though in a counted table it holds many cases.
        n_cases = data.n_cases()
        growth = (n_cases / len(sample)) ** _LEAF_GROWTH * len(data) / n_cases if leaf > 1 else 1
        leaf = max(round(leaf * growth), least_leaf(data))
    if is_precise and leaf == 1 and _is_automatic(settings) and settings["subsample"] == "auto":
        settings = {**settings, "subsample": _PRECISE_DRAWS}
        if count < max(counts):  # Where the most columns won, a few carry the signal, and must be drawn.
            count = round(_PRECISE_COLUMNS * count)
    return {**settings, "max_features": count, "min_samples_leaf": leaf}


def _downhill(values: list[int], start: int, loss: Callable[[int], float]) -> int:
    """Step from `start` while the loss falls. Where no row is left out, the losses are NaN and it stays."""
    place = values.index(start)
    for step in (1, -1):
        while 0 <= place + step < len(values) and loss(values[place + step]) < loss(values[place]):
            place += step
    return values[place]


def _column_counts(data: Dataset, asked: str | float | None) -> list[int]:
    """The candidates, from the middle outwards. A later one must beat the earlier by more than chance."""
    fewest, most = columns_tried(asked, data), len(data.schema)
    if asked != "auto":
        return [fewest]
    if data.outcome.is_class:
        most = min(most, _CLASS_COLUMNS * fewest)
    return list(dict.fromkeys(round(fewest * (most / fewest) ** power) for power in (0.5, 0.75, 0, 1)))


def _leaf_sizes(data: Dataset) -> list[int]:
    least = least_leaf(data)
    return [least, *(size for size in _LEAF_SIZES if least < size <= len(data) / _LEAST_LEAVES)]
