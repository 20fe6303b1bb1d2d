"""The peeling loop. It keeps each cell's count and sum over the box, so that a step sorts no rows."""

from typing import Any

import numpy as np

from core.arrays import Array, Floats, Ints, Mask
from core.runtime.jit import kernel

LOWER, UPPER, MISSING, PRESENT, LEVELS = range(5)
"""What a peel removes: a tail, the rows without a value or with one, or levels."""
FEW_LEVELS = 12
STAYS = 2**15 - 1
"""In place of the step at which a row or a cell leaves, for one that never does."""
State = tuple[int, float, int, int]
"""The box's rows and their mean, the rows `k` that a peel aims to remove, and the least that must stay."""
_as_int64: Any = np.int64
"""For arguments: numba would compile a callee again for each narrower type, and for each constant."""


@kernel
def peel_size(n_rows: int, alpha: float) -> int:
    return max(int(np.ceil(alpha * (n_rows - 1) - 1e-9)), 1)


@kernel
def peel(
    cells: Ints,
    by_column: Ints,
    starts: Ints,
    is_category: Mask,
    y: Floats,
    rows: Ints,
    learns: Mask,
    alpha: float,
    least: int,
) -> tuple[Array, Array, Array]:
    """Peel a box of `rows` towards a high mean of `y`, down to `least` of the rows that `learns` marks.

    Returns a line for each step (column, kind, the last cell removed and the first one kept), then the
    step at which each row of the table and each cell leaves. The other rows leave with their cells.
    """
    n_columns = len(is_category)
    counts, sums = np.zeros(starts[-1], np.int32), np.zeros(starts[-1])
    cell_steps, row_steps = np.full(starts[-1], STAYS, np.int16), np.full(len(y), STAYS, np.int16)
    peels = np.zeros((min(len(rows), STAYS - 1), 4), np.int64)
    used = np.zeros((n_columns, 5), np.bool_)
    firsts, lasts = starts[:-1].copy(), starts[1:] - 2
    box, leaving = rows.copy(), np.empty_like(rows)
    size, step, up, down = len(box), _as_int64(0), _as_int64(1), _as_int64(-1)
    n, total, squares = _tally(cells, y, box, learns, counts, sums, up)

    while step < len(peels) and n > least:
        k = peel_size(n, alpha)
        if n - k < least or _is_pure(y, box[:size], learns):
            break
        best, state = -np.inf, (n, total / n, k, least)
        for j in range(n_columns):
            gap = starts[j + 1] - 1
            while firsts[j] <= lasts[j] and counts[firsts[j]] == 0:
                firsts[j] += 1
            while firsts[j] <= lasts[j] and counts[lasts[j]] == 0:
                lasts[j] -= 1
            for kind in range(LEVELS, LEVELS + 1) if is_category[j] else range(LEVELS):
                last, kept = gap, gap
                if kind == LEVELS:
                    score = _levels(counts[starts[j] : gap + 1], sums[starts[j] : gap + 1], squares, state)[0]
                elif kind == MISSING:
                    score = _score(_as_int64(counts[gap]), sums[gap], state)
                elif kind == PRESENT:
                    score = _score(n - counts[gap], total - sums[gap], state)
                else:
                    ends = (firsts[j], lasts[j], up) if kind == LOWER else (lasts[j], firsts[j], down)
                    score, last, kept = _tail(counts, sums, ends[0], ends[1], ends[2], state)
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
        low, gap, middle = starts[j], starts[j + 1] - 1, (last + kept + 1) // 2
        if kind == LEVELS:
            for level in _levels(counts[low : gap + 1], sums[low : gap + 1], squares, state)[1]:
                cell_steps[low + level] = step
        else:
            begin = middle if kind == UPPER else gap if kind == MISSING else low
            for cell in range(begin, middle if kind == LOWER else gap + (kind == MISSING)):
                cell_steps[cell] = min(cell_steps[cell], step)
        gone = _move_out(box[:size], leaving, by_column[j], cell_steps, step)
        for row in leaving[:gone]:
            row_steps[row] = step
        lost, lost_total, lost_squares = _tally(cells, y, leaving[:gone], learns, counts, sums, down)
        n, total, squares, size = n - lost, total - lost_total, squares - lost_squares, size - gone
    return peels[:step], row_steps, cell_steps


