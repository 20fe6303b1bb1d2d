"""One run of boosting on some rows, advanced a few stages at a time."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Array, Floats
from core.data.dataset import Dataset
from core.errors import InputError
from core.methods.boosting.bundles import bundled
from core.methods.boosting.losses import BLOCK, Loss, kernel_weights
from core.methods.boosting.stages import run_stages
from core.methods.boosting.state import LISTED_START, NO_SLOT, PLAN, State
from core.runtime.bitsets import WORD
from core.runtime.intrinsics import aligned
from core.runtime.memory import MOST_BYTES
from core.runtime.running_sums import BINS_A_STEP
from core.runtime.spin_pool import new_counters
from core.runtime.threads import Progress, parallel_map, thread_count
from core.tree.ensemble import TreeEnsemble
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.frontier import NODE_RECORD
from core.tree.grow.memory_estimate import require_memory_for
from core.tree.grow.options import NO_LIMIT, Growth, checked_outcome
from core.tree.routing import LEAF, LIST_HEADER, MASK_LEVELS, NODE, PLAIN_NODE
from core.tree.search.sorting import PADDING

_VALUES_PER_TASK = 12_000
"""Of one split's work. With less, threads spend longer passing it between their cores than they save."""
_MAX_TASKS = 8
_VALUES_PER_BATCH = 60_000_000
_BYTES_PER_LEAF = 120
"""Two nodes, and their copy when the batches are joined."""


@dataclass(frozen=True)
class Recipe:
    loss: Loss
    growth: Growth
    rate: float
    subsample: float
    column_share: float
    l2: float
    random_cuts: bool
    from_zero: bool
    n_bins: int
    seed: int


def n_scores(data: Dataset) -> int:
    """The trees in a stage: one, or with more than two classes one for each."""
    return data.outcome.width if data.outcome.width > 2 else 1


def require_memory_for_stages(data: Dataset, recipe: Recipe, n_stages: int) -> None:
    require_memory_for(n_stages * n_scores(data), recipe.growth.most_leaves(len(data)) * _BYTES_PER_LEAF)


def _aligned_histograms(n_rows: int, n_bins: int) -> Array:
    """Rows of two numbers a bin, each starting at a cache line."""
    size = (2 * n_bins + 7) // 8 * 8
    return aligned(n_rows * size).view(np.int64).reshape(n_rows, size)


