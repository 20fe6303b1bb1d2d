"""The arrays that the threads of one boosting run share."""

from typing import NamedTuple

import numpy as np

from core.arrays import Array, Floats
from core.runtime.compiling import signed

PLAN = np.dtype(
    [
        *((name, "f8") for name in ("rate", "subsample", "level", "shape", "total_weight")),
        *((name, "i8") for name in ("loss", "seed", "count_bits", "square_shift", "stage")),
        # The job in hand, and what it is about.
        *((name, "f8") for name in ("clip", "gradient_scale", "weight_scale")),
        *((name, "i8") for name in ("job", "score", "n_nodes", "parent", "smaller", "larger")),
        # In a large node each task sums its shard of the rows, and these partial histograms are then added. In a
        # small one, moving them between cores would cost more, so each task sums all rows in its own columns.
        ("builds_by_shard", "i8"),
        ("max_rows_by_column", "i8"),
    ]
)
GRADIENTS, ROOT, PARTITION, SEARCH, QUANTILES, UPDATE = map(signed, range(6))
"""The jobs."""
ROWS, COLUMNS, BINS = range(3)
"""The rows of `task_starts`."""
SLOT = 3
"""Where a node's totals are followed by the place of its histogram."""


class State(NamedTuple):
    """Each task has a shard of the rows, which only it reorders, and a share of the columns to search."""

    plans: Array
    counters: Array
    # The table.
    features: Floats
    codes: Array
    kinds: Array
    bounds: Floats
    bins: Array
    """Rows by columns: the codes again, for the columns whose codes fit a byte."""
    offsets: Array
    """Where each column starts in a histogram, and where the last ends."""
    partial_offsets: Array
    """The same in a partial histogram, where the columns of `bins` come first, at a fixed stride."""
    y: Floats
    weights: Floats
    """Empty where the rows have none."""
    # By row.
    scores: Floats
    gradients: Floats
    pairs: Array
    """Each row's weighted gradient, and its weighted Hessian packed with a count of 1, in fixed point."""
    rows: Array
    """The rows in the order of the leaves, and a buffer for reordering them."""
    residuals: Floats
    residual_weights: Floats
    """The weight beside each of `residuals`; empty without weights."""
    block_losses: Floats
    # By task.
    task_starts: Array
    """Where each task's rows, columns, and columns of `bins` start."""
    row_ranges: Array
    """For each task and node, where its rows start and end, and the sum of their squares."""
    partials: Array
    """Each task's partial histogram."""
    max_gradients: Floats
    searches: Array
    groups: Floats
    scratch: Array
    # The tree in hand.
    histograms: Array
    gains: Floats
    sides: Array
    """Each code's child in the split being made."""
    totals: Array
    moments: Floats
    """Each node's weight, and the weighted sums of its gradients and of their squares."""
    records: Array
    queue: Array
    nodes: Array
    routes: Array
