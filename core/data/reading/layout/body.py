"""Which rows below the header are data. In doubt a row is kept: dropping a real one is the worse mistake."""

import re

import numpy as np
import pyarrow.compute as pc

from core.arrays import Ints
from core.data.reading.grid import Grid, Row, as_mask
from core.data.reading.layout.header import Header
from core.data.reading.layout.profile import Profile, n_filled
from core.data.reading.layout.totals import Totals
from core.data.reading.log import Log, quoted, rows_named
from core.data.reading.options import Options
from core.errors import InputError

_FOOTNOTE = re.compile(
    r"(?i)(data )?(sources?|notes?|footnotes?|quelle|fuente|fonte|legend|key)\s*[:：]|[*†‡©¹²³]+ ?\w|# |```|"
    r"(copyright|generated|exported|downloaded|printed|created|last updated|end of)\b.|"
    r"\(?\d+ (rows?|records?)\b|(\(\d\)|\[\d\]|\d[)/]) \w|[-=_+]{5,}$"
)
_MOST_FOOTNOTES = 200
_MOST_SUMMARIES = 6


def find_body(grid: Grid, header: Header, options: Options, log: Log) -> Ints:
    """The places of the rows of data."""
    body = _Body(grid, header, options, log)
    if len(body.places):
        body.drop_repeated_headers()
        body.drop_footnotes()
        body.drop_named_totals()
        body.drop_sums()
    if not len(body.places):
        raise InputError("The file has column names, but no rows of data below them.")
    return body.places


