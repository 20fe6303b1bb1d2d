"""Other models of the same rows, grown to set beside a forest: bagging, other numbers of columns, one tree."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core import params
from core.arrays import Ints
from core.data.dataset import Dataset
from core.data.schema import Column, Schema
from core.methods.forest.averaging import Averaging, on_new_rows, out_of_bag
from core.methods.forest.model import ForestModel
from core.methods.forest.settings import FOREST_PARAMS, columns_tried, growth_of
from core.methods.forest.training import grow_forest
from core.params import Settings
from core.runtime.memory import within_budget
from core.runtime.threads import Progress, part_of, quiet
from core.tree.ensemble import TreeEnsemble
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.grower import grow
from core.validation import staged_error

NOISE = "Pure noise"
_TRIAL_ROWS, _TRIAL_CELLS, _TRIAL_TREES = 5_000, 150_000, 100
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


def trial_rows(train: Dataset) -> Dataset:
    """The rows that forests are refitted to for a comparison."""
    return train.sample(min(_TRIAL_ROWS, max(_TRIAL_CELLS // len(train.schema), 1000)))


def refit(rows: Dataset, settings: Settings, n_tried: int, progress: Progress = quiet) -> ForestModel:
    """A forest with the user's `settings`, but trying `n_tried` columns, and not too large for a comparison."""
    settings = params.resolve(FOREST_PARAMS, settings, rows.outcome.task)
    settings["n_estimators"] = min(settings["n_estimators"], _TRIAL_TREES)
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
    held_out: Averaging | None

    @classmethod
    def of(
        cls,
        train: Dataset,
        test: Dataset | None,
        settings: Settings,
        n_tried: int,
        progress: Progress = quiet,
    ) -> "Trial":
        rows = trial_rows(train)
        model = refit(rows, settings, n_tried, part_of(progress, 0, 0.8))
        firsts = np.bincount(model.first_columns + 1, minlength=len(rows.schema) + 1)[1:]
        left_out = out_of_bag(model, rows, part_of(progress, 0.8, 0.9))
        held_out = on_new_rows(model, test, part_of(progress, 0.9, 1)) if test else None
        return cls(n_tried, model.n_trees, len(rows), firsts, left_out, held_out)


def deep_tree(train: Dataset, progress: Progress = quiet) -> TreeEnsemble:
    """One tree on every row and column, grown as far as a default forest's are."""
    growth = growth_of(train, params.resolve(FOREST_PARAMS, {}, train.outcome.task), len(train.schema))
    table = CodedTable.of(train.X, train.schema, progress=part_of(progress, 0, 0.3))
    rest = part_of(progress, 0.3, 1)
    return TreeEnsemble.of([grow(table, train.y, train.outcome.width, growth, progress=rest, ordered=False)])


def mean_miss(tree: TreeEnsemble, data: Dataset) -> float:
    """On the same rows that a forest's curves are measured on."""
    rows = data.take(staged_error.curve_rows(data))
    return float(staged_error.misses(rows.outcome, rows.y, tree.total(rows.X)).mean())


def contrasting_count(model: ForestModel, data: Dataset) -> int:
    """The columns to try in a forest set beside bagging: the model's, unless that is all of them."""
    return model.max_features if model.max_features < len(data.schema) else columns_tried("auto", data)


def counts_to_try(model: ForestModel) -> list[int]:
    """From one column to all, with the model's own number among them."""
    return sorted({*staged_error.spread(len(model.schema), _MOST_COUNTS).tolist(), model.max_features})
