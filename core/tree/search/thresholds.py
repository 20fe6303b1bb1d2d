"""Where between two neighbouring values a cut is put. The cut that is printed is the cut that is used."""

import numpy as np

from core.runtime.compiling import entry, inner
from core.runtime.intrinsics import float_order
from core.tree.grow.coded_table import DAYS, SECONDS

_ORIGIN = 308
_STEPS = np.array([float(f"1e{exponent}") for exponent in range(-_ORIGIN, _ORIGIN + 1)])
_FLOAT32_EPSILON = 2.0**-23
_ROUND_TIMES = np.array([86_400.0, 3600.0, 900.0, 60.0, 1.0])


@inner
def cut_between(low: float, high: float, kind: int) -> float:
    """A number `t` with `low <= t < high`: of those with the fewest digits, the nearest to the middle.

    It keeps clear of both ends, since a database that holds 0.3 in single precision finds it over 0.3.
    Only where the gap has no room is it `low`: between neighbouring floats, whole numbers, days or seconds.
    """
    middle = low / 2 + high / 2
    if kind == DAYS:
        return np.floor(middle)
    if kind == SECONDS:
        # Times are worded "before t + 1", so that is the one to make round.
        for unit in _ROUND_TIMES:
            first_after = np.floor(middle / unit + 0.5) * unit
            if low < first_after <= high:
                return first_after - 1
    if high - low == 1 and np.floor(low) == low:
        return low + 0.0
    # The gap holds at most one multiple of the first step, which is then the roundest number in it.
    gap = min(max(high - low, 1e-300), 9e307)
    # Its exponent follows from the gap's binary one: 78913 / 2**18 is the logarithm of two.
    coarsest = (((float_order(gap) >> 52) - 1023) * 78913 >> 18) + 1
    coarsest += gap >= _STEPS[coarsest + _ORIGIN]
    best = low
    for exponent in range(coarsest - 2, coarsest + 1):
        # Powers of ten are exact where their inverses are not.
        up, down = _STEPS[_ORIGIN + max(-exponent, 0)], _STEPS[_ORIGIN + max(exponent, 0)]
        cut = np.ceil(middle * up / down - 0.5) * down / up + 0.0  # Never minus zero.
        margin = min(gap / 4, abs(cut) * _FLOAT32_EPSILON)
        best = cut if (low + margin < cut) & (cut < high - margin) else best
    return best


@entry
def round_cut(low: float, high: float, kind: int) -> float:
    """`cut_between`, for Python to call."""
    return cut_between(low, high, kind)
