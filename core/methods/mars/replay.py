"""The search, to be watched: the fit at each step of the path, and one knot moved along a column."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.explain.plane import Axis, Plane
from core.methods.mars.model import MarsModel
from core.methods.mars.terms import design
from core.runtime.threads import Progress, quiet
from core.validation.crossfit import CrossFit
from core.validation.metrics import row_losses
from core.validation.staged_error import mean_loss, pooled

MOST_STEPS = 90
MOST_KNOTS = 48
MOST_ROWS = 20_000


def replay(model: MarsModel, plane: Plane, progress: Progress = quiet) -> dict[int, Floats]:
    """The least-squares estimates over `plane`, by step: all of them, or an even selection of a long path."""
    path = model.path
    spread = np.linspace(0, len(path.steps) - 1, min(len(path.steps), MOST_STEPS)).round().astype(int)
    steps = sorted({*spread.tolist(), len(path.sizes) - 1, model.step})
    basis, surfaces = design(path.terms, plane.grid()), {}
    for done, step in enumerate(steps):
        progress(done / len(steps))
        surfaces[step] = _estimates(model, basis, step).reshape(*plane.shape, -1)
    return surfaces


def unseen_errors(cross: CrossFit, sizes: Ints) -> Floats:
    """The squared error of each fold's formula, cut back to each of `sizes` terms, as a share of guessing's."""

    def loss(rows: Dataset, estimates: Floats) -> float:
        return rows.mean(row_losses(rows.outcome, rows.y, estimates))

    def by_size(model: MarsModel, rows: Dataset) -> Floats:
        basis = design(model.path.terms, rows.X)
        return np.array([loss(rows, _estimates(model, basis, model.path.step_with(size))) for size in sizes])

    losses = pooled(cross, len(sizes), by_size, mean_loss)
    return losses / (loss(cross.judged, cross.guesses) or np.nan)


def _estimates(model: MarsModel, basis: Floats, step: int) -> Floats:
    path, outcome = model.path, model.outcome
    estimates = basis[:, path.steps[step].kept] @ path.coefficients(step)
    if outcome.width == 2:
        estimates = np.where(np.arange(2) == outcome.positive, estimates, 1 - estimates)
    return estimates.clip(0, 1) if outcome.is_class else estimates


@dataclass(frozen=True, eq=False)
class KnotTrials:
    """A line with one bend, fitted to one column alone, for each of several knots."""

    axis: Axis
    knots: Floats
    heights: Floats
    """By knot: the fit at the axis's first value, at the knot, and at its last value."""
    explained: Floats
    """By knot: the share of the variation that the fit explains."""
    straight: float
    """The share that a line without a bend explains."""
    n_rows: int


def bendable_columns(data: Dataset) -> list[int]:
    """The numbers and dates with enough different values for a bend."""
    X = data.sample(2_000).X
    numeric = (column.index for column in data.schema if not column.is_category)
    return [j for j in numeric if len(np.unique(X[~np.isnan(X[:, j]), j])) >= 3]


def most_bent(data: Dataset, columns: list[int]) -> int:
    """Of `columns`, the one where a bend adds most to a straight line."""
    rows = data.sample(2_000)
    trials = {j: try_knots(rows, j) for j in columns}
    return max(columns, key=lambda j: trials[j].explained.max() - trials[j].straight)


def try_knots(data: Dataset, column: int) -> KnotTrials:
    rows = data.sample(MOST_ROWS)
    axis = Axis.over(data.schema[column], rows.X[:, column], MOST_KNOTS + 2)
    first, last = axis.values[[0, -1]]
    knots = axis.values[1:-1] if len(axis.values) > 2 else np.array([(first + last) / 2])
    inside = (rows.X[:, column] >= first) & (rows.X[:, column] <= last)
    width, y = (last - first) or 1.0, rows.interest[inside]
    mean, roots = rows.mean(rows.interest, inside), np.sqrt(rows.w[inside])
    x, unit = (rows.X[inside, column] - first) / width, np.abs(y - mean).max() or 1.0
    centred = (y - mean) / unit * roots

    def fitted(*columns: Floats) -> tuple[Floats, float]:
        basis = np.column_stack([np.ones(len(x)), *columns]) * roots[:, None]
        coefficients = np.linalg.lstsq(basis, centred)[0]
        return coefficients, float(((basis @ coefficients) ** 2).sum() / ((centred**2).sum() or 1))

    heights, explained = np.empty((len(knots), 3)), np.empty(len(knots))
    for place, knot in enumerate((knots - first) / width):
        (level, down, up), explained[place] = fitted(np.maximum(knot - x, 0), np.maximum(x - knot, 0))
        heights[place] = mean + unit * (level + np.array([down * knot, 0, up * (1 - knot)]))
    return KnotTrials(axis, knots, heights, explained, fitted(x)[1], rows.n_cases(inside))
