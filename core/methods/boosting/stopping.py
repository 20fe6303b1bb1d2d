"""Choosing the number of stages, by the loss of training rows that are set aside."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from core.arrays import Floats
from core.data.dataset import Dataset
from core.errors import InputError
from core.methods.boosting.run import Recipe, Run, n_scores, require_memory_for_stages
from core.methods.boosting.settings import FEWEST_FOR_VALIDATION
from core.params import Settings
from core.runtime.memory import MOST_BYTES, reserve
from core.runtime.threads import Progress, parallel_map
from core.validation.plan import Pair, Plan

MOST_FOR_REFIT = 100_000
N_FOLDS = 5
_MOST_STAGES = 1_000


@dataclass(frozen=True, eq=False)
class Stopping:
    """How the number of stages was chosen. The curves start at stage 0 and run past the best."""

    by: Literal["validation", "cv"]
    training_losses: Floats
    losses: Floats
    """The mean loss of the rows that were set aside."""
    n_rows: int
    """How many those were."""
    refitted: bool
    """Whether the model is then fitted afresh to all the rows."""

    @property
    def best(self) -> int:
        return _best_stage(self.losses)


def search(
    data: Dataset, recipe: Recipe, settings: Settings, progress: Progress
) -> tuple[Stopping, Run] | None:
    """The search, and a run that went past its best stage. None if it is turned off, or no rows can be set aside."""
    by_folds, refit = _design(data, settings)
    if not settings["early_stopping"] or not (pairs := _pairs(data, by_folds, recipe.seed)):
        return None
    most = most_stages(settings)
    require_memory_for_stages(data, recipe, len(pairs) * most)
    if by_folds and N_FOLDS * len(data) * (16 * n_scores(data) + 5 * len(data.schema)) > MOST_BYTES:
        raise InputError("This table is too large to cross-validate in memory. Use a validation part.")
    reserve("parts of the table", len(pairs) * data.X.nbytes)
    runs = [Run(data.take(train), recipe, lambda _: progress(0), data.take(test)) for train, test in pairs]
    reserve("trial runs", sum(run.nbytes for run in runs))
    patience = min(max(round(3 / recipe.rate), 20), 200)
    losses = _run_until_no_better(runs, most, patience, progress)
    training = np.mean([run.training_losses for run in runs], axis=0)
    n_rows = sum(data.n_cases(pair.test) for pair in pairs)
    return Stopping("cv" if by_folds else "validation", training, losses, n_rows, refit), runs[0]


def most_stages(settings: Settings) -> int:
    return _MOST_STAGES if settings["n_estimators"] == "auto" else settings["n_estimators"]


def share_of_work(data: Dataset, settings: Settings, n_searches: int) -> float:
    """The searches' part of the whole fit."""
    by_folds, refit = _design(data, settings)
    n_runs = n_searches * (N_FOLDS if by_folds else 1)
    return n_runs / (n_runs + refit)


def _design(data: Dataset, settings: Settings) -> tuple[bool, bool]:
    """Whether folds judge the stages, and whether all rows are fitted afterwards."""
    early = settings["early_stopping"]
    by_folds = early == "cv" or (early == "auto" and len(data) < FEWEST_FOR_VALIDATION)
    return by_folds, by_folds or len(data) <= MOST_FOR_REFIT


def _pairs(data: Dataset, by_folds: bool, seed: int) -> list[Pair]:
    if by_folds:
        return Plan(data).folds(N_FOLDS, seed)
    pair = Plan(data).split(0.2 if len(data) <= MOST_FOR_REFIT else 0.1, seed)
    return [pair] if pair.is_usable else []


def _run_until_no_better(runs: list[Run], most: int, patience: int, progress: Progress) -> Floats:
    """The loss of the watched rows at each stage, until it has not fallen for `patience` stages."""
    sizes = [run.watched.w.sum() if run.watched else 0 for run in runs]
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
