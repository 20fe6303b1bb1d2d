"""What a box is meant to be high in, and how to tell whether it is."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtrc, stdtr

from core.arrays import Array, Floats
from core.data.dataset import Dataset
from core.data.design_matrix import centre_and_scale


@dataclass(frozen=True, eq=False)
class Aim:
    values: Floats
    """For each row, higher is better: 1 for a wanted case and else 0, or the standardised number."""
    is_rate: bool
    centre: float
    scale: float
    """Negative when the search is for a low outcome."""

    @classmethod
    def of(cls, data: Dataset, direction: str) -> "Aim":
        sign = 1.0 if direction == "high" else -1.0
        centre, scale = (float(sign < 0), 1.0) if data.outcome.is_class else centre_and_scale(data.y)
        return cls((data.interest - centre) / (sign * scale), data.outcome.is_class, centre, sign * scale)

    def take(self, rows: Array) -> "Aim":
        return replace(self, values=self.values[rows])

    def as_outcome(self, means: Floats) -> Floats:
        """Means of `values` as rates of the class of interest, or in the outcome's units."""
        return self.centre + self.scale * means

    @property
    def cases(self) -> Floats:
        """What coverage is a share of: the wanted cases, or how far each row is beyond the mean."""
        return np.maximum(self.values, 0)

    def sums(self, groups: Array, n_groups: int) -> Floats:
        """Three lines, with a column for each group of rows: their number, total and sum of squares."""
        counts, totals = (np.bincount(groups, each, n_groups) for each in (None, self.values))
        return np.array(
            [counts, totals, totals if self.is_rate else np.bincount(groups, self.values**2, n_groups)]
        )

    def total(self) -> Floats:
        """`sums` of all the rows as one group."""
        return np.array([[len(self.values)], [self.values.sum()], [self.values @ self.values]])

    def chance(self, inside: Floats, wider: Floats) -> Floats:
        """How often rows drawn from a wider box would do as well as those inside. Both are `sums`."""
        n, wider_mean = np.maximum(inside[0], 1), wider[1] / np.maximum(wider[0], 1)
        if self.is_rate:
            return bdtrc(inside[1] - 1, n.astype(np.int64), wider_mean)
        # The larger variance, so that one outlier in a small box is no evidence.
        error = np.sqrt(np.maximum(np.maximum(variance(inside), variance(wider)), 1e-18) / n)
        return stdtr(np.maximum(n - 1, 1), (wider_mean - inside[1] / n) / error)

    def chance_of_less(self, part: Floats, wider: Floats) -> Floats:
        """As `chance`, of doing as badly as `part`."""
        if self.is_rate:
            return self.chance(*(np.array([sums[0], sums[0] - sums[1]]) for sums in (part, wider)))
        return 1 - self.chance(part, wider)

    def standard_error(self, sums: Floats) -> Floats:
        n = np.maximum(sums[0], 1)
        if self.is_rate:
            rate = (sums[1] + 0.5) / (n + 1)  # Not zero for a pure box.
            return np.sqrt(rate * (1 - rate) / n)
        return np.sqrt(variance(sums) / n)


def variance(sums: Floats) -> Floats:
    return np.maximum(sums[2] - sums[1] ** 2 / np.maximum(sums[0], 1), 0) / np.maximum(sums[0] - 1, 1)


def least_rows(n_rows: float, min_support: float) -> int:
    return max(int(np.ceil(min_support * n_rows - 1e-9)), 1)
