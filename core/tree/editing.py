"""Changing a tree by hand. The trees that come out have the right tests; `measured` gives them figures."""

import heapq
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from core.arrays import Ints
from core.data.dataset import Dataset
from core.errors import InputError
from core.tree.edits import assembled
from core.tree.measuring import measured
from core.tree.split import Split
from core.tree.structure import Tree


def pruned_at(tree: Tree, node: int) -> Tree:
    return tree.pruned(np.arange(len(tree)) == node)[0]


def split_at(tree: Tree, node: int, split: Split, data: Dataset) -> Tree:
    """`tree` with `split` at `node`. If only the cut or the grouping changes, the branches below stay."""
    width = data.outcome.width
    if tree.is_leaf[node] or (tree.column[node], tree.n_children[node]) != (split.column, split.n_children):
        return tree.grafted(node, Tree.blank(width, split))[0]
    splits = [(each, split if each == node else tree.split(each)) for each in tree.split_order.tolist()]
    moved = assembled(splits, width)
    return moved if tree.is_leaf[tree.children(node)].all() else _without_idle_splits(measured(moved, data))


def _without_idle_splits(tree: Tree) -> Tree:
    """Where all of a node's rows go one way, that child takes the node's place."""
    splits, size = [], 1
    waiting = [(0, 0, 0)]
    while waiting:
        _, old, new = heapq.heappop(waiting)
        reached = [child for child in tree.children(old) if tree.n_rows[child]]
        if len(reached) > 1:
            splits.append((new, tree.split(old)))
            heirs = [(child, size + place) for place, child in enumerate(tree.children(old))]
            size += len(heirs)
        else:
            heirs = [(child, new) for child in reached]
        for child, place in heirs:
            heapq.heappush(waiting, (int(tree.nodes["child"][child]), child, place))
    return assembled(splits, tree.value.shape[1])


def by_cut(rows: Dataset, column: int, cut: float, missing: int | None = None) -> Split:
    """A split of a node's `rows` on a number or date. Missing rows go to the larger child unless told."""
    return _settled(Split(column, float(cut)), rows, missing)


def by_levels(rows: Dataset, column: int, chosen: Collection[int], child: int, missing: int | None) -> Split:
    """A split that sends the `chosen` level codes to `child`, 0 or 1, and the rows' other levels to the other."""
    groups = [frozenset(levels_present(rows, column)).difference(chosen)]
    groups.insert(child, frozenset(chosen))
    return _settled(Split(column, groups=tuple(groups)), rows, missing)


def by_each_level(rows: Dataset, column: int) -> Split:
    groups = tuple(frozenset([level]) for level in levels_present(rows, column))
    if len(groups) < 2:
        raise InputError(f'These rows have only one level of "{rows.schema[column].name}".')
    return _settled(Split(column, groups=groups), rows, None)


def levels_present(rows: Dataset, column: int) -> list[int]:
    values = rows.X[:, column]
    return np.unique(values[~np.isnan(values)]).astype(int).tolist()


def child_sizes(split: Split, rows: Dataset) -> Ints:
    """How many of `rows` each child of `split` would get."""
    return np.bincount(Tree.blank(1, split).apply(rows.X), minlength=split.n_children + 1)[1:]


def _settled(split: Split, rows: Dataset, missing: int | None) -> Split:
    """`split` with a place for missing values and unseen levels, if every child gets a row."""
    sizes = child_sizes(split, rows)
    sizes[split.missing] -= np.isnan(rows.X[:, split.column]).sum()
    larger = int(sizes.argmax())
    split = replace(
        split, missing=larger if missing is None else missing, other=larger if split.groups else 0
    )
    if not child_sizes(split, rows).all():
        raise InputError("That would send every row the same way, so the tree was left as it was.")
    return split


def turns_to(tree: Tree, node: int) -> list[tuple[int, int]]:
    """The way down to `node`: the column and the child at each split. Unlike its number, it outlasts edits."""
    path = tree.path(node)
    return [(int(tree.column[a]), b - tree.children(a).start) for a, b in pairwise(path)]


def follow(tree: Tree, turns: Sequence[tuple[int, int]]) -> int:
    """The node that `turns` lead to, or the last one on the way that this tree has."""
    node = 0
    for column, child in turns:
        if tree.column[node] != column or child >= tree.n_children[node]:
            break
        node = tree.children(node)[child]
    return node
