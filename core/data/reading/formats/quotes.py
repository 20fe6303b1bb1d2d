"""Mending quotes. One that opens a cell and is not closed would silently swallow the rows below it."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.data.reading.log import Log, rows_named

_STEP = 2**18


def are_regular(text: bytes, separator: str) -> bool:
    """Whether quotes come in pairs that start where a cell starts, and end where it ends.

    A doubled quote inside a cell looks like the end of one pair and the start of the next.
    """
    content, n_seen = np.frombuffer(text, np.uint8), 0
    may_touch = np.isin(np.arange(256), list(f'{separator}\r\n"'.encode()))
    for start in range(0, len(text), _STEP) if b'"' in text else ():
        places = start + np.flatnonzero(content[start : start + _STEP] == ord('"'))
        before, after = places[n_seen % 2 :: 2] - 1, places[1 - n_seen % 2 :: 2] + 1
        if not all(may_touch.take(content.take(side, mode="clip")).all() for side in (before, after)):
            return False
        n_seen += len(places)
    return n_seen % 2 == 0


def hide_rows(columns: list[pa.Array], separator: str) -> bool:
    """Whether some cell has line breaks, and enough separators to be rows between two stray quotes."""
    broken = (column.filter(pc.match_substring_regex(column, r"[\r\n]")) for column in columns)
    return any(
        (pc.max(pc.count_substring(cells, separator)).as_py() or 0) >= len(columns) - 1 for cells in broken
    )


def single_as_double(text: bytes, separator: str, log: Log) -> bytes:
    """`text` with double quotes, if it encloses its cells in single ones. A leading apostrophe does not."""
    if not separator or b"'" not in text[:_STEP]:
        return text
    mark = re.escape(separator[0].encode())
    start = rb"(?<![^%b\r\n]) ?" % mark
    cell = re.compile(start + rb"'((?:[^'\\\r\n]|''|\\.)*+)' ?(?![^%b\r\n])" % mark)
    n_closed = len(cell.findall(text, 0, _STEP))
    if n_closed < max(2, 0.9 * len(re.findall(start + b"'", text[:_STEP]))) or re.search(start + b'"', text):
        return text
    log.note("The single quotes around cells were taken off.")
    return cell.sub(lambda found: b'"%b"' % re.sub(rb"['\\]'", b"'", found[1]).replace(b'"', b'""'), text)


def mend(text: bytes, separator: str, width: int, log: Log) -> bytes:
    """`text` with regular quotes. A quote that does not enclose its cell becomes part of the cell."""
    text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    mark = re.escape(separator.encode())
    end = rb" *+(?=%b|\n|\Z)" % mark
    opening = re.compile(rb'(?<![^%b\n]) *+"' % mark)
    regular = re.compile(rb'([^"]*+(?:""[^"]*+)*+)"' + end)
    escaped = re.compile(rb'((?:[^"\\\n]|\\.)*+)"' + end)
    with_inner_quotes = re.compile(rb'((?:(?!%b *")[^\n]){0,5000}?)"' % mark + end)
    bare = re.compile(rb"[^%b\n]*" % mark)
    parts, strays, done, line, counted = [], [], 0, 1, 0
    while start := opening.search(text, done):
        at = start.end()
        if (found := regular.match(text, at)) and not _are_rows(text, found, separator.encode(), width):
            content = found[1]
        elif found := escaped.match(text, at):
            content = found[1].replace(b'\\"', b'""')
        elif (found := with_inner_quotes.match(text, at)) and found[1].count(b'"') % 2 == 0:
            content = found[1].replace(b'"', b'""')
        else:
            found = bare.match(text, at)
            assert found is not None  # The pattern matches the empty text too.
            content = b'""' + found[0].replace(b'"', b'""')
            line, counted = line + text.count(b"\n", counted, at), at
            strays.append(line)
        parts += [text[done : start.start()], b'"', content, b'"']
        done = found.end()
    if strays:
        where = rows_named(sorted(set(strays))).replace("row", "line")
        log.note(f"A quote mark that does not enclose its cell was kept as text, in {where}.")
    mended = b"".join([*parts, text[done:]])
    if not strays and mended != text:
        log.note("Spaces around quoted cells were dropped, and quote marks inside them were kept as text.")
    return mended


def _are_rows(text: bytes, found: re.Match[bytes], separator: bytes, width: int) -> bool:
    """Whether each line that a quoted cell touches is a full row by itself."""
    if b"\n" not in found[1] or width < 2:
        return False
    stop = text.find(b"\n", found.end())
    lines = text[text.rfind(b"\n", 0, found.start()) + 1 : stop if stop >= 0 else None].split(b"\n")
    return all(line.count(separator) == width - 1 for line in lines) and (width > 2 or len(lines) > 3)
