"""What the curves and films of an ensemble share: which stages to show, and the error at each."""

from collections.abc import Callable
from typing import Any

import numpy as np

from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.model import Model
from core.validation.crossfit import CrossFit, Guess
from core.validation.metrics import row_losses, scored_losses

MOST_ROWS = 4_000


def spread(last: int, most: int) -> Ints:
    """Up to `most` stages from 1 to `last`: each of the first few, where most changes, and then ever fewer."""
    stages = [1]
    while stages[-1] < last:
        ratio = (last / stages[-1]) ** (1 / (most - len(stages)))
        stages.append(max(round(stages[-1] * ratio), stages[-1] + 1))
    return np.array(stages)


def misses(outcome: Outcome, y: Floats, estimates: Floats) -> Floats:
    """For each row, 1 if its class is wrong, or how far its number is off. Stages may come first in `estimates`.

    A working outcome's average miss is least for a model that predicts no events, so there it is the scored loss.
    """
    if outcome.recast:
        return scored_losses(outcome, y, estimates)
    if outcome.is_class:
        return (outcome.decide(estimates) != y).astype(np.float64)
    return np.abs(estimates[..., 0] - y)


def pooled(
    cross: CrossFit,
    n_points: int,
    measure: Callable[[Any, Dataset], Floats],
    of_guess: Callable[[Guess, Dataset], float] | None = None,
) -> Floats:
    """A curve over all the judged rows. `measure` gives the mean at each point, for a fold's model and its rows.

    A fold that could only guess is measured by `of_guess`, or else left out. With no fold, the curve is NaN.
    """
    total, weight, step = np.zeros(n_points), 0.0, _affordable_rows(cross.judged)
    for model, _, test in cross.folds if of_guess else cross:
        for start in range(0, len(test), step):
            rows = test.take(np.arange(start, min(start + step, len(test))))
            means = of_guess(model, rows) if of_guess and isinstance(model, Guess) else measure(model, rows)
            total, weight = total + means * rows.w.sum(), weight + rows.w.sum()
    return total / (weight or np.nan)


def mean_miss(model: Model, rows: Dataset) -> float:
    return rows.mean(misses(rows.outcome, rows.y, model.estimate(rows.X)))


def mean_loss(model: Model, rows: Dataset) -> float:
    return rows.mean(row_losses(rows.outcome, rows.y, model.estimate(rows.X)))


def curve_rows(data: Dataset) -> Ints:
    """The places of as many rows as a curve over the stages can afford."""
    return some_rows(data, _affordable_rows(data))


def _affordable_rows(data: Dataset) -> int:
    return min(MOST_ROWS, 10 * MOST_ROWS // data.outcome.width)


def some_rows(data: Dataset, most: int) -> Ints:
    """The places of up to `most` rows, drawn at random and kept in order."""
    return np.sort(np.random.default_rng(0).choice(len(data), min(most, len(data)), replace=False))
