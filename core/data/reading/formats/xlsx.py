"""A sheet's details, from the XML of an .xlsx file."""

import datetime
import re
import zipfile
from functools import cache
from xml.etree import ElementTree
from xml.parsers import expat

from core.data.reading import limits
from core.data.reading.formats.sheet_details import SheetDetails

STYLES = "xl/styles.xml"
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"} | dict.fromkeys(("14", "15", "16", "17", "22"), "d-m-y")
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')
"""The parts of a number format that are only printed: 0"%" scales nothing."""
_TRUE = ("1", "true")
_YEAR_1000 = -328_000


def details(archive: zipfile.ZipFile, sheet: str) -> SheetDetails:
    """Refuses a sheet that reaches too far: the library allocates every cell up to the farthest one."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    styles = ElementTree.fromstring(archive.read(STYLES) if STYLES in archive.namelist() else "<styleSheet/>")
    counts_from_1904 = any(each.get("date1904") in _TRUE for each in book.iterfind("{*}workbookPr"))
    epoch = datetime.datetime(1904, 1, 1) if counts_from_1904 else datetime.datetime(1899, 12, 30)
    scan = _SheetScan([code for _, code in cell_formats(styles)], epoch)
    scan.parser.ParseFile(archive.open(sheet_path(archive, book, sheet)))
    limits.check_sheet(scan.last_row + 1, scan.last_column + 1)
    scan.found.recalculates_on_load = any(
        each.get("fullCalcOnLoad") in _TRUE for each in book.iterfind("{*}calcPr")
    )
    return scan.found


def cell_formats(styles: ElementTree.Element) -> list[tuple[ElementTree.Element, str]]:
    """Each cell style, with its number format less any literal text."""
    codes = _BUILT_IN_FORMATS | {
        each.get("numFmtId", ""): _LITERAL.sub("", each.get("formatCode", ""))
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    return [
        (style, codes.get(style.get("numFmtId", ""), "")) for style in styles.iterfind("{*}cellXfs/{*}xf")
    ]


def sheet_path(archive: zipfile.ZipFile, book: ElementTree.Element, sheet: str) -> str:
    entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


class _SheetScan:
    """One streaming pass over a sheet. It builds no tree, since a sheet may have millions of cells."""

    def __init__(self, formats: list[str], epoch: datetime.datetime) -> None:
        self.percent_styles = {str(index) for index, code in enumerate(formats) if "%" in code}
        self.date_styles = {str(index) for index, code in enumerate(formats) if "y" in code.lower()}
        self.epoch, self.found = epoch, SheetDetails()
        self.row = self.column = self.last_row = self.last_column = -1
        self.cell: dict[str, str] = {}
        self.text: list[str] = []
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.partition(":")[2]
        if tag == "c":
            self.cell = attributes
            # A cell or a row without an address follows the one before.
            letters = attributes.get("r", "").rstrip("0123456789")
            self.column = _column_index(letters) if letters else self.column + 1
        elif tag == "v" or tag == "is":
            if self.column > self.last_column:
                self.last_column = self.column
            if self.row > self.last_row:
                self.last_row = self.row
            style = self.cell.get("s", "0")
            if style in self.percent_styles:
                self.found.percentages.append((self.row, self.column))
            elif style in self.date_styles and self.cell.get("t", "n") == "n":
                self.parser.CharacterDataHandler = self.text.append
                self.parser.EndElementHandler = self._end_date
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 2)) - 1, -1
            if attributes.get("hidden") in _TRUE:
                self.found.hidden_rows.append(self.row)
        elif tag == "f" and self.cell and self.cell.get("t") != "str":
            self.found.formulas.setdefault((self.row, self.column), self.cell.get("r", f"row {self.row + 1}"))
        elif tag == "extLst":  # It follows the cells, and has formulas of its own.
            self.cell = {}

    def _end_date(self, _tag: str) -> None:
        self.parser.CharacterDataHandler = self.parser.EndElementHandler = None
        text, self.text = "".join(self.text), []
        if text.startswith("-") and float(text) > _YEAR_1000:
            seconds = round(float(text) * 86_400)
            self.found.early_dates[self.row, self.column] = self.epoch + datetime.timedelta(seconds=seconds)


@cache
def _column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1])) - 1
