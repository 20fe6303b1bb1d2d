"""The best cut of a number or a date, found exactly, and mostly without sorting.

The node's rows are summed into buckets of neighbouring ranks, and the cuts between buckets are
scored. A bucket's sums also bound the gain of every cut inside it. Once all columns have been seen
that way, only the few buckets whose bound reaches the best gain are sorted and swept row by row.
"""

import math

import numpy as np

from core.arrays import Array, Floats
from core.runtime.compiling import inlined, inner, signed, unsigned
from core.runtime.intrinsics import accumulate
from core.runtime.loops import keep_rolled
from core.runtime.simd import (
    LANES,
    Vector,
    filled,
    first_true,
    greatest,
    higher,
    load,
    load_records,
    lower,
    positions,
    square_root,
    store,
    where,
)
from core.tree.search.gain import (
    BASE_WIDTH,
    BY_CUT,
    POSITIVE_SUM,
    ROWS,
    SUM,
    WEIGHT,
    Search,
    best_candidate,
    keep_if_best,
    max_candidates,
    scan,
)
from core.tree.search.node_sums import sum_by_group
from core.tree.search.sorting import PAYLOAD, sort_keys

RANKED_ROWS = 160
"""Up to here, comparing every pair of rows is quicker than buckets."""
LAST_CODE = 2**31 - 1
BUCKETING = np.dtype([(name, "i8") for name in ("turn", "base", "shift", "count", "at")])
"""A column's buckets: rank `r` is in bucket `(r - base) >> shift`, and their running sums are kept from `at`."""


@inner
def _sweep(search: Search, keys: Array, row_stats: Floats, turn: int) -> None:
    """Score every cut between these sorted rows, adding them to `search.running` as it goes."""
    sums, running, width, limit = search.sums, search.running, search.width, max_candidates(search)
    rows, weight, total = running[ROWS], running[WEIGHT], running[SUM]
    count, previous = signed(1), 0
    for place in range(len(keys)):
        code, row = keys[place] >> 32, BASE_WIDTH * (keys[place] & PAYLOAD)
        if count == limit and code != previous:
            scan(search, count, turn, 0.0, BY_CUT)
            count = signed(1)
        # A tied row overwrites the last candidate, so missing rows, whose code is 0, gather in candidate 0.
        count -= code == previous
        at = unsigned(count * width)
        rows, weight = rows + row_stats[row + ROWS], weight + row_stats[row + WEIGHT]
        sums[at], sums[at + unsigned(WEIGHT)] = rows, weight
        if width == BASE_WIDTH:
            total += row_stats[row + SUM]
            sums[at + unsigned(SUM)] = total
        else:
            running[unsigned(row_stats[row + SUM])] += row_stats[row + WEIGHT]
            for stat in range(SUM, width):
                sums[at + unsigned(stat)] = running[stat]
        search.split_codes[unsigned(count)] = previous = code
        count += 1
    scan(search, count, turn, 0.0, BY_CUT)


@inlined
def _rank(codes: Array, slots: Array) -> None:
    """Each row's slot is one more than the number of rows with a lower value, or 0 if it is missing."""
    for first in range(0, len(codes), 2 * LANES):
        # Subtracting 1 and clearing the sign bit turns the missing code, 0, into the highest.
        one, two = load(codes, first) - 1, load(codes, first + LANES) - 1
        of_one = of_two = filled(np.int32(1))
        for i in range(len(codes)):
            code = (codes[i] - 1) & LAST_CODE
            of_one, of_two = where(one > code, of_one + 1, of_one), where(two > code, of_two + 1, of_two)
        store(slots, first, where(one < 0, 0, of_one))
        store(slots, first + LANES, where(two < 0, 0, of_two))


