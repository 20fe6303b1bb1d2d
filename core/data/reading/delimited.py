"""Delimited text as a grid of cells. Arrow splits the rows; none is lost for being short or long."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa
from pyarrow import csv

from core.data.reading import limits, quotes
from core.data.reading.grid import Grid
from core.data.reading.log import Log
from core.data.reading.options import SEPARATORS
from core.data.reading.separators import NO_SEPARATOR, find_separator, first_rows, usual_width, with_tabs
from core.errors import InputError

_SEP_LINE = re.compile(rb'"?sep=([^\w"\r\n\0\x80-\xff])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_BLOCK_BYTES = 16 * limits.MEGABYTE


def read_grid(text: bytes, separator: str | None, log: Log) -> Grid:
    asked = separator is not None
    if stated := _SEP_LINE.match(text):
        separator = stated[1].decode() if separator is None else separator
        text = text[stated.end() :]
        log.note("The first line only names the separator, and was skipped.")
    if separator is None:
        separator = find_separator(text)
    log.chosen["separator"] = separator
    if separator not in (",", ";", "\t", ""):
        log.note(f"The separator is: {SEPARATORS.get(separator, separator).lower()}.")
    splitter = separator or NO_SEPARATOR
    if separator in (" ", "  "):
        text, splitter = with_tabs(text, separator), "\t"
    width = usual_width(first_rows(text, splitter))
    n_lines = text.count(b"\n") or text.count(b"\r")
    if b'"' not in text:
        limits.check_shape(n_lines, width, limits.SPARE_ROWS)
    grid = _split(text, splitter, width) if quotes.are_regular(text, splitter) else None
    has_broken_cells = grid is not None and len(grid) < n_lines + (text[-1:] not in b"\r\n")
    if grid is None or (has_broken_cells and quotes.hide_rows(grid.columns, splitter)):
        grid = _split(quotes.mend(text, splitter, width, log), splitter, width)
    if not separator and not asked and (inner := _unwrapped(text, grid)):
        log.note("Each line was in quotes as a whole. They were taken off, and the lines split into cells.")
        return read_grid(*inner, log)
    return replace(grid, separator=separator)


def _unwrapped(text: bytes, grid: Grid) -> tuple[bytes, str] | None:
    """A spreadsheet that opens a file as one column saves each line in quotes. The lines, and their separator."""
    if b'"' not in text[:1000] or len(grid.columns) > 1:
        return None
    lines = "\n".join(grid.columns[0].to_pylist()).encode()
    separator = find_separator(lines)
    is_split = separator in (",", ";", "\t") and len(first_rows(lines, separator)[0]) > 2
    return (lines, separator) if is_split else None


def _split(text: bytes, separator: str, width: int) -> Grid:
    """Arrow takes only rows of one width, so the others are set aside, and then read width by width."""
    others: dict[int, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))

    def set_aside(row: csv.InvalidRow) -> str:
        places, lines = others[row.actual_columns]
        places.append(row.number - 1)
        lines.append(row.text)
        return "skip"

    columns = _parse(text, width, csv.ParseOptions(delimiter=separator, invalid_row_handler=set_aside))
    n_rows = len(columns[0]) + sum(len(places) for places, _ in others.values())
    limits.check_shape(n_rows, max([width, *others]), limits.SPARE_ROWS)
    widths = np.full(n_rows, width, np.int16)
    blocks = {width: columns}
    for other, (places, lines) in others.items():
        widths[places] = other
        blocks[other] = _parse("\n".join(lines).encode(), other, csv.ParseOptions(delimiter=separator))
    if others:
        order = np.empty(n_rows, np.intp)
        order[np.concatenate([np.flatnonzero(widths == each) for each in blocks])] = np.arange(n_rows)
        blank = pa.repeat("", n_rows)
        columns = [
            pa.concat_arrays(
                [b[place] if place < len(b) else blank[: len(b[0])] for b in blocks.values()]
            ).take(order)
            for place in range(max(blocks))
        ]
    return Grid(columns, np.arange(1, n_rows + 1), widths)


def _parse(text: bytes, width: int, options: csv.ParseOptions) -> list[pa.Array]:
    limits.check_shape(0, width)
    names = [str(place) for place in range(width)]
    options.newlines_in_values, options.ignore_empty_lines = b'"' in text, False
    # Without threads Arrow knows the number of each row that it sets aside.
    reading = csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES)
    as_text = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False)
    try:
        columns = csv.read_csv(pa.BufferReader(text or b"\n"), reading, options, as_text).columns
    except pa.ArrowInvalid as error:
        raise InputError(
            f"A row is longer than the limit of {_BLOCK_BYTES // limits.MEGABYTE} MB."
        ) from error
    # Each column's pieces are let go as soon as they are joined.
    return [columns.pop(0).combine_chunks() for _ in names]
