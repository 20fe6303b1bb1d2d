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
    NARROW,
    RISE,
    ROWS,
    SUM,
    WEIGHT,
    Search,
    best_candidate,
    capacity,
    offer,
    scan,
)
from core.tree.search.node_sums import tally
from core.tree.search.sorting import OWNER, sort_keys

RANKED_ROWS = 160
"""Up to here, comparing every pair of rows is quicker than buckets."""
LAST_CODE = 2**31 - 1
BUCKETING = np.dtype([(name, "i8") for name in ("turn", "base", "shift", "count", "at")])
"""A column's buckets: rank `r` is in bucket `(r - base) >> shift`, and their running sums are kept from `at`."""


@inner
def _sweep(search: Search, keys: Array, lanes: Floats, turn: int) -> None:
    """Score every cut between these sorted rows, adding them to `search.running` as it goes."""
    sums, running, width, room = search.sums, search.running, search.width, capacity(search)
    rows, weight, total = running[ROWS], running[WEIGHT], running[SUM]
    count, previous = 1, 0
    for place in range(len(keys)):
        code, row = keys[place] >> 32, NARROW * (keys[place] & OWNER)
        if count == room and code != previous:
            scan(search, count, turn, 0.0, False)
            count = 1
        # A tied row overwrites the last candidate, so missing rows, whose code is 0, gather in candidate 0.
        count -= code == previous
        at = unsigned(count * width)
        rows, weight = rows + 1, weight + lanes[row + WEIGHT]
        sums[at], sums[at + unsigned(WEIGHT)] = rows, weight
        if width == NARROW:
            total += lanes[row + SUM]
            sums[at + unsigned(SUM)] = total
        else:
            running[unsigned(lanes[row + SUM])] += lanes[row + WEIGHT]
            for lane in range(SUM, width):
                sums[at + unsigned(lane)] = running[lane]
        search.marks[unsigned(count)] = previous = code
        count += 1
    scan(search, count, turn, 0.0, False)


@inlined
def _rank(codes: Array, slots: Array) -> None:
    """Each row's slot is one more than the number of rows with a lower value, or 0 if it is missing."""
    for first in range(0, len(codes), 2 * LANES):
        # Less one, and without its sign, the code of a missing value is the last of all.
        one, two = load(codes, first) - 1, load(codes, first + LANES) - 1
        of_one = of_two = filled(np.int32(1))
        for i in range(len(codes)):
            code = (codes[i] - 1) & LAST_CODE
            of_one, of_two = where(one > code, of_one + 1, of_one), where(two > code, of_two + 1, of_two)
        store(slots, first, where(one < 0, 0, of_one))
        store(slots, first + LANES, where(two < 0, 0, of_two))


