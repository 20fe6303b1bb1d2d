"""What a parent term knows about each of its possible children, kept up to date as the model grows.

For a parent b and a knot t, the children are `up = b max(0, x - t)`, `down = b max(0, t - x)` and
`gap = b [x is missing]`. Their gain needs only their inner products with each other and with the
residual, after the model's orthonormal basis is projected out. Each new basis vector lowers those
by a product of two numbers, so a parent reads it once and never again: a step costs a pass over the rows,
however many terms the model already has.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.methods.mars.knot_grid import MOST_KNOTS, Cells
from core.runtime.jit import kernel
from core.runtime.multiply_add import LANES, add_lanes

UP, DOWN = 0, 1
"""The two sides of a knot. A level, and the missing cell, have the first only."""
UP_DOWN, UP_GAP, DOWN_GAP = 2, 3, 4
_BLOCK = 1024
_SPARES = 4
"""Stand-ins for a column's first cell. Where most values are zero, each sum there would wait for the last."""


class Sums(NamedTuple):
    rows: Ints
    """Where the parent is not zero."""
    weights: Floats
    """The parent's values there."""
    counts: Floats
    """Cells by sides: the rows on which each child is not zero."""
    norms: Floats
    """Cells by sides: each child's squared length."""
    gram: Floats
    """Cells by `UP` to `DOWN_GAP`: inner products of the children's parts outside the basis."""
    pulls: Floats
    """Cells by sides by targets: inner products with the residual."""
    loadings: Floats
    """Category cells by basis vectors: inner products, from which those of any set of levels add up."""
    blocked: Mask
    """The knots too near to one that this parent already has."""


def blank_sums(cells: Cells, parent: Floats, n_targets: int, most_terms: int) -> Sums:
    rows, n_cells = np.flatnonzero(parent), len(cells.knots)
    return Sums(
        rows,
        parent[rows],
        np.zeros((n_cells, 2)),
        np.zeros((n_cells, 2)),
        np.zeros((n_cells, 5)),
        np.zeros((n_cells, 2, n_targets)),
        np.empty((cells.level_starts[-1], most_terms)),
        np.zeros(n_cells, bool),
    )


def bytes_of_sums(cells: Cells, n_targets: int, most_terms: int) -> int:
    numbers = len(cells.knots) * (10 + 2 * n_targets) + cells.level_starts[-1] * most_terms
    return 8 * int(numbers + 2 * cells.values.shape[1])


@kernel
def measure_children(cells: Cells, sums: Sums, columns: Ints) -> None:
    """Fill in the counts and lengths, which depend on the parent alone."""
    rows, weights, counts, norms, gram = sums.rows, sums.weights, sums.counts, sums.norms, sums.gram
    for j in columns:
        start, gap = cells.starts[j], cells.starts[j + 1] - 1
        values, codes, knots, scale = cells.values[j], cells.codes[j], cells.knots[start:], cells.scales[j]
        moments = np.zeros((gap + 1 - start, 5))
        for place in range(len(rows)):
            row = np.uint64(rows[place])
            code, square = codes[row], weights[place] ** 2
            offset = values[row] * scale - knots[code] * scale
            moments[code, 0] += square
            moments[code, 1] += square * offset
            moments[code, 2] += square * offset * offset
            moments[code, 3] += 1
            moments[code, 4] += offset > 0
        for cell in range(start if cells.is_category[j] else gap, gap + 1):
            norms[cell, UP], counts[cell, UP] = moments[cell - start, 0], moments[cell - start, 3]
        if not cells.is_category[j]:
            _sweep_lengths(moments, knots, scale, counts[start:gap], norms[start:gap])
        for cell in range(start, gap + 1):
            gram[cell, UP], gram[cell, DOWN] = norms[cell, UP], norms[cell, DOWN]


@kernel
def _sweep_lengths(moments: Floats, knots: Floats, scale: float, counts: Floats, norms: Floats) -> None:
    """Move the knot across the cells. Distances are from the current knot, so nothing large cancels."""
    n_knots = len(counts)
    mass = first = second = rows = 0.0
    for k in range(n_knots - 1, -1, -1):
        width = knots[k + 1] * scale - knots[k] * scale if k + 1 < n_knots else 0.0
        second += width * (2 * first + width * mass) + moments[k, 2]
        first += width * mass + moments[k, 1]
        mass += moments[k, 0]
        norms[k, UP], counts[k, UP] = second, rows + moments[k, 4]
        rows += moments[k, 3]
    mass = first = second = rows = 0.0
    for k in range(n_knots - 1):
        width = knots[k + 1] * scale - knots[k] * scale
        mass, first, second = mass + moments[k, 0], first - moments[k, 1], second + moments[k, 2]
        second += width * (2 * first + width * mass)
        first += width * mass
        rows += moments[k, 3]
        norms[k + 1, DOWN], counts[k + 1, DOWN] = second, rows


