"""A Parquet file's columns. Numbers stay as stored; all else is typed from its text, like any other file."""

from collections.abc import Collection

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from core.data.reading import limits
from core.data.reading.formats.typed_file import TypedFile
from core.data.reading.log import Log, quoted
from core.errors import InputError

_TEXT_TYPES = (pa.string(), pa.large_string())


def read(raw: bytes, wanted: Collection[str], log: Log) -> TypedFile:
    """The unnamed index of a pandas frame is no column, unless it holds dates or is among the `wanted` names."""
    try:
        about = pq.read_metadata(pa.BufferReader(raw))
        limits.check_shape(about.num_rows, about.num_columns)
        limits.check_unpacked(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        # As dictionaries, a long text that a million rows repeat can be measured before it is spelled out.
        texts = [f.name for f in about.schema.to_arrow_schema() if f.type in _TEXT_TYPES]
        table = pq.ParquetFile(pa.BufferReader(raw), read_dictionary=texts).read()
        table.validate(full=True)
        limits.check_unpacked(sum(_text_bytes(chunk) for column in table.columns for chunk in column.chunks))
        table = _as_pandas_meant(table, raw, wanted, log)
        columns = [
            (name, _plain(column)) for name, column in zip(table.column_names, table.columns, strict=True)
        ]
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError("The Parquet file is damaged or cut short.") from error
    if nested := [name for name, column in columns if column is None]:
        log.note(f"{quoted(nested)}: left out, for holding lists, records or binary data.")
    kept = [(name, column) for name, column in columns if column is not None]
    if not kept or not table.num_rows:
        raise InputError("The Parquet file has no rows of numbers, dates or text.")
    return TypedFile([name for name, _ in kept], [column for _, column in kept])


def _as_pandas_meant(table: pa.Table, raw: bytes, wanted: Collection[str], log: Log) -> pa.Table:
    """Periods and intervals are stored as numbers, which only pandas' own metadata explain."""
    for about in (table.schema.pandas_metadata or {}).get("columns", []):
        name, dtype = about["field_name"], about["numpy_type"]
        if (
            name.startswith("__index_level_")
            and name not in wanted
            and not dtype.startswith(("date", "period"))
        ):
            table = table.drop_columns(name)
            log.note("The row labels that pandas saved as its index were left out.")
        elif name in table.column_names and dtype.startswith(("period", "interval")):
            frame = pd.read_parquet(pa.BufferReader(raw), columns=[name])
            values = frame[name] if name in frame else frame.reset_index()[about["name"] or "index"]
            if is_period := dtype.startswith("period"):
                log.note(f"{quoted([name])}: each period was read as the date on which it starts.")
            plain = values.dt.start_time if is_period else values.astype("str")
            table = table.set_column(table.column_names.index(name), name, pa.array(plain))
    return table


def _text_bytes(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type) or chunk.type.value_type not in _TEXT_TYPES:
        return 0
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0


def _plain(column: pa.ChunkedArray) -> pa.Array | None:
    kind = column.type
    if pa.types.is_nested(kind):
        return None
    if pa.types.is_dictionary(kind) and kind.ordered and kind.value_type in _TEXT_TYPES:
        return column.combine_chunks()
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
