"""Scoring candidate splits. Every way of searching ends here, so gains and ties are settled in one place.

A set of rows is summed into `width` sufficient statistics ("stats"): its count, its weight, and then the weight
of each class. A number, or two classes, needs only four. The third is then the weighted sum of the outcome's
deviations from the node's mean, and the fourth the sum of the positive ones. docs/engine.md has the formulas.
"""

import math
from typing import Any

import numpy as np

from core.arrays import Floats
from core.data.outcome import MAX_CLASSES
from core.runtime.compiling import boolean, inlined, inner
from core.runtime.simd import (
    LANES,
    Vector,
    filled,
    first_true,
    greatest,
    higher,
    load,
    load_records,
    positions,
    store,
    where,
)

SQUARED, ENTROPY, MISCLASSIFICATION = range(3)
"""Gini is the squared error of the classes' indicators."""
ROWS, WEIGHT, SUM, POSITIVE_SUM = range(4)
BY_CUT, BY_LEVEL = boolean(False), boolean(True)
"""The values of `is_by_level`."""
BASE_WIDTH = 4
MAX_WIDTH = MAX_CLASSES // 4 * 4 + 8
MAX_GROUPS = 2048
SUMS_SIZE = BASE_WIDTH * MAX_GROUPS
MAX_DRAWN = 8
"""How many columns of a small node are drawn and read before they are searched."""
TIE = 1e-11
"""Gains closer than this share of the node's risk are tied, so that rounding never picks the split."""

SEARCH = np.dtype(
    [
        # Candidates for `scan`: the sums of each one's first child, after those of the missing rows.
        ("sums", "f8", SUMS_SIZE),
        # Each one's highest code in the first child or, for a category, which subset of its levels it is.
        ("split_codes", "i8", MAX_GROUPS),
        ("gains", "f8", MAX_GROUPS + LANES),
        # Of a small node: the gains, keys and weights of its best column, and of the one being searched.
        ("lanes", "f8", 6 * LANES),
        # The columns that are drawn and not yet searched: a small node's codes in each, and their turns.
        ("drawn_codes", "u4", MAX_DRAWN * LANES),
        ("drawn_turns", "u8", MAX_DRAWN),
        ("running", "f8", MAX_WIDTH),
        ("children", "f8", 2 * MAX_WIDTH),
        # The node. `factors` weigh each stat's squared deviation, to give the gain or a bound on it.
        ("total", "f8", MAX_WIDTH),
        ("shares", "f8", MAX_WIDTH),
        ("factors", "f8", MAX_WIDTH),
        ("stat_of_class", "i8", MAX_WIDTH),
        # `max_square` bounds one row's squared deviation; `null_gain` is what one level gains by chance.
        *((name, "f8") for name in ("mean", "risk", "max_square", "null_gain", "tolerance")),
        *((name, "i8") for name in ("width", "n_stats")),
        # The best of the last candidates.
        *((name, "f8") for name in ("found_score", "found_weight")),
        ("found_missing", "i8"),
        # The best split so far. `turn` is its column's place in the order of search.
        *((name, "f8") for name in ("score", "first_weight")),
        *((name, "i8") for name in ("turn", "split_code", "missing", "is_by_level")),
        # Of a small node: where in `lanes` its best column is, and that column's turn.
        *((name, "i8") for name in ("best_lanes", "lanes_turn")),
        # The settings.
        *((name, "f8") for name in ("min_gain", "chance")),
        *((name, "i8") for name in ("criterion", "n_classes", "grouping", "max_features")),
        *((name, "i8") for name in ("max_depth", "max_leaves", "min_split", "min_leaf")),
    ]
)
Search = Any
"""One `SEARCH` record. Kernels pass it as a single pointer."""


@inlined
def may_split(search: Search, n_rows: int, depth: int) -> bool:
    return depth < search.max_depth and n_rows >= search.min_split and n_rows >= 2 * search.min_leaf


@inlined
def is_worthwhile(search: Search, all_weight: float) -> bool:
    """Whether a split was found that gains enough. A `min_gain` of zero asks for more than none."""
    margin = search.tolerance if search.min_gain == 0 else -search.tolerance
    return search.turn >= 0 and search.score > search.min_gain * all_weight + margin


@inlined
def begin_search(search: Search, risk: float) -> None:
    search.risk, search.tolerance = risk, TIE * risk
    search.score, search.turn, search.lanes_turn, search.best_lanes = -np.inf, -1, -1, 0


@inner
def purity(search: Search, sums: Floats) -> float:
    """Minus the risk of these rows, leaving out a term that is a plain sum over rows and so cancels in a gain."""
    weight = sums[WEIGHT]
    if weight <= 0:
        return 0.0
    narrow = search.width == BASE_WIDTH
    if narrow and search.criterion == SQUARED:
        return search.factors[SUM] * sums[SUM] * sums[SUM] / weight
    ones = sums[SUM] + search.mean * weight
    squares = logs = most = 0.0
    for stat in range(SUM, BASE_WIDTH if narrow else search.n_stats):
        part = sums[stat] if not narrow else ones if stat == SUM else weight - ones
        squares, most = squares + part * part, max(most, part)
        if search.criterion == ENTROPY and part > 0:
            logs += part * math.log2(part / weight)
    if search.criterion == MISCLASSIFICATION:
        # Most cuts tie on errors. Left to the order of rows, ties would peel off one row at a time.
        return most + 1e-7 * squares / weight
    return logs if search.criterion == ENTROPY else squares / weight


