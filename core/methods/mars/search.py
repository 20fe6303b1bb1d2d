"""A parent's best children in each column, read off its sums."""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.methods.mars.knot_grid import KnotGrid
from core.methods.mars.sums import (
    DOWN,
    DOWN_MISSING,
    UP,
    UP_DOWN,
    UP_MISSING,
    Sums,
    initialise_sums,
    project_out,
)
from core.runtime.compiling import kernel

SCORE, GAIN, BIN, PARTS, SEARCH_COST = range(5)
"""The columns of the table of candidates, which has a row for each predictor."""
WITH_UP, WITH_DOWN, WITH_MISSING = 1, 2, 4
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
    terms_left: int
    """How many more terms fit."""
    n_terms: int
    price: float
    """What one more degree of freedom must take off the squared error to leave the GCV unchanged."""
    term_cost: float
    """The degrees of freedom that the GCV charges a term."""


@kernel
def find_candidates(
    grid: KnotGrid,
    sums: Sums,
    columns: Ints,
    vectors: Floats,
    n_read: int,
    shares: Floats,
    limits: Limits,
    candidates: Floats,
    chosen: Mask,
) -> None:
    """Bring `sums` up to date, write each column's best children into `candidates`, and mark `chosen` levels."""
    if n_read == 0:
        initialise_sums(grid, sums, columns)
    project_out(grid, sums, columns, vectors, n_read, shares.shape[1] + limits.n_terms, shares)
    for j in columns:
        start, end = grid.starts[j], grid.starts[j + 1]
        if grid.is_category[j]:
            loadings = sums.loadings[grid.level_starts[j] : grid.level_starts[j + 1]]
            _best_level_set(sums, start, loadings, limits, candidates[j], chosen[start:end])
        else:
            _best_knot(sums, start, end - 1, limits, candidates[j])


@kernel
def _best_knot(sums: Sums, start: int, missing_bin: int, limits: Limits, candidate: Floats) -> None:
    counts, norms, gram, residual_dots, blocked = (
        sums.counts,
        sums.norms,
        sums.gram,
        sums.residual_dots,
        sums.blocked,
    )
    n_targets, charge, terms_left = residual_dots.shape[2], limits.price * limits.term_cost, limits.terms_left
    best, best_gain, best_bin, best_parts = -np.inf, 0.0, missing_bin, 0
    missing_weight = missing_gain = 0.0
    missing_part = 0
    if (
        counts[missing_bin, UP] >= limits.set_rows
        and gram[missing_bin, UP] > COLLINEAR * norms[missing_bin, UP]
    ):
        missing_weight, missing_part, terms_left = 1 / gram[missing_bin, UP], WITH_MISSING, terms_left - 1
        for target in range(n_targets):
            missing_gain += residual_dots[missing_bin, UP, target] ** 2 * missing_weight
        best, best_parts = 0.0, missing_part
    for bin_id in range(np.uint64(start), np.uint64(missing_bin if terms_left else start)):
        straight = bin_id == np.uint64(start)
        if straight and counts[bin_id, UP] < limits.set_rows:
            continue
        if not straight and (
            min(counts[bin_id, UP], counts[bin_id, DOWN]) < limits.end_rows or blocked[bin_id]
        ):
            continue
        # The missing indicator enters first, so it is projected out as the basis was.
        up_slope, down_slope = (
            gram[bin_id, UP_MISSING] * missing_weight,
            gram[bin_id, DOWN_MISSING] * missing_weight,
        )
        up_up = gram[bin_id, UP] - up_slope * gram[bin_id, UP_MISSING]
        down_down = gram[bin_id, DOWN] - down_slope * gram[bin_id, DOWN_MISSING]
        up_down = gram[bin_id, UP_DOWN] - up_slope * gram[bin_id, DOWN_MISSING]
        up_squares = down_squares = cross_products = 0.0
        for target in range(n_targets):
            up = residual_dots[bin_id, UP, target] - up_slope * residual_dots[missing_bin, UP, target]
            down = residual_dots[bin_id, DOWN, target] - down_slope * residual_dots[missing_bin, UP, target]
            up_squares, down_squares, cross_products = (
                up_squares + up * up,
                down_squares + down * down,
                cross_products + up * down,
            )
        up_floor, down_floor = COLLINEAR * norms[bin_id, UP], COLLINEAR * norms[bin_id, DOWN]
        has_up, has_down = up_up > up_floor, down_down > down_floor
        determinant = up_up * down_down - up_down * up_down
        if (
            has_up
            and has_down
            and terms_left > 1
            and determinant > max(up_floor * down_down, down_floor * up_up)
        ):
            gain = (
                up_squares * down_down - 2 * cross_products * up_down + down_squares * up_up
            ) / determinant
            score, parts = gain - 2 * charge, WITH_UP | WITH_DOWN
        elif has_up or has_down:
            up_gain = up_squares / up_up if has_up else -1.0
            down_gain = down_squares / down_down if has_down else -1.0
            # Once the column's straight line is in the model, either side gains the same.
            tied = has_up and has_down and abs(up_gain - down_gain) <= 1e-6 * up_gain
            takes_up = counts[bin_id, UP] <= counts[bin_id, DOWN] if tied else up_gain > down_gain
            gain, parts = (up_gain, WITH_UP) if takes_up else (down_gain, WITH_DOWN)
            score = gain - charge
        else:
            continue
        if score > best:
            best, best_gain, best_bin, best_parts = score, gain, int(np.int64(bin_id)), parts | missing_part
    candidate[SCORE] = best + missing_gain - (charge if missing_part else 0.0)
    candidate[GAIN], candidate[BIN], candidate[PARTS], candidate[SEARCH_COST] = (
        best_gain + missing_gain,
        best_bin,
        best_parts,
        0,
    )


