"""Looking inside a node: its rows, how a column is spread among them, and what each cut would gain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.analysis.study import Study
from core.arrays import Floats, Ints, Mask
from core.data.dataset import Dataset
from core.data.schema import Column, Schema
from core.data.weighting import cases_by
from core.explain.plane import Axis
from core.tree.inspect.partition import grouped
from core.tree.node_statistics import class_impurity
from core.tree.split import Split
from core.tree.tree import Tree

MOST_CUTS = 240
_MOST_CELLS = 600_000
_BARS = 30


def places_in(nodes: Mask, leaves: Ints) -> Ints:
    """The places of the rows whose `leaves` are among the marked nodes."""
    return np.flatnonzero(nodes.take(leaves))


def thinned(places: Ints, most: int) -> Ints:
    """At most `most` of `places`, drawn at random and kept in order."""
    if len(places) <= most:
        return places
    return places[np.sort(np.random.default_rng(0).choice(len(places), most, replace=False, shuffle=False))]


def node_rows(tree: Tree, node: int, data: Dataset, leaves: Ints) -> Dataset:
    """The rows of `data` in `node`, or as many of them as can be searched in a moment."""
    most = int(np.clip(_MOST_CELLS // len(data.schema), 1_000, 40_000))
    return data.take(thinned(places_in(tree.branch(node), leaves), most))


def table_rows(tree: Tree, node: int, study: Study) -> pd.DataFrame:
    """The node's rows with all their columns, in the table's order. Those without an outcome are among them."""
    return study.frame.take(places_in(tree.branch(node), tree.apply(study.schema.encode(study.frame))))


@dataclass(frozen=True, eq=False)
class Spread:
    """A histogram of one column, with the outcome in each bar."""

    axis: Axis
    counts: Ints
    """Bars by classes; one column for a numeric outcome."""
    rates: Floats
    """Each bar's mean of `Dataset.interest`."""
    n_missing: int
    """Rows without a number or date. A category has a bar for them."""
    n_beyond: int
    """Rows with a far outlier or a rare level, which have no bar."""


def spread(rows: Dataset, split: Split) -> Spread:
    """Of the column that `split` tests, with the levels of each child next to each other."""
    column, values = rows.schema[split.column], rows.X[:, split.column]
    axis = grouped(Axis.over(column, values, _BARS), [split])
    positions = axis.position(values)
    drawn = (positions >= axis.edges[0]) & (positions <= axis.edges[-1])
    n_bars, width = len(axis.values), rows.outcome.width
    bars = np.searchsorted(axis.edges[1:-1], positions[drawn])
    classes = rows.codes[drawn] if rows.outcome.is_class else 0
    counts = cases_by(rows, bars * width + classes, n_bars * width, drawn).reshape(n_bars, width)
    weights, totals = (np.bincount(bars, each[drawn], n_bars) for each in (rows.w, rows.w * rows.interest))
    n_missing = 0 if column.is_category else rows.n_cases(np.isnan(values))
    return Spread(
        axis, counts, totals / np.where(weights, weights, 1), n_missing, rows.n_cases(~drawn) - n_missing
    )


@dataclass(frozen=True, eq=False)
class GainCurve:
    """What each cut of one column gains, as a share of the node's impurity. Missing rows take the better side."""

    column: Column
    below: Floats
    """The last encoded value before each cut. A category's levels are in its scale's order, or their rate's."""
    above: Floats
    """The first one after it."""
    gains: Floats
    """Past `MOST_CUTS` cuts, the best of each stretch."""
    missing: Ints
    """The child that takes the missing rows at each cut."""
    levels: list[int]
    """A category's levels in that order."""


def gain_curve(rows: Dataset, column: Column, criterion: str) -> GainCurve:
    values, place = np.unique(rows.X[:, column.index], return_inverse=True)
    sums = _sums(rows, place, len(values))
    total, missing = sums.sum(axis=0), sums[np.isnan(values)].sum(axis=0)
    order = np.flatnonzero(~np.isnan(values))
    if column.is_category and not column.scale:
        rates = np.bincount(place, rows.w * rows.interest) / np.bincount(place, rows.w)
        order = order[np.argsort(rates[order], kind="stable")]
    left = np.cumsum(sums[order], axis=0)[:-1]

    def mess(parts: Floats) -> Floats:
        if rows.outcome.is_class:
            sizes = parts.sum(axis=-1)
            return sizes * class_impurity(parts / sizes[..., None], criterion)
        return parts[..., 2] - parts[..., 1] ** 2 / parts[..., 0]

    after = np.array([mess(side) + mess(total - side) for side in (left + missing, left)])
    gains = np.maximum(mess(total) - after.min(axis=0), 0) / (mess(total) or 1)
    stretches = np.array_split(np.arange(len(gains)), min(len(gains), MOST_CUTS)) if len(gains) else []
    kept = np.array([stretch[gains[stretch].argmax()] for stretch in stretches], np.intp)
    levels = values[order].astype(int).tolist() if column.is_category else []
    below, above = values[order[kept]], values[order[kept + 1]]
    return GainCurve(column, below, above, gains[kept], after.argmin(axis=0)[kept], levels)


def _sums(rows: Dataset, place: Ints, n_values: int) -> Floats:
    """For each distinct value, each class's weight, or the outcome's weight, sum and sum of squares."""
    if rows.outcome.is_class:
        width = rows.outcome.width
        return (
            np.bincount(place * width + rows.codes, rows.w, n_values * width).reshape(-1, width).astype(float)
        )
    centred = rows.y - rows.mean(rows.y)
    centred /= np.abs(centred).max() or 1
    return np.column_stack([np.bincount(place, rows.w * centred**power) for power in range(3)])


@dataclass(frozen=True)
class ColumnUse:
    column: Column
    depth: int
    """Of its split nearest to the root, which is at depth 0."""
    n_splits: int
    gain_share: float
    """Its part of all that the tree's splits gain."""


def column_uses(tree: Tree, schema: Schema) -> list[ColumnUse]:
    """The columns that the tree splits on, the greatest total gain first."""
    nodes = tree.split_order
    tested = tree.column[nodes]
    gains, counts = np.bincount(tested, tree.gains[nodes]), np.bincount(tested)
    depths = np.full(len(counts), len(tree))
    np.minimum.at(depths, tested, tree.depths[nodes])
    return [
        ColumnUse(schema[j], int(depths[j]), int(counts[j]), float(gains[j] / (gains.sum() or 1)))
        for j in np.argsort(-gains, kind="stable")
        if counts[j]
    ]
