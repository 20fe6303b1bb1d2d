"""How soon: the time to an event, with open cases censored.

The working outcome is a row's event over the cumulative hazard of all rows at its time, weighted by that hazard
(LeBlanc and Crowley). So models predict a relative risk, and a group's figure is Kaplan-Meier's at a horizon.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core import naming, wording
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.data.schema import finite_numbers, kind_of
from core.errors import InputError
from core.questions import columns, follow_up
from core.questions.kind import Choice, Estimate, Offer, Posed, Recast
from core.questions.lifetimes import LifeTable, concordance
from core.validation import metrics
from core.validation.variance import subset_variances

_CURVE_STEPS = 100
_CHARTED = 0.98
"""Curves stop at this quantile of the durations, since the last few rows make them leap."""
_USUAL_HORIZONS = {
    "days": (7, 14, 30, 90, 180, 365, 730, 1095, 1825, 3650),
    "months": (3, 6, 12, 24, 36, 60, 120),
}


@dataclass(frozen=True)
class ShareEstimate(Estimate):
    effective_rows: float = math.nan
    """As many uncensored, independent rows as would give its error."""


@dataclass(frozen=True)
class Survival(Recast):
    event: str
    """In words: "death", or "status = 2"."""
    duration: str
    """The column's name; empty for two dates."""
    unit: str
    """Of durations, in the plural; empty if it is not known."""
    horizon: float
    longest: float
    charted: float
    """About the time at which curves stop."""
    hazard: float = math.nan
    """The cumulative hazard of all rows at the horizon."""

    kind = "survival"
    menu_label = "How soon"
    counts_events = True
    figure_title = "Share"

    @classmethod
    def offer(cls, frame: pd.DataFrame, target: str) -> Offer | None:
        values = frame[target]
        if ending := follow_up.main_ending(frame, target):
            duration = follow_up.durations_for(frame, target)[0]
            words = (
                f"{duration} looks like a duration. So the question is how soon {target} becomes {ending}."
            )
            return Offer({"kind": cls.kind, "duration": duration, "event": ending}, words, True)
        is_end = kind_of(values) == "date" and bool(values.isna().any())
        if not (is_end or follow_up.is_event(values)):
            return None
        choice: Choice
        if not is_end and (names := follow_up.durations_for(frame, target)):
            choice, how_long = {"duration": names[0]}, f"{names[0]} looks like"
            # A table of one month's leavers has a tenure too, and there it is a fair predictor.
            is_default = "tenure" not in names[0].lower() and follow_up.misleads(
                values, finite_numbers(frame[names[0]])
            )
        elif dates := follow_up.dates_for(frame, target):
            choice, how_long = {"start": dates[0], "end": dates[1]}, f"{dates[0]} and {dates[1]} give"
            days = follow_up.days_between(frame[dates[0]], frame[dates[1]])[0]
            if not columns.is_amount(pd.Series(days)):
                return None
            is_default = bool(frame[dates[1]].isna().any()) or follow_up.misleads(values, days)
        else:
            return None
        then = (
            f"So the question is how soon {target} happens."
            if is_default
            else f"Ask how soon {target} happens, not only whether?"
        )
        return Offer({"kind": cls.kind, **choice}, f"{how_long} a duration. {then}", is_default)

    @classmethod
    def first_choice(cls, frame: pd.DataFrame, target: str) -> Choice:
        if offer := cls.offer(frame, target):
            return offer.choice
        if names := follow_up.durations_for(frame, target, any_name=True):
            return {"kind": cls.kind, "duration": names[0]}
        if dates := follow_up.dates_for(frame, target, any_name=True):
            return {"kind": cls.kind, "start": dates[0], "end": dates[1]}
        raise InputError("How soon needs a duration, or a start date and an end date.")

    @classmethod
    def pose(cls, frame: pd.DataFrame, values: pd.Series, choice: Choice) -> Posed:
        target, sieve = str(values.name), columns.Sieve(len(frame))
        events, event = _events(values, choice)
        sieve.drop(np.isnan(events), f'no "{target}"')
        if "start" in choice:
            durations, withheld = _days(frame, choice, events, sieve)
            name, unit = "", "days"
        else:
            durations, name = columns.amounts(frame, choice, "duration", target), choice["duration"]
            withheld, unit = {name: "duration"}, follow_up.unit_in(name)
            sieve.drop(np.isnan(durations), f'no "{name}"')
            sieve.drop_impossible(durations < 0, f'a negative "{name}"')
        sieve.drop((durations == 0) & (events == 0), "a duration of zero and no event")
        durations = _above_zero(sieve.applied(durations), sieve)
        kept = durations[sieve.kept]
        if not events[sieve.kept].any():
            raise InputError(f"No row has {event}: with no events, there is no time to explain.")
        if events[sieve.kept].all():
            raise InputError(
                f"Every row has {event}, so no case is open. Explain the duration as a plain number."
            )
        horizon = _horizon(choice.get("horizon"), kept, events[sieve.kept], unit)
        charted = max(float(np.quantile(kept, _CHARTED, method="lower")), horizon)
        withheld.pop(target, None)
        return Posed(
            cls(target, event, name, unit, horizon, float(kept.max()), charted),
            pd.Series(events, values.index, name=target),
            {"duration": durations},
            withheld,
            "regression",
            sieve.cautions,
            follow_up.given_away_by(frame.drop(columns=[target, *withheld]), durations, events),
        )

    def working(self, data: Dataset) -> Dataset:
        durations = data.extra["duration"]
        table = LifeTable.of(durations, data.y, data.w)
        hazards, (hazard,) = table.hazard_by(durations), table.hazard_by(np.array([self.horizon]))
        question = replace(self, hazard=float(hazard))
        return data.recast(question, f"relative risk of {self.event}", data.y / hazards, hazards)

    def estimate(self, data: Dataset, rows: Ints) -> Estimate:
        durations, events, w = (data.extra[name][rows] for name in ("duration", "raw", "weight"))
        table = LifeTable.of(durations, events, w)
        share, *curve = table.share_by(np.append(self.horizon, self.curve_times)).tolist()
        if math.isnan(share):
            return Estimate(share, share, "watched too briefly", tuple(curve))
        influences = table.influences(events, self.horizon) * w / data.w[rows]
        (variance,), (n_pieces,) = subset_variances(data, rows, np.zeros_like(rows), influences, 1)
        if 0 < share < 1 and variance > 0:
            n_rows = min(share * (1 - share) / variance, data.n_cases(rows))
        else:
            n_rows = n_pieces * np.average((durations >= self.horizon) | (events > 0), weights=w)
        error = math.sqrt(share * (1 - share) / n_rows) or 1 / (n_rows + 1)
        return ShareEstimate(share, error, "", tuple(curve), float(n_rows))

    def interval(self, estimate: Estimate, below: float, above: float) -> tuple[float, float]:
        """Wilson's, on the effective number of rows."""
        if not isinstance(estimate, ShareEstimate):
            return math.nan, math.nan
        hits, n_rows = estimate.value * estimate.effective_rows, estimate.effective_rows
        return metrics.rate_interval(hits, n_rows, below)[0], metrics.rate_interval(hits, n_rows, above)[1]

    def scores(self, data: Dataset, estimates: Floats, guesses: Floats) -> list[metrics.Score]:
        share, influences = _concordance(data, estimates)
        help = "Take two rows: how often is the one whose event came first rated the riskier? This is Harrell's C."
        low, high = metrics.ranking_interval(share, influences, data, [data.extra["raw"] > 0])
        return [metrics.Score("Concordance", help, share, low, high, 0.5)]

    def discordances(self, data: Dataset, estimates: Floats) -> Floats:
        """A loss for each row (its pseudo-value), whose mean is the share of pairs in the wrong order."""
        share, influences = _concordance(data, estimates)
        return 1 - share - influences

    def chances(self, predictions: Floats) -> dict[str, Floats]:
        return {f"{self.event} {self.by}": -np.expm1(-self.hazard * np.maximum(predictions, 0))}

    @property
    def curve_times(self) -> Floats:
        """Even steps, one of which is the horizon."""
        return self.horizon * (
            np.arange(_CURVE_STEPS + 1) / math.ceil(_CURVE_STEPS * self.horizon / self.charted - 1e-9)
        )

    def by_time(self, value: float) -> str:
        """ "within 365 days", or without a unit "within a tenure of 24"."""
        shown, unit = wording.number(value, 4), naming.current().units.get(self.duration, self.unit)
        if not unit:
            name = naming.column(self.duration)
            return f"within {'an' if name[:1].lower() in 'aeio' else 'a'} {name} of {shown}"
        return f"within {shown} {unit.removesuffix('s') if value == 1 else unit}"

    @property
    def by(self) -> str:
        return self.by_time(self.horizon)

    @property
    def named_event(self) -> str:
        """`event`, under the names in force."""
        noun = wording.singular(naming.current().outcomes.get(self.event, ""))
        return noun or self.event.replace(self.name, naming.column(self.name), 1)

    @property
    def verb(self) -> str:
        """To follow a count: "died", "reached status = 2"."""
        return naming.current().verbs.get(self.event) or f"reached {self.named_event}"

    @property
    def title(self) -> str:
        return f"How soon does {self.named_event} come?"

    @property
    def measure(self) -> str:
        if self.event in naming.current().outcomes:
            return f"{self.named_event} rate {self.by}"
        return f"share that {self.verb} {self.by}"

    def statement(self, figure: float) -> str:
        return f"The {self.measure} is {self.show(figure)}"

    def show(self, figure: float) -> str:
        return wording.percent(figure)


