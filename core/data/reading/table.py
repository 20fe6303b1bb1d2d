"""Reading a file from end to end."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from core.arrays import Ints
from core.data.reading import limits
from core.data.reading.formats import delimited, json_records, parquet, statistical, workbook
from core.data.reading.formats.containers import unpack
from core.data.reading.formats.decoding import as_utf8
from core.data.reading.formats.typed_file import TypedFile
from core.data.reading.grid import Grid, Row, as_texts, trim
from core.data.reading.layout import overlong_rows
from core.data.reading.layout.body import find_body
from core.data.reading.layout.header import find_header
from core.data.reading.layout.names import table_columns, tidy, unique_names
from core.data.reading.layout.sections import end_of_table
from core.data.reading.log import Doubt, Log, quoted
from core.data.reading.options import Options
from core.data.reading.types.column_format import ColumnFormat, RawColumn
from core.data.reading.types.columns import asked_format, read_columns
from core.runtime.threads import Progress, part_of, quiet


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    frame: pd.DataFrame
    """Numeric, datetime64 or categorical columns, under a RangeIndex."""
    notes: list[str]
    """Each thing skipped, repaired, merged or assumed. Row numbers are the file's, as a spreadsheet shows."""
    doubts: list[Doubt]
    """The notes for which another reading is on offer."""
    chosen: dict[str, Any]
    """The reading choices as they were made, under the names of `Options`. Only those that apply are here."""
    sheets: list[str]
    styles: dict[str, ColumnFormat]
    first_rows: list[Row]
    """The top left of the file, split into cells but otherwise as it stands."""
    labels: dict[str, str] = field(default_factory=dict)
    """For some columns, what the file says they hold: a variable label, or a survey question's wording."""

    @property
    def units(self) -> dict[str, str]:
        """The currency sign or unit that was dropped from a column's cells."""
        return {name: style.unit for name, style in self.styles.items() if style.unit}


@dataclass(frozen=True, eq=False)
class _RawTable:
    """The table's cells, found but not yet typed."""

    names: list[str]
    written: list[pa.Array]
    trimmed: list[pa.Array]
    rows: Ints
    stored: list[bool]
    sheets: list[str] = field(default_factory=list)
    first_rows: list[Row] = field(default_factory=list)
    labels: Row = field(default_factory=list)
    """One for each column, or none at all."""


def read_table(raw: bytes, name: str, *, progress: Progress = quiet, **overrides: Any) -> Table:
    """The table in a file or in pasted text. `Options` lists the overrides."""
    options, log = Options.parse(overrides), Log()
    cells = replace(_find_cells(raw, options, log, None), written=[])  # Lets go of the untrimmed texts.
    progress(0.5)
    return _typed(name, cells, options, log, None, part_of(progress, 0.5, 1))


def read_like(earlier: Table, raw: bytes, name: str, **overrides: Any) -> tuple[Table, pd.DataFrame]:
    """A second file, with the column types, readings and level spellings of `earlier`.

    Also gives the same rows and columns as the file's own text. Its layout is found afresh, and so is its
    decimal mark or date order where it plainly differs.
    """
    options, log = Options.parse(overrides), Log()
    cells = _find_cells(raw, options, log, earlier)
    texts = [pd.array(as_texts(column), dtype="str") for column in cells.written]
    as_written = pd.DataFrame(dict(zip(cells.names, texts, strict=True)))
    return _typed(name, cells, options, log, earlier, quiet), as_written


def _find_cells(raw: bytes, options: Options, log: Log, earlier: Table | None) -> _RawTable:
    raw, form = unpack(raw, log, is_text=bool(options.encoding))
    styles = earlier.styles if earlier else {}
    expected, kinds = list(styles), {name: style.kind for name, style in styles.items()} | options.types
    if form == "Parquet":
        return _cells_of(parquet.read(raw, kinds, log), log, expected)
    if form not in ("workbook", "text"):
        as_codes = [name for name, kind in kinds.items() if kind == "number"]
        return _cells_of(statistical.read(raw, form, as_codes, log), log, expected)
    if form == "workbook":
        grid, sheets = workbook.read_grid(raw, options, log)
    elif json_records.is_json(text := as_utf8(raw, options, log)):
        del log.chosen["encoding"]  # It is offered together with the separator, which JSON has not.
        return _cells_of(json_records.read(text, log), log, expected)
    else:
        grid, sheets = delimited.read_grid(text, options, log), []
    corner = replace(grid, columns=grid.columns[:40]).rows(np.arange(min(len(grid), 30)))
    first_rows = [[cell[:200] for cell in row] for row in corner]
    return replace(_cells_in(grid, options, log, expected), sheets=sheets, first_rows=first_rows)


