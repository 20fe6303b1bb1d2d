"""The best cut of a number or a date, found exactly, and mostly without sorting.

The node's rows are summed into buckets of neighbouring ranks, and the cuts between buckets are
scored. A bucket's sums also bound the gain of every cut inside it. Once all columns have been seen
that way, only the few buckets whose bound reaches the best gain are sorted and swept row by row.
"""

import math

import numpy as np

from core.arrays import Array, Floats
from core.tree.compiling import inlined, inner, signed, unsigned
from core.tree.scanning import NARROW, RISE, ROWS, SUM, WEIGHT, Search, capacity, scan
from core.tree.sorting import OWNER, sort_keys
from core.tree.summing import tally
from core.tree.vectors import add_four

FEW_ROWS = 40
"""Up to here, sorting every row is quicker than buckets."""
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
            scan(search, count, turn, 0.0)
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
    scan(search, count, turn, 0.0)


@inlined
def search_ordered(
    search: Search,
    codes: Array,
    lowest: int,
    highest: int,
    lanes: Floats,
    keys: Array,
    ordered: Array,
    kept: Floats,
    buckets: Search,
) -> bool:
    """Search a column whose present codes run from `lowest` to `highest`.

    True means that cuts inside buckets are still to be tried, by `search_buckets`.
    """
    count, width, sums = len(codes), search.width, search.sums
    span = highest - lowest + 1
    if count <= FEW_ROWS and span > count:
        for i in range(count):
            keys[i] = (signed(codes[i]) << 32) | i
        sort_keys(keys, count, ordered)
        for lane in range(width):
            sums[lane] = search.running[lane] = 0.0
        _sweep(search, ordered[:count], lanes, buckets.turn)
        return False
    most = min(int(4 * math.sqrt(count)), capacity(search) // 2 - 1)
    shift = 0
    while span > 2 * most and span >> shift >= most:
        shift += 1
    base = lowest - (1 << shift)
    n_buckets = ((highest - base) >> shift) + 1
    for at in range(n_buckets * width):
        sums[at] = 0.0
    tally(width, codes, lanes, base, shift, sums[:])
    for at in range(width, n_buckets * width, 4):
        add_four(sums, at, sums, at - width)
    for bucket in range(n_buckets):
        search.marks[bucket] = base + ((bucket + 1) << shift) - 1
    scan(search, n_buckets, buckets.turn, 0.0)
    if shift:
        buckets.base, buckets.shift, buckets.count = base, shift, n_buckets
        for at in range(n_buckets * width):
            kept[unsigned(buckets.at + at)] = sums[at]
    return shift > 0


@inlined
def _may_hold_best(search: Search, sums: Floats, bucket: int, side: int) -> bool:
    """Whether a cut inside the bucket could gain as much as the best so far."""
    before, after = unsigned((bucket - 1) * search.width), unsigned(bucket * search.width)
    weight = search.total[WEIGHT]
    least = sums[before + unsigned(WEIGHT)] - side * sums[WEIGHT]
    most = sums[after + unsigned(WEIGHT)] - side * sums[WEIGHT]
    # The first child departs furthest from the mean if it takes just the rows above it, or just those below.
    spread = 0.0
    if search.width == NARROW:
        rise = sums[after + unsigned(RISE)] - sums[before + unsigned(RISE)]
        up = sums[before + unsigned(SUM)] - side * sums[SUM] + rise
        down = sums[after + unsigned(SUM)] - side * sums[SUM] - rise
        spread = search.factors[SUM] * max(up * up, down * down)
    else:
        for lane in range(SUM, search.n_lanes):
            share, start = search.shares[lane], sums[before + unsigned(lane)] - side * sums[lane]
            own = sums[after + unsigned(lane)] - sums[before + unsigned(lane)]
            up, down = start + own - share * (least + own), start - share * (most - own)
            spread += search.factors[lane] * max(up * up, down * down)
    to_beat = search.score - 2 * search.tolerance
    smaller = min(least, weight - most)
    if spread * weight < to_beat * smaller * (weight - smaller):
        return False
    # No row departs by more than the reach, so a child must have some weight to depart that far.
    smaller = min(max(smaller, math.sqrt(spread / search.reach)), weight / 2)
    return spread * weight >= to_beat * smaller * (weight - smaller)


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
    is_open[0] = n_open = 0
    for bucket in range(1, buckets.count):
        before, after = sums[unsigned((bucket - 1) * width)], sums[unsigned(bucket * width)]
        found = False
        for side in range(1 + (sums[ROWS] > 0)):
            if _may_hold_best(search, sums, bucket, side):
                less = side * sums[ROWS]
                found |= after - less > search.min_leaf and len(rows) - before + less > search.min_leaf
        is_open[bucket] = found and after - before > 1
        n_open += is_open[bucket]
    if n_open == 0:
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
