"""Text whose columns are lined up by position. Split at its spaces, a blank cell would shift the rest."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from core.arrays import Ints
from core.data.reading.log import Log, quoted
from core.data.reading.types.distinct_texts import cell_type
from core.errors import InputError

_NO_ROW = re.compile(r"[#%@]|[-=+_ ]*$")
_WORD = re.compile(r'"[^"]*"|[^ ]+')
_PHRASE = re.compile(r'"[^"]*"|[^ ]+(?: [^ ]+)*')
_NAME_AFTER_NUMBER = re.compile(r"(?<=\d{3})[^\W\d_]{2,}")
_LONGEST_LINE = 5_000
_ROWS_JUDGED = 200
_ROWS_AT_ONCE = 2_000
Span = tuple[int, int]


def with_tabs(text: bytes, separator: str, log: Log) -> bytes | None:
    """`text` with tabs between its cells; None unless positions split it better than `separator` does."""
    if b" " not in text or b"\t" in text:
        return None
    lines = [line.decode().rstrip() for line in text.splitlines()]
    places = [place for place, line in enumerate(lines) if not _NO_ROW.match(line)]
    padded = [place for place in places if "  " in lines[place].lstrip()]
    is_padded = len(padded) >= max(3, len(places) / 2)
    if len(places) < 3:
        return None
    table = _extent(lines, padded if is_padded else places, places)
    rows = [lines[place] for place in places if place in table]
    judged = rows[:_ROWS_JUDGED]
    if is_padded and _have_no_gaps(judged):
        raise _refusal(lines, rows[0])
    if max(map(len, rows)) > _LONGEST_LINE:
        return None
    cell = _WORD if separator == " " else _PHRASE
    has_plain_words = separator == " " and b'"' not in text
    widths = set(map(len, map(str.split if has_plain_words else cell.findall, rows)))
    splits_evenly = bool(separator) and len(widths) == 1
    used = _use_of_positions(judged if splits_evenly else rows)
    spans, unclear = _spans(used, judged)
    if splits_evenly or not is_padded:  # Then only columns that are lined up exactly speak for positions.
        is_same = splits_evenly and all(_cells_of(row, spans) == cell.findall(row) for row in judged)
        is_exact = len(spans) > 2 and all(
            any(_alignment(judged, span)) and _cells(judged, span)[0] for span in spans
        )
        if is_same or not is_exact or '"' in "".join(judged):
            return None
    if crowded := next((span for span in spans if _holds_two_columns(_cells(judged, span))), None):
        touching = _row_that_joins(rows, used, crowded)
        may_be_a_title = separator and touching in (rows[0], rows[-1])
        if may_be_a_title or not _are_lined_up(judged, cell):
            return None
        raise _refusal(lines, touching)
    if len(spans) < 2:
        return None
    log.note("The columns are lined up with spaces, and were split by position.")
    if unclear:
        names = quoted(
            _cells(judged, span)[0] for span in spans if any(span[0] <= at < span[1] for at in unclear)
        )
        log.note(
            f"It is unclear where {names} starts and ends, as the columns are only one space apart. Check it."
        )
    cuts = [start for start, _ in spans[1:]]
    for place, line in enumerate(lines):
        # Titles and footnotes run across the gaps, and stay whole.
        if place in table or not any(line[cut - 1 : cut].strip() for cut in cuts):
            lines[place] = "\t".join(line[start:stop].strip() for start, stop in pairwise([0, *cuts, None]))
    return "\n".join(lines).encode()


def _extent(lines: list[str], likely: list[int], places: list[int]) -> range:
    """From the first to the last of the `likely` rows, less prose above them, and with neighbours that line up."""
    middle = [
        lines[place]
        for place in likely[len(likely) // 2 :][:_ROWS_JUDGED]
        if len(lines[place]) <= _LONGEST_LINE
    ]
    used = _use_of_positions(middle or [" "])
    gaps = [at for at in range(1, len(used)) if used[at] and not used[at - 1] and used[:at].any()]

    def n_crossed(place: int) -> int:
        """Of the columns' starts, how many the line runs across, in the middle of a word."""
        return sum(lines[place][at - 1 : at + 1].count(" ") == 0 and len(lines[place]) > at for at in gaps)

    def is_prose(place: int) -> bool:
        line = lines[place]
        return (
            len(line.split()) > 1.5 * len(gaps) + 3
            and n_crossed(place) > 0
            and len(_PHRASE.findall(line)) < 3
        )

    first = next((place for place in likely if not is_prose(place)), likely[0])
    above = first - 1
    is_header = (
        above in places[:_ROWS_JUDGED]
        and len(lines[above].split()) > len(gaps) / 2 + 1
        and not is_prose(above)
    )
    if is_header and n_crossed(above) <= len(gaps) / 2 and len(lines[above]) > len(used) / 2:
        first = above
    return range(first, likely[-1] + 1)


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


