"""What an action's gain is paid on, for each kind of question: a case, an amount, an event or an uplift."""

from dataclasses import replace

import numpy as np

from core.act.calibration import Link
from core.arrays import Floats
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.data.screening.flag import words_in
from core.questions.difference.question import Difference
from core.questions.lifetimes import LifeTable
from core.questions.rate import Rate
from core.questions.survival import Survival

_UNWANTED = (
    *("churn", "attrit", "cancel", "default", "death", "died", "dead", "mortal", "readmi", "relaps", "fraud"),
    *("fail", "dropout", "unsubscri", "complain", "defect", "delay", "infect", "absen", "cost", "loss"),
)


def link_for(outcome: Outcome) -> Link:
    if outcome.is_class or isinstance(outcome.recast, Survival):
        return "logit"
    return "log" if isinstance(outcome.recast, Rate) else "identity"


def predicted(outcome: Outcome, estimates: Floats) -> Floats:
    """From a model's estimates: the chance (by the horizon), number, rate or uplift."""
    own = estimates[:, outcome.positive]
    return next(iter(outcome.recast.chances(own).values())) if isinstance(outcome.recast, Survival) else own


def observed(data: Dataset) -> Dataset:
    """The rows with, as `y`, a value whose weighted mean in any group estimates what `predicted` gives."""
    question, y, weights = data.outcome.recast, data.interest, data.weights
    if isinstance(question, Survival):
        # Pseudo-observations, by the infinitesimal jackknife, stand in for the outcomes that censoring hides.
        events, weights = data.extra["raw"], data.extra["weight"]
        table = LifeTable.of(data.extra["duration"], events, weights)
        horizon = min(question.horizon, table.times[-1])
        y = table.share_by(np.array([horizon])) + weights.sum() * table.influences(events, horizon)
    return replace(data, outcome=Outcome(data.outcome.name, "regression"), y=y, weights=weights)


def surprises(seen: Dataset, predictions: Floats) -> Dataset:
    """From `observed` rows: what happened less what was predicted, with each row weighted as a row."""
    weights = seen.extra.get("weight", seen.w)
    # A rate's exposure is priced with the row. An uplift's precision is not, so it scales the residual.
    precisions = np.ones(len(seen)) if "exposure" in seen.extra else seen.w / weights
    residuals = (seen.y - predictions) * precisions / np.average(precisions, weights=weights)
    return replace(seen, y=residuals, weights=weights)


def is_unwanted(question: Difference) -> bool:
    """Whether the outcome's name says that less of it is better."""
    label = question.raw.labels[question.raw.positive] if question.raw and question.is_share else ""
    is_named = any(word.startswith(_UNWANTED) for word in words_in(f"{question.name} {label}"))
    return is_named and label.lower() not in ("no", "false", "0")
