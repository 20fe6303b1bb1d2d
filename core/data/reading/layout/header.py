"""Finding the header among titles, group names and units, or finding that there is none."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from core.data.reading.grid import Grid, Row
from core.data.reading.layout.profile import Profile, n_filled
from core.data.reading.layout.units import (
    is_subheader,
    labels_in,
    looks_like_units,
    n_describing,
    n_survey_rows,
)
from core.data.reading.log import Log, quoted, rows_named
from core.data.reading.options import Options
from core.data.reading.types.distinct_texts import cell_type
from core.errors import InputError

_COMMENT = re.compile(r"(#+|%|//) |##|@\w+ |```")
_MOST_TITLES = 300


@dataclass(frozen=True)
class Header:
    names: Row
    """One for each column of the grid, as written; empty where there is none."""
    place: int | None
    """Its place in the grid."""
    start: int
    """The place at which the rows of data begin."""
    units: list[int] = field(default_factory=list)
    """The places of rows below it that hold units or descriptions."""
    is_doubtful: bool = False
    """Whether nothing sets it apart from the rows below."""
    subheader: list[int] = field(default_factory=list)
    """The places of a survey's further header rows."""
    labels: Row = field(default_factory=list)
    """Each column's description, if a row has them."""


def find_header(grid: Grid, options: Options, log: Log, expected: list[str]) -> Header:
    """`expected` are an earlier file's names."""
    if not grid.filled.any():
        raise InputError("The file is empty.")
    asked, profile = options.header_row, Profile(grid)
    if asked is None:
        header = _expected(profile, expected) or _found(grid, profile)
    elif asked == 0:
        header = Header([""] * len(grid.columns), None, int(profile.places[_first_wide(profile)]))
    elif asked > len(grid) or not grid.filled[asked - 1]:
        raise InputError(f"Row {asked:,} is empty, so it cannot be the header.")
    else:
        header = Header(grid.rows(np.array([asked - 1]))[0], asked - 1, asked)
    log.chosen["header_row"] = 0 if header.place is None else header.place + 1
    above = np.flatnonzero(grid.filled[: header.start if header.place is None else header.place])
    if len(above):
        first = " ".join(filter(None, grid.rows(above[:1])[0]))
        log.note(f"Skipped {rows_named(above + 1)} above the table, beginning {quoted([first])}.")
    elif header.place:
        log.note(f"Skipped the empty {rows_named(range(1, header.place + 1))} above the table.")
    if header.place is None:
        text = 'There is no header row, so the columns are named "Column 1", "Column 2" and so on.'
        log.note(text, "Use the first row as names" if asked is None else "", header_row=header.start + 1)
        return header
    if asked is None and all(cell_type(name) != "text" for name in header.names):
        text = f"Row {header.place + 1} has no words, but looks like column names and was taken for them."
        log.note(text, "Read it as data", header_row=0)
    elif header.is_doubtful:
        text = f"All is text, so row {header.place + 1} may be data. It was taken for column names."
        log.note(text, "Read it as data", header_row=0)
    if header.names != grid.rows(np.array([header.place]))[0]:
        log.note("The header takes two rows, which were joined into one name for each column.")
    return _aligned(grid, header, log)


def _first_wide(profile: Profile) -> int:
    """The first row that is no title. A sparse row with a value in its column is no title."""
    return next(
        (
            index
            for index, row in enumerate(profile.rows)
            if not _COMMENT.match(row[0])
            and (n_filled(row) > 1 or profile.is_wide(row) or profile.values(row))
        ),
        0,
    )


def _expected(profile: Profile, expected: list[str]) -> Header | None:
    """A first row that has the earlier file's names. With so few rows as one, nothing else would tell."""
    wanted = {name.casefold() for name in expected}
    row, place = profile.rows[0], int(profile.places[0])
    if wanted and all(" ".join(cell.split()).casefold() in wanted for cell in row) and len(profile.rows) < 5:
        return Header(row, place, place + 1)
    return None


