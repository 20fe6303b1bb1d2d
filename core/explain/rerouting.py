"""A sum of trees on rows with one or two columns changed. A path is only redone from where it diverges."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from core.arrays import Array, Floats, Ints
from core.explain.tree_sum import TreeSum, add_leaf
from core.runtime.compiling import entry, inlined, signed, unsigned
from core.runtime.threads import Progress, parallel_map, thread_count
from core.tree.ensemble import Packed, arrays_of
from core.tree.routing import CUT, LEAF, child_of

_ROWS_PER_TASK = 500
_DETOURS = 1024
"""Changed rows that go down a tree together, which lets the processor overlap their steps."""


def shuffled_totals(trees: TreeSum, X: Floats, donors: Ints, progress: Progress) -> Iterator[Floats]:
    """The ensembles' totals for `X`; then for each column, with it taken from each shuffle of `donors`."""
    rows = np.array(X, order="C")
    n_swaps = X.shape[1] * len(donors)
    changes = np.zeros((len(X), n_swaps + 1, trees.width))

    def work(some: slice) -> None:
        swapped = np.ascontiguousarray(rows[donors[:, some]].transpose(1, 2, 0))
        diverged_at, detours = np.empty(n_swaps, np.int64), np.empty((5, _DETOURS + n_swaps), np.uint32)
        for ensemble, scales, first in trees.parts():
            _add_shuffled(
                ensemble.packed, scales, first, rows[some], swapped, changes[some], diverged_at, detours
            )

    parallel_map(work, _tasks(len(X)), progress)
    yield changes[:, -1]
    for swap in range(0, n_swaps, len(donors)):
        totals = changes[:, swap : swap + len(donors)].transpose(1, 0, 2) + changes[:, -1]
        yield totals.reshape(-1, trees.width)


def grid_totals(trees: TreeSum, X: Floats, columns: Sequence[int], grids: Sequence[Floats]) -> Floats:
    """Rows by y by x by scores: the ensembles' totals with one or two `columns` set to each cell of `grids`."""
    rows = np.array(X, order="C")
    values = np.zeros((2, max(map(len, grids))))
    axes = np.array([[-2, 1], [-2, 1]])
    for axis, (column, grid) in enumerate(zip(columns, grids, strict=True)):
        axes[axis], values[axis, : len(grid)] = (column, len(grid)), grid
    n_x, n_y = axes[:, 1]
    corners = np.zeros((len(X), n_y + 1, n_x + 1, trees.width))

    def work(some: slice) -> None:
        blocks = np.empty((n_x * n_y, 5), np.int64)
        for ensemble, scales, first in trees.parts():
            _add_blocks(ensemble.packed, scales, first, rows[some], axes, values, corners[some], blocks)

    parallel_map(work, _tasks(len(X)))
    return corners[:, :-1, :-1].cumsum(axis=1).cumsum(axis=2)


