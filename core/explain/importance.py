"""Permutation importance: how much worse any model predicts when one column's values change rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from core import wording
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.data.schema import Column
from core.explain.rerouting import shuffled_totals
from core.explain.tree_sum import tree_sum_of
from core.model import Model
from core.runtime.threads import Progress, quiet
from core.validation.metrics import row_losses

MOST_ROWS = 5_000
MOST_CELLS, MOST_TREE_CELLS = 150_000, 600_000
"""The budget of predictions: rows times columns times shuffles. In a sum of trees most of them are free."""
_MOST_DESCENTS = 2_000_000
"""Rows times trees."""
_LEAST_ROWS = 300
_MOST_SCORES = 20_000_000


@dataclass(frozen=True)
class Driver:
    column: Column
    rise: float
    """The rise in the mean loss when the column is shuffled, as a share of the loss of guessing."""
    low: float
    high: float
    """The 95% interval for `rise`, over both the draw of the rows and the shuffles."""
    reliable: bool
    """Whether `rise` is above zero by more than chance allows, given how many columns were tried."""


@dataclass(frozen=True)
class Importance:
    drivers: tuple[Driver, ...]
    """Every column, the most important first."""
    guess_loss: float
    """The mean loss of guessing on these rows. `rise` times this is in the units of `row_losses`."""
    n_rows: int
    n_available: int
    n_repeats: int

    @property
    def reliable(self) -> list[Driver]:
        return [driver for driver in self.drivers if driver.reliable]

    def note(self, noun: str = "held-out row") -> str:
        """What was sampled."""
        rows = wording.count(self.n_available, noun)
        sample = f"a sample of {self.n_rows:,} of the {rows}" if self.n_rows < self.n_available else rows
        times = "once" if self.n_repeats == 1 else f"{self.n_repeats} times"
        return f"Each column was shuffled {times} over {sample}."


def permutation_importance(
    model: Model,
    data: Dataset,
    seed: int = 0,
    progress: Progress = quiet,
    most_rows: int = MOST_ROWS,
    most_cells: int | None = None,
) -> Importance:
    """The importance of every column on `data`, which should be rows that the model has not seen.

    A wide table gets fewer rows, and a small one up to five shuffles.
    """
    n_columns = len(data.schema)
    most_cells = most_cells or (MOST_TREE_CELLS if tree_sum_of(model) else MOST_CELLS)
    affordable = min(most_cells // n_columns, _MOST_DESCENTS // _n_trees(model))
    rows = data.sample(min(most_rows, max(affordable, _LEAST_ROWS)), seed)
    n_repeats = int(np.clip(most_cells // (n_columns * len(rows)), 1, 5))
    donors = draw_donors(len(rows), n_repeats, seed)
    y = np.tile(rows.y, n_repeats)
    versions = shuffled(model, rows.X, donors, progress)
    unshuffled = next(versions)
    before = row_losses(rows.outcome, rows.y, unshuffled)
    guesses = np.tile(data.baseline, (len(rows), 1))
    # Rows that all have one outcome leave nothing to guess wrong.
    guess_loss = float(row_losses(rows.outcome, rows.y, guesses).mean()) or 1.0

    def rise(estimates: Floats, n_tried: int) -> tuple[float, float, float, bool]:
        after = row_losses(rows.outcome, y, estimates).reshape(donors.shape)
        return _mean_rise((after - before) / guess_loss, donors, n_tried)

    # No column counts unless all of them do together, which is the same as handing each row another's estimate.
    *_, any_helps = rise(unshuffled[donors.ravel()], 1)
    drivers = []
    for column, estimates in zip(data.schema, versions, strict=True):
        mean, low, high, helps = rise(estimates, n_columns)
        drivers.append(Driver(column, mean, low, high, helps and any_helps))
    drivers.sort(key=lambda driver: -driver.rise)
    return Importance(tuple(drivers), guess_loss, len(rows), len(data), n_repeats)


def leading_columns(model: Model, data: Dataset) -> list[int]:
    """Every column's index, first those that move the model's estimates most. Quick, from a few rows."""
    affordable = 200_000 // _n_trees(model) if tree_sum_of(model) else 3_000 // len(data.schema)
    X = data.sample(int(np.clip(affordable, 40, 300))).X
    versions = shuffled(model, X, draw_donors(len(X), 1, 0))
    before = next(versions)
    moves = [np.abs(after - before).sum() for after in versions]
    return np.argsort(-np.array(moves), kind="stable").tolist()


def draw_donors(n_rows: int, n_repeats: int, seed: int) -> Ints:
    """For each shuffle and row, whose value it gets. Never itself: on few rows that is a bias."""
    rng = np.random.default_rng(seed)
    donors = np.empty((n_repeats, n_rows), np.intp)
    for shuffle in donors:
        ring = rng.permutation(n_rows)
        shuffle[ring] = np.roll(ring, 1)
    return donors


def shuffled(model: Model, X: Floats, donors: Ints, progress: Progress = quiet) -> Iterator[Floats]:
    """The estimates for `X`; then for each column, with it shuffled, one shuffle below another."""
    trees = tree_sum_of(model)
    # The quick way holds the scores for all columns at once.
    if trees and X.size * len(donors) * trees.width <= _MOST_SCORES:
        yield from map(trees.estimates, shuffled_totals(trees, X, donors, progress))
        return
    yield model.estimate(X)
    stacked = np.tile(X.T, len(donors)).T
    for j in range(X.shape[1]):
        stacked[:, j] = X[donors.ravel(), j]
        yield model.estimate(stacked)
        stacked[:, j] = np.tile(X[:, j], len(donors))
        progress((j + 1) / X.shape[1])


def _n_trees(model: Model) -> int:
    """At least 1, whatever the model."""
    trees = tree_sum_of(model)
    return max(sum(map(len, trees.ensembles)), 1) if trees else 1


def _mean_rise(rises: Floats, donors: Ints, n_tried: int) -> tuple[float, float, float, bool]:
    """The mean, its 95% interval, and whether it is clearly above zero as one of `n_tried` such means."""
    n_repeats, n_rows = rises.shape
    rise = float(rises.mean())
    if n_rows < 3:
        return rise, np.nan, np.nan, False
    # A row counts twice, as taker and as donor of a value, so the rises are not independent. This is
    # the variance of a U-statistic. The subtraction can overshoot by chance, hence the floor.
    both = (rises.sum(axis=0) + np.bincount(donors.ravel(), rises.ravel())) / n_repeats
    variance = max(both.var(ddof=1) - rises.var() / n_repeats, both.var(ddof=1) / 4)
    error = float(variance / n_rows) ** 0.5
    half, bar = stdtrit(n_rows - 1, [0.975, 1 - 0.025 / n_tried]) * error
    return rise, float(rise - half), float(rise + half), bool(rise > max(bar, 1e-9))
