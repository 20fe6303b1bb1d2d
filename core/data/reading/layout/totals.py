"""Rows that sum up other rows. A row is only called one on evidence, since a firm may be named Total."""

import re
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from core.arrays import Floats, Ints
from core.data.reading.grid import Grid, Row, as_mask
from core.data.reading.layout.profile import Profile
from core.data.reading.layout.sums import FOOT, find_totals
from core.data.reading.types.distinct_texts import DistinctTexts, cell_type

_TOTAL = (
    r"(grand |overall |sub-? ?)?"
    r"(total[set]?|totaal|totaux|sum|summe|suma|gesamt\w*|insgesamt|итого|合计|合計|总计)"
)
_IS_TOTAL = re.compile(rf"\W*{_TOTAL}\W*", re.IGNORECASE)
_HAS_TOTAL = re.compile(rf"(.*\W)?{_TOTAL}(\W.*)?", re.IGNORECASE)
_IS_SUMMARY = re.compile(
    r"(average|avg|mean|median|min|minimum|max|maximum|count|all|overall)\W*", re.IGNORECASE
)
_MOST_SUBTOTALS = 2_000
_ROWS_PROBED = 1_000


class Totals:
    """Judges rows of `grid` against its rows at `places`."""

    def __init__(self, grid: Grid, places: Ints, profile: Profile) -> None:
        self.grid, self.places, self.profile = grid, places, profile
        self.numeric = [place for place in profile.typed if profile.types[place] == "number"][:12]

    @cached_property
    def _numbers(self) -> Floats:
        return self._numbers_in(self.grid)

    def _numbers_in(self, grid: Grid) -> Floats:
        mark = "," if grid.separator == ";" else "."
        columns = [DistinctTexts.of(grid.columns[place]).numbers(mark) for place in self.numeric]
        return np.array(columns).reshape(len(columns), len(grid)).T

    def by_arithmetic(self) -> tuple[Ints, int | None]:
        """The places of the rows that sum those above them, and of the grand total at the foot, if any."""
        places = self.places
        if (
            len(places) > 2 * _ROWS_PROBED
        ):  # A long table is parsed here only if its ends show a sign of totals.
            ends = self._numbers_in(self.grid.take(np.r_[places[:_ROWS_PROBED], places[-FOOT - 1 :]]))
            head, foot = ends[:_ROWS_PROBED], np.abs(ends[_ROWS_PROBED:])
            is_outlier = foot > 3 * np.fmax.reduce(np.abs(head))
            if not (is_outlier & (foot > np.abs(np.nansum(head, axis=0)) / 2)).any() and not len(
                find_totals(head)[0]
            ):
                return places[:0], None
        foot_rows = enumerate(self.grid.rows(places[-FOOT:]), max(len(places) - FOOT, 0))
        odd = [index for index, row in foot_rows if self._lacks_usual_cells(row) or self.is_named_total(row)]
        found, grand = find_totals(self._numbers[places], odd)
        return places[found], None if grand is None else int(places[grand])

    def _label(self, row: Row) -> tuple[int, str]:
        return next(((place, cell) for place, cell in enumerate(row) if cell_type(cell) == "text"), (-1, ""))

    def _lacks_usual_cells(self, row: Row) -> bool:
        """Whether it has nothing in a column of texts or dates that is otherwise always filled."""
        return any(
            not row[place] and kind in ("text", "date") and self.profile.columns[place].count("") <= 1
            for place, kind in enumerate(self.profile.types)
        )

    def _matches(self, place: int, others: Ints, averages: bool = False) -> tuple[int, int]:
        """How many of a row's numbers are the sum (or the mean) of `others`, and how many numbers it has."""
        own, rest = self._numbers[place], self._numbers[others]
        with np.errstate(all="ignore"):
            sums, counts = np.nansum(rest, axis=0), np.isfinite(rest).sum(axis=0)
            fits = (
                np.isclose(own, sums, rtol=2e-3, atol=0) & (np.nansum(rest != 0, axis=0) > 1) & (counts > 1)
            )
            if averages:
                fits |= np.isclose(own, sums / counts, rtol=1e-2, atol=0)
        return int((fits & (own != 0)).sum()), int(np.isfinite(own).sum())

    def _is_once(self, column: int, label: str) -> bool:
        return pc.sum(pc.equal(self.grid.columns[column], label)).as_py() == 1

    def is_named_total(self, row: Row) -> bool:
        column, label = self._label(row)
        return bool(_IS_TOTAL.fullmatch(label)) and self._is_once(column, label)

    def sums_up(self, place: int, row: Row, others: Ints) -> bool:
        """Whether the row at `place`, at the top or the foot of the table, sums up the rows at `others`."""
        column, label = self._label(row)
        is_odd = self._lacks_usual_cells(row) or column in self.profile.typed
        if len(others) < 2 or not any(cell_type(cell) == "number" for cell in row):
            return False
        if not label:
            if not is_odd and all(row[place] for place in self.numeric):
                return False
            fits, n_numbers = self._matches(place, others)
            return len(others) > 2 and fits >= max(1 if is_odd else 2, n_numbers)
        is_total, is_summary = _HAS_TOTAL.fullmatch(label), _IS_SUMMARY.fullmatch(label)
        if not (is_total or is_summary or is_odd) or not self._is_once(column, label):
            return False
        if is_odd and (_IS_TOTAL.fullmatch(label) or (is_summary and column in self.profile.typed)):
            return True
        fits, n_numbers = self._matches(place, others, averages=bool(is_summary))
        if is_total or is_summary:
            return fits >= (1 if _IS_TOTAL.fullmatch(label) else max(1, n_numbers / 2))
        return fits >= max(2, n_numbers)

    def subtotals(self) -> list[int]:
        """The rows labelled "Subtotal" or "North Total" that sum the rows since the one before."""
        named = np.zeros(len(self.grid), bool)
        for column in self.grid.columns[:2] if self.numeric else []:
            maybe = np.flatnonzero(
                as_mask(pc.ends_with(column, "otal")) | as_mask(pc.ends_with(column, "OTAL"))
            )
            named[maybe] |= as_mask(
                pc.match_substring_regex(column.take(maybe), r"(?i)^sub-? ?total$|\w total$")
            )
        found, start = [], 0
        for index in np.flatnonzero(named[self.places])[:_MOST_SUBTOTALS]:
            place, group = self.places[index], self.places[start:index]
            is_copy = len(group) == 1 and (self._numbers[place] == self._numbers[group[0]]).any()
            if self._matches(place, group)[0] or is_copy:
                found.append(int(place))
            start = index + 1
        return found if len(found) > 1 else []
