"""JSON records: a list of objects, one object a line, or such a list inside an object."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from core.data.reading import limits
from core.data.reading.formats.typed_file import TypedFile
from core.data.reading.log import Log, quoted
from core.errors import InputError

Record = dict[str, Any]
_COMMENT_LINE = re.compile(rb"(?m)^[ \t]*(//|#|```).*")
_START = re.compile(rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*\[')


def is_json(text: bytes) -> bool:
    return bool(_START.match(_COMMENT_LINE.sub(b"", text[:2000])))


def read(text: bytes, log: Log) -> TypedFile:
    try:
        records = _records(list(_documents(_COMMENT_LINE.sub(b"", text).decode())), log)
        columns: dict[str, list[str | None]] = {}
        for row, record in enumerate(records):
            for name, value in _flattened(record):
                if name not in columns:
                    limits.check_shape(len(records), len(columns) + 1)
                    columns[name] = [""] * len(records)
                columns[name][row] = _as_text(value)
        # A record may have null where the others have an object.
        parents = {name.rpartition(".")[0] for name in columns}
        columns = {name: cells for name, cells in columns.items() if name not in parents or any(cells)}
        kept = {name: pa.array(cells, pa.string()) for name, cells in columns.items() if None not in cells}
    except json.JSONDecodeError as error:
        raise InputError(f"The JSON is broken or cut short in line {error.lineno:,}: {error.msg}.") from error
    except (RecursionError, UnicodeError) as error:
        raise InputError("The JSON is nested too deeply, or holds broken characters.") from error
    if nested := [name for name in columns if name not in kept]:
        log.note(f"{quoted(nested)}: left out, for holding lists of records.")
    if not kept:
        raise InputError("The JSON has no records of numbers, dates or text.")
    return TypedFile(list(kept), list(kept.values()))


def _documents(text: str) -> Iterator[Any]:
    """Numbers stay as written, so that a long code keeps its digits."""
    decoder, at = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str), 0
    while at < len(text):
        if text[at].isspace():
            at += 1
        else:
            document, at = decoder.raw_decode(text, at)
            yield document


def _records(documents: list[Any], log: Log) -> list[Record]:
    lists = dict(_flattened(documents[0])) if len(documents) == 1 and isinstance(documents[0], dict) else {}
    if found := {name: value for name, value in lists.items() if _are_records(value)}:
        name = max(found, key=lambda name: len(found[name]))
        log.note(f"Read the records under {quoted([name])}.")
        return found[name]
    records = documents[0] if len(documents) == 1 else documents
    if not _are_records(records):
        raise InputError('The JSON is not a list of records, such as [{"age": 31, "town": "Ayr"}, ...].')
    return records


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, dict) for each in value)


def _flattened(record: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _as_text(value: Any) -> str | None:
    """None for a list that no cell can hold."""
    if isinstance(value, list):
        return (
            None if any(isinstance(each, (dict, list)) for each in value) else "; ".join(map(_scalar, value))
        )
    return _scalar(value)


def _scalar(value: str | bool | None) -> str:
    return value if isinstance(value, str) else "" if value is None else str(value).lower()
