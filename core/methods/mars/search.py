"""A parent's best children in each column, read off its sums."""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.methods.mars.knot_grid import Cells
from core.methods.mars.sums import DOWN, DOWN_GAP, UP, UP_DOWN, UP_GAP, Sums, measure_children, read_vectors
from core.runtime.jit import kernel

SCORE, GAIN, CELL, PARTS, SEARCH_COST = range(5)
"""The columns of the table of offers, which has a row for each predictor."""
WITH_UP, WITH_DOWN, WITH_GAP = 1, 2, 4
"""The bits of `PARTS`."""

COLLINEAR = 1e-7
"""A child is refused if less than this share of its squared length lies outside the basis."""
_COST_PER_LEVEL = 2 / math.pi
"""Dividing levels by the sign of their mean captures this share of the noise in those means."""


class Limits(NamedTuple):
    end_rows: int
    """The least rows on each side of a knot."""
    set_rows: int
    """The least rows in a set of levels, among the missing, or on a straight line."""
    room: int
    """How many more terms fit."""
    n_terms: int
    price: float
    """What one more degree of freedom must take off the squared error to leave the GCV unchanged."""
    term_cost: float
    """The degrees of freedom that the GCV charges a term."""


@kernel
def make_offers(
    cells: Cells,
    sums: Sums,
    columns: Ints,
    vectors: Floats,
    n_read: int,
    shares: Floats,
    limits: Limits,
    offers: Floats,
    chosen: Mask,
) -> None:
    """Bring `sums` up to date, write each column's best children into `offers`, and mark `chosen` levels."""
    if n_read == 0:
        measure_children(cells, sums, columns)
    read_vectors(cells, sums, columns, vectors, n_read, shares.shape[1] + limits.n_terms, shares)
    for j in columns:
        start, end = cells.starts[j], cells.starts[j + 1]
        if cells.is_category[j]:
            loadings = sums.loadings[cells.level_starts[j] : cells.level_starts[j + 1]]
            _offer_levels(sums, start, loadings, limits, offers[j], chosen[start:end])
        else:
            _offer_knot(sums, start, end - 1, limits, offers[j])


@kernel
def _offer_knot(sums: Sums, start: int, gap: int, limits: Limits, offer: Floats) -> None:
    counts, norms, gram, pulls, blocked = sums.counts, sums.norms, sums.gram, sums.pulls, sums.blocked
    n_targets, charge, room = pulls.shape[2], limits.price * limits.term_cost, limits.room
    best, best_gain, best_cell, best_parts = -np.inf, 0.0, gap, 0
    gap_weight = gap_gain = 0.0
    gap_part = 0
    if counts[gap, UP] >= limits.set_rows and gram[gap, UP] > COLLINEAR * norms[gap, UP]:
        gap_weight, gap_part, room = 1 / gram[gap, UP], WITH_GAP, room - 1
        for target in range(n_targets):
            gap_gain += pulls[gap, UP, target] ** 2 * gap_weight
        best, best_parts = 0.0, gap_part
    for cell in range(np.uint64(start), np.uint64(gap if room else start)):
        straight = cell == np.uint64(start)
        if straight and counts[cell, UP] < limits.set_rows:
            continue
        if not straight and (min(counts[cell, UP], counts[cell, DOWN]) < limits.end_rows or blocked[cell]):
            continue
        # The missing indicator enters first, so it is projected out as the basis was.
        up_slope, down_slope = gram[cell, UP_GAP] * gap_weight, gram[cell, DOWN_GAP] * gap_weight
        up_up = gram[cell, UP] - up_slope * gram[cell, UP_GAP]
        down_down = gram[cell, DOWN] - down_slope * gram[cell, DOWN_GAP]
        up_down = gram[cell, UP_DOWN] - up_slope * gram[cell, DOWN_GAP]
        up_pull = down_pull = both_pull = 0.0
        for target in range(n_targets):
            up = pulls[cell, UP, target] - up_slope * pulls[gap, UP, target]
            down = pulls[cell, DOWN, target] - down_slope * pulls[gap, UP, target]
            up_pull, down_pull, both_pull = up_pull + up * up, down_pull + down * down, both_pull + up * down
        up_floor, down_floor = COLLINEAR * norms[cell, UP], COLLINEAR * norms[cell, DOWN]
        has_up, has_down = up_up > up_floor, down_down > down_floor
        determinant = up_up * down_down - up_down * up_down
        if has_up and has_down and room > 1 and determinant > max(up_floor * down_down, down_floor * up_up):
            gain = (up_pull * down_down - 2 * both_pull * up_down + down_pull * up_up) / determinant
            score, parts = gain - 2 * charge, WITH_UP | WITH_DOWN
        elif has_up or has_down:
            up_gain = up_pull / up_up if has_up else -1.0
            down_gain = down_pull / down_down if has_down else -1.0
            # Once the column's straight line is in the model, either side gains the same.
            tied = has_up and has_down and abs(up_gain - down_gain) <= 1e-6 * up_gain
            takes_up = counts[cell, UP] <= counts[cell, DOWN] if tied else up_gain > down_gain
            gain, parts = (up_gain, WITH_UP) if takes_up else (down_gain, WITH_DOWN)
            score = gain - charge
        else:
            continue
        if score > best:
            best, best_gain, best_cell, best_parts = score, gain, int(np.int64(cell)), parts | gap_part
    offer[SCORE] = best + gap_gain - (charge if gap_part else 0.0)
    offer[GAIN], offer[CELL], offer[PARTS], offer[SEARCH_COST] = (
        best_gain + gap_gain,
        best_cell,
        best_parts,
        0,
    )


