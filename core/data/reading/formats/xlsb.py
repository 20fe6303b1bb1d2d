"""The reach of the sheets in an .xlsb file, from its records as [MS-XLSB] defines them."""

import zipfile

from core.data.reading import limits

_ROW_HEADER = 0
_CELLS_WITH_VALUES = range(2, 12)


def check_reach(archive: zipfile.ZipFile) -> None:
    """Refuses a sheet that reaches too far: the library allocates every cell up to the farthest one."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/sheet") and name.endswith(".bin"):
            limits.check_sheet(*_reach(archive.read(name)))


def _reach(records: bytes) -> tuple[int, int]:
    at = row = n_rows = n_columns = 0
    while at < len(records):
        kind, at = _varint(records, at)
        length, at = _varint(records, at)
        if kind == _ROW_HEADER:
            row = int.from_bytes(records[at : at + 4], "little")
        elif kind in _CELLS_WITH_VALUES:
            column = int.from_bytes(records[at : at + 4], "little")
            n_rows, n_columns = max(n_rows, row + 1), max(n_columns, column + 1)
        at += length
    return n_rows, n_columns


def _varint(records: bytes, at: int) -> tuple[int, int]:
    """A number written in groups of seven bits, the lowest first; and where the next field starts."""
    number = shift = 0
    while records[at] > 127 and shift < 21:
        number, shift, at = number | (records[at] & 127) << shift, shift + 7, at + 1
    return number | records[at] << shift, at + 1
