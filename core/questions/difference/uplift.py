"""The uplift curve: what treating only the rows with the best out-of-fold predictions would have changed."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.data.dataset import Dataset
from core.questions.difference.gap import Gap, Ranged

_STEPS = (10, 5, 4)
_LEAST_A_STEP = 20
"""Rows of the smaller side."""


@dataclass(frozen=True)
class Step:
    share: float
    """Of all rows: those that are treated, from the most promising on."""
    within: Ranged
    """The plain difference among them."""

    @property
    def gain(self) -> Ranged:
        """The change in the figure for all rows."""
        return Ranged(*(self.share * each for each in self.within))


def uplift_curve(plain: Dataset, promise: Floats) -> list[Step]:
    """`promise` ranks the rows, and must come from models that did not see them. The last step is everyone."""
    n_smaller = min(side.n_rows for side in Gap.of(plain).sides)
    n_steps = next((n for n in _STEPS if n_smaller >= _LEAST_A_STEP * n), 2)
    # Ties fall at random, and not in the order of the folds.
    order = np.lexsort([np.random.default_rng(0).random(len(promise)), -promise])
    shares = plain.w[order].cumsum() / plain.w.sum()
    ends = np.unique(np.searchsorted(shares, np.arange(1, n_steps + 1) / n_steps - 1e-9) + 1)
    steps = [Step(float(shares[end - 1]), Gap.of(plain, order[:end]).ranged) for end in ends]
    return [step for step in steps if np.isfinite(step.within.low)]
