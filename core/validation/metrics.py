"""Scores with their intervals and baselines. Display is left to `views` and `ui`."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import kl_div, ndtr, ndtri, stdtrit

from core import wording
from core.arrays import Floats, Mask
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.validation.variance import effective_rows, n_independent, variance_of_total

Z = 1.959964
"""Half the width of a 95% interval, in standard errors."""
_RANKING = "Ranked right"
_LEAST_CASES = 10
"""DeLong's variance is that of the cases among themselves, so a handful cannot give it."""
_WIDEST = 4.0
"""In standard errors: the most that being picked can add to one side of an interval."""
_MOST_WIDENED = 1.55
"""The same, in widths of the plain interval. Near 0% and 100% this is the tighter limit."""
_CROSS_FITTED = 1.3
"""Folds share training rows, so their errors vary more than they seem to. It is set by benchmarks/answers.py."""
_LEAST_RATE = 0.02
"""Of the overall rate. A prediction of zero is scored as this, since its deviance would be infinite."""
_SURE = 3.3
"""In standard errors: a score must be this far above guessing to be the only evidence of a pattern."""


def row_losses(outcome: Outcome, y: Floats, estimates: Floats) -> Floats:
    """A proper loss for each row: the squared error of the number, or of the class probabilities (Brier)."""
    if not outcome.is_class:
        return (y - estimates[..., 0]) ** 2
    own = estimates[np.arange(len(y)), y.astype(np.intp)]
    return np.einsum("ij,ij->i", estimates, estimates) - 2 * own + 1


def scored_losses(outcome: Outcome, y: Floats, estimates: Floats) -> Floats:
    """`row_losses`, or for events over exposure the Poisson deviance, which short exposures do not swamp."""
    if outcome.recast and outcome.recast.counts_events:
        return 2 * kl_div(y, np.maximum(estimates[..., 0], _LEAST_RATE * outcome.recast.typical))
    return row_losses(outcome, y, estimates)


def rate_interval(hits: float, n: float, z: float = Z) -> tuple[float, float]:
    """Wilson's 95% interval, which stays sensible for few rows and at 0% and 100%."""
    if n == 0:
        return 0.0, 1.0
    centre, half = hits + z**2 / 2, z * (max(hits * (n - hits), 0) / n + z**2 / 4) ** 0.5
    return 0.0 if hits == 0 else (centre - half) / (n + z**2), min((centre + half) / (n + z**2), 1.0)


def mean_interval(values: Floats, data: Dataset | None = None) -> tuple[float, float]:
    """Student's 95% interval for the mean; NaN for fewer than two values. They belong to the rows of `data`."""
    if (n := len(values) if data is None else n_independent(data)) < 2:
        return np.nan, np.nan
    mean = float(values.mean()) if data is None else data.mean(values)
    error = np.linalg.norm(values - mean) / n if data is None else _standard_error(data, values - mean)
    half = float(stdtrit(n - 1, 0.975) * error * (n / (n - 1)) ** 0.5)
    return mean - half, mean + half


def _standard_error(data: Dataset, influences: Floats) -> float:
    return math.sqrt(variance_of_total(data, influences)) / float(data.w.sum())


def picked_reach(value: float, reference: float, n_tried: float) -> tuple[float, float]:
    """How many standard errors a 95% interval reaches below and above a figure that was picked from `n_tried`.

    Picking pushes a figure away from `reference`, so on that side the interval holds for all at once (Bonferroni).
    """
    inner = min(float(-ndtri(0.025 / max(n_tried, 1))), _WIDEST)
    return (inner, Z) if value > reference else (Z, inner)


