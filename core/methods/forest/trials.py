"""Other models of the same rows, grown to set beside a forest: bagging, other numbers of columns, one tree."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core import params
from core.arrays import Ints
from core.data.dataset import Dataset
from core.data.schema import Column, Schema
from core.methods.forest.averaging import Averaging, cross_fitted, out_of_bag
from core.methods.forest.model import ForestModel
from core.methods.forest.settings import FOREST_PARAMS, columns_tried, growth_of
from core.methods.forest.training import grow_forest
from core.model import Method
from core.params import Settings
from core.runtime.memory import within_budget
from core.runtime.threads import Progress, part_of, quiet, thread_count
from core.tree.ensemble import TreeEnsemble
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.grower import grow
from core.tree.grow.memory_estimate import require_memory_to_grow
from core.validation import staged_error
from core.validation.crossfit import CrossFit
from core.validation.plan import Plan

NOISE = "Pure noise"
_TRIAL_TREES, _LEAST_TREES = 100, 25
_MOST_TREE_COLUMNS = 15_000
"""Trees times columns. Bagging tries every column, so a wide table gets fewer trees."""
_LEAST_ROWS = 800
_MOST_COUNTS = 7


def with_noise(data: Dataset, seed: int) -> Dataset:
    """`data` with one more column, of random numbers. Copies of a row get the same one."""
    name = NOISE
    while name in data.schema.names:
        name += "*"
    groups = np.arange(len(data)) if data.groups is None else data.groups
    noise = np.random.default_rng(seed).normal(size=groups.max() + 1)[groups]
    schema = Schema((*data.schema, Column(name, len(data.schema), "number")))
    return replace(data, schema=schema, X=np.vstack([data.X.T, noise]).T)


def most_rows(data: Dataset, rows: int = 4_000, cells: int = 200_000) -> int:
    """How many rows work that fits many ensembles can afford: `rows`, or fewer of a wide table."""
    return min(rows, max(cells // len(data.schema), _LEAST_ROWS))


def refit(rows: Dataset, settings: Settings, n_tried: int, progress: Progress = quiet) -> ForestModel:
    """A forest with the user's `settings`, but trying `n_tried` columns, and not too large for a comparison."""
    settings = params.resolve(FOREST_PARAMS, settings, rows.outcome.task)
    affordable = max(_MOST_TREE_COLUMNS // len(rows.schema), _LEAST_TREES)
    settings["n_estimators"] = min(settings["n_estimators"], _TRIAL_TREES, affordable)
    return within_budget(partial(grow_forest, rows, settings, n_tried, progress=progress), progress)


@dataclass(frozen=True)
class Trial:
    """One forest of a comparison."""

    n_tried: int
    n_trees: int
    n_rows: int
    first_splits: Ints
    """For each column, how many trees start with it."""
    out_of_bag: Averaging

    @classmethod
    def of(cls, rows: Dataset, settings: Settings, n_tried: int, progress: Progress = quiet) -> "Trial":
        model = refit(rows, settings, n_tried, part_of(progress, 0, 0.9))
        firsts = np.bincount(model.first_columns + 1, minlength=len(rows.schema) + 1)[1:]
        left_out = out_of_bag(model, rows, part_of(progress, 0.9, 1))
        return cls(n_tried, model.n_trees, rows.n_cases(), firsts, left_out)

    def unseen(self, plan: Plan, settings: Settings, progress: Progress = quiet) -> Averaging:
        """Of such forests, cross-fitted."""
        cross = cross_refit(plan, settings, self.n_tried, part_of(progress, 0, 0.9))
        return cross_fitted(cross, self.n_trees, part_of(progress, 0.9, 1))


def cross_refit(plan: Plan, settings: Settings, n_tried: int, progress: Progress = quiet) -> CrossFit:
    return CrossFit.of(
        lambda seen, _, step: refit(seen, settings, n_tried, step), plan.data, plan.pairs, progress
    )


def _deep_tree(data: Dataset, settings: Settings, seed: int, progress: Progress) -> ForestModel:
    growth = growth_of(data, params.resolve(FOREST_PARAMS, {}, data.outcome.task), len(data.schema))
    require_memory_to_grow(len(data), data.outcome.width, growth, thread_count())
    table = CodedTable.of(data.X, data.schema, progress=part_of(progress, 0, 0.3))
    rest = part_of(progress, 0.3, 1)
    tree = grow(table, data.y, data.outcome.width, growth, data.weights, progress=rest, ordered=False)
    seeds = np.zeros(1, np.uint64)
    return ForestModel(data.schema, data.outcome, TreeEnsemble.of([tree]), growth, seeds, 1.0, False)


DEEP_TREE = Method("deep tree", "One deep tree", (), _deep_tree)
"""One tree on every row and column, grown as far as a forest's can be."""


def contrasting_count(model: ForestModel, data: Dataset) -> int:
    """The columns to try in a forest set beside bagging: the model's, unless that is all of them."""
    return model.max_features if model.max_features < len(data.schema) else columns_tried("auto", data)


def counts_to_try(model: ForestModel) -> list[int]:
    """From one column to all, with the model's own number among them."""
    return sorted({*staged_error.spread(len(model.schema), _MOST_COUNTS).tolist(), model.max_features})
