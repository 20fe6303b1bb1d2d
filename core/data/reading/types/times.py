"""Times of day and durations, such as 13:30, 1:30 PM and 13.30.00, as hours."""

import re

import numpy as np

from core.arrays import Floats, Ints
from core.data.reading.types.digit_patterns import Group

_TIME = re.compile(r"(9{1,2}):(99)(?::(99)(?:\.9+)?)?(?: ?([AaPp])\.?[Mm]\.?)?|(99)\.(99)\.(99)")


def is_time(shape: str) -> bool:
    return bool(_TIME.fullmatch(shape))


def read_times(groups: list[Group], n_texts: int) -> Floats:
    """Each text's time of day or duration, in hours, or NaN."""
    values = np.full(n_texts, np.nan)
    for group in groups:
        if found := _TIME.fullmatch(group.shape):
            first = 1 if found[1] else 5
            hour, minute, second = (group.integers(found.span(first + part)) for part in range(3))
            valid = (hour <= (99 if found[1] else 24)) & (minute < 60) & (second < 60)
            values[group.places] = np.where(
                valid, on_24_hours(hour, found[4]) + minute / 60 + second / 3600, np.nan
            )
    return values


def on_24_hours(hour: Ints, half: str | None) -> Ints:
    """`half` is the first letter of AM or PM, if either is written."""
    return np.where(hour > 12, hour, hour % 12 + 12 * (half in "Pp")) if half else hour
