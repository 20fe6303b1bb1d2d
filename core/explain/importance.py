"""Permutation importance: how much worse any model predicts when one column's values change rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.special import stdtrit

from core import naming
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.data.schema import Column
from core.explain.rerouting import shuffled_totals
from core.explain.tree_sum import tree_sum_of
from core.model import Model
from core.runtime.threads import Progress, quiet, steps_of
from core.validation.crossfit import CrossFit
from core.validation.metrics import scored_losses

MOST_ROWS = 5_000
MOST_CELLS, MOST_TREE_CELLS = 150_000, 600_000
"""The budget of predictions: rows times columns times shuffles. In a sum of trees most of them are free."""
_MOST_DESCENTS = 2_000_000
"""Rows times trees."""
_LEAST_ROWS = 300
_MOST_SCORES = 20_000_000
_BATCH_CELLS = 1_000_000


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
    """The mean loss of guessing on these rows. `rise` times this is in the units of `scored_losses`."""
    n_rows: int
    n_available: int
    n_repeats: int

    @property
    def reliable(self) -> list[Driver]:
        return [driver for driver in self.drivers if driver.reliable]

    def note(self, adjective: str = "unseen") -> str:
        """What was sampled."""
        rows = naming.count(self.n_available, adjective)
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
    return _importance([(model, data, data.baseline)], seed, progress, most_rows, most_cells)


def cross_importance(
    cross: CrossFit, seed: int = 0, progress: Progress = quiet, most_cells: int | None = None
) -> Importance:
    """The same for each fold's model on its own test rows, pooled over the folds."""
    starts = np.cumsum([0, *(len(fold.test) for fold in cross.folds)])
    parts = [
        (fold.model, fold.test, cross.guesses[at]) for fold, at in zip(cross.folds, starts, strict=False)
    ]
    return _importance(parts, seed, progress, MOST_ROWS, most_cells)


