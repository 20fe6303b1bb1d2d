"""Scoring candidate splits. Every way of searching ends here, so gains and ties are settled in one place.

A set of rows is summed into `width` lanes: its count, its weight, and then the weight of each class.
A number, or two classes, needs four lanes only. The third is then the weighted sum of the outcome's
distance from the node's mean, and the fourth the positive part of that sum.
"""

import math
from typing import Any

import numpy as np

from core.arrays import Floats
from core.data.outcome import MAX_CLASSES
from core.tree.compiling import inlined, inner, unsigned

SQUARED, ENTROPY, MISCLASSIFICATION = range(3)
"""Gini is the squared error of the classes' indicators."""
ROWS, WEIGHT, SUM, RISE = range(4)
NARROW = 4
MAX_WIDTH = MAX_CLASSES + 4
MAX_GROUPS = 2048
SUMS_SIZE = NARROW * MAX_GROUPS
TIE = 1e-11
"""Gains closer than this share of the node's risk are tied, so that rounding never picks the split."""

SEARCH = np.dtype(
    [
        # Candidates for `scan`: the sums of each one's first child, after those of the missing rows.
        ("sums", "f8", SUMS_SIZE),
        ("marks", "i8", MAX_GROUPS),
        ("running", "f8", MAX_WIDTH),
        # The node. `factors` weigh each lane's squared departure, to give the gain or a bound on it.
        ("total", "f8", MAX_WIDTH),
        ("shares", "f8", MAX_WIDTH),
        ("factors", "f8", MAX_WIDTH),
        ("lane_of", "i8", MAX_WIDTH),
        *((name, "f8") for name in ("mean", "risk", "reach", "noise", "tolerance")),
        *((name, "i8") for name in ("width", "n_lanes")),
        # The best split so far. `turn` is its column's place in the order of search.
        *((name, "f8") for name in ("score", "first_weight")),
        *((name, "i8") for name in ("turn", "mark", "missing")),
        # The settings.
        *((name, "f8") for name in ("min_gain", "chance")),
        *((name, "i8") for name in ("criterion", "n_classes", "grouping", "max_features", "seed")),
        *((name, "i8") for name in ("max_depth", "max_leaves", "min_split", "min_leaf")),
    ]
)
Search = Any
"""One `SEARCH` record. Kernels pass it as a single pointer."""


@inlined
def may_split(search: Search, n_rows: int, depth: int) -> bool:
    return depth < search.max_depth and n_rows >= search.min_split and n_rows >= 2 * search.min_leaf


@inlined
def is_worthwhile(search: Search) -> bool:
    """Whether a split was found that gains enough. A `min_gain` of zero asks for more than none."""
    margin = search.tolerance if search.min_gain == 0 else -search.tolerance
    return search.turn >= 0 and search.score > search.min_gain + margin


@inlined
def begin(search: Search, risk: float) -> None:
    search.risk, search.tolerance = risk, TIE * risk
    search.score, search.turn = -np.inf, -1


@inner
def purity(search: Search, sums: Floats) -> float:
    """Minus the risk of these rows, but for a term that adds up over rows and so cancels in a gain."""
    weight = sums[WEIGHT]
    if weight <= 0:
        return 0.0
    narrow = search.width == NARROW
    if narrow and search.criterion == SQUARED:
        return search.factors[SUM] * sums[SUM] * sums[SUM] / weight
    ones = sums[SUM] + search.mean * weight
    squares = logs = most = 0.0
    for lane in range(SUM, NARROW if narrow else search.n_lanes):
        part = sums[lane] if not narrow else ones if lane == SUM else weight - ones
        squares, most = squares + part * part, max(most, part)
        if search.criterion == ENTROPY and part > 0:
            logs += part * math.log2(part / weight)
    if search.criterion == MISCLASSIFICATION:
        # Most cuts tie on errors. Left to the order of rows, ties would peel off one row at a time.
        return most + 1e-7 * squares / weight
    return logs if search.criterion == ENTROPY else squares / weight


@inner
def _gain(search: Search, at: int, without_missing: int) -> float:
    # The running sums are a sweep's own, so the two children borrow the spare lanes behind the candidates.
    first, second = search.sums[SUMS_SIZE - 2 * MAX_WIDTH :], search.sums[SUMS_SIZE - MAX_WIDTH :]
    for lane in range(search.n_lanes):
        first[lane] = search.sums[at + lane] - without_missing * search.sums[lane]
        second[lane] = search.total[lane] - first[lane]
    return purity(search, first) + purity(search, second) - purity(search, search.total[:])


@inlined
def capacity(search: Search) -> int:
    """How many candidates `scan` takes at once."""
    return (SUMS_SIZE - 2 * MAX_WIDTH) // search.width


@inlined
def offer(search: Search, score: float, turn: int, mark: int) -> bool:
    """Keep a split if it is the best. A tie goes to the column searched first, and then to the lower cut."""
    earlier = turn < search.turn or (turn == search.turn and mark < search.mark)
    if score <= search.score + (-search.tolerance if earlier else search.tolerance):
        return False
    search.score, search.turn, search.mark = score, turn, mark
    return True


@inner
def scan(search: Search, count: int, turn: int, penalty: float) -> bool:
    """Offer the best of the candidates from 1 to `count` in `search.sums`, and say whether it was kept.

    Candidate 0 holds the missing rows, which all others include. Each is tried without them too.
    """
    sums, width, tolerance = search.sums, search.width, search.tolerance
    weight, factor = search.total[WEIGHT], search.factors[SUM]
    fewest, most = search.min_leaf, search.total[ROWS] - search.min_leaf
    has_missing = sums[ROWS] > 0
    to_beat = search.score - tolerance + penalty
    if penalty > 0:
        to_beat = max(to_beat, penalty)
    best_gain, best, best_side, best_weight = 0.0, 0, 0, 0.0
    for side in range(1 + has_missing):
        less_rows, less_weight, less_sum = side * sums[ROWS], side * sums[WEIGHT], side * sums[SUM]
        for candidate in range(1, count):
            at = unsigned(candidate * width)
            first = sums[at + unsigned(WEIGHT)] - less_weight
            departure = sums[at + unsigned(SUM)] - less_sum
            spread = factor * departure * departure
            if width > NARROW:
                spread = 0.0
                for lane in range(SUM, search.n_lanes):
                    departure = sums[at + unsigned(lane)] - side * sums[lane] - first * search.shares[lane]
                    spread += search.factors[lane] * departure * departure
            balance = first * (weight - first)
            # Multiplied out, since a division would be the slowest step of the loop.
            if spread * weight > to_beat * balance:
                rows = sums[at] - less_rows
                if fewest <= rows <= most and balance > 0:
                    gain = spread * weight / balance
                    if search.criterion != SQUARED:
                        gain = _gain(search, candidate * width, side)
                    if gain > to_beat:
                        best_gain, best, best_side, best_weight = gain, candidate, side, first
                        to_beat = gain + tolerance
    if best == 0 or not offer(search, best_gain - penalty, turn, search.marks[best]):
        return False
    search.first_weight = best_weight
    search.missing = best_side if has_missing else 2 * best_weight < weight * (1 - TIE)
    return True