@kernel
def _offer_levels(
    sums: Sums, start: int, loadings: Floats, limits: Limits, offer: Floats, chosen: Mask
) -> None:
    """Try each level alone, and the levels of highest and of lowest residual, up to half of the rows.

    Holding the smaller side leaves unseen levels, and those without a cell, with most of the rows.
    """
    counts, norms, pulls = sums.counts[start:], sums.norms[start:], sums.pulls[start:]
    n_targets, others = pulls.shape[2], len(chosen) - 2
    levels, spreads = np.empty(len(chosen), np.int64), np.zeros(n_targets)
    n_levels = 0
    for level in range(len(chosen)):
        if norms[level, UP] > 0 and level != others:
            levels[n_levels] = level
            n_levels += 1
            for target in range(n_targets):
                spreads[target] += pulls[level, UP, target] ** 2 / norms[level, UP]
    leading, means = spreads.argmax(), np.empty(n_levels)
    for place in range(n_levels):
        means[place] = pulls[levels[place], UP, leading] / norms[levels[place], UP]
    order = np.argsort(means)
    offer[SCORE] = -np.inf
    best_first = best_size = best_step = 0
    pull, loading = np.empty(n_targets), np.empty(limits.n_terms)
    for first in range(n_levels):
        step = 1 if first == 0 else -1
        pull[:] = 0
        loading[:] = 0
        norm = rows = 0.0
        for size in range(1, n_levels + 1 if first in (0, n_levels - 1) else 2):
            level = levels[order[first + step * (size - 1)]]
            norm, rows = norm + norms[level, UP], rows + counts[level, UP]
            if 2 * rows > len(sums.rows):
                break
            outside, pulled = norm, 0.0
            for term in range(limits.n_terms):
                loading[term] += loadings[level, term]
                outside -= loading[term] ** 2
            for target in range(n_targets):
                pull[target] += pulls[level, UP, target]
                pulled += pull[target] ** 2
            if rows >= limits.set_rows and outside > COLLINEAR * norm:
                cost = min(_COST_PER_LEVEL * max(n_levels - 2, 0), size * math.log(n_levels))
                score = pulled / outside - limits.price * (limits.term_cost + cost)
                if score > offer[SCORE]:
                    offer[SCORE], offer[GAIN], offer[SEARCH_COST] = score, pulled / outside, cost
                    best_first, best_size, best_step = first, size, step
    chosen[:] = False
    for place in range(best_size):
        chosen[levels[order[best_first + best_step * place]]] = True
