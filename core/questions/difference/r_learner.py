"""Nie and Wager's R-learner: a difference between two sides as a weighted regression.

With m(x) the expected outcome and e(x) the chance of the treated side, the weighted mean of (y - m) / (t - e)
under the weights (t - e)² estimates the difference in any group. Both are cross-fitted.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core import methods
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.data.schema import Schema
from core.methods.linear import LINEAR
from core.questions.difference.balance import assignment
from core.validation.plan import Plan

_FOLDS = 3
_MOST_TRAINED = 30_000
_LEAST_BOOSTED = 150
_BOOSTING = {"early_stopping": True, "learning_rate": 0.2, "n_estimators": 200}
_LEAST_CHANCE = 0.05
"""Of a side's share: how near to certain a row's side may be taken to be."""


class PseudoOutcome(NamedTuple):
    values: Floats
    precisions: Floats
    """(t - e)², to be multiplied by any weights that the rows have."""
    overlap: float
    """The share of the doubt about a row's side that the columns leave: 1 in an experiment."""


def pseudo_outcome(plain: Dataset, unbalanced: list[int]) -> PseudoOutcome:
    """`unbalanced` are the columns that e(x) may depend on. Without any it is the treated share."""
    sides = assignment(plain)
    t = sides.y
    share, folds = plain.mean(t), Plan(sides).fold_numbers(_FOLDS)
    chances = np.full(len(t), share)
    if unbalanced:
        columns = tuple(replace(plain.schema[j], index=place) for place, j in enumerate(unbalanced))
        fitted = _cross_fitted(replace(sides, schema=Schema(columns), X=plain.X.T[unbalanced].T), folds)
        chances = fitted.clip(_LEAST_CHANCE * share, 1 - _LEAST_CHANCE * (1 - share))
    spread = t - chances
    precisions = spread**2

    # m(x) is built as g(x) + overall * e(x), with g fitted to the outcome less the overall difference. An error in
    # e(x) then biases a group only by its product with an error in g(x), however large that difference is.
    overall = plain.mean(plain.y, t > 0) - plain.mean(plain.y, t == 0)
    for _ in range(2 if unbalanced else 1):
        untreated = plain.y - overall * t
        number = replace(plain, outcome=Outcome("untreated", "regression"), y=untreated)
        residuals = untreated - _cross_fitted(number, folds)
        residuals -= plain.mean(residuals)
        values = overall + residuals / spread
        overall = plain.mean(values * precisions) / plain.mean(precisions)
    return PseudoOutcome(values, precisions, min(plain.mean(precisions) / (share * (1 - share)), 1))


def _cross_fitted(data: Dataset, folds: Ints) -> Floats:
    estimates = np.empty(len(data))
    for fold in np.unique(folds):
        tested = folds == fold
        seen = data.take(~tested if not tested.all() else tested).sample(_MOST_TRAINED)
        estimates[tested] = _predicted(seen, data.take(tested).X)
    return estimates


def _predicted(seen: Dataset, X: Floats) -> Floats:
    """A linear model, and boosting on what it leaves: trees alone fit a steep trend too roughly."""
    if not np.ptp(seen.y):
        return np.full(len(X), seen.interest[0])
    line = LINEAR.fit(seen)
    left = seen.interest - line.interest(seen.X)
    if len(seen) < _LEAST_BOOSTED or not np.ptp(left):
        return line.interest(X)
    rest = methods.get("boosting").fit(
        replace(seen, outcome=Outcome("residual", "regression"), y=left), _BOOSTING
    )
    return line.interest(X) + rest.interest(X)
