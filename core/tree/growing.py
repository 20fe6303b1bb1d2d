"""Growing a tree on a coded table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Array, Floats
from core.threads import Progress, parallel_map, part_of, quiet, thread_count
from core.tree.assembling import assemble
from core.tree.branching import Scratch, grow_branch
from core.tree.coding import CodedTable
from core.tree.frontier import DRAFT, ROOT
from core.tree.growth import NO_LIMIT, Growth
from core.tree.measuring import tallied
from core.tree.routing import NODE
from core.tree.sorting import PADDING
from core.tree.split import Split
from core.tree.structure import Tree

__all__ = ["Candidate", "Growth", "candidates", "grow"]

_CELLS_FOR_THREADS = 40_000
_CELLS_A_TASK = 2_000_000


class _Grower:
    """One tree in the making."""

    def __init__(
        self, table: CodedTable, y: Floats, width: int, growth: Growth, weights: Array | None, seed: int
    ) -> None:
        self.table, self.width, self.growth, self.seed = table, width, growth, seed
        self.y = np.require(y, np.float64, ["C", "W"])
        self.weights = np.ones(len(y)) if weights is None else np.require(weights, np.float64, ["C", "W"])
        self.rows = np.flatnonzero(self.weights > 0).astype(np.uint32)
        self.weight = float(self.weights.sum())
        self.n_codes = max(int(table.kinds.max()), 0) + 2
        self.drafts = np.empty(2 * len(self.rows) + 2, DRAFT)
        self.drafts[ROOT] = (0, 0, 0, 0, len(self.rows), 0, 0, 0, 0, False, 0)
        self.leaves = np.empty(len(y), np.uint32)
        self.sizes = [(1, 0)]

    def n_rows(self, place: int) -> int:
        return int(self.drafts["end"][place] - self.drafts["start"][place])

    def extend(self, place: int, columns: Array, max_splits: int = NO_LIMIT) -> None:
        table = self.table
        scratch = Scratch.of(self.n_rows(place), self.n_codes, self.width, columns)
        self.growth.write(scratch.searches[0], self.width, len(columns), self.weight, self.seed)
        coded = (table.cells, table.codes, table.kinds, table.bounds)
        sample = (self.y, self.weights, self.rows)
        self.sizes.append(grow_branch(*coded, *sample, self.drafts, place, max_splits, scratch))

    def extend_in_tasks(self, columns: Array, progress: Progress) -> None:
        """Split the large nodes one at a time, and then grow each small one's whole branch."""
        most = min(len(self.rows) // (2 * thread_count()), max(_CELLS_A_TASK // len(columns), 1000))
        large, small, waves = [ROOT], list[int](), 0
        while large:
            parallel_map(lambda place: self.extend(place, columns, 1), large)
            progress(waves / (4 * waves + 16))
            children = [child for place in large for child in self.children(place)]
            large = [child for child in children if self.n_rows(child) > most]
            small += [child for child in children if self.n_rows(child) <= most]
            waves += 1
        small.sort(key=self.n_rows, reverse=True)
        parallel_map(lambda place: self.extend(place, columns), small, part_of(progress, 0.25, 1))

    def children(self, place: int) -> list[int]:
        draft = self.drafts[place]
        places = [int(draft["child"])] if draft["is_split"] else []
        while places and len(places) < draft["n_children"]:
            places.append(2 * int(self.drafts["end"][places[-1]]) + 1)
        return places

    def tree(self, best_first: bool) -> Tree:
        n_nodes, route_size = map(sum, zip(*self.sizes, strict=True))
        nodes, routes = np.empty(n_nodes, NODE), np.empty(route_size, np.int32)
        leaves, queue = self.leaves, np.empty(n_nodes, np.uint32)
        keys, ordered, seen = np.zeros((3, self.n_codes + PADDING), np.int64)
        grown = (self.table.codes, self.table.kinds, self.rows, self.drafts)
        used = assemble(*grown, best_first, nodes, routes, leaves, queue, keys, ordered, seen)
        del grown, self.drafts  # They take as much memory as the figures that come next.
        return tallied(
            nodes, routes[:used].copy(), leaves, self.y, self.weights, self.width, self.growth.criterion
        )


def grow(
    table: CodedTable,
    y: Floats,
    width: int,
    growth: Growth,
    weights: Array | None = None,
    seed: int = 0,
    progress: Progress = quiet,
    columns: Sequence[int] | None = None,
    ordered: bool = True,
    leaves: Array | None = None,
) -> Tree:
    """A tree for the numbers `y` if `width` is 1, and otherwise for `width` classes.

    A row of weight 0 is left out, so `weights` can be a mask, bootstrap counts or any real weights.
    `columns` are the only ones to search. Splits are numbered best first if `ordered`, and else depth
    first, which is quicker. `leaves`, of type uint32, gets the leaf of each row that has weight.
    """
    searched = np.arange(len(table.kinds)) if columns is None else np.array(columns)
    grower = _Grower(table, y, width, growth, weights, seed)
    grower.leaves = grower.leaves if leaves is None else leaves
    cells = len(grower.rows) * len(searched)
    is_shared = thread_count() > 1 and cells > _CELLS_FOR_THREADS
    if (is_shared or cells > _CELLS_A_TASK) and growth.max_leaf_nodes is None and (growth.max_depth or 3) > 2:
        grower.extend_in_tasks(searched, progress)
    else:
        grower.extend(ROOT, searched)
    return grower.tree(best_first=ordered)


@dataclass(frozen=True)
class Candidate:
    """A column's best split of some rows."""

    split: Split
    gain: float
    """The fall in impurity, per row."""
    score: float
    """What the grower compares: the gain less what many levels bring by chance. 0 if nothing is left."""


def candidates(
    table: CodedTable, y: Floats, width: int, growth: Growth, weights: Array | None = None
) -> list[Candidate]:
    """The best split of each column that has one, with the grower's own choice first."""
    stump = Growth(growth.criterion, 1, None, growth.min_samples_leaf, categories=growth.categories)

    def best(column: int) -> Candidate | None:
        for corrected in (True, False) if growth.correct_levels else (False,):
            grower = _Grower(table, y, width, replace(stump, correct_levels=corrected), weights, 0)
            grower.extend(ROOT, np.array([column]))
            if grower.drafts[ROOT]["is_split"]:
                score = grower.drafts[ROOT]["score"] * (corrected == growth.correct_levels)
                tree = grower.tree(best_first=False)
                return Candidate(tree.split(0), tree.gains[0] / grower.weight, score / grower.weight)
        return None

    found = [each for each in parallel_map(best, range(len(table.kinds))) if each]
    return sorted(found, key=lambda each: -float(f"{each.score:.10g}"))
