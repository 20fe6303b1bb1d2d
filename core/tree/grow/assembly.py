"""From records to the nodes of a `Tree`."""

import numpy as np

from core.arrays import Array, Floats
from core.runtime.compiling import entry, inlined, inner, signed, unsigned
from core.runtime.intrinsics import prefetch
from core.runtime.loops import keep_rolled
from core.tree.grow.frontier import NONE_ABOVE, ROOT, pop, push
from core.tree.routing import CUT, LEAF, LIST, LIST_HEADER, MASK, MASK_LEVELS
from core.tree.search.gain import Search
from core.tree.search.sorting import PAYLOAD, sort_keys
from core.tree.search.thresholds import cut_between


@inner
def write_levels(
    node: Search,
    n_levels: int,
    n_children: int,
    other: int,
    keys: Array,
    count: int,
    ordered: Array,
    routes: Array,
    used: int,
) -> int:
    """Make `node` a category's test, and give how much of `routes` is then used.

    Each key has a code, and its child. Codes that have no key go to the child `other`.
    """
    sort_keys(keys, count, ordered)
    has_missing = count > 0 and ordered[0] >> 32 == 0
    missing = ordered[0] & PAYLOAD if has_missing else other
    listed = ordered[int(has_missing) : count]
    if n_children == 2 and n_levels <= MASK_LEVELS:
        mask = other * ((2 << MASK_LEVELS) - 1)
        for key in listed:
            keep_rolled()
            mask ^= 1 << ((key >> 32) - 1)
        node.kind, node.cut, node.missing = MASK, mask, missing
        return used
    node.kind, node.cut, node.missing = LIST, used, 0
    routes[used], routes[used + 1], routes[used + 2], routes[used + 3] = (
        n_children,
        missing,
        other,
        len(listed),
    )
    used += LIST_HEADER
    for i in range(len(listed)):
        routes[used + i], routes[used + len(listed) + i] = (listed[i] >> 32) - 1, listed[i] & PAYLOAD
    return used + 2 * len(listed)


@inlined
def _list_smaller_children(
    column: Array, rows: Array, records: Array, record: Search, keys: Array, seen: Array
) -> int:
    """A key for each code outside the largest child. Gives their count."""
    count = 0
    for child in range(signed(record.n_children)):
        own = records[record.child + child]
        for row in rows[own.start : own.start if child == record.below else own.end]:
            keep_rolled()
            code = column[row]
            keys[unsigned(count)] = (signed(code) << 32) | child
            count += 1 - seen[code]
            seen[code] = 1
    for i in range(count):
        keep_rolled()
        seen[keys[i] >> 32] = 0
    return count


@inlined
def _place_cuts(
    features: Floats, kinds: Array, bounds: Floats, records: Array, places: Array, nodes: Array
) -> None:
    """In a loop of their own, the values beside the cuts can be prefetched."""
    for i in range(len(places)):
        ahead, record = records[places[min(i + 8, len(places) - 1)]], records[places[i]]
        prefetch(features, ahead.column * features.shape[1] + ahead.below)
        prefetch(features, ahead.column * features.shape[1] + ahead.above)
        column, cut = record.column, np.inf
        if record.above != NONE_ABOVE:
            below = bounds[column, record.below, 1] if bounds.shape[1] else features[column, record.below]
            above = bounds[column, record.above, 0] if bounds.shape[1] else features[column, record.above]
            cut = cut_between(below, above, kinds[column])
        nodes[record.depth].cut = cut


@entry
def assemble(
    features: Floats,
    order: Array,
    bounds: Floats,
    codes: Array,
    kinds: Array,
    rows: Array,
    records: Array,
    best_first: bool,
    nodes: Array,
    routes: Array,
    row_ranges: Array,
    leaves: Array,
    queue: Array,
    cut_records: Array,
    keys: Array,
    ordered: Array,
    seen: Array,
) -> tuple[int, int]:
    """Number the records, and write their tests, each leaf's rows and, unless `leaves` is empty, each row's leaf.

    `order` is the table's, or empty. Gives the number of leaves, and how much of `routes` is used.
    """
    first, n_siblings = ROOT, 1
    n_nodes = n_leaves = n_queued = n_cuts = used = signed(0)
    while True:
        for place in range(first, first + n_siblings):
            record, node = records[place], nodes[n_nodes]
            if record.is_split:
                record.depth = n_nodes  # The depth is no longer needed, so the field holds the node's number.
                push(queue, n_queued, place, records, best_first)
                n_queued += 1
            else:
                node.cut, node.child, node.column, node.kind, node.missing = 0.0, 0, -1, LEAF, 0
                row_range, n_leaves = row_ranges[n_leaves], n_leaves + 1
                row_range[0], row_range[1], row_range[2] = n_nodes, record.start, record.end
                for row in rows[record.start : record.end * (len(leaves) > 0)]:
                    leaves[order[row] if len(order) else signed(row)] = n_nodes
            n_nodes += 1
        if n_queued == 0:
            _place_cuts(features, kinds, bounds, records, cut_records[:n_cuts], nodes)
            return n_leaves, used
        cut_records[n_cuts] = pop(queue, n_queued, records, best_first)
        record = records[cut_records[n_cuts]]
        n_queued, first, n_siblings = n_queued - 1, signed(record.child), signed(record.n_children)
        node, n_levels = nodes[record.depth], signed(kinds[record.column])
        node.child, node.column, node.kind, node.missing = n_nodes, record.column, CUT, record.missing
        if n_levels > 0:
            count = _list_smaller_children(codes[record.column], rows, records, record, keys, seen)
            used = write_levels(node, n_levels, n_siblings, record.below, keys, count, ordered, routes, used)
        else:
            if len(order) and not bounds.shape[1] and record.above != NONE_ABOVE:
                record.below, record.above = order[record.below], order[record.above]
            n_cuts += 1
