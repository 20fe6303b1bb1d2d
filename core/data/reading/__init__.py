"""From a file's bytes to a typed table. docs/files.md gives the rules.

The steps, in order: `unpacking`; a `Grid` of cells from `workbook`, or from `decoding` and `delimited`;
`header` and `body` find the table in the grid; `columns` types each column. `parquet` needs only the last.
Every step reports to one `Log`.
"""

from core.data.reading.formats.decoding import EncodingError
from core.data.reading.log import Doubt
from core.data.reading.options import DATE_ORDERS, ENCODINGS, SEPARATORS, Options
from core.data.reading.table import Table, read_like, read_table

__all__ = [
    "DATE_ORDERS",
    "ENCODINGS",
    "SEPARATORS",
    "Doubt",
    "EncodingError",
    "Options",
    "Table",
    "read_like",
    "read_table",
]
