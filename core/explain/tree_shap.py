"""Exact Shapley values of a sum of trees (TreeSHAP), in one pass over the nodes.

Not knowing a column means following every child of its splits, each by its share of the training rows.
On the path to a leaf, let `share` be the product of those shares for one column, and `follows` be 1 if
the row takes all of that column's edges, else 0. The leaf then gives the column

    value * (follows - share) * integral over t from 0 to 1 of the other columns' (share (1 - t) + follows t).

The integrand is a polynomial, so Gauss-Legendre points integrate it exactly. Products are carried down the
tree and sums come back up. Where a column recurs on a path, its earlier factor is divided out.
"""

from functools import cache

import numpy as np

from core.arrays import Array, Floats
from core.explain.tree_sum import TreeSum, leaf_output
from core.runtime.compiling import inlined, kernel, signed
from core.runtime.threads import Progress, parallel_map, quiet, steps_of
from core.tree.ensemble import TreeEnsemble
from core.tree.routing import LEAF, LIST, child_of

_MOST_POINTS = 64
"""Exact for 128 different columns on one path, and within rounding well beyond."""
_NODES_PER_TASK = 100_000


def tree_shap(
    trees: TreeSum, row: Floats, score: int | None = None, progress: Progress = quiet, by_weight: bool = False
) -> tuple[Floats, Floats]:
    """The scores with nothing known, and columns by scores of SHAP values. Given `score`, only that one is set.

    A leaf's cover is its training rows, or their weight.
    """
    shap_values = np.zeros((len(row) + 1, trees.width))
    wanted = range(trees.width) if score is None else [score]
    for k, step in zip(wanted, steps_of(progress, len(wanted)), strict=True):
        ensemble, scales, first = list(trees.parts())[k // trees.ensembles[0].width]
        cover = ensemble.leaf_weights if by_weight else ensemble.leaf_rows
        shap_values[:, k] = _of_ensemble(ensemble, cover, scales, k - first, np.array(row), step)
    return trees.base + shap_values[-1], shap_values[:-1]


def _of_ensemble(
    ensemble: TreeEnsemble, cover: Array, scales: Floats, output: int, row: Floats, progress: Progress
) -> Floats:
    """Each column's SHAP value, and last the mean."""
    rules = _quadrature(min((len(row) + 1) // 2, _MOST_POINTS))
    step = max(_NODES_PER_TASK * len(ensemble) // max(len(ensemble.nodes), 1), 1)

    def work(start: int) -> Floats:
        starts, own_scales = ensemble.starts[start : start + step + 1], scales[start : start + step]
        return _add_trees(
            ensemble.nodes,
            ensemble.routes,
            ensemble.outputs,
            cover,
            starts,
            own_scales,
            output,
            row,
            rules,
        )

    return sum(parallel_map(work, range(0, len(ensemble), step), progress), np.zeros(len(row) + 1))


@cache
def _quadrature(most: int) -> Floats:
    """For each number of points up to `most`, the points and their weights on 0 to 1."""
    rules = np.zeros((most + 1, 2, most))
    for count in range(1, most + 1):
        points, weights = np.polynomial.legendre.leggauss(count)
        rules[count, :, :count] = (points + 1) / 2, weights / 2
    return rules


@inlined
def _past_children(nodes: Array, routes: Array, node: int) -> int:
    count = routes[signed(nodes[node].cut)] if nodes[node].kind == LIST else 2
    return signed(nodes[node].child) + count


@inlined
def _count_rows(nodes: Array, routes: Array, leaf_rows: Array, rows: Floats, heights: Array) -> None:
    """Set each node's training rows, and the length of the longest path below it."""
    leaf = len(leaf_rows)
    for node in range(len(nodes) - 1, -1, -1):
        rows[node], heights[node] = 0.0, 0
        if nodes[node].kind == LEAF:
            leaf -= 1
            rows[node] = leaf_rows[leaf]
            continue
        for child in range(signed(nodes[node].child), _past_children(nodes, routes, node)):
            rows[node] += rows[child]
            heights[node] = max(heights[node], heights[child] + 1)


@kernel
def _add_trees(
    all_nodes: Array,
    all_routes: Array,
    all_outputs: Floats,
    leaf_rows: Array,
    starts: Array,
    scales: Floats,
    output: int,
    row: Floats,
    rules: Floats,
) -> Floats:
    shap_values = np.zeros(len(row) + 1)
    for tree in range(len(scales)):
        start, stop = starts[tree], starts[tree + 1]
        nodes, routes, outputs = (
            all_nodes[start[0] : stop[0]],
            all_routes[start[1] :],
            all_outputs[start[3] :],
        )
        rows, heights = np.empty(len(nodes)), np.empty(len(nodes), np.int64)
        _count_rows(nodes, routes, leaf_rows[start[2] : stop[2]], rows, heights)
        n_points = min(heights[0] // 2 + 1, len(rules) - 1)
        path = np.empty((heights[0] + 1, 2), np.int64)
        along = np.empty((heights[0] + 1, 3, n_points))
        before = np.empty((heights[0] + 1, 3))
        columns = np.empty((len(row), 2))
        value = (outputs, output, scales[tree])
        _walk(nodes, routes, rows, value, row, rules[n_points], (path, along, before, columns), shap_values)
    return shap_values


@inlined
def _walk(
    nodes: Array,
    routes: Array,
    rows: Floats,
    value: tuple[Floats, int, float],
    row: Floats,
    rule: Floats,
    scratch: tuple[Array, Floats, Floats, Floats],
    shap_values: Floats,
) -> None:
    """Depth first through one tree.

    For each depth, `path` has the node and its next child; `along` has, at each point, the product of the
    path's factors, the sum over the leaves below, and the edge's multiplier for that sum; `before` has the
    edge's column as it stood above, and the chance of getting here with nothing known. `columns` has each
    column's `share` and `follows` so far.
    """
    outputs, output, scale = value
    path, along, before, columns = scratch
    n_points, depth = along.shape[2], 0
    for j in range(len(columns)):
        columns[j, 0], columns[j, 1] = 1.0, 1.0
    for q in range(n_points):
        along[0, 0, q], along[0, 1, q] = 1.0, 0.0
    path[0, 0], path[0, 1], before[0, 2] = 0, nodes[0].child, 1.0
    while True:
        node, child = path[depth, 0], path[depth, 1]
        if nodes[node].kind == LEAF:
            amount = scale * leaf_output(nodes[node].cut, outputs, output)
            shap_values[len(row)] += amount * before[depth, 2]
            for q in range(n_points):
                along[depth, 1, q] = amount * along[depth, 0, q]
        elif child < _past_children(nodes, routes, node):
            path[depth, 1] += 1
            j = nodes[node].column
            old_share, old_follows = columns[j, 0], columns[j, 1]
            taken = 1.0 if signed(child_of(nodes[node], routes, row[j])) == child else 0.0
            # Below a node that no training row reaches, only the row's own way is left.
            part = rows[child] / rows[node] if rows[node] else taken
            share, follows = old_share * part, old_follows * taken
            if share or follows:
                depth += 1
                path[depth, 0], path[depth, 1] = child, nodes[child].child
                before[depth, 0], before[depth, 1] = old_share, old_follows
                before[depth, 2] = before[depth - 1, 2] * part
                columns[j, 0], columns[j, 1] = share, follows
                for q in range(n_points):
                    new = share + (follows - share) * rule[0, q]
                    undo = 1 / (old_share + (old_follows - old_share) * rule[0, q])
                    along[depth, 0, q], along[depth, 1, q] = along[depth - 1, 0, q] * new * undo, 0.0
                    along[depth, 2, q] = (follows - share) / new - (old_follows - old_share) * undo
            continue
        if depth == 0:
            return
        j, contribution = nodes[path[depth - 1, 0]].column, 0.0
        for q in range(n_points):
            contribution += rule[1, q] * along[depth, 1, q] * along[depth, 2, q]
            along[depth - 1, 1, q] += along[depth, 1, q]
        shap_values[j] += contribution
        columns[j, 0], columns[j, 1] = before[depth, 0], before[depth, 1]
        depth -= 1
