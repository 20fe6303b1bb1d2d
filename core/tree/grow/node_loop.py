"""The loop that grows a branch: search a node's columns, partition its rows, and go on to its children."""

from typing import NamedTuple

import numpy as np

from core.arrays import Array, Floats
from core.runtime.compiling import entry, inlined, merged, signed, unsigned
from core.runtime.intrinsics import aligned, pick
from core.runtime.kernel_random import splitmix64
from core.runtime.loops import keep_rolled
from core.runtime.simd import LANES, filled, greatest, higher, least, load, lower, store
from core.tree.grow.frontier import NONE_ABOVE, NONE_WAITING, ROOT, add_child, add_waiting, pop, push
from core.tree.routing import LIST_HEADER
from core.tree.search.categorical import EACH, list_levels, search_levels
from core.tree.search.gain import (
    BASE_WIDTH,
    MAX_DRAWN,
    MAX_WIDTH,
    ROWS,
    SEARCH,
    SQUARED,
    SUMS_SIZE,
    Search,
    is_worthwhile,
    larger_child,
    may_split,
)
from core.tree.search.node_sums import begin_node_search, count_rows, sum_by_group
from core.tree.search.numeric import BUCKETING, LAST_CODE, refine_buckets, search_numeric
from core.tree.search.small_nodes import (
    finish_small_node,
    is_small_node,
    read_small_column,
    search_small_node,
)
from core.tree.search.sorting import PADDING, PAYLOAD, sort_keys

_PREFIX_SUMS_SIZE = 8 * SUMS_SIZE


