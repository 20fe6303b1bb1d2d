"""What a parent term knows about each of its possible children, kept up to date as the model grows.

For a parent b and a knot t, the children are `up = b max(0, x - t)`, `down = b max(0, t - x)` and
`missing = b [x is missing]`. Their gain needs only their inner products with each other and with the
residual, after the model's orthonormal basis is projected out. Each new basis vector lowers those
by a product of two numbers, so a parent reads it once and never again: a step costs a pass over the rows,
however many terms the model already has.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.methods.mars.knot_grid import MOST_KNOTS, KnotGrid
from core.runtime.compiling import kernel
from core.runtime.intrinsics import multiply_add_four

UP, DOWN = 0, 1
"""The two sides of a knot. A level, and the missing bin, have the first only."""
UP_DOWN, UP_MISSING, DOWN_MISSING = 2, 3, 4
_BLOCK = 1024
_BATCH = 4
"""Vectors that are read in one pass over the rows: the width of `multiply_add_four`."""
_FIRST_BIN_COPIES = 4
"""Where most values are zero, each addition to a column's one first bin would wait for the previous one."""


class Sums(NamedTuple):
    rows: Ints
    """Where the parent is not zero."""
    weights: Floats
    """The parent's values there."""
    counts: Floats
    """Bins by sides: the rows on which each child is not zero."""
    norms: Floats
    """Bins by sides: each child's squared length."""
    gram: Floats
    """Bins by `UP` to `DOWN_MISSING`: inner products of the children's parts outside the basis."""
    residual_dots: Floats
    """Bins by sides by targets: inner products with the residual."""
    loadings: Floats
    """Category bins by basis vectors: inner products, from which those of any set of levels add up."""
    blocked: Mask
    """The knots too near to one that this parent already has."""


def blank_sums(grid: KnotGrid, parent: Floats, n_targets: int, most_terms: int) -> Sums:
    rows, n_bins = np.flatnonzero(parent), len(grid.knots)
    return Sums(
        rows,
        parent[rows],
        np.zeros((n_bins, 2)),
        np.zeros((n_bins, 2)),
        np.zeros((n_bins, 5)),
        np.zeros((n_bins, 2, n_targets)),
        np.empty((grid.level_starts[-1], most_terms)),
        np.zeros(n_bins, bool),
    )


def bytes_of_sums(grid: KnotGrid, n_targets: int, most_terms: int) -> int:
    numbers = len(grid.knots) * (10 + 2 * n_targets) + grid.level_starts[-1] * most_terms
    return 8 * int(numbers + 2 * grid.values.shape[1])


@kernel
def initialise_sums(grid: KnotGrid, sums: Sums, columns: Ints) -> None:
    """Fill in the counts and lengths, which depend on the parent alone."""
    rows, weights, counts, norms, gram = sums.rows, sums.weights, sums.counts, sums.norms, sums.gram
    for j in columns:
        start, missing_bin = grid.starts[j], grid.starts[j + 1] - 1
        values, codes, knots, scale = grid.values[j], grid.codes[j], grid.knots[start:], grid.scales[j]
        moments = np.zeros((missing_bin + 1 - start, 5))
        for place in range(len(rows)):
            row = np.uint64(rows[place])
            code, square = codes[row], weights[place] ** 2
            offset = values[row] * scale - knots[code] * scale
            moments[code, 0] += square
            moments[code, 1] += square * offset
            moments[code, 2] += square * offset * offset
            moments[code, 3] += 1
            moments[code, 4] += offset > 0
        for bin_id in range(start if grid.is_category[j] else missing_bin, missing_bin + 1):
            norms[bin_id, UP], counts[bin_id, UP] = moments[bin_id - start, 0], moments[bin_id - start, 3]
        if not grid.is_category[j]:
            _sweep_lengths(moments, knots, scale, counts[start:missing_bin], norms[start:missing_bin])
        for bin_id in range(start, missing_bin + 1):
            gram[bin_id, UP], gram[bin_id, DOWN] = norms[bin_id, UP], norms[bin_id, DOWN]


