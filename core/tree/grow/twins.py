"""Merging twins, the rows that have the same code in every column. No split can part them.

A gain depends only on each child's count, weight and mean, so one row can stand for all its twins while a tree
is grown. Tables of categories and small whole numbers often shrink severalfold.
"""

import numpy as np

from core.arrays import Array, Floats
from core.runtime.compiling import entry, inlined, unsigned
from core.runtime.kernel_random import splitmix64
from core.tree.grow.coded_table import CodedTable
from core.tree.search.categorical import FREE_LEVELS

_MOST_DISTINCT = 0.7
"""The share of rows above which merging costs more than it saves."""


def first_twins(table: CodedTable, width: int) -> Array:
    """For each row of the codes, the first of its twins. It is empty where rows are not to be merged.

    One mean cannot stand for more than two classes, and the charge for many levels needs each row's deviation.
    """
    n_rows = table.codes.shape[1]
    most = int(_MOST_DISTINCT * n_rows)
    if width <= 2 and table.kinds.max() < FREE_LEVELS:
        firsts, slots = np.empty(n_rows, np.uint32), np.zeros(2 << most.bit_length(), np.uint32)
        if _find_twins(table.codes, most, np.zeros(n_rows, np.uint64), slots, firsts):
            return firsts
    return np.empty(0, np.uint32)


@entry
def _find_twins(codes: Array, most: int, hashes: Array, slots: Array, firsts: Array) -> bool:
    """Fill `firsts`, unless over `most` rows are distinct. `slots` is an empty hash table of rows plus one."""
    for column in range(len(codes)):
        for row in range(len(hashes)):
            hashes[row] = splitmix64(hashes[row] ^ codes[column, row])
    mask = unsigned(len(slots) - 1)
    for row in range(len(hashes)):
        at = hashes[row] & mask
        while slots[at] and not _are_twins(codes, hashes, row, slots[at] - 1):
            at = (at + unsigned(1)) & mask
        if not slots[at]:
            slots[at], most = row + 1, most - 1
            if most < 0:
                return False
        firsts[row] = slots[at] - 1
    return True


@inlined
def _are_twins(codes: Array, hashes: Array, one: int, other: int) -> bool:
    is_same = hashes[one] == hashes[other]
    for column in range(len(codes) * is_same):
        is_same &= codes[column, one] == codes[column, other]
    return bool(is_same)


@inlined
def merge_twins(firsts: Array, rows: Array, y: Floats, weights: Floats, merged: Floats) -> None:
    """Give each first twin the mean, weight and count of its twins among `rows`, in the three rows of `merged`."""
    means, totals, counts = merged[0], merged[1], merged[2]
    for row in range(len(firsts)):
        means[row] = totals[row] = counts[row] = 0.0
    for row in rows:
        first = firsts[row]
        total = totals[first] + weights[row]
        # A running mean is exact where the twins agree, so a pure node stays pure.
        means[first] += (y[row] - means[first]) * (weights[row] / total)
        totals[first], counts[first] = total, counts[first] + 1


@inlined
def part_twins(
    firsts: Array, drawn: Array, counts: Floats, row_ranges: Array, rows: Array, starts: Array, places: Array
) -> None:
    """In the leaves' `rows` and their `row_ranges`, replace each first twin by its twins among `drawn`."""
    starts[0] = at = 0
    while starts[at] < len(drawn):
        places[rows[at]], starts[at + 1] = starts[at], starts[at] + int(counts[rows[at]])
        at += 1
    for leaf in range(len(row_ranges)):
        row_ranges[leaf, 1], row_ranges[leaf, 2] = starts[row_ranges[leaf, 1]], starts[row_ranges[leaf, 2]]
    for row in drawn:
        rows[places[firsts[row]]] = row
        places[firsts[row]] += 1
