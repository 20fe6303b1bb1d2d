"""Which way a column points: the outcome in a few groups of its values, on rows that no model has seen."""

import math
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np

from core.arrays import Floats
from core.conditions import Condition
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.data.schema import Column, Schema
from core.model import Model
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.grower import Growth, grow
from core.validation import metrics

Shape = Literal["rises", "falls", "varies", "flat"]

_MOST_GROUPS = 5
_MOST_LEVELS = 6
_MOST_ROWS = 50_000
_ROWS_MODELLED = 400
_LEAST_ROWS = 5
_NOTABLE = 0.1
"""The least difference in the model's average that is worth a remark, in standard deviations of the outcome."""


@dataclass(frozen=True)
class Group:
    condition: Condition
    n_rows: int
    rate: float
    """The share of the class of interest, or the mean outcome, in the judged rows that meet the condition."""
    low: float
    high: float
    modelled: float
    """The model's average when rows of all kinds are given this group's values of the column."""

    @property
    def is_ranked(self) -> bool:
        """Whether it has a place on the column's scale, which levels and missing values do not."""
        return not (self.condition.column.is_category or self.condition.missing)

    @property
    def is_sound(self) -> bool:
        """Whether it has enough rows to be spoken of."""
        return self.n_rows >= _LEAST_ROWS

    def exceeds(self, other: "Group") -> bool:
        """Whether its rate is higher beyond chance: Newcombe's test, made stricter as many pairs are tried."""
        return self.rate - other.rate > 1.3 * math.hypot(self.rate - self.low, other.high - other.rate)


@dataclass(frozen=True)
class Direction:
    column: Column
    outcome: Outcome
    """Of many classes, its class of interest is the one that this column says most about."""
    groups: tuple[Group, ...]
    """Those with judged rows: from low values to high, or levels from the highest rate down."""
    overall: float
    spread: float
    """The standard deviation of the outcome."""

    @property
    def ends(self) -> tuple[Group, Group] | None:
        """The two groups furthest apart that differ beyond chance, the lower first."""
        apart = [(low, high) for low in self._sound for high in self._sound if high.exceeds(low)]
        apart.sort(key=lambda pair: -pair[0].n_rows - pair[1].n_rows)  # The larger groups win a tie.
        return max(apart, key=lambda pair: pair[1].rate - pair[0].rate, default=None)

    @property
    def shape(self) -> Shape:
        if self.ends is None:
            return "flat"
        pairs = list(combinations([group for group in self._sound if group.is_ranked], 2))
        rises, falls = any(b.exceeds(a) for a, b in pairs), any(a.exceeds(b) for a, b in pairs)
        if rises == falls or not all(group.is_ranked for group in self.ends):
            return "varies"
        return "rises" if rises else "falls"

    @property
    def is_simple(self) -> bool:
        """Whether `ends` tell the story: a steady rise or fall, or two levels."""
        return self.shape in ("rises", "falls") or (self.column.is_category and self.ends is not None)

    @property
    def is_reversed(self) -> bool:
        """Whether the model, which compares otherwise similar rows, tells a simple story the other way round."""
        ends = self.ends if self.is_simple else None
        return ends is not None and ends[0].modelled - ends[1].modelled > _NOTABLE * self.spread

    @property
    def modelled_ends(self) -> tuple[Group, Group] | None:
        """The groups that the model rates lowest and highest, if they are notably apart."""
        ranked = sorted(self.groups, key=lambda group: group.modelled)
        if ranked and ranked[-1].modelled - ranked[0].modelled > _NOTABLE * self.spread:
            return ranked[0], ranked[-1]
        return None

    @property
    def _sound(self) -> list[Group]:
        return [group for group in self.groups if group.is_sound]


def direction(model: Model, train: Dataset, judged: Dataset, column: Column) -> Direction:
    """The groups are drawn from `train`, and their rates are measured on `judged`."""
    train = train.sample(_MOST_ROWS)
    conditions = _groups(train, column)
    outcome = _most_affected(train, conditions)
    interest = replace(judged, outcome=outcome).interest
    groups = []
    for condition in conditions:
        if len(inside := interest[condition.mask(judged.X)]):
            low, high = metrics.interest_interval(outcome, inside)
            modelled = float(_estimates_within(model, train, condition)[:, outcome.positive].mean())
            groups.append(Group(condition, len(inside), float(inside.mean()), low, high, modelled))
    if column.is_category:
        groups.sort(key=lambda group: -group.rate)
    return Direction(column, outcome, tuple(groups), float(interest.mean()), float(interest.std()))


def _groups(train: Dataset, column: Column) -> list[Condition]:
    """Each of a few levels, or else the leaves of a small tree on this column alone; then the missing values."""
    values = train.X[:, column.index]
    present = ~np.isnan(values)
    if column.is_category and len(column.levels) <= _MOST_LEVELS:
        conditions = [Condition(column, levels=frozenset({code})) for code in range(len(column.levels))]
    elif present.any():
        conditions = _leaves(column, values[present], train.y[present], train.outcome.width)
    else:
        conditions = []
    conditions.append(Condition.only_missing(column))
    return [condition for condition in conditions if condition.passes(values).any()]


def _leaves(column: Column, values: Floats, y: Floats, width: int) -> list[Condition]:
    alone = Schema((replace(column, index=0),))
    least = max(len(y) // 25, min(30, len(y) // 4), 1)
    growth = Growth(max_leaf_nodes=_MOST_GROUPS, min_samples_leaf=least, correct_levels=False)
    tree = grow(CodedTable.of(np.asfortranarray(values[:, None]), alone), y, width, growth)
    rules = [tree.rule(node, alone) for node in tree.walk() if tree.is_leaf[node]]
    conditions = [rule.conditions[0] if rule.conditions else Condition(column) for rule in rules]
    return [replace(condition, column=column, missing=False) for condition in conditions]


def _most_affected(train: Dataset, conditions: list[Condition]) -> Outcome:
    outcome = train.outcome
    if len(outcome.classes) <= 2:
        return outcome
    between = np.zeros(outcome.width)
    for condition in conditions:
        codes = train.codes[condition.mask(train.X)]
        between += (
            len(codes) * (np.bincount(codes, minlength=outcome.width) / len(codes) - train.baseline) ** 2
        )
    return replace(outcome, positive=int(between.argmax()))


def _estimates_within(model: Model, train: Dataset, condition: Condition) -> Floats:
    X = np.array(train.sample(_ROWS_MODELLED).X, order="F")
    values = train.X[condition.mask(train.X), condition.column.index]
    X[:, condition.column.index] = np.random.default_rng(0).choice(values, len(X))
    return model.estimate(X)
