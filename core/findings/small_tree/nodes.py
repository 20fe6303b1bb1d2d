"""A node of the search: the splits that it could take, and the best-first trees that follow from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from core.arrays import Floats, Mask
from core.data.dataset import Dataset
from core.findings.small_tree.cuts import between_squares, placed
from core.findings.small_tree.grid import Grid, Part
from core.findings.small_tree.histograms import ROWS, TARGETS, WEIGHT
from core.tree.inspect.partition import children_of
from core.tree.split import Split

_LEAST_TAUGHT = 1.0
"""In variances of the outcome. A teacher's predictions hold little noise, so a smaller gain means more."""
_OVERRULING = 20
"""By how many variances the real rows must find more in a column than the teacher does."""
_LEAST_CREDIT = 0.5
"""The share of a split's gain that counts, if its column gains nothing at the root."""
_NEAR = 4
"""The bins on each side of an edge within which a cut may move."""


@dataclass(frozen=True, eq=False)
class Search:
    """What all nodes share."""

    data: Dataset
    grid: Grid
    squares: Floats
    """Each row's weight times its squared targets."""
    least_rows: int
    level: float
    """For the gap between the two sides, if a teacher proposes the split. Without one, columns share it."""
    evenness: float
    """The share of its gain that the most lopsided split loses."""
    chance: float = 0.6
    """What each level of a category gains on noise, in variances of the outcome."""


class Option(NamedTuple):
    gain: float
    """As far as it counts: see `Node`."""
    place: int
    """Of the column, in the grid."""
    goes_left: Mask


class Node:
    """Of splits that gain about the same, it prefers the column that gains more at the root.

    The root has all the rows, so its ranking of the columns changes least from one sample to the next.
    """

    def __init__(
        self, search: Search, seen: Part, taught: Part | None = None, credits: Floats | None = None
    ) -> None:
        """`credits` is the share of each column's gain that counts. A root works it out, and hands it down."""
        self.search, self.seen, self.taught = search, seen, taught
        self._total = total = seen.histogram[search.grid.span(0)].sum(axis=0)
        raw = search.squares.take(seen.rows).sum()
        self._squares = float(raw - total[TARGETS:] @ total[TARGETS:] / max(total[WEIGHT], 1e-300))
        self._freedom = max(len(total) - TARGETS - 1, 1)
        self.variance = self._squares / max(total[ROWS], 1) / self._freedom
        """What a split on noise gains, for each target."""
        can_split = total[ROWS] >= 2 * search.least_rows and self._squares > 1e-10 * raw
        gains: Floats = np.zeros(len(search.grid.columns))
        if can_split:
            gains, self._goes_left = self._best_splits()
        gains[gains <= self.variance * (_LEAST_TAUGHT if taught else 1e-9)] = 0
        self.gains = gains
        """What each column's best split gains in full, or 0."""
        if credits is None:
            credits = _LEAST_CREDIT + (1 - _LEAST_CREDIT) * np.sqrt(gains / (gains.max() or 1))
        self._credits = credits
        self.best = next(self._ranked(), None) if can_split else None
        self._children: dict[int, list[Node]] = {}

    @cached_property
    def options(self) -> list[Option]:
        """The best split of each column that has one, the best first."""
        return list(self._ranked()) if self.best else []

    def children(self, option: Option) -> list["Node"]:
        """As the bins divide the rows."""
        if option.place not in self._children:
            self._children[option.place] = self._below(
                option, self.seen.by_bins(option.place, option.goes_left)
            )
        return self._children[option.place]

    def divided(self, option: Option, is_left: Mask) -> list["Node"]:
        """As the final split divides the real rows."""
        rows = self.seen.rows
        if np.array_equal(option.goes_left[self.search.grid.bins[rows, option.place]], is_left):
            return self.children(option)
        return self._below(option, self.seen.divided(rows[is_left], rows[~is_left]))

    def split(self, option: Option) -> tuple[Split, Mask]:
        """The option as a test of values, and whether it sends each of the real rows left."""
        grid, rows = self.search.grid, self.seen.rows
        column, seen = grid.columns[option.place], self.seen.histogram[grid.span(option.place)]
        split = grid.split(option.place, option.goes_left, seen)
        values = self.search.data.X[:, column.index].take(rows)
        filled = np.flatnonzero(seen[1:, ROWS] > 0.5) + 1
        if not column.is_category and (n_left := int(option.goes_left[filled].sum())) < len(filled):
            is_near = np.zeros(len(seen), bool)
            is_near[filled[max(n_left - _NEAR, 0) : n_left + _NEAR]] = True
            bins = grid.bins[rows, option.place]
            near, below = np.flatnonzero(is_near[bins]), seen[option.goes_left & ~is_near].sum(axis=0)
            amounts, is_left = self.seen.sample.amounts[rows[near]], option.goes_left[bins[near]]
            limits = self.search.least_rows, _OVERRULING * (self.taught is not None)
            split = placed(split, column, values[near], amounts, is_left, below, self._total, *limits)
        return split, children_of(split, values) == 0

    def _below(self, option: Option, seen: list[Part]) -> list["Node"]:
        taught = self.taught.by_bins(option.place, option.goes_left) if self.taught else [None, None]
        return [Node(self.search, *parts, self._credits) for parts in zip(seen, taught, strict=True)]

    def _ranked(self) -> Iterator[Option]:
        credited = self.gains * self._credits
        for place in (-credited / self._squares).round(10).argsort(kind="stable").tolist():
            if gain := float(credited[place]):
                yield Option(gain, place, self._goes_left[self.search.grid.span(place)])

    def _best_splits(self) -> tuple[Floats, Mask]:
        search, grid, seen, variance = self.search, self.search.grid, self.seen.histogram, self.variance
        level = search.level if self.taught or search.level == 1 else search.level / len(grid.columns)
        limits = (
            search.least_rows,
            chdtri(self._freedom, level) * variance,
            search.chance * variance,
            search.evenness,
        )
        gains, goes_left = grid.best_splits(seen, seen, *limits)
        if self.taught:
            own_gains, own_sides, overruling = gains, goes_left, _OVERRULING * variance
            gains, goes_left = grid.best_splits(seen, self.taught.histogram, *limits)
            for place in np.flatnonzero(own_gains > overruling).tolist():
                span = grid.span(place)
                theirs, ours = (sides[span] @ seen[span] for sides in (goes_left, own_sides))
                lead = between_squares(ours, self._total) - between_squares(theirs, self._total)
                if gains[place] <= 0 or lead > overruling:
                    gains[place] = max(gains[place], own_gains[place] - overruling)
                    goes_left[span] = own_sides[span]
            # A smooth teacher understates a sharp interaction. Columns are many, so the margin is wider.
            gains = np.maximum(gains, own_gains - 2 * self._freedom * overruling)
        return gains, goes_left


class Step(NamedTuple):
    node: Node
    option: Option


def best_first(nodes: Sequence[Node], most_splits: int, least_gain: float) -> list[Step]:
    """The greedy splits below `nodes`, in the order in which they would be made."""
    waiting, steps = [Step(node, node.best) for node in nodes if node.best], list[Step]()
    while waiting and len(steps) < most_splits:
        node, option = step = max(waiting, key=lambda each: each.option.gain)
        if option.gain < least_gain:
            break
        waiting.remove(step)
        steps.append(step)
        if len(steps) < most_splits:
            waiting += [Step(child, child.best) for child in node.children(option) if child.best]
    return steps