def _found(grid: Grid, profile: Profile) -> Header:
    if start := _after_details(profile):
        profile = Profile(grid, start)
    rows, places = profile.rows, profile.places.tolist()
    for top in range(min(len(rows) - 3, 4)):
        if places[top + 1] == places[top] + 1 and is_subheader(profile, top + 1):
            names = _with_options(rows[top], rows[top + 1])
            header, second = Header(names, places[top], places[top] + 1), rows[top + 1]
            if (profile.labels(second) and profile.is_wide(second)) or n_describing(profile, top + 1):
                return replace(header, units=[places[top + 1]])
            return replace(header, subheader=[places[top + 1]])
    index = _over_values(profile) if profile.typed else _over_texts(profile)
    if index is None:
        return Header([""] * len(grid.columns), None, places[_first_wide(profile)])
    names = rows[index]
    if index and places[index - 1] == places[index] - 1 and not profile.is_prose(places[index - 1]):
        names = _joined(rows[index - 1], names)
    units = places[index + 1 : index + 1 + n_describing(profile, index + 1)]
    stands_out = profile.typed or (profile.novel(rows[index]) and not profile.recurring(rows[index]))
    subheader = places[index + 1 + len(units) : index + 1 + n_survey_rows(profile, index + 1)]
    labels = labels_in(profile, rows[index + 1]) if units or subheader else []
    is_doubtful = not (stands_out or subheader)
    return Header(names, places[index], places[index] + 1, units, is_doubtful, subheader, labels)


def _after_details(profile: Profile) -> int:
    """Where the table starts, if a block of export details and then an empty row stand above it."""
    rows, places = profile.rows, profile.places
    for index in np.flatnonzero(np.diff(places[:_MOST_TITLES]) > 1)[::-1] + 1:
        row, above = rows[index], rows[:index]
        is_header = profile.is_wide(row) and not _is_data(profile, row) and row not in above
        is_header &= bool(profile.labels(row) or profile.is_numbered_header(row) or not profile.typed)
        narrower = max(map(n_filled, above)) < n_filled(row)
        few_pairs = n_filled(row) == 2 and index <= 10 and len(rows) > 3 * index and bool(profile.typed)
        if is_header and index < len(rows) - 1 and (narrower or few_pairs):
            return int(places[index])
    return 0


def _is_data(profile: Profile, row: Row) -> bool:
    labels, recurring = profile.labels(row), profile.recurring(row)
    if not profile.typed:
        n_sentences = sum(len(cell.split()) > 3 for place, cell in enumerate(row) if place not in recurring)
        return bool(recurring) and len(recurring) + n_sentences / 2 > n_filled(row) / 2
    values = [] if profile.is_numbered_header(row) else profile.values(row)
    if values and not recurring and len(labels) + len(profile.novel(row)) >= min(2, len(values)):
        return False  # Names, some of which are numbers.
    return len(values) + len(recurring) > len(labels) and bool(values or not profile.is_numbered_header(row))


def _over_values(profile: Profile) -> int | None:
    """The header's index in the profile, for a table that has columns of numbers or dates."""
    rows, places = profile.rows, profile.places
    candidates = _candidates(profile)
    # Words over numbers are far better evidence than words that merely do not recur.
    named = [
        index
        for index in candidates
        if profile.labels(rows[index]) or profile.is_numbered_header(rows[index])
    ]
    wide = [index for index in named or candidates if profile.is_wide(rows[index])]
    if not wide:
        return next((index for index in reversed(named) if not profile.is_prose(places[index])), None)
    # The last candidate may hold units, or be a first row of data that has words for its numbers.
    index = wide[-1]
    for earlier in reversed([each for each in candidates if each < index]):
        is_next = places[earlier] == places[earlier + 1] - 1 and index - earlier <= 2
        is_title = profile.is_prose(places[earlier]) and not looks_like_units(profile, rows[index])
        if is_next and not is_title and _names_as_much(profile, rows[earlier], rows[index]):
            index = earlier
    return index


def _candidates(profile: Profile) -> list[int]:
    """The rows above the first row of data that could hold names."""
    found: list[int] = []
    for index, row in enumerate(profile.rows[:_MOST_TITLES]):
        if _COMMENT.match(row[0]) and (n_filled(row) != profile.width or row[0].startswith("@")):
            continue
        is_below_names = found and _names_all(profile, found[-1])
        if is_below_names and not profile.labels(row) and profile.is_wide(row):
            break
        labels, is_first = profile.labels(row), not any(profile.is_wide(profile.rows[each]) for each in found)
        # In a first row, one word over numbers outweighs any number of names such as 400 or 10%.
        if _is_data(profile, row) and not (is_first and labels and not profile.recurring(row)):
            if (
                profile.is_wide(row)
                and not _is_detail(profile, index)
                and not profile.is_prose(profile.places[index])
            ):
                break
        elif n_filled(row) == 1 and not profile.is_wide(row):
            found += [index] * (bool(labels) and index == 0 and row[-1] != "")  # The only name: ",,,y".
        elif labels or profile.is_numbered_header(row) or profile.novel(row) or index == 0:
            found.append(index)
    return found


