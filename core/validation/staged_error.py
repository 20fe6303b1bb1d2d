"""What the curves and films of an ensemble share: which stages to show, and the error at each."""

import numpy as np

from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.data.outcome import Outcome

MOST_ROWS = 4_000


def spread(last: int, most: int) -> Ints:
    """Up to `most` stages from 1 to `last`: each of the first few, where most changes, and then ever fewer."""
    stages = [1]
    while stages[-1] < last:
        ratio = (last / stages[-1]) ** (1 / (most - len(stages)))
        stages.append(max(round(stages[-1] * ratio), stages[-1] + 1))
    return np.array(stages)


def misses(outcome: Outcome, y: Floats, estimates: Floats) -> Floats:
    """For each row, 1 if its class is wrong, or how far its number is off. Stages may come first in `estimates`."""
    if outcome.is_class:
        return (estimates.argmax(axis=-1) != y).astype(np.float64)
    return np.abs(estimates[..., 0] - y)


def curve_rows(data: Dataset) -> Ints:
    """The places of as many rows as a curve over the stages can afford."""
    return some_rows(data, min(MOST_ROWS, 10 * MOST_ROWS // data.outcome.width))


def some_rows(data: Dataset, most: int) -> Ints:
    """The places of up to `most` rows, drawn at random and kept in order."""
    return np.sort(np.random.default_rng(0).choice(len(data), min(most, len(data)), replace=False))
