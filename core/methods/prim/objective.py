"""What a box is meant to be high in, and how to tell whether it is."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betainc, stdtr

from core.arrays import Array, Floats
from core.data.dataset import Dataset
from core.data.design_matrix import centre_and_scale
from core.data.weighting import effective_weights, normalised, variance_weights


@dataclass(frozen=True, eq=False)
class Aim:
    values: Floats
    """For each row, higher is better: 1 for a wanted case and else 0, or the standardised number."""
    weights: Floats
    """Cases, or else with a mean of 1."""
    variance_weights: Floats
    is_rate: bool
    centre: float
    scale: float
    """Negative when the search is for a low outcome."""

    @classmethod
    def of(cls, data: Dataset, direction: str) -> "Aim":
        sign = 1.0 if direction == "high" else -1.0
        centre, scale = (
            (float(sign < 0), 1.0) if data.outcome.is_class else centre_and_scale(data.y, data.weights)
        )
        values, data = (data.interest - centre) / (sign * scale), normalised(data)
        spread = variance_weights(data)
        if data.outcome.recast:  # A heavy row is the more precise, which Kish's size does not allow for.
            spread = spread * (data.w.sum() ** 2 / spread.sum() / effective_weights(data, values**2).sum())
        return cls(values, data.w, spread, data.outcome.is_class, centre, sign * scale)

    def take(self, rows: Array) -> "Aim":
        weights = self.weights[rows]
        spread = weights if self.variance_weights is self.weights else self.variance_weights[rows]
        return replace(self, values=self.values[rows], weights=weights, variance_weights=spread)

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    def as_outcome(self, means: Floats) -> Floats:
        """Means of `values` as rates of the class of interest, or in the outcome's units."""
        return self.centre + self.scale * means

    @property
    def cases(self) -> Floats:
        """What coverage is a share of: the wanted cases, or how far each row is beyond the mean."""
        return np.maximum(self.values, 0) * self.weights

    def sums(self, groups: Array, n_groups: int) -> Floats:
        """Four lines, with a column for each group: its weight, total, sum of squares and `variance_weights`."""
        parts = self.weights * self.values
        weights, totals = (np.bincount(groups, each, n_groups) for each in (self.weights, parts))
        squares = totals if self.is_rate else np.bincount(groups, parts * self.values, n_groups)
        is_plain = self.variance_weights is self.weights
        spread = weights if is_plain else np.bincount(groups, self.variance_weights, n_groups)
        return np.array([weights, totals, squares, spread])

    def total(self) -> Floats:
        """`sums` of all the rows as one group."""
        parts = self.weights * self.values
        return np.array([self.weights.sum(), parts.sum(), parts @ self.values, self.variance_weights.sum()])[
            :, None
        ]

    def chance(self, inside: Floats, wider: Floats) -> Floats:
        """How often rows drawn from a wider box would do as well as those inside. Both are `sums`."""
        inside, wider = _effective(inside), _effective(wider)
        n, wider_mean = np.maximum(inside[0], 1), wider[1] / np.maximum(wider[0], 1)
        if self.is_rate:
            # The binomial's upper tail, which the incomplete beta function extends to fractions of a row.
            hits = np.clip(inside[1], 1e-300, n)
            return np.where(inside[1] > 0, betainc(hits, n - hits + 1, np.clip(wider_mean, 0, 1)), 1.0)
        # The larger variance, so that one outlier in a small box is no evidence.
        error = np.sqrt(np.maximum(np.maximum(variance(inside), variance(wider)), 1e-18) / n)
        return stdtr(np.maximum(n - 1, 1), (wider_mean - inside[1] / n) / error)

    def chance_of_less(self, part: Floats, wider: Floats) -> Floats:
        """As `chance`, of doing as badly as `part`."""
        if self.is_rate:
            part, wider = (np.array([n, n - hits, n - hits, spread]) for n, hits, _, spread in (part, wider))
            return self.chance(part, wider)
        return 1 - self.chance(part, wider)

    def standard_error(self, sums: Floats) -> Floats:
        sums = _effective(sums)
        n = np.maximum(sums[0], 1)
        if self.is_rate:
            rate = (sums[1] + 0.5) / (n + 1)  # Not zero for a pure box.
            return np.sqrt(rate * (1 - rate) / n)
        return np.sqrt(variance(sums) / n)


def _effective(sums: Floats) -> Floats:
    """The number, total and sum of squares of as many plain rows as would be equally precise (Kish)."""
    return sums[:3] * (sums[0] / np.where(sums[3] > 0, sums[3], np.inf))


def variance(sums: Floats) -> Floats:
    return np.maximum(sums[2] - sums[1] ** 2 / np.maximum(sums[0], 1), 0) / np.maximum(sums[0] - 1, 1)


def least_rows(n_rows: float, min_support: float) -> int:
    return max(int(np.ceil(min_support * n_rows - 1e-9)), 1)
