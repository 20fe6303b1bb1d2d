"""Gradient boosting: small trees, each fitted to what the sum of the earlier ones still gets wrong."""

from functools import partial

import numpy as np

from core import resampling
from core.arrays import Floats, Mask
from core.data.dataset import Dataset
from core.errors import InputError
from core.methods.boosting.model import BoostingModel, Stopping
from core.methods.boosting.run import Recipe, Run
from core.methods.boosting.settings import PARAMS, recipe_for
from core.model import Method
from core.params import Settings
from core.threads import Progress, parallel_map, part_of
from core.tree.room import MOST_BYTES, require_room_for

__all__ = ["BOOSTING", "BoostingModel", "Stopping"]

FEWEST_FOR_VALIDATION = 2_000
MOST_FOR_REFIT = 100_000
N_FOLDS = 5
_BYTES_A_LEAF = 120
"""Two nodes, and their copy when the batches are joined."""


def _set_aside(data: Dataset, by_folds: bool, seed: int) -> list[Mask]:
    if by_folds:
        folds = resampling.folds(data, N_FOLDS, seed)
        parts = [folds == fold for fold in range(N_FOLDS)]
    else:
        parts = [resampling.hold_out(data.y, 0.2 if len(data) <= MOST_FOR_REFIT else 0.1, seed, data.groups)]
    return [part for part in parts if 0 < part.sum() < len(part)]


def _run_until_no_better(runs: list[Run], most: int, patience: int, progress: Progress) -> Floats:
    """The loss of the watched rows at each stage, until it has not fallen for `patience` stages."""
    sizes = [len(run.watched or ()) for run in runs]
    while True:
        losses = np.average([run.watched_losses for run in runs], axis=0, weights=sizes)
        done, best = len(losses) - 1, _best_stage(losses)
        if done >= min(most, best + patience):
            return losses
        n_stages = min(most - done, best + patience - done, runs[0].batch_size)
        parallel_map(partial(Run.advance, n_stages=n_stages), runs)
        # The end is not known, so the bar slows as it goes.
        progress(max(done / most, done / (done + 5 * patience)))


def _best_stage(losses: Floats) -> int:
    """The first stage that comes within a trifle of the least loss."""
    return int(np.argmax(losses <= losses.min() + 1e-7 * (losses[0] - losses.min())))


def _run_for(data: Dataset, recipe: Recipe, n_stages: int, progress: Progress) -> Run:
    run = Run(data, recipe, lambda _: progress(0))
    for done in range(0, max(n_stages, 1), run.batch_size):
        run.advance(min(run.batch_size, n_stages - done))
        progress((len(run.training_losses) - 1) / max(n_stages, 1))
    return run


def _train(data: Dataset, settings: Settings, seed: int, progress: Progress) -> BoostingModel:
    recipe, early = recipe_for(data, settings, seed), settings["early_stopping"]
    by_folds = early == "cv" or (early == "auto" and len(data) < FEWEST_FOR_VALIDATION)
    parts, n_stages = _set_aside(data, by_folds, seed) if early else [], settings["n_estimators"]
    if n_stages == "auto":
        n_stages = 1000 if parts else 100
    n_scores = data.outcome.width if data.outcome.width > 2 else 1
    require_room_for(max(len(parts), 1) * n_scores * n_stages, recipe.max_leaves(len(data)) * _BYTES_A_LEAF)
    if by_folds and N_FOLDS * len(data) * (16 * n_scores + 5 * len(data.schema)) > MOST_BYTES:
        raise InputError("This table is too large to cross-validate in memory. Use a validation part.")
    stopping = None
    if parts:
        refit = by_folds or len(data) <= MOST_FOR_REFIT
        share = len(parts) / (len(parts) + refit)
        runs = [Run(data.take(~part), recipe, lambda _: progress(0), data.take(part)) for part in parts]
        patience = min(max(round(3 / recipe.rate), 20), 200)
        losses = _run_until_no_better(runs, n_stages, patience, part_of(progress, 0, share))
        training = np.mean([run.training_losses for run in runs], axis=0)
        stopping = Stopping("cv" if by_folds else "validation", training, losses, int(np.sum(parts)), refit)
        n_stages, progress, run = _best_stage(losses), part_of(progress, share, 1), runs[0]
        runs.clear()
    if stopping is None or stopping.refitted:
        run = _run_for(data, recipe, n_stages, progress)
    fitted = (run.start, recipe.rate, run.groves(n_stages), np.array(run.training_losses[: n_stages + 1]))
    return BoostingModel(data.schema, data.outcome, recipe.loss, *fitted, stopping)


BOOSTING = Method("boosting", "Gradient boosting", PARAMS, _train)
