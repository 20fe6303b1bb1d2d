"""Several tables in one file, one under another, with empty rows or comments between them."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from core.data.reading.grid import Grid, Row, as_mask
from core.data.reading.layout.profile import n_filled
from core.data.reading.log import Log, quoted, rows_named
from core.data.reading.options import Options
from core.data.reading.types.distinct_texts import cell_type

_MOST_BREAKS = 100
_MOST_DETAILS = 300
_NEIGHBOURS = 30


def end_of_table(grid: Grid, options: Options, log: Log) -> int:
    """The number of rows before the next table, which is noted and offered, as are any after it."""
    end = len(grid)
    for top, header in _further_tables(grid, options):
        names = quoted(filter(None, grid.rows(np.array([header]))[0]))
        if end == len(grid):
            end, text = (
                top,
                f"Skipped {rows_named(range(top + 1, len(grid) + 1))}: a second table, of {names}.",
            )
        else:
            text = f"Another table starts in row {header + 1}, of {names}."
        log.note(text, "Read that table", header_row=header + 1)
    return end


def _further_tables(grid: Grid, options: Options) -> Iterator[tuple[int, int]]:
    """For each, the place at which the table before it has ended, and the place of its header."""
    is_comment = as_mask(pc.starts_with(grid.columns[0], "#")) & (grid.filled <= 2)
    is_break = (grid.filled == 0) | (is_comment & (grid.filled == 1))
    if not is_break.any():
        return
    start, is_first = max((options.header_row or 1) - 1, 0), not options.header_row
    rows = start + np.flatnonzero(grid.filled[start:] > 1)  # Titles and comments have one cell.
    after_break = 1 + np.flatnonzero(np.diff(np.cumsum(is_break)[rows]))
    first = 0
    for index in after_break[:_MOST_BREAKS].tolist():
        place, last = int(rows[index]), int(rows[index - 1])
        head = grid.rows(rows[first : min(index, first + _NEIGHBOURS)])
        above = grid.rows(rows[max(first, index - _NEIGHBOURS) : index])
        names, *below = grid.rows(rows[index : index + _NEIGHBOURS])
        if (
            not below
            or names in head
            or place + 1 in options.keep_rows
            or not (first or any(map(_values, above)))
        ):
            continue
        width = max(map(n_filled, above))
        has_comment = bool(is_comment[last + 1 : place].any()) and (not is_first or _has_header(head))
        if is_first and not has_comment and _are_details(index, width, n_filled(names)):
            continue
        is_marked = len(after_break) <= 2 or n_filled(names) != width or names[0] == head[0][0]
        if _is_header(names, above, below, has_comment, is_marked):
            yield last + 1 + int(is_break[last + 1 :].argmax()), place
            first, is_first = index, False


def _values(row: Row) -> set[int]:
    return {place for place, cell in enumerate(row) if cell_type(cell) in ("number", "date")}


def _has_header(rows: list[Row]) -> bool:
    return len(rows) > 1 and not _values(rows[0]) and all(map(_values, rows[1:]))


def _are_details(n_rows: int, width: int, next_width: int) -> bool:
    """Whether rows at the top are rather pairs such as "Exported, 2024-01-05", above the file's only table."""
    return (width < next_width and n_rows < _MOST_DETAILS) or (width == 2 and n_rows <= 10)


def _is_header(names: Row, above: list[Row], below: list[Row], has_comment: bool, is_marked: bool) -> bool:
    """Whether a row has words of its own, under a comment or where its neighbours have values.

    One such word could be a real row's "pending", so it needs a further sign: `is_marked`.
    """
    data = [row for row in above + below if _values(row) and row != names]
    if _values(names) or any(name and name == row[place] for row in data for place, name in enumerate(names)):
        return False
    words = {
        names[place] for place in _values(above[-1]) | _values(below[0]) if cell_type(names[place]) == "text"
    }
    return has_comment or len(words) > 1 or (is_marked and len(words) == len(_values(below[0])) == 1)
