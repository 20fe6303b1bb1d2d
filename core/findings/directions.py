"""Which way a driver points: the plain figure in a few groups of its values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from core.arrays import Floats, Mask
from core.conditions import Condition, Rule
from core.data.outcome import Outcome
from core.data.schema import Column, Schema
from core.findings.additive import contrasts
from core.findings.drivers import Driver
from core.findings.tested_tree import TestedGrower, least_leaf_rows
from core.tree.tree import Tree
from core.validation.variance import variance_of_total

_MOST_GROUPS, _MOST_VALUES, _MOST_LEVELS = 5, 6, 9
_MOST_ON_SCALE = 12
_MOST_NAMED = 5
_LEAST_ROWS = 5
_SURE = 3
"""Standard errors."""
_LEAST_OVERLAP = 0.25
"""Two groups can be compared beside another column only if that column leaves this much doubt which is which."""


@dataclass(frozen=True)
class Group:
    rule: Rule
    label: str
    """The words after "is"; for a pair of columns, the whole rule."""
    n_rows: int
    value: float
    """The share of the class of interest, the mean or the median."""
    is_sound: bool
    """Whether it has enough rows to be spoken of."""


class Adjusted(NamedTuple):
    """The gap between a direction's `ends` among rows that are alike in other columns."""

    beside: tuple[Column, ...]
    gap: float
    is_sure: bool


@dataclass(frozen=True)
class Direction:
    driver: Driver
    outcome: Outcome
    """Of many classes, its class of interest is the one that this column says most about."""
    groups: tuple[Group, ...]
    """From low values to high, or unordered levels from the highest figure down."""
    overall: float
    medians: bool
    ends: tuple[Group, Group]
    """The groups that are most surely lowest and highest."""
    adjusted: Adjusted | None
    """Given where it is a reversal, or where the column shows only beside others."""

    @property
    def trend(self) -> Literal["rises", "falls"] | None:
        """Whether the figure moves one way through three or more groups of a scale."""
        ranked = [group for group in self.groups if group.is_sound and _is_range(group.rule)]
        if len(ranked) < 3 or self.driver.partner or not all(group in ranked for group in self.ends):
            return None
        steps = [after.value - before.value for before, after in pairwise(ranked)]
        return "rises" if min(steps) >= 0 else "falls" if max(steps) <= 0 else None