def _importance(
    parts: Sequence[tuple[Model, Dataset, Floats]],
    seed: int,
    progress: Progress,
    most_rows: int,
    most_cells: int | None,
) -> Importance:
    """Each part is a model, rows that it has not seen, and the estimate that guessing would give them."""
    models, tests, _ = zip(*parts, strict=True)
    schema, n_available = tests[0].schema, sum(map(len, tests))
    most_cells = most_cells or (MOST_TREE_CELLS if any(map(tree_sum_of, models)) else MOST_CELLS)
    affordable = min(most_cells // len(schema), _MOST_DESCENTS // max(map(_n_trees, models)))
    n_rows = min(most_rows, max(affordable, _LEAST_ROWS), n_available)
    n_repeats = int(np.clip(most_cells // (len(schema) * n_rows), 1, 5))
    all_rises, all_donors, guess_losses, samples = [], [], list[Floats](), list[Dataset]()
    for (model, test, baseline), step in zip(parts, steps_of(progress, len(parts)), strict=True):
        rows = test.sample(max(n_rows * len(test) // n_available, 1), seed)
        own_donors = draw_donors(len(rows), n_repeats, seed)
        all_rises.append(_rises(model, rows, own_donors, step))
        all_donors.append(own_donors + sum(map(len, guess_losses)))
        guess_losses.append(scored_losses(rows.outcome, rows.y, np.tile(baseline, (len(rows), 1))))
        samples.append(rows)
    weights, donors = np.concatenate([rows.w for rows in samples]), np.hstack(all_donors)
    all_groups = [rows.groups for rows in samples if rows.groups is not None]
    groups = np.concatenate(all_groups) if all_groups else None
    # Rows that all have one outcome leave nothing to guess wrong.
    guess_loss = float(np.average(np.concatenate(guess_losses), weights=weights)) or 1.0
    together, *by_column = np.concatenate(all_rises, axis=-1) / guess_loss
    # A shuffled row stands for as many pairs of cases as the taker's weight times the donor's.
    pair_weights = weights * weights[donors]
    # No column counts unless all of them do together.
    *_, any_helps = _mean_rise(together, pair_weights, donors, groups, 1)
    drivers = []
    for column, rises in zip(schema, by_column, strict=True):
        mean, low, high, helps = _mean_rise(rises, pair_weights, donors, groups, len(schema))
        drivers.append(Driver(column, mean, low, high, helps and any_helps))
    drivers.sort(key=lambda driver: -driver.rise)
    n_sampled, n_all = (sum(rows.n_cases() for rows in each) for each in (samples, tests))
    return Importance(tuple(drivers), guess_loss, n_sampled, n_all, n_repeats)


def _rises(model: Model, rows: Dataset, donors: Ints, progress: Progress) -> Floats:
    """By shuffle and row, the rise in the loss: first with all columns shuffled together, then with each."""
    y, versions = np.tile(rows.y, len(donors)), shuffled(model, rows.X, donors, progress)
    unshuffled = next(versions)
    # Shuffling all the columns together is the same as handing each row another's estimate.
    after = [scored_losses(rows.outcome, y, each) for each in chain([unshuffled[donors.ravel()]], versions)]
    return np.reshape(after, (-1, *donors.shape)) - scored_losses(rows.outcome, rows.y, unshuffled)


def leading_columns(model: Model, data: Dataset) -> list[int]:
    """Every column's index, first those that move the model's estimates most. Quick, from a few rows."""
    affordable = 200_000 // _n_trees(model) if tree_sum_of(model) else 3_000 // len(data.schema)
    rows = data.sample(int(np.clip(affordable, 40, 300)))
    versions = shuffled(model, rows.X, draw_donors(len(rows), 1, 0))
    before = next(versions)
    moves = [(np.abs(after - before) * rows.w[:, None]).sum() for after in versions]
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
    # A call to a model of many columns is dear however few the rows, so it takes several columns' versions at once.
    n_columns, size = X.shape[1], donors.size
    batch = int(np.clip(_BATCH_CELLS // (size * n_columns), 1, n_columns))
    stacked = np.tile(X.T, batch * len(donors)).T
    for first in range(0, n_columns, batch):
        blocks = list(zip(range(first, n_columns), np.split(stacked, batch), strict=False))
        for j, block in blocks:
            block[:, j] = X[donors.ravel(), j]
        yield from np.split(model.estimate(stacked[: len(blocks) * size]), len(blocks))
        for j, block in blocks:
            block[:, j] = np.tile(X[:, j], len(donors))
        progress((first + len(blocks)) / n_columns)


def _n_trees(model: Model) -> int:
    """At least 1, whatever the model."""
    trees = tree_sum_of(model)
    return max(sum(map(len, trees.ensembles)), 1) if trees else 1


def _mean_rise(
    rises: Floats, weights: Floats, donors: Ints, groups: Ints | None, n_tried: int
) -> tuple[float, float, float, bool]:
    """The mean, its 95% interval, and whether it is clearly above zero as one of `n_tried` such means."""
    n_repeats, n_rows = rises.shape
    rise = float(np.average(rises, weights=weights))
    if n_rows < 3:
        return rise, np.nan, np.nan, False
    rises = (rises - rise) * (weights / weights.mean())
    # A row counts twice, as taker and as donor of a value, so the rises are not independent. This is
    # the variance of a U-statistic. The subtraction can overshoot by chance, hence the floor.
    both = (rises.sum(axis=0) + np.bincount(donors.ravel(), rises.ravel())) / n_repeats
    spread = both.var(ddof=1)
    if groups is not None:  # Copies of a row rise together.
        spread = (np.bincount(groups, both - both.mean()) ** 2).sum() / (n_rows - 1)
    variance = max(spread - rises.var() / n_repeats, spread / 4)
    error = float(variance / n_rows) ** 0.5
    half, bar = stdtrit(n_rows - 1, [0.975, 1 - 0.025 / n_tried]) * error
    return rise, float(rise - half), float(rise + half), bool(rise > max(bar, 1e-9))
