"""Bagging and random forests: unpruned trees on bootstrap samples. Bagging tries every column."""

from core.data.dataset import Dataset
from core.methods.forest.model import ForestModel
from core.methods.forest.settings import BAGGING_PARAMS, FOREST_PARAMS, columns_tried
from core.methods.forest.training import grow_forest
from core.methods.forest.tuning import best_column_count
from core.model import FirstLook, Method
from core.params import Settings
from core.runtime.threads import Progress, part_of


def _train_forest(data: Dataset, settings: Settings, seed: int, progress: Progress) -> ForestModel:
    if settings["max_features"] == "auto" and not data.outcome.is_class:
        count = best_column_count(data, settings, seed, part_of(progress, 0, 0.1))
        progress = part_of(progress, 0.1, 1)
    else:
        count = columns_tried(settings["max_features"], data)
    return grow_forest(data, settings, count, seed, progress)


def _train_bagging(data: Dataset, settings: Settings, seed: int, progress: Progress) -> ForestModel:
    return grow_forest(data, settings, len(data.schema), seed, progress)


FOREST = Method("forest", "Random forest", FOREST_PARAMS, _train_forest, FirstLook(2_000))
BAGGING = Method("bagging", "Bagging", BAGGING_PARAMS, _train_bagging, FirstLook(2_000))
