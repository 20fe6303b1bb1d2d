"""A small tree in which every split is beyond chance, as in conditional inference trees.

CART's search proposes each split, and a score test of that column on the node's rows accepts it or not.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.findings.additive import targets
from core.findings.evidence import Evidence, Interaction
from core.findings.ranges import best_ranges, between_squares
from core.runtime.threads import Progress, quiet
from core.tree.edit.records import assembled
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.grower import Grower, Growth
from core.tree.inspect.partition import children_of
from core.tree.node_statistics import measured
from core.tree.split import Split
from core.tree.tree import Tree
from core.validation.metrics import Z

_LEVEL = 0.05
_COLUMNS_TRIED = 3
_LEAST_GAIN = 0.01
"""Of what the splits so far have gained. On many rows, a split can be sure and still not worth reading."""


class _Proposal(NamedTuple):
    gain: float
    split: Split


def least_leaf_rows(n_rows: int) -> int:
    return max(min(n_rows // 6, 7), min(n_rows // 40, 25), n_rows // 1000, 1)


@dataclass(frozen=True, eq=False)
class TestedGrower:
    evidence: Evidence

    def grow(
        self,
        columns: Sequence[int],
        most_leaves: int,
        least_rows: int,
        level: float = _LEVEL,
        progress: Progress = quiet,
    ) -> Tree:
        """Best first, on `columns`, with the plain figures of all rows. The root is split untested, if it can be."""
        data, columns = self.evidence.data, sorted(columns)
        least_rows = max(least_rows, data.outcome.question.least_leaf_rows)
        stump = Growth(max_depth=1, min_samples_leaf=least_rows)
        splits: list[tuple[int, Split]] = []
        rows_of = {0: np.arange(len(data))}
        waiting: dict[int, _Proposal] = {}
        if columns:
            search = _Search(self.evidence, self._table, stump, columns, level)
            if first := search.propose(rows_of[0]) or search.untested(rows_of[0]):
                waiting[0] = first
        gained = 0.0
        while waiting and len(splits) + 1 < most_leaves:
            node = max(waiting, key=lambda each: waiting[each].gain)
            (gain, split), rows = waiting.pop(node), rows_of.pop(node)
            if gain < _LEAST_GAIN * gained:
                break
            gained, split = gained + gain, _rounded(self.evidence, split, rows, least_rows)
            splits.append((node, split))
            sides = children_of(split, data.X[rows, split.column])
            for side, child in enumerate((2 * len(splits) - 1, 2 * len(splits))):
                rows_of[child] = rows[sides == side]
                if len(splits) + 1 < most_leaves and (proposal := search.propose(rows_of[child])):
                    waiting[child] = proposal
            progress(len(splits) / most_leaves)
        return measured(assembled(splits, data.outcome.width), data)

    def crossed(self, pair: Interaction, least_rows: int) -> Tree:
        """A cut of the first column where the second's effect changes, and then of the second on each side."""
        data, stump = self.evidence.data, Growth(max_depth=1, min_samples_leaf=least_rows)
        search, rows = _Search(self.evidence, self._table, stump, [pair.second], 1), np.arange(len(data))
        splits = []
        if first := search.changing(pair, rows):
            sides = children_of(first.split, data.X[:, pair.first])
            below = {side + 1: search.propose(rows[sides == side]) for side in (0, 1)}
            splits = [(0, first.split), *((node, each.split) for node, each in below.items() if each)]
        return measured(assembled(splits, data.outcome.width), data)

    @cached_property
    def _table(self) -> CodedTable:
        return CodedTable.of(self.evidence.data.X, self.evidence.data.schema)


def _rounded(evidence: Evidence, split: Split, rows: Ints, least_rows: int) -> Split:
    """The split with the roundest cut that a likelihood-ratio test at 5% cannot tell from the best.

    A clean threshold leaves no residual, so it stays exact. A fraction that occurs is never a cut, since a
    database that stores it in single precision could put it on either side.
    """
    column = evidence.data.schema[split.column]
    if column.kind != "number" or not np.isfinite(split.cut):
        return split
    values, w = evidence.data.X[rows, split.column], evidence.data.w[rows]
    Y = targets(evidence.table, evidence.y, rows)

    def gain(cut: float) -> float:
        left = children_of(replace(split, cut=cut), values) == 0
        if min(left.sum(), (~left).sum()) < least_rows:
            return -np.inf
        return float(((w[left] @ Y[left]) ** 2).sum() * w.sum() / (w[left].sum() * w[~left].sum()))

    rounder = (float(f"{split.cut:.{digits}g}") for digits in range(1 + column.whole, 5))
    if not (cuts := [cut for cut in rounder if cut != split.cut]):
        return split
    best = gain(split.cut)
    least = best - Z**2 * ((w @ Y**2).sum() - best) / evidence.data.n_cases(rows)
    fitting = (cut for cut in cuts if (column.whole or cut not in values) and gain(cut) >= least > -np.inf)
    return replace(split, cut=next(fitting, split.cut))


