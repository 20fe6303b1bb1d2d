"""Out-of-fold predictions, bent to match what happened: a rising, piecewise-linear map on a link's scale."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, logit, stdtrit

from core.arrays import Floats
from core.data.dataset import Dataset
from core.validation.variance import n_independent, variance_of_total

Link = Literal["logit", "log", "identity"]

_LEVELS = {True: 0.1, False: 0.0002}
"""One-sided, by whether a column is known to matter. Alone the test must be strict: the predictions are the best
of several models', and folds share their training rows, which about doubles the variance of its statistic."""
_KNOTS = (0.5, 0.8, 0.95)
"""Quantiles. Lists are cut near the top, so that is where the map may bend."""
_LEAST_SLOPE = 0.05
_SLOPE_SPREAD, _BEND_SPREAD = 0.5, 0.25
"""Prior standard deviations: of the slopes around 1, and of the change of slope at a knot."""
_MARGIN = 1e-3
"""Of the mean's distance from a bound: how near to that bound a prediction is taken to be."""
_MOST_ROWS = 200_000


@dataclass(frozen=True, eq=False)
class Calibration:
    link: Link
    mean: float
    knots: Floats
    coefficients: Floats | None = None
    """The intercept and each segment's slope. None if the predictions rank no better than chance."""

    @classmethod
    def of(cls, predictions: Floats, data: Dataset, link: Link, has_pattern: bool) -> "Calibration":
        """`data.y` is what each prediction is of."""
        flat = cls(link, data.mean(data.y), np.empty(0))
        if not _ranks_beyond_chance(predictions, data, _LEVELS[has_pattern]):
            return flat
        step = len(data) // _MOST_ROWS + 1
        scores, y, w = flat.scores(predictions[::step]), data.y[::step], data.w[::step]
        knots = np.quantile(scores, _KNOTS)
        basis, fitted = _basis(scores, knots), _inverse(link, scores)
        # The quasi-likelihood is scaled so that the prior counts as much under any weights, clusters or units.
        variances = {"logit": fitted * (1 - fitted), "log": fitted, "identity": np.ones(len(y))}[link]
        residuals = data.y - _inverse(link, flat.scores(predictions))
        w = w * step * (step * w @ variances) / max(variance_of_total(data, residuals), 1e-300)
        slopes = np.eye(len(knots) + 2)[1:]
        prior = np.vstack([slopes.mean(axis=0) / _SLOPE_SPREAD, np.diff(slopes, axis=0) / _BEND_SPREAD])
        identity = np.append(knots[0], np.ones(len(slopes)))
        scales = np.sqrt((w * variances) @ basis**2 + (prior**2).sum(axis=0))

        def objective(steps: Floats) -> tuple[float, Floats]:
            change = steps / scales
            bent = basis @ (identity + change)
            losses = _cumulant(link, bent) - _cumulant(link, scores) - y * (bent - scores)
            gradient = (w * (_inverse(link, bent) - y)) @ basis + prior.T @ (prior @ change)
            return w @ losses + ((prior @ change) ** 2).sum() / 2, gradient / scales

        bounds = [(None, None), *(((_LEAST_SLOPE - 1) * scale, None) for scale in scales[1:])]
        best = minimize(objective, np.zeros(len(scales)), jac=True, bounds=bounds, method="L-BFGS-B")
        return cls(link, flat.mean, knots, identity + best.x / scales)

    @property
    def ranks(self) -> bool:
        return self.coefficients is not None

    def apply(self, predictions: Floats) -> Floats:
        if self.coefficients is None:
            return np.full(len(predictions), self.mean)
        return _inverse(self.link, _basis(self.scores(predictions), self.knots) @ self.coefficients)

    def scores(self, predictions: Floats) -> Floats:
        """On the link's scale."""
        if self.link == "identity":
            return predictions
        least = max(_MARGIN * self.mean, 1e-12)
        if self.link == "log":
            return np.log(np.maximum(predictions, least))
        return logit(np.clip(predictions, least, 1 - max(_MARGIN * (1 - self.mean), 1e-12)))


def _ranks_beyond_chance(predictions: Floats, data: Dataset, level: float) -> bool:
    """Score tests of the outcome on the predictions, and on their ranks, which a few far ones cannot swamp."""
    n_pieces = n_independent(data)
    if n_pieces < 3 or not np.ptp(predictions) or not np.ptp(data.y):
        return False
    deviations, bar = data.y - data.mean(data.y), stdtrit(n_pieces - 1, 1 - level)
    ranks = pd.Series(predictions).rank().to_numpy()
    products = ((each - data.mean(each)) * deviations for each in (predictions, ranks))
    return any(data.w @ each > bar * variance_of_total(data, each) ** 0.5 for each in products)


def _basis(scores: Floats, knots: Floats) -> Floats:
    """A column of ones, and how far each score reaches into each segment, counted from the first knot."""
    inside = np.clip(scores[:, None], np.append(-np.inf, knots), np.append(knots, np.inf))
    return np.column_stack([np.ones(len(scores)), inside - np.append(knots[0], knots)])


def _inverse(link: Link, scores: Floats) -> Floats:
    return expit(scores) if link == "logit" else np.exp(np.minimum(scores, 200)) if link == "log" else scores


def _cumulant(link: Link, scores: Floats) -> Floats:
    """Its derivative is the inverse link."""
    if link == "logit":
        return np.logaddexp(0, scores)
    return _inverse(link, scores) if link == "log" else scores**2 / 2