def _cells_of(row: str, spans: list[Span]) -> list[str]:
    return [row[slice(*span)].strip() for span in spans]


def _alignment(rows: list[str], span: Span) -> tuple[bool, bool]:
    """Whether all that stands in a span starts at its left edge; and whether all of it ends at its right edge."""
    start, stop = span
    filled = [row for row in rows if row[start:stop].strip()]
    return all(row[start] != " " for row in filled), all(row[stop - 1 : stop].strip() for row in filled)


def _spans(used: Ints, rows: list[str]) -> tuple[list[Span], list[int]]:
    """The columns; and positions within those that could have been cut otherwise.

    Columns lie between positions that are blank in every row. But a lone blank may also lie between the words of
    one column. Then one side has only a word of the name, or only words of cells: it belongs to the neighbour that
    those words run on into, which is aligned on its far side.
    """
    edges = np.flatnonzero(np.diff(used > 0, prepend=False, append=False)).reshape(-1, 2)
    spans: list[Span] = [(start, stop) for start, stop in edges.tolist()]
    alignments = [_alignment(rows, span) for span in spans if _is_whole(rows, span)]
    leans_right = sum(right - left for left, right in alignments) > 0
    unclear, index = [], 0
    while index < len(spans):
        part = spans[index]
        sides = (
            []
            if _is_whole(rows, part)
            else [
                at
                for at in (index - 1, index + 1)
                if 0 <= at < len(spans) and _runs_on(rows, part, spans[at])
            ]
        )
        aligned = [at for at in sides if _alignment(rows, spans[at])[at > index]] or sides
        if not aligned:
            index += 1
            continue
        other = aligned[-1 if leans_right else 0]
        unclear += [part[0]] * (len(aligned) > 1)
        index = min(index, other)
        spans[index : index + 2] = [(spans[index][0], spans[index + 1][1])]
    return spans, unclear


def _is_whole(rows: list[str], span: Span) -> bool:
    name, *cells = _cells(rows, span)
    return bool(name) and any(cells)


def _runs_on(rows: list[str], part: Span, neighbour: Span) -> bool:
    """Whether all that stands in `part` is one space from something in `neighbour`, as words of one text are."""
    left, right = sorted((part, neighbour))
    filled = [row for row in rows if row[slice(*part)].strip()]
    are_adjacent = all(
        row[left[1] - 1 : right[0] + 1].count(" ") == 1 and len(row) > right[0] for row in filled
    )
    has_words = any(
        cell_type(row[left[0] : right[1]].strip()) == "text" and not _are_numbers(row[left[0] : right[1]])
        for row in filled
    )
    return right[0] == left[1] + 1 and are_adjacent and (has_words or filled == rows[:1])


def _are_numbers(cell: str) -> bool:
    return {*map(cell_type, cell.split())} == {"number"}


def _holds_two_columns(cells: list[str]) -> bool:
    def is_two(cell: str) -> bool:
        return "  " in cell or (cell_type(cell) == "text" and _are_numbers(cell))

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
