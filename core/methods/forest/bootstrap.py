"""Bootstrap samples. Each follows from its tree's seed, so a forest need not keep them."""

import numpy as np

from core.arrays import Floats
from core.data.dataset import Dataset
from core.jit import kernel


@kernel
def _draw(seed: int, size: int, n_draws: int) -> Floats:
    np.random.seed(seed)  # Compiled code has a generator for each thread, apart from numpy's.
    counts = np.zeros(size)
    for _ in range(n_draws):
        counts[np.uintp(np.random.random() * size)] += 1
    return counts


class Bootstrap:
    """Draws a `share` of the rows, with replacement.

    Copies of a row are drawn together. Otherwise a tree would have seen the rows that it left out.
    """

    def __init__(self, data: Dataset, share: float) -> None:
        self._group_of = None if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
        self._size = len(data) if self._group_of is None else int(self._group_of.max()) + 1
        self._n_draws = max(round(share * self._size), 1)

    def counts(self, seed: int) -> Floats:
        """How many times each row is drawn."""
        counts = _draw(int(seed), self._size, self._n_draws)
        return counts if self._group_of is None else counts[self._group_of]
