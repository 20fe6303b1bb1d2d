"""From drafts to the nodes of a `Tree`."""

import numpy as np

from core.arrays import Array, Floats
from core.runtime.compiling import entry, inlined, inner, signed, unsigned
from core.runtime.intrinsics import prefetch
from core.tree.grow.frontier import NONE_ABOVE, ROOT, pop, push
from core.tree.routing import CUT, LEAF, LIST, LIST_HEADER, MASK, MASK_LEVELS
from core.tree.search.gain import Search
from core.tree.search.sorting import OWNER, sort_keys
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
    missing = ordered[0] & OWNER if has_missing else other
    listed = ordered[int(has_missing) : count]
    if n_children == 2 and n_levels <= MASK_LEVELS:
        mask = other * ((2 << MASK_LEVELS) - 1)
        for key in listed:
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
        routes[used + i], routes[used + len(listed) + i] = (listed[i] >> 32) - 1, listed[i] & OWNER
    return used + 2 * len(listed)


@inlined
def _list_smaller_children(
    column: Array, rows: Array, drafts: Array, draft: Search, keys: Array, seen: Array
) -> int:
    """A key for each code outside the largest child. Gives their count."""
    count = 0
    for child in range(signed(draft.n_children)):
        own = drafts[draft.child + child]
        for row in rows[own.start : own.start if child == draft.below else own.end]:
            code = column[row]
            keys[unsigned(count)] = (signed(code) << 32) | child
            count += 1 - seen[code]
            seen[code] = 1
    for i in range(count):
        seen[keys[i] >> 32] = 0
    return count


@inlined
def _place_cuts(
    cells: Floats, kinds: Array, bounds: Floats, drafts: Array, places: Array, nodes: Array
) -> None:
    """In a loop of their own, the values beside the cuts can be asked for before they are needed."""
    for i in range(len(places)):
        ahead, draft = drafts[places[min(i + 8, len(places) - 1)]], drafts[places[i]]
        prefetch(cells, ahead.column * cells.shape[1] + ahead.below)
        prefetch(cells, ahead.column * cells.shape[1] + ahead.above)
        column, cut = draft.column, np.inf
        if draft.above != NONE_ABOVE:
            below = bounds[column, draft.below, 1] if bounds.shape[1] else cells[column, draft.below]
            above = bounds[column, draft.above, 0] if bounds.shape[1] else cells[column, draft.above]
            cut = cut_between(below, above, kinds[column])
        nodes[draft.depth].cut = cut


@entry
def assemble(
    cells: Floats,
    order: Array,
    bounds: Floats,
    codes: Array,
    kinds: Array,
    rows: Array,
    drafts: Array,
    best_first: bool,
    nodes: Array,
    routes: Array,
    stretches: Array,
    leaves: Array,
    queue: Array,
    cut_drafts: Array,
    keys: Array,
    ordered: Array,
    seen: Array,
) -> tuple[int, int]:
    """Number the drafts, and write their tests, each leaf's rows and, if `leaves` has room, each row's leaf.

    `order` is the table's, or empty. Gives the number of leaves, and how much of `routes` is used.
    """
    first, n_siblings, n_nodes, n_leaves, n_queued, n_cuts, used = ROOT, 1, 0, 0, 0, 0, 0
    while True:
        for place in range(first, first + n_siblings):
            draft, node = drafts[place], nodes[n_nodes]
            if draft.is_split:
                draft.depth = n_nodes  # Its depth has served, and the field now keeps its number.
                push(queue, n_queued, place, drafts, best_first)
                n_queued += 1
            else:
                node.cut, node.child, node.column, node.kind, node.missing = 0.0, 0, -1, LEAF, 0
                stretch, n_leaves = stretches[n_leaves], n_leaves + 1
                stretch[0], stretch[1], stretch[2] = n_nodes, draft.start, draft.end
                for row in rows[draft.start : draft.end * (len(leaves) > 0)]:
                    leaves[order[row] if len(order) else signed(row)] = n_nodes
            n_nodes += 1
        if n_queued == 0:
            _place_cuts(cells, kinds, bounds, drafts, cut_drafts[:n_cuts], nodes)
            return n_leaves, used
        cut_drafts[n_cuts] = pop(queue, n_queued, drafts, best_first)
        draft = drafts[cut_drafts[n_cuts]]
        n_queued, first, n_siblings = n_queued - 1, signed(draft.child), signed(draft.n_children)
        node, n_levels = nodes[draft.depth], signed(kinds[draft.column])
        node.child, node.column, node.kind, node.missing = n_nodes, draft.column, CUT, draft.missing
        if n_levels > 0:
            count = _list_smaller_children(codes[draft.column], rows, drafts, draft, keys, seen)
            used = write_levels(node, n_levels, n_siblings, draft.below, keys, count, ordered, routes, used)
        else:
            if len(order) and not bounds.shape[1] and draft.above != NONE_ABOVE:
                draft.below, draft.above = order[draft.below], order[draft.above]
            n_cuts += 1
