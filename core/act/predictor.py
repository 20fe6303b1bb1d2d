"""The model that ranks the rows: the best by cross-fitted loss, calibrated. It owes nothing to the terms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import methods
from core.act import stakes
from core.act.calibration import Calibration
from core.analysis.fit import Fit
from core.analysis.study import Study
from core.arrays import Floats, Ints
from core.data.dataset import Dataset, take_rows
from core.methods.linear import LINEAR
from core.model import Method
from core.runtime.threads import Progress, steps_of
from core.validation.crossfit import CrossFit, Guess
from core.validation.metrics import scored_losses
from core.validation.plan import Pair

_CONTENDERS = {"linear": np.inf, "tree": np.inf, "boosting": np.inf, "mars": 400_000, "forest": 40_000}
"""The simplest first, each with the most cells (rows by columns) for which it is worth the wait."""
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
class Predictor:
    fit: Fit
    losses: dict[str, float]
    """Each contender's cross-fitted loss as a share of guessing's, by its title."""

    @classmethod
    def best(cls, fit_of: Callable[[Method], Fit], study: Study, name: str | None = None) -> "Predictor":
        cells = study.data.X.size * max(study.outcome.width - 1, 1)
        names = [name] if name else [name for name, most in _CONTENDERS.items() if cells <= most]
        losses = {fit: _relative_loss(fit.cross) for fit in map(fit_of, map(method_named, names))}
        best = min(losses, key=losses.__getitem__)
        return cls(best, {fit.method.title: loss for fit, loss in losses.items()})

    @cached_property
    def out_of_fold(self) -> OutOfFold:
        fit, cross = self.fit, self.fit.cross
        return fit.cache(
            (fit.key, "out of fold"), lambda step: _out_of_fold(fit, cross, step), "Ranking every row"
        )

    @property
    def ranks(self) -> bool:
        """Whether it tells rows apart beyond chance. If not, it gives every row the average."""
        return self.out_of_fold.calibration.ranks

    def calibrated(self, estimates: Floats) -> Floats:
        """Each row's chance, number, rate or uplift."""
        return self.out_of_fold.calibration.apply(stakes.predicted(self.fit.study.outcome, estimates))

    def table_estimates(self) -> Floats:
        """For every row of the study's table: out of fold, or by the model of all rows where it has no outcome."""
        fit, study, known = self.fit, self.fit.study, self.out_of_fold.estimates
        n_cases = np.bincount(study.rows, minlength=len(study.frame))
        model = None if n_cases.all() else fit.model

        def work(_: Progress) -> Floats:
            totals = np.column_stack([np.bincount(study.rows, each, len(n_cases)) for each in known.T])
            estimates = totals / np.maximum(n_cases, 1)[:, None]
            if model is not None:
                estimates[n_cases == 0] = model.estimate(study.schema.encode(study.frame[n_cases == 0]))
            return estimates

        return fit.cache((fit.key, "table's estimates"), work, "Ranking every row")


def method_named(name: str) -> Method:
    return LINEAR if name == LINEAR.name else methods.get(name)


def _relative_loss(cross: CrossFit) -> float:
    judged = cross.judged
    own, guessed = (
        judged.mean(scored_losses(judged.outcome, judged.y, each))
        for each in (cross.estimates, cross.guesses)
    )
    return own / (guessed or 1)


def _out_of_fold(fit: Fit, cross: CrossFit, progress: Progress) -> OutOfFold:
    """The study's own pairs may test only some rows. The other rows get folds here."""
    study, data = fit.study, fit.study.data
    estimates, is_tested = np.empty((len(data), data.outcome.width)), np.zeros(len(data), bool)
    estimates[cross.rows], is_tested[cross.rows] = cross.estimates, True
    judged: Ints = np.flatnonzero(is_tested)
    if len(data) > _MOST_REFITTED:
        estimates[~is_tested] = cross.folds[0].model.estimate(take_rows(data.X, np.flatnonzero(~is_tested)))
    elif not is_tested.all():
        numbers = study.plan.fold_numbers(5)
        folds = np.unique(numbers[~is_tested])
        for fold, step in zip(folds, steps_of(progress, len(folds)), strict=True):
            pair = Pair(np.flatnonzero(numbers != fold), np.flatnonzero((numbers == fold) & ~is_tested))
            seen = data.take(pair.train) if pair.is_usable else data
            model = fit.refitted(seen, step) if np.ptp(seen.y) else Guess.of(seen)
            estimates[pair.test] = model.estimate(take_rows(data.X, pair.test))
        if data.times is None and study.plan.held_out is None:
            judged = data.places()
    seen = replace(stakes.observed(data), X=data.X[:, :0]).take(judged)
    predictions = stakes.predicted(data.outcome, estimates[judged])
    calibration = Calibration.of(predictions, seen, stakes.link_for(data.outcome))
    return OutOfFold(estimates, judged, calibration, stakes.surprises(seen, calibration.apply(predictions)))
