"""Round values for the axes of a `Line`."""

import numpy as np


def round_ends(low: float, high: float) -> tuple[float, float, int]:
    """Round ends that hold both, and the number of round steps between them."""
    least = (high - low or 1) / 4
    power = 10.0 ** np.floor(np.log10(least))
    step = next(each * power for each in (1, 2, 5, 10) if each * power >= least)
    first, last = int(np.floor(low / step)), int(np.ceil(high / step))
    last = max(last, first + 1)
    return float(first * step), float(last * step), last - first
