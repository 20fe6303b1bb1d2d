"""Which character separates the cells of a text file."""

import csv
import io
import re
from collections import Counter
from functools import lru_cache

from core.data.reading.grid import Row
from core.data.reading.types.distinct_texts import cell_type

NO_SEPARATOR = "\x1e"
"""Stands in where there is one column: a control character that text does not hold."""
_USUAL = ("\t", ";", "|", ",")
_UNUSUAL = ("  ", " ", "~", "^", ":")
_LEFT_OVER = re.compile(r'[\t|]|[;,](?! )|^"|"$|\d {2,}[-\d]')
RUNS = {
    " ": re.compile(rb'(?<![^ \t\r\n])("[^"\r\n]*+(?:""[^"\r\n]*+)*+")(?![^ \t\r\n])|[ \t]+'),
    "  ": re.compile(rb'(?<![^ \t\r\n])("[^"\r\n]*+")(?![^ \t\r\n])|[ \t]{2,}|\t'),
    "::": re.compile(rb'(?<![^:\r\n])("[^"\r\n]*+(?:""[^"\r\n]*+)*+")(?![^:\r\n])|::'),
}
"""Separators of several characters, which Arrow cannot split at. Each pattern also matches a quoted cell."""
_QUOTED = re.compile(rb'(?<![^,;\t|\r\n])"(?![,;\t|\r\n])[^"]*+(?:""[^"]*+)*+"(?![^,;\t|\r\n])')
_MOST_CHARACTERS = 100_000


def with_tabs(text: bytes, separator: str) -> bytes:
    """Text with one of `RUNS` between its cells, as tab-separated text."""
    lines = b"\n".join(line.strip(b" \t") for line in text.splitlines())
    if separator == " " and b'"' not in lines:
        return b"\n".join(b"\t".join(line.split()) for line in lines.split(b"\n"))
    return RUNS[separator].sub(lambda found: found[1] or b"\t", lines)


@lru_cache(maxsize=1)
def _on_one_line(start: bytes) -> bytes:
    """Without the line breaks and tabs inside quoted cells, which a wrong separator would take for rows."""
    head = start[:_MOST_CHARACTERS]
    return _QUOTED.sub(lambda cell: b" ".join(cell[0].split()), head) + start[len(head) :]


def first_rows(text: bytes, separator: str) -> list[Row]:
    """The first rows that are not empty, split roughly: enough to count and judge their cells."""
    lines = _on_one_line(text[: 5 * _MOST_CHARACTERS]).splitlines()[:300]
    start = b"\n".join(line[:_MOST_CHARACTERS] for line in lines)
    if separator in RUNS:
        start, separator = with_tabs(start, separator), "\t"
    stream = io.StringIO(start.decode(errors="ignore"), newline="")
    rows: list[Row] = []
    try:
        rows.extend(csv.reader(stream, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # A quote that never closes has run past the module's limit for one cell.
        rows = [line.split(separator) for line in stream.getvalue().split("\n")]
    rows = [row for row in rows if "".join(row).strip()]
    return [row for row in rows if not row[0].startswith(("#", "%", "@"))][:200] or rows


def find_separator(text: bytes) -> str:
    """The separator that gives the most regular rows of the cleanest cells; "" for a single column."""
    lines = ["\n".join(row).strip() for row in first_rows(text, NO_SEPARATOR)]
    has_one_name = len(lines) > 1 and not re.search(r"[,;|\t]", lines[0]) and cell_type(lines[0]) == "text"
    if has_one_name and all(cell_type(line) != "text" for line in lines[1:]):  # Numbers such as 1,5.
        return ""
    present = [each for each in (*_USUAL, *_UNUSUAL) if each.encode() in text[: 5 * _MOST_CHARACTERS]]
    scores = {"": 0.3}
    for separator in present:
        if max(scores.values()) < 0.95 or separator in _USUAL:
            scores[separator] = _score(first_rows(text, separator), separator)
    best = max(scores, key=scores.__getitem__)
    if best in (",", ";") and scores.get("\t") and _is_tabbed(first_rows(text, "\t"), best):
        return "\t"
    return " " if best == "\t" and _has_doubled_tabs(text) else best


def _is_tabbed(rows: list[Row], rival: str) -> bool:
    """Whether all rows have as many tabs, which are not just padding beside the `rival` separator."""
    is_padding = any(cell.endswith(rival) or cell.startswith(rival) for row in rows[:2] for cell in row)
    return len(set(map(len, rows))) == 1 and len(rows[0]) > 1 and all(rows[0]) and not is_padding


def has_double_colons(text: bytes, rival: str) -> bool:
    """Whether "::" splits all first rows evenly, and `rival` does not, or only into fewer cells."""
    if b"::" not in text[:_MOST_CHARACTERS]:
        return False
    own, others = ({len(row) for row in first_rows(text, each)} for each in ("::", rival or NO_SEPARATOR))
    return len(own) == 1 and min(own) > 1 and (rival == ":" or len(others) > 1 or min(others) < min(own))


def _has_doubled_tabs(text: bytes) -> bool:
    """Whether some rows are too long only for having two tabs where one would do, as in typed-up tables."""
    by_tabs, by_runs = first_rows(text, "\t"), first_rows(text, " ")
    width = usual_width(by_tabs)
    return any(any(row[width:]) for row in by_tabs) and all(len(row) == width for row in by_runs)


def usual_width(rows: list[Row]) -> int:
    """The commonest number of cells in a row, titles and footnotes aside."""
    counts = Counter(map(len, rows))
    if counts.total() - counts[1] > 2:
        del counts[1]
    return max(counts, key=lambda width: (counts[width] * min(width, 3), width), default=1)


def _score(rows: list[Row], separator: str) -> float:
    width = usual_width(rows)
    if width < 2:
        return 0.0
    # Titles and footnotes have no separators, and say nothing against one, unless there is little else.
    split = [place for place, row in enumerate(rows) if len(row) > 1]
    table = rows[split[0] : split[-1] + 1]
    full = [row for row in table if len(row) == width]
    regular = len(full) / len(table)
    cells = [cell.strip() for row in full[:: 1 + len(full) * width // 2000] for cell in row]
    types = [cell_type(cell) for cell in cells]
    unclean = sum(kind == "text" and bool(_LEFT_OVER.search(c)) for c, kind in zip(cells, types, strict=True))
    has_values = "number" in types or "date" in types
    is_headed = len(rows[0]) > 1
    if separator in _UNUSUAL:
        lined_up = regular >= 0.9 and len(table) > 0.6 * len(rows) and (is_headed or width > 2)
        plausible = (has_values or (width > 2 and is_headed)) and len(full) > 1
        whole_values = all(cell_type(separator.join(row)) != "text" for row in full[1:])
        if not lined_up or not plausible or (whole_values and types.count("number") < len(types) - width):
            return 0.0
    elif len(full) < 2 < len(rows) and regular == 1:
        return 0.0
    elif not is_headed and not has_values and width == 2 and (separator == "," or regular < 0.9):
        return 0.0  # "Smith, John" under a single name.
    coverage = len(split) / len(table) * min(1, 0.2 + 0.4 * has_values + len(table) / len(rows))
    score = coverage * (0.6 + 0.4 * regular) * (1 - 0.6 * unclean / len(cells))
    return score * (1 if is_headed else 0.9) * (0.85 if separator in _UNUSUAL else 1)
