"""The figures of a tree's nodes, from the rows in its leaves."""

from dataclasses import replace

import numpy as np
from scipy.special import entr

from core.arrays import Array, Floats, Ints
from core.data.dataset import Dataset
from core.tree.compiling import entry, unsigned
from core.tree.routing import LEAF, LIST
from core.tree.structure import Tree


def class_impurity(shares: Floats, criterion: str) -> Floats:
    """The impurity of each row of class shares: "gini", "entropy" (in bits) or "misclassification"."""
    if criterion == "entropy":
        return entr(shares).sum(axis=-1) / np.log(2)
    if criterion == "misclassification":
        return 1 - shares.max(axis=-1)
    return 1 - np.einsum("...k,...k->...", shares, shares)


@entry
def _tally_leaves(
    leaves: Array, y: Floats, weights: Floats, n_rows: Array, weight: Floats, value: Floats, spread: Floats
) -> None:
    """Add each row to its leaf. Means move by Welford's rule, which keeps a constant leaf's mean exact."""
    for row in range(len(leaves)):
        leaf, w = leaves[row], weights[row]
        if w > 0:
            n_rows[leaf] += 1
            weight[leaf] += w
            if value.shape[1] > 1:
                value[leaf, unsigned(y[row])] += w
            else:
                step = y[row] - value[leaf, 0]
                value[leaf, 0] += step * (w / weight[leaf])
                spread[leaf] += w * step * (y[row] - value[leaf, 0])


@entry
def tally_branches(
    nodes: Array, routes: Array, n_rows: Array, weight: Floats, value: Floats, spread: Floats
) -> None:
    """Add each child to its parent, from the bottom up."""
    for parent in range(len(nodes) - 1, -1, -1):
        node = nodes[parent]
        count = 0 if node.kind == LEAF else routes[int(node.cut)] if node.kind == LIST else 2
        for child in range(node.child, node.child + count):
            before = weight[parent]
            n_rows[parent] += n_rows[child]
            weight[parent] += weight[child]
            if value.shape[1] > 1:
                for k in range(value.shape[1]):
                    value[parent, k] += value[child, k]
            elif weight[child] > 0:
                step, share = value[child, 0] - value[parent, 0], weight[child] / weight[parent]
                value[parent, 0] += step * share
                spread[parent] += spread[child] + before * share * step * step


def tallied(
    nodes: Array, routes: Array, leaves: Ints, y: Floats, weights: Floats, width: int, criterion: str
) -> Tree:
    """The tree with these tests, and the figures of rows whose leaves are known."""
    size = len(nodes)
    n_rows, weight, spread = np.zeros(size, np.int32), np.zeros(size), np.zeros(size)
    value = np.zeros((size, width))
    _tally_leaves(leaves.view(np.uint32), y, weights, n_rows, weight, value, spread)
    tally_branches(nodes, routes, n_rows, weight, value, spread)
    divisor = np.maximum(weight, np.finfo(np.float64).tiny)
    if width == 1:
        return Tree(nodes, routes, n_rows, weight, value, np.divide(spread, divisor, out=spread))
    value /= divisor[:, None]
    return Tree(nodes, routes, n_rows, weight, value, class_impurity(value, criterion))


def measured(tree: Tree, data: Dataset, criterion: str = "gini") -> Tree:
    """The same tests, with the figures of `data`. A node that no row reaches gets its parent's value."""
    y, ones = np.require(data.y, np.float64, ["C", "W"]), np.ones(len(data))
    tree = tallied(tree.nodes, tree.routes, tree.apply(data.X), y, ones, data.outcome.width, criterion)
    for node in np.flatnonzero(tree.n_rows[1:] == 0) + 1:
        tree.value[node] = tree.value[tree.parents[node]]
    return replace(tree, impurity=np.where(tree.n_rows > 0, tree.impurity, 0.0))
