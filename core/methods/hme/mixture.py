"""The mixture's coefficients, and what they say about the rows of a design matrix.

Nodes are numbered level by level: node i has the children 2i + 1 and 2i + 2. The gates come first, then
the experts. Arrays have a line for each node and a column for each row.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.solvers import log_probabilities, scores_of

_STEP = 1e12
"""What multiplies a fully hardened gate's log-odds."""


@dataclass(frozen=True, eq=False)
class Mixture:
    gates: Floats
    """Gates by design columns: the log-odds of going to the second child."""
    experts: Floats
    """For each expert, coefficients as `core.solvers` lays them out. A number is standardised."""
    variances: Floats
    """Of a number around each expert's line. Empty for classes."""
    linear: Floats
    """The linear model, which the experts depart from."""
    span: tuple[float, float]
    """The lowest and the highest number in training."""

    @property
    def is_class(self) -> bool:
        return not len(self.variances)

    def log_choices(self, Z: Floats, hardness: float = 0.0) -> Floats:
        """Gates by their two children by rows. A `hardness` of 1 makes each gate a step."""
        odds = self.gates @ Z.T
        if hardness:
            odds = odds / (1 - hardness) if hardness < 1 else np.where(odds > 0, _STEP, -_STEP)
        return np.array([log_probabilities(own[:, None]).T for own in odds])

    def weights(self, Z: Floats, hardness: float = 0.0) -> Floats:
        """Each expert's say. It comes from the gates alone: a new row has no outcome to judge experts by."""
        return np.exp(along_paths(list(self.log_choices(Z, hardness))))

    def opinions(self, Z: Floats) -> Floats:
        """Experts by rows by estimates."""
        scores = [scores_of(Z, expert) for expert in self.experts]
        if self.is_class:
            return np.exp([log_probabilities(each) for each in scores])
        # An expert is steep along columns that hardly vary among its own rows, so one odd row could send it
        # anywhere. It may leave the outcome's range only as far as the linear model does.
        linear = Z @ self.linear
        return np.clip(scores, np.minimum(linear, self.span[0]), np.maximum(linear, self.span[1]))

    def blend(self, Z: Floats, hardness: float = 0.0) -> Floats:
        return np.einsum("ei,eik->ik", self.weights(Z, hardness), self.opinions(Z))


def along_paths(choices: list[Floats]) -> Floats:
    """For each expert, the sum of the gates' log-choices on the way to it. A gate has a line for each child."""
    logs = [*choices[0]]
    for gate, own in enumerate(choices[1:]):
        logs += [*(logs[gate] + own)]
    return np.array(logs[len(choices) - 1 :])


def with_gates(of_experts: Floats) -> Floats:
    """The experts' weights, with each gate's sum of those below it in front."""
    if len(of_experts) == 1:
        return of_experts
    return np.concatenate([with_gates(of_experts[::2] + of_experts[1::2]), of_experts])
