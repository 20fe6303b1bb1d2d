"""What a forest's pages show beyond its predictions: its trees one by one, their votes and their splits."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.explain.plane import Plane
from core.methods.forest.model import ForestModel
from core.runtime.threads import Progress, quiet
from core.validation import staged_error as stages
from core.validation.plan import Plan

_MOST_FRAMES = 14
_MOST_TREES_OPENED = 4_000_000
"""The budget of impurity importance, in trees times training rows."""


@dataclass(frozen=True)
class Film:
    """Some of the trees over a plane, each with its sample and with the forest up to it."""

    stages: Ints
    rows: Dataset
    draws: Floats
    """Stages by `rows`: how often that stage's tree drew each row."""
    singles: Floats
    averages: Floats
    """Both are stages by the plane's shape by estimates."""


def film(model: ForestModel, train: Dataset, plane: Plane, most_rows: int) -> Film:
    shown, grid = stages.spread(model.n_trees, _MOST_FRAMES), plane.grid()
    rows, plan = stages.some_rows(train, most_rows), Plan(train)
    draws = np.array([plan.bootstrap(model.seeds[stage - 1], model.subsample)[rows] for stage in shown])
    singles = np.array([model.tree_estimate(stage - 1, grid) for stage in shown])
    averages = model.ensemble.staged(grid, shown) / shown[:, None, None]
    shape = (len(shown), *plane.shape, -1)
    return Film(shown, train.take(rows), draws, singles.reshape(shape), averages.reshape(shape))


def disagreement(model: ForestModel, X: Floats) -> Floats:
    """For each row, the share of trees that dissent from the winning class, or their standard deviation."""
    if model.outcome.is_class:
        votes = np.zeros((len(X), model.outcome.width))
        for place in range(model.n_trees):
            votes[np.arange(len(X)), model.outcome.decide(model.tree_estimate(place, X))] += 1
        return 1 - votes.max(axis=1) / model.n_trees
    mean = model.estimate(X)
    squares = sum((model.tree_estimate(place, X) - mean)[:, 0] ** 2 for place in range(model.n_trees))
    return np.sqrt(squares / model.n_trees)


def rows_by_agreement(model: ForestModel, data: Dataset) -> dict[str, int]:
    """The places in `data` of a row that divides the trees, a typical one, and one that unites them."""
    rows = stages.some_rows(data, 500)
    order = rows[np.argsort(disagreement(model, data.take(rows).X), kind="stable")]
    return {
        "Most disputed": int(order[-1]),
        "Typical": int(order[len(order) // 2]),
        "Clearest": int(order[0]),
    }


def impurity_importance(model: ForestModel, train: Dataset, progress: Progress = quiet) -> tuple[Floats, int]:
    """Each column's share of the impurity that splits removed, and the number of trees that it is taken from."""
    n_trees = min(model.n_trees, max(_MOST_TREES_OPENED // len(train), 10))
    gains = np.zeros(len(model.schema))
    for place in range(n_trees):
        tree = model.tree(place, train)
        gains += np.bincount(tree.column[~tree.is_leaf], tree.gains[~tree.is_leaf], len(gains))
        progress((place + 1) / n_trees)
    return gains / (gains.sum() or 1), n_trees