@kernel
def _best_level_set(
    sums: Sums, start: int, loadings: Floats, limits: Limits, candidate: Floats, chosen: Mask
) -> None:
    """Try each level alone, and the levels of highest and of lowest residual, up to half of the rows.

    Holding the smaller side leaves unseen levels, and those without a bin, with most of the rows.
    """
    counts, norms, residual_dots = sums.counts[start:], sums.norms[start:], sums.residual_dots[start:]
    n_targets, others = residual_dots.shape[2], len(chosen) - 2
    levels, spreads = np.empty(len(chosen), np.int64), np.zeros(n_targets)
    n_levels = 0
    for level in range(len(chosen)):
        if norms[level, UP] > 0 and level != others:
            levels[n_levels] = level
            n_levels += 1
            for target in range(n_targets):
                spreads[target] += residual_dots[level, UP, target] ** 2 / norms[level, UP]
    leading, means = spreads.argmax(), np.empty(n_levels)
    for place in range(n_levels):
        means[place] = residual_dots[levels[place], UP, leading] / norms[levels[place], UP]
    order = np.argsort(means)
    candidate[SCORE] = -np.inf
    best_first = best_size = best_step = 0
    residual_dot, loading = np.empty(n_targets), np.empty(limits.n_terms)
    for first in range(n_levels):
        step = 1 if first == 0 else -1
        residual_dot[:] = 0
        loading[:] = 0
        norm = rows = 0.0
        for size in range(1, n_levels + 1 if first in (0, n_levels - 1) else 2):
            level = levels[order[first + step * (size - 1)]]
            norm, rows = norm + norms[level, UP], rows + counts[level, UP]
            if 2 * rows > len(sums.rows):
                break
            outside, squared_dots = norm, 0.0
            for term in range(limits.n_terms):
                loading[term] += loadings[level, term]
                outside -= loading[term] ** 2
            for target in range(n_targets):
                residual_dot[target] += residual_dots[level, UP, target]
                squared_dots += residual_dot[target] ** 2
            if rows >= limits.set_rows and outside > COLLINEAR * norm:
                cost = min(_COST_PER_LEVEL * max(n_levels - 2, 0), size * math.log(n_levels))
                score = squared_dots / outside - limits.price * (limits.term_cost + cost)
                if score > candidate[SCORE]:
                    candidate[SCORE], candidate[GAIN], candidate[SEARCH_COST] = (
                        score,
                        squared_dots / outside,
                        cost,
                    )
                    best_first, best_size, best_step = first, size, step
    chosen[:] = False
    for place in range(best_size):
        chosen[levels[order[best_first + best_step * place]]] = True
