"""Workbooks of one sheet, "Data", in each format. A cell is a text, a number, a date, `Percent` or `ERROR`."""

import datetime
import io
import struct
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import xlwt

ERROR = "#DIV/0!"
ERROR_CODE = 7


class Percent(float):
    """A fraction that is shown as a percentage."""


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def xlsx(rows, percent_format="0%"):
    book = openpyxl.Workbook()
    book.active.title = "Data"
    for row, cells in enumerate(rows, 1):
        for column, cell in enumerate(cells, 1):
            if isinstance(cell, Percent):
                book.active.cell(row, column, float(cell)).number_format = percent_format
            else:
                book.active.cell(row, column, cell)
    return saved(book)


def xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    formats = {datetime.date: "yyyy-mm-dd", Percent: "0%"}
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if cell == ERROR:
                sheet.row(row).set_cell_error(column, ERROR_CODE)
            else:
                sheet.write(row, column, cell, xlwt.easyxf(num_format_str=formats.get(type(cell), "General")))
    return saved(book)


def ods(rows):
    def written(cell):
        if isinstance(cell, str):
            return f'office:value-type="string"><text:p>{escape(cell)}</text:p>'
        if isinstance(cell, datetime.date):
            return f'office:value-type="date" office:date-value="{cell}">'
        kind = "percentage" if isinstance(cell, Percent) else "float"
        return f'office:value-type="{kind}" office:value="{cell}"><text:p>{cell}</text:p>'

    def line(row):
        cells = "".join(f"<table:table-cell {written(cell)}</table:table-cell>" for cell in row)
        return f"<table:table-row>{cells or '<table:table-cell/>'}</table:table-row>"

    return ods_of("".join(map(line, rows)))


def ods_of(rows_xml):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Data">{rows_xml}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": content,
        }
    )


def _record(kind, body=b""):
    """A record of the binary format. Its kind and its length are written in groups of seven bits."""
    return b"".join(bytes([n] if n < 128 else [n % 128 + 128, n // 128]) for n in (kind, len(body))) + body


def _wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf_16_le")


def xlsb(rows):
    def written(column, cell):
        start = struct.pack("<II", column, {datetime.date: 1, Percent: 2}.get(type(cell), 0))
        if cell == ERROR:
            return _record(3, start + bytes([ERROR_CODE]))
        if isinstance(cell, str):
            return _record(6, start + _wide(cell))
        is_date = isinstance(cell, datetime.date)
        return _record(
            5, start + struct.pack("<d", (cell - datetime.date(1899, 12, 30)).days if is_date else cell)
        )

    cells = b"".join(
        _record(0, struct.pack("<I13x", place)) + b"".join(written(*cell) for cell in enumerate(row))
        for place, row in enumerate(rows)
    )
    reach = _record(148, struct.pack("<4I", 0, len(rows) - 1, 0, max(map(len, rows)) - 1))
    styles = b"".join(_record(47, struct.pack("<HH12x", 0, format_id)) for format_id in (0, 14, 9))
    sheet = _record(156, struct.pack("<II", 0, 1) + _wide("rId1") + _wide("Data"))
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationships><Relationship Id="rId1" Type="{}/{}" Target="{}"/></Relationships>'
    return zipped(
        {
            "_rels/.rels": link.format(kinds, "officeDocument", "xl/workbook.bin"),
            "xl/workbook.bin": _record(131) + _record(143) + sheet + _record(144) + _record(132),
            "xl/_rels/workbook.bin.rels": link.format(kinds, "worksheet", "worksheets/sheet1.bin"),
            "xl/styles.bin": _record(617, struct.pack("<I", 3)) + styles + _record(618),
            "xl/worksheets/sheet1.bin": _record(129)
            + reach
            + _record(145)
            + cells
            + _record(146)
            + _record(130),
        }
    )


WRITERS = {"xlsx": xlsx, "xls": xls, "xlsb": xlsb, "ods": ods}
