"""Choosing how many columns a regression forest tries, from small trial forests and their out-of-bag rows.

The textbook's third suits tables where many columns carry the signal. Where a few do, it can double the
squared error of trying them all.
"""

from core.data.dataset import Dataset
from core.methods.forest.averaging import out_of_bag
from core.methods.forest.settings import columns_tried
from core.methods.forest.training import grow_forest
from core.params import Settings
from core.runtime.threads import Progress, steps_of

_TRIAL_TREES = 32
_LEAST_ROWS, _MOST_ROWS = 4_000, 20_000
_MOST_CELLS, _WIDE_ROWS = 400_000, 800


def best_column_count(data: Dataset, settings: Settings, seed: int, progress: Progress) -> int:
    """All the columns, two thirds or a third. Where no row is left out to tell them apart, all."""
    n_columns = len(data.schema)
    counts = sorted({columns_tried("third", data), max(2 * n_columns // 3, 1), n_columns}, reverse=True)
    if len(counts) == 1:
        return n_columns
    n_rows = min(max(len(data) // 8, _LEAST_ROWS), _MOST_ROWS, max(_MOST_CELLS // n_columns, _WIDE_ROWS))
    sample, trial = data.sample(n_rows, seed), {**settings, "n_estimators": _TRIAL_TREES}
    steps = steps_of(progress, len(counts))

    def loss(count: int) -> float:
        # The variance formula says what the full number of trees would reach.
        found = out_of_bag(grow_forest(sample, trial, count, seed, next(steps)), sample)
        return float(found.expected_loss(settings["n_estimators"]))

    return min(counts, key=loss)
