"""The one tree format."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.arrays import Array, Floats, Ints, Mask
from core.conditions import Condition, Rule, merged
from core.data.schema import Schema
from core.tree.routing import BLOCK, LEAF, LIST, NODE, column_major, find_leaves
from core.tree.split import Split

_LEAF_NODE = np.array((0, 0, -1, LEAF, 0), NODE)
_FIGURES = ("n_rows", "weight", "value", "impurity")


@dataclass(frozen=True, eq=False)
class Tree:
    """Arrays with an entry a node. Never write to them: every change makes a new tree.

    The root is node 0. A split's children take the next free numbers, so they follow each other, come
    after their parent, and tell the order in which the splits were made.
    """

    nodes: Array
    """Each node's test, as `core.tree.routing.NODE` describes. `split` gives it in a readable form."""
    routes: Array
    n_rows: Ints
    """The training rows that reach the node. A row counts once, whatever its weight."""
    weight: Floats
    value: Floats
    """Nodes by estimates: the mean in one column, or each class's share."""
    impurity: Floats
    """Per unit of weight: the variance, Gini, entropy in bits or the share misclassified."""

    @classmethod
    def blank(cls, width: int, split: Split | None = None) -> "Tree":
        """A root, alone or with the children of `split`. `core.tree.node_statistics.measured` gives it figures."""
        size = 1 + (split.n_children if split else 0)
        nodes, routes = np.full(size, _LEAF_NODE), np.empty(0, np.int32)
        if split:
            nodes[:1], routes = split.encode()
        zeros = np.zeros(size)
        return cls(nodes, routes, np.zeros(size, np.int32), zeros, np.zeros((size, width)), zeros)

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def column(self) -> Ints:
        """The column that each node tests, or -1 at a leaf."""
        return self.nodes["column"]

    @cached_property
    def is_leaf(self) -> Mask:
        return self.nodes["kind"] == LEAF

    @cached_property
    def leaves(self) -> Ints:
        return np.flatnonzero(self.is_leaf)

    @property
    def n_leaves(self) -> int:
        return len(self.leaves)

    @cached_property
    def n_children(self) -> Ints:
        counts = np.where(self.is_leaf, np.int32(0), np.int32(2))
        listed = self.nodes["kind"] == LIST
        counts[listed] = self.routes[self.nodes["cut"][listed].astype(np.intp)]
        return counts

    @cached_property
    def split_order(self) -> Ints:
        """The nodes that are split, in the order in which that was done."""
        by_first_child = np.full(len(self), -1, np.int32)
        by_first_child[self.nodes["child"]] = np.arange(len(self), dtype=np.int32)
        return by_first_child[1:][by_first_child[1:] >= 0]

    @cached_property
    def parents(self) -> Ints:
        """Each node's parent, or -1 at the root."""
        return np.append(np.int32(-1), np.repeat(self.split_order, self.n_children[self.split_order]))

    @cached_property
    def depths(self) -> Ints:
        return self.sum_down(self.parents >= 0)

    @cached_property
    def gains(self) -> Floats:
        """How much each split lowers the sum of impurity times weight; 0 at a leaf."""
        return self.drops(self.impurity * self.weight)

    def drops(self, amounts: Floats) -> Floats:
        """Each node's amount less its children's. It is 0 at a leaf, and where only rounding parts them."""
        drop = amounts - np.bincount(self.parents[1:], amounts[1:], len(self))
        return np.where(self.is_leaf | (drop <= 1e-12 * amounts), 0.0, drop)

    def sum_down(self, amounts: Array) -> Array:
        """For each node, the sum of `amounts` over it and its ancestors."""
        # Each pass doubles the range of ancestors that a node has summed; past the root lies a zero.
        sums, above = np.append(amounts, 0), np.append(self.parents, -1)
        while (above >= 0).any():
            sums, above = sums + sums[above], above[above]
        return sums[:-1]

    def children(self, node: int) -> range:
        first = int(self.nodes["child"][node])
        return range(first, first + int(self.n_children[node]))

    def path(self, node: int) -> list[int]:
        """The nodes from the root to `node`, both included."""
        path = [int(node)]
        while path[-1]:
            path.append(int(self.parents[path[-1]]))
        return path[::-1]

    def branch(self, node: int) -> Mask:
        """`node` and all below it. `branch(node)[apply(X)]` marks the rows that reach it."""
        return self.sum_down(np.arange(len(self)) == node) > 0

    def walk(self) -> list[int]:
        """Every node, from left to right, each before its children."""
        order, waiting = [], [0]
        while waiting:
            order.append(waiting.pop())
            waiting += self.children(order[-1])[::-1]
        return order

    def apply(self, X: Floats) -> Ints:
        """The leaf of each encoded row."""
        leaves = np.empty(len(X), np.uint32)
        find_leaves(self.nodes, self.routes, column_major(X), leaves, np.empty(BLOCK, np.uint32))
        return leaves.view(np.int32)

    def split(self, node: int) -> Split:
        """The test at a node that is no leaf. Read a child's levels from `condition`: `groups` may omit them."""
        return Split.decode(self.nodes[node], self.routes)

    def edge(self, node: int, schema: Schema) -> Condition:
        """The parent's test for sending a row to `node`, whatever was tested above."""
        parent = self.parents[node]
        split = self.split(parent)
        return split.condition(int(node) - int(self.nodes["child"][parent]), schema[split.column])

    def condition(self, node: int, schema: Schema) -> Condition:
        """The label of the edge into `node`: `edge`, without levels or gaps that cannot get there."""
        condition, path = self.edge(node, schema), self.path(node)
        for above, below in pairwise(path[:-1]):
            if self.column[above] == condition.column.index:
                condition &= replace(self.edge(below, schema), low=-np.inf, high=np.inf)
        return condition

    def rule(self, node: int, schema: Schema) -> Rule:
        """The conditions that select the node's rows, one a column. It has no prediction."""
        return Rule(merged(self.edge(each, schema) for each in self.path(node)[1:]), int(self.n_rows[node]))

    def pruned(self, collapse: Mask) -> tuple["Tree", Ints]:
        """A copy in which the marked nodes are leaves, and the number here of each of its nodes."""
        return self.part(self.sum_down(collapse) == collapse, collapse)

    def part(self, kept: Mask, collapse: Mask) -> tuple["Tree", Ints]:
        """`pruned`, for a caller that already knows which nodes lie below no collapsed one."""
        source = np.flatnonzero(kept)
        nodes = self.nodes.take(source)
        nodes["child"] = (np.cumsum(kept) - 1)[nodes["child"]]
        nodes[collapse[source]] = _LEAF_NODE
        n_rows, weight, value, impurity = (getattr(self, name)[source] for name in _FIGURES)
        return Tree(nodes, self.routes, n_rows, weight, value, impurity), source

    def after(self, n_splits: int) -> "Tree":
        """The tree as it stood after its first `n_splits` splits. Its nodes keep their numbers."""
        later = np.zeros(len(self), bool)
        later[self.split_order[n_splits:]] = True
        return self.pruned(later)[0]

    def grafted(self, node: int, branch: "Tree") -> tuple["Tree", Ints]:
        """A copy with `branch` in place of all below `node`, and each node's number here (-1 if new)."""
        stock, source = self.pruned(np.arange(len(self)) == node)
        scion = branch.nodes.copy()
        scion["child"][~branch.is_leaf] += len(stock) - 1
        scion["cut"][scion["kind"] == LIST] += len(stock.routes)
        nodes = np.concatenate([stock.nodes, scion[1:]])
        nodes[np.searchsorted(source, node)] = scion[0]
        n_rows, weight, value, impurity = (
            np.concatenate([getattr(stock, name), getattr(branch, name)[1:]]) for name in _FIGURES
        )
        tree = Tree(nodes, np.concatenate([stock.routes, branch.routes]), n_rows, weight, value, impurity)
        return tree, np.append(source, np.full(len(branch) - 1, -1))
