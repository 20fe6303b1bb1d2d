"""A fitted forest."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.explain.tree_sum import TreeSum
from core.model import Model
from core.tree.ensemble import TreeEnsemble
from core.tree.grow.options import Growth
from core.tree.node_statistics import in_cases, tallied
from core.tree.tree import Tree
from core.validation.plan import Plan


@dataclass(frozen=True, eq=False)
class ForestModel(Model):
    ensemble: TreeEnsemble
    growth: Growth
    seeds: Ints
    """One a tree. They give back its bootstrap sample."""
    subsample: float
    votes: bool
    """Whether the ensemble's leaves hold a vote for one class, in place of the class shares."""
    stretch: float = 1.0
    """How many times as far from the mean the ensemble's leaves lie as their rows' averages do."""

    def estimate(self, X: Floats) -> Floats:
        return self.ensemble.total(X) / len(self.ensemble)

    def tree_sum(self) -> TreeSum:
        return TreeSum([self.ensemble], np.full(self.n_trees, 1 / self.n_trees))

    @property
    def size(self) -> tuple[int, str]:
        return int(self.ensemble.n_leaves.sum()), "leaves"

    @property
    def n_trees(self) -> int:
        return len(self.ensemble)

    @property
    def max_features(self) -> int:
        """How many columns each split draws."""
        return self.growth.max_features or len(self.schema)

    @property
    def first_columns(self) -> Ints:
        """The column of each tree's first split, or -1 where it has none."""
        return self.ensemble.nodes["column"][self.ensemble.starts[:-1, 0]]

    def tree_estimate(self, place: int, X: Floats) -> Floats:
        """What one tree says on its own."""
        return self.ensemble.total(X, None, place, place + 1)

    def tree(self, place: int, train: Dataset) -> Tree:
        """One tree, with the figures of its bootstrap sample of `train`."""
        tree = self.ensemble[place]
        if not self.votes and self.stretch == 1 and not train.counted:
            return tree
        counts, leaves = Plan(train).bootstrap(self.seeds[place], self.subsample), tree.apply(train.X)

        def tally(weights: Floats) -> Tree:
            return tallied(
                tree.nodes, tree.routes, leaves, train.y, weights, self.outcome.width, self.growth.criterion
            )

        drawn = tally(counts * train.w)
        return (
            replace(drawn, n_rows=in_cases(tally((counts > 0) * train.w), train).n_rows)
            if train.counted
            else drawn
        )
