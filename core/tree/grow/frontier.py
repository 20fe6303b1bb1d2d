"""Nodes while a tree is being grown, and the queue of those that wait to be split.

A node owns a range of the list of rows, and splitting it reorders that range. A branch of `m` rows has
at most `2 m - 2` nodes below its top, so each can be given records of its own, and threads that grow separate
branches share no counter.
"""

from typing import Any

import numpy as np

from core.arrays import Array
from core.runtime.compiling import inlined, inner, signed

NODE_RECORD = np.dtype(
    [
        ("score", "f8"),
        ("constant", "i8"),  # A bit for each of the first 64 columns that is known not to vary here.
        ("start", "u4"),
        ("end", "u4"),
        ("child", "u4"),  # Until it is split: the first of the records that are kept for its branch.
        # The rows, or the bins, on either side of the cut. For a category, `below` is its largest child.
        ("below", "u4"),
        ("above", "u4"),
        ("depth", "u4"),
        ("column", "i2"),
        ("missing", "u1"),
        ("is_split", "u1"),
        ("n_children", "u4"),
    ]
)
ROOT = 0
NONE_ABOVE = 2**32 - 1


@inlined
def add_child(records: Array, parent: Any, start: int, end: int) -> None:
    record = records[parent.child + parent.n_children]
    record.start, record.end, record.depth, record.is_split = start, end, parent.depth + 1, False
    record.constant = parent.constant
    parent.n_children += 1


@inlined
def _goes_first(records: Array, one: int, other: int) -> bool:
    a, b = records[one], records[other]
    return a.start < b.start if abs(a.score - b.score) <= 1e-10 * a.score else a.score > b.score


@inner
def push(queue: Array, size: int, place: int, records: Array, best_first: bool) -> None:
    """Add to a queue of `size` records: a heap by score, or else a stack, which keeps rows in the cache."""
    while best_first and size and _goes_first(records, place, queue[(size - 1) >> 1]):
        queue[size] = queue[(size - 1) >> 1]
        size = (size - 1) >> 1
    queue[size] = place


@inner
def pop(queue: Array, size: int, records: Array, best_first: bool) -> int:
    last = signed(queue[size - 1])
    if not best_first:
        return last
    top, hole = signed(queue[0]), 0
    while 2 * hole + 2 < size:
        child = 2 * hole + 1
        child += child + 2 < size and _goes_first(records, signed(queue[child + 1]), queue[child])
        if _goes_first(records, last, queue[child]):
            break
        queue[hole], hole = queue[child], child
    queue[hole] = last
    return top
