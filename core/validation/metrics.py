"""Scores with their intervals and baselines. Display is left to `views` and `ui`."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from core import wording
from core.arrays import Floats, Mask
from core.data.dataset import Dataset
from core.data.outcome import Outcome

Z = 1.959964
"""Half the width of a 95% interval, in standard errors."""


def row_losses(outcome: Outcome, y: Floats, estimates: Floats) -> Floats:
    """A proper loss for each row: the squared error of the number, or of the class probabilities (Brier)."""
    if not outcome.is_class:
        return (y - estimates[:, 0]) ** 2
    own = estimates[np.arange(len(y)), y.astype(np.intp)]
    return np.einsum("ij,ij->i", estimates, estimates) - 2 * own + 1


def rate_interval(hits: float, n: float) -> tuple[float, float]:
    """Wilson's 95% interval, which stays sensible for few rows and at 0% and 100%."""
    if n == 0:
        return 0.0, 1.0
    centre, half = hits + Z**2 / 2, Z * (hits * (n - hits) / n + Z**2 / 4) ** 0.5
    return 0.0 if hits == 0 else (centre - half) / (n + Z**2), min((centre + half) / (n + Z**2), 1.0)


def mean_interval(values: Floats) -> tuple[float, float]:
    """Student's 95% interval for the mean; NaN for fewer than two values."""
    if len(values) < 2:
        return np.nan, np.nan
    half = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / len(values) ** 0.5
    return float(values.mean() - half), float(values.mean() + half)


def interest_interval(outcome: Outcome, interest: Floats) -> tuple[float, float]:
    """The 95% interval for the rate, or the mean, of some rows' `Dataset.interest`."""
    return (
        rate_interval(float(interest.sum()), len(interest)) if outcome.is_class else mean_interval(interest)
    )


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

    def show(self, value: float) -> str:
        return wording.percent(value, 1) if self.is_share else wording.number(value)


@dataclass(frozen=True)
class Evaluation:
    scores: tuple[Score, ...]
    """The headline first."""
    n_rows: int
    beats_guessing: bool
    """Whether the loss is below the baseline's by more than chance would allow, at 95%, row by row."""


def evaluate(data: Dataset, estimates: Floats, baseline: Floats) -> Evaluation:
    """How well `estimates` match `data`, beside the training rows' `baseline`: one for all rows, or for each."""
    guesses = np.broadcast_to(baseline, estimates.shape)
    losses, guess_losses = (row_losses(data.outcome, data.y, each) for each in (estimates, guesses))
    losses[losses < 1e-20 * guess_losses.mean()] = 0  # An exact fit misses by rounding alone.
    if data.outcome.is_class:
        scores = [_accuracy(data, estimates, guesses)]
        if 0 < data.interest.sum() < len(data):
            scores.append(_ranking(data, estimates[:, data.outcome.positive]))
    else:
        scores = [_typical_miss(losses, guess_losses)]
        if guess_losses.any():
            scores.insert(0, explained(losses, guess_losses))
    saved = guess_losses - losses
    # A model that is the baseline differs from it by rounding alone, and may do so on every row.
    beats = mean_interval(saved)[0] > 0 and saved.mean() > 1e-9 * guess_losses.mean()
    return Evaluation(tuple(scores), len(data), bool(beats))


def area_under_curve(is_case: Mask, scores: Floats) -> tuple[float, float]:
    """The chance that a case scores above a non-case, ties counting half, and DeLong's standard error."""
    cases, others = np.sort(scores[is_case]), np.sort(scores[~is_case])
    case_wins, other_wins = (
        (np.searchsorted(rivals, own, "left") + np.searchsorted(rivals, own, "right")) / (2 * len(rivals))
        for own, rivals in ((cases, others), (others, cases))
    )
    variance = sum(wins.var() / max(len(wins) - 1, 1) for wins in (case_wins, other_wins))
    return float(case_wins.mean()), float(variance**0.5)


def _accuracy(data: Dataset, estimates: Floats, guesses: Floats) -> Score:
    hits = int((data.outcome.decide(estimates) == data.codes).sum())
    return Score(
        "Predicted right",
        "The share of rows given the right class (accuracy). Guessing always picks the most common class.",
        hits / len(data),
        *rate_interval(hits, len(data)),
        float((data.codes == data.outcome.decide(guesses)).mean()),
    )


def _ranking(data: Dataset, probabilities: Floats) -> Score:
    area, error = area_under_curve(data.interest > 0, probabilities)
    return Score(
        "Ranked right",
        "Take one row of the class of interest and one other row: how often does the model rate the first "
        "as more likely? This is the area under the ROC curve (AUC).",
        area,
        max(area - Z * error, 0),
        min(area + Z * error, 1),
        0.5,
    )


def explained(losses: Floats, guess_losses: Floats) -> Score:
    left = float(losses.mean() / guess_losses.mean())
    # The delta method for a ratio of two means over the same rows.
    low, high = mean_interval((losses - left * guess_losses) / guess_losses.mean())
    return Score(
        "Variation explained",
        "How much of the squared error of always guessing the training average the model removes (R²).",
        1 - left,
        1 - left + low,
        min(1 - left + high, 1),
        0.0,
    )


def _typical_miss(losses: Floats, guess_losses: Floats) -> Score:
    misses = np.sqrt(losses)
    low, high = mean_interval(misses)
    return Score(
        "Average miss",
        "How far a prediction is from the truth, in the outcome's own units (mean absolute error).",
        float(misses.mean()),
        max(low, 0),
        high,
        float(np.sqrt(guess_losses).mean()),
        is_share=False,
    )
