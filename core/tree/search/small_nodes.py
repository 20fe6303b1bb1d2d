"""The search of a node whose rows fit one SIMD vector. Most nodes of a full tree are that small.

Each SIMD lane stands for the cut just above one row, and every row is added to all the lanes that it falls under.
Nothing is sorted and little is branched on, which on so few rows is where the time would go.
"""

import numpy as np

from core.arrays import Array, Floats
from core.runtime.compiling import inlined, signed
from core.runtime.simd import LANES, as_floats, filled, first_true, greatest, least, positions, store, where
from core.tree.search.categorical import FREE_LEVELS, SUBSET
from core.tree.search.gain import BASE_WIDTH, ROWS, SQUARED, SUM, WEIGHT, Search, keep_if_best, squared_gains


@inlined
def is_small_node(search: Search, n_rows: int) -> bool:
    return n_rows <= LANES and search.width == BASE_WIDTH and search.criterion == SQUARED


@inlined
def search_small_node(
    search: Search, column: Array, kind: int, rows: Array, row_stats: Floats, sides: Array, turn: int
) -> bool:
    """Search one column. False means that its missing values or its levels need the general search."""
    count, codes, keys = len(rows), filled(np.int32(1)), search.running
    for i in range(count):
        codes = where(positions() == i, column[rows[i]], codes)
    is_real, is_by_level = positions() < count, kind > 2
    if is_by_level and (search.grouping != SUBSET or min(kind + 1, count) > FREE_LEVELS):
        return False
    if not is_by_level and first_true(codes == 0) < LANES:
        return False
    own = as_floats(codes)
    n_rows = weight = total = filled(0.0)
    if is_by_level:
        for i in range(count):
            is_same = codes == column[rows[i]]
            weight = where(is_same, weight + row_stats[BASE_WIDTH * i + WEIGHT], weight)
            total = where(is_same, total + row_stats[BASE_WIDTH * i + SUM], total)
        # Levels go in order of their means, and equal means in order of their codes.
        own = total / weight + own * (np.sqrt(search.max_square) * 1e-12)
        weight = total = n_rows
    store(keys, 0, own)
    for i in range(count):
        is_under = own >= keys[i]
        n_rows = where(is_under, n_rows + row_stats[BASE_WIDTH * i + ROWS], n_rows)
        weight = where(is_under, weight + row_stats[BASE_WIDTH * i + WEIGHT], weight)
        total = where(is_under, total + row_stats[BASE_WIDTH * i + SUM], total)
    gains = squared_gains(search, n_rows, weight, search.factors[SUM] * total * total, is_real)
    most = greatest(gains)
    if most > max(search.score + search.tolerance, -0.5):
        is_best = gains >= most - search.tolerance
        cut = least(where(is_best, own, np.inf))
        search.found_score, search.found_missing = most, -1
        search.found_weight = least(where(is_best, weight, np.inf))
        keep_if_best(search, turn, signed(0) if is_by_level else int(cut), is_by_level)
        for i in range(count * is_by_level):
            sides[column[rows[i]]] = keys[i] > cut
    return True
