"""Recognising follow-up in a table: a duration or two dates, the event, and columns that give the duration away."""

# ruff: noqa: SIM905  (lists of words read best as text)

import re

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Floats
from core.data.outcome import Outcome
from core.data.schema import finite_numbers, kind_of, level_codes, levels_of
from core.data.screening.flag import words_in
from core.questions import columns
from core.validation.metrics import area_under_curve

UNITS = ("hours", "days", "weeks", "months", "years")
_FOLLOW_UP = re.compile(r"(fu|surv|[a-z])?time|tenure|duration|followup|follow|survival|lifetime")
_FILLERS = {*"in to of up on study os event death failure churn overall observed active subscribed".split()}
_DEATHS = {*"death died dead deceased fustat relapse recur recurrence cens censor censored".split()}
_ENDINGS = {
    *"churn churned attrition exited left cancelled canceled terminated failed failure arrest".split()
}
_STATES = {"status", "event"}
_OPEN = {*"alive living censored active current open ongoing employed".split()}
_STARTS = {
    *"start started signup signed joined join hire hired opened entry enrolled created diagnosis".split()
}
_ENDS = {*"end ended exit last termination closed close cancel cancellation".split()} | _DEATHS | _ENDINGS
MOST_STATES = 6
_MISLEADING_AUC, _OPEN_AUC = 0.55, 0.7
_GIVES_AWAY, _MOSTLY_EQUAL, _LEAST_EVENTS = 0.85, 0.25, 30


def labels(values: pd.Series) -> list[str]:
    return [wording.label(level) for level in levels_of(values)]


def events_of(values: pd.Series, label: str) -> Floats:
    """1 where the column has `label`, 0 where it has another, and NaN where it has none."""
    codes, own = level_codes(values, levels_of(values)), labels(values)
    return np.where(np.isnan(codes), np.nan, codes == (own.index(label) if label in own else -1))


def event_label(values: pd.Series) -> str:
    """The value that most likely marks the event. Of 1 and 2 it is 2, as in R's survival."""
    own, name = labels(values), set(words_in(str(values.name)))
    if ended := [label for label in own if (_DEATHS - _OPEN | _ENDINGS).intersection(words_in(label))]:
        return ended[0]
    if len(rest := [label for label in own if not _OPEN.intersection(words_in(label))]) == len(own) - 1 == 1:
        return rest[0]
    if kind_of(values) == "number" and own != ["0", "1"]:
        return own[-1] if own[1:] else "1"
    outcome = Outcome.describe(values, "classification")
    is_reversed = len(own) == 2 and bool(name & (_OPEN | {"survived"}))
    return own[1 - outcome.positive if is_reversed else outcome.positive]


def is_event(values: pd.Series) -> bool:
    """Whether a column is named as an event, or is a status whose values say so."""
    words = set(words_in(str(values.name)))
    if not words & (_DEATHS | _ENDINGS | _STATES) or kind_of(values) == "date" or values.nunique() != 2:
        return False
    told = {word for label in labels(values) for word in words_in(label)}
    return bool(
        words & (_DEATHS | _ENDINGS) or kind_of(values) == "number" or told & (_DEATHS | _ENDINGS | _OPEN)
    )


def main_ending(frame: pd.DataFrame, name: str) -> str | None:
    """Of a numbered status of three values beside a duration: the commoner of its two endings.

    The open state is told by its clearly longer durations. Without one, it is no follow-up.
    """
    values = frame[name]
    if words_in(name) not in (["status"], ["event"]) or kind_of(values) != "number" or values.nunique() != 3:
        return None
    if not (names := durations_for(frame, name)):
        return None
    rows = pd.DataFrame({"state": values, "duration": finite_numbers(frame[names[0]])}).dropna()
    if rows["state"].nunique() != 3:
        return None
    is_open = rows["state"] == rows.groupby("state")["duration"].median().idxmax()
    if area_under_curve(is_open.to_numpy(), rows["duration"].to_numpy())[0] < _OPEN_AUC:
        return None
    return wording.label(rows["state"][~is_open].mode().iloc[0])


