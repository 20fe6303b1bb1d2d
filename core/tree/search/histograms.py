"""Searching a node from its histogram: the sums of its rows in every bin of every column.

A bin holds two whole numbers: the sum of the gradients, and the sum of the weights with the count of rows
in its low bits. Whole numbers add up the same in any order, so the number of threads changes nothing,
and a child's histogram is exactly its parent's less its sibling's. Within a column, bins are kept as
running sums.
"""

from core.arrays import Array, Floats
from core.runtime.compiling import inlined, inner, signed, unsigned
from core.runtime.intrinsics import BIN_STRIDE, add_to_bins, float_order, ordered_float, prefetch
from core.tree.search.categorical import search_levels
from core.tree.search.gain import BASE_WIDTH, BY_CUT, ROWS, SUM, WEIGHT, Search, begin_search, scan

GRADIENT, PACKED, SQUARES = range(3)
"""A node's totals: a bin's two numbers, and the sum of the squares of the gradients' high bits."""
_PREFETCH_ROWS = 24


@inner
def build_histogram(
    rows: Array, pairs: Array, bins: Array, first: int, past: int, histogram: Array, square_shift: int
) -> int:
    """Add the rows' `pairs` to the histogram of some columns of `bins`, and give the sum of their squares."""
    squares, width, histogram = 0, bins.shape[1], histogram[2 * BIN_STRIDE * first :]
    for i in range(len(rows)):
        row, ahead = signed(rows[i]), signed(rows[unsigned(min(i + _PREFETCH_ROWS, len(rows) - 1))])
        prefetch(pairs, 2 * ahead)
        prefetch(bins, ahead * width + first)
        prefetch(bins, ahead * width + past - 1)
        add_to_bins(histogram, bins, row * width + first, past - first, pairs, 2 * row)
        high = pairs[unsigned(2 * row)] >> (square_shift & 63)
        squares += high * high
    return squares


@inlined
def begin_histogram_search(search: Search, totals: Array, count_bits: int, square_shift: int) -> None:
    """Begin the search of a node. Gradients over weights stand in for the outcome: a Newton step's fit."""
    rows, weight = totals[PACKED] & ((1 << count_bits) - 1), float(totals[PACKED] >> count_bits)
    gradient, unit = float(totals[GRADIENT]), float(1 << square_shift)
    search.total[ROWS], search.total[WEIGHT], search.total[SUM] = rows, weight, 0.0
    search.width = search.n_stats = BASE_WIDTH
    search.mean, search.factors[SUM] = gradient / weight, 1.0
    search.null_gain = max(totals[SQUARES] * unit * unit - gradient * gradient / rows, 0.0) / weight
    begin_search(search, search.null_gain * rows)


@inner
def greatest_gain(search: Search, sums: Array, count_bits: int) -> float:
    """What the best cut of an ordered column gains, or -1. It says which column deserves a `scan`."""
    mean, weight, mask = search.mean, search.total[WEIGHT], (1 << count_bits) - 1
    fewest, most = search.min_leaf, int(search.total[ROWS]) - search.min_leaf
    best = float_order(-1.0)
    for without_missing in range(1 + (sums[PACKED] > 0)):
        missing_gradient, missing_packed = without_missing * sums[GRADIENT], without_missing * sums[PACKED]
        for code in range(len(sums) >> 1):
            packed = sums[unsigned(2 * code + PACKED)] - missing_packed
            first = float(packed >> (count_bits & 63))
            deviation = float(sums[unsigned(2 * code + GRADIENT)] - missing_gradient) - mean * first
            gain = float_order(deviation * deviation / (first * (weight - first)))
            is_allowed = ((packed & mask) >= fewest) & ((packed & mask) <= most)
            best = max(best, gain if is_allowed else -1)
    return ordered_float(best) * weight if best >= 0 else -1.0


@inlined
def _write_stats(
    search: Search, gradient: int, packed: int, count_bits: int, row_stats: Floats, at: int
) -> None:
    weight = float(packed >> count_bits)
    row_stats[unsigned(at + ROWS)], row_stats[unsigned(at + WEIGHT)] = (
        packed & ((1 << count_bits) - 1),
        weight,
    )
    row_stats[unsigned(at + SUM)] = gradient - search.mean * weight


@inner
def search_bins(
    search: Search, sums: Array, is_category: bool, count_bits: int, groups: Floats, scratch: Array
) -> None:
    """Search one column, as the exact grower would. `scratch[0]` gets each present code's child."""
    n_codes, sides, present = len(sums) >> 1, scratch[0], scratch[1]
    count = gradient = packed = signed(0)
    for code in range(n_codes):
        if is_category and sums[2 * code + PACKED] > packed:
            own_gradient, own_packed = sums[2 * code] - gradient, sums[2 * code + PACKED] - packed
            _write_stats(search, own_gradient, own_packed, count_bits, groups, BASE_WIDTH * code)
        is_kept = sums[unsigned(2 * code + PACKED)] > packed or (code == 0 and not is_category)
        gradient, packed = sums[unsigned(2 * code + GRADIENT)], sums[unsigned(2 * code + PACKED)]
        if not is_category:
            _write_stats(search, gradient, packed, count_bits, search.sums[:], BASE_WIDTH * count)
            search.split_codes[unsigned(count)] = code
        present[unsigned(count)] = code
        count += is_kept
    if is_category:
        search_levels(search, groups, present[:count], scratch[2], scratch[3], sides, signed(0))
    elif scan(search, count, signed(0), 0.0, BY_CUT):
        for code in range(n_codes):
            sides[code] = code > search.split_code
        sides[0] = search.missing
