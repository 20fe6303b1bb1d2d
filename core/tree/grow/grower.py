"""Growing a tree on a coded table."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Array, Floats
from core.runtime.threads import Progress, parallel_map, part_of, quiet, thread_count
from core.tree.grow.assembly import assemble
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.frontier import NODE_RECORD, ROOT
from core.tree.grow.node_loop import Scratch, grow_branch, init_root
from core.tree.grow.options import NO_LIMIT, Growth, checked_outcome
from core.tree.node_statistics import with_figures
from core.tree.routing import NODE
from core.tree.search.categorical import FREE_LEVELS
from core.tree.search.sorting import PADDING
from core.tree.split import Split
from core.tree.tree import Tree

__all__ = ["Candidate", "Grower", "Growth", "candidates", "grow"]

_USUAL_DEPTH = 25
_VISITS_FOR_THREADS = 3_000_000
_VALUES_PER_TASK = 2_000_000
_MOST_WAVES = 200
_MAX_NODES_TO_KEEP_SCRATCH = 200_000
"""A larger tree needs the working memory for its own arrays, and is slow enough not to miss it."""
_NO_LEAVES, _NO_COUNTS = np.empty(0, np.uint32), np.empty(0)


class Grower:
    """Grows trees for the numbers `y` if `width` is 1, and otherwise for `width` classes.

    It keeps its working memory from one tree to the next, so each thread needs a grower of its own.
    """

    def __init__(self, table: CodedTable, y: Floats, width: int, growth: Growth) -> None:
        self._table, self._width, self._growth = table, width, growth
        self._y = checked_outcome(table.as_coded(y))
        self._n_codes = table.n_codes
        self._all_columns = np.arange(len(table.kinds))
        self._rows, self._records = np.empty(len(y) + 1, np.uint32), np.empty(2 * len(y), NODE_RECORD)
        self._level_keys = tuple(np.zeros((3, self._n_codes + PADDING), np.int64))
        self._idle: list[Scratch] = []

    def grow(
        self,
        weights: Array | None = None,
        seed: int = 0,
        progress: Progress = quiet,
        columns: Sequence[int] | None = None,
        ordered: bool = True,
        leaves: Array = _NO_LEAVES,
    ) -> Tree:
        """A row of weight 0 is left out, so `weights` can be a mask, bootstrap counts or any real weights.

        `columns` are the only ones to search, and ties go to the earlier. Splits are numbered best first if
        `ordered`, and else depth first, which is quicker. `leaves`, of type uint32, gets the leaf of each row
        that has weight.
        """
        weights = np.ones(len(self._y)) if weights is None else self._table.as_coded(weights)
        weights = np.require(weights, np.float64, ["C", "W"])
        searched = self._all_columns if columns is None else np.array(columns, np.int64)
        all_weight, table, sizes = init_root(weights, self._rows, self._records), self._table, [(1, 0)]

        def extend(place: int, max_splits: int = NO_LIMIT) -> None:
            scratch = self._scratch(len(self._y) if place == ROOT else self._n_rows(place))
            sizes.append(
                grow_branch(
                    table.codes,
                    table.kinds,
                    table.bounds.size > 0,
                    self._y,
                    weights,
                    _NO_COUNTS,
                    self._rows,
                    self._records,
                    place,
                    max_splits,
                    searched,
                    all_weight,
                    seed % 2**63,
                    scratch,
                )
            )
            self._idle.append(scratch)

        if self._needs_tasks(len(searched), progress):
            self._extend_in_tasks(extend, len(searched), progress)
        else:
            extend(ROOT)
        progress(1)
        n_nodes, route_size = map(sum, zip(*sizes, strict=True))
        if n_nodes > _MAX_NODES_TO_KEEP_SCRATCH:
            self._idle.clear()
        nodes, routes = np.empty(n_nodes, NODE), np.empty(route_size, np.int32)
        row_ranges = np.empty((min(n_nodes, len(self._y)), 3), np.uint32)
        queue, cut_records = np.empty((2, n_nodes // 2 + 1), np.uint32)
        keys, sorted_keys, seen = self._level_keys
        n_leaves, used = assemble(
            table.features,
            table.moved_rows,
            table.bounds,
            table.codes,
            table.kinds,
            self._rows,
            self._records,
            ordered,
            nodes,
            routes,
            row_ranges,
            leaves,
            queue,
            cut_records,
            keys,
            sorted_keys,
            seen,
        )
        return with_figures(
            nodes,
            routes[:used].copy(),
            row_ranges[:n_leaves],
            self._rows,
            self._y,
            weights,
            self._width,
            self._growth.criterion,
        )

    @property
    def root_score(self) -> float:
        """What the last tree's first split was chosen by."""
        return float(self._records["score"][ROOT])

    def _scratch(self, n_rows: int) -> Scratch:
        with suppress(IndexError):  # Another thread may take the last one at any moment.
            while len((scratch := self._idle.pop()).queue) < n_rows:
                pass
            return scratch
        scratch = Scratch.of(n_rows, self._n_codes, self._width, len(self._all_columns))
        self._growth.write(scratch.searches[0], self._width)
        return scratch

    def _needs_tasks(self, n_columns: int, progress: Progress) -> bool:
        """Whether to grow in pieces, to share them among threads or to report between them."""
        if self._growth.max_leaf_nodes is not None or self._growth.max_depth in (0, 1, 2):
            return False
        n_values, levels = len(self._y) * n_columns, min(self._growth.max_depth or _USUAL_DEPTH, _USUAL_DEPTH)
        is_shared = n_values * levels > _VISITS_FOR_THREADS and thread_count() > 1
        return is_shared or (n_values > _VALUES_PER_TASK and progress is not quiet)

    def _extend_in_tasks(self, extend: Callable[..., None], n_columns: int, progress: Progress) -> None:
        """Split the large nodes one at a time, and then grow each small one's whole branch."""
        most = min(self._n_rows(ROOT) // (2 * thread_count()), max(_VALUES_PER_TASK // n_columns, 1000))
        large, small, waves = [ROOT], list[int](), 0
        while large and waves < _MOST_WAVES:
            parallel_map(lambda place: extend(place, 1), large)
            progress(waves / (4 * waves + 16))
            children = [child for place in large for child in self._children(place)]
            large = [child for child in children if self._n_rows(child) > most]
            small += [child for child in children if self._n_rows(child) <= most]
            waves += 1
        parallel_map(
            extend, sorted(large + small, key=self._n_rows, reverse=True), part_of(progress, 0.25, 1)
        )

    def _n_rows(self, place: int) -> int:
        return int(self._records["end"][place] - self._records["start"][place])

    def _children(self, place: int) -> range:
        """The children of a record that was split alone. They share out the records reserved for its branch."""
        record = self._records[place]
        first, count = int(record["child"]), int(record["n_children"]) * bool(record["is_split"])
        children = self._records[first : first + count]
        children["child"] = first + count + 2 * (children["start"] - record["start"] - np.arange(count))
        return range(first, first + count)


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
    leaves: Array = _NO_LEAVES,
) -> Tree:
    """One tree, with the arguments of `Grower` and `Grower.grow`."""
    return Grower(table, y, width, growth).grow(weights, seed, progress, columns, ordered, leaves)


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
    corrected, plain = (
        Grower(table, y, width, replace(stump, correct_levels=on)) for on in (growth.correct_levels, False)
    )
    found = []
    for column in range(len(table.kinds)):
        tree = corrected.grow(weights, columns=[column])
        score = corrected.root_score if len(tree) > 1 else 0.0
        if len(tree) == 1 and table.kinds[column] > FREE_LEVELS - 1:
            tree = plain.grow(weights, columns=[column])
        if len(tree) > 1:
            found.append(Candidate(tree.split(0), tree.gains[0] / tree.weight[0], score / tree.weight[0]))
    return sorted(found, key=lambda each: -float(f"{each.score:.10g}"))
