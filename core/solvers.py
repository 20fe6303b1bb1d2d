"""Ridge least squares and ridge logistic regression, with weights, on a matrix that starts with ones.

Coefficients have a row for each column of the matrix. They have one column for a number, one for two
classes (the log-odds of the second), and otherwise one for each class.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.linalg.lapack import dgetrf, dgetrs

from core.arrays import Floats
from core.runtime.threads import Progress, quiet

_INTERCEPT_SHARE = 1e-6
"""Of the ridge. It keeps the intercept finite where a class, or every row, has no weight."""
_MOST_STEPS = 50
_MOST_HALVINGS = 30
_MOST_GRADIENT_STEPS = 30
_TOLERANCE = 1e-9
_BLOCK_CELLS = 50_000
_PILOT_ROWS, _LEAST_STRIDE, _PILOT_STEPS = 30_000, 5, 5

_Operator = Callable[[Floats], Floats]


def penalty(coefficients: Floats, ridge: float) -> float:
    """What both solvers add to their loss: half the ridge times the squared coefficients."""
    return float(np.vdot(coefficients, _ridges(len(coefficients), ridge) * coefficients)) / 2


def least_squares(Z: Floats, y: Floats, ridge: float, weights: Floats | None = None) -> Floats:
    """The coefficients that minimise half the weighted squared error, plus the penalty."""
    fit = LeastSquares(Z, y, ridge)
    fit.step(np.ones(len(y)) if weights is None else weights)
    return fit.coefficients


def logistic(Z: Floats, targets: Floats, ridge: float, progress: Progress = quiet) -> Floats:
    """The coefficients that minimise `-sum(targets * log_probabilities(Z @ it))`, plus the penalty.

    `targets` has a column for each class: `np.eye(n_classes)[codes]`, or shares, times any row weights.
    """
    targets, width = np.asfortranarray(targets), targets.shape[1] if targets.shape[1] > 2 else 1
    start, stride = np.zeros((Z.shape[1], width)), len(Z) // _PILOT_ROWS
    if stride >= _LEAST_STRIDE:
        # A sample takes the first steps as well as all rows would. More could follow its chance separations.
        pilot = Logistic(np.asfortranarray(Z[::stride]), ridge, start)
        for _ in range(_PILOT_STEPS):
            pilot.step(np.asfortranarray(targets[::stride]))
        start = pilot.coefficients
    fit = Logistic(Z, ridge, start)
    for done in range(_MOST_STEPS):
        progress(done / (done + 4))
        if not fit.step(targets):
            break
    return fit.coefficients


def working_columns(n_estimates: int) -> int:
    """How many numbers a fit holds for each row, besides the matrix."""
    return 6 * n_estimates


def scores_of(Z: Floats, coefficients: Floats) -> Floats:
    """`Z @ coefficients`, column-major: sums and maxima over the classes are then several times quicker."""
    return (coefficients.T @ Z.T).T


def log_probabilities(scores: Floats) -> Floats:
    """A column for each class, from `Z @ coefficients`."""
    if scores.shape[1] > 1:
        scores = scores - scores.max(axis=1, keepdims=True)
        return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
    logs = np.empty((2, len(scores)))
    np.negative(scores[:, 0], out=logs[0])
    logs[1] = scores[:, 0]
    np.minimum(logs, 0, out=logs)
    logs -= np.log1p(np.exp(logs[0] + logs[1]))
    return logs.T


class LeastSquares:
    """A regression whose weights may change from one step to the next."""

    def __init__(self, Z: Floats, y: Floats, ridge: float) -> None:
        self._Z, self._ridges = Z, _ridges(Z.shape[1], ridge)
        self.coefficients, self.misses = np.zeros((Z.shape[1], 1)), y

    def step(self, weights: Floats, afresh: bool = True) -> None:
        """Go to the minimum; or, unless `afresh`, as near as the last curvature leads, which is much quicker."""
        if afresh:
            self._solve = _solver(self._Z, weights, self._ridges)
        downhill = self._Z.T @ (weights * self.misses)[:, None] - self._ridges * self.coefficients
        step = self._solve(downhill)
        change = self._Z @ step[:, 0]
        curvature = weights @ change**2 + np.vdot(step, self._ridges * step)
        if curvature > 0:
            size = np.vdot(step, downhill) / curvature
            self.coefficients, self.misses = self.coefficients + size * step, self.misses - size * change


class Logistic:
    """A regression on `offset + Z @ coefficients`, whose targets may change from one Newton step to the next."""

    def __init__(self, Z: Floats, ridge: float, start: Floats, offset: Floats | float = 0.0) -> None:
        self._Z, self._ridge, self._ridges = Z, ridge, _ridges(Z.shape[1], ridge)
        self.coefficients, self.logs = start, log_probabilities(offset + scores_of(Z, start))

    def step(self, targets: Floats, afresh: bool = True, effort: int = _MOST_GRADIENT_STEPS) -> bool:
        """Take a step, halved until it helps, and say whether one did. Unless `afresh`, keep the last curvature.

        With over two classes, the step is sought by at most `effort` conjugate gradients.
        """
        Z, width = self._Z, self.coefficients.shape[1]
        shares = np.exp(self.logs[:, -width:])
        weighted = targets.sum(axis=1, keepdims=True) * shares
        downhill = Z.T @ (targets[:, -width:] - weighted) - self._ridges * self.coefficients
        if afresh:
            self._solve = _solver(Z, (weighted * (1 - shares)).sum(axis=1) / width, self._ridges)

        def hessian_times(direction: Floats) -> Floats:
            change = scores_of(Z, direction)
            change -= np.einsum("ij,ij->i", shares, change)[:, None]
            change *= weighted
            return Z.T @ change + self._ridges * direction

        # For 26 classes and 500 columns, the Hessian itself would take over a gigabyte.
        step = (
            self._solve(downhill)
            if width == 1
            else _conjugate_gradients(hessian_times, self._solve, downhill, effort)
        )
        loss = self._loss(targets, self.coefficients, self.logs)
        if np.vdot(step, downhill) <= _TOLERANCE * (1 + loss):
            return False
        scores = self.logs[:, 1:] - self.logs[:, :1] if width == 1 else self.logs
        for _ in range(_MOST_HALVINGS):
            trial = self.coefficients + step, log_probabilities(scores + scores_of(Z, step))
            if self._loss(targets, *trial) < loss:
                self.coefficients, self.logs = trial
                return True
            step /= 2
        return False

    def _loss(self, targets: Floats, coefficients: Floats, logs: Floats) -> float:
        return penalty(coefficients, self._ridge) - float(np.vdot(targets.T, logs.T))


@lru_cache(64)
def _ridges(width: int, ridge: float) -> Floats:
    ridges = np.full((width, 1), float(ridge))
    ridges[0] *= _INTERCEPT_SHARE
    return ridges


def _solver(Z: Floats, weights: Floats, ridges: Floats) -> _Operator:
    """What divides by `Z.T @ diag(weights) @ Z`, with the ridges added to its diagonal."""
    roots, step = np.sqrt(weights)[:, None], max(_BLOCK_CELLS // Z.shape[1], 1_000)
    gram = np.zeros((Z.shape[1], Z.shape[1]))
    for at in range(0, len(Z), step):  # In blocks that stay in the processor's cache.
        block = Z[at : at + step] * roots[at : at + step]
        gram += block.T @ block
    # The second part outweighs rounding, which could leave equal columns singular under a tiny ridge.
    gram.flat[:: len(gram) + 1] += ridges[:, 0] + 1e-13 * gram.diagonal()
    factors, pivots, _ = dgetrf(gram.T, overwrite_a=True)
    return lambda right: dgetrs(factors, pivots, right)[0]


def _conjugate_gradients(times: _Operator, rough_solve: _Operator, right: Floats, most_steps: int) -> Floats:
    solution, residual = np.zeros_like(right), right
    direction = rough_solve(residual)
    size = first_size = np.vdot(residual, direction)
    for _ in range(most_steps):
        image = times(direction)
        curvature = np.vdot(direction, image)
        if curvature <= 0:
            break
        solution, residual = solution + size / curvature * direction, residual - size / curvature * image
        eased = rough_solve(residual)
        size, last_size = np.vdot(residual, eased), size
        if size <= 1e-3 * first_size:
            break
        direction = eased + size / last_size * direction
    return solution
