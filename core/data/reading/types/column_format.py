"""What goes into the typing of one column, and what comes out."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from core.arrays import Ints
from core.data.reading.log import ColumnNote
from core.data.schema import Kind


@dataclass(frozen=True)
class ColumnFormat:
    """How a column is written. As a request, `None` leaves a point open; as a result, it did not arise."""

    kind: Kind | None = None
    decimal: str | None = None
    date_order: str | None = None
    gaps: frozenset[str] = frozenset()
    """Which of `missing_values.MAYBE_LEVELS` are missing values."""
    merge_case: bool | None = None
    declared: tuple[str, ...] = ()
    """Further values that the user has declared missing."""
    unit: str = ""
    """The one currency sign or unit that its cells bore."""


@dataclass(frozen=True, eq=False)
class RawColumn:
    name: str
    texts: pa.Array
    """Trimmed texts, or numbers where a Parquet file stores them."""
    rows: Ints
    style: ColumnFormat
    is_european: bool = False
    """Whether the file has the habits that go with decimal commas and day-first dates."""
    is_stored: bool = False
    """Whether the file stores some of the column's fractions as numbers, so that their decimal mark is a point."""
    known_levels: pa.Array | None = None


@dataclass(frozen=True, eq=False)
class TypedColumn:
    values: Any
    style: ColumnFormat
    remarks: list[ColumnNote] = field(default_factory=list)
    assumed: frozenset[str] = frozenset()
    """The fields of `style` that the column could not settle by itself."""
