"""Times of day and durations, such as 13:30, 1:30 PM, 13.30.00, 1:23.45 and PT31H30M, as hours."""

import re

import numpy as np

from core.arrays import Floats, Ints
from core.data.reading.types.digit_patterns import ShapeGroup

_FRACTION = r"(?:\.(?P<fraction>9{1,9})9*)?"
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<hour>9{{1,4}}(?=:99:)|99?):(?P<minute>99)(?::(?P<second>99){_FRACTION})?"
        r"(?: ?(?P<half>[AaPp])\.?[Mm]\.?)?",
        r"(?P<hour>99)(?P<dot>\.)(?P<minute>99)\.(?P<second>99)",
        rf"(?P<minute>99?):(?P<second>99)(?=\.){_FRACTION}",
        rf"PT(?=9)(?:(?P<hour>9{{1,6}})H)?(?:(?P<minute>99?)M)?(?:(?P<second>99?){_FRACTION}S)?",
    )
]


def _match(shape: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(shape) for pattern in _PATTERNS)), None)


def is_time(shape: str) -> bool:
    return bool(_match(shape))


def read_times(groups: list[ShapeGroup], n_texts: int) -> tuple[Floats, str]:
    """Each text's time of day or duration in hours, or NaN; and a note on how they were read."""
    values, n_parts = np.full(n_texts, np.nan), np.zeros(n_texts, int)
    for group in groups:
        if found := _match(group.shape):
            parts = found.groupdict()
            hour, minute, second, fraction = (
                group.integers(found.span(name) if name in parts else (0, 0))
                for name in ("hour", "minute", "second", "fraction")
            )
            valid = (minute < 60) & (second < 60) & (hour <= 24 if "dot" in parts else True)
            seconds = second + fraction / 10 ** len(parts.get("fraction") or "")
            hours = on_24_hours(hour, parts.get("half")) + minute / 60 + seconds / 3600
            values[group.places] = np.where(valid, hours, np.nan)
            if parts.get("hour") and not parts.get("half"):
                n_parts[group.places] = group.shape.count(":") + 1
    short, long = (values[(n_parts == n) & ~np.isnan(values)] for n in (2, 3))
    # A stopwatch shows no hours until there is one. Times of day that lack seconds would be like the others.
    if len(short) and len(long) and short.max() < 60 and long.min() >= 1 and _differ_in_unit(short, long):
        values[n_parts == 2] /= 60
        return values, "durations were read as a number of hours, so 45:00 is 0.75 and 1:30:00 is 1.5."
    if len(short) and not len(long) and short.max() > 25:
        return values, "durations were read in their first unit, so 45:30 is 45.5."
    return values, "times were read as a number of hours, so 13:30 is 13.5."


def _differ_in_unit(short: Floats, long: Floats) -> bool:
    return bool(short.max() > max(25, long.max() * 2) or np.median(long) < min(4, np.median(short) / 2))


def on_24_hours(hour: Ints, half: str | None) -> Ints:
    """`half` is the first letter of AM or PM, if either is written."""
    return np.where(hour > 12, hour, hour % 12 + 12 * (half in "Pp")) if half else hour
