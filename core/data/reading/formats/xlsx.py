"""What the workbook library does not tell about an .xlsx file, read from its XML."""

import re
import zipfile
from xml.etree import ElementTree

from core import wording
from core.data.reading import limits
from core.data.reading.log import Log

_FAR_COLUMN = re.compile(rb'<c r="([A-Z]{2,3})\d+"[^>]*(?<!/)>')
_WITHOUT_RESULT = re.compile(rb'<c r="(\w+)"[^>]*(?<!"str")><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def check_reach(archive: zipfile.ZipFile) -> None:
    """The library makes room for every cell up to the farthest one, and aborts if there is too little."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            xml = archive.read(name)
            last_cell = xml.rfind(b'<c r="', 0, max(xml.rfind(b"</c>"), 0))
            if row := re.match(rb'<c r="[A-Z]+(\d+)', xml[last_cell : last_cell + 30]):
                far = map(column_number, set(_FAR_COLUMN.findall(xml)))
                limits.check_sheet(int(row[1]), max(far, default=1))


def column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def note_formulas_without_result(xml: bytes, log: Log) -> None:
    """The library gives these cells as empty, without a word."""
    if b"</f>" in xml and (cells := [cell.decode() for cell in _WITHOUT_RESULT.findall(xml)]):
        where = wording.listing(cells, most=6)
        log.note(f"Read as missing, for holding a formula whose result was never saved: {where}.")


def sheet_xml(archive: zipfile.ZipFile, sheet: str) -> bytes:
    book, links = (
        ElementTree.fromstring(archive.read(name))
        for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return archive.read("xl/" + target.removeprefix("/").removeprefix("xl/"))
