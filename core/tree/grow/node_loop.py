"""The loop that grows a branch: search a node's columns, part its rows, and go on to its children."""

from typing import NamedTuple

import numpy as np

from core.arrays import Array, Floats
from core.runtime.compiling import entry, inlined, signed, unsigned
from core.runtime.intrinsics import aligned
from core.runtime.kernel_random import mixed
from core.runtime.simd import LANES, filled, greatest, higher, least, load, lower, store
from core.tree.grow.frontier import NONE_ABOVE, ROOT, add_child, pop, push
from core.tree.routing import LIST_HEADER
from core.tree.search.categorical import EACH, list_levels, search_levels
from core.tree.search.gain import (
    MAX_WIDTH,
    NARROW,
    SEARCH,
    SQUARED,
    SUMS_SIZE,
    Search,
    is_worthwhile,
    larger_child,
    may_split,
)
from core.tree.search.node_sums import describe_node, tally
from core.tree.search.numeric import BUCKETING, LAST_CODE, search_buckets, search_ordered
from core.tree.search.small_nodes import are_few, search_few
from core.tree.search.sorting import OWNER, PADDING, sort_keys

_KEPT_SIZE = 8 * SUMS_SIZE


class Scratch(NamedTuple):
    """One thread's working memory."""

    searches: Array
    lanes: Floats
    node_codes: Array
    slots: Array
    keys: Array
    ordered: Array
    kept: Floats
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
        return cls(
            aligned(SEARCH.itemsize // 8).view(SEARCH),
            aligned(NARROW * n_rows),
            np.empty(n_rows + PADDING, np.uint32),
            np.empty(n_rows + PADDING, np.uint32),
            np.empty(n_rows + PADDING, np.int64),
            np.empty(n_rows + PADDING, np.int64),
            aligned(_KEPT_SIZE + LANES * MAX_WIDTH),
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
        codes[i] = column[rows[i]]
    low = high = filled(codes[0])
    store(codes, len(rows), low)
    present = filled(np.int32(LAST_CODE))
    for first in range(0, len(rows), LANES):
        some = load(codes, first)
        low, high, present = lower(low, some), higher(high, some), lower(present, (some - 1) & LAST_CODE)
    return signed(least(low)), signed(least(present)) + 1, signed(greatest(high))


@inlined
def _best_column(
    search: Search,
    codes: Array,
    kinds: Array,
    rows: Array,
    draft: Search,
    columns: Array,
    seed: int,
    scratch: Scratch,
) -> int:
    """Search the node, and give the column of its best split, which `search` then describes."""
    _, lanes, node_codes, slots, keys, ordered, kept, bucketings, groups, present, sides, _, _, swaps = (
        scratch
    )
    node_codes, is_small = node_codes[: len(rows)], are_few(search, len(rows))
    # Each node has random numbers of its own, which makes the order of growth irrelevant.
    random = signed(mixed(seed ^ signed(mixed((signed(draft.start) << 32) | signed(draft.end)))))
    n_waiting = turn = bucketings[0].at = 0
    while turn < len(columns):
        swap = turn
        if search.max_features < len(columns):
            swap += (signed(mixed(random + turn) >> unsigned(32)) * (len(columns) - turn)) >> 32
        swaps[turn], columns[turn], columns[swap] = swap, columns[swap], columns[turn]
        column, kind, bit = (
            codes[columns[turn]],
            kinds[columns[turn]],
            (columns[turn] < 64) << (columns[turn] & 63),
        )
        if not (
            draft.constant & bit or (is_small and search_few(search, column, kind, rows, lanes, sides, turn))
        ):
            least_code, lowest, highest = _gather(column, rows, node_codes)
            if least_code == highest:
                draft.constant |= bit
            elif kind > 0 and highest > least_code + 1:
                for first in range(0, len(rows), LANES):
                    store(slots, first, load(node_codes, first))
                tally(search.width, slots[: len(rows)], highest + 1, lanes, groups)
                count = list_levels(node_codes, highest + 1, groups, search.width, present)
                search_levels(search, groups, present[:count], keys, ordered, sides, turn)
            else:
                buckets = bucketings[n_waiting]
                buckets.turn = turn
                if search_ordered(search, node_codes, lowest, highest, lanes, slots, groups, kept, buckets):
                    n_waiting += 1
                    bucketings[n_waiting].at = buckets.at + buckets.count * search.width
        turn += 1
        is_perfect = search.criterion == SQUARED and search.score >= search.risk - search.tolerance
        is_enough = turn >= min(search.max_features, len(columns)) or is_perfect
        if is_enough or bucketings[n_waiting].at + SUMS_SIZE > _KEPT_SIZE:
            for waiting in range(n_waiting):
                buckets = bucketings[waiting]
                search_buckets(
                    search, codes[columns[buckets.turn]], rows, lanes, keys, ordered, kept, buckets
                )
            n_waiting = 0
            if is_enough and search.turn >= 0:
                break
    best = columns[search.turn]
    for back in range(turn - 1, -1, -1):
        columns[back], columns[swaps[back]] = columns[swaps[back]], columns[back]
    return best


@inlined
def _part_in_two(
    search: Search, column: Array, rows: Array, sides: Array, spare: Array
) -> tuple[int, int, int]:
    """Move the first child's rows to the front. Gives their count, and the keys on either side of the cut."""
    mark, missing, is_by_level = search.mark, search.missing, search.is_by_level
    n_first, n_second, low, high = 0, 0, 0, unsigned(2**63)
    for i in range(len(rows)):
        row = rows[i]
        code = signed(column[row])
        key = (code << 32) | row
        above = signed(code > mark)
        side = sides[code] if is_by_level else above | (missing & signed(code == 0))
        low, high = max(low, key & (above - 1)), min(high, unsigned(key | (above - 1)))
        rows[unsigned(n_first)] = spare[unsigned(n_second)] = row
        n_first, n_second = n_first + 1 - side, n_second + side
    for i in range(n_second):
        rows[unsigned(n_first + i)] = spare[i]
    return n_first, low, signed(high)


@inlined
def _part_by_level(column: Array, rows: Array, drafts: Array, draft: Search, scratch: Scratch) -> None:
    keys, ordered = scratch.keys, scratch.ordered
    for i in range(len(rows)):
        keys[i] = (scratch.sides[column[rows[i]]] << 32) | rows[i]
    sort_keys(keys, len(rows), ordered)
    start = 0
    for i in range(len(rows)):
        rows[i] = ordered[i] & OWNER
        if i + 1 == len(rows) or ordered[i + 1] >> 32 != ordered[i] >> 32:
            if ordered[i] >> 32 == scratch.searches[0].mark:
                draft.below = draft.n_children
            add_child(drafts, draft, draft.start + start, draft.start + i + 1)
            start = i + 1


@entry
def plant_root(weights: Floats, rows: Array, drafts: Array) -> float:
    """List the rows that have weight as the root's, and give their weight."""
    count, weight = 0, 0.0
    for row in range(len(weights)):
        rows[unsigned(count)] = row
        count, weight = count + (weights[row] > 0), weight + weights[row]
    root = drafts[ROOT]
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
    all_rows: Array,
    drafts: Array,
    place: int,
    max_splits: int,
    columns: Array,
    all_weight: float,
    seed: int,
    scratch: Scratch,
) -> tuple[int, int]:
    """Grow from the draft at `place`. Gives the number of nodes added, and a bound on their routes' size."""
    search, queue = scratch.searches[0], scratch.queue
    order = scratch.columns[: len(columns)]
    for turn in range(len(columns)):
        order[turn] = columns[turn]
    best_first = search.max_leaves < drafts[ROOT].end
    n_siblings, n_queued, n_splits, n_nodes, route_size, free = 1, 0, 0, 0, 0, signed(drafts[place].child)
    while n_splits < max_splits and 1 + n_nodes - n_splits < search.max_leaves:
        for sibling in range(place, place + n_siblings):
            draft = drafts[sibling]
            rows = all_rows[draft.start : draft.end]
            if not (
                may_split(search, len(rows), draft.depth)
                and describe_node(search, rows, y, weights, scratch.lanes)
            ):
                continue
            best = _best_column(search, codes, kinds, rows, draft, order, seed, scratch)
            if not is_worthwhile(search, all_weight):
                continue
            draft.column, draft.score, draft.missing = best, search.score, search.missing
            draft.child, draft.n_children = free, 0
            if search.is_by_level and search.grouping == EACH:
                _part_by_level(codes[best], rows, drafts, draft, scratch)
            else:
                n_first, low, high = _part_in_two(
                    search, codes[best], rows, scratch.sides, scratch.node_codes
                )
                add_child(drafts, draft, draft.start, draft.start + n_first)
                add_child(drafts, draft, draft.start + n_first, draft.end)
                draft.below = larger_child(search) if kinds[best] > 0 else low >> (32 * is_binned)
                draft.above = NONE_ABOVE if high < 0 else high >> (32 * is_binned)
            free += draft.n_children
            route_size += (kinds[best] > 0) * (LIST_HEADER + 2 * min(kinds[best], len(rows)))
            push(queue, n_queued, sibling, drafts, best_first)
            n_queued += 1
        if n_queued == 0:
            break
        draft = drafts[pop(queue, n_queued, drafts, best_first)]
        n_queued, n_siblings = n_queued - 1, 0
        if n_nodes - n_splits + draft.n_children <= search.max_leaves:
            draft.is_split, place, n_siblings = True, signed(draft.child), signed(draft.n_children)
            n_splits, n_nodes = n_splits + 1, n_nodes + n_siblings
    return n_nodes, route_size
