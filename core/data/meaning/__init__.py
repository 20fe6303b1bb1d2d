"""What a column's cells mean, beyond their type. docs/columns.md gives the rules.

Each rule looks at a column's distinct values, or at its extremes, so its cost hardly grows with the rows.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.data.meaning import codes, missing_codes, ordered, several_answers, yes_no
from core.data.meaning.base import Meaning
from core.data.outcome import Outcome
from core.data.recoding import as_categorical
from core.data.schema import Schema, kind_of


@dataclass(frozen=True, eq=False)
class Meanings:
    frame: pd.DataFrame
    """The table with them applied."""
    applied: dict[str, Meaning]
    """By the name of each column that a meaning gave."""
    undone: list[Meaning]

    @classmethod
    def of(
        cls, frame: pd.DataFrame, found: Iterable[Meaning], applies: Callable[[Meaning], bool]
    ) -> "Meanings":
        by_name, applied, columns = {each.name: each for each in found}, {}, {}
        for name, values in frame.items():
            if (meaning := by_name.get(name)) and applies(meaning):
                for column in meaning.columns(values):
                    applied[column.name], columns[column.name] = meaning, column
            else:
                columns[name] = values
        undone = [meaning for meaning in by_name.values() if not applies(meaning)]
        return cls(pd.DataFrame(columns, copy=False) if applied else frame, applied, undone)

    @property
    def ordered(self) -> list[str]:
        return [name for name, meaning in self.applied.items() if isinstance(meaning, ordered.Ordered)]

    def source(self, column: str) -> str:
        """The table's column that `column` comes from."""
        return self.applied[column].name if column in self.applied else column

    def columns_from(self, name: str) -> list[str]:
        """What became of one of the table's columns."""
        return [column for column, meaning in self.applied.items() if meaning.name == name] or [name]

    def describe(self, schema: Schema) -> Schema:
        return Schema(
            tuple(self.applied[c.name].describe(c) if c.name in self.applied else c for c in schema)
        )

    def describe_outcome(self, outcome: Outcome) -> Outcome:
        meaning = self.applied.get(outcome.name)
        return replace(outcome, recoding=meaning.recoding) if meaning else outcome


def meaning_of(values: pd.Series, chosen: bool | list[str] | None = None) -> Meaning | None:
    """`chosen` is the column's entry in `Choices.meanings`."""
    name, kind = values.name, kind_of(values)
    if kind == "number":
        return codes.find(name, values) or missing_codes.find(name, values)
    if kind == "date" or not (counts := _level_counts(values)):
        return None
    is_given = isinstance(values.dtype, pd.CategoricalDtype) and bool(values.dtype.ordered)
    return (
        (ordered.by_hand(name, list(counts), chosen) if isinstance(chosen, list) else None)
        or yes_no.find(name, counts)
        or ordered.find(name, list(counts), is_given)
        or several_answers.find(name, counts)
    )


def _level_counts(values: pd.Series) -> dict[Any, int]:
    """The rows of each level that occurs; nothing for a column with more levels than any meaning has."""
    if len(values) > 100_000 and values.iloc[:2000].nunique() > 1900:
        return {}
    coded = as_categorical(values)
    counts = np.bincount(coded.codes + np.int32(1), minlength=len(coded.categories) + 1)[1:]
    if np.count_nonzero(counts) > several_answers.MOST_COMBINATIONS:
        return {}
    return dict(zip(coded.categories[counts > 0].tolist(), counts[counts > 0].tolist(), strict=True))
