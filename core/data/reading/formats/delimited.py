"""Delimited text as a grid of cells. Arrow splits the rows; none is lost for being short or long."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
from pyarrow import csv

from core.data.reading import limits
from core.data.reading.formats import fixed_width, quotes, spaced_numbers
from core.data.reading.formats.separators import (
    NO_SEPARATOR,
    RUNS,
    find_separator,
    first_rows,
    has_double_colons,
    usual_width,
    with_tabs,
)
from core.data.reading.grid import Grid
from core.data.reading.log import Log
from core.data.reading.options import SEPARATORS, Options
from core.errors import InputError
from core.runtime.threads import parallel_map, thread_count

_SEP_LINE = re.compile(rb'"?sep=([^\w"\r\n\0\x80-\xff])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_LONGEST_ROW = 16 * limits.MEGABYTE
SetAside = Callable[[csv.InvalidRow], str]


def read_grid(text: bytes, options: Options, log: Log) -> Grid:
    asked = options.separator
    if stated := _SEP_LINE.match(text):
        asked = stated[1].decode() if asked is None else asked
        text = text[stated.end() :]
        log.note("The first line only names the separator, and was skipped.")
    if asked is None and (cut := spaced_numbers.with_tabs(text, log)):
        log.chosen["separator"] = " "
        return replace(_checked_split(cut, "\t", log), separator=" ")
    separator = find_separator(text) if asked is None else asked
    if asked is None and has_double_colons(text, separator):
        separator = "::"
    if (
        asked is None
        and separator in ("", " ", "  ")
        and (cut := fixed_width.with_tabs(text, separator, log))
    ):
        return replace(_checked_split(cut, "\t", log), separator="  ")
    text = quotes.single_as_double(text, separator, log)
    log.chosen["separator"] = separator
    if separator not in (",", ";", "\t", ""):
        log.note(f"The separator is: {SEPARATORS.get(separator, separator).lower()}.")
    if separator in RUNS:
        return replace(_checked_split(with_tabs(text, separator), "\t", log), separator=separator)
    grid = _checked_split(text, separator or NO_SEPARATOR, log)
    if not separator and asked is None and (inner := _unwrapped(text, grid)):
        log.note("Each line was in quotes as a whole. They were taken off, and the lines split into cells.")
        return read_grid(inner[0], replace(options, separator=inner[1]), log)
    return replace(grid, separator=separator)


def _checked_split(text: bytes, separator: str, log: Log) -> Grid:
    width = usual_width(first_rows(text, separator))
    content = np.frombuffer(text, np.uint8)
    line_end = ord("\n" if b"\n" in text else "\r")
    n_lines = 1 + sum(
        np.count_nonzero(part == line_end) for part in np.array_split(content[:-1], 1 + len(text) // 2**18)
    )
    if b'"' not in text:
        limits.check_shape(int(n_lines), width, limits.SPARE_ROWS)
    if quotes.are_regular(text, separator):
        grid = _split(text, separator, width)
        if len(grid) >= n_lines or not quotes.hide_rows(grid.columns, separator):
            return grid
    return _split(quotes.mend(text, separator, width, log), separator, width)


def _unwrapped(text: bytes, grid: Grid) -> tuple[bytes, str] | None:
    """A spreadsheet that opens a file as one column saves each line in quotes. The lines, and their separator."""
    if b'"' not in text[:1000] or len(grid.columns) > 1:
        return None
    lines = "\n".join(grid.columns[0].to_pylist()).encode()
    separator = find_separator(lines)
    is_split = separator in (",", ";", "\t") and len(first_rows(lines, separator)[0]) > 2
    return (lines, separator) if is_split else None


def _split(text: bytes, separator: str, width: int) -> Grid:
    try:
        columns = _parse(text, separator, width)
    except pa.ArrowInvalid:
        try:
            return _split_ragged(text, separator, width)
        except pa.ArrowInvalid as error:
            raise InputError(
                f"A row is longer than the limit of {_LONGEST_ROW // limits.MEGABYTE} MB."
            ) from error
    return Grid(columns, np.arange(1, len(columns[0]) + 1), np.full(len(columns[0]), width, np.int16))


def _split_ragged(text: bytes, separator: str, width: int) -> Grid:
    """Arrow takes only rows of one width, so the others are set aside, and then read width by width."""
    others: dict[int, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))

    def set_aside(row: csv.InvalidRow) -> str:
        places, lines = others[row.actual_columns]
        places.append(row.number - 1)
        lines.append(row.text)
        return "skip"

    blocks = {width: _parse(text, separator, width, set_aside)}
    n_rows = len(blocks[width][0]) + sum(len(places) for places, _ in others.values())
    limits.check_shape(n_rows, max([width, *others]), limits.SPARE_ROWS)
    widths = np.full(n_rows, width, np.int16)
    for other, (places, lines) in list(others.items()):
        widths[places] = other
        blocks[other] = _parse("\n".join(lines).encode(), separator, other, set_aside)
    order = np.empty(n_rows, np.intp)
    order[np.concatenate([np.flatnonzero(widths == each) for each in blocks])] = np.arange(n_rows)
    blank = pa.repeat("", n_rows)

    def in_order(place: int) -> pa.Array:
        parts = [block[place] if place < len(block) else blank[: len(block[0])] for block in blocks.values()]
        return pa.concat_arrays(parts).take(order)

    return Grid(parallel_map(in_order, range(max(blocks))), np.arange(1, n_rows + 1), widths)


def _parse(text: bytes, separator: str, width: int, set_aside: SetAside | None = None) -> list[pa.Array]:
    """Without `set_aside`, a row of another width raises `ArrowInvalid`."""
    limits.check_shape(0, width)
    names = [str(place) for place in range(width)]
    # Small blocks stay in the processor's cache. Only without threads does Arrow know each row's number.
    block = _LONGEST_ROW if set_aside else int(np.clip(width * 8192, limits.MEGABYTE, _LONGEST_ROW))
    threads = set_aside is None and thread_count() > 1
    columns = csv.read_csv(
        pa.BufferReader(text or b"\n"),
        csv.ReadOptions(column_names=names, use_threads=threads, block_size=block),
        csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in text,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    ).columns

    def join(place: int) -> None:  # In place, so that each column's pieces are let go at once.
        columns[place] = columns[place].combine_chunks()

    parallel_map(join, range(width))
    return columns
