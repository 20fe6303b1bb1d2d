"""From drafts to the nodes of a `Tree`."""

from core.arrays import Array
from core.tree.compiling import entry, inlined, inner, signed, unsigned
from core.tree.frontier import ROOT, next_sibling, pop, push
from core.tree.routing import CUT, LEAF, LIST, LIST_HEADER, MASK, MASK_LEVELS
from core.tree.scanning import Search
from core.tree.sorting import OWNER, sort_keys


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
) -> tuple[int, int]:
    """A key for each code outside the largest child. Gives their count, and which child is the largest."""
    place, count, largest = signed(draft.child), 0, 0
    for child in range(signed(draft.n_children)):
        if drafts[place].start == draft.cut:
            largest = child
        else:
            for row in rows[drafts[place].start : drafts[place].end]:
                code = column[row]
                keys[unsigned(count)] = (signed(code) << 32) | child
                count += 1 - seen[code]
                seen[code] = 1
        place = next_sibling(drafts, place)
    for i in range(count):
        seen[keys[i] >> 32] = 0
    return count, largest


@entry
def assemble(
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
    keys: Array,
    ordered: Array,
    seen: Array,
) -> tuple[int, int]:
    """Number the drafts, and write their tests, each leaf's rows and, if `leaves` has room, each row's leaf.

    Gives the number of leaves, and how much of `routes` is used.
    """
    place, n_siblings, n_nodes, n_leaves, n_queued, used = ROOT, 1, 0, 0, 0, 0
    while True:
        for _ in range(n_siblings):
            draft, node = drafts[place], nodes[n_nodes]
            if draft.is_split:
                draft.depth = n_nodes  # Its depth has served, and the field now keeps its number.
                push(queue, n_queued, place, drafts, best_first)
                n_queued += 1
            else:
                node.cut, node.child, node.column, node.kind, node.missing = 0.0, 0, -1, LEAF, 0
                stretches[n_leaves, 0], stretches[n_leaves, 1], stretches[n_leaves, 2] = (
                    n_nodes,
                    draft.start,
                    draft.end,
                )
                n_leaves += 1
                for row in rows[draft.start : draft.end * (len(leaves) > 0)]:
                    leaves[row] = n_nodes
            place, n_nodes = next_sibling(drafts, place), n_nodes + 1
        if n_queued == 0:
            return n_leaves, used
        draft = drafts[pop(queue, n_queued, drafts, best_first)]
        n_queued, place, n_siblings = n_queued - 1, signed(draft.child), signed(draft.n_children)
        node, n_levels = nodes[draft.depth], signed(kinds[draft.column])
        node.cut, node.child, node.column = draft.cut, n_nodes, draft.column
        node.kind, node.missing = CUT, draft.missing
        if n_levels > 0:
            count, largest = _list_smaller_children(codes[draft.column], rows, drafts, draft, keys, seen)
            used = write_levels(node, n_levels, n_siblings, largest, keys, count, ordered, routes, used)
