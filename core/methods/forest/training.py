"""Growing a forest's trees, a batch to a thread."""

import math

import numpy as np

from core.arrays import Ints
from core.data.dataset import Dataset
from core.methods.forest.model import ForestModel
from core.methods.forest.settings import growth_of
from core.params import Settings
from core.runtime.threads import Progress, parallel_map, part_of, quiet, thread_count
from core.tree.ensemble import TreeEnsemble
from core.tree.grow.batch import grow_batch
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.memory_estimate import require_memory_for, require_memory_to_grow
from core.tree.grow.options import checked_outcome
from core.tree.grow.row_order import clustered
from core.tree.grow.twins import first_twins
from core.validation.plan import Plan

_VALUES_PER_TASK = 1_000_000


def grow_forest(
    data: Dataset, settings: Settings, n_tried: int, seed: int = 0, progress: Progress = quiet
) -> ForestModel:
    """A forest in which each split tries `n_tried` columns. `settings` has every other parameter."""
    growth, width = growth_of(data, settings, n_tried), data.outcome.width
    require_memory_to_grow(len(data), width, growth, thread_count())
    votes = settings["voting"] == "majority" and data.outcome.is_class
    subsample = 1.0 if settings["subsample"] == "auto" else settings["subsample"]
    table = CodedTable.of(data.X, data.schema, progress=part_of(progress, 0, 0.02))
    table = clustered(table, data.y, width, part_of(progress, 0.02, 0.03))
    firsts = first_twins(table, width)
    plan, y = Plan(data), checked_outcome(table.as_coded(data.y))
    # Drawn up front, so that neither the threads nor the number of later trees can change a tree.
    seeds = np.random.SeedSequence(seed).generate_state(settings["n_estimators"], np.uint64)
    column_keys = np.random.SeedSequence(seed + 1).generate_state(len(data.schema), np.uint64)

    def one_batch(batch: Ints) -> TreeEnsemble:
        weights = plan.bootstraps(batch, subsample)
        if data.weights is not None:
            weights *= data.weights
        if n_tried == len(data.schema):
            # Small nodes tie on every column. In a fixed order, the first would win them all in every tree.
            columns = np.outer(batch | 1, column_keys).argsort()
        else:
            columns = np.tile(np.arange(len(data.schema)), (len(batch), 1))
        ensemble = grow_batch(table, y, width, growth, table.as_coded(weights), batch, columns, firsts, votes)
        require_memory_for(len(seeds), ensemble.nbytes / len(ensemble), n_copies=2)  # Joining copies them.
        return ensemble

    n_values = len(seeds) * len(data) * max(n_tried, width)
    n_batches = min(math.ceil(n_values / _VALUES_PER_TASK / thread_count()) * thread_count(), len(seeds))
    ensembles = parallel_map(one_batch, np.array_split(seeds, n_batches), part_of(progress, 0.03, 1))
    return ForestModel(
        data.schema, data.outcome, TreeEnsemble.joined(ensembles), growth, seeds, subsample, votes
    )
