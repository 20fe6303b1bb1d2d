"""Cells as text, before it is known which of them are the table."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Array, Ints, Mask
from core.runtime.threads import parallel_map

PADDING = " \t\r\n\v\f\0\x1a\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
Row = list[str]


def buffers(texts: pa.Array) -> tuple[Ints, Array]:
    """Where each text starts, with the end of the last, and the bytes of them all. Nothing is copied."""
    _, offsets, content = texts.buffers()
    starts = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    return starts, np.frombuffer(content or b"", np.uint8)


def is_filled(texts: pa.Array) -> Mask:
    starts, _ = buffers(texts)
    return starts[1:] != starts[:-1]


def as_texts(column: pa.Array) -> pa.Array:
    return pc.fill_null(column.cast(pa.string()), "")


def as_mask(flags: pa.Array) -> Mask:
    return flags.to_numpy(zero_copy_only=False)


def trim(texts: pa.Array) -> pa.Array:
    """`texts` without outer spaces: the very same array, if it has none."""
    starts, content = buffers(texts)
    # As signed bytes, all padding is at most a space. To see that there is none is far quicker than to trim.
    signed = content.view(np.int8)
    if signed.min(initial=127) > ord(" "):
        return texts
    if all(
        signed.take(edge, mode="clip").min(initial=127) > ord(" ") for edge in (starts[:-1], starts[1:] - 1)
    ):
        return texts
    trimmed = pc.utf8_trim(texts, PADDING)
    return texts if trimmed.equals(texts) else trimmed


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[pa.Array]
    """Texts, never null: a cell that a short row lacks is empty."""
    numbers: Ints
    """Each row's number in the file, from 1, as a spreadsheet would show it."""
    widths: Ints
    """How many cells each row has in the file."""
    separator: str | None = None
    stored: frozenset[int] = frozenset()
    """The columns with fractions that the file stores as numbers, so that their decimal mark is a point."""
    spaced: Mask | None = None
    """Once trimmed, the rows whose second cell began with a space, as it does after a comma in a sentence."""

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def filled(self) -> Ints:
        """How many cells of each row are not empty."""
        counts = np.zeros(len(self), np.int16)
        for column in self.columns:
            counts += is_filled(column)
        return counts

    def rows(self, places: Ints) -> list[Row]:
        """Some rows, by ascending places."""
        return [list(row) for row in zip(*(column.to_pylist() for column in self._at(places)), strict=True)]

    def _at(self, places: Ints) -> list[pa.Array]:
        """An unbroken run of rows is not copied."""
        if len(places) and places[-1] - places[0] == len(places) - 1:
            start, length = int(places[0]), len(places)
            return [column.slice(start, length) for column in self.columns]
        picked = pa.array(places, pa.int64())
        return [column.take(picked) for column in self.columns]

    def take(self, places: Ints) -> "Grid":
        """Some rows, by ascending places."""
        spaced = None if self.spaced is None else self.spaced[places]
        return Grid(
            self._at(places), self.numbers[places], self.widths[places], self.separator, self.stored, spaced
        )

    def trimmed(self) -> "Grid":
        spaced = as_mask(pc.starts_with(self.columns[1], " ")) if len(self.columns) > 1 else None
        return replace(self, columns=parallel_map(trim, self.columns), spaced=spaced)
