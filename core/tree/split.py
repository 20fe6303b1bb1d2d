"""A node's test as a Python value: what an editor chooses, and what is put into words."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Array
from core.conditions import Condition
from core.data.schema import Column
from core.tree.routing import CUT, LIST, LIST_HEADER, MASK, MASK_LEVELS, NODE


@dataclass(frozen=True)
class Split:
    column: int
    cut: float = math.inf
    """For a number or date: values up to this go to child 0. Infinity parts present from missing."""
    groups: tuple[frozenset[int], ...] = ()
    """For a category: the level codes of each child."""
    missing: int = 0
    """The child of rows without a value."""
    other: int = 0
    """The child of the levels in no group, unseen ones included."""

    @property
    def n_children(self) -> int:
        return len(self.groups) or 2

    def condition(self, child: int, column: Column) -> Condition:
        """What sends a row to `child`, counted from 0."""
        missing = child == self.missing
        if not self.groups:
            low, high = (self.cut, math.inf) if child else (-math.inf, self.cut)
            return Condition(column, low, high, missing=missing)
        levels = self.groups[child]
        if child == self.other:
            levels |= frozenset(range(len(column.levels) + 1)).difference(*self.groups)
        return Condition(column, levels=levels, missing=missing)

    def encode(self) -> tuple[Array, Array]:
        """The node and the routes of a root with this test."""
        if not self.groups:
            return np.array([(self.cut, 1, self.column, CUT, self.missing)], NODE), np.empty(0, np.int32)
        listed = sorted((level, child) for child, group in enumerate(self.groups) for level in group)
        header = [len(self.groups), self.missing, self.other, len(listed)]
        routes = np.array(header + [level for level, _ in listed] + [child for _, child in listed], np.int32)
        return np.array([(0, 1, self.column, LIST, 0)], NODE), routes

    @classmethod
    def decode(cls, node: np.void, routes: Array) -> "Split":
        cut, _, column, kind, missing = node.item()
        if kind == CUT:
            return cls(column, cut, missing=missing)
        if kind == MASK:
            # The side that takes unseen levels has every high bit, so the other one is the short list.
            other = int(cut) >> MASK_LEVELS
            listed = frozenset(level for level in range(MASK_LEVELS) if (int(cut) >> level) & 1 != other)
            groups = (listed, frozenset[int]()) if other else (frozenset[int](), listed)
            return cls(column, groups=groups, missing=missing, other=other)
        start = int(cut) + LIST_HEADER
        n_children, missing, other, count = routes[int(cut) : start].tolist()
        members: list[list[int]] = [[] for _ in range(n_children)]
        for level, child in routes[start : start + 2 * count].reshape(2, count).T.tolist():
            members[child].append(level)
        return cls(column, groups=tuple(map(frozenset, members)), missing=missing, other=other)
