"""The short cut for a column of plain numbers or ISO dates, which is most columns of most large files."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Array
from core.data.reading.grid import as_mask, buffers, is_filled
from core.data.reading.types import missing_values as marks
from core.data.reading.types.distinct_texts import evenly_spaced

_WHOLE = re.compile(r"-?[0-9]+")
_SURE_POINT = re.compile(r"-?(0\.[0-9]+|[0-9]*\.([0-9]{1,2}|[0-9]{4,})|[0-9]{4,}\.[0-9]+)([eE][-+]?[0-9]+)?")
_ISO_DATE = re.compile(r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}([ T][0-9:.]+)?")


@dataclass(frozen=True, eq=False)
class ParsedColumn:
    values: Array
    """int64, float64 or datetime64."""
    decimal: str | None = None
    marks: frozenset[str] = frozenset()
    """The marks for missing that occur."""


def read(texts: pa.Array) -> ParsedColumn | None:
    """The values, or None if anything about the column needs a closer look."""
    if not pa.types.is_string(texts.type):
        return ParsedColumn(texts.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True))
    sample = set(texts.take(evenly_spaced(len(texts), 64 if len(texts) > 20_000 else 16)).to_pylist())
    gaps = frozenset(filter(marks.is_missing_marker, sample))
    if not (sample := sample - gaps):
        return None
    try:
        if any(map(_SURE_POINT.fullmatch, sample)):
            present = _without(texts, gaps)
            values = _owned(present.cast(pa.float64()))
            return (
                ParsedColumn(values, ".", gaps)
                if np.count_nonzero(np.isnan(values)) == present.null_count
                else None
            )
        if all(map(_WHOLE.fullmatch, sample)):
            values = _owned(_without(texts, gaps).cast(pa.int64()))
            return None if _may_be_codes(texts, values) else ParsedColumn(values, None, gaps)
        if all(map(_ISO_DATE.fullmatch, sample)):
            stamps = _owned(_without(texts, gaps).cast(pa.timestamp("us")))
            return None if (stamps < np.datetime64("1000")).any() else ParsedColumn(stamps, None, gaps)
    except pa.ArrowInvalid:
        pass  # A cell outside the sample is something else.
    return None


def _without(texts: pa.Array, gaps: frozenset[str]) -> pa.Array:
    """`texts` with nulls for its gaps. The texts are not copied."""
    filled = is_filled(texts)
    if gaps - {""}:
        filled &= ~as_mask(pc.is_in(texts, pa.array(list(gaps))))
    if filled.all():
        return texts
    starts, content = map(pa.py_buffer, buffers(texts))
    return pa.StringArray.from_buffers(
        len(texts), starts, content, pa.py_buffer(np.packbits(filled, bitorder="little"))
    )


def _may_be_codes(texts: pa.Array, values: Array) -> bool:
    """Whether some cell has a leading zero, or very many digits."""
    starts, content = buffers(texts)
    zeros = np.flatnonzero(content.take(starts[:-1], mode="clip") == ord("0"))
    is_long = max(np.fmax.reduce(values), -float(np.fmin.reduce(values))) >= 1e15
    return bool(is_long or (starts[zeros + 1] - starts[zeros] > 1).any())


def _owned(values: pa.Array) -> Array:
    """Fresh `values` as a writable array. Arrow's own view is read-only, which would make the frame so too."""
    if values.null_count:
        return values.to_numpy(zero_copy_only=False, writable=True)
    return np.frombuffer(values.buffers()[1], values.type.to_pandas_dtype(), len(values))
