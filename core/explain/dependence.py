"""Partial dependence: the average estimate when every row is given the same value of one or two columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core import wording
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.data.weighting import histogram
from core.explain.plane import Axis
from core.explain.rerouting import grid_totals
from core.explain.tree_sum import tree_sum_of
from core.model import Model
from core.runtime.threads import Progress, quiet

MOST_CURVES = 60
_STEPS = {1: 50, 2: 24}
_MOST_ROWS, _MOST_ROWS_ASKED_ON_A_MAP = 400, 100
"""A sum of trees takes a whole grid at once. Any other model is asked for each cell of each row."""
_MOST_BATCH_ROWS = 200
_MOST_NUMBERS = 2_000_000
"""How many numbers one batch of rows may take up."""


@dataclass(frozen=True, eq=False)
class Dependence:
    axes: tuple[Axis, ...]
    average: Floats
    """The mean estimates, shaped (x, width) or (y, x, width), as `Plane.surface` gives them."""
    curves: Floats
    """The number or the chance of the class of interest for some single rows, shaped (rows, [y,] x)."""
    when_missing: float | None
    """The average of the curves with no value in the column, for one number or date that has gaps."""
    counts: Ints
    """How many of all the rows lie at each value of the first axis."""
    n_rows: int
    n_available: int

    def note(self) -> str:
        """What was averaged over."""
        rows = wording.count(self.n_available, "row")
        sample = f"a sample of {self.n_rows:,} of the {rows}" if self.n_rows < self.n_available else rows
        names = wording.listing([axis.column.name for axis in self.axes])
        return f"An average over {sample}, changing only {names} in each."


def partial_dependence(
    model: Model, data: Dataset, columns: Sequence[int], seed: int = 0, progress: Progress = quiet
) -> Dependence:
    """The dependence on one or two `columns`, over a sample of `data`."""
    axes = tuple(Axis.over(data.schema[j], data.X[:, j], _STEPS[len(columns)]) for j in columns)
    rows = data.sample(
        _MOST_ROWS if len(axes) == 1 or tree_sum_of(model) else _MOST_ROWS_ASKED_ON_A_MAP, seed
    )
    # The curves come from the first rows, which in a sorted table would all be alike.
    shuffled = rows.take(np.random.default_rng(seed).permutation(len(rows)))
    average, curves = average_over(model, shuffled.X, axes, progress, shuffled.weights)
    counts = histogram(data, axes[0].position(data.X[:, columns[0]]), axes[0].edges)
    when_missing, column = None, axes[0].column
    if len(axes) == 1 and column.has_missing and not column.is_category:
        _, without = average_over(model, shuffled.X, [replace(axes[0], values=np.array([np.nan]))])
        when_missing = shuffled.mean(without[:, 0])
    shown = curves[:MOST_CURVES].copy()
    return Dependence(axes, average, shown, when_missing, counts, rows.n_cases(), data.n_cases())


def average_over(
    model: Model, X: Floats, axes: Sequence[Axis], progress: Progress = quiet, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    """The mean estimates of the rows `X` over the grid of `axes`, and each row's own curve or surface."""
    shape = tuple(len(axis.values) for axis in reversed(axes))
    total, curves = np.zeros((*shape, model.outcome.width)), np.empty((len(X), *shape))
    done, weights = 0, np.ones(len(X)) if weights is None else weights
    for batch in _on_grid(model, X, axes):
        # Sums that cancel can leave a chance a hair outside its range.
        estimates = (batch.clip(0, 1) if model.outcome.is_class else batch).reshape(-1, *total.shape)
        total += np.tensordot(weights[done : done + len(estimates)], estimates, 1)
        curves[done : done + len(estimates)] = estimates[..., model.outcome.positive]
        done += len(estimates)
        progress(done / len(X))
    return total / weights.sum(), curves


def _on_grid(model: Model, X: Floats, axes: Sequence[Axis]) -> Iterator[Floats]:
    """For a batch of rows at a time, the estimates for each row and cell, x changing fastest."""
    columns, grids = [axis.column.index for axis in axes], [axis.values for axis in axes]
    cells = [values.ravel() for values in np.meshgrid(*grids)]
    trees = tree_sum_of(model)
    width = max(model.outcome.width, 1 if trees else X.shape[1])
    step = int(np.clip(_MOST_NUMBERS // (len(cells[0]) * width), 1, _MOST_BATCH_ROWS))
    for start in range(0, len(X), step):
        rows = X[start : start + step]
        if trees:
            yield trees.estimates(grid_totals(trees, rows, columns, grids).reshape(-1, trees.width))
            continue
        stacked = np.repeat(rows.T, len(cells[0]), axis=1).T
        for column, values in zip(columns, cells, strict=True):
            stacked[:, column] = np.tile(values, len(rows))
        yield model.estimate(stacked)
