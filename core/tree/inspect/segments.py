"""A tree's nodes as groups of rows: their rule, size and rate, and the same on held-out rows."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from core.arrays import Floats
from core.conditions import Rule
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.data.schema import Schema
from core.tree.node_statistics import class_impurity, measured
from core.tree.tree import Tree
from core.validation import metrics

_MOST_CONDITIONS = 3
_MOST_CONTENDERS = 200
_LEAST_SHARE = 0.05
_LEAST_CASE_SHARE = 0.1


@dataclass(frozen=True)
class Check:
    """A segment's held-out rows. The rate is NaN without any, and a mean's 95% interval with only one."""

    n_rows: int
    rate: float
    low: float
    high: float


@dataclass(frozen=True)
class Segment:
    node: int
    rule: Rule
    n_rows: int
    share: float
    """Of all training rows."""
    rate: float
    """The share of the class of interest, or the mean outcome."""
    lift: float
    """`rate` over that of all rows. NaN for an outcome with negative values, where a ratio misleads."""
    case_share: float
    """Its part of all rows of the class of interest, or of the outcome's total. NaN where `lift` is."""
    held_out: Check | None


@dataclass(frozen=True, eq=False)
class Segments:
    """It keeps figures for each node and no rows, so it is small at any size of table."""

    schema: Schema
    outcome: Outcome
    train: Tree
    """The tree with the training rows' own shares and means, whatever its leaves predict."""
    test: Tree | None
    has_ratios: bool

    @classmethod
    def of(cls, tree: Tree, train: Dataset, test: Dataset | None = None) -> "Segments":
        has_ratios = bool(train.interest.min() >= 0 and train.interest.any())
        checked = measured(tree, test) if test else None
        return cls(train.schema, train.outcome, measured(tree, train), checked, has_ratios)

    @property
    def rates(self) -> Floats:
        """Each node's `Segment.rate`."""
        return self.train.value[:, self.outcome.positive]

    def __getitem__(self, node: int) -> Segment:
        """Any node, leaf or not. Node 0 is all rows."""
        n_rows, rate = int(self.train.n_rows[node]), float(self.rates[node])
        share = n_rows / int(self.train.n_rows[0])
        lift = rate / float(self.rates[0]) if self.has_ratios else math.nan
        held_out = self._check(self.test, node) if self.test else None
        rule = self.train.rule(node, self.schema)
        return Segment(int(node), rule, n_rows, share, rate, lift, share * lift, held_out)

    def leaves(self, most: int | None = None) -> list[Segment]:
        """The leaves, or the `most` largest of them, with the highest rate first."""
        leaves = self.train.leaves
        leaves = leaves[np.argsort(-self.train.n_rows[leaves], kind="stable")[:most]]
        return [self[leaf] for leaf in leaves[np.argsort(-self.rates[leaves], kind="stable")]]

    def standout(self) -> Segment | None:
        """The node with the highest rate that is short to describe and not high by luck alone.

        A node with a fair part of the rows or of the cases comes first. It is picked on the training rows,
        so its held-out rate is a fair check. None if no node is above the average.
        """
        tree = self.train
        nodes = np.flatnonzero((self.rates > self.rates[0]) & (tree.n_rows > 0))
        nodes = nodes[np.argsort(-tree.n_rows[nodes], kind="stable")[:_MOST_CONTENDERS]]
        spread = self.rates[0] * (1 - self.rates[0]) if self.outcome.is_class else tree.impurity[0]
        floors = self.rates[nodes] - 3 * np.sqrt(spread / tree.n_rows[nodes])
        shares = tree.n_rows[nodes] / tree.n_rows[0]
        is_sizeable = shares >= _LEAST_SHARE
        if self.has_ratios:
            is_sizeable |= shares * self.rates[nodes] >= _LEAST_CASE_SHARE * self.rates[0]
        for node in nodes[np.lexsort([-floors, ~is_sizeable])]:
            if len(set(tree.column[tree.path(node)[:-1]])) <= _MOST_CONDITIONS:
                return self[node]
        return None

    def worked_gain(self, node: int, measure: str) -> tuple[Floats, Floats, float]:
        """The impurity of the node and then of each child, the children's shares of its rows, and the gain."""
        tree, family = self.train, [node, *self.train.children(node)]
        impurities = (
            class_impurity(tree.value[family], measure) if self.outcome.is_class else tree.impurity[family]
        )
        shares = tree.n_rows[family[1:]] / max(tree.n_rows[node], 1)
        gain = float(impurities[0] - shares @ impurities[1:])
        return impurities, shares, gain if gain > 1e-12 * impurities[0] else 0.0

    def losses_by_split(self, judged: Tree) -> Floats:
        """The mean squared error (for classes, Brier's) of `train` or `test` at the root and after each split."""
        misses = judged.impurity + ((judged.value - self.train.value) ** 2).sum(axis=1)
        losses = misses * judged.n_rows / judged.n_rows[0]
        saved = losses - np.bincount(judged.parents[1:], losses[1:], len(judged))
        return np.maximum(losses[0] - np.append(0, saved[judged.split_order].cumsum()), 0)

    def _check(self, tree: Tree, node: int) -> Check:
        n_rows, rate = int(tree.n_rows[node]), float(tree.value[node, self.outcome.positive])
        if n_rows == 0:
            return Check(0, math.nan, math.nan, math.nan)
        if self.outcome.is_class:
            return Check(n_rows, rate, *metrics.rate_interval(round(rate * n_rows), n_rows))
        half = float(stdtrit(n_rows - 1, 0.975) * math.sqrt(tree.impurity[node] / max(n_rows - 1, 1)))
        return Check(n_rows, rate, rate - half, rate + half)
