"""Bootstrap samples. Each follows from its tree's seed, so a forest need not keep them."""

import numpy as np

from core.arrays import Floats
from core.data.dataset import Dataset
from core.runtime.compiling import kernel


@kernel
def _draw(state: np.uint64, size: int, n_draws: int) -> Floats:
    """The high half of Knuth's 64-bit linear congruential generator picks each row, in about a nanosecond."""
    counts, half = np.zeros(size), np.uint64(32)
    for _ in range(n_draws):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        counts[((state >> half) * np.uint64(size)) >> half] += 1
    return counts


class Bootstrap:
    """Draws a `share` of the rows, with replacement.

    Copies of a row are drawn together. Otherwise a tree would have seen the rows that it left out.
    """

    def __init__(self, data: Dataset, share: float) -> None:
        self._group_of = None if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
        self._size = len(data) if self._group_of is None else int(self._group_of.max()) + 1
        self._n_draws = max(round(share * self._size), 1)

    def counts(self, seed: np.uint64) -> Floats:
        """How many times each row is drawn."""
        counts = _draw(seed, self._size, self._n_draws)
        return counts if self._group_of is None else counts[self._group_of]
