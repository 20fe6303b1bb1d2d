"""The arrays that the threads of one boosting run share."""

from typing import NamedTuple

import numpy as np

from core.arrays import Array, Floats
from core.runtime.compiling import signed

PLAN = np.dtype(
    [
        *((name, "f8") for name in ("rate", "subsample", "level", "shape", "total_weight", "l2")),
        *(
            (name, "i8")
            for name in ("max_depth", "max_leaves", "min_split", "min_leaf", "n_drawn", "random_cuts")
        ),
        *((name, "i8") for name in ("loss", "seed", "count_bits", "square_shift", "stage")),
        # The job in hand, and what it is about.
        *((name, "f8") for name in ("clip", "gradient_scale", "weight_scale")),
        *((name, "i8") for name in ("job", "score", "tree_seed", "n_nodes", "parent", "smaller", "larger")),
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
"""Where a node's totals are followed by its slot: the place of its histogram, and the label of its rows."""
NO_SLOT = 2**16 - 1
"""The label of the padding."""
LISTED_START, LISTED_END, LISTED_SQUARES = range(3)
"""The columns of `listed`."""


class State(NamedTuple):
    """Each task has a shard of the rows, which only it labels, and a share of the columns to search."""

    plans: Array
    counters: Array
    # The table.
    codes: Array
    byte_codes: Array
    """The same as bytes, padded to whole words. Those of a column with more than 256 codes mean nothing."""
    kinds: Array
    bounds: Floats
    bins: Array
    guests: Array
    """As in `Bundles`."""
    offsets: Array
    """Where each column starts in a histogram, and where the last ends. Its last bins may be padding."""
    partial_offsets: Array
    """The same in a partial histogram."""
    y: Floats
    weights: Floats
    """Empty where the rows have none."""
    # By row.
    scores: Floats
    gradients: Floats
    pairs: Array
    """Each row's weighted gradient, and its weighted Hessian packed with a count of 1, in fixed point.
    Here and in `bins`, one more row pads the lists of rows. Its pair is zero."""
    slots: Array
    """The slot of each row's leaf. The larger child keeps its parent's."""
    sampled: Array
    """The stage's sample, as a bitset."""
    rows: Array
    """Shard by shard, the sampled rows of the newest smaller child."""
    residuals: Floats
    residual_weights: Floats
    """The weight beside each of `residuals`; empty without weights."""
    block_losses: Floats
    # By task.
    task_starts: Array
    """Where each task's rows, columns, and columns of `bins` start."""
    listed: Array
    """Where each task's part of `rows` starts and ends, and the sum of its squares."""
    partials: Array
    """Each task's partial histogram, which is left empty after use."""
    max_gradients: Floats
    loss_scratch: Floats
    scratch: Array
    # The tree in hand.
    histograms: Array
    is_spent: Array
    """By slot and column: whether no cut leaves both sides enough rows. That stays so in the whole branch, where
    the column's histogram is neither kept nor searched."""
    gains: Floats
    cuts: Array
    """Beside `gains`: for both children and each column, the best cut."""
    moved_codes: Array
    """For a category's split, the codes that go to the smaller child, as a bitset with 32 bits an item."""
    by_slot: Floats
    """Three numbers for each leaf, for jobs that go through the rows in their own order."""
    totals: Array
    moments: Floats
    """Each node's weight, and the weighted sums of its gradients and of their squares."""
    records: Array
    queue: Array
    nodes: Array
    routes: Array
