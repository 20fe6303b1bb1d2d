"""What averaging gains: the error as trees are added, out of bag or cross-fitted, and how alike the trees err."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.data.dataset import Dataset
from core.methods.forest.model import ForestModel
from core.runtime.threads import Progress, quiet
from core.validation import staged_error
from core.validation.crossfit import CrossFit, Guess
from core.validation.metrics import row_losses
from core.validation.plan import Plan


@dataclass(frozen=True)
class Averaging:
    """Figures from the trees that did not learn from a row. They are NaN where no row has enough such trees."""

    n_rows: int
    """The rows that some tree did not learn from. The others are in no figure."""
    misses: Floats
    """The share of wrong classes, or the mean absolute error, of the first 1, 2, ... trees."""
    losses: Floats
    """The same for the squared error."""
    tree_miss: float
    """Of one tree, on average."""
    tree_loss: float
    """The mean square of one tree's errors: the s² of the variance formula."""
    shared_loss: float
    """The mean product of two trees' errors on the same row: rho s², which no averaging removes."""
    guess_loss: float
    """The squared error of the outcome's mean."""
    covariance: float
    """Of the trees' average with the outcome, about that mean."""

    @property
    def correlation(self) -> float:
        return self.shared_loss / self.tree_loss if self.tree_loss else np.nan

    def expected_loss(self, n_trees: Ints | int) -> Floats:
        """The variance formula: the squared error of an average of `n_trees` such trees."""
        return self.shared_loss + (self.tree_loss - self.shared_loss) / np.asarray(n_trees)

    def best_stretch(self, n_trees: int) -> float:
        """The slope of the outcome on an average of `n_trees` such trees, if that is known and above 1."""
        variance = float(self.expected_loss(n_trees)) + 2 * self.covariance - self.guess_loss
        return self.covariance / variance if self.covariance > variance > 0 else 1.0

    def stretched_loss(self, n_trees: int) -> float:
        """As `expected_loss`, once the average is stretched by that slope."""
        stretch = self.best_stretch(n_trees)
        return float(self.expected_loss(n_trees)) - self.covariance * (stretch - 1) ** 2 / stretch


def out_of_bag(model: ForestModel, train: Dataset, progress: Progress = quiet) -> Averaging:
    """On the rows that the model was fitted to, or a sample of them, each judged by the trees that left it out."""
    places, plan = staged_error.curve_rows(train), Plan(train)
    data = train.take(places)

    def unseen(place: int) -> tuple[Ints, Floats]:
        rows = np.flatnonzero(plan.bootstrap(model.seeds[place], model.subsample)[places] == 0)
        return rows, model.tree_estimate(place, data.X)[rows]

    return _averaging(data, model.n_trees, unseen, progress)


def cross_fitted(cross: CrossFit, n_trees: int, progress: Progress = quiet) -> Averaging:
    """On all the judged rows, each by the trees of its own fold's forest."""
    rows = np.arange(len(cross.judged))

    def unseen(place: int) -> tuple[Ints, Floats]:
        said = [
            model.estimate(test.X) if isinstance(model, Guess) else model.tree_estimate(place, test.X)
            for model, _, test in cross.folds
        ]
        return rows, np.concatenate(said)

    return _averaging(cross.judged, n_trees, unseen, progress)


def _averaging(
    data: Dataset, n_trees: int, unseen: Callable[[int], tuple[Ints, Floats]], progress: Progress
) -> Averaging:
    """`unseen` gives the rows that the tree at a place did not learn from, and what it says of them."""
    outcome, y = data.outcome, data.y
    totals = np.zeros((len(data), outcome.width))
    counts, own_misses, own_losses, misses, losses = np.zeros((5, len(data)))
    curves = np.full((2, n_trees), np.nan)
    for place in range(n_trees):
        rows, own = unseen(place)
        totals[rows] += own
        counts[rows] += 1
        own_misses[rows] += staged_error.misses(outcome, y[rows], own)
        own_losses[rows] += row_losses(outcome, y[rows], own)
        mean = totals[rows] / counts[rows, None]
        misses[rows], losses[rows] = (
            staged_error.misses(outcome, y[rows], mean),
            row_losses(outcome, y[rows], mean),
        )
        curves[:, place] = _mean(data, misses, counts > 0), _mean(data, losses, counts > 0)
        progress((place + 1) / n_trees)
    judged = counts > 0
    tree_miss, tree_loss = (
        _mean(data, each / np.maximum(counts, 1), judged) for each in (own_misses, own_losses)
    )
    # The square of a sum of errors, less their squares, leaves the products of all pairs.
    products = (counts * counts * losses - own_losses) / np.maximum(counts * (counts - 1), 1)
    shared = _mean(data, products, counts > 1)
    guesses = np.tile(data.baseline, (len(data), 1))
    guessed = row_losses(outcome, y, guesses)
    spread = ((totals / np.maximum(counts, 1)[:, None] - guesses) ** 2).sum(axis=1)
    guess_loss, covariance = (
        _mean(data, each, judged) for each in (guessed, (guessed + spread - losses) / 2)
    )
    return Averaging(
        data.n_cases(judged), curves[0], curves[1], tree_miss, tree_loss, shared, guess_loss, covariance
    )


def _mean(data: Dataset, values: Floats, rows: Mask) -> float:
    return data.mean(values, rows) if rows.any() else np.nan
