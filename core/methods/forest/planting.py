"""Growing a forest's trees, a batch to a thread."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.methods.forest.bootstrap import Bootstrap
from core.methods.forest.model import ForestModel
from core.methods.forest.settings import growth_of
from core.params import Settings
from core.threads import Progress, parallel_map, part_of, quiet, thread_count
from core.tree.coding import CodedTable
from core.tree.grove import Grove
from core.tree.growing import grow
from core.tree.room import require_room_for, require_room_to_grow
from core.tree.structure import Tree

_CELLS_A_TASK = 1_000_000


def plant(
    data: Dataset, settings: Settings, n_tried: int, seed: int = 0, progress: Progress = quiet
) -> ForestModel:
    """A forest in which each split tries `n_tried` columns. `settings` has every other parameter."""
    growth, width = growth_of(data, settings, n_tried), data.outcome.width
    require_room_to_grow(len(data), width, growth)
    votes = settings["voting"] == "majority" and data.outcome.is_class
    table = CodedTable.of(data.X, data.schema, progress=part_of(progress, 0, 0.03))
    bootstrap = Bootstrap(data, settings["subsample"])
    # Drawn up front, so that neither the threads nor the number of later trees can change a tree.
    seeds = np.random.SeedSequence(seed).generate_state(settings["n_estimators"])

    def one_tree(seed: int) -> Tree:
        # Small nodes tie on every column. In a fixed order, the first would win them all in every tree.
        order = (
            np.random.default_rng(seed).permutation(n_tried).tolist() if n_tried == len(data.schema) else None
        )
        tree = grow(table, data.y, width, growth, bootstrap.counts(seed), seed, columns=order, ordered=False)
        return replace(tree, value=_as_votes(tree.value)) if votes else tree

    def one_batch(batch: Ints) -> Grove:
        grove = Grove.of(map(one_tree, batch.tolist()))
        require_room_for(len(seeds), grove.nbytes / len(grove))
        return grove

    n_batches = min(max(len(seeds) * len(data) * n_tried // _CELLS_A_TASK, 2 * thread_count()), len(seeds))
    groves = parallel_map(one_batch, np.array_split(seeds, n_batches), part_of(progress, 0.03, 1))
    return ForestModel(
        data.schema, data.outcome, Grove.joined(groves), growth, seeds, settings["subsample"], votes
    )


def _as_votes(shares: Floats) -> Floats:
    """All for the most common class. Tied classes divide the vote."""
    winners = shares == shares.max(axis=1, keepdims=True)
    return winners / winners.sum(axis=1, keepdims=True)
