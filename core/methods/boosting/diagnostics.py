"""What the page shows of a boosting model: its stages as a film, its loss, and other learning rates."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core import params
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.explain.plane import Plane
from core.methods.boosting.losses import quantile
from core.methods.boosting.model import BoostingModel
from core.methods.boosting.settings import FEWEST_FOR_VALIDATION, PARAMS, recipe_for
from core.methods.boosting.stopping import search
from core.params import Settings
from core.runtime.memory import within_budget
from core.runtime.threads import Progress, steps_of
from core.tree.tree import Tree
from core.validation.crossfit import CrossFit
from core.validation.metrics import mean_interval
from core.validation.staged_error import pooled, spread

OVERLAID = (1, 5, 20, 100)
RATES = (0.03, 0.1, 0.3, 1.0)
_MOST_FRAMES = 24
_MOST_CURVE_POINTS = 80
_MOST_RATE_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Film:
    """For each of `stages`, in the outcome's units or as the chance of the class of interest."""

    stages: Ints
    rows: Dataset
    residuals: Floats
    """Actual less predicted, before the stage."""
    corrections: Floats
    """On the plane, what the stage changed, divided by the learning rate: for a number, the tree itself."""
    fits: Floats
    """On the plane, all the estimates after the stage."""
    telling: int
    """The place of a stage at which the fit has taken shape, and the residuals still show a pattern."""


@dataclass(frozen=True, eq=False)
class Curve:
    stages: Ints
    losses: Floats
    n_rows: int


@dataclass(frozen=True, eq=False)
class RateTrial:
    rate: float
    losses: Floats
    """From stage 0, on training rows that were set aside."""
    best: int


@dataclass(frozen=True)
class QuantileCheck:
    below: float
    """The share of rows at or below their prediction."""
    saved: float
    """The share of a constant quantile's loss that the model removes."""
    beats_guessing: bool


def film(model: BoostingModel, data: Dataset, plane: Plane, most_rows: int) -> Film:
    """A model of at least one stage, on a sample of its training rows `data`."""
    stages, rows = spread(model.n_stages, _MOST_FRAMES), data.sample(most_rows)
    positive = model.outcome.positive
    residuals = rows.interest - model.estimates_at(rows.X, stages - 1)[..., positive]
    around = model.estimates_at(plane.grid(), np.column_stack([stages - 1, stages]).ravel())
    before, after = np.moveaxis(around.reshape(len(stages), 2, *plane.shape, -1), 1, 0)
    gained = model.training_losses[0] - model.training_losses[stages]
    telling = int(np.argmax(gained >= 0.6 * gained.max()))
    return Film(stages, rows, residuals, (after - before)[..., positive] / model.rate, after.copy(), telling)


def corrections(model: BoostingModel, stage: int, place: int) -> Tree:
    """A stage's tree for reading: its values count toward the class at `place`, or toward the number."""
    tree = model.member(stage, place if len(model.ensembles) > 1 else 0)
    # Two classes share one score, which counts toward the second.
    values = -tree.value if model.outcome.width == 2 and place == 0 else tree.value
    # At the root the corrections often cancel, all but for rounding.
    return replace(tree, value=np.where(np.abs(values) > 1e-5 * np.abs(values).max(), values, 0.0))


def cross_curve(cross: CrossFit) -> Curve:
    """The models' own loss from stage 0, on all the judged rows. Each fold's stays where it chose to stop."""
    last = max((fold.model.n_stages for fold in cross), default=0)
    stages = np.append(0, spread(last, _MOST_CURVE_POINTS)[:last])

    def losses(model: BoostingModel, rows: Dataset) -> Floats:
        own, places = np.unique(np.minimum(stages, model.n_stages), return_inverse=True)
        return model.losses_at(rows, own)[places]

    return Curve(stages, pooled(cross, len(stages), losses), cross.judged.n_cases())


def rate_trials(
    data: Dataset, settings: Settings, own_rate: float, progress: Progress
) -> tuple[list[RateTrial], int]:
    """Each rate on the same sample of the training rows, stopped early; and the size of that sample."""
    affordable = _MOST_RATE_CELLS // (len(data.schema) * data.outcome.width)
    # A smaller sample would be cross-validated, which takes longer.
    rows = data.sample(int(np.clip(affordable, FEWEST_FOR_VALIDATION, 8_000)))
    rates, trials = sorted({*RATES, own_rate}), []
    stopped = {"early_stopping": settings.get("early_stopping") or "auto", "n_estimators": "auto"}
    for rate, step in zip(rates, steps_of(progress, len(rates)), strict=True):
        tried = params.resolve(PARAMS, {**settings, **stopped, "learning_rate": rate}, data.outcome.task)
        if found := within_budget(partial(search, rows, recipe_for(rows, tried, 0), tried, step), step):
            trials.append(RateTrial(rate, found[0].losses, found[0].best))
    return trials, rows.n_cases()


def check_quantile(level: float, data: Dataset, cross: CrossFit) -> QuantileCheck:
    """A quantile is meant to miss the average, so it is judged by its own loss, against a constant quantile."""
    judged, constants = cross.judged, []
    for _, pair, test in cross.folds:
        weights = None if data.weights is None else data.weights[pair.train]
        constants.append(np.full(len(test), quantile(data.y[pair.train], level, weights)))
    misses = judged.y - np.array([cross.estimates[:, 0], np.concatenate(constants)])
    losses, guess_losses = np.maximum(level * misses, (level - 1) * misses)
    saved = (guess_losses - losses) / (judged.mean(guess_losses) or 1.0)
    beats_guessing = mean_interval(saved, cross.judged)[0] > 1e-9
    return QuantileCheck(judged.mean(1.0 * (misses[0] <= 0)), judged.mean(saved), beats_guessing)
