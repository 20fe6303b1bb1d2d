"""A small tree in which a test on the real rows accepts every split. docs/findings.md gives the method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.arrays import Array, Floats, Ints, Mask
from core.data.schema import Column, Schema
from core.data.weighting import normalised
from core.findings.additive import targets
from core.findings.evidence import MOST_TARGETS, Evidence, Interaction
from core.findings.small_tree import teacher
from core.findings.small_tree.grid import Grid, Part, Sample
from core.findings.small_tree.nodes import Node, Option, Search, best_first
from core.runtime.threads import Progress, quiet
from core.tree.edit.records import assembled
from core.tree.node_statistics import measured
from core.tree.split import Split
from core.tree.tree import Tree
from core.validation.association import Binned, Response, Tester
from core.validation.variance import effective_rows

_LEVEL = 0.05
_COLUMNS_TRIED = 8
_CELLS_LOOKED_AHEAD = 6_000_000
_LEAST_GAIN = 0.005
"""Of what the whole tree gains. On many rows, a split can be sure and still not worth reading."""
_LEAST_LEAD = 0.01
"""Likewise, for a split to displace the greedy one. Trading one for another of equal worth only unsettles the tree."""
_LEAST_OPENING = 0.5
"""Of the best first split's gain. The first split is read as the main one, so a weak one may not take its place."""
_LEAST_RIVAL = 0.25
"""Likewise for later splits, where it only saves time."""
_EVENNESS = 0.2
"""A smooth effect gains much the same at many cuts. Favouring the middle makes the choice steadier."""
_SURE_GAIN = 15
"""In variances. Where even the weakest split gains this much, no teacher is needed."""