def _tasks(n_rows: int) -> list[slice]:
    step = min(_ROWS_PER_TASK, -(-n_rows // thread_count()))
    return [slice(start, start + step) for start in range(0, n_rows, step)]


@entry
def _add_shuffled(
    ensemble: Packed,
    scales: Floats,
    first: int,
    rows: Floats,
    swapped: Floats,
    changes: Floats,
    diverged_at: Array,
    detours: Array,
) -> None:
    """Add each row's own total to its last `changes`, and to the others how each swap alters that."""
    n_shuffles, visit = swapped.shape[2], 0
    for swap in range(len(diverged_at)):
        diverged_at[swap] = 0
    for tree in range(len(scales)):
        (nodes, routes, outputs), scale, count = arrays_of(ensemble, tree), scales[tree], signed(0)
        for i in range(len(rows)):
            visit += 1
            node, first_detour = unsigned(0), count
            while nodes[node].kind != LEAF:
                test = nodes[node]
                j = unsigned(test.column)
                node = child_of(test, routes, rows[i, j])
                for shuffle in range(n_shuffles):
                    swap = unsigned(signed(j) * n_shuffles + shuffle)
                    other = child_of(test, routes, swapped[i, j, shuffle])
                    diverges = signed(other != node) & signed(diverged_at[swap] != visit)
                    diverged_at[swap] += diverges * (visit - diverged_at[swap])
                    at = unsigned(count)
                    detours[0, at], detours[1, at], detours[2, at], detours[3, at] = other, i, j, shuffle
                    count += diverges
            own = nodes[node].cut
            add_leaf(changes[i, len(diverged_at)], first, own, outputs, scale)
            for at in range(first_detour, count):
                swap = unsigned(signed(detours[2, at]) * n_shuffles + detours[3, at])
                add_leaf(changes[i, swap], first, own, outputs, -scale)
            if count >= _DETOURS - 1 or i == len(rows) - 1:
                _finish_detours(nodes, routes, rows, swapped, detours, count)
                for at in range(count):
                    swap = unsigned(signed(detours[2, at]) * n_shuffles + detours[3, at])
                    add_leaf(changes[detours[1, at], swap], first, nodes[detours[0, at]].cut, outputs, scale)
                count = signed(0)


@inlined
def _finish_detours(
    nodes: Array, routes: Array, rows: Floats, swapped: Floats, detours: Array, count: int
) -> None:
    """Move each detour (its node, row, column and shuffle) on to its leaf. All take a step in turn."""
    moving, kept = detours[4], unsigned(0)
    for at in range(count):
        moving[kept] = at
        kept += unsigned(nodes[detours[0, at]].kind != LEAF)
    while kept:
        count, kept = signed(kept), unsigned(0)
        for place in range(count):
            at = moving[place]
            test, i, j = nodes[detours[0, at]], detours[1, at], detours[2, at]
            own, changed = rows[i, unsigned(test.column)], swapped[i, j, detours[3, at]]
            child = child_of(test, routes, changed if test.column == j else own)
            detours[0, at] = child
            moving[kept] = at
            kept += unsigned(nodes[child].kind != LEAF)


@entry
def _add_blocks(
    ensemble: Packed,
    scales: Floats,
    first: int,
    rows: Floats,
    axes: Array,
    values: Floats,
    corners: Floats,
    blocks: Array,
) -> None:
    """Send the whole grid down as one block, which splits on its own columns cut into smaller blocks.

    A waiting block is its node, then its first and past cell in x and in y. A leaf adds its value at the
    block's four corners, with signs such that running sums along both axes fill the block.
    """
    for tree in range(len(scales)):
        (nodes, routes, outputs), scale = arrays_of(ensemble, tree), scales[tree]
        for i in range(len(rows)):
            blocks[0, 0] = blocks[0, 1] = blocks[0, 3] = 0
            blocks[0, 2], blocks[0, 4] = axes[0, 1], axes[1, 1]
            count = 1
            while count:
                count -= 1
                block = blocks[count]
                test = nodes[block[0]]
                while test.kind != LEAF and test.column != axes[0, 0] and test.column != axes[1, 0]:
                    test = nodes[child_of(test, routes, rows[i, unsigned(test.column)])]
                if test.kind != LEAF:
                    axis = signed(test.column == axes[1, 0])
                    count = _cut_block(test, routes, values[axis], blocks, count, 1 + 2 * axis)
                    continue
                add_leaf(corners[i, block[3], block[1]], first, test.cut, outputs, scale)
                add_leaf(corners[i, block[3], block[2]], first, test.cut, outputs, -scale)
                if block[4] < axes[1, 1]:
                    add_leaf(corners[i, block[4], block[1]], first, test.cut, outputs, -scale)
                    add_leaf(corners[i, block[4], block[2]], first, test.cut, outputs, scale)


@inlined
def _cut_block(test: Any, routes: Array, values: Floats, blocks: Array, at: int, side: int) -> int:
    """Replace the last block, `at`, with one for each run of cells that share a child. Returns the count."""
    start, past, count = blocks[at, side], blocks[at, side + 1], at
    while start < past:
        child, stop = child_of(test, routes, values[start]), start + 1
        if test.kind == CUT and child == child_of(test, routes, values[past - 1]):
            stop = past
        while stop < past and child_of(test, routes, values[stop]) == child:
            stop += 1
        for part in range(1, 5):
            blocks[count, part] = blocks[at, part]
        blocks[count, 0], blocks[count, side], blocks[count, side + 1] = child, start, stop
        start, count = stop, count + 1
    return count
