"""Which differences between methods are more than noise, and the simplest method that is as good as the best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from core.arrays import Floats
from core.compare.trials import GUESSING, LAST_TIME, Trial
from core.data.dataset import Dataset
from core.validation import metrics

Verdict = Literal["best", "level", "behind", "erratic"]
READABLE_PARTS = 60
"""About as many leaves, terms or coefficients as fit on a page."""

_SMALL_GAP = 0.02
"""Of the error of guessing."""


@dataclass(frozen=True, eq=False)
class Standing:
    trial: Trial
    score: metrics.Score
    gap: float
    """How far behind the best, in the score's units."""
    margin: float
    """Half the width of the 95% interval for `gap`."""
    verdict: Verdict

    @property
    def title(self) -> str:
        return self.trial.method.title

    @property
    def parts(self) -> int:
        return self.trial.size[0]

    @property
    def is_guessing(self) -> bool:
        return self.trial.method in (GUESSING, LAST_TIME)

    @property
    def as_good_as_best(self) -> bool:
        return self.verdict in ("best", "level")


@dataclass(frozen=True, eq=False)
class Ranking:
    standings: list[Standing]
    """The best first."""

    @property
    def best(self) -> Standing:
        return self.standings[0]

    @property
    def recommended(self) -> Standing:
        """The smallest of those as good as the best. It is guessing itself where nothing reliably beats that."""
        return min(
            (each for each in self.standings if each.as_good_as_best),
            key=lambda each: (not each.is_guessing, each.parts),
        )

    @property
    def best_readable(self) -> Standing | None:
        """The best of the models that a person can read, if one is ahead of guessing."""
        first = next(each for each in self.standings if each.parts <= READABLE_PARTS)
        return None if first.is_guessing else first

    @property
    def frontier(self) -> list[Standing]:
        """Those that no smaller model beats, the smallest first."""
        found: list[Standing] = []
        for each in self.standings:
            if not found or each.parts < found[-1].parts:
                found.append(each)
        return found[::-1]


def rank(trials: Sequence[Trial], data: Dataset, by_misses: bool = False) -> Ranking:
    """Rank `trials`, which include guessing, by squared error or else by their misses."""
    guessing = next(trial for trial in trials if trial.method is GUESSING)
    errors = {trial: trial.misses if by_misses else trial.losses for trial in trials}
    data = data.take(guessing.rows)
    guess_error = data.mean(errors[guessing])
    # Of two that differ by rounding alone, the smaller leads.
    ordered = sorted(
        trials, key=lambda trial: (round(data.mean(errors[trial]) / guess_error, 9), trial.size[0])
    )
    least, unit = errors[ordered[0]], 1.0 if by_misses else guess_error
    margin_of = partial(_margin, data=data, n_trained=guessing.n_rows)
    standings = []
    for trial in ordered:
        gaps = errors[trial] - least
        gap, margin = max(data.mean(gaps), 0.0), margin_of(gaps)
        verdict: Verdict = "level"
        if trial is ordered[0]:
            verdict = "best"
        elif gap > margin + 1e-9 * guess_error:
            verdict = "behind"
        elif trial.method not in (GUESSING, LAST_TIME) and gap > max(
            margin_of(least), _SMALL_GAP * guess_error
        ):
            # A few wild misses widen the interval until any gap would pass for noise.
            verdict = "erratic"
        score = _score(trial, guessing, data, by_misses)
        standings.append(Standing(trial, score, gap / unit, margin / unit, verdict))
    return Ranking(standings)


def _margin(values: Floats, data: Dataset, n_trained: int) -> float:
    """Half the width of the 95% interval for the mean. Copies of a row count as one piece of evidence."""
    low, high = metrics.mean_interval(values, data)
    # Nadeau and Bengio's factor: folds share training rows, so their errors vary more than they seem to.
    return (1 + data.n_cases() / n_trained) ** 0.5 * (high - low) / 2


def _score(trial: Trial, guessing: Trial, data: Dataset, by_misses: bool) -> metrics.Score:
    if by_misses or (data.outcome.recast and not data.outcome.recast.counts_events):
        return trial.scores[0 if data.outcome.is_class else -1]
    explained = metrics.explained(trial.losses, guessing.losses, data)
    if not data.outcome.is_class:
        return explained
    return replace(
        explained,
        label="Error removed",
        help="How much of the squared error of guessing the model's chances remove (the Brier skill score). "
        "Unlike the share predicted right, it also tells models apart where one class is rare.",
    )