@kernel
def _move_out(box: Ints, leaving: Ints, cells: Ints, cell_steps: Ints, step: int) -> int:
    """Move the rows whose cell leaves at `step` out of `box`, which closes up. Returns their number."""
    gone = 0
    for place in range(len(box)):
        row = box[place]
        box[np.uint32(place - gone)] = leaving[np.uint32(gone)] = row
        gone += cell_steps[cells[row]] == step
    return gone


@kernel
def _tally(
    cells: Ints, y: Floats, rows: Ints, learns: Mask, counts: Ints, sums: Floats, sign: int
) -> tuple[int, float, float]:
    """Add rows to their cells, or take them out. Returns their number, total and sum of squares."""
    n, total, squares = 0, 0.0, 0.0
    for row in rows:
        if learns[row]:
            n, total, squares, value = n + 1, total + y[row], squares + y[row] ** 2, sign * y[row]
            for j in range(cells.shape[1]):
                cell = cells[row, j]
                counts[cell] += sign
                sums[cell] += value
    return n, total, squares


@kernel
def _is_pure(y: Floats, rows: Ints, learns: Mask) -> bool:
    first = np.nan
    for row in rows:
        if learns[row]:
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
def _tail(
    counts: Ints, sums: Floats, cell: int, end: int, stride: int, state: State
) -> tuple[float, int, int]:
    """The score of a peel from `cell` towards `end`, its last cell, and the first cell that it keeps."""
    k, removed, total, score, last, kept = state[2], 0, 0.0, -np.inf, cell, cell
    if (end - cell) * stride <= 0:
        return score, last, kept
    # Unsigned places spare a test for wrapping around.
    while cell != end and removed + counts[np.uint32(cell)] < k:
        removed, total = removed + counts[np.uint32(cell)], total + sums[np.uint32(cell)]
        cell += stride
    if removed and (cell == end or removed + counts[cell] > 2 * k):
        # Tied rows leave together. Where they are many, the peel may stop short of them.
        score, last, kept = _score(removed, total, state), cell - stride, cell
        while counts[last] == 0:
            last -= stride
    with_ties = _score(removed + counts[cell], total + sums[cell], state)
    if cell != end and with_ties > score:
        score, last, kept = with_ties, cell, cell + stride
        while counts[kept] == 0:
            kept += stride
    return score, last, kept


@kernel
def _levels(counts: Ints, sums: Floats, squares: float, state: State) -> tuple[float, Ints]:
    """The best peel of a category: its score and its levels.

    Of few levels it is one. Of many, some are low by chance alone, so their means are first drawn to
    the box's mean as far as the spread between them warrants; then the lowest `k` rows' worth leave.
    """
    n, mean, k, least = state
    levels, n_levels, score, best = np.empty(len(counts), np.int64), 0, -np.inf, 0
    explained = crowding = 0.0
    for level in range(len(counts)):
        count = _as_int64(counts[level])
        if count:
            explained += (sums[level] - count * mean) ** 2 / count
            crowding += count * count / n
            own = _score(count, sums[level], state)
            if own > score:
                score, best = own, n_levels
            levels[n_levels] = level
            n_levels += 1
    if n_levels <= FEW_LEVELS:
        return score, levels[best : best + 1]

    within = max(squares - n * mean * mean - explained, 0.0) / (n - n_levels)
    by_chance = within * (n_levels - 1 + 2 * np.sqrt(2 * (n_levels - 1)))
    if n == n_levels or explained <= by_chance + 1e-12:
        return -np.inf, levels[:0]
    prior_rows = within * (n - crowding) / (explained - by_chance)
    offsets, chosen = np.empty(n_levels), np.empty(n_levels, np.int64)
    for place, level in enumerate(levels[:n_levels]):
        offsets[place] = (sums[level] - counts[level] * mean) / (counts[level] + prior_rows)
    n_chosen, removed, total = 0, 0, 0.0
    for place in np.argsort(offsets):
        count = counts[levels[place]]
        if removed >= k or offsets[place] >= 0 or n - removed - count < least:
            break
        chosen[n_chosen] = levels[place]
        n_chosen, removed, total = n_chosen + 1, removed + count, total + count * (mean + offsets[place])
    return _score(removed, total, state), chosen[:n_chosen]
