"""The columns that could decide which rows are held out, likeliest first."""

import pandas as pd

from core import wording
from core.data.schema import kind_of, levels_of
from core.data.screening.flag import words_in

_TIME_WORDS = {"year", "yr", "date", "time", "month", "week", "day", "period", "timestamp"}
_SPLIT_WORDS = {"test", "train", "split", "holdout", "validation", "fold", "set"}
_HELD_LABELS = ("test", "testing", "holdout", "validation", "valid")
_MOST_MARKS = 50


def time_columns(frame: pd.DataFrame) -> list[str]:
    """Dates, then numbers that are named like a time."""
    dates = [name for name, values in frame.items() if kind_of(values) == "date"]
    named = [
        name for name, values in frame.items() if kind_of(values) == "number" and _named(name, _TIME_WORDS)
    ]
    return [name for name in dates + named if frame[name].min() < frame[name].max()]


def marker_columns(frame: pd.DataFrame) -> list[str]:
    """Columns of few values; first those that are named like a split, or have a value such as "test"."""
    few = [
        name
        for name, values in frame.items()
        if kind_of(values) != "date" and values.iloc[:200].nunique() <= _MOST_MARKS
        if 2 <= values.nunique() <= _MOST_MARKS
    ]
    return sorted(few, key=lambda name: not (_named(name, _SPLIT_WORDS) or _held_labels(frame[name])))


def held_out_label(values: pd.Series) -> str:
    """The label that most likely marks held-out rows: "test", or else the rarer of two, or the last."""
    if named := _held_labels(values):
        return named[0]
    counts = values.value_counts()
    return wording.label(counts.index.tolist()[-1] if len(counts) == 2 else levels_of(values)[-1])


def _held_labels(values: pd.Series) -> list[str]:
    return [str(level) for word in _HELD_LABELS for level in levels_of(values) if str(level).lower() == word]


def _named(name: str, words: set[str]) -> bool:
    return bool(words & set(words_in(name)))
