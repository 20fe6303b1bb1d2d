"""Score tests of whether an outcome differs by a column. docs/findings.md gives the method.

Both are cut into bins once, so that a test of any rows needs only their contingency table.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array
from scipy.special import chdtrc, xlogy

from core.arrays import Array, Floats, Ints
from core.data.dataset import Dataset
from core.data.schema import Column, Schema
from core.tree.grow.coded_table import CodedTable, bin_edges
from core.validation.serial import SerialTester, filled, indicators

N_BINS = 32
_MOST_BANDS, _ROWS_A_BAND = 5, 10
_MOST_LEVELS, _LEAST_LEVEL_ROWS = 300, 3
_TILTS = np.concatenate([-np.geomspace(40, 1e-3, 80), np.geomspace(1e-3, 40, 80)])
"""Where the cumulant generating function of a standardised score is tabulated."""


@dataclass(frozen=True, eq=False)
class Binned:
    """A table's columns as bins of about equal counts, or as levels. Code 0 is missing."""

    data: Dataset

    @property
    def codes(self) -> Array:
        """Columns by rows."""
        return self._coded.codes

    def middles(self, column: int) -> Floats:
        """The middle of each bin of an ordered column; 0 for one without values."""
        least, greatest = self._coded.bounds[column].T
        is_filled = least <= greatest
        return np.where(is_filled, least, 0) / 2 + np.where(is_filled, greatest, 0) / 2

    @cached_property
    def _coded(self) -> CodedTable:
        # Without its scale, a category keeps a code for each level.
        schema = Schema(tuple(replace(column, scale=None) for column in self.data.schema))
        return CodedTable.of(self.data.X, schema, "quantile", N_BINS)

    def n_codes(self, column: int) -> int:
        described = self.data.schema[column]
        return len(described.levels) + 2 if described.is_category else N_BINS + 1


@dataclass(frozen=True, eq=False)
class Response:
    """What is tested against the columns: each row's class, or its bin of a number."""

    codes: Ints
    values: Floats | None = None
    """For a number, its mean in each bin."""
    by_ranks: bool = False
    """Whether ranks are tested as well as `values`."""
    exact: Floats | None = None
    """For a number, each row's own value. Bins would hide the changes of a series."""

    @classmethod
    def of_number(cls, y: Floats, by_ranks: bool) -> "Response":
        codes = np.searchsorted(bin_edges(y, "quantile", N_BINS), y)
        return cls(codes, np.bincount(codes, y - y[0]) / np.maximum(np.bincount(codes), 1), by_ranks, y)


@dataclass(frozen=True)
class Association:
    p_value: float = 1.0
    """Allowing for the several tests of this one column."""
    strength: float = 0.0
    """The share of the response's variation that goes with the column, less what chance would give."""


