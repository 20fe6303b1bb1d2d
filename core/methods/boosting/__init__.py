"""Gradient boosting: small trees, each fitted to what the sum of the earlier ones still gets wrong."""

import numpy as np

from core.data.dataset import Dataset
from core.methods.boosting.model import BoostingModel
from core.methods.boosting.run import Recipe, Run, require_memory_for_stages
from core.methods.boosting.settings import PARAMS, recipe_for
from core.methods.boosting.stopping import Stopping, search
from core.model import FirstLook, Method
from core.params import Settings
from core.runtime.memory import reserve
from core.runtime.threads import Progress, part_of

__all__ = ["BOOSTING", "BoostingModel", "Stopping"]

_USUAL_STAGES = 100


def _run_for(data: Dataset, recipe: Recipe, n_stages: int, progress: Progress) -> Run:
    require_memory_for_stages(data, recipe, n_stages)
    run = Run(data, recipe, lambda _: progress(0))
    reserve("the run", run.nbytes)
    for done in range(0, max(n_stages, 1), run.batch_size):
        run.advance(min(run.batch_size, n_stages - done))
        progress((len(run.training_losses) - 1) / max(n_stages, 1))
    return run


def _train(data: Dataset, settings: Settings, seed: int, progress: Progress) -> BoostingModel:
    recipe = recipe_for(data, settings, seed)
    stopping, run = search(data, recipe, settings, progress) or (None, None)
    n_stages = _USUAL_STAGES if settings["n_estimators"] == "auto" else settings["n_estimators"]
    if stopping:
        n_stages, progress = stopping.best, part_of(progress, stopping.share_of_work, 1)
    if run is None or (stopping and stopping.refitted):
        run = _run_for(data, recipe, n_stages, progress)
    ensembles, losses = run.ensembles(n_stages), np.array(run.training_losses[: n_stages + 1])
    return BoostingModel(
        data.schema, data.outcome, recipe.loss, run.start, recipe.rate, ensembles, losses, stopping
    )


BOOSTING = Method(
    "boosting", "Gradient boosting", PARAMS, _train, FirstLook(settings={"early_stopping": True})
)