def _cells_of(file: TypedFile, log: Log, expected: list[str]) -> _RawTable:
    trimmed = [trim(column) if pa.types.is_string(column.type) else column for column in file.columns]
    names, rows = unique_names(file.names, log, expected), np.arange(1, len(trimmed[0]) + 1)
    _note_padding(names, file.columns, trimmed, log)
    labels = [file.labels.get(name, "") for name in file.names]
    return _RawTable(names, file.columns, trimmed, rows, [True] * len(names), labels=labels)


def _cells_in(grid: Grid, options: Options, log: Log, expected: list[str]) -> _RawTable:
    stripped = grid.trimmed()
    if (end := end_of_table(stripped, options, log)) < len(grid):
        grid, stripped = grid.take(np.arange(end)), stripped.take(np.arange(end))
    header = find_header(stripped, options, log, expected)
    rows = find_body(stripped, header, options, log)
    usual = int(np.bincount(grid.widths[rows[:10_000]]).argmax())
    width = usual if header.place is None else max(usual, int(grid.widths[header.place]))
    if (mended := overlong_rows.rejoined(grid, stripped, rows, width, log)) is not grid:
        grid, stripped = mended, mended.trimmed()
    body = stripped.take(rows)
    places = table_columns(body, header, width, log)
    limits.check_shape(len(body), len(places))
    names = unique_names([header.names[place] for place in places], log, expected)
    trimmed = [body.columns[place] for place in places]
    written = [
        body.columns[p] if grid.columns[p] is stripped.columns[p] else grid.columns[p].take(rows)
        for p in places
    ]
    _note_padding(names, written, trimmed, log)
    stored = [place in grid.stored for place in places]
    labels = [header.labels[place] for place in places] if header.labels else []
    return _RawTable(names, written, trimmed, body.numbers, stored, labels=labels)


def _note_padding(names: list[str], written: list[pa.Array], trimmed: list[pa.Array], log: Log) -> None:
    pairs = zip(names, written, trimmed, strict=True)
    if padded := [name for name, before, after in pairs if before is not after and not before.equals(after)]:
        log.note(
            f"{quoted(padded, most=8)}: spaces around cells were dropped, and cells of only spaces are missing."
        )


def _typed(
    name: str, cells: _RawTable, options: Options, log: Log, earlier: Table | None, progress: Progress
) -> Table:
    european = log.chosen.get("separator") == ";"
    requests = []
    for column, texts, stored in zip(cells.names, cells.trimmed, cells.stored, strict=True):
        style, levels = _as_earlier(earlier, column)
        requests.append(
            RawColumn(
                column, texts, cells.rows, asked_format(column, options, style), european, stored, levels
            )
        )
    columns = dict(zip(cells.names, read_columns(requests, options, log, progress), strict=True))
    # A wide frame is far quicker to work on once a copy has gathered its columns into one block.
    frame = pd.DataFrame({column: typed.values for column, typed in columns.items()}, copy=len(columns) > 90)
    styles = {column: typed.style for column, typed in columns.items()}
    chosen = {choice: value for choice, value in log.chosen.items() if value is not None}
    labelled = zip(cells.names, map(tidy, cells.labels), strict=False)
    labels = {column: label for column, label in labelled if label not in ("", column)}
    return Table(name, frame, log.notes, log.doubts, chosen, cells.sheets, styles, cells.first_rows, labels)


def _as_earlier(earlier: Table | None, column: str) -> tuple[ColumnFormat | None, pa.Array | None]:
    """The style and the levels that a column had in the earlier file, if it had any values there."""
    if earlier is None or column not in earlier.styles or not earlier.frame[column].count():
        return None, None
    style = earlier.styles[column]
    if style.kind != "category":
        return style, None
    return style, pa.array(earlier.frame[column].cat.categories.tolist(), pa.string())
