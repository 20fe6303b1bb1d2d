"""What the workbook library does not tell about an .ods file, read from its XML."""

import zipfile
from xml.etree import ElementTree

from core.data.reading import limits

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
Range = tuple[tuple[int, int], tuple[int, int]]
"""The row and column, from 0, of a first and a last cell."""


def survey(archive: zipfile.ZipFile) -> dict[str, list[Range]]:
    """Each sheet's merged cells. Refuses a sheet that reaches too far, before the library makes room for it."""
    by_sheet, merged, top, n_columns = {}, list[Range](), 0, 0
    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == f"{_TABLE}table":
            by_sheet[element.attrib[f"{_TABLE}name"]], merged, top, n_columns = merged, [], 0, 0
        elif element.tag == f"{_TABLE}table-row":
            n_rows = top + _count(element, "rows-repeated")
            if reach := _survey_row(element, top, merged):
                n_columns = max(n_columns, reach)
                limits.check_sheet(n_rows, n_columns)
            top = n_rows
            element.clear()
    return by_sheet


def _survey_row(row: ElementTree.Element, top: int, merged: list[Range]) -> int:
    """Adds the row's merged cells to `merged`, and gives the number of cells up to its last value."""
    left = reach = 0
    for cell in row:
        if (height := _count(cell, "rows-spanned")) > 1:
            merged.append(((top, left), (top + height - 1, left + _count(cell, "columns-spanned") - 1)))
        left += _count(cell, "columns-repeated")
        if _VALUE_TYPE in cell.attrib:
            reach = left
    return reach


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
