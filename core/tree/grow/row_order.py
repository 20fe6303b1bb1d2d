"""Ordering a large table's rows so that a node's rows lie close together in memory.

Deep in a tree a node's rows are scattered, and once the table has outgrown the processor's cache, reading
each of their values is a wait for memory. Rows that share a leaf in one tree tend to stay together in others.
"""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.runtime.threads import Progress, quiet
from core.tree.grow.coded_table import CodedTable, for_each_column
from core.tree.grow.grower import grow
from core.tree.grow.options import Growth

_LEAST_ROWS = 150_000
_PILOT_ROWS, _PILOT_LEAF = 50_000, 40


def clustered(table: CodedTable, y: Floats, width: int, progress: Progress = quiet) -> CodedTable:
    """The table, with its codes in the order of a pilot tree's leaves. The same trees grow on it, sooner.

    The codes are moved in place, so `table` is not to be used again.
    """
    if len(y) < _LEAST_ROWS:
        return table
    in_pilot = np.arange(len(y)) % (len(y) // _PILOT_ROWS) == 0
    pilot = grow(table, y, width, Growth(min_samples_leaf=_PILOT_LEAF), in_pilot, ordered=False)
    from_the_left = np.argsort(pilot.walk()).astype(np.uint16)  # Short integers sort in linear time.
    order = from_the_left[pilot.apply(table.features.T)].argsort(kind="stable")

    def move(column: int) -> None:
        table.codes[column] = table.codes[column].take(order)

    for_each_column(move, table.features, progress)
    return replace(table, order=order)
