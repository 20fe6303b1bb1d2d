"""The short cut for a column of plain numbers, which is most columns of most large files."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Floats
from core.data.reading import marks
from core.data.reading.cells import spread
from core.data.reading.grid import buffers, is_filled

_WHOLE = re.compile(r"-?[0-9]+")
_SURE_POINT = re.compile(r"-?(0\.[0-9]+|[0-9]*\.([0-9]{1,2}|[0-9]{4,})|[0-9]{4,}\.[0-9]+)([eE][-+]?[0-9]+)?")


@dataclass(frozen=True, eq=False)
class Plain:
    values: Floats
    decimal: str | None
    marks: frozenset[str]
    """The marks for missing that occur."""


def read(texts: pa.Array) -> Plain | None:
    """The numbers, or None if anything about the column needs a closer look."""
    if not pa.types.is_string(texts.type):
        return Plain(_floats(texts), None, frozenset())
    sample = set(texts.take(spread(len(texts), 64)).to_pylist())
    gaps = frozenset(filter(marks.is_gap, sample))
    has_point = any(map(_SURE_POINT.fullmatch, sample))
    if not has_point and not (sample - gaps and all(map(_WHOLE.fullmatch, sample - gaps))):
        return None
    filled = is_filled(texts)
    if gaps - {""}:
        filled &= ~pc.is_in(texts, pa.array(list(gaps))).to_numpy(zero_copy_only=False)
    starts, content = buffers(texts)
    if not has_point and ((np.diff(starts) > 1) & (content.take(starts[:-1], mode="clip") == ord("0"))).any():
        return None
    present = None if filled.all() else pa.py_buffer(np.packbits(filled, bitorder="little"))
    masked = pa.StringArray.from_buffers(len(texts), pa.py_buffer(starts), pa.py_buffer(content), present)
    try:
        values = _floats(masked.cast(pa.float64() if has_point else pa.int64()))
    except pa.ArrowInvalid:
        return None
    has_nan_text = np.isnan(values).sum() > masked.null_count
    if has_nan_text or (not has_point and np.fmax.reduce(np.abs(values)) >= 1e15):
        return None
    return Plain(values, "." if has_point else None, gaps)


def _floats(numbers: pa.Array) -> Floats:
    return numbers.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
