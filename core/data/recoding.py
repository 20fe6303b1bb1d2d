"""How the cells of a table become a column's values, where they are not taken as they stand.

A model's columns carry their recoding, so it predicts from the user's own table. `core.conditions` has the SQL.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core import wording


def as_categorical(values: pd.Series) -> pd.Categorical:
    return values.array if isinstance(values.array, pd.Categorical) else pd.Categorical(values)


def relabelled(values: pd.Series, coded: pd.Categorical, labels: list[Any], levels: list[Any]) -> pd.Series:
    """`values`, given as `coded`, with each category replaced by its entry in `labels`, one of `levels`."""
    place = {level: code for code, level in enumerate(levels)}
    # Gaps have the code -1, so they use the last entry.
    codes = np.array([*(place.get(label, -1) for label in labels), -1], np.int32).take(coded.codes)
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(levels)), values.index, name=values.name)


@dataclass(frozen=True)
class Recoding:
    missing_codes: tuple[float, ...] = ()
    """Numbers that stand for no value."""
    spellings: tuple[tuple[str, str], ...] = ()
    """Each way in which a level is written, with that level."""

    def apply(self, values: pd.Series) -> pd.Series:
        """Values that are recoded already stay as they are."""
        if self.missing_codes:
            return values.mask(values.isin(self.missing_codes))
        if not self.spellings:
            return values
        coded, level_of = as_categorical(values), dict(self.spellings)
        labels = [level_of.get(text, text) for text in map(wording.label, coded.categories.tolist())]
        return relabelled(values, coded, labels, sorted(set(labels)))


@dataclass(frozen=True)
class Option:
    """One of the answers that the cells of the column `source` list. Spaces play no part in matching it."""

    source: str
    text: str
    separator: str

    @property
    def name(self) -> str:
        return f"{self.source} includes {self.text}"

    @property
    def token(self) -> str:
        """What a cell holds if it lists the option, once it has no spaces and a separator at each end."""
        return self._enclosed(self.text)

    def apply(self, cells: pd.Series) -> pd.Series:
        """ "yes" or "no" for each cell. An empty one lists nothing."""
        coded, token = as_categorical(cells), self.token
        texts = map(wording.label, coded.categories.tolist())
        labels = ["yes" if token in self._enclosed(text) else "no" for text in texts]
        return relabelled(cells, coded, labels, ["no", "yes"]).fillna("no").rename(self.name)

    def _enclosed(self, text: str) -> str:
        return self.separator + text.replace(" ", "") + self.separator
