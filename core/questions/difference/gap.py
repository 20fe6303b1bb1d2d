"""The plain difference between the two sides in some rows, with its range."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtrit

from core.arrays import Ints
from core.data.dataset import Dataset
from core.questions.kind import Estimate
from core.validation.metrics import Z, rate_interval
from core.validation.variance import subset_variances

SIDE = "side"
"""In `Dataset.extra`: 0 for the control or the earlier period, and 1 for the treated or the later one."""


class Ranged(NamedTuple):
    value: float
    low: float
    high: float
    """The 95% interval."""

    @property
    def is_sure(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.low > 0 or self.high < 0


class Side(NamedTuple):
    n_rows: int
    """As `Dataset.n_cases`."""
    weight: float
    mean: float
    """NaN without rows."""
    variance: float
    """Of the mean, by the sandwich."""
    n_independent: float
    effective_rows: float
    """Kish's size, for a share of 0% or 100%, whose sandwich variance is zero."""

    def share_reach(self, z: float) -> tuple[float, float]:
        """How far Wilson's interval reaches below and above a share."""
        share = min(self.mean, 1)
        n = share * (1 - share) / self.variance if self.variance > 1e-24 else self.effective_rows
        low, high = rate_interval(share * n, n, z)
        return share - low, high - share


_EMPTY = Side(0, 0.0, math.nan, math.nan, 0, 0)


@dataclass(frozen=True)
class Gap(Estimate):
    sides: tuple[Side, Side] = (_EMPTY, _EMPTY)
    correlation: float = 0.0
    """Of the two means. It is zero unless a unit has rows on both sides."""
    is_share: bool = False

    @classmethod
    def of(cls, plain: Dataset, rows: Ints | None = None) -> "Gap":
        """`plain` has the raw outcome as a number or as 0 and 1, and the weights that roles gave."""
        rows = plain.places(rows)
        y, w, side = plain.y[rows], plain.w[rows], plain.extra[SIDE][rows].astype(np.intp)
        weights = np.bincount(side, w, 2)
        with np.errstate(divide="ignore", invalid="ignore"):
            means = np.bincount(side, w * y, 2) / weights
            influences = (y - means[side]) / weights[side]
            variances, n_independent = subset_variances(plain, rows, side, influences, 2)
            effective = weights**2 / subset_variances(plain, rows, side, np.ones(len(rows)), 2)[0]
        variance = subset_variances(plain, rows, 0 * side, influences * (2 * side - 1), 1)[0][0]
        correlation = (variances.sum() - variance) / (2 * np.sqrt(variances).prod()) if variances.all() else 0
        sizes = np.rint(weights).astype(np.int64) if plain.counted else np.bincount(side, minlength=2)
        figures = (each.tolist() for each in (sizes, weights, means, variances, n_independent, effective))
        control, treated = map(Side, *figures)
        error = math.sqrt(variance) if n_independent.min() > 1 else math.nan
        value = treated.mean - control.mean
        return cls(
            value,
            error,
            sides=(control, treated),
            correlation=float(correlation),
            is_share=plain.outcome.is_class,
        )

    @property
    def ranged(self) -> Ranged:
        return Ranged(self.value, *self.interval(Z, Z))

    def interval(self, below: float, above: float) -> tuple[float, float]:
        """Newcombe's for shares and Welch's for means, reaching so many standard errors each way."""
        if math.isnan(self.error):
            return math.nan, math.nan
        control, treated = self.sides
        if self.is_share:
            down = self._combined(control.share_reach(below)[1], treated.share_reach(below)[0])
            up = self._combined(control.share_reach(above)[0], treated.share_reach(above)[1])
            return self.value - down, self.value + up
        n = np.array([side.n_independent for side in self.sides])
        variances = np.array([side.variance for side in self.sides]) * n / (n - 1)
        shares = variances / variances.sum() if variances.any() else np.full(2, 0.5)
        freedom = 1 / (shares**2 / (n - 1)).sum()
        down, up = (stdtrit(freedom, ndtr([below, above])) * self._combined(*np.sqrt(variances))).tolist()
        return self.value - down, self.value + up

    def _combined(self, first: float, second: float) -> float:
        return math.sqrt(max(first**2 + second**2 - 2 * self.correlation * first * second, 0))