def least_leaf_rows(n_rows: int) -> int:
    return max(min(n_rows // 6, 7), min(n_rows // 40, 25), n_rows // 1000, 1)


class _Made(NamedTuple):
    split: Split
    children: list[Node]


@dataclass(frozen=True, eq=False)
class TestedGrower:
    evidence: Evidence

    def grow(self, columns: Sequence[int], most_leaves: int, least_rows: int, level: float = _LEVEL) -> Tree:
        """Greedily, on `columns`, with the plain figures of all rows. The root is split untested, if it can be."""
        return self._tree(self._grown(self._root(columns, least_rows, level), most_leaves, 1, quiet))

    def distil(self, columns: Sequence[int], most_leaves: int, progress: Progress = quiet) -> Tree:
        """As `grow`, looking ahead from each split, and on a teacher's predictions where the rows are few."""
        data = self.evidence.data
        if not columns:
            return self._tree([])
        root = self._root(columns, least_leaf_rows(data.n_cases()), _LEVEL, _EVENNESS)
        if self._needs_teacher(root, most_leaves):
            grid = root.search.grid
            sample = teacher.taught_sample(self.evidence, grid, self._w, self._targets)
            root = Node(root.search, root.seen, Part.of(sample, grid.starts))
        cells = len(data) * (len(columns) + 10) * max(min(data.outcome.width, 10) // 2, 1)
        width = int(np.clip(_CELLS_LOOKED_AHEAD // cells, 1, _COLUMNS_TRIED))
        return self._tree(self._grown(root, most_leaves, width, progress))

    def crossed(self, pair: Interaction, least_rows: int) -> Tree:
        """A cut of the first column where the second's effect changes, and then of the second on each side."""
        root, splits = self._root([pair.second], least_rows, 1), []
        if changing := self._changing(pair, root):
            splits.append((0, changing.split))
            below = enumerate(changing.children, 1)
            splits += [(place, node.split(node.options[0])[0]) for place, node in below if node.options]
        return self._tree(splits)

    def _grown(self, root: Node, most_leaves: int, width: int, progress: Progress) -> list[tuple[int, Split]]:
        """Each node's best `width` splits are ranked by the greedy tree that would follow."""
        whole = sum(step.option.gain for step in best_first([root], most_leaves - 1, 0))
        least_gain, splits, waiting = _LEAST_GAIN * whole, list[tuple[int, Split]](), {root: 0}
        uncovered, leaves = {root: self._uncovering(root)}, np.zeros(len(root.seen.rows), np.intp)

        def gain(node: Node) -> float:
            return max(node.best.gain if node.best else 0, uncovered[node][0])

        def worth(node: Node, option: Option) -> float:
            later = best_first([*waiting, *node.children(option)], most_leaves - len(splits) - 2, least_gain)
            lead = _LEAST_LEAD * whole * (option is node.options[0])
            # In full. Otherwise a weak column would go first, to leave an interaction to a strong one's credit.
            gains = [step.node.gains[step.option.place] - least_gain for step in later]
            return float(lead + node.gains[option.place] + sum(gains))

        while waiting and len(splits) + 1 < most_leaves:
            place = waiting.pop(node := max(waiting, key=gain))
            options = [each for each in node.options[:_COLUMNS_TRIED] if each.gain >= least_gain]
            n_rivals = sum(
                root.gains[each.place] >= _LEAST_OPENING * root.gains.max()
                if node is root
                else each.gain >= _LEAST_RIVAL * options[0].gain
                for each in options[:width]
            )
            if n_rivals > 1:
                options[:n_rivals] = sorted(
                    options[:n_rivals], key=lambda each: -round(worth(node, each) / whole, 9)
                )
            hidden, made = uncovered.pop(node)
            if made is None or hidden < least_gain or (options and hidden <= node.options[0].gain):
                is_unfinished = bool(node.taught and options) and self._is_unfinished(node, leaves)
                accepted = filter(None, (self._accepted(node, each, is_unfinished) for each in options))
                made = next(accepted, made if hidden >= least_gain else None)
            if made := made or (None if splits else self._untested(root)):
                splits.append((place, made.split))
                for number, child in enumerate(made.children, 2 * len(splits) - 1):
                    waiting[child], leaves[child.seen.rows] = number, number
                    uncovered[child] = self._uncovering(child)
            progress(len(splits) / most_leaves)
        return splits

    def _accepted(self, node: Node, option: Option, is_unfinished: bool) -> _Made | None:
        """A teacher's split must part the real rows. Unless the tree `is_unfinished`, its column must also pass the
        first test of a driver on the node's rows, as that of any other split must."""
        search, rows = node.search, node.seen.rows
        column, level = search.grid.columns[option.place].index, search.level / len(search.grid.columns)
        if (
            search.level < 1
            and not is_unfinished
            and self.evidence.tester(rows).test(column).p_value >= level
        ):
            return None
        split, is_left = node.split(option)
        if node.taught and self._p_value_of_sides(rows, is_left) >= search.level:
            return None
        return _Made(split, node.divided(option, is_left))

    def _is_unfinished(self, node: Node, leaves: Ints) -> bool:
        """Whether a column that could split `node` still matters within the `leaves`, taken together."""
        weights, targets = np.bincount(leaves, self._w)[leaves], self._targets.T[:MOST_TARGETS]
        columns = [node.search.grid.columns[each.place].index for each in node.options[:_COLUMNS_TRIED]]
        for target in targets:
            residuals = (target - np.bincount(leaves, self._w * target)[leaves] / weights).round(6)
            tester = Tester(self.evidence.table, Response.of_number(residuals, by_ranks=False))
            if any(tester.test(column).p_value * len(targets) < node.search.level for column in columns):
                return True
        return False

    def _p_value_of_sides(self, rows: Array, is_left: Mask) -> float:
        sides = np.zeros((len(self.evidence.data), 1))
        sides[rows, 0] = is_left
        table = Binned(replace(self.evidence.data, schema=Schema((Column("side", 0, "number"),)), X=sides))
        return self.evidence.tester(rows, table).test(0).p_value

    def _untested(self, root: Node) -> _Made | None:
        """The best split. Where a driver's rows are too few for a usual leaf, a smaller one will do."""
        untested = replace(root.search, level=1)
        for search in (untested, replace(untested, least_rows=1, chance=0)):
            node = Node(search, root.seen)
            if node.options:
                split, is_left = node.split(node.options[0])
                return _Made(split, _plain_children(root, is_left))
        return None

    def _uncovering(self, node: Node) -> tuple[float, _Made | None]:
        """A cut after which a pair's second column shows on one side, with what that column then gains."""
        columns = [column.index for column in node.search.grid.columns]
        for pair in self.evidence.interactions:
            if {pair.first, pair.second} <= {*columns} and (made := self._changing(pair, node)):
                tests = (self.evidence.tester(child.seen.rows).test(pair.second) for child in made.children)
                # The cut was picked, so strictly.
                if min(each.p_value for each in tests) < node.search.level / len(columns) / 20:
                    second = columns.index(pair.second)
                    # All on the real rows, or what a teacher understates would pass for uncovered.
                    plain = Node(node.search, node.seen), *made.children
                    before, *after = (float(own.gains[second]) for own in plain)
                    return (sum(after) - before) / 2, made
        return 0.0, None

    def _changing(self, pair: Interaction, node: Node) -> _Made | None:
        """The cut of the first column at which the second's effect changes most."""
        table, rows = self.evidence.table, node.seen.rows
        contrast, effects = pair.contrast[table.codes[pair.second][rows]], np.zeros((len(table.data), 1))
        effects[rows, 0] = targets(table, self.evidence.y, rows)[:, pair.target] * (
            contrast - contrast.mean()
        )
        stump = self._root([pair.first], node.search.least_rows, 1, Y=effects, rows=rows)
        if not stump.options:
            return None
        split, is_left = stump.split(stump.options[0])
        return _Made(split, _plain_children(node, is_left))

    def _needs_teacher(self, root: Node, most_leaves: int) -> bool:
        """A teacher takes every row as independent evidence of a plain outcome."""
        data = self.evidence.data
        if data.n_cases() > teacher.MOST_ROWS or data.outcome.recast or data.times is not None:
            return False
        steps = best_first([root], most_leaves - 1, 0)
        is_sure = len(steps) == most_leaves - 1 and all(
            node.gains[option.place] > _SURE_GAIN * node.variance for node, option in steps
        )
        return not is_sure and effective_rows(data) > len(data) / 2

    def _root(
        self,
        columns: Sequence[int],
        least_rows: int,
        level: float,
        evenness: float = 0,
        Y: Floats | None = None,
        rows: Array | None = None,
    ) -> Node:
        data, grid, w = self.evidence.data, Grid.of(self.evidence.table, sorted(columns)), self._w
        Y = self._targets if Y is None else Y
        least_rows = max(least_rows, data.outcome.question.least_leaf_rows)
        search = Search(data, grid, w * (Y**2).sum(axis=1), least_rows, level, evenness)
        sample = Sample.of(grid.bins, w if data.counted else np.ones(len(w)), w, Y)
        return Node(search, Part.of(sample, grid.starts, rows))

    @cached_property
    def _w(self) -> Floats:
        return normalised(self.evidence.data).w

    @cached_property
    def _targets(self) -> Floats:
        return targets(self.evidence.table, self.evidence.y, np.arange(len(self.evidence.data)))

    def _tree(self, splits: list[tuple[int, Split]]) -> Tree:
        return measured(assembled(splits, self.evidence.data.outcome.width), self.evidence.data)


def _plain_children(node: Node, is_left: Mask) -> list[Node]:
    """Without a teacher, which has missed what the split is for."""
    rows = node.seen.rows
    return [Node(node.search, part) for part in node.seen.divided(rows[is_left], rows[~is_left])]
