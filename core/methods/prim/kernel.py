"""The peeling loop. It keeps each bin's count and sum over the box, so that a step sorts no rows.

A row counts as its weight, rounded to a whole number of at least 1, so that an emptied bin is exactly empty.
"""

import numpy as np

from core.arrays import Array, Floats, Ints, Mask
from core.runtime.compiling import kernel, signed
from core.runtime.intrinsics import add_two, prefetch

LOWER, UPPER, MISSING, PRESENT, LEVELS = range(5)
"""What a peel removes: a tail, the rows without a value or with one, or levels."""
FEW_LEVELS = 12
STAYS = 2**15 - 1
"""In place of the step at which a row or a bin leaves, for one that never does."""
MOST_WEIGHT = 2**30
"""The total weight that the counts can hold."""
_PREFETCH_ROWS = 16
State = tuple[int, float, int, int]
"""The box's count and mean, the count `k` that a peel aims to remove, and the least that must stay."""


@kernel
def peel_size(n: int, alpha: float, unit: int) -> int:
    """How much of a box of weight `n` one peel removes, where `unit` is the weight of one observation."""
    return max(int(np.ceil(alpha * (n - unit) - 1e-9)), unit)


@kernel
def peel(
    bins: Ints,
    by_column: Ints,
    starts: Ints,
    is_category: Mask,
    y: Floats,
    weights: Floats,
    rows: Ints,
    in_training: Mask,
    alpha: float,
    least: int,
    unit: int,
) -> tuple[Array, Array, Array]:
    """Peel a box of `rows` towards a high mean of `y`, until those `in_training` weigh `least`.

    Returns a line for each step (column, kind, the last bin removed and the first one kept), then the
    step at which each row of the table and each bin leaves. The other rows leave with their bins.
    """
    n_columns = len(is_category)
    tallies = np.zeros((starts[-1], 2))
    counts, sums = tallies[:, 0], tallies[:, 1]
    bin_steps, row_steps = np.full(starts[-1], STAYS, np.int16), np.full(len(y), STAYS, np.int16)
    peels = np.zeros((min(len(rows), STAYS - 1), 4), np.int64)
    used = np.zeros((n_columns, 5), np.bool_)
    firsts, lasts = starts[:-1].copy(), starts[1:] - 2
    box, leaving = rows.copy(), np.empty_like(rows)
    size, step, up, down = len(box), signed(0), signed(1), signed(-1)
    n, total, squares = _update_bins(bins, y, weights, box, in_training, tallies, up)

    while step < len(peels) and n > least:
        k = peel_size(n, alpha, unit)
        if n - k < least or _is_pure(y, box[:size], in_training):
            break
        best, state = -np.inf, (n, total / n, k, least)
        for j in range(n_columns):
            missing_bin = starts[j + 1] - 1
            while firsts[j] <= lasts[j] and counts[firsts[j]] == 0:
                firsts[j] += 1
            while firsts[j] <= lasts[j] and counts[lasts[j]] == 0:
                lasts[j] -= 1
            for kind in range(LEVELS, LEVELS + 1) if is_category[j] else range(LEVELS):
                last, kept = missing_bin, missing_bin
                if kind == LEVELS:
                    score = _best_levels(
                        counts[starts[j] : missing_bin + 1],
                        sums[starts[j] : missing_bin + 1],
                        squares,
                        state,
                        unit,
                    )[0]
                elif kind == MISSING:
                    score = _score(signed(counts[missing_bin]), sums[missing_bin], state)
                elif kind == PRESENT:
                    score = _score(n - signed(counts[missing_bin]), total - sums[missing_bin], state)
                else:
                    ends = (firsts[j], lasts[j], up) if kind == LOWER else (lasts[j], firsts[j], down)
                    score, last, kept = _best_tail(counts, sums, ends[0], ends[1], ends[2], state)
                # Of equal peels, one that tightens a limit wins over one that adds a limit.
                score += 2e-10 * used[j, kind]
                if score > best + 1e-10:
                    best = score
                    peels[step, 0], peels[step, 1], peels[step, 2], peels[step, 3] = j, kind, last, kept
        if best == -np.inf:
            break

        j, kind, last, kept = peels[step, 0], peels[step, 1], peels[step, 2], peels[step, 3]
        used[j, kind] = True
        step += 1
        low, missing_bin, middle = starts[j], starts[j + 1] - 1, (last + kept + 1) // 2
        if kind == LEVELS:
            for level in _best_levels(
                counts[low : missing_bin + 1], sums[low : missing_bin + 1], squares, state, unit
            )[1]:
                bin_steps[low + level] = step
        else:
            begin = middle if kind == UPPER else missing_bin if kind == MISSING else low
            for bin_id in range(begin, middle if kind == LOWER else missing_bin + (kind == MISSING)):
                bin_steps[bin_id] = min(bin_steps[bin_id], step)
        gone = _move_out(box[:size], leaving, by_column[j], bin_steps, step)
        for row in leaving[:gone]:
            row_steps[row] = step
        lost, lost_total, lost_squares = _update_bins(
            bins, y, weights, leaving[:gone], in_training, tallies, down
        )
        n, total, squares, size = n - lost, total - lost_total, squares - lost_squares, size - gone
    return peels[:step], row_steps, bin_steps


