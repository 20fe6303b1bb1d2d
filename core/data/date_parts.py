"""Columns derived from a date."""

import calendar
from typing import Any

import numpy as np
import pandas as pd

from core.data.schema import kind_of


def with_date_parts(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """`frame` with a year, month and weekday column for each named date column that it has."""
    parts: dict[str, Any] = {}
    for name in names:
        if name in frame and kind_of(frame[name]) == "date":
            dates = frame[name].dt
            parts[f"{name} (year)"] = dates.year.astype(np.float64)
            for part, codes, labels in (
                ("month", dates.month - 1, calendar.month_abbr[1:]),
                ("weekday", dates.day_of_week, calendar.day_abbr[:]),
            ):
                parts[f"{name} ({part})"] = pd.Categorical.from_codes(codes.fillna(-1).astype(int), labels)
    added = pd.DataFrame({name: part for name, part in parts.items() if name not in frame}, index=frame.index)
    return pd.concat([frame, added], axis=1) if parts else frame