def _names_all(profile: Profile, index: int) -> bool:
    """Whether a row has a word of its own over each of several typed columns, and so needs no row of years."""
    row = profile.rows[index]
    n_words = len({row[place] for place in profile.labels(row)})
    return n_words == len(profile.typed) > 1 and not profile.is_prose(profile.places[index])


def _is_detail(profile: Profile, index: int) -> bool:
    """Whether a row such as "Rows: | 344" has a fuller row of names soon after it."""
    row = profile.rows[index]
    return n_filled(row) == 2 and any(
        (n_filled(later) > 2 or row[0].endswith(":"))
        and len(profile.labels(later)) == len(profile.typed)
        and later not in profile.rows[:index]
        and all(n_filled(earlier) <= 2 for earlier in profile.rows[:index])
        and not _is_data(profile, later)
        for later in profile.rows[index + 1 : index + 8]
    )


def _names_as_much(profile: Profile, upper: Row, lower: Row) -> bool:
    """Whether `upper` names each well-filled column that `lower` names, and tells them apart as well."""
    if _COMMENT.match(upper[0]) or upper[0].endswith(":"):
        return False
    # Row names often have no name over them.
    used = [
        p for p, cells in enumerate(profile.columns) if cells.count("") < len(cells) / 2 and (p or upper[0])
    ]
    above, below = ({row[place] for place in used} - {""} for row in (upper, lower))
    return all(upper[place] or not lower[place] for place in used) and len(above) >= len(below)


def _over_texts(profile: Profile) -> int | None:
    """The header's index where all is text: the first full row, unless its cells recur below it."""
    rows = profile.rows

    def is_title(index: int) -> bool:
        if not rows[index][0] and all(rows[index][1:]):  # No name over the row names.
            return False
        is_sentence = profile.is_prose(profile.places[index]) and n_filled(rows[index]) != profile.width
        return not profile.is_wide(rows[index]) or is_sentence or bool(_COMMENT.match(rows[index][0]))

    index = next((index for index in range(len(rows)) if not is_title(index)), 0)
    if index and n_filled(rows[index - 1]) > 1 and _is_data(profile, rows[index]):
        return index - 1
    # In a table of few levels a first row may have copies, which `recurring` takes for repeated headers.
    is_common = rows.count(rows[index]) > 2 + len(rows) / 20
    is_data = _is_data(profile, rows[index])
    if len(rows) > 2:
        is_data |= len(profile.recurring(rows[index])) > 1 or bool(profile.patterned(rows[index]))
    return None if is_common or (is_data and not profile.novel(rows[index])) else index


def _joined(upper: Row, lower: Row) -> Row:
    """`lower`, with its gaps filled and its repeats told apart by the row of group names above it."""
    if not any(upper[1:]) or upper[0].endswith(":") or _COMMENT.match(upper[0]):
        return lower
    names, group = [], ""
    for above, name in zip(upper, lower, strict=True):
        group = above or group
        is_repeated = name and name != group and lower.count(name) > 1
        names.append(f"{group} {name}".strip() if is_repeated else name or above)
    return names


def _with_options(questions: Row, options: Row) -> Row:
    """A question over one column names it. Over several, it is written once, and each has its own option."""
    names, question = [], ""
    for above, option, following in zip(questions, options, [*questions[1:], "end"], strict=True):
        question = above or question
        is_shared = option and not (above and following)
        names.append(f"{question} - {option}" if is_shared and question else above or option)
    return names


def _aligned(grid: Grid, header: Header, log: Log) -> Header:
    """Two habits would shift each name by one column: a "#" before the names, and R's row names without one."""
    assert header.place is not None
    width = int(grid.widths[header.place])
    places = header.start + np.flatnonzero(grid.filled[header.start :] > 0)[:200]
    widths = set(grid.widths[places].tolist())
    if header.names[0] in ("#", "%") and widths == {width - 1} and grid.separator in (" ", "  ", "\t"):
        log.note(f'The "{header.names[0]}" before the names was dropped.')
        return replace(header, names=[*header.names[1:], ""])
    if widths != {width + 1}:
        return header
    rows = grid.rows(places)
    firsts = {row[0] for row in rows if cell_type(row[0]) == "text" or row[0].isdigit()}
    if len(firsts) < len(rows) or sum(bool(row[width]) for row in rows) <= len(rows) / 2:
        return header
    log.note("The header is one name short, so the first column was taken for row names.")
    return replace(header, names=["", *header.names[:-1]])