def misleads(values: pd.Series, durations: Floats) -> bool:
    """Whether the plain share of an event would mostly tell how long rows were watched."""
    if _DEATHS.intersection(words_in(str(values.name))) or words_in(str(values.name)) in (
        ["status"],
        ["event"],
    ):
        return True
    events = events_of(values, event_label(values))
    known = ~np.isnan(events + durations)
    has_both = 0 < events[known].sum() < known.sum()
    return has_both and area_under_curve(events[known] > 0, -durations[known])[0] >= _MISLEADING_AUC


def is_duration_name(name: str) -> bool:
    """ "dtime", "tenure_months" or "days to death", but not "delivery time" or a bare "years"."""
    words = words_in(name)
    own = [word for word in words if word not in _FILLERS and word not in UNITS]
    if own:
        return all(_FOLLOW_UP.fullmatch(word) for word in own)
    return bool(unit_in(name)) and words != ["years"]


def unit_in(name: str) -> str:
    return next((word for word in words_in(name) if word in UNITS), "")


def durations_for(frame: pd.DataFrame, target: str, any_name: bool = False) -> list[str]:
    """The columns that may be the time to `target`, the likeliest first: "dtime" goes with "death"."""
    places, own = {name: place for place, name in enumerate(frame)}, set(words_in(target))
    names = [name for name in columns.of_kind(frame, "number", target) if any_name or is_duration_name(name)]
    return sorted(
        (name for name in names if columns.is_amount(frame[name])),
        key=lambda name: (
            not is_duration_name(name),
            not (own.intersection(words_in(name)) or name.lower() == f"{target[:1].lower()}time"),
            abs(places[name] - places[target] + 0.5),
        ),
    )


def followed_event(frame: pd.DataFrame) -> str | None:
    """The last column that is an event with a duration beside it: such a table was made to explain it."""
    names = (
        name for name in map(str, frame.columns[::-1]) if is_event(frame[name]) or main_ending(frame, name)
    )
    return next((name for name in names if durations_for(frame, name)), None)


def dates_for(frame: pd.DataFrame, target: str, any_name: bool = False) -> tuple[str, str] | None:
    """A start and an end. If `target` holds dates, it is the end."""
    dates = columns.of_kind(frame, "date")
    starts, ends = (
        [name for name in dates if words.intersection(words_in(name))] for words in (_STARTS, _ENDS)
    )
    ends = [target] if target in dates else ends + dates[::-1] * any_name
    starts += dates * (any_name or target in dates)
    return next(((start, end) for end in ends for start in starts if start != end), None)


def days_between(start: pd.Series, end: pd.Series) -> tuple[Floats, pd.Timestamp]:
    """A row without an end runs to the last date in either column, which is given too."""
    start, end = (pd.to_datetime(each, utc=True) for each in (start, end))
    last = pd.concat([start, end]).max()
    return ((end.fillna(last) - start) / pd.Timedelta(days=1)).to_numpy(np.float64, na_value=np.nan), last


def given_away_by(others: pd.DataFrame, durations: Floats, events: Floats) -> dict[str, str]:
    """The columns that are only known once follow-up is over, each with the reason.

    Such a column repeats the duration, or adds up over it as total charges do. Another event has its own duration.
    """
    found, ended = {}, np.flatnonzero((events == 1) & ~np.isnan(durations))[:5_000]
    for name in columns.of_kind(others, "number"):
        values = finite_numbers(others[name])
        if is_duration_name(name) and np.mean(values == durations) >= _MOSTLY_EQUAL:
            found[name] = "another duration"
        elif len(ended) >= _LEAST_EVENTS:
            pair = pd.DataFrame({"own": values[ended], "duration": durations[ended]})
            if pair.corr("spearman").iloc[0, 1] >= _GIVES_AWAY:
                found[name] = "grows with the duration"
    if "another duration" in found.values():
        found |= {str(name): "another event" for name, values in others.items() if is_event(values)}
    return found
