"""The kernel of `Plan.bootstraps`. A sample follows from its seed, so a forest need not keep any."""

import numpy as np

from core.arrays import Floats, Ints
from core.runtime.compiling import kernel


@kernel
def draw_counts(seeds: Ints, size: int, n_draws: int) -> Floats:
    """The high half of Knuth's 64-bit linear congruential generator picks each row, in about a nanosecond."""
    counts, half = np.zeros((len(seeds), size)), np.uint64(32)
    for sample, state in enumerate(seeds):
        for _ in range(n_draws):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            counts[sample, ((state >> half) * np.uint64(size)) >> half] += 1
    return counts
