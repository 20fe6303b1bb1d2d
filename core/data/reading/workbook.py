"""One sheet of an Excel or OpenDocument workbook as a grid of cells."""

import datetime
import io
import re
import zipfile
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from core.data.reading import limits
from core.data.reading.grid import Grid
from core.data.reading.log import Log, quoted, rows_named
from core.data.reading.unpacking import ZIP
from core.errors import InputError

_FAR_COLUMN = re.compile(rb'<c r="([A-Z]{2,3})\d+"[^>]*(?<!/)>')


def read_grid(raw: bytes, sheet: str | None, log: Log) -> tuple[Grid, list[str]]:
    """The grid, and the names of all sheets."""
    try:
        if raw.startswith(ZIP):
            _check_reach(zipfile.ZipFile(io.BytesIO(raw)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in sheets]
        if sheet is not None and sheet not in names:
            raise InputError(f"The workbook has no sheet {quoted([sheet])}; it has {quoted(names, most=8)}.")
        visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        page = _first_table(book, visible or names) if sheet is None else book.get_sheet_by_name(sheet)
        last_row, last_column = page.end or (0, 0)
        limits.check_sheet(last_row + 1, last_column + 1)
        rows, merged = page.to_python(skip_empty_area=False), page.merged_cell_ranges or []
    except (InputError, KeyboardInterrupt):
        raise
    except PasswordError as error:
        raise InputError("The workbook has a password. Save a copy without one.") from error
    except BaseException as error:  # On some broken files the library panics, which is no `Exception`.
        raise InputError("The file is damaged, or is not a workbook that can be read.") from error
    log.chosen["sheet"] = page.name
    if others := [name for name in names if name != page.name]:
        log.note(f"Read the sheet {quoted([page.name])}. The workbook also has {quoted(others, most=8)}.")
    if not rows:
        raise InputError(f"The sheet {quoted([page.name])} is empty.")
    limits.check_shape(len(rows), len(rows[0]))
    _fill_merged(rows, merged, log)
    cells = list(zip(*rows, strict=True))
    stored = frozenset(place for place, column in enumerate(cells) if float in map(type, column))
    columns = [pa.array(map(_as_text, column), pa.string(), size=len(rows)) for column in cells]
    widths = np.full(len(rows), len(columns))
    return Grid(columns, np.arange(1, len(rows) + 1), widths, stored=stored), names


def _check_reach(archive: zipfile.ZipFile) -> None:
    """The library sets aside room for every cell up to the farthest one, and aborts if there is too little."""
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            xml = archive.read(name)
            last_cell = xml.rfind(b'<c r="', 0, max(xml.rfind(b"</c>"), 0))
            if row := re.match(rb'<c r="[A-Z]+(\d+)', xml[last_cell : last_cell + 30]):
                far = map(_column_number, set(_FAR_COLUMN.findall(xml)))
                limits.check_sheet(int(row[1]), max(far, default=1))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _first_table(book: CalamineWorkbook, names: list[str]) -> CalamineSheet:
    """The first sheet, unless it is a cover or a page of notes and a far larger one follows."""
    best = book.get_sheet_by_name(names[0])
    for name in names[1:]:
        if best.width > 2 and best.height > 30:
            break
        page = book.get_sheet_by_name(name)
        is_slight = best.width < 2 or best.height < 2
        if page.width * page.height > (1 if is_slight else 10) * best.width * best.height:
            best = page
    return best


def _fill_merged(rows: list[list[Any]], merged: list[Any], log: Log) -> None:
    """A cell that is merged down over several rows belongs to each of them."""
    filled = set()
    for (top, left), (bottom, right) in merged:
        if left == right and left < len(rows[0]):
            for row in range(top + 1, min(bottom + 1, len(rows))):
                rows[row][left] = rows[top][left]
                filled.add(row + 1)
    if filled:
        log.note(f"Merged cells were copied down into {rows_named(sorted(filled))}.")


def _as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta):
        return f"{cell / datetime.timedelta(hours=1)} h"
    return str(cell)
