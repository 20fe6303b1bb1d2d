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


@inlined
def _fits_mask(n_levels: int, n_children: int) -> bool:
    return n_children == 2 and 0 < n_levels <= MASK_LEVELS


@inlined
def _write_mask(node: Search, other: int, codes: int) -> None:
    """`codes` has a bit for each code that does not go to the child `other`."""
    node.kind, node.missing = MASK, other ^ (codes & 1)
    node.cut = (other * ((2 << MASK_LEVELS) - 1)) ^ (codes >> 1)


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
    if _fits_mask(n_levels, n_children):
        codes = signed(0)
        for i in range(count):
            keep_rolled()
            codes |= 1 << (keys[i] >> 32)
        _write_mask(node, other, codes)
        return used
    sort_keys(keys, count, ordered)
    has_missing = count > 0 and ordered[0] >> 32 == 0
    missing = ordered[0] & PAYLOAD if has_missing else other
    listed = ordered[int(has_missing) : count]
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
        # Whether a node is a leaf is unpredictable. So each is written as both, and counted as what it is.
        for place in range(first, first + n_siblings):
            keep_rolled()
            record, node, row_range = (
                records[unsigned(place)],
                nodes[unsigned(n_nodes)],
                row_ranges[unsigned(n_leaves)],
            )
            node.cut, node.child, node.column, node.kind, node.missing = 0.0, 0, -1, LEAF, 0
            row_range[0], row_range[1], row_range[2] = n_nodes, record.start, record.end
            # The depth is no longer needed, so the field holds the node's number.
            record.depth, queue[unsigned(n_queued)], is_split = n_nodes, place, signed(record.is_split)
            if best_first and is_split:
                push(queue, n_queued, place, records)
            if len(leaves) and not is_split:
                for row in rows[record.start : record.end]:
                    leaves[order[row] if len(order) else signed(row)] = n_nodes
            n_nodes, n_queued, n_leaves = n_nodes + 1, n_queued + is_split, n_leaves + 1 - is_split
        if n_queued == 0:
            _place_cuts(features, kinds, bounds, records, cut_records[:n_cuts], nodes)
            return n_leaves, used
        parent = pop(queue, n_queued, records) if best_first else signed(queue[unsigned(n_queued - 1)])
        record, cut_records[unsigned(n_cuts)] = records[unsigned(parent)], parent
        n_queued, first, n_siblings = n_queued - 1, signed(record.child), signed(record.n_children)
        node, n_levels = nodes[record.depth], signed(kinds[unsigned(record.column)])
        node.child, node.column, node.kind, node.missing = n_nodes, record.column, CUT, record.missing
        if _fits_mask(n_levels, n_siblings):
            smaller, present = records[record.child + 1 - record.below], signed(0)
            column = codes[unsigned(record.column)]
            for at in range(smaller.start, smaller.end):
                keep_rolled()
                present |= 1 << (signed(column[rows[at]]) & 63)
            _write_mask(node, signed(record.below), present)
        elif n_levels > 0:
            count = _list_smaller_children(codes[record.column], rows, records, record, keys, seen)
            used = write_levels(node, n_levels, n_siblings, record.below, keys, count, ordered, routes, used)
        else:
            if len(order) and not bounds.shape[1] and record.above != NONE_ABOVE:
                record.below, record.above = order[record.below], order[record.above]
            n_cuts += 1
