"""Where between two neighbouring values a cut is put. The cut that is printed is the cut that is used."""

import math

import numpy as np

from core.tree.coding import DAYS, SECONDS
from core.tree.compiling import entry, inner

_POWERS = np.array([float(f"1e{exponent}") for exponent in range(309)])
_ROUND_TIMES = np.array([86_400.0, 3600.0, 900.0, 60.0, 1.0])


@inner
def cut_between(low: float, high: float, kind: int) -> float:
    """A number `t` with `low <= t < high`: of those with the fewest digits, the nearest to the middle."""
    middle = low / 2 + high / 2
    if kind == DAYS:
        return np.floor(middle)
    if kind == SECONDS:
        # Times are worded "before t + 1", so that is the one to make round.
        for unit in _ROUND_TIMES:
            first_after = np.floor(middle / unit + 0.5) * unit
            if low < first_after <= high:
                return first_after - 1
    # The gap holds at most one multiple of the first step, which is then the roundest number in it.
    coarsest = int(np.floor(math.log10(min(high - low, 1e307)))) + 1
    for exponent in range(coarsest, max(coarsest - 3, -309), -1):
        power = _POWERS[abs(exponent)]
        nearest = np.ceil((middle / power if exponent > 0 else middle * power) - 0.5)
        for less in range(2):
            cut = (nearest - less) * power if exponent > 0 else (nearest - less) / power
            if low <= cut < high:
                return cut + 0.0  # Never minus zero.
    return low


@entry
def round_cut(low: float, high: float, kind: int) -> float:
    """`cut_between`, for Python to call."""
    return cut_between(low, high, kind)