@inner
def _gain(search: Search, sums: Floats, at: int, without_missing: int) -> float:
    first, second = search.children[:], search.children[MAX_WIDTH:]
    for stat in range(search.n_stats):
        first[stat] = sums[at + stat] - without_missing * sums[stat]
        second[stat] = search.total[stat] - first[stat]
    return purity(search, first) + purity(search, second) - purity(search, search.total[:])


@inlined
def max_candidates(search: Search) -> int:
    """How many candidates can be scored at once."""
    return MAX_GROUPS if search.width == BASE_WIDTH else SUMS_SIZE // search.width


@inlined
def squared_gains(search: Search, rows: Vector, weight: Vector, numerator: Vector, is_real: Vector) -> Vector:
    """From the first children's rows, weights and weighted squared deviations; -inf where not allowed."""
    balance = weight * (search.total[WEIGHT] - weight)
    fits = (rows >= search.min_leaf) & (rows <= search.total[ROWS] - search.min_leaf)
    return where(is_real & fits & (balance > 0), numerator * search.total[WEIGHT] / balance, -np.inf)


@inlined
def _bound_gains(search: Search, sums: Floats, count: int, without_missing: int) -> float:
    """Fill `search.gains` with each candidate's squared gain, and give the greatest."""
    width, top = search.width, filled(-1.0)
    for first in range(1, count, LANES):
        four = load_records(sums, first * width, width, 4)
        rows, weight = (
            four[ROWS] - without_missing * sums[ROWS],
            four[WEIGHT] - without_missing * sums[WEIGHT],
        )
        deviation = four[SUM] - without_missing * sums[SUM]
        numerator = search.factors[SUM] * deviation * deviation
        if width > BASE_WIDTH:
            numerator = filled(0.0)
            for stat in range(SUM, search.n_stats, 2):
                two = load_records(sums, first * width + stat, width, 2)
                for k in range(2):
                    deviation = two[k] - without_missing * sums[stat + k] - weight * search.shares[stat + k]
                    numerator = numerator + search.factors[stat + k] * deviation * deviation
        gains = squared_gains(search, rows, weight, numerator, positions() < count - first)
        store(search.gains, first, gains)
        top = higher(top, gains)
    return greatest(top)


@inner
def best_candidate(search: Search, sums: Floats, count: int, penalty: float) -> int:
    """Which of the candidates from 1 to `count` is best, if it matches the best split so far; else 0.

    Candidate 0 holds the missing rows, which all others include. Each is tried without them too.
    """
    tolerance, has_missing, best = search.tolerance, sums[ROWS] > 0, 0
    to_beat = max(search.score - tolerance + penalty, penalty if penalty > 0 else -0.5)
    for without_missing in range(1 + has_missing):
        most, found, gain = _bound_gains(search, sums, count, without_missing), 0, 0.0
        if most > to_beat and search.criterion == SQUARED:
            found, gain, step = 1, most, LANES
            while step == LANES and found < count:
                step = first_true(load(search.gains, found) >= most - tolerance)
                found += step
        elif most > to_beat:
            for candidate in range(1, count):
                if search.gains[candidate] > to_beat:
                    exact = _gain(search, sums, candidate * search.width, without_missing)
                    if exact > to_beat:
                        found, gain, to_beat = candidate, exact, exact + tolerance
        if 0 < found < count:
            best, to_beat = found, gain + tolerance
            search.found_score, search.found_missing = gain - penalty, without_missing if has_missing else -1
            search.found_weight = sums[found * search.width + WEIGHT] - without_missing * sums[WEIGHT]
    return best


@inlined
def larger_child(search: Search) -> int:
    """Of the best split: the heavier of its two children, or the first if they are equal."""
    return int(2 * search.first_weight < search.total[WEIGHT] * (1 - TIE))


@inlined
def keep_if_best(search: Search, turn: int, split_code: int, is_by_level: bool) -> bool:
    """Keep the split just found if it is the best. Ties go to the column searched first, then the lower cut."""
    earlier = (turn < search.turn) | ((turn == search.turn) & (split_code < search.split_code))
    if search.found_score <= search.score + (-search.tolerance if earlier else search.tolerance):
        return False
    search.score, search.first_weight = search.found_score, search.found_weight
    search.turn, search.split_code, search.is_by_level = turn, split_code, is_by_level
    search.missing = larger_child(search) if search.found_missing < 0 else search.found_missing
    return True


@inlined
def scan(search: Search, count: int, turn: int, penalty: float, is_by_level: bool) -> bool:
    """Offer the best of the candidates in `search.sums`, and say whether it was kept."""
    best = best_candidate(search, search.sums[:], count, penalty)
    return best > 0 and keep_if_best(search, turn, search.split_codes[best], is_by_level)