def direction(
    grower: TestedGrower, driver: Driver, above: Sequence[Column], medians: bool
) -> Direction | None:
    """`above` are the stronger drivers. None if the column's values fall into one group."""
    data, y = grower.evidence.data, grower.evidence.y
    found = [
        (rule, label, mask) for rule, label in _rules(grower, driver) if (mask := rule.mask(data.X)).any()
    ]
    if question := data.outcome.recast:
        found = [each for each in found if np.isfinite(question.figure(data, each[2]))]
    if len(found) < 2:
        return None
    rules, labels, masks = zip(*found, strict=True)
    outcome = _most_affected(grower, masks)
    plain = replace(data, outcome=outcome).interest
    steady = plain if outcome.is_class else y
    sizes, means = (
        np.array([data.n_cases(mask) for mask in masks]),
        np.array([data.mean(steady, mask) for mask in masks]),
    )
    is_sound = sizes >= min(_LEAST_ROWS, max(sizes.sum() // 10, 2), np.sort(sizes)[-2])
    errors = np.where(is_sound, 1.5 * steady.std() / np.sqrt(sizes), np.inf)
    if question:
        estimates = [question.estimate(data, data.places(mask)) for mask in masks]
        means = np.array([each.value for each in estimates])
        errors = np.where(is_sound, [1.5 * each.error for each in estimates], np.inf)
    # Of a pair's groups, only those that are cut by the driver show what it does.
    is_cut = np.array([any(each.column == driver.column for each in rule.conditions) for rule in rules])
    if (is_cut & is_sound).sum() >= 2:
        errors = np.where(is_cut, errors, np.inf)
    high = int((means - errors).argmax())
    low = int(np.where(np.arange(len(means)) == high, np.inf, means + errors).argmin())
    low, high = sorted((low, high), key=means.__getitem__)
    if not (outcome.is_class or question) and data.mean(plain, masks[high]) < data.mean(plain, masks[low]):
        medians = True  # A few far values have turned the means round.

    def measure(rows: Mask | None = None) -> float:
        if question:
            return question.figure(data, rows)
        return float(data.quantiles(plain, 0.5, rows)) if medians else data.mean(plain, rows)

    groups = [
        Group(rule, label, int(size), measure(mask), bool(sound))
        for rule, label, mask, size, sound in zip(rules, labels, masks, sizes, is_sound, strict=True)
    ]
    adjusted = None if driver.partner else _telling(grower, driver, above, steady, masks[low], masks[high])
    ends = groups[low], groups[high]
    if driver.column.is_category and not (driver.column.scale or driver.partner):
        groups.sort(key=lambda group: -group.value)
    return Direction(driver, outcome, tuple(groups), measure(), medians, ends, adjusted)


def _is_range(rule: Rule) -> bool:
    condition = rule.conditions[0]
    if scale := condition.column.scale:
        return scale.kind != "cycle" and bool(condition.passes(np.arange(float(scale.size))).any())
    return not (condition.column.is_category or condition.missing)


def _rules(grower: TestedGrower, driver: Driver) -> list[tuple[Rule, str]]:
    """Each of a few values, or else the leaves of a small tree on this column alone; then the missing values."""
    data, column = grower.evidence.data, driver.column
    least = max(least_leaf_rows(data.n_cases()), data.n_cases() // (10 if driver.partner else 20))
    if driver.partner:
        both = {column.index, driver.partner.index}
        pair = next(each for each in grower.evidence.interactions if {each.first, each.second} == both)
        tree = grower.crossed(pair, least)
        return [(rule, rule.brief) for rule in _leaf_rules(tree, data.schema)]
    values = data.X[:, column.index]
    if column.is_category and len(column.levels) <= (_MOST_ON_SCALE if column.scale else _MOST_LEVELS):
        conditions = [Condition(column, levels=frozenset({code})) for code in range(len(column.levels))]
    elif not column.is_category and len(distinct := np.unique(values[~np.isnan(values)])) <= _MOST_VALUES:
        conditions = [Condition(column, *span) for span in pairwise([-np.inf, *distinct[:-1], np.inf])]
    else:
        tree = grower.grow([column.index], _MOST_GROUPS, least if driver.alone else data.n_cases() // 3)
        conditions = [replace(rule.conditions[0], missing=False) for rule in _leaf_rules(tree, data.schema)]
    conditions.append(Condition.only_missing(column))
    return [(Rule((condition,)), _label(condition, values)) for condition in conditions]


def _label(condition: Condition, values: Floats) -> str:
    """A range that holds one value is called by it: "0", and not "0 or less"."""
    inside = values[condition.passes(values)]
    if len(inside) and not condition.column.is_category and inside.min() == inside.max():
        return condition.column.show(inside[0])
    return condition.phrase(_MOST_NAMED)


def _leaf_rules(tree: Tree, schema: Schema) -> list[Rule]:
    return [tree.rule(node, schema) for node in tree.walk()[1:] if tree.is_leaf[node]]


def _most_affected(grower: TestedGrower, masks: Sequence[Mask]) -> Outcome:
    data = grower.evidence.data
    if data.outcome.width <= 2:
        return data.outcome
    counts = np.array([np.bincount(data.codes[mask], data.w[mask], data.outcome.width) for mask in masks])
    sizes = counts.sum(axis=1, keepdims=True)
    return replace(
        data.outcome, positive=int((sizes * (counts / sizes - data.baseline) ** 2).sum(axis=0).argmax())
    )


def _telling(
    grower: TestedGrower, driver: Driver, above: Sequence[Column], y: Floats, low: Mask, high: Mask
) -> Adjusted | None:
    if not driver.alone:
        found = _adjusted(grower, above[:3], y, low, high)
        return found if found and found.is_sure else None
    for other in above[:3]:
        found = _adjusted(grower, [other], y, low, high)
        if found and found.gap < 0 and (found.is_sure or driver.accounted_for_by == (other,)):
            return found
    return None


def _adjusted(
    grower: TestedGrower, beside: Sequence[Column], y: Floats, low: Mask, high: Mask
) -> Adjusted | None:
    """The coefficient of being in `high`, in a regression that also has the contrasts of `beside`."""
    table, rows = grower.evidence.table, grower.evidence.sample
    if not len(rows := rows[(low | high)[rows]]):
        return None
    parts = [
        contrasts(table, each.index, 30, len(rows) // 30)[table.codes[each.index][rows]] for each in beside
    ]
    Z, pair = np.hstack([np.ones((len(rows), 1)), *parts]), np.column_stack([high[rows], y[rows]])
    own = table.data.take(rows)
    roots = np.sqrt(own.w)[:, None]
    is_high, outcome = (pair - Z @ np.linalg.lstsq(Z * roots, pair * roots)[0]).T
    spread, share = own.mean(is_high**2), own.mean(pair[:, 0])
    if spread <= _LEAST_OVERLAP * share * (1 - share) + 1e-9:
        return None
    gap = own.mean(is_high * outcome) / spread
    error = variance_of_total(own, is_high * (outcome - gap * is_high)) ** 0.5 / (spread * own.w.sum())
    return Adjusted(tuple(beside), gap, bool(abs(gap) > _SURE * error))