class Scratch(NamedTuple):
    """One thread's working memory."""

    searches: Array
    row_stats: Floats
    node_codes: Array
    slots: Array
    keys: Array
    ordered: Array
    prefix_sums: Floats
    bucketings: Array
    groups: Floats
    present: Array
    sides: Array
    queue: Array
    columns: Array
    swaps: Array

    @classmethod
    def of(cls, n_rows: int, n_codes: int, width: int, n_columns: int) -> "Scratch":
        """For nodes of up to `n_rows` rows, categories of up to `n_codes` codes and `width` classes."""
        groups = aligned(max(n_codes * (width + 5), SUMS_SIZE) + LANES)
        groups[:] = 0
        row_stats = aligned(BASE_WIDTH * n_rows)
        row_stats[ROWS::BASE_WIDTH] = 1
        return cls(
            aligned(SEARCH.itemsize // 8).view(SEARCH),
            row_stats,
            np.empty(n_rows + PADDING, np.uint32),
            np.empty(n_rows + PADDING, np.uint32),
            np.empty(n_rows + PADDING, np.int64),
            np.empty(n_rows + PADDING, np.int64),
            aligned(_PREFIX_SUMS_SIZE + LANES * MAX_WIDTH),
            np.empty(n_columns + 1, BUCKETING),
            groups,
            np.empty(n_codes + 1, np.int64),
            np.empty(n_codes, np.int64),
            np.empty(n_rows, np.uint32),
            np.empty(n_columns, np.uint32),
            np.empty(n_columns, np.uint32),
        )


@inlined
def _gather(column: Array, rows: Array, codes: Array) -> tuple[int, int, int]:
    """Copy the rows' codes. Gives the least, the lowest that is not missing, and the highest."""
    for i in range(len(rows)):
        keep_rolled()
        codes[i] = column[rows[i]]
    low = high = filled(codes[0])
    store(codes, len(rows), low)
    present = filled(np.int32(LAST_CODE))
    for first in range(0, len(rows), LANES):
        keep_rolled()
        some = load(codes, first)
        low, high, present = lower(low, some), higher(high, some), lower(present, (some - 1) & LAST_CODE)
    return signed(least(low)), signed(least(present)) + 1, signed(greatest(high))


@inlined
def _bit(column: int) -> int:
    """In a record's `constant`."""
    return (column < 64) << (signed(column) & 63)


@merged
def _best_column(
    search: Search,
    codes: Array,
    kinds: Array,
    rows: Array,
    record: Search,
    columns: Array,
    seed: int,
    scratch: Scratch,
) -> int:
    """Search the node, and give the column of its best split."""
    row_stats, slots, keys, ordered = scratch.row_stats, scratch.slots, scratch.keys, scratch.ordered
    prefix_sums, bucketings, groups = scratch.prefix_sums, scratch.bucketings, scratch.groups
    present, sides, swaps = scratch.present, scratch.sides, scratch.swaps
    node_codes, is_small = scratch.node_codes[: len(rows)], is_small_node(search, len(rows))
    # Each node has random numbers of its own, which makes the order of growth irrelevant.
    random = signed(splitmix64(seed ^ signed(splitmix64((signed(record.start) << 32) | signed(record.end)))))
    n_waiting = turn = bucketings[0].at = signed(0)
    n_wanted = min(search.max_features, len(columns))
    # Any column that varies parts two rows perfectly.
    most_drawn = MAX_DRAWN if is_small and len(rows) > 2 else 1
    while turn < len(columns):
        # Whether a column varies is unpredictable, so a small node lists several with no branch on it.
        n_drawn = signed(0)
        while n_drawn < most_drawn and turn < (n_wanted if n_drawn or search.turn >= 0 else len(columns)):
            own = swap = unsigned(turn)
            if n_wanted < len(columns):
                swap += (
                    (splitmix64(random + turn) >> unsigned(32)) * unsigned(len(columns) - turn)
                ) >> unsigned(32)
            drawn = columns[swap]
            swaps[own], columns[swap], columns[own] = swap, columns[own], drawn
            search.drawn_turns[unsigned(n_drawn)], turn = turn, turn + 1
            if not record.constant & _bit(drawn):
                n_drawn += read_small_column(search, codes[drawn], rows, n_drawn) if is_small else True
        for place in range(n_drawn):
            keep_rolled()
            drawn, own_turn = columns[search.drawn_turns[place]], signed(search.drawn_turns[place])
            if is_small and search_small_node(search, place, kinds[drawn], len(rows), row_stats, own_turn):
                continue
            least_code, lowest, highest = _gather(codes[drawn], rows, node_codes)
            if least_code == highest:
                record.constant |= _bit(drawn)
            elif kinds[drawn] > 0 and highest > least_code + 1:
                for first in range(0, len(rows), LANES):
                    keep_rolled()
                    store(slots, first, load(node_codes, first))
                sum_by_group(search.width, slots[: len(rows)], highest + 1, row_stats, groups)
                count = list_levels(node_codes, highest + 1, groups, search.width, present)
                search_levels(search, groups, present[:count], keys, ordered, sides, own_turn)
            else:
                buckets = bucketings[n_waiting]
                buckets.turn = own_turn
                if search_numeric(
                    search, node_codes, lowest, highest, row_stats, slots, groups, prefix_sums, buckets
                ):
                    n_waiting += 1
                    bucketings[n_waiting].at = buckets.at + buckets.count * search.width
        is_perfect = (search.criterion == SQUARED) & (search.score >= search.risk - search.tolerance)
        is_enough = (turn >= n_wanted) | is_perfect
        if is_enough or bucketings[n_waiting].at + SUMS_SIZE > _PREFIX_SUMS_SIZE:
            for waiting in range(n_waiting):
                buckets = bucketings[waiting]
                refine_buckets(
                    search, codes[columns[buckets.turn]], rows, row_stats, keys, ordered, prefix_sums, buckets
                )
            n_waiting = 0
            if is_enough and search.turn >= 0:
                break
    best = columns[unsigned(max(search.turn, 0))]
    for back in range(turn - 1, -1, -1):
        keep_rolled()
        columns[back], columns[swaps[back]] = columns[swaps[back]], columns[back]
    return best


@inlined
def _partition_in_two(
    search: Search, column: Array, rows: Array, second_bits: int, sides: Array, spare: Array
) -> tuple[int, int, int]:
    """Move the first child's rows to the front. Gives their count, and the keys on either side of the cut.

    `second_bits` is from `finish_small_node`.
    """
    split_code, missing, is_by_level = search.split_code, search.missing, search.is_by_level
    # Less the first key above the cut, and with no sign, the keys beside the cut are the greatest and the least.
    origin, n_first, n_second = (split_code + 1) << 32, 0, 0
    low, high = unsigned(0), unsigned(2**63)
    for i in range(len(rows)):
        keep_rolled()
        row = rows[i]
        code = signed(column[row])
        if second_bits:
            side = (second_bits >> (i & 63)) & 1
        elif is_by_level:
            side = sides[unsigned(code)]
        else:
            # Subtracting 1 likewise turns the missing code, 0, into the highest.
            side = signed(unsigned(code - missing) > unsigned(split_code - missing))
        key = unsigned(((code << 32) | row) - origin)
        low, high = max(low, key), min(high, key)
        rows[unsigned(n_first)] = spare[unsigned(n_second)] = row
        n_first, n_second = n_first + 1 - side, n_second + side
    # In a small node, moving the last row again and again costs less than mispredicting the loop's end.
    for i in range(len(rows) - 1 if second_bits else n_second):
        keep_rolled()
        at = min(i, n_second - 1)
        rows[unsigned(n_first + at)] = spare[unsigned(at)]
    return n_first, signed(low) + origin, -1 if signed(high) < 0 else signed(high) + origin


@inlined
def _partition_by_level(column: Array, rows: Array, records: Array, record: Search, scratch: Scratch) -> None:
    keys, ordered = scratch.keys, scratch.ordered
    for i in range(len(rows)):
        keys[i] = (scratch.sides[column[rows[i]]] << 32) | rows[i]
    sort_keys(keys, len(rows), ordered)
    start = 0
    for i in range(len(rows)):
        rows[i] = ordered[i] & PAYLOAD
        if i + 1 == len(rows) or ordered[i + 1] >> 32 != ordered[i] >> 32:
            if ordered[i] >> 32 == scratch.searches[0].split_code:
                record.below = record.n_children
            add_child(records, record, record.start + start, record.start + i + 1)
            start = i + 1


@entry
def init_root(weights: Floats, rows: Array, records: Array) -> float:
    """List the rows that have weight as the root's, and give their weight."""
    count, weight = 0, 0.0
    for row in range(len(weights)):
        rows[unsigned(count)] = row
        count, weight = count + (weights[row] > 0), weight + weights[row]
    root = records[ROOT]
    root.start, root.end, root.depth, root.constant, root.is_split = 0, count, 0, 0, False
    root.child = ROOT + 1
    return weight


@entry
def grow_branch(
    codes: Array,
    kinds: Array,
    is_binned: bool,
    y: Floats,
    weights: Floats,
    counts: Floats,
    all_rows: Array,
    records: Array,
    place: int,
    max_splits: int,
    columns: Array,
    all_weight: float,
    seed: int,
    scratch: Scratch,
) -> tuple[int, int]:
    """Grow from the record at `place`. Gives the number of nodes added, and a bound on their routes' size.

    `counts` is empty, or has how many rows each one stands for. One `scratch` must not be used both ways.
    """
    search, queue = scratch.searches[0], scratch.queue
    order = scratch.columns[: len(columns)]
    for turn in range(len(columns)):
        order[turn] = columns[turn]
    best_first, free = search.max_leaves < records[ROOT].end, signed(records[place].child)
    waiting = add_waiting(records, place, signed(NONE_WAITING))
    n_queued = n_splits = n_nodes = route_size = signed(0)
    while n_splits < max_splits and 1 + n_nodes - n_splits < search.max_leaves:
        if waiting != NONE_WAITING:
            place, record = waiting, records[unsigned(waiting)]
            waiting = signed(record.below)
            rows = all_rows[record.start : record.end]
            n_rows = count_rows(rows, counts, scratch.row_stats)
            if not (
                may_split(search, n_rows, record.depth)
                and begin_node_search(search, rows, n_rows, y, weights, scratch.row_stats)
            ):
                continue
            best = _best_column(search, codes, kinds, rows, record, order, seed, scratch)
            if not is_worthwhile(search, all_weight):
                continue
            second_bits, is_category = finish_small_node(search, kinds[best]), kinds[best] > 0
            record.column, record.score, record.missing = best, search.score, search.missing
            record.child, record.n_children = free, 0
            if search.grouping == EACH and search.is_by_level:
                _partition_by_level(codes[best], rows, records, record, scratch)
            else:
                n_first, low, high = _partition_in_two(
                    search, codes[best], rows, second_bits, scratch.sides, scratch.node_codes
                )
                add_child(records, record, signed(record.start), record.start + n_first)
                add_child(records, record, record.start + n_first, signed(record.end))
                record.below = pick(is_category, larger_child(search), low >> (32 * is_binned))
                record.above = NONE_ABOVE if high < 0 else high >> (32 * is_binned)
            free += record.n_children
            route_size += is_category * (LIST_HEADER + 2 * min(kinds[best], len(rows)))
            if best_first:
                push(queue, n_queued, place, records)
                n_queued += 1
                continue
        elif n_queued:
            record, n_queued = records[pop(queue, n_queued, records)], n_queued - 1
        else:
            break
        if n_nodes - n_splits + record.n_children <= search.max_leaves:
            record.is_split, n_splits, n_nodes = True, n_splits + 1, n_nodes + record.n_children
            for child in range(signed(record.n_children)):
                keep_rolled()
                waiting = add_waiting(records, record.child + child, waiting)
    return n_nodes, route_size
