"""Rows between the header and the data: units, types, descriptions, or the rest of a survey's header."""

import re
from collections import Counter
from itertools import takewhile

from core.data.reading.grid import Row
from core.data.reading.layout.profile import Profile, n_filled
from core.data.reading.types.numbers import UNITS

_UNIT = re.compile(r"[(\[].*[)\]]|[%$€£°].{0,3}|\w{1,4}/\w{1,4}")
_TYPE_NAMES = {"continuous", "discrete", "numeric", "float", "double", "int", "integer", "string", "date"}
_ANSWER_HEADINGS = {"Response", "Open-Ended Response"}
_MOST_ROWS = 12


def n_describing(profile: Profile, start: int) -> int:
    """How many of the profile's rows, from the index `start` on, describe the columns."""
    rows = list(takewhile(lambda row: not profile.values(row), profile.rows[start:-1][:_MOST_ROWS]))
    labels = [row[place] for row in rows for place in profile.labels(row)]
    # Export details have another word in each row, whereas "pending" would recur.
    if (
        3 < len(rows) < _MOST_ROWS
        and len(set(labels)) == len(labels) >= 0.7 * len(rows) * len(profile.typed) > 0
    ):
        return len(rows)
    count = len(list(takewhile(lambda row: _describes(profile, row), rows[:2])))
    is_index_name = (
        0 < count < len(rows) and n_filled(rows[count]) == 1 and profile.labels(rows[count]) == [0]
    )
    return count + is_index_name


def n_survey_rows(profile: Profile, start: int) -> int:
    """How many rows from the index `start` on are the rest of a survey's header: its wording, and JSON."""
    rows = list(takewhile(lambda row: not profile.values(row), profile.rows[start:-1][:3]))
    with_metadata = [count for count, row in enumerate(rows, 1) if _is_metadata(profile, row)]
    return max(
        with_metadata, default=int(bool(rows) and _is_wording(profile, profile.rows[start - 1], rows[0]))
    )


def _is_wording(profile: Profile, names: Row, row: Row) -> bool:
    """Whether a row is unlike any of the answers, and asks questions or has words over all numbers and dates."""
    if any(row[place] != names[place] for place in profile.recurring(row)):
        return False
    words = {row[place] for place in profile.labels(row)}
    is_asking = sum(cell.endswith("?") and " " in cell for cell in row) > 1
    return len(profile.novel(row)) > 1 and (is_asking or 0 < len(words) == len(profile.typed))


def _is_metadata(profile: Profile, row: Row) -> bool:
    """Whether all its cells are JSON objects, as the table's are not. The rows above it are no data either."""
    return n_filled(row) > 1 and all(
        cell.startswith('{"') and not cells[-1].startswith("{")
        for cell, cells in zip(row, profile.columns, strict=True)
        if cell
    )


def labels_in(profile: Profile, row: Row) -> Row:
    """The row under the names, if it says in words what the columns hold."""
    return [] if looks_like_units(profile, row) or _is_metadata(profile, row) or _is_rule(row) else row


def is_subheader(profile: Profile, index: int) -> bool:
    """Whether the profile's row is a survey's second row of names: "Response", or a question's options.

    It is blank under names such as "Respondent ID", where every real row has a value. And one of its texts
    stands over several columns of answers, but is an answer in none.
    """
    names, row, below = profile.rows[index - 1], profile.rows[index], profile.rows[index + 1 :]
    if profile.recurring(names) or (profile.values(names) and not profile.labels(names)):
        return False
    always_filled = [
        place for place in range(len(row)) if names[place] and all(each[place] for each in below[:20])
    ]
    if all(row[place] for place in always_filled) or set(profile.values(row)) & set(always_filled):
        return False
    if any(
        names[place] and cell in _ANSWER_HEADINGS and all(each[place] != cell for each in below)
        for place, cell in enumerate(row)
    ):
        return True
    never_answers = Counter(row[place] for place in profile.novel(row) if names[place])
    return max(never_answers.values(), default=0) > 1


def _is_rule(row: Row) -> bool:
    return all(re.fullmatch(r"[-=:+ ]*", cell) for cell in row)


def looks_like_units(profile: Profile, row: Row) -> bool:
    labels = [row[place].lower() for place in profile.labels(row)]
    known = sum(label in UNITS or label in _TYPE_NAMES or bool(_UNIT.fullmatch(label)) for label in labels)
    return known > 0 and known >= len(labels) / 2


def _describes(profile: Profile, row: Row) -> bool:
    if _is_rule(row):
        return True
    places = profile.labels(row)
    labels = {row[place] for place in places}
    if len(profile.recurring(row)) > len(places) / 2:
        return False
    # One or two plain words, such as "absent", may be a real row's stand-ins for numbers.
    is_wordy = len(labels) > 2 or (
        len(labels) == 2 and (len(places) > 3 or not any(map(str.isalpha, labels)))
    )
    return looks_like_units(profile, row) or (is_wordy and len(places) > len(profile.typed) / 2)
