"""Text whose columns are lined up by position. Split at its spaces, a blank cell would shift the rest."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from core.arrays import Ints
from core.data.reading.log import quoted
from core.data.reading.types.distinct_texts import look_of
from core.errors import InputError

_NO_ROW = re.compile(r"[#%@]|[-=+_ ]*$")
_WORD = re.compile(r'"[^"]*"|[^ ]+')
_PHRASE = re.compile(r'"[^"]*"|[^ ]+(?: [^ ]+)*')
_NAME_AFTER_NUMBER = re.compile(r"(?<=\d{3})[^\W\d_]{2,}")
_LONGEST_LINE = 5_000
_ROWS_JUDGED = 200
_ROWS_AT_ONCE = 2_000
Span = tuple[int, int]


def with_tabs(text: bytes, separator: str) -> bytes | None:
    """`text` with tabs between its cells; None unless positions split it better than `separator` does."""
    if b"  " not in text or b"\t" in text:
        return None
    lines = [line.decode().rstrip() for line in text.splitlines()]
    places = [place for place, line in enumerate(lines) if not _NO_ROW.match(line)]
    padded = [place for place in places if "  " in lines[place].lstrip()]
    if len(padded) < max(3, len(places) / 2):
        return None
    table = range(padded[0], padded[-1] + 1)
    rows = [lines[place] for place in places if place in table]
    if _have_no_gaps(rows[:_ROWS_JUDGED]):
        raise _refusal(lines, rows[0])
    cell = _WORD if separator == " " else _PHRASE
    has_plain_words = separator == " " and b'"' not in text
    widths = set(map(len, map(str.split if has_plain_words else cell.findall, rows)))
    if (separator and len(widths) == 1) or max(map(len, rows)) > _LONGEST_LINE:
        return None
    used, judged = _use_of_positions(rows), rows[:_ROWS_JUDGED]
    spans = _spans(used, judged)
    if crowded := next((span for span in spans if _holds_two_columns(_cells(judged, span))), None):
        touching = _row_that_joins(rows, used, crowded)
        may_be_a_title = separator and touching in (rows[0], rows[-1])
        if may_be_a_title or not _are_lined_up(judged, cell):
            return None
        raise _refusal(lines, touching)
    if len(spans) < 2:
        return None
    cuts = [start for start, _ in spans[1:]]
    for place, line in enumerate(lines):
        # Titles and footnotes run across the gaps, and stay whole.
        if place in table or not any(line[cut - 1 : cut].strip() for cut in cuts):
            lines[place] = "\t".join(line[start:stop].strip() for start, stop in pairwise([0, *cuts, None]))
    return "\n".join(lines).encode()


def _refusal(lines: list[str], line: str) -> InputError:
    return InputError(
        f"The columns have fixed widths, and in line {lines.index(line) + 1:,} it is unclear where a cell ends: "
        f"{quoted([line.strip()])}. Put a separator between the cells, or save the table as CSV."
    )


def _have_no_gaps(rows: list[str]) -> bool:
    """Whether in all rows, at one position, a number runs straight into names of varying length."""
    found = [_NAME_AFTER_NUMBER.search(row) for row in rows]
    spans = [name.span() for name in found if name]
    return len(spans) == len(rows) and len({start for start, _ in spans}) == 1 and len(set(spans)) > 1


def _use_of_positions(rows: list[str]) -> Ints:
    """How many rows have something other than a space at each position."""
    width = max(map(len, rows))
    used = np.zeros(width, np.intp)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        characters = np.array(rows[start : start + _ROWS_AT_ONCE], f"U{width}").view(np.uint32)
        used += (characters.reshape(-1, width) > ord(" ")).sum(axis=0)
    return used


def _cells(rows: list[str], span: Span) -> list[str]:
    return [row[slice(*span)].strip() for row in rows]


def _spans(used: Ints, rows: list[str]) -> list[Span]:
    """The stretches between positions that are blank in every row. A lone blank may lie inside a column."""

    def is_part(span: Span) -> bool:
        """Whether it has only a word of a name, or only words of cells."""
        name, *cells = _cells(rows, span)
        return not any(cells) or (not name and "text" in map(look_of, cells))

    spans: list[Span] = []
    for start, stop in np.flatnonzero(np.diff(used > 0, prepend=False, append=False)).reshape(-1, 2).tolist():
        if spans and start == spans[-1][1] + 1 and (is_part(spans[-1]) or is_part((start, stop))):
            start = spans.pop()[0]
        spans.append((start, stop))
    return spans


def _holds_two_columns(cells: list[str]) -> bool:
    def is_two(cell: str) -> bool:
        return "  " in cell or (look_of(cell) == "text" and {*map(look_of, cell.split())} == {"number"})

    return sum(map(is_two, cells)) > sum(map(bool, cells)) / 2


def _row_that_joins(rows: list[str], used: Ints, span: Span) -> str:
    """A row with something at the span's least used position, its ragged edges aside."""
    inner = used[slice(*span)]
    first, last = np.flatnonzero(inner > inner.max() / 2)[[0, -1]]
    position = span[0] + min((at for at in range(first, last + 1) if inner[at]), key=inner.__getitem__)
    return next(row for row in rows if row[position : position + 1] > " ")


def _are_lined_up(rows: list[str], cell: re.Pattern[str]) -> bool:
    """Whether the cells of each column start, or else end, at one position. The header's may not."""
    spans = [[found.span() for found in cell.finditer(row)] for row in rows]
    ((width, _),) = Counter(map(len, spans)).most_common(1)
    full = [row for row in spans if len(row) == width]
    return width > 1 and all(
        any(max(Counter(edges).values()) >= len(full) - 1 for edges in zip(*column, strict=True))
        for column in zip(*full, strict=True)
    )
