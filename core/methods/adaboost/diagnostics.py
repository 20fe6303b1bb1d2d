"""What AdaBoost's page shows beyond its predictions: the rounds one by one, and the error after each."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.explain.plane import Plane
from core.methods.adaboost.model import AdaBoostModel
from core.methods.adaboost.samme import ClassBoost
from core.tree.node_statistics import measured
from core.tree.tree import Tree
from core.validation import staged_error
from core.validation.crossfit import CrossFit

_MOST_FRAMES = 20
_MOST_POINTS = 60


@dataclass(frozen=True)
class Film:
    """Some of the rounds over a plane."""

    rounds: Ints
    rows: Dataset
    weights: Floats
    """Rounds by `rows`: the weights that each round's tree was fitted to."""
    learners: Floats
    combined: Floats
    """Both are rounds by the plane's shape by estimates."""
    questions: list[str]
    """The first question of each round's tree; empty if it has none."""


def film(model: AdaBoostModel, train: Dataset, plane: Plane, most_rows: int) -> Film:
    rounds, grid = staged_error.spread(model.n_rounds, _MOST_FRAMES), plane.grid()
    rows, shape = train.sample(most_rows), (len(rounds), *plane.shape, -1)
    learners = np.array([model.learner_estimate(each - 1, grid) for each in rounds])
    trees = (model.learners[each - 1] for each in rounds)
    questions = [tree.condition(1, model.schema).brief if len(tree) > 1 else "" for tree in trees]
    combined = model.staged(grid, rounds).reshape(shape)
    return Film(rounds, rows, model.weights(rows, rounds - 1), learners.reshape(shape), combined, questions)


@dataclass(frozen=True)
class Curve:
    n_rows: int
    rounds: Ints
    misses: Floats
    """The share of wrong classes, or the mean absolute error."""
    exponential_losses: Floats | None
    """None for a number."""


def curve(model: AdaBoostModel, data: Dataset) -> Curve:
    """The error after each of many rounds, on `data` or a sample of it."""
    data, rounds = data.take(staged_error.curve_rows(data)), staged_error.spread(model.n_rounds, _MOST_POINTS)
    losses = _exponential_losses(rounds, model, data) if isinstance(model, ClassBoost) else None
    return Curve(data.n_cases(), rounds, _misses(rounds, model, data), losses)


def cross_curve(cross: CrossFit) -> Curve:
    """The same on all the judged rows. A fold that stopped sooner than the others stays as it ended."""
    rounds = staged_error.spread(max((fold.model.n_rounds for fold in cross), default=1), _MOST_POINTS)
    misses = staged_error.pooled(cross, len(rounds), partial(_misses, rounds), staged_error.mean_miss)
    losses = None
    if cross.judged.outcome.is_class:
        losses = staged_error.pooled(cross, len(rounds), partial(_exponential_losses, rounds))
    return Curve(cross.judged.n_cases(), rounds, misses, losses)


def _misses(rounds: Ints, model: AdaBoostModel, data: Dataset) -> Floats:
    own, places = np.unique(np.minimum(rounds, model.n_rounds), return_inverse=True)
    misses = staged_error.misses(data.outcome, data.y, model.staged(data.X, own))
    return np.average(misses, axis=1, weights=data.weights)[places]


def _exponential_losses(rounds: Ints, model: ClassBoost, data: Dataset) -> Floats:
    own, places = np.unique(np.minimum(rounds, model.n_rounds), return_inverse=True)
    # Past this a loss is off any chart, and would soon overflow.
    losses = np.exp(np.minimum(-model.own_scores(data, own), 100))
    return np.average(losses, axis=1, weights=data.weights)[places]


def learner(model: AdaBoostModel, place: int, train: Dataset) -> Tree:
    """One round's tree, with its sizes in cases under a count."""
    tree = model.learners[place]
    return replace(tree, n_rows=measured(tree, train).n_rows) if train.counted else tree


def margins(model: ClassBoost, rows: Dataset) -> dict[int, Floats]:
    """The rows' margins after a few numbers of rounds."""
    counts = sorted({max(model.n_rounds // part, 1) for part in (20, 5, 1)})
    return {count: model.margins(rows, count) for count in counts}
