"""A tree's nodes as groups of rows: their rule, size and plain figure, with its range."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.conditions import Rule
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.data.schema import Schema
from core.questions.kind import Estimate, Recast
from core.tree.node_statistics import class_impurity, measured
from core.tree.tree import Tree
from core.validation import metrics
from core.validation.skew import winsorised
from core.validation.variance import subset_variances

_MOST_CONDITIONS = 3
_MOST_CONTENDERS = 200
_LEAST_SHARE = 0.05
_LEAST_CASE_SHARE = 0.15
_CUTS_A_COLUMN = 5
"""Neighbouring cuts give nearly the same groups, so all of a column's count as about this many."""


@dataclass(frozen=True)
class Check:
    """A segment's rows among those that the user held out. The rate is NaN without any."""

    n_rows: int
    rate: float


@dataclass(frozen=True)
class Segment:
    node: int
    rule: Rule
    n_rows: int
    share: float
    """Of all rows, by their survey weights if they have any."""
    rate: float
    """The question's figure, or the median outcome."""
    lift: float
    """`rate` over that of all rows. NaN for an outcome with negative values, where a ratio misleads."""
    case_share: float
    """Its part of all rows of the class of interest, or of the outcome's total. NaN where `lift` is."""
    low: float
    high: float
    """The 95% interval for `rate`, allowing for the group's having been picked. NaN for a mean of one row."""
    held_out: Check | None = None
    is_weighted: bool = False
    """Whether `share` is by weight, and so is not `n_rows` over all rows."""


