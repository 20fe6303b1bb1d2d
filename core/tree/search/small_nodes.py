"""The search of a node whose rows fit one SIMD vector. Most nodes of a full tree are that small.

Each SIMD lane stands for the cut just above one row, and every row is added to all the lanes that it falls under.
Nothing is sorted and little is branched on, which on so few rows is where the time would go.
"""

import numpy as np

from core.arrays import Array, Floats
from core.runtime.compiling import inlined, signed, unsigned
from core.runtime.intrinsics import float_order, ordered_float
from core.runtime.loops import keep_rolled
from core.runtime.simd import (
    LANES,
    as_floats,
    filled,
    first_true,
    greatest,
    least,
    load,
    positions,
    store,
    where,
)
from core.tree.search.categorical import FREE_LEVELS, SUBSET
from core.tree.search.gain import BASE_WIDTH, ROWS, SQUARED, SUM, WEIGHT, Search, larger_child, squared_gains

SEARCHED, CONSTANT, UNSUITED = range(3)
"""What became of a column. Missing values and many levels are unsuited, and need the general search."""
_GAINS, _KEYS, _WEIGHTS, _LANES_SIZE = range(0, 4 * LANES, LANES)


@inlined
def is_small_node(search: Search, n_rows: int) -> bool:
    return n_rows <= LANES and search.width == BASE_WIDTH and search.criterion == SQUARED


@inlined
def search_small_node(
    search: Search, column: Array, kind: int, rows: Array, row_stats: Floats, turn: int
) -> int:
    """Search one column. If it is the best, only its score and turn are set until `finish_small_node`."""
    count, first = len(rows), column[rows[0]]
    codes = filled(first)
    for i in range(1, count):
        keep_rolled()
        codes = where(positions() == i, column[rows[i]], codes)
    if first_true(where(codes == first, 0, filled(np.int32(1))) > 0) == LANES:
        return CONSTANT
    is_real, is_by_level = positions() < count, kind > 2
    if is_by_level and (search.grouping != SUBSET or min(kind + 1, count) > FREE_LEVELS):
        return UNSUITED
    if not is_by_level and first_true(codes == 0) < LANES:
        return UNSUITED
    own = as_floats(codes)
    n_rows = weight = total = filled(0.0)
    if is_by_level:
        for i in range(count):
            keep_rolled()
            is_same = codes == column[rows[i]]
            weight = where(is_same, weight + row_stats[BASE_WIDTH * i + WEIGHT], weight)
            total = where(is_same, total + row_stats[BASE_WIDTH * i + SUM], total)
        # Levels go in order of their means, and equal means in order of their codes.
        own = total / weight + own * (np.sqrt(search.max_square) * 1e-12)
        weight = total = n_rows
    lanes, spare = search.lanes, _LANES_SIZE - search.best_lanes
    store(lanes, spare + _KEYS, own)
    for i in range(count):
        keep_rolled()
        is_under = own >= lanes[unsigned(spare + _KEYS + i)]
        n_rows = where(is_under, n_rows + row_stats[BASE_WIDTH * i + ROWS], n_rows)
        weight = where(is_under, weight + row_stats[BASE_WIDTH * i + WEIGHT], weight)
        total = where(is_under, total + row_stats[BASE_WIDTH * i + SUM], total)
    gains = squared_gains(search, n_rows, weight, search.factors[SUM] * total * total, is_real)
    store(lanes, spare + _GAINS, gains)
    store(lanes, spare + _WEIGHTS, weight)
    # Whether a column wins is a toss-up that is known late. With no branch on it, the next can begin meanwhile.
    most = greatest(gains)
    wins = -signed(most > max(search.score + search.tolerance, -0.5))
    search.score = ordered_float(_pick(wins, float_order(most), float_order(search.score)))
    search.turn, search.lanes_turn = _pick(wins, turn, search.turn), _pick(wins, turn, search.lanes_turn)
    search.best_lanes = _pick(wins, spare, search.best_lanes)
    return SEARCHED


@inlined
def _pick(mask: int, yes: int, no: int) -> int:
    return no ^ ((yes ^ no) & mask)


@inlined
def finish_small_node(search: Search, column: Array, kind: int, rows: Array, sides: Array) -> None:
    """Describe the best split, if `search_small_node` found it, in `column`."""
    if search.turn < 0 or search.turn != search.lanes_turn:
        return
    lanes, at, is_by_level = search.lanes, search.best_lanes, kind > 2
    is_best = load(lanes, at + _GAINS) >= search.score - search.tolerance
    cut = least(where(is_best, load(lanes, at + _KEYS), np.inf))
    search.first_weight = least(where(is_best, load(lanes, at + _WEIGHTS), np.inf))
    search.split_code, search.is_by_level = 0 if is_by_level else int(cut), is_by_level
    search.missing = larger_child(search)
    for i in range(len(rows) * is_by_level):
        keep_rolled()
        sides[column[rows[i]]] = lanes[unsigned(at + _KEYS + i)] > cut
