"""Reading a file from end to end."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from core.arrays import Ints
from core.data.reading import limits
from core.data.reading.formats import delimited, parquet, workbook
from core.data.reading.formats.containers import unpack
from core.data.reading.formats.decoding import as_utf8
from core.data.reading.grid import Grid, Row, as_texts, trim
from core.data.reading.layout import overlong_rows
from core.data.reading.layout.body import find_body
from core.data.reading.layout.header import find_header
from core.data.reading.layout.names import table_columns, unique_names
from core.data.reading.log import Doubt, Log, quoted
from core.data.reading.options import Options
from core.data.reading.types.column_format import Request, Style
from core.data.reading.types.columns import asked_style, read_columns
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
    styles: dict[str, Style]
    first_rows: list[Row]
    """The top left of the file, split into cells but otherwise as it stands."""
    labels: dict[str, str] = field(default_factory=dict)
    """For some columns, what the file says they hold: a variable label, or a survey question's wording."""


@dataclass(frozen=True, eq=False)
class _Cells:
    """The table's cells, found but not yet typed."""

    names: list[str]
    written: list[pa.Array]
    trimmed: list[pa.Array]
    rows: Ints
    stored: list[bool]
    sheets: list[str] = field(default_factory=list)
    first_rows: list[Row] = field(default_factory=list)


def read_table(raw: bytes, name: str, *, progress: Progress = quiet, **overrides: Any) -> Table:
    """The table in a file or in pasted text. `Options` lists the overrides."""
    options, log = Options.parse(overrides), Log()
    cells = replace(_find_cells(raw, options, log, []), written=[])  # Lets go of the untrimmed texts.
    progress(0.5)
    return _typed(name, cells, options, log, None, part_of(progress, 0.5, 1))


def read_like(earlier: Table, raw: bytes, name: str, **overrides: Any) -> tuple[Table, pd.DataFrame]:
    """A second file, with the column types, readings and level spellings of `earlier`.

    Also gives the same rows and columns as the file's own text. Its layout is found afresh, and so is its
    decimal mark or date order where it plainly differs.
    """
    options, log = Options.parse(overrides), Log()
    cells = _find_cells(raw, options, log, list(earlier.frame))
    texts = [pd.array(as_texts(column), dtype="str") for column in cells.written]
    as_written = pd.DataFrame(dict(zip(cells.names, texts, strict=True)))
    return _typed(name, cells, options, log, earlier, quiet), as_written


def _find_cells(raw: bytes, options: Options, log: Log, expected: list[str]) -> _Cells:
    raw, form = unpack(raw, log, is_text=bool(options.encoding))
    if form == "parquet":
        names, written = parquet.read_columns(raw, log)
        trimmed = [trim(column) if pa.types.is_string(column.type) else column for column in written]
        names, rows = unique_names(names, log, expected), np.arange(1, len(written[0]) + 1)
        _note_padding(names, written, trimmed, log)
        return _Cells(names, written, trimmed, rows, [True] * len(names))
    if form == "workbook":
        grid, sheets = workbook.read_grid(raw, options, log)
    else:
        grid, sheets = delimited.read_grid(as_utf8(raw, options, log), options, log), []
    corner = replace(grid, columns=grid.columns[:40]).rows(np.arange(min(len(grid), 30)))
    first_rows = [[cell[:200] for cell in row] for row in corner]
    return replace(_cells_in(grid, options, log, expected), sheets=sheets, first_rows=first_rows)


def _cells_in(grid: Grid, options: Options, log: Log, expected: list[str]) -> _Cells:
    neat = grid.trimmed()
    header = find_header(neat, options, log, expected)
    rows = find_body(neat, header, options, log)
    usual = int(np.bincount(grid.widths[rows[:10_000]]).argmax())
    width = usual if header.place is None else max(usual, int(grid.widths[header.place]))
    if (mended := overlong_rows.rejoined(grid, neat, rows, width, log)) is not grid:
        grid, neat = mended, mended.trimmed()
    body = neat.take(rows)
    places = table_columns(body, header, width, log)
    limits.check_shape(len(body), len(places))
    names = unique_names([header.names[place] for place in places], log, expected)
    trimmed = [body.columns[place] for place in places]
    written = [
        body.columns[p] if grid.columns[p] is neat.columns[p] else grid.columns[p].take(rows) for p in places
    ]
    _note_padding(names, written, trimmed, log)
    return _Cells(names, written, trimmed, body.numbers, [place in grid.stored for place in places])


def _note_padding(names: list[str], written: list[pa.Array], trimmed: list[pa.Array], log: Log) -> None:
    pairs = zip(names, written, trimmed, strict=True)
    if padded := [name for name, before, after in pairs if before is not after and not before.equals(after)]:
        log.note(
            f"{quoted(padded, most=8)}: spaces around cells were dropped, and cells of only spaces are missing."
        )


def _typed(
    name: str, cells: _Cells, options: Options, log: Log, earlier: Table | None, progress: Progress
) -> Table:
    european = log.chosen.get("separator") == ";"
    requests = []
    for column, texts, stored in zip(cells.names, cells.trimmed, cells.stored, strict=True):
        style, levels = _as_earlier(earlier, column)
        requests.append(
            Request(column, texts, cells.rows, asked_style(column, options, style), european, stored, levels)
        )
    columns = dict(zip(cells.names, read_columns(requests, options, log, progress), strict=True))
    # A wide frame is far quicker to work on once a copy has gathered its columns into one block.
    frame = pd.DataFrame({column: typed.values for column, typed in columns.items()}, copy=len(columns) > 90)
    styles = {column: typed.style for column, typed in columns.items()}
    chosen = {choice: value for choice, value in log.chosen.items() if value is not None}
    return Table(name, frame, log.notes, log.doubts, chosen, cells.sheets, styles, cells.first_rows)


def _as_earlier(earlier: Table | None, column: str) -> tuple[Style | None, pa.Array | None]:
    """The style and the levels that a column had in the earlier file, if it had any values there."""
    if earlier is None or column not in earlier.styles or not earlier.frame[column].count():
        return None, None
    style = earlier.styles[column]
    if style.kind != "category":
        return style, None
    return style, pa.array(earlier.frame[column].cat.categories.tolist(), pa.string())
