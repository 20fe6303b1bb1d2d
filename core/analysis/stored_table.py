"""A table as it was read, in the form that a saved analysis holds: its cells as Arrow, and the rest as JSON."""

import hashlib
import json
from collections.abc import Callable
from copy import deepcopy
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from core import wording
from core.analysis.untrusted_json import members
from core.data.reading import DATE_ORDERS, Doubt, Options, Table, limits
from core.data.reading.types.column_format import ColumnFormat
from core.data.schema import kind_of, levels_of


@dataclass(frozen=True, eq=False)
class StoredTable:
    table: Table
    reading: dict[str, Any]
    """The reading choices under which it was read."""
    key: str
    """Differs whenever the table or those choices do."""

    @classmethod
    def of(cls, table: Table, reading: dict[str, Any]) -> "StoredTable":
        hashed = hashlib.sha256(as_arrow(table))
        hashed.update(json.dumps([describe(table), reading], sort_keys=True).encode())
        return cls(table, deepcopy(reading), hashed.hexdigest())


def of_frame(frame: pd.DataFrame) -> Table:
    """A caller's own frame, in the types that a table holds. No cell is read anew."""

    def typed(values: pd.Series) -> pd.Series:
        match kind_of(values):
            case "date":
                return values.dt.tz_localize(None).astype("datetime64[us]")
            case "number":
                return values.astype("int64" if values.dtype.kind == "i" and not values.hasnans else float)
        labels = list(dict.fromkeys(map(wording.label, levels_of(values))))
        is_ordered = isinstance(values.dtype, pd.CategoricalDtype) and bool(values.dtype.ordered)
        return (
            values.astype(object).map(wording.label, "ignore").astype(pd.CategoricalDtype(labels, is_ordered))
        )

    cells = pd.DataFrame({name: typed(values) for name, values in frame.items()})
    styles = {name: ColumnFormat(kind_of(values)) for name, values in cells.items()}
    return Table("table.parquet", cells, [], [], {}, [], styles, [])


def as_arrow(table: Table) -> bytes:
    """The cells as an Arrow IPC file. Unlike Parquet, it keeps every level and their order."""
    cells = pa.table({name: pa.array(values) for name, values in table.frame.items()}).combine_chunks()
    file = pa.BufferOutputStream()
    with pa.ipc.new_file(file, cells.schema) as writer:
        writer.write_table(cells)
    return file.getvalue().to_pybytes()


def describe(table: Table) -> dict[str, Any]:
    """All but its name and its cells."""
    return {
        "notes": table.notes,
        "doubts": [asdict(doubt) for doubt in table.doubts],
        "chosen": table.chosen,
        "sheets": table.sheets,
        "styles": {
            name: asdict(style) | {"gaps": sorted(style.gaps), "declared": list(style.declared)}
            for name, style in table.styles.items()
        },
        "first_rows": table.first_rows,
        "labels": table.labels,
    }


def parse(name: str, described: Any, arrow: bytes) -> Table:
    """The table that `describe` and `as_arrow` gave. Anything else raises `ValueError`."""
    if not _has(described, _VALID):
        raise ValueError("not the description of a table")
    parts = {part: described[part] for part in _VALID}
    parts["doubts"] = [Doubt(**{part: doubt[part] for part in _DOUBT}) for doubt in parts["doubts"]]
    parts["styles"] = {column: _style(style) for column, style in parts["styles"].items()}
    for choices in (parts["chosen"], *(doubt.overrides for doubt in parts["doubts"])):
        Options.parse(choices)
    table = Table(name, _frame(arrow), **parts)
    kinds = {column: kind_of(values) for column, values in table.frame.items()}
    if kinds != {column: style.kind for column, style in table.styles.items()}:
        raise ValueError("the description is of other columns")
    if table.sheets and table.chosen.get("sheet") not in table.sheets:
        raise ValueError("no sheet is chosen")
    return table


def _style(described: dict[str, Any]) -> ColumnFormat:
    parts = {part: described[part] for part in _STYLE}
    if not _is_text(unit := described.get("unit", "")):
        raise ValueError("a unit is not text")
    parts["gaps"], parts["declared"] = frozenset(parts["gaps"]), tuple(parts["declared"])
    return ColumnFormat(**parts, unit=unit)


def _frame(arrow: bytes) -> pd.DataFrame:
    try:
        cells = pa.ipc.open_file(arrow).read_all()
        cells.validate(full=True)
        limits.check_shape(cells.num_rows, cells.num_columns)
        is_table = cells.num_rows and len(set(cells.column_names)) == cells.num_columns > 0
        if not is_table or not all(map(_is_column_type, cells.schema.types)):
            raise ValueError("not a table of numbers, dates and levels")
        return cells.to_pandas(ignore_metadata=True).copy()  # Arrow's own memory is read-only.
    except (pa.ArrowException, OSError) as error:
        raise ValueError("not an Arrow file") from error


def _is_column_type(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return kind.value_type in (pa.string(), pa.large_string())
    return kind in (pa.int64(), pa.float64(), pa.timestamp("us"))


Check = Callable[[Any], bool]


def _has(value: Any, parts: dict[str, Check]) -> bool:
    return isinstance(value, dict) and all(
        part in value and check(value[part]) for part, check in parts.items()
    )


def _each(within: type, check: Check) -> Check:
    return lambda value: isinstance(value, within) and all(map(check, members(value)))


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


_TEXTS = _each(list, _is_text)
_DOUBT: dict[str, Check] = {"note": _is_text, "offer": _is_text, "overrides": lambda v: isinstance(v, dict)}
_STYLE: dict[str, Check] = {
    "kind": _is_text,
    "decimal": lambda value: value in (None, ".", ","),
    "date_order": lambda value: value in (None, *DATE_ORDERS),
    "gaps": _TEXTS,
    "merge_case": lambda value: value is None or isinstance(value, bool),
    "declared": _TEXTS,
}
_VALID: dict[str, Check] = {
    "notes": _TEXTS,
    "doubts": _each(list, lambda doubt: _has(doubt, _DOUBT)),
    "chosen": lambda value: isinstance(value, dict),
    "sheets": _TEXTS,
    "styles": _each(dict, lambda style: _has(style, _STYLE)),
    "first_rows": lambda rows: _each(list, _TEXTS)(rows) and len(set(map(len, rows))) <= 1,
    "labels": _each(dict, _is_text),
}
