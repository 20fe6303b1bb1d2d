"""What pushed one row's prediction up or down: Shapley values, in the outcome's own units."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core import wording
from core.arrays import Floats
from core.data.dataset import Dataset
from core.data.schema import Column
from core.data.statements import statement
from core.explain.tree_shap import tree_shap
from core.explain.tree_sum import TreeSum, tree_sum_of
from core.model import Model
from core.runtime.threads import Progress, quiet
from core.validation.metrics import Z, row_losses

_SLOPE_POINTS = 400
_ROWS_SEARCHED = 5_000
_MOST_PREDICTIONS = 12_000
_MOST_NUMBERS = 2_000_000
"""How many numbers one batch of rows may take up."""


@dataclass(frozen=True)
class Push:
    column: Column
    value: float
    """The row's own encoded value."""
    amount: float
    margin: float = 0.0
    """Half the width of the 95% interval, where `amount` is estimated by sampling."""

    @property
    def text(self) -> str:
        """ "age is 9"."""
        return statement(self.column, "missing" if np.isnan(self.value) else self.column.show(self.value))


@dataclass(frozen=True)
class Contributions:
    """`start` and the pushes add up to `prediction`: a number, or the chance of the class of interest."""

    start: float
    prediction: float
    pushes: tuple[Push, ...]
    """One for every column, the largest first."""
    exact: bool
    note: str
    """How they were worked out, for the reader."""


def contributions(
    model: Model, data: Dataset, row: Floats, seed: int = 0, progress: Progress = quiet
) -> Contributions:
    """The pushes for one encoded `row`. The training rows, `data`, stand for "not knowing" a column."""
    if trees := tree_sum_of(model):
        start, amounts = _from_trees(trees, row, model.outcome.positive, progress, data.weights is not None)
        margins = np.zeros(len(row))
        note = "The pushes are worked out exactly from the trees (TreeSHAP)"
        units = "percentage points" if model.outcome.is_class else "the outcome's units"
        note += f", as scores, and then converted to {units}." if trees.link else "."
    else:
        n_pairs = int(np.clip(_MOST_PREDICTIONS // (2 * len(row) + 2), 16, 400))
        start, amounts, margins = sampled_shapley(model, data.X, row, n_pairs, seed, progress, data.weights)
        note = (
            "The pushes are estimated by sampling (Shapley values): the row's values were put one by one, "
            f"in random order, into {wording.count(n_pairs, 'draw')} from the table's rows."
        )
    pushes = [Push(*each) for each in zip(model.schema, row, amounts, margins, strict=True)]
    pushes.sort(key=lambda push: -abs(push.amount))
    return Contributions(start, float(model.interest(row[None])[0]), tuple(pushes), trees is not None, note)


def _from_trees(
    trees: TreeSum, row: Floats, positive: int, progress: Progress, by_weight: bool
) -> tuple[float, Floats]:
    link = trees.link
    if link is None:
        start, pushes = tree_shap(trees, row, positive, progress, by_weight)
        return float(start[positive]), pushes[:, positive]
    return through_link(
        lambda scores: link(scores)[:, positive], *tree_shap(trees, row, None, progress, by_weight)
    )


def through_link(link: Callable[[Floats], Floats], start: Floats, pushes: Floats) -> tuple[float, Floats]:
    """Pushes on scores as pushes on `link(scores)`, by its mean slope from the start to the prediction.

    With one score this multiplies all pushes by the same number, so their signs and ratios stay as they are.
    """
    way = start + (np.arange(_SLOPE_POINTS)[:, None] + 0.5) / _SLOPE_POINTS * pushes.sum(axis=0)
    slopes = [(link(way + nudge) - link(way - nudge)).mean() / 2e-5 for nudge in 1e-5 * np.eye(len(start))]
    amounts = pushes @ slopes
    first, last = link(np.array([start, start + pushes.sum(axis=0)]))
    # What the numerical slope leaves over is shared out, so that the pushes still add up.
    left_over = (last - first - amounts.sum()) / (np.abs(amounts).sum() or 1.0)
    return float(first), amounts + left_over * np.abs(amounts)


def notable_rows(model: Model, data: Dataset) -> dict[str, int]:
    """The places of a few rows worth explaining, by name, from evenly spaced rows of a large table."""
    places = np.arange(0, len(data), len(data) // _ROWS_SEARCHED + 1)
    rows = data.take(places)
    estimates = model.estimate(rows.X)
    ranked = places[np.argsort(estimates[:, data.outcome.positive], kind="stable")]
    return {
        "A high prediction": int(ranked[-1]),
        "A middling one": int(ranked[len(ranked) // 2]),
        "A low one": int(ranked[0]),
        "A bad miss": int(places[row_losses(data.outcome, rows.y, estimates).argmax()]),
    }


def sampled_shapley(
    model: Model,
    background: Floats,
    row: Floats,
    n_pairs: int,
    seed: int,
    progress: Progress = quiet,
    weights: Floats | None = None,
) -> tuple[float, Floats, Floats]:
    """The start, each column's push and its margin, from `n_pairs` background rows.

    Each is turned into `row` one column at a time, in a random order and then in its reverse, which
    cancels the sampling error of any interaction between two columns.
    """
    rng, n_columns = np.random.default_rng(seed), len(row)
    if weights is None:
        # A small table is gone through whole before any row is drawn again.
        drawn = np.resize(rng.choice(len(background), min(n_pairs, len(background)), replace=False), n_pairs)
    else:
        drawn = rng.choice(len(background), n_pairs, p=weights / weights.sum())
    turns = rng.random((n_pairs, n_columns)).argsort(axis=1)
    turns = np.concatenate([turns, n_columns - 1 - turns])
    origins = np.tile(background[drawn], (2, 1))
    steps = np.arange(n_columns + 1)[:, None]
    walks = np.empty((len(turns), n_columns + 1))
    batch = max(_MOST_NUMBERS // (len(steps) * max(n_columns, model.outcome.width)), 1)
    for first in range(0, len(turns), batch):
        some = slice(first, first + batch)
        mixed = np.where(turns[some, None] < steps, row, origins[some, None]).reshape(-1, n_columns)
        walks[some] = model.interest(np.asfortranarray(mixed)).reshape(-1, n_columns + 1)
        progress(min((first + batch) / len(turns), 1))
    moves = np.take_along_axis(np.diff(walks, axis=1), turns, axis=1).reshape(2, n_pairs, -1).mean(axis=0)
    return float(walks[:, 0].mean()), moves.mean(axis=0), Z * moves.std(axis=0, ddof=1) / n_pairs**0.5