@kernel
def _move_out(box: Ints, leaving: Ints, bins: Ints, bin_steps: Ints, step: int) -> int:
    """Move the rows whose bin leaves at `step` out of `box`, which closes up. Returns their number."""
    gone = 0
    for place in range(len(box)):
        row = box[place]
        box[np.uint32(place - gone)] = leaving[np.uint32(gone)] = row
        gone += bin_steps[bins[row]] == step
    return gone


@kernel
def _update_bins(
    bins: Ints,
    y: Floats,
    weights: Floats,
    rows: Ints,
    in_training: Mask,
    tallies: Floats,
    sign: int,
) -> tuple[int, float, float]:
    """Add rows to their bins' counts and sums, or take them out. Returns their count, total and sum of squares."""
    n, total, squares, change = 0, 0.0, 0.0, np.empty(2)
    for place, row in enumerate(rows):
        ahead = rows[min(place + _PREFETCH_ROWS, len(rows) - 1)]
        prefetch(bins, ahead * bins.shape[1])
        prefetch(bins, (ahead + 1) * bins.shape[1] - 1)
        prefetch(y, ahead)
        prefetch(weights, ahead)
        if in_training[row]:
            count, part = max(signed(weights[row] + 0.5), 1), weights[row] * y[row]
            n, total, squares = n + count, total + part, squares + part * y[row]
            change[0], change[1] = sign * count, sign * part
            for j in range(bins.shape[1]):
                add_two(tallies, 2 * bins[row, j], change, 0)
    return n, total, squares


@kernel
def _is_pure(y: Floats, rows: Ints, in_training: Mask) -> bool:
    first = np.nan
    for row in rows:
        if in_training[row]:
            if np.isnan(first):
                first = y[row]
            elif y[row] != first:
                return False
    return True


@kernel
def _score(removed: int, removed_total: float, state: State) -> float:
    """The rise in the mean for each row removed, times the rows in the box.

    A peel of under `k` rows is charged for `k`, or a handful of low rows would always win by chance.
    """
    n, mean, k, least = state
    if removed == 0 or n - removed < least:
        return -np.inf
    return (removed * mean - removed_total) / max(removed, k) * n / (n - removed)


@kernel
def _best_tail(
    counts: Floats, sums: Floats, bin_id: int, end: int, stride: int, state: State
) -> tuple[float, int, int]:
    """The score of a peel from `bin_id` towards `end`, its last bin, and the first bin that it keeps."""
    k, removed, total, score, last, kept = state[2], 0, 0.0, -np.inf, bin_id, bin_id
    if (end - bin_id) * stride <= 0:
        return score, last, kept
    # Unsigned places spare a test for wrapping around.
    while bin_id != end and removed + counts[np.uint32(bin_id)] < k:
        removed, total = removed + signed(counts[np.uint32(bin_id)]), total + sums[np.uint32(bin_id)]
        bin_id += stride
    if removed and (bin_id == end or removed + counts[bin_id] > 2 * k):
        # Tied rows leave together. Where they are many, the peel may stop short of them.
        score, last, kept = _score(removed, total, state), bin_id - stride, bin_id
        while counts[last] == 0:
            last -= stride
    with_ties = _score(removed + signed(counts[bin_id]), total + sums[bin_id], state)
    if bin_id != end and with_ties > score:
        score, last, kept = with_ties, bin_id, bin_id + stride
        while counts[kept] == 0:
            kept += stride
    return score, last, kept


@kernel
def _best_levels(counts: Floats, sums: Floats, squares: float, state: State, unit: int) -> tuple[float, Ints]:
    """The best peel of a category: its score and its levels.

    Up to `FEW_LEVELS`, a peel removes one level. Of more, some are low by chance alone, so their means are
    first shrunk towards the box's mean (empirical Bayes); then the lowest levels leave, until `k` rows have.
    """
    n, mean, k, least = state
    levels, n_levels, score, best = np.empty(len(counts), np.int64), 0, -np.inf, 0
    explained = squared_counts = 0.0
    for level in range(len(counts)):
        count = signed(counts[level])
        if count:
            explained += (sums[level] - count * mean) ** 2 / count
            squared_counts += count * count / n
            own = _score(count, sums[level], state)
            if own > score:
                score, best = own, n_levels
            levels[n_levels] = level
            n_levels += 1
    if n_levels <= FEW_LEVELS:
        return score, levels[best : best + 1]

    within = max(squares - n * mean * mean - explained, 0.0) * unit / (n - unit * n_levels)
    by_chance = within * (n_levels - 1 + 2 * np.sqrt(2 * (n_levels - 1)))
    if n <= unit * n_levels or explained <= by_chance + 1e-12:
        return -np.inf, levels[:0]
    prior_rows = within * (n - squared_counts) / (explained - by_chance)
    offsets, chosen = np.empty(n_levels), np.empty(n_levels, np.int64)
    for place, level in enumerate(levels[:n_levels]):
        offsets[place] = (sums[level] - counts[level] * mean) / (counts[level] + prior_rows)
    n_chosen, removed, total = 0, 0, 0.0
    for place in np.argsort(offsets):
        count = signed(counts[levels[place]])
        if removed >= k or offsets[place] >= 0 or n - removed - count < least:
            break
        chosen[n_chosen] = levels[place]
        n_chosen, removed, total = n_chosen + 1, removed + count, total + count * (mean + offsets[place])
    return _score(removed, total, state), chosen[:n_chosen]
