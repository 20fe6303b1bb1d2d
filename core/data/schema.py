"""Predictor columns, and the one numeric encoding of them that every method works on.

A table becomes a float64 matrix `X`, column-major. A missing cell is NaN. A number is itself. A date
is a whole count of days, or of seconds if the column has times, since 1970. A level is its place in
`Column.levels`, and any level that was not seen in training is `len(levels)`.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import compress
from typing import Any, Literal

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Array, Floats
from core.data.recoding import Option, Recoding, as_categorical
from core.errors import InputError

Kind = Literal["number", "date", "category"]
DAY = 86_400
_MOST_BLOCK_CELLS = 500_000
"""Up to here, pandas takes longer to hand over a table of numbers column by column than to copy it whole."""


def kind_of(values: pd.Series) -> Kind:
    if values.dtype.kind == "M":
        return "date"
    return "number" if values.dtype.kind in "iuf" else "category"


def _coded(values: pd.Series) -> tuple[list[Any], Array]:
    """The categories, in a categorical's own order or else sorted; and each row's place among them, or -1."""
    if _is_plain(values.dtype):  # On a short column, making a categorical takes several times as long.
        codes, categories = pd.factorize(values.to_numpy(), sort=True)
        return categories.tolist(), codes
    coded = as_categorical(values)
    return coded.categories.tolist(), coded.codes


def _is_plain(dtype: Any) -> bool:
    """Whether it is one of numpy's own types of number."""
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _factorised(values: pd.Series) -> tuple[tuple[Any, ...], Floats]:
    """The categories that occur, and each row's place among them."""
    categories, codes = _coded(values)
    # Gaps have the code -1, so they use the last entry of each table.
    codes, occurs = codes.astype(np.intp, copy=False), np.zeros(len(categories) + 1, bool)
    occurs[codes] = True
    places = occurs.cumsum() - 1.0
    places[-1] = np.nan
    return tuple(compress(categories, occurs)), places.take(codes)


def levels_of(values: pd.Series) -> tuple[Any, ...]:
    return _factorised(values)[0]


def level_codes(values: pd.Series, levels: tuple[Any, ...]) -> Floats:
    """Each value's place in `levels`; `len(levels)` if it has none, and NaN where it is missing.

    A value also matches a level that a spreadsheet would have turned into it, as 001 into 1 or TRUE into 1.
    """
    given, codes = _coded(values)
    place = {wording.label(level): code for code, level in enumerate(levels)}
    place |= {level: code for code, level in enumerate(levels)}
    lookup = [place[each] if each in place else place.get(wording.label(each), len(levels)) for each in given]
    if len(levels) in lookup and (absent := set(range(len(levels))) - set(lookup)):
        numbers = [_as_number(level) for level in levels]
        n_alike = Counter(numbers)
        retyped: dict[Decimal | None, int] = {
            numbers[code]: code
            for code in absent
            if numbers[code] is not None and n_alike[numbers[code]] == 1
        }
        for index in (index for index, code in enumerate(lookup) if retyped and code == len(levels)):
            lookup[index] = retyped.get(_as_number(given[index]), len(levels))
    return np.array([*lookup, np.nan]).take(codes)


def _as_number(level: Any) -> Decimal | None:
    text = wording.label(level).lower()
    text = {"true": "1", "false": "0"}.get(text, text)
    return Decimal(text) if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", text) else None


def finite_numbers(values: pd.Series) -> Floats:
    """The values as floats, with NaN for gaps and infinities. It may be a view: never write to it."""
    plain = _is_plain(values.dtype)
    return _finite(
        np.asarray(values.values, np.float64) if plain else values.to_numpy(np.float64, na_value=np.nan)
    )


def _finite(numbers: Floats) -> Floats:
    infinite = np.isinf(numbers)
    return np.where(infinite, np.nan, numbers) if infinite.any() else numbers


def _has_gaps(encoded: Floats) -> bool:
    return bool(np.isnan(encoded).any())


def _seconds(values: pd.Series) -> Floats:
    stamps = (values.dt.tz_localize(None) if values.dt.tz else values).to_numpy().astype("datetime64[s]")
    return np.where(np.isnat(stamps), np.nan, stamps.view(np.int64))


ScaleKind = Literal["rising", "listed", "cycle"]
"""From low to high; in an order whose direction is not known; or wrapping round, as months do."""


