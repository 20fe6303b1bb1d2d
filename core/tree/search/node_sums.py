"""Summing a node's rows into the lanes that `core.tree.search.gain` describes."""

import math

from core.arrays import Array, Floats
from core.runtime.compiling import inlined, inner, unsigned
from core.runtime.intrinsics import add_four, add_two
from core.runtime.simd import LANES, filled, load, positions, store
from core.tree.search.gain import (
    ENTROPY,
    MISCLASSIFICATION,
    NARROW,
    RISE,
    ROWS,
    SUM,
    SUMS_SIZE,
    WEIGHT,
    Search,
    begin,
)

_NO_BOUND = 1e100


@inlined
def _describe_classes(search: Search, lanes: Floats, count: int) -> None:
    """Give each class that is present a lane. Two classes become a number, 0 or 1."""
    total, lane_of = search.total, search.lane_of
    for k in range(search.n_classes):
        search.running[k] = 0.0
    for i in range(count):
        search.running[unsigned(lanes[NARROW * i + SUM])] += lanes[NARROW * i + WEIGHT]
    n_lanes = SUM
    for k in range(search.n_classes):
        lane_of[k], total[n_lanes] = n_lanes, search.running[k]
        n_lanes += search.running[k] > 0
    first_lane = SUM if n_lanes == NARROW else 0
    for i in range(count):
        lanes[NARROW * i + SUM] = lane_of[unsigned(lanes[NARROW * i + SUM])] - first_lane
    search.n_lanes, search.width = n_lanes, (n_lanes + 3) & ~3


@inlined
def describe_node(search: Search, rows: Array, y: Floats, weights: Floats, lanes: Floats) -> bool:
    """Fill `lanes` with four numbers a row and begin the node's search, unless its outcome is constant.

    With more than two classes a row's third number is the lane of its class.
    """
    count, first = len(rows), y[rows[0]]
    weight = weighted = squared_weight = 0.0
    varies = False
    for i in range(count):
        value, w = y[rows[i]], weights[rows[i]]
        lanes[NARROW * i + ROWS], lanes[NARROW * i + WEIGHT], lanes[NARROW * i + SUM] = 1.0, w, value
        weight, weighted, squared_weight = weight + w, weighted + w * (value - first), squared_weight + w * w
        varies |= value != first
    if not varies:
        return False
    search.n_lanes = search.width = NARROW
    # The mean is kept in two parts, as rounding their sum could matter for an outcome far from zero.
    origin, offset = first, weighted / weight
    if search.n_classes > 2:
        _describe_classes(search, lanes, count)
        origin, offset = 0.0, search.total[SUM + 1] / weight
    mean = origin + offset
    search.total[ROWS], search.total[WEIGHT], search.mean = count, weight, mean
    risk = noise = reach = 0.0
    if search.width == NARROW:
        for i in range(count):
            distance = (lanes[NARROW * i + SUM] - origin) - offset
            part = distance * lanes[NARROW * i + WEIGHT]
            lanes[NARROW * i + SUM], lanes[NARROW * i + RISE] = part, max(part, 0.0)
            risk, noise, reach = risk + part * distance, noise + part * part, max(reach, distance * distance)
        factor = 2.0 if search.n_classes else 1.0
        risk, noise = factor * risk, factor * noise / weight
        if search.criterion == ENTROPY:
            factor = 1 / (math.log(2) * max(mean * (1 - mean), 1 / _NO_BOUND))
        search.total[SUM], search.total[RISE] = 0.0, 0.0
        search.factors[SUM] = _NO_BOUND if search.criterion == MISCLASSIFICATION else factor
        reach *= search.factors[SUM]
    else:
        search.shares[search.n_lanes] = search.factors[search.n_lanes] = 0.0  # Lanes are read in pairs.
        for lane in range(SUM, search.n_lanes):
            share = search.shares[lane] = search.total[lane] / weight
            # Pearson's chi-squared is never less than the entropy gained.
            factor = 1 / (math.log(2) * share) if search.criterion == ENTROPY else 1.0
            search.factors[lane] = _NO_BOUND if search.criterion == MISCLASSIFICATION else factor
            risk, reach = risk + weight * share * (1 - share), max(reach, 2 * search.factors[lane])
            noise = max(noise, min(share, 2 * share * (1 - share)) * squared_weight / weight)
    search.noise = squared_weight / weight if search.criterion == ENTROPY else noise
    search.reach = reach
    begin(search, risk)
    return True


@inner
def tally(width: int, slots: Array, n_groups: int, lanes: Floats, groups: Floats) -> None:
    """Add each row to the group that `slots` names. `groups` must be clear, and `slots` is overwritten.

    An addition must wait for the last one to the same group, and in real columns most rows share a few.
    So neighbouring rows go to different copies of the groups, which are then added up.
    """
    count, size, copies = len(slots), (n_groups * width + LANES - 1) & -LANES, 1
    while copies < 8 and 2 * copies * size <= min(NARROW * count, SUMS_SIZE // 2):
        copies *= 2
    starts = (positions() & (copies - 1)) * size
    for first in range(0, count, LANES):
        store(slots, first, load(slots, first) * width + starts)
    if width == NARROW:
        for i in range(count):
            add_four(groups, slots[i], lanes, NARROW * i)
    else:
        for i in range(count):
            add_two(groups, slots[i], lanes, NARROW * i)
            groups[unsigned(slots[i] + int(lanes[NARROW * i + SUM]))] += lanes[NARROW * i + WEIGHT]
    for at in range(0, size * (copies > 1), LANES):
        total = load(groups, at)
        for copy in range(1, copies):
            total = total + load(groups, copy * size + at)
            store(groups, copy * size + at, filled(0.0))
        store(groups, at, total)
