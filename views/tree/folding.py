"""Which of a tree's nodes are in view: chains of cuts on one column are joined, and weak branches folded."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from core.tree.tree import Tree

_MOST_BANDS = 7
_MOST_SIBLINGS = 7


class Shown(NamedTuple):
    node: int
    parent: int | None
    is_open: bool
    within: tuple[int, ...] = ()
    """The joined nodes between `parent` and it."""
    n_hidden: int = 0
    """If not 0, it stands for this many siblings that are out of view."""


@dataclass(frozen=True, eq=False)
class Folding:
    tree: Tree
    featured: tuple[int, ...] = ()
    """Nodes that the page speaks of. They keep their boxes, and the way to them is the last to be folded."""

    def shown(self, opened: set[int], focus: int = 0) -> Iterator[Shown]:
        """Parents first, and siblings left to right, when the nodes in `opened` show their children."""
        waiting, on_path = [Shown(0, None, 0 in opened)], set(self.tree.path(focus))
        while waiting:
            each = waiting.pop()
            parent, within = each.node, tuple[int, ...]()
            if each.is_open and each.parent is not None and self.is_joined(each.node):
                parent, within = each.parent, (*each.within, each.node)
            else:
                yield each
            if each.is_open:
                waiting += [
                    Shown(child, parent, child in opened and not n_hidden, within, n_hidden)
                    for child, n_hidden in reversed(self._window(each.node, on_path))
                ]

    def is_joined(self, node: int) -> bool:
        """Whether its children stand in its place, as bands in the row of its siblings."""
        return self._cuts_again(node) and self._n_bands(int(self.tree.parents[node])) <= _MOST_BANDS

    def level(self, node: int) -> int:
        return sum(not self.is_joined(each) for each in self.tree.path(node)[:-1])

    def opening_order(self, focus: int, deepest: int, most: int) -> list[int]:
        """The way to `focus`, what is below it, then the rest; strong branches first."""
        tree, order = self.tree, list[int]()
        on_path = set(tree.path(focus))
        ways = [tree.path(node)[:-1] for node in self.featured if not focus and self.level(node) <= deepest]
        first = on_path.union(*ways)
        waiting = [(0, 0.0, 0, 0, focus == 0)]
        while waiting and len(order) < most + len(on_path):
            _, _, node, level, below_focus = heapq.heappop(waiting)
            level += not self.is_joined(node)
            if not tree.is_leaf[node] and level <= deepest:
                order.append(node)
                for child, n_hidden in self._window(node, on_path):
                    near = below_focus or child == focus
                    rank = 0 if child in first else 1 if near else 2
                    if not n_hidden:
                        heapq.heappush(waiting, (rank, -self._below[1][child], child, level, near))
        return order

    def n_leaves(self, node: int) -> int:
        return self._below[0][node]

    def _cuts_again(self, node: int) -> bool:
        tree, parent = self.tree, self.tree.parents[node]
        is_binary = node > 0 and tree.n_children[node] == tree.n_children[parent] == 2
        return bool(is_binary and tree.column[node] == tree.column[parent] and node not in self.featured)

    def _n_bands(self, node: int) -> int:
        """Counted only until there are too many."""
        count, waiting = 1, [node]
        while waiting and count <= _MOST_BANDS:
            count += 1
            waiting += filter(self._cuts_again, self.tree.children(waiting.pop()))
        return count

    def _window(self, node: int, on_path: set[int]) -> list[tuple[int, int]]:
        """The children in view, each with 0; and for those out of view, the next one with their number."""
        children = self.tree.children(node)
        if len(children) <= _MOST_SIBLINGS + 1:
            return [(child, 0) for child in children]
        start = next((each - children.start for each in on_path if each in children), 0)
        start -= start % _MOST_SIBLINGS
        shown = children[start : start + _MOST_SIBLINGS]
        following = shown.stop if shown.stop in children else children.start
        return [(child, 0) for child in shown] + [(following, len(children) - len(shown))]

    @cached_property
    def _below(self) -> tuple[list[int], list[float]]:
        """The leaves in each node's branch, and what its splits gain."""
        counts, gains = self.tree.is_leaf.astype(int).tolist(), self.tree.gains.tolist()
        for node, parent in zip(
            range(len(counts) - 1, 0, -1), self.tree.parents[:0:-1].tolist(), strict=True
        ):
            counts[parent] += counts[node]
            gains[parent] += gains[node]
        return counts, gains
