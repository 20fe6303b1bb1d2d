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
from core.data.reading.types.digit_patterns import LONGEST_VALUE, ShapeGroup, group_by_shape, shape_of

CellType = Literal["missing", "number", "date", "text"]


@lru_cache(maxsize=10_000)
def cell_type(text: str) -> CellType:
    if len(text) > LONGEST_VALUE:
        return "text"
    kind = _type_of_shape(shape_of(text))
    return "missing" if kind == "text" and missing_values.is_missing_marker(text) else kind


@lru_cache(maxsize=10_000)
def _type_of_shape(shape: str) -> CellType:
    if dates.format_of(shape) or times.is_time(shape):
        return "date"
    spelling = numbers.format_of(shape)
    return "number" if spelling and not spelling.may_be_label else "text"


def is_ascii(texts: pa.Array) -> bool:
    return buffers(texts)[1].max(initial=0) < 128


@lru_cache(maxsize=16)
def evenly_spaced(length: int, most: int) -> Ints:
    """Up to `most` places, evenly spread."""
    return np.linspace(0, length - 1, min(length, most)).astype(np.intp)


@dataclass(frozen=True, eq=False)
class DistinctTexts:
    texts: pa.Array
    """Each distinct text once."""
    codes: Ints
    """Each row's place in `texts`."""

    @classmethod
    def of(cls, column: pa.Array) -> "DistinctTexts":
        encoded = column.dictionary_encode()
        return cls(encoded.dictionary, encoded.indices.to_numpy())

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def groups(self) -> list[ShapeGroup]:
        texts = self.texts
        if not is_ascii(texts):
            # This makes full-width digits plain. It would also turn 10² into 102, so only they get it.
            wide = pc.match_substring_regex(texts, "^[０-９．，－＋％0-9.,-]+$")
            texts = pc.if_else(wide, pc.utf8_normalize(texts, "NFKC"), texts)
        return group_by_shape(texts)

    @property
    def may_hold_values(self) -> bool:
        """False where a glance shows plain text. Grouping many texts by shape would be slow, and in vain."""
        if len(self.texts) < 100:
            types = set(map(cell_type, self.texts.to_pylist()))
            return "text" not in types or bool(types & {"number", "date"})
        sample = self.texts.take(self.codes[evenly_spaced(len(self.codes), 100)]).to_pylist()
        return sum(cell_type(text) == "text" for text in sample) < 80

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