@dataclass(frozen=True, eq=False)
class Segments:
    """It keeps figures for each node and no rows, so it is small at any size of table."""

    schema: Schema
    outcome: Outcome
    tree: Tree
    """With the rows' own shares and means, whatever its leaves predict."""
    shares: Floats
    """Each node's `Segment.share`."""
    has_ratios: bool
    _steady: Tree
    """With the figures of the winsorised outcome, by which groups are picked."""
    _effective_rows: Floats
    """How many independent rows each node's are worth."""
    _held_out: Tree | None
    _medians: Floats | None
    """Each node's median, and the ends of its interval."""
    estimates: list[Estimate] | None = None
    """Each node's, for a recast question."""

    @classmethod
    def of(cls, tree: Tree, data: Dataset, held_out: Mask | None = None, medians: bool = False) -> "Segments":
        has_ratios = bool(data.interest.min() >= 0 and data.interest.any())
        tree = measured(tree, data)
        steady = tree if data.outcome.is_class else measured(tree, replace(data, y=winsorised(data)))
        held = None if held_out is None or medians else measured(tree, data.take(held_out))
        found = cls(
            data.schema,
            data.outcome,
            tree,
            _shares(tree, data),
            has_ratios,
            steady,
            _effective_rows(tree, data),
            held,
            None,
        )
        if question := data.outcome.recast:
            if held is not None and held_out is not None:
                held = _with_values(held, _estimates(question, tree, data.take(held_out)))
            return replace(found, estimates=_estimates(question, tree, data), _held_out=held)
        return replace(found, _medians=found._node_medians(data)) if medians else found

    @property
    def medians(self) -> bool:
        """Whether rates are medians."""
        return self._medians is not None

    @cached_property
    def is_weighted(self) -> bool:
        return not np.allclose(self.shares, self.tree.n_rows / self.tree.n_rows[0], atol=1e-4)

    @property
    def rates(self) -> Floats:
        """Each node's `Segment.rate`."""
        return self.plain_tree.value[:, self.outcome.positive]

    @cached_property
    def plain_tree(self) -> Tree:
        """`tree`, with the rates in its nodes where they are not means."""
        if self.estimates:
            return _with_values(self.tree, self.estimates)
        return self.tree if self._medians is None else replace(self.tree, value=self._medians[:, :1])

    def of_class(self, place: int) -> "Segments":
        return replace(self, outcome=replace(self.outcome, positive=place))

    def __getitem__(self, node: int) -> Segment:
        """Any node, leaf or not. Node 0 is all rows."""
        tree, positive = self.tree, self.outcome.positive
        n_rows, rate, overall = int(tree.n_rows[node]), float(self.rates[node]), float(self.rates[0])
        share = float(self.shares[node])
        lift = rate / overall if self.has_ratios and overall else math.nan
        case_share = (
            float(tree.weight[node] * tree.value[node, positive] / (tree.weight[0] * tree.value[0, positive]))
            if lift >= 0
            else lift
        )
        check = None
        if (held := self._held_out) is not None:
            check = Check(
                int(held.n_rows[node]), float(held.value[node, positive]) if held.n_rows[node] else math.nan
            )
        rule = tree.rule(node, self.schema)
        figures = share, rate, lift, case_share, *self._interval(node)
        return Segment(int(node), rule, n_rows, *figures, check, self.is_weighted)

    def leaves(self, most: int | None = None) -> list[Segment]:
        """The leaves, or the `most` largest of them, with the highest rate first."""
        leaves = self.tree.leaves
        leaves = leaves[np.argsort(-self.tree.n_rows[leaves], kind="stable")[:most]]
        return [self[leaf] for leaf in leaves[np.argsort(-self.rates[leaves], kind="stable")]]

    def sure_gaps(self, n_errors: float) -> Floats:
        """How far each node is from all rows, on the side of its own rate, less some standard errors."""
        if self.estimates:
            errors = np.array([each.error for each in self.estimates])
            return np.nan_to_num(abs(self.rates - self.rates[0]) - n_errors * errors, nan=-np.inf)
        values = self._steady.value[:, self.outcome.positive]
        spread = values[0] * (1 - values[0]) if self.outcome.is_class else self._steady.impurity[0]
        gaps = (values - values[0]) * np.sign(self.rates - self.rates[0])
        return gaps - n_errors * np.sqrt(spread / np.maximum(self._effective_rows, 1e-9))

    def standout(self) -> Segment | None:
        """The node with the highest rate that is short to describe and not high by luck alone.

        A node with a fair part of the rows or of the cases comes first. None if no node is above the rest.
        """
        tree = self.tree
        is_beyond = self.outcome.question.leaning * (self.rates - self.rates[0]) > 0
        nodes = np.flatnonzero(is_beyond & (self.sure_gaps(0) > 0) & (tree.n_rows > 0))
        nodes = nodes[np.argsort(-tree.n_rows[nodes], kind="stable")[:_MOST_CONTENDERS]]
        shares = tree.weight[nodes] / tree.weight[0]
        is_sizeable = shares >= _LEAST_SHARE
        if self.has_ratios:
            is_sizeable |= shares * self.rates[nodes] >= _LEAST_CASE_SHARE * self.rates[0]
        for node in nodes[np.lexsort([-self.sure_gaps(3)[nodes], ~is_sizeable])]:
            if len(set(tree.column[tree.path(node)[:-1]])) <= _MOST_CONDITIONS:
                return self[node]
        return None

    def featured(self) -> tuple["Segments", Segment | None]:
        """The standout to speak of, and the segments of its class.

        Of many classes, a box shows its most common one. So another class stands in for the class of interest
        where that leads in no box.
        """
        found = [(self, self.standout())]
        if self.outcome.width > 2:
            leading = self.outcome.decide(self.tree.value)
            others = (self.of_class(place) for place in np.unique(leading[self.tree.leaves]).tolist())
            rivals = [(own, best) for own in others if (best := own.standout())]
            found += sorted(rivals, key=lambda each: -each[0].sure_gaps(3)[each[1].node])
            found = [
                (own, best) for own, best in found if best and leading[best.node] == own.outcome.positive
            ] + found
        return found[0]

    def worked_gain(self, node: int, measure: str) -> tuple[Floats, Floats, float]:
        """The impurity of the node and then of each child, the children's shares of its rows, and the gain."""
        tree, family = self.tree, [node, *self.tree.children(node)]
        impurities = (
            class_impurity(tree.value[family], measure) if self.outcome.is_class else tree.impurity[family]
        )
        shares = tree.weight[family[1:]] / (tree.weight[node] or 1)
        gain = float(impurities[0] - shares @ impurities[1:])
        return impurities, shares, gain if gain > 1e-12 * impurities[0] else 0.0

    def _interval(self, node: int) -> tuple[float, float]:
        if self._medians is not None:
            return float(self._medians[node, 1]), float(self._medians[node, 2])
        if self.estimates and self.outcome.recast:
            reach = metrics.picked_reach(
                self.rates[node], self.rates[self.tree.parents[node]], self._n_tried(node)
            )
            return self.outcome.recast.interval(self.estimates[node], *reach)
        sd, reference = math.sqrt(max(self.tree.impurity[node], 0)), self.rates[self.tree.parents[node]]
        rate, n_rows = float(self.rates[node]), float(self._effective_rows[node])
        return metrics.picked_interval(
            self.outcome, rate, sd, n_rows, reference, self._n_tried(node), self.has_ratios
        )

    def _n_tried(self, node: int) -> int:
        """About how many groups the splits above `node` were picked from."""
        cuts = sum(
            1 if column.is_flag or len(column.levels) == 2 else _CUTS_A_COLUMN for column in self.schema
        )
        return cuts * int(self.tree.depths[node])

    def _node_medians(self, data: Dataset) -> Floats:
        """An interval's ends are order statistics, since the count below the true median is binomial."""
        found = np.zeros((len(self.tree), 3))
        for node, own in enumerate(_rows_by_node(self.tree, data)):
            parent = max(self.tree.parents[node], 0)
            if not len(own):
                found[node] = found[parent]
                continue
            median = float(data.quantiles(data.y, 0.5, own))
            below, above = metrics.picked_reach(median, found[parent, 0], self._n_tried(node))
            shares = np.clip(
                0.5 + np.array([0, -below, above]) / (2 * self._effective_rows[node] ** 0.5), 0, 1
            )
            found[node] = data.quantiles(data.y, shares, own)
        return found


