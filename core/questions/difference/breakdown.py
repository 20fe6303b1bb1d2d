"""A change between two sides, divided exactly into each group's mix and rate (Kitagawa's decomposition)."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.conditions import Rule, merged
from core.data.dataset import Dataset
from core.data.schema import Column
from core.questions.difference.gap import SIDE, Gap
from core.tree.inspect.partition import children_of
from core.tree.split import Split
from core.tree.tree import Tree

_MOST_LEAVES, _MOST_MIX_SPLITS = 6, 4
_MOST_SEARCHED = 50_000
_CUTS = np.arange(1, 10) / 10
_SURE = 3.5
"""Standard errors, for a shift of share and for a gap of rates: each was picked from many."""
_LEAST_MIX = 0.05
"""Of the whole change, or of the mix found so far: what a further split must move between mix and rate."""


@dataclass(frozen=True)
class Part:
    rule: Rule
    n_rows: int
    shares: tuple[float, float]
    """The group's share of each side."""
    rates: tuple[float, float]
    """Its figure on each side; NaN on one where it has no rows."""
    mix: float
    """Its change of share, times how far its mean rate is from that of all rows."""
    rate: float
    """Its mean share, times its change of rate."""

    @property
    def text(self) -> str:
        return self.rule.text

    @property
    def sql(self) -> str:
        return self.rule.sql

    @property
    def total(self) -> float:
        return self.mix + self.rate


def breakdown(plain: Dataset, tree: Tree) -> list[Part]:
    """The groups of the tree's first splits, divided further where the mix moved. The largest part is first.

    The tree alone would miss a change that is all mix, since no group's own rate then changes.
    """
    while tree.n_leaves > _MOST_LEAVES and len(tree.split_order) > 1:
        tree = tree.after(len(tree.split_order) - 1)
    leaves = tree.apply(plain.X)
    groups: list[tuple[Rule, Ints]] = [
        (tree.rule(leaf, plain.schema), np.flatnonzero(leaves == leaf)) for leaf in np.unique(leaves)
    ]
    least = _LEAST_MIX * abs(Gap.of(plain).value)
    proposals = [_mix_split(plain, rows) for _, rows in groups]
    for _ in range(_MOST_MIX_SPLITS):
        place = int(np.argmax([moved for moved, _ in proposals]))
        moved, split = proposals[place]
        if split is None or moved <= least:
            break
        (rule, rows), least = groups.pop(place), max(least, _LEAST_MIX * moved)
        del proposals[place]
        children = children_of(split, plain.X[rows, split.column])
        for child in (0, 1):
            condition = split.condition(child, plain.schema[split.column])
            own = rows[children == child]
            groups.append((Rule(merged([*rule.conditions, condition]), len(own)), own))
            proposals.append(_mix_split(plain, own))
    return sorted(_parts(plain, groups), key=lambda part: -abs(part.total))


def _parts(plain: Dataset, groups: list[tuple[Rule, Ints]]) -> list[Part]:
    sides = [Gap.of(plain, rows).sides for _, rows in groups]
    weights = np.array([[side.weight for side in both] for both in sides])
    shares, means = weights / weights.sum(axis=0), np.array([[side.mean for side in both] for both in sides])
    # A group on one side only has no change of rate: all that it adds is mix.
    rates = np.where(np.isnan(means), means[:, ::-1], means)
    # Changes of share add up to zero, so measuring from the overall rate leaves the total mix as it is.
    overall = (shares * rates).sum(axis=0).mean()
    mix = np.diff(shares)[:, 0] * (rates.mean(axis=1) - overall) + 0.0
    rate = shares.mean(axis=1) * np.diff(rates)[:, 0]
    return [
        Part(
            rule,
            plain.n_cases(rows),
            tuple(shares[k].tolist()),
            tuple(means[k].tolist()),
            float(mix[k]),
            float(rate[k]),
        )
        for k, (rule, rows) in enumerate(groups)
    ]


def _mix_split(plain: Dataset, rows: Ints) -> tuple[float, Split | None]:
    """The split of these rows that moves most of the change from rate to mix, and how much it moves."""
    part = plain.w[rows].sum() / plain.w.sum()
    rows = rows[:: -(-len(rows) // _MOST_SEARCHED)]
    own, side = plain.take(rows), plain.extra[SIDE][rows] > 0
    best: tuple[float, Split | None] = 0.0, None
    if side.all() or not side.any():
        return best
    y = own.interest - np.where(side, own.mean(own.interest, side), own.mean(own.interest, ~side))
    for column in plain.schema:
        values = own.X[:, column.index]
        splits, cells = _candidates(column, values, y, own.w)
        if splits:
            moved = part * _sure_mix(own, y, cells, len(splits))
            if moved.max() > best[0] * (1 + 1e-9):
                best = float(moved.max()), splits[int(moved.argmax())]
    return best


def _candidates(column: Column, values: Floats, y: Floats, w: Floats) -> tuple[list[Split], Ints]:
    """Splits in order, and each row's cell: split k sends the cells up to k to its first child."""
    is_known = ~np.isnan(values)
    if not is_known.any():
        return [], np.empty(0, np.intp)
    if not column.is_category:
        cuts = np.unique(np.quantile(values[is_known], _CUTS, method="lower"))
        if column.kind == "number" and len(cuts) > 1:
            cuts = np.unique(cuts.round(-math.floor(math.log10(np.diff(cuts).min()))))
        cuts = np.append(cuts[cuts < values[is_known].max()], [np.inf] * (not is_known.all()))
        return [Split(column.index, cut, missing=1) for cut in cuts.tolist()], np.searchsorted(cuts, values)
    levels, codes = np.unique(values[is_known].astype(np.intp), return_inverse=True)
    order = np.argsort(np.bincount(codes, (w * y)[is_known]) / np.bincount(codes, w[is_known]), kind="stable")
    cells = np.full(len(values), len(levels))
    cells[is_known] = np.argsort(order)[codes]
    ranked = levels[order].tolist()
    # Ordering many levels by their rates would make a gap out of noise.
    ends = range(1, len(ranked) + (not is_known.all())) if len(ranked) <= max(len(values) // 200, 12) else ()
    groups = [(frozenset(ranked[:end]), frozenset(ranked[end:])) for end in ends]
    return [Split(column.index, groups=each, missing=1, other=1) for each in groups], cells


def _sure_mix(own: Dataset, y: Floats, cells: Ints, n_splits: int) -> Floats:
    """For each split, its shift of share times its gap of rates; zero unless both are beyond chance."""

    def left(values: Floats) -> Floats:
        return np.bincount(cells, own.w * values, n_splits + 1).cumsum()[:n_splits]

    total, treated_share = own.w.sum(), own.mean(own.extra[SIDE])
    n_rows = total if own.counted else total**2 / (own.w @ own.w)
    share = (left(np.ones(len(y))) / total).clip(1e-12, 1 - 1e-12)
    shift = (left(own.extra[SIDE]) / treated_share - left(1 - own.extra[SIDE]) / (1 - treated_share)) / total
    gap = left(y) / (total * share * (1 - share))
    shift_error = np.sqrt(share * (1 - share) / (n_rows * treated_share * (1 - treated_share)))
    gap_error = np.sqrt(own.mean(y**2) / (n_rows * share * (1 - share)))
    return np.abs(shift * gap) * (np.abs(shift) > _SURE * shift_error) * (np.abs(gap) > _SURE * gap_error)
