"""Cells grouped by shape: their text with every digit turned into a 9.

A million cells have only a few dozen shapes. So a spelling is worked out once a shape, in plain Python, and
since cells of one shape have their digits in the same places, numpy reads them all at once.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from core.arrays import Array, Ints
from core.data.reading.grid import buffers

LONGEST_VALUE = 64
_NINES = bytes.maketrans(b"012345678", b"9" * 9)


def shape_of(text: str) -> str:
    return text.encode().translate(_NINES).decode()


@dataclass(frozen=True, eq=False)
class ShapeGroup:
    shape: str
    places: Ints
    """Where its cells stand in `texts`."""
    texts: pa.Array

    @cached_property
    def _starts(self) -> Ints:
        return buffers(self.texts)[0][self.places]

    def characters(self, positions: list[int]) -> Array:
        """Each cell's ASCII characters at some positions of the shape, as a row of bytes."""
        offsets = np.array([len(self.shape[:position].encode()) for position in positions], np.int32)
        return buffers(self.texts)[1][self._starts[:, None] + offsets]

    def integers(self, span: tuple[int, int]) -> Ints:
        """The number that each cell has in a span of digits; 0 where the span is empty."""
        digits = self.characters(list(range(*span))).astype(np.int64) - ord("0")
        return digits @ 10 ** np.arange(digits.shape[1] - 1, -1, -1)


def group_by_shape(texts: pa.Array) -> list[ShapeGroup]:
    """The groups that could be numbers or dates."""
    if not len(texts):
        return []
    starts, content = buffers(texts)
    nines = pa.py_buffer(content[starts[0] : starts[-1]].tobytes().translate(_NINES))
    shapes = pa.StringArray.from_buffers(
        len(texts), pa.py_buffer(starts - starts[0]), nines
    ).dictionary_encode()
    codes = shapes.indices.to_numpy()
    order = np.argsort(codes.astype(np.min_scalar_type(len(shapes.dictionary))), kind="stable")
    ends = np.bincount(codes).cumsum().tolist()
    return [
        ShapeGroup(shape, order[start:end], texts)
        for shape, start, end in zip(shapes.dictionary.to_pylist(), [0, *ends], ends, strict=False)
        if len(shape) <= LONGEST_VALUE
    ]
