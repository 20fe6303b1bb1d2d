"""A tree's regions on a slice through one or two columns. Their borders are the tree's own cuts."""

import heapq
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.conditions import Condition
from core.data.dataset import Dataset
from core.data.schema import Column, Schema
from core.explain.plane import Axis, Plane, typical_row
from core.tree.split import Split
from core.tree.tree import Tree

MOST_REGIONS = 160
_ORDERING_SPLITS = 40
_LEAST_MISSING = 0.02
"""With a smaller share of a node's values missing, they get no strip in the picture."""


@dataclass(frozen=True)
class Span:
    """A stretch of an axis."""

    start: float
    stop: float
    first: float
    """An encoded value just inside `start`, at which to ask a model."""
    last: float


@dataclass(frozen=True)
class Region:
    node: int
    spans: tuple[list[Span], ...]
    """For each axis. Some levels, or a range with its missing rows, take several."""

    @property
    def is_visible(self) -> bool:
        return all(self.spans)


@dataclass(frozen=True, eq=False)
class Partition:
    plane: Plane
    regions: list[Region]
    """They tile the picture. Each is a leaf's, unless that would make more than `MOST_REGIONS`."""
    selected: Region
    held: list[Column]
    """The columns that the tree tests on this slice besides the axes."""

    @classmethod
    def of(cls, tree: Tree, schema: Schema, plane: Plane, node: int = 0) -> "Partition":
        """`tree` on `plane`, with `node` picked out. The largest nodes are the first to be divided."""
        on_path, held, regions = set(tree.path(node)), dict[int, Column](), list[Region]()
        selected = Region(node, tuple([] for _ in plane.axes))
        waiting = [(0.0, 0, tuple(Condition(axis.column, missing=True) for axis in plane.axes))]
        while waiting:
            _, reached, limits = heapq.heappop(waiting)
            region = Region(reached, tuple(map(spans, plane.axes, limits)))
            if not region.is_visible:
                continue
            selected = region if reached == node else selected
            if tree.is_leaf[reached] or len(regions) + len(waiting) + 1 >= MOST_REGIONS:
                regions.append(region)
                continue
            split = tree.split(reached)
            column = schema[split.column]
            if column.index not in plane.columns:
                held[column.index] = column
            for place in _children_in_view(split, plane):
                child, edge = tree.children(reached)[place], split.condition(place, column)
                narrowed = tuple(
                    each & edge if each.column.index == column.index else each for each in limits
                )
                rank = -np.inf if child in on_path else -float(tree.n_rows[child])
                heapq.heappush(waiting, (rank, child, narrowed))
        return cls(plane, regions, selected, list(held.values()))


def children_of(split: Split, values: Floats) -> Ints:
    """The child, counted from 0, to which `split` sends each encoded value of its column."""
    return Tree.blank(1, replace(split, column=0)).apply(values[:, None]) - 1


def _children_in_view(split: Split, plane: Plane) -> list[int]:
    if split.column not in plane.columns:
        return children_of(split, plane.anchor[[split.column]]).tolist()
    axis = plane.axes[plane.columns.index(split.column)]
    return np.unique(children_of(split, axis.values)).tolist() if axis.column.is_category else [0, 1]


def plane_through(tree: Tree, plane: Plane, node: int, rows: Dataset) -> Plane:
    """`plane`, moved just enough to pass through `node`, whose training `rows` are given."""
    anchor, axes = plane.anchor.copy(), list(plane.axes)
    for condition in tree.rule(node, rows.schema).conditions if len(rows) else ():
        j = condition.column.index
        if j in plane.columns:
            place = plane.columns.index(j)
            if not spans(axes[place], condition):
                axes[place] = Axis.over(condition.column, rows.X[:, j])
        elif not condition.passes(anchor[[j]])[0]:
            anchor[j] = typical_row(rows)[j]
    for place, axis in enumerate(axes):
        nodes = tree.split_order[tree.column[tree.split_order] == axis.column.index]
        if not len(rows) or np.isnan(rows.X[:, axis.column.index]).mean() < _LEAST_MISSING:
            axis = replace(axis, column=replace(axis.column, has_missing=False))
        axes[place] = grouped(axis, [tree.split(each) for each in nodes[:_ORDERING_SPLITS]])
    return Plane(tuple(axes), anchor)


def grouped(axis: Axis, splits: list[Split]) -> Axis:
    """A category's axis with the levels that `splits` keep together next to each other, unless it has a scale."""
    if not axis.column.is_category or axis.column.scale or not splits:
        return axis
    order = np.lexsort([children_of(split, axis.values) for split in reversed(splits)])
    return replace(axis, values=axis.values[order])


def missing_strip(axis: Axis) -> Span | None:
    """Where rows without a number or date are drawn: past the end of the axis."""
    if axis.column.is_category or not axis.column.has_missing:
        return None
    end, length = axis.edges[-1], axis.edges[-1] - axis.edges[0]
    return Span(end + 0.02 * length, end + 0.16 * length, np.nan, np.nan)


def border(axis: Axis, cut: float) -> float:
    """Where a cut is drawn. Each whole number or day owns the half step on either side of it."""
    return float(axis.position(np.array([np.floor(cut) + 0.5 if axis.column.whole else cut]))[0])


def spans(axis: Axis, condition: Condition) -> list[Span]:
    """The stretches of `axis` that meet `condition`."""
    if axis.column.is_category:
        return _level_spans(axis, condition.passes(axis.values))
    start = max(border(axis, condition.low), axis.edges[0])
    stop = min(border(axis, condition.high), axis.edges[-1])
    found = []
    if start < stop:
        first, last = np.array([start, stop]) / axis.position(np.ones(1))
        inner = (np.ceil(first), np.floor(last)) if axis.column.whole else (np.nextafter(first, last), last)
        found.append(Span(start, stop, *inner))
    strip = missing_strip(axis)
    return [*found, strip] if strip and condition.missing else found


def _level_spans(axis: Axis, inside: Mask) -> list[Span]:
    ends = np.flatnonzero(np.diff(np.concatenate([[False], inside, [False]]))).reshape(-1, 2)
    return [Span(axis.edges[a], axis.edges[b], axis.values[a], axis.values[b - 1]) for a, b in ends]
