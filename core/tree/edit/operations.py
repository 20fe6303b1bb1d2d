"""Changing a tree by hand. The trees that come out have the right tests; `measured` gives them figures."""

import heapq
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from core.data.dataset import Dataset
from core.errors import InputError
from core.tree.edit.records import assembled
from core.tree.grow.coded_table import kinds_of
from core.tree.inspect.nodes import GainCurve
from core.tree.inspect.partition import children_of
from core.tree.node_statistics import measured
from core.tree.search.thresholds import round_cut
from core.tree.split import Split
from core.tree.tree import Tree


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


def with_missing(rows: Dataset, split: Split, child: int) -> Split:
    """`split` with missing values sent to `child`, provided that every child then gets a row."""
    split = replace(split, missing=child)
    if len(np.unique(children_of(split, rows.X[:, split.column]))) < split.n_children:
        raise InputError("That would send every row the same way, so the tree was left as it was.")
    return split


def on_curve(rows: Dataset, curve: GainCurve, place: int) -> Split:
    """The split at one point of a gain curve."""
    column = curve.column
    if column.is_category:
        levels = curve.levels[: curve.levels.index(curve.below[place]) + 1]
        made = partial(by_levels, rows, column.index, levels, 0)
    else:
        cut = round_cut(curve.below[place], curve.above[place], kinds_of(rows.schema)[column.index])
        made = partial(by_cut, rows, column.index, cut)
    return made(int(curve.missing[place]) if np.isnan(rows.X[:, column.index]).any() else None)


def by_each_level(rows: Dataset, column: int) -> Split:
    groups = tuple(frozenset([level]) for level in levels_present(rows, column))
    if len(groups) < 2:
        raise InputError(f'These rows have only one level of "{rows.schema[column].name}".')
    return _settled(Split(column, groups=groups), rows, None)


def levels_present(rows: Dataset, column: int) -> list[int]:
    values = rows.X[:, column]
    return np.unique(values[~np.isnan(values)]).astype(int).tolist()


def _settled(split: Split, rows: Dataset, missing: int | None) -> Split:
    """`split` with unseen levels sent to the larger child, and missing values too unless told."""
    values = rows.X[:, split.column]
    larger = int(np.bincount(children_of(split, values[~np.isnan(values)]), minlength=1).argmax())
    split = replace(split, other=larger) if split.groups else split
    return with_missing(rows, split, larger if missing is None else missing)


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
