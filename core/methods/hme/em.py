"""Expectation-maximisation. Every step raises the same penalised likelihood, so it never falls."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import solvers
from core.arrays import Floats, Ints
from core.data.dataset import Dataset, take_rows
from core.design import Design, centre_and_scale
from core.linear import RIDGE
from core.methods.hme.mixture import Mixture, with_gates
from core.threads import Result, parallel_map

_WORK_FOR_THREADS = 8_000_000
_GATE_SHARE = 0.1
"""The gates' ridge, as a share of the experts'."""
_VARIANCE_FLOOR = 0.003
"""As a share of the linear model's variance. Without it, an expert that fits two rows is infinitely likely."""


@dataclass(frozen=True, eq=False)
class Problem:
    Z: Floats
    targets: Floats
    """One column with the standardised number, or a column of flags for each class."""
    design: Design
    centre: float
    scale: float

    @classmethod
    def of(cls, data: Dataset, seed: int) -> "Problem":
        design, Z = Design.learn(data, seed)
        if data.outcome.is_class:
            return cls(Z, np.asfortranarray(np.eye(data.outcome.width)[data.codes]), design, 0.0, 1.0)
        centre, scale = centre_and_scale(data.y)
        return cls(Z, (data.y[:, None] - centre) / scale, design, centre, scale)

    @property
    def is_class(self) -> bool:
        return self.targets.shape[1] > 1

    def take(self, rows: Ints) -> "Problem":
        return replace(self, Z=take_rows(self.Z, rows), targets=take_rows(self.targets, rows))

    @cached_property
    def linear(self) -> Floats:
        """The linear model. Experts are drawn towards it, not towards zero, so that it is the worst case."""
        if self.is_class:
            return solvers.logistic(self.Z, self.targets, RIDGE.default)
        return solvers.least_squares(self.Z, self.targets[:, 0], RIDGE.default)

    @cached_property
    def linear_scores(self) -> Floats:
        return self.Z @ self.linear

    @cached_property
    def residuals(self) -> Floats:
        return self.targets[:, 0] - self.linear_scores[:, 0]

    @cached_property
    def variance_floor(self) -> float:
        return max(_VARIANCE_FLOOR * float(np.mean(self.residuals**2)), 1e-10)

    def lone_expert(self, depth: int) -> Mixture:
        """The linear model as a mixture: every gate sends every row to its first child."""
        gates = np.zeros((2**depth - 1, len(self.linear)))
        gates[:, 0] = -50
        variance = max(float(np.mean(self.residuals**2)), self.variance_floor)
        variances = np.full(0 if self.is_class else 2**depth, variance)
        span = float(self.targets.min()), float(self.targets.max())
        return Mixture(gates, np.array([self.linear] * 2**depth), variances, self.linear, span)

    def losses(self, mixture: Mixture) -> Floats:
        """Each row's squared error, or log loss."""
        estimates = mixture.blend(self.Z)
        if self.is_class:
            return -np.log(np.maximum(np.einsum("ij,ij->i", estimates, self.targets), 1e-15))
        return (estimates[:, 0] - self.targets[:, 0]) ** 2


def rounds(problem: Problem, gates: Floats, ridge: float) -> Iterator[tuple[Mixture, float]]:
    """The mixture and its penalised log-likelihood per row: as it starts from `gates`, then after each round."""
    mixture = replace(problem.lone_expert(len(gates).bit_length()), gates=gates)
    mixture = _fit_experts(problem, mixture, mixture.weights(problem.Z), ridge)
    while True:
        posteriors, likelihood = expect(problem, mixture, ridge)
        yield mixture, likelihood
        gates = _fit_gates(problem.Z, mixture.gates, posteriors, ridge * _GATE_SHARE)
        mixture = _fit_experts(problem, replace(mixture, gates=gates), posteriors, ridge)


def expect(problem: Problem, mixture: Mixture, ridge: float) -> tuple[Floats, float]:
    """How likely each expert is to have produced each row's outcome, and the penalised likelihood per row."""
    logs = mixture.log_weights(problem.Z)
    penalty = solvers.penalty(mixture.gates.T, ridge * _GATE_SHARE)
    for place, expert in enumerate(mixture.experts):
        scores, own_penalty = problem.Z @ expert, solvers.penalty(expert - problem.linear, ridge)
        if problem.is_class:
            logs[place] += np.einsum("ij,ij->i", solvers.log_probabilities(scores), problem.targets)
            penalty += own_penalty
        else:
            variance = mixture.variances[place]
            logs[place] -= (
                (scores - problem.targets)[:, 0] ** 2 / variance + np.log(2 * np.pi * variance)
            ) / 2
            penalty += own_penalty / variance
    top = logs.max(axis=0)
    # The floor keeps products of posteriors out of the subnormal range, where arithmetic is very slow.
    posteriors = np.exp(np.maximum(logs - top, -100))
    totals = posteriors.sum(axis=0)
    return posteriors / totals, float((top + np.log(totals)).sum() - penalty) / len(totals)


def _fit_gates(Z: Floats, gates: Floats, posteriors: Floats, ridge: float) -> Floats:
    """Each gate learns its children's posteriors, whose sum is the posterior of reaching it."""
    reach = with_gates(posteriors)

    def fit(gate: int) -> Floats:
        children = reach[2 * gate + 1 : 2 * gate + 3].T
        return solvers.logistic(Z, children, ridge, gates[gate][:, None], steps=1)[:, 0]

    return np.array(_for_each(fit, len(gates), Z))


def _fit_experts(problem: Problem, mixture: Mixture, posteriors: Floats, ridge: float) -> Mixture:
    Z, linear, offset = problem.Z, problem.linear, problem.linear_scores

    def fit_classes(place: int) -> Floats:
        targets = problem.targets * posteriors[place][:, None]
        return linear + solvers.logistic(Z, targets, ridge, mixture.experts[place] - linear, offset, steps=1)

    def fit_number(place: int) -> tuple[Floats, float]:
        weights = posteriors[place]
        change = solvers.least_squares(Z, problem.residuals, ridge, weights)
        squares = weights @ (problem.residuals - Z @ change[:, 0]) ** 2 + 2 * solvers.penalty(change, ridge)
        return linear + change, max(squares / max(weights.sum(), 1e-100), problem.variance_floor)

    if problem.is_class:
        return replace(mixture, experts=np.array(_for_each(fit_classes, len(posteriors), Z)))
    experts, variances = zip(*_for_each(fit_number, len(posteriors), Z), strict=True)
    return replace(mixture, experts=np.array(experts), variances=np.array(variances))


def _for_each(fit: Callable[[int], Result], n_nodes: int, Z: Floats) -> list[Result]:
    if Z.size * Z.shape[1] < _WORK_FOR_THREADS:
        return [fit(node) for node in range(n_nodes)]
    return parallel_map(fit, range(n_nodes))
