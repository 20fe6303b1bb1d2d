"""Cost-complexity pruning: the subtrees that minimise `risk + alpha * leaves`, for every alpha at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Array, Floats, Ints
from core.runtime.compiling import entry, inner
from core.tree.tree import Tree

_TIE = 1e-9


@inner
def _merge(one: int, other: int, alpha: Floats, links: Array) -> int:
    """Two skew heaps as one, with the greatest alpha on top. Node 0, which is in no heap, means empty."""
    top = last = 0
    while one and other:
        if alpha[other] > alpha[one]:
            one, other = other, one
        if last:
            links[last, 0] = one
        top, last, one = top or one, one, links[one, 1]
        links[last, 1] = links[last, 0]
    if last:
        links[last, 0] = one + other
    return top or one + other


@entry
def _collapse_points(parents: Array, drop: Floats, added: Array, alpha: Floats, links: Array) -> None:
    """The alpha at which each split goes, given the risk that it saves and the leaves that it adds.

    From the bottom up, a split takes in the groups of splits below it that would outlast it, strongest
    first, since they can only go when it does. `links[node]` is its two heap children, and its heap of groups.
    """
    for node in range(len(parents) - 1, -1, -1):
        if added[node] > 0:
            below = links[node, 2]
            while below and alpha[below] * added[node] > drop[node]:
                drop[node], added[node] = drop[node] + drop[below], added[node] + added[below]
                below = _merge(links[below, 0], links[below, 1], alpha, links)
            alpha[node] = drop[node] / added[node]
            if node:
                links[node, 0] = below
                links[parents[node], 2] = _merge(links[parents[node], 2], node, alpha, links)
    for node in range(1, len(parents)):
        alpha[node] = min(alpha[node], alpha[parents[node]])


def node_risks(tree: Tree, risk: str) -> Floats:
    """Each node's risk as a leaf, as a share of all the weight: by "impurity" or "misclassification"."""
    by_errors = risk == "misclassification" and tree.value.shape[1] > 1
    return (1 - tree.value.max(axis=1) if by_errors else tree.impurity) * (tree.weight / tree.weight[0])


def collapse_points(tree: Tree, risks: Floats) -> Floats:
    """For each node, the least alpha at which it is a leaf or gone. It never rises from parent to child."""
    alpha, links = np.zeros(len(tree)), np.zeros((len(tree), 3), np.int32)
    _collapse_points(tree.parents, tree.drops(risks), tree.n_children - 1, alpha, links)
    return alpha


@dataclass(frozen=True, eq=False)
class Subtrees:
    """The pruning path of `tree`. Step 0 has alpha 0 and the most leaves; the last step is the root alone."""

    tree: Tree
    risks: Floats
    """Each node's risk as a leaf."""

    @cached_property
    def collapse(self) -> Floats:
        """As `collapse_points`, with alphas that only rounding parts made equal."""
        points = collapse_points(self.tree, self.risks)
        distinct = np.unique(points)
        firsts = distinct[np.append(True, distinct[1:] > distinct[:-1] * (1 + _TIE))]
        return firsts[np.searchsorted(firsts, points, "right") - 1]

    @cached_property
    def alphas(self) -> Floats:
        """The least alpha of each step."""
        return np.unique(self.collapse)

    @cached_property
    def collapse_steps(self) -> Ints:
        """For each node, the first step at which it is a leaf or gone."""
        return np.searchsorted(self.alphas, self.collapse)

    @cached_property
    def leaves(self) -> Ints:
        return 1 + self._still_split(np.maximum(self.tree.n_children - 1, 0)).astype(np.int64)

    @cached_property
    def training_risk(self) -> Floats:
        lost = np.bincount(self.collapse_steps, self.tree.drops(self.risks), len(self))
        return self.risks[self.tree.leaves].sum() + lost.cumsum()

    @property
    def typical_alphas(self) -> Floats:
        """The geometric middle of each step's range of alphas, at which it is cross-validated."""
        roots = np.sqrt(self.alphas)
        return np.append(roots[:-1] * roots[1:], np.inf)

    def __len__(self) -> int:
        return len(self.alphas)

    def step_at(self, alpha: float) -> int:
        return int(np.searchsorted(self.alphas, alpha * (1 + _TIE), "right")) - 1

    def step_within(self, n_leaves: int) -> int:
        """The largest subtree of at most `n_leaves` leaves."""
        return int((self.leaves > max(n_leaves, 1)).sum())

    def subtree(self, step: int) -> tuple[Tree, Ints]:
        """The tree at `step`, and the number in the full tree of each of its nodes."""
        collapsed = self.collapse_steps <= step
        return self.tree.part(np.append(True, ~collapsed[self.tree.parents[1:]]), collapsed)

    def _still_split(self, amounts: Array) -> Floats:
        """For each step, the sum of `amounts` over the splits that it keeps."""
        going = np.bincount(self.collapse_steps, amounts, len(self))
        return going.sum() - going.cumsum()
