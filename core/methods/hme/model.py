"""The fitted mixture, with the rounds that led to it."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Mask
from core.data.design_matrix import Design
from core.methods.hme.mixture import Mixture
from core.model import Model

LEAST_SHARE = 0.005
"""An expert with less of the rows than this is unused."""


@dataclass(frozen=True, eq=False)
class MixtureModel(Model):
    design: Design
    centre: float
    scale: float
    """With `centre`, what turns the experts' standardised numbers into the outcome's units."""
    history: dict[int, Mixture]
    """By round: each of the first, then ever fewer, and the last."""
    likelihoods: Floats
    """The penalised log-likelihood per row, at the start and after every round."""
    shares: Floats
    """Each expert's mean weight over the training rows."""
    ridge: float | None
    """None where no mixture beat the linear model, which is then the only expert in use."""
    n_rows: int
    """The rows that it was fitted to, which may be a sample."""
    hardness: float = 0.0

    @property
    def mixture(self) -> Mixture:
        return self.history[max(self.history)]

    @property
    def used(self) -> Mask:
        return self.shares >= LEAST_SHARE

    @property
    def size(self) -> tuple[int, str]:
        n_used = int(self.used.sum())
        return n_used, "expert" if n_used == 1 else "experts"

    @property
    def parts(self) -> tuple[int, str]:
        """What a reader would have to take in: the experts in use, and the gates between them."""
        n_used = int(self.used.sum())
        return n_used * self.mixture.linear.size + (n_used - 1) * self.design.width, "coefficients"

    def estimate(self, X: Floats) -> Floats:
        mixture = self.mixture
        return self.centre + self.scale * self.design.apply(lambda Z: mixture.blend(Z, self.hardness), X)

    def weights(self, X: Floats) -> Floats:
        """Rows by experts: how much say each has. A row's weights sum to 1."""
        return self.design.apply(lambda Z: self.mixture.weights(Z, self.hardness).T, X)

    def opinions(self, X: Floats) -> Floats:
        """Rows by experts by estimates: what each expert would predict alone."""
        return self.centre + self.scale * self.design.apply(
            lambda Z: self.mixture.opinions(Z).swapaxes(0, 1), X
        )

    def gate_probabilities(self, X: Floats) -> Floats:
        """Rows by gates: the share of what reaches a gate that it sends to its second child."""
        return self.design.apply(lambda Z: np.exp(self.mixture.log_choices(Z, self.hardness)[:, 1]).T, X)

    def hardened(self, hardness: float) -> "MixtureModel":
        """With steeper gates: 0 is the fit itself, and at 1 each row goes to one expert, as in a tree."""
        return replace(self, hardness=hardness)

    def at(self, round_: int) -> "MixtureModel":
        """The model after one of the rounds in `history`."""
        return replace(self, history={round_: self.history[round_]})
