"""AdaBoost: discrete (SAMME) and real (SAMME.R) for classes, and AdaBoost.R2 for a number."""

import math

from core.arrays import Floats
from core.data.dataset import Dataset
from core.methods.adaboost.model import AdaBoostModel
from core.methods.adaboost.r2 import boost_numbers
from core.methods.adaboost.samme import boost_classes
from core.methods.adaboost.settings import PARAMS, leaf_size, learning_rate
from core.model import FirstLook, Method
from core.params import Settings
from core.runtime.threads import Progress, part_of
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.memory_estimate import require_memory_to_grow
from core.tree.grow.options import Growth
from core.validation.metrics import mean_interval, row_losses
from core.validation.plan import Plan

_LEAST_TRIAL_ROWS, _MOST_TRIAL_ROWS = 100, 6_000
_TRIAL_ROUNDS = 100
_DEEPEST, _DEEPEST_WORKING = 10, 5


def _train(data: Dataset, settings: Settings, seed: int, progress: Progress) -> AdaBoostModel:
    settings, depth = {**settings, "learning_rate": learning_rate(data, settings)}, settings["max_depth"]
    if depth == "auto" and settings["max_leaf_nodes"]:
        depth = None
    elif depth == "auto" and data.outcome.is_class:
        depth = _depth_by_trial(data, settings, seed, part_of(progress, 0, 0.1))
    elif depth == "auto":
        depth = min(
            max(int(math.log2(len(data))) - 3, 3), _DEEPEST_WORKING if data.outcome.recast else _DEEPEST
        )
    return _boost(data, settings, depth, seed, part_of(progress, 0.1, 1))


def _boost(
    data: Dataset, settings: Settings, depth: int | None, seed: int, progress: Progress
) -> AdaBoostModel:
    growth = Growth("gini", depth, settings["max_leaf_nodes"], leaf_size(data, settings))
    require_memory_to_grow(len(data), data.outcome.width, growth)
    table = CodedTable.of(data.X, data.schema, progress=part_of(progress, 0, 0.05))
    progress = part_of(progress, 0.05, 1)
    if data.outcome.is_class:
        return boost_classes(data, table, growth, settings, progress)
    return boost_numbers(data, table, growth, settings, seed, progress)


def _depth_by_trial(data: Dataset, settings: Settings, seed: int, progress: Progress) -> int:
    """From the least depth that has a leaf for each class, deeper while that beats chance on set-aside rows.

    Stumps alone would report no pattern where the outcome depends on two columns at once.
    """
    depth = math.ceil(math.log2(data.outcome.width))
    if len(data) < _LEAST_TRIAL_ROWS:
        return depth
    sample = data.sample(_MOST_TRIAL_ROWS, seed)
    train, check = map(sample.take, Plan(sample).split(1 / 3, seed))
    trial = {**settings, "n_estimators": min(settings["n_estimators"], _TRIAL_ROUNDS)}

    def losses(depth: int) -> Floats:
        model = _boost(train, trial, depth, seed, part_of(progress, (depth - 1) / _DEEPEST, depth / _DEEPEST))
        return row_losses(data.outcome, check.y, model.estimate(check.X))

    best = losses(depth)
    while depth < _DEEPEST and mean_interval(best - (deeper := losses(depth + 1)), check)[0] > 0:
        depth, best = depth + 1, deeper
    return depth


ADABOOST = Method("adaboost", "AdaBoost", PARAMS, _train, FirstLook(3_000))
