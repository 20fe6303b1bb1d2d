"""Tables and file names for download. A cell that a spreadsheet would run as a formula is made text."""

import codecs
import io
import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
# A lone dash, or a signed number as people write one: -1.5, -1,5, -$1,200, -3e-5, +4%.
_HARMLESS = r"^ *(-|[+\-][$€£]?[.,]?\d[\d.,]*([eE][+\-]?\d+)? ?[%€]?) *$"


def to_csv(frame: pd.DataFrame) -> bytes:
    """`frame` without its index, as UTF-8 with the mark by which Excel knows it. Missing cells are empty."""
    names = _defused(pa.array([str(name) for name in frame.columns], pa.string())).to_pylist()
    file = io.BytesIO()
    file.write(codecs.BOM_UTF8)
    pyarrow.csv.write_csv(pa.table([_cells(values) for _, values in frame.items()], names), file)
    return file.getvalue()


def file_name(stem: str, extension: str) -> str:
    """A name that every file system takes, whatever text `stem` holds."""
    words = re.findall(r"\w+", stem.lower())
    return f"{'-'.join(words)[:60].rstrip('-') or 'splitwood'}.{extension}"


def _cells(values: pd.Series) -> pa.Array:
    if pd.api.types.is_numeric_dtype(values):
        return pa.array(values)
    return _defused(pa.array(values.astype(str), pa.large_string()))


def _defused(cells: pa.Array) -> pa.Array:
    risky = pc.and_not(pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _HARMLESS))
    if not pc.any(risky).as_py():
        return cells
    return pc.if_else(risky, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)
