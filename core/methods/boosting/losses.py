"""The losses: each one's best constant, gradient, value, and the way from scores to estimates.

Scores have one column, or with more than two classes a column for each.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, softmax

from core.arrays import Floats
from core.data.dataset import Dataset
from core.errors import InputError
from core.runtime.compiling import entry, inlined, inner, unsigned

NAMES = ("squared_error", "absolute_error", "huber", "quantile", "poisson", "log_loss", "exponential")
SQUARED_ERROR, ABSOLUTE_ERROR, HUBER, QUANTILE, POISSON, LOG_LOSS, EXPONENTIAL = range(len(NAMES))
BLOCK = 256
"""Rows whose losses are summed together, whatever the number of threads."""
SHARE_TIE = 1e-12
"""Shares of the weight that differ by less are equal, but for rounding."""
_MAX_SCORE = 30.0
"""Scores are clipped to this, which keeps every probability above zero."""
_LEAST_MEAN = 1e-12
"""Where Poisson boosting starts if every outcome is zero."""
_TAYLOR = tuple(1 / math.factorial(power) for power in range(11, -1, -1))


@inlined
def _exp(x: float) -> float:
    """Good to 11 digits, and plain arithmetic, so that the compiler can do many rows at once."""
    small, result = min(max(x, -_MAX_SCORE), _MAX_SCORE) / 64, 0.0
    for coefficient in _TAYLOR:
        result = result * small + coefficient
    for _ in range(6):
        result *= result
    return result


@inlined
def _log_loss(
    y: Floats, weights: Floats, scores: Floats, gradients: Floats, first: int, scratch: Floats
) -> float:
    count, width = len(y), len(scores)
    own = scratch[:count]
    if width == 1:
        score, gradient = scores[0, first:], gradients[0, first:]
        for i in range(count):
            sign = 2 * y[i] - 1
            wrong = 1 / (1 + _exp(sign * score[i]))
            gradient[i], own[i] = sign * wrong, 1 - wrong
    else:
        top = scratch[BLOCK:]
        for i in range(count):
            top[i], own[i] = -np.inf, 0.0
        for k in range(width):
            score = scores[k, first:]
            for i in range(count):
                top[i] = max(top[i], score[i])
        for k in range(width):
            score, gradient = scores[k, first:], gradients[k, first:]
            for i in range(count):
                gradient[i] = _exp(score[i] - top[i])
                own[i] += gradient[i]
        for k in range(width):
            gradient = gradients[k, first:]
            for i in range(count):
                gradient[i] = (y[i] == k) - gradient[i] / own[i]
        for i in range(count):
            own[i] = 1 - gradients[unsigned(y[i]), first + i]
    total = 0.0
    if len(weights):
        for i in range(count):
            total -= weights[i] * math.log(own[i])
        return total
    # One logarithm serves 16 rows, whose probabilities cannot multiply to less than a float holds.
    for start in range(0, count, 16):
        product = 1.0
        for probability in own[start : start + 16]:
            product *= probability
        total -= math.log(product)
    return total


@inner
def block_loss(
    kind: int,
    shape: float,
    clip: float,
    y: Floats,
    weights: Floats,
    scores: Floats,
    gradients: Floats,
    first: int,
    scratch: Floats,
) -> float:
    """Write the negative gradients of one block of rows, and give the weighted sum of their losses.

    `scores` and `gradients` are columns by rows. Huber's gradient is clipped to `clip`. `weights` may be
    empty, and the gradients leave them out.
    """
    y, weights = y[first : first + BLOCK], weights[first : first + BLOCK]
    if kind == LOG_LOSS:
        return _log_loss(y, weights, scores, gradients, first, scratch)
    losses = scratch[:BLOCK]
    for i in range(BLOCK):
        losses[i] = 0.0
    for k in range(len(scores)):
        score, gradient = scores[k, first:], gradients[k, first:]
        if kind == EXPONENTIAL:
            for i in range(len(y)):
                sign = 1.0 if y[i] == k + (len(scores) == 1) else -1.0
                gradient[i] = sign * _exp(-sign * score[i])
                losses[i] += abs(gradient[i])
        elif kind == SQUARED_ERROR:
            for i in range(len(y)):
                gradient[i] = y[i] - score[i]
                losses[i] = gradient[i] * gradient[i]
        elif kind == POISSON:
            for i in range(len(y)):
                gradient[i] = y[i] - math.exp(score[i])
                log_ratio = math.log(y[i]) - score[i] if y[i] > 0 else 0.0
                losses[i] = 2 * (y[i] * log_ratio - gradient[i])
        elif kind == HUBER:
            for i in range(len(y)):
                residual = y[i] - score[i]
                near = min(abs(residual), shape)
                gradient[i], losses[i] = min(max(residual, -clip), clip), near * (abs(residual) - near / 2)
        else:
            up, down = (shape, shape - 1) if kind == QUANTILE else (1.0, -1.0)
            for i in range(len(y)):
                residual = y[i] - score[i]
                gradient[i] = up if residual > 0 else down if residual < 0 else 0.0
                losses[i] = gradient[i] * residual
    for i in range(len(weights)):
        losses[i] *= weights[i]
    half = BLOCK // 2
    while half:
        upper = losses[half:]
        for i in range(half):
            losses[i] += upper[i]
        half //= 2
    return losses[0]


@entry
def _evaluate(
    kind: int,
    shape: float,
    clip: float,
    y: Floats,
    weights: Floats,
    scores: Floats,
    gradients: Floats,
    scratch: Floats,
    sums: Floats,
) -> None:
    for stage in range(len(scores)):
        for first in range(0, len(y), BLOCK):
            sums[stage] += block_loss(kind, shape, clip, y, weights, scores[stage], gradients, first, scratch)


def kernel_weights(weights: Floats | None) -> Floats:
    return np.empty(0) if weights is None else np.require(weights, np.float64, ["C", "W"])


def quantile(values: Floats, level: float, weights: Floats | None = None) -> float:
    """The value that minimises the quantile loss, or the middle of the range of them."""
    if weights is None:
        return float(np.quantile(values, level, method="averaged_inverted_cdf"))
    levels = [level - SHARE_TIE, level + SHARE_TIE]
    return float((np.quantile(values, levels, weights=weights, method="inverted_cdf") / 2).sum())


@dataclass(frozen=True)
class Loss:
    name: str
    level: float = 0.5
    """The quantile to predict; or for Huber, the share of residuals that count in full."""
    shape: float = 0.5
    """`level`, or for Huber the fixed delta at which the loss is reported, so that stages can be compared."""

    @classmethod
    def of(cls, name: str, level: float, data: Dataset) -> "Loss":
        if name == "auto" and data.outcome.recast and data.outcome.recast.counts_events:
            return cls("poisson")
        if name == "auto":
            return cls("log_loss" if data.outcome.is_class else "squared_error")
        if name == "huber":
            median = np.median(data.y) if data.weights is None else quantile(data.y, 0.5, data.weights)
            residuals = np.abs(data.y - median)
            return cls(name, level, quantile(residuals, level, data.weights) or float(residuals.max()))
        if name == "poisson" and data.y.min() < 0:
            raise InputError(
                f'The Poisson loss is for counts and rates, but "{data.outcome.name}" has values below zero.'
            )
        return cls(name, level, level) if name == "quantile" else cls(name)

    @property
    def kind(self) -> int:
        return NAMES.index(self.name)

    def best_constant(self, data: Dataset) -> Floats:
        if self.kind == SQUARED_ERROR:
            return data.baseline
        if self.kind == POISSON:
            return np.log([data.baseline[0] or _LEAST_MEAN])
        if not data.outcome.is_class:
            return np.array([quantile(data.y, self.level if self.kind == QUANTILE else 0.5, data.weights)])
        # A class may have all its rows set aside. It then counts as half of the lightest case.
        n_lightest = data.w.sum() / (1 if data.counted else max(data.w.min(), 1e-6 * data.w.mean()))
        shares = np.clip(data.baseline, 0.5 / n_lightest, 1 - 0.25 / n_lightest)
        if self.kind == LOG_LOSS and len(shares) > 2:
            return np.log(shares) - np.log(shares).mean()
        odds = np.log(shares / (1 - shares)) / (2 if self.kind == EXPONENTIAL else 1)
        return odds if len(shares) > 2 else odds[1:]

    def estimates(self, scores: Floats) -> Floats:
        """Numbers or class probabilities, from scores in the last axis."""
        if self.kind < LOG_LOSS:
            return np.exp(scores) if self.kind == POISSON else scores
        odds = 2 * scores if self.kind == EXPONENTIAL else scores
        if scores.shape[-1] == 1:
            second = expit(odds)
            return np.concatenate([1 - second, second], axis=-1)
        return softmax(log_expit(odds) if self.kind == EXPONENTIAL else odds, axis=-1)

    def means(self, y: Floats, staged_scores: Floats, weights: Floats | None = None) -> Floats:
        """The mean loss at each stage, from stages by rows by scores."""
        sums, _ = self._evaluate(y, weights, staged_scores, np.inf)
        return sums / (len(y) if weights is None else weights.sum())

    def negative_gradient(self, y: Floats, scores: Floats, weights: Floats | None = None) -> Floats:
        """The pseudo-residuals, rows by scores. Huber's delta is taken from these rows, by their `weights`."""
        residuals = np.abs(y - scores[:, 0])
        clip = (quantile(residuals, self.level, weights) or np.inf) if self.kind == HUBER else np.inf
        return self._evaluate(y, None, scores[None], clip)[1].T

    def _evaluate(
        self, y: Floats, weights: Floats | None, staged_scores: Floats, clip: float
    ) -> tuple[Floats, Floats]:
        scores = np.require(staged_scores.transpose(0, 2, 1), np.float64, ["C", "W"])
        sums, gradients = np.zeros(len(scores)), np.empty(scores.shape[1:])
        y, scratch = np.require(y, np.float64, ["C", "W"]), np.empty(2 * BLOCK)
        _evaluate(
            self.kind, float(self.shape), clip, y, kernel_weights(weights), scores, gradients, scratch, sums
        )
        return sums, gradients
