"""Growing and packing many trees in one kernel call.

Python's work between two small trees would take as long as growing one, and would hold up the other threads.
"""

import numpy as np

from core.arrays import Array, Floats, Ints
from core.runtime.compiling import boolean, inlined, kernel, signed
from core.tree.ensemble import TreeEnsemble, pack
from core.tree.grow.assembly import assemble
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.frontier import NODE_RECORD, ROOT
from core.tree.grow.node_loop import Scratch, grow_branch, init_root
from core.tree.grow.options import NO_LIMIT, Growth
from core.tree.grow.twins import merge_twins, part_twins
from core.tree.node_statistics import fill_impurities, measure_branches, measure_leaves
from core.tree.search.sorting import PADDING


def grow_batch(
    table: CodedTable,
    y: Floats,
    width: int,
    growth: Growth,
    weights: Floats,
    seeds: Ints,
    columns: Ints,
    firsts: Array,
    votes: bool = False,
) -> TreeEnsemble:
    """The trees that `Grower.grow` gives, depth first, for each of `weights`, `seeds` and `columns` in turn.

    `y` is from `checked_outcome`. It and `weights` are in the order of the table's codes. `firsts` is from
    `first_twins`; merged rows draw other random columns. With `votes`, a leaf's
    value is all for its most common class, and tied classes divide the vote.
    """
    scratch = Scratch.of(len(y), table.n_codes, width, len(table.kinds))
    growth.write(scratch.searches[0], width)
    most_leaves = growth.most_leaves(len(y))
    room = TreeEnsemble.room(len(seeds), 2 * most_leaves * len(seeds), most_leaves * len(seeds), width)
    routes = _grow_trees(
        (table.features, table.moved_rows, table.bounds, table.codes, table.kinds),
        y,
        weights,
        (seeds % 2**63).astype(np.int64),
        columns,
        votes,
        (firsts, np.zeros((3, len(firsts))), *np.empty((3, len(firsts) + 1), np.uint32)),
        scratch,
        np.empty(len(y) + 1, np.uint32),
        np.empty(2 * len(y), NODE_RECORD),
        np.empty((most_leaves, 3), np.uint32),
        tuple(np.empty((2, most_leaves), np.uint32)),
        tuple(np.zeros((3, table.n_codes + PADDING), np.int64)),
        (room.nodes, room.impurity, room.leaf_rows, room.leaf_weights, room.outputs, room.starts),
    )
    return room.filled(routes)


@inlined
def _cast_votes(shares: Floats) -> None:
    for node in range(len(shares)):
        most, n_winners = 0.0, 0
        for share in shares[node]:
            most, n_winners = max(most, share), 1 if share > most else n_winners + (share == most)
        for k in range(shares.shape[1]):
            shares[node, k] = (shares[node, k] == most) / n_winners


@kernel
def _grow_trees(
    table: tuple[Array, ...],
    y: Floats,
    all_weights: Floats,
    seeds: Ints,
    columns: Ints,
    votes: bool,
    twins: tuple[Array, ...],
    scratch: Scratch,
    rows: Array,
    records: Array,
    row_ranges: Array,
    queues: tuple[Array, ...],
    level_keys: tuple[Array, ...],
    room: tuple[Array, ...],
) -> Array:
    """Fill the arrays of `room`, and give the routes, whose size is not known beforehand."""
    features, order, bounds, codes, kinds = table
    all_nodes, all_impurity, leaf_rows, leaf_weights, outputs, starts = room
    firsts, merged, drawn, twin_starts, twin_places = twins
    means, totals, counts = merged[0], merged[1], merged[2]
    routes, first, n_routes = np.empty(0, np.int32), 0, 0
    for tree in range(len(seeds)):
        weights = all_weights[tree]
        all_weight = init_root(weights, drawn if len(firsts) else rows, records)
        n_drawn = records[ROOT].end
        if len(firsts):
            merge_twins(firsts, drawn[:n_drawn], y, weights, merged)
            init_root(totals, rows, records)
        n_below, route_size = grow_branch(
            codes,
            kinds,
            bounds.size > 0,
            means if len(firsts) else y,
            totals if len(firsts) else weights,
            counts,
            rows,
            records,
            signed(ROOT),
            signed(NO_LIMIT),
            columns[tree],
            all_weight,
            seeds[tree],
            scratch,
        )
        if n_routes + route_size > len(routes):
            earlier, routes = routes, np.empty(2 * n_routes + route_size, np.int32)
            for at in range(n_routes):
                routes[at] = earlier[at]
        size, own_routes = 1 + n_below, routes[n_routes:]
        nodes, impurity = all_nodes[first : first + size], all_impurity[first : first + size]
        n_leaves, used = assemble(
            features,
            order,
            bounds,
            codes,
            kinds,
            rows,
            records,
            boolean(False),
            nodes,
            own_routes,
            row_ranges,
            rows[:0],
            *queues,
            *level_keys,
        )
        if len(firsts):
            part_twins(firsts, drawn[:n_drawn], counts, row_ranges[:n_leaves], rows, twin_starts, twin_places)
        n_rows, weight, value = np.empty(size, np.int32), np.empty(size), np.zeros((size, outputs.shape[1]))
        measure_leaves(row_ranges[:n_leaves], rows, y, weights, n_rows, weight, value, impurity)
        measure_branches(nodes, own_routes, n_rows, weight, value, impurity)
        if value.shape[1] > 1:
            fill_impurities(value, scratch.searches[0].criterion, impurity)
        if votes:
            _cast_votes(value)
        pack(nodes, used, n_rows, weight, value, all_nodes, leaf_rows, leaf_weights, outputs, starts[tree:])
        first, n_routes = first + size, n_routes + used
    return routes[:n_routes]
