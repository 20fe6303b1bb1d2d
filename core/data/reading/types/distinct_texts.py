"""A column of texts, held as its distinct texts, and what a single text looks like."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Floats, Ints, Mask
from core.data.reading.grid import as_mask, buffers
from core.data.reading.types import dates, missing_values, numbers, times
from core.data.reading.types.digit_patterns import LONGEST_VALUE, Group, groups_of, shape_of

Look = Literal["gap", "number", "date", "text"]


@lru_cache(maxsize=10_000)
def look_of(text: str) -> Look:
    if len(text) > LONGEST_VALUE:
        return "text"
    look = _look_of_shape(shape_of(text))
    return "gap" if look == "text" and missing_values.is_gap(text) else look


@lru_cache(maxsize=10_000)
def _look_of_shape(shape: str) -> Look:
    if dates.spelling_of(shape) or times.is_time(shape):
        return "date"
    return "number" if numbers.spelling_of(shape) else "text"


def is_ascii(texts: pa.Array) -> bool:
    return buffers(texts)[1].max(initial=0) < 128


@lru_cache(maxsize=16)
def spread(length: int, most: int) -> Ints:
    """Up to `most` places, evenly spread."""
    return np.linspace(0, length - 1, min(length, most)).astype(np.intp)


@dataclass(frozen=True, eq=False)
class Cells:
    texts: pa.Array
    """Each distinct text once."""
    codes: Ints
    """Each row's place in `texts`."""

    @classmethod
    def of(cls, column: pa.Array) -> "Cells":
        encoded = column.dictionary_encode()
        return cls(encoded.dictionary, encoded.indices.to_numpy())

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def groups(self) -> list[Group]:
        texts = self.texts
        if not is_ascii(texts):
            # This makes full-width digits plain. It would also turn 10² into 102, so only they get it.
            wide = pc.match_substring_regex(texts, "^[０-９．，－＋％0-9.,-]+$")
            texts = pc.if_else(wide, pc.utf8_normalize(texts, "NFKC"), texts)
        return groups_of(texts)

    @property
    def may_hold_values(self) -> bool:
        """False where a glance shows plain text. Grouping many texts by shape would be slow, and in vain."""
        if len(self.texts) < 100:
            looks = set(map(look_of, self.texts.to_pylist()))
            return "text" not in looks or bool(looks & {"number", "date"})
        sample = self.texts.take(self.codes[spread(len(self.codes), 100)]).to_pylist()
        return sum(look_of(text) == "text" for text in sample) < 80

    def among(self, texts: frozenset[str] | set[str] | list[str]) -> Mask:
        return as_mask(pc.is_in(self.texts, pa.array(list(texts), pa.string())))

    def among_any_case(self, texts: tuple[str, ...]) -> Mask:
        """As `among`; but single letters, which are often codes, must match exactly."""
        words = [text.lower() for text in texts if len(text) > 1]
        alike = as_mask(pc.is_in(pc.utf8_lower(self.texts), pa.array(words))) if words else False
        return self.among(list(texts)) | alike

    def listed(self, which: Mask) -> list[str]:
        return self.texts.filter(which).to_pylist()

    def numbers(self, mark: str) -> Floats:
        """Each row's number or NaN, with `mark` as the decimal mark if the column cannot tell."""
        found = numbers.Numbers(self.groups, self.counts)
        return found.read(found.mark or mark)[self.codes]