@dataclass(frozen=True)
class Scale:
    """The order of a category's levels. The tree engine cuts their codes as it would a number."""

    size: int
    """How many of the first levels are in order. Any others, such as "Don't know", are off the scale."""
    kind: ScaleKind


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
    counts: tuple[int, ...] = field(default=(), compare=False)
    """The training rows of each level, so that a shortened list can name the largest."""
    scale: Scale | None = None
    recoding: Recoding = field(default_factory=Recoding)
    option: Option | None = None
    """Given if it says whether another column's cell lists this answer."""

    @classmethod
    def learn(cls, name: str, index: int, values: pd.Series) -> tuple["Column", Floats]:
        """The column that training `values` make, and their encoding."""
        kind = kind_of(values)
        if kind == "category":
            levels, codes = _factorised(values)
            counts = np.bincount(
                np.fmin(codes, len(levels)).astype(np.intp), minlength=len(levels) + 1
            ).tolist()
            return cls(name, index, kind, levels, counts[-1] > 0, counts=tuple(counts[:-1])), codes
        if kind == "date":
            seconds = _seconds(values)
            unit = 1 if (seconds % DAY > 0).any() else DAY
            return cls(name, index, kind, (), _has_gaps(seconds), True, unit), seconds / unit
        numbers = finite_numbers(values)
        # A counter-example usually shows among the first values, which spares a pass over the column.
        parts = (numbers[:256], numbers) if len(numbers) > 4096 else (numbers,)
        whole = values.dtype.kind != "f" or not any((np.floor(part) < part).any() for part in parts)
        is_flag = whole and not any((abs(part - 0.5) > 0.5).any() for part in parts)
        return cls(name, index, kind, (), _has_gaps(numbers), whole, is_flag=is_flag), numbers

    @property
    def is_category(self) -> bool:
        return self.kind == "category"

    @property
    def source(self) -> str:
        """The table's column that it is read from."""
        return self.option.source if self.option else self.name

    def encode(self, values: pd.Series) -> Floats:
        values = self.recoding.apply(values)
        if self.is_category:
            return level_codes(values, self.levels)
        try:
            if self.kind == "date":
                return np.floor(_seconds(pd.to_datetime(values, format="ISO8601")) / self.unit)
            return finite_numbers(values)
        except (ValueError, TypeError) as error:
            raise InputError(f'"{self.name}" held {self.kind}s in training, but does not here.') from error

    def decode(self, encoded: Array) -> Array:
        """Encoded values as numbers, datetime64 or level labels, for axes and tables."""
        if self.kind == "date":
            return (np.asarray(encoded, np.float64) * self.unit).astype("datetime64[s]")
        if self.is_category:
            return self._labels[np.nan_to_num(encoded, nan=len(self._labels) - 1).astype(np.intp)]
        return encoded

    @cached_property
    def _labels(self) -> Array:
        return np.array([*map(wording.label, self.levels), "(other)", "(missing)"], dtype=object)

    def show(self, encoded: float) -> str:
        """One encoded value, for reading. Numbers are rounded: cuts are printed by `Condition`."""
        if math.isnan(encoded):
            return "(missing)"
        if self.kind == "number":
            is_count = self.whole and encoded % 1 == 0 and abs(encoded) < 2**63
            return wording.exact(encoded) if is_count else wording.number(encoded, 4)
        if self.is_category:
            return self._labels[int(encoded)]
        return str(self.decode(np.array([encoded]))[0]).replace("T", " ").removesuffix(" 00:00:00")


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]

    @classmethod
    def learn(cls, predictors: Mapping[Any, pd.Series] | pd.DataFrame) -> tuple["Schema", Floats]:
        """The schema of some training columns, by name, and their `X`."""
        named = list(predictors.items())
        X, columns = np.empty((len(named[0][1]), len(named)), order="F"), []
        for index, (name, values) in enumerate(named):
            column, X[:, index] = Column.learn(str(name), index, values)
            columns.append(column)
        return cls(tuple(columns)), X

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

    @property
    def sources(self) -> list[str]:
        """The columns that a table needs."""
        return list(dict.fromkeys(column.source for column in self.columns))

    def encode(self, frame: pd.DataFrame) -> Floats:
        """`X` for `frame`, whose columns are matched by name."""
        if self._is_all_numbers and frame.size <= _MOST_BLOCK_CELLS and all(map(_is_plain, frame.dtypes)):
            places = {str(name): place for place, name in enumerate(frame.columns.tolist())}
            if places.keys() >= set(self.names):
                return _finite(
                    frame.to_numpy(np.float64).T.take([places[name] for name in self.names], axis=0)
                ).T
        found = {str(name): values for name, values in frame.items()}
        for column in self.columns:
            if column.option and column.name not in found and column.source in found:
                found[column.name] = column.option.apply(found[column.source])
        if lacking := list(dict.fromkeys(f'"{each.source}"' for each in self if each.name not in found)):
            raise InputError(f"The model needs {wording.listing(lacking, most=8)}, which the table lacks.")
        X = np.empty((len(frame), len(self)), order="F")
        for column in self.columns:
            X[:, column.index] = column.encode(found[column.name])
        return X

    @cached_property
    def _is_all_numbers(self) -> bool:
        return all(each.kind == "number" and each.recoding == Recoding() for each in self)