def picked_interval(
    outcome: Outcome,
    rate: float,
    sd: float,
    n_rows: float,
    reference_rate: float,
    n_tried: float,
    is_amount: bool = False,
) -> tuple[float, float]:
    """The 95% interval for a group's rate or mean, allowing for its having been picked.

    `sd` is the standard deviation in its rows. An amount is never negative, and gets its interval on a log scale.
    """

    def interval(below: float, above: float) -> tuple[float, float]:
        if outcome.is_class:
            return rate_interval(rate * n_rows, n_rows, below)[0], rate_interval(
                rate * n_rows, n_rows, above
            )[1]
        if n_rows < 2:
            return math.nan, math.nan
        steps = np.array([-1, 1]) * stdtrit(n_rows - 1, ndtr([below, above])) * sd / math.sqrt(n_rows - 1)
        if is_amount and rate > 0 and steps[1] < 2 * rate:
            return rate * math.exp(steps[0] / rate), rate * math.exp(steps[1] / rate)
        return max(rate + float(steps[0]), 0 if is_amount else -math.inf), rate + float(steps[1])

    (low, high), (plain_low, plain_high) = (
        interval(*picked_reach(rate, reference_rate, n_tried)),
        interval(Z, Z),
    )
    most = (_MOST_WIDENED - 1) * (plain_high - plain_low)
    return max(low, plain_low - most), min(high, plain_high + most)


@dataclass(frozen=True)
class Score:
    label: str
    help: str
    value: float
    low: float
    high: float
    baseline: float
    """What guessing scores on the same rows."""
    is_share: bool = True
    guess: str = "guessing"
    """What `baseline` is the score of."""

    def show(self, value: float) -> str:
        return wording.percent(value, 1) if self.is_share else wording.number(value)


@dataclass(frozen=True)
class Evaluation:
    scores: tuple[Score, ...]
    """The headline first."""
    n_rows: int
    skill: Score
    """The share of guessing's squared error that is removed: R², or for classes the Brier skill score."""
    lead: float
    """How far the loss is below guessing's, row by row, in standard errors."""
    by_last_time: bool = False
    """Whether guessing is "the same as last time", which in a series may do better than the average."""
    other_guess: tuple[Score, ...] = ()
    """In a series, the `scores` of the worse of those two guesses."""

    @property
    def beats_guessing(self) -> bool:
        """Read from the interval that is shown, so that no sentence contradicts it."""
        return self.lead > 0 and self.skill.low > 0

    @property
    def guess(self) -> str:
        """What the scores are set against, in words."""
        return '"the same as last time"' if self.by_last_time else "guessing"

    @property
    def ranking(self) -> Score | None:
        """The AUC, if it is clearly above guessing's. It can be where the squared error is not."""
        return next(
            (score for score in self.scores if score.label == _RANKING and score.low > score.baseline), None
        )

    @property
    def surely_beats_guessing(self) -> bool:
        return self.lead > _SURE


def evaluate(data: Dataset, estimates: Floats, baseline: Floats) -> Evaluation:
    """How well `estimates` match `data`, beside the training rows' `baseline`: one for all rows, or for each."""
    guesses = np.broadcast_to(baseline, estimates.shape)
    losses, guess_losses = (scored_losses(data.outcome, data.y, each) for each in (estimates, guesses))
    losses[losses < 1e-20 * guess_losses.mean()] = 0  # An exact fit misses by rounding alone.
    skill = explained(losses, guess_losses, data)
    if own := data.outcome.recast and data.outcome.recast.scores(data, estimates, guesses):
        scores = own
    elif data.outcome.recast:
        scores = [skill]
    elif data.outcome.is_class:
        scores = [_accuracy(data, estimates, guesses)]
        if 0 < data.interest.sum() < len(data):
            scores.append(_ranking(data, estimates[:, data.outcome.positive]))
    else:
        scores = [skill] * bool(guess_losses.any()) + [_typical_miss(losses, guess_losses, data)]
    saved = guess_losses - losses
    low, high = mean_interval(saved, data)
    # A model that is the baseline differs from it by rounding alone, and may do so on every row.
    is_apart = data.mean(saved) > 1e-9 * data.mean(guess_losses) and not math.isnan(low)
    lead = data.mean(saved) / ((high - low) / (2 * Z) or 1e-300) if is_apart else 0.0
    return Evaluation(tuple(scores), data.n_cases(), skill, float(lead))


