"""Rows of numbers with spaces between them, under prose, and perhaps with a remark at the end of some.

Loggers and weather services write these. Their rows are complete but not always lined up, so they are split at
their spaces rather than by position.
"""

import re
from collections import Counter
from itertools import takewhile

from core.data.reading.log import Log, quoted, rows_named
from core.data.reading.types.distinct_texts import cell_type

_LINES_JUDGED = 400


def with_tabs(text: bytes, log: Log) -> bytes | None:
    """`text` with tabs between its cells; None unless it is such a table, and has prose or remarks."""
    first_lines = text[:100_000].decode(errors="ignore").splitlines()[:_LINES_JUDGED]
    counts = [_n_values(line) for line in first_lines]
    ((width, n_rows),) = Counter(counts if max(counts, default=0) < 3 else filter(None, counts)).most_common(
        1
    ) or [(0, 0)]
    top = counts.index(width) if counts else 0
    if width < 3 or n_rows < max(3, 0.8 * (len(counts) - top)) or b"\t" in text:
        return None
    words = [line.split() for line in first_lines[:top]]
    header = next((place for place in reversed(range(top)) if len(words[place]) >= width), -1)
    if header < max(0, top - 3) or len(words[header]) > width or any(counts[header + 1 : top]):
        return None
    lines = text.decode().splitlines()
    rows = [line.split(None, width) for line in lines[top:]]
    if any(len(row) < width and _n_values(" ".join(row)) for row in rows):  # Blank cells need positions.
        return None
    remarks = {
        top + at + 1: row[width] for at, row in enumerate(rows) if len(row) > width and _n_values(row[0])
    }
    if any(map(_n_values, remarks.values())) or not (remarks or any(words[:header])):
        return None
    if remarks:
        said = quoted(dict.fromkeys(remark.strip() for remark in remarks.values()))
        log.note(f"Remarks after the last column were left out, in {rows_named(list(remarks))}: {said}.")
    cells = [[line.strip()] for line in lines[:header]] + [words[header]]
    cells += [_under_names(lines[header], line) for line in lines[header + 1 : top]]
    cells += [row[:width] if row and cell_type(row[0]) != "text" else [" ".join(row)] for row in rows]
    return "\n".join(map("\t".join, cells)).encode()


def _n_values(line: str) -> int:
    """How many numbers, dates or marks for missing the line starts with."""
    return sum(1 for _ in takewhile(lambda word: cell_type(word) != "text", line.split()))


def _under_names(header: str, line: str) -> list[str]:
    """The words of a line of units, each in the column of the nearest name."""
    centres = [sum(name.span()) for name in re.finditer(r"\S+", header)]
    cells = [""] * len(centres)
    for word in re.finditer(r"\S+", line):
        distances = [abs(centre - sum(word.span())) for centre in centres]
        nearest = distances.index(min(distances))
        cells[nearest] = f"{cells[nearest]} {word[0]}".lstrip()
    return cells