def _new_state(data: Dataset, recipe: Recipe, start: Floats, progress: Progress) -> State:
    table = CodedTable.of(data.X, data.schema, "quantile", recipe.n_bins, progress)
    n_rows, max_leaves = len(data), recipe.growth.most_leaves(len(data))
    n_codes = table.codes.max(axis=1).astype(np.int64) + 1
    n_bins = -(-n_codes // BINS_A_STEP) * BINS_A_STEP
    offsets, most_codes = np.append(0, n_bins.cumsum()), int(n_bins.max())
    values_per_split = n_rows * (len(data.schema) + 5) // max_leaves + int(offsets[-1]) // 2
    n_tasks = max(min(thread_count(), _MAX_TASKS, values_per_split // _VALUES_PER_TASK), 1)
    if 16 * offsets[-1] * max_leaves > MOST_BYTES / 4 or max_leaves > NO_SLOT:
        raise InputError(
            f"Trees of {max_leaves:,} leaves would take too much memory on this table. "
            "Ask for fewer leaves a tree, or leave out columns with very many levels."
        )

    fractions = np.arange(n_tasks + 1) / n_tasks
    row_starts = np.minimum(np.ceil(fractions * n_rows / BLOCK) * BLOCK, n_rows)
    effort = np.append(0, (20 + n_codes * np.where(table.kinds > 2, 10, 1)).cumsum())
    column_starts = np.searchsorted(effort, fractions * effort[-1])
    n_padded = (n_rows // WORD + 1) * WORD
    byte_codes = np.zeros((len(data.schema), n_padded), np.uint8)
    byte_codes[:, :n_rows] = table.codes
    # Summing a guest out of a joint bin costs about what it saves on one row, and a split counts a few leaves' rows.
    most_joint = int(n_rows * recipe.subsample) // max_leaves
    lowest = byte_codes[:, :n_rows].min(axis=1)
    byte_codes[:, n_rows] = lowest
    bundles = bundled(
        byte_codes[:, : n_rows + 1], lowest, n_codes, n_bins, column_starts.tolist(), most_joint
    )
    task_starts = np.array([row_starts, column_starts, bundles.task_starts], np.int64)

    plans, growth = np.zeros(1, PLAN), recipe.growth
    loss, bits = recipe.loss, n_rows.bit_length()
    settings = {"rate": recipe.rate, "subsample": recipe.subsample, "level": loss.level, "shape": loss.shape}
    settings |= {"loss": loss.kind, "seed": recipe.seed % 2**63, "count_bits": bits}
    settings |= {"total_weight": data.w.sum(), "l2": min(recipe.l2, 1e100), "random_cuts": recipe.random_cuts}
    settings["n_drawn"] = math.ceil(recipe.column_share * len(data.schema) - 1e-9)
    limits = {"max_depth": growth.max_depth or NO_LIMIT, "max_leaves": max_leaves}
    limits |= {"min_split": growth.min_samples_split, "min_leaf": growth.min_samples_leaf}
    settings |= {name: min(limit, NO_LIMIT) for name, limit in limits.items()}
    settings["max_rows_by_column"] = int(offsets[-1]) // 4 * (n_tasks > 1)
    plans[[*settings, "square_shift"]] = (*settings.values(), 61 - bits - (62 - bits) // 2)
    listed = np.zeros((n_tasks, 16), np.int64)
    listed[:, LISTED_START] = row_starts[:-1] + WORD * np.arange(n_tasks)
    n_nodes, n_levels = 2 * max_leaves, int(table.kinds.max())
    route_size = max_leaves * (LIST_HEADER + 2 * n_levels) if n_levels > MASK_LEVELS else 0
    partials = _aligned_histograms(n_tasks, int(bundles.offsets[-1]))
    pairs = aligned(2 * n_rows + 2).view(np.int64)
    partials[:] = pairs[-2:] = 0
    return State(
        plans=plans,
        counters=new_counters(n_tasks),
        codes=table.codes,
        byte_codes=byte_codes,
        kinds=table.kinds,
        bounds=table.bounds,
        bins=bundles.bins,
        guests=bundles.guests,
        offsets=offsets,
        partial_offsets=bundles.offsets,
        y=checked_outcome(data.y),
        weights=kernel_weights(data.weights),
        scores=np.repeat(start[:, None], n_rows, axis=1),
        gradients=np.empty((len(start), n_rows)),
        pairs=pairs,
        slots=np.full(n_padded, NO_SLOT, np.uint16),
        sampled=np.empty(n_padded // WORD, np.int64),
        rows=np.zeros(n_rows + WORD * n_tasks, np.uint32),
        residuals=np.empty(n_rows),
        residual_weights=np.empty(0 if data.weights is None else n_rows),
        block_losses=np.empty(-(-n_rows // BLOCK)),
        task_starts=task_starts,
        listed=listed,
        partials=partials,
        max_gradients=np.empty((n_tasks, len(start) + 8)),
        loss_scratch=np.empty((n_tasks, 2 * BLOCK)),
        scratch=np.zeros((n_tasks + 1, 4, max(2 * most_codes + PADDING, max_leaves)), np.int64),
        histograms=_aligned_histograms(max_leaves, int(offsets[-1])),
        is_spent=np.empty((max_leaves, len(data.schema)), bool),
        gains=np.empty((2, len(data.schema))),
        cuts=np.empty((2, len(data.schema)), np.int64),
        moved_codes=np.empty(most_codes // 32 + 1, np.int32),
        by_slot=np.empty((3, max_leaves)),
        totals=np.empty((n_nodes, 4), np.int64),
        moments=np.empty((n_nodes, 3)),
        records=np.empty(n_nodes, NODE_RECORD),
        queue=np.empty(n_nodes, np.uint32),
        nodes=np.empty(n_nodes, NODE),
        routes=np.empty(route_size, np.int32),
    )


class Run:
    """Boosting on `data`, tracking the loss of the `watched` rows if there are any."""

    def __init__(self, data: Dataset, recipe: Recipe, progress: Progress, watched: Dataset | None = None):
        self.recipe, self.watched = recipe, watched
        self.start = recipe.loss.best_constant(data) * (not recipe.from_zero) + 0.0
        self._state = _new_state(data, recipe, self.start, progress)
        self._batches: list[list[TreeEnsemble]] = []
        self.training_losses: list[float] = []
        self.watched_losses: list[float] = []
        if watched:
            self._watched_scores = np.tile(self.start, (1, len(watched), 1))
            self.watched_losses += recipe.loss.means(
                watched.y, self._watched_scores, watched.weights
            ).tolist()

    @property
    def nbytes(self) -> int:
        """Its working memory, most of which the system hands over only as the first stage uses it."""
        return sum(array.nbytes for array in self._state)

    @property
    def batch_size(self) -> int:
        """As many stages as take up to about a tenth of a second."""
        state = self._state
        features = state.codes.size + 20 * len(state.y) + state.histograms.size + len(state.routes)
        return max(_VALUES_PER_BATCH // (features * len(self.start)), 1)

    def advance(self, n_stages: int) -> None:
        state, shape = self._state, (len(self.start), n_stages)
        losses, sizes = np.empty(n_stages + 1), np.empty((*shape, 2), np.int64)
        nodes, routes = (
            np.empty((*shape, len(state.nodes)), NODE),
            np.empty((*shape, len(state.routes)), np.int32),
        )
        node_stats = np.empty((3, *nodes.shape))
        state.counters[:] = 0
        workers = range(len(state.partials))
        parallel_map(
            lambda worker: run_stages(state, worker, losses, nodes, routes, node_stats, sizes), workers
        )
        if not np.isfinite(losses[-1]):
            raise InputError("The fit has run away. Lower the learning rate, or give each tree more rows.")
        self.training_losses += losses[1 if self._batches else 0 :].tolist()
        ensembles = [_packed(nodes[k], routes[k], node_stats[:, k], sizes[k]) for k in range(len(self.start))]
        self._batches.append(ensembles)
        if self.watched and n_stages:
            stages, scales = np.arange(n_stages) + 1, np.full(n_stages, self.recipe.rate)
            steps = np.concatenate(
                [ensemble.staged(self.watched.X, stages, scales) for ensemble in ensembles], axis=2
            )
            self._watched_scores = self._watched_scores[-1] + steps
            means = self.recipe.loss.means(self.watched.y, self._watched_scores, self.watched.weights)
            self.watched_losses += means.tolist()

    def ensembles(self, n_stages: int) -> list[TreeEnsemble]:
        return [TreeEnsemble.joined(parts).first(n_stages) for parts in zip(*self._batches, strict=True)]


def _packed(nodes: Array, routes: Array, node_stats: Floats, sizes: Array) -> TreeEnsemble:
    """An ensemble from arrays that have a row of fixed length for each tree."""
    is_node, is_route = np.arange(nodes.shape[1]) < sizes[:, :1], np.arange(routes.shape[1]) < sizes[:, 1:]
    nodes = nodes.view(PLAIN_NODE)[is_node].view(NODE)
    (n_rows, weight, impurity), is_leaf = node_stats[:, is_node], nodes["kind"] == LEAF
    sizes = np.column_stack([sizes, (sizes[:, 0] + 1) // 2])
    return TreeEnsemble.of_numbers(
        nodes, routes[is_route], impurity.copy(), n_rows[is_leaf].astype(np.int32), weight[is_leaf], sizes
    )
