"""A workbook stores a cell that it shows as 12% as 0.12. Read as shown, it agrees with the same sheet as CSV.

The workbook library does not give number formats, so they come from the XML of .xlsx and .ods files.
"""

import io
import re
import zipfile
from decimal import Decimal
from typing import Any
from xml.etree import ElementTree

from core.data.reading.formats import xlsx
from core.data.reading.log import Log

_BUILT_IN = {"9", "10"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')
_ODS_CELL = re.compile(rb'<table:table-cell [^<>]*office:value-type="percentage"[^<>]*>')
_ODS_VALUE = re.compile(rb'office:value="([^"]*)"')


def _as_shown(fraction: float) -> str:
    text = f"{Decimal(repr(fraction)).scaleb(2):f}"
    return f"{text}0%" if re.search(r"\.\d{3}$", text) else f"{text}%"  # 1.234 could pass for thousands.


def show_in_xlsx(rows: list[list[Any]], archive: zipfile.ZipFile, sheet_xml: bytes) -> None:
    """Turns the numbers in `rows` that have a percentage format into text."""
    if not (styles := _percent_styles(archive)):
        return
    for letters, number in re.findall(
        rb'[<:]c r="([A-Z]+)(\d+)"[^<>]* s="(?:%b)"' % b"|".join(styles), sheet_xml
    ):
        row, column = int(number) - 1, xlsx.column_number(letters) - 1
        if row < len(rows) and column < len(rows[row]) and type(rows[row][column]) in (int, float):
            rows[row][column] = _as_shown(rows[row][column])


def _percent_styles(archive: zipfile.ZipFile) -> list[bytes]:
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = _BUILT_IN | {
        each.get("numFmtId")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in _LITERAL.sub("", each.get("formatCode", ""))  # In 0"%" the sign is only printed.
    }
    cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return [b"%d" % place for place, style in cell_styles if style.get("numFmtId") in formats]


def shown_in_ods(raw: bytes, archive: zipfile.ZipFile) -> bytes:
    """The file with its percentages as text. Its cells have no addresses, so they are changed where they stand."""

    def as_text(cell: re.Match[bytes]) -> bytes:
        return _ODS_VALUE.sub(
            lambda value: b'office:string-value="%b"' % _as_shown(float(value[1])).encode(), cell[0]
        )

    content = archive.read("content.xml")
    if b'"percentage"' not in content:
        return raw
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as copy:
        for name in archive.namelist():
            copy.writestr(
                name, _ODS_CELL.sub(as_text, content) if name == "content.xml" else archive.read(name)
            )
    return file.getvalue()


def note_unseen(rows: list[list[Any]], log: Log) -> None:
    """For the binary formats, where any fraction could be a percentage."""
    if any(type(cell) is float and 0 < abs(cell) < 1 for row in rows for cell in row):
        log.note(
            "In .xls and .xlsb files a cell that is shown as 12% is read as 0.12. "
            "Saved as .xlsx or CSV, it is read as 12."
        )
