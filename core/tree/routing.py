"""How a node's test is stored, and how rows are sent down a tree."""

from typing import Any

import numpy as np

from core.arrays import Array, Floats
from core.runtime.compiling import entry, inlined, signed, unsigned
from core.runtime.intrinsics import float_order

NODE = np.dtype([("cut", "f8"), ("child", "u4"), ("column", "i2"), ("kind", "u1"), ("missing", "u1")])
"""One node's test. Its children are numbered on from `child`. What `cut` holds depends on `kind`:

LEAF  nothing, and `column` is -1.
CUT   the number up to which rows go to the first child. Missing rows go to child `missing`.
MASK  a whole number whose bits are the levels of the second child. Missing rows go to child `missing`.
LIST  a place in the tree's `routes`, which has there: the number of children, the child of missing rows,
      the child of unlisted levels, the number of listed levels, those levels in order, and the child of each.
"""
PLAIN_NODE = np.dtype("V16")
"""A node as mere bytes, which numpy copies much faster than it does records."""
LEAF, CUT, MASK, LIST = range(4)
LIST_HEADER = 4
MASK_LEVELS = 51
"""A float holds 52 bits of a mask exactly, and one of them stands for unseen levels."""
_WHOLE = 2.0**52
"""Adding this to a smaller whole number puts that number in the float's low bits, with no conversion."""
MAX_COLUMNS = 2**15 - 1
BLOCK = 2048
"""Rows that go down together. Their values stay in the cache from one tree to the next."""


@inlined
def _listed_child(routes: Array, at: int, value: float) -> int:
    if np.isnan(value):
        return routes[at + 1]
    count = routes[at + 3]
    place, width = at + LIST_HEADER, count
    while width > 1:
        half = width >> 1
        place += half * (routes[place + half] <= value)
        width -= half
    return routes[place + count] if count and routes[place] == value else routes[at + 2]


@inlined
def child_of(node: Any, routes: Array, value: float) -> int:
    """Where a row goes from `node`, which is no leaf, if it has `value` in the node's column."""
    if node.kind == LIST:
        return unsigned(node.child + _listed_child(routes, int(node.cut), value))
    if np.isnan(value):
        return unsigned(node.child + node.missing)
    # Both kinds of test are worked out, since which one a row meets next is unpredictable.
    answers = 2 * (float_order(node.cut + _WHOLE) >> (float_order(value + _WHOLE) & 63)) + (value > node.cut)
    return unsigned(node.child + ((answers >> ((node.kind - CUT) & 1)) & 1))


@inlined
def step_down(
    nodes: Array, routes: Array, features: Floats, first: int, reached: Array, moving: Array, count: int
) -> None:
    """Take the rows `first + moving[:count]` from the inner nodes that they have `reached` to their leaves.

    `features` is columns by rows. All rows take one step before any takes the next. The steps are then independent
    and free of branches, so the processor overlaps them, where row by row it would mispredict every other branch.
    """
    while count:
        kept = unsigned(0)
        for place in range(count):
            i = moving[place]
            node = nodes[reached[i]]
            child = child_of(node, routes, features[unsigned(node.column), unsigned(first + i)])
            reached[i] = child
            moving[kept] = i
            kept += unsigned(nodes[child].kind != LEAF)
        count = signed(kept)


@entry
def find_leaves(nodes: Array, routes: Array, features: Floats, leaves: Array, moving: Array) -> None:
    for first in range(0, len(leaves), BLOCK):
        reached = leaves[first : first + BLOCK]
        for i in range(len(reached)):
            reached[i], moving[i] = 0, i
        step_down(nodes, routes, features, first, reached, moving, len(reached) * (nodes[0].kind != LEAF))


def column_major(X: Floats) -> Floats:
    """`X` as the kernels read it: columns by rows. The usual, column-major `X` is not copied."""
    return np.require(X.T, np.float64, ["C", "W"])
