"""Predictor columns, and the one numeric encoding of them that every method works on.

A table becomes a float64 matrix `X`, column-major. A missing cell is NaN. A number is itself. A date
is a whole count of days, or of seconds if the column has times, since 1970. A level is its place in
`Column.levels`, and any level that was not seen in training is `len(levels)`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Array, Floats
from core.errors import InputError

Kind = Literal["number", "date", "category"]
DAY = 86_400


def kind_of(values: pd.Series) -> Kind:
    if values.dtype.kind == "M":
        return "date"
    return "number" if values.dtype.kind in "iuf" else "category"


def levels_of(values: pd.Series) -> tuple[Any, ...]:
    """The values that occur: in a categorical's own order, or else sorted."""
    values = values.astype("category")
    present = np.bincount(values.cat.codes.to_numpy(np.intp) + 1, minlength=len(values.cat.categories) + 1)
    return tuple(values.cat.categories[present[1:] > 0].tolist())


def level_codes(values: pd.Series, levels: tuple[Any, ...]) -> Floats:
    """Each value's place in `levels`; `len(levels)` if it has none, and NaN where it is missing."""
    values = values.astype("category")
    place = {level: code for code, level in enumerate(levels)}
    by_label = {wording.label(level): code for code, level in enumerate(levels)}
    lookup = [
        place[level] if level in place else by_label.get(wording.label(level), len(levels))
        for level in values.cat.categories.tolist()
    ]
    return np.array([*lookup, np.nan])[values.cat.codes.to_numpy()]


def _seconds(values: pd.Series) -> Floats:
    stamps = (values.dt.tz_localize(None) if values.dt.tz else values).to_numpy().astype("datetime64[s]")
    return np.where(np.isnat(stamps), np.nan, stamps.view(np.int64))


@dataclass(frozen=True)
class Column:
    name: str
    index: int
    """Its column in `X`."""
    kind: Kind
    levels: tuple[Any, ...] = ()
    has_missing: bool = False
    whole: bool = False
    """Whether every training value is a whole number."""
    unit: int = DAY
    """For dates, the seconds in one step of the encoded value."""
    is_flag: bool = False
    """Whether every training value is 0 or 1, so that a condition can say "is 1" for "is over 0"."""

    @classmethod
    def describe(cls, name: str, index: int, values: pd.Series) -> "Column":
        kind = kind_of(values)
        if kind == "category":
            return cls(name, index, kind, levels_of(values), values.hasnans)
        if kind == "date":
            unit = 1 if (_seconds(values) % DAY > 0).any() else DAY
            return cls(name, index, kind, (), values.hasnans, True, unit)
        numbers = values.to_numpy(np.float64, na_value=np.nan)
        # A counter-example usually shows among the first values, which spares a pass over the column.
        parts = (numbers[:64], numbers)
        whole = values.dtype.kind != "f" or not any((np.floor(part) < part).any() for part in parts)
        is_flag = whole and not any(((part < 0) | (part > 1)).any() for part in parts)
        return cls(name, index, kind, (), not np.isfinite(numbers).all(), whole, is_flag=is_flag)

    @property
    def is_category(self) -> bool:
        return self.kind == "category"

    def encode(self, values: pd.Series) -> Floats:
        if self.is_category:
            return level_codes(values, self.levels)
        try:
            if self.kind == "date":
                return np.floor(_seconds(pd.to_datetime(values, format="ISO8601")) / self.unit)
            numbers = values.to_numpy(np.float64, na_value=np.nan)
        except (ValueError, TypeError) as error:
            raise InputError(f'"{self.name}" held {self.kind}s in training, but does not here.') from error
        infinite = np.isinf(numbers)
        return np.where(infinite, np.nan, numbers) if infinite.any() else numbers

    def decode(self, encoded: Array) -> Array:
        """Encoded values as numbers, datetime64 or level labels, for axes and tables."""
        if self.kind == "date":
            return (np.asarray(encoded, np.float64) * self.unit).astype("datetime64[s]")
        if self.is_category:
            labels = np.array([*map(wording.label, self.levels), "(other)", "(missing)"], dtype=object)
            return labels[np.nan_to_num(encoded, nan=len(labels) - 1).astype(np.intp)]
        return encoded

    def show(self, encoded: float) -> str:
        """One encoded value, for reading. Numbers are rounded: cuts are printed by `Condition`."""
        if np.isnan(encoded):
            return "(missing)"
        if self.kind == "number":
            return wording.exact(encoded) if self.whole and encoded % 1 == 0 else wording.number(encoded, 4)
        value = self.decode(np.array([encoded]))[0]
        return str(value).replace("T", " ").removesuffix(" 00:00:00") if self.kind == "date" else value


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]

    @classmethod
    def describe(cls, frame: pd.DataFrame) -> "Schema":
        return cls(tuple(Column.describe(str(n), i, values) for i, (n, values) in enumerate(frame.items())))

    def __len__(self) -> int:
        return len(self.columns)

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __getitem__(self, key: int | np.integer[Any] | str) -> Column:
        """A column, by its place or its name."""
        return self.columns[self.names.index(key) if isinstance(key, str) else key]

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def encode(self, frame: pd.DataFrame) -> Floats:
        """`X` for `frame`, whose columns are matched by name."""
        found = {str(name): values for name, values in frame.items()}
        if lacking := [f'"{name}"' for name in self.names if name not in found]:
            raise InputError(f"The model needs {wording.listing(lacking, most=8)}, which the table lacks.")
        X = np.empty((len(frame), len(self)), order="F")
        for column in self.columns:
            X[:, column.index] = column.encode(found[column.name])
        return X
