"""Cross-fitting: a whole procedure is run on each pair's training rows, and predicts its test rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.model import Model
from core.runtime.threads import Progress, parallel_map, quiet, steps_of
from core.validation import metrics
from core.validation.plan import Pair
from core.validation.serial import last_time

_CELLS_FOR_FOLDS_AT_ONCE = 300_000
"""A larger fit shares its own work among the threads, and so can stop sooner."""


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


class Fold(NamedTuple):
    model: Any
    pair: Pair
    test: Dataset


@dataclass(frozen=True, eq=False)
class CrossFit:
    """It keeps the models and the test rows, and no copy of the training rows."""

    folds: Sequence[Fold]
    """A fold's model is a `Guess` where its training rows all have one outcome."""
    rows: Ints
    """The places of the test rows, fold after fold."""
    judged: Dataset
    """Those rows."""
    estimates: Floats
    guesses: Floats
    """For each judged row, the baseline of its fold's training rows."""
    last_time: Floats | None = None
    """In a series, each judged row's outcome in the period before."""

    @classmethod
    def of(
        cls,
        train: Callable[[Dataset, int, Progress], Model],
        data: Dataset,
        pairs: Sequence[Pair],
        progress: Progress = quiet,
    ) -> "CrossFit":
        """`train` takes a pair's training rows, the pair's place, and where to report progress."""

        def run(place: int, progress: Progress = quiet) -> tuple[Fold, Floats, Floats]:
            seen, test = data.take(pairs[place].train), data.take(pairs[place].test)
            model = train(seen, place, progress) if np.ptp(seen.y) else Guess.of(seen)
            estimates, guesses = model.estimate(test.X), Guess.of(seen).estimate(test.X)
            return Fold(model, pairs[place], test), estimates, guesses

        if len(pairs) > 1 and data.X.size * data.outcome.width <= _CELLS_FOR_FOLDS_AT_ONCE:
            results = parallel_map(run, range(len(pairs)), progress)
        else:
            results = [run(place, step) for place, step in enumerate(steps_of(progress, len(pairs)))]
        folds, estimates, guesses = zip(*results, strict=True)
        rows = np.concatenate([pair.test for pair in pairs])
        last = None if data.times is None else last_time(data)[rows]
        return cls(folds, rows, data.take(rows), np.concatenate(estimates), np.concatenate(guesses), last)

    def __iter__(self) -> Iterator[Fold]:
        """The folds that have a model of the method's own kind."""
        return (fold for fold in self.folds if not isinstance(fold.model, Guess))

    @property
    def last_time_guesses(self) -> Floats:
        """`last_time`, and the baseline where there is no period before."""
        if self.last_time is None:
            return self.guesses
        return np.where(np.isnan(self.last_time), self.guesses, self.last_time)

    @cached_property
    def evaluation(self) -> metrics.Evaluation:
        """In a series, guessing is the better of the average and the same as last time."""
        found = metrics.evaluate(self.judged, self.estimates, self.guesses)
        if self.last_time is None:
            return found
        last = self.last_time_guesses
        naive = metrics.evaluate(self.judged, last, self.guesses)
        if naive.skill.value <= 0:
            return replace(found, other_guess=naive.scores)
        return replace(
            metrics.evaluate(self.judged, self.estimates, last),
            scores=tuple(
                replace(own, baseline=its.value, guess="same as last time")
                for own, its in zip(found.scores, naive.scores, strict=True)
            ),
            by_last_time=True,
            other_guess=tuple(replace(own, value=own.baseline) for own in found.scores),
        )
