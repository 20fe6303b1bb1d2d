"""Four experiments that set a random forest against gradient boosting, on the user's own rows.

Every error is a squared error on rows that were left out, as a share of the error of guessing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import methods
from core.arrays import Array, Floats, Ints
from core.compare.trials import require_rows
from core.data.dataset import Dataset
from core.errors import InputError
from core.methods.forest.trials import most_rows
from core.params import Settings
from core.runtime.threads import Progress, steps_of
from core.validation import metrics
from core.validation.plan import Plan
from core.validation.staged_error import spread

N_TREES = 200
N_TREES_PER_SETTING = 100
DEPTHS = (1, 2, 3, 5, 8, 12)
RATES = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
FIRST, LAST, TRAINING, ERROR, VARIANCE, BIAS = "first", "last", "training", "error", "variance", "bias"
_STAGES = spread(N_TREES, 24)
_N_HALVINGS = 2
_N_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Curves:
    xs: Array
    errors: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Contestant:
    name: str
    """The method: "forest" or "boosting"."""
    settings: Settings
    data: Dataset

    def fit(self, train: Dataset, progress: Progress, seed: int = 0, **changes: Any) -> Any:
        """A model with the user's settings, but for `changes`.

        Nothing is tuned, since tuning would make up for the change. Boosting keeps all its trees.
        """
        if not np.ptp(train.y):
            raise InputError(f'Too few rows differ in "{train.outcome.name}" for this experiment.')
        own = {"early_stopping": False} if self.name == "boosting" else {}
        settings = {**self.settings, **own, "n_estimators": N_TREES, **changes}
        return methods.quick(self.name).fit(train, settings, seed, progress)

    def estimates(self, model: Any, X: Floats, counts: Ints, from_the_end: bool = False) -> Floats:
        """By count, the estimates from that many of the first trees, or of the last."""
        stops = np.append(N_TREES - counts[::-1], N_TREES) if from_the_end else counts
        averages = self.name == "forest"
        sums = model.ensemble.staged(X, stops) if averages else model.scores_at(X, stops) - model.start
        sums = (sums[-1] - sums[:-1])[::-1] if from_the_end else sums
        return sums / counts[:, None, None] if averages else model.loss.estimates(model.start + sums)

    def averaged(self, measure: Callable[[Dataset, Dataset, Progress], Floats], progress: Progress) -> Floats:
        """`measure(train, left_out, progress)` over as many folds as it takes to steady it, against guessing."""
        require_rows(self.data)
        pairs = Plan(self.data).folds(_N_FOLDS)[: max(most_rows(self.data) // len(self.data), 1)]
        found, guessed = [], []
        for pair, step in zip(pairs, steps_of(progress, len(pairs)), strict=True):
            train, left_out = map(self.data.take, pair)
            found.append(measure(train, left_out, step))
            guessed.append(_errors(left_out, np.tile(train.baseline, (1, len(left_out), 1)))[0])
        return np.sum(found, axis=0) / (sum(guessed) or 1.0)


def order_of_trees(side: Contestant, progress: Progress) -> Curves:
    """The first trees against as many of the last: alike if the trees are independent."""

    def measure(train: Dataset, left_out: Dataset, step: Progress) -> Floats:
        model = side.fit(train, step)
        views = ((left_out, False), (left_out, True), (train, False))
        return np.array([_errors(rows, side.estimates(model, rows.X, _STAGES, last)) for rows, last in views])

    return Curves(_STAGES, dict(zip((FIRST, LAST, TRAINING), side.averaged(measure, progress), strict=True)))


def variance_and_bias(side: Contestant, progress: Progress) -> Curves:
    """Models of two halves of the rows are independent, so half their squared difference is their variance."""

    def measure(train: Dataset, left_out: Dataset, step: Progress) -> Floats:
        steps, found = steps_of(step, 2 * _N_HALVINGS), []
        for seed in range(_N_HALVINGS):
            halves = Plan(train).split(0.5, seed)
            one, other = (
                side.estimates(side.fit(train.take(rows), next(steps), 2 * seed + place), left_out.X, _STAGES)
                for place, rows in enumerate(halves)
            )
            variance = np.average(((one - other) ** 2).sum(axis=2), axis=1, weights=left_out.weights) / 2
            found.append([variance, (_errors(left_out, one) + _errors(left_out, other)) / 2 - variance])
        return np.mean(found, axis=0)

    return Curves(_STAGES, dict(zip((VARIANCE, BIAS), side.averaged(measure, progress), strict=True)))


def depth_of_trees(side: Contestant, progress: Progress) -> Curves:
    return _sweep(side, "max_depth", DEPTHS, progress, max_leaf_nodes=None)


def main_setting(side: Contestant, progress: Progress) -> Curves:
    """The forest's columns per split, and boosting's learning rate, from one extreme to the other."""
    if side.name == "boosting":
        return _sweep(side, "learning_rate", RATES, progress)
    counts = np.unique(np.geomspace(1, len(side.data.schema), len(RATES)).round().astype(int))
    return _sweep(side, "max_features", counts.tolist(), progress)


def _sweep(side: Contestant, name: str, values: Sequence[float], progress: Progress, **fixed: Any) -> Curves:
    def measure(train: Dataset, left_out: Dataset, step: Progress) -> Floats:
        found = []
        for value, part in zip(values, steps_of(step, len(values)), strict=True):
            model = side.fit(train, part, 0, n_estimators=N_TREES_PER_SETTING, **fixed, **{name: value})
            found.append([_errors(rows, model.estimate(rows.X)[None])[0] for rows in (left_out, train)])
        return np.array(found).T

    return Curves(
        np.array(values), dict(zip((ERROR, TRAINING), side.averaged(measure, progress), strict=True))
    )


def _errors(rows: Dataset, staged: Floats) -> Floats:
    return np.array([rows.mean(metrics.row_losses(rows.outcome, rows.y, estimates)) for estimates in staged])
