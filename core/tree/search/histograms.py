"""Searching a node from its histogram: the sums of its rows in every bin of every column.

A bin holds two whole numbers: the sum of the gradients, and the sum of the weights with the count of rows
in its low bits. Whole numbers add up the same in any order, so the number of threads changes nothing,
and a child's histogram is exactly its parent's less its sibling's. Within a column, bins are kept as
running sums.
"""

from typing import NamedTuple

from core.arrays import Array
from core.runtime.compiling import inlined, inner, signed, unsigned
from core.runtime.intrinsics import BIN_STRIDE, add_to_bins, float_order, ordered_float, prefetch
from core.tree.search.categorical import CHANCE, FREE_LEVELS
from core.tree.search.sorting import PAYLOAD, sort_keys

GRADIENT, PACKED, SQUARES = range(3)
"""A node's totals: a bin's two numbers, and the sum of the squares of the gradients' high bits."""
NO_CUT = -1.0
"""The gain of a column that cannot be split."""
ROWS_A_STEP = 4
"""Rows that share one pass over the columns. In a narrow table, that loop costs as much as its additions."""
_PREFETCH_ROWS = 24
_CUT_MASK = 2**22 - 1
"""The low bits of a gain, which give way to the number of its cut. Gains that agree in the others are tied."""


class Node(NamedTuple):
    """What the search needs to know of a node. Gradients over weights stand in for the outcome."""

    mean: float
    weight: float
    """With the leaf penalty of both children."""
    penalty: float
    """The L2 penalty on leaf values, which acts as this much more weight in every leaf."""
    cost: float
    """What any split loses by paying that penalty twice."""
    null_gain: float
    """What one level of a category gains by chance."""
    fewest: int
    most: int
    """The rows that the first child may have."""
    count_bits: int


@inner
def build_histogram(
    rows: Array,
    count: int,
    pairs: Array,
    bins: Array,
    first: int,
    past: int,
    histogram: Array,
    square_shift: int,
) -> int:
    """Add the `pairs` of `rows[:count]` to the histogram of some columns of `bins`. Gives the sum of their squares.

    `rows` goes on with rows whose pairs are zero, to a multiple of `ROWS_A_STEP`, and then with any at all.
    """
    squares, width, histogram = 0, bins.shape[1], histogram[2 * BIN_STRIDE * first :]
    for i in range(0, count, ROWS_A_STEP):
        at = unsigned(i)
        for step in range(ROWS_A_STEP):
            ahead = signed(rows[at + unsigned(step + _PREFETCH_ROWS)])
            prefetch(pairs, 2 * ahead)
            prefetch(bins, ahead * width + first)
            prefetch(bins, ahead * width + past - 1)
            high = pairs[unsigned(2 * rows[at + unsigned(step)])] >> (square_shift & 63)
            squares += high * high
        a, b = signed(rows[at]), signed(rows[at + unsigned(1)])
        c, d = signed(rows[at + unsigned(2)]), signed(rows[at + unsigned(3)])
        starts = (a * width + first, b * width + first, c * width + first, d * width + first)
        add_to_bins(histogram, bins, starts, past - first, pairs, (2 * a, 2 * b, 2 * c, 2 * d))
    return squares


@inlined
def node_of(totals: Array, penalty: float, min_leaf: int, count_bits: int, square_shift: int) -> Node:
    rows, weight = totals[PACKED] & ((1 << count_bits) - 1), float(totals[PACKED] >> count_bits)
    gradient, unit = float(totals[GRADIENT]), float(1 << square_shift)
    mean = gradient / (weight + 2 * penalty)
    cost = mean * gradient * penalty / (weight + penalty)
    null_gain = max(totals[SQUARES] * unit * unit - gradient * gradient / rows, 0.0) / weight
    return Node(mean, weight + 2 * penalty, penalty, cost, null_gain, min_leaf, rows - min_leaf, count_bits)


@inlined
def best_cut(node: Node, sums: Array, skip: int, phase: int) -> tuple[float, int]:
    """The greatest gain among a column's bins, and its cut. Bin 0 has the missing rows.

    The cut is the last bin of the first child, plus their number if the missing rows go to the second. Only bins
    whose bits in `skip` equal `phase` are tried.
    """
    n_bins = len(sums) >> 1
    mask, best, with_missing = (1 << node.count_bits) - 1, -1, sums[PACKED]
    for without_missing in range(1 + (with_missing > 0)):
        missing_gradient, missing_packed = (
            without_missing * sums[GRADIENT],
            without_missing * with_missing,
        )
        fewest = max(node.fewest, ((with_missing - missing_packed) & mask) + 1)
        for code in range(n_bins):
            packed = sums[unsigned(2 * code + PACKED)] - missing_packed
            first = float(packed >> (node.count_bits & 63)) + node.penalty
            deviation = float(sums[unsigned(2 * code)] - missing_gradient) - node.mean * first
            gain = float_order(deviation * deviation / (first * (node.weight - first)))
            is_allowed = ((packed & mask) >= fewest) & ((packed & mask) <= node.most) & (code & skip == phase)
            key = (gain | _CUT_MASK) - (without_missing * n_bins + code)
            # A conditional in place of this arithmetic would compile to slow gathers.
            best = max(best, key | (signed(is_allowed) - 1))
    if best < 0:
        return NO_CUT, 0
    return ordered_float(best & ~_CUT_MASK) * node.weight - node.cost, _CUT_MASK - (best & _CUT_MASK)


@inner
def best_grouping(node: Node, sums: Array, scratch: Array) -> tuple[float, int]:
    """As `best_cut` for a category, whose best subset is a run of its levels in order of their means.

    `scratch[1]` gets the levels that have rows, in that order, and the cut is how many go to the first child.
    """
    keys, ordered, running = scratch[0], scratch[1], scratch[2]
    count = gradient = packed = signed(0)
    for code in range(len(sums) >> 1):
        own_gradient = sums[unsigned(2 * code)] - gradient
        own_packed = sums[unsigned(2 * code + PACKED)] - packed
        gradient, packed = gradient + own_gradient, packed + own_packed
        scratch[3, unsigned(2 * code)], scratch[3, unsigned(2 * code + PACKED)] = own_gradient, own_packed
        weight = float(own_packed >> (node.count_bits & 63))
        bits = float_order((own_gradient - node.mean * weight) / (weight + node.penalty))
        rank = ((bits ^ ((bits >> 63) & (2**63 - 1))) >> 33) + 2**30
        keys[unsigned(count)] = (rank << 32) | code
        count += own_packed > 0
    if count < 2:
        return NO_CUT, 0
    sort_keys(keys, count, ordered)
    running[GRADIENT] = running[PACKED] = gradient = packed = signed(0)
    for place in range(count - 1):
        code = ordered[place] & PAYLOAD
        gradient, packed = gradient + scratch[3, 2 * code], packed + scratch[3, 2 * code + PACKED]
        running[unsigned(2 * place + 2)], running[unsigned(2 * place + 2 + PACKED)] = gradient, packed
    gain, cut = best_cut(node, running[: 2 * count], signed(0), signed(0))
    charge = CHANCE * node.null_gain * max(count - FREE_LEVELS, 0)
    return (gain - charge if gain > charge or charge == 0 else NO_CUT), cut
