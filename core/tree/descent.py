"""Sending a block of rows down a tree: as bitsets through the nodes that many reach, and then row by row.

Testing all 64 rows of a word costs as much as two or three steps of a single row.
"""

from typing import Any

import numpy as np

from core.arrays import Array, Floats
from core.runtime.bitsets import (
    LISTING_SLACK,
    WORD,
    assign,
    bit_count,
    bits_among,
    bits_at_most,
    bits_over,
    list_rows,
)
from core.runtime.compiling import inlined, signed, unsigned
from core.runtime.intrinsics import float_order
from core.tree.routing import BLOCK, CUT, LEAF, LIST, LIST_HEADER, MASK, step_down

_ROWS_A_WORD = 2
"""With fewer at a node, its rows go on one by one."""
_MOST_WAITING = 32
_NODE, _N_ROWS, _WORDS = range(3)
"""A waiting node's number, its count of rows, and where their bitset starts."""

Scratch = tuple[Array, Array, Array]


def new_scratch() -> Scratch:
    """Each row's leaf, a list of rows, and the stack of waiting nodes."""
    stack = np.empty((_MOST_WAITING, _WORDS + BLOCK // WORD), np.int64)
    return np.empty(BLOCK, np.uint32), np.empty(BLOCK + LISTING_SLACK, np.uint32), stack


@inlined
def _passes(node: Any, routes: Array) -> int:
    """How many times `_test` would read the column. It cannot test for more than two children."""
    if node.kind != LIST:
        return 1
    at = int(node.cut)
    if routes[at] > 2 or routes[at + 3] == 0:
        return BLOCK
    return (routes[at + LIST_HEADER + routes[at + 3] - 1] >> 7) + 1


@inlined
def _test(node: Any, routes: Array, features: Floats, start: int, count: int, second: Array) -> None:
    """Set `second` to the rows that would go to the second child, of `count` from the flat index `start`."""
    last, cut, missing = start + count - WORD, node.cut, signed(node.missing)
    if node.kind == CUT:
        for word in range(len(second)):
            at = min(start + WORD * word, last)
            second[word] = ~bits_at_most(features, at, cut) if missing else bits_over(features, at, cut)
        return
    place = past = other = lowest = signed(0)
    levels = float_order(cut + 2.0**52)
    if node.kind != MASK:
        at = int(cut)
        missing, other, place = signed(routes[at + 1]), signed(routes[at + 2]), at + LIST_HEADER
        past = place + routes[at + 3]
    for word in range(len(second)):
        is_known = bits_at_most(features, min(start + WORD * word, last), np.inf)
        second[word] = (is_known & -other) | (~is_known & -missing)
    while True:
        if node.kind != MASK:
            lowest, levels = signed(routes[place]), 0
            while place < past and routes[place] < lowest + WORD:
                levels |= signed(routes[place + routes[int(cut) + 3]] != other) << (routes[place] - lowest)
                place += 1
        for word in range(len(second)):
            second[word] ^= bits_among(features, min(start + WORD * word, last), lowest, levels)
        if place == past:
            return


@inlined
def find_block_leaves(
    nodes: Array, routes: Array, features: Floats, first: int, count: int, scratch: Scratch
) -> None:
    """Set `scratch[0]` to the leaves of `count` rows from `first` on. `features` is columns by rows."""
    reached, moving, stack = scratch
    n_words, last, n_moving = (count + WORD - 1) // WORD, max(count - WORD, 0), signed(0)
    stack[0, _NODE], stack[0, _N_ROWS], top = 0, count, 0
    for word in range(n_words):
        stack[0, _WORDS + word] = -1
    # The last word ends at the last row, so it leaves out those that the word before it has.
    spare = -count & (WORD - 1)
    stack[0, _WORDS + n_words - 1] = -1 << spare if count >= WORD else (1 << count) - 1
    while top >= 0:
        number, n_rows, own = stack[top, _NODE], stack[top, _N_ROWS], stack[top, _WORDS : _WORDS + n_words]
        node = nodes[number]
        is_busy = node.kind != LEAF and n_rows > _ROWS_A_WORD * n_words * _passes(node, routes)
        if is_busy and count >= WORD and top + 1 < _MOST_WAITING:
            second, n_second = stack[top + 1, _WORDS : _WORDS + n_words], 0
            _test(node, routes, features, node.column * features.shape[1] + first, count, second)
            for word in range(n_words):
                bits = own[word] & second[word]
                own[word], second[word], n_second = own[word] ^ bits, bits, n_second + bit_count(bits)
            stack[top, _NODE], stack[top, _N_ROWS] = node.child, n_rows - n_second
            stack[top + 1, _NODE], stack[top + 1, _N_ROWS] = node.child + 1, n_second
            top += 1
            continue
        top -= 1
        if node.kind == LEAF and n_rows > n_words:
            for word in range(n_words):
                assign(reached, min(WORD * word, last), own[word], number)
        elif n_rows:
            past = n_moving
            for word in range(n_words):
                past = list_rows(own[word], min(WORD * word, last), moving, past)
            for place in range(n_moving, past):
                reached[moving[unsigned(place)]] = number
            n_moving = n_moving if node.kind == LEAF else past
    step_down(nodes, routes, features, first, reached, moving, n_moving)
