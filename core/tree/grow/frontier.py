"""Nodes while a tree is being grown, the stack of those that wait to be searched, and the heap of those to be split.

A node owns a range of the list of rows, and splitting it reorders that range. A branch of `m` rows has
at most `2 m - 2` nodes below its top, so each can be given records of its own, and threads that grow separate
branches share no counter.
"""

from typing import Any

import numpy as np

from core.arrays import Array
from core.runtime.compiling import inlined, inner, signed, unsigned
from core.runtime.intrinsics import pick

NODE_RECORD = np.dtype(
    [
        ("score", "f8"),
        ("constant", "i8"),  # A bit for each of the first 64 columns that is known not to vary here.
        ("start", "u4"),
        ("end", "u4"),
        ("child", "u4"),  # Until it is split: the first of the records that are kept for its branch.
        # The rows, or the bins, on either side of the cut. For a category, `below` is its largest child.
        # Until it is searched, `below` is the record under it on the waiting stack.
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
NONE_ABOVE = NONE_WAITING = 2**32 - 1


@inlined
def add_child(records: Array, parent: Any, start: int, end: int) -> None:
    record = records[parent.child + parent.n_children]
    record.start, record.end, record.depth, record.is_split = start, end, parent.depth + 1, False
    record.constant = parent.constant
    parent.n_children += 1


@inlined
def add_waiting(records: Array, place: int, top: int) -> int:
    """Put a record on the stack of those to be searched, unless it has only one row. Gives the stack's new top."""
    record = records[unsigned(place)]
    record.below = top
    return pick(record.end > record.start + 1, place, top)


@inlined
def _goes_first(records: Array, one: int, other: int) -> bool:
    a, b = records[one], records[other]
    return a.start < b.start if abs(a.score - b.score) <= 1e-10 * a.score else a.score > b.score


@inner
def push(queue: Array, size: int, place: int, records: Array) -> None:
    """Add to a heap of `size` records, which has the best score on top."""
    while size and _goes_first(records, place, queue[(size - 1) >> 1]):
        queue[size] = queue[(size - 1) >> 1]
        size = (size - 1) >> 1
    queue[size] = place


@inner
def pop(queue: Array, size: int, records: Array) -> int:
    last = signed(queue[size - 1])
    top, hole = signed(queue[0]), 0
    while 2 * hole + 2 < size:
        child = 2 * hole + 1
        child += child + 2 < size and _goes_first(records, signed(queue[child + 1]), queue[child])
        if _goes_first(records, last, queue[child]):
            break
        queue[hole], hole = queue[child], child
    queue[hole] = last
    return top