def _concordance(data: Dataset, estimates: Floats) -> tuple[float, Floats]:
    """With influences that are averaged by the working weights."""
    w = data.extra["weight"]
    share, influences = concordance(data.extra["duration"], data.extra["raw"], estimates[:, 0], w)
    return share, influences * w / data.w * data.w.sum()


def _events(values: pd.Series, choice: Choice) -> tuple[Floats, str]:
    """Each row's event, and the event in words. An end date is an event where it is filled in."""
    target = str(values.name)
    if kind_of(values) == "date" and choice.get("end") == target:
        return values.notna().to_numpy(np.float64), target
    if kind_of(values) == "date" or not 0 < values.nunique() <= follow_up.MOST_STATES:
        raise InputError(
            f'How soon needs an outcome that says whether the event came, and "{target}" does not.'
        )
    label = str(choice.get("event") or follow_up.event_label(values))
    is_named = label.lower() in ("1", "true", "yes") and target.lower() != "status"
    return follow_up.events_of(values, label), target if is_named else f"{target} = {label}"


def _days(
    frame: pd.DataFrame, choice: Choice, events: Floats, sieve: columns.Sieve
) -> tuple[Floats, dict[str, str]]:
    start, end = (columns.named(frame, choice, part) for part in ("start", "end"))
    for part, column in (("start", start), ("end", end)):
        if kind_of(column) != "date":
            raise InputError(f'"{column.name}" cannot be the {part}: it does not hold dates.')
    days, last = follow_up.days_between(start, end)
    sieve.drop(start.isna().to_numpy(), f'no "{start.name}"')
    sieve.drop(end.isna().to_numpy() & (events == 1), f'the event but no "{end.name}"')
    sieve.drop_impossible(days < 0, "an end before its start")
    if end.isna().to_numpy()[sieve.kept].any():
        sieve.cautions.append(f"Open cases run to {last.day} {last:%B %Y}, the table's last date.")
    return days, {str(start.name): "start", str(end.name): "end"}


