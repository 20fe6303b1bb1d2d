"""The best way to partition a category's levels. Missing is a level like any other, with code 0."""

import math

from core.arrays import Array, Floats
from core.runtime.compiling import inlined, inner, signed, unsigned
from core.runtime.intrinsics import clear_four
from core.runtime.loops import keep_rolled
from core.tree.search.gain import (
    BASE_WIDTH,
    BY_LEVEL,
    MISCLASSIFICATION,
    ROWS,
    SUM,
    WEIGHT,
    Search,
    keep_if_best,
    max_candidates,
    purity,
    scan,
)
from core.tree.search.sorting import PAYLOAD, sort_keys

SUBSET, SINGLE, EACH = range(3)
FREE_LEVELS = 10
"""Up to here a category gains no more by chance than a numeric column, and all its subsets can be tried."""
CHANCE = 1.25
"""What each further level costs a split, in units of the gain that one level brings by chance alone.

The best grouping of levels that mean nothing gains about 2/pi units a level, and loses as much again on
new rows. Twice that charges for both, and also rules out a column with a level for every row.
"""


@inlined
def list_levels(codes: Array, n_codes: int, groups: Floats, width: int, present: Array) -> int:
    """List the levels that have rows in `groups`, and count them. It takes no longer than the rows do."""
    count = 0
    if n_codes <= 4 * len(codes):
        for level in range(n_codes):
            keep_rolled()
            present[unsigned(count)] = level
            count += groups[unsigned(level * width)] > 0
        return count
    for i in range(len(codes)):
        at = unsigned(codes[i] * width)
        present[unsigned(count)] = codes[i]
        count += groups[at] > 0
        groups[at] = -abs(groups[at])
    for i in range(count):
        groups[unsigned(present[i] * width)] *= -1
    return count


@inlined
def _multiway_split(
    search: Search, groups: Floats, levels: Array, sides: Array, turn: int, penalty: float
) -> None:
    """A level with too few rows for a leaf joins the largest one."""
    width, rest = search.width, search.running
    largest = signed(0)
    for i in range(len(levels)):
        if groups[(levels[i] & PAYLOAD) * width] > groups[(levels[largest] & PAYLOAD) * width]:
            largest = i
    for stat in range(width):
        rest[stat] = search.total[stat]
    gain, n_children = -purity(search, rest[:]), 1
    for i in range(len(levels)):
        sums = groups[(levels[i] & PAYLOAD) * width :]
        if i != largest and sums[ROWS] >= search.min_leaf:
            gain, n_children = gain + purity(search, sums), n_children + 1
            for stat in range(width):
                rest[stat] -= sums[stat]
    search.found_score = gain + purity(search, rest[:]) - penalty
    if (
        n_children > 1
        and (search.found_score > 0 or penalty == 0)
        and keep_if_best(search, turn, largest, BY_LEVEL)
    ):
        for i in range(len(levels)):
            own = groups[(levels[i] & PAYLOAD) * width] >= search.min_leaf
            sides[levels[i] & PAYLOAD] = i if own else largest


@inner
def search_levels(
    search: Search, groups: Floats, present: Array, keys: Array, ordered: Array, sides: Array, turn: int
) -> None:
    """Search the levels `present`, whose sums are in `groups`, and clear those sums.

    If that gives the best split, `sides` gets each level's child.
    """
    count, width, sums = len(present), search.width, search.sums
    single, each = search.grouping == SINGLE, search.grouping == EACH
    penalty = search.chance * search.null_gain * max(count - FREE_LEVELS, 0)
    if single:
        penalty = min(penalty, 2 * search.null_gain * math.log(max(count / FREE_LEVELS, 1.0)))
    if search.criterion == MISCLASSIFICATION:
        penalty = math.sqrt(penalty * search.total[WEIGHT] / 2)
    # With two classes or a number, the best subset is a run of the levels in order of their means.
    every_subset = search.grouping == SUBSET and width > BASE_WIDTH and count <= FREE_LEVELS
    by_mean = search.grouping == SUBSET and not every_subset
    n_orders = search.n_stats - SUM if by_mean and width > BASE_WIDTH else 1
    for stat in range(SUM, SUM + n_orders * (count > 1)):
        extreme = 1e-300
        for i in range(count):
            keep_rolled()
            at = unsigned(present[i] * width)
            extreme = max(extreme, abs(groups[at + unsigned(stat)]) / groups[at + unsigned(WEIGHT)])
        for i in range(count):
            keep_rolled()
            at = unsigned(present[i] * width)
            mean = groups[at + unsigned(stat)] / groups[at + unsigned(WEIGHT)] / extreme
            keys[i] = (int((mean + 1) * (2**30 - 1) + 0.5 if by_mean else present[i]) << 32) | present[i]
        sort_keys(keys, count, ordered)
        if each:
            _multiway_split(search, groups, ordered[:count], sides, turn, penalty * math.pi / 2)
            break
        for quad in range(0, width, 4):
            keep_rolled()
            clear_four(sums, quad)
            clear_four(search.running, quad)
        n_candidates = (1 << (count - 1)) - 1 if every_subset else count - by_mean
        filled, subset, won = 1, 0, False
        for step in range(n_candidates):
            place, sign = step, 1.0
            if every_subset:
                # In Gray-code order, each subset differs from the last by one level.
                place = 0
                while (step >> place) & 1:
                    place += 1
                subset ^= 1 << place
                sign = 1.0 if (subset >> place) & 1 else -1.0
            level = (ordered[place] & PAYLOAD) * width
            for quad in range(0, width, 4):
                keep_rolled()
                for at in range(4):
                    before = (not single) * search.running[unsigned(quad + at)]
                    total = before + sign * groups[unsigned(level + quad + at)]
                    sums[unsigned(filled * width + quad + at)] = search.running[unsigned(quad + at)] = total
            search.split_codes[filled] = (stat << 32) | (subset if every_subset else step)
            filled += 1
            if filled == max_candidates(search) or step == n_candidates - 1:
                won |= scan(search, filled, turn, penalty, BY_LEVEL)
                filled = 1
        split_code = search.split_code & PAYLOAD
        for i in range(count * won):
            keep_rolled()
            is_first = (
                (split_code >> i) & 1 == 1 if every_subset else i == split_code if single else i <= split_code
            )
            sides[ordered[i] & PAYLOAD] = not is_first
    for i in range(count):
        for quad in range(0, width, 4):
            keep_rolled()
            clear_four(groups, present[i] * width + quad)