class _Body:
    def __init__(self, grid: Grid, header: Header, options: Options, log: Log) -> None:
        self.grid, self.header, self.log = grid, header, log
        self.kept = np.array(options.keep_rows, np.intp) - 1
        self.places = header.start + np.flatnonzero(grid.filled[header.start :] > 0)
        empty = header.start + np.flatnonzero(grid.filled[header.start :] == 0)
        if len(empty):
            log.note(f"Skipped the empty {rows_named(empty + 1)}.")
        self._drop(np.array(options.skip_rows, np.intp) - 1, "as asked", may_keep=False)
        self._drop(np.array(header.units, np.intp), "for holding units or descriptions")
        self._drop(np.array(header.subheader, np.intp), "for being part of the header")
        self.profile = Profile(grid, header.start)

    def _drop(self, places: Ints, why: str, may_keep: bool = True) -> None:
        if len(places) and len(places := np.intersect1d(np.setdiff1d(places, self.kept), self.places)):
            self.places = self.places[~np.isin(self.places, places)]
            start = quoted([" ".join(filter(None, self.grid.rows(places[:1])[0]))])
            offer = (
                f"Keep the {'row' if len(places) == 1 else 'rows'}" if may_keep and len(places) < 5000 else ""
            )
            self.log.note(
                f"Skipped {rows_named(places + 1)}, {why}: {start}.", offer, keep_rows=(places + 1).tolist()
            )

    def _after_gaps(self) -> Ints:
        """The indices, into `places`, of the rows that follow an empty row."""
        return np.flatnonzero(self.grid.filled[self.places[1:] - 1] == 0) + 1

    def drop_repeated_headers(self) -> None:
        """Tables of the same columns, one under another, become one."""
        place = self.header.place
        if place is None or self.grid.filled[place] == 1:  # A lone name may be a value too.
            return
        same = self.grid.filled == self.grid.filled[place]
        same[: self.header.start] = False
        for column in self.grid.columns:
            same &= as_mask(pc.equal(column, column[place]))
            if not same.any():
                return
        found = np.flatnonzero(same)
        before = self.places[np.maximum(np.searchsorted(self.places, found) - 1, 0)]
        before = before[self.grid.filled[before] == 1]
        comments = as_mask(pc.starts_with(self.grid.columns[0], "# ")) & (self.grid.filled == 1)
        before = np.union1d(before, self.places[comments[self.places]])
        titles = [p for p, row in zip(before, self.grid.rows(before), strict=True) if self._is_remark(row)]
        self._drop(np.array(titles, np.intp), "a title inside the table")
        self._drop(found, "where the header is repeated", may_keep=False)

    def _is_remark(self, row: Row) -> bool:
        """Whether nothing in `row` is like the table's data."""
        return not self.profile.values(row) and not self.profile.recurring(row)

    def drop_footnotes(self) -> None:
        profile, places = self.profile, self.places[1:][-_MOST_FOOTNOTES:]
        if profile.width < 2:
            return
        gaps_are_rare = len(self._after_gaps()) <= max(3, len(self.places) / 20)
        start = len(places)
        for index in reversed(range(len(places))):
            row = self.grid.rows(places[index : index + 1])[0]
            column, text = next((place, cell) for place, cell in enumerate(row) if cell)
            is_marked = bool(_FOOTNOTE.match(text)) and column not in profile.recurring(row)
            is_sparse = n_filled(row) < min(3, profile.width) or not profile.is_wide(row)
            # Commas in a sentence spread it over the columns.
            is_prose = profile.is_prose(places[index]) and (is_marked or not profile.values(row))
            is_worded = is_marked and bool(profile.labels(row) and not profile.values(row))
            is_detail = is_marked and is_sparse and (text.endswith(":") or n_filled(row) == 1)
            if not (is_prose or is_worded or is_detail or (is_sparse and self._is_remark(row))):
                break
            after_gap = gaps_are_rare and not self.grid.filled[places[index] - 1]
            sentence = ", ".join(filter(None, row)) if is_prose and profile.labels(row) else text
            if is_marked or after_gap or self._is_sentence(column, sentence):
                start = index
        self._drop(places[start:], "below the table")

    def _is_sentence(self, column: int, text: str) -> bool:
        """Whether a lone text is out of place in its column: among numbers, or far wordier than the rest."""
        if any(kind != "missing" for kind in self.profile.types[:column]):  # Footnotes start at the left.
            return False
        if column in self.profile.typed:
            return " " in text or self.profile.width > 2
        longest = max((len(cell.split()) for cell in self.profile.columns[column] if cell != text), default=0)
        return len(text.split()) >= max(4, longest + 2, 1.5 * longest)

    def drop_named_totals(self) -> None:
        totals = Totals(self.grid, self.places, self.profile)
        self._drop(np.array(totals.subtotals(), np.intp), "for holding subtotals")
        places = self.places
        foot = places[-_MOST_SUMMARIES:]
        rows = self.grid.rows(foot)
        # The earliest row from which all are summaries, so that a total is not summed into an average.
        for first in range(len(foot)):
            others = places[: len(places) - len(foot) + first]
            if all(totals.sums_up(foot[index], rows[index], others) for index in range(first, len(foot))):
                self._drop(foot[first:], "for summing up the table")
                return
        top = self.grid.rows(places[:1])
        if top and totals.is_named_total(top[0]) and totals.sums_up(places[0], top[0], places[1:]):
            self._drop(places[:1], "for summing up the table")

    def drop_sums(self) -> None:
        totals = Totals(self.grid, self.places, self.profile)
        found, grand = totals.by_arithmetic()
        below = self.places[self.places > grand] if grand is not None else self.places[:0]
        extra = [
            p for p, row in zip(below, self.grid.rows(below), strict=True) if not self.profile.recurring(row)
        ]
        self._drop(found, "for being the sum of the rows above")
        self._drop(np.array(extra, np.intp), "for following the total")
        last = self.places[-1:]
        if len(last) and totals.is_named_total(self.grid.rows(last)[0]) and last[0] not in self.kept:
            number = int(last[0]) + 1
            text = f"Row {number} is named like a total, but is not the sum of the others"
            self.log.note(f"{text}, so it was kept.", "Skip the row", skip_rows=[number])
