"""Numbers such as 99, 9999 or -200 that recur far from a column's other values, and stand for no value."""

# ruff: noqa: SIM905  (lists of words read best as text)

import re
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Floats
from core.data.meaning.base import Meaning
from core.data.recoding import Recoding
from core.data.schema import finite_numbers
from core.data.screening.flag import words_in

_NINES = re.compile(r"9+[6-9](\.9+)?|([78])\2+")
"""Surveys count down from 99 for their kinds of non-answer, or use 77 and 88."""
_NEGATIVE = re.compile(r"9*[6-9](\.9+)?|([78])\2+|200|[12]000+")
_MONEY = set(
    "price amount fee cost charge payment revenue sales spend total value balance profit refund mrr plan".split()
)
_LEAST_OTHERS = 10
_LEAST_TOP_CODE = 99_999


@dataclass(frozen=True)
class MissingCodes(Meaning):
    codes: tuple[float, ...]

    undo = "Keep as numbers"
    redo = "Read as missing"
    as_read = "values far from the others are kept as numbers, though they may mean missing."

    @property
    def note(self) -> str:
        codes = wording.listing([wording.label(code) for code in self.codes])
        verbs = ("recurs", "was") if len(self.codes) == 1 else ("recur", "were")
        return f"{codes} {verbs[0]} far from the other values, and {verbs[1]} read as missing."

    @property
    def recoding(self) -> Recoding:
        return Recoding(missing_codes=self.codes)


def find(name: str, values: pd.Series) -> MissingCodes | None:
    numbers, codes = finite_numbers(values), list[float]()
    is_money = any({word, word.removesuffix("s")} & _MONEY for word in words_in(name))
    for sign, pattern, extreme in ((-1, _NEGATIVE, np.fmin), (1, _NINES, np.fmax)):
        if pattern.fullmatch(f"{sign * extreme.reduce(numbers, initial=np.nan):.10g}"):
            found = [sign * code for code in _far_codes(sign * numbers, pattern, sign < 0, is_money)]
            numbers = numbers[~np.isin(numbers, found)]
            codes += found
    return MissingCodes(name, tuple(sorted(codes))) if codes else None


def _far_codes(numbers: Floats, pattern: re.Pattern[str], is_mirrored: bool, is_money: bool) -> list[float]:
    """The codes at the top of `numbers`, which for negative codes are given mirrored."""
    counts = pd.Series(numbers).value_counts(sort=False)
    top = counts.index.to_series().nlargest(6).tolist()
    codes = list(takewhile(lambda value: pattern.fullmatch(f"{value:.10g}"), top))
    # The longest run of codes that has a wide gap below it.
    for size in range(len(codes), 0, -1):
        least, others = codes[size - 1], counts[counts.index < codes[size - 1]]
        if len(others) < 2 or others.sum() < _LEAST_OTHERS:
            continue
        # Small negative codes, such as -9, are far only from values that are never negative.
        reach = 0 if is_mirrored and least < 10 else least / (10 if least % 100 == 0 else 2)
        is_price = least < 9000 and (is_money or (others.index % 10 == 9).mean() > 0.5)
        recurs = counts[codes[:size]].sum() >= (2 if least > 900 and least % 100 else 3)
        is_usual = any("9" in f"{code:.10g}" or code % 100 == 0 for code in codes[:size])
        if others.index.max() <= reach and recurs and is_usual and not is_price:
            return [] if size == 1 and not is_mirrored and _is_top_code(least, numbers) else codes[:size]
    return []


def _is_top_code(code: float, numbers: Floats) -> bool:
    """Whether it means "this much or more": a field's largest number, which a long tail of amounts runs up to."""
    amounts = numbers[(numbers > 0) & (numbers < code)]
    if code < _LEAST_TOP_CODE or set(f"{code:.10g}") != {"9"} or not len(amounts):
        return False
    return bool(amounts.max() >= max(code / 4, 4 * np.median(amounts)))
