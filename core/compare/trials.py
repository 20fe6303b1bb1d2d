"""One method, cross-validated: each row is predicted by a model that did not learn from it."""

import time
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from core import methods
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.errors import InputError
from core.explain.tree_sum import tree_sum_of
from core.methods.linear import LINEAR
from core.model import Method, Model
from core.params import Settings
from core.runtime.threads import Progress, quiet, steps_of
from core.validation import metrics, resampling
from core.validation.staged_error import misses

N_FOLDS = 5
LEAST_ROWS = 2 * N_FOLDS
_QUICKEST_FIRST = ("tree", "mars", "prim", "boosting", "adaboost", "forest", "bagging", "hme")


@dataclass(frozen=True, eq=False)
class Guess(Model):
    """The mean, or the share of each class, for every row."""

    baseline: Floats

    @classmethod
    def of(cls, data: Dataset) -> "Guess":
        return cls(data.schema, data.outcome, data.baseline)

    def estimate(self, X: Floats) -> Floats:
        return np.tile(self.baseline, (len(X), 1))

    @property
    def size(self) -> tuple[int, str]:
        return 0, "parts"


GUESSING = Method("guessing", "Guessing", (), lambda data, *_: Guess.of(data))
REFERENCES = (GUESSING, LINEAR)


@runtime_checkable
class HasParts(Protocol):
    """A model whose `size` counts things that are themselves whole models."""

    @property
    def parts(self) -> tuple[int, str]: ...


@dataclass(frozen=True, eq=False)
class Trial:
    method: Method
    losses: Floats
    """For each row, the squared error of the number or of the class probabilities."""
    misses: Floats
    """For each row, whether its class is wrong, or how far its number is off."""
    scores: tuple[metrics.Score, ...]
    size: tuple[int, str]
    """Of the middle one of the folds' models."""
    seconds: float
    """The median time of one fit, which leaves out compiling."""
    model: Model
    """The last fold's, for pictures."""
    n_rows: int
    """The rows that it was fitted to."""


@dataclass(frozen=True)
class Refusal:
    method: Method
    reason: str


def contenders(outcome: Outcome) -> list[Method]:
    """The references, then each method that suits the outcome. PRIM seeks one class, so not among many."""
    names = [name for name in _QUICKEST_FIRST if name != "prim" or outcome.width <= 2]
    return [*REFERENCES, *map(methods.get, names)]


def quick_rows(data: Dataset) -> int:
    """How many rows keep a whole comparison to seconds: fewer, the more columns and classes there are."""
    work = len(data.schema) * max(data.outcome.width / 3, 1)
    return int(np.clip(round(250_000 / work, -3), 2_000, 10_000))


def folds_of(data: Dataset) -> Ints:
    folds = resampling.folds(data, N_FOLDS)
    if len(data) < LEAST_ROWS or folds.max() < N_FOLDS - 1:
        raise InputError(f"Comparing methods needs at least {LEAST_ROWS} different rows.")
    return folds


def run_trial(
    method: Method, settings: Settings, data: Dataset, progress: Progress = quiet
) -> Trial | Refusal:
    """Cross-validate on `folds_of(data)`, which are the same for every method."""
    folds = folds_of(data)
    estimates, sizes, times = np.empty((len(data), data.outcome.width)), [], []
    for fold, step in enumerate(steps_of(progress, N_FOLDS)):
        step(0)
        train = data.take(folds != fold)
        start = time.perf_counter()
        try:
            model = fit_or_guess(method, train, settings, step)
        except InputError as error:
            return Refusal(method, str(error))
        times.append(time.perf_counter() - start)
        sizes.append(parts_of(model))
        estimates[folds == fold] = model.estimate(data.take(folds == fold).X)
    return Trial(
        method,
        metrics.row_losses(data.outcome, data.y, estimates),
        misses(data.outcome, data.y, estimates),
        metrics.evaluate(data, estimates, data.baseline).scores,
        sorted(sizes)[N_FOLDS // 2],
        float(np.median(times)),
        model,
        len(train),
    )


def parts_of(model: Model) -> tuple[int, str]:
    """A size that can be set against other methods': an ensemble counts its leaves, not its trees."""
    if isinstance(model, HasParts):
        return model.parts
    trees = tree_sum_of(model)
    n_leaves = sum(int(ensemble.n_leaves.sum()) for ensemble in trees.ensembles) if trees else 0
    return (n_leaves, "leaves") if n_leaves > 1 else model.size


def fit_or_guess(method: Method, train: Dataset, settings: Settings, progress: Progress) -> Model:
    """A fold may hold the only rows that differ, which leaves nothing to learn from the others."""
    return method.fit(train, settings, progress=progress) if np.ptp(train.y) else Guess.of(train)