@inlined
def search_ordered(
    search: Search,
    codes: Array,
    lowest: int,
    highest: int,
    lanes: Floats,
    slots: Array,
    groups: Floats,
    kept: Floats,
    buckets: Search,
) -> bool:
    """Search a column whose present codes run from `lowest` to `highest`.

    True means that cuts inside buckets are still to be tried, by `search_buckets`.
    """
    count, width, span = len(codes), search.width, highest - lowest + 1
    is_ranked = count <= min(RANKED_ROWS, capacity(search) - 1) and span > count
    most, shift = min(int(2 * math.sqrt(count)), capacity(search) // 2 - 1), 0
    is_exact = is_ranked or span <= min(max(2 * most, min(count, 256)), capacity(search) - 1)
    while not is_exact and span >> shift >= most:
        shift += 1
    base = lowest - (1 << shift)
    n_buckets = count + 1 if is_ranked else ((highest - base) >> shift) + 1
    if is_ranked:
        _rank(codes, slots)
    else:
        for first in range(0, count, LANES):
            store(slots, first, higher(load(codes, first) - base, 0) >> shift)
    tally(width, slots[:count], n_buckets, lanes, groups)
    sums = kept[buckets.at :]
    for quad in range(0, width, 4):
        accumulate(groups, sums, quad, n_buckets * width, width)
    best = best_candidate(search, sums, n_buckets, 0.0)
    if best:
        mark = base + ((best + 1) << shift) - 1
        if is_ranked:
            top = filled(np.int32(0))
            for first in range(0, count, LANES):
                is_first = (load(slots, first) <= best * width) & (positions() < count - first)
                top = where(is_first, higher(top, load(codes, first)), top)
            mark = signed(greatest(top))
        offer(search, buckets.turn, mark, False)
    buckets.base, buckets.shift, buckets.count = base, shift, n_buckets
    return shift > 0


@inlined
def _may_hold_best(search: Search, sums: Floats, first: int, side: int) -> Vector:
    """For the buckets from `first` on, whether a cut inside could gain as much as the best so far."""
    width, weight = search.width, search.total[WEIGHT]
    before = load_records(sums, (first - 1) * width, width, 4)
    after = load_records(sums, first * width, width, 4)
    least, most = before[WEIGHT] - side * sums[WEIGHT], after[WEIGHT] - side * sums[WEIGHT]
    # The first child departs furthest from the mean if it takes just the rows above it, or just those below.
    rise = after[RISE] - before[RISE]
    up, down = before[SUM] - side * sums[SUM] + rise, after[SUM] - side * sums[SUM] - rise
    spread = search.factors[SUM] * higher(up * up, down * down)
    if width > NARROW:
        spread = filled(0.0)
        for lane in range(SUM, search.n_lanes):
            earlier = load_records(sums, (first - 1) * width + lane, width, 1)[0]
            own = load_records(sums, first * width + lane, width, 1)[0] - earlier
            share, start = search.shares[lane], earlier - side * sums[lane]
            up, down = start + own - share * (least + own), start - share * (most - own)
            spread = spread + search.factors[lane] * higher(up * up, down * down)
    # No row departs by more than the reach, so a child must have some weight to depart that far.
    smaller = lower(higher(lower(least, weight - most), square_root(spread / search.reach)), weight / 2)
    to_beat = max(search.score - 2 * search.tolerance, 0.0)
    fewest = higher(before[ROWS] - side * sums[ROWS] + 1, search.min_leaf)
    fullest = lower(after[ROWS] - side * sums[ROWS] - 1, search.total[ROWS] - search.min_leaf)
    return (spread * weight >= to_beat * smaller * (weight - smaller)) & (fewest <= fullest)


@inlined
def search_buckets(
    search: Search,
    column: Array,
    rows: Array,
    lanes: Floats,
    keys: Array,
    ordered: Array,
    kept: Floats,
    buckets: Search,
) -> None:
    """Finish the search that `search_ordered` began. `column` has the codes of all the table's rows."""
    sums, width, is_open = kept[buckets.at :], search.width, search.marks
    is_open[0], any_open = 0, False
    for first in range(1, buckets.count, LANES):
        found = filled(0)
        for side in range(1 + (sums[ROWS] > 0)):
            found = where(_may_hold_best(search, sums, first, side), 1, found)
        store(is_open, first, found)
        any_open |= first_true(found > 0) < min(buckets.count - first, LANES)
    if not any_open:
        return
    base, shift, count = buckets.base, buckets.shift & 63, 0
    for i in range(len(rows)):
        code = signed(column[rows[i]])
        keys[unsigned(count)] = (code << 32) | i
        count += is_open[unsigned(max(code - base, 0) >> shift)]
    sort_keys(keys, count, ordered)
    start = 0
    while start < count:
        at = (((ordered[start] >> 32) - base) >> shift) * width
        for lane in range(width):
            search.sums[lane], search.running[lane] = sums[lane], sums[at - width + lane]
        stop = start + int(sums[at] - sums[at - width])
        _sweep(search, ordered[start:stop], lanes, buckets.turn)
        start = stop
