"""From a file's bytes to a typed table. docs/files.md gives the rules.

The steps, in order: `unpacking`; a `Grid` of cells from `delimited`, `workbook` or `parquet`; `header` and
`body` find the table in the grid; `columns` types each column. Every step reports to one `Log`.
"""

from core.data.reading.log import Doubt
from core.data.reading.options import DATE_ORDERS, ENCODINGS, SEPARATORS, Options
from core.data.reading.table import Table, read_like, read_table
from core.data.reading.unpacking import EncodingError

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
