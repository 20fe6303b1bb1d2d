"""The search of a node whose rows fit one SIMD vector. Most nodes of a full tree are that small.

Each SIMD lane stands for the cut just above one row, and every row is added to all the lanes that it falls under.
Nothing is sorted and little is branched on, which on so few rows is where the time would go.
"""

import numpy as np

from core.arrays import Array, Floats
from core.runtime.compiling import inlined, signed, unsigned
from core.runtime.intrinsics import float_order, ordered_float, pick
from core.runtime.loops import keep_rolled
from core.runtime.simd import (
    LANES,
    Vector,
    as_bits,
    as_floats,
    filled,
    greatest,
    least,
    load,
    positions,
    store,
    where,
)
from core.tree.search.categorical import FREE_LEVELS, SUBSET
from core.tree.search.gain import BASE_WIDTH, ROWS, SQUARED, SUM, WEIGHT, Search, larger_child, squared_gains

_GAINS, _KEYS, _WEIGHTS, _LANES_SIZE = range(0, 4 * LANES, LANES)


@inlined
def is_small_node(search: Search, n_rows: int) -> bool:
    return n_rows <= LANES and search.width == BASE_WIDTH and search.criterion == SQUARED


@inlined
def read_small_column(search: Search, column: Array, rows: Array, place: int) -> bool:
    """Keep the rows' codes at a place among the drawn columns, and say whether they vary."""
    first = column[rows[0]]
    codes = filled(first)
    for i in range(1, len(rows)):
        keep_rolled()
        codes = where(positions() == i, column[rows[i]], codes)
    store(search.drawn_codes, place * LANES, codes)
    return bool(as_bits(codes == first) != 2**LANES - 1)


@inlined
def search_small_node(
    search: Search, place: int, kind: int, count: int, row_stats: Floats, turn: int
) -> bool:
    """Search a drawn column, unless it is a category that needs the general search.

    If it is the best, only its score, its turn and the side of any missing rows are set until `finish_small_node`.
    """
    codes, is_real, is_by_level = load(search.drawn_codes, place * LANES), positions() < count, kind > 2
    if is_by_level and (search.grouping != SUBSET or min(kind + 1, count) > FREE_LEVELS):
        return False
    has_missing = (as_bits(codes == 0) != 0) & (not is_by_level)
    if has_missing and kind > 0:
        return False
    own = as_floats(codes)
    if is_by_level:
        weight = total = filled(0.0)
        for i in range(count):
            keep_rolled()
            is_same = codes == search.drawn_codes[unsigned(place * LANES + i)]
            weight = where(is_same, weight + row_stats[BASE_WIDTH * i + WEIGHT], weight)
            total = where(is_same, total + row_stats[BASE_WIDTH * i + SUM], total)
        # Levels go in order of their means, and equal means in order of their codes.
        own = total / weight + own * (np.sqrt(search.max_square) * 1e-12)
    # Missing rows go with the lowest values, and then with the highest.
    is_cut, missing = is_real & (codes >= signed(has_missing)), signed(has_missing) - 1
    while True:
        _score_lanes(search, own, is_cut, count, row_stats, turn, missing)
        if missing != 0:
            return True
        own, missing = where(codes == 0, np.inf, own), signed(1)


@inlined
def _score_lanes(
    search: Search, keys: Vector, is_cut: Vector, count: int, row_stats: Floats, turn: int, missing: int
) -> None:
    lanes, spare = search.lanes, _LANES_SIZE - search.best_lanes
    n_rows = weight = total = filled(0.0)
    store(lanes, spare + _KEYS, keys)
    for i in range(count):
        keep_rolled()
        is_under = keys >= lanes[unsigned(spare + _KEYS + i)]
        n_rows = where(is_under, n_rows + row_stats[BASE_WIDTH * i + ROWS], n_rows)
        weight = where(is_under, weight + row_stats[BASE_WIDTH * i + WEIGHT], weight)
        total = where(is_under, total + row_stats[BASE_WIDTH * i + SUM], total)
    gains = squared_gains(search, n_rows, weight, search.factors[SUM] * total * total, is_cut)
    store(lanes, spare + _GAINS, gains)
    store(lanes, spare + _WEIGHTS, weight)
    # Whether a column wins is a toss-up that is known late. With no branch on it, the next can begin meanwhile.
    most = greatest(gains)
    wins = most > max(search.score + search.tolerance, -0.5)
    search.score = ordered_float(pick(wins, float_order(most), float_order(search.score)))
    search.turn, search.lanes_turn = pick(wins, turn, search.turn), pick(wins, turn, search.lanes_turn)
    search.best_lanes, search.missing = (
        pick(wins, spare, search.best_lanes),
        pick(wins, missing, search.missing),
    )


@inlined
def finish_small_node(search: Search, kind: int) -> int:
    """Describe the best split, if `search_small_node` found it. Gives its second child's rows as bits, or else 0."""
    if search.turn != search.lanes_turn:
        return 0
    lanes, at, is_by_level = search.lanes, search.best_lanes, kind > 2
    is_best = load(lanes, at + _GAINS) >= search.score - search.tolerance
    cut = least(where(is_best, load(lanes, at + _KEYS), np.inf))
    search.first_weight = least(where(is_best, load(lanes, at + _WEIGHTS), np.inf))
    search.split_code, search.is_by_level = pick(is_by_level, 0, int(cut)), is_by_level
    search.missing = pick(search.missing < 0, larger_child(search), search.missing)
    return signed(as_bits(load(lanes, at + _KEYS) > cut))
