"""Many trees, stored compactly and summed quickly."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from core.arrays import Array, Floats, Ints
from core.runtime.compiling import entry, inlined, signed, unsigned
from core.runtime.loops import keep_rolled
from core.runtime.threads import parallel_map, thread_count
from core.tree.descent import Scratch, find_block_leaves, new_scratch
from core.tree.node_statistics import measure_branches
from core.tree.routing import BLOCK, LEAF, NODE, PLAIN_NODE, column_major, find_leaves
from core.tree.tree import Tree

_NODES, _ROUTES, _LEAVES, _OUTPUTS = range(4)
_DESCENTS_FOR_THREADS = 150_000
_NODES_FOR_THREADS = 100_000

Packed = tuple[Array, Array, Floats, Array]
"""An ensemble as kernels take it: its nodes, routes, outputs and starts."""


@inlined
def arrays_of(ensemble: Packed, tree: int) -> tuple[Array, Array, Floats]:
    """The nodes, routes and outputs from one tree's own on."""
    nodes, routes, outputs, starts = ensemble
    return nodes[starts[tree, _NODES] :], routes[starts[tree, _ROUTES] :], outputs[starts[tree, _OUTPUTS] :]


@inlined
def _add_leaves(
    nodes: Array, reached: Array, outputs: Floats, scale: float, total: Floats, mixed: Array
) -> None:
    if total.shape[1] == 1:
        for i in range(len(reached)):
            total[i, 0] += scale * nodes[reached[i]].cut
        return
    # Pure and mixed leaves alternate unpredictably, so the mixed ones are listed and added afterwards.
    n_mixed = 0
    for i in range(len(reached)):
        code = signed(nodes[reached[i]].cut)
        total[i, unsigned(max(-1 - code, 0))] += scale * (code < 0)
        mixed[unsigned(n_mixed)] = i
        n_mixed += code >= 0
    for i in mixed[:n_mixed]:
        output = unsigned(nodes[reached[i]].cut)
        for k in range(total.shape[1]):
            total[i, k] += scale * outputs[output, k]


@entry
def _add_trees(
    ensemble: Packed,
    scales: Floats,
    stages: Array,
    features: Floats,
    first_row: int,
    past_row: int,
    totals: Floats,
    scratch: Scratch,
) -> None:
    """Set `totals[s]` to the sum of the trees from `stages[0]` to just before `stages[s + 1]`."""
    width = totals.shape[2]
    for first in range(first_row, past_row, BLOCK):
        reached = scratch[0][: min(BLOCK, past_row - first)]
        for stage in range(len(totals)):
            total = totals[stage, first:]
            for i in range(len(reached) if stage else 0):
                for k in range(width):
                    total[i, k] = totals[stage - 1, first + i, k]
            for tree in range(stages[stage], stages[stage + 1]):
                nodes, routes, outputs = arrays_of(ensemble, tree)
                find_block_leaves(nodes, routes, features, first, len(reached), scratch)
                _add_leaves(nodes, reached, outputs, scales[tree], total, scratch[1])


@entry
def pack(
    own: Array,
    n_routes: int,
    n_rows: Array,
    weight: Floats,
    value: Floats,
    nodes: Array,
    leaf_rows: Array,
    leaf_weights: Floats,
    outputs: Floats,
    starts: Array,
) -> None:
    """Write one tree at `starts[0]`, and set `starts[1]` to its end."""
    nodes, leaf, output, width = (
        nodes[starts[0, _NODES] :],
        starts[0, _LEAVES],
        starts[0, _OUTPUTS],
        value.shape[1],
    )
    for at in range(len(own)):
        is_leaf, cut = own[at].kind == LEAF, value[at, 0]
        if width > 1 and is_leaf:
            ones = others = 0
            for k in range(width):
                keep_rolled()
                outputs[output, k] = value[at, k]
                ones, others = ones + (k + 1) * (value[at, k] == 1), others + (value[at, k] != 0)
            is_pure = (others == 1) & (ones > 0)
            cut, output = -ones if is_pure else output - starts[0, _OUTPUTS], output + (not is_pure)
        nodes[at] = own[at]
        nodes[at].cut = cut if is_leaf else own[at].cut
        leaf_rows[leaf], leaf_weights[leaf] = n_rows[at], weight[at]
        leaf += is_leaf
    starts[1, _NODES], starts[1, _ROUTES] = starts[0, _NODES] + len(own), starts[0, _ROUTES] + n_routes
    starts[1, _LEAVES], starts[1, _OUTPUTS] = leaf, output