@inlined
def search_numeric(
    search: Search,
    codes: Array,
    lowest: int,
    highest: int,
    row_stats: Floats,
    slots: Array,
    groups: Floats,
    prefix_sums: Floats,
    buckets: Search,
) -> bool:
    """Search a column whose present codes run from `lowest` to `highest`.

    True means that cuts inside buckets are still to be tried, by `refine_buckets`.
    """
    count, width, span = len(codes), search.width, highest - lowest + 1
    is_ranked = count <= min(RANKED_ROWS, max_candidates(search) - 1) and span > count
    most, shift = min(int(2 * math.sqrt(count)), max_candidates(search) // 2 - 1), 0
    is_exact = is_ranked or span <= min(max(2 * most, min(count, 256)), max_candidates(search) - 1)
    while not is_exact and span >> shift >= most:
        shift += 1
    base = lowest - (1 << shift)
    n_buckets = count + 1 if is_ranked else ((highest - base) >> shift) + 1
    if is_ranked:
        _rank(codes, slots)
    else:
        for first in range(0, count, LANES):
            keep_rolled()
            store(slots, first, higher(load(codes, first) - base, 0) >> shift)
    sum_by_group(width, slots[:count], n_buckets, row_stats, groups)
    sums = prefix_sums[buckets.at :]
    for quad in range(0, width, 4):
        accumulate(groups, sums, quad, n_buckets * width, width)
    best = best_candidate(search, sums, n_buckets, 0.0)
    if best:
        split_code = base + ((best + 1) << shift) - 1
        if is_ranked:
            top = filled(np.int32(0))
            for first in range(0, count, LANES):
                keep_rolled()
                is_first = (load(slots, first) <= best * width) & (positions() < count - first)
                top = where(is_first, higher(top, load(codes, first)), top)
            split_code = signed(greatest(top))
        keep_if_best(search, buckets.turn, split_code, BY_CUT)
    buckets.base, buckets.shift, buckets.count = base, shift, n_buckets
    return shift > 0


@inlined
def _may_hold_best(search: Search, sums: Floats, first: int, without_missing: int) -> Vector:
    """For the buckets from `first` on, whether a cut inside could gain as much as the best so far.

    docs/engine.md derives the bound.
    """
    width, weight = search.width, search.total[WEIGHT]
    before = load_records(sums, (first - 1) * width, width, 4)
    after = load_records(sums, first * width, width, 4)
    least, most = (
        before[WEIGHT] - without_missing * sums[WEIGHT],
        after[WEIGHT] - without_missing * sums[WEIGHT],
    )
    # The first child's deviation is most extreme if it takes only the bucket's rows above the mean, or below.
    positive_sum = after[POSITIVE_SUM] - before[POSITIVE_SUM]
    up, down = (
        before[SUM] - without_missing * sums[SUM] + positive_sum,
        after[SUM] - without_missing * sums[SUM] - positive_sum,
    )
    numerator = search.factors[SUM] * higher(up * up, down * down)
    if width > BASE_WIDTH:
        numerator = filled(0.0)
        for stat in range(SUM, search.n_stats):
            earlier = load_records(sums, (first - 1) * width + stat, width, 1)[0]
            own = load_records(sums, first * width + stat, width, 1)[0] - earlier
            share, start = search.shares[stat], earlier - without_missing * sums[stat]
            up, down = start + own - share * (least + own), start - share * (most - own)
            numerator = numerator + search.factors[stat] * higher(up * up, down * down)
    # A child of weight w has a numerator of at most w**2 * max_square, which bounds its weight from below.
    smaller = lower(
        higher(lower(least, weight - most), square_root(numerator / search.max_square)), weight / 2
    )
    to_beat = max(search.score - 2 * search.tolerance, 0.0)
    fewest = higher(before[ROWS] - without_missing * sums[ROWS] + 1, search.min_leaf)
    fullest = lower(after[ROWS] - without_missing * sums[ROWS] - 1, search.total[ROWS] - search.min_leaf)
    return (numerator * weight >= to_beat * smaller * (weight - smaller)) & (fewest <= fullest)


@inlined
def refine_buckets(
    search: Search,
    column: Array,
    rows: Array,
    row_stats: Floats,
    keys: Array,
    ordered: Array,
    prefix_sums: Floats,
    buckets: Search,
) -> None:
    """Finish the search that `search_numeric` began. `column` has the codes of all the table's rows."""
    sums, width, is_open = prefix_sums[buckets.at :], search.width, search.split_codes
    is_open[0], any_open = 0, False
    for first in range(1, buckets.count, LANES):
        found = filled(0)
        for without_missing in range(1 + (sums[ROWS] > 0)):
            found = where(_may_hold_best(search, sums, first, without_missing), 1, found)
        store(is_open, first, found)
        any_open |= first_true(found > 0) < min(buckets.count - first, LANES)
    if not any_open:
        return
    base, shift, count = buckets.base, buckets.shift & 63, signed(0)
    for i in range(len(rows)):
        code = signed(column[rows[i]])
        keys[unsigned(count)] = (code << 32) | i
        count += is_open[unsigned(max(code - base, 0) >> shift)]
    sort_keys(keys, count, ordered)
    start = 0
    while start < count:
        bucket = ((ordered[start] >> 32) - base) >> shift
        at, stop = bucket * width, start + 1
        for stat in range(width):
            search.sums[stat], search.running[stat] = sums[stat], sums[at - width + stat]
        while stop < count and ((ordered[stop] >> 32) - base) >> shift == bucket:
            stop += 1
        _sweep(search, ordered[start:stop], row_stats, buckets.turn)
        start = stop
