"""One method, cross-validated: each row is predicted by a model that did not learn from it."""

import time
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

import numpy as np

from core import methods
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.errors import InputError
from core.explain.tree_sum import tree_sum_of
from core.methods.linear import LINEAR
from core.model import Method, Model
from core.params import Settings
from core.questions.survival import Survival
from core.runtime.threads import Progress, quiet
from core.validation import metrics
from core.validation.crossfit import CrossFit, Guess
from core.validation.plan import Plan
from core.validation.staged_error import misses

LEAST_ROWS = 10
_QUICKEST_FIRST = ("tree", "mars", "prim", "boosting", "adaboost", "forest", "bagging", "hme")


GUESSING = Method("guessing", "Guessing", (), lambda data, *_: Guess.of(data))
LAST_TIME = replace(GUESSING, name="last_time", title="Same as last time")
REFERENCES = (GUESSING, LINEAR)


@runtime_checkable
class HasParts(Protocol):
    """A model whose `size` counts things that are themselves whole models."""

    @property
    def parts(self) -> tuple[int, str]: ...


@dataclass(frozen=True, eq=False)
class Trial:
    method: Method
    rows: Ints
    """The places of the judged rows."""
    losses: Floats
    """For each of them, the squared error of the number or of the class probabilities."""
    misses: Floats
    """For each of them, whether its class is wrong, how far its number is off, or its part in discordant pairs."""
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


def contenders(data: Dataset) -> list[Method]:
    """The references, then each method that suits the outcome. PRIM seeks one class, so not among many."""
    names = [name for name in _QUICKEST_FIRST if name != "prim" or data.outcome.width <= 2]
    is_series = data.times is not None and not data.outcome.recast
    return [*REFERENCES, *[LAST_TIME] * is_series, *map(methods.get, names)]


def quick_rows(data: Dataset) -> int:
    """How many rows keep a whole comparison to seconds: fewer, the more columns and classes there are."""
    work = len(data.schema) * max(data.outcome.width / 3, 1)
    return int(np.clip(round(250_000 / work, -3), 2_000, 10_000))


def require_rows(data: Dataset) -> None:
    if len(data if data.groups is None else np.unique(data.groups)) < LEAST_ROWS:
        raise InputError(f"Comparing methods needs at least {LEAST_ROWS} different rows.")


def run_trial(method: Method, settings: Settings, plan: Plan, progress: Progress = quiet) -> Trial | Refusal:
    """Cross-fit on the plan's pairs, which are the same for every method."""
    require_rows(plan.data)
    times: list[float] = []

    def timed(seen: Dataset, _: int, step: Progress) -> Model:
        start = time.perf_counter()
        model = method.fit(seen, settings, progress=step)
        times.append(time.perf_counter() - start)
        return model

    try:
        cross = CrossFit.of(timed, plan.data, plan.pairs, progress)
    except InputError as error:
        return Refusal(method, str(error))
    if method is LAST_TIME:
        cross = replace(cross, estimates=cross.last_time_guesses)
    judged, last = cross.judged, cross.folds[-1]
    return Trial(
        method,
        cross.rows,
        metrics.scored_losses(judged.outcome, judged.y, cross.estimates),
        _misses(judged, cross.estimates),
        cross.evaluation.scores,
        sorted(parts_of(fold.model) for fold in cross.folds)[len(cross.folds) // 2],
        float(np.median(times or 0)),
        last.model,
        plan.data.n_cases(last.pair.train),
    )


def _misses(judged: Dataset, estimates: Floats) -> Floats:
    if isinstance(question := judged.outcome.recast, Survival):
        return question.discordances(judged, estimates)
    return misses(judged.outcome, judged.y, estimates)


def parts_of(model: Model) -> tuple[int, str]:
    """A size that can be set against other methods': an ensemble counts its leaves, not its trees."""
    if isinstance(model, HasParts):
        return model.parts
    trees = tree_sum_of(model)
    n_leaves = sum(int(ensemble.n_leaves.sum()) for ensemble in trees.ensembles) if trees else 0
    return (n_leaves, "leaves") if n_leaves > 1 else model.size
