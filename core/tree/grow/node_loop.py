"""The loop that grows a branch: search a node's columns, partition its rows, and go on to its children."""

from typing import NamedTuple

import numpy as np

from core.arrays import Array, Floats
from core.runtime.compiling import entry, inlined, signed, unsigned
from core.runtime.intrinsics import aligned
from core.runtime.kernel_random import splitmix64
from core.runtime.loops import keep_rolled
from core.runtime.simd import LANES, filled, greatest, higher, least, load, lower, store
from core.tree.grow.frontier import NONE_ABOVE, ROOT, add_child, pop, push
from core.tree.routing import LIST_HEADER
from core.tree.search.categorical import EACH, list_levels, search_levels
from core.tree.search.gain import (
    BASE_WIDTH,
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
    CONSTANT,
    UNSUITED,
    finish_small_node,
    is_small_node,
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
            np.empty(n_columns, np.int64),
            np.empty(n_columns, np.int64),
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
    """Search the node, and give the column of its best split, which `search` then describes."""
    row_stats, slots, keys, ordered = scratch.row_stats, scratch.slots, scratch.keys, scratch.ordered
    prefix_sums, bucketings, groups = scratch.prefix_sums, scratch.bucketings, scratch.groups
    present, sides, swaps = scratch.present, scratch.sides, scratch.swaps
    node_codes, is_small = scratch.node_codes[: len(rows)], is_small_node(search, len(rows))
    # Each node has random numbers of its own, which makes the order of growth irrelevant.
    random = signed(splitmix64(seed ^ signed(splitmix64((signed(record.start) << 32) | signed(record.end)))))
    n_waiting = turn = bucketings[0].at = signed(0)
    while turn < len(columns):
        swap = turn
        if search.max_features < len(columns):
            swap += (signed(splitmix64(random + turn) >> unsigned(32)) * (len(columns) - turn)) >> 32
        swaps[turn], columns[turn], columns[swap] = swap, columns[swap], columns[turn]
        column, kind, bit = (
            codes[columns[turn]],
            kinds[columns[turn]],
            (columns[turn] < 64) << (columns[turn] & 63),
        )
        state = CONSTANT if record.constant & bit else UNSUITED
        if is_small and state != CONSTANT:
            state = search_small_node(search, column, kind, rows, row_stats, turn)
        record.constant |= bit * (state == CONSTANT)
        if state == UNSUITED:
            least_code, lowest, highest = _gather(column, rows, node_codes)
            if least_code == highest:
                record.constant |= bit
            elif kind > 0 and highest > least_code + 1:
                for first in range(0, len(rows), LANES):
                    keep_rolled()
                    store(slots, first, load(node_codes, first))
                sum_by_group(search.width, slots[: len(rows)], highest + 1, row_stats, groups)
                count = list_levels(node_codes, highest + 1, groups, search.width, present)
                search_levels(search, groups, present[:count], keys, ordered, sides, turn)
            else:
                buckets = bucketings[n_waiting]
                buckets.turn = turn
                if search_numeric(
                    search, node_codes, lowest, highest, row_stats, slots, groups, prefix_sums, buckets
                ):
                    n_waiting += 1
                    bucketings[n_waiting].at = buckets.at + buckets.count * search.width
        turn += 1
        is_perfect = search.criterion == SQUARED and search.score >= search.risk - search.tolerance
        is_enough = turn >= min(search.max_features, len(columns)) or is_perfect
        if is_enough or bucketings[n_waiting].at + SUMS_SIZE > _PREFIX_SUMS_SIZE:
            for waiting in range(n_waiting):
                buckets = bucketings[waiting]
                refine_buckets(
                    search, codes[columns[buckets.turn]], rows, row_stats, keys, ordered, prefix_sums, buckets
                )
            n_waiting = 0
            if is_enough and search.turn >= 0:
                break
    best = columns[search.turn]
    finish_small_node(search, codes[best], kinds[best], rows, sides)
    for back in range(turn - 1, -1, -1):
        keep_rolled()
        columns[back], columns[swaps[back]] = columns[swaps[back]], columns[back]
    return best


@inlined
def _partition_in_two(
    search: Search, column: Array, rows: Array, sides: Array, spare: Array
) -> tuple[int, int, int]:
    """Move the first child's rows to the front. Gives their count, and the keys on either side of the cut."""
    split_code, missing, is_by_level = search.split_code, search.missing, search.is_by_level
    # Less the first key above the cut, and with no sign, the keys beside the cut are the greatest and the least.
    origin, n_first, n_second = (split_code + 1) << 32, 0, 0
    low, high = unsigned(0), unsigned(2**63)
    for i in range(len(rows)):
        keep_rolled()
        row = rows[i]
        code = signed(column[row])
        # Subtracting 1 likewise turns the missing code, 0, into the highest.
        side = (
            sides[code] if is_by_level else signed(unsigned(code - missing) > unsigned(split_code - missing))
        )
        key = unsigned(((code << 32) | row) - origin)
        low, high = max(low, key), min(high, key)
        rows[unsigned(n_first)] = spare[unsigned(n_second)] = row
        n_first, n_second = n_first + 1 - side, n_second + side
    for i in range(n_second):
        keep_rolled()
        rows[unsigned(n_first + i)] = spare[i]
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
    best_first = search.max_leaves < records[ROOT].end
    n_siblings, free = 1, signed(records[place].child)
    n_queued = n_splits = n_nodes = route_size = signed(0)
    while n_splits < max_splits and 1 + n_nodes - n_splits < search.max_leaves:
        for sibling in range(place, place + n_siblings):
            record = records[sibling]
            rows = all_rows[record.start : record.end]
            if len(rows) < 2:
                continue
            n_rows = count_rows(rows, counts, scratch.row_stats)
            if not (
                may_split(search, n_rows, record.depth)
                and begin_node_search(search, rows, n_rows, y, weights, scratch.row_stats)
            ):
                continue
            best = _best_column(search, codes, kinds, rows, record, order, seed, scratch)
            if not is_worthwhile(search, all_weight):
                continue
            record.column, record.score, record.missing = best, search.score, search.missing
            record.child, record.n_children = free, 0
            if search.is_by_level and search.grouping == EACH:
                _partition_by_level(codes[best], rows, records, record, scratch)
            else:
                n_first, low, high = _partition_in_two(
                    search, codes[best], rows, scratch.sides, scratch.node_codes
                )
                add_child(records, record, signed(record.start), record.start + n_first)
                add_child(records, record, record.start + n_first, signed(record.end))
                record.below = larger_child(search) if kinds[best] > 0 else low >> (32 * is_binned)
                record.above = NONE_ABOVE if high < 0 else high >> (32 * is_binned)
            free += record.n_children
            route_size += (kinds[best] > 0) * (LIST_HEADER + 2 * min(kinds[best], len(rows)))
            push(queue, n_queued, sibling, records, best_first)
            n_queued += 1
        if n_queued == 0:
            break
        record = records[pop(queue, n_queued, records, best_first)]
        n_queued, n_siblings = n_queued - 1, 0
        if n_nodes - n_splits + record.n_children <= search.max_leaves:
            record.is_split, place, n_siblings = True, signed(record.child), signed(record.n_children)
            n_splits, n_nodes = n_splits + 1, n_nodes + n_siblings
    return n_nodes, route_size
