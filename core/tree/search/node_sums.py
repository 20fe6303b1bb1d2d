"""Summing a node's rows into the sufficient statistics that `core.tree.search.gain` describes."""

import math

from core.arrays import Array, Floats
from core.runtime.compiling import inlined, inner, unsigned
from core.runtime.intrinsics import add_four, add_two
from core.runtime.loops import keep_rolled
from core.runtime.simd import LANES, filled, load, positions, store
from core.tree.search.gain import (
    BASE_WIDTH,
    ENTROPY,
    MISCLASSIFICATION,
    POSITIVE_SUM,
    ROWS,
    SUM,
    SUMS_SIZE,
    WEIGHT,
    Search,
    begin_search,
)

_NO_BOUND = 1e100


@inlined
def _assign_class_stats(search: Search, row_stats: Floats, count: int) -> None:
    """Give each class that is present a stat. Two classes become a number, 0 or 1."""
    total, stat_of_class = search.total, search.stat_of_class
    for k in range(search.n_classes):
        search.running[k] = 0.0
    for i in range(count):
        search.running[unsigned(row_stats[BASE_WIDTH * i + SUM])] += row_stats[BASE_WIDTH * i + WEIGHT]
    n_stats = SUM
    for k in range(search.n_classes):
        stat_of_class[k], total[n_stats] = n_stats, search.running[k]
        n_stats += search.running[k] > 0
    first_stat = SUM if n_stats == BASE_WIDTH else 0
    for i in range(count):
        row_stats[BASE_WIDTH * i + SUM] = (
            stat_of_class[unsigned(row_stats[BASE_WIDTH * i + SUM])] - first_stat
        )
    search.n_stats, search.width = n_stats, (n_stats + 3) & ~3


@inlined
def count_rows(rows: Array, counts: Floats, row_stats: Floats) -> int:
    """How many rows these stand for. Without `counts` it is one each, as `row_stats` has from the start."""
    total = 0.0
    for i in range(len(rows) * (len(counts) > 0)):
        keep_rolled()
        row_stats[BASE_WIDTH * i + ROWS] = counts[rows[i]]
        total += counts[rows[i]]
    return max(int(total), len(rows))


@inlined
def begin_node_search(
    search: Search, rows: Array, n_rows: int, y: Floats, weights: Floats, row_stats: Floats
) -> bool:
    """Finish the four numbers of each row in `row_stats`, and begin the node's search, unless its outcome is constant.

    With more than two classes a row's third number is the index of its class's stat.
    """
    count, first = len(rows), y[rows[0]]
    weight = weighted = squared_weight = farthest = 0.0
    for i in range(count):
        keep_rolled()
        value, w = y[rows[i]], weights[rows[i]]
        row_stats[BASE_WIDTH * i + WEIGHT], row_stats[BASE_WIDTH * i + SUM] = w, value
        weight, weighted, squared_weight = weight + w, weighted + w * (value - first), squared_weight + w * w
        farthest = max(farthest, abs(value - first))
    if farthest == 0:
        return False
    search.n_stats = search.width = BASE_WIDTH
    # The mean is kept in two parts, as rounding their sum could matter for an outcome far from zero.
    origin, offset = first, weighted / weight
    if search.n_classes > 2:
        _assign_class_stats(search, row_stats, count)
        origin, offset = 0.0, search.total[SUM + 1] / weight
    mean = origin + offset
    search.total[ROWS], search.total[WEIGHT], search.mean = n_rows, weight, mean
    risk = null_gain = max_square = 0.0
    if search.width == BASE_WIDTH:
        for i in range(count):
            keep_rolled()
            distance = (row_stats[BASE_WIDTH * i + SUM] - origin) - offset
            part = distance * row_stats[BASE_WIDTH * i + WEIGHT]
            row_stats[BASE_WIDTH * i + SUM], row_stats[BASE_WIDTH * i + POSITIVE_SUM] = part, max(part, 0.0)
            risk, null_gain, max_square = (
                risk + part * distance,
                null_gain + part * part,
                max(max_square, distance * distance),
            )
        factor = 2.0 if search.n_classes else 1.0
        risk, null_gain = factor * risk, factor * null_gain / weight
        if search.criterion == ENTROPY:
            factor = 1 / (math.log(2) * max(mean * (1 - mean), 1 / _NO_BOUND))
        search.total[SUM], search.total[POSITIVE_SUM] = 0.0, 0.0
        search.factors[SUM] = _NO_BOUND if search.criterion == MISCLASSIFICATION else factor
        max_square *= search.factors[SUM]
    else:
        search.shares[search.n_stats] = search.factors[search.n_stats] = 0.0  # Stats are read in pairs.
        for stat in range(SUM, search.n_stats):
            share = search.shares[stat] = search.total[stat] / weight
            # Pearson's chi-squared is never less than the entropy gained.
            factor = 1 / (math.log(2) * share) if search.criterion == ENTROPY else 1.0
            search.factors[stat] = _NO_BOUND if search.criterion == MISCLASSIFICATION else factor
            risk, max_square = risk + weight * share * (1 - share), max(max_square, 2 * search.factors[stat])
            null_gain = max(null_gain, min(share, 2 * share * (1 - share)) * squared_weight / weight)
    search.null_gain = squared_weight / weight if search.criterion == ENTROPY else null_gain
    search.max_square = max_square
    begin_search(search, risk)
    return True


@inner
def sum_by_group(width: int, slots: Array, n_groups: int, row_stats: Floats, groups: Floats) -> None:
    """Add each row to the group that `slots` names. `groups` must be clear, and `slots` is overwritten.

    An addition must wait for the previous one to the same group, and in real columns most rows share a few.
    So neighbouring rows go to different copies of the groups, which are then added up.
    """
    count, size, copies = len(slots), (n_groups * width + LANES - 1) & -LANES, 1
    while copies < 8 and 2 * copies * size <= min(BASE_WIDTH * count, SUMS_SIZE // 2):
        copies *= 2
    starts = (positions() & (copies - 1)) * size
    for first in range(0, count, LANES):
        keep_rolled()
        store(slots, first, load(slots, first) * width + starts)
    if width == BASE_WIDTH:
        for i in range(count):
            keep_rolled()
            add_four(groups, slots[i], row_stats, BASE_WIDTH * i)
    else:
        for i in range(count):
            add_two(groups, slots[i], row_stats, BASE_WIDTH * i)
            groups[unsigned(slots[i] + int(row_stats[BASE_WIDTH * i + SUM]))] += row_stats[
                BASE_WIDTH * i + WEIGHT
            ]
    for at in range(0, size * (copies > 1), LANES):
        total = load(groups, at)
        for copy in range(1, copies):
            keep_rolled()
            total = total + load(groups, copy * size + at)
            store(groups, copy * size + at, filled(0.0))
        store(groups, at, total)
