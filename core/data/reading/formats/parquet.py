"""A Parquet file's columns. Numbers stay as stored; all else is typed from its text, like any other file."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from core.data.reading import limits
from core.data.reading.log import Log, quoted
from core.errors import InputError

_TEXT_TYPES = (pa.string(), pa.large_string())


def read_columns(raw: bytes, log: Log) -> tuple[list[str], list[pa.Array]]:
    """The names and the columns."""
    try:
        about = pq.read_metadata(pa.BufferReader(raw))
        limits.check_shape(about.num_rows, about.num_columns)
        limits.check_unpacked(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        # As dictionaries, a long text that a million rows repeat can be measured before it is spelled out.
        texts = [f.name for f in about.schema.to_arrow_schema() if f.type in _TEXT_TYPES]
        table = pq.ParquetFile(pa.BufferReader(raw), read_dictionary=texts).read()
        table.validate(full=True)
        limits.check_unpacked(sum(_text_bytes(chunk) for column in table.columns for chunk in column.chunks))
        columns = [
            (name, _plain(column)) for name, column in zip(table.column_names, table.columns, strict=True)
        ]
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError("The Parquet file is damaged or cut short.") from error
    if nested := [name for name, column in columns if column is None]:
        log.note(f"{quoted(nested)}: left out, for holding lists, records or binary data.")
    kept = [(name, column) for name, column in columns if column is not None]
    if not kept or not table.num_rows:
        raise InputError("The Parquet file has no rows of numbers, dates or text.")
    return [name for name, _ in kept], [column for _, column in kept]


def _text_bytes(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type) or chunk.type.value_type not in _TEXT_TYPES:
        return 0
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0


def _plain(column: pa.ChunkedArray) -> pa.Array | None:
    kind = column.type
    if pa.types.is_nested(kind):
        return None
    is_exact = pa.types.is_integer(kind) and (pc.max(pc.abs(column)).as_py() or 0) < 10**15
    if is_exact or pa.types.is_float64(kind):
        return column.combine_chunks()
    if pa.types.is_timestamp(kind) and kind.tz:
        column = pc.local_timestamp(column)
    if pa.types.is_duration(kind):
        per_second = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit]
        seconds = pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), per_second)
        column = pc.binary_join_element_wise(seconds.cast(pa.string()), "s", " ")
    try:
        return pc.fill_null(column.cast(pa.string()), "").combine_chunks()
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
