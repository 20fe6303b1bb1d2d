"""Each column cut once into bins, so that the search for a knot never sorts.

A number's bin runs from one possible knot up to the next. A category has a bin for each of its most
common levels and one for all others. Every column ends with a bin for missing values.
"""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Array, Floats, Ints, Mask
from core.data.dataset import Dataset
from core.runtime.compiling import kernel

MOST_KNOTS = 256
MOST_LEVELS = 5_000
_ROWS_SORTED = 50_000


class KnotGrid(NamedTuple):
    values: Floats
    """Columns by rows."""
    codes: Array
    """Columns by rows: each value's bin, counted from its column's first."""
    starts: Ints
    """Each column's first bin, and then the number of bins."""
    knots: Floats
    """Each bin's lower edge, or its level."""
    scales: Floats
    """A power of two that brings each column's range near 1. It rounds nothing, and squares stay finite."""
    is_category: Mask
    level_starts: Ints
    """As `starts`, counting the bins of categories alone."""


def knot_grid_of(data: Dataset, knot_spacing: float) -> KnotGrid:
    """The bins of `data`. In a column of many values, knots lie about `knot_spacing` rows apart, or more."""
    values = np.ascontiguousarray(data.X.T)
    most_knots = int(min(max(len(data) / knot_spacing, 32, 128 / len(values)), MOST_KNOTS))
    sampled = data.sample(_ROWS_SORTED).X
    codes, scales = np.empty(values.shape, np.uint16), np.ones(len(values))
    edges = []
    for j, column in enumerate(data.schema):
        if column.is_category:
            edges.append(_code_levels(values[j], len(column.levels), codes[j]))
        else:
            knots, scales[j] = _code_numbers(values[j], np.sort(sampled[:, j]), most_knots, codes[j])
            edges.append(knots)
    sizes = np.array([0, *map(len, edges)])
    is_category = np.array([column.is_category for column in data.schema])
    level_starts = np.append(0, np.cumsum(sizes[1:] * is_category))
    return KnotGrid(values, codes, np.cumsum(sizes), np.concatenate(edges), scales, is_category, level_starts)


def _code_levels(values: Floats, n_levels: int, codes: Array) -> Floats:
    places = np.fmin(values, n_levels + 1).astype(np.intp)
    if n_levels <= MOST_LEVELS:
        codes[:] = places
        return np.arange(n_levels + 2.0)
    counts = np.bincount(places, minlength=n_levels)[:n_levels]
    kept = np.append(np.argsort(-counts, kind="stable")[:MOST_LEVELS], [n_levels, n_levels + 1])
    bin_of = np.full(n_levels + 2, MOST_LEVELS)
    bin_of[kept] = np.arange(len(kept))
    codes[:] = bin_of[places]
    return kept.astype(np.float64)


@kernel
def _code_numbers(values: Floats, ordered: Floats, most_knots: int, codes: Array) -> tuple[Floats, float]:
    """Fill `codes`, and return the knots (then infinity, for the missing bin) and the scale."""
    low, high = np.inf, -np.inf
    for value in values:
        low = value if value < low else low
        high = value if value > high else high
    knots = np.full(MOST_KNOTS + 1, np.inf)
    n_knots = _place_knots(ordered, low if low <= high else 0.0, most_knots, knots)
    for row in range(len(values)):
        value, bin_id = values[row], np.uint64(0)
        # A fixed number of steps, so that the loop unrolls into moves without branches.
        for power in range(7, -1, -1):
            step = np.uint64(1 << power)
            bin_id += step * np.uint64(knots[bin_id + step] <= value)
        codes[row] = n_knots if np.isnan(value) else bin_id
    half_range = high / 2 - low / 2
    return knots[: n_knots + 1], 2.0 ** -math.floor(math.log2(half_range)) if half_range > 1e-300 else 1.0


@kernel
def _place_knots(ordered: Floats, low: float, most_knots: int, knots: Floats) -> int:
    """Write knots at values spread evenly through `ordered`, the first at or below `low`, and count them."""
    distinct, passed = np.empty(len(ordered) + 1), np.zeros(len(ordered) + 1)
    distinct[0] = low
    n_distinct, run = 1, 0
    for value in ordered:
        if value > distinct[n_distinct - 1]:
            # The root keeps one very common value, such as zero, from using up the knots.
            passed[n_distinct] = passed[n_distinct - 1] + math.sqrt(run)
            distinct[n_distinct] = value
            n_distinct, run = n_distinct + 1, 0
        run += value == value
    thinned = n_distinct > 2 * most_knots or n_distinct > MOST_KNOTS
    stride = passed[n_distinct - 1] / (most_knots - 1) if thinned else 0.0
    n_chosen = 1
    for place in range(1, n_distinct):
        if n_chosen < MOST_KNOTS and passed[place] >= n_chosen * stride:
            distinct[n_chosen] = distinct[place]
            n_chosen += 1
    knots[0] = low
    n_knots = 1
    for place in range(n_chosen if n_chosen > 1 else 0):
        below = distinct[place] - distinct[place - 1] if place else np.inf
        above = distinct[place + 1] - distinct[place] if place + 1 < n_chosen else np.inf
        knot = _shortened(distinct[place], min(below, above) / (1 if thinned else 20), place == 0)
        if place == 0:
            knots[0] = min(knot, low)
        elif knot > knots[n_knots - 1]:
            knots[n_knots] = knot
            n_knots += 1
    return n_knots


@kernel
def _shortened(value: float, precision: float, downward: bool) -> float:
    """`value` without the digits finer than `precision`, so that the printed knot is the model's knot."""
    if not max(abs(value) * 1e-14, 1e-300) < precision < 1e300:
        return value
    digits = -math.floor(math.log10(precision))
    power = 10.0 ** abs(digits)
    steps = np.rint(value * power if digits > 0 else value / power)
    if downward and (steps / power if digits > 0 else steps * power) > value:
        steps -= 1
    return (steps / power if digits > 0 else steps * power) + 0.0
