"""One sheet of an Excel or OpenDocument workbook as a grid of cells."""

import datetime
import io
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from core.data.reading import limits
from core.data.reading.formats import ods, percentages, xlsx
from core.data.reading.formats.containers import ZIP
from core.data.reading.grid import Grid
from core.data.reading.log import Log, quoted, rows_named
from core.data.reading.options import Options
from core.errors import InputError

Rows = list[list[Any]]


def read_grid(raw: bytes, options: Options, log: Log) -> tuple[Grid, list[str]]:
    """The grid, and the names of all sheets."""
    try:
        rows, names = _read_rows(raw, options, log)
    except (InputError, KeyboardInterrupt):
        raise
    except PasswordError as error:
        raise InputError("The workbook has a password. Save a copy without one.") from error
    except BaseException as error:  # On some broken files the library panics, which is no `Exception`.
        raise InputError("The file is damaged, or is not a workbook that can be read.") from error
    cells = list(zip(*rows, strict=True))
    _note_errors(cells, log)
    # Whole numbers say nothing on the point in a typed "1.234" among them.
    stored = frozenset(
        place
        for place, column in enumerate(cells)
        if any(type(cell) is float and (options.edition == 1 or cell % 1) for cell in column)
    )
    columns = [pa.array(map(_as_text, column), pa.string(), size=len(rows)) for column in cells]
    widths = np.full(len(rows), len(columns))
    return Grid(columns, np.arange(1, len(rows) + 1), widths, stored=stored), names


def _read_rows(raw: bytes, options: Options, log: Log) -> tuple[Rows, list[str]]:
    archive = zipfile.ZipFile(io.BytesIO(raw)) if raw.startswith(ZIP) else None
    members, ods_merges = archive.namelist() if archive else [], None
    if archive:
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        xlsx.check_reach(archive)
        if "content.xml" in members:
            ods_merges, raw = ods.survey(archive), percentages.shown_in_ods(raw, archive)
    page, names = _open(raw, options.sheet, log, with_merges=ods_merges is None)
    if not (rows := page.to_python(skip_empty_area=False, preserve_errors=True)):
        raise InputError(f"The sheet {quoted([page.name])} is empty.")
    if archive and "xl/workbook.xml" in members:
        xml = xlsx.sheet_xml(archive, page.name)
        xlsx.note_formulas_without_result(xml, log)
        if options.edition > 1:
            percentages.show_in_xlsx(rows, archive, xml)
    elif ods_merges is None:
        percentages.note_unseen(rows, log)
    _fill_merged(rows, page.merged_cell_ranges if ods_merges is None else ods_merges[page.name], log)
    return rows, names


def _open(raw: bytes, sheet: str | None, log: Log, *, with_merges: bool) -> tuple[CalamineSheet, list[str]]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    load = partial(book.get_sheet_by_name, load_merged_cells=with_merges)
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets]
    if sheet is not None and sheet not in names:
        raise InputError(f"The workbook has no sheet {quoted([sheet])}; it has {quoted(names, most=8)}.")
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    page = _first_table(map(load, visible or names)) if sheet is None else load(sheet)
    last_row, last_column = page.end or (0, 0)
    limits.check_sheet(last_row + 1, last_column + 1)
    limits.check_shape(last_row + 1, last_column + 1)
    log.chosen["sheet"] = page.name
    if others := [name for name in names if name != page.name]:
        log.note(f"Read the sheet {quoted([page.name])}. The workbook also has {quoted(others, most=8)}.")
    return page, names


def _first_table(pages: Iterator[CalamineSheet]) -> CalamineSheet:
    """The first sheet, unless it is empty, a cover or a page of notes, and a larger one follows."""
    best = next(pages)
    while (lead := _lead_needed(best)) and (page := next(pages, None)):
        if page.width * page.height > lead * best.width * best.height:
            best = page
    return best


def _lead_needed(page: CalamineSheet) -> int:
    """How many times larger a later sheet must be to be read instead; 0 if this one is plainly a table."""
    if page.width < 2 or page.height < 2:
        return 1
    is_table = (
        page.height > 100
        or sum(any(type(cell) in (int, float) for cell in row) for row in page.to_python()) > page.height / 3
    )
    return 0 if is_table else 10


def _fill_merged(rows: Rows, merged: list[ods.Range], log: Log) -> None:
    """A cell that is merged down over several rows belongs to each of them."""
    filled = set()
    for (top, left), (bottom, right) in merged:
        if left == right and left < len(rows[0]):
            for row in range(top + 1, min(bottom + 1, len(rows))):
                rows[row][left] = rows[top][left]
                filled.add(row + 1)
    if filled:
        log.note(f"Merged cells were copied down into {rows_named(sorted(filled))}.")


def _note_errors(columns: list[tuple[Any, ...]], log: Log) -> None:
    faulty = (column for column in columns if CellError in map(type, column))
    if rows := {row for column in faulty for row, cell in enumerate(column, 1) if type(cell) is CellError}:
        log.note(f"Spreadsheet errors in {rows_named(sorted(rows))} were read as missing.")


def _as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta):
        return f"{cell / datetime.timedelta(hours=1)} h"
    return "" if isinstance(cell, CellError) else str(cell)
