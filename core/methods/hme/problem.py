"""What a mixture is fitted to: the design matrix, the targets, and the linear model that it departs from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import solvers
from core.arrays import Floats, Ints
from core.data.dataset import Dataset, take_rows
from core.data.design_matrix import Design, centre_and_scale
from core.methods.hme.mixture import Mixture
from core.methods.linear import RIDGE

_MOST_CLASSES = 4
_VARIANCE_FLOOR = 0.003
"""As a share of the linear model's variance. Without it, an expert that fits two rows is infinitely likely."""


@dataclass(frozen=True, eq=False)
class Problem:
    Z: Floats
    targets: Floats
    """One column with the standardised number, or a column of flags for each class."""
    weights: Floats
    design: Design
    centre: float
    scale: float
    precisions: Floats | None = None
    """For a recast question, the part of `weights` that is each row's precision."""

    @classmethod
    def of(cls, data: Dataset, seed: int) -> "Problem":
        design, Z = Design.learn(data, seed)
        if data.outcome.is_class:
            return cls(Z, np.asfortranarray(np.eye(data.outcome.width)[data.codes]), data.w, design, 0.0, 1.0)
        centre, scale = centre_and_scale(data.y, data.weights)
        precisions = None
        if data.outcome.recast:
            precisions = data.w / data.extra["weight"] * (data.extra["weight"].sum() / data.w.sum())
        return cls(Z, (data.y[:, None] - centre) / scale, data.w, design, centre, scale, precisions)

    @property
    def is_class(self) -> bool:
        return self.targets.shape[1] > 1

    @property
    def common_targets(self) -> Ints:
        """The columns of `targets` that a quick search looks at: the number, or the most common classes."""
        return np.argsort(-self.weights @ self.targets)[: _MOST_CLASSES if self.targets.shape[1] > 2 else 1]

    def take(self, rows: Ints) -> "Problem":
        Z, targets = take_rows(self.Z, rows), take_rows(self.targets, rows)
        precisions = None if self.precisions is None else self.precisions[rows]
        return replace(self, Z=Z, targets=targets, weights=self.weights[rows], precisions=precisions)

    @cached_property
    def cases(self) -> Floats:
        """How many times each row counts in the likelihood."""
        return self.weights if self.precisions is None else self.weights / self.precisions

    def mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.weights))

    def columns(self, places: Ints) -> Floats:
        return self.Z if len(places) == self.Z.shape[1] else self.Z.T[places].T

    @cached_property
    def linear(self) -> Floats:
        """The linear model. Experts are drawn towards it, not towards zero, so that it is the worst case."""
        if self.is_class:
            return solvers.logistic(self.Z, self.targets * self.weights[:, None], RIDGE.default)
        return solvers.least_squares(self.Z, self.targets[:, 0], RIDGE.default, self.weights)

    @cached_property
    def linear_scores(self) -> Floats:
        return solvers.scores_of(self.Z, self.linear)

    @cached_property
    def residuals(self) -> Floats:
        return self.targets[:, 0] - self.linear_scores[:, 0]

    @cached_property
    def variance_floor(self) -> float:
        return max(_VARIANCE_FLOOR * self.mean(self.residuals**2), 1e-10)

    @property
    def variance(self) -> float:
        """Of a number around the linear model."""
        return max(self.mean(self.residuals**2), self.variance_floor)

    def lone_expert(self, depth: int) -> Mixture:
        """The linear model as a mixture: every gate sends every row to its first child."""
        gates = np.zeros((2**depth - 1, len(self.linear)))
        gates[:, 0] = -50
        variances = np.full(0 if self.is_class else 2**depth, self.variance)
        span = float(self.targets.min()), float(self.targets.max())
        return Mixture(gates, np.array([self.linear] * 2**depth), variances, self.linear, span)

    def losses(self, mixture: Mixture) -> Floats:
        """Each row's squared error, or log loss."""
        estimates = mixture.blend(self.Z)
        if self.is_class:
            return -np.log(np.maximum(np.einsum("ij,ij->i", estimates, self.targets), 1e-15))
        return (estimates[:, 0] - self.targets[:, 0]) ** 2