def _memberships(tree: Tree, leaves: Ints) -> tuple[Ints, Ints]:
    """Every row beside every node on its path."""

    def upwards() -> Iterator[tuple[Ints, Ints]]:
        rows, nodes = np.arange(len(leaves)), leaves
        while len(rows):
            yield rows, nodes
            rows, nodes = rows[nodes > 0], tree.parents[nodes[nodes > 0]]

    rows, nodes = zip(*upwards(), strict=True)
    return np.concatenate(rows), np.concatenate(nodes)


def _rows_by_node(tree: Tree, data: Dataset) -> list[Ints]:
    rows, nodes = _memberships(tree, tree.apply(data.X))
    ends = np.bincount(nodes, minlength=len(tree)).cumsum()[:-1]
    return np.split(rows[np.argsort(nodes, kind="stable")], ends)


def _estimates(question: Recast, tree: Tree, data: Dataset) -> list[Estimate]:
    empty = Estimate(math.nan, math.nan)
    return [question.estimate(data, rows) if len(rows) else empty for rows in _rows_by_node(tree, data)]


def _with_values(tree: Tree, estimates: list[Estimate]) -> Tree:
    return replace(tree, value=np.array([[each.value] for each in estimates]))


def _shares(tree: Tree, data: Dataset) -> Floats:
    """A recast question's weights hold a precision too, which is no part of a group's size."""
    if data.outcome.recast:
        if not np.ptp(given := data.extra["weight"]):
            return tree.n_rows / float(tree.n_rows[0])
        tree = measured(tree, replace(data, weights=given))
    return tree.weight / tree.weight[0]


def _effective_rows(tree: Tree, data: Dataset) -> Floats:
    """As many independent rows as would give a node's mean its sandwich variance."""
    if not data.clusterings and (data.weights is None or data.counted):
        return tree.weight
    rows, nodes = _memberships(tree, tree.apply(data.X))
    deviations = data.interest[rows] - tree.value[nodes, data.outcome.positive]
    sandwich, n_pieces = subset_variances(data, rows, nodes, deviations, len(tree))
    alike, _ = subset_variances(data, rows, nodes, np.ones(len(rows)), len(tree))
    squares = np.bincount(nodes, data.w[rows] * deviations**2, len(tree))
    with np.errstate(divide="ignore", invalid="ignore"):
        effective, kish = tree.weight * squares / sandwich, np.nan_to_num(tree.weight**2 / alike)
    # Where the outcome does not vary, or the groups are too few to tell, a group's rows count as all alike.
    return np.where(
        (squares > 1e-12 * tree.weight * tree.impurity[0]) & (n_pieces > 4),
        np.fmin(effective, tree.n_rows),
        kish,
    )
