"""A plan: the candidates in order of expected value, where to stop, and what that should earn."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core import wording
from core.act import stakes
from core.act.candidates import Candidates, multipliers, require_value
from core.act.predictor import Predictor
from core.act.terms import Terms
from core.analysis.study import Study
from core.arrays import Floats, Ints, Mask
from core.errors import InputError
from core.questions.difference.question import Difference
from core.validation.metrics import Z
from core.validation.variance import variance_of_total

_CURVE_POINTS = 60
_ROUNDING = 1e-5
"""Of what is spent: a profit below this is what the calibration's solver left over."""
_LEAST_CHECKED = 30
"""The fewest judged rows on which a forecast is checked."""


class Forecast(NamedTuple):
    n_rows: int
    """Acted on. Under a count, cases."""
    profit: float
    low: float
    high: float
    """The 95% range."""


@dataclass(frozen=True, eq=False)
class ActionPlan:
    """Its arrays have an entry for each candidate. Each part is worked out when first asked for."""

    terms: Terms
    predictor: Predictor
    candidates: Candidates

    def __post_init__(self) -> None:
        if self.terms.value is not None:
            require_value(self.study, self.terms.value)
        if not self.sizes.any():
            raise InputError("The table has no row to act on.")
        _ = self.gains

    @property
    def study(self) -> Study:
        return self.predictor.study

    @property
    def wants_fewer(self) -> bool:
        return wants_fewer(self.terms, self.study)

    @cached_property
    def predictions(self) -> Floats:
        """The calibrated chance, number, rate or uplift."""
        return self.predictor.calibrated(self.candidates.estimates)

    @cached_property
    def gains(self) -> Floats:
        """What one unit of the prediction earns."""
        return self._gain * multipliers(self.study, self.terms, self.candidates.frame)[0]

    @cached_property
    def values(self) -> Floats:
        """The expected profit of acting on one case."""
        return self.gains * self.predictions - self.terms.cost

    @cached_property
    def sizes(self) -> Floats:
        return self.candidates.sizes(self.study)

    @cached_property
    def order(self) -> Ints:
        """The best first. Ties fall at random, since a file is often sorted by its outcome."""
        shuffled = np.random.default_rng(0).permutation(len(self.values))
        return shuffled[np.argsort(-self.values[shuffled], kind="stable")]

    @property
    def n_candidates(self) -> int:
        return round(self.sizes.sum())

    @cached_property
    def n_paying(self) -> int:
        return round(self.sizes[self.values > 0].sum())

    @property
    def n_affordable(self) -> int:
        budget, cost = self.terms.budget, self.terms.cost
        if budget is None or not cost:
            return self.n_candidates
        return int(min(budget / cost * (1 + 1e-12), self.n_candidates))

    @cached_property
    def best(self) -> Forecast:
        """Acting wherever it is expected to pay, within the budget. No outcome has a say in where to stop."""
        return self.forecast(min(self.n_paying, self.n_affordable))

    @cached_property
    def everyone(self) -> Forecast:
        return self.forecast(self.n_candidates)

    @property
    def at_random(self) -> float:
        """The profit of acting on as many as `best` does, picked at random."""
        return self.everyone.profit * self.best.n_rows / self.n_candidates

    @cached_property
    def acted(self) -> Floats:
        """The cases of each row that `best` acts on."""
        ahead = np.empty(len(self.sizes))
        ahead[self.order] = self._running[0, :-1]
        return np.clip(self.best.n_rows - ahead, 0, self.sizes)

    @cached_property
    def curve(self) -> list[Forecast]:
        even = np.linspace(0, self.n_candidates, _CURVE_POINTS + 1)
        near = np.linspace(0, min(2 * self.best.n_rows, self.n_candidates), _CURVE_POINTS // 3 + 1)
        stops = np.unique(np.rint([*even, *near, self.best.n_rows]).astype(np.int64))
        return [self.forecast(int(stop)) for stop in stops]

    @property
    def cutoff(self) -> float | None:
        """For classes, the chance above which it pays to act, within the budget.

        Where rows differ in worth, it is that of a row of average worth.
        """
        if not self.study.outcome.is_class:
            return None
        gain = np.average(self.gains, weights=self.sizes)
        cutoff = min(self.terms.cost / gain, 1.0) if gain > 0 else 1.0
        if self.n_affordable >= self.n_candidates:
            return float(cutoff)
        likeliest = np.argsort(-self.predictions)
        first_out = likeliest[np.searchsorted(self.sizes[likeliest].cumsum(), self.n_affordable, "right")]
        return float(max(cutoff, self.predictions[first_out]))

    @cached_property
    def cautions(self) -> list[str]:
        question, study = self.study.outcome.recast, self.study
        found = [*self.candidates.remarks, *multipliers(study, self.terms, self.candidates.frame)[1]]
        if isinstance(question, Difference) and question.unbalanced:
            found.append(
                f"The two sides differ in {wording.listing(question.unbalanced, most=3)}, so this was no fair "
                "test. The uplift allows for the table's columns, but not for anything that it lacks."
            )
        if (
            isinstance(question, Difference)
            and question.is_lower != self.wants_fewer
            and not self.best.n_rows
        ):
            aim, other = ("less", "more") if self.wants_fewer else ("more", "less")
            found.append(f"This takes {aim} {question.name} to be better. If {other} is, say so.")
        if study.questions:
            suspects = wording.listing([flag.column for flag in study.questions], most=3)
            found.append(
                f"{suspects} may give the outcome away. If it is not known before acting, leave it out."
            )
        if study.roles.unit and self.terms.among != "latest":
            found.append(
                f"Each row is one action, so one {wording.listing(study.roles.unit)} may be listed twice."
            )
        if study.data.times is not None:
            found.append(
                "The ratings are set by the latest periods, so earlier rows are rated as if they came now."
            )
        if study.roles.weight:
            found.append("The weights shape the predictions. Counts and profit are of the rows as listed.")
        return found

    def forecast(self, n_rows: int) -> Forecast:
        """The sum of the first rows' expected values, checked against what happened in judged rows like them."""
        if not n_rows:
            return Forecast(0, 0.0, 0.0, 0.0)
        cases, *totals = self._running
        expected, most, n_open = (float(np.interp(n_rows, cases, each)) for each in totals)
        last = self.order[np.searchsorted(cases, min(n_rows, cases[-1])) - 1]
        values, misses, floor = self._judged
        is_like = values >= min(self.values[last], floor)
        miss, error, spread = self._mean_miss(misses, is_like)
        # A miss within chance is noise, and following it would make the forecast worse (a non-negative garrote).
        correction = miss - (Z * error) ** 2 / miss if abs(miss) > Z * error else 0.0
        profit = float(expected + n_rows * correction)
        profit = profit if abs(profit) > _ROUNDING * n_rows * self.terms.cost else 0.0
        margin = Z * float(np.hypot(n_rows * error, spread * n_open**0.5))
        low, high = profit - margin, profit + margin
        if self.study.outcome.is_class:
            # Rows that all turned out alike show no spread, yet three in as many may not (the rule of three).
            spent = n_rows * self.terms.cost
            least = 3 * most / self.predictor.out_of_fold.surprises.n_cases(is_like)
            low, high = min(low, max(profit - least, -spent)), max(high, min(profit + least, most - spent))
        return Forecast(n_rows, profit, low, high)

    @cached_property
    def study_gains(self) -> Floats:
        """As `gains`, for the rows of the study's data."""
        return self._gain * multipliers(self.study, self.terms, self.study.frame)[0][self.study.rows]

    @property
    def _gain(self) -> float:
        return self.terms.success * self.terms.gain * (-1 if self.wants_fewer else 1)

    @cached_property
    def _running(self) -> Floats:
        """Running totals down the list, from zero: of cases, expected value, most gain and cases with no outcome."""
        amounts = (np.ones(len(self.sizes)), self.values, np.abs(self.gains), self.candidates.is_open)
        return np.array([np.append(0, (self.sizes * each)[self.order].cumsum()) for each in amounts])

    @cached_property
    def _judged(self) -> tuple[Floats, Floats, float]:
        """Each judged row's expected value, what it earned beyond that, and the value that enough of them reach."""
        known = self.predictor.out_of_fold
        gains = self.study_gains[known.judged]
        values = gains * self.predictor.calibrated(known.estimates[known.judged]) - self.terms.cost
        return values, gains * known.surprises.y, float(np.sort(values)[-_LEAST_CHECKED:][0])

    def _mean_miss(self, misses: Floats, is_like: Mask) -> tuple[float, float, float]:
        """Its mean in some judged rows, the standard error of that, and the spread of one row's."""
        judged = self.predictor.out_of_fold.surprises
        error = variance_of_total(judged, misses * is_like) ** 0.5 / (judged.w @ is_like)
        return judged.mean(misses, is_like), float(error), judged.mean(misses**2, is_like) ** 0.5


def wants_fewer(terms: Terms, study: Study) -> bool:
    """Whether, with two arms, the gain is for a lower outcome."""
    if not isinstance(question := study.outcome.recast, Difference):
        return False
    return stakes.is_unwanted(question) if terms.fewer is None else terms.fewer
