"""What a table's ordinary rows look like, so that titles, headers and footnotes stand out from them."""

import re
from collections import Counter
from functools import cached_property
from statistics import median

import numpy as np

from core.data.reading.grid import Grid, Row
from core.data.reading.types.digit_patterns import shape_of
from core.data.reading.types.distinct_texts import CellType, cell_type

_MOST_CELLS = 20_000
_PLAIN = re.compile(r"[0-9]{1,9}(\.[0-9]+)?")


def n_filled(row: Row) -> int:
    return len(row) - row.count("")


class Profile:
    """Drawn from the first rows that are not empty."""

    def __init__(self, grid: Grid, start: int = 0) -> None:
        most = int(np.clip(_MOST_CELLS // len(grid.columns), 20, 400))
        self.grid = grid
        self.places = start + np.flatnonzero(grid.filled[start:] > 0)[:most]
        self.rows = grid.rows(self.places)
        counts = grid.filled[self.places]
        several = np.flatnonzero(counts > 1)
        # Titles and footnotes may outnumber the rows.
        if len(several) > 1 and len(several) > np.ptp(several) / 2:
            counts = counts[several[0] : several[-1] + 1]
        self.width = int(np.sort(counts)[(len(counts) - 1) * 3 // 4]) if len(counts) else 0
        """How many cells a well-filled row has."""
        wide = [row for row in self.rows if self.is_wide(row)]
        # Titles and headers come first, so the first few rows are no witnesses.
        self.body = wide[min(max(len(wide) // 3, 1), 40) :] or wide
        self.columns = list(zip(*self.body, strict=True))
        self.types = [_usual_type(column) for column in self.columns]
        self.typed = [place for place, kind in enumerate(self.types) if kind in ("number", "date")]

    @cached_property
    def _counts(self) -> list[Counter[str]]:
        return [Counter(column) for column in zip(*self.rows, strict=True)]

    def is_wide(self, row: Row) -> bool:
        return n_filled(row) > self.width / 2

    def is_prose(self, place: int) -> bool:
        """Whether the grid's row at `place` has a space after its first separator, as the others have not."""
        spaced = self.grid.spaced
        return spaced is not None and bool(spaced[place]) and spaced[self.places].mean() < 0.5

    def values(self, row: Row) -> list[int]:
        """Where `row` has a number in a column of numbers, or a date in a column of dates."""
        return [place for place in self.typed if cell_type(row[place]) == self.types[place]]

    def labels(self, row: Row) -> list[int]:
        """Where `row` has something else in such a column, that is no mark for missing."""
        return [place for place in self.typed if cell_type(row[place]) not in ("missing", self.types[place])]

    def recurring(self, row: Row) -> list[int]:
        """Where `row` has a text that other rows have in that column too. Copies of it do not count."""
        copies = self.rows.count(row)
        return [
            place
            for place, cell in enumerate(row)
            if cell and cell_type(cell) == "text" and self._counts[place][cell] > copies
        ]

    def novel(self, row: Row) -> list[int]:
        """Where `row` has a text of its own in a column whose other texts all recur."""
        copies = self.rows.count(row)
        return [
            place
            for place, kind in enumerate(self.types)
            if kind == "text"
            and row[place]
            and self._counts[place][row[place]] == copies
            and row[place] not in self.columns[place]
            and 4 * len(set(self.columns[place])) <= len(self.body)
        ]

    def patterned(self, row: Row) -> list[int]:
        """Where `row` has a code or an address of the same pattern as all of its column."""
        return [
            place
            for place, cell in enumerate(row)
            if (pattern := _pattern(cell))
            and all(_pattern(other) == pattern for other in self.columns[place])
        ]

    def is_numbered_header(self, row: Row) -> bool:
        """Whether the numbers in `row` name columns, as 2019, 2020, 2021 or 0, 1, 2, 3 do."""
        places = self.values(row)
        if not places or not all(_PLAIN.fullmatch(row[place]) for place in places):
            return False
        numbers = np.array([float(row[place]) for place in places])
        steps = set(np.diff(numbers).round(6))
        if numbers.min() >= 1800 and numbers.max() <= 2100 and not (numbers % 1).any():
            in_order = not steps or min(steps) > 0 or max(steps) < 0
            unlike = sum(not 1700 <= self._typical(place) <= 2200 for place in places) > len(places) / 2
            return (unlike and (in_order or len(places) > 3)) or (len(places) > 3 and steps in ({1}, {-1}))
        if not steps or min(steps) <= 0:
            return False
        if row is self.rows[0] and not row[0] and all(self.columns[0]) and len(places) > 2:
            return True  # A cross table, with its empty corner.
        if len(places) >= (4 if numbers[0] == 0 else 6):
            return len(steps) == 1
        is_whole = [all(each[place].isdigit() for place in places) for each in (row, *self.body)]
        return steps == {1} and numbers[0] <= 1 and is_whole[0] and not any(is_whole[1:])

    def _typical(self, place: int) -> float:
        return median(
            [float(cell) if _PLAIN.fullmatch(cell) else 0 for cell in self.columns[place] if cell] or [0]
        )


def _pattern(cell: str) -> str:
    """What an e-mail address, a link or a code with two digits or more shares with its like; else empty."""
    if found := re.search(r"(?<=\w)@(?=\w)|://", cell):
        return found[0]
    return re.sub(r"[^\W\d]", "A", shape_of(cell)) if sum(map(str.isdigit, cell)) > 1 else ""


def _usual_type(cells: tuple[str, ...]) -> CellType:
    types = Counter(map(cell_type, cells))
    del types["missing"]
    if not types:
        return "missing"
    kind, count = types.most_common(1)[0]
    return kind if count >= 0.6 * types.total() else "text"
