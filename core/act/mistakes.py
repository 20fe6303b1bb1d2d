"""What a table of costs makes of the decisions between many classes, on out-of-fold predictions."""

from dataclasses import dataclass

import numpy as np

from core.act.decision import Decision, cost_matrix
from core.act.predictor import Predictor
from core.act.terms import Costs
from core.validation.metrics import mean_interval


@dataclass(frozen=True)
class MistakeCosts:
    """Each cost is the average for one row."""

    cheapest: float
    low: float
    high: float
    """The 95% range of `cheapest`."""
    likeliest: float
    constant: float
    constant_label: str
    """The one decision for all rows that costs least."""
    changed: float
    """The share of rows whose cheapest decision is not their likeliest class."""


def mistake_costs(predictor: Predictor, costs: Costs) -> MistakeCosts:
    known, outcome = predictor.out_of_fold, predictor.study.outcome
    judged, estimates = predictor.study.data.take(known.judged), known.estimates[known.judged]
    matrix = cost_matrix(outcome, costs)
    cheapest, likeliest = Decision(costs=costs).applied(outcome).decide(estimates), outcome.decide(estimates)
    paid, constants = matrix[judged.codes, cheapest], judged.baseline @ matrix
    low, high = np.clip(mean_interval(paid, judged), matrix.min(), matrix.max())
    return MistakeCosts(
        judged.mean(paid),
        low,
        high,
        judged.mean(matrix[judged.codes, likeliest]),
        float(constants.min()),
        outcome.labels[int(np.argmin(constants))],
        judged.mean((cheapest != likeliest) * 1.0),
    )
