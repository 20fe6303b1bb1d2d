"""Gradient boosting: small trees, each fitted to what the sum of the earlier ones still gets wrong."""

import numpy as np

from core.data.dataset import Dataset
from core.methods.boosting.model import BoostingModel
from core.methods.boosting.run import Recipe, Run, require_memory_for_stages
from core.methods.boosting.settings import PARAMS, recipe_for
from core.methods.boosting.stopping import Stopping, most_stages, search, share_of_work
from core.methods.boosting.tuning import candidates, refit_stages
from core.model import FirstLook, Method
from core.params import Settings
from core.runtime.memory import reserve
from core.runtime.threads import Progress, part_of, steps_of

__all__ = ["BOOSTING", "BoostingModel", "Stopping"]

_USUAL_STAGES = 100
_FAR_BEHIND = 1.1
"""Where smaller trees have this many times the loss of larger ones, still smaller ones are not tried."""


def _run_for(data: Dataset, recipe: Recipe, n_stages: int, progress: Progress) -> Run:
    require_memory_for_stages(data, recipe, n_stages)
    run = Run(data, recipe, lambda _: progress(0))
    reserve("the run", run.nbytes)
    for done in range(0, max(n_stages, 1), run.batch_size):
        run.advance(min(run.batch_size, n_stages - done))
        progress((len(run.training_losses) - 1) / max(n_stages, 1))
    return run


def _best_search(
    data: Dataset, tried: list[Settings], seed: int, progress: Progress
) -> tuple[Settings, Stopping | None, Run | None, int]:
    """The settings whose search reaches the least loss, that search and its run, and how many were tried."""
    searches: list[tuple[Settings, Stopping, Run]] = []
    for settings, step in zip(tried, steps_of(progress, len(tried)), strict=True):
        if not (found := search(data, recipe_for(data, settings, seed), settings, step)):
            return settings, None, None, 1
        searches.append((settings, *found))
        best = min(reversed(searches), key=lambda each: each[1].losses.min())
        if found[0].losses.min() > _FAR_BEHIND * best[1].losses.min():
            break
    return *best, len(searches)


def _train(data: Dataset, asked: Settings, seed: int, progress: Progress) -> BoostingModel:
    tried = candidates(data, asked)
    share = share_of_work(data, asked, len(tried))
    settings, stopping, run, n_tried = _best_search(data, tried, seed, part_of(progress, 0, share))
    if stopping is None:
        settings = asked
    recipe = recipe_for(data, settings, seed)
    n_stages = _USUAL_STAGES if settings["n_estimators"] == "auto" else settings["n_estimators"]
    if stopping:
        n_stages, progress = stopping.best, part_of(progress, share, 1)
        if n_stages and stopping.refitted and settings != asked:
            n_stages = refit_stages(n_stages, most_stages(asked))
            settings = {**settings, "early_stopping": False, "n_estimators": n_stages}
    if run is None or (stopping and stopping.refitted):
        run = _run_for(data, recipe, n_stages, progress)
    ensembles, losses = run.ensembles(n_stages), np.array(run.training_losses[: n_stages + 1])
    fitted = (recipe.loss, run.start, recipe.rate, ensembles, losses)
    return BoostingModel(data.schema, data.outcome, *fitted, stopping, settings, n_tried)


BOOSTING = Method(
    "boosting", "Gradient boosting", PARAMS, _train, FirstLook(settings={"early_stopping": True})
)
