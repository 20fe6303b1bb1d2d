"""The terms so far as an orthonormal basis, and the backward pass, which needs only its triangle."""

import math

import numpy as np

from core.arrays import Floats, Ints
from core.runtime.compiling import kernel, kernel_with

_summing = kernel_with(fastmath={"reassoc", "contract"})


@_summing
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for place in range(len(left)):
        total += left[place] * right[place]
    return total


@_summing
def extend_basis(vectors: Floats, term: int, values: Floats, triangle: Floats, shares: Floats) -> None:
    """Make `values` basis vector number `term`, by Gram-Schmidt. `vectors` holds the targets, then the basis.

    `triangle[:, term]` gets the term's coordinates, and `shares[term]` the targets' along the new vector.
    """
    n_targets = shares.shape[1]
    new = vectors[n_targets + term]
    for row in range(len(new)):
        new[row] = values[row]
    length = _dot(new, new)
    for _ in range(2):
        for earlier in range(term):
            old = vectors[n_targets + earlier]
            along = _dot(old, new)
            triangle[earlier, term] += along
            for row in range(len(new)):
                new[row] -= along * old[row]
        before, length = length, _dot(new, new)
        # Only where most of the vector cancelled has rounding left enough behind for a second round.
        if length > 1e-4 * before:
            break
    triangle[term, term] = math.sqrt(length)
    shrink = 1 / triangle[term, term]
    for row in range(len(new)):
        new[row] *= shrink
    for target in range(n_targets):
        shares[term, target] = _dot(new, vectors[target])


@kernel
def invert(triangle: Floats) -> Floats:
    """The inverse of an upper triangle, whose leading blocks are those of the triangle's leading blocks."""
    size = len(triangle)
    inverse = np.zeros((size, size))
    for row in range(size - 1, -1, -1):
        inverse[row, row] = 1.0
        for later in range(row + 1, size):
            for column in range(later, size):
                inverse[row, column] -= triangle[row, later] * inverse[later, column]
        for column in range(row, size):
            inverse[row, column] /= triangle[row, row]
    return inverse


@kernel
def drop_terms(inverse: Floats, shares: Floats, charges: Floats, n_drops: int) -> tuple[Ints, Floats, Floats]:
    """Drop the term that is missed least, less its charge, `n_drops` times; the constant stays.

    Returns the terms in that order, the rise in squared error at each, and the coefficients that remain.
    The coefficients are `inverse @ shares`, and fixing one at zero projects its row out of the others.
    That avoids the normal equations, whose condition number is the square.
    """
    rows, targets = inverse.copy(), shares.T.copy()
    size, n_targets = shares.shape
    order, rises = np.empty(n_drops, np.int64), np.empty(n_drops)
    coefficients, kept = np.zeros((size, n_targets)), np.ones(size, np.bool_)
    for step in range(n_drops + 1):
        least, dropped, least_rise = np.inf, 0, 0.0
        for term in range(size):
            rise = 0.0
            for target in range(n_targets):
                coefficients[term, target] = _dot(rows[term], targets[target]) if kept[term] else 0.0
                rise += coefficients[term, target] ** 2
            if term and kept[term]:
                rise /= _dot(rows[term], rows[term])
                if rise - charges[term] <= least:
                    least, dropped, least_rise = rise - charges[term], term, rise
        if step == n_drops:
            break
        order[step], rises[step], kept[dropped] = dropped, least_rise, False
        length = _dot(rows[dropped], rows[dropped])
        for term in range(size):
            if kept[term]:
                along = _dot(rows[term], rows[dropped]) / length
                for column in range(size):
                    rows[term, column] -= along * rows[dropped, column]
    return order, rises, coefficients
