"""Rows between the header and the data that hold units, types or descriptions."""

import re
from itertools import takewhile

from core.data.reading.grid import Row
from core.data.reading.layout.profile import Profile, n_filled
from core.data.reading.types.numbers import UNITS

_UNIT = re.compile(r"[(\[].*[)\]]|[%$€£°].{0,3}|\w{1,4}/\w{1,4}")
_TYPE_NAMES = {"continuous", "discrete", "numeric", "float", "double", "int", "integer", "string", "date"}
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


def looks_like_units(profile: Profile, row: Row) -> bool:
    labels = [row[place].lower() for place in profile.labels(row)]
    known = sum(label in UNITS or label in _TYPE_NAMES or bool(_UNIT.fullmatch(label)) for label in labels)
    return known > 0 and known >= len(labels) / 2


def _describes(profile: Profile, row: Row) -> bool:
    if all(re.fullmatch(r"[-=:+ ]*", cell) for cell in row):  # A rule under the names.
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
