"""The model that ranks the rows: the best by cross-fitted loss, calibrated. It owes nothing to the costs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from core import methods
from core.act import stakes
from core.act.calibration import Calibration
from core.analysis import digest
from core.analysis.fit import Fit
from core.analysis.study import Study
from core.arrays import Floats, Ints
from core.data.dataset import Dataset, take_rows
from core.methods.linear import LINEAR
from core.model import Method, Model
from core.runtime.threads import Progress, steps_of
from core.validation.crossfit import Guess
from core.validation.metrics import scored_losses
from core.validation.plan import Pair
from core.validation.variance import variance_of_total

Value = TypeVar("Value")

_CONTENDERS = {"linear": np.inf, "tree": np.inf, "boosting": np.inf, "mars": 400_000, "forest": 40_000}
"""The simplest first, each with the most cells (rows by columns) for which it is worth the wait."""
_RANKING = "Ranking every row"
_N_AVERAGED = 3
AVERAGE = "Average of the best three"
_MOST_REFITTED = 250_000
"""In a longer table, a row's own outcome hardly moves its prediction."""


@dataclass(frozen=True, eq=False)
class OutOfFold:
    estimates: Floats
    """For each row of the study's data, from a model that did not see it."""
    judged: Ints
    """The rows that stand for new ones: in a series the later rows, and any that the user held out."""
    calibration: Calibration
    surprises: Dataset
    """Of the judged rows."""


@dataclass(frozen=True, eq=False)
class Average(Model):
    members: Sequence[Model]

    def estimate(self, X: Floats) -> Floats:
        return np.mean([member.estimate(X) for member in self.members], axis=0)

    @property
    def size(self) -> tuple[int, str]:
        return len(self.members), "models"


@dataclass(frozen=True, eq=False)
class Predictor:
    """As with a `Fit`, ask for its parts outside any cached work."""

    fits: Sequence[Fit]
    """Their estimates are averaged."""
    losses: dict[str, float]
    """Each contender's cross-fitted loss as a share of guessing's, by its title."""

    @classmethod
    def best(cls, fit_of: Callable[[Method], Fit], study: Study, name: str | None = None) -> "Predictor":
        """The average of the best three, unless one model's loss is lower by more than its standard error.

        Near-equal models win by luck, and their average is better than any of them.
        """
        cells = study.data.X.size * max(study.outcome.width - 1, 1)
        names = [name] if name else [name for name, most in _CONTENDERS.items() if cells <= most]
        crosses = {fit: fit.cross for fit in map(fit_of, map(method_named, names))}
        first = next(iter(crosses.values()))
        judged = first.judged

        def row_losses(estimates: Floats) -> Floats:
            return scored_losses(judged.outcome, judged.y, estimates)

        losses = {fit: row_losses(cross.estimates) for fit, cross in crosses.items()}
        leading = sorted(losses, key=lambda fit: judged.mean(losses[fit]))[:_N_AVERAGED]
        titled = {fit.method.title: each for fit, each in losses.items()}
        if leading[1:]:
            titled[AVERAGE] = row_losses(np.mean([crosses[fit].estimates for fit in leading], axis=0))
            excess = titled[AVERAGE] - losses[leading[0]]
            if judged.w @ excess > variance_of_total(judged, excess - judged.mean(excess)) ** 0.5:
                leading = leading[:1]
        guessed = judged.mean(row_losses(first.guesses)) or 1
        return cls(leading, {title: judged.mean(each) / guessed for title, each in titled.items()})

    @property
    def study(self) -> Study:
        return self.fits[0].study

    @cached_property
    def model(self) -> Model:
        """Of all rows."""
        models = [fit.model for fit in self.fits]
        return Average(self.study.schema, self.study.outcome, models) if models[1:] else models[0]

    @cached_property
    def out_of_fold(self) -> OutOfFold:
        study, tested = self.study, self.fits[0].cross.rows
        each = [_estimates_out_of_fold(fit) for fit in self.fits]
        # The opening tree splits only on columns that matter beyond chance.
        has_pattern = len(Fit(methods.get("tree"), study, cache=self.fits[0].cache).model.tree) > 1
        return self.kept(
            ("out of fold",), lambda _: _calibrated(study, np.mean(each, axis=0), tested, has_pattern)
        )

    @property
    def ranks(self) -> bool:
        """Whether it tells rows apart beyond chance. If not, it gives every row the average."""
        return self.out_of_fold.calibration.ranks

    def calibrated(self, estimates: Floats) -> Floats:
        """Each row's chance, number, rate or uplift."""
        return self.out_of_fold.calibration.apply(stakes.predicted(self.study.outcome, estimates))

    def table_estimates(self) -> Floats:
        """For every row of the study's table: out of fold, or by the model of all rows where it has no outcome."""
        study, known = self.study, self.out_of_fold.estimates
        n_cases = np.bincount(study.rows, minlength=len(study.frame))
        model = None if n_cases.all() else self.model

        def work(_: Progress) -> Floats:
            totals = np.column_stack([np.bincount(study.rows, each, len(n_cases)) for each in known.T])
            estimates = totals / np.maximum(n_cases, 1)[:, None]
            if model is not None:
                estimates[n_cases == 0] = model.estimate(study.schema.encode(study.frame[n_cases == 0]))
            return estimates

        return self.kept(("table's estimates",), work)

    def kept(self, key: tuple[Any, ...], work: Callable[[Progress], Value], label: str = _RANKING) -> Value:
        """A result that is cached under these models."""
        return self.fits[0].cache((digest([fit.key for fit in self.fits]), *key), work, label)