def _above_zero(durations: Floats, sieve: columns.Sieve) -> Floats:
    """Leaving out the events that came at once would hide the soonest."""
    if not (durations > 0).any():
        raise InputError("Every duration is zero, so there is no time to explain.")
    if n_zero := int((durations == 0).sum()):
        sieve.cautions.append(
            f"An event at a duration of zero counts as the soonest: {wording.count(n_zero, 'row')}."
        )
    return np.where(durations == 0, durations[durations > 0].min() / 2, durations)


def _horizon(given: object, durations: Floats, events: Floats, unit: str) -> float:
    """By default a round time that half of the rows reach, unless few of the events have come by then."""
    if given is not None:
        if not isinstance(given, int | float) or not 0 < given <= durations.max():
            longest = wording.number(durations.max(), 6)
            raise InputError(f"The horizon must be above zero, and at most the longest duration, {longest}.")
        return float(given)
    most = max(np.median(durations), np.quantile(durations[events > 0], 0.5))
    power = 10.0 ** math.floor(math.log10(most))
    rounded = (*_USUAL_HORIZONS.get(unit, ())[::-1], *(step * power for step in (5, 3, 2, 1)))
    return float(
        next((time for time in rounded if max(most / 2.5, durations[events > 0].min()) <= time <= most), most)
    )