@dataclass(frozen=True, eq=False)
class TreeEnsemble:
    """The trees' nodes end to end, without the figures that follow from their leaves.

    A leaf's unused `cut` holds its value if that is one number. Otherwise it holds -1 - k where the value
    is all class k, and else the value's row in `outputs`.
    """

    nodes: Array
    routes: Array
    impurity: Floats
    leaf_rows: Ints
    leaf_weights: Floats
    outputs: Floats
    starts: Ints
    """For each tree, and one past the last: where its nodes, routes, leaves and outputs start."""

    @classmethod
    def of(cls, trees: Iterable[Tree]) -> "TreeEnsemble":
        trees = list(trees)
        n_nodes = sum(map(len, trees))
        room = cls.room(len(trees), n_nodes, n_nodes, trees[0].value.shape[1])
        np.concatenate([tree.impurity for tree in trees], out=room.impurity)
        for place, tree in enumerate(trees):
            pack(
                tree.nodes,
                len(tree.routes),
                tree.n_rows,
                tree.weight,
                np.require(tree.value, np.float64, ["C", "W"]),
                room.nodes,
                room.leaf_rows,
                room.leaf_weights,
                room.outputs,
                room.starts[place:],
            )
        return room.filled(np.concatenate([tree.routes for tree in trees]))

    @classmethod
    def room(cls, n_trees: int, most_nodes: int, most_leaves: int, width: int) -> "TreeEnsemble":
        """Empty arrays for `pack` to write in."""
        return cls(
            np.empty(most_nodes, NODE),
            np.empty(0, np.int32),
            np.empty(most_nodes),
            np.empty(most_leaves, np.int32),
            np.empty(most_leaves),
            np.empty((most_leaves * (width > 1), width)),
            np.zeros((n_trees + 1, 4), np.int64),
        )

    def filled(self, routes: Array) -> "TreeEnsemble":
        """Finish a `room`. Its arrays shrink in place to what was written, so no view of them may be in use."""
        arrays = self.nodes, self.impurity, self.leaf_rows, self.leaf_weights, self.outputs
        for array, part in zip(arrays, (_NODES, _NODES, _LEAVES, _LEAVES, _OUTPUTS), strict=True):
            array.resize((self.starts[-1, part], *array.shape[1:]), refcheck=False)
        return replace(self, routes=routes.copy())

    @classmethod
    def of_numbers(
        cls, nodes: Array, routes: Array, impurity: Floats, leaf_rows: Ints, leaf_weights: Floats, sizes: Ints
    ) -> "TreeEnsemble":
        """From trees that are already end to end, with `sizes` nodes, routes and leaves each."""
        starts = np.zeros((len(sizes) + 1, 4), np.int64)
        starts[1:, :_OUTPUTS] = sizes.cumsum(axis=0)
        return cls(nodes, routes, impurity, leaf_rows, leaf_weights, np.empty((0, 1)), starts)

    @classmethod
    def joined(cls, ensembles: Sequence["TreeEnsemble"]) -> "TreeEnsemble":
        """The trees of all the ensembles. Packing each tree as it is grown, and joining last, saves memory."""
        if len(ensembles) == 1:
            return ensembles[0]
        parts = [[each.nodes.view(PLAIN_NODE) for each in ensembles]]
        parts += [[getattr(each, field.name) for each in ensembles] for field in fields(cls)[1:-1]]
        is_large = sum(map(len, parts[0])) > _NODES_FOR_THREADS
        nodes, *others = parallel_map(np.concatenate, parts) if is_large else map(np.concatenate, parts)
        sizes = np.concatenate([ensembles[0].starts[:1], *(g.starts[1:] - g.starts[:-1] for g in ensembles)])
        return cls(*(nodes.view(NODE), *others, sizes.cumsum(axis=0)))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[Tree]:
        return (self[place] for place in range(len(self)))

    def __getitem__(self, place: int) -> Tree:
        """One tree in full. An inner node's value is the weighted mean of its leaves' values."""
        place = range(len(self))[place]
        in_nodes, in_routes, in_leaves, in_outputs = map(slice, self.starts[place], self.starts[place + 1])
        nodes, routes = self.nodes[in_nodes].view(PLAIN_NODE).copy().view(NODE), self.routes[in_routes]
        leaves, size = np.flatnonzero(nodes["kind"] == LEAF), len(nodes)
        n_rows, weight, value = np.zeros(size, np.int32), np.zeros(size), np.zeros((size, self.width))
        n_rows[leaves], weight[leaves] = self.leaf_rows[in_leaves], self.leaf_weights[in_leaves]
        values = nodes["cut"][leaves][:, None]
        nodes["cut"][leaves] = 0
        if self.width > 1:
            values = np.vstack([self.outputs[in_outputs], np.eye(self.width)[::-1]])[values[:, 0].astype(int)]
        value[leaves] = values * weight[leaves, None] if self.width > 1 else values
        measure_branches(nodes, routes, n_rows, weight, value, np.zeros(size))
        if self.width > 1:
            value[leaves] = values
        return Tree(nodes, routes, n_rows, weight, value, self.impurity[in_nodes])

    def first(self, n_trees: int) -> "TreeEnsemble":
        """The first trees, sharing this ensemble's memory."""
        nodes, routes, leaves, outputs = map(slice, self.starts[n_trees])
        return TreeEnsemble(
            self.nodes[nodes],
            self.routes[routes],
            self.impurity[nodes],
            self.leaf_rows[leaves],
            self.leaf_weights[leaves],
            self.outputs[outputs],
            self.starts[: n_trees + 1],
        )

    @property
    def packed(self) -> Packed:
        return self.nodes, self.routes, self.outputs, self.starts

    @property
    def width(self) -> int:
        return self.outputs.shape[1]

    @property
    def n_leaves(self) -> Ints:
        """Of each tree."""
        return np.diff(self.starts[:, _LEAVES])

    @property
    def nbytes(self) -> int:
        return sum(getattr(self, field.name).nbytes for field in fields(self))

    def total(
        self, X: Floats, scales: Floats | None = None, start: int = 0, stop: int | None = None
    ) -> Floats:
        """Rows by `width`: the sum of the values of the trees from `start` to `stop`, each times its scale."""
        return self.staged(X, [len(self) if stop is None else stop], scales, start)[0]

    def staged(
        self, X: Floats, stages: Sequence[int] | Ints, scales: Floats | None = None, start: int = 0
    ) -> Floats:
        """Stages by rows by `width`: `total` with each of the rising `stages` as its stop."""
        stops, features = np.array([start, *stages], np.int64), column_major(X)
        if start < 0 or stops[-1] > len(self) or (stops[1:] < stops[:-1]).any():
            raise IndexError(f"Stages must rise from {start} to at most {len(self)}.")
        factors = np.ones(len(self)) if scales is None else np.array(scales, np.float64)
        totals = np.zeros((len(stages), len(X), self.width))
        n_tasks = thread_count() if len(X) * (stops[-1] - start) > _DESCENTS_FOR_THREADS else 1

        def add(task: int) -> None:
            first, past = len(X) * task // n_tasks, len(X) * (task + 1) // n_tasks
            _add_trees(self.packed, factors, stops, features, first, past, totals, new_scratch())

        parallel_map(add, range(n_tasks))
        return totals

    def leaves(self, X: Floats) -> Ints:
        """Trees by rows: the leaf that each row reaches, numbered as in `self[tree]`."""
        features, leaves = column_major(X), np.empty((len(self), len(X)), np.uint32)

        def route(tree: int) -> None:
            nodes, routes = self.nodes[self.starts[tree, _NODES] :], self.routes[self.starts[tree, _ROUTES] :]
            find_leaves(nodes, routes, features, leaves[tree], np.empty(BLOCK, np.uint32))

        parallel_map(route, range(len(self)))
        return leaves.view(np.int32)

    def values(self, X: Floats) -> Floats:
        """Trees by rows by `width`: what each tree says on its own."""
        return np.stack([self.total(X, None, tree, tree + 1) for tree in range(len(self))])