class _Search:
    def __init__(
        self, evidence: Evidence, table: CodedTable, stump: Growth, columns: list[int], level: float
    ) -> None:
        self._evidence, self._table, self._stump, self._columns = evidence, table, stump, columns
        self._level = level / len(columns) if level < 1 else np.inf
        self._grower = Grower(table, evidence.y, evidence.data.outcome.width, stump)

    def propose(self, rows: Ints) -> _Proposal | None:
        """The best split whose column passes its test, or else one that uncovers an interaction."""
        if len(rows) < 2 * self._stump.min_samples_leaf:
            return None
        tester, left = self._evidence.tester(rows), list(self._columns)
        for _ in range(min(_COLUMNS_TRIED, len(left))):
            if (best := self._best_with_ranges(rows, left)) is None:
                break
            if tester.test(best.split.column).p_value < self._level:
                return best
            left.remove(best.split.column)
        pairs = [
            each for each in self._evidence.interactions if {each.first, each.second} <= {*self._columns}
        ]
        return next(filter(None, (self._uncovering(pair, rows) for pair in pairs)), None)

    def untested(self, rows: Ints) -> _Proposal | None:
        """The best split. Where a driver's rows are too few for a usual leaf, a smaller one will do."""
        loose = replace(self._stump, min_samples_leaf=1, correct_levels=False)
        grower = Grower(self._table, self._evidence.y, self._evidence.data.outcome.width, loose)
        return self._best_with_ranges(rows, self._columns) or self._best(grower, rows, self._columns)

    def changing(self, pair: Interaction, rows: Ints) -> _Proposal | None:
        """The cut of the first column at which the second's effect changes most."""
        evidence = self._evidence
        effects: Floats = np.zeros(len(evidence.data))
        contrast = pair.contrast[evidence.table.codes[pair.second][rows]]
        effects[rows] = targets(evidence.table, evidence.y, rows)[:, pair.target] * (
            contrast - contrast.mean()
        )
        best = self._best(Grower(self._table, effects, 1, self._stump), rows, [pair.first])
        unit = 1 if evidence.data.outcome.is_class else np.ptp(evidence.y) ** 2
        return best and _Proposal(best.gain * unit, best.split)

    def _uncovering(self, pair: Interaction, rows: Ints) -> _Proposal | None:
        """That cut, if the second column's effect then shows on one side. The cut was picked, so strictly."""
        if (best := self.changing(pair, rows)) is None:
            return None
        sides = children_of(best.split, self._evidence.data.X[rows, pair.first])
        p_value = min(self._evidence.tester(rows[sides == side]).test(pair.second).p_value for side in (0, 1))
        return best if p_value < self._level / 20 else None

    def _best_with_ranges(self, rows: Ints, columns: list[int]) -> _Proposal | None:
        """The engine's best split, unless two ranges of a scale gain as much."""
        best, data = self._best(self._grower, rows, columns), self._evidence.data
        scales = [(data.schema[j], scale) for j in columns if (scale := data.schema[j].scale)]
        if best is None or not scales:
            return best
        Y, w = targets(self._evidence.table, self._evidence.y, rows), data.w[rows]
        left = children_of(best.split, data.X[rows, best.split.column]) == 0
        squares = float(between_squares(w[left] @ Y[left], w[left].sum(), w.sum()))
        least = self._stump.min_samples_leaf
        ranges = (
            best_ranges(column, scale, data.X[rows, column.index], Y, w, least) for column, scale in scales
        )
        most, split = max(filter(None, ranges), key=lambda found: found[0], default=(0.0, best.split))
        return _Proposal(best.gain * most / squares, split) if most >= 0.999 * squares > 0 else best

    def _best(self, grower: Grower, rows: Ints, columns: list[int]) -> _Proposal | None:
        weights = np.zeros(len(self._evidence.data))
        weights[rows] = self._evidence.data.w[rows]
        tree = grower.grow(weights, columns=columns)
        return _Proposal(float(tree.gains[0]), tree.split(0)) if len(tree) > 1 and tree.gains[0] else None