@kernel
def read_vectors(
    cells: Cells, sums: Sums, columns: Ints, vectors: Floats, first: int, stop: int, shares: Floats
) -> None:
    """Take in `vectors[first:stop]`. The targets come first, then the basis, with its `shares` of each."""
    n_targets = shares.shape[1]
    gram, pulls, loadings = sums.gram, sums.pulls, sums.loadings
    dots = np.zeros((len(cells.knots) + _SPARES, 2, LANES))
    for group in range(first, stop, LANES):
        n_lanes = min(LANES, stop - group)
        _inner_products(cells, sums, columns, vectors[group : group + n_lanes], dots)
        for j in columns:
            start, gap = np.uint64(cells.starts[j]), np.uint64(cells.starts[j + 1] - 1)
            end = gap + np.uint64(1)
            for lane in range(n_lanes):
                term = group + lane - n_targets
                if term < 0:
                    for cell in range(start, end):
                        pulls[cell, UP, group + lane] = dots[cell, UP, lane]
                        pulls[cell, DOWN, group + lane] = dots[cell, DOWN, lane]
                    continue
                for target in range(n_targets):
                    share = shares[term, target]
                    for cell in range(start, end):
                        pulls[cell, UP, target] -= dots[cell, UP, lane] * share
                        pulls[cell, DOWN, target] -= dots[cell, DOWN, lane] * share
                if cells.is_category[j]:
                    for level in range(cells.starts[j + 1] - cells.starts[j]):
                        loadings[cells.level_starts[j] + level, term] = dots[
                            cells.starts[j] + level, UP, lane
                        ]
                    continue
                missing = dots[gap, UP, lane]
                for cell in range(start, end):
                    up, down = dots[cell, UP, lane], dots[cell, DOWN, lane]
                    gram[cell, UP] -= up * up
                    gram[cell, DOWN] -= down * down
                    gram[cell, UP_DOWN] -= up * down
                    gram[cell, UP_GAP] -= up * missing
                    gram[cell, DOWN_GAP] -= down * missing


@kernel
def _inner_products(cells: Cells, sums: Sums, columns: Ints, vectors: Floats, dots: Floats) -> None:
    """Write every child's inner product with each of up to `LANES` vectors into `dots`."""
    for j in columns:
        dots[cells.starts[j] : cells.starts[j + 1]] = 0
    weighted = np.zeros((min(_BLOCK, len(sums.rows)), LANES))
    for begin in range(0, len(sums.rows), _BLOCK):
        rows, weights = sums.rows[begin : begin + _BLOCK], sums.weights[begin : begin + _BLOCK]
        for lane in range(len(vectors)):
            vector = vectors[lane]
            for place in range(len(rows)):
                weighted[place, lane] = weights[place] * vector[np.uint64(rows[place])]
        for j in columns:
            values, codes, scale = cells.values[j], cells.codes[j], cells.scales[j]
            knots, totals = cells.knots[cells.starts[j] :], dots[cells.starts[j] :]
            spare = len(totals) - _SPARES
            if cells.is_category[j]:
                for place in range(len(rows)):
                    add_lanes(totals, 2 * LANES * codes[np.uint64(rows[place])], weighted, LANES * place, 1.0)
                continue
            for place in range(len(rows)):
                row = np.uint64(rows[place])
                code = codes[row]
                offset = values[row] * scale - knots[code] * scale
                at = 2 * LANES * (np.int64(code) if code else spare + place % _SPARES)
                add_lanes(totals, at, weighted, LANES * place, 1.0)
                add_lanes(totals, at + LANES, weighted, LANES * place, offset)
            for at in range(2 * LANES * spare, 2 * LANES * (spare + _SPARES), LANES):
                add_lanes(totals, at % (2 * LANES), totals, at, 1.0)
                add_lanes(totals, at, totals, at, -1.0)
    downs = np.zeros(MOST_KNOTS)
    for j in columns:
        if not cells.is_category[j]:
            start, end = cells.starts[j], cells.starts[j + 1]
            _sweep_products(dots[start:end], cells.knots[start:end], cells.scales[j], len(vectors), downs)


@kernel
def _sweep_products(dots: Floats, knots: Floats, scale: float, n_lanes: int, downs: Floats) -> None:
    """Turn each cell's totals (plain, and times the distance from its knot) into those of the two hinges."""
    n_knots = len(knots) - 1
    for lane in range(n_lanes):
        mass = down = 0.0
        for k in range(n_knots - 1):
            mass += dots[k, 0, lane]
            down += (knots[k + 1] * scale - knots[k] * scale) * mass - dots[k, 1, lane]
            downs[k + 1] = down
        mass = up = width = 0.0
        for k in range(n_knots - 1, -1, -1):
            up += width * mass + dots[k, 1, lane]
            mass += dots[k, 0, lane]
            dots[k, UP, lane], dots[k, DOWN, lane] = up, downs[k]
            width = knots[k] * scale - knots[k - 1] * scale
        dots[n_knots, DOWN, lane] = 0
