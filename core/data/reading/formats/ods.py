"""The sheets' details, from the XML of an .ods file."""

import zipfile
from itertools import product
from xml.etree import ElementTree

from core.data.reading import limits
from core.data.reading.formats.sheet_details import SheetDetails

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def details(archive: zipfile.ZipFile) -> dict[str, SheetDetails]:
    """Refuses a sheet that reaches too far: the library allocates every cell up to the farthest one."""
    by_sheet, found, top, n_columns = {}, SheetDetails(), 0, 0
    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == f"{_TABLE}table":
            by_sheet[element.attrib[f"{_TABLE}name"]], found, top, n_columns = found, SheetDetails(), 0, 0
        elif element.tag == f"{_TABLE}table-row":
            rows = range(top, top + _count(element, "rows-repeated"))
            n_columns = _scan_row(element, rows, n_columns, found)
            top = rows.stop
            element.clear()
    return by_sheet


def _scan_row(row: ElementTree.Element, rows: range, n_columns: int, found: SheetDetails) -> int:
    """Adds the row's details to `found`, and gives the sheet's width so far."""
    left, has_values = 0, False
    for cell in row:
        if (height := _count(cell, "rows-spanned")) > 1:
            last = rows.start + height - 1, left + _count(cell, "columns-spanned") - 1
            found.merged.append(((rows.start, left), last))
        columns = range(left, left + _count(cell, "columns-repeated"))
        if value_type := cell.get(_VALUE_TYPE):
            n_columns, has_values = max(n_columns, columns.stop), True
            limits.check_sheet(rows.stop, n_columns)
            if value_type == "percentage":
                found.percentages += product(rows, columns)
        left = columns.stop
    if has_values and row.get(f"{_TABLE}visibility") in ("collapse", "filter"):
        found.hidden_rows += rows
    return n_columns


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
