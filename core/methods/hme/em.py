"""Expectation-maximisation. Every step raises the same penalised likelihood, so it never falls."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from core import solvers
from core.arrays import Floats, Ints
from core.methods.hme.mixture import Mixture, along_paths, with_gates
from core.methods.hme.problem import Problem
from core.runtime.threads import parallel_map

_CELLS_FOR_THREADS = 400_000
_GATE_SHARE = 0.1
"""The gates' ridge, as a share of the experts'."""
_CURVATURE_LASTS = 8
"""In rounds, once the first few are past. Measuring it is most of a step's work, and it changes slowly."""
_TOLERANCE = 5e-5
"""The least rise in the likelihood per row and round, over the life of a curvature, for which EM goes on."""
_EFFORT = 2
"""For a many-class expert's step. Its targets move with every round, so an exact one would be wasted."""
_WIDENING = 4.0
"""Of the linear model's variance."""

Round = tuple[Mixture, float]
"""A mixture, and its penalised log-likelihood per row."""


class _NumberExpert:
    """Fits its departure from the linear model."""

    def __init__(self, problem: Problem, Z: Floats, ridge: float) -> None:
        self._ridge, self._floor = ridge, problem.variance_floor
        self.fit, self.variance = solvers.LeastSquares(Z, problem.residuals, ridge), problem.variance

    def learn(self, weights: Floats, afresh: bool) -> None:
        self.fit.step(weights, afresh)
        squares = weights @ self.fit.misses**2 + 2 * solvers.penalty(self.fit.coefficients, self._ridge)
        self.variance = max(float(squares) / max(float(weights.sum()), 1e-100), self._floor)

    def penalty(self) -> float:
        return solvers.penalty(self.fit.coefficients, self._ridge) / self.variance

    def log_likelihoods(self) -> Floats:
        return self.fit.misses**2 / (-2 * self.variance) - np.log(2 * np.pi * self.variance) / 2


class _WorkingExpert(_NumberExpert):
    """For a recast question, whose rows differ in precision and are far from normal.

    With variances of their own, one expert would take the rows without an event and another the rest, and the
    gates would learn who was watched for longest. So all share one, too wide for dividing the noise to pay.
    """

    def __init__(self, problem: Problem, Z: Floats, ridge: float) -> None:
        super().__init__(problem, Z, ridge)
        self._precisions = problem.weights / problem.cases
        self.variance *= _WIDENING

    def learn(self, weights: Floats, afresh: bool) -> None:
        self.fit.step(weights * self._precisions, afresh)

    def log_likelihoods(self) -> Floats:
        precisions = self._precisions / self.variance
        return (np.log(precisions / (2 * np.pi)) - precisions * self.fit.misses**2) / 2


class _ClassExpert:
    """The same for classes."""

    def __init__(self, problem: Problem, Z: Floats, ridge: float) -> None:
        self._ridge, self._targets = ridge, problem.targets
        start = np.zeros((Z.shape[1], problem.linear.shape[1]))
        self.fit = solvers.Logistic(Z, ridge, start, problem.linear_scores)

    def learn(self, weights: Floats, afresh: bool) -> None:
        self.fit.step(self._targets * weights[:, None], afresh, _EFFORT)

    def penalty(self) -> float:
        return solvers.penalty(self.fit.coefficients, self._ridge)

    def log_likelihoods(self) -> Floats:
        return np.einsum("ij,ij->i", self.fit.logs, self._targets)


def _expert(problem: Problem, Z: Floats, ridge: float) -> _ClassExpert | _NumberExpert:
    if problem.is_class:
        return _ClassExpert(problem, Z, ridge)
    return (_NumberExpert if problem.precisions is None else _WorkingExpert)(problem, Z, ridge)


def rounds(problem: Problem, free: Ints, start: Floats, ridge: float) -> Iterator[Round]:
    """The start, and then each round until the likelihood settles.

    Gates, and the experts' departures from the linear model, use only the `free` columns of the design.
    `start` has the first gates' coefficients for those.
    """
    Z = problem.columns(free)
    gates = [solvers.Logistic(Z, ridge * _GATE_SHARE, each[:, None]) for each in start]
    experts = [_expert(problem, Z, ridge) for _ in range(len(gates) + 1)]
    linear = problem.lone_expert(len(gates).bit_length())

    def log_weights() -> Floats:
        return along_paths([gate.logs.T for gate in gates])

    def maximise(posteriors: Floats, first_node: int, afresh: bool) -> None:
        """Each gate learns its children's posteriors, whose sum is the posterior of reaching it."""
        reach = with_gates(posteriors * problem.cases)

        def learn(node: int) -> None:
            if node < len(gates):
                gates[node].step(reach[2 * node + 1 : 2 * node + 3].T, afresh)
            else:
                experts[node - len(gates)].learn(reach[node], afresh)

        _for_each(learn, range(first_node, len(reach)), Z.size * problem.linear.shape[1])

    maximise(np.exp(log_weights()), len(gates), True)
    recent: deque[float] = deque(maxlen=_CURVATURE_LASTS + 1)
    for done in count():
        logs = log_weights()
        for own, expert in zip(logs, experts, strict=True):
            own += expert.log_likelihoods()
        posteriors, likelihood = _posteriors(logs, problem.cases)
        mixture = _assembled(linear, free, gates, experts)
        penalty = solvers.penalty(mixture.gates.T, ridge * _GATE_SHARE) + sum(e.penalty() for e in experts)
        recent.append((likelihood - penalty) / float(problem.cases.sum()))
        yield mixture, recent[-1]
        if done >= _CURVATURE_LASTS and recent[-1] - recent[0] < _CURVATURE_LASTS * _TOLERANCE:
            return
        maximise(posteriors, 0, done in (1, 2, 4) or done % _CURVATURE_LASTS == 0)


def linear_likelihood(problem: Problem) -> float:
    """The linear model's log-likelihood per row."""
    return float(np.average(_expert(problem, problem.Z, 0.0).log_likelihoods(), weights=problem.cases))


def _posteriors(logs: Floats, weights: Floats) -> tuple[Floats, float]:
    """How likely each expert is to have produced each row's outcome, in place of `logs`; and the log-likelihood."""
    top = logs.max(axis=0)
    logs -= top
    # The floor keeps products of posteriors out of the subnormal range, where arithmetic is very slow.
    np.exp(np.maximum(logs, -100, out=logs), out=logs)
    totals = logs.sum(axis=0)
    logs /= totals
    return logs, float((top * weights).sum() + (np.log(totals) * weights).sum())


def _assembled(
    linear: Mixture, free: Ints, gates: list[solvers.Logistic], experts: list[_ClassExpert | _NumberExpert]
) -> Mixture:
    slopes, lines = np.zeros_like(linear.gates), linear.experts.copy()
    slopes[:, free] = [gate.coefficients[:, 0] for gate in gates]
    lines[:, free] += [expert.fit.coefficients for expert in experts]
    variances = np.array([expert.variance for expert in experts if isinstance(expert, _NumberExpert)])
    return replace(linear, gates=slopes, experts=lines, variances=variances)


def _for_each(work: Callable[[int], None], nodes: range, cells_each: int) -> None:
    if cells_each >= _CELLS_FOR_THREADS:
        parallel_map(work, nodes)
    else:
        for node in nodes:
            work(node)
