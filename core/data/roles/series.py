"""Finding a time: a column along which the outcome follows on, or that numbers the rows of each unit."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.data.roles import Candidate, names
from core.data.roles.design import LEAST_PERIODS, LEAST_UNITS, moments_of, unit_numbers
from core.data.roles.pilot import Pilot, correlation, n_repeats, outcome_scores
from core.errors import InputError

_LEAST_SINGLE_PERIODS = 12
_LEAST_CORRELATION = 0.3
_LEAST_FILLED = 0.3
"""Of a panel's units times its periods."""
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d.*)?")


def times(pilot: Pilot) -> Iterator[Candidate]:
    """Dates first, and then those with the most periods."""
    for name in _clocks(pilot):
        is_date = _is_date(pilot, name)
        if not (is_date or names.is_period(name)) or (found := _periods(pilot, name)) is None:
            continue
        moments, periods = found
        is_single = len(moments) >= 0.9 * len(periods)
        gaps = np.diff(moments)
        is_regular = (np.abs(gaps / np.median(gaps) - 1) < 0.15).mean() >= 0.6
        is_calendar = is_date or (moments[0] >= 1500 and moments[-1] <= 2200)
        if len(moments) < (_LEAST_SINGLE_PERIODS if is_single else LEAST_PERIODS):
            continue
        if is_single and is_regular:
            if _follows_on(pilot, periods, least=_LEAST_CORRELATION / 2):
                yield Candidate("time", (name,))
        elif is_calendar and not names.is_life_event(name) and _follows_on(pilot, periods):
            yield Candidate("time", (name,), is_sure=is_date and (is_single or is_regular))


def occasions(pilot: Pilot, unit: tuple[str, ...]) -> Iterator[Candidate]:
    """The times that make a panel with `unit`: each unit has one row in many of the same periods."""
    units = pilot.joint(unit)
    for name in _clocks(pilot):
        if name in unit or n_repeats(pilot.joint([name], units)) > 0.02 * n_repeats(units):
            continue
        if (found := _periods(pilot, name)) is not None:
            n_cells = len(found[0]) * (unit_numbers(pilot.frame, pilot.rows, unit).max() + 1)
            if _LEAST_FILLED * n_cells <= len(pilot.rows) <= 1.02 * n_cells:
                yield Candidate("time", (name,))


def few_series(pilot: Pilot) -> Iterator[Candidate]:
    """The unit of a long panel of a few shops or countries. It stays a predictor."""
    clocks = [name for name in _clocks(pilot) if pilot.n_levels(name) >= LEAST_PERIODS]
    for name in pilot.columns if clocks else ():
        if 1 < pilot.n_levels(name) < LEAST_UNITS and (pilot.kind(name) == "category" or names.is_unit(name)):
            for time in occasions(pilot, (name,)):
                moments, periods = _periods(pilot, time.columns[0]) or (np.empty(0), np.empty(0, np.intp))
                units = unit_numbers(pilot.frame, pilot.rows, (name,))
                is_shared = len(periods) >= 1.5 * len(moments) >= 1.5 * LEAST_PERIODS
                if is_shared and _follows_on(pilot, units * len(moments) + periods, units):
                    yield Candidate("unit", (name,))


def _clocks(pilot: Pilot) -> list[str]:
    found = [
        name
        for name in pilot.columns
        if _is_date(pilot, name) or (pilot.kind(name) == "number" and names.is_occasion(name))
    ]
    return sorted(found, key=lambda name: (not _is_date(pilot, name), -pilot.n_levels(name)))


def _is_date(pilot: Pilot, name: str) -> bool:
    """A DataFrame may hold its dates as text."""
    if pilot.kind(name) != "category":
        return pilot.kind(name) == "date"
    return bool(_ISO_DATE.fullmatch(str(pilot.frame[name].iloc[pilot.rows[0]])))


def _periods(pilot: Pilot, name: str) -> tuple[Floats, Ints] | None:
    """The moments that occur, and each case's place among them. None if the column cannot be a time."""
    try:
        periods, moments = pd.factorize(moments_of(pilot.full(name)), sort=True)
    except InputError:
        return None
    return moments, periods


def _follows_on(
    pilot: Pilot, periods: Ints, units: Ints | None = None, least: float = _LEAST_CORRELATION
) -> bool:
    """Whether a row's outcome is correlated with that of the period before, beyond what its unit explains."""
    y = outcome_scores(pilot.full(pilot.target), pilot.is_class)
    if units is not None:
        y = y - (np.bincount(units, y) / np.bincount(units))[units]
        periods = np.unique(periods, return_inverse=True)[1]
    means, later = np.bincount(periods, y) / np.bincount(periods), periods > 0
    found = correlation(y[later], means[periods[later] - 1])
    return found >= least and found * np.sqrt(len(means)) >= (3.3 if found < 0.5 else 2)
