"""The figures of a tree's nodes, from the rows in its leaves."""

import math
from dataclasses import replace

import numpy as np

from core.arrays import Array, Floats, Ints
from core.data.dataset import Dataset
from core.runtime.compiling import entry, inlined, unsigned
from core.runtime.loops import keep_rolled
from core.tree.grow.options import criterion_code
from core.tree.routing import LEAF, LIST
from core.tree.search.gain import ENTROPY, MISCLASSIFICATION
from core.tree.tree import Tree


@entry
def fill_impurities(shares: Floats, criterion: int, impurity: Floats) -> None:
    for node in range(len(shares)):
        squares = most = bits = 0.0
        for k in range(shares.shape[1]):
            keep_rolled()
            share = shares[node, k]
            squares, most = squares + share * share, max(most, share)
            if criterion == ENTROPY and share > 0:
                bits -= share * math.log2(share)
        impurity[node] = (
            bits if criterion == ENTROPY else 1 - (most if criterion == MISCLASSIFICATION else squares)
        )


def class_impurity(shares: Floats, criterion: str) -> Floats:
    """The impurity of each row of class shares: "gini", "entropy" (in bits) or "misclassification"."""
    impurity = np.empty(shares.shape[:-1])
    table = np.require(shares.reshape(-1, shares.shape[-1]), np.float64, ["C", "W"])
    fill_impurities(table, criterion_code(criterion), impurity.reshape(-1))
    return impurity


@inlined
def _measure_leaf(rows: Array, y: Floats, weights: Floats, value: Floats) -> tuple[float, float]:
    """Fill `value` with the mean or each class's weight, and give the rows' weight and their variance."""
    weight = total = squares = 0.0
    if len(value) > 1:
        for row in rows:
            keep_rolled()
            weight += weights[row]
            value[unsigned(y[row])] += weights[row]
        return weight, 0.0
    # Measured from one of its own values, a constant leaf's mean is exact.
    origin = y[rows[0]]
    for row in rows:
        keep_rolled()
        part = weights[row] * (y[row] - origin)
        weight, total, squares = weight + weights[row], total + part, squares + part * (y[row] - origin)
    value[0] = origin + total / weight
    return weight, max(squares - total * total / weight, 0.0) / weight


@entry
def measure_leaves(
    row_ranges: Array,
    rows: Array,
    y: Floats,
    weights: Floats,
    n_rows: Array,
    weight: Floats,
    value: Floats,
    variance: Floats,
) -> None:
    for at in range(len(row_ranges)):
        leaf, own = row_ranges[at, 0], rows[row_ranges[at, 1] : row_ranges[at, 2]]
        n_rows[leaf] = len(own)
        weight[leaf], variance[leaf] = _measure_leaf(own, y, weights, value[leaf])


@entry
def measure_branches(
    nodes: Array, routes: Array, n_rows: Array, weight: Floats, value: Floats, variance: Floats
) -> None:
    """Give each inner node the figures of its children together, from the bottom up."""
    for parent in range(len(nodes) - 1, -1, -1):
        node = nodes[parent]
        if node.kind == LEAF:
            continue
        first, count = node.child, routes[int(node.cut)] if node.kind == LIST else 2
        rows, total, spread = 0, 0.0, 0.0
        for child in range(first, first + count):
            keep_rolled()
            rows, total = rows + n_rows[unsigned(child)], total + weight[unsigned(child)]
        n_rows[parent], weight[parent] = rows, total
        if value.shape[1] > 1:
            for child in range(first, first + count):
                for k in range(value.shape[1]):
                    keep_rolled()
                    value[parent, k] += value[unsigned(child), k]
        elif total > 0:
            origin, shift = value[first, 0], 0.0
            for child in range(first, first + count):
                keep_rolled()
                shift += weight[unsigned(child)] * (value[unsigned(child), 0] - origin)
            value[parent, 0] = origin + shift / total
            for child in range(first, first + count):
                keep_rolled()
                apart = value[unsigned(child), 0] - value[parent, 0]
                spread += weight[unsigned(child)] * (variance[unsigned(child)] + apart * apart)
            variance[parent] = spread / total
    # Classes become shares last, so that those with equal weights stay exactly tied.
    for at in range(len(nodes) * (value.shape[1] > 1)):
        for k in range(value.shape[1]):
            keep_rolled()
            value[at, k] /= weight[at] if weight[at] > 0 else 1.0


def with_figures(
    nodes: Array,
    routes: Array,
    row_ranges: Array,
    rows: Array,
    y: Floats,
    weights: Floats,
    width: int,
    criterion: str,
) -> Tree:
    """The tree with these tests. Each of `row_ranges` is a leaf, and where its `rows` start and end."""
    size = len(nodes)
    n_rows, weight = np.zeros(size, np.int32), np.zeros(size)
    value, impurity = np.zeros((size, width)), np.zeros(size)
    measure_leaves(row_ranges, rows, y, weights, n_rows, weight, value, impurity)
    measure_branches(nodes, routes, n_rows, weight, value, impurity)
    if width > 1:
        fill_impurities(value, criterion_code(criterion), impurity)
    return Tree(nodes, routes, n_rows, weight, value, impurity)


def tallied(
    nodes: Array, routes: Array, leaves: Ints, y: Floats, weights: Floats, width: int, criterion: str
) -> Tree:
    """The tree with these tests, and the figures of rows whose leaves are known."""
    rows = np.flatnonzero(weights > 0).astype(np.uint32)
    leaves = leaves[rows].astype(np.min_scalar_type(len(nodes)))  # Short integers sort in linear time.
    counts = np.bincount(leaves, minlength=len(nodes))
    row_ranges = np.column_stack([np.arange(len(nodes)), counts.cumsum() - counts, counts.cumsum()])[
        counts > 0
    ]
    rows, y = rows[leaves.argsort(kind="stable")], np.require(y, np.float64, ["C", "W"])
    return with_figures(nodes, routes, row_ranges.astype(np.uint32), rows, y, weights, width, criterion)


def in_cases(tree: Tree, data: Dataset) -> Tree:
    """`tree`, grown or tallied with the weights of `data`. Under a count, its `n_rows` become cases."""
    if not data.counted:
        return tree
    cases = tree.weight
    if data.outcome.recast:  # Its weights hold a precision too.
        leaves = tree.apply(data.X)
        counts, weights = (
            tallied(tree.nodes, tree.routes, leaves, data.y, each, 1, "squared_error").weight
            for each in (data.cases, data.w)
        )
        cases = cases * counts / np.where(weights, weights, 1)
    return replace(tree, n_rows=np.rint(cases).astype(np.int64))


def measured(tree: Tree, data: Dataset, criterion: str = "gini") -> Tree:
    """The same tests, with the figures of `data`. A node that no row reaches gets its parent's value."""
    leaves, weights = tree.apply(data.X), np.require(data.w, np.float64, ["C", "W"])
    tree = tallied(tree.nodes, tree.routes, leaves, data.y, weights, data.outcome.width, criterion)
    for node in np.flatnonzero(tree.n_rows[1:] == 0) + 1:
        tree.value[node], tree.impurity[node] = tree.value[tree.parents[node]], 0
    return in_cases(tree, data)