class Tester:
    """Tests columns against one response, on all rows or on some."""

    def __init__(self, table: Binned, response: Response, rows: Ints | None = None) -> None:
        self._table, self._rows = table, slice(None) if rows is None else rows
        self._y, self._is_class = response.codes[self._rows], response.values is None
        data = table.data
        self._units = (
            None if data.groups is None else np.unique(data.groups[self._rows], return_inverse=True)[1]
        )
        self._weights = None if data.weights is None else data.weights[self._rows]
        if self._weights is not None and not data.counted:
            self._weights = self._weights / self._weights.mean()
        self._counts = np.bincount(self._y, self._weights).astype(np.float64)
        self._scores = _response_scores(response, self._counts)
        self._serial = None
        if data.times is not None:
            y = response.codes if response.exact is None else response.exact
            self._serial = SerialTester(data, y, np.arange(len(data))[self._rows])

    def test(self, column: int) -> Association:
        found = self._in_levels(column)
        if self._serial is None or not self._scores:
            return found
        data, rows = self._table.data, self._serial.rows
        codes = self._table.codes[column][rows].astype(np.intp)
        sizes = np.bincount(codes, minlength=self._table.n_codes(column))
        if data.schema[column].is_category:
            designs = [indicators(pooled_levels(sizes)[codes])]
        else:
            designs = [indicators(bands(sizes, min(len(rows) // _ROWS_A_BAND, _MOST_BANDS))[codes])]
            designs += [filled(data.X[rows, column])[:, None]] * bool(np.count_nonzero(sizes[1:]) > 2)
        if not designs[0].size:
            return Association()
        return Association(self._serial.p_value(designs, found.p_value), found.strength)

    def _in_levels(self, column: int) -> Association:
        codes, described = self._table.codes[column][self._rows], self._table.data.schema[column]
        n_rows, shape = round(self._counts.sum()), (self._table.n_codes(column), len(self._counts))
        table = np.bincount(codes * shape[1] + self._y, self._weights, shape[0] * shape[1]).reshape(shape)
        sizes = table.sum(axis=1)
        band_of = (
            pooled_levels(sizes)
            if described.is_category
            else bands(sizes, min(n_rows // _ROWS_A_BAND, _MOST_BANDS))
        )
        pooled = np.zeros((band_of.max() + 1, shape[1]))
        np.add.at(pooled, band_of, table)
        if len(pooled) < 2 or not self._scores:
            return Association()
        trend = _trend_scores(described, sizes)
        p_values, strengths = [], []
        for scores in self._scores:
            # Each test: its chi-square, its degrees of freedom for each score, its design effect.
            between = float(((pooled @ scores) ** 2).sum(axis=1) @ (1 / pooled.sum(axis=1)))
            tests = [(between, len(pooled) - 1, self._design_effect(scores, band_of, codes, False))]
            if trend is not None:
                along = float(((trend @ table @ scores) ** 2).sum() / n_rows)
                tests.append((along, 1, self._design_effect(scores, trend, codes, True)))
            # With few cases in a band, Pearson's statistic has too long a tail; the likelihood ratio has not.
            sparseness = min(self._likelihood_ratio(pooled, scores) / between, 1) if between > 1 else 1
            for statistic, n_contrasts, design_effect in tests:
                freedom = n_contrasts * _freedom(scores)
                p_values.append(chdtrc(freedom, statistic * sparseness * (1 - 1 / n_rows) / design_effect))
                strengths.append((statistic - freedom) / (n_rows * _freedom(scores)))
        return Association(min(float(min(p_values)) * len(p_values), 1.0), max(*strengths, 0.0))

    def _likelihood_ratio(self, pooled: Floats, scores: Floats) -> float:
        """The G statistic for classes. For a number it is the same thing: twice the saddlepoint exponent."""
        sizes, shares = pooled.sum(axis=1), self._counts / self._counts.sum()
        if self._is_class:
            return float(2 * xlogy(pooled, pooled / np.maximum(np.outer(sizes, shares), 1e-300)).sum())
        tilted = np.outer(_TILTS, scores)
        top = tilted.max(axis=1)
        cumulants = top + np.log(np.exp(tilted - top[:, None]) @ shares + 1e-300)
        exponents = np.outer(pooled @ scores[:, 0] / sizes, _TILTS) - cumulants
        return float(2 * sizes @ exponents.max(axis=1).clip(0))

    def _design_effect(self, scores: Floats, design: Array, codes: Array, is_trend: bool) -> float:
        """How many times more the statistic varies than on independent rows (Rao and Scott's correction).

        It is the larger of the sandwich estimate and Moulton's, as a sandwich collapses where cases are few.
        """
        if self._units is None and (self._weights is None or self._table.data.counted):
            return 1.0
        by_row, n_rows, n_scores = design[codes], self._counts.sum(), _freedom(scores)
        w, rows = np.ones(len(codes)) if self._weights is None else self._weights, np.arange(len(codes))

        def variance(values: Floats, units: Ints) -> float:
            """Of the sum by unit of `values` times a contrast, over that of independent rows."""
            if is_trend:
                return float((np.bincount(units, by_row * values) ** 2).sum() / n_rows)
            sizes = np.bincount(by_row, w)
            sums = coo_array((values, (units, by_row))).tocsr()
            within = sums.power(2).sum(axis=0) @ (1 / sizes) - (sums.sum(axis=1) ** 2).sum() / n_rows
            return float(within / (len(sizes) - 1))

        units, row_scores = rows if self._units is None else self._units, scores[self._y].T
        moulton = 1.0 if self._weights is None or self._table.data.counted else variance(w, rows)
        if n_pairs := (np.bincount(units) ** 2).sum() - len(rows):
            alike = sum((np.bincount(units, each) ** 2).sum() - each @ each for each in row_scores) / n_scores
            moulton += min(alike / n_pairs, 1) * (variance(w, units) - moulton)
        return max(sum(variance(w * each, units) for each in row_scores) / n_scores, moulton, 1.0)


def _trend_scores(column: Column, sizes: Array) -> Floats | None:
    """`rank_scores` for a column with three or more values in order. Levels off a scale stand with the missing."""
    n_ranked = column.scale.size if column.scale else 0 if column.is_category else len(sizes) - 1
    ranked, rest = sizes[1 : n_ranked + 1], sizes[n_ranked + 1 :]
    if np.count_nonzero(ranked) < 3:
        return None
    return np.append(rank_scores(np.append(sizes[0] + rest.sum(), ranked)), np.zeros(len(rest)))


def rank_scores(sizes: Array) -> Floats:
    """The standardised mid-rank of each bin of an ordered column. Missing values stand at the mean."""
    present = sizes[1:]
    ranks = np.append(0, present.cumsum() - present / 2 - present.sum() / 2)
    return ranks / (np.sqrt(sizes @ ranks**2 / sizes.sum()) or 1)


def bands(sizes: Array, most: int) -> Ints:
    """Each bin's band, from 0: a few of about equal counts, and one more for missing values."""
    present, most = sizes[1:], max(most, 2)
    if np.count_nonzero(present) <= most:
        return _renumbered(np.arange(len(sizes)), sizes)
    middles = (present.cumsum() - present / 2) / present.sum()
    return _renumbered(np.append(-1, (middles * most).astype(np.intp)), sizes)


def pooled_levels(sizes: Array, most: int = _MOST_LEVELS) -> Ints:
    """Each level's number, from 0. Rare levels share one."""
    own = np.argsort(-sizes, kind="stable")[:most]
    numbers = np.full(len(sizes), -1)
    numbers[own] = np.where(sizes[own] >= _LEAST_LEVEL_ROWS, own, -1)
    return _renumbered(numbers, sizes)


def _renumbered(numbers: Ints, sizes: Array) -> Ints:
    """Without gaps. An empty bin joins a neighbour, so that no number is left without rows."""
    used = np.unique(numbers[sizes > 0])
    return np.minimum(np.searchsorted(used, numbers), len(used) - 1)


def _response_scores(response: Response, counts: Floats) -> list[Floats]:
    """For each way of scoring the response, its codes by scores, with mean 0 and a total variance of `_freedom`."""
    shares, occurs = counts / counts.sum(), counts > 0
    if occurs.sum() < 2:
        return []
    if response.values is None:
        own = np.eye(len(counts))[:, occurs] - shares[occurs]
        standard = own / np.sqrt(shares[occurs])
        return [standard if occurs.sum() > 2 else standard[:, :1] / np.sqrt(1 - shares[occurs][0])]
    found = []
    uses_ranks = response.by_ranks and bool(occurs.sum() > 2)
    for values in (response.values[: len(counts)], *[counts.cumsum() - counts / 2] * uses_ranks):
        centred = (values - shares @ values) * occurs
        centred /= np.abs(centred).max() or 1
        found.append(centred[:, None] / (np.sqrt(shares @ centred**2) or 1))
    return found


def _freedom(scores: Floats) -> int:
    """Class indicators add up to one, so one of them is redundant."""
    return max(scores.shape[1] - 1, 1)
