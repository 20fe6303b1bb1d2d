"""Bagging and random forests: unpruned trees on bootstrap samples. Bagging tries every column."""

from core.data.dataset import Dataset
from core.methods.forest.model import ForestModel
from core.methods.forest.settings import BAGGING_PARAMS, FOREST_PARAMS
from core.methods.forest.stretching import stretched
from core.methods.forest.training import grow_forest
from core.methods.forest.tuning import is_stretched, tuned
from core.model import FirstLook, Method
from core.params import Settings
from core.runtime.threads import Progress, part_of


def _train_forest(data: Dataset, settings: Settings, seed: int, progress: Progress) -> ForestModel:
    chosen = tuned(data, settings, seed, part_of(progress, 0, 0.2))
    if not is_stretched(data, settings):
        return grow_forest(data, chosen, chosen["max_features"], seed, part_of(progress, 0.2, 1))
    model = grow_forest(data, chosen, chosen["max_features"], seed, part_of(progress, 0.2, 0.95))
    return stretched(model, data, part_of(progress, 0.95, 1))


def _train_bagging(data: Dataset, settings: Settings, seed: int, progress: Progress) -> ForestModel:
    return _train_forest(data, {**settings, "max_features": None}, seed, progress)


FOREST = Method("forest", "Random forest", FOREST_PARAMS, _train_forest, FirstLook(2_000))
BAGGING = Method("bagging", "Bagging", BAGGING_PARAMS, _train_bagging, FirstLook(2_000))
