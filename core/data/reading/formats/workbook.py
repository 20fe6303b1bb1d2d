"""One sheet of an Excel or OpenDocument workbook as a grid of cells."""

import datetime
import io
import zipfile
from collections.abc import Callable, Iterator
from decimal import Decimal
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

from core import wording
from core.data.reading import limits
from core.data.reading.formats import ods, xlsb, xlsx
from core.data.reading.formats.containers import ZIP
from core.data.reading.formats.sheet_details import Range, SheetDetails
from core.data.reading.grid import Grid
from core.data.reading.log import Log, quoted, rows_named
from core.data.reading.options import Options
from core.errors import InputError

_SHORT = 30
"""A table of up to so many rows may be only a summary of a later sheet."""
Rows = list[list[Any]]
Sheet = tuple[CalamineSheet, SheetDetails | None]
"""The binary formats have no details."""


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
        if any(type(cell) is float and cell % 1 for cell in column)
    )
    columns = [pa.array(map(_as_text, column), pa.string(), size=len(rows)) for column in cells]
    widths = np.full(len(rows), len(columns))
    return Grid(columns, np.arange(1, len(rows) + 1), widths, stored=stored), names


def _read_rows(raw: bytes, options: Options, log: Log) -> tuple[Rows, list[str]]:
    (page, details), names = _pick_sheet(*_open(raw), options.sheet, log)
    if not (rows := page.to_python(skip_empty_area=False, preserve_errors=True)):
        raise InputError(f"The sheet {quoted([page.name])} is empty.")
    if details:
        _apply_details(rows, details, log)
    else:
        _without_details(rows, log)
    _fill_merged(rows, details.merged if details else page.merged_cell_ranges, log)
    return rows, names


def _open(raw: bytes) -> tuple[CalamineWorkbook, Callable[[str], Sheet]]:
    """The workbook, and a function that loads one of its sheets by name."""
    archive = zipfile.ZipFile(io.BytesIO(raw)) if raw.startswith(ZIP) else None
    members, ods_details = archive.namelist() if archive else [], {}
    if archive:
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        xlsb.check_reach(archive)
        if "content.xml" in members:
            ods_details = ods.details(archive)
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))

    def load(name: str) -> Sheet:
        if ods_details:
            return book.get_sheet_by_name(name, load_merged_cells=False), ods_details[name]
        details = xlsx.details(archive, name) if archive and "xl/workbook.xml" in members else None
        page = book.get_sheet_by_name(name, load_merged_cells=True)
        if details:
            details.merged = page.merged_cell_ranges
        return page, details

    return book, load


def _pick_sheet(
    book: CalamineWorkbook, load: Callable[[str], Sheet], asked: str | None, log: Log
) -> tuple[Sheet, list[str]]:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets]
    if asked is not None and asked not in names:
        raise InputError(f"The workbook has no sheet {quoted([asked])}; it has {quoted(names, most=8)}.")
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    page, details = _first_table(map(load, visible or names), log) if asked is None else load(asked)
    last_row, last_column = page.end or (0, 0)
    limits.check_sheet(last_row + 1, last_column + 1)
    limits.check_shape(last_row + 1, last_column + 1)
    log.chosen["sheet"] = page.name
    if others := [name for name in names if name != page.name]:
        log.note(f"Read the sheet {quoted([page.name])}. The workbook also has {quoted(others, most=8)}.")
    return (page, details), names


def _first_table(sheets: Iterator[Sheet], log: Log) -> Sheet:
    """The first sheet, unless it is empty, a cover, a page of notes or a summary, and a larger one follows."""
    best, summary = next(sheets), None
    while best[0].height <= (_SHORT if _has_figures(best[0]) else 100) or best[0].width < 2:
        if (sheet := next(sheets, None)) is None:
            break
        page = best[0]
        times_larger = 10 if min(page.width, page.height) > 1 else 1
        if sheet[0].width * sheet[0].height > times_larger * page.width * page.height:
            best, summary = sheet, summary or (page.name if _has_figures(page) else None)
    if summary:
        text = f"The sheet {quoted([summary])} is far smaller, and was taken for a summary."
        log.note(text, "Read that sheet", sheet=summary)
    return best


def _has_figures(page: CalamineSheet) -> bool:
    rows = page.to_python(nrows=100)
    n_with_numbers = sum(any(type(cell) in (int, float) for cell in row) for row in rows)
    return min(page.width, page.height) > 1 and n_with_numbers > len(rows) / 3


def _apply_details(rows: Rows, details: SheetDetails, log: Log) -> None:
    """Makes the cells what a spreadsheet shows, so that they agree with the same sheet saved as CSV."""

    def value_at(row: int, column: int) -> Any:
        return rows[row][column] if row < len(rows) and column < len(rows[row]) else ""

    # XlsxWriter and its like store 0 as the result of every formula, and openpyxl stores nothing.
    results = {address: value_at(*address) for address in details.formulas}
    all_zero = details.recalculates_on_load and all(result in (0, "") for result in results.values())
    if uncalculated := [address for address, result in results.items() if all_zero or result == ""]:
        for row, column in uncalculated:
            if value_at(row, column) != "":
                rows[row][column] = ""
        where = wording.listing([details.formulas[address] for address in uncalculated], most=6)
        log.note(
            f"Read as missing, for holding a formula that was never calculated: {where}. "
            "To get the values, recalculate the workbook in a spreadsheet program and save it."
        )
    for row, column in details.percentages:
        if type(fraction := value_at(row, column)) in (int, float):
            rows[row][column] = _as_percentage(fraction)
    for (row, column), date in details.early_dates.items():
        rows[row][column] = date
    if hidden := [
        row + 1 for row in details.hidden_rows if row < len(rows) and any(c != "" for c in rows[row])
    ]:
        text = f"The sheet hides {rows_named(hidden)}. Hidden rows were read like any other."
        log.note(text, "Skip the hidden rows", skip_rows=hidden)


def _without_details(rows: Rows, log: Log) -> None:
    """In the binary formats, percentages cannot be told from fractions, and dates before 1900 come as midnight."""
    if any(type(cell) is float and 0 < abs(cell) < 1 for row in rows for cell in row):
        log.note(
            "In .xls and .xlsb files a cell that is shown as 12% is read as 0.12. "
            "Saved as .xlsx or CSV, it is read as 12."
        )
    dated = [at for at, column in enumerate(zip(*rows, strict=True)) if datetime.date in map(type, column)]
    early = [(row, at) for row, cells in enumerate(rows) for at in dated if cells[at] == datetime.time()]
    for row, at in early:
        rows[row][at] = ""
    if early:
        where = rows_named(sorted({row + 1 for row, _ in early}))
        log.note(
            f"Dates before 1900, in {where}, were read as missing. Saved as .xlsx or CSV, they are read."
        )


def _as_percentage(fraction: float) -> str:
    digits = f"{Decimal(repr(fraction)).scaleb(2):f}"
    could_be_thousands = len(digits.partition(".")[2]) == 3  # As 1.234 could.
    return f"{digits}0%" if could_be_thousands else f"{digits}%"


def _fill_merged(rows: Rows, merged: list[Range], log: Log) -> None:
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