@kernel
def _sweep_lengths(moments: Floats, knots: Floats, scale: float, counts: Floats, norms: Floats) -> None:
    """Move the knot across the bins. Distances are from the current knot, so nothing large cancels."""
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
def project_out(
    grid: KnotGrid, sums: Sums, columns: Ints, vectors: Floats, first: int, stop: int, shares: Floats
) -> None:
    """Take in `vectors[first:stop]`. The targets come first, then the basis, with its `shares` of each."""
    n_targets = shares.shape[1]
    gram, residual_dots, loadings = sums.gram, sums.residual_dots, sums.loadings
    dots = np.zeros((len(grid.knots) + _FIRST_BIN_COPIES, 2, _BATCH))
    for group in range(first, stop, _BATCH):
        batch_size = min(_BATCH, stop - group)
        _inner_products(grid, sums, columns, vectors[group : group + batch_size], dots)
        for j in columns:
            start, missing_bin = np.uint64(grid.starts[j]), np.uint64(grid.starts[j + 1] - 1)
            end = missing_bin + np.uint64(1)
            for member in range(batch_size):
                term = group + member - n_targets
                if term < 0:
                    for bin_id in range(start, end):
                        residual_dots[bin_id, UP, group + member] = dots[bin_id, UP, member]
                        residual_dots[bin_id, DOWN, group + member] = dots[bin_id, DOWN, member]
                    continue
                for target in range(n_targets):
                    share = shares[term, target]
                    for bin_id in range(start, end):
                        residual_dots[bin_id, UP, target] -= dots[bin_id, UP, member] * share
                        residual_dots[bin_id, DOWN, target] -= dots[bin_id, DOWN, member] * share
                if grid.is_category[j]:
                    for level in range(grid.starts[j + 1] - grid.starts[j]):
                        loadings[grid.level_starts[j] + level, term] = dots[
                            grid.starts[j] + level, UP, member
                        ]
                    continue
                missing = dots[missing_bin, UP, member]
                for bin_id in range(start, end):
                    up, down = dots[bin_id, UP, member], dots[bin_id, DOWN, member]
                    gram[bin_id, UP] -= up * up
                    gram[bin_id, DOWN] -= down * down
                    gram[bin_id, UP_DOWN] -= up * down
                    gram[bin_id, UP_MISSING] -= up * missing
                    gram[bin_id, DOWN_MISSING] -= down * missing


@kernel
def _inner_products(grid: KnotGrid, sums: Sums, columns: Ints, vectors: Floats, dots: Floats) -> None:
    """Write every child's inner product with each of up to `_BATCH` vectors into `dots`."""
    for j in columns:
        dots[grid.starts[j] : grid.starts[j + 1]] = 0
    weighted = np.zeros((min(_BLOCK, len(sums.rows)), _BATCH))
    for begin in range(0, len(sums.rows), _BLOCK):
        rows, weights = sums.rows[begin : begin + _BLOCK], sums.weights[begin : begin + _BLOCK]
        for member in range(len(vectors)):
            vector = vectors[member]
            for place in range(len(rows)):
                weighted[place, member] = weights[place] * vector[np.uint64(rows[place])]
        for j in columns:
            values, codes, scale = grid.values[j], grid.codes[j], grid.scales[j]
            knots, totals = grid.knots[grid.starts[j] :], dots[grid.starts[j] :]
            first_copy = len(totals) - _FIRST_BIN_COPIES
            if grid.is_category[j]:
                for place in range(len(rows)):
                    multiply_add_four(
                        totals, 2 * _BATCH * codes[np.uint64(rows[place])], weighted, _BATCH * place, 1.0
                    )
                continue
            for place in range(len(rows)):
                row = np.uint64(rows[place])
                code = codes[row]
                offset = values[row] * scale - knots[code] * scale
                at = 2 * _BATCH * (np.int64(code) if code else first_copy + place % _FIRST_BIN_COPIES)
                multiply_add_four(totals, at, weighted, _BATCH * place, 1.0)
                multiply_add_four(totals, at + _BATCH, weighted, _BATCH * place, offset)
            for at in range(2 * _BATCH * first_copy, 2 * _BATCH * (first_copy + _FIRST_BIN_COPIES), _BATCH):
                multiply_add_four(totals, at % (2 * _BATCH), totals, at, 1.0)
                multiply_add_four(totals, at, totals, at, -1.0)
    downs = np.zeros(MOST_KNOTS)
    for j in columns:
        if not grid.is_category[j]:
            start, end = grid.starts[j], grid.starts[j + 1]
            _sweep_products(dots[start:end], grid.knots[start:end], grid.scales[j], len(vectors), downs)


@kernel
def _sweep_products(dots: Floats, knots: Floats, scale: float, batch_size: int, downs: Floats) -> None:
    """Turn each bin's totals (plain, and times the distance from its knot) into those of the two hinges."""
    n_knots = len(knots) - 1
    for member in range(batch_size):
        mass = down = 0.0
        for k in range(n_knots - 1):
            mass += dots[k, 0, member]
            down += (knots[k + 1] * scale - knots[k] * scale) * mass - dots[k, 1, member]
            downs[k + 1] = down
        mass = up = width = 0.0
        for k in range(n_knots - 1, -1, -1):
            up += width * mass + dots[k, 1, member]
            mass += dots[k, 0, member]
            dots[k, UP, member], dots[k, DOWN, member] = up, downs[k]
            width = knots[k] * scale - knots[k - 1] * scale
        dots[n_knots, DOWN, member] = 0