def area_under_curve(is_case: Mask, scores: Floats, weights: Floats | None = None) -> tuple[float, Floats]:
    """The chance that a case scores above a non-case, ties counting half, and each row's influence on it (DeLong)."""
    w, ranks = np.ones(len(scores)) if weights is None else weights, np.unique(scores, return_inverse=True)[1]
    cases, others = (np.bincount(ranks, w * side) for side in (is_case, ~is_case))
    case_wins = (others.cumsum() - others / 2) / others.sum()
    other_losses = 1 - (cases.cumsum() - cases / 2) / cases.sum()
    area = float(cases @ case_wins / cases.sum())
    influences = np.where(
        is_case, (case_wins[ranks] - area) / cases.sum(), (other_losses[ranks] - area) / others.sum()
    )
    return area, influences * w.sum()


def _accuracy(data: Dataset, estimates: Floats, guesses: Floats) -> Score:
    right, guessed = ((data.outcome.decide(each) == data.codes) * 1.0 for each in (estimates, guesses))
    share = data.mean(right)
    error = _standard_error(data, right - share)
    n_rows = share * (1 - share) / error**2 if error else effective_rows(data)
    return Score(
        "Predicted right",
        "The share of rows given the right class (accuracy). Guessing always picks the most common class.",
        share,
        *rate_interval(share * n_rows, n_rows, Z * _CROSS_FITTED),
        data.mean(guessed),
    )


def _ranking(data: Dataset, probabilities: Floats) -> Score:
    area, influences = area_under_curve(data.interest > 0, probabilities, data.weights)
    return Score(
        _RANKING,
        "Take one row of the class of interest and one other row: how often does the model rate the first "
        "as more likely? This is the area under the ROC curve (AUC).",
        area,
        *ranking_interval(area, influences, data, [data.interest > 0, data.interest == 0]),
        0.5,
    )


def ranking_interval(
    share: float, influences: Floats, data: Dataset, sides: list[Mask]
) -> tuple[float, float]:
    """For a share of pairs in the right order. Each of `sides` needs enough rows."""
    rarer = min(
        data.n_cases(side) if data.groups is None else len(np.unique(data.groups[side])) for side in sides
    )
    if rarer < _LEAST_CASES:
        return math.nan, math.nan
    if share in (0, 1):  # Perfect separation has no variance, and is still only a sample.
        return rate_interval(share * rarer, rarer)
    reach = Z * _CROSS_FITTED * _standard_error(data, influences)
    return max(share - reach, 0), min(share + reach, 1)


def explained(losses: Floats, guess_losses: Floats, data: Dataset) -> Score:
    guess_loss = data.mean(guess_losses) or 1.0
    left = data.mean(losses) / guess_loss
    # The delta method for the log of a ratio of two means over the same rows.
    reach = _CROSS_FITTED * mean_interval((losses - left * guess_losses) / guess_loss, data)[1] / (left or 1)
    is_deviance = data.outcome.recast and data.outcome.recast.counts_events
    error, name = ("Poisson deviance", "D²") if is_deviance else ("squared error", "R²")
    return Score(
        "Deviance explained" if is_deviance else "Variation explained",
        f"How much of the {error} of always guessing the average the model removes ({name}).",
        1 - left,
        1 - left * float(np.exp(np.minimum(reach, 10))),
        1 - left * float(np.exp(-reach)),
        0.0,
    )


def _typical_miss(losses: Floats, guess_losses: Floats, data: Dataset) -> Score:
    misses = np.sqrt(losses)
    miss = data.mean(misses)
    reach = _CROSS_FITTED * (mean_interval(misses, data)[1] - miss)
    return Score(
        "Average miss",
        "How far a prediction is from the truth, in the outcome's own units (mean absolute error).",
        miss,
        max(miss - reach, 0),
        miss + reach,
        data.mean(np.sqrt(guess_losses)),
        is_share=False,
    )