def method_named(name: str) -> Method:
    """Untuned, but for the forest, whose smallest leaves rank a noisy outcome badly."""
    if name == LINEAR.name:
        return LINEAR
    return methods.get(name) if name == "forest" else methods.quick(name)


def _estimates_out_of_fold(fit: Fit) -> Floats:
    """The study's own pairs may test only some rows. The other rows get folds here."""
    data, cross = fit.study.data, fit.cross

    def work(progress: Progress) -> Floats:
        estimates, is_left = np.empty((len(data), data.outcome.width)), np.ones(len(data), bool)
        estimates[cross.rows], is_left[cross.rows] = cross.estimates, False
        if len(data) > _MOST_REFITTED:
            estimates[is_left] = cross.folds[0].model.estimate(take_rows(data.X, np.flatnonzero(is_left)))
        elif is_left.any():
            numbers = fit.study.plan.fold_numbers(5)
            folds = np.unique(numbers[is_left])
            for fold, step in zip(folds, steps_of(progress, len(folds)), strict=True):
                pair = Pair(np.flatnonzero(numbers != fold), np.flatnonzero((numbers == fold) & is_left))
                seen = data.take(pair.train) if pair.is_usable else data
                model = fit.refitted(seen, step) if np.ptp(seen.y) else Guess.of(seen)
                estimates[pair.test] = model.estimate(take_rows(data.X, pair.test))
        return estimates

    return fit.cache((fit.key, "every row out of fold"), work, f"{_RANKING}: {fit.method.title}")


def _calibrated(study: Study, estimates: Floats, tested: Ints, has_pattern: bool) -> OutOfFold:
    data = study.data
    all_stand_for_new = len(data) <= _MOST_REFITTED and data.times is None and study.plan.held_out is None
    judged = data.places() if all_stand_for_new else np.sort(tested)
    seen = replace(stakes.observed(data), X=data.X[:, :0]).take(judged)
    predictions = stakes.predicted(data.outcome, estimates[judged])
    calibration = Calibration.of(predictions, seen, stakes.link_for(data.outcome), has_pattern)
    return OutOfFold(estimates, judged, calibration, stakes.surprises(seen, calibration.apply(predictions)))
