"""Kernels over a node's histogram: for each bin of each column, its rows, their weight and their weighted targets."""

import numpy as np

from core.arrays import Array, Floats, Ints, Mask
from core.runtime.compiling import entry, inlined, kernel, unsigned

ROWS, WEIGHT, TARGETS = range(3)


@entry
def add_rows(codes: Array, amounts: Floats, rows: Array, starts: Ints, histogram: Floats) -> None:
    """`codes` is rows by columns, and a column's bins begin at its place in `starts`."""
    for row in rows:
        cases, weight, first = amounts[row, ROWS], amounts[row, WEIGHT], amounts[row, TARGETS]
        for column in range(codes.shape[1]):
            at = unsigned(starts[column] + codes[row, column])
            histogram[at, ROWS] += cases
            histogram[at, WEIGHT] += weight
            histogram[at, TARGETS] += first
        for k in range(TARGETS + 1, amounts.shape[1]):
            for column in range(codes.shape[1]):
                histogram[unsigned(starts[column] + codes[row, column]), k] += amounts[row, k]


@entry
def partition(codes: Array, column: int, goes_left: Mask, rows: Array, left: Array, right: Array) -> int:
    """Deal `rows` to `left` and `right` by their code in `column`, and give the number on the left."""
    n_left = n_right = 0
    for row in rows:
        left[unsigned(n_left)] = right[unsigned(n_right)] = row
        is_left = goes_left[codes[row, column]]
        n_left, n_right = n_left + is_left, n_right + (not is_left)
    return n_left


@inlined
def _gain(left: Floats, total: Floats, least_rows: float, least_seen: float, evenness: float) -> float:
    """The taught rows' between-groups sum of squares, or 0 unless the real rows bear the split out.

    `left` and `total` hold the real rows' sums, and then the taught rows'.
    """
    half = len(total) // 2
    if min(left[ROWS], total[ROWS] - left[ROWS]) < least_rows:
        return 0.0
    seen_share, share = left[WEIGHT] / total[WEIGHT], left[half + WEIGHT] / total[half + WEIGHT]
    if not (1e-9 < seen_share < 1 - 1e-9 and 1e-9 < share < 1 - 1e-9):
        return 0.0
    squares = agreement = 0.0
    for k in range(TARGETS, half):
        gap = left[half + k] - share * total[half + k]
        squares, agreement = squares + gap * gap, agreement + gap * (left[k] - seen_share * total[k])
    if agreement <= 0 or agreement**2 < least_seen * squares * total[WEIGHT] * seen_share * (1 - seen_share):
        return 0.0
    return squares / (total[half + WEIGHT] * share * (1 - share)) * (1 - evenness * (1 - 2 * share) ** 2)


@inlined
def _first_on_cycle(sums: Floats, n_ranked: int) -> int:
    """The rank after the widest gap, where an earlier split has opened the cycle; -1 if it is whole."""
    first, widest, gap = -1, 0, 0
    for step in range(2 * n_ranked):
        if sums[1 + step % n_ranked, ROWS] < 0.5:
            gap += 1
        else:
            if gap > widest:
                first, widest = step % n_ranked, gap
            gap = 0
    return first


@kernel
def best_splits(
    seen: Floats,
    taught: Floats,
    starts: Ints,
    ranked: Ints,
    is_cycle: Mask,
    least_rows: float,
    least_seen: float,
    chance: float,
    evenness: float,
    gains: Floats,
    goes_left: Mask,
) -> None:
    """Each column's best split: its gain, and the side of each of its bins.

    Bins 1 to `ranked` are in order, and one side takes a range of them. The others are free: sorted by a target's
    mean, those at either end join the range. Each free bin past two costs `chance`, as it gains that much on noise.
    The sides' real rows must differ by a sum of squares of `least_seen`, the same way as the taught ones. The most
    lopsided split loses the share `evenness` of its gain.
    """
    half = seen.shape[1]
    sums, most = np.empty((len(seen), 2 * half)), 2
    for at in range(len(seen)):
        for k in range(half):
            sums[at, k], sums[at, half + k] = seen[at, k], taught[at, k]
    for column in range(len(gains)):
        most = max(most, starts[column + 1] - starts[column])
    total, left, in_range = np.empty(2 * half), np.empty(2 * half), np.empty(2 * half)
    free, means = np.empty(most, np.int64), np.empty(most)
    for column in range(len(gains)):
        own, sides = sums[starts[column] : starts[column + 1]], goes_left[starts[column] : starts[column + 1]]
        n_ranked, best, n_free = ranked[column], 0.0, 0
        total[:] = 0
        for at in range(len(own)):
            for k in range(2 * half):
                total[k] += own[at, k]
        opening = _first_on_cycle(own, n_ranked) if is_cycle[column] else 0
        for target in range(half + TARGETS, 2 * half):
            n_free = 0
            for at in range(len(own)):
                if (at == 0 or at > n_ranked) and own[at, ROWS] > 0.5:
                    mean, place = own[at, target] / own[at, half + WEIGHT], n_free
                    while place and means[place - 1] > mean:
                        free[place], means[place] = free[place - 1], means[place - 1]
                        place -= 1
                    free[place], means[place] = at, mean
                    n_free += 1
            for first in range(max(opening, 0), n_ranked if opening < 0 else opening + 1):
                in_range[:] = 0
                for length in range(min(n_ranked, 1), n_ranked + 1 - (first if opening < 0 else 0)):
                    if length:
                        last = 1 + (first + length - 1) % n_ranked
                        for k in range(2 * half):
                            in_range[k] += own[last, k]
                        if own[last, ROWS] < 0.5:
                            continue
                    for from_top in range(1 + (n_ranked > 0 and n_free > 1)):
                        for k in range(2 * half):
                            left[k] = in_range[k]
                        for joined in range(n_free + 1):
                            if joined:
                                at = free[n_free - joined if from_top else joined - 1]
                                for k in range(2 * half):
                                    left[k] += own[at, k]
                            gain = _gain(left, total, least_rows, least_seen, evenness)
                            if gain > best * (1 + 1e-9):
                                best = gain
                                sides[:] = False
                                for step in range(length):
                                    sides[1 + (first + step) % n_ranked] = True
                                for step in range(joined):
                                    sides[free[n_free - 1 - step if from_top else step]] = True
            if n_free < 2:
                break
        gains[column] = best - chance * max(n_free - 2, 0)
