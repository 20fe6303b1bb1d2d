"""Whole numbers that name things rather than measure them."""

# ruff: noqa: SIM905  (lists of words read best as text)

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.data.meaning.base import Meaning
from core.data.schema import finite_numbers
from core.data.screening.flag import words_in
from core.data.screening.unusable import why_unusable

_CODES = set(
    "code cd id zip zipcode zip5 postcode postalcode postal plz postleitzahl cep fips sic naics nace mcc icd "
    "codigo código type".split()
)
"""As the last word of a name."""
_THINGS = set(
    "region state county country district province city town borough ward precinct store shop branch site "
    "department dept team category segment cluster race ethnicity religion occupation industry sector brand "
    "product channel clinic hospital machine operator supplier vendor route colour color".split()
)
"""As the whole name, or before a word for "number"."""
_NUMBER = {"no", "nr", "num", "number", "nbr", "#"}
_AMOUNTS = set(
    "of per by in count n total age income size price year month day hour level rank lines".split()
)
_MOST_THINGS = 100


@dataclass(frozen=True)
class Codes(Meaning):
    undo = "Keep as numbers"
    redo = "Take as codes"
    as_read = "the numbers are taken as amounts, not as codes."

    @property
    def note(self) -> str:
        return "the numbers look like codes, so they are categories and are not cut like amounts."

    def columns(self, values: pd.Series) -> list[pd.Series]:
        places, distinct = pd.factorize(finite_numbers(values), sort=True)
        coded = pd.Categorical.from_codes(places, pd.Index(distinct.astype(np.int64)))
        return [pd.Series(coded, values.index, name=values.name)]


def find(name: str, values: pd.Series) -> Codes | None:
    words = words_in(name)
    if not words or _AMOUNTS & set(words):
        return None
    is_code = words[-1] in _CODES or (len(words) == 2 and words[0] in ("code", "cod", "codigo", "id"))
    if not is_code and not (words[0] in _THINGS and set(words[1:]) <= _NUMBER):
        return None
    distinct = pd.unique(finite_numbers(values))
    distinct = distinct[~np.isnan(distinct)]
    if len(distinct) < 3 or (np.floor(distinct) < distinct).any() or np.abs(distinct).max() >= 2**53:
        return None
    # A column named "product" or "state" may as well hold an amount, whose values then seldom recur.
    recurs = len(distinct) <= min(_MOST_THINGS, values.count() / 5)
    is_coded = is_code or (recurs and not _is_tally(values))
    return Codes(name) if is_coded and not why_unusable(values) else None


def _is_tally(values: pd.Series) -> bool:
    """As stays in a `hospital` are: mostly none, and ever fewer rows with one, two and three."""
    counts = values.value_counts().sort_index()
    first = counts.iloc[:4]
    return (
        first.index.tolist() == [0, 1, 2, 3] and first[0] > counts.sum() / 2 and first.is_monotonic_decreasing
    )
