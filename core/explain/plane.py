"""One or two columns laid out for a picture: where rows sit, and at which values a model is asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core import wording
from core.arrays import Array, Floats, Mask
from core.data.dataset import Dataset
from core.data.schema import Column
from core.data.statements import statement

MOST_LEVELS = 12
_ROWS_READ = 20_000
_NEIGHBOURS = 600
_REACH = 0.25
"""As a share of an axis. A row this far from a cell counts a sixteenth as much as one in the cell."""


@dataclass(frozen=True, eq=False)
class Axis:
    """A position on the axis is a number itself, a date in milliseconds, or a level's place in `values`."""

    column: Column
    values: Floats
    """The encoded values that are drawn: an even grid, or the most common levels (NaN for missing)."""
    edges: Floats
    """The positions between which each of `values` is drawn."""

    @classmethod
    def over(cls, column: Column, values: Floats, steps: int = 60) -> "Axis":
        """An axis over the column's encoded `values`. It leaves out far outliers and rare levels."""
        values = values[:: len(values) // _ROWS_READ + 1]
        if column.is_category:
            levels, counts = np.unique(values, return_counts=True)
            shown = np.sort(levels[np.argsort(-counts, kind="stable")[:MOST_LEVELS]])
            return cls(column, shown, np.arange(-0.5, len(shown), dtype=np.float64))
        present = values[~np.isnan(values)]
        least, low, high, most = np.quantile(present, [0, 0.01, 0.99, 1]) if len(present) else np.zeros(4)
        reach = (high - low) / 2 or np.inf
        low, high = least if least >= low - reach else low, most if most <= high + reach else high
        scale = _scale(column)
        if low == high or (column.whole and high - low < steps):
            grid = np.arange(np.floor(low), np.ceil(high) + 1) if low < high else np.array([low])
            return cls(column, grid, np.append(grid - 0.5, grid[-1] + 0.5) * scale)
        grid, half = np.linspace(low, high, steps), (high - low) / (steps - 1) / 2
        return cls(column, grid, np.append(grid - half, high + half) * scale)

    @property
    def centres(self) -> Floats:
        return (self.edges[:-1] + self.edges[1:]) / 2

    def position(self, values: Floats) -> Floats:
        """Where encoded values sit; NaN for a level that is not drawn, or a missing number."""
        if not self.column.is_category:
            return values * _scale(self.column)
        places = np.full(len(self.column.levels) + 2, np.nan)
        places[np.fmin(self.values, len(places) - 1).astype(np.intp)] = self.centres
        return places[np.fmin(values, len(places) - 1).astype(np.intp)]

    def distances(self, values: Floats) -> Floats:
        """Cells by encoded `values`, as shares of the axis. Another level, or no position, is a whole axis away."""
        gaps = np.abs(self.centres[:, None] - self.position(values))
        shares = gaps if self.column.is_category else gaps / (np.ptp(self.edges) or 1)
        return np.fmin(shares, 1)


def _scale(column: Column) -> float:
    return 1000.0 * column.unit if column.kind == "date" else 1.0


@dataclass(frozen=True, eq=False)
class Plane:
    """A slice through the predictors: `axes` vary, and every other column stays at `anchor`."""

    axes: tuple[Axis, ...]
    anchor: Floats
    cells: Floats | None = None
    """If the other columns follow the rows instead of staying at `anchor`: an encoded row for each cell."""
    empty: Mask | bool = False
    """The cells, in `shape`, that lie beyond the rows, and so have none to follow."""

    @classmethod
    def through(cls, data: Dataset, columns: Sequence[int], steps: int | None = None) -> "Plane":
        """The slice along one or two columns, at the typical values of the rest."""
        steps = steps or (200 if len(columns) == 1 else 60)
        return cls(tuple(Axis.over(data.schema[j], data.X[:, j], steps) for j in columns), typical_row(data))

    def following(self, data: Dataset) -> "Plane":
        """The same axes, where at each cell the other columns are typical of the rows drawn near it.

        A flat slice can miss a whole class, whose dots then lie on another's colour. This one bends to pass
        through the rows, so the prediction behind a dot is for a row much like it.
        """
        if len(self.axes) == len(data.schema):
            return self
        rows, cells = data.sample(_NEIGHBOURS), self.grid()
        X = rows.X
        squares = [np.square(a.distances(X[:, a.column.index]) / _REACH, dtype=np.float32) for a in self.axes]
        summed = squares[0] if len(squares) == 1 else (squares[1][:, None] + squares[0]).reshape(-1, len(X))
        weights = np.square(np.square(1 / (1 + summed)))
        weights *= rows.w / rows.w.mean()
        weights /= weights.sum(axis=1, keepdims=True)
        for column in data.schema:
            if column.index not in self.columns:
                cells[:, column.index] = _typical_by_weight(column, X[:, column.index], weights)
        return replace(self, cells=cells, empty=~_hull(summed.min(axis=1).reshape(self.shape) <= 0.4**2))

    @property
    def columns(self) -> list[int]:
        return [axis.column.index for axis in self.axes]

    @property
    def shape(self) -> tuple[int, ...]:
        """(x,) or (y, x), as a heatmap takes it."""
        return tuple(len(axis.values) for axis in reversed(self.axes))

    def grid(self) -> Floats:
        """One encoded row for each cell of the picture, x changing fastest."""
        if self.cells is not None:
            return self.cells.copy(order="F")
        X = np.empty((int(np.prod(self.shape)), len(self.anchor)), order="F")
        X[:] = self.anchor
        for j, values in zip(self.columns, np.meshgrid(*(axis.values for axis in self.axes)), strict=True):
            X[:, j] = values.ravel()
        return X

    def surface(self, estimate: Callable[[Floats], Array]) -> Array:
        """`estimate` over the grid, in `shape`, followed by any further dimensions that it returns."""
        values = estimate(self.grid())
        return values.reshape(self.shape + values.shape[1:])

    def caption(self, others: Sequence[Column]) -> str:
        """What the slice holds fixed, naming the first few of `others`; empty if there is no other column."""
        held = [column for column in others if column.index not in self.columns]
        if not held:
            return ""
        if self.cells is not None:
            blank = " (blank where there are none)" if np.any(self.empty) else ""
            return f"At each spot, the prediction takes its other columns from the rows nearby{blank}."
        named = [statement(column, column.show(self.anchor[column.index])) for column in held[:3]]
        rest = ["the other columns are typical"] if len(held) > 3 else []
        return f"A slice where {wording.listing(named + rest)}."


def _hull(near: Mask) -> Mask:
    """The `near` cells and all that lie between them, which makes one plain shape of scattered patches."""
    if near.ndim == 1 or not near.any():
        return np.ones_like(near)
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    along = np.indices(near.shape).reshape(2, -1).T / near.shape @ np.array([np.cos(angles), np.sin(angles)])
    return np.all(along <= along[near.ravel()].max(axis=0) + 1e-9, axis=1).reshape(near.shape)


def _typical_by_weight(column: Column, values: Floats, weights: Floats) -> Floats:
    """For each row of `weights`: the heaviest level, or the value of average rank, which ignores outliers."""
    distinct, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    if column.is_category:
        common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
        return distinct[common[(weights @ np.float32(codes[:, None] == common)).argmax(axis=1)]]
    ordered = np.sort(values[~np.isnan(values)])
    if not len(ordered):
        return np.full(len(weights), np.nan)
    ranks = np.where(np.isnan(values), len(ordered) / 2, (np.cumsum(counts) - counts / 2)[codes])
    return ordered[np.minimum((weights @ np.float32(ranks)).astype(np.intp), len(ordered) - 1)]


def typical_row(data: Dataset) -> Floats:
    """Each column's middle value, or its most common level."""
    step = len(data) // 2_000 + 1
    X, row = data.X[::step], np.full(len(data.schema), np.nan)
    for column in data.schema:
        known = ~np.isnan(X[:, column.index])
        present, weights = X[known, column.index], data.w[::step][known]
        if len(present) and column.is_category:
            row[column.index] = np.bincount(present.astype(np.intp), weights).argmax()
        elif len(present):
            # The upper median.
            row[column.index] = -np.quantile(-present, 0.5, weights=weights, method="inverted_cdf") + 0.0
    return row
