"""Rows that are the sum of the rows above them, found by arithmetic alone, whatever they are called.

A row can equal such a sum by chance, so each match is scored by roughly the number of decimal digits of
coincidence that it would take: the significant digits that agree, and more if the row dwarfs its addends.
"""

from collections.abc import Collection

import numpy as np

from core.arrays import Floats, Ints, Mask

FOOT = 8
"""So many rows may follow a grand total: averages, targets, signatures."""
_TOLERANCE = 2e-3
"""Rounded figures do not add up exactly."""
_LEAST_SCORE = 2
_SURE_AT_FOOT, _SURE_ANYWHERE = 3, 6
"""What the totals of one level must score in all, beyond `_LEAST_SCORE` each."""


def find_totals(numbers: Floats, odd_rows: Collection[int] = ()) -> tuple[Ints, int | None]:
    """The rows of `numbers` that are subtotals or totals; and the grand total among them, if it is at the foot.

    `odd_rows` are unlike the others in some further way, which counts as evidence.
    """
    left, grand = np.arange(len(numbers)), None
    while level := _one_level(numbers[left], np.isin(left, list(odd_rows))):
        is_grand = len(level) == 1 and level[0] >= max(len(left) - 1 - FOOT, len(left) / 2)
        grand = int(left[level[0]]) if is_grand else grand
        left = np.delete(left, level)
    return np.setdiff1d(np.arange(len(numbers)), left), grand


def _one_level(numbers: Floats, is_odd: Mask) -> list[int]:
    """Successive rows that each sum the rows since the one before."""
    found: list[int] = []
    start, surplus = 0, 0.0
    while match := _next_total(numbers, start, may_skip=bool(found)):
        skipped, row, score = match
        if skipped == 2 and np.array_equal(numbers[start], numbers[start + 1], equal_nan=True):
            found.append(start + 1)  # The subtotal of a group of one row.
        found.append(row)
        start, surplus = row + 1, surplus + score - _LEAST_SCORE * (not is_odd[row])
    is_at_foot = start >= max(len(numbers) - FOOT, len(numbers) / 2)
    return found if surplus >= (_SURE_AT_FOOT if is_at_foot else _SURE_ANYWHERE) else []


def _next_total(numbers: Floats, start: int, may_skip: bool) -> tuple[int, int, float] | None:
    """How many rows were skipped before its addends (totals of a higher level), the row, and its score."""
    best = None
    for length in (100, 5_000, len(numbers)):  # Most groups are short, so look nearby first.
        for skipped in range(3 if may_skip else 1):
            scores = _scores(numbers[start + skipped : start + length])
            if scores.max(initial=0) >= (best[2] + 1 if best else _LEAST_SCORE):
                best = skipped, start + skipped + int(scores.argmax()), float(scores.max())
        if start + length >= len(numbers) or (best and best[2] >= _LEAST_SCORE + _SURE_AT_FOOT):
            break
    return best


def _scores(numbers: Floats) -> Floats:
    """For each row, the score of its being the sum of all rows before it."""
    values = np.nan_to_num(numbers, posinf=0, neginf=0)
    own = values[1:]
    with np.errstate(all="ignore"):
        error = np.abs(np.cumsum(values, axis=0)[:-1] / own - 1)
        fits = (error < _TOLERANCE) & (np.cumsum(values != 0, axis=0)[:-1] > 1)
        fits[1:] &= ~(
            error[:-1] < 10 * _TOLERANCE
        )  # In a doubling series each row is the sum of all before it.
        rows, columns = np.nonzero(fits)
        matched = np.abs(own[rows, columns])
        times_largest = matched / np.maximum.accumulate(np.abs(values), axis=0)[rows, columns]
        digits = np.minimum(_significant_digits(matched), -np.log10(error[rows, columns]))
    digits += np.maximum(2 * np.log2(times_largest) - 2, 0)
    # Columns in proportion match together, and count once.
    _, independent = np.unique(rows + 1j * times_largest.round(9), return_index=True)
    scores = np.bincount(rows[independent] + 1, digits[independent], len(numbers))
    # Among many columns a few match by chance; but a real total may hold rates and averages too.
    is_broad = 2 * np.bincount(rows + 1, minlength=len(numbers)) >= np.isfinite(numbers).sum(axis=1)
    is_broad[rows[times_largest >= 3] + 1] = True
    return scores * is_broad


def _significant_digits(values: Floats) -> Ints:
    """Up to six, trailing zeros aside."""
    mantissas = np.round(values / 10 ** (np.floor(np.log10(values)) - 5))
    return 6 - sum(mantissas % 10**power == 0 for power in range(1, 6)) + np.zeros(len(values), np.intp)
