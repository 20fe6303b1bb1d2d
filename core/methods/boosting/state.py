"""The arrays that the threads of one boosting run share."""

from typing import NamedTuple

import numpy as np

from core.arrays import Array, Floats

PLAN = np.dtype(
    [
        *((name, "f8") for name in ("rate", "subsample", "level", "shape")),
        *((name, "i8") for name in ("loss", "seed", "count_bits", "square_shift", "stage")),
        # The job in hand, and what it is about.
        *((name, "f8") for name in ("clip", "gradient_scale", "weight_scale")),
        *((name, "i8") for name in ("job", "score", "n_nodes", "parent", "smaller", "larger")),
        # Many rows are counted by shard, and the tallies then added up. For few, passing the tallies between
        # cores would take longer than the counting, so each task counts them all, in its own columns.
        ("counts_by_shard", "i8"),
        ("few_rows", "i8"),
    ]
)
GRADIENTS, ROOT, PART, SEARCH, QUANTILES, UPDATE = range(6)
"""The jobs."""
ROWS, COLUMNS, BINS = range(3)
"""The borders."""
SLOT = 3
"""Where a node's totals are followed by the place of its histogram."""


class State(NamedTuple):
    """Each task has a shard of the rows, which only it reorders, and a share of the columns to search."""

    plans: Array
    board: Array
    # The table.
    cells: Floats
    codes: Array
    kinds: Array
    bounds: Floats
    bins: Array
    """Rows by columns: the codes again, for the columns whose codes fit a byte."""
    places: Array
    """Where each column starts in a histogram, and where the last ends."""
    tally_places: Array
    """The same in a tally, where the columns of `bins` come first, at a fixed stride."""
    y: Floats
    # By row.
    scores: Floats
    gradients: Floats
    pairs: Array
    """Each row's two numbers for the histogram."""
    rows: Array
    """The rows in the order of the leaves, and room to reorder them."""
    residuals: Floats
    block_losses: Floats
    # By task.
    borders: Array
    """Where each task's rows, columns, and columns of `bins` start."""
    stretches: Array
    """For each task and node, where its rows start and end, and the sum of their squares."""
    tallies: Array
    """What each task counted."""
    peaks: Floats
    searches: Array
    groups: Floats
    spare: Array
    # The tree in hand.
    histograms: Array
    gains: Floats
    sides: Array
    """Each code's child in the split being made."""
    totals: Array
    drafts: Array
    queue: Array
    nodes: Array
    routes: Array
