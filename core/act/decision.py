"""A decision between classes that the user chose in place of the likeliest: by a cut-off, or by costs."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

import numpy as np

from core import wording
from core.act.terms import Costs, checked_costs
from core.arrays import Floats, Ints
from core.data.outcome import Outcome
from core.errors import InputError
from core.model import Model

Fitted = TypeVar("Fitted", bound=Model)


@dataclass(frozen=True)
class Decision:
    """It has one of the two."""

    cutoff: float | None = None
    """The class of interest is predicted where its chance is above this, and else the likeliest other class."""
    costs: Costs | None = None
    """The class with the least expected cost is predicted."""

    @classmethod
    def parse(cls, given: Any) -> "Decision":
        """From a file, where anything may be wrong."""
        match given:
            case {"cutoff": float() | int() as cutoff} if len(given) == 1 and 0 <= cutoff <= 1:
                return cls(cutoff=float(cutoff))
            case {"costs": costs} if len(given) == 1:
                return cls(costs=checked_costs(costs))
        raise InputError("The cut-off must be a chance from 0 to 1.")

    def to_json(self) -> dict[str, Any]:
        return {"cutoff": self.cutoff} if self.costs is None else {"costs": self.costs}

    def applied(self, outcome: Outcome) -> "DecidedOutcome":
        own = {each.name: getattr(outcome, each.name) for each in fields(Outcome)}
        return DecidedOutcome(**own, decision=self)

    def words(self, outcome: Outcome) -> str:
        if self.cutoff is None:
            return f"The predicted {outcome.name} is the one with the least expected cost"
        return f"{outcome.subject} is predicted where its chance is over {wording.number(100 * self.cutoff)}%"


@dataclass(frozen=True)
class DecidedOutcome(Outcome):
    """Only finished models are given one, so a decision never changes what is fitted."""

    decision: Decision = field(default_factory=Decision, hash=False)

    def decide(self, estimates: Floats) -> Ints:
        if (cutoff := self.decision.cutoff) is None:
            return (estimates @ cost_matrix(self, self.decision.costs or {})).argmin(axis=-1)
        others = np.where(np.arange(self.width) == self.positive, -1, estimates).argmax(axis=-1)
        return np.where(estimates[..., self.positive] > cutoff, self.positive, others)


def cost_matrix(outcome: Outcome, costs: Costs) -> Floats:
    """True classes by decisions."""
    labels = outcome.labels
    return np.array(
        [[costs.get(true, {}).get(decided, true != decided) for decided in labels] for true in labels], float
    )


def require_classes(outcome: Outcome, costs: Costs) -> None:
    if not outcome.is_class:
        raise InputError(f'A table of costs needs classes, and "{outcome.name}" is a number.')
    if unknown := sorted({*costs, *(name for row in costs.values() for name in row)} - {*outcome.labels}):
        known = wording.listing(outcome.labels, most=8)
        raise InputError(f'"{outcome.name}" has no class "{unknown[0]}"; it has {known}.')


def decided(model: Fitted, decision: Decision | None) -> Fitted:
    """`model`, whose predictions, rules and SQL follow `decision`."""
    return model if decision is None else replace(model, outcome=decision.applied(model.outcome))
