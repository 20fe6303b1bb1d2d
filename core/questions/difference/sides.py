"""Which rows are on which side: two values of a column, or before and after a date."""

import calendar
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Floats
from core.data.schema import kind_of, level_codes, levels_of
from core.errors import InputError
from core.questions.kind import Choice

KIND = "difference"
MOST_LEVELS = 60
_CONTROLS = {"control", "ctrl", "placebo", "holdout", "baseline", "untreated", "original"}
_FIRST = _CONTROLS | {
    "before",
    "pre",
    "prior",
    "previous",
    "last",
    "old",
    "no",
    "not",
    "none",
    "false",
    "off",
}
_ARM_NAMES = {"arm", "variant", "variation", "treatment", "treat", "treated", "trt", "experiment", "ab"}
_PERIOD_NAMES = {"period", "year", "quarter", "month", "week", "wave", "date", "fy", "post"}
_PERIOD_LABELS = {"before", "after", "pre", "post"}
_MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
}
_NEEDS_COLUMN = re.compile(r"[-\d.,]+|.|yes|no|true|false", re.IGNORECASE)
_PERIOD = re.compile(r"(fy ?)?(19|20)\d\d([-/ ]?(q[1-4]|h[12]|\d\d))?|q[1-4]([-/ ]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Sides:
    column: str
    names: tuple[str, str]
    """As they are said: "May" and "June", or "variant A" and "variant B"."""
    are_periods: bool
    choice: Choice
    """With nothing left to a default."""


def sides_of(frame: pd.DataFrame, choice: Choice) -> tuple[Sides, Floats]:
    """Also each row's side: 0, 1, or NaN for neither."""
    name = choice.get("column")
    if not isinstance(name, str) or name not in frame:
        raise InputError(f'The table has no column "{name}" to compare by.')
    values = frame[name]
    if kind_of(values) == "date" or choice.get("cut") is not None:
        return _by_date(values, choice.get("cut"))
    levels = _ordered_levels(values)
    labels = [wording.label(level) for level in levels]
    pair = [choice.get("control"), choice.get("treated")]
    if len(labels) < 2:
        raise InputError(f'"{name}" has fewer than two values, so there is nothing to compare.')
    if pair == [None, None] and len(labels) > 2:
        raise InputError(
            f'"{name}" has {len(labels):,} values ({wording.listing(labels, most=4)}). Say which two to compare, '
            f"as in compare={(name, *levels[:2])!r}."
        )
    control, treated = labels if pair == [None, None] else map(wording.label, pair)
    for label in (control, treated):
        if label not in labels:
            raise InputError(f'"{name}" has no value "{label}"; it has {wording.listing(labels, most=8)}.')
    if control == treated:
        raise InputError(f'Both sides are "{control}". Pick two different values of "{name}".')
    codes = level_codes(values, levels)
    side = np.select([codes == labels.index(control), codes == labels.index(treated)], [0, 1], np.nan)
    is_bare = any(
        _NEEDS_COLUMN.fullmatch(label) and not _PERIOD.fullmatch(label) for label in (control, treated)
    )
    first, second = (wording.shorten(f"{name} {label}" if is_bare else label) for label in (control, treated))
    settled = {"kind": KIND, "column": name, "control": control, "treated": treated}
    return Sides(name, (first, second), _are_periods(name, labels), settled), side


def labels_of(values: pd.Series) -> list[str]:
    """A column's values, the control or the earliest first."""
    return [wording.label(level) for level in _ordered_levels(values)]


def choice_for(values: pd.Series) -> Choice:
    """Where to start with a column: its last two periods, its control and the next arm, or its middle date."""
    choice = {"kind": KIND, "column": str(values.name)}
    if kind_of(values) == "date":
        return choice
    labels = labels_of(values)
    control, treated = labels[-2:] if _are_periods(str(values.name), labels) else labels[:2]
    return choice | {"control": control, "treated": treated}


def choice_from_argument(compare: Any) -> Choice:
    """From a column's name, `(column, control, treated)` or `(column, date)`."""
    column, *rest = compare if isinstance(compare, tuple | list) and compare else [compare]
    if not isinstance(column, str | int) or len(rest) > 2:
        raise InputError("Give compare as a column's name, as (column, first, second), or as (column, date).")
    parts = ("cut",) if len(rest) == 1 else ("control", "treated")
    return {"kind": KIND, "column": str(column), **dict(zip(parts, map(wording.label, rest), strict=False))}


def comparable(frame: pd.DataFrame, target: str) -> list[str]:
    """The columns that could give two sides."""
    return [
        str(name)
        for name, values in frame.items()
        if name != target
        and (kind_of(values) == "date" or _has_few(values, MOST_LEVELS))
        and values.nunique() > 1
    ]


def likely_column(frame: pd.DataFrame, target: str) -> str | None:
    """One that looks like an experiment's arms, or else like two periods."""
    periods = None
    for name, values in frame.items():
        is_named = bool(_words(str(name)) & (_ARM_NAMES | _PERIOD_NAMES))
        if name == target or not (is_named or kind_of(values) != "number") or not _has_few(values, 5):
            continue
        labels = labels_of(values)
        has_control = any(_words(label) & _CONTROLS for label in labels)
        is_lettered = [label.lower() for label in labels] == ["a", "b"] and "group" in _words(str(name))
        if len(labels) > 1 and (has_control or is_lettered or _words(str(name)) & _ARM_NAMES):
            return str(name)
        if len(labels) == 2 and (kind_of(values) == "date" or _are_periods(str(name), labels)):
            periods = periods or str(name)
    return periods


def _has_few(values: pd.Series, most: int) -> bool:
    return values.iloc[:: max(len(values) // 500, 1)].nunique() <= most and values.nunique() <= most


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def _ordered_levels(values: pd.Series) -> tuple[Any, ...]:
    def place(level: Any) -> tuple[Any, ...]:
        label = wording.label(level).lower()
        words, numbers = _words(label), [int(each) for each in re.findall(r"\d{1,18}", label)]
        years, months = [n for n in numbers if 1900 <= n < 2100], [_MONTHS[w] for w in words & _MONTHS.keys()]
        return not words & _CONTROLS, not words & _FIRST, years, sorted(months), numbers

    levels = levels_of(values)
    is_ordered = isinstance(values.dtype, pd.CategoricalDtype) and values.dtype.ordered
    return levels if is_ordered or kind_of(values) != "category" else tuple(sorted(levels, key=place))


def _are_periods(name: str, labels: list[str]) -> bool:
    if _words(name) & _ARM_NAMES or any(_words(label) & _CONTROLS for label in labels):
        return False
    return bool(_words(name) & _PERIOD_NAMES) or all(
        _PERIOD.fullmatch(label) or _words(label) & (_MONTHS.keys() | _PERIOD_LABELS) for label in labels
    )


def _by_date(values: pd.Series, cut: Any) -> tuple[Sides, Floats]:
    """The later side starts on the day `cut`, or by default on the day that divides the rows most evenly."""
    name = str(values.name)
    refusal = f'"{name}" does not hold dates, so give two of its values to compare.'
    if kind_of(values) == "number":
        raise InputError(refusal)
    try:
        moments = (
            values if kind_of(values) == "date" else pd.to_datetime(values.astype(object), format="ISO8601")
        )
    except (ValueError, TypeError) as error:
        raise InputError(refusal) from error
    days = moments.dt.tz_localize(None).dt.normalize()
    counts = days.value_counts().sort_index()
    if len(counts) < 2:
        raise InputError(f'"{name}" has fewer than two different days, so there is nothing to compare.')
    if cut is None:
        start = counts.index[1 + int((counts.cumsum()[:-1] - counts.sum() / 2).abs().argmin())]
    elif pd.isna(start := pd.to_datetime(str(cut), format="ISO8601", errors="coerce")):
        raise InputError(f'"{cut}" is not a date. Write it as in 2024-06-01.')
    start = start.tz_localize(None).normalize()
    first, last = counts.index[0], counts.index[-1]
    if not first < start <= last:
        raise InputError(
            f'"{name}" runs from {_day(first)} to {_day(last)}, so {_day(start)} leaves one side empty.'
        )
    names = (
        (_day(first), _day(last)) if len(counts) == 2 else (f"before {_day(start)}", f"from {_day(start)}")
    )
    settled = {"kind": KIND, "column": name, "cut": start.date().isoformat()}
    return Sides(name, names, True, settled), np.where(days.isna(), np.nan, days >= start)


def _day(moment: pd.Timestamp) -> str:
    return f"{moment.day} {moment:%b %Y}"
