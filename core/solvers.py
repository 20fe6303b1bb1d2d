"""Ridge least squares and ridge logistic regression, with weights, on a matrix that starts with ones.

Coefficients have a row for each column of the matrix. They have one column for a number, one for two
classes (the log-odds of the second), and otherwise one for each class.
"""

from collections.abc import Callable

import numpy as np

from core.arrays import Array, Floats
from core.threads import Progress, quiet

_INTERCEPT_SHARE = 1e-6
"""Of the ridge. It keeps the intercept finite where a class, or every row, has no weight."""
_MOST_HALVINGS = 30
_MOST_GRADIENT_STEPS = 30
_TOLERANCE = 1e-9
_BLOCK_CELLS = 200_000


def penalty(coefficients: Floats, ridge: float) -> float:
    """What both solvers add to their loss: half the ridge times the squared coefficients."""
    return float(_ridges(len(coefficients), ridge) @ (coefficients**2).sum(axis=1)) / 2


def least_squares(Z: Floats, y: Floats, ridge: float, weights: Floats | None = None) -> Floats:
    """The coefficients that minimise half the weighted squared error, plus the penalty."""
    weights = np.ones(len(y)) if weights is None else weights
    return _solve(_gram(Z, weights), ridge, Z.T @ (weights * y)[:, None])


def log_probabilities(scores: Floats) -> Floats:
    """A column for each class, from `Z @ coefficients`."""
    if scores.shape[1] > 1:
        scores = scores - scores.max(axis=1, keepdims=True)
        return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
    odds = scores[:, 0]
    rest = np.log1p(np.exp(-np.abs(odds)))
    return np.array([-np.maximum(odds, 0) - rest, np.minimum(odds, 0) - rest]).T


def logistic(
    Z: Floats,
    targets: Floats,
    ridge: float,
    start: Floats | None = None,
    offset: Floats | float = 0.0,
    steps: int = 50,
    progress: Progress = quiet,
) -> Floats:
    """The coefficients that minimise `-sum(targets * log_probabilities(offset + Z @ it))`, plus the penalty.

    `targets` has a column for each class: `np.eye(n_classes)[codes]`, or shares, times any row weights.
    Each of at most `steps` Newton steps is halved until it helps, so the result is never worse than `start`.
    """
    width = targets.shape[1] if targets.shape[1] > 2 else 1
    coefficients = np.zeros((Z.shape[1], width)) if start is None else start
    weights, ridges = targets @ np.ones(targets.shape[1]), _ridges(Z.shape[1], ridge)[:, None]

    def assess(trial: Floats) -> tuple[float, Floats]:
        logs = log_probabilities(offset + Z @ trial)
        return penalty(trial, ridge) - float(np.einsum("ij,ij->", targets, logs)), logs

    loss, logs = assess(coefficients)
    for done in range(steps):
        progress(done / (done + 4))
        shares = np.exp(logs[:, -width:])
        downhill = Z.T @ (targets[:, -width:] - weights[:, None] * shares) - ridges * coefficients
        if width == 1:
            step = _solve(_gram(Z, weights * shares[:, 0] * (1 - shares[:, 0])), ridge, downhill)
        else:
            step = _many_class_step(Z, weights, shares, ridge, downhill)
        if np.vdot(step, downhill) <= _TOLERANCE * (1 + loss):
            break
        for _ in range(_MOST_HALVINGS):
            trial_loss, logs = assess(coefficients + step)
            if trial_loss < loss:
                break
            step /= 2
        else:
            break
        coefficients, loss = coefficients + step, trial_loss
    return coefficients


def _ridges(width: int, ridge: float) -> Floats:
    ridges = np.full(width, float(ridge))
    ridges[0] *= _INTERCEPT_SHARE
    return ridges


def _gram(Z: Floats, weights: Floats) -> Floats:
    """`Z.T @ diag(weights) @ Z`, in blocks that stay in the processor's cache."""
    roots, step = np.sqrt(weights)[:, None], max(_BLOCK_CELLS // Z.shape[1], 1_000)
    gram = np.zeros((Z.shape[1], Z.shape[1]))
    for at in range(0, len(Z), step):
        block = Z[at : at + step] * roots[at : at + step]
        gram += block.T @ block
    return gram


def _with_ridge(gram: Floats, ridge: float) -> Floats:
    # The second part outweighs rounding, which could leave equal columns singular under a tiny ridge.
    return gram + np.diag(_ridges(len(gram), ridge) + 1e-13 * gram.diagonal())


def _solve(gram: Floats, ridge: float, right: Floats) -> Array:
    return np.linalg.solve(_with_ridge(gram, ridge), right)


def _many_class_step(Z: Floats, weights: Floats, shares: Floats, ridge: float, downhill: Floats) -> Floats:
    """The Newton step, without the Hessian: for 26 classes and 500 columns it would take over a gigabyte."""
    ridges, weighted = _ridges(Z.shape[1], ridge)[:, None], weights[:, None] * shares

    def hessian_times(direction: Floats) -> Floats:
        change = Z @ direction
        change -= np.einsum("ij,ij->i", shares, change)[:, None]
        return Z.T @ (weighted * change) + ridges * direction

    inverse = np.linalg.inv(_with_ridge(_gram(Z, (weighted * (1 - shares)).mean(axis=1)), ridge))
    return _conjugate_gradients(hessian_times, inverse, downhill)


def _conjugate_gradients(times: Callable[[Floats], Floats], rough_inverse: Array, right: Floats) -> Floats:
    solution, residual = np.zeros_like(right), right
    direction = rough_inverse @ residual
    size = first_size = np.vdot(residual, direction)
    for _ in range(_MOST_GRADIENT_STEPS):
        image = times(direction)
        curvature = np.vdot(direction, image)
        if size <= 1e-3 * first_size or curvature <= 0:
            break
        solution, residual = solution + size / curvature * direction, residual - size / curvature * image
        eased = rough_inverse @ residual
        size, last_size = np.vdot(residual, eased), size
        direction = eased + size / last_size * direction
    return solution
